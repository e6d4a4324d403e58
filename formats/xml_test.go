package formats

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mapside/mapside/engine"
)

type xmlRecord struct {
	Key    string   `xml:"rec>key"`
	Fields []string `xml:"rec>f"`
}

func parseXML(t testing.TB, document string) (rec xmlRecord) {
	require.NoError(t, xml.Unmarshal([]byte(document), &rec), document)
	return rec
}

func writeXML(f XMLOutput, rec engine.Record) (string, error) {
	var document strings.Builder
	w, err := f.NewWriter(&document)
	if err == nil {
		err = w.Write(&rec)
	}
	if err == nil {
		err = w.Close()
	}
	return document.String(), err
}

func xmlCanHold(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && r != 0xfffe && r != 0xffff
}

// Text comes back from a parser as it went in, or the writer refuses it.
func FuzzXML(f *testing.F) {
	for _, text := range []string{"", "</f>&amp; ]]> 𠀀\r\n", "1234567<", "123456789abcdef>", "1234567数据", "a\x00b", "\xd5\xc5", "\uffff", "\ufffd\x7f"} {
		f.Add(text, "a,"+text, "name", false)
		f.Add(text, text, text, true)
	}
	f.Fuzz(func(t *testing.T, key, value, root string, replace bool) {
		if _, err := (XMLOutput{Root: root}).NewWriter(io.Discard); err != nil || !isASCII(root) {
			root = "" // encoding/xml knows fewer letters than XML 1.0 has
		}
		format := XMLOutput{Root: root, Fields: [][]string{{"f", "f"}}, Replace: replace}
		document, err := writeXML(format, engine.Record{Key: engine.TextValue([]byte(key)), Value: engine.TextValue([]byte(value))})
		written := append([]string{key}, strings.Split(value, ",")...)
		written = written[:min(len(written), 3)]
		all := strings.Join(written, ",")
		if !utf8.ValidString(all) || !replace && strings.ContainsFunc(all, func(r rune) bool { return !xmlCanHold(r) }) {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		for i, text := range written {
			written[i] = strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: '\ufffd'}[xmlCanHold(r)] }, text)
		}
		assert.Equal(t, xmlRecord{written[0], written[1:]}, parseXML(t, document))
	})
}

func isASCII(s string) bool { return utf8.ValidString(s) && utf8.RuneCountInString(s) == len(s) }

func TestXMLNames(t *testing.T) {
	for name, ok := range map[string]bool{"姓名": true, "_a-1.b": true, "1a": false, "a b": false, "a:b": false, "-a": false, "\xff": false, "": false} {
		assert.Equal(t, ok, isXMLName(name), name)
	}
}

func TestXMLListsFollowTheSourcesOfANestedJoin(t *testing.T) {
	text := func(s string) engine.Value { return engine.TextValue([]byte(s)) }
	rec := engine.Record{Key: text("k"), Value: engine.Value{Kind: engine.Tuple, Slots: []engine.Value{
		{Kind: engine.Absent, Int: 2}, {Kind: engine.Tuple, Slots: []engine.Value{text("x,y"), text("z")}},
	}}}
	document, err := writeXML(XMLOutput{Fields: [][]string{{"a"}, {"b"}, {"c"}}}, rec)
	require.NoError(t, err)
	assert.Contains(t, document, "</key>\n    <c>x</c>\n    <value source=\"3\">z</value>\n  </rec>")
	_, err = writeXML(XMLOutput{Fields: make([][]string, 5)}, rec)
	assert.ErrorContains(t, err, "5 lists")
}
