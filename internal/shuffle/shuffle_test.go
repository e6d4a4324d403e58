package shuffle

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type pair struct{ key, value string }

var keyShapes = map[string]func(*rand.Rand) string{
	"short":         func(r *rand.Rand) string { return randomText(r, "\x00a\xff", 4) },
	"around a word": func(r *rand.Rand) string { return "012345"[:r.IntN(7)] + randomText(r, "\x00b", 12) },
	"random":        func(r *rand.Rand) string { return fmt.Sprintf("%x", r.Uint64()) },
	"shared prefix": func(r *rand.Rand) string { return strings.Repeat("p", 300) + randomText(r, "abc", 9) },
	"nested":        func(r *rand.Rand) string { return strings.Repeat("a", r.IntN(400)) },
	"one key":       func(*rand.Rand) string { return "the only key" },
	"all FF":        func(r *rand.Rand) string { return strings.Repeat("\xff", 60+r.IntN(9)) },
}

func randomText(r *rand.Rand, alphabet string, most int) string {
	b := make([]byte, r.IntN(most+1))
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func TestRunsMergeLikeAStableSort(t *testing.T) {
	for name, newKey := range keyShapes {
		for partitionBytes := range 2 {
			t.Run(fmt.Sprint(name, partitionBytes), func(t *testing.T) {
				r := rand.New(rand.NewPCG(1, uint64(partitionBytes)))
				var want []pair
				var runs []Run
				files := map[string]*bytes.Buffer{}
				for n, size := range []int{1, 9000, 30, 2500, 41} {
					buffer := NewBuffer(0)
					for range size {
						p := pair{string([]byte{byte(85 * r.IntN(4))})[:partitionBytes] + newKey(r), strconv.Itoa(len(want))}
						if r.IntN(4000) == 0 {
							p.value += strings.Repeat("v", 300_000)
						}
						buffer.Add([]byte(p.key), 7, []byte(p.value))
						want = append(want, p)
					}
					path := strconv.Itoa(n)
					files[path] = &bytes.Buffer{}
					w := NewWriter(files[path], path, partitionBytes)
					require.NoError(t, buffer.Drain(w))
					run, err := w.Finish()
					require.NoError(t, err)
					runs = append(runs, run)
					buffer.Release()
				}
				slices.SortStableFunc(want, func(a, b pair) int { return strings.Compare(a.key, b.key) })

				var got []pair
				for partition := range 1 << (8 * partitionBytes) {
					for _, keys := range Divide(runs, Prefixed([]byte{byte(partition)}[:partitionBytes]), 500) {
						sections, _ := Sections(runs, keys)
						var readers []io.ReaderAt
						for _, section := range sections {
							readers = append(readers, bytes.NewReader(files[section.Path].Bytes()))
						}
						m := NewMerger(readers, sections, keys)
						for m.Next() {
							got = append(got, pair{string(m.Key), string(m.Value)})
						}
						require.NoError(t, m.Err())
						m.Release()
					}
				}
				assert.True(t, slices.Equal(want, got), "%d records for %d", len(got), len(want))
			})
		}
	}
}

func TestTheIndexStaysSmall(t *testing.T) {
	buffer := NewBuffer(0)
	for i := range 200_000 {
		buffer.Add(fmt.Appendf(nil, "%040d", i), 0, nil)
	}
	w := NewWriter(io.Discard, "", 0)
	require.NoError(t, buffer.Drain(w))
	run, err := w.Finish()
	require.NoError(t, err)
	assert.Less(t, len(run.Marks), indexBudget/40)
	assert.Greater(t, len(Divide([]Run{run}, Range{}, run.Size/20)), 15)
}

func TestARunCutShortIsAnError(t *testing.T) {
	data := appendRecord(nil, []byte("key"), 0, []byte("value"))
	for _, end := range []int{len(data), len(data) - 1} {
		m := NewMerger([]io.ReaderAt{bytes.NewReader(data[:len(data)-1])}, []Section{{End: int64(end)}}, Range{})
		assert.False(t, m.Next())
		assert.ErrorIs(t, m.Err(), io.ErrUnexpectedEOF)
	}
}

func TestSumsEqualAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	want, got := map[string]int64{}, map[string]int64{}
	sums := NewSums(0, func(key []byte, sum int64) { got[string(key)] += sum })
	for i := range 50_000 {
		key, n := randomText(r, "\x00a", 20), r.Int64N(100)-50
		want[key] += n
		if sums.Add(slices.Clip([]byte(key)), n); i == 20_000 {
			sums.Drain()
		}
	}
	sums.Drain()
	assert.Equal(t, want, got)
}

func TestSumsNeverWrap(t *testing.T) {
	for _, key := range []string{"short", "a key too long for a slot"} {
		var got []int64
		sums := NewSums(0, func(_ []byte, sum int64) { got = append(got, sum) })
		sums.Add([]byte(key), math.MaxInt64)
		sums.Add([]byte(key), 1)
		sums.Drain()
		assert.ElementsMatch(t, []int64{math.MaxInt64, 1}, got)
	}
}
