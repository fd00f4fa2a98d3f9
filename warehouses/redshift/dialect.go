package redshift

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

// maxText is the most bytes of a text expression. A cast to it cuts a longer text silently.
const maxText = 65535

const (
	asText      warehouses.Template = "CAST($1 AS VARCHAR(65535))"
	asShortText warehouses.Template = "CAST($1 AS VARCHAR(64))" // declared widths cost memory
	// trimFraction leaves alone a text with no point.
	trimFraction = "CASE WHEN $1 LIKE '%.%' THEN " + warehouses.TrimFraction + " ELSE $1 END"
	// TO_CHAR promises every digit, but leaves out the era and gives nothing for an infinity.
	printTimestamp warehouses.Template = "CASE WHEN $1 BETWEEN '0001-01-01' AND '9999-12-31 23:59:59.999999' THEN $2 ELSE $3 END"
)

var dialect *warehouses.Dialect

func init() {
	d := warehouses.Standard("redshift")
	standard := *d
	dialect = d
	d.Script.Begin, d.Script.Commit, d.Script.Settings = "BEGIN", "COMMIT", []string{"SET LOCAL timezone TO 'UTC'"}
	d.Syntax = warehouses.Syntax{Backslashes: true, DollarTags: true, NestedComments: true}
	d.MaxColumns = 1600
	d.ShortText = true
	d.Text = func(text string) string { return standard.Text(strings.ReplaceAll(text, `\`, `\\`)) }
	d.TypeName = func(t warehouses.Type) string {
		if name, own := typeNames[t.Kind]; own && !t.Padded && t.Length <= maxText {
			return name
		}
		return standard.TypeName(t)
	}
	d.Constant = func(text string, t warehouses.Type) string { return constant(text, t, standard.Constant) }
	d.Fetch = func(e warehouses.Expr) string {
		if isShortText(e.Type) {
			return asText.Of(e.SQL) // it may be the bytes that Exact made
		}
		return e.SQL
	}
	d.Print = func(e warehouses.Expr) string { return canonicalText(e, standard.Print) }
	d.Exact = exact
	d.Sum = func(e warehouses.Expr) string {
		if e.Type.Kind == warehouses.Decimal {
			return "SUM(" + e.SQL + ")" // it has 38 digits and keeps the scale, even one that is not known
		}
		return standard.Sum(e)
	}
	d.Digest = "STRTOL(SUBSTRING(MD5($1), 18, 15), 16)"
	d.DigestSHA256 = "STRTOL(SUBSTRING(SHA2($1, 256), 50, 15), 16)"
	d.Mod = "(CAST($1 AS DECIMAL(38,0)) % CAST($2 AS DECIMAL(38,0)))" // if one is a DECIMAL, both must be
	d.Cardinality = ""
	d.Finite = "ABS($1) <= CAST('1.7976931348623157e308' AS DOUBLE PRECISION)"
	// These four names are also abbreviations, which know no summer time.
	d.InZone = "TIMEZONE(CASE $2 WHEN 'CET' THEN 'Europe/Brussels' WHEN 'MET' THEN 'Europe/Brussels'" +
		" WHEN 'EET' THEN 'Europe/Athens' WHEN 'WET' THEN 'Europe/Lisbon' ELSE $2 END, CAST($1 AS TIMESTAMP))"
}

var typeNames = map[warehouses.Kind]string{warehouses.Text: "VARCHAR(65535)", warehouses.Binary: "VARBYTE(65535)", warehouses.JSON: "SUPER"}

func isShortText(t warehouses.Type) bool { return t.Kind == warehouses.Text && t.Length <= maxText }

func constant(text string, t warehouses.Type, standard func(string, warehouses.Type) string) string {
	switch {
	case len(text) > maxText, strings.Contains(text, "\x00"),
		t.Kind.IsExact() && strings.ContainsAny(text, "NI"), // NaN and Infinity
		t.Kind == warehouses.Float && isSubnormal(text, t),
		t.Padded && strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII }),
		t.Kind.IsInstant() && pgwire.IsBeforeYearOne(text):
		return ""
	case t.Kind == warehouses.Binary:
		return "FROM_HEX(" + dialect.Text(strings.TrimPrefix(text, `\x`)) + ")"
	case t.Kind == warehouses.JSON:
		return "JSON_PARSE(" + dialect.Text(text) + ")"
	}
	return standard(text, t)
}

// isSubnormal finds a float so near zero that Redshift refuses it.
func isSubnormal(text string, t warehouses.Type) bool {
	least := 0x1p-1022
	if t.Bits == 32 {
		least = 0x1p-126
	}
	float, _ := strconv.ParseFloat(text, 64)
	return float != 0 && math.Abs(float) < least
}

// exact compares text as bytes, since Redshift's own comparison ignores trailing blanks, and may ignore case.
func exact(e warehouses.Expr) string {
	switch kind := e.Type.Kind; {
	case isShortText(e.Type):
		return "CAST(" + asText.Of(e.SQL) + " AS VARBYTE(65535))"
	case kind == warehouses.Text, kind == warehouses.JSON, kind == warehouses.Other:
		return ""
	}
	return e.SQL
}

// canonicalText prints no SUPER or VARBYTE: one value too long for a text would fail the whole query.
func canonicalText(e warehouses.Expr, standard func(warehouses.Expr) string) string {
	switch t := e.Type; {
	case t.Kind == warehouses.Boolean, t.Kind == warehouses.Null:
		return standard(e)
	case t.Kind == warehouses.Integer && t.Bits > 0, t.Kind == warehouses.Date:
		return asShortText.Of(e.SQL)
	case t.Kind.IsExact(), t.Kind == warehouses.Time:
		return trimFraction.Of(asShortText.Of(e.SQL))
	case t.Kind == warehouses.Float:
		return asShortText.Of(warehouses.FloatBits(dialect, e.SQL))
	case t.Kind.IsInstant():
		utc := "CAST(" + e.SQL + " AS TIMESTAMP)"
		return printTimestamp.Of(utc, warehouses.TrimFraction.Of("TO_CHAR("+utc+", 'YYYY-MM-DD HH24:MI:SS.US')"), asShortText.Of(utc))
	case isShortText(t):
		return asText.Of(e.SQL) // the cast drops the padding of a CHAR
	}
	return ""
}
