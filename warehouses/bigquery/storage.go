package bigquery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	storage "cloud.google.com/go/bigquery/storage/apiv1"
	"cloud.google.com/go/bigquery/storage/apiv1/storagepb"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/shopspring/decimal"
	api "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/parity/parity/warehouses"
)

// dialStorage does not connect until the first large result.
func (w *warehouse) dialStorage(ctx context.Context) (*storage.BigQueryReadClient, error) {
	const largestMessage = 129 << 20
	security := credentials.NewTLS(nil)
	if w.plaintext {
		security = insecure.NewCredentials()
	}
	conn, err := grpc.NewClient(w.storageEndpoint, grpc.WithTransportCredentials(security), grpc.WithPerRPCCredentials(w.signIn),
		grpc.WithUserAgent("parity"), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage)))
	if err != nil {
		return nil, err
	}
	client, err := storage.NewBigQueryReadClient(ctx, option.WithGRPCConn(conn))
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	*client.CallOptions = storage.BigQueryReadCallOptions{} // its own retries have no limit
	return client, nil
}

// readStorage streams a job's result table as Arrow. It returns nil if the
// Storage Read API is off, not permitted or out of reach; REST then serves.
func (s *session) readStorage(ctx context.Context, table *api.TableReference, total uint64) array.RecordReader {
	if s.storage == nil || table == nil || s.storageRefused.Load() {
		return nil
	}
	opened, err := call(ctx, s.warehouse, func(ctx context.Context) (*storagepb.ReadSession, error) {
		return s.storage.CreateReadSession(ctx, &storagepb.CreateReadSessionRequest{
			Parent:         "projects/" + s.billingProject,
			MaxStreamCount: 1, // several streams would lose the query's order
			ReadSession: &storagepb.ReadSession{DataFormat: storagepb.DataFormat_ARROW,
				Table: fmt.Sprintf("projects/%s/datasets/%s/tables/%s", table.ProjectId, table.DatasetId, table.TableId)},
		})
	})
	if code := status.Code(err); code == codes.PermissionDenied || code == codes.Unavailable {
		s.storageRefused.Store(true)
	}
	if err != nil || len(opened.GetStreams()) != 1 {
		return nil
	}
	r := &storageReader{warehouse: s.warehouse, stream: opened.GetStreams()[0].GetName(), total: total,
		header: opened.GetArrowSchema().GetSerializedSchema(), hangUp: func(error) {}}
	if r.schema, err = flatSchema(r.header); err != nil {
		return nil
	}
	return warehouses.Stream(r.schema, func() (arrow.RecordBatch, error) { return r.next(ctx) }, func() { r.hangUp(nil) })
}

// storageReader reads one stream, and resumes it after a fault at the first row that it lacks.
type storageReader struct {
	warehouse   *warehouse
	stream      string
	header      []byte // the serialised schema, which each batch needs before it
	schema      *arrow.Schema
	read, total uint64

	rows   storagepb.BigQueryRead_ReadRowsClient // nil between calls to the server
	call   context.Context
	hangUp context.CancelCauseFunc
}

func (r *storageReader) next(ctx context.Context) (arrow.RecordBatch, error) {
	if r.read >= r.total {
		return nil, endOf(r.read, r.total)
	}
	var reply *storagepb.ReadRowsResponse
	err := r.warehouse.retry(ctx, func() (err error) {
		if reply, err = r.receive(ctx); err != nil {
			err = causeOf(r.call, err)
			r.hangUp(nil)
			r.rows = nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.read += uint64(reply.GetRowCount())
	return r.decode(reply)
}

// receive waits for the next message that holds rows.
func (r *storageReader) receive(ctx context.Context) (reply *storagepb.ReadRowsResponse, err error) {
	if r.rows == nil {
		r.call, r.hangUp = context.WithCancelCause(ctx)
	}
	hangUp := r.hangUp
	defer time.AfterFunc(patience.silence, func() { hangUp(errSilent) }).Stop()
	if r.rows == nil {
		r.rows, err = r.warehouse.storage.ReadRows(r.call, &storagepb.ReadRowsRequest{ReadStream: r.stream, Offset: int64(r.read)})
	}
	for err == nil && reply.GetRowCount() == 0 {
		reply, err = r.rows.Recv()
	}
	if errors.Is(err, io.EOF) {
		return nil, miscount(r.read, r.total)
	}
	return reply, err
}

func (r *storageReader) decode(reply *storagepb.ReadRowsResponse) (arrow.RecordBatch, error) {
	message := io.MultiReader(bytes.NewReader(r.header), bytes.NewReader(reply.GetArrowRecordBatch().GetSerializedRecordBatch()))
	decoder, err := ipc.NewReader(message, ipc.WithAllocator(warehouses.Allocator))
	if err != nil {
		return nil, err
	}
	defer decoder.Release()
	if !decoder.Next() || decoder.RecordBatch().NumRows() != reply.GetRowCount() {
		return nil, errors.Join(errors.New("BigQuery sent a batch without the rows that it announced"), decoder.Err())
	}
	columns := make([]arrow.Array, r.schema.NumFields())
	for i, column := range decoder.RecordBatch().Columns() {
		if wide, ok := column.(*array.Decimal256); ok {
			column = decimalsAsText(wide)
			defer column.Release()
		}
		columns[i] = column
	}
	return array.NewRecordBatch(r.schema, columns, reply.GetRowCount()), nil
}

// flatSchema drops Google's field metadata, and makes BIGNUMERIC text: it has
// up to 77 digits, more than Arrow declares and than the embedded engine reads.
func flatSchema(header []byte) (*arrow.Schema, error) {
	decoder, err := ipc.NewReader(bytes.NewReader(header), ipc.WithAllocator(warehouses.Allocator))
	if err != nil {
		return nil, err
	}
	defer decoder.Release()
	fields := decoder.Schema().Fields()
	for i, field := range fields {
		if fields[i] = (arrow.Field{Name: field.Name, Type: field.Type, Nullable: true}); field.Type.ID() == arrow.DECIMAL256 {
			fields[i].Type = arrow.BinaryTypes.String
		}
	}
	return arrow.NewSchema(fields, nil), nil
}

func decimalsAsText(column *array.Decimal256) arrow.Array {
	texts := array.NewStringBuilder(warehouses.Allocator)
	defer texts.Release()
	scale := column.DataType().(arrow.DecimalType).GetScale()
	for row := range column.Len() {
		if column.IsNull(row) {
			texts.AppendNull()
		} else {
			texts.Append(decimal.NewFromBigInt(column.Value(row).BigInt(), -scale).String())
		}
	}
	return texts.NewArray()
}
