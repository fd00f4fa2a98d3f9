package warehouses

import (
	"fmt"
	"strings"
)

// Standard returns the dialect of standard SQL, for an engine to amend. Its
// functions call one another through the returned value, so they follow the
// amendments. It has no Digest, and prints only booleans, exact numbers, text
// and (by arithmetic) floats.
func Standard(engine string) *Dialect {
	d := &Dialect{
		Engine:      engine,
		MaxColumns:  1000,
		Name:        QuoteWith(`"`),
		Text:        QuoteWith(`'`),
		TypeName:    standardTypeName,
		Fetch:       func(e Expr) string { return e.SQL },
		Concat:      func(texts ...string) string { return "(" + strings.Join(texts, " || ") + ")" },
		Limit:       "$1 LIMIT $2",
		OneRow:      "SELECT $1",
		Deviation:   "STDDEV_SAMP($1)",
		Mod:         "MOD($1, $2)",
		Length:      "LENGTH($1)",
		Cardinality: "CARDINALITY($1)",
		Finite:      "ABS($1) <= 1.7976931348623157E308",
		Lower:       "LOWER($1)",
		Trim:        "TRIM($1)",
		Round:       "ROUND($1, $2)",
		Truncate:    "DATE_TRUNC('$2', $1)",
		Script:      Script{Insert: "INSERT INTO $1 ($2) $3"},
	}
	d.Constant = func(text string, t Type) string { return d.Cast(d.Text(text), t) }
	d.Field = func(e Expr, name string) string {
		if e.Type.Kind != Struct {
			return ""
		}
		return "(" + e.SQL + ")." + d.Name(name)
	}
	d.Exact = func(e Expr) string {
		if e.Type.Padded {
			return d.Print(e)
		}
		return e.SQL
	}
	d.Sum = func(e Expr) string {
		wide := Type{Kind: Decimal, Precision: 38, Scale: e.Type.Scale}
		return Template("SUM($1)").Of(d.Cast(e.SQL, wide))
	}
	d.Print = d.printStandard
	return d
}

func (d *Dialect) printStandard(e Expr) string {
	text := d.Cast(e.SQL, TextType)
	switch {
	case e.Type.Kind == Boolean:
		return Template("CASE WHEN $1 THEN 'true' WHEN NOT $1 THEN 'false' END").Of("(" + e.SQL + ")")
	case e.Type.Kind == Decimal && e.Type.Scale > 0:
		return TrimFraction.Of(text)
	case e.Type.Kind == Float:
		return d.Cast(FloatBits(d, e.SQL), TextType)
	case e.Type.Padded:
		return Template("RTRIM($1, ' ')").Of(text)
	case e.Type.Kind.IsExact(), e.Type.Kind == Text, e.Type.Kind == Null:
		return text
	}
	return ""
}

// TrimFraction drops the trailing zeros of a text that has a decimal point,
// and the point if nothing follows it.
const TrimFraction Template = "RTRIM(RTRIM($1, '0'), '.')"

func standardTypeName(t Type) string {
	switch t.Kind {
	case Boolean:
		return "BOOLEAN"
	case Integer, Decimal:
		switch {
		case t.Bits > 0 && t.Bits <= 32:
			return "INTEGER"
		case t.Bits > 0 && t.Bits <= 64:
			return "BIGINT"
		case t.Precision > 0 && t.Precision <= 38:
			return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
		}
	case Float:
		if t.Bits == 32 {
			return "REAL"
		}
		return "DOUBLE PRECISION"
	case Text:
		if t.Padded {
			return fmt.Sprintf("CHAR(%d)", t.Length)
		}
		return "VARCHAR"
	case Date:
		return "DATE"
	case Time, Timestamp, TimestampTZ:
		if t.Scale <= 6 {
			return map[Kind]string{Time: "TIME", Timestamp: "TIMESTAMP", TimestampTZ: "TIMESTAMP WITH TIME ZONE"}[t.Kind]
		}
	default:
	}
	return ""
}

// FloatBits computes the IEEE 754 bits of a float as a 64-bit integer, by
// arithmetic, for engines that have no function for it. It needs LN, exact
// powers of two and [Dialect.Finite]. No branch can fail, as an engine may evaluate
// them all, and no constant is infinite or subnormal, as an engine may refuse those.
func FloatBits(d *Dialect, float string) string {
	x := d.Cast(float, Float64Type)
	size := Template("CASE WHEN $2 AND $1 <> 0 THEN ABS($1) ELSE 1 END").Of(x, d.Finite.Of(x))
	// Rounding the logarithm gives the true exponent or one above it.
	guess := "GREATEST(LEAST(FLOOR(LN(" + size + ") * 1.4426950408889634E0 + 0.5E0), 1023), -1022)"
	scaled := "(" + size + " / POWER(" + d.Cast("2", Float64Type) + ", " + guess + "))"
	// Below 1, either the guess was too high and the value doubles, or it is subnormal.
	significand := d.Cast(Template(
		"CASE WHEN $1 < 1 AND $2 > -1022 THEN ($1 * 2 - 1) ELSE $1 END * 4503599627370496").Of(scaled, guess), Int64Type)
	magnitude := d.Cast(guess+" + 1022", Int64Type) + " * 4503599627370496 + " + significand
	// Wherever an engine orders NaN, it orders its negation there too.
	return Template("CASE WHEN $1 IS NULL THEN NULL"+
		" WHEN $3 THEN CASE WHEN $1 = 0 THEN 0 ELSE $2 + CASE WHEN $1 < 0 THEN -9223372036854775807 - 1 ELSE 0 END END"+
		" WHEN $1 > 0 AND -$1 < 0 THEN 9218868437227405312 WHEN $1 < 0 AND -$1 > 0 THEN -4503599627370496 ELSE 9221120237041090560 END").
		Of(x, magnitude, d.Finite.Of(x))
}
