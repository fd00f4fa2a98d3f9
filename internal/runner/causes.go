package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/naming"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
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
	finding := e.observed.findings[index]
	if finding.Empty != nil {
		empty := cause{text: fmt.Sprintf("the %s has no rows", *finding.Empty)}
		if in := e.scenario.Inputs[value.Source]; *finding.Empty == value.Source && in.Kind == steps.Table {
			empty.remedy, empty.item = `Given the tables "%s" may be empty`, in.Written
		}
		causes = append(causes, empty)
	}
	causes = append(causes, columnCauses(finding.OnlyIn, false)...)
	switch result := finding.Result.(type) {
	case findings.Tables:
		causes = tableCauses(result)
	case findings.Schemas:
		causes = append(columnCauses(e.observed.coverage.OnlyIn, true), typeCauses(result)...)
	case findings.Rows:
		if !finding.Held {
			causes = append(causes, rowCauses(e.findings[index])...)
		}
	case findings.RowCounts:
		if slices.ContainsFunc(e.result.Checks, func(c report.Check) bool { return c.Rows != nil && c.Status == findings.Failed }) {
			return causes // the rows say why
		}
	}
	if causes == nil {
		return []cause{{text: "`" + strings.TrimSuffix(e.shownText(step), ":") + "` does not hold"}}
	}
	return causes
}

// columnCauses explains the columns that only one side has. Those of the target fail only a step about the columns themselves.
func columnCauses(onlyIn [2][]string, targetCounts bool) (causes []cause) {
	sources, targets := naming.IndexOf(onlyIn[value.Source]), naming.IndexOf(onlyIn[value.Target])
	for _, name := range onlyIn[value.Source] {
		if targets[naming.Fold(name)] != nil {
			causes = append(causes, cause{text: "some columns' names differ only in underscores", remedy: "Given names are matched ignoring underscores"})
		} else {
			causes = append(causes, cause{text: fmt.Sprintf("the column `%s` is only in the source", name),
				remedy: `Given the source column "%s" is named "…" in the target`, item: naming.Quote(name)})
		}
	}
	for _, name := range onlyIn[value.Target] {
		if targetCounts && sources[naming.Fold(name)] == nil {
			causes = append(causes, cause{text: fmt.Sprintf("the column `%s` is only in the target", name),
				remedy: `Given the column "%s" is ignored where only the target has it`, item: naming.Quote(name)})
		}
	}
	return causes
}

func typeCauses(schemas findings.Schemas) (causes []cause) {
	for _, difference := range schemas.Differing.First {
		switch difference.Aspect {
		case findings.Presence:
		case findings.Kind, findings.Room, findings.Width, findings.Nullability:
			causes = append(causes, cause{text: fmt.Sprintf("a column that is %s in the source is %s in the target", difference.Sides[value.Source], difference.Sides[value.Target])})
		default:
			causes = append(causes, cause{text: "the columns differ in order or in letter case"})
		}
	}
	return causes
}

func tableCauses(found findings.Tables) (causes []cause) {
	const leaveOut = `Given the tables "%s" are left out because "…"`
	for _, table := range found.Absent {
		causes = append(causes, cause{text: "the table is not in the target", table: table.Name, remedy: leaveOut, item: table.Name})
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
		if column.Rule == "" || column.RuleLeaves > 0 {
			causes = append(causes, cause{text: fmt.Sprintf("values of the column `%s` differ", column.Name)})
		}
		if column.Rule == "" {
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
