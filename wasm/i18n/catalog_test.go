//go:build !js

package i18n

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mapside/mapside/engine"
)

// formatArgs lists the functions that take a format, and which arguments are one.
var formatArgs = map[string][]int{
	"Fail": {0}, "Misuse": {0}, "NewMessage": {0}, "Try": {0}, "T": {0}, "msg": {0}, "N": {1, 2},
}

// literal returns the value of a string literal, or of a sum of them.
func literal(e ast.Expr) (string, bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		s, err := strconv.Unquote(e.Value)
		return s, err == nil && e.Kind == token.STRING
	case *ast.BinaryExpr:
		left, okLeft := literal(e.X)
		right, okRight := literal(e.Y)
		return left + right, okLeft && okRight
	}
	return "", false
}

// usedFormats returns each format in the module's code, with one place that uses it.
func usedFormats(t *testing.T) map[string]string {
	used, files := map[string]string{}, token.NewFileSet()
	visit := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return true
		}
		name := ""
		switch fun := call.Fun.(type) {
		case *ast.Ident:
			name = fun.Name
		case *ast.SelectorExpr:
			name = fun.Sel.Name
		}
		for _, i := range formatArgs[name] {
			if i >= len(call.Args) {
				break
			}
			format, ok := literal(call.Args[i])
			if !ok {
				continue
			}
			used[format] = files.Position(call.Pos()).String()
		}
		return true
	}
	require.NoError(t, filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "../.." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err == nil {
			ast.Inspect(file, visit)
		}
		return err
	}))
	delete(used, "%s")
	return used
}

func verbs(format string) int { return strings.Count(strings.ReplaceAll(format, "%%", ""), "%s") }

func TestEveryFormatHasItsChinese(t *testing.T) {
	used := usedFormats(t)
	require.NotEmpty(t, used)
	for _, format := range slices.Sorted(maps.Keys(used)) {
		if _, ok := chinese()[format]; !ok {
			t.Errorf("%s: no Chinese for %q", used[format], format)
		}
	}
	for _, format := range slices.Sorted(maps.Keys(chinese())) {
		if used[format] == "" && format != "%s" {
			t.Errorf("no code uses %q", format)
		}
	}
}

func TestTranslationsKeepTheirArguments(t *testing.T) {
	for format := range chinese() {
		m := engine.Message{Format: format}
		for i := range verbs(format) {
			m.Args = append(m.Args, fmt.Sprintf("<%d>", i))
		}
		for _, sentence := range []string{English.Say(m), Chinese.Say(m)} {
			assert.NotContains(t, sentence, "%!", format)
			for _, arg := range m.Args {
				assert.Contains(t, sentence, arg, format)
			}
		}
	}
}

func TestCatalogsAreFlatObjects(t *testing.T) {
	names, err := fs.Glob(catalogs, "zh/*.json")
	require.NoError(t, err)
	for _, name := range names {
		data, err := catalogs.ReadFile(name)
		require.NoError(t, err)
		var catalog map[string]string
		require.NoError(t, json.Unmarshal(data, &catalog), name)
		for format, translation := range catalog {
			assert.NotEmpty(t, translation, "%s: %q", name, format)
		}
	}
}
