package snowflake

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/faultproxy"
	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/faulttest"
)

func TestFaultsDuringARun(t *testing.T) {
	faulttest.Run(t, func(t *testing.T) faulttest.Server {
		server := start(t, "CREATE TABLE orders AS SELECT n AS id, n AS amount FROM (SELECT SEQ8()::INT + 1 AS n FROM TABLE(GENERATOR(ROWCOUNT => 10000)))")
		return faulttest.Server{Config: warehouses.Config{URL: server.URL(), Scratch: "SCRATCH"}, Address: server.Address(), Secret: standin.Password,
			Midway: 2000, Exec: server.Exec,
			Busy:   func() int { return server.Activity().Sessions + server.Activity().Running },
			Staged: func() int { return len(server.Tables(t, "SCRATCH")) }}
	})
}

func TestAPassingFaultRepeatsNoRow(t *testing.T) {
	for name, fault := range map[string]standin.Fault{
		"429": standin.Throttled, "503": standin.Unavailable, "cut answer": standin.AnswerCut, "expired token": standin.TokenExpired,
		"cut chunk": standin.ChunkCut, "short chunk": standin.ChunkShort, "refused chunk": standin.ChunkForbidden,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			server.Behave(standin.Behaviour{ChunkRows: 100})
			s := begin(t, server)
			server.Inject(fault, 1)
			readsThousandRows(t, s)
			same(t, len(server.Activity().Statements), 1)
		})
	}
}

func TestALastingFaultIsAnError(t *testing.T) {
	countBuffers(t)
	for name, c := range map[string]struct {
		fault     standin.Fault
		behaviour standin.Behaviour
		message   string
	}{
		"429":                  {standin.Throttled, standin.Behaviour{}, "429"},
		"cut answer":           {standin.AnswerCut, standin.Behaviour{}, "unexpected EOF"},
		"session gone":         {standin.SessionGone, standin.Behaviour{}, "390111"},
		"cut chunk":            {standin.ChunkCut, standin.Behaviour{ChunkRows: 100}, "did not arrive whole"},
		"cut JSON chunk":       {standin.ChunkCut, standin.Behaviour{ChunkRows: 100, JSON: true}, "did not arrive whole"},
		"short chunk":          {standin.ChunkShort, standin.Behaviour{ChunkRows: 100}, "announced 100 rows and sent 99"},
		"short JSON chunk":     {standin.ChunkShort, standin.Behaviour{ChunkRows: 100, JSON: true}, "announced 100 rows and sent 99"},
		"refused chunk":        {standin.ChunkForbidden, standin.Behaviour{ChunkRows: 100}, "refused"},
		"unlisted chunk":       {standin.ChunkUnlisted, standin.Behaviour{ChunkRows: 100}, "announced 100 rows and sent 10"},
		"unlisted, none first": {standin.ChunkUnlisted, standin.Behaviour{ChunkRows: 9}, "announced 1000 rows and sent 999"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			server.Behave(c.behaviour)
			warehouse := openAccount(t, warehouses.Config{URL: server.URL() + "&requestTimeout=1"})
			failing, err := warehouse.Begin(t.Context(), warehouses.Purpose{})
			check(t, err)
			server.Inject(c.fault, standin.Always)
			_, err = warehouses.ReadStrings(failing.Query(t.Context(), thousandRows))
			failsWith(t, err, c.message)
			same(t, errors.Is(err, warehouses.ErrTransient), true)

			server.Inject(c.fault, 0)
			check(t, failing.Close())
			same(t, server.Activity().Sessions, 0)
			fresh, err := warehouse.Begin(t.Context(), warehouses.Purpose{})
			check(t, err)
			readsThousandRows(t, fresh.(*session))
			check(t, fresh.Close())
		})
	}
}

func TestAnErrorOfSQLIsNotTransient(t *testing.T) {
	s := begin(t, start(t))
	_, err := s.Query(t.Context(), "SELECT nothing")
	same(t, err != nil && !errors.Is(err, warehouses.ErrTransient), true)
	readsThousandRows(t, s)
}

func TestCancellingAbortsTheStatement(t *testing.T) {
	server := start(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	interrupted := errors.New("interrupted")
	server.Behave(standin.Behaviour{Before: func(string) { cancel(interrupted) }})
	s := begin(t, server)
	_, err := s.Query(ctx, "SELECT SYSTEM$WAIT(600)")
	same(t, errors.Is(err, interrupted), true)
	same(t, []int{server.Activity().Aborts, server.Activity().Running}, []int{1, 0})
	readsThousandRows(t, s)
}

// The driver aborts a statement only when its context ends.
func TestAStatementThatIsLostSightOfDoesNotRunOn(t *testing.T) {
	server := start(t)
	server.Inject(standin.PollCut, 1)
	s := begin(t, server)
	_, err := s.Query(t.Context(), "SELECT SYSTEM$WAIT(600)")
	same(t, errors.Is(err, warehouses.ErrTransient), true)
	check(t, s.Close())
	same(t, server.Activity().Running, 0)
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	t.Parallel()
	config := warehouses.Config{URL: "snowflake://reader:hunter2@" + faultproxy.Untrusted(t) + "?account=standin&loginTimeout=1"}
	_, err := openAccount(t, config).Begin(t.Context(), warehouses.Purpose{})
	failsWith(t, err, "certificate")
	same(t, errors.Is(err, warehouses.ErrTransient), false)
}

func TestAStalledDownloadEnds(t *testing.T) {
	countBuffers(t)
	server := start(t)
	server.Behave(standin.Behaviour{ChunkRows: 100})
	server.Inject(standin.ChunkStalled, standin.Always)

	ctx, cancel := context.WithCancel(t.Context())
	rows, err := begin(t, server).Query(ctx, thousandRows)
	time.AfterFunc(50*time.Millisecond, cancel)
	_, err = warehouses.ReadStrings(rows, err)
	same(t, errors.Is(err, context.Canceled), true)

	impatient := beginWith(t, warehouses.Config{URL: server.URL() + "&clientTimeout=1&requestTimeout=1"})
	_, err = warehouses.ReadStrings(impatient.Query(t.Context(), thousandRows))
	if !errors.Is(err, warehouses.ErrTransient) || strings.Contains(err.Error(), "signature") {
		t.Errorf("got %v, want a transient error without the link's signature", err)
	}
}

func TestTheServerEndsAStatementThatOutlastsTheTimeout(t *testing.T) {
	t.Parallel()
	s := beginWith(t, warehouses.Config{URL: start(t).URL(), Timeout: time.Millisecond})
	_, err := s.Query(t.Context(), "SELECT SYSTEM$WAIT(600)")
	failsWith(t, err, "timeout of 2 second(s)")
}

func TestASessionSendsNothingThatWrites(t *testing.T) {
	server := start(t, "CREATE TABLE t (id INT)")
	s := begin(t, server)
	for _, statement := range []string{"DELETE FROM t", "SELECT 1; DROP TABLE t", `SELECT '\''; DROP TABLE t --'`, "SELECT 1 // '\n; DROP TABLE t --'"} {
		_, queryErr := s.Query(t.Context(), statement)
		_, describeErr := s.Describe(t.Context(), statement)
		_, estimateErr := s.Estimate(t.Context(), statement)
		for _, err := range []error{queryErr, describeErr, estimateErr} {
			failsWith(t, err, "only reads")
		}
	}
	same(t, server.Activity().Statements, nil)
}

func TestAWaitInTheQueueEnds(t *testing.T) {
	t.Parallel()
	server := start(t)
	begin(t, server)
	same(t, server.Activity().Logins[0].Parameters["STATEMENT_QUEUED_TIMEOUT_IN_SECONDS"], "1800")
	server.Behave(standin.Behaviour{Queued: true})
	_, err := beginWith(t, warehouses.Config{URL: server.URL() + "&statement_queued_timeout_in_seconds=1"}).Query(t.Context(), "SELECT 1")
	failsWith(t, err, "queued timeout")
}

func TestAnOverflowIsMarked(t *testing.T) {
	s := begin(t, start(t, "CREATE TABLE t (n NUMBER(38,0))", "INSERT INTO t VALUES ('"+strings.Repeat("9", 38)+"')"))
	_, err := s.Query(t.Context(), "SELECT n + n FROM t")
	same(t, errors.Is(err, warehouses.ErrOverflow), true)
}
