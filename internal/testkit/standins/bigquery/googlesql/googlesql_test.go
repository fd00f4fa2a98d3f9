package googlesql

import (
	"strings"
	"testing"
)

func run(t *testing.T, d *Database, sql string) (string, error) {
	statement, err := d.Prepare(sql, Dataset{"p", "d"})
	if err != nil {
		return "", err
	}
	rows, err := statement.Run(t.Context())
	return strings.Join(mapped(rows, func(_ int, row []*string) string {
		return listed(row, func(_ int, cell *string) string {
			if cell == nil {
				return "NULL"
			}
			return *cell
		})
	}), "; "), err
}

// Each case is a documented way in which BigQuery differs from DuckDB.
func TestQuirks(t *testing.T) {
	d := Open(t)
	const nan = "CAST('nan' AS FLOAT64)"
	for sql, want := range map[string]string{
		`SELECT "a\tb", 'it\'s' # comment`:                                          "a\tb, it's",
		"SELECT CONCAT('a', NULL), GREATEST(1, NULL), TO_JSON_STRING(NULL)":         "NULL, NULL, null",
		"SELECT CAST(NUMERIC '1.50' AS STRING), NUMERIC '2' / 3, 1 / 2":             "1.5, 0.666666667, 0.5",
		"SELECT ROUND(9007199254740993) = 9007199254740992, CAST(2.5 AS INT64)":     "true, 3",
		"SELECT " + nan + " = " + nan + ", " + nan + " > 0":                         "false, false",
		"SELECT x FROM UNNEST([1, NULL, " + nan + "]) x ORDER BY x":                 "NULL; NaN; 1.0",
		"SELECT MIN(x) FROM UNNEST([1, " + nan + "]) x":                             "NaN",
		"SELECT TO_JSON_STRING(STRUCT(9007199254740993 AS n, b'Google' AS b))":      `{"n":"9007199254740993","b":"R29vZ2xl"}`,
		`SELECT JSON '{"b": 1.0, "a": 1, "a": 2}'`:                                  `{"a":1,"b":1}`,
		"SELECT TO_JSON_STRING(r) FROM (SELECT 1 AS r) r":                           `{"r":1}`,
		"SELECT SAFE_CAST('7.4' AS INT64), SAFE_CAST('1e29' AS NUMERIC)":            "NULL, NULL",
		"SELECT CAST(TIMESTAMP('2024-11-03 01:30:00', 'America/Denver') AS STRING)": "2024-11-03 07:30:00+00",
	} {
		if got, err := run(t, d, sql); got != want || err != nil {
			t.Errorf("%s\n gave %q, %v\n want %q", sql, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	d := Open(t)
	if _, err := run(t, d, "CREATE TABLE t (a ARRAY<INT64>)"); err != nil {
		t.Fatal(err)
	}
	for sql, want := range map[string]string{
		"SELECT 'it''s'":                 "Syntax error",
		`SELECT '\q'`:                    "Illegal escape",
		"SELECT 5 % 2":                   "Syntax error",
		"SELECT 1 AS hash":               "Syntax error",
		"SELECT 1 WHERE TRUE":            "without a FROM",
		"SELECT CAST(1 AS VARCHAR)":      "Type not found",
		"SELECT CAST(1 AS NUMERIC(5,2))": "Syntax error",
		"SELECT 1 = '1'":                 "No matching signature",
		"SELECT MOD(1.5, 2)":             "No matching signature",
		"SELECT JSON '1' = JSON '1'":     "not defined for type JSON",
		"SELECT 1 / 0":                   "division by zero",
		"SELECT LN(0)":                   "Floating point error",
		"SELECT DATE '0000-12-31'":       "Out of range",
		"SELECT 1 FROM T":                "Not found",
		"INSERT t VALUES ([1, NULL])":    "CHECK",
		"SELECT SUM(1) OVER (PARTITION BY x) FROM UNNEST([1.5]) x": "not allowed",
	} {
		if _, err := run(t, d, sql); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", sql, err, want)
		}
	}
}
