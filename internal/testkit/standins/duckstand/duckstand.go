// Package duckstand is what the stand-ins that execute SQL on DuckDB share: a
// private database, functions written in Go, and a tokenizer.
package duckstand

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"testing"

	"github.com/duckdb/duckdb-go/v2"
)

// Open starts an empty in-memory database that ends with the test. Settings
// made on a connection end with that connection.
func Open(t testing.TB) *sql.DB {
	t.Helper()
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false", nil)
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(0)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// Define makes a Go function from two texts to text callable from SQL. It may
// run concurrently. A NULL argument gives NULL without a call.
func Define(ctx context.Context, db *sql.DB, name string, function func(first, second string) (string, error)) error {
	text, typeErr := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	conn, err := db.Conn(ctx)
	if err := errors.Join(typeErr, err); err != nil {
		return err
	}
	return errors.Join(duckdb.RegisterScalarUDF(conn, name, &textFunction{text, function}), conn.Close())
}

type textFunction struct {
	text duckdb.TypeInfo
	call func(first, second string) (string, error)
}

func (f *textFunction) Config() duckdb.ScalarFuncConfig {
	return duckdb.ScalarFuncConfig{InputTypeInfos: slices.Repeat([]duckdb.TypeInfo{f.text}, 2), ResultTypeInfo: f.text}
}

func (f *textFunction) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(arguments []driver.Value) (any, error) {
		return f.call(arguments[0].(string), arguments[1].(string))
	}}
}

// Texts runs a query whose columns are text or integers. A nil cell is NULL.
func Texts(ctx context.Context, conn *sql.Conn, query string) (table [][]*string, err error) {
	rows, err := conn.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	cells := make([]any, len(names))
	for err == nil && rows.Next() {
		row := make([]*string, len(names))
		for i := range row {
			cells[i] = &row[i]
		}
		table, err = append(table, row), rows.Scan(cells...)
	}
	return table, errors.Join(err, rows.Err())
}
