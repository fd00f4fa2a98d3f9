package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
)

const (
	numbers = "CREATE TABLE numbers AS SELECT generate_series(1, 1000) AS n"
	endless = "SELECT generate_series(1, 1000000000000) AS endless"
	asleep  = "SELECT pg_sleep(600)"
)

// through gives settings that reach the server through a faulty proxy.
func (s *server) through(fault faultproxy.Fault) (config warehouses.Config, proxy *faultproxy.Proxy) {
	return s.edit(func(u *url.URL) {
		proxy = faultproxy.Start(s.t, u.Host, fault)
		u.Host = proxy.Address
	}), proxy
}

func wantTransient(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got the error %v, want a temporary failure", err)
	}
}

func TestSnapshotOutlivesWritesFailuresAndCancellations(t *testing.T) {
	s := newServer(t, numbers)
	session := s.begin()
	s.exec("DELETE FROM numbers WHERE n > 10")
	unchanged := func() {
		t.Helper()
		wantEqual(t, read(t, session, "SELECT COUNT(*), current_setting('TimeZone') FROM numbers"), [][]string{{"1000", "UTC"}})
	}
	unchanged()
	for _, failing := range []string{"SELEKT", "SELECT 1 / (n - 900) FROM numbers", "SELECT '\x00'"} {
		_, err := warehouses.ReadStrings(session.Query(t.Context(), failing))
		if err == nil || errors.Is(err, warehouses.ErrTransient) {
			t.Errorf("%q gives the error %v, want a lasting one", failing, err)
		}
		unchanged()
	}

	rows, err := session.Query(t.Context(), endless)
	must(t, err)
	if !rows.Next() {
		t.Fatal(rows.Err())
	}
	rows.Release()
	unchanged()

	ctx, cancel := context.WithCancelCause(t.Context())
	cause, failed := errors.New("enough"), make(chan error)
	go func() { _, err := session.Query(ctx, asleep); failed <- err }()
	s.await("COUNT(*) = 1" + others + " AND wait_event = 'PgSleep'")
	cancel(cause)
	if err := <-failed; !errors.Is(err, cause) {
		t.Errorf("cancelling gives %v", err)
	}
	wantEqual(t, s.ask("SELECT COUNT(*)"+others+" AND state = 'active'"), "0")
	unchanged()

	// TRUNCATE would empty the table even for the snapshot.
	wantError(t, s.admin.Exec(t.Context(), "SET lock_timeout = 1; TRUNCATE numbers").Close(), "lock timeout")
}

func TestSessionCannotWrite(t *testing.T) {
	s := newServer(t, numbers+`; CREATE SEQUENCE counter;
		CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM numbers RETURNING n'`)
	session := s.begin()
	for _, statement := range []string{
		"DELETE FROM numbers", "DELETE FROM numbers RETURNING n", "SELECT wipe()", "SELECT nextval('counter')",
		"WITH gone AS (DELETE FROM numbers RETURNING n) SELECT * FROM gone", "SELECT * INTO copied FROM numbers",
		"COMMIT", "SELECT 1; COMMIT; DELETE FROM numbers", "SELECT set_config('transaction_read_only', 'off', true), wipe()",
	} {
		if _, err := warehouses.ReadStrings(session.Query(t.Context(), statement)); err == nil {
			t.Errorf("%s ran", statement)
		}
	}
	must(t, session.Close())
	wantEqual(t, s.ask("SELECT (COUNT(*), nextval('counter'), to_regclass('copied')) FROM numbers"), "(1000,1,)")
}

func TestFingerprintRunsInParallelWorkersWithoutSorting(t *testing.T) {
	s, d := newServer(t, "CREATE TABLE wide (a bigint, b numeric(9,2), c numeric, d text, e date, f timestamptz, g float8, h jsonb, i char(2)[], j money)"), dialect(t)
	s.config.URL += "&parallel_setup_cost=0&min_parallel_table_scan_size=0&work_mem=64kB"
	s.exec("INSERT INTO wide (a) SELECT generate_series(1, 10000); ANALYZE wide")
	session := s.begin()
	wide, err := table(t, session, "wide")
	must(t, err)
	var values []warehouses.Expr
	var texts []string
	for _, column := range wide.Columns {
		e := warehouses.Expr{SQL: column.Name, Type: column.Type}
		values, texts = append(values, e), append(texts, d.Print(e))
	}
	plan := fmt.Sprint(read(t, session, "EXPLAIN ANALYZE SELECT a % 7, SUM("+d.NativeHash(values)+"), SUM("+d.Digest.Of(d.Concat(texts...))+") FROM wide GROUP BY 1"))
	if !strings.Contains(plan, "Partial HashAggregate") || !strings.Contains(plan, "Workers Launched") {
		t.Errorf("the plan is not parallel: %s", plan)
	}
}

func TestSessionNamesItselfAndPassesOnTheTimeout(t *testing.T) {
	s := newServer(t, "")
	s.config.Timeout = time.Minute
	wantEqual(t, read(t, s.begin(), "SELECT current_setting('application_name'), current_setting('statement_timeout'), current_setting('jit')"),
		[][]string{{`parity it's a \ test`, "61s", "off"}})
}

func TestCutConnectionNeverGivesAShortResult(t *testing.T) {
	s := newServer(t, numbers)
	const query = "SELECT n AS cut FROM numbers"
	// Rows take 15 bytes each. These offsets fall at every place in one, and after the last.
	for _, first := range []int{0, 7000, 15050} {
		for after := first; after < first+15; after++ {
			config, _ := s.through(faultproxy.Fault{Request: "AS cut", After: after})
			session := begin(t, config)
			_, err := warehouses.ReadStrings(session.Query(t.Context(), query))
			wantTransient(t, err)
			_, err = session.Query(t.Context(), "SELECT 1")
			wantTransient(t, err)
		}
	}
	s.await("COUNT(*) = 0" + others)
}

func TestEndedBackendIsATemporaryFailure(t *testing.T) {
	s := newServer(t, "")
	rows, err := s.begin().Query(t.Context(), endless)
	must(t, err)
	defer rows.Release()
	s.exec("SELECT pg_terminate_backend(pid)" + others)
	for rows.Next() {
		continue
	}
	wantTransient(t, rows.Err())
}

func TestStallEndsWithTheContextAndLeavesNoQuery(t *testing.T) {
	s := newServer(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	config, _ := s.through(faultproxy.Fault{Request: "AS endless", After: 5000, Action: faultproxy.Stall, Do: cancel})
	session := begin(t, config)
	if _, err := warehouses.ReadStrings(session.Query(ctx, endless)); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want the cancellation", err)
	}
	must(t, session.Close())
	s.await("COUNT(*) = 0" + others)
}

func TestFailedSignInSaysWhy(t *testing.T) {
	s := newServer(t, "")
	silent, _ := s.through(faultproxy.Fault{Action: faultproxy.Stall})
	silent.URL += "&connect_timeout=1"
	abrupt, _ := s.through(faultproxy.Fault{})
	for _, c := range []struct {
		config    warehouses.Config
		want      string
		transient bool
	}{
		{s.edit(func(u *url.URL) { u.User = url.UserPassword("postgres", "hunter2") }), "password authentication failed", false},
		{s.edit(func(u *url.URL) { u.Path = "absent" }), `database "absent" does not exist`, false},
		{s.edit(func(u *url.URL) { u.RawQuery = "sslmode=verify-full" }), "TLS", false},
		{s.edit(func(u *url.URL) { u.Host, u.RawQuery = faultproxy.Untrusted(t), "sslmode=verify-full" }), "certificate", false},
		{silent, "no answer within 1s", true},
		{abrupt, "the connection to 127.0.0.1", true},
	} {
		_, err := open(t, c.config).Begin(t.Context(), warehouses.Purpose{})
		wantError(t, err, c.want)
		if errors.Is(err, warehouses.ErrTransient) != c.transient || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v is of the wrong class, or holds the password", err)
		}
	}
}

func TestBadURLIsNeverQuoted(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://u:hunter2/x@127.0.0.1/db":                 "not of the form",
		"postgresql://u:hunter2%zz@127.0.0.1/db":              "not of the form",
		"postgres:hunter2":                                    "not of the form",
		"postgres://u:hunter2@127.0.0.1/db?sslmode=sometimes": "sslmode is invalid",
	} {
		_, err := warehouses.Open(t.Context(), warehouses.Config{URL: address})
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v holds the password", err)
		}
	}
}
