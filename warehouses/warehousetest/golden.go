package warehousetest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/warehouses"
)

// Golden compares the SQL of a dialect with testdata/sql.golden, where it can be
// read against the vendor's documentation. PARITY_UPDATE=1 rewrites the file.
func Golden(t *testing.T, d *warehouses.Dialect) {
	t.Helper()
	var lines []string
	add := func(what, sql string) {
		if sql == "" {
			sql = "(not in the warehouse)"
		}
		lines = append(lines, what+": "+sql)
	}
	add("name", d.Name("a \"b\" `c`"))
	add("text", d.Text("o'k\\ ${x}\té"))
	for _, k := range conformance.Kinds {
		e := warehouses.Expr{SQL: "x", Type: conformance.TypeOf(k.TypeName)}
		if d.TypeName(e.Type) == "" {
			continue
		}
		lines = append(lines, "", "-- "+d.TypeName(e.Type))
		add("constant", d.Constant(k.Values[len(k.Values)-1], e.Type))
		add("fetch", d.Fetch(e))
		add("print", d.Print(e))
		add("exact", d.Exact(e))
		if e.Type.Kind.IsExact() {
			add("sum", d.Sum(e))
		}
		if d.NativeHash != nil {
			add("hash", d.NativeHash([]warehouses.Expr{e}))
		}
	}
	for _, name := range []string{"json", "bigint[]", "struct(a text, b timestamp)", "map(text, double)"} {
		e := warehouses.Expr{SQL: "x", Type: conformance.TypeOf(name)}
		lines = append(lines, "", "-- "+name)
		add("fetch", d.Fetch(e))
		add("print", d.Print(e))
	}
	lines = append(lines, "", "-- functions")
	add("digest", d.Digest.Of(d.Concat("x", "'|'", "y")))
	for i, template := range []warehouses.Template{d.Mod, d.Length, d.Cardinality, d.Finite, d.Lower, d.Trim, d.Round, d.Truncate, d.InZone} {
		add([]string{"mod", "length", "cardinality", "finite", "lower", "trim", "round", "truncate", "in zone"}[i], string(template))
	}
	got, path := strings.Join(lines, "\n")+"\n", filepath.Join("testdata", "sql.golden")
	if os.Getenv("PARITY_UPDATE") == "1" {
		if err := errors.Join(os.MkdirAll("testdata", 0o777), os.WriteFile(path, []byte(got), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if difference := cmp.Diff(string(want), got); err != nil || difference != "" {
		t.Errorf("%s differs (%v); PARITY_UPDATE=1 rewrites it:\n%s", path, err, difference)
	}
}
