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
	"github.com/parity/parity/warehouses"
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
		c.countByFingerprint = func(ctx context.Context) (*fingerprint, error) { return c.scan(ctx, c.views, h, Buckets) }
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
	f, err := r.scan(ctx, views, h, Buckets)
	if err != nil {
		return Finding{}, err
	}
	finding.Rows = &RowCounts{Source: f.total[value.Source].rows, Target: f.total[value.Target].rows, Columns: map[string]int64{}}
	if len(f.unequal) > 0 {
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

// sieveFrom is the number of rows above which sifting by hash is quicker than pairing them all.
const sieveFrom = 10_000

// examine narrows the unequal buckets, fetches what is left, and gives the verdict on it.
func (r *rowCheck) examine(ctx context.Context, views [2]*view, h hashing, f *fingerprint, finding *Finding) (err error) {
	s := newSieve(f.narrow(views), h, r.compared, r.key)
	embedded := views[value.Source].link.isEmbedded() && views[value.Target].link.isEmbedded()
	sifted := f.isDense() && (embedded && f.suspects() > sieveFrom || !embedded && inOneWarehouse(views) || s.tolerant != nil && f.suspects() > sieveFrom)
	narrowed := f
	if !sifted {
		narrowed, err = r.refine(ctx, views, h, f)
	} else if inOneWarehouse(views) || r.roomFor(views, f) == nil {
		narrowed, err = r.sift(ctx, s, f)
	}
	if err != nil || narrowed.suspects() == 0 {
		return err
	}
	if err := r.roomFor(views, narrowed); err != nil {
		return fmt.Errorf("the source has %s and the target %s, and %s of %s fingerprints are unequal. To say which rows differ, %w",
			counted(f.total[value.Source].rows, "row"), humanize.Comma(f.total[value.Target].rows),
			humanize.Comma(int64(len(f.unequal))), humanize.Comma(int64(f.filled)), err)
	}
	fetched, err := r.fetch(ctx, narrowed.narrow(views), h, narrowed.suspect)
	if err != nil {
		return err
	}
	candidates := fetched
	if (!sifted || narrowed == f) && narrowed.suspects() > sieveFrom {
		local, _ := hashingOf(r.compared, r.key, fetched)
		left, err := r.sift(ctx, newSieve(fetched, local, r.compared, r.key), narrowed)
		if err != nil {
			return err
		}
		candidates = left.narrow(fetched)
	}
	v := &verdict{rowCheck: r, views: candidates, background: fetched}
	for side, original := range views {
		if original.link.isEmbedded() && (sifted || narrowed.suspects() < backgroundRows) {
			v.background[side] = original
		}
	}
	return v.give(ctx, finding)
}

func (r *rowCheck) roomFor(views [2]*view, f *fingerprint) error {
	for side, v := range views {
		if err := v.link.roomFor(f.suspect[side].rows); err != nil {
			return err
		}
	}
	return nil
}

// fetch copies the suspect rows, and holds them against what the fingerprints said of them.
func (r *rowCheck) fetch(ctx context.Context, views [2]*view, h hashing, expected [2]tally) (fetched [2]*view, err error) {
	err = onBoth(ctx, func(ctx context.Context, side value.Side) (err error) {
		v, hash := views[side], []expr(nil)
		if v.mayMove() {
			hash = []expr{count(h.row[side])}
		}
		if fetched[side], hash, err = r.land(ctx, v, r.compared, hash...); err != nil {
			return err
		}
		sum := "0"
		if v.mayMove() {
			sum = fetched[side].sql.Sum(hash[0])
		}
		row, err := r.work.one(ctx, fetched[side].query("COUNT(*)", sum), []warehouses.Type{warehouses.Int64Type, warehouses.SumType})
		if err != nil {
			return err
		}
		got, err := tallyOf(row[0], row[1])
		if err == nil && (got.rows != expected[side].rows || v.mayMove() && got != expected[side]) {
			err = &movedError{}
		}
		return err
	})
	return fetched, err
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
		finding.note(`with no key, a changed row shows as one missing and one extra; to pair them, add: And the key "…"`)
	}
	return finding
}
