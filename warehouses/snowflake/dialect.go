package snowflake

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

var dialect *warehouses.Dialect

// inUTC changes no instant and no zoneless time, since the session is in UTC.
// It drops a TIMESTAMP_TZ's own offset, in which that would print and be cut.
const inUTC = "CONVERT_TIMEZONE('UTC', $1)"

// uncollated makes text compare by code point, and lets any function take it.
const uncollated = "COLLATE($1, '')"

func init() {
	d := warehouses.Standard("snowflake")
	standard := *d
	dialect = d
	d.Script.Begin, d.Script.Commit = "BEGIN TRANSACTION", "COMMIT"
	d.Syntax = warehouses.Syntax{Backslashes: true, DollarQuotes: true, LineComments: []string{"//"}}
	escapes := strings.NewReplacer(`\`, `\\`, `'`, `''`, "\x00", `\x00`)
	d.Text = func(text string) string { return "'" + escapes.Replace(text) + "'" }
	d.TypeName = typeName
	d.Constant = constant
	d.Field = func(e warehouses.Expr, name string) string {
		if e.Type.Kind != warehouses.Struct {
			return ""
		}
		return "GET(" + e.SQL + ", " + d.Text(name) + ")"
	}
	d.Fetch = func(e warehouses.Expr) string {
		if isComposite(e.Type) {
			return d.Print(e)
		}
		return e.SQL
	}
	d.Print = func(e warehouses.Expr) string { return canonicalText(e, standard.Print) }
	d.Exact = func(e warehouses.Expr) string {
		if e.Type.Kind == warehouses.Text || isSpatial(e.Type) {
			return d.Print(e)
		}
		return e.SQL
	}
	d.Sum = func(e warehouses.Expr) string {
		if isDecfloat(e.Type) {
			return ""
		}
		return standard.Sum(e)
	}
	d.Digest = "BITAND(MD5_NUMBER_LOWER64($1), 1152921504606846975)"
	d.DigestSHA256 = "TO_NUMBER(SUBSTR(SHA2($1, 256), 50), 'XXXXXXXXXXXXXXX')"
	d.Cardinality = "ARRAY_SIZE($1)"
	d.Finite = "ABS($1) < CAST('inf' AS FLOAT)" // NaN sorts above infinity
	d.Lower = "LOWER(" + uncollated + ")"
	d.Trim = "TRIM(" + uncollated + ", ' ')"
	d.Truncate = "DATE_TRUNC('$2', " + inUTC + ")"
	d.InZone = "CONVERT_TIMEZONE('UTC', CONVERT_TIMEZONE($2, 'UTC', $1))"
}

// isComposite reports whether a type reaches Parity only as text.
func isComposite(t warehouses.Type) bool {
	return t.Kind == warehouses.JSON || t.Kind == warehouses.Other || t.Kind.IsNested()
}

func isSpatial(t warehouses.Type) bool { return t.Name == "GEOGRAPHY" || t.Name == "GEOMETRY" }

// isDecfloat finds the exact type with no fixed scale, whose sums are rounded and whose text has exponents.
func isDecfloat(t warehouses.Type) bool { return t.Kind == warehouses.Decimal && t.Precision == 0 }

var typeNames = map[warehouses.Kind]string{
	warehouses.Boolean: "BOOLEAN", warehouses.Float: "FLOAT", warehouses.Text: "VARCHAR", warehouses.Binary: "BINARY",
	warehouses.Date: "DATE", warehouses.JSON: "VARIANT",
}

var timeTypeNames = map[warehouses.Kind]string{
	warehouses.Time: "TIME", warehouses.Timestamp: "TIMESTAMP_NTZ", warehouses.TimestampTZ: "TIMESTAMP_TZ",
}

func typeName(t warehouses.Type) string {
	digits, bounded := t.Digits()
	switch {
	case t.Kind.IsExact() && bounded && digits+t.Scale <= 38 && t.Scale <= 37:
		return fmt.Sprintf("NUMBER(%d,%d)", digits+t.Scale, t.Scale)
	case timeTypeNames[t.Kind] != "" && t.Scale <= 9:
		return fmt.Sprintf("%s(%d)", timeTypeNames[t.Kind], t.Scale)
	case t.Kind == warehouses.Array && !t.Contains(func(t warehouses.Type) bool { return t.Kind == warehouses.JSON }):
		return warehouses.Template("ARRAY($1)").Of(typeName(*t.Element))
	case t.Padded:
		return ""
	}
	return typeNames[t.Kind]
}

func constant(text string, t warehouses.Type) string {
	infinite := strings.EqualFold(strings.TrimPrefix(text, "-"), "Infinity")
	switch {
	case t.Kind == warehouses.Float && infinite:
		text = strings.TrimSuffix(strings.ToLower(text), "inity")
	case t.Kind == warehouses.Float && t.Bits == 32:
		narrow, _ := strconv.ParseFloat(text, 32)
		text = strconv.FormatFloat(narrow, 'g', -1, 64)
	case (t.Kind.IsInstant() || t.Kind.IsExact()) && (infinite || text == "NaN"), t.Kind == warehouses.Time && strings.HasPrefix(text, "24"):
		return ""
	case t.Kind == warehouses.TimestampTZ:
		text += "+00:00"
	case t.Kind == warehouses.Binary:
		return "TO_BINARY(" + dialect.Text(strings.TrimPrefix(text, `\x`)) + ", 'HEX')"
	case t.Kind == warehouses.JSON:
		return "PARSE_JSON(" + dialect.Text(text) + ")"
	}
	return dialect.Cast(dialect.Text(text), t)
}

// longYear keeps years of five digits apart, whatever a four-digit format makes of them.
const longYear = "IFF(YEAR($1) > 9999, CAST(YEAR($1) AS VARCHAR) || ' ', '') || "

func canonicalText(e warehouses.Expr, standard func(warehouses.Expr) string) string {
	const timestamp = longYear + "TO_CHAR($1, 'UUUU-MM-DD HH24:MI:SS.FF9')"
	switch t := e.Type; {
	case isDecfloat(t):
		return ""
	case t.Kind == warehouses.Decimal && t.Scale > 0:
		// The cast makes sure of a point, which a rounded or constant value may lack.
		return standard(warehouses.Expr{SQL: dialect.Cast(e.SQL, warehouses.Type{Kind: t.Kind, Precision: 38, Scale: t.Scale}), Type: t})
	case isSpatial(t):
		return warehouses.Template("HEX_ENCODE(ST_ASEWKB($1))").Of(e.SQL) // as PostGIS prints it
	case t.Kind == warehouses.Text, t.Kind == warehouses.Other:
		return warehouses.Template(uncollated).Of(dialect.Cast(e.SQL, warehouses.TextType))
	case t.Kind == warehouses.Binary:
		return warehouses.Template(`('\\x' || HEX_ENCODE($1, 0))`).Of(e.SQL)
	case t.Kind == warehouses.Date:
		return warehouses.Template("(" + longYear + "TO_CHAR($1, 'UUUU-MM-DD'))").Of(e.SQL)
	case t.Kind == warehouses.Time:
		return warehouses.TrimFraction.Of(warehouses.Template("TO_CHAR($1, 'HH24:MI:SS.FF9')").Of(e.SQL))
	case t.Kind == warehouses.Timestamp:
		return warehouses.TrimFraction.Of(warehouses.Template(timestamp).Of(e.SQL))
	case t.Kind == warehouses.TimestampTZ:
		return warehouses.TrimFraction.Of(warehouses.Template(timestamp).Of(warehouses.Template(inUTC).Of(e.SQL)))
	case t.Kind == warehouses.JSON, t.Kind.IsNested():
		return jsonText(e)
	}
	return standard(e)
}
