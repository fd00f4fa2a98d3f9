// Package report holds a run's findings and renders them.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
)

// Run is the JSON report, and what every other report is rendered from.
type Run struct {
	Version   int             `json:"version"`
	Status    findings.Status `json:"status"`
	Started   time.Time       `json:"started"`
	Seconds   float64         `json:"seconds"`
	Cost      Cost            `json:"cost"`
	Scenarios []Scenario      `json:"scenarios"`

	Evidence Evidence `json:"evidence,omitzero"`
	// Causes groups what did not pass, the most widespread first.
	Causes []Cause `json:"causes,omitempty"`
	// LeftOut counts the scenarios that passed last time, and that --failed did not run.
	LeftOut int `json:"left_out,omitempty"`
	// Note says why --resume or --failed ran every scenario.
	Note string `json:"note,omitempty"`
}

// Cost is what the warehouses were asked for. The embedded engine's rows do not count.
type Cost struct {
	Queries      int64 `json:"queries"`
	RowsFetched  int64 `json:"rows_fetched"`
	BytesScanned int64 `json:"bytes_scanned,omitempty"`
}

// Add adds another cost.
func (c *Cost) Add(other Cost) {
	c.Queries, c.RowsFetched, c.BytesScanned = c.Queries+other.Queries, c.RowsFetched+other.RowsFetched, c.BytesScanned+other.BytesScanned
}

// Scenario is one scenario's result. A feature that cannot be read is one too, with no checks.
type Scenario struct {
	Name    string          `json:"name"`
	File    string          `json:"file"`
	Line    int             `json:"line"`
	Tags    []string        `json:"tags,omitempty"`
	Status  findings.Status `json:"status"`
	Seconds float64         `json:"seconds"`
	Cost    Cost            `json:"cost"`

	// Message says why the scenario could not run, and MessageLine where.
	Message     string `json:"message,omitempty"`
	MessageLine int    `json:"message_line,omitempty"`

	Source  string   `json:"source,omitempty"`
	Target  string   `json:"target,omitempty"`
	InForce []string `json:"in_force,omitempty"`
	Waivers []string `json:"waivers,omitempty"`
	// Compared names the columns whose cells were compared, and NotCompared all that was left out.
	Compared    []string `json:"compared_columns,omitempty"`
	NotCompared []string `json:"not_compared,omitempty"`

	// Conventions are those that were in force.
	Conventions []Convention `json:"conventions,omitempty"`

	Checks []Check `json:"checks"`

	// NotRun marks the status Errored of a scenario that the run was stopped short of finishing.
	NotRun bool `json:"not_run,omitempty"`
	// ReusedFrom is when the result was found, if it is taken over from an earlier run.
	ReusedFrom time.Time `json:"reused_from,omitzero"`
	// ComparesRows says that a step compares the two sides row by row.
	ComparesRows bool `json:"compares_rows,omitempty"`
	// AllowanceUsed says that a row check passed only because some rows may differ.
	AllowanceUsed bool `json:"allowance_used,omitempty"`
	// SourceTable and TargetTable are zero for a side that is a query, rows or a snapshot.
	SourceTable TableName `json:"source_table,omitzero"`
	TargetTable TableName `json:"target_table,omitzero"`
	// WarehouseIDs digests the address of each warehouse that was used, by its name.
	WarehouseIDs map[string]string `json:"warehouse_ids,omitempty"`

	// Definition digests the scenario's steps, so that a history can tell when they change.
	Definition string `json:"-"`
	// Stages are the planner's choices for the row checks. In a dry run they end at the first query.
	Stages []string `json:"stages,omitempty"`
	// Statements are each side's SQL, with the engine's estimate in a dry run.
	Statements []Statement `json:"sql,omitempty"`
}

// TableName is a side's table or file, as the feature names it.
type TableName struct {
	Name string `json:"name"`
	// Warehouse is empty for the side's default one.
	Warehouse string `json:"warehouse,omitempty"`
	// Local says that Name is a path, which starts at the feature's folder.
	Local bool `json:"local,omitempty"`
}

// FileNamed names a file by its path or its URL.
func FileNamed(location string) TableName {
	return TableName{Name: location, Local: !strings.Contains(location, "://") && !filepath.IsAbs(location)}
}

// Statement is a query of one side.
type Statement struct {
	Side     string `json:"side"`
	SQL      string `json:"sql"`
	Estimate string `json:"estimate,omitempty"`
}

// Check is one Then and what it found.
type Check struct {
	Step string `json:"step"`
	Line int    `json:"line"`
	Outcome
}

// Place is where a line of the scenario's file is.
func (s Scenario) Place(line int) string {
	if line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, line)
}

// Unplaced gives the scenario without its file and lines.
func (s Scenario) Unplaced() Scenario {
	s.File, s.Line, s.MessageLine, s.Checks = "", 0, 0, slices.Clone(s.Checks)
	for i := range s.Checks {
		s.Checks[i].Line = 0
	}
	return s
}

// Reuse says what the result takes over from earlier runs.
func (s Scenario) Reuse() (statements []string) {
	if !s.ReusedFrom.IsZero() {
		statements = append(statements, "reused from the run of "+minuteOf(s.ReusedFrom)+" UTC")
	}
	for _, check := range s.Checks {
		if p := check.Partitions; p != nil && p.Reused > 0 && !slices.Contains(statements, p.Summary()) {
			statements = append(statements, p.Summary())
		}
	}
	return statements
}

// Title is the scenario's name, or for a feature that cannot be read, its file.
func (s Scenario) Title() string { return cmp.Or(s.Name, s.File, "the run") }

// Headline gives the first thing that went wrong, or else counts the checks. A
// row check comes first, since it says the most.
func (s Scenario) Headline() string {
	if s.Status == findings.Passed {
		return strings.Join(slices.Insert(s.Reuse(), 0, english.Plural(len(s.Checks), "check", "")+" held"), "; ")
	}
	var first, rows string
	for _, check := range s.Checks {
		if check.Status != s.Status {
			continue
		}
		if first = cmp.Or(first, check.Message); check.Rows != nil {
			rows = cmp.Or(rows, check.Message)
		}
	}
	return clip(cmp.Or(s.Message, rows, first), 200)
}

func clip(text string, characters int) string {
	if start := fmt.Sprintf("%.*s", characters, text); start != text {
		return start + "…"
	}
	return text
}

func (r Run) worstFirst() []Scenario {
	return slices.SortedStableFunc(slices.Values(r.Scenarios), worseFirst)
}

// worseFirst orders scenarios: those that failed, could not be checked, were not run, and passed.
func worseFirst(a, b Scenario) int {
	return slices.Index(looks, Result{Status: a.Status, NotRun: a.NotRun}.Look()) - slices.Index(looks, Result{Status: b.Status, NotRun: b.NotRun}.Look())
}

var statuses = []findings.Status{findings.Failed, findings.Errored, findings.Passed}

// ExitStatus is 0 if all held, 1 if an expectation failed, and 2 if something could not be checked.
func (r Run) ExitStatus() int {
	return map[findings.Status]int{findings.Failed: 1, findings.Errored: 2}[r.Status]
}

// Count counts the scenarios with a status.
func (r Run) Count(status findings.Status) (n int) {
	for _, scenario := range r.Scenarios {
		if scenario.Status == status {
			n++
		}
	}
	return n
}

// Summary is the run's outcome and cost in one line.
func (r Run) Summary() string {
	summary := fmt.Sprintf("%s: %d passed, %d failed, %d could not be checked", english.Plural(len(r.Scenarios), "scenario", ""),
		r.Count(findings.Passed), r.Count(findings.Failed), r.Count(findings.Errored))
	if notRun := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s Scenario) bool { return !s.NotRun }); len(notRun) > 0 {
		summary += fmt.Sprintf(" (%d not run)", len(notRun))
	}
	if resumed := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s Scenario) bool { return s.ReusedFrom.IsZero() }); len(resumed) > 0 {
		summary += fmt.Sprintf(" (%d resumed)", len(resumed))
	}
	summary += fmt.Sprintf(". %s, %s rows fetched", english.Plural(int(r.Cost.Queries), "query", "queries"), humanize.Comma(r.Cost.RowsFetched))
	if r.Cost.BytesScanned > 0 {
		summary += ", " + humanize.Bytes(uint64(r.Cost.BytesScanned)) + " scanned"
	}
	summary += fmt.Sprintf(", %.1f s.", r.Seconds)
	if r.LeftOut > 0 {
		summary += fmt.Sprintf(" %s that passed last time %s left out.", english.Plural(r.LeftOut, "scenario", ""), english.PluralWord(r.LeftOut, "was", "were"))
	}
	return strings.TrimSpace(summary + " " + r.Note)
}

// Verdict words a status. The empty one is that of a scenario with no result.
func Verdict(status findings.Status) string {
	return map[findings.Status]string{findings.Passed: "PASSED", findings.Failed: "FAILED", findings.Errored: "COULD NOT CHECK", "": "NOT RUN"}[status]
}

// Verdict words the scenario's result.
func (s Scenario) Verdict() string {
	if s.NotRun {
		return Verdict("")
	}
	return Verdict(s.Status)
}

// HeadingPart is a part of a run's heading, and the status that colours it.
type HeadingPart struct {
	Status findings.Status
	Text   string
}

// Verdicts words the run's result. Where it has both failures and errors, it counts each.
func (r Run) Verdicts() (parts []HeadingPart) {
	if r.Count(findings.Failed) == 0 || r.Count(findings.Errored) == 0 {
		return []HeadingPart{{r.Status, Verdict(r.Status)}}
	}
	for _, status := range []findings.Status{findings.Failed, findings.Errored} {
		parts = append(parts, HeadingPart{status, fmt.Sprint(r.Count(status), " ", Verdict(status))})
	}
	return parts
}

// Heading joins the [Run.Verdicts].
func (r Run) Heading() string {
	var texts []string
	for _, part := range r.Verdicts() {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, ", ")
}
