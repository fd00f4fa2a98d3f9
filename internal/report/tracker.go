package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
)

// Tracker is where a migration stands, table by table.
type Tracker struct {
	// DaysNeeded is on how many different days a table must pass to be ready to retire.
	DaysNeeded int
	// CutShort counts the runs whose line in the history is incomplete.
	CutShort int
	Tables   []TrackedTable
	// Others are the scenarios of no one table.
	Others []TrackedTable
	// Progress has each day with a run, in order.
	Progress []Progress
}

// TrackedTable is one table, and the results of all its scenarios.
type TrackedTable struct {
	Name      string
	Tags      []string
	Scenarios []TrackedScenario
	// Status is the worst of its scenarios' last results. It is empty if one has none, and the rest passed.
	Status findings.Status
	// Days counts the days of the shortest of its scenarios' streaks.
	Days int
	// Recent has a result for each of its last runs, in order.
	Recent      []Result
	LastFailure *Failure
	// Obstacles say why it is not ready to retire.
	Obstacles []string
}

// TrackedScenario is one scenario of a [TrackedTable].
type TrackedScenario struct {
	Name, File  string
	Days        int
	Recent      []Result
	NotCompared []string
}

// Result is how a table or a scenario did in one run.
type Result struct {
	At     time.Time
	Status findings.Status
	NotRun bool
	// Excused marks a pass that needed a waiver or an allowance.
	Excused bool
	// Differing counts the rows that differed, if rows were compared.
	Differing *int64
	Estimated bool
}

// Failure is a result that was no pass, and the step that did not hold.
type Failure struct {
	Result
	Scenario, Step string
}

// Description says when the failure was, and what failed.
func (f Failure) Description() string {
	parts := []string{minuteOf(f.At) + " UTC", f.Scenario, f.Step, f.Look().Meaning}
	if f.Differing != nil && *f.Differing > 0 {
		parts = append(parts, "differing rows: "+amount(*f.Differing, f.Estimated))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Stage is how far a table has come.
type Stage string

const (
	failing   Stage = "failing"
	unchecked Stage = "unchecked"
	passing   Stage = "passing"
	ready     Stage = "ready"
)

var (
	stages      = []Stage{failing, unchecked, passing, ready}
	stageLabels = map[Stage]string{failing: "FAILING", unchecked: "NOT CHECKED", passing: "PASSING", ready: "READY"}
)

// Stage gives how far the table has come.
func (t TrackedTable) Stage() Stage {
	switch {
	case t.Ready():
		return ready
	case t.Status == findings.Passed:
		return passing
	case t.Status == findings.Failed:
		return failing
	}
	return unchecked
}

// Progress counts the tables by their stage at the end of a day.
type Progress struct {
	Day    time.Time
	Tables map[Stage]int
}

// ProgressOf counts the tables as they stand on a day.
func ProgressOf(day time.Time, tables []TrackedTable) Progress {
	progress := Progress{Day: day, Tables: map[Stage]int{}}
	for _, table := range tables {
		progress.Tables[table.Stage()]++
	}
	return progress
}

// Total counts all the tables.
func (p Progress) Total() (n int) {
	for _, tables := range p.Tables {
		n += tables
	}
	return n
}

// Worse gives the status that a reader should see first. The empty one, of no result, is worse only than a pass.
func Worse(a, b findings.Status) findings.Status {
	order := []findings.Status{findings.Failed, findings.Errored, "", findings.Passed}
	if slices.Index(order, b) < slices.Index(order, a) {
		return b
	}
	return a
}

// Look is how a result is shown.
type Look struct{ Class, Mark, Meaning string }

// The looks of a result, the worst first.
var (
	failedLook  = Look{"failed", "✗", "failed"}
	errorLook   = Look{"error", "?", "could not be checked"}
	notRunLook  = Look{"not-run", "·", "not run"}
	excusedLook = Look{"excused", "~", "passed with a waiver or an allowance"}
	passedLook  = Look{"passed", "✓", "passed"}
	looks       = []Look{failedLook, errorLook, notRunLook, excusedLook, passedLook}
)

// Look gives how the result is shown.
func (r Result) Look() Look {
	switch {
	case r.NotRun:
		return notRunLook
	case r.Status == findings.Failed:
		return failedLook
	case r.Status == findings.Errored:
		return errorLook
	case r.Excused:
		return excusedLook
	}
	return passedLook
}

// With gives the worse of two results of one run, with the most rows that either found to differ.
func (r Result) With(other Result) Result {
	worse, most := r, r
	if slices.Index(looks, other.Look()) < slices.Index(looks, r.Look()) {
		worse = other
	}
	if other.Differing != nil && (r.Differing == nil || *other.Differing > *r.Differing) {
		most = other
	}
	worse.Differing, worse.Estimated = most.Differing, most.Estimated
	return worse
}

// Ready reports whether the table is ready to retire.
func (t TrackedTable) Ready() bool { return len(t.Obstacles) == 0 }

// LastRun is when a scenario of the table last ran; empty if none has.
func (t TrackedTable) LastRun() string {
	for _, result := range slices.Backward(t.Recent) {
		if !result.NotRun {
			return minuteOf(result.At)
		}
	}
	return ""
}

func minuteOf(at time.Time) string { return at.UTC().Format("2006-01-02 15:04") }

// Trend gives the last few counts of differing rows.
func (t TrackedTable) Trend() string {
	const length = 5
	var counts []string
	for _, result := range t.Recent {
		if result.Differing != nil {
			counts = append(counts, amount(*result.Differing, result.Estimated))
		}
	}
	return strings.Join(counts[max(0, len(counts)-length):], " → ")
}

// Title says how many tables are ready.
func (t Tracker) Title() string {
	title := fmt.Sprintf("%d of %d ready to retire, after passing on %s", ProgressOf(time.Time{}, t.Tables).Tables[ready], len(t.Tables),
		english.Plural(t.DaysNeeded, "day", "different days"))
	if t.CutShort > 0 {
		title += fmt.Sprintf(" (%s cut short and left out)", english.Plural(t.CutShort, "run was", "runs were"))
	}
	return title
}

// rows gives a header, and a row for each table and each other scenario.
func (t Tracker) rows() [][]string {
	rows := [][]string{{"Table", "Tags", "Last result", "Last run (UTC)", "Days", "Recent", "Differing rows", "Last failure", "Ready to retire"}}
	for _, table := range t.Tables {
		answer := "yes"
		if !table.Ready() {
			answer = "no: " + strings.Join(table.Obstacles, "; ")
		}
		rows = append(rows, append(table.cells(), answer))
	}
	for _, other := range t.Others {
		rows = append(rows, append(other.cells(), "(not a table)"))
	}
	return withoutEmptyColumns(rows)
}

func (t TrackedTable) cells() []string {
	var strip, lastFailure string
	for _, result := range t.Recent {
		strip += result.Look().Mark
	}
	if t.LastFailure != nil {
		lastFailure = minuteOf(t.LastFailure.At)
	}
	return []string{t.Name, strings.Join(t.Tags, " "), Verdict(t.Status), t.LastRun(), fmt.Sprint(t.Days), strip, t.Trend(), lastFailure}
}

func legend() string {
	var parts []string
	for _, look := range slices.Backward(looks) {
		parts = append(parts, look.Mark+" "+look.Meaning)
	}
	return "Recent runs, the newest last: " + strings.Join(parts, ", ") + "."
}

// Text renders the tracker for a terminal.
func (t Tracker) Text() string {
	return Table(t.rows()) + "\n" + legend() + "\n" + t.Title() + "\n"
}

// WriteMarkdown renders the tracker as a table.
func (t Tracker) WriteMarkdown(out io.Writer) error {
	_, err := fmt.Fprintf(out, "## %s\n\n%s\n%s\n", t.Title(), markdownTable(t.rows()), legend())
	return err
}
