package databricks

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
)

// starting is the answer of a warehouse that the request has woken. That takes
// minutes, and the driver gives up within one.
type starting struct{ answer string }

func (s starting) Error() string { return s.answer }
func (starting) Unwrap() error   { return warehouses.ErrTransient }

// notReady is how a starting warehouse refuses a session that it has already granted.
var notReady = regexp.MustCompile(`has not been initialized or had already closed|Couldn't create directory /local_disk`)

// failure makes an error of a server's message.
func failure(message string) error {
	if notReady.MatchString(message) {
		return starting{hiveql.Failure(message).Error()}
	}
	return hiveql.Failure(message)
}

// startRounds pauses of 15 seconds come to ten minutes.
var startRounds = 40

// awaitStart repeats an attempt while the warehouse starts. Having waited in
// vain, it gives an error that is not transient, so that nobody waits again.
func awaitStart(ctx context.Context, attempt func() error) error {
	for round := 0; ; round++ {
		err := attempt()
		last, isStarting := errors.AsType[starting](err)
		switch {
		case !isStarting:
			return err
		case round == startRounds:
			return fmt.Errorf("the warehouse did not start: %s", last.answer)
		}
		if err := sleep(ctx, 15*retryPause); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		return nil
	}
}
