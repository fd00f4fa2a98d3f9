package hs2

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/beltran/gohive/hiveserver"

	"github.com/parity/parity/warehouses"
)

// Pages start small and are then sized from the rows seen, so wide rows keep memory bounded.
const firstPageRows, maxPageRows, pageBytes = 256, 10_000, 8 << 20

// Query runs a statement and streams its result. Each field's metadata has its [TypeName].
func (s *Session) Query(ctx context.Context, statement string) (array.RecordReader, error) {
	operation, err := s.execute(ctx, statement)
	var described *hiveserver.TGetResultSetMetadataResp
	if err == nil {
		described, err = call(ctx, s, (*link).GetResultSetMetadata, &hiveserver.TGetResultSetMetadataReq{OperationHandle: operation})
	}
	if err == nil && described.Schema == nil {
		err = errors.New("the server did not describe the result")
	}
	if err != nil {
		s.release(operation)
		return nil, err
	}
	pages := &pager{session: s, operation: operation, schema: schemaOf(described.Schema), pageRows: firstPageRows}
	return warehouses.Stream(pages.schema, func() (arrow.RecordBatch, error) { return pages.next(ctx) }, func() { s.release(operation) }), nil
}

type pager struct {
	session   *Session
	operation *hiveserver.TOperationHandle
	schema    *arrow.Schema
	pageRows  int64
	rowsRead  int64
}

// next reads until a page is empty: servers leave hasMoreRows false throughout.
func (p *pager) next(ctx context.Context) (arrow.RecordBatch, error) {
	if len(p.schema.Fields()) == 0 {
		return nil, io.EOF
	}
	for {
		page, err := call(ctx, p.session, (*link).FetchResults, &hiveserver.TFetchResultsReq{OperationHandle: p.operation, MaxRows: p.pageRows})
		if err != nil {
			return nil, err
		}
		batch, err := p.read(page.Results)
		if err != nil || batch.NumRows() > 0 {
			return batch, err
		}
		if batch.Release(); !page.GetHasMoreRows() {
			return nil, io.EOF
		}
	}
}

func (p *pager) read(page *hiveserver.TRowSet) (arrow.RecordBatch, error) {
	switch {
	case page == nil:
		return nil, errors.New("the server sent a page with no result")
	case len(page.BinaryColumns) > 0:
		return nil, errors.New("the server packs its results; add hive.server2.thrift.resultset.serialize.in.tasks=false to the URL")
	case len(page.Columns) == 0 && len(page.Rows) == 0 && p.isCommand():
		return nil, io.EOF
	case len(page.Columns) != p.schema.NumFields():
		return nil, fmt.Errorf("the server sent %d columns for a result of %d", len(page.Columns), p.schema.NumFields())
	}
	builder := array.NewRecordBuilder(warehouses.Allocator, p.schema)
	defer builder.Release()
	bytes := 1
	for i, column := range page.Columns {
		size, ok := appendColumn(builder.Field(i), column)
		if !ok || builder.Field(i).Len() != builder.Field(0).Len() {
			return nil, fmt.Errorf("the server sent a damaged page of the column %q", p.schema.Field(i).Name)
		}
		bytes += size
	}
	rows := int64(builder.Field(0).Len())
	// Spark numbers its pages; Hive says 0 for each.
	if rows > 0 && page.StartRowOffset != 0 && page.StartRowOffset != p.rowsRead {
		return nil, fmt.Errorf("%w: the server sent row %d where row %d was due", warehouses.ErrTransient, page.StartRowOffset, p.rowsRead)
	}
	p.rowsRead += rows
	p.pageRows = max(1, min(maxPageRows, rows*pageBytes/int64(bytes)))
	return builder.NewRecordBatch(), nil
}

// isCommand reports whether the schema is the one that Spark makes up for a statement with no result.
func (p *pager) isCommand() bool {
	return p.schema.NumFields() == 1 && p.schema.Field(0).Name == "Result"
}
