package databricks

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standin "github.com/parity/parity/internal/testkit/standins/databricks"
	"github.com/parity/parity/internal/thrifttree"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/duckdb"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
)

// These tests run the real driver against the stand-in, with DuckDB behind it.

func init() { retryPause, startRounds = time.Millisecond, 3 }

const (
	withToken = tokenUser + ":" + standin.AccessToken
	withOAuth = standin.ClientID + ":" + standin.ClientSecret
)

func configFor(server *httptest.Server, credentials string) warehouses.Config {
	return warehouses.Config{URL: "databricks://" + credentials + "@workspace.invalid" + standin.Path, Endpoint: server.URL}
}

// fault stands in for the warehouse in one call, whose true answer it may ask for.
type fault func(response http.ResponseWriter, request *http.Request, answer func() []byte)

type rig struct {
	*standin.Warehouse
	server *httptest.Server
	faults sync.Map // by method
	strays atomic.Int64
}

func newRig(t *testing.T) *rig {
	engine, err := duckdb.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Warehouse: &standin.Warehouse{Open: func(standin.Settings) (standin.Engine, error) {
		session, err := engine.Begin(context.Background(), warehouses.Purpose{})
		return standin.Delta{Engine: session, Table: "`delta`", Committed: "range(3)"}, err
	}}}
	r.server = httptest.NewServer(r)
	var logged bytes.Buffer
	log.SetOutput(&logged)
	t.Cleanup(func() {
		if log.SetOutput(os.Stderr); logged.Len() > 0 {
			t.Errorf("this would be printed amid the report: %s", &logged)
		}
		r.server.Close()
		r.Restart()
		engine.Close()
	})
	return r
}

func (r *rig) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if request.URL.Path != standin.Path {
		r.strays.Add(1)
		r.Warehouse.ServeHTTP(response, request)
		return
	}
	encoded, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(encoded))
	call, _ := thrifttree.Decode(encoded)
	planted, ok := r.faults.Load(call.Method)
	if !ok {
		r.Warehouse.ServeHTTP(response, request)
		return
	}
	planted.(fault)(response, request, func() []byte {
		answer := httptest.NewRecorder()
		r.Warehouse.ServeHTTP(answer, request)
		return answer.Body.Bytes()
	})
}

func status(code int) fault {
	return func(response http.ResponseWriter, _ *http.Request, _ func() []byte) { response.WriteHeader(code) }
}

func cut(response http.ResponseWriter, _ *http.Request, answer func() []byte) {
	whole := answer()
	response.Header().Set("Content-Length", strconv.Itoa(len(whole)))
	_, _ = response.Write(whole[:len(whole)/2])
}

func once(planted fault) fault { return first(1, planted) }

func first(calls int64, planted fault) fault {
	var seen atomic.Int64
	return func(response http.ResponseWriter, request *http.Request, answer func() []byte) {
		if seen.Add(1) > calls {
			_, _ = response.Write(answer())
		} else {
			planted(response, request, answer)
		}
	}
}

func altered(alter func(response thrifttree.Fields)) fault {
	return func(response http.ResponseWriter, _ *http.Request, answer func() []byte) {
		reply, _ := thrifttree.Decode(answer())
		alter(reply.Body.At(0).Fields)
		encoded, _ := thrifttree.EncodeReply(reply)
		_, _ = response.Write(encoded)
	}
}

const manyRows = 20_000

// readMany checks that each row comes once and in order, unless there is an error.
func readMany(ctx context.Context, t *testing.T, session warehouses.Session) error {
	t.Helper()
	rows, err := warehouses.ReadStrings(session.Query(ctx, "SELECT range FROM range("+strconv.Itoa(manyRows)+") ORDER BY 1"))
	for i, row := range rows {
		if row[0] != strconv.Itoa(i) {
			t.Fatalf("row %d is %s", i, row[0])
		}
	}
	if err == nil && len(rows) != manyRows {
		t.Errorf("got %d rows and no error", len(rows))
	}
	return err
}

func TestResults(t *testing.T) {
	r := newRig(t)
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	hs2test.Expect(t, session, "SELECT 1, CAST(NULL AS INT), 'é'", "1||é")
	hs2test.Expect(t, session, "SELECT 1 WHERE false", "")
	if _, err := session.Query(t.Context(), "SELECT absent"); err == nil || !strings.HasPrefix(err.Error(), "Binder Error") {
		t.Errorf("got %v", err)
	}
	if err := readMany(t.Context(), t, session); err != nil {
		t.Error(err)
	}
	if session.Close(); r.Sessions() != 0 || r.strays.Load() != 0 {
		t.Errorf("%d sessions are left, and %d requests were not for the warehouse", r.Sessions(), r.strays.Load())
	}
}

func TestResultsThatArePolledFor(t *testing.T) {
	r := newRig(t)
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	r.Patience.Store(-1)
	hs2test.Expect(t, session, "SELECT 1 WHERE false", "")
	if err := readMany(t.Context(), t, session); err != nil {
		t.Error(err)
	}
}

func TestSignIn(t *testing.T) {
	r := newRig(t)
	for _, credentials := range []string{withToken, withOAuth} {
		hs2test.Expect(t, hs2test.MustBegin(t, configFor(r.server, credentials)), "SELECT 1", "1")
		_, err := hs2test.Begin(t, configFor(r.server, credentials+"-hunter2"))
		if err == nil || !strings.Contains(err.Error(), "refused the sign-in") || strings.Contains(err.Error(), "hunter2") || errors.Is(err, warehouses.ErrTransient) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnUnknownCertificateIsRefused(t *testing.T) {
	server := httptest.NewUnstartedServer(newRig(t))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if _, err := hs2test.Begin(t, configFor(server, withToken)); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for config, want := range map[warehouses.Config]string{
		{URL: "databricks://host.invalid/sql"}:                                                "should read",
		{URL: "databricks://token:hunter2@host.invalid"}:                                      "should read",
		{URL: "databricks://token:hunter2@host.invalid/sql?enableTelemetry=true"}:             "unknown parameter",
		{URL: "databricks://token:hunter2@host.invalid/sql", Endpoint: "http://host.invalid"}: "https://",
	} {
		if _, err := warehouses.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", config.URL, err, want)
		}
	}
}

func TestFaultsBetweenPages(t *testing.T) {
	const recovers, transient, fails = "no error", "a transient error", "an error"
	r := newRig(t)
	firstBatch := func(page thrifttree.Fields) thrifttree.Fields {
		return page[fieldRowSet].At(fieldBatches).Items[0].Fields
	}
	for name, test := range map[string]struct {
		fault fault
		want  string
	}{
		"throttled once":     {once(status(http.StatusTooManyRequests)), recovers},
		"a bad gateway once": {once(status(http.StatusBadGateway)), recovers},
		"a bad gateway":      {status(http.StatusBadGateway), transient},
		"cut once":           {once(cut), recovers},
		"throttled":          {status(http.StatusTooManyRequests), transient},
		"cut":                {cut, transient},
		"an expired token":   {status(http.StatusForbidden), fails},
		"a restart": {func(response http.ResponseWriter, _ *http.Request, answer func() []byte) {
			r.Restart()
			_, _ = response.Write(answer())
		}, transient},
		"a failed fetch": {altered(func(page thrifttree.Fields) { page[fieldStatus].Fields[fieldStatusCode] = thrifttree.I32(statusError) }), fails},
		"a short batch":  {once(altered(func(page thrifttree.Fields) { firstBatch(page)[fieldRowCount] = thrifttree.I64(1001) })), transient},
		"an empty batch": {altered(func(page thrifttree.Fields) { firstBatch(page)[1] = thrifttree.Text("") }), transient},
		"an overlap":     {once(altered(func(page thrifttree.Fields) { page[fieldRowSet].Fields[fieldStartRow] = thrifttree.I64(3999) })), transient},
	} {
		t.Run(name, func(t *testing.T) {
			session := hs2test.MustBegin(t, configFor(r.server, withToken))
			r.faults.Store("FetchResults", test.fault)
			err, got := readMany(t.Context(), t, session), fails
			if err == nil {
				got = recovers
			} else if errors.Is(err, warehouses.ErrTransient) {
				got = transient
			}
			if got != test.want {
				t.Errorf("got %v, want %s", err, test.want)
			}
			r.faults.Clear()
			hs2test.Expect(t, session, "SELECT 1", "1")
		})
	}
}

func TestAStartingWarehouseIsAwaited(t *testing.T) {
	noSession := altered(func(response thrifttree.Fields) {
		response[fieldStatus] = thrifttree.Struct(thrifttree.Fields{fieldStatusCode: thrifttree.I32(statusError),
			fieldErrorMessage: thrifttree.Text("requirement failed: Session handle: SessionHandle [1] has not been initialized or had already closed.")})
	})
	r := newRig(t)
	r.faults.Store("OpenSession", first(7, status(http.StatusServiceUnavailable))) // more than the driver retries
	r.faults.Store("ExecuteStatement", first(2, noSession))
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	hs2test.Expect(t, session, "SELECT 1", "1")

	r.faults.Store("ExecuteStatement", status(http.StatusServiceUnavailable))
	if _, err := session.Query(t.Context(), "SELECT 1"); err == nil || !strings.Contains(err.Error(), "did not start") || errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v, want an error that is not retried", err)
	}
}

func TestAnExpiredOAuthTokenIsRenewed(t *testing.T) {
	r := newRig(t)
	session := hs2test.MustBegin(t, configFor(r.server, withOAuth))
	r.ExpireTokens()
	if err := readMany(t.Context(), t, session); !errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v", err)
	}
	hs2test.Expect(t, session, "SELECT 1", "1")
}

// The stand-in ends a session only once its statement has stopped.
func TestCancellingEndsTheSession(t *testing.T) {
	for _, patience := range []time.Duration{time.Hour, -1} {
		r := newRig(t)
		r.Patience.Store(int64(patience))
		session := hs2test.MustBegin(t, configFor(r.server, withToken))
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, err := session.Query(ctx, "SELECT max(hash(range)) FROM range(1000000000000000)")
		if cancel(); !errors.Is(err, context.DeadlineExceeded) || r.Sessions() != 0 {
			t.Errorf("got %v, with %d sessions", err, r.Sessions())
		}
	}
}

func TestAStalledPollEndsWithTheContext(t *testing.T) {
	r := newRig(t)
	r.Patience.Store(-1)
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.faults.Store("GetOperationStatus", fault(func(_ http.ResponseWriter, request *http.Request, _ func() []byte) {
		cancel()
		<-request.Context().Done()
	}))
	if err := readMany(ctx, t, session); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestASilentServerAndAWaitInTheQueueEnd(t *testing.T) {
	usual := patience
	defer func() { patience = usual }()
	r := newRig(t)
	r.Patience.Store(-1)
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	patience.queue = 0
	r.faults.Store("GetOperationStatus", altered(func(status thrifttree.Fields) { status[fieldOperationState] = thrifttree.I32(statePending) }))
	if err := readMany(t.Context(), t, session); !errors.Is(err, errQueued) || r.Sessions() != 0 {
		t.Errorf("got %v, with %d sessions", err, r.Sessions())
	}
	patience.silence = 200 * time.Millisecond
	r.faults.Store("GetOperationStatus", fault(func(_ http.ResponseWriter, request *http.Request, _ func() []byte) { <-request.Context().Done() }))
	if err := readMany(t.Context(), t, session); !errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v", err)
	}
}

func TestADeltaTableIsPinnedByVersion(t *testing.T) {
	s := hs2test.MustBegin(t, configFor(newRig(t).server, withToken)).(session)
	if _, err := s.Query(t.Context(), "SELECT count(*) FROM "+s.AsOf("`delta`", time.Now())); err == nil || !strings.Contains(err.Error(), "after the latest version") {
		t.Errorf("the present time gives %v", err)
	}
	pinned, err := s.Pin(t.Context(), "`delta`")
	if err != nil {
		t.Fatal(err)
	}
	hs2test.Expect(t, s, "SELECT count(*) FROM "+pinned, "3")
	if pinned, err := s.Pin(t.Context(), "`plain`"); pinned != "" || err != nil {
		t.Errorf("a table with no history gives %q, %v", pinned, err)
	}
}

func TestAnOverflowIsMarked(t *testing.T) {
	r := newRig(t)
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	r.Patience.Store(-1)
	r.faults.Store("GetOperationStatus", altered(func(status thrifttree.Fields) {
		const failed, fieldDisplayMessage = 5, 1281
		status[fieldOperationState], status[fieldDisplayMessage] = thrifttree.I32(failed), thrifttree.Text("[ARITHMETIC_OVERFLOW] long overflow. SQLSTATE: 22003")
	}))
	if _, err := session.Query(t.Context(), "SELECT 1"); !errors.Is(err, warehouses.ErrOverflow) {
		t.Errorf("got %v", err)
	}
}

func TestAResultThatIsTooLargeIsMarked(t *testing.T) {
	r := newRig(t)
	r.MostResultBytes = manyRows
	session := hs2test.MustBegin(t, configFor(r.server, withToken))
	if err := readMany(t.Context(), t, session); !errors.Is(err, warehouses.ErrResultTooLarge) {
		t.Errorf("got %v", err)
	}
	hs2test.Expect(t, session, "SELECT 1", "1")
}
