package bigquery

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/retry"
)

var notInLabel = regexp.MustCompile(`[^\p{Ll}\p{Lo}0-9_-]+`)

func labelsFor(scenario string) map[string]string {
	const longest = 63
	value := []rune(strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(scenario), "-"), "-"))
	return map[string]string{"tool": "parity", "scenario": string(value[:min(len(value), longest)])}
}

// newJob names the job itself, so that sending it twice cannot run it twice.
func (s *session) newJob(configuration api.JobConfiguration, location string) *api.Job {
	configuration.Labels, configuration.JobTimeoutMs = s.labels, s.timeout.Milliseconds()
	return &api.Job{Configuration: &configuration,
		JobReference: &api.JobReference{ProjectId: s.billingProject, JobId: "parity_" + rand.Text(), Location: location}}
}

func (s *session) queryConfiguration(query string) *api.JobConfigurationQuery {
	configuration := &api.JobConfigurationQuery{Query: query, UseLegacySql: new(false),
		// A project may have another default zone.
		ConnectionProperties: []*api.ConnectionProperty{{Key: "time_zone", Value: "UTC"}}}
	if s.dataset != "" {
		configuration.DefaultDataset = &api.DatasetReference{ProjectId: s.project, DatasetId: s.dataset}
	}
	return configuration
}

// plan is what a dry run tells of a query.
type plan struct {
	columns        []*api.TableFieldSchema
	bytes          int64
	location, user string
}

// dryRun costs nothing. BigQuery has no read-only mode, so this is also where
// anything but a query is refused.
func (s *session) dryRun(ctx context.Context, query string) (plan, error) {
	request := s.newJob(api.JobConfiguration{DryRun: true, Query: s.queryConfiguration(query)}, s.location)
	job, err := call(ctx, s.warehouse, func(ctx context.Context) (*api.Job, error) {
		return s.rest.Jobs.Insert(s.billingProject, request).Context(ctx).Do()
	})
	if err == nil {
		err = outcome(job)
	}
	if err != nil {
		return plan{}, err
	}
	if job.JobReference == nil || job.Statistics == nil || job.Statistics.Query == nil {
		return plan{}, errors.New("BigQuery's dry run did not describe the query")
	}
	found := job.Statistics.Query
	if found.StatementType != "SELECT" || found.Schema == nil {
		return plan{}, fmt.Errorf("the SQL would run %s; Parity only reads", found.StatementType)
	}
	return plan{columns: found.Schema.Fields, bytes: found.TotalBytesProcessed, location: job.JobReference.Location, user: job.UserEmail}, nil
}

func (s *session) Estimate(ctx context.Context, query string) (string, error) {
	plan, err := s.dryRun(ctx, query)
	if err != nil {
		return "", err
	}
	estimate := humanize.Bytes(uint64(plan.bytes)) + " scanned"
	if s.maxBytesBilled > 0 && plan.bytes > s.maxBytesBilled {
		estimate += ", over max_bytes_billed"
	}
	return estimate, nil
}

// submit starts a query job. Its request outlives a cancellation a little:
// a job that arrived after the call to cancel it would run on.
func (s *session) submit(ctx context.Context, job *api.Job) error {
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(patience.cleanUp/4, stop) })()
	return unlessDuplicate(s.retry(ctx, func() error {
		attempt, cancel := context.WithTimeout(lasting, patience.silence)
		defer cancel()
		_, err := s.rest.Jobs.Insert(s.billingProject, job).Context(attempt).Do()
		return err
	}))
}

// unlessDuplicate forgives a conflict over a name of our own: an earlier attempt did arrive.
func unlessDuplicate(err error) error {
	if hasCode(err, http.StatusConflict) {
		return nil
	}
	return err
}

func (s *session) job(ctx context.Context, reference *api.JobReference) (*api.Job, error) {
	job, err := call(ctx, s.warehouse, func(ctx context.Context) (*api.Job, error) {
		return s.rest.Jobs.Get(reference.ProjectId, reference.JobId).Location(reference.Location).Context(ctx).Do()
	})
	if err == nil && (job.Status == nil || job.Statistics == nil || job.Configuration == nil) {
		return nil, errors.New("BigQuery did not describe the job")
	}
	return job, err
}

// finished waits for a job to end, and fails if the job did.
func (s *session) finished(ctx context.Context, reference *api.JobReference) (*api.Job, error) {
	polls, start := retry.Policy{First: patience.pause / 4, Longest: 4 * patience.pause}.Start(), time.Now()
	for {
		job, err := s.job(ctx, reference)
		if err != nil {
			return nil, err
		}
		if job.Status.State == "DONE" {
			return job, outcome(job)
		}
		if err := cmp.Or(queuedTooLong(job, start), polls.Wait(ctx)); err != nil {
			return nil, err
		}
	}
}

func queuedTooLong(job *api.Job, since time.Time) error {
	if job.Status.State != "PENDING" || time.Since(since) < patience.queue {
		return nil
	}
	return fmt.Errorf("the job waited %s in BigQuery's queue and did not start; run fewer at once, or name a billing_project with free slots", patience.queue)
}

func outcome(job *api.Job) error {
	if job.Status == nil || job.Status.ErrorResult == nil {
		return nil
	}
	return marked(&refusal{reason: job.Status.ErrorResult.Reason, message: job.Status.ErrorResult.Message})
}

// abandon cancels a job after a failure, which it returns. Left alone, the job would run and be billed.
func (s *session) abandon(reference *api.JobReference, failure error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience.cleanUp)
	defer cancel()
	_, err := call(ctx, s.warehouse, func(ctx context.Context) (*api.JobCancelResponse, error) {
		return s.rest.Jobs.Cancel(reference.ProjectId, reference.JobId).Location(reference.Location).Context(ctx).Do()
	})
	if err != nil && !hasCode(err, http.StatusNotFound) {
		return fmt.Errorf("%w (the job %s could not be cancelled, and may still be running)", failure, reference.JobId)
	}
	return failure
}
