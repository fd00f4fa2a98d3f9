package value

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones mean the same on every machine

	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

const secondsPerDay = 24 * 60 * 60

// OfTime makes an instant.
func OfTime(t time.Time) Value {
	return Value{Class: Instant, number: decimal.NewFromInt(t.Unix()).Add(decimal.New(int64(t.Nanosecond()), -9)), zoned: true}
}

// Time gives a finite instant in UTC, cut to nanoseconds.
func (v Value) Time() time.Time {
	whole := v.number.Floor()
	return time.Unix(whole.IntPart(), v.number.Sub(whole).Shift(9).IntPart()).UTC()
}

// IsDate reports whether the value is a day with no time.
func (v Value) IsDate() bool {
	return v.date && v.number.IsInteger() && v.number.IntPart()%secondsPerDay == 0
}

func (v Value) timeText() string {
	layout := time.DateTime
	switch {
	case v.IsDate():
		layout = time.DateOnly
	case v.Class == Clock && v.number.IntPart() == secondsPerDay:
		return "24:00:00"
	case v.Class == Clock:
		layout = time.TimeOnly
	}
	return v.Time().Format(layout) + strings.TrimPrefix(v.number.Sub(v.number.Floor()).String(), "0")
}

const clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,30}))?)?(?:[ \x{202f}]?([AaPp])[Mm])?`

var (
	clockText   = regexp.MustCompile(`^` + clockPattern + `$`)
	instantText = regexp.MustCompile(`^([-+]?\w+)([-/. ])(\w+)(?:[-/.]|,? )(\d+)( \(?BC\)?)?` +
		`(?:(?:[Tt]|,? +)` + clockPattern + ` ?(?:(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?(?::(\d\d))?|([Zz]|UTC|GMT)|([A-Za-z]+/[\w/+-]+))?)?( BC)?$`)
	// dottedClock matches the time after a date as Oracle and Db2 write it.
	dottedClock = regexp.MustCompile(`[ -](\d\d?)\.(\d\d)\.(\d\d(?:[., ].*)?)$`)
)

func readClock(text string) (Value, bool) {
	match := clockText.FindStringSubmatch(text)
	if match == nil {
		return Value{}, false
	}
	seconds, ok := clockSeconds(match[1:])
	return Value{Class: Clock, number: seconds}, ok
}

// clockSeconds takes the five groups of clockPattern.
func clockSeconds(groups []string) (decimal.Decimal, bool) {
	hour, minute, second := number(groups[0]), number(groups[1]), number(groups[2])
	ok := minute < 60 && second < 60
	if half := strings.ToLower(groups[4]); half != "" {
		ok = ok && 1 <= hour && hour <= 12
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	seconds := decimal.NewFromInt(int64(hour*3600 + minute*60 + second))
	if groups[3] != "" {
		seconds = seconds.Add(decimal.RequireFromString("0." + groups[3]))
	}
	return seconds, ok && (hour < 24 || seconds.Equal(decimal.NewFromInt(secondsPerDay)))
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func readInstant(text string, spelling warehouses.Spelling) (Value, bool) {
	if text != "" && (text[len(text)-1] == 'y' || text[len(text)-1] == 'Y') {
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return Value{Class: Instant, extreme: OfFloat(f, 64).extreme}, true
		}
	}
	match := instantText.FindStringSubmatch(text)
	if match == nil && strings.Count(text, ".") >= 2 {
		match = instantText.FindStringSubmatch(dottedClock.ReplaceAllString(text, " $1:$2:$3"))
	}
	if match == nil {
		return Value{}, false
	}
	clock, offset, utc, zone := match[6:11], match[11:15], match[15], match[16]
	day, dayOK := readDay(match[1], match[2], match[3], match[4], match[5]+match[17] != "", spelling)
	seconds, clockOK := clockSeconds(clock)
	v := Value{Class: Instant, number: seconds.Add(decimal.NewFromInt(day.Unix())), date: clock[0] == "", zoned: offset[0]+utc != ""}
	if offset[0] != "" {
		east := number(offset[0]+"1") * (number(offset[1])*3600 + number(offset[2])*60 + number(offset[3]))
		v.number = v.number.Sub(decimal.NewFromInt(int64(east)))
	}
	if zone != "" {
		location, err := LoadZone(zone)
		if err != nil {
			return Value{}, false
		}
		v = v.inZone(location)
	}
	return v, dayOK && clockOK && number(offset[1]) < 24 && number(offset[2]) < 60
}

// readDay orders three fields of a date. Two small numbers before the year
// need the spelling, unless points separate them, which puts the day first.
func readDay(first, separator, second, third string, beforeChrist bool, spelling warehouses.Spelling) (time.Time, bool) {
	var year, month, day string
	switch {
	case isDigits(strings.TrimLeft(first, "+-")) && len(first) >= 4:
		year, month, day = first, second, third
	case len(third) != 4:
		return time.Time{}, false
	case !isDigits(first), spelling.MonthFirst && isDigits(second):
		month, day, year = first, second, third
	case !isDigits(second), spelling.DayFirst, separator == ".":
		day, month, year = first, second, third
	}
	y, m, d := number(year), monthNumber(month), number(day)
	if beforeChrist {
		y = 1 - y
	}
	date := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return date, len(year) <= 9 && len(day) <= 2 && isDigits(day) && int(date.Month()) == m && date.Day() == d
}

func monthNumber(text string) int {
	if len(text) <= 2 && isDigits(text) {
		return number(text)
	}
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); strings.EqualFold(text, name) || strings.EqualFold(text, name[:3]) {
			return int(month)
		}
	}
	return 0
}

var zones sync.Map

// LoadZone finds a zone by its IANA name.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	// "Local" would make a verdict depend on the machine.
	zone, err := time.LoadLocation(cmp.Or(strings.TrimPrefix(name, "Local"), "Local?"))
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

// inZone reads a wall-clock time in a zone. A time that occurs twice is the
// later one; a time that was skipped keeps the offset from before the change.
func (v Value) inZone(zone *time.Location) Value {
	if v.zoned || v.extreme != finite {
		return v
	}
	wall := v.number.Floor().IntPart()
	offsetAt := func(unix int64) int64 {
		_, offset := time.Unix(unix, 0).In(zone).Zone()
		return int64(offset)
	}
	offset := offsetAt(wall + secondsPerDay)
	if offsetAt(wall-offset) != offset {
		offset = offsetAt(wall - secondsPerDay)
	}
	return Value{Class: Instant, number: v.number.Sub(decimal.NewFromInt(offset)), zoned: true}
}
