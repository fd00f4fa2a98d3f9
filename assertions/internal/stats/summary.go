package stats

import (
	"math"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// summary is the definition of every statistic, computed exactly from a
// column's distinct values in sorted order.
type summary struct {
	of   Subject
	side value.Side

	nulls, count, distinct int64
	least, greatest        value.Value
	unreadable             value.Value

	moments      bool
	sum, squares decimal.Decimal
	// inexact adds up the sizes of the floats that are not exactly the decimals that they stand for.
	inexact   float64
	nonFinite float64 // the sum of the NaNs and infinities

	totalLength, shortest, longest int64
	percentiles                    map[Statistic]*percentile
}

// percentile is a rank, and the two values that it lies between.
type percentile struct {
	rank       decimal.Decimal
	neighbours [2]value.Value
}

func newSummary(of Subject, side value.Side, statistics []Statistic) *summary {
	s := &summary{of: of, side: side, shortest: math.MaxInt64, percentiles: map[Statistic]*percentile{}}
	for _, statistic := range statistics {
		s.moments = s.moments || statistic.isMoment()
		if statistic.IsPercentile() {
			s.percentiles[statistic] = &percentile{}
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
		for statistic, p := range s.percentiles {
			fraction, _ := statistic.fraction()
			p.rank = fraction.Mul(decimal.NewFromInt(total - 1))
		}
	}
	if kind := s.of.Form.Type.Kind; v.Class != value.ClassOf(kind) && kind < warehouses.JSON || v.Class == value.Unreadable {
		s.unreadable = v
	}
	length := int64(v.Length())
	s.count, s.distinct, s.greatest = s.count+n, s.distinct+1, v
	s.totalLength, s.shortest, s.longest = s.totalLength+n*length, min(s.shortest, length), max(s.longest, length)
	if s.moments {
		s.addToMoments(v, n)
	}
	for _, p := range s.percentiles {
		below := p.rank.IntPart()
		for i, rank := range []int64{below, min(below+1, total-1)} {
			if before <= rank && rank < before+n {
				p.neighbours[i] = v
			}
		}
	}
}

func (s *summary) addToMoments(v value.Value, n int64) {
	if bind.IsFloat32(s.of.Fields[s.side].Kind()) && !s.of.normalisedSum {
		v = v.Widened() // as an engine adds it
	}
	exact, finite := v.Magnitude()
	if !finite {
		s.nonFinite += v.Float()
		return
	}
	times := exact.Mul(decimal.NewFromInt(n))
	s.sum, s.squares = s.sum.Add(times), s.squares.Add(times.Mul(exact))
	if s.of.Form.Type.Kind == warehouses.Float {
		if size := math.Abs(v.Float()); !exact.IsInteger() || size > 1<<53 {
			s.inexact = min(s.inexact+float64(n)*size, math.MaxFloat64)
		}
	}
}

func (s *summary) figure(statistic Statistic) Figure {
	counts := map[Statistic]int64{Count: s.count, NullCount: s.nulls, DistinctCount: s.distinct,
		TotalLength: s.totalLength, MinimumLength: s.shortest, MaximumLength: s.longest}
	switch {
	case !s.unreadable.IsNull():
		// No figure stands while a value is unreadable: it would be dropped silently.
		return Figure{Value: value.Form{}.Normalise(value.OfUnreadable(s.unreadable.String()), s.side, value.Reading{})}
	case statistic.IsCount(), statistic.IsLength() && s.count > 0:
		return Figure{Value: value.OfInt(counts[statistic])}
	case s.count == 0, statistic == Deviation && s.count == 1:
		return Figure{}
	case statistic == Minimum:
		return Figure{Value: s.least}
	case statistic == Maximum:
		return Figure{Value: s.greatest}
	case statistic.IsPercentile():
		return Figure{Value: s.percentiles[statistic].interpolate()}
	case s.nonFinite != 0 && statistic == Deviation:
		return Figure{Value: value.OfFloat(math.NaN(), 64)}
	case s.nonFinite != 0:
		return Figure{Value: value.OfFloat(s.nonFinite, 64)}
	case statistic == Deviation:
		return s.deviation()
	}
	// A float stands here for its shortest decimal, which an engine's sum does not use.
	return sumOrAverage(statistic, value.OfDecimal(s.sum), roundoff*s.inexact, s.count)
}

func (s *summary) deviation() Figure {
	const bits, digits = 256, 50
	n := decimal.NewFromInt(s.count)
	variance := new(big.Rat).Quo(n.Mul(s.squares).Sub(s.sum.Mul(s.sum)).Rat(), n.Mul(decimal.NewFromInt(s.count-1)).Rat())
	root := new(big.Float).SetPrec(bits).SetRat(variance)
	figure := Figure{Value: value.OfDecimal(decimal.RequireFromString(root.Sqrt(root).Text('e', digits)))}
	if s.of.Form.Type.Kind == warehouses.Float {
		figure.slack = 2 * roundoff * max(math.Abs(s.least.Float()), math.Abs(s.greatest.Float()))
	}
	return figure
}

func (p percentile) interpolate() value.Value {
	low, lowFinite := p.neighbours[0].Magnitude()
	high, highFinite := p.neighbours[1].Magnitude()
	switch weight := p.rank.Sub(p.rank.Floor()); {
	case weight.IsZero() || !lowFinite:
		return p.neighbours[0]
	case !highFinite:
		return p.neighbours[1]
	default:
		return p.neighbours[0].WithMagnitude(low.Add(high.Sub(low).Mul(weight)))
	}
}
