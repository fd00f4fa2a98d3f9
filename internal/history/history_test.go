package history_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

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

func TestFormat1Opens(t *testing.T) {
	var tracker history.Tracker
	cutShort, err := history.Read(bytes.NewReader(contentOf(t, sample)), tracker.Add)
	title, rows := tracker.Table(1)
	want := [][]string{
		{"orders.feature", "margins", "", "PASSED", "2027-01-01 06:00", "1", "", "margin until 2027-03-01", "no"},
		{"orders.feature", "orders", "@priority:high @signed:finance", "PASSED", "2027-01-03 06:00", "1", "1,200 → 0", "", "yes"},
	}
	if difference := cmp.Diff(want, rows[1:]); err != nil || cutShort != 1 || difference != "" || !strings.HasPrefix(title, "1 of 2 ready") {
		t.Errorf("%v, %d cut short, %q\n%s", err, cutShort, title, difference)
	}
}

func TestAKillAtAnyByteLosesOnlyItsOwnRun(t *testing.T) {
	path := fileOf(t, nil)
	if err := history.Append(path, runNamed("first"), nil); err != nil {
		t.Fatal(err)
	}
	line := contentOf(t, path)
	for _, before := range []string{"", string(line)} {
		for size := 1; size < len(line)-1; size += 3 {
			path := fileOf(t, append([]byte(before), line[:size]...))
			appendErr, runs := history.Append(path, runNamed("next"), nil), 0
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
			if err := history.Append(path, runNamed(fmt.Sprint(i, strings.Repeat("x", 100_000))), nil); err != nil {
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
		`{"version":2,"started":0,"tables":[]}`: "upgrade Parity",
	} {
		path := fileOf(t, []byte(content))
		if err := history.Append(path, runNamed("a"), nil); err == nil || !strings.Contains(err.Error(), want) || string(contentOf(t, path)) != content {
			t.Errorf("appending to %q: got %v, want %q", content, err, want)
		}
	}
}

func TestStreaks(t *testing.T) {
	// A run is its outcomes, each as TABLE/DEFINITION/STATUS, all under one name. "some" marks a run of part of the file.
	for name, c := range map[string]struct {
		runs []string
		want string
	}{
		"passes add up":              {[]string{"a/1/passed", "a/1/passed"}, "2"},
		"a failure ends it":          {[]string{"a/1/passed", "a/1/failed", "a/1/passed"}, "1"},
		"so does an error":           {[]string{"a/1/passed", "a/1/error"}, "0"},
		"so do other steps":          {[]string{"a/1/passed", "a/2/passed"}, "1"},
		"so does an unreadable file": {[]string{"a/1/passed", "some //error", "a/1/passed"}, "1"},
		"a row added to an outline":  {[]string{"b/2/passed c/3/passed", "a/1/passed b/2/passed c/3/passed"}, "1 2 2"},
		"a row taken from it":        {[]string{"a/1/failed b/2/passed", "b/2/passed"}, "2"},
		"a row left out by a tag":    {[]string{"a/1/failed b/2/passed", "some b/2/passed"}, "0 2"},
		"a row that is edited":       {[]string{"a/1/passed b/2/passed", "a/1/passed b/2/passed", "some b/3/passed"}, "2 1"},
	} {
		var tracker history.Tracker
		for _, text := range c.runs {
			var run history.Run
			text, some := strings.CutPrefix(text, "some ")
			if !some {
				run.Whole = []string{"f"}
			}
			for outcome := range strings.FieldsSeq(text) {
				parts := strings.Split(outcome, "/")
				run.Scenarios = append(run.Scenarios, history.Outcome{File: "f", Name: "s", Target: parts[0], Definition: parts[1], Status: findings.Status(parts[2])})
			}
			tracker.Add(run)
		}
		_, rows := tracker.Table(2)
		var streaks []string
		for _, row := range rows[1:] {
			streaks = append(streaks, row[5])
		}
		if got := strings.Join(streaks, " "); got != c.want {
			t.Errorf("%s: the streaks are %q, want %q", name, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(contentOf(f, sample))
	f.Fuzz(func(t *testing.T, content []byte) {
		var tracker history.Tracker
		_, _ = history.Read(bytes.NewReader(content), tracker.Add) // what came before an error is tracked all the same
		_, rows := tracker.Table(1)
		for _, row := range rows[1:] {
			if row[8] == "yes" && (row[3] != "PASSED" || row[7] != "") {
				t.Errorf("ready to retire: %q", row)
			}
		}
	})
}
