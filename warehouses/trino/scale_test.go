package trino

import (
	"fmt"
	"testing"

	"github.com/parity/parity/warehouses/internal/clustertest"
)

func newCluster(t *testing.T) clustertest.Cluster {
	config, s := inCatalog(t, "iceberg")
	return clustertest.Cluster{
		Config: config,
		Create: func(table, query string) { s.create(t, table, "WITH (format = 'PARQUET') AS "+query) },
		Range: func(rows int) string { // a sequence has at most 10,000 elements
			return fmt.Sprintf("(SELECT a * 1000 + b AS id FROM UNNEST(sequence(0, %d)) x(a), UNNEST(sequence(0, 999)) y(b))", rows/1000-1)
		},
	}
}

func TestFiveMillionRowsAgainstParquet(t *testing.T) { newCluster(t).AgainstParquet(t) }
