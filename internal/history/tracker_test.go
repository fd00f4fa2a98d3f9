package history_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
)

func day(n int) time.Time { return time.Date(2027, 1, n, 6, 0, 0, 0, time.UTC) }

// change makes a scenario differ from a clean pass of the rows of the table "a".
type change func(*report.Scenario)

func status(status findings.Status) change {
	return func(s *report.Scenario) { s.Status = status }
}

func named(name string) change { return func(s *report.Scenario) { s.Name, s.Definition = name, name } }
func in(file string) change    { return func(s *report.Scenario) { s.File = file } }

func tables(source, target string) change {
	return func(s *report.Scenario) { s.SourceTable.Name, s.TargetTable.Name = source, target }
}

func reused(since time.Time, notDue int64) change {
	return func(s *report.Scenario) {
		s.Checks[0].Partitions = &report.Partitions{Compared: 1, Reused: 5, ReusedSince: since, NotDue: notDue}
	}
}

var (
	failed, errored, unselected = status(findings.Failed), status(findings.Errored), status("")

	notRun     change = func(s *report.Scenario) { s.Status, s.NotRun, s.WarehouseIDs = findings.Errored, true, nil }
	unreadable change = func(s *report.Scenario) { *s = report.Scenario{File: s.File, Status: findings.Errored} }
	counts     change = func(s *report.Scenario) { named("counts")(s); s.ComparesRows = false }
	edited     change = func(s *report.Scenario) { s.Definition += " edited" }
	elsewhere  change = func(s *report.Scenario) { s.WarehouseIDs["target"] = "staging" }
	allowed    change = func(s *report.Scenario) { s.AllowanceUsed = true }
	waived     change = func(s *report.Scenario) { s.Waivers = []string{"margin"} }
	sampled    change = func(s *report.Scenario) { s.Checks[0].Rows.Estimated = true }
	resumed    change = func(s *report.Scenario) { s.ReusedFrom = day(1) }
)

func scenario(changes ...change) report.Scenario {
	s := report.Scenario{File: "a.feature", Name: "rows", Definition: "rows", Status: findings.Passed, ComparesRows: true,
		SourceTable: report.TableName{Name: "a"}, TargetTable: report.TableName{Name: "a"}, WarehouseIDs: map[string]string{"target": "live"},
		Checks: []report.Check{{Step: "the rows match", Outcome: report.Outcome{Status: findings.Failed, Rows: &report.RowCounts{}}}}}
	for _, change := range changes {
		change(&s)
	}
	return s
}

type run struct {
	day       int
	searched  string
	scenarios []report.Scenario
}

func on(day int, scenarios ...report.Scenario) run { return run{day, ".", scenarios} }

// historyOf writes the runs to a history, and reads it.
func historyOf(t *testing.T, runs []run) []byte {
	dir := t.TempDir()
	path := filepath.Join(dir, "history.jsonl")
	for _, r := range runs {
		scope, ran := history.Scope{Searched: []string{filepath.Join(dir, r.searched)}}, report.Run{Started: day(r.day)}
		for _, s := range r.scenarios {
			if s.File = filepath.Join(dir, s.File); s.Definition != "" {
				scope.Features = append(scope.Features, s.File)
			}
			if s.Status == "" {
				scope.Unselected = append(scope.Unselected, s)
			} else {
				ran.Scenarios = append(ran.Scenarios, s)
			}
		}
		if err := history.Append(path, ran, scope); err != nil {
			t.Fatal(err)
		}
	}
	return contentOf(t, path)
}

func TestWhenATableIsReadyToRetire(t *testing.T) {
	s := scenario
	pass, b := s(), s(in("shop/b.feature"), tables("b", "b"))
	for name, c := range map[string]struct {
		runs []run
		want string
	}{
		"two days":          {[]run{on(1, pass), on(5, pass)}, "a ✓✓ ready"},
		"one day, thrice":   {[]run{on(1, pass), on(1, pass), on(1, pass)}, "a ✓✓✓ passed on 1 of 2 days"},
		"a failure between": {[]run{on(1, pass), on(2, s(failed)), on(3, pass)}, "a ✓✗✓ passed on 1 of 2 days"},
		"an error":          {[]run{on(1, pass), on(2, pass), on(3, s(errored))}, "a ✓✓? could not be checked"},
		"a stopped run":     {[]run{on(1, pass), on(2, s(notRun)), on(3, pass), on(4, s(notRun))}, "a ✓·✓· ready"},
		"is no pass":        {[]run{on(1, pass), on(2, s(notRun))}, "a ✓· passed on 1 of 2 days"},
		"other steps":       {[]run{on(1, pass), on(2, s(edited))}, "a ✓✓ passed on 1 of 2 days since its steps changed"},
		"not yet run":       {[]run{on(1, pass), on(2, pass), on(3, s(edited, unselected))}, "a ✓✓ not run since its steps changed"},
		"another target":    {[]run{on(1, s(elsewhere)), on(2, pass)}, "a ✓✓ passed on 1 of 2 days since its warehouses changed"},
		"an allowance":      {[]run{on(1, s(allowed)), on(2, s(allowed))}, "a ~~ passed only by an allowance"},
		"used once":         {[]run{on(1, pass), on(2, s(allowed)), on(3, pass)}, "a ✓~✓ passed on 1 of 2 days"},
		"a waiver":          {[]run{on(1, s(waived)), on(2, s(waived))}, "a ~~ waived: margin"},
		"a sample":          {[]run{on(1, pass), on(2, s(sampled))}, "a ✓~ passed only on a sample"},

		"a resumed result":        {[]run{on(1, pass), on(2, s(resumed))}, "a ✓✓ passed on 1 of 2 days"},
		"proved unchanged":        {[]run{on(1, pass), on(2, s(reused(day(1), 0)))}, "a ✓✓ ready"},
		"only not due":            {[]run{on(1, pass), on(2, s(reused(day(1), 5)))}, "a ✓✓ passed on 1 of 2 days"},
		"all checked since":       {[]run{on(1, pass), on(9, s(reused(day(2), 5)))}, "a ✓✓ ready"},
		"checked before it broke": {[]run{on(3, s(failed)), on(4, s(reused(day(1), 5))), on(5, s(reused(day(2), 5)))}, "a ✗✓✓ passed on 0 of 2 days"},

		"only counts":         {[]run{on(1, s(counts)), on(2, s(counts))}, "a ✓✓ no scenario compares its rows"},
		"one of two fails":    {[]run{on(1, pass, s(counts)), on(2, pass, s(counts, failed))}, "a ✓✗ counts: failed"},
		"one of two is rare":  {[]run{on(1, pass, s(counts)), on(2, pass, s(counts, unselected))}, "a ✓✓ passed on 1 of 2 days"},
		"one never ran":       {[]run{on(1, pass, s(counts, unselected)), on(2, pass, s(counts, unselected))}, "a ✓✓ counts: not run yet"},
		"in another case":     {[]run{on(1, pass, s(counts, tables("A", "A"), in("c.feature"), failed))}, "a ✗ counts: failed"},
		"by its target":       {[]run{on(1, pass, s(counts, tables("", "a"), in("c.feature"), failed))}, "a ✗ counts: failed"},
		"by its feature":      {[]run{on(1, pass, s(counts, tables("", ""), failed))}, "a ✗ counts: failed"},
		"a query cannot tell": {[]run{on(1, s(counts), s(tables("", "a"))), on(2, s(counts), s(tables("", "a")))}, "a ✓✓ no scenario compares its rows"},
		"queries alone":       {[]run{on(1, s(tables("", ""))), on(2, s(tables("", "")))}, "rows ✓✓ ready"},
		"no table":            {[]run{on(1, s(counts, tables("", "")))}, ""},
		"two targets": {[]run{on(1, s(elsewhere), s(counts)), on(2, s(elsewhere), s(counts))},
			`a ✓✓ its scenarios last ran against different "target" warehouses`},

		"an unreadable feature":     {[]run{on(1, pass), on(2, s(unreadable)), on(3, pass)}, "a ✓?✓ passed on 1 of 2 days"},
		"a deleted scenario":        {[]run{on(1, pass, s(counts, failed)), on(2, pass)}, "a ✓✓ ready"},
		"a deleted feature":         {[]run{on(1, pass, b), on(2, pass)}, "a ✓✓ ready"},
		"a feature elsewhere":       {[]run{on(1, pass, b), {2, "shop", []report.Scenario{b}}}, "a ✓ passed on 1 of 2 days | b ✓✓ ready"},
		"one that no search finds":  {[]run{on(1, s(in(".old/a.feature"))), on(2, b)}, "a ✓ passed on 1 of 2 days | b ✓ passed on 1 of 2 days"},
		"a row added to an outline": {[]run{on(1, pass), on(2, s(edited, tables("b", "b")), pass)}, "a ✓✓ ready | b ✓ passed on 1 of 2 days"},
		"a row taken from it":       {[]run{on(1, s(edited, tables("b", "b"), failed), pass), on(2, pass)}, "a ✓✓ ready"},
	} {
		if _, lines := trackerOf(t, historyOf(t, c.runs), 2); strings.Join(lines, " | ") != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, strings.Join(lines, " | "), c.want)
		}
	}
}

func TestTheLastFailureAndTheProgress(t *testing.T) {
	b := scenario(in("b.feature"), tables("b", "b"))
	tracker, _ := trackerOf(t, historyOf(t, []run{on(1, scenario(), b), on(1, scenario(failed), b), on(3, scenario(), b), on(4, scenario(), b)}), 2)
	if got := tracker.Tables[0].LastFailure.Description(); got != "2027-01-01 06:00 UTC · rows · the rows match · failed" {
		t.Errorf("the last failure is %q", got)
	}
	want := [][3]int{{1, 1, 0}, {3, 0, 1}, {4, 0, 2}}
	for i, progress := range tracker.Progress {
		if got := [3]int{progress.Day.Day(), progress.Tables["failing"], progress.Tables["ready"]}; got != want[i] || len(tracker.Progress) != 3 {
			t.Errorf("the day, the failing and the ready are %v, want %v", got, want[i])
		}
	}
}
