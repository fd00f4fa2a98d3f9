package bigquery

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/bigquery/storage/apiv1/storagepb"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/shopspring/decimal"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const batchRows = 1000

// readService serves the result tables of jobs, each as one stream.
type readService struct {
	storagepb.UnimplementedBigQueryReadServer
	*Server
}

var codeByReason = map[string]codes.Code{"authError": codes.Unauthenticated, "accessDenied": codes.PermissionDenied, "notFound": codes.NotFound,
	"rateLimitExceeded": codes.ResourceExhausted, "backendError": codes.Unavailable, "internalError": codes.Internal}

func rpcError(err error) error {
	return status.Error(cmp.Or(codeByReason[explain(err).Reason], codes.InvalidArgument), err.Error())
}

// result finds the job behind the name of a table or a stream.
func (r readService) result(ctx context.Context, name string) (*job, error) {
	if err := r.authorize(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), "")); err != nil {
		return nil, err
	}
	j, err := r.findJob(path.Base(name), location)
	if err == nil && !j.ended() {
		err = refusal("notFound", "Not found: Table "+name)
	}
	return j, err
}

func (r readService) CreateReadSession(ctx context.Context, request *storagepb.CreateReadSessionRequest) (*storagepb.ReadSession, error) {
	table := request.GetReadSession().GetTable()
	j, err := r.result(ctx, table)
	if err = cmp.Or(err, r.nextFault(OpenStream).strike(ctx)); err != nil {
		return nil, rpcError(err)
	}
	if request.GetReadSession().GetDataFormat() != storagepb.DataFormat_ARROW || request.GetMaxStreamCount() != 1 {
		return nil, status.Error(codes.Unimplemented, "The stand-in serves one stream of Arrow.")
	}
	header, err := serialized(ipc.GetSchemaPayload(j.arrowSchema(), memory.DefaultAllocator))
	return &storagepb.ReadSession{Streams: []*storagepb.ReadStream{{Name: table}},
		Schema: &storagepb.ReadSession_ArrowSchema{ArrowSchema: &storagepb.ArrowSchema{SerializedSchema: header}}}, err
}

func (r readService) ReadRows(request *storagepb.ReadRowsRequest, stream storagepb.BigQueryRead_ReadRowsServer) error {
	j, err := r.result(stream.Context(), request.GetReadStream())
	if err != nil {
		return rpcError(err)
	}
	for rows := range slices.Chunk(j.rows[request.GetOffset():], batchRows) {
		fault := r.nextFault(ReadRows)
		if err := fault.strike(stream.Context()); err != nil {
			return rpcError(err)
		}
		switch {
		case fault.Short:
			return nil
		case fault.Cut:
			return status.Error(codes.Internal, "stream terminated by RST_STREAM")
		}
		batch, err := arrowBatch(j.arrowSchema(), rows)
		if err == nil {
			err = stream.Send(&storagepb.ReadRowsResponse{RowCount: int64(len(rows)),
				Rows: &storagepb.ReadRowsResponse_ArrowRecordBatch{ArrowRecordBatch: &storagepb.ArrowRecordBatch{SerializedRecordBatch: batch}}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var arrowTypes = map[string]arrow.DataType{
	"BOOL": arrow.FixedWidthTypes.Boolean, "INT64": arrow.PrimitiveTypes.Int64, "FLOAT64": arrow.PrimitiveTypes.Float64,
	"NUMERIC": &arrow.Decimal128Type{Precision: 38, Scale: 9}, "BIGNUMERIC": &arrow.Decimal256Type{Precision: 76, Scale: 38},
	"STRING": arrow.BinaryTypes.String, "JSON": arrow.BinaryTypes.String, "BYTES": arrow.BinaryTypes.Binary,
	"DATE": arrow.FixedWidthTypes.Date32, "TIME": arrow.FixedWidthTypes.Time64us,
	"DATETIME": &arrow.TimestampType{Unit: arrow.Microsecond}, "TIMESTAMP": arrow.FixedWidthTypes.Timestamp_us,
}

func (j *job) arrowSchema() *arrow.Schema {
	fields := make([]arrow.Field, len(j.columns))
	for i, column := range j.columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowTypes[column.Type.Name], Nullable: true}
		if name := column.Type.Name; name == "JSON" || name == "DATETIME" {
			fields[i].Metadata = arrow.MetadataFrom(map[string]string{ipc.ExtensionTypeKeyName: "google:sqlType:" + strings.ToLower(name)})
		}
	}
	return arrow.NewSchema(fields, nil)
}

func arrowBatch(schema *arrow.Schema, rows [][]*string) ([]byte, error) {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for _, row := range rows {
		for i, text := range row {
			if text == nil {
				builder.Field(i).AppendNull()
			} else if err := appendText(builder.Field(i), *text); err != nil {
				return nil, err
			}
		}
	}
	payload, err := ipc.GetRecordBatchPayload(builder.NewRecordBatch())
	if err != nil {
		return nil, err
	}
	return serialized(payload)
}

// appendText reads by itself whatever Arrow's own parsers would round or misread.
func appendText(column array.Builder, text string) error {
	switch column := column.(type) {
	case *array.StringBuilder:
		column.Append(text)
	case *array.Decimal128Builder:
		column.Append(decimal128.FromBigInt(decimal.RequireFromString(text).Shift(9).BigInt()))
	case *array.Decimal256Builder:
		column.Append(decimal256.FromBigInt(decimal.RequireFromString(text).Shift(38).BigInt()))
	case *array.TimestampBuilder:
		microseconds, err := strconv.ParseInt(text, 10, 64)
		if wall, wallErr := time.Parse("2006-01-02T15:04:05", text); wallErr == nil {
			microseconds, err = wall.UnixMicro(), nil
		}
		column.Append(arrow.Timestamp(microseconds))
		return err
	default:
		return column.AppendValueFromString(text)
	}
	return nil
}

func serialized(payload ipc.Payload) ([]byte, error) {
	defer payload.Release()
	var message bytes.Buffer
	_, err := payload.WritePayload(&message)
	return message.Bytes(), err
}
