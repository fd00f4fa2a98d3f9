package value

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// span is an interval. Its parts do not convert into one another, since months and days differ in length.
type span struct{ months, days, seconds decimal.Decimal }

var (
	// The patterns take text in lower case.
	isoInterval = regexp.MustCompile(`^(-?)p((?:-?\d+[ymwd])*)(?:t((?:-?\d+[hm])*(?:-?\d+(?:\.\d+)?s)?))?$`)
	isoPart     = regexp.MustCompile(`(-?[\d.]+)([a-z])`)
	// intervalLiteral matches Spark's INTERVAL '1-2' YEAR TO MONTH and INTERVAL '3' DAY.
	intervalLiteral = regexp.MustCompile(`^interval '([^']*)' (?:year to month|day to second|(\w+))$`)
	// intervalPart matches 3 days, 1-2, 04:05:06.7, or the days before such a time.
	intervalPart = regexp.MustCompile(`^([-+]?)(?:(\d+(?:\.\d+)?) ([a-z]+)|(\d+)-(\d\d?)|(?:(\d+) ([-+]?))?(\d+):([0-5]?\d):([0-5]?\d(?:\.\d+)?))(?: |$)`)
)

// readInterval reads the prints of the engines, and ISO 8601.
func readInterval(text string) (span, bool) {
	if iso := isoInterval.FindStringSubmatch(text); iso != nil && iso[2]+iso[3] != "" {
		return readISOInterval(iso[1], iso[2], iso[3]), true
	}
	if literal := intervalLiteral.FindStringSubmatch(text); literal != nil {
		text = strings.TrimSpace(literal[1] + " " + literal[2])
	}
	var s span
	for rest := text; ; {
		part := intervalPart.FindStringSubmatch(rest)
		// After years and months, as BigQuery writes them, the time has a sign of its own.
		if part == nil || !s.addPart(part, rest == text) {
			return span{}, false
		}
		if rest = rest[len(part[0]):]; rest == "" {
			return s, true
		}
	}
}

func readISOInterval(sign, date, clock string) (s span) {
	add := func(parts string, units map[string]string) {
		for _, part := range isoPart.FindAllStringSubmatch(parts, -1) {
			s.add(strings.TrimPrefix(sign+part[1], "--"), units[part[2]])
		}
	}
	add(date, map[string]string{"y": "year", "m": "month", "w": "week", "d": "day"})
	add(clock, map[string]string{"h": "hour", "m": "minute", "s": "second"})
	return s
}

// addPart takes the groups of intervalPart. In a first part, the sign of the days is also that of the time.
func (s *span) addPart(groups []string, isFirst bool) bool {
	sign, days, clockSign := groups[1], groups[6], groups[7]
	switch {
	case groups[3] != "":
		return s.add(sign+groups[2], strings.TrimSuffix(groups[3], "s"))
	case groups[4] != "":
		return s.add(sign+groups[4], "year") && s.add(sign+groups[5], "month")
	case days == "" || isFirst && clockSign == "":
		clockSign = sign
	}
	if days != "" {
		s.add(sign+days, "day")
	}
	return s.add(clockSign+groups[8], "hour") && s.add(clockSign+groups[9], "minute") && s.add(clockSign+groups[10], "second")
}

func (s *span) add(amount, unit string) bool {
	part, factor := &s.seconds, int64(1)
	switch unit {
	case "year":
		part, factor = &s.months, 12
	case "month", "mon":
		part = &s.months
	case "week":
		part, factor = &s.days, 7
	case "day":
		part = &s.days
	case "hour":
		factor = 3600
	case "minute", "min":
		factor = 60
	case "second", "sec":
	default:
		return false
	}
	number, err := decimal.NewFromString(amount)
	*part = part.Add(number.Mul(decimal.NewFromInt(factor)))
	return err == nil
}

// text writes the interval as the embedded engine does: 1 year 2 months 3 days 04:05:06.7.
func (s span) text(hoursMakeDays bool) string {
	if day := decimal.NewFromInt(secondsPerDay); hoursMakeDays {
		s.days, s.seconds = s.days.Mul(day).Add(s.seconds).QuoRem(day, 0)
	}
	var parts []string
	count := func(amount decimal.Decimal, unit string) {
		if !amount.Abs().Equal(decimal.NewFromInt(1)) {
			unit += "s"
		}
		if !amount.IsZero() {
			parts = append(parts, amount.String()+" "+unit)
		}
	}
	years, months := s.months.QuoRem(decimal.NewFromInt(12), 0)
	count(years, "year")
	count(months, "month")
	count(s.days, "day")
	if parts == nil || !s.seconds.IsZero() {
		hours, rest := s.seconds.Abs().QuoRem(decimal.NewFromInt(3600), 0)
		clock := fmt.Sprintf("%02d%s", hours.BigInt(), strings.TrimPrefix(Value{Class: Clock, number: rest}.timeText(), "00"))
		if s.seconds.IsNegative() {
			clock = "-" + clock
		}
		parts = append(parts, clock)
	}
	return strings.Join(parts, " ")
}
