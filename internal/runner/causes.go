package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/summary"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

// causes explains the checks of the scenario that did not pass.
func (e *Execution) causes() (causes []summary.Cause) {
	if e.err != nil {
		causes = append(causes, errorCause(e.err, e.result.Message))
	}
	for i, step := range e.scenario.Steps {
		switch outcome := e.findings[i]; outcome.Status {
		case findings.Errored:
			causes = append(causes, errorCause(outcome.Err, e.scrub(outcome.Message)))
		case findings.Failed:
			causes = append(causes, e.failureCauses(i, step)...)
		}
	}
	conceal := e.scenario.Variables.Conceal
	for i, c := range causes {
		causes[i] = summary.Cause{Text: conceal(c.Text), Table: cmp.Or(c.Table, subject(e.scenario)), Remedy: conceal(c.Remedy), Item: conceal(c.Item)}
	}
	return causes
}

func errorCause(err error, message string) summary.Cause {
	if errors.As(err, new(*noTableError)) {
		return summary.Cause{Text: "the table is not there on one side, or this user cannot see it"}
	}
	first, _, _ := strings.Cut(message, "\n")
	return summary.Cause{Text: first}
}

func (e *Execution) failureCauses(index int, step steps.Step) (causes []summary.Cause) {
	finding := e.observed.findings[index]
	if finding.Empty != nil {
		empty := summary.Cause{Text: fmt.Sprintf("the %s has no rows", *finding.Empty)}
		if in := e.scenario.Inputs[value.Source]; *finding.Empty == value.Source && in.Kind == steps.Table {
			empty.Remedy, empty.Item = `Given the tables "%s" may be empty`, in.Written
		}
		causes = append(causes, empty)
	}
	causes = append(causes, summary.ColumnCauses(finding.OnlyIn, false)...)
	switch result := finding.Result.(type) {
	case findings.Tables:
		causes = summary.TableCauses(result)
	case findings.Schemas:
		causes = append(summary.ColumnCauses(e.observed.coverage.OnlyIn, true), summary.TypeCauses(result)...)
	case findings.Rows:
		if !finding.Held {
			causes = append(causes, summary.RowCauses(e.findings[index])...)
		}
	case findings.RowCounts:
		if slices.ContainsFunc(e.result.Checks, func(c report.Check) bool { return c.Rows != nil && c.Status == findings.Failed }) {
			return causes // the rows say why
		}
	}
	if causes == nil {
		return []summary.Cause{{Text: "`" + strings.TrimSuffix(e.shownText(step), ":") + "` does not hold"}}
	}
	return causes
}

// causes groups those of all the scenarios.
func (r *run) causes() []report.Cause {
	var all []summary.Cause
	for _, seen := range r.observed {
		all = append(all, seen.causes...)
	}
	return summary.Group(all)
}
