package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/parity/parity/warehouses"
)

const (
	// closeGrace is how long an abandoned result may take to end by itself before it is killed.
	closeGrace = 100 * time.Millisecond
	// killTimeout is how long a killed statement may take to end before its connection is dropped.
	killTimeout = 5 * time.Second
	killAgain   = 250 * time.Millisecond
)

// statement is a running query. The driver would answer a cancelled context by
// dropping the connection, which loses the snapshot and leaves the query
// running. So the driver never sees that context, and the query is killed instead.
type statement struct {
	session *session
	// mark starts the statement's text, and no other's.
	mark    string
	rows    *sql.Rows
	columns []warehouses.Column
	stop    context.CancelFunc
	// ended is closed when the server has answered in full, and watched when nothing will kill any more.
	ended, watched chan struct{}
}

func (s *session) start(ctx context.Context, query string) (*statement, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if s.lost != nil {
		return nil, s.lost
	}
	s.statements++
	stopping, stop := context.WithCancel(ctx)
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	running := &statement{session: s, mark: fmt.Sprintf("/* parity %s.%d:", s.id, s.statements),
		stop: stop, ended: make(chan struct{}), watched: make(chan struct{})}
	go running.watch(stopping, disconnect)

	label := strings.ReplaceAll(strconv.QuoteToASCII(s.label), "*", "_")
	var err error
	running.rows, err = s.conn.QueryContext(connected, running.mark+label+" */ "+query)
	if err == nil {
		running.columns, err = resultColumns(running.rows)
	}
	if err != nil {
		err = s.explain(ctx, err)
		running.finish()
		return nil, err
	}
	return running, nil
}

// finish returns once the server no longer runs the statement.
func (s *statement) finish() {
	defer s.stop()
	if s.rows != nil {
		impatience := time.AfterFunc(closeGrace, s.stop)
		_ = s.rows.Close() // which reads all that the server still sends
		impatience.Stop()
	}
	close(s.ended)
	<-s.watched
	if s.session.lost != nil { // the server may not have noticed that its client is gone
		ctx, cancel := context.WithTimeout(context.Background(), killTimeout)
		defer cancel()
		s.kill(ctx)
	}
}

func (s *statement) watch(stopping context.Context, disconnect context.CancelFunc) {
	defer close(s.watched)
	defer disconnect()
	select {
	case <-s.ended:
		return
	case <-stopping.Done():
	}
	ctx, cancel := context.WithTimeout(context.Background(), killTimeout)
	defer cancel()
	for ctx.Err() == nil {
		s.kill(ctx)
		select {
		case <-s.ended:
			return
		case <-time.After(killAgain): // the statement may not have begun yet
		}
	}
}

// kill finds the statement by its mark. Behind a load balancer, a second
// connection may reach another server, where a connection's number is a stranger's.
func (s *statement) kill(ctx context.Context) {
	conn, err := s.session.warehouse.db.Conn(ctx)
	if err != nil {
		return
	}
	defer conn.Close()
	var id uint64
	if conn.QueryRowContext(ctx, "SELECT id FROM information_schema.processlist WHERE info LIKE '"+s.mark+"%'").Scan(&id) == nil {
		_, _ = conn.ExecContext(ctx, fmt.Sprintf("KILL QUERY %d", id))
	}
}
