package hs2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/beltran/gohive/hiveserver"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
	"github.com/parity/parity/warehouses/internal/liveness"
)

const (
	// signInTime bounds a sign-in: a server that expects another transport may never answer.
	signInTime = time.Minute
	// farewellTime bounds the calls that stop a statement or end a session.
	farewellTime = 5 * time.Second
)

// These are variables so that tests can shorten them.
var (
	// pollTime ends a stall: a server answers each poll within seconds, however long the statement runs.
	pollTime = 2 * time.Minute
	// Other calls may take as long as they need, if after each silence the server answers a probe.
	silence = liveness.Silence
)

// Session runs one statement at a time. Once its link is cut, by a fault or by
// cancellation, the next statement opens a new session with the same settings.
type Session struct {
	server *Server
	// prepare runs in each new session.
	prepare func(context.Context, *Session) error

	link    *link
	handle  *hiveserver.TSessionHandle
	running *hiveserver.TOperationHandle
}

// Connect signs in. prepare, if set, finishes the setting up of a session.
func (s *Server) Connect(ctx context.Context, prepare func(context.Context, *Session) error) (*Session, error) {
	session := &Session{server: s, prepare: prepare}
	return session, session.open(ctx)
}

func (s *Session) open(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, signInTime,
		fmt.Errorf("%s did not answer the sign-in; %s", s.server.address, checkTransport))
	defer cancel()
	if s.link, err = s.server.dial(ctx); err != nil {
		return err
	}
	request := &hiveserver.TOpenSessionReq{
		ClientProtocol: hiveserver.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V8,
		Username:       &s.server.user,
		Configuration:  map[string]string{},
	}
	for name, value := range s.server.settings {
		request.Configuration["set:hiveconf:"+name] = value
	}
	response, err := call(ctx, s, (*link).OpenSession, request)
	if err == nil {
		s.handle = response.SessionHandle
	}
	if err == nil && s.server.database != "" {
		err = s.Exec(ctx, "USE "+hiveql.Name(s.server.database))
	}
	if err == nil && s.prepare != nil {
		err = s.prepare(ctx, s)
	}
	if err != nil {
		_ = s.Close()
	}
	return err
}

type reply interface{ GetStatus() *hiveserver.TStatus }

// call makes one call, and abandons the session if the transport fails.
func call[Request any, Response reply](ctx context.Context, s *Session,
	method func(*link, context.Context, Request) (Response, error), request Request,
) (response Response, err error) {
	if s.link == nil {
		return response, errors.New("the session has ended")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var watchdog liveness.Watchdog
	watchdog.Begin()
	go watchdog.Watch(ctx, silence, s.server.probe, func() { cancel(watchdog.Err()) })
	keep := context.AfterFunc(ctx, s.link.cut)
	response, err = method(s.link, ctx, request)
	if !keep() || err != nil {
		s.abandon()
		return response, s.server.lost(ctx, err)
	}
	switch status := response.GetStatus(); status.StatusCode {
	case hiveserver.TStatusCode_INVALID_HANDLE_STATUS:
		err = hiveql.ErrForgotten
	case hiveserver.TStatusCode_ERROR_STATUS:
		err = hiveql.Failure(status.GetErrorMessage())
	default:
	}
	if errors.Is(err, hiveql.ErrForgotten) {
		s.abandon()
	}
	return response, err
}

// abandon cuts the link, then stops the session's work through a new one.
func (s *Session) abandon() {
	s.link.cut()
	handle, running := s.handle, s.running
	s.link, s.handle, s.running = nil, nil, nil
	if handle == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewellTime)
	defer cancel()
	if fresh, err := s.server.dial(ctx); err == nil {
		_ = fresh.end(ctx, handle, running)
	}
}

func (l *link) end(ctx context.Context, session *hiveserver.TSessionHandle, running *hiveserver.TOperationHandle) (err error) {
	defer l.cut()
	defer context.AfterFunc(ctx, l.cut)()
	if running != nil {
		_, err = l.CancelOperation(ctx, &hiveserver.TCancelOperationReq{OperationHandle: running})
	}
	if err == nil && session != nil {
		_, err = l.CloseSession(ctx, &hiveserver.TCloseSessionReq{SessionHandle: session})
	}
	return err
}

// Close ends the session. A server that is out of reach by then ends it itself.
func (s *Session) Close() error {
	if s.link != nil {
		ctx, cancel := context.WithTimeout(context.Background(), farewellTime)
		defer cancel()
		_ = s.link.end(ctx, s.handle, s.running)
		s.link, s.handle, s.running = nil, nil, nil
	}
	return nil
}

// Identify describes the server as one of the named engine.
func (s *Session) Identify(ctx context.Context, engine string) (warehouses.Server, error) {
	secure := s.server.tls != nil
	server := warehouses.Server{Engine: engine, Host: s.server.address, Database: cmp.Or(s.server.database, "default"), Encrypted: secure, Verified: secure}
	rows, err := warehouses.ReadStrings(s.Query(ctx, "SELECT version(), current_user()"))
	for _, row := range rows {
		server.Version, _, _ = strings.Cut(row[0], " ") // a revision follows
		server.User = row[1]
	}
	return server, err
}

// Exec runs a statement for its effect.
func (s *Session) Exec(ctx context.Context, statement string) error {
	operation, err := s.execute(ctx, statement)
	s.release(operation)
	return err
}

// execute waits until a statement has finished. The caller releases the operation, also after an error.
func (s *Session) execute(ctx context.Context, statement string) (*hiveserver.TOperationHandle, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if s.link == nil {
		if err := s.open(ctx); err != nil {
			return nil, err
		}
	}
	started, err := call(ctx, s, (*link).ExecuteStatement, &hiveserver.TExecuteStatementReq{
		SessionHandle: s.handle, Statement: statement, RunAsync: true, QueryTimeout: int64(math.Ceil(s.server.timeout.Seconds())),
	})
	if err != nil {
		return nil, err
	}
	s.running = started.OperationHandle
	return started.OperationHandle, s.await(ctx)
}

func (s *Session) await(ctx context.Context) error {
	stalled := fmt.Errorf("%w: %s has stopped answering", warehouses.ErrTransient, s.server.address)
	// Most servers hold each poll until the state changes; the pause is for those that do not.
	for pause := time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		poll, cancel := context.WithTimeoutCause(ctx, pollTime, stalled)
		status, err := call(poll, s, (*link).GetOperationStatus, &hiveserver.TGetOperationStatusReq{OperationHandle: s.running})
		if cancel(); err != nil {
			return err
		}
		switch state := status.GetOperationState(); state {
		case hiveserver.TOperationState_FINISHED_STATE:
			return nil
		case hiveserver.TOperationState_INITIALIZED_STATE, hiveserver.TOperationState_PENDING_STATE, hiveserver.TOperationState_RUNNING_STATE:
			time.Sleep(pause)
		case hiveserver.TOperationState_TIMEDOUT_STATE:
			return fmt.Errorf("the server stopped the statement: %w", context.DeadlineExceeded)
		default:
			return hiveql.Failure(cmp.Or(status.GetErrorMessage(), "the server ended the statement in "+state.String()))
		}
	}
}

// release frees what the server holds for an operation.
func (s *Session) release(operation *hiveserver.TOperationHandle) {
	if operation == nil || operation != s.running {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewellTime)
	defer cancel()
	_, _ = call(ctx, s, (*link).CloseOperation, &hiveserver.TCloseOperationReq{OperationHandle: operation})
	s.running = nil
}
