package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
)

// describe gives all of a scenario's result that is known before it runs.
func describe(file string, scenario *steps.Scenario) report.Scenario {
	return report.Scenario{
		Name: scenario.Name, File: file, Line: scenario.Line, Tags: scenario.Tags, Checks: []report.Check{},
		Definition:  definitionOf(scenario),
		SourceTable: tableOf(scenario, value.Source), TargetTable: tableOf(scenario, value.Target),
		ComparesRows: slices.ContainsFunc(scenario.Steps, func(step steps.Step) bool {
			_, comparesRows := step.Check.(assertions.RowsMatch)
			return comparesRows
		}),
	}
}

func tableOf(scenario *steps.Scenario, side value.Side) report.TableName {
	switch in := scenario.Inputs[side]; {
	case in.Kind == steps.File:
		return report.FileNamed(connect.WithoutSecrets(in.Written, in.Written))
	case in.Kind == steps.Table && in.Warehouse == side.String():
		return report.TableName{Name: in.Written}
	case in.Kind == steps.Table:
		return report.TableName{Name: in.Written, Warehouse: scenario.Variables.Conceal(in.Warehouse)}
	}
	return report.TableName{}
}

// warehouseIDs digests where each side is, leaving out secrets so that a new password changes nothing.
func (c *connection) warehouseIDs() map[string]string {
	digest := func(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
	ids := map[string]string{}
	for side, home := range c.homes {
		if home == nil || home == c.pool.Embedded() {
			continue
		}
		in := c.scenario.Inputs[side]
		name := cmp.Or(c.scenario.Variables.Conceal(in.Warehouse), value.Side(side).String())
		ids[name] = digest(connect.AddressOf(home.Settings))
		if in.Kind == steps.Table && in.Text != in.Written { // a variable can choose the schema
			ids[name+":"+in.Written] = digest(in.Text)
		}
	}
	return ids
}

// allowanceUsed reports whether a step passed with rows that differ, other than those of a target that may be ahead.
func allowanceUsed(step steps.Step, finding report.Outcome) bool {
	if finding.Status != findings.Passed || finding.Rows == nil {
		return false
	}
	if check, ok := step.Check.(assertions.RowsMatch); ok && check.TargetMayBeAhead {
		return finding.Rows.Differing() > finding.Rows.Extra
	}
	return finding.Rows.Differing() > 0
}

// wasStopped reports whether the end of the run is all that kept a scenario from passing so far.
func wasStopped(ctx context.Context, result report.Scenario) bool {
	if ctx.Err() == nil || result.Status != findings.Errored || len(result.Checks) == 0 {
		return false
	}
	return !slices.ContainsFunc(result.Checks, func(check report.Check) bool {
		return check.Status != findings.Passed && !errors.Is(check.Err, context.Cause(ctx))
	})
}

// scope tells a history what the run saw of the suite, so that it knows what is gone and what is still to run.
func (r *run) scope() (scope history.Scope) {
	if r.Generated || r.features == nil {
		return scope
	}
	if scope.Searched = r.Paths; len(r.Paths) == 0 {
		scope.Searched = []string{"."}
	}
	type identity struct{ file, name, definition string }
	ran := map[identity]bool{}
	for _, result := range r.results {
		ran[identity{result.File, result.Name, result.Definition}] = true
	}
	for _, file := range r.features {
		if file.Err != nil {
			if !ran[identity{file: file.Path}] { // go test -run left it out
				scope.Unselected = append(scope.Unselected, Refusal(file.Path, file.Err))
			}
			continue
		}
		scope.Features = append(scope.Features, file.Path)
		for _, scenario := range file.Feature.Scenarios {
			if s := describe(file.Path, scenario); !ran[identity{s.File, s.Name, s.Definition}] {
				scope.Unselected = append(scope.Unselected, s)
			}
		}
	}
	return scope
}
