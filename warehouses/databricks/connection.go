package databricks

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	dbsql "github.com/databricks/databricks-sql-go"

	"github.com/parity/parity/warehouses"
)

// farewellTime is how long the driver gets to stop a statement or end a session.
const farewellTime = 5 * time.Second

// connection runs one statement at a time. After a fault or a cancellation it
// ends its session, which stops whatever runs there, and the next statement
// opens another. The driver alone cannot cancel in a statement's first seconds.
type connection struct {
	settings *settings
	gate     *gate
	driver   driver.Conn // nil while there is no session
}

func (c *connection) open(ctx context.Context) error {
	c.gate = newGate(c.settings)
	defer context.AfterFunc(ctx, c.gate.shut)()
	connector, err := dbsql.NewConnector(c.settings.driverOptions(c.gate)...)
	if err == nil {
		c.driver, err = connector.Connect(ctx)
	}
	if err != nil {
		err = c.explain(ctx, err)
		_ = c.Close()
	}
	return err
}

// Close ends the session. A server that is out of reach by then ends it itself.
func (c *connection) Close() error {
	if c.driver != nil {
		defer time.AfterFunc(farewellTime, c.gate.shut).Stop()
		_ = c.driver.Close()
		c.driver = nil
	}
	c.gate.shut()
	c.gate.connections.CloseIdleConnections()
	return nil
}

func (c *connection) Query(ctx context.Context, statement string) (rows array.RecordReader, err error) {
	err = awaitStart(ctx, func() (err error) {
		rows, err = c.query(ctx, statement)
		return err
	})
	return rows, err
}

func (c *connection) query(ctx context.Context, statement string) (array.RecordReader, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if c.driver == nil {
		if err := c.open(ctx); err != nil {
			return nil, err
		}
	}
	shut := c.gate.shut
	keep := context.AfterFunc(ctx, func() { time.AfterFunc(farewellTime, shut) })
	r := &result{gate: c.gate}
	err := c.explain(ctx, r.start(ctx, c.driver.(driver.QueryerContext), statement))
	finish := func() {
		if r.close(); !keep() || c.gate.life.Err() != nil || errors.Is(err, warehouses.ErrTransient) || errors.Is(err, errQueued) {
			_ = c.Close()
		}
	}
	if err != nil {
		finish()
		return nil, err
	}
	return warehouses.Stream(r.schema, func() (batch arrow.RecordBatch, _ error) {
		if err = ctx.Err(); err == nil {
			batch, err = r.next()
		}
		if err != io.EOF { //nolint:errorlint // the end is never wrapped
			err = c.explain(ctx, err)
		}
		return batch, err
	}, finish), nil
}

// explain prefers what the gate saw to the driver's account of it.
func (c *connection) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.gate.fault != nil:
		return c.gate.fault
	case errors.Is(err, warehouses.ErrTransient):
		return err
	}
	innermost := err
	for errors.Unwrap(innermost) != nil {
		innermost = errors.Unwrap(innermost)
	}
	if innermost.Error() == "" {
		return fmt.Errorf("the server stopped the statement: %w", err)
	}
	return failure(innermost.Error())
}
