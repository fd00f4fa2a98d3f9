package trino

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parity/parity/warehouses"
)

const lastPage = 3

// pager is a mock of the coordinator's paging alone: each statement gives one
// row a page. fault may answer a page in its place.
type pager struct {
	fault     func(w http.ResponseWriter, r *http.Request, page string) (answered bool)
	cancelled atomic.Int64
	submitted atomic.Pointer[http.Request]
}

func (p *pager) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(path.Base(r.URL.Path))
	next, state := "", "FINISHED"
	if number < lastPage {
		scheme := map[bool]string{false: "http", true: "https"}[r.TLS != nil]
		next, state = fmt.Sprintf(`"nextUri": "%s://%s/v1/statement/executing/q/slug/%d",`, scheme, r.Host, number+1), "RUNNING"
	}
	page := fmt.Sprintf(`{"id": "q", %s "stats": {"state": %q, "physicalInputBytes": %d}, "data": [[%d]],
		"columns": [{"name": "n", "type": "bigint", "typeSignature": {"rawType": "bigint"}}]}`, next, state, number*100, number)
	switch {
	case r.Method == http.MethodDelete:
		p.cancelled.Add(1)
		w.WriteHeader(http.StatusNoContent)
		return
	case r.Method == http.MethodPost:
		p.submitted.Store(r)
	case number == 2 && p.fault != nil && p.fault(w, r, page):
		return
	}
	fmt.Fprint(w, page)
}

// session has signed in already, so that a fault meets the test's own query.
func (p *pager) session(t *testing.T, config warehouses.Config) *session {
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	config.URL = "trino://me@" + server.Listener.Addr().String() + "?tls=false&request_retry_timeout=300ms"
	return &session{warehouse: opened(t, config).(*warehouse), label: "orders\né"}
}

func opened(t *testing.T, config warehouses.Config) warehouses.Warehouse {
	t.Helper()
	w, err := warehouses.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w
}

func TestFaultsNeverShortenAResult(t *testing.T) {
	status := func(code int) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, _ string) { w.WriteHeader(code) }
	}
	body := func(text string) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, _ string) { fmt.Fprint(w, text) }
	}
	failure := func(name string) func(http.ResponseWriter, string) {
		return body(`{"id": "q", "stats": {"state": "FAILED"}, "error": {"errorName": "` + name + `", "message": "it broke"}}`)
	}
	cut := func(w http.ResponseWriter, page string) {
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		fmt.Fprint(w, page[:len(page)/2])
	}
	for _, test := range []struct {
		name      string
		answer    func(w http.ResponseWriter, page string)
		once      bool // the driver's retry gets through
		transient bool
		want      string
	}{
		{name: "a page cut once", answer: cut, once: true},
		{name: "throttled once", answer: status(http.StatusTooManyRequests), once: true},
		{name: "a page always cut", answer: cut, transient: true, want: "EOF"},
		{name: "always throttled", answer: status(http.StatusTooManyRequests), transient: true, want: "429"},
		{name: "a restart", answer: status(http.StatusNotFound), transient: true, want: "404"},
		{name: "an expired token", answer: status(http.StatusUnauthorized), want: "expired"},
		{name: "an empty reply", answer: body(""), transient: true, want: "not a whole page"},
		{name: "a proxy's reply", answer: body("{}"), transient: true, want: "not a whole page"},
		{name: "an end while running", answer: body(`{"id": "q", "stats": {"state": "RUNNING"}}`), transient: true, want: "not a whole page"},
		{name: "a lost worker", answer: failure("REMOTE_HOST_GONE"), transient: true, want: "it broke"},
		{name: "a late error", answer: failure("DIVISION_BY_ZERO"), want: "it broke"},
		{name: "killed by an operator", answer: failure("USER_CANCELLED"), want: "cancelled"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			var met atomic.Bool
			server := &pager{fault: func(w http.ResponseWriter, _ *http.Request, page string) bool {
				if met.Swap(true) && test.once {
					return false
				}
				test.answer(w, page)
				return true
			}}
			rows, err := warehouses.ReadStrings(server.session(t, warehouses.Config{}).Query(t.Context(), "SELECT n"))
			switch {
			case test.once:
				if err != nil || fmt.Sprint(rows) != "[[1] [2] [3]]" || !met.Load() {
					t.Errorf("got %v, %v; want each row once", rows, err)
				}
			case err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "slug"):
				t.Errorf("got %v, %v; want an error with %q and no page's URL", rows, err, test.want)
			case errors.Is(err, warehouses.ErrTransient) != test.transient:
				t.Errorf("%v: want transient = %v", err, test.transient)
			}
		})
	}
}

func TestLeavingAStalledStatementCancelsIt(t *testing.T) {
	for _, how := range []string{"cancel", "release"} {
		t.Run(how, func(t *testing.T) {
			stalled := make(chan struct{})
			server := &pager{fault: func(_ http.ResponseWriter, r *http.Request, _ string) bool {
				close(stalled)
				<-r.Context().Done()
				return true
			}}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			rows, err := server.session(t, warehouses.Config{}).Query(ctx, "SELECT n")
			if err != nil {
				t.Fatal(err)
			}
			if <-stalled; how == "cancel" {
				cancel()
				if rows.Next() || !errors.Is(rows.Err(), context.Canceled) {
					t.Errorf("got %v, want the cancellation", rows.Err())
				}
			}
			if rows.Release(); server.cancelled.Load() != 1 {
				t.Errorf("the server got %d cancellations, want 1", server.cancelled.Load())
			}
		})
	}
}

func TestLimitsAndLabelReachTheServer(t *testing.T) {
	server := &pager{}
	s := server.session(t, warehouses.Config{Timeout: time.Minute, MaxBytesBilled: 150})
	_, err := s.texts(t.Context(), "SELECT n")
	if err == nil || !strings.Contains(err.Error(), "max_bytes_billed") || errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v, want the limit", err)
	}
	if s.BytesScanned() != 200 || server.cancelled.Load() != 1 {
		t.Errorf("scanned %d and cancelled %d, want 200 and 1", s.BytesScanned(), server.cancelled.Load())
	}
	headers := fmt.Sprint(server.submitted.Load().Header)
	for _, want := range []string{"query_max_run_time=61000ms", "query_max_scan_physical_bytes=150B", `orders\n\u00e9`, "Time-Zone:[UTC]"} {
		if !strings.Contains(headers, want) {
			t.Errorf("no %s in %s", want, headers)
		}
	}
}

func TestTLSIsVerifiedAndCarriesTheSignIn(t *testing.T) {
	coordinator := &pager{}
	server := httptest.NewUnstartedServer(coordinator)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	dir, address := t.TempDir(), server.Listener.Addr().String()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(filepath.Join(dir, "ca.pem"), certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	begin := func(url string) error {
		_, err := opened(t, warehouses.Config{URL: url, Dir: dir}).Begin(t.Context(), warehouses.Purpose{})
		return err
	}
	if err := begin("trino://me:hunter2@" + address); err == nil || !strings.Contains(err.Error(), "certificate") || errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got %v, want an untrusted certificate", err)
	}
	for url, want := range map[string]string{
		"trino://me:hunter2@" + address + "?SSLCertPath=ca.pem":             "Basic bWU6aHVudGVyMg==",
		"trino://me@" + address + "?SSLCertPath=ca.pem&accessToken=hunter2": "Bearer hunter2",
	} {
		if err := begin(url); err != nil {
			t.Fatal(err)
		}
		if got := coordinator.submitted.Load().Header.Get("Authorization"); got != want {
			t.Errorf("signed in with %q, want %q", got, want)
		}
	}
	plain := httptest.NewServer(coordinator)
	defer plain.Close()
	if err := begin("trino://me@" + plain.Listener.Addr().String()); err == nil || !strings.Contains(err.Error(), "tls=false") {
		t.Errorf("got %v, want the advice to add tls=false", err)
	}
}

func TestBadURLsAreRefusedWithoutTheirSecrets(t *testing.T) {
	for url, want := range map[string]string{
		"trino://me:hunter2%@127.0.0.1":                      "percent-encoded",
		"trino:memory":                                       "must look like",
		"trino://me:hunter2@127.0.0.1?tls=false":             "needs TLS",
		"trino://me@127.0.0.1?tls=false&accessToken=hunter2": "needs TLS",
		"trino://me:hunter2@127.0.0.1?SSLVerification=NONE":  "unknown parameter",
		"trino://me@127.0.0.1?extra_credentials=hunter2":     "malformed",
		"trino://me:hunter2@127.0.0.1/a/b/c":                 "/catalog/schema",
	} {
		_, err := warehouses.Open(t.Context(), warehouses.Config{URL: url})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no secret", url, err, want)
		}
	}
}
