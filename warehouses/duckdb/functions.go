package duckdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
)

const functionName = "parity_call"

// functions is the one scalar function through which SQL calls the Go functions
// that workspaces define. Its first argument says which.
type functions struct {
	byID   sync.Map
	config duckdb.ScalarFuncConfig
}

func (f *functions) register(ctx context.Context, db *sql.DB) error {
	id, idErr := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	text, textErr := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	conn, err := db.Conn(ctx)
	if err := errors.Join(idErr, textErr, err); err != nil {
		return err
	}
	f.config = duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{id, text, text}, ResultTypeInfo: text}
	return errors.Join(duckdb.RegisterScalarUDF(conn, functionName, f), registerHashes(conn), conn.Close())
}

func (f *functions) Config() duckdb.ScalarFuncConfig { return f.config }

func (f *functions) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(arguments []driver.Value) (any, error) {
		function, ok := f.byID.Load(arguments[0])
		if !ok {
			return nil, errors.New(functionName + " is for Parity's own use")
		}
		return function.(func(string, string) string)(arguments[1].(string), arguments[2].(string)), nil
	}}
}
