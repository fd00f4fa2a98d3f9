package history_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
)

// sample is a history as users have kept them. It must open in every later Parity, so never edit it.
const sample = "testdata/format1.jsonl"

func contentOf(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func fileOf(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "history.jsonl")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func runNamed(name string) report.Run {
	return report.Run{Scenarios: []report.Scenario{{Name: name, Status: findings.Passed, Definition: "d"}}}
}

// trackerOf reads a history, and gives a line for each table.
func trackerOf(t testing.TB, content []byte, days int) (tracker report.Tracker, lines []string) {
	reader := history.NewTracker(days)
	cutShort, err := history.Read(bytes.NewReader(content), reader.Add)
	if err != nil {
		t.Fatal(err)
	}
	tracker = reader.Report()
	tracker.CutShort = cutShort
	for _, table := range tracker.Tables {
		var strip string
		for _, result := range table.Recent {
			strip += result.Look().Mark
		}
		lines = append(lines, fmt.Sprintf("%s %s %s", table.Name, strip, cmp.Or(strings.Join(table.Obstacles, "; "), "ready")))
	}
	return tracker, lines
}

func TestFormat1Opens(t *testing.T) {
	for path, want := range map[string][]string{
		sample: {"orders ✗✓ margins: waived: margin until 2027-03-01"},
		// The first version wrote this one, in three runs of one day.
		"testdata/format1_shop.jsonl": {
			"legacy:stock ✓✓ no scenario compares its rows",
			"old/margins.csv ~~ waived: amount until 2999-01-01 (not ported)",
			"orders ✗✓✓ ready",
			"refunds ~~ passed only by an allowance"},
	} {
		if _, got := trackerOf(t, contentOf(t, path), 1); !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", path, got, want)
		}
	}
	if tracker, _ := trackerOf(t, contentOf(t, sample), 1); tracker.CutShort != 1 || tracker.Tables[0].Trend() != "1,200 → 0" {
		t.Errorf("%d cut short, and the trend %q", tracker.CutShort, tracker.Tables[0].Trend())
	}
}

func TestAFormat1HistoryIsContinued(t *testing.T) {
	path := fileOf(t, contentOf(t, sample))
	s := report.Scenario{File: filepath.Join(filepath.Dir(path), "orders.feature"), Name: "orders", Status: findings.Passed,
		Definition: "0011223344556677", SourceTable: report.TableName{Name: "orders"}, ComparesRows: true}
	run := report.Run{Started: time.Date(2027, 1, 4, 6, 0, 0, 0, time.UTC), Scenarios: []report.Scenario{s}}
	if err := history.Append(path, run, history.Scope{Features: []string{s.File}}); err != nil {
		t.Fatal(err)
	}
	if _, got := trackerOf(t, contentOf(t, path), 2); !slices.Equal(got, []string{"orders ✗✓✓ ready"}) {
		t.Errorf("got %q", got)
	}
}

func TestAKillAtAnyByteLosesOnlyItsOwnRun(t *testing.T) {
	path := fileOf(t, nil)
	if err := history.Append(path, runNamed("first"), history.Scope{}); err != nil {
		t.Fatal(err)
	}
	line := contentOf(t, path)
	for _, before := range []string{"", string(line)} {
		for size := 1; size < len(line)-1; size += 3 {
			path := fileOf(t, append([]byte(before), line[:size]...))
			appendErr, runs := history.Append(path, runNamed("next"), history.Scope{}), 0
			cutShort, err := history.Read(bytes.NewReader(contentOf(t, path)), func(history.Run) { runs++ })
			if appendErr != nil || err != nil || cutShort != 1 || runs != 1+strings.Count(before, "\n") {
				t.Fatalf("%v, %v, %d runs and %d cut short in\n%s", appendErr, err, runs, cutShort, contentOf(t, path))
			}
		}
	}
}

func TestConcurrentRunsAreAllKept(t *testing.T) {
	path, names := filepath.Join(t.TempDir(), "history.jsonl"), map[string]bool{}
	var runs sync.WaitGroup
	for i := range 20 {
		runs.Go(func() {
			if err := history.Append(path, runNamed(fmt.Sprint(i, strings.Repeat("x", 100_000))), history.Scope{}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	cutShort, err := history.Read(bytes.NewReader(contentOf(t, path)), func(run history.Run) { names[run.Scenarios[0].Name] = true })
	if err != nil || cutShort != 0 || len(names) != 20 {
		t.Errorf("%v, %d runs and %d cut short", err, len(names), cutShort)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"id,amount\n1,2\n":                      "not part of a Parity history",
		"{\n  \"version\": 1,\n":                "not part of a Parity history", // a JSON report
		`{"version":1,"name":"a package"}`:      "not part of a Parity history",
		`{"version":3,"started":0,"tables":[]}`: "upgrade Parity",
	} {
		path := fileOf(t, []byte(content))
		if err := history.Append(path, runNamed("a"), history.Scope{}); err == nil || !strings.Contains(err.Error(), want) || string(contentOf(t, path)) != content {
			t.Errorf("appending to %q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(contentOf(f, sample))
	f.Add([]byte(`{"version":2,"started":"2027-01-01T06:00:00Z","scenarios":[{"source_table":"a","definition":"d","compares_rows":true,"status":"passed"}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		tracker := history.NewTracker(1)
		_, _ = history.Read(bytes.NewReader(content), tracker.Add) // what came before an error is tracked all the same
		for _, table := range tracker.Report().Tables {
			if table.Ready() && (table.Status != findings.Passed || table.Days == 0) {
				t.Errorf("ready to retire: %+v", table)
			}
		}
	})
}
