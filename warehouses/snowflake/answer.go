package snowflake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/parity/parity/internal/retry"
	"github.com/parity/parity/warehouses"
)

// readAhead is how many chunks are downloaded while one is read. With the
// session's chunk size it bounds a result's memory.
const readAhead = 4

var chunkRetries = retry.Policy{First: 50 * time.Millisecond, Longest: time.Second, Attempts: 3}

var errBadChunk = errors.New("a part of the result did not arrive whole")

// decoder turns the chunks of one result into batches of one schema.
type decoder interface {
	schema() *arrow.Schema
	// decode gives the batches that it finished even when it fails.
	decode(chunk io.Reader) ([]arrow.RecordBatch, error)
}

// download is a chunk on its way.
type download struct {
	done    <-chan struct{}
	batches []arrow.RecordBatch
	err     error
}

// downloads reads a result's chunks in order, several at a time.
type downloads struct {
	ctx     context.Context
	decoder decoder
	waiting []gosnowflake.ArrowStreamBatch
	started []*download
	ready   []arrow.RecordBatch

	announced, read int64 // rows
}

// readAnswer streams a result, and holds the rows of each chunk and of the whole against those announced.
func readAnswer(ctx context.Context, answer gosnowflake.ArrowStreamLoader, explain func(error) error) (array.RecordReader, error) {
	chunks, err := answer.GetBatches()
	if err != nil {
		return nil, explain(fmt.Errorf("%w: %w", errBadChunk, err))
	}
	fields := announced(answer)
	if len(fields) == 0 {
		return nil, errors.New("the answer from Snowflake has no columns")
	}
	d := &downloads{decoder: newArrowDecoder(fields), waiting: chunks, announced: answer.TotalRows()}
	if !strings.EqualFold(answer.(gosnowflake.QueryResultFormatProvider).QueryResultFormat(), "arrow") {
		first, err := jsonDecoder(fields).batch(answer.JSONData())
		if err != nil {
			return nil, err
		}
		d.decoder, d.ready = jsonDecoder(fields), []arrow.RecordBatch{first}
	}
	var cancel context.CancelFunc
	d.ctx, cancel = context.WithCancel(ctx)
	return warehouses.Stream(d.decoder.schema(), func() (arrow.RecordBatch, error) {
		batch, err := d.next()
		if batch == nil && err == nil {
			return nil, io.EOF
		}
		return batch, explain(err)
	}, func() {
		cancel()
		d.discard()
	}), nil
}

// next gives no batch and no error at the end.
func (d *downloads) next() (arrow.RecordBatch, error) {
	if err := d.ctx.Err(); err != nil {
		return nil, err
	}
	for d.start(); len(d.ready) == 0 && len(d.started) > 0; d.start() {
		first := d.started[0]
		if <-first.done; first.err != nil {
			return nil, first.err
		}
		d.ready, first.batches, d.started = first.batches, nil, d.started[1:]
	}
	if len(d.ready) > 0 {
		batch := d.ready[0]
		d.ready[0], d.ready, d.read = nil, d.ready[1:], d.read+batch.NumRows()
		return batch, nil
	}
	return nil, checkCount(d.read, d.announced)
}

func checkCount(read, announced int64) error {
	if read != announced {
		return fmt.Errorf("%w: Snowflake announced %d rows and sent %d", errBadChunk, announced, read)
	}
	return nil
}

func (d *downloads) start() {
	for len(d.started) < readAhead && len(d.waiting) > 0 {
		chunk, next := &d.waiting[0], &download{}
		next.done = inBackground(func() {
			next.err = chunkRetries.Do(d.ctx, func() (err error) {
				next.batches, err = d.fetch(chunk)
				return err
			}, func(err error) bool { return errors.Is(err, errBadChunk) })
		})
		d.waiting, d.started = d.waiting[1:], append(d.started, next)
	}
}

// fetch gives all of a chunk or none of it, so that a second attempt repeats no row.
func (d *downloads) fetch(chunk *gosnowflake.ArrowStreamBatch) ([]arrow.RecordBatch, error) {
	stream, err := chunk.GetStream(d.ctx)
	if errorNumber(err) == gosnowflake.ErrFailedToGetChunk {
		return nil, fmt.Errorf("%w: its download was refused", errBadChunk)
	}
	if err != nil {
		return nil, err // the driver has retried
	}
	batches, err := d.decoder.decode(stream)
	if err == nil {
		_, err = io.Copy(io.Discard, stream) // gzip checks its sum at the end
	}
	_, _ = stream.Close(), chunk.Reset() // reading has met any error that matters
	var rows int64
	for _, batch := range batches {
		rows += batch.NumRows()
	}
	switch {
	case err == nil:
		err = checkCount(rows, chunk.NumRows())
	case !errors.As(err, new(undecodable)):
		err = fmt.Errorf("%w: %w", errBadChunk, err)
	}
	if err != nil {
		release(batches)
		return nil, err
	}
	return batches, nil
}

func (d *downloads) discard() {
	release(d.ready)
	for _, started := range d.started {
		<-started.done
		release(started.batches)
	}
}

func release[T interface{ Release() }](values []T) {
	for _, value := range values {
		value.Release()
	}
}

// undecodable is a column that arrived whole, in a form that Parity cannot read without loss.
type undecodable struct {
	column field
	form   string
}

func (u undecodable) Error() string {
	return fmt.Sprintf("the %s column %q arrived from Snowflake as %s, which Parity cannot read", u.column.meaning().Name, u.column.Name, u.form)
}
