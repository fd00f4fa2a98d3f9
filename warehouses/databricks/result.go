package databricks

import (
	"bytes"
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	dbsqlrows "github.com/databricks/databricks-sql-go/rows"

	"github.com/parity/parity/warehouses"
)

// result reads a statement's rows as Arrow IPC bytes, since the driver's own
// batches are of an older Arrow module.
type result struct {
	gate    *gate
	rows    driver.Rows
	streams dbsqlrows.ArrowIPCStreamIterator
	schema  *arrow.Schema

	stream   *ipc.Reader
	owed     int64 // the rows that the stream has yet to give
	rowsRead int64
}

func (r *result) start(ctx context.Context, conn driver.QueryerContext, statement string) error {
	rows, err := conn.QueryContext(ctx, statement, nil)
	if err != nil {
		return err
	}
	r.rows = rows
	rows.Columns() // asks for the schema, unless it came with the first reply
	if r.streams, err = rows.(dbsqlrows.Rows).GetArrowIPCStreams(ctx); err != nil {
		return err
	}
	described, err := ipc.NewReader(bytes.NewReader(r.gate.ledger.schema), ipc.WithAllocator(warehouses.Allocator))
	if err != nil {
		return errors.New("the server sent no Arrow schema")
	}
	defer described.Release()
	r.schema = described.Schema()
	return nil
}

// next gives exactly io.EOF after the last announced row. A stream may hold
// rows beyond those announced, which are no part of the result.
func (r *result) next() (arrow.RecordBatch, error) {
	for r.owed == 0 {
		if err := r.nextStream(); err != nil {
			return nil, err
		}
	}
	if !r.stream.Next() {
		return nil, errIncomplete
	}
	batch := r.stream.RecordBatch().NewSlice(0, min(r.owed, r.stream.RecordBatch().NumRows()))
	r.owed, r.rowsRead = r.owed-batch.NumRows(), r.rowsRead+batch.NumRows()
	return batch, nil
}

func (r *result) nextStream() error {
	r.releaseStream()
	encoded, err := r.streams.Next()
	switch {
	case errors.Is(err, io.EOF) && r.gate.ledger.settled(r.rowsRead):
		return io.EOF
	case errors.Is(err, io.EOF):
		return errIncomplete
	case err != nil:
		return err
	}
	if r.owed, err = r.gate.ledger.take(r.rowsRead); err == nil {
		r.stream, err = ipc.NewReader(encoded, ipc.WithAllocator(warehouses.Allocator), ipc.WithSchema(r.schema))
	}
	return err
}

func (r *result) releaseStream() {
	if r.stream != nil {
		r.stream.Release()
		r.stream = nil
	}
}

func (r *result) close() {
	r.releaseStream()
	if r.streams != nil {
		r.streams.Close()
	}
	if r.rows != nil {
		defer time.AfterFunc(farewellTime, r.gate.shut).Stop()
		_ = r.rows.Close()
	}
}
