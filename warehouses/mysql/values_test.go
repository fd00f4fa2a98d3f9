package mysql

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
	"github.com/parity/parity/warehouses/warehousetest"
)

// traps are pairs of values that differ, though the server's own = or printing, or a careless driver, says otherwise.
// The third is the first as the embedded engine writes it, if it can.
var traps = []struct{ name, columnType, first, second, embedded string }{
	{"letter_case", "VARCHAR(9)", "'a'", "'A'", "'a'"},
	{"accent", "VARCHAR(9) CHARACTER SET latin1", "'é'", "'e'", "'é'"},
	{"trailing_space", "VARCHAR(9) COLLATE utf8mb4_bin", "'a '", "'a'", "'a '"},
	{"emoji", "TEXT COLLATE utf8mb4_general_ci", "'😀'", "'😁'", "'😀'"},
	{"utf16", "CHAR(4) CHARACTER SET utf16", "'ß  '", "'ss'", "'ß'"},
	{"long_start", "TEXT", "CONCAT(REPEAT('x', 60000), 'a')", "CONCAT(REPEAT('x', 60000), 'b')", "repeat('x', 60000) || 'a'"},
	{"longer_start", "LONGTEXT", "CONCAT(REPEAT('x', 300000), 'a')", "CONCAT(REPEAT('x', 300000), 'b')", "repeat('x', 300000) || 'a'"},
	{"zero_date", "DATE", "'0000-00-00'", "NULL", ""},
	{"zero_day", "DATETIME(3)", "'2024-02-00 10:00:00'", "'2024-01-31 10:00:00'", ""},
	{"impossible_day", "DATE", "'2023-02-29'", "'2023-03-01'", ""},
	{"zero_instant", "TIMESTAMP NULL", "'0000-00-00 00:00:00'", "NULL", ""},
	{"flag", "TINYINT(1)", "2", "1", "2"},
	{"huge", "BIGINT UNSIGNED", "18446744073709551615", "18446744073709551614", "18446744073709551615"},
	{"filled", "INT(5) ZEROFILL", "420", "42", "420"},
	{"widest", "DECIMAL(65,30)", "1.000000000000000000000000000001", "1", "1.000000000000000000000000000001"},
	{"single", "FLOAT", "1.2345678", "1.2345679", "1.2345678::REAL"},
	{"fixed", "FLOAT(9,2)", "131072.32", "131072.33", "131072.32::REAL"},
	{"instant", "TIMESTAMP(6) NULL", "'2024-03-01 00:00:00.5'", "'2024-03-01 05:45:00.5'", "TIMESTAMPTZ '2024-03-01 00:00:00.5Z'"},
	{"long_time", "TIME", "'25:00:00'", "'01:00:00'", ""},
	{"negative_time", "TIME(2)", "'-00:00:00.5'", "'00:00:00.5'", ""},
	{"bits", "BIT(64)", "18446744073709551615", "9223372036854775807", "18446744073709551615"},
	{"digit_bits", "BIT(8)", "49", "1", "49"},
	{"choice", "ENUM('2', '1')", "'1'", "'2'", "'1'"},
	{"choices", "SET('b', 'a')", "'a,b'", "'a'", "'b,a'"},
	{"vintage", "YEAR", "0", "2000", "0"},
	{"padded_bytes", "VARBINARY(4)", "X'6100'", "X'61'", `'a\x00'::BLOB`},
	{"place", "POINT", "POINT(1, 2)", "POINT(1, 2.0000000000000004)", ""},
	{"document", "JSON", `'{"b": [1, "a\\" b"], "a": 9007199254740993}'`, `'{"b": [1, "a\\" b"], "a": 9007199254740992}'`, `'{"a":9007199254740993,"b":[1,"a\" b"]}'::JSON`},
}

// createTraps makes a table whose row 1 has the first values, and whose row 2 has the first or the second.
func (s *server) createTraps(table string, second bool) {
	columns, rows := "id INT PRIMARY KEY, always INT", [2]string{"1, 0", fmt.Sprintf("2, %t", second)}
	for _, trap := range traps {
		columns, rows[0] = columns+", "+trap.name+" "+trap.columnType, rows[0]+", "+trap.first
		if second {
			rows[1] += ", " + trap.second
		} else {
			rows[1] += ", " + trap.first
		}
	}
	s.exec(fmt.Sprintf("CREATE TABLE %[1]s (%s); INSERT INTO %[1]s VALUES (%[3]s), (%s)", table, columns, rows[0], rows[1]))
}

func TestEachTrapIsFoundAlone(t *testing.T) {
	onEachServer(t, func(_ *testing.T, s *server) {
		s.createTraps("kept", false)
		s.createTraps("damaged", true)
		var scenarios []string
		for _, trap := range traps {
			scenarios = append(scenarios, fmt.Sprintf(`Given the source query:
				"""
				SELECT id, %[1]s FROM kept
				"""
				And the target warehouse "same"
				And the target query:
				"""
				SELECT id, %[1]s FROM damaged
				"""
				And the key "id"
				# expect: failed missing=0 extra=0 changed=1
				Then the rows match
				# expect: failed
				And the distribution of %[1]q matches`, trap.name))
		}
		s.run(strings.Join(scenarios, "\nScenario: s\n"))
	})
}

func TestTrapsMatchThemselvesInRowsThatAreFetched(t *testing.T) {
	onEachServer(t, func(_ *testing.T, s *server) {
		s.createTraps("kept", false)
		s.createTraps("copied", false)
		s.exec("UPDATE copied SET always = 1")
		items, unwritten := "range AS id", "always"
		for _, trap := range traps {
			if trap.embedded == "" {
				unwritten += ", " + trap.name
			} else {
				items += ", " + trap.embedded + " AS " + trap.name
			}
		}
		embedded := "Given the source table \"kept\"\nAnd the target query:\n\"\"\"\nSELECT %s FROM range(1, 3)\n\"\"\"\nAnd the columns %q are ignored\n"
		s.run(`Given the source table "kept"
			And the target warehouse "same"
			And the target table "copied"
			# expect: failed missing=0 extra=0 changed=2 columns=always:2
			Then the rows match
		Scenario: against the embedded engine
			` + fmt.Sprintf(embedded, items, unwritten) + `# expect: passed source=2
			Then the rows match
			# expect: passed
			And the column statistics match
			# expect: passed
			And the sum of "flag, huge, bits, digit_bits, widest, single, fixed" matches
		Scenario: fetched
			` + fmt.Sprintf(embedded, items+", 1 AS always", strings.TrimPrefix(unwritten, "always, ")) + `# expect: failed changed=2 columns=always:2
			Then the rows match`)
	})
}

func TestGroupsAreToldApartByTheirValues(t *testing.T) {
	onEachServer(t, func(_ *testing.T, s *server) {
		s.createTraps("kept", false)
		s.createTraps("damaged", true)
		steps := "Given the source table \"kept\"\nAnd the target warehouse \"same\"\nAnd the target table \"damaged\"\n"
		for _, trap := range traps {
			steps += fmt.Sprintf("# expect: failed\nThen the distinct count of \"id\" matches by %q\n", trap.name)
			if trap.second != "NULL" {
				steps += fmt.Sprintf("# expect: failed\nThen the distinct count of %q matches\n", trap.name)
			}
		}
		s.run(steps)
	})
}

func TestAZeroDateIsNotNull(t *testing.T) {
	onEachServer(t, func(_ *testing.T, s *server) {
		s.exec(`CREATE TABLE zero (id INT PRIMARY KEY, day DATETIME NOT NULL); INSERT INTO zero VALUES (1, '0000-00-00');
			CREATE TABLE absent AS SELECT 1 AS id, CAST(NULL AS DATETIME) AS day`)
		s.run(`Given the source table "zero"
			And the target warehouse "same"
			And the target table "absent"
			And the values are compared:
				| column | rule          |
				| day    | to the second |
			# expect: failed changed=1 says=0000-00-00
			Then the rows match
			# expect: passed
			And the source column "day" has no nulls
			# expect: failed
			And the null count of "day" matches`)
	})
}

func TestValuesPastMaxAllowedPacketNeverPassForEqual(t *testing.T) {
	s := newServer(t, "mariadb") // whose limit is the lowest, at 16 MB
	s.exec(`CREATE TABLE kept (id INT PRIMARY KEY, a LONGTEXT, b LONGTEXT); INSERT INTO kept VALUES (1, REPEAT('a', 9000000), REPEAT('b', 9000000));
		CREATE TABLE copied AS SELECT * FROM kept; CREATE TABLE damaged AS SELECT id, a, CONCAT(b, '!') AS b FROM kept`)
	against := func(table string) string {
		return fmt.Sprintf("Given the source table \"kept\"\nAnd the target warehouse \"same\"\nAnd the target table %q\n", table)
	}
	s.run(against("copied") + "# expect: passed\nThen the rows match\nScenario: s\n" + against("damaged") + "# expect: failed changed=1\nThen the rows match")
	_, err := ask(t.Context(), s.session(), "SELECT CONCAT(a, b) FROM kept")
	wantError(t, err, "raise its max_allowed_packet")
}

func TestBytesThatAreNoTextAreRefused(t *testing.T) {
	onEachServer(t, func(_ *testing.T, s *server) {
		s.exec("CREATE TABLE t (note VARCHAR(9) CHARACTER SET cp1250); INSERT INTO t VALUES (X'81')")
		against := func(source, expectation string) string {
			return "Given the source " + source + "\nAnd the target query:\n\"\"\"\nSELECT '?' AS note\n\"\"\"\n# expect: " + expectation + "\nThen the rows match"
		}
		const refused, query = "error says=compare_it_as_bytes", "query:\n\"\"\"\nSELECT note FROM t\n\"\"\""
		s.run(against(`table "t"`, refused) + "\nScenario: s\n" + against(query, refused))
		s.exec("UPDATE t SET note = '?'")
		s.run(against(`table "t"`, "passed"))
	})
}

// Texts that the server lowers alike go unread under "ignoring case", so Parity must fold them alike too.
func TestLoweringJoinsOnlyWhatFoldsAlike(t *testing.T) {
	var letters []rune
	for c := range unicode.MaxRune {
		if unicode.IsUpper(c) || unicode.IsTitle(c) || unicode.ToLower(c) != c {
			letters = append(letters, c)
		}
	}
	onEachServer(t, func(t *testing.T, s *server) {
		lowered, err := ask(t.Context(), s.session(), "SELECT "+dialect.Lower.Of(byCodePoint.Of(quote(string(letters)))))
		if err != nil || value.FoldCase(lowered) != value.FoldCase(string(letters)) {
			t.Errorf("the server lowers a letter to one that does not match it (%v)", err)
		}
	})
}

func TestEqualRowsAreNotFetchedFromAServerWithoutMD5(t *testing.T) {
	const rows = 300_000
	s := newServer(t, "mysql9")
	s.exec(`CREATE TABLE orders (id INT PRIMARY KEY, name VARCHAR(20), city VARCHAR(20) COLLATE utf8mb4_general_ci, ratio FLOAT,
			amount DECIMAL(12,2), flag TINYINT(1), placed DATETIME(3));
		INSERT INTO orders SELECT n, CONCAT('name ', n), 'Malmö', n + 0.5, n * 0.25, n % 2, IF(n % 9 > 0, TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n SECOND, NULL) FROM ` + numbers("300"))
	compare := func(expectation string) int64 {
		return featuretest.Run(t, `Feature: f
			Scenario: s
				Given the source table "orders"
				And the target query:
					"""
					SELECT n AS id, 'name ' || n AS name, 'Malmö' AS city, CAST(n + 0.5 AS real) AS ratio, n * 0.25 AS amount, n % 2 = 1 AS flag,
						CASE WHEN n % 9 > 0 THEN TIMESTAMP '2024-01-01' + n * INTERVAL '1 second' END AS placed FROM generate_series(1, 300000) n
					"""
				And the source column "flag" is read as boolean
				# expect: `+expectation+`
				Then the rows match`, map[string]warehouses.Config{"source": s.config, "target": {URL: warehousetest.URL(t, "postgres")}}).Cost.RowsFetched
	}
	equal := compare("passed source=300000")
	s.exec(`UPDATE orders SET name = UPPER(name) WHERE id = 7; UPDATE orders SET city = 'Malmo' WHERE id = 70; UPDATE orders SET city = 'Malmö ' WHERE id = 700;
		UPDATE orders SET ratio = ratio - 0.25 WHERE id = 200000; UPDATE orders SET flag = 2 WHERE id = 7001; UPDATE orders SET placed = '0000-00-00' WHERE id = 9`)
	planted := compare("failed missing=0 extra=0 changed=6 columns=city:2,flag:1,name:1,placed:1,ratio:1")
	t.Logf("fetched %d rows when equal, and %d with six faults", equal, planted)
	if max(equal, planted) >= rows/10 {
		t.Error("a tenth of the rows or more were fetched")
	}
}
