package warehouses

import (
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Allocator is where every Arrow buffer comes from, so that a test can count them.
var Allocator memory.Allocator = memory.DefaultAllocator

// Stream makes a reader of the batches that next returns until it returns
// exactly io.EOF. The reader owns those batches. It calls finish once, when the
// result ends or fails or the reader is released.
func Stream(schema *arrow.Schema, next func() (arrow.RecordBatch, error), finish func()) array.RecordReader {
	s := &stream{schema: schema, next: next, finish: sync.OnceFunc(finish)}
	s.Retain()
	return s
}

// StreamRows makes a reader for an engine that sends rows. appendRow adds one
// row to the builder and returns roughly its size in bytes, or exactly io.EOF
// after the last.
func StreamRows(schema *arrow.Schema, appendRow func(*array.RecordBuilder) (int, error), finish func()) array.RecordReader {
	const batchRows, batchBytes = 16 << 10, 8 << 20
	builder := array.NewRecordBuilder(Allocator, schema)
	var err error
	return Stream(schema, func() (arrow.RecordBatch, error) {
		rows := 0
		for bytes := 0; err == nil && rows < batchRows && bytes < batchBytes; {
			var size int
			if size, err = appendRow(builder); err == nil {
				rows, bytes = rows+1, bytes+size
			}
		}
		if rows == 0 || err != nil && !isEnd(err) {
			return nil, err
		}
		return builder.NewRecordBatch(), nil
	}, func() {
		builder.Release()
		finish()
	})
}

// isEnd does not unwrap: an EOF within a driver's error is a cut connection.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above

type stream struct {
	schema     *arrow.Schema
	next       func() (arrow.RecordBatch, error)
	finish     func()
	batch      arrow.RecordBatch
	err        error
	references atomic.Int64
}

func (s *stream) Schema() *arrow.Schema          { return s.schema }
func (s *stream) RecordBatch() arrow.RecordBatch { return s.batch }
func (s *stream) Record() arrow.RecordBatch      { return s.batch }
func (s *stream) Retain()                        { s.references.Add(1) }

func (s *stream) Next() bool {
	s.releaseBatch()
	if s.err == nil {
		s.batch, s.err = s.next()
	}
	if s.err != nil {
		s.finish()
	}
	return s.err == nil
}

func (s *stream) Err() error {
	if isEnd(s.err) {
		return nil
	}
	return s.err
}

func (s *stream) Release() {
	if s.references.Add(-1) == 0 {
		s.releaseBatch()
		s.finish()
	}
}

func (s *stream) releaseBatch() {
	if s.batch != nil {
		s.batch.Release()
		s.batch = nil
	}
}

// NextBatch takes the next batch from a reader, for use within [Stream].
func NextBatch(rows array.RecordReader) (arrow.RecordBatch, error) {
	if rows.Next() {
		rows.RecordBatch().Retain()
		return rows.RecordBatch(), nil
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// ReadStrings drains a small result, such as a catalog query's, into text.
// NULL reads as "".
func ReadStrings(rows array.RecordReader, err error) ([][]string, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	var table [][]string
	for rows.Next() {
		batch := rows.RecordBatch()
		for i := range int(batch.NumRows()) {
			row := make([]string, batch.NumCols())
			for c, column := range batch.Columns() {
				if column.IsValid(i) {
					row[c] = strings.Clone(column.ValueStr(i))
				}
			}
			table = append(table, row)
		}
	}
	return table, rows.Err()
}
