package retry_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parity/parity/internal/retry"
)

var errPassing, errLasting = errors.New("passing"), errors.New("lasting")

func isPassing(err error) bool { return errors.Is(err, errPassing) }

func TestDoStopsAtSuccessALastingErrorOrTheLastAttempt(t *testing.T) {
	for name, c := range map[string]struct {
		outcomes []error
		attempts int
	}{
		"success":   {[]error{errPassing, nil, errPassing}, 2},
		"lasting":   {[]error{errPassing, errLasting, nil}, 2},
		"exhausted": {[]error{errPassing, errPassing, errPassing, nil}, 3},
	} {
		attempts := 0
		err := retry.Policy{Attempts: 3}.Do(t.Context(), func() error {
			attempts++
			return c.outcomes[attempts-1]
		}, isPassing)
		if attempts != c.attempts || !errors.Is(err, c.outcomes[c.attempts-1]) {
			t.Errorf("%s: %v after %d attempts", name, err, attempts)
		}
	}
}

func TestAttemptsOutlastAnOutageThatStartsLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var outage time.Time
		attempts := 0
		err := retry.Policy{First: time.Second, Longest: 10 * time.Second, For: time.Minute}.Do(t.Context(), func() error {
			if attempts++; attempts == 1 {
				time.Sleep(time.Hour)
				outage = time.Now()
			}
			return errPassing
		}, isPassing)
		if lasted := time.Since(outage); !isPassing(err) || lasted < time.Minute || lasted > 73*time.Second || attempts > 12 {
			t.Errorf("%v after %d attempts in %s", err, attempts, lasted)
		}
	})
}

func TestAPauseIsAsLongAsAskedUpToTheLongestAndEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pauses, start := retry.Policy{First: time.Second, Longest: time.Minute}.Start(), time.Now()
		if err := pauses.WaitAtLeast(t.Context(), time.Hour); err != nil || time.Since(start) != time.Minute {
			t.Errorf("%v after %s", err, time.Since(start))
		}
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Millisecond, errLasting)
		defer cancel()
		if err := pauses.Wait(ctx); !errors.Is(err, errLasting) {
			t.Errorf("got %v", err)
		}
	})
}
