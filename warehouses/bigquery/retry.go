package bigquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/warehouses"
)

var patience = struct {
	attempts int           // at one request
	pause    time.Duration // the wait before the second attempt; it then doubles
	silence  time.Duration // the longest wait for a reply
	queue    time.Duration // the longest wait for a job to start
	cleanUp  time.Duration // for cancelling a job or dropping a table
}{attempts: 5, pause: time.Second, silence: 2 * time.Minute, queue: 30 * time.Minute, cleanUp: 10 * time.Second}

var (
	errMiscount = errors.New("the result did not arrive whole")
	errSilent   = errors.New("BigQuery did not answer")
)

// refusal is an error that BigQuery gave, as a reply or as the outcome of a job.
type refusal struct {
	code            int // of HTTP; zero for a job
	reason, message string
}

func (r *refusal) Error() string {
	if r.reason == "bytesBilledLimitExceeded" {
		return r.message + " Raise max_bytes_billed, or check fewer columns or partitions."
	}
	return r.message
}

// Is lets [errors.Is] see the limits that Parity can work within.
func (r *refusal) Is(target error) bool {
	return target == warehouses.ErrResultTooLarge && r.reason == "responseTooLarge" ||
		target == warehouses.ErrOutOfResources && r.reason == "resourcesExceeded"
}

// evaluation is the failure of a query that passed its dry run, over one of its
// values. BigQuery has one code for all of those, so each may be an overflow.
type evaluation struct{ error }

func (e evaluation) Unwrap() []error { return []error{e.error, warehouses.ErrOverflow} }

func asEvaluation(err error) error {
	if r, ok := errors.AsType[*refusal](err); ok && r.reason == "invalidQuery" {
		return evaluation{err}
	}
	return err
}

func hasCode(err error, code int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.code == code
}

// call repeats a request that is safe to repeat, and gives each attempt a time limit.
func call[Reply any](ctx context.Context, w *warehouse, request func(context.Context) (Reply, error)) (reply Reply, err error) {
	err = w.retry(ctx, func() (err error) {
		ctx, cancel := context.WithTimeoutCause(ctx, patience.silence, errSilent)
		defer cancel()
		reply, err = request(ctx)
		return causeOf(ctx, err)
	})
	return reply, err
}

// causeOf replaces the error of a request by the reason why its context ended, if it has.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// retry repeats an attempt while it meets passing faults, and then marks the last as transient.
func (w *warehouse) retry(ctx context.Context, attempt func() error) error {
	pauses := retry.Policy{First: patience.pause, Longest: 32 * patience.pause, Attempts: patience.attempts}.Start()
	for renewed := false; ; {
		err := plain(attempt())
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case hasCode(err, http.StatusUnauthorized) || status.Code(err) == codes.Unauthenticated:
			if renewed || !w.signIn.renew() {
				return fmt.Errorf("%w: %w", errSignIn, err)
			}
			renewed = true
		case !mayPass(err) || failedJob(err) || pauses.Wait(ctx) != nil:
			return causeOf(ctx, marked(err))
		}
	}
}

// plain reduces the client's error to BigQuery's own words.
func plain(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok && errors.Is(err, errSignIn) {
		return request.Err
	}
	reply, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return err
	}
	r := &refusal{code: reply.Code, message: cmp.Or(reply.Message, fmt.Sprintf("BigQuery answered %d %s", reply.Code, http.StatusText(reply.Code)))}
	if len(reply.Errors) > 0 {
		r.reason = reply.Errors[0].Reason
	}
	return r
}

func marked(err error) error {
	if mayPass(err) {
		return network.Transient(err)
	}
	return err
}

// failedJob reports whether only a new job could help.
func failedJob(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && strings.HasPrefix(r.reason, "job")
}

func mayPass(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		return network.IsPassingStatus(r.code) || slices.Contains([]string{"backendError", "internalError", "rateLimitExceeded",
			"jobBackendError", "jobInternalError", "jobRateLimitExceeded"}, r.reason)
	}
	if denied, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return network.IsPassingStatus(denied.Response.StatusCode)
	}
	if s, ok := status.FromError(err); ok {
		return slices.Contains([]codes.Code{codes.Unavailable, codes.Internal, codes.Aborted, codes.DeadlineExceeded, codes.ResourceExhausted}, s.Code())
	}
	if errors.Is(err, errSignIn) {
		return false
	}
	return network.Classify(err) == network.Lost || errors.Is(err, errMiscount) || errors.Is(err, errSilent)
}

func miscount(read, total uint64) error {
	return fmt.Errorf("%w: BigQuery sent %d rows of %d", errMiscount, read, total)
}
