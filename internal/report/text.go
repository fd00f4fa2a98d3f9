package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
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

// shownExamples is how many rows of each kind the terminal shows. Other reports have more.
const shownExamples = 5

// shownLines is how many columns or figures it shows.
const shownLines = 25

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
	p.heading(0, s.Status, Verdict(s.Status), strings.TrimSpace(s.Name+"  "+s.Place(s.Line)))
	brief := s.Status == findings.Passed && !t.Verbose
	for side, label := range []string{s.Source, s.Target} {
		if label != "" && !brief {
			p.line(1, value.Side(side).String()+": "+label)
		}
	}
	for _, statement := range s.InForce {
		p.line(1, statement)
	}
	if s.Message != "" {
		p.line(1, strings.TrimPrefix(s.Place(s.MessageLine)+": ", ": ")+s.Message)
	}
	for _, check := range s.Checks {
		switch {
		case s.Message != "" && check.Message == s.Message, brief && len(check.Notes)+len(check.Examples) == 0:
		case check.Status == findings.Passed:
			p.heading(1, check.Status, marks[check.Status], strings.TrimSuffix(check.Step, ":")+": "+check.Message)
			p.passedDetails(check)
		default:
			p.heading(1, check.Status, marks[check.Status], check.Step+"  "+s.Place(check.Line))
			p.details(2, check.Outcome)
		}
	}
	return p.String()
}

// Closing names again the scenarios of a long run that did not pass, and sums the run up.
func (t Text) Closing(r Run) string {
	p := &printer{colour: t.Colour}
	for _, s := range r.worstFirst() {
		if s.Status != findings.Passed && len(r.Scenarios) > 1 {
			p.heading(0, s.Status, Verdict(s.Status), s.Title()+": "+clip(s.Headline(), 100))
		}
	}
	p.line(0, r.Summary())
	return p.String()
}

func (p *printer) passedDetails(check Check) {
	for _, note := range check.Notes {
		p.line(2, "note: "+note)
	}
	p.examples(2, slices.DeleteFunc(slices.Clone(check.Examples), func(e RowExample) bool { return e.Kind != "waived" }))
}

// details renders what a check found.
func (p *printer) details(indent int, f Outcome) {
	p.line(indent, f.Message)
	columns := [][]string{{"column", "changed", "largest difference", "pattern"}}
	for _, c := range f.ChangedColumns[:min(len(f.ChangedColumns), shownLines)] {
		if c.Rule != "" {
			c.Pattern += "; the rule `" + c.Rule + "` would accept it"
		}
		columns = append(columns, []string{c.Name, humanize.Comma(c.Rows), c.Largest, c.Pattern})
	}
	p.table(indent, withoutEmptyColumns(columns))
	p.more(indent, len(f.ChangedColumns)-shownLines)
	p.examples(indent, f.Examples)
	discrepancies := [][]string{{"", "source", "target", ""}}
	for _, d := range tabled(f)[:min(len(tabled(f)), shownLines)] {
		discrepancies = append(discrepancies, []string{d.Subject, d.Source, d.Target, d.Note})
	}
	p.table(indent, discrepancies)
	p.more(indent, len(f.Discrepancies)-shownLines)
	for _, d := range f.Distributions[:min(len(f.Distributions), shownExamples)] {
		p.distribution(indent, d, len(f.Distributions) > 1)
	}
	p.more(indent, len(f.Distributions)-shownExamples)
	for _, note := range f.Notes {
		p.line(indent, "note: "+note)
	}
}

func (p *printer) more(indent, unshown int) {
	if unshown > 0 {
		p.line(indent, fmt.Sprintf("… and %d more in the HTML and JSON reports", unshown))
	}
}

// tabled gives a finding's discrepancies, unless its message gives the only one in full.
func tabled(f Outcome) []Discrepancy {
	if len(f.Discrepancies) == 1 && strings.Contains(f.Message, " is "+f.Discrepancies[0].Source+" in the source") {
		return nil
	}
	return f.Discrepancies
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

func (p *printer) examples(indent int, examples []RowExample) {
	paired, lone := [][]string{{"", "key", "column", "source", "target"}}, []string{}
	shown := map[string]int{}
	for _, e := range examples {
		if shown[e.Kind]++; shown[e.Kind] > shownExamples {
			continue
		}
		kind, key, rest := e.Kind, e.Key, []string{}
		for _, cell := range e.Cells {
			if cell.Differs {
				paired, kind, key = append(paired, []string{kind, key, cell.Column, cell.Source, cell.Target}), "", ""
			} else if len(rest) < 4 {
				rest = append(rest, cell.Column+" = "+cmp.Or(cell.Source, cell.Target))
			}
		}
		if kind != "" && len(rest) > 0 {
			key += "  (" + strings.Join(rest, ", ") + map[bool]string{true: ", …"}[len(e.Cells) > len(rest)] + ")"
		}
		if kind != "" {
			lone = append(lone, fmt.Sprintf("%-7s  %s", kind, key))
		}
	}
	p.table(indent, paired)
	for _, line := range lone {
		p.line(indent, line)
	}
}

func (p *printer) distribution(indent int, d Distribution, named bool) {
	if named {
		p.line(indent, d.Column+": "+d.Summary)
	}
	const barWidth = 12
	bars := d.Bars[:min(len(d.Bars), 12)]
	rows := [][]string{{"", "source", "", "target", ""}}
	for _, bar := range bars {
		row := []string{bar.Label}
		for side, share := range bar.Shares {
			row = append(row, strings.Repeat("█", int(math.Ceil(barWidth*share/tallest(bars)))), fmt.Sprintf("%.1f%% (%s)", 100*share, humanize.Comma(bar.Rows[side])))
		}
		rows = append(rows, row)
	}
	p.table(indent, rows)
}

func tallest(bars []Bar) float64 {
	most := math.SmallestNonzeroFloat64
	for _, bar := range bars {
		most = max(most, bar.Shares[0], bar.Shares[1])
	}
	return most
}

// detailsOf renders a finding on its own, with no colour.
func detailsOf(f Outcome) string {
	var p printer
	p.details(0, f)
	return p.String()
}
