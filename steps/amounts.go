package steps

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions"
)

var (
	amountText = regexp.MustCompile(`^((?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:e[-+]?\d\d?)?|[1-9]\d{0,2}(?:,\d{3}){1,6}) ?(%|percent|[a-z]*)$`)
	timeUnits  = map[string]time.Duration{"nanosecond": time.Nanosecond, "microsecond": time.Microsecond, "millisecond": time.Millisecond,
		"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": day, "week": 7 * day}
)

// ParseTolerance reads an amount such as 0.01, 0.1%, 5 rows or 2 seconds. The empty text allows nothing.
func ParseTolerance(text string) (tolerance assertions.Tolerance, err error) {
	plain := strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), " ")), "within ")
	if plain == "" {
		return tolerance, nil
	}
	problem := fmt.Errorf("%.80q is not an amount such as 0.01, 0.1%%, 5 rows or 2 seconds", text)
	match := amountText.FindStringSubmatch(plain)
	// 1,000 rows are a thousand, but 1,000 of anything else may be one.
	if match == nil || strings.Contains(match[1], ",") && !strings.HasPrefix(match[2], "row") {
		return tolerance, problem
	}
	if tolerance.Amount, err = decimal.NewFromString(strings.ReplaceAll(match[1], ",", "")); err != nil {
		return tolerance, problem
	}
	switch unit := strings.TrimSuffix(match[2], "s"); {
	case unit == "%" || unit == "percent":
		tolerance.Percent = true
	case unit == "row" && tolerance.Amount.IsInteger():
		tolerance.Unit = assertions.Rows
	case timeUnits[unit] > 0:
		tolerance.Unit, tolerance.Amount = assertions.Seconds, tolerance.Amount.Mul(decimal.New(int64(timeUnits[unit]), -9))
	case match[2] != "":
		return tolerance, problem
	}
	return tolerance, nil
}

// age reads a length of time such as 2 hours.
func (s *sentence) age() time.Duration {
	amount := s.tolerance(s.words["age"], assertions.Seconds)
	nanoseconds := amount.Amount.Shift(9)
	if amount.Unit != assertions.Seconds || nanoseconds.GreaterThan(decimal.NewFromInt(math.MaxInt64)) {
		s.fail(fmt.Errorf("%q is not a length of time such as 2 hours or 3 days", s.words["age"]))
	}
	return time.Duration(nanoseconds.IntPart())
}

// count reads a whole number.
func (s *sentence) count(name string) int64 {
	amount := s.tolerance(s.words[name]+" rows", assertions.Rows).Amount
	if amount.GreaterThan(decimal.NewFromInt(math.MaxInt64)) {
		s.fail(fmt.Errorf("%s is too large", s.words[name]))
	}
	return amount.IntPart()
}
