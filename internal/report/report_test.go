package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	unsafehtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/parity/parity/internal/findings"
)

// scenarioOf has the same text in every place that data or a feature can reach.
func scenarioOf(status findings.Status, text string) Scenario {
	bars := []Bar{{Label: text, Rows: [2]int64{2, 1}, Shares: [2]float64{1, 0.5}}}
	finding := Outcome{Status: status, Message: "message " + text, Notes: []string{text},
		ChangedColumns: []ChangedColumn{{Name: text, Rows: 1, Largest: text, Pattern: text, Rule: text}},
		Examples: []RowExample{
			{Kind: "changed", Key: text, Cells: []Cell{{Column: text, Source: text, Target: text, LongSource: text, Differs: true}}},
			{Kind: "missing", Key: text, Cells: []Cell{{Column: text, Source: text}}},
			{Kind: "extra", Key: text}},
		RuleLines: text, DifferencesFile: text, Rows: &RowCounts{Changed: 2},
		Partitions:    &Partitions{By: text, Compared: 2, Differing: []string{"2025-03-03", text}},
		Discrepancies: []Discrepancy{{Subject: text, Source: text, Target: text, Note: text}},
		Distributions: []Distribution{{Column: text, Summary: text, Bars: bars}, {Column: text, Summary: text, Bars: bars, Ordered: true}}}
	texts := []string{text}
	s := Scenario{Name: text, File: text, Line: 1, Tags: texts, Status: status, Source: text, Target: text, InForce: texts, Compared: texts, NotCompared: texts,
		Checks: []Check{{Step: text, Line: 2, Outcome: finding}}, Statements: []Statement{{Side: "source", SQL: text}}}
	if status == findings.Errored {
		s.Message = text
	}
	return s
}

func runOf(text string) Run {
	texts := []string{text, text}
	run := Run{Version: 1, Status: findings.Errored, Causes: []Cause{{Text: text, Tables: texts, Convention: text}},
		Evidence: Evidence{Parity: text, Features: text, Warehouses: []Warehouse{{Name: "source", Engine: text}}, Conventions: []Convention{{Step: text, File: text}},
			Register: []Exception{{Kind: Ignored, Subject: text, Reason: text, Until: text, File: text, Tables: texts}}}}
	for _, status := range statuses {
		run.Scenarios = append(run.Scenarios, scenarioOf(status, text))
	}
	return run
}

func trackerOf(text string) Tracker {
	texts := []string{text}
	tables := []TrackedTable{{Name: text, Tags: texts, Obstacles: texts, LastFailure: &Failure{Scenario: text, Step: text},
		Scenarios: []TrackedScenario{{Name: text, File: text, NotCompared: texts}}}}
	return Tracker{Tables: tables, Others: tables}
}

var awkward = []string{
	`</pre></td></details><script>alert(1)</script><img src=x onerror="alert(1)">`,
	`" onmouseover="alert(1)" x='`,
	"]]><!-- &amp; <?xml",
	"a | b `c` **d** _e_ ~~f~~ [g](http://127.0.0.1/) ![h](i) www.example.test someone@example.test \\",
	"a\n\n# heading\n```\n<b>c</b>\r\n- d\r<i>e</i>",
	"\x1b[2J\x1b]0;title\x07\u009b31m\b\x00\u202e\xff",
}

func rendered(t *testing.T, render func(io.Writer) error) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := render(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// structureOf lists a page's elements with the names of their attributes, and gives its text.
func structureOf(t *testing.T, page []byte) (elements []string, text string) {
	t.Helper()
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text += node.Data
			continue
		}
		elements = append(elements, node.Data)
		for _, attribute := range node.Attr {
			elements = append(elements, "@"+attribute.Key)
		}
	}
	return elements, text
}

func TestDataStaysTextInHTMLAndMarkdown(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(unsafehtml.WithUnsafe()))
	for name, page := range map[string]func(text string, out io.Writer) error{
		"the report":  func(text string, out io.Writer) error { return runOf(text).writeHTML(out) },
		"the tracker": func(text string, out io.Writer) error { return trackerOf(text).WriteHTML(out) },
		"Markdown": func(text string, out io.Writer) error {
			return markdown.Convert(rendered(t, runOf(text).writeMarkdown), out)
		},
	} {
		want, _ := structureOf(t, rendered(t, func(out io.Writer) error { return page("plain", out) }))
		for _, text := range awkward {
			got, shown := structureOf(t, rendered(t, func(out io.Writer) error { return page(text, out) }))
			if difference := cmp.Diff(want, got); difference != "" || !slices.Contains(got, "td") && !slices.Contains(got, "dd") {
				t.Errorf("%q changes the structure of %s:\n%s", text, name, difference)
			}
			if !strings.ContainsFunc(text, unicode.IsControl) && !strings.Contains(shown, text) {
				t.Errorf("%s does not show %q as it is", name, text)
			}
		}
	}
}

func TestDataStaysTextInJUnitAndJSON(t *testing.T) {
	for _, text := range awkward {
		var suites junitSuites
		if err := xml.Unmarshal(rendered(t, runOf(text).writeJUnit), &suites); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		var run Run
		if err := json.Unmarshal(rendered(t, runOf(text).writeJSON), &run); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		// The scenario that could not be checked has a case for its own message too.
		if want := (junitCounts{Tests: 4, Failures: 1, Errors: 2}); suites.junitCounts != want {
			t.Errorf("%q: JUnit counts %+v, want %+v", text, suites.junitCounts, want)
		}
		if got := suites.Suites[0].Cases[0].Failure.Message; got != "message "+text && !strings.Contains(text, "\x00") { // XML has no NUL
			t.Errorf("JUnit has %q for %q", got, text)
		}
		if got := run.Scenarios[0].Name; got != strings.ToValidUTF8(text, "\ufffd") {
			t.Errorf("JSON has %q for %q", got, text)
		}
	}
}

func TestDataCannotControlATerminal(t *testing.T) {
	for _, text := range awkward {
		run := runOf(text)
		shown := Text{}.Closing(run) + trackerOf(text).Text() + Lines(text)
		for _, scenario := range run.Scenarios {
			shown += Text{Verbose: true}.Scenario(scenario)
		}
		if at := strings.IndexFunc(shown, func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }); at >= 0 {
			t.Errorf("the terminal is sent %.20q", shown[at:])
		}
	}
}

func TestMarkdownFitsACommentAndStartsWithTheWorst(t *testing.T) {
	run := Run{Status: findings.Failed, Scenarios: slices.Repeat([]Scenario{scenarioOf(findings.Passed, "a table that passed")}, 1000)}
	for i := range 200 {
		run.Scenarios = append(run.Scenarios, scenarioOf(findings.Failed, fmt.Sprint("table ", i)))
	}
	text := string(rendered(t, run.writeMarkdown))
	if len(text) > 65_536 || strings.Count(text, "| FAILED |") != 200 || strings.Count(text, "more in the HTML and JSON reports") != 2 {
		t.Errorf("%d bytes, with %d of the 200 failures:\n%.2000s", len(text), strings.Count(text, "| FAILED |"), text)
	}
}

func TestAFailedWriteKeepsTheOldReport(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := WriteFile(path, func(out io.Writer) error {
		fmt.Fprint(out, "half of the new")
		return errors.New("broken")
	})
	if content, _ := os.ReadFile(path); err == nil || string(content) != "old" {
		t.Errorf("got %v, and the file holds %q", err, content)
	}
}

func TestTheClosingLineGivesTheCost(t *testing.T) {
	run := runOf("orders")
	run.Seconds = 1.26
	run.Cost.Add(Cost{Queries: 4, RowsFetched: 1200, BytesScanned: 1e9})
	run.Cost.Add(Cost{Queries: 2, RowsFetched: 34, BytesScanned: 5e8})
	const want = "3 scenarios: 1 passed, 1 failed, 1 could not be checked. 6 queries, 1,234 rows fetched, 1.5 GB scanned, 1.3 s."
	if got := run.Summary(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
