package assertions_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/warehousetest"
)

// onEachPair runs a test with each side embedded and on PostgreSQL.
func onEachPair(t *testing.T, test func(t *testing.T, configs map[string]warehouses.Config)) {
	for _, remote := range [][]string{{}, {"source"}, {"target"}, {"source", "target"}} {
		t.Run("postgres for "+strings.Join(remote, " and "), func(t *testing.T) {
			configs := map[string]warehouses.Config{}
			for _, side := range remote {
				configs[side] = warehouses.Config{URL: warehousetest.URL(t, "postgres")}
			}
			test(t, configs)
		})
	}
}

// TestFeatures holds each feature of testdata against its "# expect:" comments.
// Those named portable_* are valid on PostgreSQL too.
func TestFeatures(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.feature")
	if err != nil || len(paths) == 0 {
		t.Fatal("no features", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			run := func(t *testing.T, configs map[string]warehouses.Config) {
				featuretest.Run(t, string(text), configs)
			}
			if strings.HasPrefix(filepath.Base(path), "portable_") {
				onEachPair(t, run)
			} else {
				run(t, nil)
			}
		})
	}
}
