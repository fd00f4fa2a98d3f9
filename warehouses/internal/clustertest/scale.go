package clustertest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// Score is the usual score of a sale.
const Score = "CAST(id AS DOUBLE) / 7"

// Sales is a table of six columns. Each field replaces an expression of the row's id.
type Sales struct{ Cents, Score, Where string }

// Query selects the rows from a relation of ids, in SQL that Spark, Trino and DuckDB all read.
func (s Sales) Query(ids string) string {
	return fmt.Sprintf(`SELECT id, CAST(id %% 50 AS INT) AS quantity, CAST((%s) * 0.01 AS DECIMAL(12,2)) AS amount, %s AS score,
		CASE WHEN id %% 11 > 0 THEN 'customer ' || CAST(id %% 9973 AS VARCHAR(4)) END AS customer,
		CAST(DATE '2020-01-01' + INTERVAL '1' DAY * (id %% 1500) AS DATE) AS sold
		FROM %s WHERE %s`, cmp.Or(s.Cents, "id"), cmp.Or(s.Score, Score), ids, cmp.Or(s.Where, "true"))
}

// Range is the relation of ids from 0 in Spark and in DuckDB.
func Range(rows int) string { return fmt.Sprintf("range(%d) numbers(id)", rows) }

// Cluster is an engine that holds large tables.
type Cluster struct {
	Config warehouses.Config
	// Create makes a table of Parquet files, for the length of the test.
	Create func(table, query string)
	// Range gives the relation of so many ids from 0.
	Range func(rows int) string
}

// AgainstParquet finds 200 differences among five million rows, in few scans and with few rows fetched.
func (c Cluster) AgainstParquet(t *testing.T) {
	const rows = 5_000_000
	c.Create("sales", Sales{}.Query(c.Range(rows)))
	path, exported := filepath.Join(t.TempDir(), "exported.parquet"), Sales{Cents: "if(id % 31250 = 17, id + 1, id)", Where: "id % 125000 <> 99"}
	if err := awstest.Begin(t, warehouses.Config{URL: "duckdb:"}).Export(t.Context(), exported.Query(Range(rows)), path); err != nil {
		t.Fatal(err)
	}
	scenario := featuretest.Run(t, `Feature: a cluster against Parquet
		Scenario: 200 differences
			Given the source table "sales"
			And the target file "`+path+`"
			And the key "id"
			# expect: failed source=5000000 missing=40 extra=0 changed=160 columns=amount:160
			Then the rows match`, map[string]warehouses.Config{"source": c.Config}).Scenarios[0]
	onCluster, onParquet := scans(scenario, "source", "sales"), scans(scenario, "target", path)
	t.Logf("%d scans on the cluster, %d on Parquet, %d rows fetched, %.1f s", onCluster, onParquet, scenario.Cost.RowsFetched, scenario.Seconds)
	if min(onCluster, onParquet) == 0 || max(onCluster, onParquet) > 3 || scenario.Cost.RowsFetched > rows*4/100 {
		t.Error("want one to three scans a side, and at most 4% of the rows fetched")
	}
}

func scans(scenario report.Scenario, side, table string) (count int) {
	for _, statement := range scenario.Statements {
		if statement.Side == side {
			count += strings.Count(statement.SQL, table)
		}
	}
	return count
}

// FloatNoise passes two tables whose every row differs within a tolerance, without fetching them.
func (c Cluster) FloatNoise(t *testing.T) {
	const rows = 3_000_000
	c.Create("legacy", Sales{}.Query(c.Range(rows)))
	c.Create("rewritten", Sales{Score: Score + " + 1E-7"}.Query(c.Range(rows)))
	scenario := featuretest.Run(t, `Feature: a rewritten job
		Scenario: noise on every row
			Given the source table "legacy"
			And the target table "rewritten"
			And the key "id"
			And the values are compared:
				| column | rule            |
				| score  | within 0.000001 |
			# expect: passed source=3000000 target=3000000
			Then the rows match`, map[string]warehouses.Config{"source": c.Config, "target": c.Config}).Scenarios[0]
	t.Logf("%d rows fetched, %.1f s", scenario.Cost.RowsFetched, scenario.Seconds)
	if scenario.Cost.RowsFetched >= rows/100 {
		t.Error("want under 1% of a table's rows fetched")
	}
}
