package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/summary"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

// observations is what a scenario adds to the account of its whole run.
type observations struct {
	scenario *steps.Scenario
	// resolved says that it came far enough to know which conventions fit it.
	resolved bool
	// applied are the lines of the steps that did.
	applied []int
	servers []report.Warehouse
	survey  *survey

	// These are dropped once the exceptions and causes are worked out of them.
	terms    []findings.Term
	coverage *findings.Coverage
	findings map[int]findings.Finding // by step
	redact   func(sql string) string

	exceptions []summary.Exception
	causes     []summary.Cause
}

func (o *observations) note(comparison *assertions.Comparison) {
	o.resolved, o.applied = true, append(o.applied, comparison.Applied()...)
	o.terms, o.coverage, o.redact = comparison.Terms(), comparison.Coverage(), comparison.RedactSQL
}

// subject names a scenario by its table, or else by its own name.
func subject(scenario *steps.Scenario) string {
	for _, side := range value.Sides {
		if in := scenario.Inputs[side]; in.Kind == steps.Table {
			return in.Written
		}
	}
	return scenario.Name
}

// account works out, from a scenario's result, what the run's evidence and causes need.
func (e *Execution) account() {
	seen := &e.observed
	seen.resolved = seen.resolved || e.result.Status != findings.Errored
	e.noteConventions()
	seen.exceptions, seen.causes = e.exceptions(), e.causes()
	seen.terms, seen.coverage, seen.findings, seen.redact = nil, nil, nil, nil
}

// noteConventions puts in the result the conventions that were in force.
func (e *Execution) noteConventions() {
	var places []string
	for file, conventions := range e.scenario.Conventions {
		var lines []string
		for _, c := range conventions.Entries {
			if c.Fit != steps.Everywhere && !slices.Contains(e.observed.applied, steps.InheritedLine(file, c.Line)) {
				continue
			}
			if c.HasSQL {
				c.Text = e.observed.redact(c.Text)
			}
			e.result.Conventions = append(e.result.Conventions, report.Convention{Step: c.Text, File: c.File, Line: c.Line})
			lines = append(lines, strconv.Itoa(c.Line))
		}
		if lines != nil {
			places = append(places, conventions.Path+":"+strings.Join(lines, ", "))
		}
	}
	if places != nil {
		e.result.InForce = append(e.result.InForce, "conventions: "+strings.Join(places, "; "))
	}
}

// placed makes an error that a convention causes name that convention's file and line.
func (e *Execution) placed(err error) error {
	file, line := e.scenario.Place(featureset.LineOf(err, 0))
	if file == "" {
		return err
	}
	return assertions.Line(e.scenario.Line).Blame(fmt.Errorf("the convention at %s:%d: %w", file, line, err))
}

// place gives the file and line of one of the scenario's steps.
func (e *Execution) place(line int) (string, int) {
	file, line := e.scenario.Place(line)
	return cmp.Or(file, e.result.File), line
}
