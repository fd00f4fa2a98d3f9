// Package databricks is a stand-in for a Databricks SQL warehouse. It speaks the
// driver's protocol, Thrift over HTTP with Arrow results, and hands each
// statement to the engine that a test gives it.
package databricks

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"

	tree "github.com/parity/parity/internal/thrifttree"
)

// What the stand-in accepts.
const (
	Path         = "/sql/1.0/warehouses/standin"
	AccessToken  = "dapi-standin-token"
	ClientID     = "standin-client"
	ClientSecret = "standin-client-secret"
)

// Engine runs the statements of one session.
type Engine interface {
	Query(ctx context.Context, statement string) (array.RecordReader, error)
	Close() error
}

// Settings is what a client asks of a new session.
type Settings struct {
	Catalog, Schema string
	Parameters      map[string]string
}

// Warehouse is the stand-in's HTTP handler.
type Warehouse struct {
	// Open starts the engine behind a new session.
	Open func(Settings) (Engine, error)
	// Patience is how many nanoseconds a statement may take and still be answered
	// in one call: two seconds if zero, and never if negative.
	Patience atomic.Int64
	// MostResultBytes, if set, stands for the 4 GB that a result may have.
	MostResultBytes int

	tokens     sync.Map // issued through OAuth
	sessions   sync.Map // of *session, by id
	operations sync.Map // of *operation, by id
}

type session struct {
	engine Engine
	ctx    context.Context
	cancel context.CancelFunc
	busy   sync.Mutex // held by the operation that uses the engine
}

// ExpireTokens ends the tokens that OAuth has issued.
func (w *Warehouse) ExpireTokens() { w.tokens.Clear() }

// Sessions counts the open sessions.
func (w *Warehouse) Sessions() (open int) {
	for range w.sessions.Range {
		open++
	}
	return open
}

// Restart forgets every session.
func (w *Warehouse) Restart() {
	for id := range w.sessions.Range {
		w.closeSession(id.(string))
	}
	w.operations.Clear()
}

func (w *Warehouse) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	token := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	switch _, issued := w.tokens.Load(token); {
	case request.URL.Path == "/oidc/v1/token":
		w.issueToken(response, request)
	case token != AccessToken && !issued:
		http.Error(response, "Invalid access token.", http.StatusForbidden)
	case request.URL.Path != Path:
		http.NotFound(response, request)
	default:
		if err := w.serveCall(response, request); err != nil {
			http.Error(response, err.Error(), http.StatusBadRequest)
		}
	}
}

func (w *Warehouse) issueToken(response http.ResponseWriter, request *http.Request) {
	response.Header().Set("Content-Type", "application/json")
	if id, secret, _ := request.BasicAuth(); id != ClientID || secret != ClientSecret ||
		request.FormValue("grant_type") != "client_credentials" || request.FormValue("scope") != "all-apis" {
		response.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(response, `{"error": "invalid_client"}`)
		return
	}
	token := rand.Text()
	w.tokens.Store(token, true)
	fmt.Fprintf(response, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, token)
}

func (w *Warehouse) serveCall(response http.ResponseWriter, request *http.Request) error {
	encoded, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	message, err := tree.Decode(encoded)
	if err != nil {
		return err
	}
	message.Body = tree.Struct(tree.Fields{0: withStatus(w.answer(message.Method, message.Body.At(1)))})
	if encoded, err = tree.EncodeReply(message); err == nil {
		_, err = response.Write(encoded)
	}
	return err
}

// withStatus completes a response, whose first field is always its status.
func withStatus(fields tree.Fields, err error) tree.Value {
	const success, failure = 0, 3
	if err != nil {
		// The reply to OpenSession must name a protocol even when it fails.
		return tree.Struct(tree.Fields{1: tree.Struct(tree.Fields{1: tree.I32(failure), 5: tree.Text(err.Error())}), 2: fields[2]})
	}
	fields[1] = tree.Struct(tree.Fields{1: tree.I32(success)})
	return tree.Struct(fields)
}

func (w *Warehouse) answer(method string, request tree.Value) (tree.Fields, error) {
	id := request.At(1, 1, 1).Text // of the session or the operation
	switch method {
	case "OpenSession":
		return w.openSession(request)
	case "CloseSession":
		w.closeSession(id)
		return tree.Fields{}, nil
	case "ExecuteStatement":
		found, ok := w.sessions.Load(id)
		if !ok {
			return nil, errors.New("Invalid SessionHandle") //nolint:staticcheck // the server's words
		}
		return w.execute(found.(*session), request)
	}
	found, ok := w.operations.Load(id)
	if !ok {
		return nil, errors.New("Invalid OperationHandle") //nolint:staticcheck // the server's words
	}
	switch running := found.(*operation); method {
	case "GetOperationStatus":
		return running.status(), nil
	case "GetResultSetMetadata":
		return running.metadata()
	case "FetchResults":
		const prior = 1
		return running.fetch(request.At(2).Int == prior)
	case "CancelOperation", "CloseOperation":
		running.cancel()
		return tree.Fields{}, nil
	}
	return nil, fmt.Errorf("the stand-in has no %s", method)
}

func newHandle() (string, tree.Value) {
	id := rand.Text()[:16]
	return id, tree.Struct(tree.Fields{1: tree.Text(id), 2: tree.Text(id)})
}

func (w *Warehouse) openSession(request tree.Value) (tree.Fields, error) {
	const sparkProtocolV8 = 42248
	response := tree.Fields{2: tree.I32(sparkProtocolV8)}
	settings := Settings{Catalog: request.At(1284, 1).Text, Schema: request.At(1284, 2).Text, Parameters: map[string]string{}}
	for pairs := request.At(4).Items; len(pairs) > 0; pairs = pairs[2:] {
		settings.Parameters[strings.ToUpper(pairs[0].Text)] = pairs[1].Text
	}
	engine, err := w.Open(settings)
	if err != nil {
		return response, err
	}
	opened := &session{engine: engine}
	opened.ctx, opened.cancel = context.WithCancel(context.Background())
	id, handle := newHandle()
	w.sessions.Store(id, opened)
	response[3] = tree.Struct(tree.Fields{1: handle})
	return response, nil
}

// closeSession cancels the session's statements and waits for them to stop.
func (w *Warehouse) closeSession(id string) {
	if found, ok := w.sessions.LoadAndDelete(id); ok {
		closing := found.(*session)
		closing.cancel()
		closing.busy.Lock()
		defer closing.busy.Unlock()
		_ = closing.engine.Close()
	}
}
