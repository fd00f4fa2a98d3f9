package googlesql

import (
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// expr is a translated expression: DuckDB's SQL, and the type that BigQuery gives it.
type expr struct {
	sql string
	Type
	alias   string  // what a select list would call it
	literal *string // the value of a text or a number that was written out
	members []expr  // of a struct that was written out
	pruning
}

func build(t Type, template warehouses.Template, arguments ...expr) expr {
	return expr{Type: t, sql: template.Of(mapped(arguments, func(_ int, e expr) string { return e.sql })...)}
}

func raw(sql string) expr { return expr{sql: sql} }

func textConstant(value string) expr {
	sql := strings.ReplaceAll(warehouses.QuoteWith("'")(value), "\x00", "' || chr(0) || '")
	return expr{sql: "(" + sql + ")", Type: text, literal: &value}
}

func sqlOf(values []expr) string { return listed(values, func(_ int, e expr) string { return e.sql }) }

// conversions lists the casts that BigQuery allows, by "FROM TO". DECIMAL is either decimal type.
var conversions = map[string]warehouses.Template{
	"BOOL INT64":     "CAST($1 AS BIGINT)",
	"BOOL STRING":    "CAST($1 AS VARCHAR)",
	"INT64 BOOL":     "($1 <> 0)",
	"INT64 FLOAT64":  "CAST($1 AS DOUBLE)",
	"INT64 STRING":   "CAST($1 AS VARCHAR)",
	"INT64 DECIMAL":  warehouses.Template("CAST(CAST($1 AS VARCHAR) || '" + strings.Repeat("0", unitDigits) + "' AS BIGNUM)"),
	"FLOAT64 INT64":  "CAST(round($1) AS BIGINT)",
	"FLOAT64 STRING": "printf('%.15g', $1)", // documented as approximate, so it is

	"DECIMAL STRING":  "bq_decimal_text(CAST($1 AS VARCHAR), '')",
	"DECIMAL FLOAT64": "CAST(bq_decimal_text(CAST($1 AS VARCHAR), '') AS DOUBLE)",
	"DECIMAL INT64":   "CAST(bq_round(bq_decimal_text(CAST($1 AS VARCHAR), ''), '0') AS BIGINT)",

	"STRING BOOL":      "CAST(bq_spelled($1, 'BOOL') AS BOOLEAN)",
	"STRING INT64":     "CAST(bq_spelled($1, 'INT64') AS BIGINT)",
	"STRING FLOAT64":   "CAST($1 AS DOUBLE)",
	"STRING DECIMAL":   "CAST(bq_decimal($1, $2) AS BIGNUM)",
	"STRING BYTES":     "encode($1)",
	"STRING DATE":      "bq_dated(CAST(bq_spelled($1, 'DATE') AS DATE))",
	"STRING TIME":      "CAST(bq_spelled($1, 'TIME') AS TIME)",
	"STRING DATETIME":  "bq_dated(CAST(bq_spelled($1, 'DATETIME') AS TIMESTAMP))",
	"STRING TIMESTAMP": "bq_dated(CAST(CAST(bq_spelled($1, 'TIMESTAMP') AS TIMESTAMPTZ) AS TIMESTAMP))",
	"BYTES STRING":     "decode($1)",

	"DATE STRING":        "CAST($1 AS VARCHAR)",
	"DATE DATETIME":      "CAST($1 AS TIMESTAMP)",
	"DATE TIMESTAMP":     "CAST($1 AS TIMESTAMP)",
	"TIME STRING":        "bq_grouped_fraction(strftime(DATE '1970-01-01' + $1, '%H:%M:%S.%f'))",
	"DATETIME STRING":    "bq_grouped_fraction(strftime($1, '%Y-%m-%d %H:%M:%S.%f'))",
	"DATETIME DATE":      "CAST($1 AS DATE)",
	"DATETIME TIME":      "CAST($1 AS TIME)",
	"DATETIME TIMESTAMP": "$1",
	"TIMESTAMP STRING":   "(bq_grouped_fraction(strftime($1, '%Y-%m-%d %H:%M:%S.%f')) || '+00')",
	"TIMESTAMP DATE":     "CAST($1 AS DATE)",
	"TIMESTAMP TIME":     "CAST($1 AS TIME)",
	"TIMESTAMP DATETIME": "$1",
}

func (t Type) family() string {
	if t.isDecimal() {
		return "DECIMAL"
	}
	return t.Name
}

func (e expr) cast(to Type) expr {
	switch {
	case e.is(to), e.is(numeric) && to.is(bigNumeric):
		return expr{sql: e.sql, Type: to}
	case e.Name == "":
		return build(to, "CAST(NULL AS $1)", raw(to.stored()))
	case e.sql == "[]" && to.Name == "ARRAY":
		return build(to, "CAST([] AS $1)", raw(to.stored()))
	case to.Name == "STRUCT" && len(e.members) == len(to.Fields):
		return expr{Type: to, sql: structOf(mapped(e.members, func(i int, member expr) expr { return member.cast(to.Fields[i].Type) })).sql}
	case to.isDecimal() && e.is(float) && e.literal != nil:
		return textConstant(*e.literal).cast(to)
	case to.isDecimal() && e.is(float):
		return build(text, "CAST($1 AS VARCHAR)", e).cast(to)
	case to.isDecimal() && e.isDecimal():
		return e.cast(text).cast(to)
	}
	conversion, allowed := conversions[e.family()+" "+to.family()]
	if !allowed {
		refuse("Invalid cast from %s", e.String()+" to "+to.String())
	}
	return build(to, conversion, e, textConstant(to.Name))
}

func structOf(members []expr) expr {
	fields := mapped(members, func(_ int, e expr) Column { return Column{Name: e.alias, Type: e.typed().Type} })
	pairs := listed(members, func(i int, e expr) string { return position(i) + ": " + e.typed().sql })
	return expr{sql: "{" + pairs + "}", Type: Type{Name: "STRUCT", Fields: fields}, members: members}
}

func (e expr) field(i int) expr {
	field := build(e.Fields[i].Type, "($1).$2", e, raw(position(i)))
	field.alias = e.Fields[i].Name
	return field
}

// joined concatenates as a balanced tree, within DuckDB's limit on depth.
func joined(parts []expr) expr {
	if len(parts) == 1 {
		return parts[0].typed()
	}
	return build(parts[0].Type, "($1 || $2)", joined(parts[:len(parts)/2]), joined(parts[len(parts)/2:]))
}

// onWire spells a value as the REST API does, with a timestamp in microseconds.
func (e expr) onWire() expr {
	switch e.Name {
	case "FLOAT64":
		return build(text, "replace(replace(upper(CAST($1 AS VARCHAR)), 'INF', 'Infinity'), 'NAN', 'NaN')", e)
	case "BYTES":
		return build(text, "to_base64($1)", e)
	case "DATETIME":
		return build(text, "replace($1, ' ', 'T')", e.cast(text))
	case "TIMESTAMP":
		return build(text, "CAST(epoch_us($1) AS VARCHAR)", e)
	case "JSON":
		return e
	case "ARRAY", "STRUCT":
		refuse("The stand-in does not serve a result of type %s", e.Type)
	}
	return e.cast(text)
}

// asJSON is TO_JSON_STRING.
func (e expr) asJSON(depth int) expr {
	const quoted = "CAST(to_json($1) AS VARCHAR)"
	var written expr
	switch e.Name {
	case "ARRAY":
		item := expr{sql: "item" + strconv.Itoa(depth), Type: *e.Element}
		written = build(text, "'[' || coalesce(array_to_string(list_transform($1, lambda $2: $3), ','), '') || ']'", e, item, item.asJSON(depth+1))
	case "STRUCT":
		members := mapped(e.Fields, func(i int, field Column) expr {
			return build(text, quoted+" || ':' || $2", textConstant(field.Name), e.field(i).asJSON(depth))
		})
		written = build(text, "'{' || concat_ws(',', $1) || '}'", raw(sqlOf(members)))
	case "INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64":
		written = build(text, "bq_json_number($1, $2)", e.onWire(), textConstant(e.Name))
	case "BOOL", "JSON":
		written = e.onWire()
	case "TIMESTAMP":
		written = build(text, "to_json($1 || 'Z')", e.cast(datetime).onWire())
	default:
		written = build(text, quoted, e.onWire())
	}
	return build(text, "CASE WHEN $1 IS NULL THEN 'null' ELSE CAST($2 AS VARCHAR) END", e, written)
}
