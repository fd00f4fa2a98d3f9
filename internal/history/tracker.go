package history

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// Tracker follows each table through a history.
type Tracker struct {
	// daysNeeded is on how many days each scenario of a table must pass.
	daysNeeded int
	// tracks has several under one name for the rows of an outline.
	tracks map[name][]*track
	runs   int
	// today is the latest day with a run, and progress has the days before it.
	today    time.Time
	progress []report.Progress
}

type name struct{ file, scenario string }

// NewTracker starts a tracker for which a table is ready to retire after passing on that many days.
func NewTracker(days int) *Tracker {
	return &Tracker{daysNeeded: days, tracks: map[name][]*track{}}
}

// Add takes the next run.
func (t *Tracker) Add(run Run) {
	if day := dayOf(run.Started); day.After(t.today) {
		if t.runs > 0 {
			t.progress = append(t.progress, report.ProgressOf(t.today, t.standing().Tables))
		}
		t.today = day
	}
	t.runs++
	now := moment{run.Started, t.runs}
	seen := map[name][]Outcome{}
	for _, outcome := range run.Scenarios {
		if outcome.Definition != "" {
			id := name{outcome.File, outcome.Name}
			seen[id] = append(seen[id], outcome)
		}
	}
	whole := setOf(run.Whole)
	t.dropGone(run, seen, whole)
	for id, outcomes := range seen {
		t.tracks[id] = follow(t.tracks[id], outcomes, now, whole[id.file])
	}
	for _, outcome := range run.Scenarios {
		if outcome.Definition == "" && outcome.File != "" {
			t.unreadable(outcome.File, now)
		}
	}
}

func setOf(items []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}

// dropGone ends the tracks of the scenarios and the features that a run would have seen, and did not.
func (t *Tracker) dropGone(run Run, seen map[name][]Outcome, whole map[string]bool) {
	present := map[string]bool{}
	for _, outcome := range run.Scenarios {
		present[outcome.File] = true
	}
	maps.DeleteFunc(t.tracks, func(id name, _ []*track) bool {
		if whole[id.file] {
			return seen[id] == nil
		}
		return !present[id.file] && slices.ContainsFunc(run.Searched, func(folder string) bool { return searchFinds(folder, id.file) })
	})
}

// searchFinds reports whether a search of the folder would find the file: a feature, in no hidden folder.
func searchFinds(folder, file string) bool {
	within, err := filepath.Rel(folder, file)
	hidden := strings.Contains("/"+filepath.ToSlash(within), "/.") // so is one that starts with ".."
	return err == nil && !hidden && strings.EqualFold(path.Ext(file), ".feature")
}

// unreadable ends the streaks of a feature that could not be read. One that never could gets a track.
func (t *Tracker) unreadable(file string, now moment) {
	var affected []*track
	for id, tracks := range t.tracks {
		if id.file == file {
			affected = append(affected, tracks...)
		}
	}
	if affected == nil {
		affected = []*track{{Outcome: Outcome{File: file}}}
		t.tracks[name{file: file}] = affected
	}
	for _, current := range affected {
		outcome := current.Outcome
		outcome.Status, outcome.NotRun, outcome.Step, outcome.Differing = findings.Errored, false, "", nil
		current.add(outcome, now)
	}
}

// Report gives where each table stands, and where the estate stood at the end of each day.
func (t *Tracker) Report() report.Tracker {
	tracker := t.standing()
	if t.runs > 0 {
		tracker.Progress = append(slices.Clone(t.progress), report.ProgressOf(t.today, tracker.Tables))
	}
	return tracker
}

func (t *Tracker) standing() report.Tracker {
	var tracks []*track
	for _, id := range slices.SortedFunc(maps.Keys(t.tracks), compareNames) {
		tracks = append(tracks, t.tracks[id]...)
	}
	tracker := report.Tracker{DaysNeeded: t.daysNeeded}
	tables, others := byTable(tracks)
	for _, table := range tables {
		tracker.Tables = append(tracker.Tables, table.standing(t.daysNeeded))
	}
	for _, other := range others {
		tracker.Others = append(tracker.Others, other.results())
	}
	return tracker
}

func compareNames(a, b name) int {
	return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.scenario, b.scenario))
}
