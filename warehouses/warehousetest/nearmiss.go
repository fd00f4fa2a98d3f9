package warehousetest

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/internal/conformance"
	"github.com/parity/parity/warehouses"
)

// NearMisses tests an engine's NativeHash on about a million values of each kind
// that differ in one or two digits, letters or bytes, or by two that have traded
// places, and on rows whose columns differ so.
// The engine makes the rows from VALUES lists, and no two may hash alike.
func NearMisses(t *testing.T, config warehouses.Config) {
	s := &suite{Harness: Harness{Config: config}}
	warehouse, _ := s.open(t, t.Cleanup)
	session, err := warehouse.Begin(t.Context(), warehouses.Purpose{Label: t.Name()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	d := warehouse.Dialect()
	for _, f := range nearMissFamilies(d) {
		t.Run(f.name, func(t *testing.T) {
			query := f.query(d)
			if query == "" {
				t.Skip("the engine has no such type, or no hash for it")
			}
			hashes := readIntegers(t, session, query)
			if len(hashes) != f.size() {
				t.Fatalf("got %d hashes of %d rows", len(hashes), f.size())
			}
			slices.Sort(hashes)
			if distinct := len(slices.Compact(hashes)); distinct != f.size() {
				t.Errorf("%d rows, all different, have only %d hashes", f.size(), distinct)
			}
		})
	}
}

// family is a set of different rows: one for each way to pick a row from each of its lists.
type family struct {
	name, typeName string
	lists          []list
	// columns are SQL over the lists' columns. Each is cast to the type.
	columns []string
}

// list is a VALUES list.
type list struct {
	columns string   // such as "a, b"
	rows    []string // such as "1, 2"
}

func (f family) size() int {
	size := 1
	for _, l := range f.lists {
		size *= len(l.rows)
	}
	return size
}

func (f family) query(d *warehouses.Dialect) string {
	t := conformance.TypeOf(f.typeName)
	if d.TypeName(t) == "" {
		return ""
	}
	var tables, items []string
	var values []warehouses.Expr
	for i, l := range f.lists {
		tables = append(tables, fmt.Sprintf("(VALUES (%s)) list%d (%s)", strings.Join(l.rows, "), ("), i, l.columns))
	}
	for i, column := range f.columns {
		name := "value" + strconv.Itoa(i)
		items, values = append(items, d.Cast(column, t)+" AS "+name), append(values, warehouses.Expr{SQL: name, Type: t})
	}
	return warehouses.Template("SELECT $1 AS hashed FROM (SELECT $2 FROM $3) made").
		Of(d.NativeHash(values), strings.Join(items, ", "), strings.Join(tables, " CROSS JOIN "))
}

func nearMissFamilies(d *warehouses.Dialect) []family {
	const letters = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	signed := func(most int) []string { return slices.Concat(numbered("%d", -most, -1), numbered("%d", 1, most)) }
	instants := [][]string{twoWays("####-0#-##"), twoWays(" 0#:##:##"), twoWays(".#####"), numbered("%d", 0, 7)}
	families := []family{
		twoDigits(d, "bigint", "bigint", places(256, 8, 0), signed(127)),
		twoDigits(d, "int4", "bigint", places(2048, 3, 0), signed(300)),
		twoDigits(d, "decimal(18,4)", "decimal(20,4)", places(1000, 6, 4), signed(130)),
		twoDigits(d, "decimal(38,0)", "decimal(38,0)", places(100, 19, 0), numbered("%d", 1, 77)), // a wide product with a fraction may be rounded
		twoDigits(d, "double", "bigint", places(256, 6, 0), signed(127)),
		twoDigits(d, "real", "bigint", places(4096, 2, 0), signed(500)),
		twoLetters(d, "text", 25, letters),
		twoLetters(d, "text", 70, letters[:9]),
		twoLetters(d, "binary", 25, letters),
		joined(d, "codes", "text", numbered("CUST%04d", 1, 1000), numbered("-ORD%04d", 1, 1000)),
		joined(d, "references", "text", numbered("202401%02d", 1, 31), numbered("0000%04d", 8000, 8999)),
		joined(d, "date", "date", numbered("%d", 1600, 4599), numbered("-%02d", 1, 12), numbered("-%02d", 1, 28)),
		joined(d, "time", "time", numbered("%02d", 0, 23), twoWays(":##:##"), twoWays(".###"), numbered("%03d", 0, 333)),
		joined(d, "timestamp", "timestamp", instants...),
		joined(d, "timestamptz", "timestamptz", instants...),
		row(d, "boolean", 10, []string{"true", "false"}),
		row(d, "binary", 2, numbered("%d", 1, 200)),
		row(d, "text", 2, append(numbered("%d", 1, 300), "")),
		row(d, "date", 2, numbered("%d-03-01", 1900, 2100)),
		row(d, "time", 2, numbered("10:00:00.%06d", 0, 200)),
	}
	for _, typeName := range []string{"bigint", "int4", "decimal(18,4)", "decimal(38,10)", "double", "real"} {
		families = append(families, row(d, typeName, 2, numbered("%d", -100, 100)))
	}
	for _, typeName := range []string{"timestamp", "timestamptz"} {
		families = append(families, row(d, typeName, 2, numbered("2024-03-01 10:00:00.%06d", 0, 200)))
	}
	return families
}

// twoDigits is the numbers that have two of the digits at any two of the places, and zeros elsewhere.
// They are computed in the type named by arithmetic.
func twoDigits(d *warehouses.Dialect, typeName, arithmetic string, places, digits []string) family {
	pairs := list{columns: "low, high"}
	for i, low := range places {
		for _, high := range places[i+1:] {
			pairs.rows = append(pairs.rows, d.Constant(low, conformance.TypeOf(arithmetic))+", "+d.Constant(high, conformance.TypeOf(arithmetic)))
		}
	}
	return family{typeName, typeName, []list{pairs, {"a", digits}, {"b", digits}}, []string{"a * low + b * high"}}
}

// places gives the values of the places of a number in some base, with some decimals.
func places(base int64, count, decimals int) []string {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
	values := make([]string, count)
	for i := range values {
		power := new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(i)), nil)
		values[i] = new(big.Rat).SetFrac(power, divisor).FloatString(decimals)
	}
	return values
}

// twoLetters is the texts of some length that have two of the letters at any two places, and 0 elsewhere.
func twoLetters(d *warehouses.Dialect, typeName string, length int, letters string) family {
	zeros := func(count int) string { return d.Text(strings.Repeat("0", count)) }
	gaps := list{columns: "head, middle, tail"}
	for second := range length {
		for first := range second {
			gaps.rows = append(gaps.rows, zeros(first)+", "+zeros(second-first-1)+", "+zeros(length-second-1))
		}
	}
	quoted := texts(d, strings.Split(letters, ""))
	return family{fmt.Sprintf("%s of %d bytes", typeName, length), typeName,
		[]list{gaps, {"a", quoted}, {"b", quoted}}, []string{d.Concat("head", "a", "middle", "b", "tail")}}
}

// joined is the values whose text has one of each of the parts, in turn.
func joined(d *warehouses.Dialect, name, typeName string, parts ...[]string) family {
	lists, names := make([]list, len(parts)), numbered("part%d", 1, len(parts))
	for i, part := range parts {
		lists[i] = list{names[i], texts(d, part)}
	}
	return family{name, typeName, lists, []string{d.Concat(names...)}}
}

// row is the rows in which each column has any of the values, or NULL.
func row(d *warehouses.Dialect, typeName string, columns int, values []string) family {
	f := family{name: fmt.Sprintf("%d columns of %s", columns, typeName), typeName: typeName, columns: numbered("cell%d", 1, columns)}
	for _, column := range f.columns {
		f.lists = append(f.lists, list{column, append(texts(d, values), "NULL")})
	}
	return f
}

func numbered(format string, first, last int) []string {
	var all []string
	for n := first; n <= last; n++ {
		all = append(all, fmt.Sprintf(format, n))
	}
	return all
}

// twoWays gives each way to write 1 or 2 for each # of a pattern.
func twoWays(pattern string) []string {
	if !strings.Contains(pattern, "#") {
		return []string{pattern}
	}
	return append(twoWays(strings.Replace(pattern, "#", "1", 1)), twoWays(strings.Replace(pattern, "#", "2", 1))...)
}

func texts(d *warehouses.Dialect, values []string) []string {
	constants := make([]string, len(values))
	for i, value := range values {
		constants[i] = d.Text(value)
	}
	return constants
}

func readIntegers(t *testing.T, session warehouses.Session, query string) []int64 {
	t.Helper()
	rows, err := session.Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Release()
	var integers []int64
	for rows.Next() {
		column, ok := rows.RecordBatch().Column(0).(*array.Int64)
		if !ok || column.NullN() > 0 {
			t.Fatalf("want 64-bit integers and no NULL, got %s", rows.Schema())
		}
		integers = append(integers, column.Int64Values()...)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return integers
}
