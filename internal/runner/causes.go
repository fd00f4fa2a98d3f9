package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

// cause is one reason that one table did not pass. Those with the same text are said once.
type cause struct {
	text, table string
	// remedy, if set, is the convention that would accept it. Its %s stands for the items of all the causes with this text.
	remedy, item string
}

// causes explains the checks of the scenario that did not pass.
func (e *Execution) causes() (causes []cause) {
	if e.err != nil {
		causes = append(causes, errorCause(e.err, e.result.Message))
	}
	for i, step := range e.scenario.Steps {
		switch outcome := e.findings[i]; {
		case outcome.Status == findings.Errored:
			causes = append(causes, errorCause(outcome.Err, e.scrub(outcome.Message)))
		case outcome.Status == findings.Failed:
			causes = append(causes, e.failureCauses(i, step)...)
		}
	}
	conceal := e.scenario.Variables.Conceal
	for i, c := range causes {
		causes[i] = cause{conceal(c.text), cmp.Or(c.table, subject(e.scenario)), conceal(c.remedy), conceal(c.item)}
	}
	return causes
}

func errorCause(err error, message string) cause {
	if errors.As(err, new(*noTableError)) {
		return cause{text: "the table is not there on one side, or this user cannot see it"}
	}
	first, _, _ := strings.Cut(message, "\n")
	return cause{text: first}
}

func (e *Execution) failureCauses(index int, step steps.Step) (causes []cause) {
	_, countsRows := step.Check.(assertions.RowCountsMatch)
	switch outcome := e.findings[index]; {
	case step.Tables != steps.NoTableCheck:
		causes = tableCauses(e.observed.survey.finding(step.Tables == steps.TablesAreChecked))
	case outcome.Rows != nil:
		causes = rowCauses(outcome)
	case countsRows && slices.ContainsFunc(e.result.Checks, func(c report.Check) bool { return c.Rows != nil && c.Status == findings.Failed }):
		return nil // the rows say why
	}
	if causes == nil {
		return []cause{{text: "`" + strings.TrimSuffix(step.Text, ":") + "` does not hold"}}
	}
	return causes
}

func tableCauses(found report.Tables) (causes []cause) {
	const leaveOut = `Given the tables "%s" are left out because "…"`
	for _, name := range found.AbsentNames() {
		causes = append(causes, cause{text: "the table is not in the target", table: name, remedy: leaveOut, item: name})
	}
	for _, name := range found.Unchecked {
		causes = append(causes, cause{text: "no scenario compares the rows; parity init writes one", table: name, remedy: leaveOut, item: name})
	}
	return causes
}

func rowCauses(outcome report.Outcome) (causes []cause) {
	if outcome.Rows.Missing > 0 {
		causes = append(causes, cause{text: "rows are missing from the target"})
	}
	if outcome.Rows.Extra > 0 {
		causes = append(causes, cause{text: "the target has extra rows"})
	}
	for _, column := range outcome.ChangedColumns {
		if column.Rule == "" {
			causes = append(causes, cause{text: fmt.Sprintf("values of the column `%s` differ", column.Name)})
			continue
		}
		causes = append(causes, cause{text: fmt.Sprintf("values differ in a way that the rule `%s` would accept", column.Rule),
			remedy: "Given the values are compared:\n  | column | rule |\n  | %s | " + column.Rule + " |", item: naming.Quote(column.Name)})
	}
	return causes
}

// causes groups the run's causes, the most widespread first.
func (r *run) causes() (grouped []report.Cause) {
	byText := map[string][]cause{}
	for _, seen := range r.observed {
		for _, c := range seen.causes {
			byText[c.text] = append(byText[c.text], c)
		}
	}
	for text, causes := range byText {
		var tables, items []string
		for _, c := range causes {
			tables, items = append(tables, c.table), append(items, c.item)
		}
		distinct := func(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
		// A list too long to read is better written as a pattern.
		const longestList = 25
		if items = distinct(items); len(items) > longestList {
			items = []string{"…"}
		}
		grouped = append(grouped, report.Cause{Text: text, Tables: distinct(tables), Convention: strings.Replace(causes[0].remedy, "%s", strings.Join(items, ", "), 1)})
	}
	slices.SortFunc(grouped, func(a, b report.Cause) int {
		return cmp.Or(len(b.Tables)-len(a.Tables), strings.Compare(a.Text, b.Text))
	})
	return grouped
}
