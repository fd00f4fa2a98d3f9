package hs2

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive/hiveserver"

	"github.com/parity/parity/warehouses"
)

// polled is a mock of a server that starts any statement, and answers polls as told.
type polled struct {
	hiveserver.TCLIService
	answer func() *hiveserver.TGetOperationStatusResp
	ended  atomic.Int64 // sessions
}

var (
	success = &hiveserver.TStatus{}
	handle  = &hiveserver.THandleIdentifier{GUID: []byte("id"), Secret: []byte("id")}
)

func (*polled) OpenSession(context.Context, *hiveserver.TOpenSessionReq) (*hiveserver.TOpenSessionResp, error) {
	return &hiveserver.TOpenSessionResp{Status: success, SessionHandle: &hiveserver.TSessionHandle{SessionId: handle}}, nil
}

func (*polled) ExecuteStatement(context.Context, *hiveserver.TExecuteStatementReq) (*hiveserver.TExecuteStatementResp, error) {
	return &hiveserver.TExecuteStatementResp{Status: success, OperationHandle: &hiveserver.TOperationHandle{OperationId: handle}}, nil
}

func (p *polled) GetOperationStatus(context.Context, *hiveserver.TGetOperationStatusReq) (*hiveserver.TGetOperationStatusResp, error) {
	return p.answer(), nil
}

func (*polled) CancelOperation(context.Context, *hiveserver.TCancelOperationReq) (*hiveserver.TCancelOperationResp, error) {
	return &hiveserver.TCancelOperationResp{Status: success}, nil
}

func (p *polled) CloseSession(context.Context, *hiveserver.TCloseSessionReq) (*hiveserver.TCloseSessionResp, error) {
	p.ended.Add(1)
	return &hiveserver.TCloseSessionResp{Status: success}, nil
}

// compiling is a mock of a server that takes its time over ExecuteStatement, and answers probes unless it is frozen.
type compiling struct {
	polled
	frozen bool
	probes chan struct{}
	over   <-chan struct{}
}

func (c *compiling) ExecuteStatement(context.Context, *hiveserver.TExecuteStatementReq) (*hiveserver.TExecuteStatementResp, error) {
	for range 5 {
		select {
		case <-c.probes:
		case <-c.over:
		}
	}
	return &hiveserver.TExecuteStatementResp{Status: &hiveserver.TStatus{StatusCode: hiveserver.TStatusCode_ERROR_STATUS, ErrorMessage: new("compiled at last")}}, nil
}

func (c *compiling) GetInfo(context.Context, *hiveserver.TGetInfoReq) (*hiveserver.TGetInfoResp, error) {
	if c.frozen {
		<-c.over
	}
	select {
	case c.probes <- struct{}{}:
	default:
	}
	return nil, errors.New("no such session")
}

func serve(t *testing.T, mock hiveserver.TCLIService) *Server {
	t.Helper()
	protocol := thrift.NewTBinaryProtocolFactoryConf(nil)
	web := httptest.NewServer(http.HandlerFunc(thrift.NewThriftHandlerFunc(hiveserver.NewTCLIServiceProcessor(mock), protocol, protocol)))
	t.Cleanup(web.Close)
	server, err := NewServer(warehouses.Config{URL: "hive://" + web.Listener.Addr().String() + "?transport=http"}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func TestALongCallEndsOnlyIfTheServerIsFrozen(t *testing.T) {
	defer func(usual time.Duration) { silence = usual }(silence)
	silence = 10 * time.Millisecond
	for frozen, want := range map[bool]string{false: "compiled at last", true: "does not answer a new connection either"} {
		server := serve(t, &compiling{frozen: frozen, probes: make(chan struct{}), over: t.Context().Done()})
		if frozen {
			server.probeTime = 50 * time.Millisecond
		}
		session, err := server.Connect(t.Context(), nil)
		if err == nil {
			err = errors.Join(session.Exec(t.Context(), "SELECT 1"), session.Close())
		}
		if err == nil || errors.Is(err, warehouses.ErrTransient) != frozen || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAServerThatStallsOrRestartsIsATransientError(t *testing.T) {
	defer func(usual time.Duration) { pollTime = usual }(pollTime)
	over := make(chan struct{})
	defer close(over)
	for _, test := range []struct {
		want     string
		pollTime time.Duration
		answer   func() *hiveserver.TGetOperationStatusResp
	}{
		{"stopped answering", 50 * time.Millisecond, func() *hiveserver.TGetOperationStatusResp {
			<-over
			return &hiveserver.TGetOperationStatusResp{Status: success}
		}},
		{"no longer knows the session", pollTime, func() *hiveserver.TGetOperationStatusResp {
			return &hiveserver.TGetOperationStatusResp{Status: &hiveserver.TStatus{
				StatusCode: hiveserver.TStatusCode_ERROR_STATUS, ErrorMessage: new("Invalid OperationHandle: OperationHandle [opType=EXECUTE_STATEMENT]")}}
		}},
	} {
		pollTime = test.pollTime
		mock := &polled{answer: test.answer}
		session, err := serve(t, mock).Connect(t.Context(), nil)
		if err == nil {
			_, err = session.Query(t.Context(), "SELECT 1")
		}
		if !errors.Is(err, warehouses.ErrTransient) || !strings.Contains(err.Error(), test.want) || mock.ended.Load() != 1 {
			t.Errorf("got %v and %d sessions ended, want %q and 1", err, mock.ended.Load(), test.want)
		}
	}
}
