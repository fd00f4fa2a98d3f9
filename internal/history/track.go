package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
)

// recentRuns is how many results a strip shows.
const recentRuns = 14

// track follows one scenario through a history.
type track struct {
	// Outcome is the last result of the scenario's present steps. It has no status if there is none.
	Outcome
	recent      []result
	lastFailure *report.Failure

	// days counts the different days of its clean passes since the streak began, the last on lastDay.
	days           int
	began, lastDay time.Time
	// restart says why the streak began, if not for a failure.
	restart string
}

// result is a result in a run, which has a number in its history.
type result struct {
	report.Result
	run int
}

// moment is when a run started, and its number.
type moment struct {
	at  time.Time
	run int
}

func dayOf(at time.Time) time.Time { return at.UTC().Truncate(24 * time.Hour) }

// add takes the scenario's outcome in the next run.
func (t *track) add(outcome Outcome, now moment) {
	if outcome.Status == findings.Errored && outcome.SourceTable+outcome.TargetTable == "" {
		outcome.SourceTable, outcome.TargetTable = t.SourceTable, t.TargetTable // steps that cannot be read name none
	}
	if outcome.Definition != t.Definition {
		t.startAgain(now, "its steps changed")
		t.Outcome = outcome
		t.Status = ""
	}
	t.Tags = outcome.Tags
	if outcome.Status == "" {
		return
	}
	shown := report.Result{At: now.at, Status: outcome.Status, NotRun: outcome.NotRun, Excused: outcome.isExcused(),
		Differing: outcome.Differing, Estimated: outcome.Estimated}
	t.recent = append(last(t.recent, recentRuns-1), result{shown, now.run})
	if outcome.NotRun {
		return
	}
	switch {
	case outcome.Status != findings.Passed:
		t.startAgain(now, "")
		t.lastFailure = &report.Failure{Result: shown, Scenario: outcome.Name, Step: outcome.Step}
	case outcome.isExcused():
		t.startAgain(now, "")
	case !maps.Equal(outcome.Warehouses, t.Warehouses):
		t.startAgain(now, "its warehouses changed")
		t.countDay(outcome, now)
	default:
		t.countDay(outcome, now)
	}
	if outcome.Status == findings.Errored && outcome.Waivers == nil {
		outcome.Waivers = t.Waivers // a run that did not connect cannot tell
	}
	t.Outcome = outcome
}

// isExcused reports whether a pass rests on a waiver or an allowance, or on a sample.
func (o Outcome) isExcused() bool {
	return o.Status == findings.Passed && (len(o.Waivers) > 0 || o.AllowanceUsed || o.Estimated)
}

func (t *track) startAgain(now moment, reason string) {
	if t.days == 0 {
		reason = "" // no streak was lost
	}
	t.days, t.began, t.lastDay, t.restart = 0, now.at, time.Time{}, reason
}

// countDay counts a pass for the day on which its oldest part was checked.
func (t *track) countDay(pass Outcome, now moment) {
	checked := cmp.Or(pass.AsOf, now.at)
	if !checked.Before(t.began) && (t.days == 0 || dayOf(checked).After(t.lastDay)) {
		t.days, t.lastDay = t.days+1, dayOf(checked)
	}
}

// last gives the last n items.
func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// follow gives each outcome of one name its track: the one with the same steps, else the one of the
// same tables, else a new one. If the outcomes are all that have the name, other tracks end.
func follow(free []*track, outcomes []Outcome, now moment, all bool) []*track {
	taken := make([]*track, len(outcomes))
	for _, same := range []func(a, b Outcome) bool{
		func(a, b Outcome) bool { return a.Definition == b.Definition },
		func(a, b Outcome) bool {
			return a.SourceTable == b.SourceTable && a.TargetTable == b.TargetTable || all && len(outcomes) == 1
		},
	} {
		for i, outcome := range outcomes {
			if taken[i] != nil {
				continue
			}
			if n := slices.IndexFunc(free, func(t *track) bool { return same(t.Outcome, outcome) }); n >= 0 {
				taken[i] = free[n]
				free = slices.Delete(free, n, n+1)
			}
		}
	}
	for i, outcome := range outcomes {
		if taken[i] == nil {
			taken[i] = &track{Outcome: Outcome{File: outcome.File}}
		}
		taken[i].add(outcome, now)
	}
	if all {
		return taken
	}
	return append(taken, free...)
}
