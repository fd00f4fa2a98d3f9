package pgwire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/internal/network"
	"github.com/parity/parity/warehouses"
)

// passingStates are the SQLSTATEs that a fresh session may not meet.
var passingStates = []string{
	"08000", "08001", "08003", "08004", "08006", // a connection failed
	"25P03", "57P05", // idle for too long
	"40001", "40P01", // a conflict with a standby's recovery; a deadlock
	"53300",                   // too many connections
	"57P01", "57P02", "57P03", // ended by an administrator; a crash; still starting
}

var errMalformedURL = errors.New("the URL is not of the form SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE; " +
	"write special characters in the password as %XX")

// explainURL passes on only the complaints that cannot quote a part of a password.
func explainURL(err error) error {
	text := err.Error()
	for _, subject := range []string{"failed to configure TLS", "failed to read service", "invalid connect_timeout", "unknown target_session_attrs"} {
		if at := strings.LastIndex(text, "`: "+subject); at >= 0 {
			return errors.New(text[at+len("`: "):])
		}
	}
	return errMalformedURL
}

func explainConnect(ctx context.Context, config *pgconn.Config, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Errorf("signing in to %s: %w", address, fromServer(refusal))
	}
	if isTimeout(err) {
		return network.Transient(fmt.Errorf("connecting to %s: no answer within %s", address, config.ConnectTimeout))
	}
	fault := network.Classify(err)
	if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failure.Unwrap()
	}
	switch {
	case fault == network.Lost, fault == network.UnknownHost:
		return network.Explain(address, err)
	case slices.ContainsFunc(attempts(config), verifies): // the driver has no type for a server that declines TLS
		return fmt.Errorf("connecting to %s: %w; %s", address, err, tlsAdvice)
	}
	return fmt.Errorf("connecting to %s: %w", address, err)
}

func isTimeout(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err)
}

func (c *Conn) explain(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case refused:
		return fromServer(refusal)
	case c.watchdog.Err() != nil:
		return c.watchdog.Err()
	case c.pg.IsClosed():
		return network.Transient(fmt.Errorf("the connection was lost: %w", err))
	}
	return err
}

// Refusal is an error that the server sent, without its detail, which may quote rows.
type Refusal struct {
	// State is the SQLSTATE, and Routine the function of the server that raised it.
	State, Routine string
	message        string
}

func (r Refusal) Error() string { return r.message }

// Is lets [errors.Is] see a number out of range as [warehouses.ErrOverflow].
func (r Refusal) Is(target error) bool { return target == warehouses.ErrOverflow && r.State == "22003" }

func fromServer(sent *pgconn.PgError) error {
	refusal := Refusal{sent.Code, sent.Routine, sent.Message}
	if sent.Hint != "" {
		refusal.message += " (" + strings.TrimSuffix(sent.Hint, ".") + ")"
	}
	if slices.Contains(passingStates, sent.Code) {
		return network.Transient(refusal)
	}
	return refusal
}
