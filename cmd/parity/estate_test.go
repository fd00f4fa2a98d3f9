package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity"
	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	snowflake "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/internal/testkit/suitetest"
)

var tablesPerSchema = flag.Int("tables-per-schema", 10, "the size of each of the four schemas in TestAnEstateFromTwoURLs")

// target is a warehouse that a test can fill.
type target struct {
	url  string
	load func(statements string)
}

func postgresTarget(t *testing.T) target {
	database := suitetest.NewDatabase(t)
	return target{database.URL.String(), func(statements string) { database.Ask(statements) }}
}

func duckDBTarget(t *testing.T) target {
	path := filepath.Join(t.TempDir(), "loaded.duckdb")
	return target{"duckdb:" + path, func(statements string) {
		db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false&autoload_known_extensions=false")
		if err == nil {
			_, err = db.Exec(statements)
			err = errors.Join(err, db.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
	}}
}

func snowflakeTarget(t *testing.T) target {
	server := snowflake.Start(t)
	return target{server.URL(), func(statements string) {
		if err := server.ExecDuckDB(t.Context(), strings.ToUpper(statements)); err != nil {
			t.Fatal(err)
		}
	}}
}

const estateRows = "SELECT n, CAST(n * 1.25 AS decimal(10, 2)), CAST(DATE '2026-01-01' + CAST(n AS integer) AS date)%s FROM generate_series(1, 50) g(n);\n"

func loadedTable(schema string, n int) string {
	return fmt.Sprintf("CREATE TABLE raw_%s.stg_order_line%d (line_id bigint, unit_price decimal(10, 2), placed_on date, _load_id integer);\n"+
		"INSERT INTO raw_%[1]s.stg_order_line%[2]d "+estateRows, schema, n, ", 7")
}

// estateSQL makes four schemas with CamelCase names, and a copy as a loader leaves it, without one table.
func estateSQL() (source, loaded string) {
	for schema, snake := range map[string]string{"Sales": "sales", "HumanResources": "human_resources", "Stock": "stock", "Billing": "billing"} {
		source, loaded = source+fmt.Sprintf("CREATE SCHEMA %q;\n", schema), loaded+"CREATE SCHEMA raw_"+snake+";\n"
		for n := range *tablesPerSchema {
			source += fmt.Sprintf(`CREATE TABLE %q."OrderLine%d" ("LineId" bigint PRIMARY KEY, "UnitPrice" decimal(10, 2), "PlacedOn" date);`+
				`INSERT INTO %[1]q."OrderLine%[2]d" `+estateRows, schema, n, "")
			if schema != "Stock" || n != 3 {
				loaded += loadedTable(snake, n)
			}
		}
	}
	return source, loaded
}

// TestGeneratedSuite is the test that parity init writes, for TestAnEstateFromTwoURLs to start.
func TestGeneratedSuite(t *testing.T) {
	if _, err := os.Stat("features/conventions.feature"); err != nil {
		t.Skip("this folder has no suite")
	}
	parity.Run(t)
}

func TestAnEstateFromTwoURLs(t *testing.T) {
	for name, start := range map[string]func(*testing.T) target{"PostgreSQL": postgresTarget, "DuckDB": duckDBTarget, "the Snowflake stand-in": snowflakeTarget, "the same database": nil} {
		t.Run(name, func(t *testing.T) {
			source := postgresTarget(t)
			loaded := source
			if start != nil {
				loaded = start(t)
			}
			sourceSQL, loadedSQL := estateSQL()
			source.load(sourceSQL)
			loaded.load(loadedSQL + "UPDATE raw_sales.stg_order_line2 SET unit_price = 0.5 WHERE line_id = 7")
			t.Setenv("PARITY_SOURCE", source.url)
			t.Setenv("PARITY_TARGET", loaded.url)
			t.Setenv("PARITY_FLAGS", "--json report.json")
			dir, total := t.TempDir(), 4**tablesPerSchema
			command := []string{"parity", "run", "--json", "report.json"}
			goTest := []string{os.Args[0], "-test.run", "^TestGeneratedSuite$"}

			runIn(t, dir, 0, "parity", "init")
			for _, run := range [][]string{command, goTest} {
				expectRun(t, dir, run, report.TableCount{Checked: total - 1, Total: total, FromCatalog: true},
					fmt.Sprintf("every table is accounted for: the target lacks 1 of the source's %d tables: Stock.OrderLine3", total),
					"Sales.OrderLine2 matches its source: 1 changed (50 rows in the source, 50 in the target)")
			}

			loaded.load(loadedTable("stock", 3) + "UPDATE raw_sales.stg_order_line2 SET unit_price = 8.75 WHERE line_id = 7")
			expectRun(t, dir, goTest, report.TableCount{Checked: total, Total: total, FromCatalog: true})

			source.load(`CREATE SCHEMA "Returns"; CREATE TABLE "Returns"."Reason" AS SELECT 1 AS "ReasonId"`)
			expectRun(t, dir, command, report.TableCount{Checked: total, Total: total + 1, FromCatalog: true},
				fmt.Sprintf("every table is accounted for: the target lacks 1 of the source's %d tables: Returns.Reason", total+1))
		})
	}
}

func runIn(t *testing.T, dir string, status int, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), arguments[0], arguments[1:]...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("%s: got %v, want the status %d\n%.5000s", arguments, err, status, output)
	}
	return string(output)
}

// expectRun wants these failures and no others, a short output, and both warehouses in the evidence.
func expectRun(t *testing.T, dir string, arguments []string, tables report.TableCount, failures ...string) {
	t.Helper()
	output := runIn(t, dir, min(len(failures), 1), arguments...)
	var run report.Run
	text, err := os.ReadFile(filepath.Join(dir, "report.json"))
	if err = errors.Join(err, json.Unmarshal(text, &run)); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, scenario := range run.Scenarios {
		if scenario.Status != findings.Passed {
			got = append(got, scenario.Name+": "+scenario.Headline())
		}
	}
	if difference := cmp.Diff(failures, got); difference != "" || run.Evidence.Tables != tables || strings.Count(output, "\n") > 80 {
		t.Errorf("%s\n%s\n%s", difference, run.Evidence.Tables, output)
	}
	anonymous := func(w report.Warehouse) bool { return w.Version == "" || w.Database == "" }
	if len(run.Evidence.Warehouses) != 2 || slices.ContainsFunc(run.Evidence.Warehouses, anonymous) {
		t.Errorf("the warehouses are %+v", run.Evidence.Warehouses)
	}
}
