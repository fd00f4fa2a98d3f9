package trino

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// transientNames are the server's errors that say nothing about the statement.
var transientNames = []string{
	"SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE", "QUERY_QUEUE_FULL", "CLUSTER_OUT_OF_MEMORY",
	"TOO_MANY_REQUESTS_FAILED", "PAGE_TRANSPORT_ERROR", "PAGE_TRANSPORT_TIMEOUT", "ABANDONED_QUERY",
	"REMOTE_TASK_ERROR", "REMOTE_TASK_MISMATCH", "REMOTE_HOST_GONE",
}

// position points into our own SQL, which the user has not seen.
var position = regexp.MustCompile(`^line \d+:\d+: `)

// serverError is a statement's failure, in the server's words.
type serverError struct{ name, message string }

func (e serverError) Error() string { return e.message + " (" + e.name + ")" }

// Is lets [errors.Is] see [warehouses.ErrOverflow].
func (e serverError) Is(target error) bool {
	return target == warehouses.ErrOverflow && e.name == "NUMERIC_VALUE_OUT_OF_RANGE"
}

func isNamed(err error, names ...string) bool {
	failure, ok := errors.AsType[serverError](err)
	return ok && slices.Contains(names, failure.name)
}

// explain turns the driver's error into one for users, and marks those that may pass.
func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*trino.ErrTrino](err); ok {
		err = serverError{failure.ErrorName, position.ReplaceAllString(failure.Message, "")}
		if isNamed(err, transientNames...) {
			return network.Transient(err)
		}
		return err
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return explainNetwork(failure.Err) // the URL of a page is a key to it
	}
	if failure, ok := errors.AsType[*trino.ErrQueryFailed](err); ok {
		return explainStatus(failure)
	}
	return err
}

func explainNetwork(err error) error {
	if failure, ok := errors.AsType[unreachable](err); ok {
		err = failure.cause
	}
	_, refused := errors.AsType[refusal](err)
	switch fault := network.Classify(err); {
	case fault == network.NotTLS:
		return errors.New("the server does not speak TLS; add tls=false to the URL if it is meant not to")
	case fault == network.Untrusted:
		return fmt.Errorf("%w; name the server's authority with SSLCertPath=FILE in the URL", err)
	case refused, fault == network.UnknownHost, fault == network.Rejected:
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return network.Transient(fmt.Errorf("gave up waiting for a page of the result, since the server has stopped answering: %w", err))
	}
	return network.Transient(err)
}

func explainStatus(failure *trino.ErrQueryFailed) error {
	reason, _, _ := strings.Cut(fmt.Sprint(failure.Reason), "\n")
	err := fmt.Errorf("the server answered %d %s: %.200s", failure.StatusCode, http.StatusText(failure.StatusCode), reason)
	switch status := failure.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("the sign-in was refused or has expired: %w", err)
	// A coordinator that has restarted knows none of the earlier statements.
	case status == http.StatusNotFound, status == http.StatusGone, network.IsPassingStatus(status):
		return network.Transient(err)
	}
	return err
}
