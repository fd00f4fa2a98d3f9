package trino

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/clustertest"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestGolden(t *testing.T) { warehousetest.Golden(t, dialect) }

func TestConformance(t *testing.T) {
	config := testServer(t)
	warehousetest.Run(t, warehousetest.Harness{
		Config:     config,
		Exec:       connect(t, config).write,
		Nested:     `SELECT ARRAY[1, NULL, 3] AS numbers, ARRAY['a"b', 'c,d'] AS words, CAST(ROW('Oslo', 150) AS ROW(city varchar, zip integer)) AS nested`,
		JSONLeaves: "ARRAY[json_parse($1)] AS items, CAST(ROW(json_parse($1)) AS ROW(j json)) AS fields",
		Slow:       slow,
	})
}

func TestNearMissesHashApart(t *testing.T) { warehousetest.NearMisses(t, testServer(t)) }

func TestIcebergAgainstParquet(t *testing.T) {
	config, s := inCatalog(t, "iceberg")
	s.create(t, "orders", `WITH (partitioning = ARRAY['year(placed)']) AS
		SELECT n AS id, CAST(n AS decimal(12,2)) / 4 AS amount, n / 7E0 AS ratio, IF(n % 9 <> 0, 'é' || CAST(n AS varchar)) AS label,
			date_add('hour', n, TIMESTAMP '2023-01-01 00:00:00.123456 UTC') AS placed, ARRAY[n, NULL] AS items,
			CAST(ROW('Oslo', n % 100) AS ROW(city varchar, fee decimal(5,2))) AS address, MAP(ARRAY['aa', 'b'], ARRAY[1E0, n / 2E0]) AS scores
		FROM (SELECT a * 10000 + b AS n FROM UNNEST(sequence(0, 4)) x(a), UNNEST(sequence(0, 9999)) y(b))`)
	copied, err := s.Now(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// These leave the old rows in the table's files, beside files of deletions.
	s.exec(t, "DELETE FROM orders WHERE id IN (10, 20000, 49999)",
		"UPDATE orders SET amount = amount + 0.01 WHERE id % 10000 = 1",
		"UPDATE orders SET label = '', items = ARRAY[id] WHERE id IN (9, 18)",
		"INSERT INTO orders (id) VALUES 50000, 50001, 50002, 50003")

	export := filepath.Join(t.TempDir(), "orders.parquet")
	if err := awstest.Begin(t, warehouses.Config{URL: "duckdb:"}).Export(t.Context(), `
		SELECT n AS id, CAST(n * 0.25 AS DECIMAL(12,2)) AS amount, n / 7 AS ratio, IF(n % 9 <> 0, 'é' || n, NULL) AS label,
			TIMESTAMPTZ '2023-01-01 00:00:00.123456Z' + to_hours(n) AS placed, [n, NULL] AS items,
			{'city': 'Oslo', 'fee': CAST(n % 100 AS DECIMAL(9,4))} AS address, MAP {'aa': 1, 'b': n / 2} AS scores
		FROM range(50000) r(n)`, export); err != nil {
		t.Fatal(err)
	}
	run := featuretest.Run(t, fmt.Sprintf(`Feature: Iceberg against Parquet
  Background:
    Given the source file %q
    And the target table "orders"
    And the key "id"

  Scenario: now
    # expect: failed source=50000 target=50001 missing=3 extra=4 changed=7 columns=amount:5,items:2,label:2
    Then the rows match

  Scenario: when it was copied
    Given the target as of %q
    # expect: passed source=50000 target=50000
    Then the rows match
`, export, copied.UTC().Format("2006-01-02 15:04:05.000Z")), map[string]warehouses.Config{"target": config})
	// Each scenario fetches the sums of 8,191 buckets.
	if run.Cost.RowsFetched > 17_000 {
		t.Errorf("%d rows were fetched; the fingerprints should have spared nearly all", run.Cost.RowsFetched)
	}
}

func TestTheWebSessionsExampleFromMemoryToIceberg(t *testing.T) {
	home := func(catalog string) clustertest.Home {
		config, s := inSchema(t, catalog, "web_"+strings.ToLower(rand.Text()[:8]))
		return clustertest.Home{URL: config.URL, Exec: s.write}
	}
	clustertest.Example(t, "web_sessions", home("memory"), home("iceberg"))
}

func TestWideTables(t *testing.T) {
	config := testServer(t)
	s := connect(t, config)
	var columns []string
	for i := range 450 {
		columns = append(columns, fmt.Sprintf("nationkey + %d AS c%[1]d", i))
	}
	s.create(t, "wide", "AS SELECT "+strings.Join(columns, ", ")+" FROM tpch.tiny.nation")
	featuretest.Run(t, `Feature: more columns than one compiled method holds
  Background:
    Given the target table "wide"
    And the key "c0"

  Scenario: across engines
    Given the source query:
      """
      SELECT `+strings.Join(columns, ", ")+` FROM range(24) r(nationkey)
      """
    # expect: failed missing=0 extra=1 changed=0
    Then the rows match

  Scenario: within Trino
    Given only target rows where "c0 >= 0"
    Given the source warehouse "target"
    And the source table "wide"
    # expect: passed
    Then the rows match
`, map[string]warehouses.Config{"target": config})
}
