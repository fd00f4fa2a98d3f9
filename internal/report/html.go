package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

//go:embed *.html
var pageFiles embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"verdict": Verdict,
		"mark":    func(status findings.Status) string { return marks[status] },
		"comma":   humanize.Comma,
		"join":    strings.Join,
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"width":   func(share float64, bars []Bar) string { return fmt.Sprintf("%.1f", 100*share/tallest(bars)) },
		"clip":    clip,
		"tabled":  tabled,
		"alike":   alike,
		"sidesOf": sidesOf,
		"classOf": classOf,
	}).ParseFS(pageFiles, "*.html"))
})

func (r Run) writeHTML(out io.Writer) error {
	var tags []string
	for _, s := range r.Scenarios {
		tags = append(tags, s.Tags...)
	}
	slices.Sort(tags)
	r.Scenarios = r.worstFirst()
	const mostUnfolded = 3
	return pages().ExecuteTemplate(out, "run.html", struct {
		Run
		Tags     []string
		Statuses []findings.Status
		Unfolded bool
	}{r, slices.Compact(tags), statuses, len(r.Scenarios)-r.Count(findings.Passed) <= mostUnfolded})
}

// alike splits examples into runs that show the same columns, and so can share a header.
func alike(examples []RowExample) (runs [][]RowExample) {
	for i, example := range examples {
		if i == 0 || !slices.EqualFunc(example.Cells, examples[i-1].Cells, func(a, b Cell) bool { return a.Column == b.Column }) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], example)
	}
	return runs
}

// sideRow is one side's line of an example.
type sideRow struct {
	Side  string
	Cells []sideCell
}

type sideCell struct {
	Column, Text string
	Differs      bool
}

// sidesOf gives a line for each side that has the row, or a blank one if only its key is shown.
func sidesOf(example RowExample) (rows []sideRow) {
	for _, side := range value.Sides {
		row := sideRow{Side: side.String()}
		for _, cell := range example.Cells {
			row.Cells = append(row.Cells, sideCell{cell.Column, [2]string{cell.Source, cell.Target}[side], cell.Differs})
		}
		if slices.ContainsFunc(row.Cells, func(cell sideCell) bool { return cell.Text != "" }) {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return []sideRow{{}}
	}
	return rows
}

// classOf colours a cell that is a verdict.
func classOf(cell string) findings.Status {
	for _, status := range statuses {
		if cell == Verdict(status) {
			return status
		}
	}
	return ""
}

// HTMLTable writes a page with one table, whose header is the first row.
func HTMLTable(out io.Writer, title string, rows [][]string) error {
	return pages().ExecuteTemplate(out, "table.html", struct {
		Title  string
		Header []string
		Rows   [][]string
	}{title, rows[0], rows[1:]})
}
