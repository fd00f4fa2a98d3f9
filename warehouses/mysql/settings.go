package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

const (
	connectTimeout  = 30 * time.Second
	defaultLockWait = "120" // seconds
)

var knownParameters = []string{"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "lock_wait_timeout"}

// settings are what a URL says.
type settings struct {
	driver   *mysql.Config
	verified bool // the server's certificate is checked
	lockWait int  // seconds
}

func parseURL(config warehouses.Config) (settings, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Hostname() == "" || address.User.Username() == "" || address.Fragment != "" {
		return settings{}, errors.New("the URL must look like mysql://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	parameters, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return settings{}, errors.New("the URL's parameters must be percent-encoded")
	}
	for name := range parameters {
		if !slices.Contains(knownParameters, name) {
			return settings{}, fmt.Errorf("the URL has the unknown parameter %.30q; mysql:// takes %s", name, strings.Join(knownParameters, ", "))
		}
	}
	s := settings{driver: mysql.NewConfig()}
	s.lockWait, err = strconv.Atoi(cmp.Or(parameters.Get("lock_wait_timeout"), defaultLockWait))
	if err != nil || s.lockWait < 1 {
		return settings{}, errors.New("the URL's lock_wait_timeout must be a whole number of seconds, at least 1")
	}
	s.driver.User = address.User.Username()
	s.driver.Passwd, _ = address.User.Password()
	s.driver.Net, s.driver.Addr = "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	s.driver.DBName = strings.TrimPrefix(address.Path, "/")
	s.driver.ConnectionAttributes = "program_name:parity"
	s.driver.Logger = &mysql.NopLogger{}
	return s, s.setTLS(address.Hostname(), parameters, config.Dir)
}

// setTLS follows the ssl-mode of MySQL's own clients, with a stricter default.
func (s *settings) setTLS(host string, parameters url.Values, dir string) error {
	secure, err := loadCertificates(parameters, dir)
	if err != nil {
		return err
	}
	secure.ServerName = host
	mode := "VERIFY_IDENTITY"
	if network.IsLoopback(host) && secure.RootCAs == nil {
		mode = "PREFERRED"
	}
	switch strings.ToUpper(cmp.Or(parameters.Get("ssl-mode"), mode)) {
	case "DISABLED":
		return nil
	case "PREFERRED":
		secure.InsecureSkipVerify, s.driver.AllowFallbackToPlaintext = true, true
	case "REQUIRED":
		secure.InsecureSkipVerify = true
	case "VERIFY_CA":
		if secure.RootCAs == nil {
			return errors.New("ssl-mode=VERIFY_CA needs ssl-ca=FILE, since anyone can get a certificate from a public authority")
		}
		secure.InsecureSkipVerify, secure.VerifyConnection = true, signedBy(secure.RootCAs)
		s.verified = true
	case "VERIFY_IDENTITY":
		s.verified = true
	default:
		return errors.New("the URL's ssl-mode must be VERIFY_IDENTITY, VERIFY_CA, REQUIRED, PREFERRED or DISABLED")
	}
	// LDAP and the clouds' IAM take the password as it is, which only a verified server may see.
	s.driver.TLS, s.driver.AllowCleartextPasswords = secure, s.verified
	return nil
}

func loadCertificates(parameters url.Values, dir string) (*tls.Config, error) {
	path := func(name string) string {
		if filepath.IsAbs(parameters.Get(name)) {
			return parameters.Get(name)
		}
		return filepath.Join(dir, parameters.Get(name))
	}
	secure := &tls.Config{}
	if parameters.Has("ssl-ca") {
		authorities, err := os.ReadFile(path("ssl-ca"))
		if err != nil {
			return nil, fmt.Errorf("reading ssl-ca: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("the file that ssl-ca names holds no PEM certificate")
		}
	}
	if parameters.Has("ssl-cert") || parameters.Has("ssl-key") {
		own, err := tls.LoadX509KeyPair(path("ssl-cert"), path("ssl-key"))
		if err != nil {
			return nil, fmt.Errorf("reading ssl-cert and ssl-key: %w", err)
		}
		secure.Certificates = []tls.Certificate{own}
	}
	return secure, nil
}

// signedBy checks a server's certificate but not its name, which those that MySQL makes for itself lack.
func signedBy(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		intermediates := x509.NewCertPool()
		for _, certificate := range state.PeerCertificates[1:] {
			intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
}
