package i18n

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/mapside/mapside/engine"
)

func TestMatch(t *testing.T) {
	for tag, want := range map[string]Language{"zh": Chinese, "zh-CN": Chinese, "ZH-Hans-SG": Chinese, "en-GB": English, "zu": English, "": English} {
		assert.Equal(t, want, Match(tag), tag)
	}
}

func TestErrorsAreTranslatedWithTheirPlace(t *testing.T) {
	err := engine.Fail("the question asks for nothing").At(engine.Position{Path: "a%s.txt", Line: 3})
	assert.Equal(t, "a%s.txt, line 3: the question asks for nothing", English.Describe(err))
	assert.Contains(t, Chinese.Describe(err), "a%s.txt 第 3 行")
	assert.NotContains(t, Chinese.Describe(err), "question")
	assert.Equal(t, "from a library: x", Chinese.Describe(engine.Fail("from a library: %s", "x")))
}

func TestNumbers(t *testing.T) {
	assert.Equal(t, "1 record", English.N(1, "%s record", "%s records"))
	assert.Equal(t, "1,234,567 records", English.N(1234567, "%s record", "%s records"))
	for n, want := range map[int64]string{0: "0 B", 116: "116 B", 9999: "9999 B", 4096: "4 KB", 128 << 20: "128 MB", 1030 << 20: "1030 MB", 3<<29 + 1: "1.5 GB", math.MaxInt64: "8.0 EB"} {
		assert.Equal(t, want, Size(n))
	}
}
