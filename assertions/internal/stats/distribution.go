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

	movers, ranges []bar
}

// bar is a range of values, and its rows.
type bar struct {
	first, last value.Value
	rows        [2]int64
}

// rangeCount is how many ranges show a column with many values.
const rangeCount = 10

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
	s.addToMovers(bar{shown, shown, rows})
	if s.ordered && !s.partial {
		s.addToRanges(shown, rows)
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

// addToRanges starts a new range at each tenth of all the rows, and after NULL.
func (s *shift) addToRanges(v value.Value, rows [2]int64) {
	last := len(s.ranges) - 1
	if last < 0 || s.ranges[last].first.IsNull() || (s.ranges[last].rows[0]+s.ranges[last].rows[1])*rangeCount >= s.Rows[0]+s.Rows[1] {
		last, s.ranges = last+1, append(s.ranges, bar{first: v})
	}
	r := &s.ranges[last]
	r.last, r.rows = v, [2]int64{r.rows[0] + rows[0], r.rows[1] + rows[1]}
}

func (s *shift) judge() (found findings.Distribution, matches bool) {
	found, bars := findings.Distribution{Column: s.Column.Name, Values: s.differing, Rows: s.largest}, s.movers
	switch {
	case !s.Within.Percent:
		matches = decimal.NewFromInt(s.largest).LessThanOrEqual(s.Within.Amount)
	case s.Rows[value.Source] == 0 || s.Rows[value.Target] == 0:
		matches = s.largest == 0
	default:
		distance := decimal.NewFromBigInt(&s.variation, 0).Mul(decimal.New(5, -1))
		found.Measure = findings.TotalVariation
		if s.ordered && !s.partial && s.sourceValues > profile.MaxValues {
			distance, found.Measure, bars = decimal.NewFromBigInt(&s.widestGap, 0), findings.CumulativeGap, s.ranges
		}
		whole := decimal.NewFromInt(s.Rows[value.Source]).Mul(decimal.NewFromInt(s.Rows[value.Target]))
		matches, found.Share = distance.LessThanOrEqual(s.Within.Bound(whole)), value.OfDecimal(distance).Float()/value.OfDecimal(whole).Float()
	}
	for _, b := range bars {
		if !s.Column.IsMasked() {
			found.Bars = append(found.Bars, findings.Bar{First: s.Column.Show(b.first), Last: s.Column.Show(b.last), Rows: b.rows, Shares: s.shares(b.rows)})
		}
	}
	return found, matches
}
