package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/report"
)

// Tracker follows each scenario through a history.
type Tracker struct {
	tracks map[identity]*track
}

// identity tells apart the rows of an outline, which may share a name.
type identity struct {
	file, name string
	nth        int
}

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
		t.tracks = map[identity]*track{}
	}
	seen := map[identity]int{}
	for _, outcome := range run.Scenarios {
		id := identity{file: outcome.File, name: outcome.Name}
		if outcome.Definition == "" {
			t.interrupt(outcome.File, run.Started)
			continue
		}
		seen[id]++
		id.nth = seen[id]
		current := cmp.Or(t.tracks[id], &track{})
		if outcome.Status != assertions.Passed || outcome.Definition != current.Definition {
			current.streak = 0
		}
		if outcome.Status == assertions.Passed {
			current.streak++
		}
		if outcome.Differing != nil {
			current.trend = append(current.trend[max(0, len(current.trend)-trendLength+1):], humanize.Comma(*outcome.Differing))
		}
		current.Outcome, current.last, t.tracks[id] = outcome, run.Started, current
	}
}

// interrupt ends the streaks of a feature that could not be read.
func (t *Tracker) interrupt(file string, at time.Time) {
	for id, current := range t.tracks {
		if id.file == file {
			current.Status, current.streak, current.last = assertions.Errored, 0, at
		}
	}
}

// Table gives a header and one row per scenario. One is ready to retire after
// that many passes in a row of the same steps, with nothing waived.
func (t *Tracker) Table(passes int) (title string, rows [][]string) {
	rows = [][]string{{"Scenario", "Feature", "Tags", "Last result", "Last run (UTC)", "Passes in a row", "Differing rows", "Still waived", "Ready to retire"}}
	ready := 0
	for _, id := range slices.SortedFunc(maps.Keys(t.tracks), func(a, b identity) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.name, b.name), a.nth-b.nth)
	}) {
		current, verdict, name := t.tracks[id], "no", id.name
		if current.streak >= passes && len(current.Waivers) == 0 {
			verdict, ready = "yes", ready+1
		}
		if _, repeated := t.tracks[identity{id.file, id.name, 2}]; repeated {
			name += " (" + cmp.Or(current.Target, current.Source) + ")"
		}
		rows = append(rows, []string{name, id.file, strings.Join(current.Tags, " "), report.Verdict(current.Status), current.last.Format("2006-01-02 15:04"),
			fmt.Sprint(current.streak), strings.Join(current.trend, " → "), strings.Join(current.Waivers, "; "), verdict})
	}
	return fmt.Sprintf("%d of %d ready to retire, after %d passes in a row", ready, len(t.tracks), passes), rows
}
