// Package retry spaces out the attempts at something that may fail for a while.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Policy says how long to pause between attempts, and when to give up. Pauses
// double from First to Longest, each varied by up to a quarter.
type Policy struct {
	First, Longest time.Duration
	// Attempts bounds the attempts, the first included. Zero is no bound.
	Attempts int
	// For is how long attempts go on after the first failure; the last one
	// starts no earlier. Zero is no bound.
	For time.Duration
}

// ErrExhausted says that a policy allows no further attempt.
var ErrExhausted = errors.New("no attempts are left")

// Do repeats an attempt while it fails with an error that mayPass accepts. It
// returns the last error, or the context's cause if that ends during a pause.
func (p Policy) Do(ctx context.Context, attempt func() error, mayPass func(error) bool) error {
	pauses := p.Start()
	for {
		err := attempt()
		if err == nil || !mayPass(err) {
			return err
		}
		switch stop := pauses.Wait(ctx); {
		case errors.Is(stop, ErrExhausted):
			return err
		case stop != nil:
			return stop
		}
	}
}

// Pauses is a policy in progress, for a loop that [Policy.Do] does not fit.
type Pauses struct {
	policy       Policy
	lengths      backoff.ExponentialBackOff
	failures     int
	firstFailure time.Time
}

// Start begins a series of attempts.
func (p Policy) Start() *Pauses {
	return &Pauses{policy: p, lengths: backoff.ExponentialBackOff{
		InitialInterval: p.First, MaxInterval: max(p.First, p.Longest), Multiplier: 2, RandomizationFactor: 0.25}}
}

// Wait pauses after a failed attempt. It returns nil if another is due, and
// otherwise [ErrExhausted] or the context's cause.
func (p *Pauses) Wait(ctx context.Context) error { return p.WaitAtLeast(ctx, 0) }

// WaitAtLeast is [Pauses.Wait] for a server that has asked for a pause, which is granted up to the policy's longest.
func (p *Pauses) WaitAtLeast(ctx context.Context, asked time.Duration) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if p.failures == 0 {
		p.firstFailure = time.Now()
	}
	p.failures++
	if p.policy.Attempts > 0 && p.failures >= p.policy.Attempts || p.policy.For > 0 && time.Since(p.firstFailure) >= p.policy.For {
		return ErrExhausted
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(max(p.lengths.NextBackOff(), min(asked, p.lengths.MaxInterval))):
		return nil
	}
}
