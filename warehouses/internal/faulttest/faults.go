package faulttest

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/parity/parity/internal/testkit/faultproxy"
)

const (
	// planted compares the orders with a copy that lacks one row and has every tenth amount changed.
	planted = `
		Given the source query:
			"""
			SELECT n AS id, n + CAST(n % 10 = 0 AS INTEGER) AS amount FROM range(2, 10001) t (n)
			"""
		And the target table "orders"
		And the key "id"
		`
	inTarget    = "And the comparison runs in the target warehouse\n"
	exactCounts = "# expect: failed source=9999 target=10000 missing=0 extra=1 changed=1000\nThen the rows match\n"
	unharmed    = `
	Scenario: another
		Given the target table "orders"
		# expect: passed
		Then the target has 10000 rows
		# expect: passed
		And no target row has "id <> amount"`
)

func failsWith(words string) string { return "# expect: error " + words + "\nThen the rows match\n" }

// stages are texts of the query that sums the fingerprints, and of the one that fetches rows.
var stages = map[string]string{"fingerprint": " GROUP BY ", "fetch": ") IN ("}

func oneCut(s subject, fault faultproxy.Fault) {
	fault.Times = 1
	s, proxy := s.through(fault)
	s.run(s.t.Context(), planted+exactCounts)
	s.want("cuts", proxy.Struck(), 1)
}

func restart(s subject, fault faultproxy.Fault) {
	fault.Action = faultproxy.Restart
	oneCut(s, fault)
}

func lastingCut(s subject, fault faultproxy.Fault) {
	s, proxy := s.through(fault)
	s.want("exit status", s.run(s.t.Context(), planted+failsWith("says=temporary_failure")+unharmed).ExitStatus(), 2)
	if tries := proxy.Struck(); tries < 2 || tries > 15 {
		s.t.Errorf("the query was tried %d times, want a few", tries)
	}
}

func stall(s subject, fault faultproxy.Fault) {
	fault.Action, s.Config.Timeout = faultproxy.Stall, 3*time.Second
	s, _ = s.through(fault)
	s.want("exit status", s.run(s.t.Context(), planted+failsWith("says=timeout_of_3s")).ExitStatus(), 2)
}

// interrupting stalls a reply, and then ends the context that it returns.
func (s subject) interrupting(fault faultproxy.Fault) (subject, context.Context) {
	ctx, cancel := context.WithCancelCause(s.t.Context())
	before := fault.Do
	fault.Action, fault.Do = faultproxy.Stall, func() {
		if before != nil {
			before()
		}
		cancel(errors.New("interrupted"))
	}
	s, _ = s.through(fault)
	return s, ctx
}

func interrupt(s subject, fault faultproxy.Fault) {
	s, ctx := s.interrupting(fault)
	s.want("exit status", s.run(ctx, planted+failsWith("says=interrupted")).ExitStatus(), 2)
}

// write allows the counts of the table as it was or as it became, and never a blend of the two.
func write(s subject, fault faultproxy.Fault) {
	const before, after = 1, 10_001 // extra rows
	fault.Action, fault.Times, fault.Do = faultproxy.Pass, 1, func() {
		if err := s.Exec(s.t.Context(), "INSERT INTO orders SELECT id + 10000, amount FROM orders"); err != nil {
			s.t.Error(err)
		}
	}
	written, proxy := s.through(fault)
	found := written.run(s.t.Context(), planted+"Then the rows match").Scenarios[0].Checks[0]
	s.want("writes", proxy.Struck(), 1)
	whole := found.Rows != nil && found.Rows.Changed == 1000 && (found.Rows.Extra == before || found.Rows.Extra == after)
	if !whole && !strings.Contains(found.Message, "changed while they were being compared") {
		s.t.Errorf("the check found: %s", found.Message)
	}
}

// afterStaging is a fault of the first query on the staged table. The test fails unless it strikes while that table is there.
func (s subject) afterStaging() faultproxy.Fault {
	if s.Config.Scratch == "" {
		s.t.Skip("Parity does not write to this engine")
	}
	var seen atomic.Bool
	s.t.Cleanup(func() {
		if !seen.Load() {
			s.t.Error("no table was staged")
		}
	})
	return faultproxy.Fault{Request: stages["fingerprint"], After: s.Midway, Do: func() { seen.CompareAndSwap(false, s.Staged() > 0) }}
}

func stagedAndCutOnce(s subject) {
	fault := s.afterStaging()
	fault.Times = 1
	s, _ = s.through(fault)
	s.run(s.t.Context(), planted+inTarget+exactCounts)
}

func stagedAndCutForGood(s subject) {
	s, _ = s.through(s.afterStaging())
	s.run(s.t.Context(), planted+inTarget+failsWith("says=temporary_failure"))
}

func stagedAndInterrupted(s subject) {
	s, ctx := s.interrupting(s.afterStaging())
	s.run(ctx, planted+inTarget+failsWith("says=interrupted"))
}

func readOnly(s subject) {
	const refused = "\n# expect: error\nThen the target has 10000 rows\nScenario: s\n"
	var steps strings.Builder
	for _, query := range []string{
		"DELETE FROM orders WHERE true",
		"SELECT 1 AS id; COMMIT; DELETE FROM orders WHERE true",
		"WITH gone AS (UPDATE orders SET id = 0 WHERE true RETURNING *) SELECT * FROM gone",
		"SELECT * FROM orders) a; DROP TABLE orders; SELECT * FROM (SELECT 1",
		`SELECT '\'' AS a) a; DROP TABLE orders; --`,
	} {
		steps.WriteString("Given the target query:\n\"\"\"\n" + query + "\n\"\"\"" + refused)
	}
	for _, filter := range []string{"id < 0) OR (true", "true); DELETE FROM orders WHERE true; --", "true /* open", "id > 0 OR '", "(true -- )"} {
		steps.WriteString("Given the target table \"orders\"\nAnd only rows where \"" + filter + "\"" + refused)
	}
	s.run(s.t.Context(), steps.String()+`Given the target table "orders; DROP TABLE orders"`+"\n# expect: error\nThen the target has 10000 rows")
	s.run(s.t.Context(), planted+exactCounts)
}

func wrongSecret(s subject) {
	const wrong = "hunter2-wrong"
	s.Config.URL, s.Secret = strings.Replace(s.Config.URL, s.Secret, wrong, 1), wrong
	s.want("exit status", s.run(s.t.Context(), planted+failsWith("says=connecting_to_the_warehouse never=temporary")).ExitStatus(), 2)
}
