package assertions

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// summary is the definition of every statistic, computed exactly from a
// column's distinct values in sorted order.
type summary struct {
	column *column
	side   value.Side

	nulls, count, distinct int64
	least, greatest        value.Value
	unreadable             value.Value

	moments                bool
	sum, squares, absolute decimal.Decimal
	nonFinite              float64 // the sum of the NaNs and infinities

	totalLength, shortest, longest int64
	// neighbours are the two values that each percentile lies between.
	neighbours map[Statistic]*[2]value.Value
	ranks      map[Statistic]decimal.Decimal
}

func newSummary(c *column, side value.Side, statistics []Statistic) *summary {
	s := &summary{column: c, side: side, shortest: math.MaxInt64, neighbours: map[Statistic]*[2]value.Value{}, ranks: map[Statistic]decimal.Decimal{}}
	for _, statistic := range statistics {
		s.moments = s.moments || statistic.isMoment()
		if statistic.isPercentile() {
			s.neighbours[statistic] = &[2]value.Value{}
		}
	}
	return s
}

// add takes a value that occurs n times, after `before` of the `total` values that are not NULL.
func (s *summary) add(v value.Value, n, before, total int64) {
	if v.IsNull() {
		s.nulls += n
		return
	}
	if s.count == 0 {
		s.least = v
		for statistic := range s.neighbours {
			fraction, _ := statistic.fraction()
			s.ranks[statistic] = fraction.Mul(decimal.NewFromInt(total - 1))
		}
	}
	if v.Class != classOf[family(s.column.form.Type.Kind)] && s.column.form.Type.Kind < warehouses.JSON || v.Class == value.Unreadable {
		s.unreadable = v
	}
	length := int64(v.Length())
	s.count, s.distinct, s.greatest = s.count+n, s.distinct+1, v
	s.totalLength, s.shortest, s.longest = s.totalLength+n*length, min(s.shortest, length), max(s.longest, length)
	if exact, finite := v.Magnitude(); s.moments && finite {
		if isFloat32(s.column.fields[s.side].kind()) && !s.column.addedInGo {
			exact, _ = v.Widened().Magnitude() // as an engine adds it
		}
		times := exact.Mul(decimal.NewFromInt(n))
		s.sum, s.absolute, s.squares = s.sum.Add(times), s.absolute.Add(times.Abs()), s.squares.Add(times.Mul(exact))
	} else if s.moments {
		s.nonFinite += v.Float()
	}
	for statistic, neighbours := range s.neighbours {
		below := s.ranks[statistic].IntPart()
		for i, rank := range []int64{below, min(below+1, total-1)} {
			if before <= rank && rank < before+n {
				neighbours[i] = v
			}
		}
	}
}

func (s *summary) figure(statistic Statistic) figure {
	counts := map[Statistic]int64{Count: s.count, NullCount: s.nulls, DistinctCount: s.distinct,
		TotalLength: s.totalLength, MinimumLength: s.shortest, MaximumLength: s.longest}
	switch {
	case !s.unreadable.IsNull():
		// No figure stands while a value is unreadable: it would be dropped silently.
		return figure{Value: value.Form{}.Normalise(value.OfUnreadable(s.unreadable.String()), s.side, value.Reading{})}
	case statistic.isCount(), statistic.isLength() && s.count > 0:
		return figure{Value: value.OfInt(counts[statistic])}
	case s.count == 0, statistic == Deviation && s.count == 1:
		return figure{}
	case statistic == Minimum:
		return figure{Value: s.least}
	case statistic == Maximum:
		return figure{Value: s.greatest}
	case statistic.isPercentile():
		return figure{Value: interpolate(*s.neighbours[statistic], s.ranks[statistic])}
	case s.nonFinite != 0 && statistic == Deviation:
		return figure{Value: value.OfFloat(math.NaN(), 64)}
	case s.nonFinite != 0:
		return figure{Value: value.OfFloat(s.nonFinite, 64)}
	}
	// A float stands here for its shortest decimal, which an engine's sum does not use.
	var relative float64
	if s.column.form.Type.Kind == warehouses.Float {
		relative = roundoff
	}
	if statistic == Deviation {
		return figure{s.deviation(), 2 * relative * max(math.Abs(s.least.Float()), math.Abs(s.greatest.Float()))}
	}
	return sumOrAverage(statistic, value.OfDecimal(s.sum), relative*min(value.OfDecimal(s.absolute).Float(), math.MaxFloat64), s.count)
}

func (s *summary) deviation() value.Value {
	const bits, digits = 256, 50
	n := decimal.NewFromInt(s.count)
	variance := new(big.Rat).Quo(n.Mul(s.squares).Sub(s.sum.Mul(s.sum)).Rat(), n.Mul(decimal.NewFromInt(s.count-1)).Rat())
	root := new(big.Float).SetPrec(bits).SetRat(variance)
	return value.OfDecimal(decimal.RequireFromString(root.Sqrt(root).Text('e', digits)))
}

func interpolate(neighbours [2]value.Value, rank decimal.Decimal) value.Value {
	low, lowFinite := neighbours[0].Magnitude()
	high, highFinite := neighbours[1].Magnitude()
	switch weight := rank.Sub(rank.Floor()); {
	case weight.IsZero() || !lowFinite:
		return neighbours[0]
	case !highFinite:
		return neighbours[1]
	default:
		return neighbours[0].WithMagnitude(low.Add(high.Sub(low).Mul(weight)))
	}
}

// summaries streams a summary of a column for each group. For percentiles
// alone, the engine sends only the values around them.
func (c *Comparison) summaries(ctx context.Context, v *view, by []*column, of *column, statistics []Statistic) (groups, error) {
	columns := append(slices.Clone(by), of)
	from, exprs := v.grouping(columns, countRows)
	ranked := v.arePlain(columns) && !slices.ContainsFunc(statistics, func(s Statistic) bool { return !s.isPercentile() }) &&
		(of.form.Type.Kind != warehouses.Float || v.sql.Finite != "")
	var window func(*view, []expr) []expr
	if ranked {
		from, exprs = v.aroundPercentiles(from, exprs, statistics)
	} else {
		window = func(landed *view, aggregates []expr) []expr {
			partition := each(len(by), func(i int) string { return landed.sortable(by[i]) })
			return []expr{count(fmt.Sprintf("CAST(SUM(CASE WHEN %s IS NOT NULL THEN %s END) OVER (%s) AS BIGINT)",
				landed.sortable(of), aggregates[0].SQL, warehouses.Template("PARTITION BY $1").Of(partition)))}
		}
	}
	stream, err := c.sorted(ctx, v, columns, from, exprs, window)
	return func(yield func(group, error) bool) {
		var current *group
		for g, err := range merged(stream) {
			if err != nil {
				yield(group{}, err)
				return
			}
			if current != nil && compareRows(current.normal, g.normal[:len(by)]) != 0 {
				if !yield(*current, nil) {
					return
				}
				current = nil
			}
			if current == nil {
				current = &group{normal: g.normal[:len(by)], shown: g.shown, summary: newSummary(of, v.side, statistics)}
			}
			n, before := g.aggregates[0].Int(), current.summary.count
			if ranked {
				before = g.aggregates[2].Int() - n
			}
			current.summary.add(g.normal[len(by)], n, before, g.aggregates[1].Int())
		}
		if current != nil {
			yield(*current, nil)
		}
	}, err
}

// aroundPercentiles narrows grouped values, whose last is the one measured, to
// those next to a percentile. Each comes with its rows, its group's, and the running total.
func (v *view) aroundPercentiles(from string, exprs []expr, statistics []Statistic) (string, []expr) {
	last := len(exprs) - 2
	named := func(i int) string { return numbered("parity_out_", i) }
	measured, rows := named(last), named(last+1)
	inner := sqlOf(exprs)
	partition := warehouses.Template("PARTITION BY $1").Of(each(last, func(i int) string {
		if exprs[i].Type.Kind == warehouses.Float { // some engines cannot partition by one
			i, inner = len(inner), append(inner, cmp.Or(v.sql.Print(exprs[i]), inner[i]))
		}
		return named(i)
	}))
	order := measured
	if t := exprs[last].Type; t.Kind == warehouses.Float {
		// Some engines sort NaN first.
		order = fmt.Sprintf("CASE WHEN %s OR %s < 0 THEN 0 WHEN %[2]s = %s THEN 1 ELSE 2 END, %[2]s", v.sql.Finite.Of(measured), measured, v.sql.Constant("Infinity", t))
	}
	counted := "CASE WHEN " + measured + " IS NULL THEN 0 ELSE " + rows + " END"
	items := append(strings.Split(each(last+2, named), ", "),
		v.sql.Cast(fmt.Sprintf("SUM(%s) OVER (%s)", counted, partition), warehouses.Int64Type),
		v.sql.Cast(fmt.Sprintf("SUM(%s) OVER (%s ORDER BY %s ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", counted, partition, order), warehouses.Int64Type))
	near := []string{alias(last) + " IS NULL"}
	for _, s := range statistics {
		fraction, _ := s.fraction()
		rank := fmt.Sprintf("%s * %s", v.sql.Cast(alias(last+2), warehouses.Float64Type), v.sql.Constant(fraction.String(), warehouses.Float64Type))
		reached := v.sql.Cast(alias(last+3), warehouses.Float64Type) // Hive refuses to compare a BIGINT with a float
		near = append(near, fmt.Sprintf("%s >= %s - 2 AND %[1]s - %[3]s <= %[2]s + 2", reached, rank, alias(last+1)))
	}
	kept := append(slices.Clone(exprs[:last+1]), count(alias(last+1)), count(alias(last+2)), count(alias(last+3)))
	return subquery(selectList(items)+subquery(outputs(inner)+from)) + " WHERE " + strings.Join(near, " OR "), kept
}
