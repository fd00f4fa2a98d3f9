package hive

import (
	"testing"

	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestAgainstPostgreSQL(t *testing.T) {
	postgres := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	database := newDatabase(t)
	database.MustExec(t,
		"CREATE TABLE visits (id BIGINT, page STRING, country CHAR(3), spent DECIMAL(10,2), seen TIMESTAMP) PARTITIONED BY (ds DATE) STORED AS ORC",
		`INSERT INTO visits PARTITION (ds = '2024-03-01') SELECT n, if(n % 5 = 0, NULL, concat('/é/', n)), 'NO', n * 0.05BD, '2024-03-01 10:00:00.25'
			FROM (SELECT posexplode(split(space(49999), ' ')) AS (n, blank)) numbers`)
	scenario := warehousetest.RunFeature(t, `Feature: Hive to PostgreSQL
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
