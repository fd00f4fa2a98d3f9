package liveness

import (
	"context"
	"database/sql/driver"
	"fmt"
	"net"
	"time"
)

// Dialer makes sockets for a database/sql driver. It closes one that waits on a server that answers no sign-in.
type Dialer struct {
	// Probe signs in to the same server, through sockets that are not watched.
	Probe driver.Connector
	// Silence is also how long a sign-in may take.
	Silence time.Duration
}

// keepAlive notices within a minute that the way to a server is gone.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 10 * time.Second, Count: 3}

// DialContext is that of [net.Dialer].
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{KeepAliveConfig: keepAlive}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	open, stop := context.WithCancel(context.Background())
	socket := &watchedSocket{Conn: conn, stop: stop}
	go socket.watchdog.Watch(open, d.Silence, d.probe, func() { _ = conn.Close() })
	return socket, nil
}

// probe takes a refusal for a sign of life.
func (d Dialer) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, d.Silence)
	defer cancel()
	conn, err := d.Probe.Connect(ctx)
	if err == nil {
		_ = conn.Close()
	} else if ctx.Err() != nil {
		return fmt.Errorf("the server does not answer a new connection either: %w", err)
	}
	return nil
}

type watchedSocket struct {
	net.Conn
	watchdog Watchdog
	stop     context.CancelFunc
}

func (s *watchedSocket) Read(p []byte) (int, error) {
	s.watchdog.Begin()
	defer s.watchdog.End()
	return s.Conn.Read(p)
}

func (s *watchedSocket) Close() error {
	s.stop()
	return s.Conn.Close()
}
