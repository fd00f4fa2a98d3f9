package faultproxy

import (
	"context"
	"net"
	"sync"
	"testing"
)

// Pump carries one direction of a connection. When it returns, the connection is closed.
type Pump func(to, from net.Conn)

// Relay listens on loopback until the test ends, and joins each client to the
// server through a new pair of pumps. It returns its host and port.
func Relay(t testing.TB, server string, pumps func() (toServer, toClient Pump)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(context.Background())
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { join(ctx, client, server, pumps) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		stop()
		running.Wait()
	})
	return listener.Addr().String()
}

func join(ctx context.Context, client net.Conn, address string, pumps func() (toServer, toClient Pump)) {
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		_ = client.Close()
		return
	}
	ctx, hangUp := context.WithCancel(ctx)
	toServer, toClient := pumps()
	var running sync.WaitGroup
	running.Go(func() { defer hangUp(); toServer(server, client) })
	running.Go(func() { defer hangUp(); toClient(client, server) })
	<-ctx.Done()
	_, _ = client.Close(), server.Close()
	running.Wait()
}
