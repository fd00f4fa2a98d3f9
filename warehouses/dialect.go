package warehouses

import (
	"strings"
)

// Expr is a piece of SQL and the type of its value.
type Expr struct {
	SQL  string
	Type Type
}

// Template is SQL with the places $1 to $9. The empty template stands for
// something that an engine cannot do; Parity then fetches the values and does
// it in the embedded engine.
type Template string

// Of fills the places. It returns "" if the template or an argument is empty,
// so that "cannot" carries through nested calls.
func (t Template) Of(arguments ...string) string {
	places := make([]string, 0, 2*len(arguments))
	for i, argument := range arguments {
		if argument == "" {
			return ""
		}
		places = append(places, "$"+string(rune('1'+i)), argument)
	}
	return strings.NewReplacer(places...).Replace(string(t))
}

// Dialect is how an engine spells what Parity needs. Start from [Standard].
//
// Beyond these, Parity writes only SELECT from a relation or a subquery that has
// an alias, UNION ALL, WHERE, GROUP BY, HAVING, CASE, IN, BETWEEN, LIKE, IS NULL,
// comparisons, + - * /, COALESCE, ABS, FLOOR, COUNT, COUNT(DISTINCT), SUM, MIN, MAX
// and SUM() OVER. A condition stands only in WHERE, HAVING or WHEN; where TypeName
// has a boolean type, one is also described as a value, and never run so. Where Snapshot
// is set, a large table's first rows are read with COUNT(*) OVER (ROWS UNBOUNDED PRECEDING).
// Parity's own aliases are plain words.
//
// Every function of values gives NULL for NULL. Those marked "proved" are
// evaluated on hard constants before they are trusted, and left unused where
// they give a wrong answer.
type Dialect struct {
	// Engine names the SQL engine. Dialects with one name share NativeHash.
	Engine string
	// Syntax says how the engine finds the end of a quote or a comment.
	Syntax Syntax
	// Snapshot says that all the queries of a session see the same data.
	Snapshot bool
	// SelectOnly says that the engine is trusted with nothing but SELECT, with the
	// user's computed columns and conditions. Its rows are copied to the embedded
	// engine, where every check runs. Of the rest, only Name, Fetch and Syntax are needed.
	SelectOnly bool
	// MaxColumns is the longest select list that the engine takes.
	MaxColumns int
	// MaxListed, if set, is the most numbers of one IN list, on an engine that takes only short statements.
	MaxListed int64
	// ShortText says that a text expression holds only 64 KB.
	ShortText bool
	// CutsNanoseconds says that Truncate also takes timestamps finer than microseconds. Proved.
	CutsNanoseconds bool
	// Clash, if set, reports whether one statement may be unable to read both of two relations.
	Clash func(from, other string) bool

	// Name quotes an identifier.
	Name func(name string) string
	// Text writes a text constant.
	Text func(text string) string
	// TypeName spells a type for CAST and CREATE TABLE, with at least its
	// widths. It returns "" if the engine has no such type.
	TypeName func(t Type) string
	// Constant writes a scalar from its canonical text (see Print; a float is
	// its shortest decimal, NaN, Infinity or -Infinity). It returns "" if the
	// engine cannot hold that value.
	Constant func(text string, t Type) string
	// Field selects a field of a struct, or returns "".
	Field func(e Expr, name string) string

	// Fetch makes a value arrive whole through [Session.Query].
	Fetch func(e Expr) string
	// Print gives a value's canonical text, or "" if the engine cannot. Proved.
	//
	//	boolean     true, false
	//	exact       -0.5, 18: no exponent, no trailing zeros, a zero before the point
	//	float       the IEEE 754 bits of the 64-bit value as a signed integer;
	//	            -0 as 0, every NaN as 9221120237041090560 (see FloatBits)
	//	text        itself, without CHAR padding or collation
	//	binary      \x and lower-case hex digits
	//	date        2024-03-01
	//	time        10:00:00, 10:00:00.5: no trailing zeros
	//	timestamps  2024-03-01 10:00:00.5, in UTC
	//	json        any JSON text of the value, compact if possible
	//	nested      compact JSON: arrays, and objects for structs and maps. NULL is
	//	            null. A leaf is a JSON number or boolean, or a string in any
	//	            spelling that Query may use; a JSON leaf is a string of JSON.
	//
	// Values that differ never print alike, even outside the years 1 to 9999.
	Print func(e Expr) string
	// Exact makes a scalar compare, group and sort by its value: text by code
	// point, with trailing blanks and without CHAR padding. It keeps the kind,
	// and returns "" if the engine cannot. Proved.
	Exact func(e Expr) string
	// Sum adds exact numbers exactly. On overflow it fails or gives NULL; it never wraps.
	Sum func(e Expr) string

	// Concat joins texts, none of them NULL.
	Concat func(texts ...string) string
	// Digest is the last 15 hex digits of the MD5 of the UTF-8 text $1, as an
	// integer of at least 64 bits. Proved.
	Digest Template
	// DigestSHA256 is the same of SHA-256. It is used where a side has no Digest. Proved.
	DigestSHA256 Template
	// NativeHash, if set, hashes the values, NULLs included, to an integer from 0
	// to 2^63-1 that is never NULL, with the engine's own fast functions guarded
	// against their blind spots and mixed non-linearly. The values are scalars,
	// of the same types on both sides. It returns "" if it cannot. Proved.
	NativeHash func(values []Expr) string

	Limit       Template // the SELECT $1, cut to any $2 of its rows
	OneRow      Template // a SELECT of the list $1 from no table
	Deviation   Template // the aggregate: the sample standard deviation of the floats $1
	Quantile    Template // the aggregate: roughly the value that $2 thousandths of the values $1 lie below; set only where a sort may be refused
	Mod         Template // $1 modulo $2, for integers
	AmongMany   Template // the integer $1 is in the list $2, such as 1, 2; set only where that may hold millions
	ToFloat     Template // $1 as a 64-bit float; set only where CAST would lose digits
	Length      Template // code points of the text $1; proved
	Cardinality Template // elements of the array $1
	Finite      Template // the float $1 is neither NaN nor infinite
	Lower       Template // lower case, beyond ASCII if possible; proved
	Trim        Template // $1 without surrounding U+0020; proved
	Round       Template // the exact $1 to $2 decimals, half away from zero; proved
	Truncate    Template // the timestamp $1 cut to $2: the bare word day, hour, minute, second or millisecond; proved
	InZone      Template // the zoneless $1, read in the zone named by the text $2, as an instant; proved

	// Script spells a repair.
	Script Script
}

// Cast converts SQL to a type; "" if the engine has no such type.
func (d *Dialect) Cast(sql string, t Type) string {
	if t.Kind == Float && t.Bits == 64 && d.ToFloat != "" {
		return d.ToFloat.Of(sql)
	}
	return Template("CAST($1 AS $2)").Of(sql, d.TypeName(t))
}

// Types that Parity's own SQL uses.
var (
	BooleanType = Type{Kind: Boolean}
	Int64Type   = Type{Kind: Integer, Bits: 64}
	Float64Type = Type{Kind: Float, Bits: 64}
	TextType    = Type{Kind: Text}
	// SumType is what [Dialect.Sum] gives for integers.
	SumType = Type{Kind: Integer, Precision: 38}
)

// QuoteWith returns a function that wraps text in a quote and doubles that quote inside.
func QuoteWith(quote string) func(string) string {
	return func(text string) string {
		return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
	}
}
