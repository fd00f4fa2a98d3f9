package databricks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	tree "github.com/parity/parity/internal/thrifttree"
)

// Batches and pages are small, so that a modest result has several of each.
const (
	batchRows   = 1000
	pageBatches = 4
)

// operation is a statement. Like a warehouse, it holds its whole result before it sends any.
type operation struct {
	cancel context.CancelFunc
	done   chan struct{}

	err     error
	schema  *arrow.Schema
	batches []tree.Value
	page    int // the last one sent, counted from 1
}

func (w *Warehouse) execute(in *session, request tree.Value) (tree.Fields, error) {
	ctx, cancel := context.WithCancel(in.ctx)
	started := &operation{cancel: cancel, done: make(chan struct{})}
	go func() {
		in.busy.Lock()
		defer in.busy.Unlock()
		defer close(started.done)
		rows, err := in.engine.Query(ctx, request.At(2).Text)
		if started.err = err; err == nil {
			started.err = started.keep(rows, w.MostResultBytes)
		}
	}()
	id, handle := newHandle()
	w.operations.Store(id, started)
	status := tree.Fields{2: tree.I32(running)}
	if patience := cmp.Or(time.Duration(w.Patience.Load()), 2*time.Second); patience > 0 {
		select {
		case <-started.done:
			status = started.status()
		case <-time.After(patience):
		}
	}
	direct := tree.Fields{1: withStatus(status, nil)}
	if status[2].Int == finished {
		direct[2], direct[3] = withStatus(started.metadata()), withStatus(started.fetch(false))
		if direct[3].At(2).Int == 0 {
			direct[4] = withStatus(tree.Fields{}, nil)
			w.operations.Delete(id)
		}
	}
	return tree.Fields{2: tree.Struct(tree.Fields{1: handle, 2: tree.I32(0), 3: tree.Bool(true)}), 1281: tree.Struct(direct)}, nil
}

func (o *operation) keep(rows array.RecordReader, mostBytes int) error {
	defer rows.Release()
	o.schema = rows.Schema()
	for rows.Next() {
		whole := rows.RecordBatch()
		for start := int64(0); start < whole.NumRows(); start += batchRows {
			batch := whole.NewSlice(start, min(start+batchRows, whole.NumRows()))
			payload, err := ipc.GetRecordBatchPayload(batch)
			if err != nil {
				return err
			}
			o.batches = append(o.batches, tree.Struct(tree.Fields{1: serialize(payload), 2: tree.I64(batch.NumRows())}))
			batch.Release()
		}
	}
	size := 0
	for _, batch := range o.batches {
		size += len(batch.At(1).Text)
	}
	if mostBytes > 0 && size > mostBytes {
		return errors.New("Job aborted due to stage failure: Total size of serialized results is bigger than spark.driver.maxResultSize") //nolint:staticcheck // the server's words
	}
	return rows.Err()
}

func serialize(payload ipc.Payload) tree.Value {
	defer payload.Release()
	var buffer bytes.Buffer
	_, _ = payload.WritePayload(&buffer) // a buffer takes every write
	return tree.Text(buffer.String())
}

// The states of an operation.
const running, finished, failed = 1, 2, 5

func (o *operation) status() tree.Fields {
	select {
	case <-o.done:
	default:
		return tree.Fields{2: tree.I32(running)}
	}
	if o.err != nil {
		return tree.Fields{2: tree.I32(failed), 1281: tree.Text(o.err.Error())}
	}
	return tree.Fields{2: tree.I32(finished)}
}

// metadata calls every column a string; a client of Arrow results reads the Arrow schema instead.
func (o *operation) metadata() (tree.Fields, error) {
	if o.status()[2].Int != finished {
		return nil, errors.New("the operation has not finished")
	}
	const stringType, arrowFormat = 7, 0
	text := tree.Struct(tree.Fields{1: tree.List(tree.Struct(tree.Fields{1: tree.Struct(tree.Fields{1: tree.I32(stringType)})}))})
	columns := make([]tree.Value, o.schema.NumFields())
	for i, field := range o.schema.Fields() {
		columns[i] = tree.Struct(tree.Fields{1: tree.Text(field.Name), 2: text, 3: tree.I32(i + 1)})
	}
	return tree.Fields{
		2:    tree.Struct(tree.Fields{1: tree.List(columns...)}),
		1281: tree.I32(arrowFormat),
		1283: serialize(ipc.GetSchemaPayload(o.schema, memory.DefaultAllocator)),
	}, nil
}

func (o *operation) fetch(prior bool) (tree.Fields, error) {
	metadata, err := o.metadata()
	if err != nil {
		return nil, err
	}
	if o.page++; prior {
		o.page = max(1, o.page-2)
	}
	start, end := min((o.page-1)*pageBatches, len(o.batches)), min(o.page*pageBatches, len(o.batches))
	var offset int64
	for _, batch := range o.batches[:start] {
		offset += batch.At(2).Int
	}
	return tree.Fields{
		2:    tree.Bool(end < len(o.batches)),
		3:    tree.Struct(tree.Fields{1: tree.I64(offset), 2: tree.List(), 1281: tree.List(o.batches[start:end]...)}),
		1281: withStatus(metadata, nil),
	}, nil
}
