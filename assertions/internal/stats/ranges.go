package stats

import (
	"context"
	"math"
	"strconv"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// proveByRanges counts a column's numbers in narrow ranges, which spares fetching each
// distinct one. That can prove the largest gap in cumulative share to be within the tolerance.
func (d Distribution) proveByRanges(ctx context.Context) (found findings.Distribution, proved bool, err error) {
	if !d.Within.Percent || !d.Column.Form.Type.Kind.IsNumber() || !bind.ArePlain(d.Sides.tables(), d.Column) {
		return found, false, nil
	}
	ranged, err := d.inRanges(ctx)
	if ranged == nil {
		return found, false, err
	}
	s, err := d.shift(ctx, d.Sides, ranged, 0)
	if err != nil || s.sourceValues <= profile.MaxValues || d.Rows[value.Target] == 0 {
		return found, false, err
	}
	// Between two edges the gap grows by at most a range's share, and an engine's
	// rounding may put a number into the range on either side of its own.
	gap, _ := s.widestGap.Float64()
	bound := (gap/float64(d.Rows[value.Source])/float64(d.Rows[value.Target]) + 3*s.largestShare) * (1 + 1e-9)
	found = findings.Distribution{Column: d.Column.Name, Measure: findings.CumulativeGapBound, Share: bound}
	return found, 100*bound <= value.OfDecimal(d.Within.Amount).Float(), nil
}

// inRanges gives a column that numbers the ranges in rising order, or nil if the numbers do not suit that.
func (d Distribution) inRanges(ctx context.Context) (*bind.Column, error) {
	figures, err := d.Sides.Figures(ctx, Subject{Column: d.Column}, Minimum, Maximum)
	if err != nil {
		return nil, err
	}
	least := min(figures[value.Source][Minimum].Float(), figures[value.Target][Minimum].Float())
	greatest := max(figures[value.Source][Maximum].Float(), figures[value.Target][Maximum].Float())
	// A range is far wider than the rounding of even a 32-bit float.
	size := max(math.Abs(least), math.Abs(greatest))
	width := max((greatest-least)/(2*rowdiff.DefaultBuckets), size/(1<<20))
	if ordinary := 1e-100 < width && width < 1e100; !ordinary {
		return nil, nil
	}
	var numbers [2]query.Expr
	for side, measured := range d.Sides {
		dialect := measured.Dialect
		float := func(f float64) string {
			return dialect.Constant(strconv.FormatFloat(f, 'e', -1, 64), warehouses.Float64Type)
		}
		// The offset keeps a tiny number from underflowing, which some engines refuse.
		floor := warehouses.Template("FLOOR(($1 + $2) / $3)").Of(dialect.Cast(measured.Operand(d.Column).SQL, warehouses.Float64Type), float(2*size), float(width))
		if floor == "" {
			return nil, nil
		}
		numbers[side] = query.Integer(dialect.Cast(floor, warehouses.Int64Type))
	}
	return bind.Derive(d.Column.Name, numbers), nil
}
