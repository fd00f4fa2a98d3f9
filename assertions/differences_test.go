package assertions_test

import (
	"os"
	"strings"
	"testing"

	"github.com/parity/parity/internal/runner"
)

func TestDifferencesAreWrittenAsStored(t *testing.T) {
	rows := func(seen, note string) string {
		return "SELECT 1 AS id, CAST('" + seen + "' AS TIMESTAMPTZ) AS seen, CAST(0.1 AS REAL) AS ratio, '" + note + "' AS note, 'NA' AS code"
	}
	onEachPair(t, func(t *testing.T, remote remotes) {
		p := store(t, remote, rows("2024-03-01 10:00:00.5+02", " Ab"), rows("2024-03-01 10:00:09+02", "AB")).with(func(o *runner.Options) {
			o.Differences, o.DifferencesFormat = t.TempDir(), "csv"
		})
		written, err := os.ReadFile(p.run(t, byID+`And "NA" means null
			And the values are compared:
			| column | rule                                          |
			| seen   | to the second                                 |
			| note   | ignoring case and ignoring surrounding spaces |
			# expect: failed columns=seen:1
			Then the rows match`).Checks[0].DifferencesFile)
		const want = "changed,seen,1,1,2024-03-01 08:00:00.5+00,2024-03-01 08:00:09+00,0.1,0.1, Ab,AB,NA,NA\n"
		if err != nil || !strings.HasSuffix(string(written), want) {
			t.Errorf("wrote %s (%v), want the row %s", written, err, want)
		}
	})
}
