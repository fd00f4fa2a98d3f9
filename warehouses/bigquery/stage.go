package bigquery

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	api "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"

	"github.com/parity/parity/internal/scratch"
	"github.com/parity/parity/internal/staging"
	"github.com/parity/parity/warehouses"
)

const (
	// stagedLifetime is when BigQuery itself drops the table of a run that was killed.
	stagedLifetime = 24 * time.Hour
	stagedPrefix   = "parity_staged_"
	uploadChunk    = 8 << 20
)

var stagedName = regexp.MustCompile(`^` + stagedPrefix + `[a-z2-7]{26,}$`)

// Stage loads a Parquet file into a table that has its expiry from the start.
func (s *session) Stage(ctx context.Context, rows array.RecordReader) (relation warehouses.Relation, err error) {
	if s.scratchDataset == "" {
		return relation, errors.New("set scratch to a dataset where Parity may create tables")
	}
	fields, err := stagedFields(rows.Schema())
	if err != nil {
		return relation, err
	}
	dir, err := scratch.New()
	if err != nil {
		return relation, err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	table, err := s.createStaged(ctx, fields)
	if err != nil {
		return relation, err
	}
	path := filepath.Join(dir.Path, "rows.parquet")
	count, err := staging.WritePart(ctx, path, rows, math.MaxUint64)
	if err == nil && count > 0 {
		err = s.load(ctx, path, table, count)
	}
	if err != nil {
		return relation, err
	}
	return stagedRelation(table.TableReference, fields), nil
}

func stagedFields(schema *arrow.Schema) ([]*api.TableFieldSchema, error) {
	columns, err := staging.Columns(schema, dialect)
	fields := make([]*api.TableFieldSchema, len(columns))
	for i, column := range columns {
		fields[i] = &api.TableFieldSchema{Name: column.Name, Type: column.Type.Name}
		if column.Type.Kind == warehouses.Timestamp {
			fields[i].Type = "TIMESTAMP"
		}
	}
	return fields, err
}

// stagedRelation takes the zone off timestamps: a load reads every Parquet timestamp as an instant.
func stagedRelation(table *api.TableReference, fields []*api.TableFieldSchema) warehouses.Relation {
	columns := columnsOf(fields)
	selected := make([]string, len(columns))
	for i, column := range columns {
		name := dialect.Name(column.Name)
		if selected[i] = name; column.Type.Kind == warehouses.TimestampTZ {
			selected[i], columns[i].Type = "DATETIME("+name+", 'UTC') AS "+name, scalarTypes["DATETIME"]
		}
	}
	return warehouses.Relation{From: "(SELECT " + strings.Join(selected, ", ") + " FROM " + quoteTable(table) + ")", Columns: columns}
}

func (s *session) createStaged(ctx context.Context, fields []*api.TableFieldSchema) (*api.Table, error) {
	reference := &api.TableReference{ProjectId: s.scratchProject, DatasetId: s.scratchDataset, TableId: stagedPrefix + strings.ToLower(rand.Text())}
	request := &api.Table{TableReference: reference, Schema: &api.TableSchema{Fields: fields}, Labels: s.labels,
		ExpirationTime: time.Now().Add(stagedLifetime).UnixMilli()}
	_, err := call(ctx, s.warehouse, func(ctx context.Context) (*api.Table, error) {
		return s.rest.Tables.Insert(reference.ProjectId, reference.DatasetId, request).Context(ctx).Do()
	})
	if !hasCode(err, http.StatusForbidden) { // any other failure may have left the table
		s.staged = append(s.staged, reference)
	}
	if err := unlessDuplicate(err); err != nil {
		return nil, fmt.Errorf("creating a table in the scratch dataset: %w", err)
	}
	return s.table(ctx, reference)
}

func (s *session) load(ctx context.Context, path string, table *api.Table, count int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	request := s.newJob(api.JobConfiguration{Load: &api.JobConfigurationLoad{
		DestinationTable: table.TableReference, SourceFormat: "PARQUET", DecimalTargetTypes: []string{"NUMERIC", "BIGNUMERIC"},
		CreateDisposition: "CREATE_NEVER", WriteDisposition: "WRITE_APPEND",
	}}, table.Location)
	err = unlessDuplicate(s.retry(ctx, func() error {
		attempt, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		stalled := time.AfterFunc(patience.silence, func() { cancel(errSilent) })
		defer stalled.Stop()
		_, err := s.rest.Jobs.Insert(s.billingProject, request).Context(attempt).
			Media(io.NewSectionReader(file, 0, 1<<62), googleapi.ChunkSize(uploadChunk), googleapi.ContentType("application/octet-stream")).
			ProgressUpdater(func(int64, int64) { stalled.Reset(patience.silence) }).Do()
		return causeOf(attempt, err)
	}))
	var job *api.Job
	if err == nil {
		job, err = s.finished(ctx, request.JobReference)
	}
	switch {
	case err != nil:
		return s.abandon(request.JobReference, err)
	case job.Statistics.Load == nil || job.Statistics.Load.OutputRows != count:
		return fmt.Errorf("BigQuery did not load all the %d rows that it was sent", count)
	}
	return nil
}

func (s *session) drop(table *api.TableReference) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience.cleanUp)
	defer cancel()
	err := s.retry(ctx, func() error {
		return s.rest.Tables.Delete(table.ProjectId, table.DatasetId, table.TableId).Context(ctx).Do()
	})
	if err != nil && !hasCode(err, http.StatusNotFound) {
		return fmt.Errorf("dropping %s, which expires within a day: %w", quoteTable(table), err)
	}
	return nil
}
