package redshift

import (
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func conform(t *testing.T, address string) {
	warehousetest.Run(t, warehousetest.Harness{
		Config: warehouses.Config{URL: address},
		Exec:   connect(t, address).Exec,
		Nested: `SELECT JSON_PARSE('[1, null, 3]') AS numbers, JSON_PARSE('["a\\"b", "c,d"]') AS words, JSON_PARSE('{"city": "Oslo", "zip": 150}') AS nested`,
		Slow:   "SELECT COUNT(*) FROM pg_attribute a, pg_attribute b, pg_attribute c, pg_attribute d",
	})
}

func TestConformanceOnTheStandIn(t *testing.T) { conform(t, startStandIn(t, "")) }

func TestConformanceOnALiveCluster(t *testing.T) { conform(t, warehousetest.URL(t, "redshift")) }

func TestGoldenSQL(t *testing.T) { warehousetest.Golden(t, dialect) }

func TestRowWiderThanATextIsFingerprinted(t *testing.T) {
	address := startStandIn(t, `CREATE TABLE wide (id INT, a VARCHAR(MAX), b VARCHAR(MAX));
		INSERT INTO wide VALUES (1, REPEAT('a', 65535), REPEAT('b', 65535))`)
	compare := func(last, expectation string) string {
		return `
		Scenario: s
			Given the source table "wide"
			And the target query:
				"""
				SELECT 1 AS id, repeat('a', 65535) AS a, repeat('b', 65534) || '` + last + `' AS b
				"""
			And the key "id"
			# expect: ` + expectation + `
			Then the rows match`
	}
	run := featuretest.Run(t, "Feature: f"+compare("b", "passed")+compare(" ", "failed columns=b:1"),
		map[string]warehouses.Config{"source": {URL: address}})
	wantEqual(t, run.Scenarios[0].Checks[0].Notes, nil)
}
