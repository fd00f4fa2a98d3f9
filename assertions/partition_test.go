package assertions_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/featuretest"
)

// events is 100 days of rows, with NULL for the time and region of every 500th.
func events(seen, amount string) string {
	return series(10_000, `i AS id, CASE WHEN i % 500 > 0 THEN TIMESTAMP '2025-01-01' + (`+seen+`) * INTERVAL '864 seconds' END AS seen,
		CASE WHEN i % 500 = 0 THEN NULL WHEN i % 3 = 0 THEN 'north' WHEN i % 3 = 1 THEN 'North ' ELSE 'NULL' END AS region, `+amount+" AS amount")
}

func differsIn(t *testing.T, check report.Check, compared int64, want ...string) {
	t.Helper()
	if p := check.Partitions; p == nil || p.Compared != compared || !slices.Equal(p.Differing, want) {
		t.Errorf("the partitions are %+v, want %d compared and %q differing", p, compared, want)
	}
}

func TestPartitionsThatDifferAreNamed(t *testing.T) {
	onEachPair(t, func(t *testing.T, remote remotes) {
		// One row moves from 2 January to 3 March, and one with no time changes.
		p := store(t, remote, events("i - 1", "1"), events("CASE WHEN i = 150 THEN 6120 ELSE i - 1 END", "1 + "+when("i = 1000")))
		const counts = "# expect: passed says=10,000\nThen the row counts match\n# expect: failed source=10000 missing=0 extra=0 changed=2\nAnd the rows match"
		daily := p.run(t, byID+"And the table is partitioned by the day of \"seen\"\n"+counts)
		differsIn(t, daily.Checks[1], 101, "NULL", "2025-01-02", "2025-03-03")
		fetchesAtMost(t, remote, daily, 400)
		for _, statement := range daily.Statements[1:] {
			if statement.Side == "source" && !strings.Contains(statement.SQL, "2025-03-03") && !strings.Contains(statement.SQL, "parity_kept") {
				t.Errorf("a later scan reads every partition: %s", statement.SQL)
			}
		}
		differsIn(t, p.run(t, byID+"And the table is partitioned by the month of \"seen\"\n"+counts).Checks[1], 5, "NULL", "2025-01", "2025-03")
		differsIn(t, p.run(t, byID+"And the table is partitioned by \"region\"\n"+counts).Checks[1], 4, "NULL", "north")
		p.run(t, `# expect: failed says=2_counts says=the_day_of_seen_=_2025-03-03
			Then the row counts match by the day of "seen"
			# expect: failed says=the_month_of_seen_=_2025-03-01
			And the row counts match by the month of "seen"
			# expect: failed says=where_the_year_of_seen_=_NULL never=2025
			And the sum of "amount" matches by the year of "seen"`)
	})
}

func TestAPartitionWithinItsToleranceDoesNotDiffer(t *testing.T) {
	p := store(t, nil, events("i - 1", "1"), events("i - 1", "2 + "+when("i = 250")))
	steps := withinOne + "And the table is partitioned by the day of \"seen\"\n# expect: failed changed=1\nThen the rows match"
	differsIn(t, p.run(t, steps).Checks[0], 101, "2025-01-03")
	differsIn(t, p.with(featuretest.Tuned(tuned(7))).run(t, steps).Checks[0], 101, "2025-01-03")
	p.run(t, "And the column \"region\" is masked\nAnd the table is partitioned by \"region\"\n# expect: error says=masked\nThen the rows match")
}

func TestLimitOfPartitions(t *testing.T) {
	rows := series(100_001, "i AS id")
	store(t, nil, rows, rows).run(t, "And the table is partitioned by \"id\"\n# expect: error says=over_100,000_values\nThen the rows match")
}
