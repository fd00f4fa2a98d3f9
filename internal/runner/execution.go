package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/checkfiles"
	"github.com/parity/parity/internal/connect"
	"github.com/parity/parity/internal/featureset"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/reminder"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/report/wording"
	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/internal/scratch"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/steps"
	"github.com/parity/parity/warehouses"
)

// Execution is one scenario as it runs. It connects when its first check needs to.
type Execution struct {
	pool     *Pool
	scenario *steps.Scenario
	result   report.Scenario
	started  time.Time
	reminder *reminder.Reminder

	connection *connection
	// err is why the scenario cannot run at all.
	err      error
	findings map[int]report.Outcome // by step
	observed observations

	reconnects, rechecks *retry.Pauses
	downSince            time.Time // the start of the outage that it is waiting out
}

func newExecution(pool *Pool, file string, scenario *steps.Scenario) *Execution {
	return &Execution{pool: pool, scenario: scenario, started: time.Now(), err: scenario.Err, findings: map[int]report.Outcome{},
		observed:   observations{scenario: scenario, findings: map[int]findings.Finding{}, redact: scenario.Comparison.Redact},
		reconnects: reconnecting.Start(), rechecks: rechecking.Start(),
		reminder: pool.Remind(fmt.Sprintf("the scenario %q", scenario.Name)),
		result:   describe(file, scenario)}
}

// definitionOf digests what a scenario and its conventions say, wherever in its file it stands.
func definitionOf(scenario *steps.Scenario) string {
	digest := sha256.New()
	for _, step := range slices.Concat(scenario.Inherited, scenario.Steps) {
		fmt.Fprintf(digest, "%q %q\n", step.Text, step.Attachment)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// checkSteps lists the steps that are Parity's checks.
func (e *Execution) checkSteps() (indexes []int, checks []assertions.Check) {
	for i, step := range e.scenario.Steps {
		if step.Check != nil {
			indexes, checks = append(indexes, i), append(checks, step.Check)
		}
	}
	return indexes, checks
}

func (e *Execution) connect(ctx context.Context) (*assertions.Comparison, error) {
	for e.err == nil && e.connection == nil {
		given := e.scenario.Comparison
		given.UpdateSnapshots, given.Tuning = e.pool.options.Update, e.pool.options.Tuning
		given.Repair = e.pool.options.Repair != ""
		if e.pool.options.Differences != "" {
			given.DifferencesPath = e.differencesPath
		}
		_, checks := e.checkSteps()
		e.connection = &connection{pool: e.pool, scenario: e.scenario, reminder: e.reminder}
		err := assertions.Guard(func() error { return e.connection.open(ctx, given, checks) })
		err = cmp.Or(deeperCause(ctx, err), err)
		if !e.retryConnecting(ctx, err) {
			e.err = e.placed(err)
		}
	}
	if e.err != nil {
		return nil, e.err
	}
	return e.connection.comparison, nil
}

// deeperCause gives what lies behind an error that is no fault of the scenario, or else nil.
func deeperCause(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case scratch.IsFull(err):
		return fmt.Errorf("the scratch disk is full; free some space in %s, or set TMPDIR to a larger disk", os.TempDir())
	}
	return nil
}

// check runs the step's check, once.
func (e *Execution) check(ctx context.Context, index int) {
	step := e.scenario.Steps[index]
	if step.Check == nil && step.Tables == steps.NoTableCheck {
		return
	}
	for _, done := e.findings[index]; !done; _, done = e.findings[index] {
		if _, err := e.connect(ctx); err != nil {
			return
		}
		var finding report.Outcome
		if step.Check != nil {
			finding = e.compare(ctx, index)
		} else {
			finding = e.checkTables(ctx, index)
		}
		if cause := deeperCause(ctx, finding.Err); cause != nil {
			finding = report.Unchecked(cause)
		}
		if !e.retryCheck(ctx, finding.Err) {
			e.findings[index] = finding
		}
	}
}

// compare runs a check of the scenario's sides.
func (e *Execution) compare(ctx context.Context, index int) report.Outcome {
	step := e.scenario.Steps[index]
	indexes, _ := e.checkSteps()
	e.reminder.Follow(e.connection.waitOf(e.shownText(step), step.Line))
	e.observed.findings[index] = e.connection.comparison.Run(ctx, slices.Index(indexes, index))
	finding := e.writeRepair(step, e.observed.findings[index], wording.Outcome(e.observed.findings[index]))
	if note := e.connection.sameSides; note != "" && step.ComparesSides {
		finding.Notes = append(finding.Notes, note)
	}
	return finding
}

// differencesPath names a check's file, and makes its folder.
func (e *Execution) differencesPath(check int) (string, error) {
	indexes, _ := e.checkSteps()
	options := &e.pool.options
	return checkfiles.DifferencesPath(options.Differences, options.DifferencesFormat, e.result.File, e.scenario, e.scenario.Steps[indexes[check]]), os.MkdirAll(options.Differences, 0o700)
}

// Rows gives a query for one side's rows, and the session to run it on.
func (e *Execution) Rows(ctx context.Context, side value.Side) (warehouses.Session, string, error) {
	comparison, err := e.connect(ctx)
	if err != nil {
		return nil, "", err
	}
	return comparison.Rows(side)
}

// disconnect closes the sessions, and records what they did.
func (e *Execution) disconnect() error {
	c := e.connection
	if e.connection = nil; c == nil {
		return nil
	}
	e.result.Source, e.result.Target = c.label(value.Source), c.label(value.Target)
	e.observed.applied, e.observed.servers = c.applied, c.identified
	e.result.WarehouseIDs = c.warehouseIDs()
	if c.comparison != nil {
		e.observed.note(c.comparison)
		e.result.InForce, e.result.Waivers = wording.Terms(c.comparison.Terms())
		e.result.Compared, e.result.NotCompared = wording.Coverage(c.comparison.Coverage())
		e.result.Stages = c.comparison.Stages()
	}
	for side, link := range c.links {
		if link == nil || side > 0 && link == c.links[0] {
			continue
		}
		cost := report.Cost{Queries: link.Queries, RowsFetched: link.RowsFetched}
		if meter, ok := link.Session.(warehouses.Meter); ok {
			cost.BytesScanned = meter.BytesScanned()
		}
		e.result.Cost.Add(cost)
		for _, sql := range link.Statements {
			if statement := (report.Statement{Side: value.Side(side).String(), SQL: c.shown(sql)}); !slices.Contains(e.result.Statements, statement) {
				e.result.Statements = append(e.result.Statements, statement)
			}
		}
	}
	return c.close()
}

// estimates prices the statements of a dry run, by their SQL.
func (e *Execution) estimates(ctx context.Context) map[string]string {
	priced := map[string]string{}
	if e.connection == nil {
		return priced
	}
	for _, link := range e.connection.links {
		if link == nil || !link.DryRun {
			continue
		}
		estimator, estimates := link.Session.(warehouses.Estimator)
		for _, sql := range link.Statements {
			shown := e.connection.shown(sql)
			if !estimates || priced[shown] != "" {
				continue
			}
			err := link.Timed(ctx, func(ctx context.Context) (err error) {
				priced[shown], err = estimator.Estimate(ctx, sql)
				return err
			})
			if err != nil {
				priced[shown] = "none: " + e.pool.Scrub(err.Error())
			}
		}
	}
	return priced
}

// finish runs any check that has not run, and gives the result.
func (e *Execution) finish(ctx context.Context) report.Scenario {
	defer e.reminder.Stop()
	for step := range e.scenario.Steps {
		e.check(ctx, step)
	}
	priced := e.estimates(ctx)
	closing := e.disconnect()
	result := &e.result
	for i, statement := range result.Statements {
		result.Statements[i].Estimate = priced[statement.SQL]
	}
	if e.err == nil && closing != nil && e.scenario.Comparison.InTarget {
		e.err = fmt.Errorf("cleaning up the scratch place: %w", closing)
	}
	result.Status = findings.Passed
	if e.err != nil {
		result.Status, result.Message, result.MessageLine = findings.Errored, e.scrub(e.err.Error()), featureset.LineOf(e.err, e.scenario.Line)
	}
	for i, step := range e.scenario.Steps {
		finding, ran := e.findings[i]
		switch {
		case !step.Expects || errors.Is(finding.Err, assertions.ErrDryRun):
			continue
		case !ran && e.err != nil:
			finding = report.Unchecked(e.err)
		case !ran:
			finding = report.Unchecked(errors.New("not run, since an earlier step of your own failed"))
		}
		if finding.Status == findings.Errored {
			finding.Message = e.scrub(finding.Message)
		}
		result.AllowanceUsed = result.AllowanceUsed || allowanceUsed(step, finding)
		result.Status, result.Checks = result.Status.Worst(finding.Status), append(result.Checks, report.Check{Step: e.shownText(step), Line: step.Line, Outcome: finding})
	}
	if result.Compared != nil && !slices.ContainsFunc(result.Checks, func(check report.Check) bool { return check.Rows != nil }) {
		result.Compared, result.NotCompared = nil, slices.Insert(result.NotCompared, 0, "the rows one by one")
	}
	result.NotRun = wasStopped(ctx, *result)
	e.account()
	concealVariables(result, &e.scenario.Variables)
	result.Seconds = time.Since(e.started).Seconds()
	return *result
}

// shownText gives a step's text, without constants that tell of masked values.
func (e *Execution) shownText(step steps.Step) string {
	opening := strings.IndexAny(step.Text, `"“”„`)
	if invariant, ok := step.Check.(assertions.NoRowHas); ok && opening >= 0 {
		if redacted := e.observed.redact(invariant.Condition); redacted != invariant.Condition {
			return step.Text[:opening] + `"` + redacted + `"`
		}
	}
	return step.Text
}

// scrub hides the secrets of the warehouses, of a file's URL and of variables.
func (e *Execution) scrub(text string) string {
	text = connect.WithoutSecrets(e.pool.Scrub(text), e.scenario.Inputs[value.Source].Text, e.scenario.Inputs[value.Target].Text)
	return e.scenario.Variables.Conceal(text)
}

// Refusal reports a fault that keeps a file, or the whole run, from running.
func Refusal(file string, err error) report.Scenario {
	if inConventions, ok := errors.AsType[*featureset.ConventionsError](err); ok {
		file, err = inConventions.Path, inConventions.Err
	}
	return report.Scenario{File: file, Status: findings.Errored, Message: err.Error(), MessageLine: featureset.LineOf(err, 0), Checks: []report.Check{}}
}
