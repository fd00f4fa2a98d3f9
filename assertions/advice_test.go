package assertions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/featuretest"
)

// comparedRows compares two lists of columns over 500 rows, after some further steps.
func comparedRows(t *testing.T, source, target, steps string) report.Check {
	run := featuretest.Run(t, fmt.Sprintf(`Feature: advice
		Scenario: advice
			Given the source query:
				"""
				select n as k, %s from range(500) r(n)
				"""
			And the target query:
				"""
				select n as k, %s from range(500) r(n)
				"""
			And the key "k"
			%s
			Then the rows match`, source, target, steps), nil)
	if run.Scenarios[0].Checks[0].Rows == nil {
		t.Fatal(run.Scenarios[0].Headline())
	}
	return run.Scenarios[0].Checks[0]
}

func TestPastedRulesLeaveJustWhatWasPromised(t *testing.T) {
	const at = "timestamp '2026-01-01' + to_days(n::int)"
	var source, target []string
	for _, c := range [][3]string{
		{`"a|b"`, "'x' || n", "if(n = 1, 'y', 'X' || n)"},
		{`"padded, really"`, "'x' || n", "if(n = 2, null, ' x' || n)"},
		{"empty", "''", "if(n = 3, 'x', null)"},
		{"list", "[n, n + 1]", "[n + 1, if(n = 4, 0, n)]"},
		{"document", `'{"a":' || n || '}'`, `'{"a": ' || if(n = 5, 0, n) || '}'`},
		{"rounded", "(n + 1) / 7", "if(n = 6, 0, round((n + 1) / 7, 3))"},
		{"narrowed", "(n + 1) / 7", "if(n = 7, 0, ((n + 1) / 7)::float::double)"},
		{"cut", at + " + to_microseconds(n * 7 + 1)", at + " + to_milliseconds(if(n = 8, 9, (n * 7 + 1) // 1000))"},
		{"local", at, "timezone('Europe/London', " + at + " + to_days((n = 9)::int))"},
	} {
		source, target = append(source, c[1]+" as "+c[0]), append(target, c[2]+" as "+c[0])
	}
	before := comparedRows(t, strings.Join(source, ", "), strings.Join(target, ", "), "")
	after := comparedRows(t, strings.Join(source, ", "), strings.Join(target, ", "), before.RuleLines)
	for _, c := range before.ChangedColumns {
		if c.Rule == "" || c.RuleLeaves != 1 || after.Rows.Columns[c.Name] != 1 {
			t.Errorf("%+v, and %d changes are left", c, after.Rows.Columns[c.Name])
		}
	}
	for i, left := range after.Examples {
		if before.Examples[i].Key != left.Key || len(after.Examples) != len(source) {
			t.Errorf("%s is shown in the place of %s, one of %d that are left", before.Examples[i].Key, left.Key, len(after.Examples))
		}
	}
}

func TestEveryChangedColumnGetsAnExample(t *testing.T) {
	var source, target []string
	for i := range 60 { // half of the columns change everywhere, and the others in a row each
		changed := "true"
		if i%2 == 0 {
			changed = fmt.Sprint("n = ", 400+i)
		}
		source, target = append(source, fmt.Sprintf("n as c%d", i)), append(target, fmt.Sprintf("if(%s, -1, n) as c%d", changed, i))
	}
	shown := map[string]bool{}
	for _, example := range comparedRows(t, strings.Join(source, ", "), strings.Join(target, ", "), "").Examples {
		for _, cell := range example.Changed() {
			shown[cell.Column] = true
		}
		if len(example.Cells)+example.MoreColumns != 60 || len(example.Changed())+example.MoreChanged != 31 {
			t.Errorf("%s has %d cells, %s", example.Key, len(example.Cells), example.Omitted())
		}
	}
	if len(shown) != 60 {
		t.Errorf("%d of the 60 columns are shown", len(shown))
	}
}
