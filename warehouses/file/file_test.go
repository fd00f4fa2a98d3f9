package file_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parity/parity/internal/testkit/laketest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
	_ "github.com/parity/parity/warehouses/file"
	"github.com/parity/parity/warehouses/warehousetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T) warehouses.Session {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, fstest.MapFS{
		"exports/Orders.CSV":            {Data: []byte("id;amount\n1;1,5\n2;2,25\n")},
		"exports/events/day=1/part-0":   {Data: []byte(`{"id":1,"kind":"click"}`)},
		"exports/sales/items.jsonl":     {Data: []byte(`{"item":1}`)},
		"exports/twice.csv":             {Data: []byte("a\n1\n")},
		"exports/twice.snappy.parquet":  {},
		"exports/README.md":             {},
		"exports/_temporary/orders.csv": {},
	}))
	engine, err := duckdb.Start(t.Context(), "")
	check(t, err)
	t.Cleanup(func() { check(t, engine.Close()) })
	warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: "file:exports", Dir: dir, Embedded: engine})
	check(t, err)
	session, err := warehouse.Begin(t.Context(), warehouses.Purpose{})
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return session
}

func TestTables(t *testing.T) {
	session := begin(t)
	tables, err := warehousetest.TableNames(t.Context(), session)
	if got := fmt.Sprint(tables, err); got != "[Orders events sales twice] <nil>" {
		t.Errorf("the tables are %s", got)
	}
	for name, want := range map[string]string{
		"orders": "[id amount]", "EVENTS": "[id kind day]", "sales.items": "[item]", "twice.csv": "[a]",
		"twice": "twice.csv or twice.snappy.parquet", "absent": "no such table", "orders.id": "no such table",
	} {
		parsed, err := warehouses.ParseName(name)
		check(t, err)
		table, err := session.Table(t.Context(), parsed)
		if got := fmt.Sprint(warehouses.ColumnNames(table.Columns), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestCatalogAndIdentity(t *testing.T) {
	session := begin(t)
	laketest.Want(t, laketest.Catalog(t, session), ".Orders[] by [], .events[] by [day], .sales[] by [], .twice[] by []")
	identities := map[string]bool{}
	for _, name := range []string{"orders", "Orders.CSV", "events"} {
		table, err := session.Table(t.Context(), warehouses.Name{{Text: name}})
		check(t, err)
		identities[table.Identity] = true
	}
	if len(identities) != 2 || identities[""] {
		t.Errorf("two tables, one of them by two names, have the identities %v", identities)
	}
}

func TestQueriesNameTables(t *testing.T) {
	session := begin(t)
	const query = "SELECT kind, CAST(amount * 2 AS VARCHAR) FROM orders JOIN events USING (id)"
	_, err := session.Describe(t.Context(), query)
	check(t, err)
	if got := fmt.Sprint(warehouses.ReadStrings(session.Query(t.Context(), query))); got != "[[click 3.00]] <nil>" {
		t.Errorf("got %s", got)
	}
	if _, err := session.Describe(t.Context(), "SELECT * FROM absent"); !errors.Is(err, warehouses.ErrNoTable) {
		t.Errorf("an absent table gives %v", err)
	}
}
