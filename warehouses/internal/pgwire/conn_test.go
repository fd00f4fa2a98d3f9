package pgwire

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/warehousetest"
)

func parse(t *testing.T, address string) *pgconn.Config {
	t.Helper()
	config, err := ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestOtherHostsGetVerifiedTLSUnlessToldOtherwise(t *testing.T) {
	services := filepath.Join(t.TempDir(), "services")
	if err := os.WriteFile(services, []byte("[plain]\nhost=db\nsslmode=disable\n[loose]\nhost=db\nsslmode=require\n[silent]\nhost=db\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGSERVICEFILE", services)
	for _, test := range []struct{ url, variable, want string }{
		{"db/x", "", "verified"},
		{"192.0.2.1/x", "", "verified"},
		{"db/x?sslmode=", "", "verified"},
		{"db/x?sslnegotiation=direct", "", "verified"},
		{"/x?host=db", "", "verified"},
		{"/x?service=silent", "", "verified"},
		{"localhost,db,[::1]/x", "", "unverified plain verified unverified plain"},
		{"127.0.0.1/x", "", "unverified plain"},
		{"/x?host=/tmp", "", "plain"},
		{"db/x?sslmode=prefer", "", "unverified plain"},
		{"db/x?sslmode=require", "", "unverified"},
		{"db/x?sslmode=disable", "", "plain"},
		{"db/x", "prefer", "unverified plain"},
		{"/x?service=plain", "", "plain"},
		{"/x?service=loose", "", "unverified"},
	} {
		t.Setenv("PGSSLMODE", test.variable)
		var got []string
		for _, attempt := range attempts(parse(t, "postgres://"+test.url)) {
			switch {
			case isPlain(attempt):
				got = append(got, "plain")
			case verifies(attempt) && attempt.TLSConfig.ServerName == attempt.Host:
				got = append(got, "verified")
			default:
				got = append(got, "unverified")
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func noSetUp(context.Context, *Conn) error { return nil }

func wantAdviceOnTLS(t *testing.T, address, cause string) {
	t.Helper()
	t.Setenv("PGSSLMODE", "")
	config := parse(t, "postgres://ann:hunter2@db.example.com/x")
	config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{address}, nil }
	_, err := Connect(t.Context(), config, noSetUp)
	if err == nil || errors.Is(err, warehouses.ErrTransient) || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), tlsAdvice) {
		t.Errorf("got %v", err)
	}
}

func TestAnUntrustedHostSaysWhatToWrite(t *testing.T) {
	wantAdviceOnTLS(t, faultproxy.Untrusted(t), "certificate")
}

func TestAHostWithoutTLSSaysWhatToWrite(t *testing.T) {
	wantAdviceOnTLS(t, testServer(t).Host, "refused TLS")
}

func testServer(t *testing.T) *url.URL {
	t.Helper()
	address, err := url.Parse(warehousetest.URL(t, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// impatient connects with a short silence and sign-in time. Each later connection goes where others says.
func impatient(t *testing.T, first, others string) (conn *Conn, probes *atomic.Int64) {
	t.Helper()
	defer func(usual time.Duration) { silence = usual }(silence)
	silence, probes = 20*time.Millisecond, new(atomic.Int64)
	config := parse(t, testServer(t).String())
	config.RuntimeParams["application_name"] = rand.Text()
	var connected atomic.Bool
	config.DialFunc = func(ctx context.Context, network, _ string) (net.Conn, error) {
		if !connected.Swap(true) {
			return new(net.Dialer).DialContext(ctx, network, first)
		}
		probes.Add(1)
		return new(net.Dialer).DialContext(ctx, network, others)
	}
	conn, err := Connect(t.Context(), config, noSetUp)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn, probes
}

func wantGivenUp(t *testing.T, conn *Conn, query, cause string) {
	t.Helper()
	if _, err := conn.Strings(t.Context(), query); !errors.Is(err, warehouses.ErrTransient) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a temporary failure with %q", err, cause)
	}
}

func TestAFrozenServerEndsTheWait(t *testing.T) {
	frozen, err := net.Listen("tcp", "127.0.0.1:0") // only its kernel answers
	if err != nil {
		t.Fatal(err)
	}
	defer frozen.Close()
	stalling := faultproxy.Start(t, testServer(t).Host, faultproxy.Fault{Request: "frozen", Action: faultproxy.Stall})
	conn, _ := impatient(t, stalling.Address, frozen.Addr().String())
	conn.config.ConnectTimeout = 100 * time.Millisecond
	wantGivenUp(t, conn, "SELECT 'frozen'", "does not answer a new connection either")
}

func TestALostAnswerEndsTheWait(t *testing.T) {
	server := testServer(t).Host
	stalling := faultproxy.Start(t, server, faultproxy.Fault{Request: "lost", Action: faultproxy.Stall})
	conn, _ := impatient(t, stalling.Address, server)
	wantGivenUp(t, conn, "SELECT 'lost'", "the connection is broken")
}

func TestALongQueryOutlastsManyProbes(t *testing.T) {
	server := testServer(t).Host
	conn, probes := impatient(t, server, server)
	holder, _ := impatient(t, server, server)
	lock := "(" + strconv.Itoa(int(conn.pg.PID())) + ")"
	if err := holder.Exec(t.Context(), "SELECT pg_advisory_lock"+lock); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- conn.Exec(t.Context(), "SELECT pg_advisory_lock"+lock) }()
	for probes.Load() < 5 {
		select {
		case err := <-ended:
			t.Fatalf("the query ended early: %v", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	if err := errors.Join(holder.Exec(t.Context(), "SELECT pg_advisory_unlock"+lock), <-ended); err != nil {
		t.Error(err)
	}
}

func TestOverflowIsKnownByItsState(t *testing.T) {
	server := testServer(t).Host
	conn, _ := impatient(t, server, server)
	for query, want := range map[string]bool{"SELECT 2147483647 + 1": true, "SELECT 1e308::float8 * 10": true, "SELECT 'overflow'::int": false} {
		if _, err := conn.Strings(t.Context(), query); err == nil || errors.Is(err, warehouses.ErrOverflow) != want {
			t.Errorf("%s: got %v", query, err)
		}
	}
}
