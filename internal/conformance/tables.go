package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Kind is a column of the table of hard values. No two of its values match.
type Kind struct {
	Name, TypeName string
	Values         []string
}

// Kinds lists every column that the table of hard values can have.
var Kinds = []Kind{
	{"c_boolean", "boolean", []string{"true", "false"}},
	{"c_integer", "bigint", []string{"0", "-1", "4294967297", "9007199254740993", "9007199254740992", "-9223372036854775807"}},
	{"c_small", "int4", []string{"0", "-2147483647", "7"}},
	{"c_decimal", "decimal(12,2)", []string{"0", "19.99", "-19.99", "100", "0.05"}},
	{"c_wide", "decimal(38,10)", []string{"0", "-1", "1234567890123456789012345678.0000000001", "1234567890123456789012345678.0000000002"}},
	{"c_float", "double", []string{"0", "0.3", "0.30000000000000004", "NaN", "Infinity", "-Infinity", "1e300"}},
	{"c_real", "real", []string{"0.1", "16777216", "-2.5"}},
	{"c_text", "text", []string{"", "a", "a ", "A", "N", `o'k\ "${x}" é😀`, "a|b"}},
	{"c_binary", "binary", []string{`\x00`, `\x00ff`, `\x61`}},
	{"c_date", "date", []string{"1969-12-31", "2024-02-29", "9999-12-31"}},
	{"c_time", "time", []string{"00:00:00", "10:00:00.5", "23:59:59.999999"}},
	{"c_timestamp", "timestamp", []string{"1969-12-31 23:59:59.999999", "2024-03-10 02:30:00", "2024-03-10 02:30:00.000001", "9999-12-31 23:59:59.999999"}},
	{"c_instant", "timestamptz", []string{"1969-12-31 23:59:59.999999", "2024-11-03 08:30:00", "2024-11-03 09:30:00"}},
}

// kindRows is enough rows for every kind's values and a NULL.
const kindRows = 8

// TypeOf reads one of the suite's own type names.
func TypeOf(name string) warehouses.Type {
	t, err := warehouses.ParseType(name, nil)
	if err != nil {
		panic(err)
	}
	t.Name = ""
	return t
}

// HeldBy lists the kinds and values that an engine has.
func HeldBy(d *warehouses.Dialect) (held []Kind) {
	for _, k := range Kinds {
		k.Values = slices.DeleteFunc(slices.Clone(k.Values), func(text string) bool { return d.Constant(text, TypeOf(k.TypeName)) == "" })
		if d.TypeName(TypeOf(k.TypeName)) != "" && len(k.Values) > 0 {
			held = append(held, k)
		}
	}
	return held
}

// Table is a definition that any dialect can write.
type Table struct {
	Columns []Kind
	// Rows is a query of the rows.
	Rows func(d *warehouses.Dialect) string
}

// HardValues holds each kind's values and then NULLs, moved down by some rows.
func HardValues(held []Kind, shift int) Table {
	return Table{append([]Kind{{Name: "id", TypeName: "bigint"}}, held...), func(d *warehouses.Dialect) string {
		var rows []string
		for row := range kindRows {
			items := []string{d.Constant(fmt.Sprint(row), warehouses.Int64Type) + " AS id"}
			for _, k := range held {
				item := d.Cast("NULL", TypeOf(k.TypeName))
				if at := (row + kindRows - shift) % kindRows; at < len(k.Values) {
					item = d.Constant(k.Values[at], TypeOf(k.TypeName))
				}
				items = append(items, item+" AS "+k.Name)
			}
			rows = append(rows, "SELECT "+strings.Join(items, ", "))
		}
		return strings.Join(rows, " UNION ALL ")
	}}
}

// Variant says how a copy of the orders differs, in SQL over the row's number n.
type Variant struct{ id, amount, ratio, label, where string }

// OrderRows is the size of the original orders.
const OrderRows = 30_000

// The copies of the orders.
var (
	Original = Variant{id: "n", amount: "n", ratio: "n", label: "'Item'", where: "1 = 1"}
	// Planted loses 3 rows, renumbers 1, and changes 5 amounts and 2 labels.
	Planted = Variant{id: "CASE WHEN n = 77 THEN 70077 ELSE n END", amount: "CASE WHEN n IN (1, 20, 300, 4000, 29999) THEN n + 1 ELSE n END",
		ratio: "n", label: "CASE WHEN n IN (20, 12345) THEN 'Iten' ELSE 'Item' END", where: "n NOT IN (5, 600, 25000)"}
	// Noisy has every ratio off by a little, and one by a lot.
	Noisy = Variant{id: "n", amount: "n", ratio: "n + CASE WHEN n = 4242 THEN 1 ELSE 0.000001 END", label: "'Item'", where: "1 = 1"}
	// Shouted has every label in another case, and padded.
	Shouted = Variant{id: "n", amount: "n", ratio: "n", label: "' ITEM'", where: "1 = 1"}
)

// Orders is a table of ordinary rows, made from constants.
func Orders(v Variant) Table {
	columns := []Kind{{Name: "id", TypeName: "bigint"}, {Name: "region", TypeName: "text"}, {Name: "amount", TypeName: "decimal(12,2)"},
		{Name: "ratio", TypeName: "double"}, {Name: "label", TypeName: "text"}, {Name: "placed", TypeName: "timestamp"}}
	return Table{columns, func(d *warehouses.Dialect) string {
		digits := func(base int, name string) string {
			rows := make([]string, base)
			for i := range rows {
				rows[i] = fmt.Sprintf("SELECT %d AS digit", i)
			}
			return "(" + strings.Join(rows, " UNION ALL ") + ") " + name
		}
		byThree := func(a, b, c string) string {
			return fmt.Sprintf("CASE %s WHEN 0 THEN %s WHEN 1 THEN %s ELSE %s END", d.Mod.Of("n", "3"), a, b, c)
		}
		at := func(text string) string { return d.Constant(text, TypeOf("timestamp")) }
		values := []string{v.id, byThree("'north'", "'South'", "NULL"), "(" + v.amount + ") * 0.25", v.ratio,
			d.Concat(v.label, d.Cast(d.Mod.Of("n", "1000"), warehouses.TextType)),
			byThree(at("2024-01-31 23:59:59.5"), at("2024-02-01 00:00:00"), at("2024-07-01 12:00:00"))}
		for i, column := range columns {
			values[i] = d.Cast(values[i], TypeOf(column.TypeName)) + " AS " + column.Name
		}
		return fmt.Sprintf("SELECT %s FROM (SELECT %s AS n FROM %s CROSS JOIN %s CROSS JOIN %s) numbers WHERE %s", strings.Join(values, ", "),
			d.Cast("a.digit * 1000 + b.digit * 40 + c.digit", warehouses.Int64Type), digits(30, "a"), digits(25, "b"), digits(40, "c"), v.where)
	}}
}
