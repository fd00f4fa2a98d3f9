package parity_test

import (
	"testing"
	"testing/fstest"

	"github.com/parity/parity"
	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

func TestASuiteHandsOverADatabase(t *testing.T) {
	db := duckstand.Open(t)
	if _, err := db.Exec("CREATE TABLE orders AS SELECT range AS id FROM range(5)"); err != nil {
		t.Fatal(err)
	}
	parity.Run(t, parity.Database("Source", db), parity.FS(fstest.MapFS{"orders.feature": {Data: []byte(`Feature: orders
		Scenario: the recent ones
			Given the source table "orders"
			And only rows where "id > 1"
			Then the source has 3 rows`)}}))
	if err := db.Ping(); err != nil {
		t.Errorf("the database was not left open: %v", err)
	}
}
