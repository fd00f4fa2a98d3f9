package redshift

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"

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
