package awstest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/fixtures"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
)

// Begin opens a session of a warehouse that the embedded engine reads, for the length of the test.
func Begin(t testing.TB, config warehouses.Config) warehouses.Workspace {
	t.Helper()
	engine, err := duckdb.Start(context.Background(), "")
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	config.Embedded = engine
	warehouse, err := warehouses.Open(context.Background(), config)
	must(t, err)
	t.Cleanup(func() { must(t, warehouse.Close()) })
	session, err := warehouse.Begin(context.Background(), warehouses.Purpose{})
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session.(warehouses.Workspace)
}

// ParquetOf gives the bytes of a Parquet file with the rows of a query.
func ParquetOf(t testing.TB, w warehouses.Workspace, query string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.parquet")
	must(t, w.Export(context.Background(), query, path))
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// Show writes a relation as it is compared: a line of names and types, then the rows in order.
func Show(t testing.TB, w warehouses.Workspace, relation warehouses.Relation) string {
	t.Helper()
	relation, err := fixtures.InferKinds(context.Background(), w, relation, nil, warehouses.Spelling{})
	must(t, err)
	var heading, cells []string
	for _, column := range relation.Columns {
		name, kind := column.Name, column.Type
		if column.Written != nil {
			name, kind = column.Written.Column, column.Written.Type
		}
		heading = append(heading, column.Name+":"+kind.Shape())
		cells = append(cells, "coalesce(CAST("+w.Dialect().Name(name)+" AS VARCHAR), 'NULL')")
	}
	rows, err := warehouses.ReadStrings(w.Query(context.Background(), "SELECT concat_ws('|', "+strings.Join(cells, ", ")+") FROM "+relation.From+" ORDER BY 1"))
	must(t, err)
	lines := []string{strings.Join(heading, "|")}
	for _, row := range rows {
		lines = append(lines, row[0])
	}
	return strings.Join(lines, "\n")
}
