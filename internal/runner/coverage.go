package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/estate"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
	"github.com/parity/parity/steps"
)

// checkTables runs a step about every table of the source.
func (e *Execution) checkTables(ctx context.Context, index int) report.Outcome {
	check := e.scenario.Steps[index].Tables
	if e.observed.survey == nil {
		e.reminder.WaitsFor("the warehouses to list their tables")
		found, err := e.connection.survey(ctx, e.result.File)
		if err != nil {
			return report.Unchecked(err)
		}
		e.observed.survey = found
		e.connection.applied = append(e.connection.applied, found.Lines...)
	}
	found := e.observed.survey
	found.checked = found.checked || check == steps.TablesAreChecked
	tables := found.tables(check == steps.TablesAreChecked)
	e.observed.findings[index] = findings.Of(tables, tables.InScope > 0 && tables.Absent == nil && tables.Unchecked == nil)
	return wording.Outcome(e.observed.findings[index])
}

// tables says which tables are not accounted for.
func (s *survey) tables(needScenarios bool) findings.Tables {
	found := findings.Tables{NeedScenarios: needScenarios, Views: s.Views}
	for _, entry := range s.Entries {
		name := s.short(entry)
		switch {
		case entry.LeftOut != nil:
			found.LeftOut++
			continue
		case entry.Absent:
			found.Absent = append(found.Absent, findings.AbsentTable{Name: name, Expected: entry.Target.Name.String(), Taken: entry.Target.Table != nil})
		case needScenarios && len(entry.Claims) == 0:
			found.Unchecked = append(found.Unchecked, name)
		}
		found.InScope++
	}
	for _, name := range s.OnlyInTarget {
		found.OnlyInTarget = append(found.OnlyInTarget, name.String())
	}
	return found
}

// short names a table as a feature would.
func (s *survey) short(entry *estate.Entry) string { return s.source.Short(entry.Name()).String() }

// reportsAbsent gives the scenarios whose table a failed coverage step has reported as not in the target.
func (s *survey) reportsAbsent() (scenarios []*steps.Scenario) {
	if s == nil || !s.checked {
		return nil
	}
	for _, entry := range s.Where(func(e *estate.Entry) bool { return e.Absent && e.LeftOut == nil }) {
		for _, claim := range entry.Claims {
			scenarios = append(scenarios, s.scenarios[claim])
		}
	}
	return scenarios
}

// skipsAbsent reports whether a coverage step has already failed for the table of each scenario of a
// file. They would only say so again. A history still takes them as failed, which ends their streaks.
func (r *run) skipsAbsent(file featureset.File) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if file.Err != nil || slices.ContainsFunc(file.Selected, func(s *steps.Scenario) bool { return !r.absent[s] }) {
		return false
	}
	for _, scenario := range file.Selected {
		result := describe(file.Path, scenario)
		result.Status = findings.Failed
		r.skipped = append(r.skipped, result)
	}
	r.expected -= len(file.Selected)
	return true
}

// unfitConventions refuses each convention that fits nothing in its whole suite.
// That can be told only if all of the suite ran, as far as knowing its tables' columns.
func (r *run) unfitConventions() (refusals []*featureset.ConventionsError) {
	var all []*steps.Conventions
	resolved, fitted := map[*steps.Scenario]bool{}, map[string]bool{}
	for _, seen := range r.observed {
		resolved[seen.scenario] = seen.resolved
		for _, conventions := range seen.scenario.Conventions {
			if !slices.Contains(all, conventions) {
				all = append(all, conventions)
			}
		}
	}
	for _, result := range r.results {
		for _, convention := range result.Conventions {
			fitted[convention.Place()] = true
		}
	}
	for _, conventions := range all {
		unfit := slices.DeleteFunc(slices.Clone(conventions.Entries), func(c steps.Convention) bool {
			return c.Fit != steps.MustFit || fitted[report.Convention{File: c.File, Line: c.Line}.Place()]
		})
		if len(unfit) == 0 || !r.ranAllUnder(conventions, resolved) {
			continue
		}
		for _, c := range unfit {
			err := fmt.Errorf("the convention `%s` fits nothing in the suite; correct it, or remove it", c.Text)
			refusals = append(refusals, &featureset.ConventionsError{Path: c.File, Err: assertions.Line(c.Line).Blame(err)})
		}
	}
	return refusals
}

func (r *run) ranAllUnder(conventions *steps.Conventions, resolved map[*steps.Scenario]bool) bool {
	files, err := r.pool.suiteAround(conventions.Path)
	return err == nil && !slices.ContainsFunc(files, func(file featureset.File) bool {
		unresolved := file.Err != nil || slices.ContainsFunc(file.Scenarios(), func(s *steps.Scenario) bool { return !resolved[s] })
		return unresolved && featureset.IsWithin(file.Path, conventions.Dir)
	})
}
