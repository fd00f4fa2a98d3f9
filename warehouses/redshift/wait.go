package redshift

import (
	"context"
	"fmt"
	"time"

	"github.com/parity/parity/warehouses/internal/pgwire"
)

// patience bounds the two waits that Redshift does not: it has no lock timeout, and by default none for a queue.
var patience = struct{ lock, queue time.Duration }{2 * time.Minute, 30 * time.Minute}

// watchWait ends a statement that has not started after too long. It looks through another connection.
func (s *session) watchWait(ctx context.Context, end context.CancelCauseFunc) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done, start := make(chan struct{}), time.Now()
	go func() {
		defer close(done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(patience.lock):
			}
			if err := s.stillWaiting(ctx, time.Since(start)); err != nil {
				end(err)
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// stillWaiting says what the session's statement waits for. It is nil also where that cannot be seen.
func (s *session) stillWaiting(ctx context.Context, waited time.Duration) error {
	conn, err := pgwire.Connect(ctx, s.server, func(context.Context, *pgwire.Conn) error { return nil })
	if err != nil {
		return nil // the statement's own connection reports a server that is gone
	}
	defer conn.Close()
	finds := func(query string) bool {
		rows, _ := conn.Strings(ctx, query)
		return len(rows) > 0
	}
	switch {
	case finds("SELECT 1 FROM svv_transactions WHERE granted = 'f' AND pid = " + s.pid):
		return fmt.Errorf("the statement waited %s for a lock; svv_transactions shows who holds it", waited.Round(time.Second))
	case waited >= patience.queue && finds("SELECT 1 FROM sys_query_history WHERE status = 'queued' AND session_id = "+s.pid):
		return fmt.Errorf("the statement waited %s in a queue and did not start; pick another with query_group=", waited.Round(time.Second))
	}
	return nil
}
