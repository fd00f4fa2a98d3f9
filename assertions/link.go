package assertions

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Link is a session, with the limits that it runs under and what it has cost.
type Link struct {
	Session warehouses.Session
	// Proof is shared by all links to one warehouse, and so identifies it.
	Proof *Proof
	// Timeout bounds each statement, and MaxRows all the rows fetched. Zero is no bound.
	Timeout time.Duration
	MaxRows int64
	// DryRun records queries in Statements and fails them with [ErrDryRun].
	DryRun bool

	Statements  []string
	Queries     int64
	RowsFetched int64

	busy sync.Mutex
}

// ErrDryRun stops a check at its first query.
var ErrDryRun = errors.New("not run")

// workspace gives the session if it is the embedded engine's.
func (l *Link) workspace() (warehouses.Workspace, bool) {
	workspace, embedded := l.Session.(warehouses.Workspace)
	return workspace, embedded
}

func (l *Link) isEmbedded() bool {
	_, embedded := l.workspace()
	return embedded
}

// statement runs one statement under the link's lock and timeout.
func (l *Link) statement(ctx context.Context, sql string, run func(context.Context) error) error {
	l.busy.Lock()
	defer l.busy.Unlock()
	if l.Statements = append(l.Statements, sql); l.DryRun {
		return ErrDryRun
	}
	l.Queries++
	return l.Timed(ctx, run)
}

// Timed runs work on the session under the timeout of one statement.
func (l *Link) Timed(ctx context.Context, run func(context.Context) error) error {
	if l.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, l.Timeout, fmt.Errorf("a statement ran past the warehouse's timeout of %s", l.Timeout))
		defer cancel()
	}
	err := run(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// consume runs a query and hands its result to read.
func (l *Link) consume(ctx context.Context, sql string, read func(array.RecordReader) error) error {
	return l.statement(ctx, sql, func(ctx context.Context) error {
		rows, err := l.Session.Query(ctx, sql)
		if err != nil {
			return err
		}
		metered := warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) { return l.fetchBatch(rows) }, rows.Release)
		defer metered.Release()
		return read(metered)
	})
}

func (l *Link) fetchBatch(rows array.RecordReader) (arrow.RecordBatch, error) {
	batch, err := warehouses.NextBatch(rows)
	if err != nil || l.isEmbedded() {
		return batch, err
	}
	l.RowsFetched += batch.NumRows()
	if err := l.roomFor(0); err != nil {
		batch.Release()
		return nil, err
	}
	return batch, nil
}

// roomFor fails if fetching that many more rows would pass the limit.
func (l *Link) roomFor(rows int64) error {
	if l.isEmbedded() || l.MaxRows == 0 || l.RowsFetched+rows <= l.MaxRows {
		return nil
	}
	return fmt.Errorf("this needs more than the %s rows that may be fetched. Narrow the comparison with a filter, "+
		`add the rule that accepts the difference, say "the comparison runs in the target warehouse", `+
		"or raise max_rows_fetched for the warehouse in parity.yaml", humanize.Comma(l.MaxRows))
}

// each runs a query and visits its rows, whose columns have these types.
func (l *Link) each(ctx context.Context, sql string, types []warehouses.Type, visit func([]value.Value)) error {
	return l.consume(ctx, sql, func(rows array.RecordReader) error {
		for row, err := range decoded(rows, types) {
			if err != nil {
				return err
			}
			visit(row)
		}
		return nil
	})
}

// one runs a query that must give exactly one row.
func (l *Link) one(ctx context.Context, sql string, types []warehouses.Type) ([]value.Value, error) {
	var rows [][]value.Value
	if err := l.each(ctx, sql, types, func(row []value.Value) { rows = append(rows, row) }); err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("the warehouse answered with %d rows where there must be one", len(rows))
	}
	return rows[0], nil
}

func decoded(rows array.RecordReader, types []warehouses.Type) iter.Seq2[[]value.Value, error] {
	return func(yield func([]value.Value, error) bool) {
		for rows.Next() {
			batch := rows.RecordBatch()
			if batch.NumRows() > 0 && int(batch.NumCols()) != len(types) {
				yield(nil, fmt.Errorf("the warehouse answered with %d columns where there must be %d", batch.NumCols(), len(types)))
				return
			}
			for i := range int(batch.NumRows()) {
				row := make([]value.Value, len(types))
				for c, column := range batch.Columns() {
					row[c] = value.FromArrow(column, i, types[c])
				}
				if !yield(row, nil) {
					return
				}
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// keep stores a result in the embedded engine, which this link must be to.
func (l *Link) keep(ctx context.Context, sql string) (table string, err error) {
	err = l.statement(ctx, sql, func(ctx context.Context) (err error) {
		table, err = l.Session.(warehouses.Workspace).Keep(ctx, sql)
		return err
	})
	return table, err
}

func (l *Link) describe(ctx context.Context, sql string) (columns []warehouses.Column, err error) {
	l.busy.Lock()
	defer l.busy.Unlock()
	err = l.Timed(ctx, func(ctx context.Context) (err error) {
		columns, err = l.Session.Describe(ctx, sql)
		return err
	})
	return columns, err
}
