package pgwire

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/warehouses/internal/liveness"
)

// silence is a variable so that tests can shorten it.
var silence = liveness.Silence

// watchedSocket shows its reads and writes to a watchdog.
type watchedSocket struct {
	net.Conn
	watchdog *liveness.Watchdog
}

func (s watchedSocket) Read(p []byte) (int, error) {
	s.watchdog.Begin()
	defer s.watchdog.End()
	return s.Conn.Read(p)
}

func (s watchedSocket) Write(p []byte) (int, error) {
	s.watchdog.Begin()
	defer s.watchdog.End()
	return s.Conn.Write(p)
}

// endpoint is where a connection was made, of all the hosts and addresses that a URL may stand for.
type endpoint struct{ network, address string }

// connectWatched signs in through a socket that the watchdog sees.
func connectWatched(ctx context.Context, config pgconn.Config, watchdog *liveness.Watchdog) (*pgconn.PgConn, endpoint, error) {
	var last atomic.Pointer[endpoint] // the driver dials again, in the background, to cancel a query
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		last.Store(&endpoint{network, address})
		socket, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedSocket{socket, watchdog}, nil
	}
	pg, err := pgconn.ConnectConfig(ctx, &config)
	if err != nil {
		return nil, endpoint{}, err
	}
	return pg, *last.Load(), nil
}

// backend is the server's end of a connection.
type backend struct {
	endpoint
	pid             uint32
	applicationName string
}

// isNotWorking finds a backend that waits for its client, while that client is known to wait for it.
const isNotWorking = `SELECT 1 FROM pg_catalog.pg_stat_activity WHERE pid = $1 AND application_name = $2 AND usename = session_user
	AND (state LIKE 'idle%' OR wait_event = 'ClientWrite')`

// probe fails if the server does not answer a sign-in, or if its answers on
// the backend's connection are being lost. A refusal is a sign of life, and so
// is a query that waits, as it does when a pooler has no connection to spare.
func (b backend) probe(ctx context.Context, config pgconn.Config) error {
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
	defer cancel()
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, b.network, b.address) }
	config.ValidateConnect, config.BuildContextWatcherHandler = nil, hangUpOnCancel
	pg, err := pgconn.ConnectConfig(ctx, &config)
	if isTimeout(err) {
		return fmt.Errorf("%s does not answer a new connection either", b.address)
	}
	if err != nil {
		return nil
	}
	defer func() { _ = pg.Close(ctx) }()
	found := pg.ExecParams(ctx, isNotWorking, [][]byte{fmt.Append(nil, b.pid), []byte(b.applicationName)}, nil, nil, nil).Read()
	if len(found.Rows) > 0 {
		return fmt.Errorf("%s is not working on it, so the connection is broken", b.address)
	}
	return nil
}
