package engine

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sortKeyOf(t *testing.T, order KeyOrder, v Value) []byte {
	key, err := order.AppendSortKey([]byte("before"), &v)
	require.NoError(t, err)
	return key[len("before"):]
}

func TestNaturalOrderSortsNumbersByValueAndReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b := int64(r.Uint64())>>r.IntN(64), int64(r.Uint64())>>r.IntN(64)
		for _, pair := range [][2]Value{{LongValue(a), LongValue(b)}, {DoubleValue(float64(a >> 12)), DoubleValue(float64(b >> 12))}} {
			want := cmp.Compare(a, b)
			if pair[0].Kind == Double {
				want = cmp.Compare(a>>12, b>>12)
			}
			x, y := sortKeyOf(t, NaturalOrder(), pair[0]), sortKeyOf(t, NaturalOrder(), pair[1])
			require.Equal(t, want, bytes.Compare(x, y), pair)
			var back Value
			readNatural(&back, pair[0].Kind, x)
			require.Equal(t, pair[0], back)
		}
	}
}

func randomBytes(r *rand.Rand, alphabet string, most int) []byte {
	b := make([]byte, r.IntN(most+1))
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return b
}

func TestNumericOrderAgreesWithExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	number := func() (Value, *big.Rat) {
		text := string(randomBytes(r, "-+", 1)) + string(randomBytes(r, "0019", 1+300*(r.IntN(20)/19))) + "0019"[r.IntN(4):][:1]
		if r.IntN(2) == 0 {
			text += "." + string(randomBytes(r, "001", 3))
		}
		exact, ok := new(big.Rat).SetString(text)
		require.True(t, ok, text)
		return TextValue([]byte(text)), exact
	}
	for range 20_000 {
		a, x := number()
		b, y := number()
		require.Equal(t, x.Cmp(y), bytes.Compare(sortKeyOf(t, NumericOrder(), a), sortKeyOf(t, NumericOrder(), b)), "%s %s", a, b)
		if x.Cmp(y) == 0 {
			require.Equal(t, hashUnder(NumericOrder(), &a, nil), hashUnder(NumericOrder(), &b, nil), "%s %s", a, b)
		}
	}
	assert.Equal(t, sortKeyOf(t, NumericOrder(), TextValue([]byte("-012.0"))), sortKeyOf(t, NumericOrder(), LongValue(-12)))
	for _, text := range []string{"", "-", ".", "1e3", "1.2.3", " 1", "１"} {
		_, err := NumericOrder().AppendSortKey(nil, new(TextValue([]byte(text))))
		assert.ErrorContains(t, err, "not a decimal number", text)
	}
}

func TestReverse(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	order := Reverse(NaturalOrder())
	for range 5000 {
		a, b := randomBytes(r, "\x00\x01\xff", 4), randomBytes(r, "\x00\x01\xff", 4)
		require.Equal(t, bytes.Compare(b, a), bytes.Compare(sortKeyOf(t, order, TextValue(a)), sortKeyOf(t, order, TextValue(b))))
	}
}

func TestValuesPrintAsInJava(t *testing.T) {
	for want, v := range map[string]Value{
		"1.0": DoubleValue(1), "0.001": DoubleValue(0.001), "1.0E7": DoubleValue(1e7), "-1.25E-4": DoubleValue(-1.25e-4),
		"4.9E-324": DoubleValue(5e-324), "0.1": FloatValue(0.1), "NaN": DoubleValue(math.NaN()), "true": {Kind: Boolean, Int: 1},
		"00 ff":     {Kind: Bytes, Bytes: []byte{0, 255}},
		"[a,,[-3]]": {Kind: Tuple, Slots: []Value{TextValue([]byte("a")), {}, {Kind: Tuple, Slots: []Value{IntValue(-3)}}}},
	} {
		assert.Equal(t, want, v.String())
		var back Value
		assert.Empty(t, ReadBinary(&back, AppendBinary(nil, &v)))
		assert.Equal(t, v, back)
	}
}

func TestCountEqualsCuttingOneSplitAtATime(t *testing.T) {
	for splitSize := int64(1); splitSize < 60; splitSize++ {
		for size := range int64(400) {
			want := int64(1)
			for rest := size; float64(rest)/float64(splitSize) > Slop; rest -= splitSize {
				want++
			}
			require.Equal(t, want, Formula{SplitSize: splitSize}.Count(size), "%d by %d", size, splitSize)
		}
	}
}

func TestSplitHosts(t *testing.T) {
	file := File{Size: 30, BlockSize: 10, Hosts: [][]string{{"a", "b"}, {"c", "b"}, {"d", "e"}}}
	assert.Equal(t, []string{"a", "b"}, file.SplitHosts(MapReduce, 8, 12))
	assert.Equal(t, []string{"b", "c"}, file.SplitHosts(Mapred, 8, 12))
	assert.Len(t, File{Size: 1 << 50, BlockSize: 1, Simulated: true}.SplitHosts(Mapred, 0, 1<<50), simulatedReplicas)
}
