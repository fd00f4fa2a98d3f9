package assertions_test

import (
	"testing"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

type remotes = map[string]warehouses.Config

const byID = "And the key \"id\"\n"

var previewEveryTable = featuretest.Tuned(assertions.Tuning{PreviewFrom: 1})

func amounts(rows int, key, extraCents string) string {
	return series(rows, key+" AS id, CAST((i + "+extraCents+") * 0.01 AS DECIMAL(12,2)) AS amount")
}

func when(condition string) string { return "CASE WHEN " + condition + " THEN 1 ELSE 0 END" }

func TestDenseDifferencesAreCountedWithoutAFingerprint(t *testing.T) {
	onEachPair(t, func(t *testing.T, remote remotes) {
		scenario := store(t, remote, amounts(100_000, "i", "0"), amounts(99_990, "i", when("i % 2 = 0"))).with(previewEveryTable).run(t, byID+`
			# expect: failed says=99,990
			Then the row counts match
			# expect: failed source=100000 target=99990 missing=10 extra=0 changed=49995 columns=amount:49995
			And the rows match`)
		if len(remote) == 1 {
			takes(t, scenario, "preview", "fetch", "match keys", "judge")
		} else {
			takes(t, scenario, "preview", "match keys", "fetch", "judge")
		}
	})
}

func TestDifferencesInTheFirstRowsAloneAreNotTakenForDense(t *testing.T) {
	onEachPair(t, func(t *testing.T, remote remotes) {
		p := store(t, remote, amounts(200_000, "i", "0"), amounts(200_000, "i", when("i <= 200"))).with(previewEveryTable)
		scenario := p.run(t, byID+"# expect: failed missing=0 extra=0 changed=200\nThen the rows match")
		fetchesAtMost(t, remote, scenario, 16_000)
		takes(t, scenario, "preview", "fingerprint", "fetch", "judge")
	})
}

// A join on the key would take a repeated row for a match.
func TestARepeatedRowAmongDenseDifferencesIsExtra(t *testing.T) {
	onEachPair(t, func(t *testing.T, remote remotes) {
		target := amounts(30_000, "i", when("i % 2 = 0")) + " UNION ALL " + amounts(1, "i", "0")
		store(t, remote, amounts(30_000, "i", "0"), target).run(t, byID+"# expect: failed missing=0 extra=1 changed=15000\nThen the rows match")
	})
}

func TestOneKeyOnMostRowsIsNarrowedByRow(t *testing.T) {
	onEachPair(t, func(t *testing.T, remote remotes) {
		const key = "CASE WHEN i % 10 < 9 THEN 0 ELSE i END"
		p := store(t, remote, amounts(300_000, key, "0"), amounts(299_999, key, "1000000 * "+when("i % 100000 IN (1, 9)")))
		scenario := p.run(t, byID+"# expect: failed missing=1 extra=0 changed=6\nThen the rows match")
		fetchesAtMost(t, remote, scenario, 17_000)
		takes(t, scenario, "fingerprint", "split by row", "fetch", "judge")
	})
}

func TestFetchedDecimalsThatFitNoTypeStayWhole(t *testing.T) {
	server := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	numbers := func(odd, extra string) string {
		return series(20_000, "i AS id, CAST(CASE WHEN i = 7 THEN CAST("+odd+" AS NUMERIC) ELSE i + "+extra+" * (i % 2) END AS NUMERIC) AS amount")
	}
	for odd, other := range map[string]string{"'NaN'": "NULL", "1e50": "1e50 + 1", "1e-40": "0", "0.12345": "0.123451"} {
		store(t, remotes{"source": server, "target": server}, numbers(odd, "0"), numbers(other, "0.5")).
			run(t, byID+"# expect: failed missing=0 extra=0 changed=10000\nThen the rows match")
	}
}

func TestAMillionRowsThatDifferOnlyUnderARuleAreNotFetched(t *testing.T) {
	const rows = 1_000_000
	server := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	source := series(rows, "i AS id, 'Name ' || i AS name, 'code' || i AS code, CAST(i * 0.01 + 0.004 AS DECIMAL(12,3)) AS amount")
	target := series(rows, "i AS id, 'NAME ' || i AS name, ' code' || i || '  ' AS code, CAST(i * 0.01 AS DECIMAL(12,2)) AS amount")
	for _, remote := range []remotes{{"source": server}, {"source": server, "target": server}} {
		p := store(t, remote, source, target)
		fetchesAtMost(t, remote, p.run(t, byID+`And the values are compared:
			| column | rule                        |
			| name   | ignoring case               |
			| code   | ignoring surrounding spaces |
			| amount | rounded to 2 decimals       |
			# expect: passed source=1000000
			Then the rows match`), rows*4/100)
	}
}

func tuned(buckets int64) assertions.Tuning { return assertions.Tuning{Buckets: buckets} }

// Without the second scan, the 18 unequal buckets would hold 14,000 rows.
func TestASecondScanSparesFetching(t *testing.T) {
	onEachPair(t, func(t *testing.T, remote remotes) {
		p := store(t, remote, amounts(100_000, "i", "0"), amounts(100_000, "i", when("i % 5000 = 0"))).with(featuretest.Tuned(tuned(127)))
		scenario := p.run(t, byID+"# expect: failed missing=0 extra=0 changed=20\nThen the rows match")
		fetchesAtMost(t, remote, scenario, 2000)
		takes(t, scenario, "fingerprint", "split by key", "fetch", "match keys", "judge")
	})
}
