package assertions_test

import (
	"fmt"
	"testing"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func twoServers(t *testing.T) remotes {
	server := warehouses.Config{URL: warehousetest.URL(t, "postgres")}
	return remotes{"source": server, "target": server}
}

// estimates holds an estimate against the true count, which its bounds must hold too.
func estimates(t *testing.T, scenario report.Scenario, of func(report.RowBounds) int64, want int64) {
	t.Helper()
	rows := scenario.Checks[0].Rows
	if rows == nil || !rows.Estimated {
		t.Fatalf("the counts are not marked as estimates: %+v", scenario.Checks[0])
	}
	got := of(report.RowBounds{Missing: rows.Missing, Extra: rows.Extra, Changed: rows.Changed})
	if t.Logf("about %d, from %d to %d, of %d", got, of(*rows.Least), of(*rows.Most), want); 4*got < 3*want || 4*got > 5*want || want < of(*rows.Least) || want > of(*rows.Most) {
		t.Error("the estimate is too far off")
	}
}

func changed(counts report.RowBounds) int64 { return counts.Changed }
func missing(counts report.RowBounds) int64 { return counts.Missing }

func TestTwoMillionRowsOverTheLimitGetAVerdict(t *testing.T) {
	const orders = `i AS id, DATE '2024-01-01' + i / 5000 AS placed, CAST(i % 9973 + 1.25 AS DECIMAL(12,2)) AS amount,
		CASE WHEN i % 7 = 0 THEN '' ELSE 'note' END AS note, sqrt(i) AS ratio`
	remote := twoServers(t)
	p := store(t, remote, series(2_000_000, orders), series(2_000_000, orders)).with(featuretest.FetchingAtMost(100_000))
	run := func(fault, expectation string) report.Scenario {
		scenario := p.run(t, byID+fault+"\n# expect: "+expectation+"\nThen the rows match")
		fetchesAtMost(t, remote, scenario, 100_000)
		return scenario
	}
	estimates(t, run(`And the target column "amount" is computed as "amount * 100"`, "failed source=2000000 says=times_100"), changed, 2_000_000)
	estimates(t, run(`And the target column "note" is computed as "NULLIF(note, '')"`, "failed says=empty_on_one_side"), changed, 2_000_000/7)
	estimates(t, run(`And only target rows where "placed <> DATE '2024-03-03'"`, "failed target=1995000 says=placed_=_2024-03-03"), missing, 5000)
	run(`And the target column "ratio" is computed as "ratio + CASE WHEN id = 1234567 THEN 5 ELSE 1e-9 END"
		And the values are compared:
			| column | rule         |
			| ratio  | within 0.001 |`, "error says=store_ratio_differently says=runs_in_the_target_warehouse")
}

func TestAnAllowanceFailsOnlyOnDifferencesThatAreCertain(t *testing.T) {
	p := store(t, twoServers(t), amounts(100_000, "i", "0"), amounts(100_000, "i", when("i % 2 = 0"))).with(featuretest.FetchingAtMost(20_000))
	// Half the rows differ, and the sample sees about 5,900 of them.
	p.run(t, byID+"# expect: failed says=estimated\nThen the rows match except for at most 5% of rows")
	p.run(t, byID+"# expect: error says=proved_no_failure\nThen the rows match except for at most 10% of rows")
	p.run(t, byID+"And the rows where \"id % 2 = 0\" may differ\n# expect: error says=proved_no_failure\nThen the rows match")
}

func TestASampleTakesNoRowForMissingWhoseKeyMayLieElsewhere(t *testing.T) {
	// A server's lower case leaves ß alone, so the sides put these keys into different buckets.
	names := func(name string) string { return series(50_000, "'"+name+"' || i AS id, 1 AS amount") }
	store(t, twoServers(t), names("straße"), names("STRASSE")).with(featuretest.FetchingAtMost(20_000)).run(t, byID+`And the values are compared:
		| column | rule          |
		| id     | ignoring case |
		# expect: error says=proved_no_failure
		Then the rows match`)
}

func TestAColumnWithNoFingerprintOverTheLimit(t *testing.T) {
	documents := func(fault string) string {
		return series(50_000, "i AS id, CAST('{\"n\": ' || i + "+when(fault)+" || '}' AS JSON) AS document")
	}
	const member = "And the values are compared:\n| column | rule |\n| document.n | within 0 |\n"
	for fault, expectation := range map[string]string{"i % 10 = 0": "failed says=estimated", "i < 0": "error says=cannot_fingerprint_document.n says=is_computed_as"} {
		store(t, twoServers(t), documents("i < 0"), documents(fault)).with(featuretest.FetchingAtMost(12_000)).
			run(t, byID+member+"# expect: "+expectation+"\nThen the rows match")
	}
}

func TestAQuickSampleExplainsAFailureAndNeverAPass(t *testing.T) {
	const quick = byID + "And a sample is enough to explain a failure\n"
	source := amounts(60_000, "i", "0")
	dense := store(t, nil, source, amounts(60_000, "i", when("i % 3 = 0")+" * 500"))
	scenario := dense.run(t, quick+"# expect: failed says=estimated\nThen the rows match")
	estimates(t, scenario, changed, 20_000)
	takes(t, scenario, "fingerprint", "sample up to 10000", "fetch", "match keys", "judge")

	// A few crowded buckets are sampled by a share of each.
	estimates(t, dense.with(featuretest.Tuned(tuned(61))).run(t, quick+"# expect: failed\nThen the rows match"), changed, 20_000)

	for row, expectation := range map[int]string{0: "passed", 59_001: "failed changed=1 never=estimated"} {
		noise := amounts(60_000, "i", fmt.Sprintf("1 + 500 * %s", when(fmt.Sprint("i = ", row))))
		store(t, nil, source, noise).run(t, withinOne+"And a sample is enough to explain a failure\n# expect: "+expectation+"\nThen the rows match")
	}
}
