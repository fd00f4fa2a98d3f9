package bigquery

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

const widestDecimal = "-578960446186580977117854925043439539266.34992332820282019728792003956564819967"

var hardValues = []struct{ sql, want string }{
	{"TRUE", "true"},
	{"-9223372036854775808", "-9223372036854775808"},
	{"0.30000000000000004", "0.30000000000000004"},
	{"5e-324", "5e-324"},
	{"CAST('nan' AS FLOAT64)", "NaN"},
	{"CAST('-inf' AS FLOAT64)", "-Infinity"},
	{"NUMERIC '99999999999999999999999999999.999999999'", "99999999999999999999999999999.999999999"},
	{"BIGNUMERIC '" + widestDecimal + "'", widestDecimal},
	{"CAST(NULL AS BIGNUMERIC)", "NULL"},
	{"''", ""},
	{"'(null)'", "(null)"},
	{`'a\x00\'\\ 😀 '`, "a\x00'\\ 😀 "},
	{`b'a'`, `\x61`},
	{"TIME '10:00:00'", "10:00:00"},
	{`b'\x00\xff'`, `\x00ff`},
	{`b''`, `\x`},
	{"DATE '0001-01-01'", "0001-01-01"},
	{"TIME '23:59:59.999999'", "23:59:59.999999"},
	{"DATETIME '9999-12-31 23:59:59.999999'", "9999-12-31 23:59:59.999999"},
	{"TIMESTAMP '9999-12-31 23:59:59.999999'", "9999-12-31 23:59:59.999999"},
	{"TIMESTAMP '1970-01-01 00:59:59.999999+01'", "1969-12-31 23:59:59.999999"},
	{`JSON '{"a": 18446744073709551615}'`, `{"a":18446744073709551615}`},
	{"CAST(NULL AS ARRAY<INT64>)", "NULL"},
	{"ARRAY<DATE>[]", "[]"},
	{"CAST(NULL AS ARRAY<DATE>)", "NULL"},
	{"[9007199254740993, NULL]", "[9007199254740993,null]"},
	{"[0.30000000000000004, NULL, CAST('inf' AS FLOAT64), 1]", `[0.30000000000000004,null,"Infinity",1]`},
	{`[b'\xff', b'']`, `["\\xff","\\x"]`},
	{`[JSON '"1"', JSON '1']`, `["1",1]`},
	{"CAST(NULL AS STRUCT<a DATE>)", "NULL"},
	{"STRUCT(CAST(NULL AS DATE) AS a)", `{"a":null}`},
	{`[STRUCT(NUMERIC '1.50' AS a, ['x"y'] AS b, [TIMESTAMP '2024-03-01 10:00:00.5'] AS c), NULL]`,
		`[{"a":1.5,"b":["x\"y"],"c":["2024-03-01 10:00:00.5"]},null]`},
}

func TestValuesArriveWhole(t *testing.T) {
	const rows = firstPageRows + 1
	var selected, fetched, want []string
	for i, hard := range hardValues {
		selected, want = append(selected, fmt.Sprintf("%s AS c%d", hard.sql, i)), append(want, hard.want)
	}
	query := "SELECT " + strings.Join(selected, ", ")
	server := start(t)
	columns, err := begin(t, server.Config()).Describe(t.Context(), query)
	check(t, err)
	var types []warehouses.Type
	for _, column := range columns {
		fetched, types = append(fetched, dialect.Fetch(warehouses.Expr{SQL: column.Name, Type: column.Type})), append(types, column.Type)
	}
	query = fmt.Sprintf("SELECT r.* FROM (SELECT %s FROM (%s)) r, UNNEST(GENERATE_ARRAY(1, %d))", strings.Join(fetched, ", "), query, rows)
	for name, config := range map[string]warehouses.Config{"storage": server.Config(), "rest": restOnly(server.Config())} {
		batches := server.Calls(standin.ReadRows)
		lines, err := read(t.Context(), begin(t, config), query, types...)
		check(t, err)
		if streamed := server.Calls(standin.ReadRows) > batches; len(lines) != rows || streamed != (name == "storage") {
			t.Fatalf("%s: got %d rows, streamed: %t", name, len(lines), streamed)
		}
		for i, got := range strings.Split(lines[rows-1], "|") {
			if got != want[i] {
				t.Errorf("%s: %s arrived as %q, want %q", name, hardValues[i].sql, got, want[i])
			}
		}
	}
}

func TestPrintedConstantsAreCanonical(t *testing.T) {
	s := begin(t, start(t).Config())
	for name, texts := range map[string][]string{
		"BOOL":       {"true", "false"},
		"INT64":      {"-9223372036854775808", "100"},
		"NUMERIC":    {"0", "100", "-0.000000001"},
		"BIGNUMERIC": {widestDecimal},
		"FLOAT64":    {"0", "0.1", "-1", "5e-324", "1.7976931348623157e308", "Infinity", "-Infinity"},
		"STRING":     {"a'b\"c`d\\e\nf\x00 $1 \u0085é😀 "},
		"BYTES":      {`\x`, `\x00ff`},
		"DATE":       {"0001-01-01", "1582-10-10"},
		"TIME":       {"10:00:00", "10:00:00.5"},
		"DATETIME":   {"0001-01-01 00:00:00", "2024-03-10 02:30:00.00001"},
		"TIMESTAMP":  {"9999-12-31 23:59:59.999999"},
		"JSON":       {"null", `{"a":[1,"1"]}`},
	} {
		for _, text := range texts {
			kind, want := scalarTypes[name], text
			if f, err := strconv.ParseFloat(text, 64); err == nil && kind.Kind == warehouses.Float {
				want = strconv.FormatInt(int64(math.Float64bits(f)), 10)
			}
			printed := func(sql string) string { return dialect.Print(warehouses.Expr{SQL: sql, Type: kind}) }
			expectResult(t, s, "SELECT "+printed(dialect.Constant(text, kind))+", "+printed(dialect.Cast("NULL", kind))+" IS NULL", want+"|true")
		}
	}
}

func TestConstantsOutOfRangeAreDeclined(t *testing.T) {
	for text, name := range map[string]string{"0000-12-31": "DATE", "10000-01-01": "DATE", "Infinity": "TIMESTAMP",
		"24:00:00": "TIME", "2024-01-01 00:00:00.1234567": "DATETIME", "\xff": "STRING"} {
		if sql := dialect.Constant(text, scalarTypes[name]); sql != "" {
			t.Errorf("%s %q gave %s", name, text, sql)
		}
	}
}

func TestInZoneAgreesWithTheVerdict(t *testing.T) {
	s := begin(t, start(t).Config())
	paris, err := value.LoadZone("Europe/Paris")
	check(t, err)
	form := value.Form{Type: scalarTypes["TIMESTAMP"]}
	form.Rules.Zones[value.Source] = paris
	for _, wall := range []string{"2024-03-30 02:30:00", "2024-03-31 01:59:59", "2024-03-31 02:30:00", "2024-03-31 03:00:00",
		"2024-10-26 02:30:00", "2024-10-27 01:59:59", "2024-10-27 02:30:00", "2024-10-27 03:00:00", "9999-12-31 23:59:59"} {
		want := form.Normalise(value.Decode(wall, scalarTypes["DATETIME"]), value.Source, value.Reading{})
		expectResult(t, s, "SELECT "+dialect.InZone.Of(dialect.Constant(wall, scalarTypes["DATETIME"]), dialect.Text(paris.String())), want.String())
	}
}

func TestExactTakesOffAColumnsCollation(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE words (word STRING COLLATE 'und:ci')", "INSERT words VALUES ('a'), ('A'), ('a ')").Config())
	exact := dialect.Exact(warehouses.Expr{SQL: "word", Type: warehouses.TextType})
	expectResult(t, s, "SELECT COUNT(DISTINCT word), COUNT(DISTINCT "+exact+") FROM words", "2|3")
}

func TestIntegersStayExact(t *testing.T) {
	s := begin(t, start(t).Config())
	const from = " FROM UNNEST([9223372036854775807, 9223372036854775807]) AS n"
	_, err := read(t.Context(), s, "SELECT SUM(n)"+from)
	expectError(t, err, "out of range")
	expectResult(t, s, "SELECT "+dialect.Sum(warehouses.Expr{SQL: "n", Type: warehouses.Int64Type})+", MAX("+dialect.Round.Of("n", "2")+")"+from,
		"18446744073709551614|9223372036854775807")
}

func TestNestedResultsAreRefusedBeforeTheyAreBilled(t *testing.T) {
	server := start(t)
	_, err := read(t.Context(), begin(t, server.Config()), "SELECT [1] AS numbers")
	expectError(t, err, `"numbers" is ARRAY<INT64>`)
	if jobs := server.Jobs(); len(jobs) != 0 {
		t.Errorf("%d jobs ran", len(jobs))
	}
}
