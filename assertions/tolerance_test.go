package assertions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

const withinOne = byID + "And the values are compared:\n| column | rule |\n| amount | within 1 |\n"

func TestLongNumbersThatAreOneFloatAreStillOutsideATolerance(t *testing.T) {
	long := func(offset string) string {
		return series(10_000, "i AS id, CAST(100000000000000000 + "+offset+" AS DECIMAL(38,0)) AS amount")
	}
	onEachPair(t, func(t *testing.T, remote remotes) {
		store(t, remote, long("0"), long("i % 2 * 4 + 1")).run(t, withinOne+"# expect: failed missing=0 extra=0 changed=5000\nThen the rows match")
	})
}

func TestOddDecimalsAmongNoiseAreLeftToTheVerdict(t *testing.T) {
	server := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	for kind, odd := range map[string]string{"NUMERIC(10,2)": "'NaN'", "NUMERIC": "'1e400'"} {
		numbers := func(first, second, third, noise string) string {
			return series(10_000, fmt.Sprintf("i AS id, CASE i WHEN 1 THEN %s WHEN 2 THEN %s WHEN 3 THEN %s ELSE CAST(i + %s AS %s) END::%[5]s AS amount", first, second, third, noise, kind))
		}
		store(t, remotes{"source": server, "target": server}, numbers(odd, odd, odd, "0"), numbers(odd, "NULL", "3", "0.5")).
			run(t, withinOne+"# expect: failed missing=0 extra=0 changed=2\nThen the rows match")
	}
}

func TestTimesWithinAToleranceEverywhere(t *testing.T) {
	times := func(noise, odd string) string {
		return series(20_000, "i AS id, CASE "+odd+" ELSE TIMESTAMP '2024-03-01' + (i + "+noise+") * INTERVAL '1 millisecond' END AS seen")
	}
	source := times("0", "WHEN i <= 3 THEN TIMESTAMP 'infinity' WHEN i <= 5 THEN TIMESTAMP '2000-01-01' WHEN i = 6 THEN NULL")
	target := times("900", `WHEN i = 1 THEN TIMESTAMP 'infinity' WHEN i = 2 THEN TIMESTAMP '-infinity' WHEN i IN (3, 6) THEN NULL
		WHEN i = 4 THEN TIMESTAMP '2000-01-01 00:00:01' WHEN i = 5 THEN TIMESTAMP '2000-01-01 00:00:01.000001'`)
	onEachPair(t, func(t *testing.T, remote remotes) {
		store(t, remote, source, target).run(t, byID+`And the values are compared:
			| column | rule            |
			| seen   | within 1 second |
			# expect: failed missing=0 extra=0 changed=3
			Then the rows match`)
	})
}

func TestARuleThatDoesNothingSaysSo(t *testing.T) {
	const rows = "SELECT 1 AS id, '1.00' AS amount"
	inForce := store(t, nil, rows, rows).run(t, withinOne+"Then the rows match").InForce
	if !strings.Contains(strings.Join(inForce, "\n"), "amount is text, so within 1 does nothing there") {
		t.Errorf("in force: %q", inForce)
	}
}
