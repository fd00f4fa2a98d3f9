// Package liveness ends a wait on a server that has stopped, and leaves alone
// one that is only busy. TCP keepalives cannot tell the two apart, since the
// kernel of a frozen server answers them.
package liveness

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/parity/parity/internal/network"
)

// Silence is how long a call may wait before the server is probed, and between probes.
const Silence = 30 * time.Second

// failuresAllowed is how many probes in a row may fail before the next failure ends the wait.
const failuresAllowed = 1

// Watchdog watches the calls on one connection. The zero value is ready.
type Watchdog struct {
	begun, ended atomic.Int64
	cause        atomic.Pointer[error]
}

// Begin marks the start of a call that waits for the server.
func (w *Watchdog) Begin() { w.begun.Add(1) }

// End marks the end of such a call.
func (w *Watchdog) End() { w.ended.Add(1) }

// Watch runs until ctx ends. Whenever a call has waited for the length of silence
// it calls probe, which asks the server through another connection and fails only
// on a sign that no answer will come. After two failures in a row, Watch calls cut.
func (w *Watchdog) Watch(ctx context.Context, silence time.Duration, probe func(context.Context) error, cut func()) {
	for failures := 0; ; {
		begun, ended := w.begun.Load(), w.ended.Load()
		isWaiting := func() bool { return begun > ended && w.ended.Load() == ended }
		select {
		case <-ctx.Done():
			return
		case <-time.After(silence):
		}
		var err error
		if isWaiting() {
			err = probe(ctx)
		}
		switch {
		case err == nil || !isWaiting() || ctx.Err() != nil:
			failures = 0
		case failures < failuresAllowed:
			failures++
		default:
			w.cause.Store(new(network.Transient(fmt.Errorf("gave up waiting for the answer to a statement: %w", err))))
			cut()
			return
		}
	}
}

// Err says why the connection was cut, or is nil.
func (w *Watchdog) Err() error {
	if cause := w.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}
