package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/findings"
)

// everyReport gives the text that a reader of each report sees.
func everyReport(t *testing.T, run Run) map[string]string {
	_, page := structureOf(t, rendered(t, run.writeHTML))
	_, junit := structureOf(t, rendered(t, run.writeJUnit))
	terminal := Text{}.Closing(run)
	for _, s := range run.Scenarios {
		terminal += Text{}.Scenario(s)
	}
	markdown := rendered(t, run.writeMarkdown)
	return map[string]string{"HTML": page, "JUnit": junit, "the terminal": terminal, "Markdown": strings.ReplaceAll(string(markdown), `\`, "")}
}

func expectInEveryReport(t *testing.T, run Run, texts ...string) {
	t.Helper()
	for name, shown := range everyReport(t, run) {
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				t.Errorf("%s does not say %q", name, text)
			}
		}
	}
}

func runWith(outcome Outcome) Run {
	return Run{Status: outcome.Status, Scenarios: []Scenario{{Name: "orders", Status: outcome.Status, Checks: []Check{{Step: "the rows match", Outcome: outcome}}}}}
}

func TestEveryReportMarksEstimates(t *testing.T) {
	expectInEveryReport(t, runWith(Outcome{Status: findings.Failed, Rows: &RowCounts{Changed: 52_000, Estimated: true},
		ChangedColumns: []ChangedColumn{{Name: "name", Rows: 51_000, Rule: "ignoring case", RuleLeaves: 1000}},
		Examples:       []RowExample{{Kind: "changed", Key: "id = 1"}}}),
		"about 51,000", "would accept about 50,000 and leave about 1,000", "1 of about 52,000 shown")
}

func TestEveryReportSaysWhatItLeavesOut(t *testing.T) {
	expectInEveryReport(t, runWith(Outcome{Status: findings.Failed, Rows: &RowCounts{Changed: 52}, MoreDiscrepancies: 7,
		Examples:      []RowExample{{Kind: "changed", Cells: []Cell{{Source: "1", Target: "2", Differs: true}}, MoreColumns: 68, MoreChanged: 68}},
		Distributions: []Distribution{{Bars: []Bar{{Label: "a"}}, MoreValues: 9}}}),
		"1 of 52 shown; --differences DIR writes them all", "and 68 more", "and 7 more", "and 9 more values")
}

func TestEveryReportSaysWhatWasReusedAndWhatToReload(t *testing.T) {
	since := time.Date(2025, 3, 9, 5, 30, 0, 0, time.UTC)
	expectInEveryReport(t, runWith(Outcome{Status: findings.Passed, Partitions: &Partitions{Compared: 1, Reused: 199, ReusedSince: since}}),
		"200 partitions: 1 compared, 199 reused, checked 2025-03-09 05:30 UTC or later")
	expectInEveryReport(t, runWith(Outcome{Status: findings.Passed, Partitions: &Partitions{Reused: 1, ReusedSince: since}}),
		"the whole table's pass was reused, checked 2025-03-09 05:30 UTC")
	expectInEveryReport(t, runWith(Outcome{Status: findings.Failed, Partitions: &Partitions{Compared: 9, Differing: []string{"2025-03-03", "NULL"}}}),
		"eload: 2025-03-03, NULL", "not drawn: 7 partitions, none differing")
	resumed := runWith(Outcome{Status: findings.Passed})
	resumed.Scenarios[0].ReusedFrom = since
	expectInEveryReport(t, resumed, "from the run of 2025-03-09 05:30 UTC")
}

func TestTheCalendar(t *testing.T) {
	for want, names := range map[string][]string{
		"2025-02                             ✓\n  2025-03  ✓ ✗=\n  ✓ NULL": {"2025-02-28", "2025-03-01", "2025-03-03", "2025-03-04", "NULL"},
		"2024             ✓\n  2025  ✓ ✗=":                                 {"2024-12", "2025-01", "2025-03", "2025-04"},
		"2025-03-03  ✓✓            ✗        =":                             {"2025-03-03 00", "2025-03-03 01", "2025-03-03 14", "2025-03-03 23"},
		"✓ east  ✓ west  ✗ north  = south":                                 {"east", "west", "north", "south"},
	} {
		partitions := &Partitions{Compared: int64(len(names) - 1), Reused: 1, Differing: names[2:3]}
		for i, name := range names {
			partitions.All = append(partitions.All, Partition{Name: name, Reused: i == 3})
		}
		if got := detailsOf(Outcome{Partitions: partitions}); !strings.Contains(got, "\n  "+want+"\n  ✗ differs, ✓ matches, = reused\n") {
			t.Errorf("got\n%s\nwant\n  %s", got, want)
		}
	}
}

func TestALongCalendarKeepsWhatDiffers(t *testing.T) {
	partitions := Partitions{Compared: 3650, Differing: []string{"2024-06-15"}}
	for day := range 3650 {
		partitions.All = append(partitions.All, Partition{Name: time.Date(2016, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)})
	}
	if calendar := partitions.Calendar(); len(calendar.Rows) != 1 || !calendar.Rows[0].Cells[14].differs() || calendar.Omitted != 3620 {
		t.Errorf("%d rows, and %d partitions left out", len(calendar.Rows), calendar.Omitted)
	}
}

func TestTheCharactersThatDifferAreMarked(t *testing.T) {
	for _, c := range [][3]string{
		{"INV-2024-0001O5", "INV-2024-000105", "INV-2024-0001[O]5 the Latin letter O | INV-2024-0001[0]5 the digit 0"},
		{"Москва", "Mосква", "[М]осква Cyrillic М, U+041C | [M]осква the Latin letter M"},
		{"12 High St, Leeds", "13 High St, Leads", "1[2] High St, Le[e]ds  | 1[3] High St, Le[a]ds "},
		{`"paid"`, `"paid "`, `"paid"  | "paid[ ]" `},
		{`a\u200bb`, `a\u200cb`, `a[\u200b]b  | a[\u200c]b `},
		{"ok 👍🏽", "ok 👍🏿", "ok [👍🏽]  | ok [👍🏿] "},
		{"pending", "shipped", "[pending]  | [shipped] "},
	} {
		var got []string
		for _, side := range (Cell{Source: c[0], Target: c[1]}).Sides() {
			var text string
			for _, piece := range side.Short {
				if piece.Differs {
					piece.Text = "[" + piece.Text + "]"
				}
				text += piece.Text
			}
			got = append(got, text+" "+side.Hint)
		}
		if difference := cmp.Diff(c[2], strings.Join(got, " | ")); difference != "" {
			t.Error(difference)
		}
	}
}

func TestTheTerminalShowsEveryChangedColumn(t *testing.T) {
	outcome := Outcome{Rows: &RowCounts{Changed: 52}}
	for i, column := range strings.Fields(strings.Repeat("name ", 9) + "balance") {
		outcome.Examples = append(outcome.Examples, RowExample{Kind: "changed", Key: fmt.Sprint(i), Cells: []Cell{{Column: column, Differs: true}}})
	}
	if got := detailsOf(outcome); !strings.Contains(got, "balance") || !strings.Contains(got, "6 of 52 shown") {
		t.Errorf("got\n%s", got)
	}
}

func TestTheHeadingCountsFailuresBesideErrors(t *testing.T) {
	run := runOf("orders")
	run.Scenarios = append(run.Scenarios, scenarioOf(findings.Failed, "refunds"))
	for _, name := range []string{"HTML", "Markdown"} {
		if shown := everyReport(t, run)[name]; !strings.Contains(shown, "Parity: 2 FAILED, 1 COULD NOT CHECK") {
			t.Errorf("%s starts with %.100q", name, shown)
		}
	}
}

func TestTheWrittenReportsGiveTheEvidence(t *testing.T) {
	run := runWith(Outcome{Status: findings.Failed})
	run.Causes = []Cause{{Text: "a column is only in the target", Tables: []string{"a", "b"}, Convention: "Given the column is ignored"}}
	run.Evidence = Evidence{Parity: "v1.2.3", Features: "0a1b2c", Tables: TableCount{Checked: 239, Total: 240, FromCatalog: true},
		Warehouses: []Warehouse{{Name: "source", Engine: "PostgreSQL", Version: "16.4", Host: "db1"}},
		Register:   []Exception{{Kind: Ignored, Subject: "margin", Reason: "not ported", Until: "2027-03-01", File: "a.feature", Line: 7, Tables: []string{"a"}}}}
	for name, render := range map[string]func(io.Writer) error{"HTML": run.writeHTML, "Markdown": run.writeMarkdown, "JUnit": run.writeJUnit} {
		shown := strings.ReplaceAll(string(rendered(t, render)), `\`, "")
		for _, text := range []string{"v1.2.3", "0a1b2c", "239 of 240 tables checked", "PostgreSQL 16.4, host db1", "not ported", "2027-03-01", "a.feature:7",
			"2 tables: a column is only in the target", "Given the column is ignored"} {
			if !strings.Contains(shown, text) {
				t.Errorf("%s does not say %q", name, text)
			}
		}
	}
}
