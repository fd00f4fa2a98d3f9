package query

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/dustin/go-humanize"

	"github.com/parity/parity/internal/proof"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// Link is a session, with the limits that it runs under and what it has cost.
type Link struct {
	Session warehouses.Session
	// Proof is shared by all links to one warehouse, and so identifies it.
	Proof *proof.Proof
	// Timeout bounds each statement, and MaxRows all the rows fetched. Zero is no bound.
	Timeout time.Duration
	MaxRows int64
	// Billed says that each scan costs money.
	Billed bool
	// DryRun records queries in Statements and fails them with [ErrDryRun].
	DryRun bool

	Statements  []string
	Queries     int64
	RowsFetched int64

	// forwarded counts the fetched rows that went on to another warehouse, and so not against MaxRows.
	forwarded int64
	busy      sync.Mutex
}

// ErrDryRun stops a check at its first query.
var ErrDryRun = errors.New("not run")

// Workspace gives the session if it is the embedded engine's, and else nil.
func (l *Link) Workspace() warehouses.Workspace {
	workspace, _ := l.Session.(warehouses.Workspace)
	return workspace
}

// IsEmbedded reports whether the session is the embedded engine's.
func (l *Link) IsEmbedded() bool { return l.Workspace() != nil }

// Dialect gives what the engine has proved that it can do.
func (l *Link) Dialect() *warehouses.Dialect { return l.Proof.Proved() }

// Prove runs the warehouse's proof, unless it has run. The probes are no part of a
// scenario's SQL, and run in a dry run too.
func (l *Link) Prove(ctx context.Context) error {
	prober := &Link{Session: l.Session, Timeout: l.Timeout}
	err := l.Proof.Run(ctx, func(ctx context.Context, exprs []Expr) ([]value.Value, error) {
		return prober.One(ctx, Select{Dialect: l.Proof.Declared(), Items: exprs})
	})
	l.busy.Lock()
	defer l.busy.Unlock()
	l.Queries += prober.Queries
	l.RowsFetched += prober.RowsFetched
	return err
}

// Room is how many more rows may be fetched.
func (l *Link) Room() int64 {
	if l.IsEmbedded() || l.MaxRows == 0 {
		return math.MaxInt64
	}
	return l.MaxRows + l.forwarded - l.RowsFetched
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

// statement records one statement, and runs it under the link's lock and timeout.
func (l *Link) statement(ctx context.Context, sql string, run func(context.Context) error) error {
	l.busy.Lock()
	defer l.busy.Unlock()
	l.Statements = append(l.Statements, sql)
	if l.DryRun {
		return ErrDryRun
	}
	l.Queries++
	return l.Timed(ctx, run)
}

// read runs a query and hands over its result. Rows that are forwarded count against no limit.
func (l *Link) read(ctx context.Context, s Select, forwarded bool, consume func(array.RecordReader) error) error {
	return l.statement(ctx, s.SQL(), func(ctx context.Context) error {
		rows, err := l.query(ctx, s)
		if err != nil {
			return err
		}
		metered := warehouses.Stream(rows.Schema(), func() (arrow.RecordBatch, error) {
			batch, err := warehouses.NextBatch(rows)
			if err != nil {
				return nil, err
			}
			if err := l.admit(batch, len(s.Items), forwarded); err != nil {
				batch.Release()
				return nil, err
			}
			return batch, nil
		}, rows.Release)
		defer metered.Release()
		return consume(metered)
	})
}

func (l *Link) admit(batch arrow.RecordBatch, columns int, forwarded bool) error {
	if batch.NumRows() > 0 && int(batch.NumCols()) != columns {
		return fmt.Errorf("the warehouse answered with %d columns where there must be %d", batch.NumCols(), columns)
	}
	if l.IsEmbedded() {
		return nil
	}
	l.RowsFetched += batch.NumRows()
	if forwarded {
		l.forwarded += batch.NumRows()
	}
	if l.Room() < 0 {
		return fmt.Errorf("this needs more than the %s rows that may be fetched. Narrow the comparison with a filter, "+
			"or raise max_rows_fetched for the warehouse in parity.yaml", humanize.Comma(l.MaxRows))
	}
	return nil
}

// Each runs a query and visits its rows.
func (l *Link) Each(ctx context.Context, s Select, visit func([]value.Value)) error {
	return l.read(ctx, s, false, func(rows array.RecordReader) error {
		for row := range decoded(rows, s.Items) {
			visit(row)
		}
		return rows.Err()
	})
}

// One runs a query that must give exactly one row.
func (l *Link) One(ctx context.Context, s Select) ([]value.Value, error) {
	var rows [][]value.Value
	if err := l.Each(ctx, s, func(row []value.Value) { rows = append(rows, row) }); err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("the warehouse answered with %d rows where there must be one", len(rows))
	}
	return rows[0], nil
}

// Stream runs a query of the embedded engine each time that it is ranged over.
// That engine spools its results, so several streams can be open at once.
func (l *Link) Stream(ctx context.Context, s Select) iter.Seq2[[]value.Value, error] {
	return func(yield func([]value.Value, error) bool) {
		l.busy.Lock()
		rows, err := l.Workspace().Query(ctx, s.SQL())
		l.busy.Unlock()
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Release()
		for row := range decoded(rows, s.Items) {
			if !yield(row, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

func decoded(rows array.RecordReader, items []Expr) iter.Seq[[]value.Value] {
	return func(yield func([]value.Value) bool) {
		for rows.Next() {
			batch := rows.RecordBatch()
			for i := range int(batch.NumRows()) {
				row := make([]value.Value, len(items))
				for c, column := range batch.Columns() {
					row[c] = value.FromArrow(column, i, items[c].Type)
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

// Keep stores the result of the embedded engine's SQL, and returns the table's name.
func (l *Link) Keep(ctx context.Context, sql string) (table string, err error) {
	err = l.statement(ctx, sql, func(ctx context.Context) (err error) {
		table, err = l.Workspace().Keep(ctx, sql)
		return err
	})
	return table, err
}

// Describe gives the columns of a query, reading no rows.
func (l *Link) Describe(ctx context.Context, s Select) (columns []warehouses.Column, err error) {
	l.busy.Lock()
	defer l.busy.Unlock()
	err = l.Timed(ctx, func(ctx context.Context) (err error) {
		columns, err = l.Session.Describe(ctx, s.SQL())
		return err
	})
	return columns, err
}
