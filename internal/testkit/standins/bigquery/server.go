// Package bigquery is a stand-in for BigQuery on loopback: the REST API, the
// Storage Read API and Google's token service. It executes the SQL that it
// receives, and repeats what we have read of BigQuery; it proves nothing of the real one.
package bigquery

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"cloud.google.com/go/bigquery/storage/apiv1/storagepb"
	"google.golang.org/grpc"

	"github.com/parity/parity/internal/testkit/standins/bigquery/googlesql"
	"github.com/parity/parity/warehouses"
)

// The stand-in's project, and its datasets.
const (
	Project = "stand-in"
	Dataset = "analytics"
	Scratch = "scratch"
)

// User is whom every token stands for.
const User = "reader@stand-in.example"

// location is a region, where a job cannot be found without naming it.
const location = "europe-north1"

var home = googlesql.Dataset{Project: Project, ID: Dataset}

// Server is one stand-in.
type Server struct {
	// MostResultBytes and MostWindowRows, if set before the first query, stand for BigQuery's limits
	// on a result, and on the rows that a window with no partitions sorts.
	MostResultBytes, MostWindowRows int

	t              testing.TB
	database       *googlesql.Database
	rest           *httptest.Server
	storageAddress string
	lifetime       context.Context // unlike the test's own, it lasts through the test's other clean-ups
	running        sync.WaitGroup
	zetaSQL        atomic.Pointer[ZetaSQL]
	streaming      sync.Map // the names of the tables with a streaming buffer

	mutex   sync.Mutex
	tokens  map[string]bool
	jobs    map[string]*job
	uploads map[string]*upload
	faults  map[Call][]Fault
	calls   map[Call]int
}

// Start starts a stand-in that ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, database: googlesql.Open(t), tokens: map[string]bool{}, jobs: map[string]*job{},
		uploads: map[string]*upload{}, faults: map[Call][]Fault{}, calls: map[Call]int{}}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	lifetime, stop := context.WithCancel(context.Background())
	s.lifetime = lifetime
	storage := grpc.NewServer(grpc.WaitForHandlers(true))
	storagepb.RegisterBigQueryReadServer(storage, readService{Server: s})
	s.running.Go(func() { _ = storage.Serve(listener) })
	s.storageAddress, s.rest = listener.Addr().String(), httptest.NewServer(s.routes())
	t.Cleanup(func() {
		stop()
		storage.Stop()
		s.rest.CloseClientConnections()
		s.rest.Close()
		s.running.Wait()
	})
	return s
}

// Config opens the stand-in with a new access token.
func (s *Server) Config() warehouses.Config { return s.config(":"+s.newToken()+"@", "") }

func (s *Server) config(user, options string) warehouses.Config {
	return warehouses.Config{Endpoint: s.rest.URL, Scratch: Scratch,
		URL: fmt.Sprintf("bigquery://%s%s/%s?%sstorage_endpoint=%s", user, Project, Dataset, options, s.storageAddress)}
}

// Exec runs a statement in the default dataset.
func (s *Server) Exec(ctx context.Context, sql string) error {
	statement, err := s.database.Prepare(sql, home)
	if err == nil {
		_, err = statement.Run(ctx)
	}
	return err
}

func (s *Server) newToken() string {
	token := "dummy-" + rand.Text()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tokens[token] = true
	return token
}

// ExpireTokens ends every access token given so far.
func (s *Server) ExpireTokens() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	clear(s.tokens)
}

func (s *Server) authorize(header string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.tokens[strings.TrimPrefix(header, "Bearer ")] {
		return refusal("authError", "Request had invalid authentication credentials.")
	}
	return nil
}

func (s *Server) routes() http.Handler {
	const project = "/bigquery/v2/projects/{project}"
	const tables = project + "/datasets/{dataset}/tables"
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", s.exchangeKey)
	mux.Handle("POST "+project+"/jobs", serve(s, s.insertJob))
	mux.Handle("GET "+project+"/jobs/{job}", serve(s, as(GetJob, s.getJob)))
	mux.Handle("POST "+project+"/jobs/{job}/cancel", serve(s, as(CancelJob, s.cancelJob)))
	mux.Handle("GET "+project+"/queries/{job}", serve(s, s.results))
	mux.Handle("POST /upload"+project+"/jobs", serve(s, as(Upload, s.startUpload)))
	mux.Handle("POST /upload/{upload}", serve(s, as(Upload, s.continueUpload)))
	mux.Handle("GET "+project+"/datasets", serve(s, as(List, s.listDatasets)))
	mux.Handle("GET "+tables, serve(s, as(List, s.listTables)))
	mux.Handle("POST "+tables, serve(s, as(CreateTable, s.insertTable)))
	mux.Handle("GET "+tables+"/{table}", serve(s, as(GetTable, s.getTable)))
	mux.Handle("DELETE "+tables+"/{table}", serve(s, as(DeleteTable, s.deleteTable)))
	return mux
}

// exchange is one REST request, and the fault that it is to meet.
type exchange struct {
	*http.Request
	server *Server
	header http.Header // of the reply
	fault  Fault
}

// begin names the call, and fails or stalls it if a fault says so.
func (e *exchange) begin(call Call) error {
	e.fault = e.server.nextFault(call)
	return e.fault.strike(e.Context())
}

func as[Reply any](call Call, handle func(*exchange) (Reply, error)) func(*exchange) (Reply, error) {
	return func(e *exchange) (reply Reply, err error) {
		if err := e.begin(call); err != nil {
			return reply, err
		}
		return handle(e)
	}
}

func serve[Reply any](s *Server, handle func(*exchange) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		e := &exchange{Request: request, server: s, header: w.Header()}
		var reply Reply
		err := s.authorize(request.Header.Get("Authorization"))
		if err == nil {
			reply, err = handle(e)
		}
		var body []byte
		if err == nil {
			body, err = json.Marshal(reply)
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case err != nil:
			writeError(w, err)
		case e.fault.Cut:
			_, _ = w.Write(body[:len(body)/2])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		default:
			_, _ = w.Write(body)
		}
	}
}

func refusal(reason, message string) error { return &googlesql.Error{Reason: reason, Message: message} }

// explain takes an error of DuckDB's for an error in the query.
func explain(err error) *googlesql.Error {
	if refused, ok := errors.AsType[*googlesql.Error](err); ok {
		return refused
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	return &googlesql.Error{Reason: "invalidQuery", Message: message}
}

var statusByReason = map[string]int{"authError": 401, "accessDenied": 403, "rateLimitExceeded": 403, "quotaExceeded": 403,
	"responseTooLarge": 403, "notFound": 404, "duplicate": 409, "internalError": 500, "backendError": 503}

func writeError(w http.ResponseWriter, err error) {
	refused := explain(err)
	code := max(statusByReason[refused.Reason], http.StatusBadRequest)
	message, _ := json.Marshal(refused.Message)
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"error": {"code": %d, "message": %s, "errors": [{"reason": %q, "message": %[2]s}]}}`, code, message, refused.Reason)
}
