package hive

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
	"github.com/parity/parity/warehouses/warehousetest"
)

func newDatabase(t *testing.T) hs2test.Database {
	return hs2test.NewDatabase(t, "hive", map[string]string{"hive.strict.checks.cartesian.product": "false"})
}

func TestCountsAndSizesIgnoreStaleStatistics(t *testing.T) {
	database, dir := newDatabase(t), t.TempDir()
	database.NeedLocalFiles(t)
	database.MustExec(t, "CREATE TABLE late (n INT) LOCATION "+dialect.Text(dir), "INSERT OVERWRITE TABLE late SELECT 1")
	if err := os.WriteFile(filepath.Join(dir, "arrived_later"), []byte("2\n3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	outsider, err := database.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer outsider.Close()
	if stale, err := warehouses.ReadStrings(outsider.Query(t.Context(), "SELECT count(*) FROM late")); err != nil || stale[0][0] != "1" {
		t.Fatalf("the server's own count is not stale: %v, %v", stale, err)
	}
	session := hs2test.MustBegin(t, database.Config)
	hs2test.Expect(t, session, "SELECT count(*) FROM late", "3")
	table, err := session.Table(t.Context(), warehouses.Name{{Text: database.Name}, {Text: "LATE"}})
	if err != nil {
		t.Fatal(err)
	}
	if bytes, err := table.Size(t.Context()); err != nil || bytes != 6 {
		t.Errorf("got %d bytes, %v", bytes, err)
	}
}

func TestVariablesAreNotSubstituted(t *testing.T) {
	session := hs2test.MustBegin(t, newDatabase(t).Config)
	const variable = "${hiveconf:hive.cbo.enable}"
	hs2test.Expect(t, session, "SELECT "+dialect.Text(variable), variable)
	if rows, err := warehouses.ReadStrings(session.Query(t.Context(), "SELECT '"+variable+"'")); err == nil {
		t.Errorf("got %v", rows)
	}
}

// Hive 2 has no such type, and so stands in for a Hive 3 that refuses the setting.
func TestInstantsNeedTheZoneSetting(t *testing.T) {
	session, err := newDatabase(t).Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if session.Exec(t.Context(), setUTC) == nil {
		t.Skip("this server takes the setting")
	}
	err = catalog{session}.checkZone(t.Context(), []warehouses.Column{{Name: "seen", Type: parseType("array<timestamplocaltz>")}})
	if err == nil || !strings.Contains(err.Error(), `"seen" can be read only if`) {
		t.Errorf("got %v", err)
	}
}

func TestNestedValues(t *testing.T) {
	session := hs2test.MustBegin(t, newDatabase(t).Config)
	const query = `SELECT map(1, array(CAST('NaN' AS DOUBLE), NULL)) AS m, named_struct('note', '{1:NaN}"', 'price', 1.5BD) AS s, CAST('a' AS CHAR(3)) AS c`
	columns, err := session.Describe(t.Context(), query)
	const want = `map(integer(32 bits), float(64 bits)[]); struct("note" text, "price" decimal(2,1)); char(3)`
	if got := hs2test.Types(columns); err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	hs2test.Expect(t, session, query, `{"1":["NaN",null]}|{"note":"{1:NaN}\"","price":1.5}|a  `)
}

func TestNestedBytesAreRefused(t *testing.T) {
	bytes := warehouses.Expr{SQL: "array(unhex('312C32'))", Type: parseType("array<binary>")} // would arrive as [1,2]
	if _, err := new(connection).Query(t.Context(), "SELECT "+dialect.Fetch(bytes)); err == nil || !strings.Contains(err.Error(), "BINARY") {
		t.Errorf("got %v", err)
	}
}

func TestMendJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{-1.5E7:-Infinity,true:{"a:":"NaN"}}`: `{"-1.5E7":"-Infinity","true":{"a:":"NaN"}}`,
		`{null:1}`:                             "",
		"[\"caf\uFFFD\"]":                      "",
		`{[1]:1}`:                              "",
	} {
		if got, err := mendJSON(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestAPartialSumThatOverflowsIsNotLeftOut(t *testing.T) {
	session := hs2test.MustBegin(t, newDatabase(t).Config)
	wide := warehouses.Type{Kind: warehouses.Decimal, Precision: 38}
	nines, one := dialect.Constant(strings.Repeat("9", 38), wide), dialect.Constant("1", wide)
	sum := "SELECT " + dialect.Sum(warehouses.Expr{SQL: "n", Type: wide})
	hs2test.Expect(t, session, sum+" FROM (SELECT explode(array("+nines+", "+nines+")) AS n UNION ALL SELECT "+one+" AS n) r", "")
	hs2test.Expect(t, session, sum+" FROM (SELECT explode(array("+one+", "+one+")) AS n) r", "2")
}

// A CAST in Hive 2 would make these two sides alike.
func TestWideDecimalsKeepEveryDigit(t *testing.T) {
	side := func(name, large, small string) string {
		return "Given the " + name + " warehouse \"hive\"\nAnd the " + name + " query:\n\"\"\"\n" +
			"SELECT 1 AS id, CAST(" + large + "BD AS DECIMAL(38,2)) AS large, CAST(" + small + "BD AS DECIMAL(38,30)) AS small\n\"\"\"\n"
	}
	zeros := strings.Repeat("0", 25)
	featuretest.Run(t, "Feature: wide decimals\nBackground:\n"+side("source", "1"+zeros, "0."+zeros+"1")+side("target", "2"+zeros, "0."+zeros+"2")+`
		And the key "id"
		Scenario: exactly
			Given the columns "large" are ignored
			# expect: failed changed=1
			Then the rows match
		Scenario Outline: within a tolerance
			Given the columns "<other>" are ignored
			And the values are compared:
				| column | rule      |
				| *      | within 1% |
			# expect: failed changed=1
			Then the rows match
			Examples:
				| other |
				| large |
				| small |`, map[string]warehouses.Config{"hive": newDatabase(t).Config})
}

func TestBytesThatAreNotUTF8(t *testing.T) { newDatabase(t).ExpectBytesToldApart(t, "word") }

func TestBytesThatAreNotUTF8InAVarcharAreAnErrorThatNamesTheColumn(t *testing.T) {
	database := newDatabase(t)
	database.NeedLocalFiles(t)
	for table, text := range map[string]string{"latin": "1,ok,caf\xe9,caf\xe9\n", "copied": "1,ok,caf\xe8,caf\xe8\n"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "part"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		database.MustExec(t, "CREATE EXTERNAL TABLE "+table+" (id INT, sound VARCHAR(9), word VARCHAR(9), padded CHAR(9))"+
			" ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION "+dialect.Text(dir))
	}
	featuretest.Run(t, `Feature: Latin-1 in a VARCHAR
		Background:
			Given the source warehouse "target"
			And the source table "latin"
			And the key "id"
		Scenario: a table
			Given the target table "copied"
			# expect: error says=word says=U+FFFD
			Then the rows match
		Scenario: a CHAR
			Given the target table "copied"
			And the columns "word" are ignored
			# expect: error says=U+FFFD
			Then the rows match
		Scenario: the other columns
			Given the target table "copied"
			And the columns "word, padded" are ignored
			# expect: passed
			Then the rows match`, map[string]warehouses.Config{"target": database.Config})
}

func TestALockWaitIsBoundedUnlessTheURLSaysOtherwise(t *testing.T) {
	config := newDatabase(t).Config
	for parameter, want := range map[string]string{"": "=10", "&" + lockRetries + "=77": "=77"} {
		begun := hs2test.MustBegin(t, warehouses.Config{URL: config.URL + parameter})
		if got, err := hiveql.ReadValue(t.Context(), begun.(session).connection, "SET "+lockRetries); err != nil || got != lockRetries+want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestViewsAndPartitionsAreListed(t *testing.T) { newDatabase(t).ExpectListing(t) }

func TestGolden(t *testing.T) { warehousetest.Golden(t, dialect) }

func TestConformance(t *testing.T) {
	database := newDatabase(t)
	warehousetest.Run(t, warehousetest.Harness{
		Config: database.Config,
		Exec:   database.Exec,
		Nested: hs2test.Nested,
		Slow:   "SELECT reflect('java.lang.Thread', 'sleep', 120000L)",
	})
}
