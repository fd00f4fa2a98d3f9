package bigquery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/testkit/standins/bigquery/googlesql"
)

const (
	resultsDataset = "_results"
	leastBilled    = 10 << 20
	pageRows       = 3000 // stands for the limit of 10 MB
)

type job struct {
	request *api.Job
	cancel  context.CancelFunc
	started atomic.Bool
	done    chan struct{} // closed once the fields below are set

	statistics api.JobStatistics
	columns    []googlesql.Column
	rows       [][]*string
	err        error
}

func (j *job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *job) describe() *api.Job {
	described := *j.request
	described.Status, described.Statistics = &api.JobStatus{State: "RUNNING"}, &api.JobStatistics{}
	if !j.started.Load() {
		described.Status.State = "PENDING"
	}
	if j.ended() {
		described.Status.State, described.Statistics = "DONE", &j.statistics
		if j.err != nil {
			described.Status.ErrorResult = &api.ErrorProto{Reason: explain(j.err).Reason, Message: explain(j.err).Message}
		}
	}
	return &described
}

// Jobs describes every job so far, dry runs apart.
func (s *Server) Jobs() (jobs []*api.Job) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, job := range s.jobs {
		jobs = append(jobs, job.describe())
	}
	return jobs
}

var labelText = regexp.MustCompile(`^[\p{Ll}\p{Lo}\pN_-]{0,63}$`)

func (s *Server) insertJob(e *exchange) (*api.Job, error) {
	var request api.Job
	if err := json.NewDecoder(e.Body).Decode(&request); err != nil {
		return nil, err
	}
	configuration, query := request.Configuration, request.Configuration.Query
	if err := e.begin(map[bool]Call{true: DryRun, false: InsertJob}[configuration.DryRun]); err != nil {
		return nil, err
	}
	if query.UseLegacySql == nil || *query.UseLegacySql {
		return nil, refusal("invalid", "The stand-in does not run legacy SQL, which is the default.")
	}
	dataset := googlesql.Dataset{Project: e.PathValue("project")}
	if query.DefaultDataset != nil {
		dataset = googlesql.Dataset{Project: query.DefaultDataset.ProjectId, ID: query.DefaultDataset.DatasetId}
	}
	statement, err := s.database.Prepare(query.Query, dataset)
	statistics := api.JobStatistics{TotalBytesProcessed: statement.Bytes, Query: &api.JobStatistics2{
		StatementType: statement.Type, TotalBytesProcessed: statement.Bytes, Schema: schemaOf(statement.Columns)}}
	if configuration.DryRun {
		if statement.Type == "SELECT" {
			s.zetaSQL.Load().analyze(query.Query)
		}
		return &api.Job{Configuration: configuration, UserEmail: User, Statistics: &statistics, Status: &api.JobStatus{State: "DONE"},
			JobReference: &api.JobReference{ProjectId: e.PathValue("project"), Location: location}}, err
	}
	query.DestinationTable = &api.TableReference{ProjectId: Project, DatasetId: resultsDataset, TableId: request.JobReference.JobId}
	return s.start(&request, func(ctx context.Context, j *job, _ Fault) (runErr error) {
		if err != nil {
			return err
		}
		if billed := max(statement.Bytes, leastBilled); statement.Bytes > 0 && query.MaximumBytesBilled > 0 && billed > query.MaximumBytesBilled {
			return refusal("bytesBilledLimitExceeded", fmt.Sprintf("Query exceeded limit for bytes billed: %d. %d or higher required.", query.MaximumBytesBilled, billed))
		}
		j.statistics, j.columns = statistics, statement.Columns
		j.rows, runErr = statement.Run(ctx)
		if runErr == nil {
			runErr = s.overLimit(ctx, statement, j.rows)
		}
		if runErr == nil && statement.Type == "SELECT" {
			s.zetaSQL.Load().evaluate(query.Query, j.columns, j.rows)
		}
		return runErr
	})
}

func (s *Server) overLimit(ctx context.Context, statement googlesql.Statement, rows [][]*string) error {
	if s.MostResultBytes > 0 {
		if encoded, _ := json.Marshal(rows); len(encoded) > s.MostResultBytes {
			return refusal("responseTooLarge", "Response too large to return.")
		}
	}
	if s.MostWindowRows == 0 {
		return nil
	}
	sorted, err := statement.WindowRows(ctx)
	if sorted > s.MostWindowRows {
		return refusal("resourcesExceeded", "Resources exceeded during query execution: The query could not be executed in the allotted memory.")
	}
	return err
}

// start runs a job apart from its request, until it ends, is cancelled or times out.
func (s *Server) start(request *api.Job, work func(context.Context, *job, Fault) error) (*api.Job, error) {
	for key, text := range request.Configuration.Labels {
		if !labelText.MatchString(key) || !labelText.MatchString(text) {
			return nil, refusal("invalid", fmt.Sprintf("Label %q: %q has invalid characters.", key, text))
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.jobs[request.JobReference.JobId] != nil {
		return nil, refusal("duplicate", "Already Exists: Job "+request.JobReference.JobId)
	}
	request.JobReference.Location = location
	ctx, cancel := context.WithTimeout(s.lifetime, cmp.Or(time.Duration(request.Configuration.JobTimeoutMs)*time.Millisecond, 6*time.Hour))
	j := &job{request: request, cancel: cancel, done: make(chan struct{})}
	s.jobs[request.JobReference.JobId] = j
	s.running.Go(func() {
		defer cancel()
		defer close(j.done)
		fault := s.nextFault(RunJob)
		if j.err = fault.strike(ctx); j.err == nil {
			j.started.Store(true)
			j.err = work(ctx, j, fault)
		}
		if ctx.Err() != nil {
			j.err = refusal("stopped", "Job execution was cancelled: "+ctx.Err().Error())
		}
	})
	return j.describe(), nil
}

func (s *Server) findJob(id, where string) (*job, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.jobs[id] == nil || where != location {
		return nil, refusal("notFound", "Not found: Job "+id)
	}
	return s.jobs[id], nil
}

func (e *exchange) job() (*job, error) {
	return e.server.findJob(e.PathValue("job"), e.FormValue("location"))
}

// number reads a parameter of the request; zero if it is absent.
func (e *exchange) number(name string) int {
	n, _ := strconv.Atoi(e.FormValue(name))
	return n
}

func (s *Server) getJob(e *exchange) (*api.Job, error) {
	j, err := e.job()
	if err != nil {
		return nil, err
	}
	return j.describe(), nil
}

func (s *Server) cancelJob(e *exchange) (*api.JobCancelResponse, error) {
	j, err := e.job()
	if err != nil {
		return nil, err
	}
	j.cancel()
	<-j.done
	return &api.JobCancelResponse{Job: j.describe()}, nil
}

func (s *Server) results(e *exchange) (*api.GetQueryResultsResponse, error) {
	from := e.number("pageToken")
	if err := e.begin(map[bool]Call{true: FirstPage, false: NextPage}[from == 0]); err != nil {
		return nil, err
	}
	j, err := e.job()
	if err != nil {
		return nil, err
	}
	select {
	case <-j.done:
	case <-time.After(100 * time.Millisecond): // BigQuery too may answer before the time asked for
		return &api.GetQueryResultsResponse{}, nil
	}
	if j.err != nil {
		return nil, j.err
	}
	if slices.ContainsFunc(j.columns, func(c googlesql.Column) bool { return c.Type.Name == "TIMESTAMP" }) && e.FormValue("formatOptions.useInt64Timestamp") != "true" {
		return nil, refusal("invalid", "The stand-in sends timestamps only as integers.")
	}
	page := &api.GetQueryResultsResponse{JobComplete: true, Schema: schemaOf(j.columns), TotalRows: uint64(len(j.rows))}
	to := min(len(j.rows), from+min(pageRows, cmp.Or(e.number("maxResults"), pageRows)))
	if e.fault.Short {
		to--
	} else if to < len(j.rows) {
		page.PageToken = strconv.Itoa(to)
	}
	for _, row := range j.rows[from:to] {
		cells := make([]*api.TableCell, len(row))
		for i, text := range row {
			cells[i] = &api.TableCell{V: text}
		}
		page.Rows = append(page.Rows, &api.TableRow{F: cells})
	}
	return page, nil
}
