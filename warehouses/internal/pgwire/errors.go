package pgwire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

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

func transient(err error) error { return fmt.Errorf("%w: %w", warehouses.ErrTransient, err) }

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
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return fmt.Errorf("connecting to %s: no such host", address)
	}
	if errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err) {
		return transient(fmt.Errorf("connecting to %s: no answer within %s", address, config.ConnectTimeout))
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op != "remote error" { // that one is a TLS alert
		return transient(fmt.Errorf("connecting to %s: %w", address, network.Err))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return transient(fmt.Errorf("connecting to %s: the server hung up", address))
	}
	return err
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
	case c.pg.IsClosed():
		return transient(fmt.Errorf("the connection was lost: %w", err))
	}
	return err
}

// fromServer leaves out the error's detail, which may quote rows.
func fromServer(refusal *pgconn.PgError) error {
	message := refusal.Message
	if refusal.Hint != "" {
		message += " (" + strings.TrimSuffix(refusal.Hint, ".") + ")"
	}
	if slices.Contains(passingStates, refusal.Code) {
		return transient(errors.New(message))
	}
	return errors.New(message)
}
