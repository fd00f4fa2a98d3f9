package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/assertions"
)

//go:embed *.html
var pageFiles embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"verdict": Verdict,
	"comma":   humanize.Comma,
	"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	"width":   func(share float64, bars []assertions.Bar) string { return fmt.Sprintf("%.1f", 100*share/tallest(bars)) },
	"clip":    func(sql string) string { return fmt.Sprintf("%.6000s", sql) },
}).ParseFS(pageFiles, "*.html"))

func (r Run) writeHTML(out io.Writer) error {
	var tags []string
	for _, s := range r.Scenarios {
		tags = append(tags, s.Tags...)
	}
	slices.Sort(tags)
	return pages.ExecuteTemplate(out, "run.html", struct {
		Run
		Tags     []string
		Statuses []assertions.Status
	}{r, slices.Compact(tags), []assertions.Status{assertions.Failed, assertions.Errored, assertions.Passed}})
}

// HTMLTable writes a page with one table, whose header is the first row.
func HTMLTable(out io.Writer, title string, rows [][]string) error {
	return pages.ExecuteTemplate(out, "table.html", struct {
		Title  string
		Header []string
		Rows   [][]string
	}{title, rows[0], rows[1:]})
}
