package assertions

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// provenByRanges counts a column's numbers in narrow ranges, which spares
// fetching each distinct one. It returns a summary only if that proves the
// largest gap in cumulative share to be within the tolerance.
func (check DistributionsMatch) provenByRanges(ctx context.Context, c *Comparison, of *column, counts [2]int64) (summary string, err error) {
	if !check.Within.Percent || !of.form.Type.Kind.IsNumber() || !c.views[value.Source].isPlain(of) || !c.views[value.Target].isPlain(of) {
		return "", nil
	}
	ranged, err := c.inRanges(ctx, of)
	if ranged == nil {
		return "", err
	}
	s, err := c.shift(ctx, c.views, ranged, counts, 0)
	if err != nil || s.sourceValues <= profile.MaxValues || counts[value.Target] == 0 {
		return "", err
	}
	// Between two edges the gap grows by at most a range's share, and an engine's
	// rounding may put a number into the range on either side of its own.
	gap, _ := s.widestGap.Float64()
	bound := 100 * (gap/float64(counts[value.Source])/float64(counts[value.Target]) + 3*s.largestShare) * (1 + 1e-9)
	if bound > value.OfDecimal(check.Within.Amount).Float() {
		return "", nil
	}
	return fmt.Sprintf("the largest gap in cumulative share is under %.3g%%", bound*1.005), nil
}

// inRanges gives a column that numbers the ranges in rising order, or nil if the numbers do not suit that.
func (c *Comparison) inRanges(ctx context.Context, of *column) (*column, error) {
	figures, err := c.bothFigures(ctx, of, []Statistic{Minimum, Maximum})
	if err != nil {
		return nil, err
	}
	least := min(figures[value.Source][Minimum].Float(), figures[value.Target][Minimum].Float())
	greatest := max(figures[value.Source][Maximum].Float(), figures[value.Target][Maximum].Float())
	// A range is far wider than the rounding of even a 32-bit float.
	size := max(math.Abs(least), math.Abs(greatest))
	width := max((greatest-least)/float64(2*Buckets), size/(1<<20))
	if ordinary := 1e-100 < width && width < 1e100; !ordinary {
		return nil, nil
	}
	ranged := &column{name: of.name, form: value.Form{Type: warehouses.Int64Type}}
	for _, v := range c.views {
		float := func(f float64) string {
			return v.sql.Constant(strconv.FormatFloat(f, 'e', -1, 64), warehouses.Float64Type)
		}
		// The offset keeps a tiny number from underflowing, which some engines refuse.
		floor := warehouses.Template("FLOOR(($1 + $2) / $3)").Of(v.sql.Cast(v.operands[of].SQL, warehouses.Float64Type), float(2*size), float(width))
		if v.operands[ranged] = (operand{expr: count(v.sql.Cast(floor, warehouses.Int64Type)), holds: warehouses.Int64Type}); floor == "" {
			return nil, nil
		}
	}
	return ranged, nil
}
