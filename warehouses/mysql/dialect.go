package mysql

import (
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
)

const (
	maxPrecision, maxScale = 65, 30
	maxTimeScale           = 6
	// maxSummed leaves room for 10^15 rows: a grouped sum that outgrows 65 digits is clamped without a warning.
	maxSummed = 50
	// sortedBytes is how much of a value a sort looks at. It covers the longest TEXT, in any character set.
	sortedBytes = 256 << 10
)

// digestStart tells the statements that hash rows.
const digestStart = "CAST(CONV(RIGHT(SHA2("

// byCodePoint ends a collation's blindness to case, accents and trailing spaces.
var byCodePoint = warehouses.Template("(CONVERT($1 USING utf8mb4) COLLATE " + onMySQL("utf8mb4_0900_bin") + onMariaDB("utf8mb4_nopad_bin") + ")")

// whollyConverted guards a text whose character set may have codes that Unicode lacks. MySQL turns each into a
// question mark without a word, so where there are more of those than before, this provokes a warning.
const whollyConverted warehouses.Template = "IF(CHARSET($1) <> 'utf8mb4' AND" +
	" LENGTH(CONVERT($1 USING utf8mb4)) - LENGTH(REPLACE(CONVERT($1 USING utf8mb4), '?', '')) > LENGTH($1) - LENGTH(REPLACE(CAST($1 AS BINARY), '?', ''))," +
	" CONVERT(CONCAT(X'FF', LEFT(CAST($1 AS BINARY), 0)) USING utf8mb4), CONVERT($1 USING utf8mb4))"

// truncate keeps a value that the server cannot format, rather than make it NULL.
const truncate warehouses.Template = "COALESCE(CAST(LEFT(DATE_FORMAT($1, CASE '$2' WHEN 'day' THEN '%Y-%m-%d' WHEN 'hour' THEN '%Y-%m-%d %H:00:00'" +
	" WHEN 'minute' THEN '%Y-%m-%d %H:%i:00' WHEN 'second' THEN '%Y-%m-%d %T' ELSE '%Y-%m-%d %T.%f' END), 23) AS DATETIME(6)), $1)"

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\x00", `\0`)

var dialect = newDialect()

func newDialect() *warehouses.Dialect {
	d := warehouses.Standard("mysql")
	d.Syntax = warehouses.Syntax{Backslashes: true, QuotedText: true, Backticks: true, SpacedDashes: true,
		LineComments: []string{"#"}, Forbidden: []string{"/*!", "/*M!"}}
	d.Snapshot = true
	d.Name = warehouses.QuoteWith("`")
	d.Text = quote
	d.TypeName = castTarget
	d.Constant = constant
	d.Fetch = fetch
	d.Print = canonicalText
	d.Exact = exact
	d.Sum = func(e warehouses.Expr) string {
		if e.Type.Precision > maxSummed {
			return ""
		}
		return "SUM(" + e.SQL + ")"
	}
	d.Concat = func(texts ...string) string { return "CONCAT(" + strings.Join(texts, ", ") + ")" }
	// MySQL 9.6 has no MD5, and where there is one it is no faster.
	d.DigestSHA256 = digestStart + "$1, 256), 15), 16, 10) AS SIGNED)"
	d.Length = "CHAR_LENGTH($1)"
	d.Cardinality = ""
	// Under MySQL's newer collations, LOWER drops the end of a text in which a letter grows.
	d.Lower = warehouses.Template(byCodePoint.Of("LOWER(CONVERT($1 USING utf8mb4) COLLATE utf8mb4_bin)"))
	d.Truncate = truncate
	return d
}

func quote(text string) string { return "'" + escapes.Replace(text) + "'" }

// castTarget spells a type for CAST, which takes other names than a column's definition does.
func castTarget(t warehouses.Type) string {
	switch {
	case t.Kind == warehouses.Integer && t.Bits > 0 && t.Bits <= 64:
		return "SIGNED"
	case t.Kind.IsExact() && t.Precision > 0 && t.Precision <= maxPrecision && t.Scale <= maxScale:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Kind == warehouses.Float && t.Bits == 32:
		return "FLOAT"
	case t.Kind == warehouses.Float:
		return "DOUBLE"
	case t.Kind == warehouses.Text:
		return "CHAR"
	case t.Kind == warehouses.Binary:
		return "BINARY"
	case t.Kind == warehouses.Date:
		return "DATE"
	case t.Kind == warehouses.Time && t.Scale <= maxTimeScale:
		return "TIME(6)"
	case t.Kind.IsInstant() && t.Scale <= maxTimeScale: // the session's zone is UTC
		return "DATETIME(6)"
	}
	return ""
}

func constant(text string, t warehouses.Type) string {
	switch {
	case t.Kind == warehouses.Text:
		return quote(text)
	case t.Kind == warehouses.Binary:
		return "X" + quote(strings.TrimPrefix(text, `\x`))
	case text == "NaN", strings.HasSuffix(text, "Infinity"):
		return ""
	case t.Kind.IsInstant() && strings.Index(text, "-") != len("9999"):
		return ""
	}
	return warehouses.Template("CAST($1 AS $2)").Of(quote(text), castTarget(t))
}

// fetch widens a float, since the server prints a FLOAT to six digits and a DOUBLE(10,2) to two decimals.
// Adding zero makes a number of a BIT, and drops the zeros of ZEROFILL and the sign of -0.
func fetch(e warehouses.Expr) string {
	switch e.Type.Kind {
	case warehouses.Integer, warehouses.Decimal:
		return "(" + e.SQL + " + 0)"
	case warehouses.Float:
		return "(" + e.SQL + " + 0E0)"
	case warehouses.Text, warehouses.Other:
		if strings.Contains(e.Type.Name, characterSet) {
			return byCodePoint.Of(whollyConverted.Of(e.SQL))
		}
		return byCodePoint.Of(e.SQL)
	default:
		return e.SQL
	}
}

// exact refuses the types whose values may be longer than what a sort looks at.
func exact(e warehouses.Expr) string {
	t := e.Type
	unbounded := strings.HasPrefix(t.Name, "long") || t.Length > sortedBytes
	if unbounded || t.Kind == warehouses.JSON {
		return ""
	}
	return fetch(e)
}

const (
	asText warehouses.Template = "CAST($1 AS CHAR)"
	// withoutZeros takes a value that is printed with a point.
	withoutZeros warehouses.Template = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM CAST($1 AS CHAR)))"
	// floatBits takes a float's eight bytes from a point, which stores them after nine of its own.
	floatBits warehouses.Template = "CONV(HEX(REVERSE(SUBSTRING(POINT($1, 0), 10, 8))), 16, -10)"
)

// canonicalText implements [warehouses.Dialect.Print].
func canonicalText(e warehouses.Expr) string {
	switch t := e.Type; t.Kind {
	case warehouses.Integer, warehouses.Null:
		return asText.Of(fetch(e))
	case warehouses.Decimal:
		return withoutZeros.Of(e.SQL + " + 0.0")
	case warehouses.Float:
		return floatBits.Of(fetch(e))
	case warehouses.Text, warehouses.Other:
		return fetch(e)
	case warehouses.Binary:
		return `CONCAT('\\x', LOWER(HEX(` + e.SQL + ")))"
	case warehouses.Date, warehouses.Time, warehouses.Timestamp, warehouses.TimestampTZ:
		if t.Scale == 0 {
			return asText.Of(e.SQL)
		}
		return withoutZeros.Of("CAST(" + e.SQL + " AS " + castTarget(warehouses.Type{Kind: t.Kind}) + ")")
	case warehouses.JSON:
		return compactJSON(byCodePoint.Of(e.SQL))
	default:
		return ""
	}
}

// compactJSON keeps each string and drops the spaces between them. It leaves a
// long text as it is, since the server limits the work of a regular expression.
func compactJSON(text string) string {
	const stringOrSpace = `("(?:[^"\\]++|\\.)*+")| `
	return fmt.Sprintf("IF(LENGTH(%[1]s) > 20000, %[1]s, REGEXP_REPLACE(%[1]s, %s, '$1'))", text, quote(stringOrSpace))
}
