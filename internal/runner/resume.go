package runner

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cucumber/godog"
	"github.com/dustin/go-humanize/english"

	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/journal"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

// progress is what a run takes over from the last, and what it leaves to the next.
type progress struct {
	// journal is nil if the run keeps none. Failing to write it fails no run.
	journal    *journal.Journal[entry]
	entries    []entry
	identities map[*steps.Scenario]string
	// earlier has the scenarios that do not run again. It does not change once the first has started.
	earlier map[*steps.Scenario]entry
	// note says why --resume or --failed ran everything.
	note string
}

// continueLast decides which scenarios need not run, and starts the journal.
func (r *run) continueLast(t *testing.T, files []featureset.File, now time.Time) error {
	if !r.Journal {
		return nil
	}
	var last *journal.Run[entry]
	kept, err := journal.Of[entry](r.suite(t))
	if err == nil {
		kept.RemoveOld(now)
		last, err = kept.Read()
	}
	if err != nil && (r.Resume || r.Failed) {
		return fmt.Errorf("reading what the last run finished: %w", err)
	}
	known := r.takenFrom(last)
	p := &r.progress
	p.identities, p.earlier = map[*steps.Scenario]string{}, map[*steps.Scenario]entry{}
	for _, file := range files {
		for _, scenario := range file.Selected {
			p.identities[scenario] = r.identity(file.Path, scenario)
			if found, ok := known[p.identities[scenario]]; ok {
				p.earlier[scenario], p.entries = found, append(p.entries, found)
			}
		}
	}
	leftOut := r.leftOut()
	if leftOut == len(p.identities) && !slices.ContainsFunc(files, func(file featureset.File) bool { return file.Err != nil }) {
		return fmt.Errorf("--failed has nothing to run: %s passed last time", english.Plural(leftOut, "scenario", ""))
	}
	if r.expected -= leftOut; kept != nil && kept.Write(journal.Run[entry]{Entries: p.entries}) == nil {
		p.journal = kept
	}
	return nil
}

// takenFrom gives, by scenario, the entries of the last run that stand.
func (r *run) takenFrom(last *journal.Run[entry]) map[string]entry {
	taken := map[string]entry{}
	switch {
	case !r.Resume && !r.Failed:
	case last == nil:
		r.progress.note = "No earlier run of these features, tags and settings is on record, so every scenario ran."
	case r.Resume && !last.Finished:
		for _, e := range last.Entries {
			if e.LeftOut || e.Saved != nil && !r.lostItsFiles(e.Saved.Result) {
				taken[e.Scenario] = e
			}
		}
	case r.Failed:
		for _, e := range last.Entries {
			if e.Status == findings.Passed {
				taken[e.Scenario] = entry{Scenario: e.Scenario, Status: e.Status, LeftOut: true}
			}
		}
	default:
		r.progress.note = "The last run finished, so there was nothing to resume and every scenario ran."
	}
	return taken
}

// lostItsFiles reports whether a scenario has differences or a repair to write. No such file outlives the start of a run.
func (r *run) lostItsFiles(result report.Scenario) bool {
	return slices.ContainsFunc(result.Checks, func(check report.Check) bool {
		rows := check.Rows
		return rows != nil && (r.Differences != "" && rows.Differing()+rows.Waived > 0 || r.Repair != "" && check.Status == findings.Failed)
	})
}

// leftOut counts the scenarios that --failed does not run.
func (r *run) leftOut() (n int) {
	for _, e := range r.progress.earlier {
		if e.LeftOut {
			n++
		}
	}
	return n
}

// isTakenOver reports whether a scenario does not run again.
func (r *run) isTakenOver(scenario *steps.Scenario) bool {
	_, ok := r.progress.earlier[scenario]
	return ok
}

// takeOver reports a scenario as the last run found it. It gives its status, and the error that has godog skip its steps.
func (r *run) takeOver(scenario *steps.Scenario) (findings.Status, error) {
	earlier := r.progress.earlier[scenario]
	if earlier.LeftOut {
		return earlier.Status, godog.ErrSkip
	}
	result, seen := earlier.Saved.restore(scenario)
	r.observe(seen)
	r.record(result)
	if result.Status == findings.Passed {
		return result.Status, godog.ErrSkip
	}
	return result.Status, failure(result)
}

// journalScenario notes a scenario that has ended.
func (r *run) journalScenario(e *Execution, result report.Scenario) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	p := &r.progress
	if p.journal == nil {
		return
	}
	ended := entry{Scenario: p.identities[e.scenario], Status: result.Status}
	p.entries = append(p.entries, ended)
	// What could not be checked is not finished. A step about every table speaks of all the features, and of which may be skipped.
	// Nothing tells whether the code of a team's own step has changed.
	hasOwnStep := slices.ContainsFunc(e.scenario.Steps, func(step steps.Step) bool { return !step.Known })
	if result.Status != findings.Errored && e.observed.survey == nil && !hasOwnStep {
		ended.Saved = save(result, &e.observed, e.started)
	}
	_ = p.journal.Add(ended) // the scenario would only run again
}

// closeJournal marks the run as finished, unless it was stopped. That drops all but the statuses, and so every value.
func (r *run) closeJournal(ctx context.Context, result report.Run) {
	p := &r.progress
	if p.journal == nil {
		return
	}
	if ctx.Err() != nil && result.Status == findings.Errored {
		_ = p.journal.Close()
		return
	}
	for i := range p.entries {
		p.entries[i].Saved = nil
	}
	_ = p.journal.Write(journal.Run[entry]{Finished: true, Entries: p.entries})
}
