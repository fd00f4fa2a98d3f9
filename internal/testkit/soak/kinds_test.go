package soak

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// cell is a value's one canonical text, so that the reference compares cells with ==.
type cell struct {
	text string
	null bool
}

// kind generates values, and the faults that migrations make in them.
type kind struct {
	name string
	// types can all hold every value. Each side picks its own.
	types    []string
	generate func(*rand.Rand) string
	// faults are the ways to damage a value, beside NULL and swapping.
	faults []func(string) string
	// exact marks numbers that the reference can add up.
	exact bool
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func exactKind(name string, digits, scale int, types ...string) kind {
	unit := new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
	edit := func(change func(*big.Rat) *big.Rat) func(string) string {
		return func(text string) string { return change(ratOf(text)).FloatString(scale) }
	}
	return kind{name: name, types: types, exact: true,
		generate: func(r *rand.Rand) string {
			text := "0"
			for range oneOf(r, 1, 3, digits+scale-1) {
				text += strconv.Itoa(r.IntN(10))
			}
			whole, _ := new(big.Int).SetString(oneOf(r, "", "-")+text, 10)
			return new(big.Rat).Mul(new(big.Rat).SetInt(whole), unit).FloatString(scale)
		},
		faults: []func(string) string{
			edit(func(n *big.Rat) *big.Rat { return n.Add(n, unit) }),
			edit(func(n *big.Rat) *big.Rat { return n.Neg(n) }),
			edit(func(n *big.Rat) *big.Rat { return n.SetInt(new(big.Int).Quo(n.Num(), n.Denom())) }),
		}}
}

func ratOf(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(text)
	return n
}

func floatText(f float64) string {
	if math.IsInf(f, 0) {
		return map[bool]string{true: "Infinity", false: "-Infinity"}[f > 0]
	}
	if f == 0 {
		return "0"
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

func editFloat(change func(float64) float64) func(string) string {
	return func(text string) string {
		f, _ := strconv.ParseFloat(text, 64)
		return floatText(change(f))
	}
}

func timeKind(name, layout, suffix string, step time.Duration, types ...string) kind {
	edit := func(change func(time.Time) time.Time) func(string) string {
		return func(text string) string {
			t, _ := time.Parse(layout, strings.TrimSuffix(text, suffix))
			return change(t).Format(layout) + suffix
		}
	}
	return kind{name: name, types: types,
		generate: func(r *rand.Rand) string {
			year := oneOf(r, 2, 1582, 1969, 1970, 2024, 9998)
			return time.Date(year, 1, 1+r.IntN(366), r.IntN(24), r.IntN(60), r.IntN(60), oneOf(r, 0, 1000*r.IntN(1e6)), time.UTC).Format(layout) + suffix
		},
		faults: []func(string) string{
			edit(func(t time.Time) time.Time { return t.Add(step) }),
			edit(func(t time.Time) time.Time { return t.Add(-5 * time.Hour) }),
			edit(func(t time.Time) time.Time { return t.Truncate(time.Millisecond) }),
		}}
}

func replacing(old, replacement string) func(string) string {
	return func(text string) string { return strings.Replace(text, old, replacement, 1) }
}

const microseconds = "2006-01-02 15:04:05.000000"

var kinds = []kind{
	exactKind("integer", 9, 0, "integer", "bigint", "numeric(38,0)", "numeric(20,3)"),
	exactKind("bigint", 18, 0, "bigint", "numeric(19,0)"),
	exactKind("cents", 10, 2, "numeric(12,2)", "numeric(20,5)"),
	exactKind("wide", 24, 10, "numeric(38,10)"),
	{name: "float", types: []string{"float8"},
		generate: func(r *rand.Rand) string {
			return floatText(oneOf(r, r.NormFloat64(), r.Float64()*1e15, float64(r.IntN(3)), math.NaN(), math.Inf(1), 5e-324, 1e300))
		},
		faults: []func(string) string{
			editFloat(func(f float64) float64 { return math.Nextafter(f, 1e308) }),
			editFloat(func(f float64) float64 { return -f }),
			editFloat(func(f float64) float64 { return float64(float32(f)) }),
		}},
	{name: "text", types: []string{"varchar", "text"},
		generate: func(r *rand.Rand) (text string) {
			for range r.IntN(5) {
				text += oneOf(r, "a", "N", "|", "é", "😀", " ", "'", `\`, "1", "NULL", ":")
			}
			return text
		},
		faults: []func(string) string{strings.ToUpper, strings.TrimSpace, replacing("é", "e\u0301"), replacing("é", "?"), func(text string) string { return text + " " }}},
	{name: "boolean", types: []string{"boolean"}, generate: func(r *rand.Rand) string { return oneOf(r, "true", "false") },
		faults: []func(string) string{replacing("true", "false"), replacing("false", "true")}},
	{name: "binary", types: []string{"bytea"}, generate: func(r *rand.Rand) string { return fmt.Sprintf(`\x%02x`, r.IntN(256)) },
		faults: []func(string) string{func(string) string { return "" }, replacing("a", "b")}},
	timeKind("date", time.DateOnly, "", 24*time.Hour, "date", "timestamp"),
	timeKind("time", "15:04:05.000000", "", time.Microsecond, "time"),
	timeKind("timestamp", microseconds, "", time.Microsecond, "timestamp", "timestamptz"),
	timeKind("instant", microseconds, "+00", time.Microsecond, "timestamptz"),
	{name: "array", types: []string{"integer[]", "bigint[]"},
		generate: func(r *rand.Rand) string {
			return oneOf(r, "[]", "[NULL]", "[1,2]", "[1,NULL]", fmt.Sprintf("[1,2,%d]", r.IntN(99)))
		},
		faults: []func(string) string{replacing("1,2", "2,1"), replacing("[NULL]", "[]"), replacing("1,2", "12"), replacing("NULL", "0")}},
	{name: "json", types: []string{"json"},
		generate: func(r *rand.Rand) string {
			return oneOf(r, "null", "{}", `{"a":null}`, fmt.Sprintf(`{"a":7,"b":[%d,{"c":"x"}]}`, 1+r.IntN(99)))
		},
		faults: []func(string) string{replacing(":7,", `:"7",`), replacing(`"c"`, `"C"`), replacing(":7,", ":7.00000000000000000001,"), replacing(`"a":null`, "")}},
}

// literal writes a cell in SQL that PostgreSQL and DuckDB both read.
func (k kind) literal(c cell, typeName string) string {
	switch {
	case c.null:
		return "cast(null as " + typeName + ")"
	case k.name == "array":
		return "cast(array" + c.text + " as " + typeName + ")"
	}
	return "cast('" + strings.ReplaceAll(c.text, "'", "''") + "' as " + typeName + ")"
}
