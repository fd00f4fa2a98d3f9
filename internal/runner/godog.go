package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/cucumber/godog"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/steps"
)

// binding joins one scenario to godog's hooks. godog stops at a step that
// fails, so Parity's steps record their findings and the scenario fails at its end.
type binding struct {
	// start gives the scenario's execution, or nil if it is none of Parity's.
	start func(*godog.Scenario) *Execution
	// done takes the result, and returns the error that godog should report.
	done func(context.Context, report.Scenario) error

	execution *Execution
	step      int
	finished  bool
}

type executionKey struct{}

// ExecutionOf gives the scenario that a step's context belongs to, or nil.
func ExecutionOf(ctx context.Context) *Execution {
	execution, _ := ctx.Value(executionKey{}).(*Execution)
	return execution
}

func (b *binding) register(scenario *godog.ScenarioContext) {
	var ids []string
	scenario.Before(func(ctx context.Context, pickle *godog.Scenario) (context.Context, error) {
		for _, step := range pickle.Steps {
			ids = append(ids, step.Id)
		}
		b.execution = b.start(pickle)
		return context.WithValue(ctx, executionKey{}, b.execution), nil
	})
	scenario.StepContext().Before(func(ctx context.Context, step *godog.Step) (context.Context, error) {
		b.step = slices.Index(ids, step.Id)
		if b.execution != nil && !b.execution.scenario.Steps[b.step].Known {
			b.execution.reminder.WaitsFor("its step `%s`", step.Text)
		}
		return ctx, nil
	})
	scenario.Step(steps.Pattern, func(ctx context.Context) error {
		if b.execution == nil {
			return errors.New("the scenario is not one that Parity read")
		}
		if b.execution.check(ctx, b.step); b.step == len(ids)-1 {
			return b.finish(ctx)
		}
		return nil
	})
	scenario.StepContext().After(func(ctx context.Context, _ *godog.Step, status godog.StepResultStatus, err error) (context.Context, error) {
		if b.execution != nil && !b.finished {
			b.execution.observe(b.step, status, err)
		}
		return ctx, nil
	})
	scenario.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
		return ctx, b.finish(ctx)
	})
}

func (b *binding) finish(ctx context.Context) error {
	if b.execution == nil || b.finished {
		return nil
	}
	b.finished = true
	return b.done(ctx, b.execution.finish(ctx))
}

// observe records how a step ended that is a team's own.
func (e *Execution) observe(index int, status godog.StepResultStatus, err error) {
	step := e.scenario.Steps[index]
	switch {
	case e.err != nil, err == nil && (step.Known || status != godog.StepPassed):
	case errors.Is(err, godog.ErrUndefined):
		e.err = assertions.Line(step.Line).Blame(steps.Undefined(step.Text))
	case err == nil:
		e.findings[index] = report.Outcome{Status: findings.Passed, Message: "held"}
	case step.Expects && status == godog.StepFailed && !step.Known:
		e.findings[index] = report.Outcome{Status: findings.Failed, Message: e.pool.Scrub(err.Error())}
	default:
		e.err = assertions.Line(step.Line).Blame(err)
	}
}

// Register adds Parity's steps to one scenario of a suite that someone else runs.
func (p *Pool) Register(scenario *godog.ScenarioContext) {
	b := &binding{done: func(_ context.Context, result report.Scenario) error { return failure(result) }}
	b.start = func(pickle *godog.Scenario) *Execution {
		dir, _ := filepath.Abs(filepath.Dir(pickle.Uri))
		reader, err := featureset.ReaderFor(pickle.Uri)
		read := reader.Read(pickle, dir, func(string) int { return 0 })
		read.Err = cmp.Or(err, read.Err)
		if !slices.ContainsFunc(read.Steps, func(step steps.Step) bool { return step.Known }) {
			return nil
		}
		return newExecution(p, pickle.Uri, read)
	}
	b.register(scenario)
}

// failure renders a scenario that did not pass as an error.
func failure(result report.Scenario) error {
	if result.Status == findings.Passed {
		return nil
	}
	return errors.New("\n" + report.Text{}.Scenario(result))
}
