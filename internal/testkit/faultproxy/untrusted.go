package faultproxy

import (
	"bufio"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

// Untrusted starts a TLS server whose certificate no authority has signed, and returns its host
// and port. The test fails if a client sends it anything after the handshake. It also serves a
// client that asks for TLS first, as PostgreSQL's protocol does.
func Untrusted(t testing.TB) string {
	t.Helper()
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateActive {
			t.Error("a client trusted a certificate that no authority has signed")
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return Relay(t, server.Listener.Addr().String(), func() (toServer, toClient Pump) {
		return grantTLS, func(client, server net.Conn) { _, _ = io.Copy(client, server) }
	})
}

func grantTLS(server, client net.Conn) {
	const handshake, requestSize = 0x16, 8
	requests := bufio.NewReader(client)
	if first, err := requests.Peek(1); err == nil && first[0] != handshake {
		_, _ = requests.Discard(requestSize)
		_, _ = io.WriteString(client, "S")
	}
	_, _ = io.Copy(server, requests)
}
