package bigquery

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

var dialect *warehouses.Dialect

func init() {
	d := warehouses.Standard("bigquery")
	dialect = d
	d.Script.Begin, d.Script.Commit = "BEGIN TRANSACTION", "COMMIT TRANSACTION"
	d.Syntax = warehouses.Syntax{Backslashes: true, QuotedText: true, Backticks: true, EscapedNames: true,
		RawPrefix: true, TripleQuotes: true, LineComments: []string{"#"}}
	d.Clash = func(from, other string) bool { return readsPastOf(from, other) || readsPastOf(other, from) }
	d.Name = quoteName
	d.Text = func(text string) string { return quote(text, '\'') }
	d.TypeName = typeName
	d.Constant = constant
	d.Fetch = func(e warehouses.Expr) string {
		if e.Type.Kind.IsNested() || e.Type.Kind == warehouses.Other {
			// A result cannot hold a NULL element, and shows a NULL array as empty.
			// What has no text is left for Query to refuse.
			if text := canonicalText(e); text != "" {
				return text
			}
		}
		return e.SQL
	}
	d.Print = canonicalText
	d.Exact = func(e warehouses.Expr) string {
		switch e.Type.Kind {
		case warehouses.Text, warehouses.Other:
			return canonicalText(e)
		case warehouses.JSON, warehouses.Array, warehouses.Struct:
			return ""
		default:
			return e.SQL
		}
	}
	d.Sum = func(e warehouses.Expr) string {
		if exactTypeName(e.Type) == "INT64" {
			return warehouses.Template("SUM(CAST($1 AS NUMERIC))").Of(e.SQL)
		}
		return warehouses.Template("SUM(CAST($1 AS BIGNUMERIC))").Of(e.SQL)
	}
	d.Concat = concat
	d.Digest = "CAST(CONCAT('0x', SUBSTR(TO_HEX(MD5($1)), 18)) AS INT64)"
	d.DigestSHA256 = "CAST(CONCAT('0x', SUBSTR(TO_HEX(SHA256($1)), 50)) AS INT64)"
	d.Quantile = "APPROX_QUANTILES($1, 1000)[OFFSET($2)]"
	d.Cardinality = "ARRAY_LENGTH($1)"
	d.Finite = "(NOT (IS_NAN($1) OR IS_INF($1)))"
	d.Trim = "TRIM($1, ' ')"
	d.Round = "ROUND(CAST($1 AS BIGNUMERIC), $2)" // ROUND would make an INT64 a float
	d.Truncate = "TIMESTAMP_TRUNC($1, $2)"
	// BigQuery takes the earlier of a time that occurs twice. The next day's offset gives the later.
	const later = "SAFE.TIMESTAMP_SUB(SAFE.TIMESTAMP(SAFE.DATETIME_ADD(CAST($1 AS DATETIME), INTERVAL 1 DAY), $2), INTERVAL 24 HOUR)"
	d.InZone = "IF(SAFE.DATETIME(" + later + ", $2) = $1, " + later + ", TIMESTAMP($1, $2))"
}

func quoteName(name string) string { return quote(name, '`') }

// quote escapes with backslashes: in GoogleSQL a doubled quote is no escape, and a raw line break is an error.
func quote(text string, mark rune) string {
	var quoted strings.Builder
	for _, c := range text {
		switch {
		case c == mark || c == '\\':
			quoted.WriteString(`\` + string(c))
		case unicode.IsControl(c):
			fmt.Fprintf(&quoted, `\u%04x`, c)
		default:
			quoted.WriteRune(c)
		}
	}
	return string(mark) + quoted.String() + string(mark)
}

func concat(texts ...string) string {
	if slices.Contains(texts, "") {
		return ""
	}
	return "CONCAT(" + strings.Join(texts, ", ") + ")"
}

// heldTime matches the days of the years 1 to 9999 and the times, to the microsecond.
var heldTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d ?)?(([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,6})?)?$`)

func constant(text string, t warehouses.Type) string {
	switch isTime := t.Kind.IsInstant() || t.Kind == warehouses.Time; {
	case !utf8.ValidString(text), isTime && (!heldTime.MatchString(text) || strings.HasPrefix(text, "0000")):
		return ""
	case t.Kind == warehouses.Binary:
		return "FROM_HEX(" + dialect.Text(strings.TrimPrefix(text, `\x`)) + ")"
	case t.Kind == warehouses.JSON:
		return "PARSE_JSON(" + dialect.Text(text) + ")"
	case t.Kind == warehouses.TimestampTZ && strings.Contains(text, ":"):
		text += "+00"
	}
	return dialect.Cast(dialect.Text(text), t)
}

// printers give canonical text by kind. CAST already drops a decimal's trailing
// zeros, and an empty collation takes off a column's own, such as und:ci.
var printers = map[warehouses.Kind]warehouses.Template{
	warehouses.Null:        "CAST($1 AS STRING)",
	warehouses.Boolean:     "CAST($1 AS STRING)",
	warehouses.Integer:     "CAST($1 AS STRING)",
	warehouses.Decimal:     "CAST($1 AS STRING)",
	warehouses.Other:       "CAST($1 AS STRING)",
	warehouses.Text:        "COLLATE($1, '')",
	warehouses.Binary:      `CONCAT('\\x', TO_HEX($1))`,
	warehouses.Date:        "FORMAT_DATE('%E4Y-%m-%d', $1)",
	warehouses.Time:        trimmed("FORMAT_TIME('%H:%M:%E6S', $1)"),
	warehouses.Timestamp:   trimmed("FORMAT_DATETIME('%E4Y-%m-%d %H:%M:%E6S', $1)"),
	warehouses.TimestampTZ: trimmed("FORMAT_TIMESTAMP('%E4Y-%m-%d %H:%M:%E6S', $1, 'UTC')"),
	warehouses.JSON:        toJSON,
}

// toJSON keeps NULL apart from JSON's null, which TO_JSON_STRING alone does not.
const toJSON warehouses.Template = "IF($1 IS NULL, NULL, TO_JSON_STRING($1))"

func trimmed(format string) warehouses.Template {
	return warehouses.Template(warehouses.TrimFraction.Of(format))
}

func canonicalText(e warehouses.Expr) string {
	switch t := e.Type; {
	case t.Contains(finerThanMicroseconds), t.Kind == warehouses.Map:
		return ""
	case t.Kind == warehouses.Float:
		return dialect.Cast(warehouses.FloatBits(dialect, e.SQL), warehouses.TextType)
	case t.Kind.IsNested():
		return jsonText(e, 0)
	case t.Name == "GEOGRAPHY":
		return warehouses.Template("ST_ASTEXT($1)").Of(e.SQL)
	}
	return printers[e.Type.Kind].Of(e.SQL)
}

// jsonText writes a value within a nested one, or NULL. TO_JSON_STRING serves
// only where it spells the leaves as other engines do.
func jsonText(e warehouses.Expr, depth int) string {
	member := func(sql string, t warehouses.Type) string {
		return warehouses.Template("IFNULL($1, 'null')").Of(jsonText(warehouses.Expr{SQL: sql, Type: t}, depth+1))
	}
	const unlessNull warehouses.Template = "IF($1 IS NULL, NULL, $2)"
	switch t := e.Type; {
	case !t.Contains(func(t warehouses.Type) bool {
		return !slices.Contains([]warehouses.Kind{warehouses.Array, warehouses.Struct, warehouses.Boolean, warehouses.Integer, warehouses.Text}, t.Kind)
	}):
		return toJSON.Of(e.SQL)
	case t.Kind == warehouses.Array:
		item, position := fmt.Sprintf("item%d", depth), fmt.Sprintf("position%d", depth)
		items := warehouses.Template("ARRAY_TO_STRING(ARRAY(SELECT $1 FROM UNNEST($2) AS $3 WITH OFFSET AS $4 ORDER BY $4), ',')").
			Of(member(item, *t.Element), e.SQL, item, position)
		return unlessNull.Of(e.SQL, concat("'['", items, "']'"))
	case t.Kind == warehouses.Struct:
		var parts []string
		separator := "{"
		for _, field := range t.Fields {
			parts = append(parts, dialect.Text(separator+value.OfText(field.Name).JSON()+":"), member(dialect.Field(e, field.Name), field.Type))
			separator = ","
		}
		return unlessNull.Of(e.SQL, concat(append(parts, "'}'")...))
	case t.Kind == warehouses.Float:
		// CAST is documented as approximate; 17 digits name one float.
		return warehouses.Template(`CONCAT('"', FORMAT('%.16e', $1), '"')`).Of(e.SQL)
	}
	return unlessNull.Of(e.SQL, warehouses.Template("TO_JSON_STRING($1)").Of(canonicalText(e)))
}
