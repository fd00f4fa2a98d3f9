package assertions

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/explain"
	"github.com/parity/parity/assertions/internal/partition"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
)

// RowsMatch compares the rows cell by cell, by key.
type RowsMatch struct {
	// Except is how many rows may differ.
	Except Tolerance
	// TargetMayBeAhead allows any number of extra rows.
	TargetMayBeAhead bool
	// Hashes applies no rules, and shows keys and no values.
	Hashes bool
}

func (check RowsMatch) plan(_ context.Context, p *plan, number int) (task, error) {
	if p.sides.HaveSnapshot() {
		return func(ctx context.Context) (Finding, error) { return check.againstSnapshot(ctx, p) }, p.Need(bothSides...)
	}
	columns, err := check.columns(p)
	if err != nil {
		return nil, err
	}
	diff := rowdiff.Diff{Binding: p.Binding, Log: p.log, Tables: p.Tables, Columns: columns, Fails: check.fails}
	if p.Key != nil {
		diff.Key = columns[:len(p.Key)]
	}
	stored := map[*bind.Column]*bind.Column{}
	for _, c := range columns {
		stored[c] = c.AsStored()
		if stored[c] != c && (p.Scenario.DifferencesPath != nil || p.Scenario.Repair) {
			diff.Carried = append(diff.Carried, stored[c])
		}
	}
	comparison := &partition.Comparison{Diff: diff, Scheme: p.scheme, Earlier: p.earlier(number), Evidence: &p.evidence}
	followUp := check.planFollowUp(comparison, stored)
	if p.firstRowCheck == nil && !p.Scenario.InTarget {
		p.firstRowCheck = comparison
	}
	return func(ctx context.Context) (Finding, error) {
		result, err := comparison.Run(ctx)
		if err != nil {
			return Finding{}, err
		}
		result, followedUp, err := followUp.run(ctx, result)
		if err != nil {
			return Finding{}, err
		}
		p.proved[number] = result.Entry
		rows, held := check.judge(result.Result)
		if p.scheme.Column != nil || comparison.Earlier != nil {
			rows.Partitions = &result.Partitions
		}
		rows.Keyed, rows.FollowUp = p.Key != nil, followedUp
		if result.Pairs != nil && result.Pairs.Counts.Any() {
			explainer := explain.Explainer{Pairs: result.Pairs, Keyed: rows.Keyed, KeysOnly: check.Hashes}
			err = explainer.Explain(ctx, &rows)
			if err == nil && p.Scenario.DifferencesPath != nil {
				rows.ExportedTo, err = p.Scenario.DifferencesPath(number)
			}
			if err == nil && rows.ExportedTo != "" {
				err = explainer.Export(ctx, rows.ExportedTo, stored)
			}
		}
		return p.coveringAll(p.restingOn(value.Source, rows.Totals[value.Source], findings.Of(rows, held))), err
	}, nil
}

// columns gives the columns to compare, the key first.
func (check RowsMatch) columns(p *plan) ([]*bind.Column, error) {
	if err := p.NeedRows(bothSides...); err != nil {
		return nil, err
	}
	columns, err := p.Compared(bothSides...)
	if err = cmp.Or(err, p.Usable(p.Key, bothSides...)); err != nil {
		return nil, err
	}
	columns = slices.Concat(p.Key, slices.DeleteFunc(columns, func(c *bind.Column) bool { return slices.Contains(p.Key, c) }))
	for i, c := range columns {
		if check.Hashes {
			columns[i] = c.Strictly()
		} else if p.Key == nil && c.Form.Rules.Tolerant() {
			return nil, errors.New(`a "within" rule needs a key to pair rows by; add a step such as: And the key "id"`)
		}
	}
	return columns, nil
}

func (check RowsMatch) allowed(sourceRows int64) int64 {
	return decimal.Min(check.Except.Bound(decimal.NewFromInt(sourceRows)), decimal.NewFromInt(math.MaxInt64)).IntPart()
}

func (check RowsMatch) fails(counts findings.Counts, sourceRows int64) bool {
	differing := counts.Missing + counts.Changed
	if !check.TargetMayBeAhead {
		differing += counts.Extra
	}
	return differing > check.allowed(sourceRows)
}

func (check RowsMatch) judge(result rowdiff.Result) (rows findings.Rows, held bool) {
	sourceRows := result.Totals[value.Source]
	rows = findings.Rows{Totals: result.Totals, Counts: result.Counts, Sample: result.Sample, Allowed: check.allowed(sourceRows), Unhashable: bind.Names(result.Unhashable)}
	return rows, result.Sample == nil && !check.fails(result.Counts, sourceRows)
}
