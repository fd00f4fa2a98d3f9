// Package clustertest holds the tests that the cluster engines share: the worked examples, and large tables.
package clustertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/awstest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/file" // the examples' own warehouses
)

// Home is an empty schema that takes one side's tables.
type Home struct {
	URL  string
	Exec func(ctx context.Context, statement string) error
}

// Example copies a worked example's files into tables and changes its parity.yaml alone.
// Each check must then find what it finds in the files. The test runs in an engine's folder.
func Example(t *testing.T, example string, source, target Home) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), example)
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "features", example))); err != nil {
		t.Fatal(err)
	}
	want := findingsOf(t, dir)
	source.move(t, filepath.Join(dir, "old"))
	target.move(t, filepath.Join(dir, "new"))
	settings := fmt.Sprintf("warehouses:\n  source: %q\n  target: %q\n", source.URL, target.URL)
	if err := os.WriteFile(filepath.Join(dir, "parity.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(want, findingsOf(t, dir)); difference != "" {
		t.Errorf("the findings differ (-files +engines):\n%s", difference)
	}
}

// findingsOf runs an example, in which just the scenarios tagged @caught fail.
func findingsOf(t *testing.T, dir string) (lines []string) {
	t.Helper()
	run, err := runner.Run(t.Context(), nil, runner.Options{Paths: []string{dir}})
	if err != nil || run.Count(findings.Passed) == 0 || run.Count(findings.Errored) > 0 {
		t.Errorf("%s %v", run.Summary(), err)
	}
	for _, scenario := range run.Scenarios {
		if (scenario.Status == findings.Passed) == slices.Contains(scenario.Tags, "@caught") || scenario.Status == findings.Errored {
			t.Error(report.Text{Verbose: true}.Scenario(scenario))
		}
		for _, check := range scenario.Checks {
			line := fmt.Sprintf("line %d: %s", check.Line, check.Status)
			if rows := check.Rows; rows != nil {
				line += fmt.Sprintf(", %d and %d rows, %d missing, %d extra, %d changed", rows.Source, rows.Target, rows.Missing, rows.Extra, rows.Changed)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// move makes a table of each CSV file in a folder, and removes the file.
func (h Home) move(t *testing.T, dir string) {
	t.Helper()
	warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: h.URL})
	if err != nil {
		t.Fatal(err)
	}
	defer warehouse.Close()
	embedded := awstest.Begin(t, warehouses.Config{URL: "duckdb:"})
	files, _ := filepath.Glob(filepath.Join(dir, "*.csv")) // fails only on a malformed pattern
	for _, file := range files {
		read := "SELECT * FROM read_csv(" + embedded.Dialect().Text(file)
		columns, err := embedded.Describe(t.Context(), read+")")
		if err != nil {
			t.Fatal(err)
		}
		rows, err := warehouses.ReadStrings(embedded.Query(t.Context(), read+", all_varchar = true)"))
		if err == nil {
			err = h.Exec(t.Context(), "CREATE TABLE "+strings.TrimSuffix(filepath.Base(file), ".csv")+" AS "+constants(warehouse.Dialect(), columns, rows))
		}
		if err == nil {
			err = os.Remove(file)
		}
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
	}
}

// constants writes a query of the rows. An empty cell is NULL.
func constants(d *warehouses.Dialect, columns []warehouses.Column, rows [][]string) string {
	selects := make([]string, len(rows))
	for r, row := range rows {
		items := make([]string, len(row))
		for c, cell := range row {
			if items[c] = d.Cast("NULL", columns[c].Type); cell != "" {
				items[c] = d.Constant(cell, columns[c].Type)
			}
			items[c] += " AS " + columns[c].Name
		}
		selects[r] = "SELECT " + strings.Join(items, ", ")
	}
	return "SELECT * FROM (" + strings.Join(selects, " UNION ALL ") + ") made"
}
