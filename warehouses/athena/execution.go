package athena

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/amazon"
)

const (
	maxQueryBytes = 262_144
	// stopTimeout bounds the requests that stop a query after its context has ended.
	stopTimeout = 10 * time.Second
)

var (
	polling = retry.Policy{First: 25 * time.Millisecond, Longest: time.Second}
	// throttling waits for other queries of the account to end, which takes longer than the SDK's own retries.
	throttling = retry.Policy{First: 500 * time.Millisecond, Longest: 10 * time.Second, For: 3 * time.Minute}
)

// patiently repeats a request while Athena throttles it.
func patiently[T any](ctx context.Context, doing string, request func() (T, error)) (reply T, err error) {
	err = throttling.Do(ctx, func() error {
		reply, err = request()
		return err
	}, func(err error) bool { return amazon.HasCode(err, "TooManyRequestsException", "ThrottlingException") })
	if err != nil {
		return reply, amazon.Explain(ctx, doing, err)
	}
	return reply, nil
}

// execute runs a query to its end, and gives the id of its result. It stops a query that it gives up on.
func (s *session) execute(ctx context.Context, query string) (string, error) {
	id, err := s.start(ctx, query)
	if err != nil {
		return "", err
	}
	status, err := s.await(ctx, id)
	if err != nil {
		stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		if _, stopErr := s.client.StopQueryExecution(stopping, &athena.StopQueryExecutionInput{QueryExecutionId: &id}); stopErr != nil {
			err = fmt.Errorf("%w; the query %s could not be stopped, and may still run", err, id)
		}
		return "", err
	}
	return id, failure(status)
}

func (s *session) start(ctx context.Context, query string) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	query += "\n-- parity " + strconv.QuoteToASCII(s.label)
	if len(query) > maxQueryBytes {
		return "", fmt.Errorf("a query has %d bytes, and Athena takes %d; compare fewer columns in one scenario", len(query), maxQueryBytes)
	}
	input := &athena.StartQueryExecutionInput{
		QueryString:           &query,
		ClientRequestToken:    new(rand.Text() + rand.Text()), // so a repeated request starts no second query
		WorkGroup:             &s.workgroup,
		EngineVersion:         new(engineVersion),
		QueryExecutionContext: &types.QueryExecutionContext{Catalog: &s.catalog, Database: &s.database},
		// A reused result does not notice that the data has changed.
		ResultReuseConfiguration: &types.ResultReuseConfiguration{ResultReuseByAgeConfiguration: &types.ResultReuseByAgeConfiguration{Enabled: false}},
	}
	if s.output != "" {
		input.ResultConfiguration = &types.ResultConfiguration{OutputLocation: &s.output}
	}
	// The request outlives the context for a while, since only its reply names the query to stop.
	starting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, cancel) })()
	started, err := patiently(ctx, "starting a query in the workgroup "+s.workgroup, func() (*athena.StartQueryExecutionOutput, error) {
		return s.client.StartQueryExecution(starting, input)
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(started.QueryExecutionId), nil
}

// await gives a query's final status, and counts the bytes that it scanned.
func (s *session) await(ctx context.Context, id string) (*types.QueryExecutionStatus, error) {
	var scanned int64
	defer func() { s.scanned.Add(scanned) }()
	for pauses := polling.Start(); ; {
		reply, err := patiently(ctx, "following a query", func() (*athena.GetQueryExecutionOutput, error) {
			return s.client.GetQueryExecution(ctx, &athena.GetQueryExecutionInput{QueryExecutionId: &id})
		})
		if err != nil {
			return nil, err
		}
		execution := reply.QueryExecution
		if execution == nil || execution.Status == nil {
			return nil, errors.New("a reply from Athena has no status of the query")
		}
		if execution.Statistics != nil {
			scanned = aws.ToInt64(execution.Statistics.DataScannedInBytes)
		}
		if s.maxBytes > 0 && scanned > s.maxBytes {
			return nil, fmt.Errorf("the query scanned %d bytes, over max_bytes_billed (%d)", scanned, s.maxBytes)
		}
		if state := execution.Status.State; state != types.QueryExecutionStateQueued && state != types.QueryExecutionStateRunning {
			return execution.Status, nil
		}
		if err := pauses.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

// queryError is a query's failure, in Athena's words.
type queryError struct {
	// name is Trino's code for the error, such as TABLE_NOT_FOUND, which Athena has only at the start of its reason.
	name, reason string
}

func (e queryError) Error() string { return e.reason }

func isNamed(err error, names ...string) bool {
	failed, ok := errors.AsType[queryError](err)
	return ok && slices.Contains(names, failed.name)
}

// throttlingTypes are the ErrorTypes of a query that Athena, Glue or S3 throttled.
var throttlingTypes = []int32{1400, 1401, 1403, 1404, 1405, 1406}

// failure gives the error of a final status, or nil for a success.
func failure(status *types.QueryExecutionStatus) error {
	reason := aws.ToString(status.StateChangeReason)
	switch status.State {
	case types.QueryExecutionStateSucceeded:
		return nil
	case types.QueryExecutionStateFailed:
	default: // as when a workgroup's limit on bytes cancels it
		return fmt.Errorf("the query ended as %s in Athena: %s", status.State, reason)
	}
	name, _, _ := strings.Cut(reason, ":")
	err, detail := queryError{name, reason}, status.AthenaError
	switch {
	case detail != nil && (detail.Retryable || slices.Contains(throttlingTypes, aws.ToInt32(detail.ErrorType))):
		return network.Transient(err)
	case name == "NUMERIC_VALUE_OUT_OF_RANGE":
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, err)
	}
	return err
}
