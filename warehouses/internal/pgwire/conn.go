// Package pgwire runs statements over PostgreSQL's wire protocol and streams
// their results as Arrow. It holds what PostgreSQL and Redshift share.
package pgwire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/parity/parity/warehouses"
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
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	// By default the driver answers a cancelled context by hanging up, which loses the transaction.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: patience}
	}
	return config, nil
}

// Conn is one connection. It runs one statement at a time.
type Conn struct {
	// Prelude, if set, gives the SQL to run before each query, or "".
	Prelude func(Transaction) string
	// TextTimes asks for dates and times as text rather than in binary.
	TextTimes bool
	// HexBytes is the number of a type whose text is the hex digits of its bytes, or zero.
	HexBytes uint32

	pg *pgconn.PgConn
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

// Connect signs in and calls setUp, each within the connection timeout.
func Connect(ctx context.Context, config *pgconn.Config, setUp func(context.Context, *Conn) error) (*Conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, explainConnect(ctx, config, err)
	}
	c := &Conn{pg: pg, abandon: func() {}}
	ctx, cancel := context.WithTimeoutCause(ctx, config.ConnectTimeout, transient(errors.New("the server stopped answering after the sign-in")))
	defer cancel()
	if err := setUp(ctx, c); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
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
