package snowflake

import (
	"math"
	"strconv"
	"testing"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
)

func typeOf(t testing.TB, name string) warehouses.Type {
	t.Helper()
	parsed, err := warehouses.ParseType(name, nil)
	check(t, err)
	return parsed
}

func TestPrintGivesCanonicalText(t *testing.T) {
	server := start(t)
	server.Behave(standin.Behaviour{Parameters: map[string]string{"QUOTED_IDENTIFIERS_IGNORE_CASE": "true"}})
	s := begin(t, server)
	for typeName, texts := range map[string][]string{
		"boolean":        {"true", "false"},
		"decimal(38,0)":  {"0", "-99999999999999999999999999999999999999"},
		"decimal(20,6)":  {"100", "0", "-0.05", "12345678901234.000001"},
		"decimal(3,3)":   {"0.5", "0"},
		"text":           {"", "it's \\ a\n$$ // \"é😀\" ", "a\x000"},
		"binary":         {`\x`, `\x00ff`},
		"date":           {"0001-01-01", "1582-10-10", "9999-12-31"},
		"time(9)":        {"00:00:00", "23:59:59.999999999"},
		"timestamp(6)":   {"0001-01-01 00:00:00", "1969-12-31 23:59:59.999999", "9999-12-31 23:59:59.999999"},
		"timestamp(9)":   {"2024-03-10 02:30:00.000000001"},
		"timestamptz(6)": {"0001-01-01 00:00:00", "2024-11-03 09:30:00.5"},
		"timestamptz(9)": {"1969-12-31 23:59:59.999999999"},
		"json":           {`null`, `"undefined"`, `[1,null,"undefined","\"undefined",[null],{"a":null,"undefined":"\\"},null]`},
	} {
		for _, text := range texts {
			kind := typeOf(t, typeName)
			printed := dialect.Print(warehouses.Expr{SQL: dialect.Constant(text, kind), Type: kind})
			same(t, values(t, s, "SELECT "+printed), [][]string{{text}})
		}
	}
	for text, float := range map[string]float64{"0.30000000000000004": 0.30000000000000004, "5e-324": 5e-324, "-0": 0,
		"-1.7976931348623157e308": -math.MaxFloat64, "Infinity": math.Inf(1), "-Infinity": math.Inf(-1), "NaN": math.Float64frombits(0x7ff8 << 48)} {
		printed := dialect.Print(warehouses.Expr{SQL: dialect.Constant(text, warehouses.Float64Type), Type: warehouses.Float64Type})
		same(t, values(t, s, "SELECT "+printed), [][]string{{strconv.FormatInt(int64(math.Float64bits(float)), 10)}})
	}
}

func TestARoundedDecimalKeepsItsZeros(t *testing.T) {
	rounded := warehouses.Expr{SQL: dialect.Round.Of("99.7", "0"), Type: typeOf(t, "decimal(5,1)")}
	same(t, values(t, begin(t, start(t)), "SELECT "+dialect.Print(rounded)), [][]string{{"100"}})
}

func TestExactOverridesACollation(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE t (name VARCHAR COLLATE 'en-ci')", "INSERT INTO t VALUES ('a'), ('A')"))
	exact := dialect.Exact(warehouses.Expr{SQL: "name", Type: warehouses.TextType})
	same(t, values(t, s, "SELECT COUNT(DISTINCT name), COUNT(DISTINCT "+exact+") FROM t"), [][]string{{"1", "2"}})
}

func TestStructuredTypesArriveAsJSON(t *testing.T) {
	server := start(t)
	check(t, server.ExecDuckDB(t.Context(), `CREATE TABLE t AS
		SELECT [1, NULL] AS numbers, {'city': 'Oslo', 'days': [DATE '2024-03-01']} AS place, MAP {'k': 1.5} AS prices, ['a'::BLOB] AS files`))
	s := begin(t, server)
	relation, err := tableNamed(t, s, "t")
	check(t, err)
	var got []string
	for _, column := range relation.Columns {
		fetched := dialect.Fetch(warehouses.Expr{SQL: dialect.Name(column.Name), Type: column.Type})
		got = append(got, column.Type.Shape()+" "+values(t, s, "SELECT "+fetched+" FROM t")[0][0])
	}
	same(t, got, []string{"integer[] [1,null]", `struct("city" text, "days" date[]) {"city":"Oslo","days":["2024-03-01"]}`,
		`map(text, decimal) {"k":1.5}`, `binary[] ["\\x61"]`})
	city := dialect.Field(warehouses.Expr{SQL: "place", Type: relation.Columns[1].Type}, "city")
	same(t, values(t, s, "SELECT "+city+" FROM t"), [][]string{{"Oslo"}})
}

// The stand-in is only worth testing against if naive SQL goes wrong on it as on Snowflake.
func TestTheStandInHasSnowflakesQuirks(t *testing.T) {
	s := begin(t, start(t, `CREATE TABLE t (id INT, "id" INT)`, "INSERT INTO t VALUES (1, 2)"))
	same(t, values(t, s, `SELECT CONCAT_WS(',', 'a', NULL) IS NULL, (LN(4) / LN(3))::VARCHAR, TO_JSON(ARRAY_CONSTRUCT(1, NULL)),
		'2024-03-01 10:00:00.123456'::TIMESTAMP::VARCHAR, 'a\qb', MD5_NUMBER_LOWER64('Snowflake'), id, "id" FROM t`),
		[][]string{{"true", "1.261859507", "[1,undefined]", "2024-03-01 10:00:00.123", "aqb", "9203306159527282910", "1", "2"}})
	for query, message := range map[string]string{`SELECT "Id" FROM t`: "invalid identifier 'Id'", "SELECT isnan(1)": "Unknown function ISNAN",
		"SELECT CASE WHEN 1 = 0 THEN LN(0) END": "log(0)"} {
		_, err := s.Query(t.Context(), query)
		failsWith(t, err, message)
	}
}
