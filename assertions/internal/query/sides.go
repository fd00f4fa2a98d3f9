package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/parity/parity/internal/value"
)

// OnBoth runs work for the two sides at once, and names the side that fails.
func OnBoth[T any](ctx context.Context, work func(context.Context, value.Side) (T, error)) (results [2]T, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errs := make(chan error)
	for _, side := range value.Sides {
		go func() {
			err := Guard(func() (err error) {
				results[side], err = work(ctx, side)
				return err
			})
			if err != nil {
				err = fmt.Errorf("in the %s: %w", side, err)
			}
			errs <- err
		}()
	}
	first := <-errs
	if first != nil && !errors.Is(first, ErrDryRun) {
		cancel(errors.New("the other side failed"))
	}
	second := <-errs
	return results, cmp.Or(first, second)
}

// Guard turns a panic, such as a driver's, into an error.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

// ErrMoved says that a side's rows changed between two queries.
var ErrMoved = errors.New(`the rows changed while they were being compared; hold them still with "as of", or with a filter such as "is older than"`)
