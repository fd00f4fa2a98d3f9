package report

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// Text renders scenarios for a terminal or a log.
type Text struct {
	Colour bool
	// Verbose shows the checks of passing scenarios too.
	Verbose bool
}

var marks = map[findings.Status]string{findings.Passed: "✓", findings.Failed: "✗", findings.Errored: "?"}

// printer writes lines in which no data can control the terminal.
type printer struct {
	strings.Builder
	colour bool
}

func (p *printer) line(indent int, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.WriteString(strings.Repeat("  ", indent) + value.Visible(strings.TrimRight(line, " ")) + "\n")
	}
}

// heading writes a line that starts with a mark in the status's colour.
func (p *printer) heading(indent int, status findings.Status, mark, text string) {
	if p.colour {
		mark = "\x1b[" + map[findings.Status]string{findings.Passed: "32", findings.Failed: "1;31", findings.Errored: "1;33"}[status] + "m" + mark + "\x1b[0m"
	}
	p.WriteString(strings.Repeat("  ", indent) + strings.TrimSpace(mark+" "+value.Visible(text)) + "\n")
}

func (p *printer) table(indent int, rows [][]string) {
	if len(rows) < 2 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = value.Visible(row[i])
			widths[i] = max(widths[i], min(uniseg.StringWidth(row[i]), 70))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(cell))+2))
		}
		p.line(indent, line.String())
	}
}

// Lines gives text in which nothing but its line breaks can control a terminal.
func Lines(text string) string {
	var p printer
	p.line(0, strings.ReplaceAll(text, "\t", "  "))
	return p.String()
}

// Table aligns rows under their header, the first row.
func Table(rows [][]string) string {
	var p printer
	p.table(0, rows)
	return p.String()
}

// Scenario renders one scenario.
func (t Text) Scenario(s Scenario) string {
	p := &printer{colour: t.Colour}
	p.heading(0, s.Status, s.Verdict(), strings.TrimSpace(s.Name+"  "+s.Place(s.Line)))
	brief := s.Status == findings.Passed && !t.Verbose
	for side, label := range []string{s.Source, s.Target} {
		if label != "" && !brief {
			p.line(1, value.Side(side).String()+": "+label)
		}
	}
	if !s.ReusedFrom.IsZero() {
		p.line(1, "reused from the run of "+minuteOf(s.ReusedFrom)+" UTC")
	}
	for _, statement := range s.InForce {
		p.line(1, statement)
	}
	if s.Message != "" {
		p.line(1, strings.TrimPrefix(s.Place(s.MessageLine)+": ", ": ")+s.Message)
	}
	for _, check := range s.Checks {
		switch {
		case s.Message != "" && check.Message == s.Message, brief && !check.isQualified():
		case check.Status == findings.Passed:
			p.heading(1, check.Status, marks[check.Status], strings.TrimSuffix(check.Step, ":")+": "+check.Message)
			p.passedDetails(2, check.Outcome)
		default:
			p.heading(1, check.Status, marks[check.Status], check.Step+"  "+s.Place(check.Line))
			p.details(2, check.Outcome)
		}
	}
	return p.String()
}

// isQualified reports whether a pass comes with something that a reader should know.
func (o Outcome) isQualified() bool {
	return len(o.Notes)+len(o.Examples) > 0 || o.Partitions != nil && o.Partitions.Reused > 0
}

// Closing names again the scenarios of a long run that did not pass, and sums the run up.
func (t Text) Closing(r Run) string {
	p := &printer{colour: t.Colour}
	for _, s := range r.worstFirst() {
		if s.Status != findings.Passed && !s.NotRun && len(r.Scenarios) > 1 {
			p.heading(0, s.Status, s.Verdict(), s.Title()+": "+clip(s.Headline(), 100))
		}
	}
	p.line(0, r.Summary())
	return p.String()
}

func withoutEmptyColumns(rows [][]string) [][]string {
	for i := len(rows[0]) - 1; i > 0; i-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" }) {
			for r := range rows {
				rows[r] = slices.Delete(rows[r], i, i+1)
			}
		}
	}
	return rows
}
