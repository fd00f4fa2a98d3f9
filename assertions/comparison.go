package assertions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Comparison is a scenario whose names are resolved and whose checks are planned.
type Comparison struct {
	scenario Scenario
	work     *Link
	checks   []Check

	plan  *plan
	tasks []task
	log   rowdiff.Log
	pins  []Term
}

// Plan prepares the checks. work is a link to the embedded engine that serves neither side.
func Plan(ctx context.Context, scenario Scenario, work *Link, checks []Check) (*Comparison, error) {
	for _, check := range checks {
		if invariant, ok := check.(NoRowHas); ok {
			side := &scenario.Sides[invariant.Side]
			side.Invariants = append(slices.Clip(side.Invariants), invariant.Condition)
		}
	}
	c := &Comparison{scenario: scenario, work: work, checks: checks}
	if err := c.planChecks(ctx); err != nil && !errors.Is(err, ErrDryRun) {
		return nil, err
	}
	return c, nil
}

func (c *Comparison) planChecks(ctx context.Context) error {
	binding, err := bind.Bind(ctx, c.scenario, c.work)
	if err != nil {
		return err
	}
	c.log = rowdiff.Log{Steps: c.log.Steps}
	if c.plan, err = newPlan(binding, &c.log); err != nil {
		return err
	}
	c.tasks = nil
	for number, check := range c.checks {
		run, err := check.plan(ctx, c.plan, number)
		if err != nil {
			run = func(context.Context) (Finding, error) { return Finding{}, err }
		}
		c.tasks = append(c.tasks, c.plan.unlessProved(check, number, run))
	}
	return nil
}

// Run executes the nth check. Checks run one at a time.
func (c *Comparison) Run(ctx context.Context, check int) (finding Finding) {
	err := Guard(func() (err error) {
		finding, err = c.run(ctx, check)
		if errors.Is(err, query.ErrMoved) && c.pin(ctx) {
			if err = c.planChecks(ctx); err == nil {
				finding, err = c.run(ctx, check)
			}
		}
		return err
	})
	for side, given := range c.scenario.Sides {
		if given.Relation.Unchanged == nil || errors.Is(err, ErrDryRun) {
			continue
		}
		if changed := given.Relation.Unchanged(ctx); changed != nil {
			err = fmt.Errorf("in the %s: %w", value.Side(side), changed)
		}
	}
	if err == nil {
		err = c.plan.record(check)
	}
	switch {
	case err == nil:
		return finding
	case errors.Is(err, bind.ErrNoColumn), errors.Is(err, query.ErrMoved), errors.As(err, new(*rowdiff.OverLimitError)):
		return findings.Unchecked(err)
	}
	scenario := c.scenario
	if c.plan != nil {
		scenario = c.plan.Scenario // it has only the masks that fit
	}
	return findings.Unchecked(maskedError{err, scenario.Mask(err.Error())})
}

// maskedError is an error whose message may have held a masked value.
type maskedError struct {
	error
	message string
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.error }

func (c *Comparison) run(ctx context.Context, check int) (Finding, error) {
	if c.plan == nil { // a dry run stopped where a side was to be copied
		return Finding{}, ErrDryRun
	}
	if err := c.plan.begin(ctx); err != nil {
		return Finding{}, err
	}
	return c.tasks[check](ctx)
}

// pin makes the sides that can travel in time stand still from now on, and reports whether any does.
func (c *Comparison) pin(ctx context.Context) (pinned bool) {
	for _, side := range value.Sides {
		given := &c.scenario.Sides[side]
		if !given.Pinnable || given.Link.Dialect().Snapshot {
			continue
		}
		traveler, ok := given.Link.Session.(warehouses.TimeTraveler)
		if !ok {
			continue
		}
		now, err := traveler.Now(ctx)
		from := traveler.AsOf(given.Relation.From, now)
		if pinner, ok := traveler.(warehouses.Pinner); ok && err == nil {
			from, err = pinner.Pin(ctx, given.Relation.From)
		}
		if err == nil && from != "" {
			given.Relation.From, given.Pinnable, pinned = from, false, true
			c.pins = append(c.pins, Term{Kind: findings.Pinned, Side: side, Text: value.OfTime(now).String()})
		}
	}
	return pinned
}

// Terms lists the key, and every filter, rule, waiver and ignored column.
func (c *Comparison) Terms() []Term {
	if c.plan == nil {
		return nil
	}
	return slices.Concat(c.plan.Terms, c.pins)
}

// Applied lists the lines of the steps that fit the two sides.
func (c *Comparison) Applied() []int {
	if c.plan == nil {
		return nil
	}
	lines := slices.Clone(c.plan.Applied)
	for _, term := range c.plan.Terms {
		lines = append(lines, term.Line)
	}
	return lines
}

// RedactSQL blots out the constants of a user's SQL if it reads a masked column, under either side's name.
func (c *Comparison) RedactSQL(sql string) string {
	if c.plan == nil {
		return c.scenario.Redact(sql)
	}
	return c.plan.Scenario.Redact(sql)
}

// Coverage says what is compared and what is left out. It is nil for a scenario about one side.
func (c *Comparison) Coverage() *Coverage {
	if c.plan == nil || c.plan.Need(bothSides...) != nil {
		return nil
	}
	return new(c.plan.Coverage())
}

// Stages lists the planner's choices for the row checks so far.
func (c *Comparison) Stages() (stages []string) {
	for _, step := range c.log.Steps {
		stages = append(stages, step.String())
	}
	return stages
}

// Redact blots out of a statement the constants that tell of masked values.
func (c *Comparison) Redact(sql string) string {
	if c.plan == nil {
		return (&bind.Binding{Scenario: c.scenario, Work: c.work}).RedactStatement(sql)
	}
	return c.plan.RedactStatement(sql)
}

// Rows gives a query for a side's filtered rows, and the session to run it on.
func (c *Comparison) Rows(side SideName) (warehouses.Session, string, error) {
	if c.plan == nil {
		return nil, "", ErrDryRun
	}
	if err := c.plan.NeedRows(side); err != nil {
		return nil, "", err
	}
	return c.plan.Tables[side].Link.Session, c.plan.Binding.Rows(side).SQL(), nil
}
