package faultproxy

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// Freezable relays to a server, and returns its own host and port. While frozen
// is set it still accepts connections, and drops all that the server sends.
func Freezable(t testing.TB, server string, frozen *atomic.Bool) string {
	return Relay(t, server, func() (toServer, toClient Pump) {
		return func(to, from net.Conn) { _, _ = io.Copy(to, from) },
			func(to, from net.Conn) { _, _ = io.Copy(unlessFrozen{to, frozen}, from) }
	})
}

type unlessFrozen struct {
	to     io.Writer
	frozen *atomic.Bool
}

func (w unlessFrozen) Write(p []byte) (int, error) {
	if w.frozen.Load() {
		return len(p), nil
	}
	return w.to.Write(p)
}
