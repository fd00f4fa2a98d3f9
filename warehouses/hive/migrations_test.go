package hive

import (
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	bigquerystandin "github.com/parity/parity/internal/testkit/standins/bigquery"
	snowflakestandin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/bigquery"
	"github.com/parity/parity/warehouses/internal/clustertest"
	_ "github.com/parity/parity/warehouses/postgres"
	_ "github.com/parity/parity/warehouses/snowflake"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestAgainstPostgreSQL(t *testing.T) {
	postgres := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	database := newDatabase(t)
	database.MustExec(t,
		"CREATE TABLE visits (id BIGINT, page STRING, country CHAR(3), spent DECIMAL(10,2), seen TIMESTAMP) PARTITIONED BY (ds DATE) STORED AS ORC",
		`INSERT INTO visits PARTITION (ds = '2024-03-01') SELECT n, if(n % 5 = 0, NULL, concat('/é/', n)), 'NO', n * 0.05BD, '2024-03-01 10:00:00.25'
			FROM (SELECT posexplode(split(space(49999), ' ')) AS (n, blank)) numbers`)
	scenario := featuretest.Run(t, `Feature: Hive to PostgreSQL
		Scenario: visits
			Given the source table "visits"
			And the target query:
				"""
				SELECT n AS id, CASE WHEN n = 10 THEN '' WHEN n % 5 > 0 THEN '/é/' || n END AS page, 'NO' AS country,
					CASE WHEN n IN (10, 11, 40000) THEN 0 ELSE n * 0.05 END AS spent,
					TIMESTAMP '2024-03-01 10:00:00.25' + (n = 12)::int * INTERVAL '1 microsecond' AS seen, DATE '2024-03-01' AS ds
				FROM generate_series(2, 50002) n
				"""
			And the key "id"
			# expect: failed source=50000 target=50001 missing=2 extra=3 changed=4 columns=page:1,seen:1,spent:3
			Then the rows match`, map[string]warehouses.Config{"source": database.Config, "target": postgres}).Scenarios[0]
	if fetched := scenario.Cost.RowsFetched; fetched > 20_000 {
		t.Errorf("%d rows were fetched, so the engines do not print alike", fetched)
	}
}

func TestTheRewrittenJobAgainstTheSnowflakeStandIn(t *testing.T) {
	database, snowflake := newDatabase(t), snowflakestandin.Start(t)
	clustertest.Example(t, "rewritten_job", clustertest.Home{URL: database.Config.URL, Exec: database.Exec}, clustertest.Home{URL: snowflake.URL(), Exec: snowflake.Exec})
}

// The copy has lost an accent, misspelt a berry and made the heights floats, and keeps every aggregate.
func TestAgainstTheBigQueryStandIn(t *testing.T) {
	database, bigquery := newDatabase(t), bigquerystandin.Start(t)
	database.MustExec(t, "CREATE TABLE farms (farm STRING, height INT, crops ARRAY<STRING>) STORED AS ORC",
		`INSERT INTO farms SELECT stack(3, 'Eide', 120, array('barley', 'oats'), 'Røros', 630, array('hay'), 'Voss', 85, array('plum', 'currant'))`)
	for _, statement := range []string{
		"CREATE TABLE farms (FARM STRING, HEIGHT FLOAT64, CROPS ARRAY<STRING>)",
		"INSERT INTO farms VALUES ('Eide', 120, ['barley', 'oats']), ('R?ros', 630, ['hay']), ('Voss', 85, ['plum', 'current'])",
	} {
		if err := bigquery.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	featuretest.Run(t, `Feature: Hive to BigQuery
		Scenario: farms
			Given the table "farms"
			And the key "farm"
			# expect: passed
			Then the row counts match
			# expect: passed
			And the column names match
			# expect: failed says=height
			And the schemas match
			# expect: passed
			And the column statistics match:
				| column | statistic      |
				| farm   | total length   |
				| height | sum            |
				| crops  | minimum length |
			# expect: failed source=3 target=3 missing=1 extra=1 changed=1 columns=crops:1 says=Voss
			And the rows match
			# expect: failed missing=1 extra=1 changed=2 says=Eide
			And the row hashes match
			# expect: failed says=R?ros
			And the distribution of "farm" matches`, map[string]warehouses.Config{"source": database.Config, "target": bigquery.Config()})
}
