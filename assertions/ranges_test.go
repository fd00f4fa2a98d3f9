package assertions_test

import (
	"fmt"
	"testing"
)

func TestADistributionOfManyNumbersIsProvedByRanges(t *testing.T) {
	const step = "# expect: %s\nThen the distribution of \"ratio\" matches within %s\n"
	ratios := func(sql string) string { return series(100_000, "CAST("+sql+" AS FLOAT8) AS ratio") }
	onEachPair(t, func(t *testing.T, remote remotes) {
		// Shifted by half a percent of the rows, and by a little noise.
		p := store(t, remote, ratios("NULLIF(i, 1) - 50000"), ratios("NULLIF(i, 1) - 49500.001"))
		fetchesAtMost(t, remote, p.run(t, fmt.Sprintf(step, "passed says=is_under_0.5", "1%")), 25_000)
		p.run(t, fmt.Sprintf(step, "passed", "0.5%")+fmt.Sprintf(step, "failed", "0.499%"))

		// A tenth of the rows move, all within one range.
		crowded := func(offset string) string {
			return ratios("CASE WHEN i <= 10000 THEN " + offset + " + i * 1e-7 ELSE i + " + offset + " END")
		}
		store(t, remote, crowded("1"), crowded("1.01")).run(t, fmt.Sprintf(step, "failed", "5%"))
	})
}
