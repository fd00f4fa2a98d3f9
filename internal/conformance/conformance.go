// Package conformance holds the conformance suite's tables, and the comparisons
// of them that need only constants, which parity doctor runs on a user's account.
package conformance

import (
	"fmt"
	"maps"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/warehouses"
)

// Case is a comparison whose answer is known. The source is in the tested warehouse, and the target in the embedded engine.
type Case struct {
	Name           string
	Source, Target Table
	// Steps end in one check.
	Steps string
	// Differences is what a check of rows must find. Without it, the check must pass.
	Differences *report.RowCounts
}

// Cases lists the comparisons for an engine.
func Cases(tested *warehouses.Dialect) []Case {
	const byID, rowsMatch = "And the key \"id\"\n", "Then the rows match"
	held := HeldBy(tested)
	hard, orders := HardValues(held, 0), Orders(Original)
	shifted := &report.RowCounts{Columns: map[string]int64{}}
	for _, k := range held {
		changed := int64(len(k.Values) + 1) // each value, and the NULL after the last
		shifted.Columns[k.Name], shifted.Changed = changed, max(shifted.Changed, changed)
	}
	return []Case{
		{"hard values of every kind match", hard, hard, byID + rowsMatch, nil},
		{"each hard value differs from its neighbour", hard, HardValues(held, 1), byID + rowsMatch, shifted},
		{"hard values group alike", hard, hard, "Then the distributions match", nil},
		{"hard values sum and sort alike", hard, hard, `Then the column statistics match:
			| column                     | statistic                                        |
			| c_integer, c_wide, c_float | sum, minimum, maximum, distinct count            |
			| c_text                     | minimum, maximum, distinct count, maximum length |`, nil},
		{"planted faults are found by key", orders, Orders(Planted), byID + rowsMatch,
			&report.RowCounts{Missing: 4, Extra: 1, Changed: 6, Columns: map[string]int64{"amount": 5, "label": 2}}},
		{"planted faults are found with no key", orders, Orders(Planted), rowsMatch, &report.RowCounts{Missing: 10, Extra: 7}},
		{"rules hide only what they should", Orders(Noisy), Orders(Shouted), byID + `And the values are compared:
			| column | rule                                          |
			| label  | ignoring case and ignoring surrounding spaces |
			| ratio  | rounded to 2 decimals                         |
			| placed | to the second                                 |
			` + rowsMatch, &report.RowCounts{Changed: 1, Columns: map[string]int64{"ratio": 1}}},
		{"statistics agree", orders, orders, `Then the column statistics match:
			| column        | statistic                                                   |
			| amount, ratio | sum, average, standard deviation, median, 95th percentile   |
			| region, label | null count, distinct count, minimum, maximum, total length  |
			| placed        | minimum, maximum, distinct count                            |`, nil},
	}
}

// QuerySteps gives a side as a query.
func QuerySteps(side, sql string) string {
	return fmt.Sprintf("Given the %s query:\n\"\"\"\n%s\n\"\"\"\n", side, strings.ReplaceAll(sql, `"""`, `\"\"\"`))
}

// Scenario writes the case in Gherkin, for the warehouse of that name.
func (c Case) Scenario(warehouse string, tested, embedded *warehouses.Dialect) string {
	return fmt.Sprintf("Scenario: %s\nGiven the source warehouse %q\n", c.Name, warehouse) +
		QuerySteps("source", c.Source.Rows(tested)) + fmt.Sprintf("And the target warehouse %q\n", Embedded) +
		QuerySteps("target", c.Target.Rows(embedded)) + c.Steps + "\n"
}

// Embedded is the name under which a run of the cases must know the embedded engine.
const Embedded = "parity-embedded"

// Fault says how a run of the case went wrong, or is empty.
func (c Case) Fault(run report.Scenario) string {
	if len(run.Checks) != 1 {
		return run.Message
	}
	check, want := run.Checks[0], c.Differences
	switch {
	case want == nil && check.Status == findings.Passed:
		return ""
	case want == nil, check.Status == findings.Errored:
		return check.Message
	case check.Status == findings.Failed && check.Rows != nil && sameCounts(*check.Rows, *want):
		return ""
	}
	return fmt.Sprintf("%s, where %d missing, %d extra and %d changed rows were planted", check.Message, want.Missing, want.Extra, want.Changed)
}

func sameCounts(got, want report.RowCounts) bool {
	columns := map[string]int64{}
	for name, changed := range got.Columns {
		columns[strings.ToLower(name)] = changed // an engine may fold names
	}
	return got.Missing == want.Missing && got.Extra == want.Extra && got.Changed == want.Changed && maps.Equal(columns, want.Columns)
}
