package postgres

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/value"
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

const withoutUTC warehouses.Template = "replace($1, '+00', '')"

// canonicalText implements [warehouses.Dialect.Print].
func canonicalText(e warehouses.Expr) string {
	switch t := e.Type; t.Kind {
	case warehouses.Decimal:
		return asText("trim_scale(" + exact(e) + ")")
	case warehouses.Float:
		return floatBits.Of("(" + e.SQL + ")")
	case warehouses.TimestampTZ:
		return withoutUTC.Of(asText(e.SQL))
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

// trimNumbers drops the trailing zeros of each number in a JSON text that holds only numbers.
const trimNumbers warehouses.Template = `regexp_replace($1, '(\.\d*[1-9])0+\M|\.0+\M', '\1', 'g')`

// asJSON writes a nested value, or a part of one at some depth, as JSON text.
// Where it can, it spells the value as Parity does, so that fingerprints agree.
func asJSON(e warehouses.Expr, depth int) string {
	switch t := e.Type; {
	case !t.Contains(isMisspelt):
		return asText("to_json(" + e.SQL + ")")
	case t.Kind == warehouses.Struct:
		return structAsJSON(e, depth)
	case t.Kind == warehouses.Array && t.Element.Kind.IsNested():
		return nestedArrayAsJSON(e, depth)
	case t.Kind == warehouses.Array:
		return leavesAsJSON(e.SQL, t.Element.Kind, "[]")
	default:
		return leavesAsJSON(e.SQL, t.Kind, "")
	}
}

// isMisspelt finds the types that to_json would pad, embed, or write in its own way.
func isMisspelt(t warehouses.Type) bool {
	own := []warehouses.Kind{warehouses.Decimal, warehouses.Timestamp, warehouses.TimestampTZ, warehouses.JSON, warehouses.Other}
	return t.Padded || slices.Contains(own, t.Kind) || !slices.IsSortedFunc(t.Fields, shorterNameFirst)
}

func shorterNameFirst(a, b warehouses.Column) int {
	return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
}

// leavesAsJSON writes a scalar or, given brackets, an array of scalars.
func leavesAsJSON(sql string, kind warehouses.Kind, brackets string) string {
	toJSON := warehouses.Template("CAST(to_json(CAST($1 AS $2" + brackets + ")) AS TEXT)")
	switch kind {
	case warehouses.Decimal:
		return trimNumbers.Of(toJSON.Of(sql, "NUMERIC"))
	case warehouses.TimestampTZ:
		return withoutUTC.Of(toJSON.Of(sql, "TEXT"))
	default:
		return toJSON.Of(sql, "TEXT")
	}
}

// structAsJSON avoids IS NULL, which also holds for a struct of NULLs.
func structAsJSON(e warehouses.Expr, depth int) string {
	var parts []string
	before := "{"
	for _, field := range slices.SortedFunc(slices.Values(e.Type.Fields), shorterNameFirst) {
		member := asJSON(warehouses.Expr{SQL: dialect.Field(e, field.Name), Type: field.Type}, depth)
		parts = append(parts, dialect.Text(before+value.OfText(field.Name).JSON()+":"), "COALESCE("+member+", 'null')")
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
