package trinosql

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const asJSON warehouses.Template = "json_format(CAST($1 AS JSON))"

// jsonText writes a value as JSON, or gives NULL for NULL. Trino's own cast
// refuses some leaves, and spells and orders the rest in another way than
// [value.Value.JSON], which would have every row fetched.
func jsonText(e warehouses.Expr, depth int) string {
	t, item := e.Type, fmt.Sprintf("parity_item%d", depth)
	member := func(e warehouses.Expr) string { return "COALESCE(" + jsonText(e, depth+1) + ", 'null')" }
	switch t.Kind {
	case warehouses.Boolean, warehouses.Integer, warehouses.Decimal:
		return Dialect.Print(e)
	case warehouses.Float:
		return "regexp_replace(" + asJSON.Of(e.SQL) + `, '\.0\z')`
	case warehouses.Array:
		return warehouses.Template("concat('[', array_join(transform($1, $2 -> $3), ','), ']')").
			Of(e.SQL, item, member(warehouses.Expr{SQL: item, Type: *t.Element}))
	case warehouses.Map:
		// Each member starts with its name's length in ten digits while they are sorted.
		name := leafText(warehouses.Expr{SQL: item + "[1]", Type: *t.Key})
		return warehouses.Template("concat('{', array_join(transform(array_sort(transform(map_entries($1), "+
			"$2 -> concat(lpad(CAST(length(to_utf8($3)) AS VARCHAR), 10, '0'), $4, ':', $5))), $2 -> substr($2, 11)), ','), '}')").
			Of(e.SQL, item, name, asJSON.Of(name), member(warehouses.Expr{SQL: item + "[2]", Type: *t.Element}))
	case warehouses.Struct:
		var parts []string
		before := "{"
		for _, at := range shorterNamesFirst(t.Fields) {
			parts, before = append(parts, Dialect.Text(before+value.OfText(t.Fields[at].Name).JSON()+":"), member(field(e, at))), ","
		}
		return "IF(" + e.SQL + " IS NOT NULL, " + callConcat(append(parts, "'}'")) + ")"
	default:
		return asJSON.Of(leafText(e))
	}
}

// leafText gives the text of a value that JSON holds in a string.
func leafText(e warehouses.Expr) string {
	switch e.Type.Kind {
	case warehouses.Text:
		return fetch(e)
	case warehouses.Float:
		return Dialect.Cast(fetch(e), warehouses.TextType)
	default:
		return Dialect.Print(e)
	}
}

func shorterNamesFirst(fields []warehouses.Column) []int {
	order := make([]int, len(fields))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		first, second := fields[a].Name, fields[b].Name
		return cmp.Or(cmp.Compare(len(first), len(second)), cmp.Compare(first, second))
	})
	return order
}
