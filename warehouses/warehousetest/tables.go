package warehousetest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// kind is a column of the table of hard values. No two of its values match.
type kind struct {
	name, typeName string
	values         []string
}

var kinds = []kind{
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

func typeOf(name string) warehouses.Type {
	t, err := warehouses.ParseType(name, nil)
	if err != nil {
		panic(err)
	}
	t.Name = ""
	return t
}

// heldBy lists the kinds and values that an engine has.
func heldBy(d *warehouses.Dialect) (held []kind) {
	for _, k := range kinds {
		k.values = slices.DeleteFunc(slices.Clone(k.values), func(text string) bool { return d.Constant(text, typeOf(k.typeName)) == "" })
		if d.TypeName(typeOf(k.typeName)) != "" && len(k.values) > 0 {
			held = append(held, k)
		}
	}
	return held
}

// table is a definition that any dialect can write.
type table struct {
	columns []kind
	// rows is a query of the rows.
	rows func(d *warehouses.Dialect) string
}

// hardValues holds each kind's values and then NULLs, moved down by some rows.
func hardValues(held []kind, shift int) table {
	return table{append([]kind{{name: "id", typeName: "bigint"}}, held...), func(d *warehouses.Dialect) string {
		var rows []string
		for row := range kindRows {
			items := []string{d.Constant(fmt.Sprint(row), warehouses.Int64Type) + " AS id"}
			for _, k := range held {
				item := d.Cast("NULL", typeOf(k.typeName))
				if at := (row + kindRows - shift) % kindRows; at < len(k.values) {
					item = d.Constant(k.values[at], typeOf(k.typeName))
				}
				items = append(items, item+" AS "+k.name)
			}
			rows = append(rows, "SELECT "+strings.Join(items, ", "))
		}
		return strings.Join(rows, " UNION ALL ")
	}}
}

// variant says how a copy of the orders differs, in SQL over the row's number n.
type variant struct{ id, amount, ratio, label, where string }

const orderRows = 30_000

var (
	original = variant{id: "n", amount: "n", ratio: "n", label: "'Item'", where: "1 = 1"}
	// planted loses 3 rows, renumbers 1, and changes 5 amounts and 2 labels.
	planted = variant{id: "CASE WHEN n = 77 THEN 70077 ELSE n END", amount: "CASE WHEN n IN (1, 20, 300, 4000, 29999) THEN n + 1 ELSE n END",
		ratio: "n", label: "CASE WHEN n IN (20, 12345) THEN 'Iten' ELSE 'Item' END", where: "n NOT IN (5, 600, 25000)"}
	// noisy has every ratio off by a little, and one by a lot.
	noisy = variant{id: "n", amount: "n", ratio: "n + CASE WHEN n = 4242 THEN 1 ELSE 0.000001 END", label: "'Item'", where: "1 = 1"}
	// shouted has every label in another case, and padded.
	shouted = variant{id: "n", amount: "n", ratio: "n", label: "' ITEM'", where: "1 = 1"}
)

func orders(v variant) table {
	columns := []kind{{name: "id", typeName: "bigint"}, {name: "region", typeName: "text"}, {name: "amount", typeName: "decimal(12,2)"},
		{name: "ratio", typeName: "double"}, {name: "label", typeName: "text"}, {name: "placed", typeName: "timestamp"}}
	return table{columns, func(d *warehouses.Dialect) string {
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
		at := func(text string) string { return d.Constant(text, typeOf("timestamp")) }
		values := []string{v.id, byThree("'north'", "'South'", "NULL"), "(" + v.amount + ") * 0.25", v.ratio,
			d.Concat(v.label, d.Cast(d.Mod.Of("n", "1000"), warehouses.TextType)),
			byThree(at("2024-01-31 23:59:59.5"), at("2024-02-01 00:00:00"), at("2024-07-01 12:00:00"))}
		for i, column := range columns {
			values[i] = d.Cast(values[i], typeOf(column.typeName)) + " AS " + column.name
		}
		return fmt.Sprintf("SELECT %s FROM (SELECT %s AS n FROM %s CROSS JOIN %s CROSS JOIN %s) numbers WHERE %s", strings.Join(values, ", "),
			d.Cast("a.digit * 1000 + b.digit * 40 + c.digit", warehouses.Int64Type), digits(30, "a"), digits(25, "b"), digits(40, "c"), v.where)
	}}
}

// create makes a table in the warehouse, and drops it when the suite ends.
func (s *suite) create(suffix string, t table) string {
	s.t.Helper()
	name := s.prefix + suffix
	definitions := make([]string, len(t.columns))
	for i, column := range t.columns {
		definitions[i] = column.name + " " + s.dialect.TypeName(typeOf(column.typeName))
	}
	s.exec("CREATE TABLE " + name + " (" + strings.Join(definitions, ", ") + ")")
	s.t.Cleanup(func() {
		if err := s.Exec(context.Background(), "DROP TABLE "+name); err != nil {
			s.t.Error(err)
		}
	})
	s.exec("INSERT INTO " + name + " SELECT * FROM (" + t.rows(s.dialect) + ") made")
	return name
}

func (s *suite) exec(statement string) {
	s.t.Helper()
	if err := s.Exec(s.t.Context(), statement); err != nil {
		s.t.Fatalf("%.300s: %v", statement, err)
	}
}
