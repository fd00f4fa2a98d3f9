//go:build unix

package report_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/browser"
)

// runOfTheEstate runs testdata/estate.feature, with 79 columns in place of WIDE.
func runOfTheEstate(t *testing.T) report.Run {
	feature, err := os.ReadFile("testdata/estate.feature")
	if err != nil {
		t.Fatal(err)
	}
	var wide []string
	for n := range 79 {
		wide = append(wide, fmt.Sprintf("'the value of column %d' as c%[1]d", n))
	}
	feature = bytes.ReplaceAll(feature, []byte("WIDE"), []byte(strings.Join(wide, ", ")))
	run, err := runner.Run(t.Context(), nil, runner.Options{FS: fstest.MapFS{strings.Repeat("long", 30) + ".feature": {Data: feature}}})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func pageOf(t *testing.T, run report.Run) string {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := (report.Files{HTML: path}).Write(run); err != nil {
		t.Fatal(err)
	}
	return path
}

// reader uses a page, and expects answers of it.
type reader struct {
	*testing.T
	*browser.Page
}

func (r reader) expect(script, want string) {
	r.Helper()
	if got := r.Ask(script); got != want {
		r.Errorf("%s\ngot  %.500s\nwant %s", script, got, want)
	}
}

func (r reader) expectText(texts ...string) {
	r.Helper()
	shown := strings.Join(strings.Fields(r.Ask(`document.body.innerText`)), " ")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			r.Errorf("the page does not show %q", text)
		}
	}
}

func (r reader) choose(control, value string) {
	r.Ask(fmt.Sprintf(`Object.assign(one("[name=%s]"), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`, control, value))
}

const (
	shownItems = `all("#items > .item").filter(item => item.checkVisibility()).map(item => item.dataset.link)`
	openItems  = `all(".item[open]").map(item => item.dataset.link)`
	// cutOff lists what reaches past the page's edge, or is clipped by a box.
	cutOff = `all("body *").filter(e => e.checkVisibility() && e.tagName != "SELECT" && (e.getBoundingClientRect().right > innerWidth ||
		getComputedStyle(e).overflowX != "visible" && e.scrollWidth > e.clientWidth + 1)).map(e => e.outerHTML.slice(0, 80))`
	visibleControls = `all("input, select, a, summary.control").filter(e => e.checkVisibility()).length`
	startPrinting   = `dispatchEvent(new Event("beforeprint"))`
)

func TestThePagesInABrowser(t *testing.T) {
	tab := browser.Start(t)
	run := runOfTheEstate(t)
	page := pageOf(t, run)
	for name, test := range map[string]func(reader){
		"filters":       func(r reader) { testFilters(r, page) },
		"links":         func(r reader) { testLinks(r, page) },
		"differences":   func(r reader) { testDifferences(r, page) },
		"the histogram": func(r reader) { testHistogram(r, page) },
		"print":         func(r reader) { testPrint(r, page) },
		"1000 tables":   func(r reader) { testThousandTables(r, run) },
		"the tracker":   testTracker,
	} {
		t.Run(name, func(t *testing.T) {
			r := reader{t, tab.In(t)}
			r.Use(browser.Desk)
			test(r)
		})
	}
}

func testFilters(r reader, page string) {
	r.Open(page)
	r.expect(`one("h1").innerText`, "Parity: 4 FAILED, 1 COULD NOT CHECK")
	r.expect(shownItems, "wide,texts,ratings,amounts,broken,stock & co")
	r.Ask(`one("label.failed").click()`)
	r.choose("tag", "@finance")
	r.expect(shownItems, "wide,amounts")
	r.choose("search", "AMOUNT")
	r.expect(shownItems, "amounts")

	r.Open(page + r.Ask(`location.hash`))
	r.expect(shownItems, "amounts")
	r.expect(`one(":checked").value + one("[name=search]").value`, "failedAMOUNT")

	for _, ourWording := range []string{"query", "the", "failed", "feature"} {
		r.Open(page + "#search=" + ourWording)
		r.expect(shownItems, "")
		r.expectText("No scenario meets these filters.")
	}
}

func testLinks(r reader, page string) {
	r.Open(page)
	r.expect(openItems, "")
	r.Open(page + r.Ask(`all(".link").at(-1).hash`))
	r.expect(openItems, "stock & co")
	r.expect(`one(".item[open]").getBoundingClientRect().top < innerHeight`, "true")

	r.Open(page + "#status=failed")
	r.Ask(`all(".link")[1].click()`)
	r.expect(`location.hash`, "#status=failed&open=texts")
	r.expect(openItems, "texts")
}

func testDifferences(r reader, page string) {
	for _, medium := range []browser.Medium{browser.Desk, browser.Phone} {
		r.Use(medium)
		r.Open(page + "#open=wide")
		r.expect(`one("[open] .examples tbody tr").innerText.replace(/\s+/g, " ")`, `id = 3 c79 "the value of column 79" "the value of column 97"`)
		r.expect(`all("[open] mark").map(mark => mark.innerText)`, "79,97")
		r.expectText("… and 68 more columns")

		r.Open(page + "#open=texts")
		r.expect(`all("[open] mark").filter(mark => mark.checkVisibility()).map(mark => mark.innerText)`, "O,0,М,M,1,2,x,y")
		r.expectText("Cyrillic М, U+041C", "\"می\u200cخواهم ❤️ 1\"")
		r.expect(`getComputedStyle(all("[open] mark")[4].parentElement).direction`, "rtl")
		r.expect(`document.body.innerText.includes("the start of a long note")`, "false")
		r.Ask(`one("[open] .long summary").click()`)
		r.expectText("the start of a long note")

		r.Ask(`all("details").forEach(details => details.open = true)`)
		r.expect(cutOff, "")
	}
}

func testHistogram(r reader, page string) {
	const leftToRight = `.sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left)`
	for _, medium := range []browser.Medium{browser.Desk, browser.Phone} {
		r.Use(medium)
		r.Open(page + "#open=ratings")
		r.expect(`all("[open] .x-axis span")`+leftToRight+`.map(tick => tick.innerText)`, "4,5,6,7,8,9")
		// The axis ends at 40%. The source has a sixth of its rows at each value, and the target has moved the 4s to 7.
		r.expect(`all("[open] .plot .bar")`+leftToRight+`.map(bar => Math.round(40 * bar.offsetHeight / bar.parentElement.offsetHeight))`,
			"17,0,17,17,17,17,17,33,17,17,17,17")
		r.expect(`one("[open] .y-axis").innerText.split("\n")`, "40%,20%,0%")
		r.expect(`all("[open] .legend .bar").map(bar => getComputedStyle(bar).backgroundImage == "none")`, "true,false")

		r.Open(page + "#open=amounts")
		r.expect(`all("[open] .plot > div")`+leftToRight+`.map(bin => parseFloat(bin.title))`, "0,100,200,300,400,500,600,700,800,900,1000,1100")
	}
}

func testPrint(r reader, page string) {
	r.Open(page + "#status=error")
	r.Use(browser.Paper)
	r.Ask(startPrinting)
	r.expectText("PASSED stock & co", "source the query at line", "key: id", "name: ignoring case", "ignored: margin until 2999-01-01 (not ported)",
		"compared id, name", "not compared margin (ignored)", "all 3 rows match",
		`"the value of column 97"`, "the start of a long note", "33.3% (20)")
	r.expect(visibleControls, "0")
	r.expect(cutOff, "")
}

func testThousandTables(r reader, run report.Run) {
	run.Scenarios = slices.Repeat(run.Scenarios, 167)[:1000]
	r.Open(pageOf(r.T, run) + "#open=wide-167")
	r.expect(shownItems+".length", "1000")
	r.expect(openItems, "wide-167")
	r.expect(`performance.getEntriesByType("resource").length`, "0")
	r.Logf("opened in %s ms", r.Ask(`document.body.offsetHeight, Math.round(performance.now())`))
}

// trackerPage has ten days of three tables: one that always passes, one that flaps, and one that passes with a waiver.
func trackerPage(t *testing.T) string {
	tracker := history.NewTracker(7)
	for day := 1; day <= 10; day++ {
		run := history.Run{Started: time.Date(2027, 1, day, 6, 0, 0, 0, time.UTC)}
		for _, table := range []string{"accounts", "orders", "margins_" + strings.Repeat("long", 30)} {
			outcome := history.Outcome{File: table + ".feature", Name: table, SourceTable: table, Definition: "d", ComparesRows: true, Status: findings.Passed}
			if table == "orders" && day%5 == 0 {
				outcome.Status, outcome.Step = findings.Failed, "the rows match"
			}
			if strings.HasPrefix(table, "margins") {
				outcome.Waivers = []string{"margin (" + strings.Repeat("not ported yet ", 10) + "at all)"}
			}
			run.Scenarios = append(run.Scenarios, outcome)
		}
		tracker.Add(run)
	}
	path := filepath.Join(t.TempDir(), "tracker.html")
	if err := report.WriteFile(path, tracker.Report().WriteHTML); err != nil {
		t.Fatal(err)
	}
	return path
}

func testTracker(r reader) {
	const initials = shownItems + `.map(name => name[0]).join("")`
	page := trackerPage(r.T)
	r.Open(page)
	r.expect(initials, "oma")
	r.expect(`one(".item .strip").innerText`, "✓✓✓✓✗✓✓✓✓✗")
	r.expect(`all(".plot .ready").map(bar => Math.round(3 * bar.offsetHeight / bar.parentElement.offsetHeight)).join("")`, "0000001111")
	r.choose("sort", "name")
	r.expect(initials, "amo")
	r.choose("search", "S_long")
	r.expect(initials, "m")

	for _, medium := range []browser.Medium{browser.Desk, browser.Phone, browser.Paper} {
		r.Use(medium)
		r.Open(page)
		r.Ask(startPrinting)
		r.expectText("1 of 3 ready to retire", "ready, after 10 days", "2027-01-10 06:00 UTC · orders · the rows match · failed", "at all)")
		r.expect(cutOff, "")
	}
	r.expect(visibleControls, "0")
}
