package assertions_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
)

// pair is the tables of one comparison, each on PostgreSQL or in a DuckDB file.
type pair struct {
	given   string
	configs map[string]warehouses.Config
	options []func(*runner.Options)
}

// store creates both sides' tables from queries that either engine runs. Sides
// on one server get a URL each, so that they count as two warehouses.
func store(t *testing.T, remote map[string]warehouses.Config, source, target string) pair {
	t.Helper()
	p := pair{configs: map[string]warehouses.Config{}}
	for side, query := range map[string]string{"source": source, "target": target} {
		table, path := "t_"+strings.ToLower(rand.Text()), filepath.Join(t.TempDir(), "stored.duckdb")
		driver, address, url := "duckdb", path, "duckdb:"+path
		if config, ok := remote[side]; ok {
			driver, address, url = "pgx", config.URL, config.URL+"&application_name="+side
			t.Cleanup(func() { execute(t, driver, address, "DROP TABLE "+table) })
		}
		execute(t, driver, address, "CREATE TABLE "+table+" AS "+query)
		p.configs[side] = warehouses.Config{URL: url}
		p.given += fmt.Sprintf("Given the %s table %q\n", side, table)
	}
	return p
}

func execute(t *testing.T, driver, address, statement string) {
	t.Helper()
	db, err := sql.Open(driver, address)
	if err == nil {
		defer func() { _ = db.Close() }()
		_, err = db.Exec(statement) //nolint:noctx // also runs after the test's context has ended
	}
	if err != nil {
		t.Fatal(err)
	}
}

// run holds the steps against their "# expect:" comments.
func (p pair) run(t *testing.T, steps string) report.Scenario {
	t.Helper()
	return featuretest.Run(t, "Feature: stored\nScenario: stored\n"+p.given+steps, p.configs, p.options...).Scenarios[0]
}

// with gives the pair under other options.
func (p pair) with(options ...func(*runner.Options)) pair {
	p.options = append(slices.Clone(p.options), options...)
	return p
}

// fetchesAtMost bounds the rows that a scenario fetched, on average, from each server. Two embedded
// sides fetch none, so their tests go by the stages instead.
func fetchesAtMost(t *testing.T, remote remotes, scenario report.Scenario, rows int64) {
	t.Helper()
	if servers := int64(len(remote)); servers > 0 && (scenario.Cost.RowsFetched == 0 || scenario.Cost.RowsFetched > servers*rows) {
		t.Errorf("fetched %d rows from %d servers, want some, and at most %d from each", scenario.Cost.RowsFetched, servers, rows)
	}
}

// takes holds the planner's choices against the starts of their names.
func takes(t *testing.T, scenario report.Scenario, stages ...string) {
	t.Helper()
	if !slices.EqualFunc(scenario.Stages, stages, strings.HasPrefix) {
		t.Errorf("the stages are %q, want %q", scenario.Stages, stages)
	}
}

func series(rows int, columns string) string {
	return fmt.Sprintf("SELECT %s FROM generate_series(1, %d) g (i)", columns, rows)
}
