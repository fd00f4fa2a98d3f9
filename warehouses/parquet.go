package warehouses

import (
	"context"
	"errors"
	"math"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// OpenParquet opens a file whose pages may be of any size that the format allows.
func OpenParquet(path string) (*file.Reader, error) {
	properties := parquet.NewReaderProperties(Allocator)
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = math.MaxInt32, math.MaxInt32
	return file.OpenParquetFile(path, false, file.WithReadProps(properties))
}

// ReadParquet streams a file, in shorter batches if its rows are long. It calls
// finish once the file is closed, also after an error.
func ReadParquet(ctx context.Context, path string, finish func()) (array.RecordReader, error) {
	opened, err := OpenParquet(path)
	if err != nil {
		finish()
		return nil, err
	}
	reader, err := pqarrow.NewFileReader(opened, pqarrow.ArrowReadProperties{BatchSize: batchRows(opened)}, Allocator)
	var rows pqarrow.RecordReader
	if err == nil {
		rows, err = reader.GetRecordReader(ctx, nil, nil)
	}
	if err != nil {
		err = errors.Join(err, opened.Close())
		finish()
		return nil, err
	}
	return Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return NextBatch(rows)
	}, func() {
		rows.Release()
		_ = opened.Close() // it was only read
		finish()
	}), nil
}

func batchRows(opened *file.Reader) int64 {
	const mostRows, batchBytes = 8 << 10, 16 << 20
	rows := min(opened.NumRows(), mostRows)
	for i := range opened.NumRowGroups() {
		if group := opened.MetaData().RowGroup(i); group.TotalByteSize() > batchBytes {
			rows = min(rows, group.NumRows()*batchBytes/group.TotalByteSize())
		}
	}
	return max(rows, 1)
}

// WriteParquet drains a stream into a new file that only the user can read. The
// file is quick to write rather than small.
func WriteParquet(path string, rows array.RecordReader) error {
	created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	const rowGroupBytes = 16 << 20
	properties := parquet.NewWriterProperties(parquet.WithAllocator(Allocator), parquet.WithDictionaryDefault(false),
		parquet.WithStats(false), parquet.WithStoreDecimalAsInteger(true), parquet.WithMaxRowGroupLength(120<<10))
	writer, err := pqarrow.NewFileWriter(rows.Schema(), created, properties,
		pqarrow.NewArrowWriterProperties(pqarrow.WithAllocator(Allocator)))
	if err != nil {
		return errors.Join(err, created.Close())
	}
	for err == nil && rows.Next() {
		if writer.RowGroupTotalBytesWritten() > rowGroupBytes {
			err = writer.NewBufferedRowGroupChecked()
		}
		err = errors.Join(err, writer.WriteBuffered(rows.RecordBatch()))
	}
	return errors.Join(rows.Err(), err, writer.Close())
}
