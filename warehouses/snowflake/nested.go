package snowflake

import (
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
)

// validJSON turns the undefined that stands for NULL in an array into null, outside
// strings. It marks each string and each undefined with U+0001, which JSON never holds.
const validJSON warehouses.Template = `IFF(CONTAINS($1, 'undefined'), REPLACE(REPLACE(REGEXP_REPLACE($1,` +
	` '("([^"\\\\]|\\\\.)*")|(u)ndefined', '\\1\x01\\3'), '\x01u', 'null'), '\x01', ''), $1)`

// losesDigits says whether the text $2 of the VARIANT $1 holds a FLOAT and reads back as
// another value. Snowflake prints such a FLOAT with 16 digits, and some need 17.
const losesDigits warehouses.Template = `(REGEXP_COUNT($2, '[0-9][.][0-9]{15}e[-+][0-9]') > 0 AND NOT EQUAL_NULL(TRY_PARSE_JSON($2), $1))`

// failIf is $3, unless the condition $1 holds: then the statement fails, quoting the
// text $2. No branch holds a constant that fails, since Snowflake may evaluate any branch.
const failIf warehouses.Template = "IFF(CAST('0' || REPEAT($2, IFF($1, 1, 0)) AS NUMBER) = 0, $3, NULL)"

// jsonText prints a semi-structured or structured value whole, or fails the statement.
func jsonText(e warehouses.Expr) string { return jsonTextOf(e.SQL, e, 0) }

// jsonTextOf prints a part of the column, which lies at some depth in it.
func jsonTextOf(column string, e warehouses.Expr, depth int) string {
	variant := warehouses.Template("CAST($1 AS VARIANT)").Of(withTextLeaves(column, e, depth))
	text := warehouses.Template("TO_JSON($1)").Of(variant)
	complaint := fmt.Sprintf(": %.80s holds a FLOAT that Snowflake may not print whole; compare that member as a column of its own, or ignore the column", column)
	return failIf.Of(losesDigits.Of(variant, text), dialect.Text(complaint), validJSON.Of(text))
}

// isTextLeaf reports whether a part of a structured value has to become text before TO_JSON sees it.
func isTextLeaf(t warehouses.Type) bool {
	return t.Kind == warehouses.JSON || t.Kind == warehouses.Binary
}

// withTextLeaves rebuilds an ARRAY or OBJECT with each such part as its canonical
// text, so that a NULL stays apart from JSON's null.
func withTextLeaves(column string, e warehouses.Expr, depth int) string {
	part := func(sql string, t warehouses.Type) string {
		inner := warehouses.Expr{SQL: sql, Type: t}
		switch t.Kind {
		case warehouses.JSON:
			return jsonTextOf(column, inner, depth+1)
		case warehouses.Binary:
			return dialect.Print(inner)
		default:
			return withTextLeaves(column, inner, depth+1)
		}
	}
	switch t := e.Type; {
	case !t.Kind.IsNested() || !t.Contains(isTextLeaf):
		return e.SQL
	case t.Kind == warehouses.Array:
		item := fmt.Sprintf("parity_item%d", depth)
		return warehouses.Template("CAST(TRANSFORM($1, $2 -> $3) AS VARIANT)").Of(e.SQL, item, part(item, *t.Element))
	case t.Kind == warehouses.Struct:
		members := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			value := warehouses.Template("CAST($1 AS VARIANT)").Of(part(dialect.Field(e, field.Name), field.Type))
			if value == "" {
				return ""
			}
			members[i] = dialect.Text(field.Name) + ", " + value
		}
		return "IFF(" + e.SQL + " IS NULL, NULL, OBJECT_CONSTRUCT_KEEP_NULL(" + strings.Join(members, ", ") + "))"
	}
	return ""
}
