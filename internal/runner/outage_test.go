package runner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/parity/parity/internal/findings"
	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/runner"
	"github.com/parity/parity/internal/testkit/suitetest"
	"github.com/parity/parity/warehouses"
)

// unreliable is the embedded engine, behind a sign-in that a test can fail or hold up.
type unreliable struct {
	warehouses.Warehouse
	signIn func() error
}

func (u unreliable) Close() error { return nil }

func (u unreliable) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	if err := u.signIn(); err != nil {
		return nil, err
	}
	return u.Warehouse.Begin(ctx, purpose)
}

// runBehind runs three scenarios in turn on a fake clock, and gives the time that they took and the reminders.
func runBehind(t *testing.T, signIn func(elapsed time.Duration) error) (run report.Run, took time.Duration, reminders []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		warehouses.Register(warehouses.Engine{Schemes: []string{"unreliable"}, Open: func(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
			return unreliable{config.Embedded, func() error { return signIn(time.Since(started)) }}, nil
		}})
		const scenario = "\nScenario: orders\nGiven the source query:\n\"\"\"\nselect 1 as id\n\"\"\"\nThen the source has 1 row"
		var mutex sync.Mutex
		var err error
		run, err = runner.Run(t.Context(), nil, runner.Options{AtOnce: 1, URLs: map[string]string{"source": "unreliable:"},
			FS: fstest.MapFS{"a.feature": {Data: []byte("Feature: f" + strings.Repeat(scenario, 3))}},
			Waiting: func(line string) {
				mutex.Lock()
				defer mutex.Unlock()
				reminders = append(reminders, line)
			}})
		if err != nil {
			t.Fatal(err)
		}
		took = time.Since(started)
	})
	return run, took, reminders
}

var errRefused = fmt.Errorf("%w: %w", warehouses.ErrTransient, syscall.ECONNREFUSED)

func TestRetriesOutlastAnOutageOfAMinute(t *testing.T) {
	var signIns atomic.Int64
	run, _, reminders := runBehind(t, func(elapsed time.Duration) error {
		if signIns.Add(1) > 1 && elapsed < 65*time.Second {
			return errRefused
		}
		return nil
	})
	if run.Count(findings.Passed) != 3 || len(reminders) != 2 || !strings.Contains(reminders[1], "waiting for another try, after: ") {
		t.Errorf("got the reminders %q and\n%s", reminders, report.Text{}.Closing(run))
	}
}

func TestALastingFaultIsWaitedForOnce(t *testing.T) {
	for fault, want := range map[error]time.Duration{
		fmt.Errorf("%w: starting up", warehouses.ErrTransient): 90 * time.Second,
		errRefused:                   3 * time.Second, // nothing ever listened there
		errors.New("wrong password"): 0,
	} {
		if run, took, _ := runBehind(t, func(time.Duration) error { return fault }); run.Count(findings.Errored) != 3 || took < want || took > min(2*want, want+7*time.Second) {
			t.Errorf("%v: after %s, want %s:\n%s", fault, took, want, report.Text{}.Closing(run))
		}
	}
}

func TestTheSideBehindALockIsNamed(t *testing.T) {
	database := suitetest.NewDatabase(t)
	database.Ask("SELECT pg_advisory_lock(1)")
	const want = "is waiting for the source, the query at line 3 in the source warehouse (postgres), to answer `the rows match` at line 10"
	options := runner.Options{URLs: map[string]string{"source": database.URL.String()}, RemindEvery: 20 * time.Millisecond}
	options.Waiting = func(line string) {
		if strings.HasSuffix(line, want) {
			database.Ask("SELECT pg_advisory_unlock_all()")
		}
	}
	got, text := outcomeOf(t, options, `Given the source query:
		"""
		select 1 as id from pg_advisory_xact_lock_shared(1)
		"""
		And the target rows:
		| id |
		| 1  |
		Then the rows match`)
	if got != "passed: passed" {
		t.Errorf("no reminder named the source:\n%s", text)
	}
}

func TestAWaitIsNamedEveryThirtySeconds(t *testing.T) {
	_, _, reminders := runBehind(t, func(elapsed time.Duration) error {
		time.Sleep(70*time.Second - elapsed)
		return nil
	})
	want := []string{
		`after 30s, the scenario "orders" is waiting for a connection to the source's warehouse (unreliable)`,
		`after 1m0s, the scenario "orders" is waiting for a connection to the source's warehouse (unreliable)`,
	}
	if !slices.Equal(reminders, want) {
		t.Errorf("got %q", reminders)
	}
}
