package history

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// Scope is what a run saw of the suite, beside what it ran.
type Scope struct {
	// Searched are the folders that it searched for features, and Features all that it could read.
	Searched, Features []string
	// Unselected are the scenarios of those features that it was not asked for. They have no status.
	Unselected []report.Scenario
}

// recordOf gives the line of a run, for a history in the folder dir.
func recordOf(dir string, run report.Run, scope Scope) Run {
	record := Run{Version: Version, Started: run.Started.UTC()}
	for _, folder := range scope.Searched {
		record.Searched = append(record.Searched, relativeTo(dir, folder))
	}
	for _, feature := range scope.Features {
		record.Whole = append(record.Whole, relativeTo(dir, feature))
	}
	for _, scenarios := range [][]report.Scenario{run.Scenarios, scope.Unselected} {
		for _, s := range scenarios {
			record.Scenarios = append(record.Scenarios, outcomeOf(relativeTo(dir, s.File), s))
		}
	}
	return record
}

func outcomeOf(file string, s report.Scenario) Outcome {
	outcome := Outcome{
		File: file, Name: s.Name, Tags: s.Tags, Definition: s.Definition, ComparesRows: s.ComparesRows,
		SourceTable: nameOf(path.Dir(file), s.SourceTable), TargetTable: nameOf(path.Dir(file), s.TargetTable),
		Status: s.Status, NotRun: s.NotRun, Warehouses: s.WarehouseIDs, AsOf: s.ReusedFrom.UTC(),
		AllowanceUsed: s.AllowanceUsed, Waivers: s.Waivers,
	}
	if s.ComparesRows {
		outcome.NotCompared = s.NotCompared
	}
	for _, check := range s.Checks {
		if check.Status == s.Status && s.Status != findings.Passed && !s.NotRun {
			outcome.Step = cmp.Or(outcome.Step, check.Step)
		}
		if rows := check.Rows; rows != nil && (outcome.Differing == nil || *outcome.Differing < rows.Differing()) {
			outcome.Differing, outcome.Estimated = new(rows.Differing()), rows.Estimated
		}
		// A partition that is proved unchanged is as good as read. One that is only not due is not.
		if parts := check.Partitions; parts != nil && parts.NotDue > 0 {
			outcome.AsOf = earlier(outcome.AsOf, parts.ReusedSince.UTC())
		}
	}
	return outcome
}

// earlier gives the earlier of two times, of which the first may be unset.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

// nameOf names a table of a feature that is in the folder dir.
func nameOf(dir string, table report.TableName) string {
	switch {
	case table.Name == "":
		return ""
	case table.Local:
		return path.Join(dir, filepath.ToSlash(table.Name))
	case table.Warehouse != "":
		return table.Warehouse + ":" + table.Name
	}
	return table.Name
}

// relativeTo names a file the same way from whichever folder a run starts in.
func relativeTo(dir, file string) string {
	base, baseErr := filepath.Abs(dir)
	absolute, fileErr := filepath.Abs(file)
	relative, err := filepath.Rel(base, absolute)
	if file == "" || errors.Join(baseErr, fileErr, err) != nil {
		return file
	}
	return filepath.ToSlash(relative)
}
