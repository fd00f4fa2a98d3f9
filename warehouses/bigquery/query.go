package bigquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/shopspring/decimal"
	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/warehouses"
)

const (
	// A result that fits the first page is not worth a Storage Read session.
	firstPageRows = 2000
	pageRows      = 100_000 // BigQuery also ends a page at about 10 MB
	longPoll      = 10 * time.Second
)

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	plan, err := s.dryRun(ctx, query)
	if err != nil {
		return nil, err
	}
	if _, err := pageSchema(plan.columns); err != nil {
		return nil, err
	}
	request := s.newJob(api.JobConfiguration{Query: s.queryConfiguration(query)}, plan.location)
	request.Configuration.Query.MaximumBytesBilled = s.maxBytesBilled
	first, err := s.run(ctx, request)
	if err != nil {
		return nil, s.abandon(request.JobReference, err)
	}
	job, err := s.finished(ctx, request.JobReference)
	if err != nil {
		return nil, err
	}
	s.scanned.Add(job.Statistics.TotalBytesProcessed)
	if first.Schema == nil || job.Configuration.Query == nil {
		return nil, errors.New("BigQuery did not describe the result")
	}
	if uint64(len(first.Rows)) < first.TotalRows {
		if rows := s.readStorage(ctx, job.Configuration.Query.DestinationTable, first.TotalRows); rows != nil {
			return rows, nil
		}
	}
	return s.readPages(ctx, request.JobReference, first)
}

// run starts a query job and waits for the first page of its result.
func (s *session) run(ctx context.Context, job *api.Job) (*api.GetQueryResultsResponse, error) {
	if err := s.submit(ctx, job); err != nil {
		return nil, err
	}
	polls, start := retry.Policy{First: patience.pause / 10}.Start(), time.Now()
	for {
		page, err := s.page(ctx, job.JobReference, "", firstPageRows)
		if err != nil || page.JobComplete {
			return page, asEvaluation(err)
		}
		if time.Since(start) >= patience.queue {
			waiting, err := s.job(ctx, job.JobReference)
			if err != nil {
				return nil, err
			}
			if err := queuedTooLong(waiting, start); err != nil {
				return nil, err
			}
		}
		if err := polls.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

func (s *session) page(ctx context.Context, job *api.JobReference, token string, rows int64) (*api.GetQueryResultsResponse, error) {
	request := s.rest.Jobs.GetQueryResults(job.ProjectId, job.JobId).Location(job.Location).
		MaxResults(rows).TimeoutMs(longPoll.Milliseconds()).
		FormatOptionsUseInt64Timestamp(true) // the default, seconds as a float, loses microseconds
	if token != "" {
		request.PageToken(token)
	}
	return call(ctx, s.warehouse, func(ctx context.Context) (*api.GetQueryResultsResponse, error) {
		return request.Context(ctx).Do()
	})
}

// readPages streams a result through REST, from its first page on.
func (s *session) readPages(ctx context.Context, job *api.JobReference, page *api.GetQueryResultsResponse) (array.RecordReader, error) {
	schema, err := pageSchema(page.Schema.Fields)
	if err != nil {
		return nil, err
	}
	read, total := uint64(0), page.TotalRows
	return warehouses.StreamRows(schema, func(builder *array.RecordBuilder) (size int, err error) {
		for empty := 0; len(page.Rows) == 0; empty++ {
			if page.PageToken == "" || empty > patience.attempts {
				return 0, endOf(read, total)
			}
			if page, err = s.page(ctx, job, page.PageToken, pageRows); err != nil {
				return 0, err
			}
		}
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		row := page.Rows[0]
		page.Rows, read = page.Rows[1:], read+1
		return appendRow(builder, row)
	}, func() {}), nil
}

// endOf is io.EOF if a result had as many rows as its job announced.
func endOf(read, total uint64) error {
	if read == total {
		return io.EOF
	}
	return marked(miscount(read, total))
}

// pageTypes are those of the Storage Read API. Other values stay the text that REST sends.
var pageTypes = map[string]arrow.DataType{
	"BOOL": arrow.FixedWidthTypes.Boolean, "INT64": arrow.PrimitiveTypes.Int64, "FLOAT64": arrow.PrimitiveTypes.Float64,
	"NUMERIC": &arrow.Decimal128Type{Precision: 38, Scale: numericScale}, "BYTES": arrow.BinaryTypes.Binary,
	"DATE": arrow.FixedWidthTypes.Date32, "TIME": arrow.FixedWidthTypes.Time64us,
	"DATETIME": &arrow.TimestampType{Unit: arrow.Microsecond}, "TIMESTAMP": arrow.FixedWidthTypes.Timestamp_us,
}

func pageSchema(columns []*api.TableFieldSchema) (*arrow.Schema, error) {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columnsOf(columns) {
		switch t := column.Type; {
		case t.Kind.IsNested() || columns[i].Type == "RANGE":
			return nil, fmt.Errorf("the column %q is %s, which must be selected as text", column.Name, t.Name)
		case finerThanMicroseconds(t):
			return nil, fmt.Errorf("the column %q holds picoseconds, which Parity cannot read whole; compute it as text", column.Name)
		}
		fields[i] = arrow.Field{Name: column.Name, Type: cmp.Or[arrow.DataType](pageTypes[baseName(columns[i])], arrow.BinaryTypes.String), Nullable: true}
	}
	return arrow.NewSchema(fields, nil), nil
}

func appendRow(builder *array.RecordBuilder, row *api.TableRow) (size int, err error) {
	if row == nil || len(row.F) != len(builder.Fields()) {
		return 0, errors.New("BigQuery sent a row that does not fit the result's columns")
	}
	for i, cell := range row.F {
		if cell == nil || cell.V == nil {
			builder.Field(i).AppendNull()
			continue
		}
		text, isText := cell.V.(string)
		if !isText || appendCell(builder.Field(i), text) != nil {
			// The value stays out of the message, since its column may be masked.
			return 0, fmt.Errorf("BigQuery sent a value that does not fit the column %q", builder.Schema().Field(i).Name)
		}
		size += len(text)
	}
	return size, nil
}

// appendCell reads by itself what Arrow's parser would round or take for NULL.
func appendCell(column array.Builder, text string) error {
	switch column := column.(type) {
	case *array.StringBuilder:
		column.Append(text)
	case *array.Decimal128Builder:
		number, err := decimal.NewFromString(text)
		if number = number.Shift(numericScale); err != nil || !number.IsInteger() || number.BigInt().BitLen() > 127 {
			return strconv.ErrRange
		}
		column.Append(decimal128.FromBigInt(number.BigInt()))
	case *array.TimestampBuilder:
		if column.Type().(*arrow.TimestampType).TimeZone == "" {
			wall, err := time.Parse("2006-01-02T15:04:05", text)
			column.Append(arrow.Timestamp(wall.UnixMicro()))
			return err
		}
		microseconds, err := strconv.ParseInt(text, 10, 64)
		column.Append(arrow.Timestamp(microseconds))
		return err
	default:
		return column.AppendValueFromString(text)
	}
	return nil
}
