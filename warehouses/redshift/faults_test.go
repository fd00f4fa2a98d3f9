package redshift

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/faultproxy"
	standin "github.com/parity/parity/internal/testkit/standins/redshift"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/faulttest"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestFaultsDuringARun(t *testing.T) {
	faulttest.Run(t, func(t *testing.T) faulttest.Server {
		address, err := url.Parse(standin.Start(t, warehousetest.URL(t, "postgres")))
		must(t, err)
		admin := connect(t, address.String())
		must(t, admin.Exec(t.Context(), "CREATE TABLE orders AS SELECT n AS id, n AS amount FROM generate_series(1, 10000) n"))
		password, _ := address.User.Password()
		return faulttest.Server{Config: warehouses.Config{URL: address.String()}, Address: address.Host, Secret: password, Midway: 15_000,
			Exec: admin.Exec,
			Busy: func() int {
				sessions, err := admin.Strings(context.Background(),
					"SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'parity%'")
				must(t, err)
				return len(sessions)
			}}
	})
}

func TestAnUntrustedCertificateIsRefusedByDefault(t *testing.T) {
	warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: "redshift://reader:hunter2@" + faultproxy.Untrusted(t) + "/db"})
	must(t, err)
	_, err = warehouse.Begin(t.Context(), warehouses.Purpose{})
	if err == nil || !strings.Contains(err.Error(), "certificate") || errors.Is(err, warehouses.ErrTransient) {
		t.Errorf("got the error %v, want a lasting one about the certificate", err)
	}
}

func TestAWaitForALockOrInAQueueEnds(t *testing.T) {
	usual := patience
	defer func() { patience = usual }()
	patience.lock, patience.queue = 50*time.Millisecond, 100*time.Millisecond
	address := startStandIn(t, "CREATE TABLE held (n INT)")
	session, _ := begin(t, address)
	must(t, connect(t, address).Exec(t.Context(), "BEGIN; LOCK held"))
	_, describing := table(t, session, "held")
	_, reading := session.Query(t.Context(), "SELECT n FROM held")
	_, queueing := session.Query(t.Context(), "SELECT pg_sleep(600)")
	for err, want := range map[error]string{describing: "for a lock", reading: "for a lock", queueing: "in a queue"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a wait %s", err, want)
		}
	}
}

func TestASHA256PasswordGetsAdvice(t *testing.T) {
	address, err := url.Parse(standin.Start(t, warehousetest.URL(t, "postgres")))
	must(t, err)
	address.User = url.UserPassword(standin.SHA256User, "hunter2")
	warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: address.String()})
	must(t, err)
	if _, err = warehouse.Begin(t.Context(), warehouses.Purpose{}); !errors.Is(err, errSHA256) {
		t.Errorf("got %v", err)
	}
}
