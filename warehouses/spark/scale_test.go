package spark

import (
	"os"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	snowflakestandin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/clustertest"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
	_ "github.com/parity/parity/warehouses/snowflake"
)

func newCluster(t *testing.T) clustertest.Cluster {
	database := newDatabase(t)
	return clustertest.Cluster{Config: database.Config, Range: clustertest.Range, Create: func(table, query string) {
		database.MustExec(t, "CREATE TABLE "+table+" USING parquet AS "+query)
	}}
}

func TestAgainstTheSnowflakeStandIn(t *testing.T) {
	cluster, snowflake, ids := newCluster(t), snowflakestandin.Start(t), clustertest.Range(20_000)
	cluster.Create("sales", clustertest.Sales{Where: "id <> 5"}.Query(ids))
	copied := clustertest.Sales{Cents: "if(id IN (7, 19999), id + 1, id)", Score: "if(id IN (7, 8, 9), 0.5, " + clustertest.Score + ")", Where: "id NOT IN (100, 200, 300)"}
	if err := snowflake.ExecDuckDB(t.Context(), "CREATE TABLE sales AS "+copied.Query(ids)); err != nil {
		t.Fatal(err)
	}
	featuretest.Run(t, `Feature: Spark to Snowflake
		Scenario: sales
			Given the table "sales"
			And the key "id"
			# expect: failed source=19999 target=19997 missing=3 extra=1 changed=4 columns=amount:2,score:3
			Then the rows match`, map[string]warehouses.Config{"source": cluster.Config, "target": {URL: snowflake.URL()}})
}

func TestFiveMillionRowsAgainstParquet(t *testing.T) { newCluster(t).AgainstParquet(t) }

// PARITY_TEST_SPARK_WORKERS=2 runs this on a cluster of worker processes.
func TestFloatNoiseIsSettledOnTheCluster(t *testing.T) {
	cluster := newCluster(t)
	cluster.FloatNoise(t)
	if workers := os.Getenv("PARITY_TEST_SPARK_WORKERS"); workers != "" {
		// Each worker runs its tasks in a folder of its own.
		hs2test.Expect(t, hs2test.MustBegin(t, cluster.Config),
			"SELECT count(DISTINCT dir) FROM (SELECT reflect('java.lang.System', 'getProperty', 'user.dir') AS dir FROM range(0, 64, 1, 64))", workers)
	}
}
