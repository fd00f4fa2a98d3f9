package assertions

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

type (
	Status        = findings.Status
	Finding       = report.Outcome
	RowCounts     = report.RowCounts
	ChangedColumn = report.ChangedColumn
	RowExample    = report.RowExample
	Cell          = report.Cell
	Discrepancy   = report.Discrepancy
	Distribution  = report.Distribution
	Bar           = report.Bar
)

const (
	Passed = findings.Passed
	Failed = findings.Failed
)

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

func addNote(f *Finding, format string, arguments ...any) {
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
