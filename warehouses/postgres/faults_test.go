package postgres_test

import (
	"context"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/parity/parity/internal/report"
	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/internal/testkit/featuretest"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/faulttest"
)

const (
	orders = "CREATE TABLE orders AS SELECT n AS id, n AS amount FROM generate_series(1, 10000) n"
	// planted compares the orders with a copy that lacks one row and has every tenth amount changed.
	planted = `
		Given the source table "orders"
		And the target query:
			"""
			SELECT n AS id, n + CAST(n % 10 = 0 AS INTEGER) AS amount FROM range(2, 10001) t (n)
			"""
		And the key "id"
		`
	exactCounts = planted + "# expect: failed source=10000 target=9999 missing=1 extra=0 changed=1000\nThen the rows match\n"
	// midway is a number of bytes that ends among the rows of a fingerprint, and of a fetch.
	midway = 15_000
)

func TestFaultsDuringARun(t *testing.T) {
	faulttest.Run(t, func(t *testing.T) faulttest.Server {
		s := newServer(t, orders)
		address, err := url.Parse(s.config.URL)
		must(t, err)
		password, _ := address.User.Password()
		var admin sync.Mutex
		counter := func(query string) func() int {
			return func() int {
				admin.Lock()
				defer admin.Unlock()
				count, err := strconv.Atoi(s.ask(query))
				must(t, err)
				return count
			}
		}
		return faulttest.Server{Config: s.config, Address: address.Host, Secret: password, Midway: midway,
			Exec: func(ctx context.Context, statement string) error { return s.admin.Exec(ctx, statement).Close() },
			Busy: counter("SELECT COUNT(*)" + others), Staged: counter(stagedTables)}
	})
}

func (s *server) run(source warehouses.Config, steps string) report.Run {
	s.t.Helper()
	return featuretest.Run(s.t, "Feature: f\nScenario: s\n"+steps, map[string]warehouses.Config{"source": source})
}

// duringFingerprint gives settings with which statements run aside, once, while a fingerprint is arriving.
func (s *server) duringFingerprint(statements string) warehouses.Config {
	config, proxy := s.through(faultproxy.Fault{Request: " GROUP BY ", After: midway, Times: 1, Action: faultproxy.Pass,
		Do: func() { s.aside(statements) }})
	s.t.Cleanup(func() { wantEqual(s.t, proxy.Struck(), 1) })
	return config
}

func TestRunSurvivesAnEndedBackend(t *testing.T) {
	s := newServer(t, orders)
	s.run(s.duringFingerprint("SELECT pg_terminate_backend(pid, 10000)"+others), exactCounts+"# expect: passed\nAnd the maximum of \"id\" matches")
}

func TestRunSeesOneViewOfATableThatIsWrittenTo(t *testing.T) {
	s := newServer(t, orders)
	s.run(s.duringFingerprint("UPDATE orders SET amount = amount + 1 WHERE id % 10 = 0; DELETE FROM orders WHERE id = 1"),
		exactCounts+"# expect: failed says=50005000\nAnd the sum of \"amount\" matches")
	s.run(s.config, planted+"# expect: passed\nThen the rows match")
}

func TestRunWaitsForAFreeConnection(t *testing.T) {
	s := newServer(t, orders)
	s.exec("CREATE ROLE " + s.name + " LOGIN PASSWORD 'hunter2' CONNECTION LIMIT 0; GRANT SELECT ON orders TO " + s.name)
	// The first sign-in is refused. The limit is lifted as the second starts.
	var signIns atomic.Int64
	config, _ := s.through(faultproxy.Fault{Action: faultproxy.Pass, Do: func() {
		if signIns.Add(1) == 2 {
			s.aside("ALTER ROLE " + s.name + " CONNECTION LIMIT -1")
		}
	}})
	s.config = config
	s.run(s.edit(func(u *url.URL) { u.User = url.UserPassword(s.name, "hunter2") }), exactCounts)
}

func TestNoFunctionChangesATable(t *testing.T) {
	s := newServer(t, orders+"; CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING id'")
	s.run(s.config, `
		Given the source query:
			"""
			SELECT wipe() AS id
			"""
		# expect: error says=read-only
		Then the source has 1 row
	Scenario: in a filter
		Given the source table "orders"
		And only rows where "wipe() > 0"
		# expect: error says=read-only
		Then the source has 1 row`)
	wantEqual(t, s.ask("SELECT COUNT(*) FROM orders"), "10000")
}
