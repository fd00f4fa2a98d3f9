package stats

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/profile"
	"github.com/parity/parity/internal/value"
)

const (
	// mostBins is the most ranges of one width that a histogram shows.
	mostBins = 20
	// mostNarrowBins bounds what is kept while the values go by.
	mostNarrowBins = 2000
)

// bar is the rows of one value, or if it has an end, of the range from that value to just below the end.
type bar struct {
	value, end value.Value
	rows       [2]int64
}

// histogram counts numbers or times, which come in order, in bounded memory.
type histogram struct {
	// model is one of the values, to make others like it.
	model value.Value
	// bins hold one value each while width is zero.
	bins  []bin
	width decimal.Decimal
	// below and above are the values with no magnitude, such as NULL and NaN. omitted counts those that have no bar.
	below, above []bar
	omitted      int64
}

type bin struct {
	start decimal.Decimal
	rows  [2]int64
}

func sum(a, b [2]int64) [2]int64 { return [2]int64{a[0] + b[0], a[1] + b[1]} }

func (h *histogram) add(v value.Value, rows [2]int64) {
	const mostApart = 6
	magnitude, ok := v.Magnitude()
	switch {
	case ok:
		h.model, h.bins = v, addToBins(h.bins, bin{magnitude, rows}, h.width)
	case len(h.below)+len(h.above) == mostApart:
		h.omitted++
	case h.bins == nil:
		h.below = append(h.below, bar{value: v, rows: rows})
	default:
		h.above = append(h.above, bar{value: v, rows: rows})
	}
	if len(h.bins) > mostNarrowBins {
		h.widen()
	}
}

// addToBins adds rows that lie at or after the last bin.
func addToBins(bins []bin, next bin, width decimal.Decimal) []bin {
	if width.IsZero() {
		return append(bins, next)
	}
	if last := len(bins) - 1; last >= 0 && next.start.LessThan(bins[last].start.Add(width)) {
		bins[last].rows = sum(bins[last].rows, next.rows)
		return bins
	}
	return append(bins, bin{roundDown(next.start, width), next.rows})
}

func roundDown(n, unit decimal.Decimal) decimal.Decimal {
	return n.Sub(n.Mod(unit).Add(unit).Mod(unit))
}

// widen merges bins by their usual distance, which a far value does not affect.
func (h *histogram) widen() {
	for len(h.bins) > mostNarrowBins/2 {
		var distances []decimal.Decimal
		for i, b := range h.bins[1:] {
			distances = append(distances, b.start.Sub(h.bins[i].start))
		}
		slices.SortFunc(distances, decimal.Decimal.Cmp)
		h.width = h.roundWidth(distances[len(distances)/2].Mul(decimal.NewFromInt(2)))
		var merged []bin
		for _, b := range h.bins {
			merged = addToBins(merged, b, h.width)
		}
		h.bins = merged
	}
}

const secondsADay = 24 * 3600

var timeWidths = []int64{1, 2, 5, 10, 30, 60, 2 * 60, 5 * 60, 10 * 60, 30 * 60, 3600, 2 * 3600, 6 * 3600, 12 * 3600}

// roundWidth gives the first round width from least on that holds a whole number of the present bins.
func (h *histogram) roundWidth(least decimal.Decimal) decimal.Decimal {
	fits := func(width decimal.Decimal) bool {
		return width.GreaterThanOrEqual(least) && (h.width.IsZero() || width.Mod(h.width).IsZero())
	}
	power := decimal.New(1, int32(least.NumDigits())+least.Exponent()-1)
	if h.model.Class != value.Number && least.GreaterThan(decimal.New(5, -1)) {
		for _, seconds := range timeWidths {
			if width := decimal.NewFromInt(seconds); fits(width) && !h.model.IsDate() {
				return width
			}
		}
		power = decimal.NewFromInt(secondsADay)
	}
	for ; ; power = power.Shift(1) {
		for _, factor := range []int64{1, 2, 5} {
			if width := power.Mul(decimal.NewFromInt(factor)); fits(width) {
				return width
			}
		}
	}
}

// isBinned reports whether there are too many values to have a bar each.
func (h *histogram) isBinned() bool { return !h.width.IsZero() || len(h.bins) > profile.MaxValues }

// bars gives every value, or ranges of one round width with none skipped, in order.
func (h *histogram) bars() []bar {
	var bars []bar
	if h.isBinned() {
		bars = h.ranges()
	} else {
		for _, b := range h.bins {
			bars = append(bars, bar{value: h.model.WithMagnitude(b.start), rows: b.rows})
		}
	}
	return slices.Concat(h.below, bars, h.above)
}

// ranges spreads the bulk of the rows over the bins. Far values at either end share one wider range.
func (h *histogram) ranges() (bars []bar) {
	first, last := h.bins[0].start, h.bins[len(h.bins)-1].start
	low, high := h.bulk()
	width := h.roundWidth(high.Sub(low).Mul(decimal.NewFromFloat(1.0 / mostBins)))
	var edges []decimal.Decimal
	if first.LessThan(roundDown(low, width)) {
		edges = append(edges, roundDown(first, width))
	}
	for edge := roundDown(low, width); edge.LessThanOrEqual(high.Add(width)); edge = edge.Add(width) {
		edges = append(edges, edge)
	}
	if last.GreaterThanOrEqual(edges[len(edges)-1]) {
		edges = append(edges, roundDown(last, width).Add(width))
	}
	bins := h.bins
	for i, end := range edges[1:] {
		b := bar{value: h.model.WithMagnitude(edges[i]), end: h.model.WithMagnitude(end)}
		for ; len(bins) > 0 && bins[0].start.LessThan(end); bins = bins[1:] {
			b.rows = sum(b.rows, bins[0].rows)
		}
		bars = append(bars, b)
	}
	return bars
}

// bulk gives the first and the last bin to draw to scale: all, unless a fiftieth at each end would take most of the room.
func (h *histogram) bulk() (low, high decimal.Decimal) {
	trimmed := len(h.bins) / 50
	first, last := h.bins[0].start, h.bins[len(h.bins)-1].start
	low, high = h.bins[trimmed].start, h.bins[len(h.bins)-1-trimmed].start
	if last.Sub(first).LessThanOrEqual(high.Sub(low).Mul(decimal.NewFromInt(3))) {
		return first, last
	}
	return low, high
}
