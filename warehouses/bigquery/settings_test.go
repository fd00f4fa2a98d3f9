package bigquery

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parity/parity/warehouses"
)

func TestSettings(t *testing.T) {
	const google = " https://bigquery.googleapis.com bigquerystorage.googleapis.com:443"
	for url, want := range map[string]string{
		"bigquery://shop/sales":                            "shop sales shop  " + google,
		"bigquery://example.com:shop":                      "example.com:shop  example.com:shop  " + google,
		"bigquery://:a%2Fb@shop/sales?billing_project=pay": "shop sales pay a/b " + google,
		"bigquery://shop/?credentials=key.json":            "shop  shop  /suite/key.json" + google,
		"bigquery://shop/sales?storage_endpoint=none":      "shop sales shop   https://bigquery.googleapis.com ",
	} {
		s, err := readSettings(warehouses.Config{URL: url, Dir: "/suite"})
		got := fmt.Sprintf("%s %s %s %s %s %s %s", s.project, s.dataset, s.billingProject, s.token, s.keyFile, s.endpoint, s.storageEndpoint)
		if got != want || err != nil {
			t.Errorf("%s gave %q, %v", url, got, err)
		}
	}
}

func TestBadSettingsAreRefusedWithoutTheirSecrets(t *testing.T) {
	const url = "bigquery://:secret@shop/sales"
	for _, bad := range []struct {
		config warehouses.Config
		says   string
	}{
		{warehouses.Config{URL: "bigquery://:secret@"}, "not of the form"},
		{warehouses.Config{URL: url + "/orders"}, "not of the form"},
		{warehouses.Config{URL: "bigquery://:secret%zz@shop"}, "not escaped"},
		{warehouses.Config{URL: url + "?token=secret"}, `unknown option "token"`},
		{warehouses.Config{URL: url + "?credentials=key.json"}, "keep one"},
		{warehouses.Config{URL: `bigquery://shop?credentials={"private_key":"secret"}`}, "not its content"},
		{warehouses.Config{URL: url + "?billing_project=a/b"}, "billing_project"},
		{warehouses.Config{URL: url + "?storage_endpoint=host"}, "HOST:PORT"},
		{warehouses.Config{URL: url, Scratch: "a/b"}, "scratch"},
		{warehouses.Config{URL: url, Endpoint: "https://:secret@host.invalid"}, "https://HOST"},
		{warehouses.Config{URL: url, Endpoint: "http://host.invalid"}, "must use https"},
		{warehouses.Config{URL: url + "?storage_endpoint=host.invalid:443", Endpoint: "http://127.0.0.1:1"}, "must use https"},
	} {
		_, err := readSettings(bad.config)
		if expectError(t, err, bad.says); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error shows a secret: %v", err)
		}
	}
}
