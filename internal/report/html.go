package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
)

//go:embed pages
var pageFiles embed.FS

// indentedTag finds the indentation of the templates, which would double the nodes of a page.
var indentedTag = regexp.MustCompile(`\n +(<|\{\{)`)

var pages = sync.OnceValue(func() *template.Template {
	all := template.New("").Funcs(template.FuncMap{
		"verdict":        Verdict,
		"mark":           func(status findings.Status) string { return marks[status] },
		"looks":          func() []Look { return looks },
		"ruleLinesLead":  func() string { return ruleLinesLead },
		"conventionLead": func() string { return conventionLead },
		"comma":          humanize.Comma,
		"plural":         func(n int, thing string) string { return english.Plural(n, thing, "") },
		"join":           strings.Join,
		"lower":          strings.ToLower,
		"minute":         minuteOf,
		"percent":        func(share float64) string { return humanize.FtoaWithDigits(100*share+1e-9, 6) + "%" },
		"half":           func(share float64) float64 { return share / 2 },
		"part":           percentOf,
		"shortSQL":       shortSQL,
	})
	files, _ := pageFiles.ReadDir("pages") // they are embedded
	for _, file := range files {
		text, _ := pageFiles.ReadFile("pages/" + file.Name())
		template.Must(all.New(file.Name()).Parse(indentedTag.ReplaceAllString(string(text), "$1")))
	}
	return all
})

// controls is what a page can be filtered by.
type controls struct {
	All     int
	Choices []choice
	Tags    []string
}

type choice struct {
	Class, Label string
	Count        int
}

func (c *controls) addTags(tags []string) {
	for _, tag := range tags {
		if at, found := slices.BinarySearch(c.Tags, tag); !found {
			c.Tags = slices.Insert(c.Tags, at, tag)
		}
	}
}

// links gives each item of a page its own name in an address. The same suite gets the same ones in every run.
type links map[string]bool

func (l links) next(name string) string {
	link := name
	for n := 2; l[link]; n++ {
		link = fmt.Sprintf("%s-%d", name, n)
	}
	l[link] = true
	return link
}

type runPage struct {
	Run
	Controls controls
	Entries  []scenarioEntry
}

type scenarioEntry struct {
	Scenario
	Link     string
	Unfolded bool
}

// Names is what a search looks in: the names that users gave, with none of our wording.
func (s scenarioEntry) Names() string {
	return strings.Join([]string{s.Name, s.SourceTable.Name, s.TargetTable.Name, featureName(s.File)}, "\n")
}

func featureName(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func (r Run) writeHTML(out io.Writer) error {
	const mostUnfolded = 3
	unfold := len(r.Scenarios)-r.Count(findings.Passed) <= mostUnfolded
	page, taken := runPage{Run: r, Controls: controls{All: len(r.Scenarios)}}, links{}
	for _, status := range statuses {
		page.Controls.Choices = append(page.Controls.Choices, choice{string(status), Verdict(status), r.Count(status)})
	}
	for _, s := range r.Scenarios {
		page.Controls.addTags(s.Tags)
		page.Entries = append(page.Entries, scenarioEntry{s, taken.next(s.Title()), unfold && s.Status != findings.Passed})
	}
	slices.SortStableFunc(page.Entries, func(a, b scenarioEntry) int { return worseFirst(a.Scenario, b.Scenario) })
	return pages().ExecuteTemplate(out, "run.html", page)
}

// shortSQL keeps a page small: a statement can hold a long list of keys.
func shortSQL(sql string) string {
	const longest = 3000
	if short := clip(sql, longest); short != sql {
		return short + "\n-- cut short; the JSON report has the rest"
	}
	return sql
}
