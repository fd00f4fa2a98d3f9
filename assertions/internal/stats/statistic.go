// Package stats computes statistics, distributions and profiles: in the warehouse where
// it follows the definition, and else from the values.
package stats

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

// Statistic is a figure about a column, by its name.
type Statistic string

// The statistics, beside the percentiles.
const (
	Count         Statistic = "count"
	NullCount     Statistic = "null count"
	DistinctCount Statistic = "distinct count"
	Sum           Statistic = "sum"
	Average       Statistic = "average"
	Minimum       Statistic = "minimum"
	Maximum       Statistic = "maximum"
	Deviation     Statistic = "standard deviation"
	Median        Statistic = "median"
	TotalLength   Statistic = "total length"
	MinimumLength Statistic = "minimum length"
	MaximumLength Statistic = "maximum length"
)

// Statistics lists the statistics that a step about all of them compares.
var Statistics = []Statistic{Count, NullCount, DistinctCount, Sum, Average, Minimum, Maximum, Deviation, Median,
	"95th percentile", TotalLength, MinimumLength, MaximumLength}

var percentileName = regexp.MustCompile(`^(100|\d\d?(?:\.\d{1,6})?)(?:st|nd|rd|th) percentile$`)

// ParseStatistic reads a statistic's name.
func ParseStatistic(name string) (Statistic, bool) {
	s := Statistic(strings.ToLower(strings.Join(strings.Fields(name), " ")))
	if synonym, ok := map[Statistic]Statistic{"mean": Average, "avg": Average, "min": Minimum, "max": Maximum, "stddev": Deviation, "50th percentile": Median}[s]; ok {
		s = synonym
	}
	_, isPercentile := s.fraction()
	return s, isPercentile || slices.Contains(Statistics, s)
}

// fraction gives the share of values below a percentile.
func (s Statistic) fraction() (decimal.Decimal, bool) {
	if s == Median {
		return decimal.New(5, -1), true
	}
	if match := percentileName.FindStringSubmatch(string(s)); match != nil {
		return decimal.RequireFromString(match[1]).Shift(-2), true
	}
	return decimal.Decimal{}, false
}

// IsPercentile reports whether the statistic is the median or another percentile.
func (s Statistic) IsPercentile() bool {
	_, ok := s.fraction()
	return ok
}

func (s Statistic) isMoment() bool { return s == Sum || s == Average || s == Deviation }

// IsCount reports whether the statistic counts rows or values.
func (s Statistic) IsCount() bool { return s == Count || s == NullCount || s == DistinctCount }

// IsLength reports whether the statistic is about the lengths of values.
func (s Statistic) IsLength() bool {
	return s == TotalLength || s == MinimumLength || s == MaximumLength
}

// Suits reports whether values of a kind have the statistic.
func (s Statistic) Suits(kind warehouses.Kind) bool {
	measured := kind.IsNumber() || kind.IsInstant() || kind == warehouses.Time
	switch {
	case s.IsCount() || kind == warehouses.Null:
		return true
	case s.IsLength():
		return kind == warehouses.Text || kind == warehouses.Array || kind == warehouses.Binary
	case s == Minimum || s == Maximum:
		return measured || kind == warehouses.Text || kind == warehouses.Boolean
	case s.IsPercentile():
		return measured
	}
	return kind.IsNumber()
}

// Suiting keeps the statistics that suit a kind.
func Suiting(kind warehouses.Kind, statistics []Statistic) []Statistic {
	return slices.DeleteFunc(slices.Clone(statistics), func(s Statistic) bool { return !s.Suits(kind) })
}
