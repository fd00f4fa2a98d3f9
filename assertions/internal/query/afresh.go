package query

import (
	"context"
	"errors"

	"github.com/parity/parity/warehouses"
)

// Afresh runs work on a link that sees the warehouse as it is now. Where a session keeps one view,
// that takes another from begin, which runs under this link's limits and counts towards its cost.
func (l *Link) Afresh(ctx context.Context, begin func(context.Context) (warehouses.Session, error), work func(*Link) error) error {
	if !l.Proof.Declared().Snapshot {
		return work(l)
	}
	l.busy.Lock()
	defer l.busy.Unlock()
	session, err := begin(ctx)
	if err != nil {
		return err
	}
	fresh := &Link{Session: session, Proof: l.Proof, Timeout: l.Timeout, MaxRows: l.MaxRows,
		Statements: l.Statements, Queries: l.Queries, RowsFetched: l.RowsFetched, forwarded: l.forwarded}
	err = work(fresh)
	l.Statements, l.Queries, l.RowsFetched = fresh.Statements, fresh.Queries, fresh.RowsFetched
	return errors.Join(err, session.Close())
}
