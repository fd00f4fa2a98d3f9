package explain

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// lostBy makes the candidate that a side holds the other's values, made coarser by a rule.
func (s symptoms) lostBy(pattern findings.Pattern, rule func(*value.Rules), harmless bool) candidate {
	c := s.acceptedBy(pattern, rule)
	accepted, isFiner := c.fits, s.rewrites(rule, pattern.Side)
	c.fits = func(ch change) bool { return accepted(ch) && !isFiner(ch[pattern.Side]) }
	c.wouldChange = isFiner
	if !harmless {
		c.rule = nil
	}
	return c
}

// roundings proposes that decimals were lost. The source can be the coarser side only by its type: otherwise the target has gained digits.
func (s symptoms) roundings() (candidates []candidate) {
	const (
		mostDecimals   = 9
		fewestHarmless = 2 // with fewer, cents are lost
		harmlessShare  = 0.05
	)
	slight := !s.isIdentifier() && median(relativeGaps(s.changes)) < harmlessShare
	source := s.column.Fields[value.Source].Kind()
	var truncations []candidate
	for decimals := int32(mostDecimals); decimals >= 0; decimals-- {
		rule, harmless := func(r *value.Rules) { r.Decimals = &decimals }, slight && decimals >= fewestHarmless
		rounding := s.lostBy(findings.Pattern{Cause: findings.LostDecimals, Decimals: decimals, Side: value.Target}, rule, harmless)
		candidates = append(candidates, rounding)
		if harmless && source.Kind == warehouses.Decimal && source.Scale == int(decimals) && !s.column.Fields[value.Source].IsUntyped() {
			candidates = append(candidates, s.lostBy(findings.Pattern{Cause: findings.LostDecimals, Decimals: decimals, Side: value.Source}, rule, true))
		}
		truncations = append(truncations, candidate{Pattern: findings.Pattern{Cause: findings.TruncatedDecimals}, wouldChange: rounding.wouldChange,
			fits: ofNumbers(func(source, target decimal.Decimal) bool { return source.Truncate(decimals).Equal(target) })})
	}
	return append(candidates, truncations...)
}

// cuts proposes that times were cut short. Losing whole seconds is harmless only in a column of dates.
func (s symptoms) cuts() (candidates []candidate) {
	const day = 24 * time.Hour
	for _, unit := range []time.Duration{time.Microsecond, time.Millisecond, time.Second, time.Minute, day} {
		for _, side := range []value.Side{value.Target, value.Source} {
			field := s.column.Fields[side]
			declared := field.Kind()
			isDate := unit == day && declared.Kind == warehouses.Date
			holdsNoMore := isDate || !field.IsUntyped() && unit == time.Second/time.Duration(math.Pow10(min(max(declared.Scale, 0), 9))) &&
				(declared.Kind == warehouses.Timestamp || declared.Kind == warehouses.TimestampTZ || declared.Kind == warehouses.Time)
			if side == value.Target || holdsNoMore {
				candidates = append(candidates, s.lostBy(findings.Pattern{Cause: findings.LostTime, Unit: unit, Side: side},
					func(r *value.Rules) { r.Cut = unit }, unit <= time.Second || isDate))
			}
		}
	}
	return candidates
}

// noise proposes that floats differ in their last digits. Its tolerance covers the usual noise, and not a rare larger gap.
func (s symptoms) noise() []candidate {
	const widestSpread = 30 // times the median
	noisy := slices.DeleteFunc(slices.Clone(s.changes), func(ch change) bool { return !isNoise(ch) })
	gaps := relativeGaps(noisy)
	usual := median(gaps)
	gaps = slices.DeleteFunc(gaps, func(gap float64) bool { return gap > widestSpread*usual })
	if len(gaps) < 2 || usual == 0 {
		return nil
	}
	within := value.Tolerance{Amount: decimal.New(100, int32(math.Floor(math.Log10(slices.Max(gaps))))+1), Percent: true}
	c := candidate{Pattern: findings.Pattern{Cause: findings.FloatNoise, Within: within}, fits: func(ch change) bool {
		return isNoise(ch) && ofNumbers(within.Allows)(ch)
	}}
	if !s.isIdentifier() && s.column.Form.Rules.Within == nil {
		c.rule = func(r *value.Rules) { r.Within = &within }
	}
	return []candidate{c}
}

// isNoise reports whether two numbers are close, and have digits that only a float would give them.
var isNoise = ofNumbers(func(source, target decimal.Decimal) bool {
	gap := source.Sub(target).Abs()
	if gap.GreaterThan(source.Abs().Shift(-6)) {
		return false
	}
	const longest = 11 // of the numbers that people write
	isLong := max(significantDigits(source), significantDigits(target)) > longest && !gap.Shift(4).IsInteger()
	isNarrowed := gap.LessThan(decimal.New(5, -3)) && target.Equal(decimal.NewFromFloat32(float32(source.InexactFloat64())))
	return isLong || isNarrowed
})

var identifierName = regexp.MustCompile(`(?i:(^|[^a-z])(id|key|sk|fk|pk|code|number|no|nr|ref|version)s?$)|[a-z](Id|ID|Key|Code|Number|No|Ref)s?$|^(?i:id|fk)_`)

// isIdentifier reports whether the column names things, so that a near value is a wrong one.
func (s symptoms) isIdentifier() bool { return identifierName.MatchString(s.column.Name) }

func ofNumbers(fits func(source, target decimal.Decimal) bool) func(change) bool {
	return func(ch change) bool {
		source, _ := ch[value.Source].Magnitude()
		target, _ := ch[value.Target].Magnitude()
		gap, ok := ch.gap()
		return ok && !gap.OfTime && fits(source, target)
	}
}

func significantDigits(d decimal.Decimal) int {
	return len(strings.Trim(d.Coefficient().String(), "-0"))
}

// relativeGaps gives each change of a number as a share of the source's value.
func relativeGaps(changes []change) (gaps []float64) {
	for _, ch := range changes {
		if gap, ok := ch.gap(); ok && !gap.OfTime {
			gaps = append(gaps, math.Abs(gap.Amount.InexactFloat64()/ch[value.Source].Float()))
		}
	}
	return gaps
}

// median is zero for no numbers.
func median(numbers []float64) float64 {
	if len(numbers) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(numbers))[len(numbers)/2]
}
