// Package pgwire runs statements over PostgreSQL's wire protocol and streams
// their results as Arrow. It holds what PostgreSQL and Redshift share.
package pgwire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/liveness"
)

const (
	connectTimeout = 20 * time.Second
	// patience is how long a server has to answer a cancellation or a goodbye.
	patience = 2 * time.Second
)

// ParseURL reads a libpq connection URL, whatever its scheme.
func ParseURL(url string) (*pgconn.Config, error) {
	_, rest, found := strings.Cut(url, "://")
	if !found {
		return nil, errMalformedURL
	}
	config, err := pgconn.ParseConfig("postgres://" + rest)
	if err != nil {
		return nil, explainURL(err)
	}
	verifyOtherHosts(config, url)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	// By default the driver answers a cancelled context by hanging up, which loses the transaction.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: patience}
	}
	return config, nil
}

// hangUpOnCancel is the driver's own answer to a cancelled context.
func hangUpOnCancel(conn *pgconn.PgConn) ctxwatch.Handler {
	return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn()}
}

// Conn is one connection. It runs one statement at a time.
type Conn struct {
	// Prelude, if set, gives the SQL to run before each query, or "".
	Prelude func(Transaction) string
	// TextTimes asks for dates and times as text rather than in binary.
	TextTimes bool
	// HexBytes is the number of a type whose text is the hex digits of its bytes, or zero.
	HexBytes uint32

	pg           *pgconn.PgConn
	config       *pgconn.Config
	watchdog     liveness.Watchdog
	stopWatching func()
	// abandon ends the latest query, if its rows are still coming.
	abandon func()
}

// Transaction is the state in which the last statement left a connection.
type Transaction byte

// The states, as the protocol writes them.
const (
	NoTransaction     Transaction = 'I'
	OpenTransaction   Transaction = 'T'
	FailedTransaction Transaction = 'E'
)

// Connect signs in and calls setUp, each within the connection timeout. From then
// on, a statement ends with an error if the server freezes or its answer is lost.
func Connect(ctx context.Context, config *pgconn.Config, setUp func(context.Context, *Conn) error) (*Conn, error) {
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	c := &Conn{config: config, abandon: func() {}, stopWatching: stopWatching}
	pg, reached, err := connectWatched(ctx, *config, &c.watchdog)
	if err != nil {
		stopWatching()
		return nil, explainConnect(ctx, config, err)
	}
	c.pg = pg
	ctx, cancel := context.WithTimeoutCause(ctx, config.ConnectTimeout, network.Transient(errors.New("the server stopped answering after the sign-in")))
	defer cancel()
	if err := setUp(ctx, c); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	server := backend{reached, pg.PID(), pg.ParameterStatus("application_name")}
	go c.watchdog.Watch(watching, silence, func(ctx context.Context) error { return server.probe(ctx, *config) }, func() { _ = pg.Conn().Close() })
	return c, nil
}

// Server says what the connection's settings and socket tell: the hosts, the database, the user and the use of TLS.
func (c *Conn) Server() warehouses.Server {
	all := attempts(c.config)
	hosts := make([]string, len(all))
	for i, attempt := range all {
		_, hosts[i] = pgconn.NetworkAddress(attempt.Host, attempt.Port)
	}
	_, encrypted := c.pg.Conn().(*tls.Conn)
	verified := !slices.ContainsFunc(all, func(attempt *pgconn.FallbackConfig) bool { return !verifies(attempt) })
	return warehouses.Server{Host: strings.Join(slices.Compact(hosts), ","), Database: cmp.Or(c.config.Database, c.config.User), User: c.config.User,
		Version: c.pg.ParameterStatus("server_version"), Encrypted: encrypted, Verified: verified}
}

// Exec runs Parity's own statements, which may be several, with no prelude.
func (c *Conn) Exec(ctx context.Context, statements string) error {
	return c.explain(ctx, c.pg.Exec(ctx, statements).Close())
}

// Fields describes the result of a query without running it. The server
// refuses a text that holds more than one statement.
func (c *Conn) Fields(ctx context.Context, query string) ([]pgconn.FieldDescription, error) {
	if strings.Contains(query, "\x00") {
		return nil, errors.New("the SQL holds a NUL character, which this engine cannot read")
	}
	if c.Prelude != nil {
		if prelude := c.Prelude(Transaction(c.pg.TxStatus())); prelude != "" {
			if err := c.Exec(ctx, prelude); err != nil {
				return nil, err
			}
		}
	}
	statement, err := c.pg.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	if len(statement.Fields) == 0 {
		return nil, errors.New("the SQL gives no columns; Parity runs only queries")
	}
	return statement.Fields, nil
}

// Close stops a running query and hangs up, which rolls back an open transaction.
// It never fails: a connection that is already lost is as good as closed.
func (c *Conn) Close() error {
	c.abandon()
	c.stopWatching()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = c.pg.Close(ctx)
	// After a network error the driver cancels the query in the background.
	select {
	case <-c.pg.CleanupDone():
	case <-ctx.Done():
		_ = c.pg.Conn().Close()
	}
	return nil
}

// ServerTimeout gives the statement_timeout, in milliseconds, that backs up a
// client's. It is a little longer, so that the client's explanation comes first.
func ServerTimeout(client time.Duration) int64 {
	return min((client + time.Second).Milliseconds(), math.MaxInt32)
}

// ApplicationName is what the server's lists of sessions show: at most 63 bytes, of printable ASCII.
func ApplicationName(purpose warehouses.Purpose) string {
	return strings.TrimSpace(fmt.Sprintf("%.63s", strings.Map(func(c rune) rune {
		if c < ' ' || c > '~' {
			return '?'
		}
		return c
	}, "parity "+purpose.Label)))
}
