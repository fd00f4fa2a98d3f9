package warehouses

import (
	"errors"
	"os"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// WriteParquet drains a stream into a new file that only the user can read. The
// file is quick to write rather than small.
func WriteParquet(path string, rows array.RecordReader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	const rowGroupBytes = 16 << 20
	properties := parquet.NewWriterProperties(parquet.WithAllocator(Allocator), parquet.WithDictionaryDefault(false),
		parquet.WithStats(false), parquet.WithStoreDecimalAsInteger(true), parquet.WithMaxRowGroupLength(120<<10))
	writer, err := pqarrow.NewFileWriter(rows.Schema(), file, properties,
		pqarrow.NewArrowWriterProperties(pqarrow.WithAllocator(Allocator)))
	if err != nil {
		return errors.Join(err, file.Close())
	}
	for err == nil && rows.Next() {
		if writer.RowGroupTotalBytesWritten() > rowGroupBytes {
			err = writer.NewBufferedRowGroupChecked()
		}
		err = errors.Join(err, writer.WriteBuffered(rows.RecordBatch()))
	}
	return errors.Join(rows.Err(), err, writer.Close())
}
