// Package faultproxy is a loopback TCP proxy for tests, which cuts or stalls a
// connection at a chosen point of the server's reply.
package faultproxy

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Action is what a fault does to a connection.
type Action int

// The actions.
const (
	Cut     Action = iota // hang up on both ends
	Stall                 // pass on nothing more from the server, and keep the connection open
	Pass                  // go on, having called Fault.Do
	Restart               // hang up on every connection, and on each new one for a second
)

const downtime = time.Second

// Fault says when to act, and how. It strikes a connection at most once.
type Fault struct {
	// Request arms the fault on a connection once its client has sent this text. If empty, any text does.
	Request string
	// After is how many bytes of the reply get through first.
	After int
	// Times is how many connections it strikes; zero is all.
	Times  int
	Action Action
	// Do, if set, is called before the action, while the reply is held back.
	Do func()
}

// Proxy stands between clients and one server.
type Proxy struct {
	// Address is the host and port that clients connect to.
	Address string

	fault  Fault
	struck atomic.Int64

	mutex     sync.Mutex
	clients   []io.Closer
	downUntil time.Time
}

// Start starts a proxy to the server at a host and port. It stops with the test.
func Start(t testing.TB, server string, fault Fault) *Proxy {
	t.Helper()
	p := &Proxy{fault: fault}
	p.Address = Relay(t, server, func() (toServer, toClient Pump) {
		var armed atomic.Bool
		return func(server, client net.Conn) { p.sendRequests(server, client, &armed) },
			func(client, server net.Conn) { p.sendReplies(client, server, &armed) }
	})
	return p
}

// Struck counts the connections that the fault has struck.
func (p *Proxy) Struck() int {
	if struck := int(p.struck.Load()); p.fault.Times == 0 || struck < p.fault.Times {
		return struck
	}
	return p.fault.Times
}

const chunkSize = 32 << 10

// admit records a client, and reports whether the server is up.
func (p *Proxy) admit(client io.Closer) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.clients = append(p.clients, client)
	return time.Now().After(p.downUntil)
}

func (p *Proxy) restart() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, client := range p.clients {
		_ = client.Close()
	}
	p.clients, p.downUntil = nil, time.Now().Add(downtime)
}

func (p *Proxy) sendRequests(server io.Writer, client io.ReadCloser, armed *atomic.Bool) {
	if !p.admit(client) {
		return
	}
	var recent []byte // the text may arrive in pieces
	for chunk := make([]byte, chunkSize); ; {
		n, err := client.Read(chunk)
		recent = append(recent[max(0, len(recent)-len(p.fault.Request)):], chunk[:n]...)
		if bytes.Contains(recent, []byte(p.fault.Request)) {
			armed.Store(true)
		}
		if _, writeErr := server.Write(chunk[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

func (p *Proxy) sendReplies(client io.Writer, server io.Reader, armed *atomic.Bool) {
	var held []byte
	for chunk, allowed := make([]byte, chunkSize), p.fault.After; len(held) == 0; {
		n, err := server.Read(chunk)
		passed := n
		if armed.Load() {
			passed = min(n, allowed)
			allowed, held = allowed-passed, chunk[passed:n]
		}
		if _, writeErr := client.Write(chunk[:passed]); err != nil || writeErr != nil {
			return
		}
	}
	action := Pass
	if turn := int(p.struck.Add(1)); p.fault.Times == 0 || turn <= p.fault.Times {
		if action = p.fault.Action; p.fault.Do != nil {
			p.fault.Do()
		}
	}
	switch action {
	case Pass:
		_, _ = io.Copy(client, io.MultiReader(bytes.NewReader(held), server))
	case Stall:
		_, _ = io.Copy(io.Discard, server)
	case Restart:
		p.restart()
	case Cut:
	}
}
