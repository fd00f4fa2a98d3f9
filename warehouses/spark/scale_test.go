package spark

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/report"
	snowflakestandin "github.com/parity/parity/internal/standins/snowflake"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
	_ "github.com/parity/parity/warehouses/snowflake"
	"github.com/parity/parity/warehouses/warehousetest"
)

// sales writes rows in SQL that Spark and DuckDB both read. The arguments are expressions of id.
func sales(rows int, amount, score, where string) string {
	return fmt.Sprintf(`SELECT id, CAST(id %% 50 AS INT) AS quantity, CAST((%s) * 0.01 AS DECIMAL(12,2)) AS amount, %s AS score,
		CASE WHEN id %% 11 > 0 THEN 'customer ' || CAST(id %% 9973 AS STRING) END AS customer, DATE '2020-01-01' + CAST(id %% 1500 AS INT) AS sold
		FROM range(%d) numbers(id) WHERE %s`, amount, score, rows, where)
}

const score = "CAST(id AS DOUBLE) / 7"

func scans(scenario report.Scenario, side, table string) (count int) {
	for _, statement := range scenario.Statements {
		if statement.Side == side {
			count += strings.Count(statement.SQL, table)
		}
	}
	return count
}

func TestAgainstTheSnowflakeStandIn(t *testing.T) {
	database, snowflake := newDatabase(t), snowflakestandin.Start(t)
	database.MustExec(t, "CREATE TABLE sales USING parquet AS "+sales(20_000, "id", score, "id <> 5"))
	if err := snowflake.ExecDuckDB(t.Context(), "CREATE TABLE sales AS "+
		sales(20_000, "if(id IN (7, 19999), id + 1, id)", "if(id IN (7, 8, 9), 0.5, "+score+")", "id NOT IN (100, 200, 300)")); err != nil {
		t.Fatal(err)
	}
	warehousetest.RunFeature(t, `Feature: Spark to Snowflake
		Scenario: sales
			Given the table "sales"
			And the key "id"
			# expect: failed source=19999 target=19997 missing=3 extra=1 changed=4 columns=amount:2,score:3
			Then the rows match`, map[string]warehouses.Config{"source": database.Config, "target": {URL: snowflake.URL()}})
}

func TestFiveMillionRowsAgainstParquet(t *testing.T) {
	const rows = 5_000_000
	database, path := newDatabase(t), filepath.Join(t.TempDir(), "exported.parquet")
	database.MustExec(t, "CREATE TABLE sales USING parquet AS "+sales(rows, "id", score, "true"))
	embedded, err := duckdb.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer embedded.Close()
	workspace, err := embedded.Workspace(t.Context(), warehouses.Purpose{})
	if err != nil {
		t.Fatal(err)
	}
	defer workspace.Close()
	if err := workspace.Export(t.Context(), sales(rows, "if(id % 31250 = 17, id + 1, id)", score, "id % 125000 <> 99"), path); err != nil {
		t.Fatal(err)
	}
	scenario := warehousetest.RunFeature(t, `Feature: Spark to Parquet
		Scenario: 200 differences
			Given the source table "sales"
			And the target file "`+path+`"
			And the key "id"
			# expect: failed source=5000000 missing=40 extra=0 changed=160 columns=amount:160
			Then the rows match`, map[string]warehouses.Config{"source": database.Config}).Scenarios[0]
	onSpark, onParquet := scans(scenario, "source", "`sales`"), scans(scenario, "target", path)
	t.Logf("%d scans on Spark, %d on Parquet, %d rows fetched, %.0f s", onSpark, onParquet, scenario.Cost.RowsFetched, scenario.Seconds)
	if min(onSpark, onParquet) == 0 || max(onSpark, onParquet) > 3 || scenario.Cost.RowsFetched > rows*4/100 {
		t.Error("want one to three scans a side, and at most 4% of the rows fetched")
	}
}

// PARITY_TEST_SPARK_WORKERS=2 runs this on a cluster of worker processes.
func TestFloatNoiseIsSettledOnTheCluster(t *testing.T) {
	const rows = 3_000_000
	database := newDatabase(t)
	database.MustExec(t, "CREATE TABLE legacy USING parquet AS "+sales(rows, "id", score, "true"),
		"CREATE TABLE rewritten USING parquet AS "+sales(rows, "id", score+" + 1E-7", "true"))
	scenario := warehousetest.RunFeature(t, `Feature: a rewritten job
		Scenario: noise on every row
			Given the source table "legacy"
			And the target table "rewritten"
			And the key "id"
			And the values are compared:
				| column | rule            |
				| score  | within 0.000001 |
			# expect: passed source=3000000 target=3000000
			Then the rows match`, map[string]warehouses.Config{"source": database.Config, "target": database.Config}).Scenarios[0]
	t.Logf("%d rows fetched, %.0f s", scenario.Cost.RowsFetched, scenario.Seconds)
	if scenario.Cost.RowsFetched >= rows/100 {
		t.Error("want under 1% of a table's rows fetched")
	}
}
