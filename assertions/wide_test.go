package assertions_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestATableOf1500Columns(t *testing.T) {
	wide := func(last string) string {
		columns := []string{"CAST(i AS BIGINT) AS id"}
		for c := range 1498 {
			kinds := []string{"CAST(i + %d AS SMALLINT)", "CAST((i + %d) %% 9 AS TEXT)", "(i + %d) %% 2 = 0", "DATE '2024-01-01' + CAST(i + %d AS INTEGER)"}
			columns = append(columns, fmt.Sprintf(kinds[c%len(kinds)]+" AS c%[1]d", c))
		}
		return series(20, strings.Join(columns, ", ")+", CAST("+last+" AS BIGINT) AS final")
	}
	ofValues := []string{"the rows match", "the row hashes match", "the column statistics match", "the distributions match", "the profiles match"}
	expect := func(status string, steps ...string) (text string) {
		for _, step := range steps {
			text += "# expect: " + status + "\nThen " + step + "\n"
		}
		return text
	}
	onEachPair(t, func(t *testing.T, remote remotes) {
		rest := byID + expect("passed", "the row counts match", "the schemas match", "the key is unique")
		store(t, remote, wide("i"), wide("i")).run(t, rest+expect("passed", ofValues...))
		store(t, remote, wide("i"), wide("i + "+when("i = 20"))).run(t, rest+expect("failed", ofValues...))
	})
}
