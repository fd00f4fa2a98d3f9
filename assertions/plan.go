package assertions

import (
	"context"
	"errors"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/partition"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/assertions/internal/stats"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/ledger"
	"github.com/parity/parity/internal/value"
)

// Check is one expectation.
type Check interface {
	// plan resolves names and asks for shared scans, before any check runs. The number is the check's place in its scenario.
	plan(ctx context.Context, p *plan, number int) (task, error)
}

type task func(context.Context) (Finding, error)

var bothSides = value.Sides[:]

// plan is what a scenario's checks share.
type plan struct {
	*bind.Binding
	sides  stats.Sides
	log    *rowdiff.Log
	scheme partition.Scheme
	// firstRowCheck is set when one will count both sides anyway.
	firstRowCheck *partition.Comparison

	begun    bool
	evidence partition.Evidence
	// proved holds, by check, what the ledger should record.
	proved map[int]ledger.Entry
}

func newPlan(binding *bind.Binding, log *rowdiff.Log) (*plan, error) {
	if binding.Scenario.CheckEveryDays > 0 && binding.Scenario.Partitioning.List == "" {
		return nil, errors.New(`the table has no partitions to check in turn; add a step such as: And the table is partitioned by the day of "created_at"`)
	}
	scheme, err := partition.NewScheme(binding, binding.Scenario.Partitioning, binding.Given()...)
	return &plan{Binding: binding, sides: stats.NewSides(binding.Tables, binding.Work), log: log, scheme: scheme, proved: map[int]ledger.Entry{}}, err
}

// begin does, once, what must come before any scan: it takes the ledger's evidence, and runs the guards.
func (p *plan) begin(ctx context.Context) (err error) {
	if p.begun {
		return nil
	}
	if p.Scenario.Ledger != nil {
		if p.evidence, err = partition.TakeEvidence(ctx, p.Binding, p.scheme); err != nil {
			return err
		}
	}
	for _, guard := range p.Guards {
		rows, err := guard.Rows.Count(ctx)
		if rows > 0 {
			return guard.Err
		}
		if err != nil && !errors.Is(err, query.ErrDryRun) {
			return err
		}
	}
	p.begun = true
	return nil
}

// restingOn fails a finding that rests on a side with no rows.
func (p *plan) restingOn(side value.Side, rows int64, finding Finding) Finding {
	if rows == 0 && !p.Scenario.MayBeEmpty {
		finding.Status, finding.Empty = findings.Failed, &side
	}
	return finding
}

// coveringAll accounts, in a check of all columns, for those that only one side has.
func (p *plan) coveringAll(finding Finding) Finding {
	finding.OnlyIn = [2][]string{bind.Names(p.Alone(value.Source)), bind.Names(p.Alone(value.Target))}
	if len(finding.OnlyIn[value.Source]) > 0 {
		finding.Status = findings.Failed
	}
	return finding
}

// columnCheck looks into the columns that one shared scan does not prove to hold the same values on both sides.
type columnCheck struct {
	*plan
	columns   []*bind.Column
	checksums []stats.Checksums
	all       bool
}

// ofColumns plans a check of the columns of a list, or with no list of all.
func (p *plan) ofColumns(list string) (check columnCheck, err error) {
	check = columnCheck{plan: p, all: list == ""}
	check.columns, err = p.Find(list, bothSides...)
	if err == nil && check.all {
		check.columns, err = p.Compared(bothSides...)
	}
	if err != nil {
		return check, err
	}
	for _, c := range check.columns {
		check.checksums = append(check.checksums, p.sides.WantChecksums(c))
	}
	return check, nil
}

// examine calls look for each column that may differ, with both sides' rows, and then conclude.
func (c columnCheck) examine(ctx context.Context, look func(*bind.Column, [2]int64) error, conclude func() Finding) (Finding, error) {
	rows, err := c.sides.Rows(ctx)
	if err != nil {
		return Finding{}, err
	}
	for i, column := range c.columns {
		same, err := c.sides.ProveSame(ctx, c.checksums[i])
		if err == nil && !same {
			err = look(column, rows)
		}
		if err != nil {
			return Finding{}, err
		}
	}
	finding := c.restingOn(value.Source, rows[value.Source], conclude())
	if c.all {
		return c.coveringAll(finding), nil
	}
	return finding, nil
}
