// Package trino serves trino://USER@HOST:PORT/CATALOG/SCHEMA, and through it
// Iceberg tables and whatever else the cluster has a connector for.
package trino

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"trino"}, Open: open, Bills: true})
}

var dialect = trinosql.Dialect

// driverParameters are the URL parameters that pass to the driver as they are.
var driverParameters = []string{
	"accessToken", "externalAuthentication", "extra_credentials", "roles",
	"SSLCertPath", "SSLClientCertPath", "SSLClientKeyPath",
	"KerberosEnabled", "KerberosKeytabPath", "KerberosPrincipal", "KerberosRealm", "KerberosConfigPath",
	"KerberosRemoteServiceName", "KerberosCredentialCachePath",
	"session_properties", "clientTags", "source", "request_retry_timeout",
}

type warehouse struct {
	db              *sql.DB
	transport       *http.Transport
	catalog, schema string
	// host and encrypted are as the URL gives them.
	host       string
	encrypted  bool
	maxBytes   int64
	properties map[string]string         // of every session
	precision  atomic.Pointer[precision] // nil until a sign-in has worked
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	address, err := driverURL(config)
	if err != nil {
		return nil, err
	}
	settings, err := driverSettings(config, address)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = settings.TLSConfig(); err != nil {
		return nil, err
	}
	// The driver takes either certificates or a client that has them.
	settings.SSLCertPath, settings.SSLClientCertPath, settings.SSLClientKeyPath = "", "", ""
	settings.HTTPClient = &http.Client{Transport: watcher{transport}}
	connector, err := trino.NewConnector(settings)
	if err != nil {
		return nil, err
	}
	return &warehouse{db: sql.OpenDB(connector), transport: transport, host: address.Host, encrypted: address.Scheme == "https",
		catalog: settings.Catalog, schema: settings.Schema, maxBytes: config.MaxBytesBilled, properties: settings.SessionProperties}, nil
}

func driverSettings(config warehouses.Config, address *url.URL) (*trino.Config, error) {
	settings, err := trino.ParseDSN(address.String())
	if err != nil {
		if address.Query().Has("extra_credentials") { // the driver would quote them
			return nil, errors.New("a parameter of the URL is malformed; extra_credentials is name:value%3Bname:value")
		}
		return nil, err
	}
	settings.TimeZone = "UTC"
	settings.Source = cmp.Or(address.Query().Get("source"), "parity")
	settings.RequestRetryTimeout = cmp.Or(settings.RequestRetryTimeout, new(30*time.Second))
	if settings.SessionProperties == nil {
		settings.SessionProperties = map[string]string{}
	}
	if config.Timeout > 0 {
		// A second's grace lets the client's deadline, which has the better message, come first.
		settings.SessionProperties["query_max_run_time"] = fmt.Sprintf("%dms", (config.Timeout + time.Second).Milliseconds())
	}
	if config.MaxBytesBilled > 0 {
		settings.SessionProperties["query_max_scan_physical_bytes"] = fmt.Sprintf("%dB", config.MaxBytesBilled)
	}
	return settings, nil
}

// driverURL checks a trino:// URL and turns it into the driver's http:// or https:// one.
func driverURL(config warehouses.Config) (*url.URL, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" {
		return nil, errors.New("the URL must look like trino://USER@HOST:PORT/CATALOG/SCHEMA, with special characters percent-encoded")
	}
	parameters, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, errors.New("the URL's parameters must be percent-encoded; a semicolon is %3B")
	}
	secure, err := strconv.ParseBool(cmp.Or(parameters.Get("tls"), "true"))
	if err != nil {
		return nil, errors.New("the URL's tls parameter must be true or false")
	}
	parameters.Del("tls")
	for name := range parameters {
		if !slices.Contains(driverParameters, name) {
			return nil, fmt.Errorf("the URL has the unknown parameter %.30q; trino:// takes tls, %s", name, strings.Join(driverParameters, ", "))
		}
		if path := parameters.Get(name); strings.HasSuffix(name, "Path") && !filepath.IsAbs(path) {
			parameters.Set(name, filepath.Join(config.Dir, path))
		}
	}
	address.Scheme, address.RawQuery = "https", parameters.Encode()
	if !secure {
		if password, _ := address.User.Password(); password != "" || parameters.Has("accessToken") || parameters.Has("extra_credentials") {
			return nil, errors.New("a password, token or extra credential needs TLS; remove tls=false")
		}
		address.Scheme = "http"
	}
	return address, nil
}

func (w *warehouse) Dialect() *warehouses.Dialect { return dialect }

// Begin asks the server nothing once a sign-in has worked: Trino keeps no sessions.
func (w *warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	s := &session{warehouse: w, label: purpose.Label}
	if w.precision.Load() == nil {
		found, err := s.askPrecision(ctx)
		if err != nil {
			return nil, err
		}
		w.precision.Store(found)
	}
	s.precision = *w.precision.Load()
	return s, nil
}

func (w *warehouse) Close() error {
	defer w.transport.CloseIdleConnections()
	return w.db.Close()
}
