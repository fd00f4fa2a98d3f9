package pgwire

import (
	"os"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/internal/network"
)

const tlsAdvice = "for verified TLS, name the server's authority in the URL with sslrootcert=FILE; " +
	"or write sslmode=require to encrypt without verifying, or sslmode=disable for no TLS"

var sslModeParameter = regexp.MustCompile(`[?&]sslmode=[^&]`)

// verifyOtherHosts replaces libpq's default, which checks no certificate and falls
// back to plain text, for each host but this machine. It leaves alone a mode
// that the URL or PGSSLMODE names, and any but "prefer" in a service file.
func verifyOtherHosts(config *pgconn.Config, url string) {
	all := attempts(config)
	remote := slices.DeleteFunc(slices.Clone(all), isLocal)
	if len(remote) == 0 || isPlain(remote[0]) || sslModeParameter.MatchString(url) || os.Getenv("PGSSLMODE") != "" {
		return
	}
	// With direct negotiation the default has no fallback, and still checks nothing.
	if !slices.ContainsFunc(remote, isPlain) && config.SSLNegotiation != "direct" {
		return
	}
	for _, attempt := range slices.DeleteFunc(remote, isPlain) {
		attempt.TLSConfig.InsecureSkipVerify, attempt.TLSConfig.ServerName = false, attempt.Host
	}
	// The first attempt stays, since it is local or encrypted.
	config.Fallbacks = slices.DeleteFunc(all[1:], func(attempt *pgconn.FallbackConfig) bool { return isPlain(attempt) && !isLocal(attempt) })
}

// attempts lists the ways in which the driver tries to connect, in turn.
func attempts(config *pgconn.Config) []*pgconn.FallbackConfig {
	return append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}}, config.Fallbacks...)
}

func isPlain(attempt *pgconn.FallbackConfig) bool { return attempt.TLSConfig == nil }

func isLocal(attempt *pgconn.FallbackConfig) bool {
	kind, _ := pgconn.NetworkAddress(attempt.Host, attempt.Port)
	return kind == "unix" || network.IsLoopback(attempt.Host)
}

// verifies reports whether an attempt checks the server's certificate. The driver does verify-ca in a callback.
func verifies(attempt *pgconn.FallbackConfig) bool {
	return !isPlain(attempt) && (!attempt.TLSConfig.InsecureSkipVerify || attempt.TLSConfig.VerifyPeerCertificate != nil)
}
