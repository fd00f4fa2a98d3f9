package main

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
)

// A Go suite is told what to import by these lists.
func TestEachEngineListsItsSchemes(t *testing.T) {
	engines, err := parser.ParseFile(token.NewFileSet(), "engines.go", nil, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, engine := range engines.Imports {
		want := strings.Trim(engine.Path.Value, `"`)
		schemes, err := os.ReadFile(filepath.Join("..", "..", "warehouses", path.Base(want), "schemes.txt"))
		if err != nil {
			t.Error(err)
		}
		for scheme := range strings.FieldsSeq(string(schemes)) {
			if got, err := warehouses.ImportPath(scheme + ":"); got != want {
				t.Errorf("%s is served by %q (%v), and listed by %s", scheme, got, err, want)
			}
		}
	}
}
