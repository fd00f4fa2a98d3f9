package snowflake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

const timeFormat = "YYYY-MM-DD HH24:MI:SS.FF9"

// pinned are the session parameters that Parity's SQL depends on, whatever the
// account's defaults. The output formats decide how a VARIANT prints its times.
var pinned = map[string]string{
	"timezone":                       "UTC",
	"rows_per_resultset":             "0",
	"quoted_identifiers_ignore_case": "false",
	"go_query_result_format":         "ARROW",
	"multi_statement_count":          "1",
	"date_input_format":              "AUTO",
	"time_input_format":              "AUTO",
	"timestamp_input_format":         "AUTO",
	"date_output_format":             "YYYY-MM-DD",
	"time_output_format":             "HH24:MI:SS.FF9",
	"geography_output_format":        "EWKB",
	"geometry_output_format":         "EWKB",
	"timestamp_ntz_output_format":    timeFormat,
	"timestamp_ltz_output_format":    timeFormat + " TZH:TZM",
	"timestamp_tz_output_format":     timeFormat + " TZH:TZM",
}

// defaults are the driver's settings and session parameters that a user may change.
var defaults = settings{
	"application":                         "Parity",
	"loginTimeout":                        "30",
	"clientTimeout":                       "300",
	"statement_queued_timeout_in_seconds": "1800",
	"abort_detached_query":                "true",
	"client_result_chunk_size":            "48",
	"client_telemetry_enabled":            "false",
}

// knownNames may be spelt in any case, with or without underscores. Any other
// name is a session parameter, or a rarer setting in the driver's own spelling.
var knownNames = strings.Fields(`account user password host port protocol region database schema warehouse role connection
	authenticator token tokenFilePath privateKey privateKeyFile privateKeyFilePwd passcode passcodeInPassword
	oauthClientId oauthClientSecret oauthAuthorizationUrl oauthTokenRequestUrl oauthRedirectUri oauthScope
	clientStoreTemporaryCredential clientRequestMfaToken workloadIdentityProvider workloadIdentityEntraResource
	loginTimeout clientTimeout requestTimeout externalBrowserTimeout maxRetryCount application
	proxyHost proxyPort proxyUser proxyPassword proxyProtocol noProxy connectionDiagnosticsEnabled`)

// synonyms are the spellings of Snowflake's other clients.
var synonyms = map[string]string{"username": "user", "connectionname": "connection",
	"privatekeypath": "privateKeyFile", "privatekeypassphrase": "privateKeyFilePwd"}

type settings map[string]string

func (s settings) set(name, value string) {
	bare := strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if known := slices.IndexFunc(knownNames, func(known string) bool { return strings.ToLower(known) == bare }); known >= 0 {
		name = knownNames[known]
	} else if strings.Contains(name, "_") || name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	if value != "" {
		s[cmp.Or(synonyms[bare], name)] = value
	}
}

// take removes a setting that must not reach the driver's parser.
func (s settings) take(name string) string {
	defer delete(s, name)
	return s[name]
}

func (s settings) setAddress(address *url.URL) {
	s.set("host", address.Hostname())
	s.set("port", address.Port())
}

var errBadURL = errors.New("the URL is not snowflake://USER@ACCOUNT/DATABASE/SCHEMA?NAME=VALUE; percent-encode special characters")

func urlSettings(text string) (settings, error) {
	address, err := url.Parse(text)
	if err != nil {
		return nil, errBadURL
	}
	parameters, err := url.ParseQuery(address.RawQuery)
	database, schema, _ := strings.Cut(strings.Trim(address.Path, "/"), "/")
	if err != nil || address.Opaque != "" || address.Fragment != "" || strings.Contains(address.Path, "@") || strings.Contains(schema, "/") {
		return nil, errBadURL
	}
	s := settings{}
	password, _ := address.User.Password()
	for name, value := range map[string]string{"user": address.User.Username(), "password": password, "database": database, "schema": schema} {
		s.set(name, value)
	}
	if address.Port() != "" || strings.Contains(strings.ToLower(address.Host), ".snowflakecomputing.") {
		s.setAddress(address)
	} else {
		s.set("account", address.Host)
	}
	for name := range parameters {
		s.set(name, parameters.Get(name))
	}
	return s, nil
}

// gatherSettings lays the URL over its entry of connections.toml, and that over the defaults.
func gatherSettings(config warehouses.Config) (settings, error) {
	given, err := urlSettings(config.URL)
	if err != nil {
		return nil, err
	}
	given.resolvePaths(config.Dir)
	s := maps.Clone(defaults)
	if name := given.take("connection"); name != "" {
		entry, err := namedConnection(name)
		if err != nil {
			return nil, err
		}
		maps.Copy(s, entry)
	}
	for name, value := range given {
		if want, isPinned := pinned[strings.ToLower(name)]; isPinned && !strings.EqualFold(value, want) {
			return nil, fmt.Errorf("comparisons need the parameter %s to be %s; remove it from the URL", name, want)
		}
	}
	maps.Copy(s, given)
	maps.Copy(s, pinned)
	if config.Timeout > 0 { // a little later than Parity's own, which explains itself better
		s["statement_timeout_in_seconds"] = strconv.Itoa(int(config.Timeout/time.Second) + 2)
	}
	if config.Endpoint != "" {
		endpoint, err := url.Parse(config.Endpoint)
		if err != nil || endpoint.Host == "" {
			return nil, errors.New("the endpoint is not https://HOST")
		}
		s.setAddress(endpoint)
		s.set("protocol", endpoint.Scheme)
	}
	return s, nil
}

func driverConfig(config warehouses.Config) (*gosnowflake.Config, error) {
	s, err := gatherSettings(config)
	if err != nil {
		return nil, err
	}
	key, err := s.takeKey()
	if err != nil {
		return nil, err
	}
	s.set("authenticator", cmp.Or(s["authenticator"], s.impliedAuthenticator(key != nil)))
	// The driver would unescape these twice.
	database, schema, warehouse, role := s.take("database"), s.take("schema"), s.take("warehouse"), s.take("role")
	parsed, err := gosnowflake.ParseDSN(s.dataSourceName())
	if err != nil {
		return nil, explainSettings(err)
	}
	parsed.Database, parsed.Schema, parsed.Warehouse, parsed.Role = database, schema, warehouse, role
	parsed.PrivateKey = cmp.Or(key, parsed.PrivateKey)
	switch {
	case parsed.ConnectionDiagnosticsEnabled:
		return nil, errors.New("connectionDiagnosticsEnabled makes the driver exit with status 0 having checked nothing; remove it, and run parity doctor")
	case parsed.Protocol != "https" && !network.IsLoopback(parsed.Host):
		return nil, errors.New("the protocol must be https, except to a loopback address")
	}
	return parsed, parsed.Validate()
}

func (s settings) impliedAuthenticator(hasKeyFile bool) string {
	switch {
	case hasKeyFile, s["privateKey"] != "":
		return gosnowflake.AuthTypeJwt.String()
	case s["token"]+s["tokenFilePath"] != "":
		return gosnowflake.AuthTypePat.String()
	}
	return ""
}

func (s settings) dataSourceName() string {
	user := url.QueryEscape(s.take("user")) + ":" + url.QueryEscape(s.take("password"))
	host, port := s.take("host"), s.take("port")
	if host == "" {
		host = url.QueryEscape(s.take("account"))
	} else {
		host += ":" + cmp.Or(port, "443")
	}
	parameters := url.Values{}
	for name, value := range s {
		parameters.Set(name, value)
	}
	return user + "@" + host + "?" + parameters.Encode()
}

func explainSettings(err error) error {
	switch errorNumber(err) {
	case gosnowflake.ErrCodeEmptyAccountCode:
		return errors.New("no account is named: write snowflake://USER@ORGANIZATION-ACCOUNT/DATABASE/SCHEMA, or add account=")
	case gosnowflake.ErrCodeEmptyUsernameCode, gosnowflake.ErrCodeEmptyPasswordCode:
		return errors.New("no way to sign in is given: add USER@ and private_key_file=, token=, connection=, authenticator= or USER:PASSWORD@")
	}
	return fmt.Errorf("reading the settings: %w", err)
}
