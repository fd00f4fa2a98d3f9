package stats

import (
	"context"
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/warehouses"
)

// nearbyQuantiles is how many thousandths to either side of a percentile are ranked.
const nearbyQuantiles = 3

// aroundEstimates is [aroundPercentiles] of one group, for an engine that cannot sort all its values. It
// ranks only those near the engine's estimate of each percentile, having counted that the true one is among them.
func (s *Side) aroundEstimates(ctx context.Context, of Subject, counts query.Select, statistics []Statistic) (query.Select, error) {
	var selects []query.Select
	for _, statistic := range statistics {
		fraction, _ := statistic.fraction()
		least, greatest, err := s.estimate(ctx, of, fraction)
		if err != nil {
			return query.Select{}, err
		}
		outputs := counts.Outputs()
		measured, rows := outputs[0].SQL, outputs[1].SQL
		sum := func(condition string) query.Expr {
			return query.Integer("COALESCE(SUM(CASE WHEN " + measured + " " + condition + " THEN " + rows + " END), 0)")
		}
		between := "BETWEEN " + least + " AND " + greatest
		sums, err := s.Link.One(ctx, counts.Over([]query.Expr{sum("IS NOT NULL"), sum("< " + least), sum(between)}))
		if err != nil {
			return query.Select{}, err
		}
		total, before, inside := sums[0].Int(), sums[1].Int(), sums[2].Int()
		if rank := fraction.Mul(decimal.NewFromInt(total - 1)); rank.IntPart() < before || rank.Ceil().IntPart() >= before+inside {
			return query.Select{}, fmt.Errorf("%w to sort the values, and its estimate of the %s is too far off to narrow them", warehouses.ErrOutOfResources, statistic)
		}
		nearby := counts.Over(outputs)
		nearby.Where = []string{measured + " " + between}
		selects = append(selects, aroundPercentiles(nearby, []Statistic{statistic}, &omitted{before: before, all: total - inside}))
	}
	return selects[0].Over(selects[0].Outputs(), selects[1:]...), nil
}

// omitted counts the rows that were left out before ranking: all, and those below the rest.
type omitted struct{ before, all int64 }

// estimate gives constants that probably enclose a percentile.
func (s *Side) estimate(ctx context.Context, of Subject, fraction decimal.Decimal) (least, greatest string, err error) {
	column, middle := s.Exprs([]*bind.Column{of.Column})[0], fraction.Shift(3).IntPart()
	quantile := func(thousandths int64) query.Expr {
		return query.Expr{SQL: s.Dialect.Quantile.Of(column.SQL, strconv.FormatInt(max(0, min(1000, thousandths)), 10)), Type: column.Type}
	}
	bounds, err := s.Aggregate(ctx, quantile(middle-nearbyQuantiles), quantile(middle+nearbyQuantiles+1))
	if err != nil {
		return "", "", err
	}
	least, greatest = s.Dialect.Constant(bounds[0].String(), column.Type), s.Dialect.Constant(bounds[1].String(), column.Type)
	if bounds[0].IsNull() || least == "" || greatest == "" {
		return "", "", fmt.Errorf("%w to sort the values", warehouses.ErrOutOfResources)
	}
	return least, greatest, nil
}
