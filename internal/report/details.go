package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// What a terminal shows of a check. Other reports have more.
const (
	shownExamples = 5  // rows of each kind, and distributions
	shownLines    = 25 // columns, figures, and partitions to reload
	shownCells    = 4  // of a missing or an extra row
	shownBars     = 12 // of values in no order
)

// detailsOf renders a finding on its own, with no colour.
func detailsOf(o Outcome) string {
	var p printer
	p.details(0, o)
	return p.String()
}

// details renders what a check found.
func (p *printer) details(indent int, o Outcome) {
	p.line(indent, o.Message)
	p.partitions(indent, o.Partitions)
	p.changedColumns(indent, o)
	p.examples(indent, o.ExamplesByKind())
	p.discrepancies(indent, o)
	for _, d := range firstOf(o.Distributions, shownExamples) {
		p.distribution(indent, d, len(o.Distributions) > 1)
	}
	p.more(indent, len(o.Distributions)-shownExamples)
	p.notes(indent, o)
	if o.RuleLines != "" {
		p.line(indent, ruleLinesLead)
		p.line(indent+1, o.RuleLines)
	}
}

// passedDetails renders what qualifies a pass.
func (p *printer) passedDetails(indent int, o Outcome) {
	p.partitions(indent, o.Partitions)
	p.notes(indent, o)
	p.examples(indent, slices.DeleteFunc(o.ExamplesByKind(), func(g ExampleGroup) bool { return g.Kind != "waived" }))
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func (p *printer) more(indent, unshown int) {
	if unshown > 0 {
		p.line(indent, fmt.Sprintf("… and %d more in the HTML and JSON reports", unshown))
	}
}

func (p *printer) notes(indent int, o Outcome) {
	for _, note := range o.Notes {
		p.line(indent, "note: "+note)
	}
}

func (p *printer) partitions(indent int, partitions *Partitions) {
	if partitions == nil {
		return
	}
	p.line(indent, partitions.Summary())
	if len(partitions.Differing) == 0 {
		return
	}
	const mostRows, mostNamed = 12, 60
	calendar := partitions.calendar(mostRows, mostNamed)
	for _, row := range calendar.Rows {
		var strip strings.Builder
		for _, cell := range row.Cells {
			strip.WriteString(cmp.Or(cell.Mark, " "))
			if row.Label == "" && len(row.Cells) <= shownBars {
				strip.WriteString(" " + cell.Name + "  ")
			}
		}
		p.line(indent+1, strings.TrimPrefix(row.Label+"  "+strip.String(), "  "))
	}
	p.line(indent+1, calendar.Legend())
	p.line(indent, "reload: "+strings.Join(firstOf(partitions.Differing, shownLines), ", "))
	p.more(indent, len(partitions.Differing)-shownLines)
}

func (p *printer) changedColumns(indent int, o Outcome) {
	rows := [][]string{{"column", "changed", "largest difference", "pattern"}}
	for _, c := range firstOf(o.ChangedColumns, shownLines) {
		if c.Rule != "" {
			c.Pattern += "; the rule `" + c.Rule + "` " + o.Effect(c)
		}
		rows = append(rows, []string{c.Name, o.Amount(c.Rows), c.Largest, c.Pattern})
	}
	p.table(indent, withoutEmptyColumns(rows))
	p.more(indent, len(o.ChangedColumns)-shownLines)
}

func (p *printer) examples(indent int, groups []ExampleGroup) {
	paired := [][]string{{"", "key", "column", "source", "target", ""}}
	var lines []string
	for _, group := range groups {
		group = group.shortened(shownExamples)
		for _, example := range group.Examples {
			paired = append(paired, pairedRows(example)...)
			if example.Changed() == nil {
				lines = append(lines, loneLine(example))
			}
		}
		if extent := group.Extent(); extent != "" {
			lines = append(lines, fmt.Sprintf("%-7s  … %s", group.Kind, extent))
		}
	}
	p.table(indent, paired)
	for _, line := range lines {
		p.line(indent, line)
	}
}

// pairedRows gives a row for each cell that differs.
func pairedRows(e RowExample) (rows [][]string) {
	kind, key := e.Kind, e.Key
	changed := e.Changed()
	for _, cell := range firstOf(changed, shownLines) {
		var hint string
		if hints := hintsOf(marked(cell.Source, cell.Target)); hints != [2]string{} {
			hint = "(" + hints[0] + " became " + hints[1] + ")"
		}
		rows = append(rows, []string{kind, key, cell.Column, cell.Source, cell.Target, hint})
		kind, key = "", ""
	}
	if more := e.MoreChanged + max(0, len(changed)-shownLines); more > 0 {
		rows = append(rows, []string{"", "", fmt.Sprintf("… and %d more", more), "", "", ""})
	}
	return rows
}

// loneLine shows a row with no cell that differs, such as one that only one side has.
func loneLine(e RowExample) string {
	var cells []string
	for _, cell := range firstOf(e.Cells, shownCells) {
		cells = append(cells, cell.Column+" = "+cmp.Or(cell.Source, cell.Target))
	}
	if more := len(e.Cells) + e.MoreColumns - len(cells); more > 0 {
		cells = append(cells, fmt.Sprintf("… %d more", more))
	}
	line := fmt.Sprintf("%-7s  %s", e.Kind, e.Key)
	if cells != nil {
		line += "  (" + strings.Join(cells, ", ") + ")"
	}
	return line
}

func (p *printer) discrepancies(indent int, o Outcome) {
	rows := [][]string{{"", "source", "target", ""}}
	for _, d := range firstOf(o.Tabled(), shownLines) {
		rows = append(rows, []string{d.Subject, d.Source, d.Target, d.Note})
	}
	p.table(indent, rows)
	p.more(indent, len(o.Discrepancies)-shownLines)
	if o.MoreDiscrepancies > 0 {
		p.line(indent, "… and "+amount(o.MoreDiscrepancies, false)+" more that no report lists")
	}
}

func (p *printer) distribution(indent int, d Distribution, named bool) {
	if named {
		p.line(indent, d.Column+": "+d.Summary)
	}
	if !d.Ordered && len(d.Bars) > shownBars {
		d.MoreValues += int64(len(d.Bars) - shownBars)
		d.Bars = d.Bars[:shownBars]
	}
	const barWidth = 12
	rows := [][]string{{"", "source", "", "target", ""}}
	for _, bar := range d.Bars {
		row := []string{bar.Label}
		for _, side := range bar.Sides() {
			row = append(row, strings.Repeat("█", int(math.Ceil(barWidth*side.Share/d.Top()))), side.Figure)
		}
		rows = append(rows, row)
	}
	p.table(indent, rows)
	if omitted := d.Omitted(); omitted != "" {
		p.line(indent, "… "+omitted)
	}
}
