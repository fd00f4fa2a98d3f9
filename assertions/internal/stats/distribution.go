package stats

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/assertions/internal/rowdiff"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
)

// Distribution is a comparison of how often each value of a column occurs.
type Distribution struct {
	Sides  Sides
	Column *bind.Column
	Within findings.Tolerance
	// Rows are both sides' rows.
	Rows [2]int64
}

// Compare walks every value of both sides, unless there are many and a shortcut settles it.
func (d Distribution) Compare(ctx context.Context) (found findings.Distribution, matches bool, err error) {
	buckets, err := d.fingerprintMany(ctx)
	if err != nil {
		return found, false, err
	}
	if buckets != nil && !buckets.IsDense() {
		tables, tallies := buckets.Suspects()
		s, err := d.shift(ctx, NewSides(tables, d.Sides[0].work), d.Column, d.Rows[value.Source]-tallies[value.Source].Rows)
		// The gap in cumulative share is at most the total variation.
		if found, matches = s.judge(); err != nil || matches || !d.Within.Percent || !s.ordered {
			return found, matches, err
		}
	}
	if buckets != nil {
		if found, matches, err = d.proveByRanges(ctx); matches || err != nil {
			return found, matches, err
		}
	}
	s, err := d.shift(ctx, d.Sides, d.Column, 0)
	found, matches = s.judge()
	return found, matches, err
}

// fingerprintMany fingerprints the column's values. It gives nil if they are few, or cannot be hashed.
func (d Distribution) fingerprintMany(ctx context.Context) (*rowdiff.Buckets, error) {
	if d.Sides.HaveSnapshot() || d.Rows[value.Source] <= rowdiff.DefaultBuckets {
		return nil, nil
	}
	h := rowdiff.NewHashing([]*bind.Column{d.Column}, nil, d.Sides.tables())
	if h.Unhashable != nil {
		return nil, nil
	}
	buckets, err := rowdiff.Scan(ctx, d.Sides.tables(), h, rowdiff.DefaultBuckets)
	if err != nil || buckets.Filled <= rowdiff.DefaultBuckets/2 {
		return nil, err
	}
	return buckets, nil
}

// shift measures how one column's values moved. Shares are kept as exact
// multiples of 1/(source rows × target rows).
type shift struct {
	Distribution
	ordered bool
	partial bool // values that occur equally often were left out

	seen           [2]int64
	sourceValues   int64
	differing      int64
	largest        int64
	largestShare   float64 // of one side's rows, that has one value other than NULL
	variation      big.Int // twice the total variation
	gap, widestGap big.Int

	// movers are the values that moved most, of all the values that were seen.
	movers    []bar
	values    int64
	histogram histogram
}

// shift walks both sides' frequencies. equalRows is the rows of each side that the sides leave out.
func (d Distribution) shift(ctx context.Context, sides Sides, of *bind.Column, equalRows int64) (*shift, error) {
	class := value.ClassOf(of.Form.Type.Kind)
	s := &shift{Distribution: d, partial: equalRows > 0, ordered: class == value.Number || class == value.Instant || class == value.Clock}
	s.seen = [2]int64{equalRows, equalRows}
	s.variation.Abs(s.shareGap(s.seen))
	err := sides.Frequencies(ctx, []*bind.Column{of}, s.add)
	if err == nil && s.seen != d.Rows {
		err = query.ErrMoved
	}
	return s, err
}

func (s *shift) shareGap(rows [2]int64) *big.Int {
	source := new(big.Int).Mul(big.NewInt(rows[value.Source]), big.NewInt(s.Rows[value.Target]))
	return source.Sub(source, new(big.Int).Mul(big.NewInt(rows[value.Target]), big.NewInt(s.Rows[value.Source])))
}

func (s *shift) shares(rows [2]int64) [2]float64 {
	return [2]float64{float64(rows[0]) / float64(max(1, s.Rows[0])), float64(rows[1]) / float64(max(1, s.Rows[1]))}
}

func (s *shift) movement(b bar) float64 {
	shares := s.shares(b.rows)
	// The second term ranks values whose share stayed while their count did not.
	return math.Abs(shares[0]-shares[1]) + 1e-18*math.Abs(float64(b.rows[0]-b.rows[1]))
}

func (s *shift) add(pair Pair) {
	rows, shown := pair.Rows(), pair.Either().Shown[0]
	gap := s.shareGap(rows)
	s.gap.Add(&s.gap, gap)
	if s.gap.CmpAbs(&s.widestGap) > 0 {
		s.widestGap.Abs(&s.gap)
	}
	s.variation.Add(&s.variation, gap.Abs(gap))
	if difference := rows[value.Source] - rows[value.Target]; difference != 0 {
		s.differing, s.largest = s.differing+1, max(s.largest, difference, -difference)
	}
	if shares := s.shares(rows); !pair.Either().Normal[0].IsNull() {
		s.largestShare = max(s.largestShare, shares[value.Source], shares[value.Target])
		if rows[value.Source] > 0 {
			s.sourceValues++
		}
	}
	s.values++
	s.addToMovers(bar{value: shown, rows: rows})
	if s.ordered {
		s.addToHistogram(pair.Either().Normal[0], rows)
	}
	s.seen = [2]int64{s.seen[0] + rows[0], s.seen[1] + rows[1]}
}

// addToMovers keeps the values that moved most, the earlier first among equals.
func (s *shift) addToMovers(b bar) {
	at, _ := slices.BinarySearchFunc(s.movers, s.movement(b), func(kept bar, movement float64) int {
		return cmp.Or(cmp.Compare(movement, s.movement(kept)), -1)
	})
	if at < profile.MaxValues {
		s.movers = slices.Insert(s.movers, at, b)
		s.movers = s.movers[:min(len(s.movers), profile.MaxValues)]
	}
}

// addToHistogram counts a value's rows. Where not all values are seen, it counts only a side's surplus.
func (s *shift) addToHistogram(v value.Value, rows [2]int64) {
	if s.partial {
		common := min(rows[value.Source], rows[value.Target])
		rows = [2]int64{rows[value.Source] - common, rows[value.Target] - common}
	}
	if rows != [2]int64{} {
		s.histogram.add(v, rows)
	}
}

func (s *shift) judge() (found findings.Distribution, matches bool) {
	found = findings.Distribution{Column: s.Column.Name, Values: s.differing, Rows: s.largest}
	switch {
	case !s.Within.Percent:
		matches = decimal.NewFromInt(s.largest).LessThanOrEqual(s.Within.Amount)
	case s.Rows[value.Source] == 0 || s.Rows[value.Target] == 0:
		matches = s.largest == 0
	default:
		distance := decimal.NewFromBigInt(&s.variation, 0).Mul(decimal.New(5, -1))
		found.Measure = findings.TotalVariation
		if s.ordered && !s.partial && s.sourceValues > profile.MaxValues {
			distance, found.Measure = decimal.NewFromBigInt(&s.widestGap, 0), findings.CumulativeGap
		}
		whole := decimal.NewFromInt(s.Rows[value.Source]).Mul(decimal.NewFromInt(s.Rows[value.Target]))
		matches, found.Share = distance.LessThanOrEqual(s.Within.Bound(whole)), value.OfDecimal(distance).Float()/value.OfDecimal(whole).Float()
	}
	if !s.Column.IsMasked() {
		s.draw(&found)
	}
	return found, matches
}

// draw adds bars: numbers and times as a histogram, and other values by how far they moved.
func (s *shift) draw(found *findings.Distribution) {
	if !s.ordered {
		found.Bars, found.MoreValues = s.shown(s.movers), s.values-int64(len(s.movers))
		return
	}
	differing := slices.DeleteFunc(slices.Clone(s.movers), func(b bar) bool { return b.rows[value.Source] == b.rows[value.Target] })
	if int64(len(differing)) == s.differing && (s.partial || s.histogram.isBinned()) {
		slices.SortFunc(differing, func(a, b bar) int { return value.Compare(a.value, b.value) })
		found.Differing = s.shown(differing)
		if s.partial {
			return
		}
	}
	found.Bars, found.MoreValues = s.shown(s.histogram.bars()), s.histogram.omitted
	found.Histogram, found.OfSurplus = true, s.partial
}

func (s *shift) shown(bars []bar) (shown []findings.Bar) {
	for _, b := range bars {
		one := findings.Bar{Value: s.Column.Show(b.value), Rows: b.rows, Shares: s.shares(b.rows)}
		if !b.end.IsNull() {
			one.End = new(s.Column.Show(b.end))
		}
		shown = append(shown, one)
	}
	return shown
}
