package assertions

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Status is the outcome of a check.
type Status string

// The statuses, from best to worst.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "error" // it could not be checked
)

// Worst gives the worse of two statuses.
func (s Status) Worst(other Status) Status {
	if s == Errored || other == Passed {
		return s
	}
	return other
}

// Finding is what one check found. Values in it are already written for a
// person, and masked ones are left out.
type Finding struct {
	Status  Status   `json:"status"`
	Message string   `json:"message"`
	Notes   []string `json:"notes,omitempty"`

	Rows           *RowCounts      `json:"rows,omitempty"`
	ChangedColumns []ChangedColumn `json:"changed_columns,omitempty"`
	Examples       []RowExample    `json:"examples,omitempty"`
	Discrepancies  []Discrepancy   `json:"discrepancies,omitempty"`
	Distributions  []Distribution  `json:"distributions,omitempty"`

	// Err is the cause of the status Errored.
	Err error `json:"-"`
}

// RowCounts are exact, however many rows differ.
type RowCounts struct {
	Source  int64 `json:"source"`
	Target  int64 `json:"target"`
	Missing int64 `json:"missing"`
	Extra   int64 `json:"extra"`
	Changed int64 `json:"changed"`
	// Waived rows differ too, and are in none of the other counts.
	Waived int64 `json:"waived,omitempty"`
	// Columns counts changed rows by source column.
	Columns map[string]int64 `json:"columns"`
}

// ChangedColumn says how one column differs.
type ChangedColumn struct {
	Name    string `json:"name"`
	Rows    int64  `json:"rows"`
	Largest string `json:"largest_difference,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Rule would accept the pattern.
	Rule string `json:"rule,omitempty"`
}

// RowExample is one row that differs.
type RowExample struct {
	Kind  string `json:"kind"` // missing, extra, changed, waived, found or repeated
	Key   string `json:"key"`
	Cells []Cell `json:"cells,omitempty"`
}

// Cell is one column of a [RowExample]. A side that lacks the row is empty.
type Cell struct {
	Column  string `json:"column"` // with the path to a nested difference
	Source  string `json:"source,omitempty"`
	Target  string `json:"target,omitempty"`
	Differs bool   `json:"differs,omitempty"`
}

// Discrepancy is one figure, group or column on which the sides disagree.
type Discrepancy struct {
	Subject string `json:"subject"`
	Source  string `json:"source"`
	Target  string `json:"target"`
	Note    string `json:"note,omitempty"`
}

// Distribution shows how a column's values moved.
type Distribution struct {
	Column  string `json:"column"`
	Summary string `json:"summary"`
	Bars    []Bar  `json:"bars,omitempty"`
}

// Bar is one value or range, with its rows and its share of each side.
type Bar struct {
	Label  string     `json:"label"`
	Rows   [2]int64   `json:"rows"`
	Shares [2]float64 `json:"shares"`
}

const (
	maxExamples      = 10
	maxDiscrepancies = 50
	cellWidth        = 60
	maskedText       = "(masked)"
	absentText       = "(none)"
)

func passed(format string, arguments ...any) Finding {
	return Finding{Status: Passed, Message: fmt.Sprintf(format, arguments...)}
}

func failed(format string, arguments ...any) Finding {
	return Finding{Status: Failed, Message: fmt.Sprintf(format, arguments...)}
}

// ErrorFinding reports a check that could not be made.
func ErrorFinding(err error) Finding {
	return Finding{Status: Errored, Message: err.Error(), Err: err}
}

func (f *Finding) note(format string, arguments ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, arguments...))
}

// discrepancies keeps the first few, and counts them all.
type discrepancies struct {
	first []Discrepancy
	count int64
}

func (d *discrepancies) add(discrepancy Discrepancy) {
	if d.count++; d.count <= maxDiscrepancies {
		d.first = append(d.first, discrepancy)
	}
}

// finding passes with the message if there are none, else fails, counting the things that differ.
func (d *discrepancies) finding(thing, passMessage string) Finding {
	if d.count == 0 {
		return passed("%s", passMessage)
	}
	var subjects []string
	for _, discrepancy := range d.first {
		subjects = append(subjects, discrepancy.Subject)
	}
	finding := failed("%s %s: %s", counted(d.count, thing), english.PluralWord(int(d.count), "differs", "differ"), listed(subjects, 3))
	finding.Discrepancies = d.first
	return finding
}

func counted(n int64, thing string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), thing, "")
}

// listed joins the first items, and marks that there are more.
func listed(items []string, most int) string {
	if len(items) > most {
		return strings.Join(items[:most], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}
