package assertions

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
)

// DistributionsMatch compares how often each value occurs.
type DistributionsMatch struct {
	// Columns is empty for all of them.
	Columns string
	Within  Tolerance
}

func (check DistributionsMatch) plan(_ context.Context, c *Comparison) (task, error) {
	var moved []Distribution
	var tolerated string
	examine := func(ctx context.Context, column *column, counts [2]int64) error {
		distribution, matches, err := check.compare(ctx, c, column, counts)
		if tolerated = distribution.Summary; !matches {
			moved = append(moved, distribution)
		}
		return err
	}
	conclude := func(columns int64) (finding Finding) {
		defer func() { moved = nil }()
		var names []string
		for _, distribution := range moved {
			names = append(names, distribution.Column)
		}
		switch {
		case len(moved) == 1:
			finding = failed("the distribution of %s differs: %s", names[0], moved[0].Summary)
		case len(moved) > 1:
			finding = failed("%d distributions differ: %s", len(moved), listed(names, maxDiscrepancies))
		case columns == 1:
			finding = passed("%s", cmp.Or(tolerated, "every value occurs equally often"))
		default:
			finding = passed("the distributions of %d columns match%s", columns, check.Within.clause())
		}
		finding.Distributions = moved[:min(len(moved), maxDiscrepancies)]
		return finding
	}
	if check.Columns == "" {
		return c.eachDiffering(examine, conclude)
	}
	if err := c.need(bothSides...); err != nil {
		return nil, err
	}
	columns, err := c.on(check.Columns, bothSides...)
	if err != nil {
		return nil, err
	}
	return c.eachOf(columns, examine, conclude), nil
}

// compare walks every value of both sides, unless there are many and a shortcut settles it.
func (check DistributionsMatch) compare(ctx context.Context, c *Comparison, of *column, counts [2]int64) (Distribution, bool, error) {
	f, err := c.ofManyValues(ctx, of, counts)
	if err != nil {
		return Distribution{}, false, err
	}
	if f != nil && !f.isDense() {
		s, err := c.shift(ctx, f.narrow(c.views), of, counts, counts[value.Source]-f.suspect[value.Source].rows)
		// The gap in cumulative share is at most the total variation.
		if distribution, matches := s.judge(check.Within); err != nil || matches || !check.Within.Percent || !s.ordered {
			return distribution, matches, err
		}
	}
	if f != nil {
		if summary, err := check.provenByRanges(ctx, c, of, counts); err != nil || summary != "" {
			return Distribution{Column: of.name, Summary: summary}, err == nil, err
		}
	}
	s, err := c.shift(ctx, c.views, of, counts, 0)
	distribution, matches := s.judge(check.Within)
	return distribution, matches, err
}

// ofManyValues fingerprints a column's values. It gives nil if they are few, or cannot be hashed.
func (c *Comparison) ofManyValues(ctx context.Context, of *column, counts [2]int64) (*fingerprint, error) {
	if c.views[value.Source].snapshot != nil || c.views[value.Target].snapshot != nil || counts[value.Source] <= Buckets {
		return nil, nil
	}
	h, obstacles := hashingOf([]*column{of}, nil, c.views)
	if obstacles != nil {
		return nil, nil
	}
	f, err := c.scan(ctx, c.views, h, Buckets)
	if err != nil || int64(f.filled) <= Buckets/2 {
		return nil, err
	}
	return f, nil
}

// shift measures how one column's values moved. Shares are kept as exact
// multiples of 1/(source rows × target rows).
type shift struct {
	column  *column
	counts  [2]int64
	ordered bool
	partial bool // values that occur equally often were left out

	seen           [2]int64
	sourceValues   int64
	differing      int64
	largest        int64
	largestShare   float64 // of one side's rows, that has one value other than NULL
	variation      big.Int // twice the total variation
	gap, widestGap big.Int

	movers []Bar
	ranges []span
}

// span is a range of values, and its rows.
type span struct {
	first, last value.Value
	rows        [2]int64
}

// rangeCount is how many ranges show a column with many values.
const rangeCount = 10

// shift walks both sides' frequencies. equalRows is the rows of each side that the views leave out.
func (c *Comparison) shift(ctx context.Context, views [2]*view, of *column, counts [2]int64, equalRows int64) (*shift, error) {
	class := classOf[family(of.form.Type.Kind)]
	s := &shift{column: of, counts: counts, partial: equalRows > 0, ordered: class == value.Number || class == value.Instant || class == value.Clock}
	s.seen = [2]int64{equalRows, equalRows}
	s.variation.Abs(s.shareGap(s.seen))
	err := joined(ctx, func(ctx context.Context, side value.Side) (groups, error) {
		return c.frequencies(ctx, views[side], []*column{of}, false)
	}, s.add)
	if err == nil && s.seen != counts {
		err = &movedError{}
	}
	return s, err
}

func (s *shift) shareGap(rows [2]int64) *big.Int {
	source := new(big.Int).Mul(big.NewInt(rows[value.Source]), big.NewInt(s.counts[value.Target]))
	return source.Sub(source, new(big.Int).Mul(big.NewInt(rows[value.Target]), big.NewInt(s.counts[value.Source])))
}

func (s *shift) bar(label string, rows [2]int64) Bar {
	bar := Bar{Label: label, Rows: rows}
	for side, n := range rows {
		bar.Shares[side] = float64(n) / float64(max(1, s.counts[side]))
	}
	return bar
}

func movement(b Bar) float64 {
	// The second term ranks values whose share stayed while their count did not.
	return math.Abs(b.Shares[0]-b.Shares[1]) + 1e-18*math.Abs(float64(b.Rows[0]-b.Rows[1]))
}

func (s *shift) add(pair [2]*group) {
	rows, either := rowsOf(pair)
	gap := s.shareGap(rows)
	if s.gap.Add(&s.gap, gap); s.gap.CmpAbs(&s.widestGap) > 0 {
		s.widestGap.Abs(&s.gap)
	}
	s.variation.Add(&s.variation, gap.Abs(gap))
	if difference := rows[value.Source] - rows[value.Target]; difference != 0 {
		s.differing, s.largest = s.differing+1, max(s.largest, difference, -difference)
	}
	if rows[value.Source] > 0 && !either.normal[0].IsNull() {
		s.sourceValues++
	}
	bar := s.bar("", rows)
	if !either.normal[0].IsNull() {
		s.largestShare = max(s.largestShare, bar.Shares[value.Source], bar.Shares[value.Target])
	}
	if len(s.movers) < profile.MaxValues || movement(bar) > movement(s.movers[len(s.movers)-1]) {
		bar.Label = s.column.show(either.shown[0])
		at, _ := slices.BinarySearchFunc(s.movers, bar, func(kept, bar Bar) int { return cmp.Or(cmp.Compare(movement(bar), movement(kept)), -1) })
		s.movers = slices.Insert(s.movers, at, bar)
		s.movers = s.movers[:min(len(s.movers), profile.MaxValues)]
	}
	if s.ordered && !s.partial {
		s.addToRange(either.shown[0], rows)
	}
	s.seen = [2]int64{s.seen[0] + rows[0], s.seen[1] + rows[1]}
}

// addToRange starts a new range at each tenth of all the rows, and after NULL.
func (s *shift) addToRange(v value.Value, rows [2]int64) {
	last := len(s.ranges) - 1
	if last < 0 || s.ranges[last].first.IsNull() || (s.ranges[last].rows[0]+s.ranges[last].rows[1])*rangeCount >= s.counts[0]+s.counts[1] {
		last, s.ranges = last+1, append(s.ranges, span{first: v})
	}
	r := &s.ranges[last]
	r.last, r.rows = v, [2]int64{r.rows[0] + rows[0], r.rows[1] + rows[1]}
}

func (s *shift) rangeBars() (bars []Bar) {
	for _, r := range s.ranges {
		label := s.column.show(r.first)
		if value.Compare(r.first, r.last) != 0 {
			label += " to " + s.column.show(r.last)
		}
		bars = append(bars, s.bar(label, r.rows))
	}
	return bars
}

func (s *shift) judge(within Tolerance) (Distribution, bool) {
	d := Distribution{Column: s.column.name, Bars: s.movers}
	matches := decimal.NewFromInt(s.largest).LessThanOrEqual(within.Amount)
	d.Summary = fmt.Sprintf("%s more or less often, by up to %s", counted(s.differing, "value")+map[bool]string{true: " occurs", false: " occur"}[s.differing == 1], counted(s.largest, "row"))
	if within.Percent && s.counts[value.Source] > 0 && s.counts[value.Target] > 0 {
		distance, measure := decimal.NewFromBigInt(&s.variation, 0).Mul(decimal.New(5, -1)), "of the rows would have to change value"
		if s.ordered && !s.partial && s.sourceValues > profile.MaxValues {
			distance, measure, d.Bars = decimal.NewFromBigInt(&s.widestGap, 0), "is the largest gap in cumulative share", s.rangeBars()
		}
		whole := decimal.NewFromInt(s.counts[value.Source]).Mul(decimal.NewFromInt(s.counts[value.Target]))
		matches = distance.LessThanOrEqual(within.Bound(whole))
		d.Summary = fmt.Sprintf("%.3g%% %s", 100*value.OfDecimal(distance).Float()/value.OfDecimal(whole).Float(), measure)
	} else if within.Percent {
		matches = s.largest == 0
	}
	if s.differing == 0 {
		d.Summary = "every value occurs equally often"
	}
	if s.column.isMasked() {
		d.Bars = nil
	}
	return d, matches
}
