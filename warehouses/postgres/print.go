package postgres

import (
	"encoding/json"
	"fmt"

	"github.com/parity/parity/warehouses"
)

// asText also drops the padding of a CHAR(n), and the rules by which a citext or an enum compares.
func asText(sql string) string { return "CAST(" + sql + " AS TEXT)" }

// floatBits adds zero to turn -0 into 0.
const floatBits warehouses.Template = "CASE WHEN $1 = CAST('NaN' AS FLOAT8) THEN '9221120237041090560' ELSE " +
	"CAST(CAST(CAST('x' || encode(float8send(CAST($1 AS FLOAT8) + 0), 'hex') AS BIT(64)) AS BIGINT) AS TEXT) END"

// compactJSON keeps each string and drops the white space between them. A cast
// to jsonb would lose repeated members, and fail on \u0000.
const compactJSON warehouses.Template = `regexp_replace(CAST($1 AS TEXT), '("(?:[^"\\]|\\.)*")|[ \t\r\n]+', '\1', 'g')`

// canonicalText implements [warehouses.Dialect.Print].
func canonicalText(e warehouses.Expr) string {
	switch t := e.Type; t.Kind {
	case warehouses.Decimal:
		return asText("trim_scale(" + exact(e) + ")")
	case warehouses.Float:
		return floatBits.Of("(" + e.SQL + ")")
	case warehouses.TimestampTZ:
		return "replace(" + asText(e.SQL) + ", '+00', '')"
	case warehouses.JSON:
		return compactJSON.Of(e.SQL)
	case warehouses.Array, warehouses.Struct:
		return `(` + asJSON(e, 0) + ` COLLATE "C")`
	case warehouses.Text, warehouses.Other:
		return "(" + asText(e.SQL) + ` COLLATE "C")`
	default:
		return asText(e.SQL)
	}
}

// asJSON writes a nested value, or a part of one at some depth, as JSON text.
func asJSON(e warehouses.Expr, depth int) string {
	switch t := e.Type; {
	case !t.Contains(needsCast):
		return asText("to_json(" + e.SQL + ")")
	case t.Kind == warehouses.Struct:
		return structAsJSON(e, depth)
	case t.Kind == warehouses.Array && t.Element.Kind.IsNested():
		return nestedArrayAsJSON(e, depth)
	case t.Kind == warehouses.Array:
		return asText("to_json(CAST(" + e.SQL + " AS " + leafType(*t.Element) + "[]))")
	default:
		return asText("to_json(CAST(" + e.SQL + " AS " + leafType(t) + "))")
	}
}

// needsCast finds the leaves that to_json would pad, embed or write with a currency.
func needsCast(t warehouses.Type) bool {
	return t.Padded || t.Name == money || t.Kind == warehouses.JSON || t.Kind == warehouses.Other
}

func leafType(t warehouses.Type) string {
	if t.Name == money {
		return "NUMERIC"
	}
	return "TEXT"
}

// structAsJSON avoids IS NULL, which also holds for a struct of NULLs.
func structAsJSON(e warehouses.Expr, depth int) string {
	var parts []string
	before := "{"
	for _, field := range e.Type.Fields {
		name, _ := json.Marshal(field.Name)
		member := asJSON(warehouses.Expr{SQL: dialect.Field(e, field.Name), Type: field.Type}, depth)
		parts = append(parts, dialect.Text(before+string(name)+":"), "COALESCE("+member+", 'null')")
		before = ","
	}
	return "CASE WHEN num_nulls(" + e.SQL + ") = 0 THEN " + dialect.Concat(append(parts, "'}'")...) + " END"
}

// nestedArrayAsJSON prints the elements one by one, which flattens the array,
// and then pours them into the brackets of an array with the same dimensions.
func nestedArrayAsJSON(e warehouses.Expr, depth int) string {
	item := fmt.Sprintf("parity_item%d", depth)
	return warehouses.Template("CASE WHEN $1 IS NOT NULL THEN format("+
		"replace(CAST(to_json(array_fill(0, ARRAY(SELECT array_length($1, $2) FROM generate_series(1, array_ndims($1)) $2))) AS TEXT), '0', '%s'), "+
		"VARIADIC ARRAY(SELECT COALESCE($3, 'null') FROM (SELECT unnest($1) AS $2) items)) END").
		Of("("+e.SQL+")", item, asJSON(warehouses.Expr{SQL: item, Type: *e.Type.Element}, depth+1))
}
