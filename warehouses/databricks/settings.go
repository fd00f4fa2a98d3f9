package databricks

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	dbsql "github.com/databricks/databricks-sql-go"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// tokenUser is the user name that marks the password as an access token. Any
// other is the client ID of a service principal.
const tokenUser = "token"

type settings struct {
	workspace    *url.URL // scheme and host
	path         string
	parameters   url.Values
	user, secret string
	timeout      time.Duration
}

func readSettings(config warehouses.Config) (*settings, error) {
	malformed := errors.New("the URL should read databricks://token:TOKEN@HOST/HTTP_PATH or databricks://CLIENT_ID:SECRET@HOST/HTTP_PATH, " +
		"with special characters percent-encoded")
	location, err := url.Parse(config.URL)
	if err != nil || location.Hostname() == "" || len(location.Path) < 2 || strings.Contains(location.Path+location.RawQuery+location.Fragment, "@") {
		return nil, malformed
	}
	s := &settings{workspace: &url.URL{Scheme: "https", Host: location.Host}, path: location.Path, user: location.User.Username(), timeout: config.Timeout}
	s.secret, _ = location.User.Password()
	if s.parameters, err = url.ParseQuery(location.RawQuery); err != nil || s.user == "" || s.secret == "" {
		return nil, malformed
	}
	for name := range s.parameters {
		if name != "catalog" && name != "schema" && name != "o" {
			return nil, fmt.Errorf("the URL has the unknown parameter %q (known: catalog, o, schema)", name)
		}
	}
	if config.Endpoint != "" {
		s.workspace, err = url.Parse(config.Endpoint)
		if err != nil || s.workspace.Scheme != "https" && (s.workspace.Scheme != "http" || !network.IsLoopback(s.workspace.Hostname())) {
			return nil, errors.New("the endpoint should start with https://, or with http:// and a loopback address")
		}
	}
	return s, nil
}

func (s *settings) driverOptions(through *gate) []dbsql.ConnOption {
	port, _ := strconv.Atoi(s.workspace.Port())
	path := s.path
	if workspaceID := s.parameters.Get("o"); workspaceID != "" {
		path += "?o=" + url.QueryEscape(workspaceID)
	}
	return []dbsql.ConnOption{
		dbsql.WithServerHostname(s.workspace.Scheme + "://" + s.workspace.Hostname()),
		dbsql.WithPort(cmp.Or(port, 443)),
		dbsql.WithHTTPPath(path),
		dbsql.WithInitialNamespace(s.parameters.Get("catalog"), s.parameters.Get("schema")),
		dbsql.WithSessionParams(map[string]string{"timezone": "UTC", "ansi_mode": "true"}),
		dbsql.WithTimeout(s.timeout + time.Second - 1), // the driver rounds down
		dbsql.WithUserAgentEntry("parity"),
		dbsql.WithRetries(retries, retryPause, 30*retryPause),
		dbsql.WithTransport(through),
		// The driver cannot cancel its first downloads, and quotes their signed links in errors.
		dbsql.WithCloudFetch(false),
	}
}

// retries is how often one request is made again.
const retries = 4

// retryPause is the first wait between those attempts.
var retryPause = time.Second

// patience bounds the wait for one reply, and for a statement to leave the warehouse's queue.
var patience = struct{ silence, queue time.Duration }{5 * time.Minute, 30 * time.Minute}
