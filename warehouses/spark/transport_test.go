package spark

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hs2/hs2test"
	"github.com/parity/parity/warehouses/warehousetest"
)

func serverAddress(t *testing.T) string {
	location, err := url.Parse(warehousetest.URL(t, "spark"))
	if err != nil || location.Hostname() != "127.0.0.1" {
		t.Skip("the fronts stand only before the local test server")
	}
	return location.Host
}

func through(address, secret, parameters string) warehouses.Config {
	return warehouses.Config{URL: "spark://" + url.UserPassword(user, secret).String() + "@" + address + "?auth=ldap" + parameters}
}

const overHTTP = "&transport=http&http_path=gateway/hive"

func TestTransports(t *testing.T) {
	server := serverAddress(t)
	plain, secure := httptest.NewServer(&httpFront{t: t, server: server}), httptest.NewUnstartedServer(&httpFront{t: t, server: server})
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()
	dir, authority := writeAuthority(t, secure)

	for name, way := range map[string]struct{ address, parameters string }{
		"binary":     {startBinaryFront(t, server, nil).address, ""},
		"binary TLS": {startBinaryFront(t, server, &tls.Config{Certificates: secure.TLS.Certificates}).address, "&tls_ca=" + authority},
		"HTTP":       {plain.Listener.Addr().String(), overHTTP},
		"HTTPS":      {secure.Listener.Addr().String(), overHTTP + "&tls_ca=" + authority},
	} {
		t.Run(name, func(t *testing.T) {
			refused := func(config warehouses.Config, want string) {
				t.Helper()
				config.Dir = dir
				_, err := hs2test.Begin(t, config)
				if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "w/rd") || errors.Is(err, warehouses.ErrTransient) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
			config := through(way.address, password, way.parameters)
			config.Dir = dir
			hs2test.Expect(t, hs2test.MustBegin(t, config), "SELECT sum(id), current_timezone() FROM range(5)", "10|UTC")
			refused(through(way.address, "not-"+password, way.parameters), "refused the sign-in")
			if strings.Contains(way.parameters, authority) {
				refused(through(way.address, password, strings.Replace(way.parameters, "tls_ca="+authority, "tls=true", 1)), "unknown authority")
			}
		})
	}
}

const manyRows = "SELECT id, md5(CAST(id AS STRING)) FROM range(50000)"

func TestACutConnectionIsATransientError(t *testing.T) {
	front := startBinaryFront(t, serverAddress(t), nil)
	session := hs2test.MustBegin(t, through(front.address, password, ""))
	for _, budget := range []int64{1, 200, 100_000, 1_500_000} {
		front.budget.Store(budget)
		if rows, err := warehouses.ReadStrings(session.Query(t.Context(), manyRows)); !errors.Is(err, warehouses.ErrTransient) {
			t.Errorf("cut after %d bytes: got %d rows, %v", budget, len(rows), err)
		}
		hs2test.Expect(t, session, "SELECT current_timezone()", "UTC")
	}
}

func TestAStallEndsWithTheContext(t *testing.T) {
	front := startBinaryFront(t, serverAddress(t), nil)
	session := hs2test.MustBegin(t, through(front.address, password, ""))
	front.stall.Store(true)
	front.budget.Store(100_000)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := session.Query(ctx, manyRows)
	time.AfterFunc(300*time.Millisecond, cancel)
	if _, err := warehouses.ReadStrings(rows, err); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHTTPFaultsBetweenPages(t *testing.T) {
	front := &httpFront{t: t, server: serverAddress(t)}
	server := httptest.NewServer(front)
	defer server.Close()
	session := hs2test.MustBegin(t, through(server.Listener.Addr().String(), password, overHTTP))
	for status, transient := range map[int64]bool{http.StatusTooManyRequests: true, http.StatusBadGateway: true, http.StatusUnauthorized: false} {
		front.status.Store(0)
		rows, err := session.Query(t.Context(), manyRows)
		if err != nil || !rows.Next() {
			t.Fatalf("no first page: %v", err)
		}
		front.status.Store(status)
		if _, err := warehouses.ReadStrings(rows, nil); err == nil || errors.Is(err, warehouses.ErrTransient) != transient {
			t.Errorf("HTTP %d: got %v", status, err)
		}
	}
}

// The query would keep every core busy for days, so the next one runs only if the server has stopped it.
func TestCancellingStopsTheServersWork(t *testing.T) {
	server := serverAddress(t)
	web := httptest.NewServer(&httpFront{t: t, server: server})
	defer web.Close()
	for _, config := range []warehouses.Config{
		through(startBinaryFront(t, server, nil).address, password, ""),
		through(web.Listener.Addr().String(), password, overHTTP),
	} {
		session := hs2test.MustBegin(t, config)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := session.Query(ctx, hs2test.SparkSlow)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		hs2test.Expect(t, session, "SELECT sum(id) FROM range(5)", "10")
	}
}
