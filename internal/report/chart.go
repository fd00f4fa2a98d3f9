package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"github.com/parity/parity/internal/value"
)

// BarSide is one side's part of a [Bar].
type BarSide struct {
	Side  value.Side
	Share float64
	// Figure gives the share and the rows.
	Figure string
}

// Sides gives the source's part, then the target's.
func (b Bar) Sides() (sides [2]BarSide) {
	for _, side := range value.Sides {
		share := fmt.Sprintf("%.1f%%", 100*b.Shares[side])
		if b.Rows[side] > 0 && b.Shares[side] < 0.0005 {
			share = "<0.1%"
		}
		sides[side] = BarSide{side, b.Shares[side], share + " (" + humanize.Comma(b.Rows[side]) + ")"}
	}
	return sides
}

// Top is the share at which the axis ends: a round one, that no bar exceeds.
func (d Distribution) Top() float64 {
	tallest := 1e-9
	for _, bar := range d.Bars {
		tallest = max(tallest, bar.Shares[0], bar.Shares[1])
	}
	unit := math.Pow(10, math.Floor(math.Log10(tallest)))
	return unit * math.Ceil(tallest/unit-1e-9)
}

// Omitted says how many values have no bar, if any.
func (d Distribution) Omitted() string {
	if d.MoreValues == 0 {
		return ""
	}
	return "and " + counted(d.MoreValues, "more value")
}

// Ticks labels the axis of a histogram.
func (d Distribution) Ticks() []Tick {
	var labels []string
	for _, bar := range d.Bars {
		labels = append(labels, cmp.Or(bar.From, bar.Label))
	}
	ticks := ticksOf(labels)
	for i := range ticks {
		ticks[i].Centred = len(ticks) == len(d.Bars) && d.Bars[i].From == ""
	}
	return ticks
}

// Tick labels the first of Span bars. A narrow screen hides those that are Minor.
type Tick struct {
	Label string
	Span  int
	Minor bool
	// Centred marks the label of one value. That of a range stands where the range starts.
	Centred bool
}

// ticksOf keeps as many of the bars' labels as there is room for.
func ticksOf(labels []string) (ticks []Tick) {
	const axisWidth, narrowWidth = 64, 32 // in characters
	widest := 1
	for _, label := range labels {
		widest = max(widest, uniseg.StringWidth(label)+1)
	}
	step := 1 + len(labels)*widest/axisWidth
	crowded := len(labels)*widest/step > narrowWidth
	for at := 0; at < len(labels); at += step {
		if left := len(labels) - at; left < step && at > 0 {
			ticks[len(ticks)-1].Span += left // too little room for a label
			break
		}
		isLast := at+2*step > len(labels)
		ticks = append(ticks, Tick{Label: labels[at], Span: step, Minor: crowded && (len(ticks)%2 == 1 || isLast && at > 0)})
	}
	return ticks
}

// percentOf gives a length for a style sheet. Anything above zero is long enough to be seen.
func percentOf(part, whole float64) string {
	if part == 0 {
		return "0"
	}
	return fmt.Sprintf("%.1f", max(0.8, 100*part/whole))
}
