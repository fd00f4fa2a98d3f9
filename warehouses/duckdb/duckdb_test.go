package duckdb_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestConformance(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.duckdb")
	exec := func(ctx context.Context, statement string) error {
		db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false")
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, "SET TimeZone = 'UTC'; "+statement)
		return errors.Join(err, db.Close())
	}
	if err := exec(t.Context(), "CHECKPOINT"); err != nil {
		t.Fatal(err)
	}
	warehousetest.Run(t, warehousetest.Harness{
		Config:     warehouses.Config{URL: "duckdb:" + path},
		Exec:       exec,
		Nested:     `SELECT [1, NULL, 3] AS numbers, ['a"b', 'c,d'] AS words, {'city': 'Oslo', 'zip': 150} AS nested`,
		JSONLeaves: "[CAST($1 AS JSON)] AS items, {'j': CAST($1 AS JSON)} AS fields",
		Slow:       "SELECT max(hash(n)) FROM range(1_000_000_000_000) r(n)",
	})
}

func TestNearMissesHashApart(t *testing.T) {
	warehousetest.NearMisses(t, warehouses.Config{URL: "duckdb:"})
}
