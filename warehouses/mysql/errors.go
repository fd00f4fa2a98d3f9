package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// The numbers of the servers' errors and warnings.
const (
	tooManyConnections     = 1040
	shuttingDown           = 1053
	tooManyUserConnections = 1203
	lockWaitTimeout        = 1205
	deadlock               = 1213
	groupConcatCut         = 1260
	clamped                = 1264
	invalidCharacter       = 1300
	pastMaxAllowedPacket   = 1301
	definitionChanged      = 1412
	outOfRange             = 1690
	clampedOnMariaDB       = 1916
	killedOnMariaDB        = 1927
	unconvertibleOnMariaDB = 1977
	idleTooLong            = 4031
)

// serverError is a statement's failure, in the server's words.
type serverError struct {
	number  uint16
	message string
}

func (e serverError) Error() string { return fmt.Sprintf("%s (error %d)", e.message, e.number) }

// explain turns the driver's error into one for users, and marks those that a fresh session may not meet.
func (w *warehouse) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return classify(serverError{failure.Number, failure.Message})
	}
	switch fault := network.Classify(err); {
	case errors.Is(err, mysql.ErrNoTLS):
		return fmt.Errorf("%s does not offer TLS; add ssl-mode=DISABLED to the URL to connect without it", w.driver.Addr)
	case fault == network.Untrusted:
		return fmt.Errorf("%w; add ssl-ca=FILE to the URL to name its authority (with ssl-mode=VERIFY_CA if the certificate lacks the host's name), "+
			"or ssl-mode=REQUIRED to encrypt without checking", network.Explain(w.driver.Addr, err))
	case fault != network.None, errors.Is(err, mysql.ErrInvalidConn), errors.Is(err, driver.ErrBadConn), errors.Is(err, sql.ErrConnDone):
		return network.Explain(w.driver.Addr, err)
	}
	return err
}

func classify(err serverError) error {
	switch err.number {
	case tooManyConnections, shuttingDown, tooManyUserConnections, deadlock, definitionChanged, killedOnMariaDB, idleTooLong:
		return network.Transient(err)
	case outOfRange:
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, err)
	case lockWaitTimeout:
		return fmt.Errorf("another session holds a lock on the table; add lock_wait_timeout=SECONDS to the URL to wait longer: %w", err)
	}
	return err
}

// lostValue gives an error for a warning that says that the server changed a
// value and went on. In a fingerprint, a text that is too long to join is no
// loss: its row then counts as unequal, and is fetched.
func lostValue(warning serverError, inFingerprint bool) error {
	switch warning.number {
	case clamped, clampedOnMariaDB:
		return fmt.Errorf("%w: %w", warehouses.ErrOverflow, warning)
	case invalidCharacter, unconvertibleOnMariaDB:
		return fmt.Errorf("a text has bytes that mean nothing in its character set; compare it as bytes, computed as CAST(column AS BINARY): %w", warning)
	case groupConcatCut:
		return fmt.Errorf("the server cut a value short: %w", warning)
	case pastMaxAllowedPacket:
		if !inFingerprint {
			return fmt.Errorf("the server made a long value NULL; raise its max_allowed_packet: %w", warning)
		}
	}
	return nil
}
