package databricks

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/parity/parity/internal/retry"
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

// resultLimit is the setting that a refusal of a large result names. That refusal has no code.
const resultLimit = "spark.driver.maxResultSize"

// failure makes an error of a server's message.
func failure(message string) error {
	if notReady.MatchString(message) {
		return starting{hiveql.Failure(message).Error()}
	}
	if strings.Contains(message, resultLimit) {
		return fmt.Errorf("%w: %w", warehouses.ErrResultTooLarge, hiveql.Failure(message))
	}
	return hiveql.Failure(message)
}

// startRounds pauses of 15 seconds come to about ten minutes.
var startRounds = 40

// awaitStart repeats an attempt while the warehouse starts. Having waited in
// vain, it gives an error that is not transient, so that nobody waits again.
func awaitStart(ctx context.Context, attempt func() error) error {
	isStarting := func(err error) bool { return errors.As(err, new(starting)) }
	err := retry.Policy{First: 15 * retryPause, Attempts: startRounds + 1}.Do(ctx, attempt, isStarting)
	if last, waitedInVain := errors.AsType[starting](err); waitedInVain {
		return fmt.Errorf("the warehouse did not start: %s", last.answer)
	}
	return err
}
