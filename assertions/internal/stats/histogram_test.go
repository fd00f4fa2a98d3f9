package stats

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/value"
)

func TestHistograms(t *testing.T) {
	march := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		count int
		value func(i int) value.Value
		want  string
	}{
		"few values": {4, func(i int) value.Value {
			return []value.Value{{}, value.OfInt(4), value.OfInt(70), value.OfFloat(math.NaN(), 64)}[i]
		}, "NULL:1 4:1 70:1 NaN:1"},
		"negative numbers": {44, func(i int) value.Value { return value.OfInt(int64(i - 22)) }, "-25:2 -20:5 -15:5 -10:5 -5:5 0:5 5:5 10:5 15:5 20:2"},
		"a gap": {40, func(i int) value.Value { return value.OfInt(int64(i + i/20*62)) },
			"0:10 10:10 20:0 30:0 40:0 50:0 60:0 70:0 80:8 90:10 100:2"},
		"many floats": {50_000, func(i int) value.Value { return value.OfFloat(float64(i)/120_000, 64) },
			"0:6000 0.05:6000 0.1:6000 0.15:6000 0.2:6000 0.25:6000 0.3:6000 0.35:6000 0.4:2000"},
		"one far value": {5001, func(i int) value.Value { return value.OfInt(int64(i + i/5000*1e12)) },
			"0:500 500:500 1000:500 1500:500 2000:500 2500:500 3000:500 3500:500 4000:500 4500:500 5000:1"},
		"times": {3 * 1440, func(i int) value.Value { return value.OfTime(march.Add(time.Duration(i) * 35 * time.Second)) },
			"2025-03-01 00:00:00:618 2025-03-01 06:00:00:617 2025-03-01 12:00:00:617 2025-03-01 18:00:00:617 " +
				"2025-03-02 00:00:00:617 2025-03-02 06:00:00:617 2025-03-02 12:00:00:617"},
	} {
		var h histogram
		for i := range c.count {
			h.add(c.value(i), [2]int64{1, 0})
		}
		var got []string
		for _, b := range h.bars() {
			got = append(got, fmt.Sprintf("%s:%d", b.value, b.rows[value.Source]))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, strings.Join(got, " "), c.want)
		}
	}
}
