// Package interrupt turns the signals that end a run into a cancellation.
package interrupt

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// Context gives a context that Ctrl-C, SIGTERM and SIGHUP cancel. A second
// Ctrl-C or SIGTERM ends the process at once. A second SIGHUP does not, since a
// closing terminal sends two.
func Context(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	interrupts, hangups := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(hangups, syscall.SIGHUP)
	}
	go func() {
		var received os.Signal
		select {
		case received = <-interrupts:
		case received = <-hangups:
		case <-ctx.Done():
			return
		}
		signal.Stop(interrupts)
		// The signal may have ended the reader of our output too, and the reports are still to be written.
		signal.Notify(hangups, syscall.SIGPIPE)
		cancel(fmt.Errorf("%s signal received", received))
	}()
	return ctx, func() {
		cancel(nil)
		signal.Stop(interrupts)
		signal.Stop(hangups)
	}
}
