package assertions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Check is one expectation.
type Check interface {
	// plan resolves names and asks for shared scans, before any query runs.
	plan(ctx context.Context, c *Comparison) (task, error)
}

type task func(context.Context) (Finding, error)

// Comparison is a scenario whose names are resolved and whose checks are planned.
type Comparison struct {
	// InForce lists the key, and every filter, rule and ignored column.
	InForce []string
	// Waivers lists what is excused for now.
	Waivers []string

	scenario Scenario
	work     *Link
	views    [2]*view
	fields   [2][]*field
	filters  [2][]string
	columns  []*column
	parts    []*column // parts of nested columns that only some steps name
	key      []*column

	// guards must pass before any task counts.
	guards  []func(context.Context) error
	tasks   []task
	running int
	// fingerprints are kept by their SQL, so that checks share them.
	fingerprints map[[2]string]*fingerprint
	// countByFingerprint is set when a row check will scan both sides anyway.
	countByFingerprint func(context.Context) (*fingerprint, error)
}

// Plan prepares the checks, reading no rows. work is a link to the embedded
// engine that serves neither side.
func Plan(ctx context.Context, scenario Scenario, work *Link, checks []Check) (*Comparison, error) {
	c := &Comparison{scenario: scenario, work: work, fingerprints: map[[2]string]*fingerprint{}}
	if err := c.bind(ctx); err != nil {
		return nil, err
	}
	for _, check := range checks {
		run, err := check.plan(ctx, c)
		if err != nil {
			run = func(context.Context) (Finding, error) { return Finding{}, err }
		}
		c.tasks = append(c.tasks, run)
	}
	return c, nil
}

func (c *Comparison) bind(ctx context.Context) error {
	if err := c.work.Proof.prove(ctx, c.work); err != nil {
		return err
	}
	err := onBoth(ctx, func(ctx context.Context, side value.Side) error {
		given := c.scenario.Sides[side]
		v := &view{side: side, link: given.Link, sql: c.work.Proof.proved, from: given.Relation.From,
			snapshot: given.Snapshot, operands: map[*column]operand{}, totals: &totals{}}
		if c.views[side] = v; given.Link == nil {
			return nil
		}
		if given.Link.isEmbedded() {
			given.Link.Proof.adopt(c.work.Proof)
		}
		err := given.Link.Proof.prove(ctx, given.Link)
		v.sql = given.Link.Proof.proved
		return err
	})
	for _, side := range value.Sides {
		for _, note := range c.scenario.Sides[side].Relation.Notes {
			c.state("in the %s, %s", side, aboutSide(note, side))
		}
	}
	settleAll := func() error {
		for _, column := range slices.Concat(c.columns, c.parts) {
			c.settle(column)
		}
		return nil
	}
	for _, step := range []func() error{
		func() error { return c.bindFields(ctx, value.Source) },
		func() error { return c.bindFields(ctx, value.Target) },
		c.pair, c.bindReadings, c.bindMasked, c.bindIgnored,
		settleAll, c.bindRules, settleAll, // rules choose columns by kind, and "as JSON" changes the kind
		c.bindKey,
		func() error { return c.bindFilters(ctx) },
		func() error { return c.bindRowWaivers(ctx) },
	} {
		if err == nil {
			err = step()
		}
	}
	return err
}

// state records something that is in force.
func (c *Comparison) state(format string, arguments ...any) {
	c.InForce = append(c.InForce, fmt.Sprintf(format, arguments...))
}

// Run executes the nth check. Checks run one at a time.
func (c *Comparison) Run(ctx context.Context, check int) (finding Finding) {
	c.running = check
	err := Guard(func() (err error) {
		for _, guard := range c.guards {
			if err := guard(ctx); err != nil && !errors.Is(err, ErrDryRun) {
				return err
			}
		}
		finding, err = c.tasks[check](ctx)
		if moved := (*movedError)(nil); errors.As(err, &moved) && c.pin(ctx) {
			finding, err = c.tasks[check](ctx)
		}
		return err
	})
	for side, given := range c.scenario.Sides {
		if given.Relation.Unchanged != nil && !errors.Is(err, ErrDryRun) {
			if changed := given.Relation.Unchanged(ctx); changed != nil {
				err = fmt.Errorf("in the %s: %w", value.Side(side), changed)
			}
		}
	}
	if err == nil {
		return finding
	}
	finding = report.Unchecked(err)
	if !errors.Is(err, errNoColumn) && !errors.As(err, new(*movedError)) {
		finding.Message = c.scenario.Mask(finding.Message)
	}
	return finding
}

// movedError says that a side's rows changed between two queries.
type movedError struct{}

func (*movedError) Error() string {
	return `the rows changed while they were being compared; hold them still with "as of", or with a filter such as "is older than"`
}

// pin makes the sides that can travel in time stand still from now on, and reports whether any does.
func (c *Comparison) pin(ctx context.Context) (pinned bool) {
	for side, v := range c.views {
		given := &c.scenario.Sides[side]
		if !given.Pinnable || v.sql.Snapshot {
			continue
		}
		if traveler, ok := v.link.Session.(warehouses.TimeTraveler); ok {
			if now, err := traveler.Now(ctx); err == nil && traveler.AsOf(v.from, now) != "" {
				given.Pinnable, pinned = false, true
				v.from, v.totals = traveler.AsOf(v.from, now), &totals{}
				c.state("the %s was changing, so it was read as of %s UTC", v.side, value.OfTime(now))
			}
		}
	}
	clear(c.fingerprints)
	return pinned
}

// sidesWithRows lists the sides that have rows or a snapshot.
func (c *Comparison) sidesWithRows() []value.Side {
	return slices.DeleteFunc([]value.Side{value.Source, value.Target}, func(side value.Side) bool {
		return c.views[side].from == "" && c.views[side].snapshot == nil
	})
}

// need fails unless the scenario gives these sides.
func (c *Comparison) need(sides ...value.Side) error {
	for _, side := range sides {
		if !slices.Contains(c.sidesWithRows(), side) {
			return fmt.Errorf(`this step needs a %[1]s; add a step such as: Given the %[1]s table "orders"`, side)
		}
	}
	return nil
}

// needRows fails unless these sides have rows to read.
func (c *Comparison) needRows(sides ...value.Side) error {
	for _, side := range sides {
		if c.views[side].snapshot != nil {
			return fmt.Errorf("the %s is a snapshot, which holds no rows, so it cannot answer this step", side)
		}
	}
	return c.need(sides...)
}

var bothSides = value.Sides[:]

// unlessEmpty fails a finding that rests on a side with no rows.
func (c *Comparison) unlessEmpty(finding Finding, side value.Side, rows int64) Finding {
	if rows == 0 && !c.scenario.MayBeEmpty {
		finding.Status = Failed
		finding.Message = fmt.Sprintf(`the %s has no rows, which proves nothing; if that is expected, say "the tables may be empty"`, side)
	}
	return finding
}

// coveringAll accounts, in a step about all columns, for those that only one side has.
func (c *Comparison) coveringAll(finding Finding) Finding {
	if extra := c.alone(value.Target); len(extra) > 0 {
		addNote(&finding, "only in the target, so not compared: %s", listed(names(extra), maxDiscrepancies))
	}
	if missing := c.alone(value.Source); len(missing) > 0 {
		others := map[Status]string{Passed: "in the other columns, ", Failed: ""}[finding.Status]
		finding.Status = Failed
		addNote(&finding, `a column that was renamed is paired by "the columns are mapped:"`)
		finding.Message = fmt.Sprintf("the target lacks the %s %s; %s%s",
			strings.SplitN(counted(int64(len(missing)), "column"), " ", 2)[1], listed(names(missing), maxDiscrepancies), others, finding.Message)
	}
	return finding
}

// Rows gives a query for a side's filtered rows, and the session to run it on.
func (c *Comparison) Rows(side value.Side) (warehouses.Session, string, error) {
	if err := c.needRows(side); err != nil {
		return nil, "", err
	}
	v := c.views[side]
	var columns []string
	for _, f := range c.fields[side] {
		columns = append(columns, f.sql+" AS "+v.sql.Name(f.Name))
	}
	return v.link.Session, "SELECT " + strings.Join(columns, ", ") + strings.TrimPrefix(v.query(), "SELECT "), nil
}
