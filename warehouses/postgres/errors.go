package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses/internal/pgwire"
)

// lockTimeout is how long a statement waits for a lock, unless the URL says otherwise.
const lockTimeout = "2min"

// SQLSTATEs.
const (
	insufficientPrivilege = "42501"
	lockNotAvailable      = "55P03"
)

// explain adds to a refusal what the user can do about it.
func (s *session) explain(ctx context.Context, err error) error {
	refusal, _ := errors.AsType[pgwire.Refusal](err)
	switch {
	case refusal.State == insufficientPrivilege && refusal.Routine == "check_enable_rls":
		return fmt.Errorf("%w; sign in as a role with BYPASSRLS, or add row_security=on to the URL to compare only the visible rows", err)
	case refusal.State == lockNotAvailable:
		return fmt.Errorf("gave up waiting for a lock%s; to wait longer, add lock_timeout=30min to the URL: %w", s.exclusiveLocks(ctx), err)
	}
	return err
}

// exclusiveLocks names a few of the locks that keep readers out, whether held or
// queued for, since the server's own message names none. It gives "" if it finds none.
func (s *session) exclusiveLocks(ctx context.Context) string {
	locks, _ := s.conn.Strings(ctx, `SELECT format('process %s %s %s', l.pid, CASE WHEN l.granted THEN 'has locked' ELSE 'is waiting to lock' END, CAST(c.oid AS regclass))
		FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_class c ON c.oid = l.relation JOIN pg_catalog.pg_database d ON d.oid = l.database
		WHERE l.mode = 'AccessExclusiveLock' AND d.datname = current_database() AND c.relkind <> 't' ORDER BY c.relkind IN ('i', 'I'), 1 LIMIT 5`)
	if len(locks) == 0 {
		return ""
	}
	return " (" + strings.Join(slices.Concat(locks...), ", ") + ")"
}
