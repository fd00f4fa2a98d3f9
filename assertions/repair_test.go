package assertions_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/internal/testkit/suitetest"
	"github.com/parity/parity/warehouses"
)

// database is a warehouse that a test may change, through a session that is not in UTC.
type database struct {
	config warehouses.Config
	exec   func(statements string)
	ask    func(query string) string
}

func newPostgres(t *testing.T) database {
	db := suitetest.NewDatabase(t)
	db.Ask("SET TimeZone = 'Asia/Kolkata'; SET standard_conforming_strings = off; SET extra_float_digits = -3")
	return database{warehouses.Config{URL: db.URL.String()}, func(statements string) { db.Ask(statements) }, db.Ask}
}

func newDuckDB(t *testing.T) database {
	path := filepath.Join(t.TempDir(), "shop.duckdb")
	with := func(use func(*sql.DB) error) {
		t.Helper()
		db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false&autoload_known_extensions=false")
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if err := use(db); err != nil {
			t.Fatal(err)
		}
	}
	exec := func(statements string) {
		t.Helper()
		with(func(db *sql.DB) error {
			_, err := db.Exec("SET TimeZone = 'Asia/Kolkata'; " + statements)
			return err
		})
	}
	ask := func(query string) (answer string) {
		with(func(db *sql.DB) error { return db.QueryRow(query).Scan(&answer) })
		return answer
	}
	return database{warehouses.Config{URL: "duckdb:" + path}, exec, ask}
}

var databases = map[string]func(*testing.T) database{"postgres": newPostgres, "duckdb": newDuckDB}

// repairOf runs steps that compare the table old with the table new. It gives their last check, and its repair's text.
func repairOf(t *testing.T, source, target database, steps string, changes ...func(*runner.Options)) (check report.Check, script string) {
	t.Helper()
	dir := t.TempDir()
	if !strings.Contains(steps, "Given the source") {
		steps = "Given the source table \"old\"\nAnd the target table \"new\"\n" + steps
	}
	run := featuretest.Run(t, "Feature: f\nScenario: s\n"+steps, map[string]warehouses.Config{"source": source.config, "target": target.config},
		append(changes, func(o *runner.Options) { o.Repair = dir })...)
	checks := run.Scenarios[0].Checks
	if run.Status == findings.Errored {
		t.Fatal(report.Text{}.Scenario(run.Scenarios[0]))
	}
	check = checks[len(checks)-1]
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if check.Repair == nil || check.Repair.File == "" {
		if files != nil {
			t.Errorf("the report tells of no repair, and there are %q", files)
		}
		return check, ""
	}
	text, err := os.ReadFile(check.Repair.File)
	if err != nil {
		t.Fatal(err)
	}
	return check, string(text)
}

// mustRepair applies the repair twice, and requires the check to pass then.
func mustRepair(t *testing.T, source, target database, steps string) (script string) {
	t.Helper()
	check, script := repairOf(t, source, target, steps)
	if check.Status != findings.Failed || script == "" {
		t.Fatalf("%s, with no repair: %s %q", check.Status, check.Message, check.Notes)
	}
	t.Log(script)
	target.exec(script)
	target.exec(script)
	if after, _ := repairOf(t, source, target, steps); after.Status != findings.Passed || after.Repair != nil {
		t.Fatalf("after the repair: %s %+v", after.Message, after.Examples)
	}
	return script
}

const awkwardTable = `CREATE TABLE $T (region text, id integer, "it's ""odd""" text, placed timestamptz, seen timestamp, day date, clock time,
		amount numeric(30, 4), ratio double precision, small real, ok boolean, raw bytea, code uuid, doc json, tags text[], times timestamptz[]);
	INSERT INTO $T VALUES
		('north', 1, 'O''Brien"; DROP TABLE new; -- $1', '2025-03-30 02:30:00.123456+02', '2025-03-30 02:30:00', '2025-03-30', '23:59:59.5',
			12345678901234567890123456.7891, 0.1, 0.1, true, 'ab', '00000000-0000-0000-0000-00000000000a', '{"b": "it''s",  "a": 1.50}',
			ARRAY['a,b', NULL, 'it''s'], ARRAY[timestamptz '2025-01-01 00:00:00-08']),
		(NULL, 2, 'back' || chr(92) || chr(39) || chr(10) || chr(92) || 'q é😀', '1969-12-31 23:59:59-11', 'infinity', '0001-01-01', '00:00',
			-0.0001, 'NaN', 'Infinity', false, '', NULL, 'null', CAST(ARRAY[] AS text[]), NULL),
		('NULL', NULL, '', NULL, NULL, NULL, NULL, NULL, 1.0000000000000002e300, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
		(NULL, NULL, NULL, '2025-10-26 02:30:00+01', NULL, NULL, NULL, 0, 5e-324, 16777216, NULL, NULL, NULL, '"text"', NULL, NULL);`

func TestRepairTurnsTheCheckGreen(t *testing.T) {
	const everyCell = `"it's ""odd""" = 'x', placed = '2000-01-01 00:00+05', seen = '2000-01-01', day = '2000-01-01', clock = '01:00', amount = 1, ratio = 2, small = 3,
		ok = ok IS NULL OR NOT ok, raw = 'z', code = 'ffffffff-0000-0000-0000-00000000000a', doc = '[]', tags = ARRAY['z'], times = ARRAY[timestamptz '2000-01-01 00:00+05']`
	for sourceName, newSource := range databases {
		for targetName, newTarget := range databases {
			t.Run(sourceName+" to "+targetName, func(t *testing.T) {
				source, target := newSource(t), newTarget(t)
				source.exec(strings.ReplaceAll(awkwardTable, "$T", "old"))
				target.exec(strings.ReplaceAll(awkwardTable, "$T", "new"))
				const steps = "And the key \"region, id\"\nThen the rows match"
				// The awkward values are written by an update, then guard deletes and are inserted, and then guard an update.
				target.exec("UPDATE new SET " + everyCell)
				mustRepair(t, source, target, steps)
				target.exec("UPDATE new SET id = 10 + COALESCE(id, 0)")
				mustRepair(t, source, target, steps)
				source.exec("UPDATE old SET " + everyCell)
				mustRepair(t, source, target, steps)
			})
		}
	}
}

// repairCase is two tables of one database, each written as "columns: rows", and the steps that compare them by id.
type repairCase struct {
	name, old, new, steps string
	// only names the one engine that has these types.
	only string
}

func (c repairCase) setUp(db database) (steps string) {
	for name, table := range map[string]string{"old": c.old, "new": c.new} {
		columns, rows, _ := strings.Cut(table, ": ")
		db.exec("DROP TABLE IF EXISTS " + name + " CASCADE; CREATE TABLE " + name + " (" + columns + ")")
		if rows != "" {
			db.exec("INSERT INTO " + name + " " + rows)
		}
	}
	if steps = c.steps; !strings.Contains(steps, "Then ") {
		steps += "\nThen the rows match"
	}
	if c.name == "no key" {
		return steps
	}
	return strings.Replace(steps, "Then ", "And the key \"id\"\nThen ", 1)
}

func rule(column, rule string) string {
	return "And the values are compared:\n| column | rule |\n| " + column + " | " + rule + " |\n"
}

func TestRepairWritesWhatTheCheckAccepts(t *testing.T) {
	cases := []struct {
		repairCase
		// then is a query of the repaired target, and what it gives.
		then, want string
	}{
		{repairCase{name: "stored values, not normalised ones", old: "id text, v text: VALUES ('A', ' Ann '), ('B', 'Bob')", new: "id text, v text: VALUES ('a', 'x')",
			steps: rule("id, v", "ignoring case") + rule("v", "ignoring surrounding spaces")}, "SELECT string_agg(id || v, '' ORDER BY lower(id)) FROM new", "a Ann BBob"},
		{repairCase{name: "local times in the source", old: "id int, v timestamp: VALUES (1, '2025-07-01 12:00'), (2, '2025-01-01 12:00')", new: "id int, v timestamptz: VALUES (1, now())",
			steps: rule("v", "with source times in Europe/Berlin")}, "SELECT count(*) FROM new WHERE v IN ('2025-07-01 10:00+00', '2025-01-01 11:00+00')", "2"},
		{repairCase{name: "local times in the target", old: "id int, v timestamptz: VALUES (1, '2025-07-01 12:00+00')", new: "id int, v timestamp: VALUES (1, '2025-07-01 12:00')",
			steps: rule("v", "with target times in America/New_York")}, "SELECT CAST(v AS text) FROM new", "2025-07-01 08:00:00"},
		{repairCase{name: "fewer decimals under a tolerance", old: "id int, v numeric(9, 4): VALUES (1, 1.2349)", new: "id int, v numeric(9, 2): VALUES (1, 5)",
			steps: rule("v", "within 0.01")}, "SELECT CAST(v AS text) FROM new", "1.23"},
		{repairCase{name: "null markers", old: "id int, v text: VALUES (1, 'NA'), (2, 'b')", new: "id int, v text: VALUES (1, 'a'), (2, '?')",
			steps: "And \"NA\" means null in the source\nAnd \"?\" means null in the target"}, "SELECT count(v) FROM new", "1"},
		{repairCase{name: "a null marker that both sides store", old: "id int, v text: VALUES (1, 'NA')", new: "id int, v text NOT NULL: VALUES (1, 'a')",
			steps: `And "NA" means null`}, "SELECT v FROM new", "NA"},
		{repairCase{name: "ignored and target-only columns", old: "id int, note text: VALUES (1, 'one'), (2, 'two')",
			new: "id int, note text NOT NULL, batch text NOT NULL DEFAULT '+': VALUES (1, 'kept', '-')", steps: `And the column "note" is ignored`},
			"SELECT string_agg(note || batch, '' ORDER BY id) FROM new", "kept-two+"},
		{repairCase{name: "waived rows stay", old: "id int, v int: VALUES (1, 1), (2, 2)", new: "id int, v int: VALUES (1, 10), (2, 20)",
			steps: `And the rows where "id = 1" may differ`}, "SELECT CAST(sum(v) AS int) FROM new", "12"},
		{repairCase{name: "a target that may be ahead keeps its rows", old: "id int: VALUES (1)", new: "id int: VALUES (2)",
			steps: "Then every source row is in the target"}, "SELECT count(*) FROM new", "2"},
		{repairCase{name: "rows outside the filter stay", old: "id int, day int, v int: VALUES (1, 1, 5), (1, 2, 6), (3, 2, 0)", new: "id int, day int, v int: VALUES (1, 1, 5), (1, 2, 5), (4, 2, 0)",
			steps: `And only rows where "day = 2"`}, "SELECT v FROM new WHERE day = 1", "5"},
		{repairCase{name: "a row in another partition", old: "id int, day int: VALUES (1, 1), (2, 2), (3, 4)", new: "id int, day int: VALUES (1, 1), (2, 3)",
			steps: `And the table is partitioned by "day"`}, "SELECT count(*) FROM new WHERE day = 2", "1"},
		{repairCase{name: "a masked column that need not change", old: "id int, v int, pin text: VALUES (1, 1, 'secret')", new: "id int, v int, pin text: VALUES (1, 2, 'secret'), (2, 2, 'secret')",
			steps: `And the column "pin" is masked`}, "SELECT count(*) FROM new", "1"},
		{repairCase{name: "mapped columns and a unique value that moves", old: "id int, v text: VALUES (1, 'a')", new: "id int PRIMARY KEY, w text UNIQUE: VALUES (2, 'a')",
			steps: "And the columns are mapped:\n| source | target |\n| v | w |"}, "SELECT id FROM new", "1"},
		{repairCase{name: "a file's cells", old: "id int", new: "id int, v numeric(9, 2), day date: VALUES (1, 0, '2000-01-01')",
			steps: "Given the source rows:\n| id | v | day |\n| 1 | 1.50 | 2025-03-03 |\n| 2 | 7 | |\nAnd the target table \"new\""}, "SELECT CAST(sum(v) AS text) FROM new", "8.50"},
		{repairCase{name: "PostgreSQL's own types", only: "postgres", old: "id int, m money, i interval, j jsonb, c char(4), g int[][], p pair, e mood: VALUES (1, 1.5, '1 day', '{\"a\": 1}', 'ab', '{{1,2},{3,4}}', (1, 'x\"'), 'sad'), (2, 2, '2 years', '[]', '', '{}', (NULL, NULL), 'ok')",
			new: "id int GENERATED ALWAYS AS IDENTITY, m money, i interval, j jsonb, c char(4), g int[][], p pair, e mood: VALUES (DEFAULT, 9, '9 days', '{\"b\": 1}', 'z', '{9}', (NULL, NULL), 'ok')"}, "SELECT count(*) FROM new", "2"},
		{repairCase{name: "DuckDB's own types", only: "duckdb", old: "id hugeint, n timestamp_ns, s struct(b int, a text), m map(int, decimal(30, 2)[]), i interval: VALUES (1e30::hugeint, '2025-01-01 00:00:00.123456789', (1, 'x'), MAP {2: [1234567890123456789012345.67], 1: []}, '1 day')",
			new: "id hugeint, n timestamp_ns, s struct(b int, a text), m map(int, decimal(30, 2)[]), i interval: VALUES (5, '2025-01-01', (NULL, NULL), MAP {2: [1], 1: NULL}, '2 days')"}, "SELECT count(*) FROM new", "1"},
	}
	for engine, newDatabase := range databases {
		t.Run(engine, func(t *testing.T) {
			db := newDatabase(t)
			if engine == "postgres" {
				db.exec("CREATE TYPE pair AS (b int, a text); CREATE TYPE mood AS ENUM ('ok', 'sad')")
			}
			for _, c := range cases {
				if c.only != "" && c.only != engine {
					continue
				}
				t.Run(c.name, func(t *testing.T) {
					if script := mustRepair(t, db, db, c.setUp(db)); strings.Contains(script, "secret") {
						t.Error("the repair shows a masked value")
					}
					if got := db.ask(c.then); got != c.want {
						t.Errorf("%s gives %q, want %q", c.then, got, c.want)
					}
				})
			}
		})
	}
}

func TestRepairLeavesRowsThatChangedSince(t *testing.T) {
	for engine, newDatabase := range databases {
		t.Run(engine, func(t *testing.T) {
			db := newDatabase(t)
			c := repairCase{old: "id int, v text: VALUES (1, 'a'), (2, 'b'), (4, 'd')", new: "id int, v text: VALUES (1, 'x'), (3, 'y'), (4, 'z')"}
			_, script := repairOf(t, db, db, c.setUp(db))
			db.exec("UPDATE new SET v = upper(v) WHERE id < 4; INSERT INTO new VALUES (2, 'B')")
			db.exec(script)
			if got := db.ask("SELECT string_agg(v, '' ORDER BY id) FROM new"); got != "XBYd" {
				t.Errorf("the target holds %q after\n%s", got, script)
			}
		})
	}
}

func TestRepairSaysWhyItIsNotSafe(t *testing.T) {
	const one, other, two = "id int, v text: VALUES (1, 'a')", "id int, v text: VALUES (1, 'b')", "id int, v text: VALUES (1, 'a'), (2, 'b')"
	const many, manyOthers = "id int, v text: SELECT n, 'a' FROM generate_series(1, 40001) s(n)", "id int, v text: SELECT n, 'b' FROM generate_series(1, 40001) s(n)"
	const skewed = "id int, v int: SELECT 1, n FROM generate_series(1, 2000) s(n) UNION ALL SELECT n, 0 FROM generate_series(2, 100) s(n)"
	db := newDuckDB(t)
	for _, c := range []struct {
		repairCase
		why string
	}{
		{repairCase{name: "no key", old: one, new: other}, "no key"},
		{repairCase{name: "repeated keys", old: one, new: one + ", (1, 'a')"}, "target repeats keys"},
		{repairCase{name: "a repeated key whose other rows match", old: skewed, new: skewed + " UNION ALL SELECT 1, -1"}, "target repeats keys"},
		{repairCase{name: "a key that repeats in a partition that matches", old: "id int, day int, v int: VALUES (1, 1, 5), (1, 2, 6)", new: "id int, day int, v int: VALUES (1, 1, 5), (1, 2, 5)",
			steps: `And the table is partitioned by "day"`}, "target repeats keys, so a statement could not tell their rows apart; reload the partition 2"},
		{repairCase{name: "computed", old: one, new: other, steps: `And the target column "v" is computed as "upper(v)"`}, "v is computed"},
		{repairCase{name: "a mapped part", old: one, new: "id int, s struct(v text): VALUES (1, ROW('b'))", steps: "And the columns are mapped:\n| source | target |\n| v | s.v |"}, "not compared whole"},
		{repairCase{name: "an ignored part", old: "id int, s struct(a int, b int): VALUES (1, (1, 1))", new: "id int, s struct(a int, b int): VALUES (1, (2, 2))", steps: `And the column "s.b" is ignored`}, "not compared whole"},
		{repairCase{name: "a masked change", old: one, new: other, steps: `And the column "v" is masked`}, "masked column v"},
		{repairCase{name: "a masked insert", old: two, new: one, steps: `And the column "v" is masked`}, "masked column v"},
		{repairCase{name: "a masked key", old: one, new: two, steps: `And the column "id" is masked`}, "masked column id"},
		{repairCase{name: "a masked filter", old: one, new: two, steps: "And the column \"v\" is masked\nAnd only rows where \"v <> 'secret'\""}, "tells of masked"},
		{repairCase{name: "many rows", old: many, new: manyOthers}, "more than 40,000"},
		{repairCase{name: "an estimate", old: many, new: manyOthers, steps: "And a sample is enough to explain a failure"}, "estimate"},
		{repairCase{name: "a query", old: one, new: other, steps: "Given the source table \"old\"\nAnd the target query:\n```\nSELECT * FROM new\n```"}, "not a table"},
		{repairCase{name: "a view", old: one, new: other + "; CREATE VIEW shown AS FROM new", steps: "Given the source table \"old\"\nAnd the target table \"shown\""}, "not a table"},
		{repairCase{name: "hashes", old: one, new: other, steps: "Then the row hashes match"}, "shows no values"},
		{repairCase{name: "an empty source", old: "id int, v text", new: one}, "would empty"},
		{repairCase{name: "an absent column", old: two, new: "id int: VALUES (1)"}, "lacks the column v"},
		{repairCase{name: "lost decimals", old: "id int, v numeric(9, 4): VALUES (1, 1.2349)", new: "id int, v numeric(9, 2): VALUES (1, 1.23)"}, "value of v cannot"},
		{repairCase{name: "an hour that occurs twice", old: "id int, v timestamptz: VALUES (1, '2025-10-26 02:30+02')", new: "id int, v timestamp", steps: rule("v", "with target times in Europe/Berlin")}, "value of v cannot"},
		{repairCase{name: "a row that the source's filter hides", old: two, new: one + ", (2, 'a')", steps: `And only rows where "v = 'a'"`}, "source has some of the keys"},
		{repairCase{name: "a row that the target's filter hides", old: one + ", (2, 'a')", new: two, steps: `And only rows where "v = 'a'"`}, "target has some of the keys"},
		{repairCase{name: "a filter that an insert cannot meet", old: two, new: "id int, v text, live boolean: VALUES (1, 'a', true)", steps: `And only target rows where "live"`}, "filtered by live"},
	} {
		t.Run(c.name, func(t *testing.T) {
			check, script := repairOf(t, db, db, c.setUp(db), featuretest.Tuned(assertions.Tuning{Buckets: 31}))
			if check.Status != findings.Failed || script != "" || !strings.Contains(strings.Join(check.Notes, "\n"), c.why) {
				t.Errorf("want a failure and no repair because of %q; got %s, %q\n%s", c.why, check.Status, check.Notes, script)
			}
		})
	}
}
