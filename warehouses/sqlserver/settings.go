package sqlserver

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

const lockTimeout, defaultLockWait = "lock_timeout", "120" // seconds

// knownParameters but the first pass to the driver. Those that change how it decodes values are left out.
var knownParameters = []string{lockTimeout, msdsn.Database, msdsn.Encrypt, msdsn.TrustServerCertificate, msdsn.Certificate,
	msdsn.ServerCertificate, msdsn.HostNameInCertificate, msdsn.TLSMin, msdsn.ApplicationIntent, msdsn.MultiSubnetFailover, msdsn.AppName}

// settings are what a URL says.
type settings struct {
	driver   msdsn.Config
	lockWait time.Duration
}

func (s settings) address() string {
	if s.driver.Port == 0 && s.driver.Instance != "" {
		return s.driver.Host + `\` + s.driver.Instance
	}
	return net.JoinHostPort(s.driver.Host, strconv.FormatUint(cmp.Or(s.driver.Port, 1433), 10))
}

func parseURL(config warehouses.Config) (settings, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Hostname() == "" || address.Fragment != "" {
		return settings{}, errors.New("the URL must look like sqlserver://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded")
	}
	parameters, err := readParameters(address.RawQuery, config.Dir)
	if err != nil {
		return settings{}, err
	}
	seconds, err := strconv.ParseUint(cmp.Or(parameters.Get(lockTimeout), defaultLockWait), 10, 20)
	if err != nil {
		return settings{}, errors.New("the URL's lock_timeout must be a whole number of seconds")
	}
	parameters.Del(lockTimeout)
	// Beside a database parameter, the path names an instance, as it does for the driver.
	if database := strings.TrimPrefix(address.Path, "/"); !parameters.Has(msdsn.Database) {
		parameters.Set(msdsn.Database, database)
		address.Path = ""
	}
	if !parameters.Has(msdsn.Encrypt) && !network.IsLoopback(address.Hostname()) {
		parameters.Set(msdsn.Encrypt, "true") // which makes the driver check the certificate too
	}
	parameters.Set(msdsn.AppName, cmp.Or(parameters.Get(msdsn.AppName), "parity"))
	address.Scheme, address.RawQuery = "sqlserver", parameters.Encode()
	driver, err := msdsn.Parse(address.String())
	return settings{driver: driver, lockWait: time.Duration(seconds) * time.Second}, err
}

// readParameters gives the parameters by their names in lower case.
func readParameters(query, dir string) (url.Values, error) {
	written, err := url.ParseQuery(query)
	if err != nil {
		return nil, errors.New("the URL's parameters must be percent-encoded, and joined by &")
	}
	parameters := url.Values{}
	for spelling := range written {
		name, value := strings.ToLower(spelling), written.Get(spelling)
		if !slices.Contains(knownParameters, name) {
			return nil, fmt.Errorf("the URL has the unknown parameter %.30q; sqlserver:// takes %s", spelling, strings.Join(knownParameters, ", "))
		}
		if (name == msdsn.Certificate || name == msdsn.ServerCertificate) && !filepath.IsAbs(value) {
			value = filepath.Join(dir, value)
		}
		parameters.Set(name, value)
	}
	return parameters, nil
}
