package bigquery

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

type settings struct {
	project, dataset string // where a table's name starts from
	billingProject   string // where jobs run
	location         string
	token, keyFile   string

	endpoint, storageEndpoint string
	plaintext                 bool // both endpoints are on this machine, without TLS

	scratchProject, scratchDataset string
	timeout                        time.Duration
	maxBytesBilled                 int64
}

// The client puts these names into request paths as they are.
const projectPattern, datasetPattern = `(?:[a-z][a-z0-9.-]*:)?[a-z][a-z0-9-]*`, `\w+`

var (
	projectID = regexp.MustCompile(`^` + projectPattern + `$`)
	datasetID = regexp.MustCompile(`^` + datasetPattern + `$`)
	tableID   = regexp.MustCompile(`^[\pL\pM\pN\p{Pc}\p{Pd}\p{Zs}]+$`)
	// url.Parse would take the colon of a project in a domain for a port's.
	urlParts     = regexp.MustCompile(`^(?i:bigquery)://(?:[^:@/]*:([^@]+)@)?(` + projectPattern + `)(?:/(` + datasetPattern + `)?)?(?:\?(.*))?$`)
	scratchParts = regexp.MustCompile(`^(?:(?:(` + projectPattern + `)\.)?(` + datasetPattern + `))?$`)
)

func readSettings(config warehouses.Config) (settings, error) {
	parts := urlParts.FindStringSubmatch(config.URL)
	if parts == nil {
		return settings{}, errors.New("the URL is not of the form bigquery://PROJECT/DATASET")
	}
	token, tokenErr := url.PathUnescape(parts[1])
	options, optionsErr := url.ParseQuery(parts[4])
	if tokenErr != nil || optionsErr != nil {
		return settings{}, errors.New("the URL has a semicolon or a % that is not escaped")
	}
	s := settings{token: token, project: parts[2], dataset: parts[3], billingProject: parts[2],
		timeout: config.Timeout, maxBytesBilled: config.MaxBytesBilled}
	known := map[string]*string{"billing_project": &s.billingProject, "credentials": &s.keyFile,
		"location": &s.location, "storage_endpoint": &s.storageEndpoint}
	for name := range options {
		if known[name] == nil {
			return settings{}, fmt.Errorf("the URL has the unknown option %.40q (known: billing_project, credentials, location, storage_endpoint)", name)
		}
		*known[name] = options.Get(name)
	}
	scratch := scratchParts.FindStringSubmatch(config.Scratch)
	switch {
	case !projectID.MatchString(s.billingProject):
		return settings{}, errors.New("billing_project is not a project's id")
	case scratch == nil:
		return settings{}, fmt.Errorf("scratch %q is not DATASET or PROJECT.DATASET", config.Scratch)
	case s.token != "" && s.keyFile != "":
		return settings{}, errors.New("the URL has both an access token and credentials; keep one")
	case strings.HasPrefix(strings.TrimSpace(s.keyFile), "{"):
		return settings{}, errors.New("credentials takes the path of a key file, not its content")
	case s.keyFile != "" && !filepath.IsAbs(s.keyFile):
		s.keyFile = filepath.Join(config.Dir, s.keyFile)
	}
	s.scratchProject, s.scratchDataset = cmp.Or(scratch[1], s.project), scratch[2]
	err := s.setEndpoints(config.Endpoint)
	return s, err
}

func (s *settings) setEndpoints(endpoint string) error {
	if endpoint == "" {
		endpoint = "https://bigquery.googleapis.com"
		s.storageEndpoint = cmp.Or(s.storageEndpoint, "bigquerystorage.googleapis.com:443")
	}
	if s.storageEndpoint == "none" {
		s.storageEndpoint = ""
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || parsed.User != nil || strings.Trim(parsed.Path, "/") != "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return errors.New("endpoint is not of the form https://HOST")
	}
	s.endpoint, s.plaintext = parsed.Scheme+"://"+parsed.Host, parsed.Scheme == "http"
	storageHost, _, err := net.SplitHostPort(s.storageEndpoint)
	switch hasStorage := s.storageEndpoint != ""; {
	case hasStorage && err != nil:
		return errors.New("storage_endpoint is not HOST:PORT or none")
	case s.plaintext && (!network.IsLoopback(parsed.Hostname()) || hasStorage && !network.IsLoopback(storageHost)):
		return errors.New("an endpoint on another machine must use https")
	}
	return nil
}
