package snowflake

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	standin "github.com/parity/parity/internal/testkit/standins/snowflake"
	"github.com/parity/parity/warehouses"
)

const passphrase = "open sesame"

// credentialFiles writes keys, a token and a connections.toml, and makes the server trust the key.
func credentialFiles(t *testing.T, server *standin.Server) (dir string) {
	key, keyErr := rsa.GenerateKey(rand.Reader, 2048)
	stranger, strangerErr := rsa.GenerateKey(rand.Reader, 2048)
	check(t, errors.Join(keyErr, strangerErr))
	public, publicErr := x509.MarshalPKIXPublicKey(key.Public())
	plain, plainErr := x509.MarshalPKCS8PrivateKey(key)
	// Snowflake's instructions make keys with openssl pkcs8 -v2 des3.
	locked, lockedErr := pkcs8.MarshalPrivateKey(key, []byte(passphrase), &pkcs8.Opts{Cipher: pkcs8.TripleDESCBC, KDFOpts: pkcs8.DefaultOpts.KDFOpts})
	host, port, addressErr := net.SplitHostPort(server.Address())
	check(t, errors.Join(publicErr, plainErr, lockedErr, addressErr))
	server.Trust(public)
	dir = t.TempDir()
	t.Setenv("SNOWFLAKE_HOME", dir)
	t.Setenv("PRIVATE_KEY_PASSPHRASE", "")
	for name, content := range map[string][]byte{
		"plain.p8":     pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: plain}),
		"locked.p8":    pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: locked}),
		"stranger.pem": pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(stranger)}),
		"token":        []byte(standin.AccessToken),
		"connections.toml": fmt.Appendf(nil, `[checks]
			account = "standin"
			user = "reader"
			host = %q
			port = %s
			protocol = "http"
			warehouse = "SMALL"
			role = "AUDITOR"
			private_key_file = "locked.p8"
			private_key_file_pwd = %q
			[diagnostics]
			account = "standin"
			host = %[1]q
			token = "unused"
			connection_diagnostics_enabled = true`, host, port, passphrase),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return dir
}

func urlOf(server *standin.Server, user, parameters string) string {
	return "snowflake://" + user + "@" + server.Address() + "/DB/PUBLIC?account=standin&protocol=http&" + parameters
}

func lastLogin(server *standin.Server) standin.Login {
	logins := server.Activity().Logins
	return logins[len(logins)-1]
}

func TestWaysToSignIn(t *testing.T) {
	server := start(t)
	dir := credentialFiles(t, server)
	for url, authenticator := range map[string]string{
		server.URL(): "",
		urlOf(server, "reader", "private_key_file=plain.p8"):                                 "SNOWFLAKE_JWT",
		urlOf(server, "reader", "privateKeyPath=locked.p8&private_key_file_pwd=open+sesame"): "SNOWFLAKE_JWT",
		urlOf(server, "reader", "token="+standin.AccessToken):                                "PROGRAMMATIC_ACCESS_TOKEN",
		urlOf(server, "reader", "token_file_path=token"):                                     "PROGRAMMATIC_ACCESS_TOKEN",
		urlOf(server, "", "authenticator=oauth&token="+standin.OAuthToken):                   "OAUTH",
	} {
		readsThousandRows(t, beginWith(t, warehouses.Config{URL: url, Dir: dir}))
		same(t, lastLogin(server).Authenticator, authenticator)
	}

	t.Setenv("PRIVATE_KEY_PASSPHRASE", passphrase)
	beginWith(t, warehouses.Config{URL: urlOf(server, "reader", "private_key_file=locked.p8"), Dir: dir})
	same(t, lastLogin(server).Authenticator, "SNOWFLAKE_JWT")
}

func TestTheURLOverridesANamedConnection(t *testing.T) {
	server := start(t)
	credentialFiles(t, server)
	beginWith(t, warehouses.Config{URL: "snowflake:///DB/PUBLIC?connection=checks&role=R%2BD%25"})
	login := lastLogin(server)
	same(t, []string{login.Authenticator, login.Warehouse, login.Role}, []string{"SNOWFLAKE_JWT", "SMALL", "R+D%"})
	if sent := fmt.Sprint(login.Parameters); strings.Contains(sent, passphrase) {
		t.Errorf("the passphrase went to the server: %s", sent)
	}
}

func TestAFailedSignInSaysWhyAndShowsNoSecret(t *testing.T) {
	server := start(t)
	dir := credentialFiles(t, server)
	for url, message := range map[string]string{
		urlOf(server, "reader:hunter2", ""):                                                "Incorrect username or password",
		urlOf(server, "reader", "token=hunter2"):                                           "access token is invalid",
		urlOf(server, "", "authenticator=oauth&token=hunter2"):                             "Invalid OAuth access token",
		urlOf(server, "reader", "private_key_file=stranger.pem"):                           "RSA_PUBLIC_KEY",
		urlOf(server, "reader", "private_key_file=locked.p8"):                              "is encrypted",
		urlOf(server, "reader", "private_key_file=locked.p8&private_key_file_pwd=hunter2"): "does not open with this passphrase",
		urlOf(server, "reader", "private_key_file=token"):                                  "not a PEM file",
		urlOf(server, "reader", "private_key_file=BEGIN+PRIVATE+KEY+hunter2"):              "not the key itself",
		urlOf(server, "reader", ""):                                                        "no way to sign in",
	} {
		warehouse, err := warehouses.Open(t.Context(), warehouses.Config{URL: url, Dir: dir})
		if err == nil {
			_, err = warehouse.Begin(t.Context(), warehouses.Purpose{})
		}
		failsWith(t, err, message)
		if strings.Contains(fmt.Sprint(err), "hunter2") || errors.Is(err, warehouses.ErrTransient) {
			t.Errorf("%v shows a secret or invites a retry", err)
		}
	}
}

// Reading settings connects to nothing.
func TestBadSettingsAreRefused(t *testing.T) {
	server := start(t)
	dir := credentialFiles(t, server)
	for url, message := range map[string]string{
		server.URL() + "&connectionDiagnosticsEnabled=true": "exit with status 0",
		"snowflake://?connection=diagnostics":               "exit with status 0",
		"snowflake://?connection=absent":                    "it has: checks, diagnostics",
		server.URL() + "&TIMEZONE=Europe/Paris":             "timezone to be UTC",
		"snowflake://reader:hunter2@acme/DB?protocol=http":  "must be https",
		"snowflake://reader:hunter2@/DB":                    "no account is named",
		"snowflake://reader:hunter2%@acme/DB":               "percent-encode",
		"snowflake://reader:12/hunter2@acme":                "percent-encode",
		"snowflake://reader:12#hunter2@acme":                "percent-encode",
		"snowflake://reader:12?hunter2@acme":                "no account is named",
	} {
		_, err := driverConfig(warehouses.Config{URL: url})
		failsWith(t, err, message)
		same(t, strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
	file := filepath.Join(dir, "connections.toml")
	check(t, os.WriteFile(file, []byte("[checks]\npassword = hunter2"), 0o600))
	_, err := namedConnection("checks")
	same(t, fmt.Sprint(err), "line 2 of "+file+" is not TOML")
	check(t, os.Chmod(file, 0o666))
	_, err = namedConnection("checks")
	failsWith(t, err, "chmod 600")
}

// Reading settings connects to nothing.
func TestAnAccountGivesItsHost(t *testing.T) {
	for account, want := range map[string][]string{
		"acme-prod":             {"acme-prod", "acme-prod.snowflakecomputing.com"},
		"xy12345.us-east-2.aws": {"xy12345", "xy12345.us-east-2.aws.snowflakecomputing.com"},
		"acme-prod.privatelink.snowflakecomputing.com": {"acme-prod", "acme-prod.privatelink.snowflakecomputing.com"},
	} {
		config, err := driverConfig(warehouses.Config{URL: "snowflake://me%40acme.example:p%2F+%25@" + account + "/DB/S"})
		check(t, err)
		same(t, []string{config.Account, config.Host}, want)
		same(t, []string{config.User, config.Password, config.Protocol}, []string{"me@acme.example", "p/+%", "https"})
	}
}

func TestPlatformDetectionIsOffUnlessTheUserChose(t *testing.T) {
	const variable = "SNOWFLAKE_DISABLE_PLATFORM_DETECTION"
	// The driver decides once in a process. After this sign-in, no value can make it probe.
	server := start(t)
	begin(t, server)
	if platforms := lastLogin(server).Platforms; len(platforms) != 1 || platforms[0] != "disabled" {
		t.Fatalf("the driver reports %v", platforms)
	}
	for before, after := range map[string]string{"": "true", "false": "false"} {
		t.Setenv(variable, before)
		openAccount(t, warehouses.Config{URL: server.URL()})
		same(t, os.Getenv(variable), after)
	}
	same(t, len(server.Activity().Logins), 1) // so opening comes before any connection
}

func TestSessionsShareASignInAndTagTheirStatements(t *testing.T) {
	server := start(t)
	warehouse := openAccount(t, warehouses.Config{URL: server.URL() + "&use_cached_result=false"})
	for _, label := range []string{"orders", strings.Repeat("é", 3000)} {
		s, err := warehouse.Begin(t.Context(), warehouses.Purpose{Label: label})
		check(t, err)
		readsThousandRows(t, s.(*session))
		check(t, s.Close())
	}
	check(t, warehouse.Close())
	activity := server.Activity()
	same(t, activity.Statements, []standin.Statement{{SQL: thousandRows, Tag: "parity: orders"}, {SQL: thousandRows, Tag: "parity: " + strings.Repeat("é", 1992)}})
	same(t, []int{len(activity.Logins), activity.Sessions, activity.Telemetry}, []int{1, 0, 0})
	parameters := activity.Logins[0].Parameters
	same(t, []string{parameters["TIMEZONE"], parameters["ABORT_DETACHED_QUERY"], parameters["USE_CACHED_RESULT"]}, []string{"UTC", "true", "false"})
}
