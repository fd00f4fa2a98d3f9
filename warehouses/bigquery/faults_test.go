package bigquery

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/testkit/faultproxy"
	standin "github.com/parity/parity/internal/testkit/standins/bigquery"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/faulttest"
)

const (
	manyRows = 6000
	counting = "SELECT n FROM UNNEST(GENERATE_ARRAY(1, 6000)) AS n ORDER BY n"
)

var (
	fine      = standin.Fault{}
	cut       = standin.Fault{Cut: true}
	stall     = standin.Fault{Stall: true}
	short     = standin.Fault{Short: true}
	throttled = standin.Fault{Reason: "rateLimitExceeded"}
	down      = standin.Fault{Reason: "backendError"}
	denied    = standin.Fault{Reason: "accessDenied"}
)

func always(fault standin.Fault) []standin.Fault { return slices.Repeat([]standin.Fault{fault}, 100) }

// expectEveryRowOnce reads the counting query.
func expectEveryRowOnce(t *testing.T, s *session) {
	t.Helper()
	lines, err := read(t.Context(), s, counting)
	if err != nil || len(lines) != manyRows {
		t.Fatalf("got %d rows, %v", len(lines), err)
	}
	for i, line := range lines {
		if line != strconv.Itoa(i+1) {
			t.Fatalf("row %d is %s", i+1, line)
		}
	}
}

func countBuffers(t *testing.T) {
	counted := memory.NewCheckedAllocator(memory.DefaultAllocator)
	warehouses.Allocator = counted
	t.Cleanup(func() {
		warehouses.Allocator = memory.DefaultAllocator
		counted.AssertSize(t, 0)
	})
}

func runningJobs(server *standin.Server) []*api.Job {
	return slices.DeleteFunc(server.Jobs(), func(job *api.Job) bool { return job.Status.State == "DONE" })
}

func expectNoJobRunning(t *testing.T, server *standin.Server) {
	t.Helper()
	for _, job := range runningJobs(server) {
		t.Errorf("the job %s is %s", job.JobReference.JobId, job.Status.State)
	}
}

// configFor reads through REST where the call belongs to REST.
func configFor(server *standin.Server, call standin.Call) warehouses.Config {
	if call == standin.NextPage {
		return restOnly(server.Config())
	}
	return server.Config()
}

func TestFaultsDuringARun(t *testing.T) {
	faulttest.Run(t, func(t *testing.T) faulttest.Server {
		server := start(t, "CREATE TABLE orders (id INT64, amount INT64)", "INSERT orders SELECT n, n FROM UNNEST(GENERATE_ARRAY(1, 10000)) AS n")
		config := server.Config()
		settings, err := readSettings(config)
		check(t, err)
		return faulttest.Server{Config: config, Address: strings.TrimPrefix(config.Endpoint, "http://"), Secret: settings.token,
			Midway: 200, Exec: server.Exec,
			Busy:   func() int { return len(runningJobs(server)) },
			Staged: func() int { return len(server.Expiries(standin.Scratch)) }}
	})
}

func TestPassingFaultsLoseAndRepeatNothing(t *testing.T) {
	countBuffers(t)
	server := start(t)
	for call, faults := range map[standin.Call][]standin.Fault{
		standin.DryRun:     {throttled, cut, down},
		standin.InsertJob:  {throttled, cut, down},
		standin.FirstPage:  {throttled, cut, down},
		standin.GetJob:     {throttled, cut, down},
		standin.NextPage:   {throttled, cut, fine, down, cut},
		standin.OpenStream: {throttled, down},
		standin.ReadRows:   {down, fine, cut, cut, fine, short, throttled, fine, cut, fine, cut},
	} {
		t.Run(string(call), func(t *testing.T) {
			s := begin(t, configFor(server, call))
			jobs, calls := len(server.Jobs()), server.Calls(call)
			server.Inject(call, faults...)
			expectEveryRowOnce(t, s)
			if ran, made := len(server.Jobs())-jobs, server.Calls(call)-calls; ran != 1 || made <= len(faults) {
				t.Errorf("%d jobs ran, and %d calls were made", ran, made)
			}
		})
	}
}

func TestLastingFaultsAreErrorsAfterBoundedRetries(t *testing.T) {
	countBuffers(t)
	server := start(t)
	for _, test := range []struct {
		call      standin.Call
		faults    []standin.Fault
		calls     int
		transient bool
		says      string
	}{
		{standin.DryRun, always(throttled), 5, true, "rateLimitExceeded"},
		{standin.InsertJob, always(down), 5, true, "backendError"},
		{standin.InsertJob, always(standin.Fault{Reason: "quotaExceeded"}), 1, false, "quotaExceeded"},
		{standin.RunJob, always(standin.Fault{Reason: "jobInternalError"}), 1, true, "jobInternalError"},
		{standin.FirstPage, always(cut), 5, true, "EOF"},
		{standin.NextPage, always(cut), 5, true, "EOF"},
		{standin.NextPage, []standin.Fault{short}, 1, true, "sent 4999 rows of 6000"},
		{standin.NextPage, always(denied), 1, false, "accessDenied"},
		{standin.ReadRows, append([]standin.Fault{fine}, always(short)...), 6, true, "sent 1000 rows of 6000"},
		{standin.ReadRows, append([]standin.Fault{fine}, always(cut)...), 6, true, "RST_STREAM"},
		{standin.ReadRows, []standin.Fault{fine, denied}, 2, false, "accessDenied"},
	} {
		t.Run(string(test.call)+" "+test.says, func(t *testing.T) {
			s := begin(t, configFor(server, test.call))
			before := server.Calls(test.call)
			server.Inject(test.call, test.faults...)
			_, err := read(t.Context(), s, counting)
			expectError(t, err, test.says)
			if calls := server.Calls(test.call) - before; calls != test.calls || errors.Is(err, warehouses.ErrTransient) != test.transient {
				t.Errorf("got %v after %d calls", err, calls)
			}
			expectNoJobRunning(t, server)
			server.Inject(test.call)
			expectResult(t, s, "SELECT 1", "1")
		})
	}
}

func TestAStallIsRetried(t *testing.T) {
	server := start(t)
	defer func(silence time.Duration) { patience.silence = silence }(patience.silence)
	patience.silence = 500 * time.Millisecond
	server.Inject(standin.InsertJob, stall)
	server.Inject(standin.FirstPage, stall)
	server.Inject(standin.ReadRows, fine, stall)
	expectEveryRowOnce(t, begin(t, server.Config()))
}

func TestRESTServesWhereStorageIsNotPermitted(t *testing.T) {
	server := start(t)
	server.Inject(standin.OpenStream, always(denied)...)
	s := begin(t, server.Config())
	expectEveryRowOnce(t, s)
	expectEveryRowOnce(t, s)
	if asked, pages := server.Calls(standin.OpenStream), server.Calls(standin.NextPage); asked != 1 || pages != 4 {
		t.Errorf("asked for a stream %d times, and for %d further pages", asked, pages)
	}
}

// cancelAt gives a context that ends once the stand-in has had one more such call.
func cancelAt(t *testing.T, server *standin.Server, call standin.Call) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	before := server.Calls(call)
	go func() {
		defer cancel()
		for ctx.Err() == nil && server.Calls(call) == before {
			time.Sleep(time.Millisecond)
		}
	}()
	return ctx
}

func TestCancellingLeavesNoJob(t *testing.T) {
	countBuffers(t)
	server := start(t)
	for moment, stalled := range map[standin.Call]standin.Call{standin.InsertJob: standin.RunJob, standin.FirstPage: standin.RunJob,
		standin.NextPage: standin.NextPage, standin.OpenStream: standin.OpenStream, standin.ReadRows: standin.ReadRows} {
		s := begin(t, configFor(server, moment))
		server.Inject(stalled, stall)
		if _, err := read(cancelAt(t, server, moment), s, counting); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling at %s gave %v", moment, err)
		}
		expectNoJobRunning(t, server)
	}
}

func TestAJobThatCannotBeCancelledIsNamed(t *testing.T) {
	server := start(t)
	server.Inject(standin.RunJob, stall)
	server.Inject(standin.CancelJob, denied)
	_, err := read(cancelAt(t, server, standin.FirstPage), begin(t, server.Config()), counting)
	expectError(t, err, server.Jobs()[0].JobReference.JobId)
}

func TestAnExpiredTokenIsRenewedFromAKey(t *testing.T) {
	server := start(t)
	server.Inject(standin.SignIn, down)
	s := begin(t, server.AccountConfig())
	server.ExpireTokens()
	expectResult(t, s, "SELECT 1", "1")

	rows, err := s.Query(t.Context(), counting)
	server.ExpireTokens()
	if lines, err := warehouses.ReadStrings(rows, err); err != nil || len(lines) != manyRows || server.Calls(standin.SignIn) != 4 {
		t.Errorf("got %d rows, %v, after %d sign-ins", len(lines), err, server.Calls(standin.SignIn))
	}
}

func TestFailedSignInsSayWhyAndShowNoSecret(t *testing.T) {
	server := start(t)
	expired, missing, bare := server.Config(), server.AccountConfig(), server.Config()
	missing.Dir, bare.URL = t.TempDir(), "bigquery://stand-in"
	server.ExpireTokens()
	server.Inject(standin.SignIn, denied)
	for says, config := range map[string]warehouses.Config{"invalid authentication credentials": expired, "key.json": missing,
		"accessDenied": server.AccountConfig(), "never sent without TLS": bare} {
		_, err := tryBegin(t, config)
		expectError(t, err, says)
		if !errors.Is(err, errSignIn) || errors.Is(err, warehouses.ErrTransient) || strings.Contains(err.Error(), "dummy-") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	_, err := tryBegin(t, warehouses.Config{URL: "bigquery://:dummy@shop", Endpoint: "https://" + faultproxy.Untrusted(t)})
	if expectError(t, err, "certificate"); errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("%v would be retried", err)
	}
}

func TestAWaitInTheQueueEndsAndCancelsTheJob(t *testing.T) {
	defer func(queue time.Duration) { patience.queue = queue }(patience.queue)
	patience.queue = 0
	server := start(t)
	s := begin(t, server.Config())
	server.Inject(standin.RunJob, standin.Fault{Stall: true})
	_, err := read(t.Context(), s, "SELECT 1")
	expectError(t, err, "in BigQuery's queue")
	if state := server.Jobs()[0].Status.State; state != "DONE" || errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("the job is %s after %v", state, err)
	}
}

func TestOnlyAQueryThatFailsOverItsValuesMayBeAnOverflow(t *testing.T) {
	s := begin(t, start(t).Config())
	for query, want := range map[string]bool{"SELECT SUM(n) FROM UNNEST([9223372036854775807, 1]) AS n": true, "SELECT overflow": false} {
		if _, err := read(t.Context(), s, query); err == nil || errors.Is(err, warehouses.ErrOverflow) != want {
			t.Errorf("%s gave %v", query, err)
		}
	}
}
