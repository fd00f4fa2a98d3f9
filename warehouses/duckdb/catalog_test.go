package duckdb_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

// newFile makes a database file, and gives a way to open any file in one engine.
func newFile(t *testing.T, statements string) (path string, begin func(path string) warehouses.Session) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path = filepath.Join(t.TempDir(), "shop.duckdb")
	db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false")
	check(err)
	_, err = db.ExecContext(t.Context(), statements)
	check(errors.Join(err, db.Close()))
	engine, err := duckdb.Start(t.Context(), "")
	check(err)
	t.Cleanup(func() { _ = engine.Close() })
	return path, func(path string) warehouses.Session {
		warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: "duckdb:" + path, Embedded: engine})
		check(err)
		session, err := warehouse.Begin(t.Context(), warehouses.Purpose{})
		check(err)
		t.Cleanup(func() { _ = session.Close() })
		return session
	}
}

func TestTablesAreListedInBulk(t *testing.T) {
	path, begin := newFile(t, `CREATE SCHEMA "it's"; CREATE TABLE "it's".events (id int, day int, PRIMARY KEY (day, id));
		CREATE TABLE "it's"."Notes" (a int, b int, FOREIGN KEY (b, a) REFERENCES "it's".events (day, id)); INSERT INTO "it's"."Notes" VALUES (NULL, NULL);
		CREATE VIEW one AS SELECT 1 AS a; CREATE SCHEMA unasked; CREATE TABLE unasked.t (a int)`)
	catalog := begin(path).(warehouses.Catalog)
	schemas, err := catalog.Schemas(t.Context())
	if difference := cmp.Diff([]warehouses.Schema{{Name: "it's"}, {Name: "main", Default: true}, {Name: "unasked"}}, schemas); err != nil || difference != "" {
		t.Error(err, difference)
	}
	integer := warehouses.Type{Name: "INTEGER", Kind: warehouses.Integer, Bits: 32}
	tables, err := catalog.TablesIn(t.Context(), []string{"main", "it's"})
	if difference := cmp.Diff([]warehouses.Table{
		{Schema: "it's", Name: "Notes", Columns: []warehouses.Column{{Name: "a", Type: integer}, {Name: "b", Type: integer}},
			ForeignKeys: []warehouses.ForeignKey{{Columns: []string{"b", "a"}, Schema: "it's", Table: "events", References: []string{"day", "id"}}}},
		{Schema: "it's", Name: "events", Columns: []warehouses.Column{{Name: "id", Type: integer, NotNull: true}, {Name: "day", Type: integer, NotNull: true}},
			PrimaryKey: []string{"day", "id"}, MayBeEmpty: true},
		{Schema: "main", Name: "one", View: true, Columns: []warehouses.Column{{Name: "a", Type: integer}}},
	}, tables); err != nil || difference != "" {
		t.Error(err, difference)
	}
}

func TestALinkIsTheSameTableAndACopyIsNot(t *testing.T) {
	path, begin := newFile(t, "CREATE TABLE orders (id int)")
	bytes, err := os.ReadFile(path)
	if err := errors.Join(err, os.WriteFile(path+".copy", bytes, 0o600), os.Symlink(path, path+".soft"), os.Link(path, path+".hard")); err != nil {
		t.Fatal(err)
	}
	identity := func(path string) string {
		relation, err := begin(path).Table(t.Context(), warehouses.Name{{Text: "orders"}})
		if err != nil {
			t.Fatal(err)
		}
		return relation.Identity
	}
	original := identity(path)
	for suffix, want := range map[string]bool{".soft": true, ".hard": true, ".copy": false} {
		if got := identity(path + suffix); (got == original) != want {
			t.Errorf("%s is %q, and the original %q", suffix, got, original)
		}
	}
}

func TestSchemasMatchOnlyWhereThereIsRoom(t *testing.T) {
	side := func(side, typeName string) string {
		return "Given the " + side + " query:\n\"\"\"\nSELECT CAST(NULL AS " + typeName + ") AS v\n\"\"\"\n"
	}
	var scenarios []string
	for narrow, wide := range map[string]string{"ubigint": "hugeint", "utinyint[]": "usmallint[]", "int[3]": "int[]", "int[2][]": "int[][]",
		"struct(a uuid)": "struct(a text)", "map(text, enum('a', 'it''s'))": "map(text, enum('it''s', 'b', 'a'))"} {
		scenarios = append(scenarios, side("source", narrow)+side("target", wide)+"# expect: passed\nThen the schemas match",
			side("source", wide)+side("target", narrow)+"# expect: failed says=no_room\nThen the schemas match")
	}
	for source, target := range map[string]string{"tinyint": "uhugeint", "timestamp": "timestamp_ns", "timestamp_s[]": "timestamp_ns[]"} {
		scenarios = append(scenarios, side("source", source)+side("target", target)+"# expect: failed says=no_room\nThen the schemas match")
	}
	featuretest.Run(t, "Feature: room\nScenario: s\n"+strings.Join(scenarios, "\nScenario: s\n"), nil)
}
