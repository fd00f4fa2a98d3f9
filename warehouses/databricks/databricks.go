// Package databricks serves databricks://, a SQL warehouse or a cluster, through the official driver.
package databricks

import (
	"context"
	"os"

	"github.com/databricks/databricks-sql-go/logger"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/sparksql"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"databricks"}, Open: open})
	// The driver would print, amid the report, each error that it also returns.
	if os.Getenv("DATABRICKS_LOG_LEVEL") == "" {
		_ = logger.SetLogLevel("disabled")
	}
}

var dialect = sparksql.Dialect("databricks")

type warehouse struct{ settings *settings }

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	settings, err := readSettings(config)
	return warehouse{settings}, err
}

func (warehouse) Dialect() *warehouses.Dialect { return dialect }
func (warehouse) Close() error                 { return nil }

func (w warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	c := &connection{settings: w.settings}
	if err := awaitStart(ctx, func() error { return c.open(ctx) }); err != nil {
		return nil, err
	}
	common := hiveql.Session{Connection: c, Catalog: sparksql.Catalog{Connection: c}, Syntax: dialect.Syntax, Label: purpose.Label}
	return session{sparksql.Session{Session: common}, hiveql.Listing{Statements: common, Database: w.settings.parameters.Get("schema")}, w.settings}, nil
}
