package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// Tracker follows each scenario through a history.
type Tracker struct {
	// tracks has several under one name for the rows of an outline.
	tracks map[name][]*track
}

type name struct{ file, scenario string }

type track struct {
	Outcome
	last   time.Time
	streak int
	trend  []string
}

const trendLength = 5

// Add takes the next run.
func (t *Tracker) Add(run Run) {
	if t.tracks == nil {
		t.tracks = map[name][]*track{}
	}
	ran := map[name][]Outcome{}
	for _, outcome := range run.Scenarios {
		if id := (name{outcome.File, outcome.Name}); outcome.Definition != "" {
			ran[id] = append(ran[id], outcome)
		} else {
			t.interrupt(outcome.File, run.Started)
		}
	}
	whole := map[string]bool{}
	for _, file := range run.Whole {
		whole[file] = true
	}
	for id := range t.tracks {
		if whole[id.file] && ran[id] == nil {
			delete(t.tracks, id)
		}
	}
	for id, outcomes := range ran {
		t.tracks[id] = follow(t.tracks[id], outcomes, run.Started, whole[id.file])
	}
}

// follow gives each outcome its track: the one with the same steps, else the one of the same tables, else a new one.
func follow(free []*track, outcomes []Outcome, at time.Time, whole bool) []*track {
	taken := make([]*track, len(outcomes))
	for _, same := range []func(a, b Outcome) bool{
		func(a, b Outcome) bool { return a.Definition == b.Definition },
		func(a, b Outcome) bool {
			return a.Source == b.Source && a.Target == b.Target || whole && len(outcomes) == 1
		},
	} {
		for i, outcome := range outcomes {
			if n := slices.IndexFunc(free, func(t *track) bool { return same(t.Outcome, outcome) }); n >= 0 && taken[i] == nil {
				taken[i] = free[n]
				free = slices.Delete(free, n, n+1)
			}
		}
	}
	for i, outcome := range outcomes {
		taken[i] = cmp.Or(taken[i], &track{})
		taken[i].add(outcome, at)
	}
	if whole {
		return taken
	}
	return append(taken, free...)
}

func (t *track) add(outcome Outcome, at time.Time) {
	if outcome.Status != findings.Passed || outcome.Definition != t.Definition {
		t.streak = 0
	}
	if outcome.Status == findings.Passed {
		t.streak++
	}
	if outcome.Differing != nil {
		t.trend = append(t.trend[max(0, len(t.trend)-trendLength+1):], humanize.Comma(*outcome.Differing))
	}
	if outcome.Status == findings.Errored && outcome.Waivers == nil {
		outcome.Waivers = t.Waivers // a run that did not connect cannot tell
	}
	t.Outcome, t.last = outcome, at
}

// interrupt ends the streaks of a feature that could not be read.
func (t *Tracker) interrupt(file string, at time.Time) {
	for id, tracks := range t.tracks {
		for _, current := range tracks {
			if id.file == file {
				current.Status, current.streak, current.last = findings.Errored, 0, at
			}
		}
	}
}

// Table gives a header and one row per scenario. One is ready to retire after
// that many passes in a row of the same steps, with nothing waived.
func (t *Tracker) Table(passes int) (title string, rows [][]string) {
	ready := 0
	for id, tracks := range t.tracks {
		for _, current := range tracks {
			verdict, scenario := "no", id.scenario
			if current.streak >= passes && len(current.Waivers) == 0 {
				verdict, ready = "yes", ready+1
			}
			if len(tracks) > 1 {
				scenario += " (" + cmp.Or(current.Target, current.Source) + ")"
			}
			rows = append(rows, []string{id.file, scenario, strings.Join(current.Tags, " "), report.Verdict(current.Status), current.last.Format("2006-01-02 15:04"),
				fmt.Sprint(current.streak), strings.Join(current.trend, " → "), strings.Join(current.Waivers, "; "), verdict})
		}
	}
	slices.SortFunc(rows, slices.Compare)
	header := []string{"Feature", "Scenario", "Tags", "Last result", "Last run (UTC)", "Passes in a row", "Differing rows", "Still waived", "Ready to retire"}
	return fmt.Sprintf("%d of %d ready to retire, after %s in a row", ready, len(rows), english.Plural(passes, "pass", "passes")), slices.Insert(rows, 0, header)
}
