package sqlserver

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// The numbers of the server's errors.
const (
	invalidObjectName = 208
	lockTimedOut      = 1222
)

var (
	overflows = []int32{220, 232, 8115}
	// passing are a deadlock, rows that moved under a scan, a shutdown, and Azure's moves and limits.
	passing = []int32{1205, 601, 6005, 10928, 10929, 40197, 40501, 40613, 49918, 49919, 49920}
)

// explain marks the errors that a fresh session may not meet.
func (w *warehouse) explain(err error) error {
	failure, refused := errors.AsType[mssql.Error](err)
	_, cut := errors.AsType[mssql.StreamError](err)
	switch {
	case refused && slices.Contains(passing, failure.Number):
		return network.Transient(err)
	case refused && slices.Contains(overflows, failure.Number):
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, err)
	case refused && failure.Number == lockTimedOut:
		return fmt.Errorf("another session holds a lock on the table; add lock_timeout=SECONDS to the URL to wait longer: %w", err)
	case cut, errors.Is(err, driver.ErrBadConn), network.Classify(err) != network.None:
		return network.Explain(w.address(), err)
	}
	return err
}

// explainSignIn takes any other failure for one of TLS, whose errors the driver reduces to text.
func (w *warehouse) explainSignIn(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err = w.explain(err)
	if _, refused := errors.AsType[mssql.Error](err); refused || errors.Is(err, warehouses.ErrTransient) || network.Classify(err) == network.UnknownHost {
		return err
	}
	return fmt.Errorf("%w; if TLS is the cause, add certificate=FILE.pem to the URL to name the server's authority, "+
		"trustservercertificate=true to encrypt without checking, or encrypt=disable", err)
}

func asNoTable(err error) error {
	if failure, refused := errors.AsType[mssql.Error](err); refused && failure.Number == invalidObjectName {
		return warehouses.ErrNoTable
	}
	return err
}
