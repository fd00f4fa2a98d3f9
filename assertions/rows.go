package assertions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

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

// rowCheck is a planned [RowsMatch].
type rowCheck struct {
	RowsMatch
	*Comparison
	// compared starts with the key, which is nil if rows are their own key.
	compared, key []*column
	notes         []string
	exportTo      string
}

func (check RowsMatch) plan(_ context.Context, c *Comparison) (task, error) {
	if err := c.needRows(bothSides...); err != nil {
		return nil, err
	}
	columns, err := c.compared(bothSides...)
	if err = cmp.Or(err, c.usable(c.key, bothSides...)); err != nil {
		return nil, err
	}
	r := &rowCheck{RowsMatch: check, Comparison: c}
	r.compared = slices.Concat(c.key, slices.DeleteFunc(columns, func(column *column) bool { return slices.Contains(c.key, column) }))
	for i, column := range r.compared {
		if check.Hashes {
			r.compared[i] = column.strictly(c.views)
		} else if c.key == nil && column.form.Rules.Tolerant() {
			return nil, errors.New(`a "within" rule needs a key to pair rows by; add a step such as: And the key "id"`)
		}
	}
	if c.key != nil {
		r.key = r.compared[:len(c.key)]
	}
	h, obstacles := hashingOf(r.compared, r.key, c.views)
	if obstacles == nil && c.countByFingerprint == nil && !c.scenario.InTarget {
		c.countByFingerprint = func(ctx context.Context) (*fingerprint, error) { return c.survey(ctx, c.views, h) }
	}
	return func(ctx context.Context) (Finding, error) { return r.run(ctx, h, obstacles) }, nil
}

func (r *rowCheck) run(ctx context.Context, h hashing, obstacles []*column) (finding Finding, err error) {
	views := r.views
	r.notes, r.exportTo = nil, ""
	if r.scenario.DifferencesPath != nil {
		if r.exportTo, err = r.scenario.DifferencesPath(r.running); err != nil {
			return Finding{}, err
		}
	}
	if r.scenario.InTarget && !views[value.Target].link.isEmbedded() && !inOneWarehouse(views) {
		if views[value.Source], err = r.stage(ctx, r.compared); err != nil {
			return Finding{}, err
		}
		h, obstacles = hashingOf(r.compared, r.key, views)
	}
	if obstacles != nil {
		r.notes = append(r.notes, "every row was fetched, since these engines cannot fingerprint "+listed(names(obstacles), maxCells))
		if views, err = r.fetchAll(ctx, views); err != nil {
			return Finding{}, err
		}
		if h, obstacles = hashingOf(r.compared, r.key, views); obstacles != nil {
			return Finding{}, fmt.Errorf("the embedded engine cannot hash %s; see parity doctor", listed(names(obstacles), maxCells))
		}
	}
	f, err := r.survey(ctx, views, h)
	if err != nil {
		return Finding{}, err
	}
	finding.Rows = &RowCounts{Source: f.total[value.Source].rows, Target: f.total[value.Target].rows, Columns: map[string]int64{}}
	if f.suspects() > 0 {
		if err := r.examine(ctx, views, h, f, &finding); err != nil {
			return Finding{}, err
		}
	}
	finding.Notes = append(finding.Notes, r.notes...)
	return r.coveringAll(r.unlessEmpty(r.judge(finding), value.Source, finding.Rows.Source)), nil
}

// fetchAll brings the rows of the sides that are elsewhere into the embedded engine.
func (r *rowCheck) fetchAll(ctx context.Context, views [2]*view) ([2]*view, error) {
	err := onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
		if !views[side].link.isEmbedded() {
			views[side], _, err = r.land(ctx, views[side], r.compared)
		}
		return err
	})
	return views, err
}

// judge words the counts, and holds them against the allowance.
func (r *rowCheck) judge(finding Finding) Finding {
	rows := finding.Rows
	var parts []string
	for i, n := range []int64{rows.Missing, rows.Extra, rows.Changed, rows.Waived} {
		if n > 0 {
			parts = append(parts, humanize.Comma(n)+" "+[]string{"missing", "extra", "changed", "waived"}[i])
		}
	}
	differing := rows.Missing + rows.Changed
	if !r.TargetMayBeAhead {
		differing += rows.Extra
	}
	allowed := r.Except.Bound(decimal.NewFromInt(rows.Source))
	finding.Status, finding.Message = Passed, fmt.Sprintf("all %s match", counted(rows.Source, "row"))
	if rows.Source == 1 {
		finding.Message = "the one row matches"
	}
	if parts != nil {
		finding.Message = fmt.Sprintf("%s (%s in the source, %s in the target)", strings.Join(parts, ", "), counted(rows.Source, "row"), humanize.Comma(rows.Target))
	}
	if parts != nil && !allowed.IsZero() {
		finding.Message += fmt.Sprintf("; %s may differ", allowed.Floor())
	}
	if decimal.NewFromInt(differing).GreaterThan(allowed) {
		finding.Status = Failed
	}
	if parts != nil && r.key == nil {
		addNote(&finding, `with no key, a changed row shows as one missing and one extra; to pair them, add: And the key "…"`)
	}
	return finding
}
