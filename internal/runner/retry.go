package runner

import (
	"cmp"
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/warehouses"
)

const (
	// defaultOutage is how long a run waits for a warehouse that has gone away.
	defaultOutage = 90 * time.Second
	// wrongAddress is how long it waits for an address that has never answered.
	wrongAddress = 3 * time.Second
)

var (
	// reconnecting lasts as long as the outage may.
	reconnecting = retry.Policy{First: 250 * time.Millisecond, Longest: 5 * time.Second}
	// rechecking is short, since the warehouse can be reached and each try repeats its queries.
	rechecking = retry.Policy{First: time.Second, Longest: 2 * time.Second, Attempts: 3}
)

// retryConnecting drops the sessions and waits, if the error is an outage that may still end.
func (e *Execution) retryConnecting(ctx context.Context, err error) bool {
	seen := e.pool.AvailabilityOf(e.connection.homes)
	if !errors.Is(err, warehouses.ErrTransient) {
		if err == nil {
			seen.Up()
			e.downSince = time.Time{}
		}
		return false
	}
	since, reached := seen.Down()
	if e.downSince.IsZero() {
		e.downSince = since
	}
	patience := cmp.Or(e.pool.options.Outage, defaultOutage)
	if errors.Is(err, syscall.ECONNREFUSED) && !reached {
		patience = min(patience, wrongAddress)
	}
	if time.Since(e.downSince) >= patience {
		return false
	}
	e.dropSessions(err)
	_ = e.reconnects.Wait(ctx) // the next try reports a cancellation
	return true
}

// retryCheck drops the sessions and waits, if the error may pass and there are tries left.
func (e *Execution) retryCheck(ctx context.Context, err error) bool {
	if !errors.Is(err, warehouses.ErrTransient) {
		return false
	}
	e.dropSessions(err)
	return !errors.Is(e.rechecks.Wait(ctx), retry.ErrExhausted)
}

func (e *Execution) dropSessions(cause error) {
	e.reminder.WaitsFor("another try, after: %s", e.scrub(cause.Error()))
	_ = e.disconnect() // they are broken already
}
