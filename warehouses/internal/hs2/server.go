// Package hs2 is a client of the HiveServer2 protocol, which Hive and Spark's
// Thrift server speak. It uses gohive's bindings and SASL, but not its cursor,
// which turns NULL into zero, can lose an error between pages and cannot be
// interrupted.
package hs2

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// Server says how to reach a server and sign in.
type Server struct {
	address        string
	httpPath       string // empty for the binary transport
	tls            *tls.Config
	auth           string
	user, password string
	service        string // the Kerberos service name
	database       string
	settings       map[string]string
	timeout        time.Duration
	probeTime      time.Duration // to answer a probe
}

// The ways to sign in.
const (
	authNone     = "none"
	authLDAP     = "ldap"
	authNoSASL   = "nosasl"
	authKerberos = "kerberos"
)

// choices lists the URL's parameters, with their values where those are few.
var choices = map[string][]string{
	"auth":      {authNone, authLDAP, authNoSASL, authKerberos},
	"transport": {"binary", "http"},
	"tls":       {"true", "false"},
	"tls_ca":    nil,
	"http_path": nil,
	"service":   nil,
}

// NewServer reads a URL. Its parameters with a dot in their name are session
// settings, which override the defaults but not the required ones.
func NewServer(config warehouses.Config, defaults, required map[string]string) (*Server, error) {
	location, err := url.Parse(config.URL)
	if err != nil || location.Hostname() == "" || location.Fragment != "" || strings.Contains(location.Path+location.RawQuery, "@") {
		return nil, errors.New("the URL should read SCHEME://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	parameters, err := url.ParseQuery(location.RawQuery)
	if err != nil {
		return nil, errors.New("the URL's parameters should read ?NAME=VALUE&NAME=VALUE")
	}
	server := &Server{
		auth:      cmp.Or(parameters.Get("auth"), authNone),
		user:      cmp.Or(location.User.Username(), "anonymous"),
		service:   cmp.Or(parameters.Get("service"), "hive"),
		database:  strings.Trim(location.Path, "/"),
		settings:  map[string]string{},
		timeout:   config.Timeout,
		probeTime: 20 * time.Second,
	}
	server.password, _ = location.User.Password()
	maps.Copy(server.settings, defaults)
	maps.Copy(server.settings, required)
	for name := range parameters {
		if err := server.take(name, parameters.Get(name), required); err != nil {
			return nil, err
		}
	}
	port := "10000"
	if parameters.Get("transport") == "http" {
		port, server.httpPath = "10001", "/"+strings.TrimPrefix(cmp.Or(parameters.Get("http_path"), "cliservice"), "/")
	}
	server.address = net.JoinHostPort(location.Hostname(), cmp.Or(location.Port(), port))
	secure := parameters.Get("tls") == "true" || !parameters.Has("tls") && !network.IsLoopback(location.Hostname())
	switch {
	case server.auth == authLDAP && server.password == "":
		return nil, errors.New("auth=ldap needs a user and a password in the URL")
	case server.auth == authKerberos && !hasKerberos:
		return nil, errors.New("auth=kerberos needs a build with -tags kerberos")
	case secure || parameters.Has("tls_ca"):
		server.tls = &tls.Config{ServerName: location.Hostname(), MinVersion: tls.VersionTLS12}
		server.tls.RootCAs, err = readAuthorities(config.Dir, parameters.Get("tls_ca"))
	}
	return server, err
}

// Database is the one that the URL names, if any.
func (s *Server) Database() string { return s.database }

// Sets reports whether each session starts with a value for a setting.
func (s *Server) Sets(name string) bool {
	_, set := s.settings[name]
	return set
}

func (s *Server) take(name, value string, required map[string]string) error {
	values, known := choices[name]
	switch fixed, isFixed := required[name]; {
	case isFixed && value != fixed:
		return fmt.Errorf("%s must be %s for a comparison to be right", name, fixed)
	case strings.Contains(name, "."):
		s.settings[name] = value
	case !known:
		return fmt.Errorf("the URL has the unknown parameter %q (known: %s)", name, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	case values != nil && !slices.Contains(values, value):
		return fmt.Errorf("the URL's %s should be one of %s", name, strings.Join(values, ", "))
	}
	return nil
}

// readAuthorities gives nil, which stands for the system's, if there is no path.
func readAuthorities(dir, path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading tls_ca: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("tls_ca: %s holds no PEM certificate", path)
	}
	return pool, nil
}
