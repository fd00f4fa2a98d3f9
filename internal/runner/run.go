package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cucumber/godog"
	"golang.org/x/sync/errgroup"

	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/history"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

type run struct {
	Options
	pool     *Pool
	slots    chan struct{}
	expected int
	// features are all that were found, selected or not.
	features []featureset.File
	selected []featureset.File

	mutex    sync.Mutex
	results  []report.Scenario
	observed []*observations
	// absent are the scenarios whose table a coverage step has reported missing, and skipped those that therefore did not run.
	absent  map[*steps.Scenario]bool
	skipped []report.Scenario

	progress progress
}

// Run runs the features and writes the reports, also when the run fails or is
// cancelled. With a t, each file and scenario is a subtest of it. The error is
// about writing; all else is in the report.
func Run(ctx context.Context, t *testing.T, options Options) (report.Run, error) {
	started := time.Now()
	options.DifferencesFormat = cmp.Or(options.DifferencesFormat, "parquet")
	r := &run{Options: options, absent: map[*steps.Scenario]bool{}}
	unwritable := r.clearOutputs()
	if unwritable != nil {
		r.results = append(r.results, Refusal("", unwritable))
	} else if err := r.all(ctx, t, started); err != nil {
		r.refuse(t, "", cmp.Or(deeperCause(ctx, err), err))
	}
	result := report.Run{Version: 1, Status: findings.Passed, Started: started, Seconds: time.Since(started).Seconds(), Scenarios: r.results}
	slices.SortStableFunc(result.Scenarios, func(a, b report.Scenario) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	for _, scenario := range result.Scenarios {
		result.Status = result.Status.Worst(scenario.Status)
		result.Cost.Add(scenario.Cost)
	}
	defer r.closeJournal(ctx, result) // last, so that a run that is killed before its reports are written can be resumed
	result.LeftOut, result.Note = r.leftOut(), r.progress.note
	if len(result.Scenarios) == 0 {
		return result, nil // go test -run selected none, which is no run to report
	}
	result.Evidence, result.Causes = r.evidence(), r.causes()
	err := errors.Join(unwritable, r.Reports.Write(result))
	// Writing a snapshot proves nothing, so it does not count towards a streak.
	if r.History != "" && !r.Update {
		r.results = slices.Concat(r.results, r.skipped)
		tracked := result
		tracked.Scenarios = r.results
		err = errors.Join(err, history.Append(r.History, tracked, r.scope()))
	}
	return result, err
}

func (r *run) all(ctx context.Context, t *testing.T, now time.Time) error {
	if r.DifferencesFormat != "parquet" && r.DifferencesFormat != "csv" {
		return fmt.Errorf("the differences can be written as parquet or csv, not %q", r.DifferencesFormat)
	}
	if r.AtOnce < 0 {
		return errors.New("--parallel needs a number above zero")
	}
	features, err := featureset.LoadAll(r.Features(), now)
	if err != nil {
		return err
	}
	r.features = features
	files, err := featureset.WithSelection(features, r.Tags)
	if err != nil {
		return err
	}
	if err := r.checkScenarioOutputs(files); err != nil {
		return err
	}
	if r.pool, err = NewPool(ctx, r.Options); err != nil {
		return err
	}
	defer r.pool.Close()
	r.selected, r.pool.features = files, features
	atOnce := cmp.Or(r.AtOnce, max(4, runtime.NumCPU()))
	for _, file := range files {
		// A snapshot must not be read while an earlier scenario is writing it.
		if r.expected += max(1, len(file.Selected)); r.Update && slices.ContainsFunc(file.Selected, readsSnapshot) {
			atOnce = 1
		}
	}
	if err := r.continueLast(t, files, now); err != nil {
		return err
	}
	r.slots = make(chan struct{}, atOnce)
	// Coverage goes first, so that a missing table is reported there alone.
	hasCoverage := func(file featureset.File) bool { return slices.ContainsFunc(file.Selected, featureset.ChecksCoverage) }
	r.files(ctx, t, slices.DeleteFunc(slices.Clone(files), func(file featureset.File) bool { return !hasCoverage(file) }))
	r.files(ctx, t, slices.DeleteFunc(slices.Clone(files), hasCoverage))
	for _, unfit := range r.unfitConventions() {
		r.refuse(t, "", unfit)
	}
	return nil
}

func (r *run) files(ctx context.Context, t *testing.T, files []featureset.File) {
	var group errgroup.Group
	group.SetLimit(cap(r.slots))
	for _, file := range files {
		group.Go(func() error {
			if t == nil {
				r.file(ctx, nil, file)
			} else {
				t.Run(file.Path, func(t *testing.T) { r.file(ctx, t, file) })
			}
			return nil
		})
	}
	_ = group.Wait() // files record their faults
}

func readsSnapshot(s *steps.Scenario) bool {
	return slices.ContainsFunc(s.Inputs[:], func(in steps.Input) bool { return in.Kind == steps.Snapshot })
}

func (r *run) record(result report.Scenario) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.Generated {
		result = result.Unplaced()
	}
	if r.results = append(r.results, result); r.Finished != nil {
		r.Finished(result, r.expected)
	}
}

func (r *run) observe(seen *observations) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.observed = append(r.observed, seen)
	for _, scenario := range seen.survey.reportsAbsent() {
		r.absent[scenario] = true
	}
}

func (r *run) refuse(t *testing.T, file string, err error) {
	refusal := Refusal(file, err)
	if r.record(refusal); t != nil {
		t.Error(failure(refusal))
	}
}

// file has godog run one feature. godog can pass while running nothing, so its status is not trusted alone.
func (r *run) file(ctx context.Context, t *testing.T, file featureset.File) {
	if file.Err != nil {
		r.refuse(t, file.Path, file.Err)
		return
	}
	if r.skipsAbsent(file) {
		if t != nil {
			t.Skip("the target lacks the table, as the coverage scenario reports")
		}
		return
	}
	var ran sync.Map
	initialize := func(scenario *godog.ScenarioContext) {
		b := &binding{}
		scenario.Before(func(ctx context.Context, pickle *godog.Scenario) (context.Context, error) {
			selected := file.ScenarioOf(pickle)
			if !r.isTakenOver(selected) {
				return ctx, nil
			}
			status, err := r.takeOver(selected)
			ran.Store(selected, status)
			return ctx, err
		})
		b.start = func(pickle *godog.Scenario) *Execution {
			selected := file.ScenarioOf(pickle)
			if selected == nil || r.isTakenOver(selected) {
				return nil
			}
			r.slots <- struct{}{}
			return newExecution(r.pool, file.Path, selected)
		}
		b.done = func(ctx context.Context, result report.Scenario) error {
			r.journalScenario(b.execution, result)
			<-r.slots
			r.observe(&b.execution.observed)
			ran.Store(b.execution.scenario, result.Status)
			if r.record(result); t != nil && result.Status == findings.Passed {
				godog.Log(ctx, "\n"+report.Text{Verbose: true}.Scenario(result))
			}
			return failure(result)
		}
		b.register(scenario)
		for _, register := range r.Steps {
			register(scenario)
		}
	}
	status := godog.TestSuite{ScenarioInitializer: initialize, Options: &godog.Options{
		Format: "progress", Output: io.Discard, Strict: true, Tags: file.Filter, Concurrency: cap(r.slots), DefaultContext: ctx, TestingT: t,
		FeatureContents: []godog.Feature{{Name: file.Path, Contents: file.Feature.Text}},
	}}.Run()
	finished, worst := 0, findings.Passed
	for _, outcome := range ran.Range {
		finished, worst = finished+1, worst.Worst(outcome.(findings.Status))
	}
	// Under go test, -run may leave scenarios out.
	const badOptions = 2
	if status == badOptions || t == nil && (finished != len(file.Selected) || status != 0 && worst == findings.Passed) {
		r.refuse(t, file.Path, fmt.Errorf("godog ran %d of the %d scenarios and ended with status %d", finished, len(file.Selected), status))
	}
}
