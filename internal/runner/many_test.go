package runner_test

import (
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"go.uber.org/goleak"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/settings"
	"github.com/parity/parity/internal/testkit/suitetest"
	"github.com/parity/parity/warehouses"
	_ "github.com/parity/parity/warehouses/postgres"
)

const many = 200

// manyScenarios spreads scenarios over four files and every pair of warehouses, and counts
// those that need no server. Scenario n has n%3 changed rows, and every tenth has
// a check that the engine breaks off. A server's queries wait for its advisory lock 1.
func manyScenarios() (files fstest.MapFS, embedded int64) {
	const gate = ", pg_advisory_xact_lock_shared(1)"
	sides := []struct{ warehouse, gate string }{{"old", gate}, {"new", gate}, {"embedded", ""}}
	files = fstest.MapFS{}
	for n := range many {
		path := fmt.Sprintf("%d.feature", n%4)
		if files[path] == nil {
			files[path] = &fstest.MapFile{Data: []byte("Feature: many\n")}
		}
		source, target := sides[n%3], sides[n/3%3]
		if source.gate+target.gate == "" {
			embedded++
		}
		files[path].Data = fmt.Appendf(files[path].Data, `
	Scenario: %[1]d
		Given the source warehouse %[2]q
		And the target warehouse %[3]q
		And the source query:
			"""
			select n as id, %[1]d as amount, 'x' || n as note from generate_series(1, 50) g(n)%[4]s
			"""
		And the target query:
			"""
			select n as id, case when n <= %[1]d %% 3 then -1 else %[1]d end as amount, 'x' || n as note from generate_series(1, 50) g(n)%[5]s
			"""
		And the key "id"
		Then the rows match
		And no source row has "%[1]d %% 10 = 0 and cast(note as integer) = 0"
`, n, source.warehouse, target.warehouse, source.gate, target.gate)
	}
	return files, embedded
}

func TestManyScenarios(t *testing.T) {
	databases := map[string]*suitetest.Database{"old": suitetest.NewDatabase(t), "new": suitetest.NewDatabase(t)}
	limits := map[string]int{"old": 3, "new": 1}
	features, embedded := manyScenarios()
	options := runner.Options{FS: features, AtOnce: many, Warehouses: map[string]settings.Warehouse{
		"embedded": {Config: warehouses.Config{URL: "duckdb::memory:"}, Concurrency: many}}}
	for name, database := range databases {
		options.Warehouses[name] = settings.Warehouse{Config: warehouses.Config{URL: database.URL.String()}, Concurrency: int64(limits[name])}
		database.Ask("SELECT pg_advisory_lock(1)")
	}
	var reported atomic.Int64
	options.Finished = func(report.Scenario, int) { reported.Add(1) }
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	allocator := memory.NewCheckedAllocator(warehouses.Allocator)
	defer func(usual memory.Allocator) { warehouses.Allocator = usual }(warehouses.Allocator)
	warehouses.Allocator = allocator
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())

	finished := make(chan report.Run, 1)
	go func() {
		run, _ := runner.Run(t.Context(), nil, options) // it writes no file
		finished <- run
	}()
	// While the servers hold every query back, the other scenarios end and the sessions pile up to the limit.
	for reported.Load() < embedded {
		time.Sleep(10 * time.Millisecond)
	}
	sessions := 0
	for name, database := range databases {
		open, _ := strconv.Atoi(database.Clients("true"))
		if sessions += open; open > limits[name] {
			t.Errorf("%s has %d sessions under a limit of %d", name, open, limits[name])
		}
	}
	if sessions == 0 {
		t.Error("no session was waiting, so the limits were not tried")
	}
	for _, database := range databases {
		database.Ask("SELECT pg_advisory_unlock(1)")
	}

	wantOwnVerdicts(t, <-finished)
	for name, database := range databases {
		if !suitetest.Eventually(func() bool { return database.Clients("true") == "0" }) {
			t.Errorf("%s connections to %s are left", database.Clients("true"), name)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("scratch files are left: %v", left)
	}
	allocator.AssertSize(t, 0)
}

func wantOwnVerdicts(t *testing.T, run report.Run) {
	if len(run.Scenarios) != many {
		t.Fatalf("%d scenarios were reported: %+v", len(run.Scenarios), run.Scenarios)
	}
	for _, scenario := range run.Scenarios {
		n, _ := strconv.Atoi(scenario.Name)
		rows, second := scenario.Checks[0].Rows, scenario.Checks[1].Status
		if rows == nil || rows.Changed != int64(n%3) || rows.Missing+rows.Extra > 0 || (second == findings.Errored) != (n%10 == 0) {
			t.Error(report.Text{Verbose: true}.Scenario(scenario))
		}
	}
}
