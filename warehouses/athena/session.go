package athena

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

// pageRows is the most that Athena sends at once.
const pageRows = 1000

type session struct {
	*warehouse
	label   string
	scanned atomic.Int64
	// withHistory tells, by their From, the tables that can be read as they were.
	withHistory map[string]bool
}

func (s *session) BytesScanned() int64 { return s.scanned.Load() }
func (s *session) Close() error        { return nil }

// result pages through the rows of a finished query.
type result struct {
	client  *athena.Client
	id      string
	columns []types.ColumnInfo
	rows    []types.Row
	next    *string // nil after the last page
}

func (s *session) run(ctx context.Context, query string) (*result, error) {
	if err := trinosql.CheckReads(query); err != nil {
		return nil, err
	}
	id, err := s.execute(ctx, query)
	if err != nil {
		return nil, err
	}
	r := &result{client: s.client, id: id}
	if err := r.turnPage(ctx); err != nil {
		return nil, err
	}
	// The first row of a query's result repeats the names. Dropping it unseen could drop data.
	isName := func(cell types.Datum, column types.ColumnInfo) bool {
		return aws.ToString(cell.VarCharValue) == aws.ToString(column.Name)
	}
	if len(r.rows) == 0 || !slices.EqualFunc(r.rows[0].Data, r.columns, isName) {
		return nil, errors.New("a result from Athena does not start with the names of its columns")
	}
	r.rows = r.rows[1:]
	return r, nil
}

func (r *result) turnPage(ctx context.Context) error {
	page, err := patiently(ctx, "reading a query's result", func() (*athena.GetQueryResultsOutput, error) {
		return r.client.GetQueryResults(ctx, &athena.GetQueryResultsInput{QueryExecutionId: &r.id, NextToken: r.next, MaxResults: aws.Int32(pageRows)})
	})
	if err != nil {
		return err
	}
	if page.ResultSet == nil {
		return errors.New("a reply from Athena is not a page of a result")
	}
	if metadata := page.ResultSet.ResultSetMetadata; r.columns == nil && metadata != nil {
		r.columns = metadata.ColumnInfo
	}
	r.rows, r.next = page.ResultSet.Rows, page.NextToken
	return nil
}

func (r *result) appendRow(ctx context.Context, batch *array.RecordBuilder) (size int, err error) {
	for len(r.rows) == 0 {
		if r.next == nil {
			return 0, io.EOF
		}
		if err := r.turnPage(ctx); err != nil {
			return 0, err
		}
	}
	cells := r.rows[0].Data
	if len(cells) != len(r.columns) {
		return 0, fmt.Errorf("a row from Athena has %d values for %d columns", len(cells), len(r.columns))
	}
	r.rows = r.rows[1:]
	for i, cell := range cells {
		if appendText(batch.Field(i), cell.VarCharValue) != nil {
			return 0, fmt.Errorf("a value from Athena does not read as its type, %s", aws.ToString(r.columns[i].Type))
		}
		size += len(aws.ToString(cell.VarCharValue))
	}
	return size, nil
}

func appendText(builder array.Builder, text *string) error {
	texts, isText := builder.(*array.StringBuilder)
	switch {
	case text == nil:
		builder.AppendNull()
	case isText: // parsing would take the text (null) for NULL
		texts.Append(*text)
	default:
		return builder.AppendValueFromString(*text)
	}
	return nil
}

func arrowType(name string) arrow.DataType {
	switch name {
	case "boolean":
		return arrow.FixedWidthTypes.Boolean
	case "tinyint", "smallint", "integer", "bigint":
		return arrow.PrimitiveTypes.Int64
	case "double":
		return arrow.PrimitiveTypes.Float64
	}
	return arrow.BinaryTypes.String
}

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	r, err := s.run(ctx, query)
	if err != nil {
		return nil, err
	}
	fields := make([]arrow.Field, len(r.columns))
	for i, column := range r.columns {
		fields[i] = arrow.Field{Name: aws.ToString(column.Name), Type: arrowType(aws.ToString(column.Type)), Nullable: true}
	}
	appendRow := func(batch *array.RecordBuilder) (int, error) { return r.appendRow(ctx, batch) }
	return warehouses.StreamRows(arrow.NewSchema(fields, nil), appendRow, func() {}), nil
}

// oneRow runs a query that gives one row.
func (s *session) oneRow(ctx context.Context, query string) ([]string, error) {
	rows, err := warehouses.ReadStrings(s.Query(ctx, query))
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("a result from Athena has %d rows for one", len(rows))
	}
	return rows[0], nil
}

// Describe asks Trino for the types where a result's metadata is too coarse: it calls every array just "array".
func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	empty := "SELECT * FROM (" + query + "\n) LIMIT 0"
	described, err := s.run(ctx, empty)
	if err != nil {
		return nil, err
	}
	var typeNames, aliases, questions []string
	coarse := false
	for i, column := range described.columns {
		name := aws.ToString(column.Type)
		typeNames, aliases, questions = append(typeNames, name), append(aliases, fmt.Sprint("c", i)), append(questions, fmt.Sprintf("typeof(c%d)", i))
		coarse = coarse || arrowType(name) == arrow.BinaryTypes.String
	}
	if coarse {
		typeNames, err = s.oneRow(ctx, fmt.Sprintf("SELECT %s FROM (VALUES 1) LEFT JOIN (%s) AS described (%s) ON true",
			strings.Join(questions, ", "), empty, strings.Join(aliases, ", ")))
		if err != nil {
			return nil, err
		}
	}
	columns := make([]warehouses.Column, len(typeNames))
	for i, name := range typeNames {
		columns[i] = warehouses.Column{Name: aws.ToString(described.columns[i].Name), Type: trinosql.ParseType(name)}
	}
	return columns, nil
}
