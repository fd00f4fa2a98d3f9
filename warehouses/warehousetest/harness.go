// Package warehousetest is the one conformance suite that every engine passes.
package warehousetest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
)

// Harness is what the suite needs from an engine's test.
type Harness struct {
	// Config opens the warehouse. With a Scratch, staging is tested too.
	Config warehouses.Config
	// Exec runs CREATE TABLE, INSERT or DROP TABLE in the URL's default schema,
	// outside Parity's read-only sessions.
	Exec func(ctx context.Context, statement string) error
	// Writer, if set, spells those statements, for an engine whose own dialect only selects.
	Writer *warehouses.Dialect
	// Nested is a query of one row and these columns: numbers, the array [1, NULL, 3];
	// words, the array ['a"b', 'c,d']; and nested, a struct, or else a JSON object,
	// with the text city = 'Oslo' and the integer zip = 150.
	Nested string
	// JSONLeaves, where arrays and structs can hold JSON, is a select list that puts
	// the JSON of the text $1 in two columns: items, an array of that one element;
	// and fields, a struct of that one field, named j.
	JSONLeaves warehouses.Template
	// Slow is a query that runs for a minute or more unless it is cancelled.
	Slow string
	// Limits gives, by the name of a subtest, the limit of the engine or of its
	// test server that keeps it from passing. The subtest is skipped with that reason.
	Limits map[string]string
}

// URL returns PARITY_TEST_<SERVER>. Where that is unset the test is skipped, or
// fails if the server was to be started for it.
func URL(t testing.TB, server string) string {
	t.Helper()
	variable := "PARITY_TEST_" + strings.ToUpper(server)
	url := os.Getenv(variable)
	if url == "" && slices.Contains(strings.Fields(os.Getenv("PARITY_TEST_REQUIRED")), server) {
		t.Fatalf("%s is not set, though this run requires %s", variable, server)
	}
	if url == "" {
		t.Skipf("%s is not set", variable)
	}
	return url
}

// TableNames lists, in order, the tables and views of a session's default schema.
func TableNames(ctx context.Context, session warehouses.Session) (names []string, err error) {
	catalog := session.(warehouses.Catalog)
	schemas, err := catalog.Schemas(ctx)
	at := slices.IndexFunc(schemas, func(schema warehouses.Schema) bool { return schema.Default })
	if at < 0 {
		return nil, cmp.Or(err, errors.New("no schema is the default"))
	}
	tables, err := catalog.TablesIn(ctx, []string{schemas[at].Name})
	for _, table := range tables {
		names = append(names, table.Name)
	}
	slices.Sort(names)
	return names, err
}
