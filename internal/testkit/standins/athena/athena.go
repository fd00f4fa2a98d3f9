// Package athena is a stand-in for the API of Amazon Athena, on loopback. An
// [Engine] executes its queries. It refuses what Athena's documents say that Athena refuses.
package athena

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/parity/parity/warehouses"
)

// The account that the stand-in serves. The workgroup primary has no place for results, and analysts has.
const (
	key       = "parity-test"
	Workgroup = "analysts"
)

// Server is a running stand-in.
type Server struct {
	engine Engine
	url    string
	ctx    context.Context

	mutex      sync.Mutex
	executions []*execution
	// Intercept, if set, may answer a request in the stand-in's place. Set it before any request.
	Intercept func(w http.ResponseWriter, r *http.Request) bool
}

// execution is a query that was started.
type execution struct {
	token, state string
	cancel       context.CancelFunc
	result       Result
	err          error
}

// Start serves until the test ends.
func Start(t testing.TB, engine Engine) *Server {
	s := &Server{engine: engine, ctx: t.Context()}
	routes := http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request) (object, error){
		"POST /query-executions":                                           s.start,
		"GET /query-executions/{id}":                                       s.withExecution(describe),
		"GET /query-executions/{id}/results":                               s.withExecution(page),
		"POST /query-executions/{id}/stop":                                 s.withExecution(stop),
		"GET /data-catalogs/{catalog}/databases":                           s.databases,
		"GET /data-catalogs/{catalog}/databases/{database}":                s.database,
		"GET /data-catalogs/{catalog}/databases/{database}/tables":         s.tables,
		"GET /data-catalogs/{catalog}/databases/{database}/tables/{table}": s.table,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, answer) })
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// Config opens a database in the workgroup that works.
func (s *Server) Config(database string) warehouses.Config {
	return warehouses.Config{URL: "athena://" + key + ":" + key + "@" + database + "?region=us-east-1&workgroup=" + Workgroup, Endpoint: s.url}
}

// States lists the state of each query that was started.
func (s *Server) States() (states []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, e := range s.executions {
		states = append(states, e.state)
	}
	return states
}

// object is a JSON object.
type object = map[string]any

// Refuse answers with one of the API's exceptions.
func Refuse(w http.ResponseWriter, exception, message string) {
	w.WriteHeader(http.StatusBadRequest)
	_ = json.NewEncoder(w).Encode(object{"__type": exception, "Message": message})
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, answer func(*http.Request) (object, error)) {
	w.Header().Set("Content-Type", "application/json")
	if s.Intercept != nil && s.Intercept(w, r) {
		return
	}
	if !strings.Contains(r.Header.Get("Authorization"), "Credential="+key+"/") {
		Refuse(w, "UnrecognizedClientException", "The security token included in the request is invalid.")
		return
	}
	reply, err := answer(r)
	if err != nil {
		Refuse(w, "InvalidRequestException", err.Error())
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}

type startRequest struct {
	QueryString, ClientRequestToken, WorkGroup, EngineVersion string

	QueryExecutionContext    struct{ Catalog, Database string }
	ResultConfiguration      struct{ OutputLocation string }
	ResultReuseConfiguration struct{ ResultReuseByAgeConfiguration struct{ Enabled *bool } }
}

func (r startRequest) check() error {
	reuse := r.ResultReuseConfiguration.ResultReuseByAgeConfiguration.Enabled
	switch {
	case len(r.QueryString) > 262_144:
		return errors.New("queryString must have length less than or equal to 262144")
	case len(r.ClientRequestToken) < 32 || len(r.ClientRequestToken) > 128:
		return errors.New("clientRequestToken must have 32 to 128 characters")
	case r.WorkGroup != Workgroup && r.WorkGroup != "primary":
		return errors.New("WorkGroup is not found")
	case r.WorkGroup == "primary" && r.ResultConfiguration.OutputLocation == "":
		return errors.New("no output location provided")
	case r.EngineVersion != "Athena engine version 3", reuse == nil || *reuse: // Athena would take these, and might then answer wrongly
		return errors.New("the stand-in wants Trino's engine named, and reuse turned off")
	}
	return nil
}

func (s *Server) start(r *http.Request) (object, error) {
	var request startRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, err
	}
	if err := request.check(); err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for id, earlier := range s.executions {
		if earlier.token == request.ClientRequestToken {
			return object{"QueryExecutionId": strconv.Itoa(id)}, nil
		}
	}
	ctx, cancel := context.WithCancel(s.ctx)
	started := &execution{token: request.ClientRequestToken, state: "RUNNING", cancel: cancel}
	s.executions = append(s.executions, started)
	go func() {
		result, err := s.engine(ctx, request.QueryExecutionContext.Database, request.QueryString)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		started.end(result, err)
	}()
	return object{"QueryExecutionId": strconv.Itoa(len(s.executions) - 1)}, nil
}

func (e *execution) end(result Result, err error) {
	e.result, e.err = result, err
	switch {
	case e.state == "CANCELLED":
	case err != nil:
		e.state = "FAILED"
	default:
		e.state = "SUCCEEDED"
	}
}

func (s *Server) withExecution(answer func(*execution, *http.Request) (object, error)) func(*http.Request) (object, error) {
	return func(r *http.Request) (object, error) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		id, err := strconv.Atoi(r.PathValue("id"))
		if err != nil || id < 0 || id >= len(s.executions) {
			return nil, errors.New("QueryExecution was not found")
		}
		return answer(s.executions[id], r)
	}
}

func stop(e *execution, _ *http.Request) (object, error) {
	if e.state == "RUNNING" {
		e.state = "CANCELLED"
		e.cancel()
	}
	return object{}, nil
}

func describe(e *execution, _ *http.Request) (object, error) {
	status := object{"State": e.state}
	if e.state == "FAILED" {
		failure, _ := errors.AsType[Failure](e.err)
		status["StateChangeReason"], status["AthenaError"] = e.err.Error(), object{"ErrorType": failure.Type, "Retryable": failure.Retryable}
	}
	return object{"QueryExecution": object{"Status": status, "Statistics": object{"DataScannedInBytes": e.result.Scanned}}}, nil
}

// page counts the header among the rows of the first page. NULL is a datum with no member.
func page(e *execution, r *http.Request) (object, error) {
	size, _ := strconv.Atoi(r.FormValue("MaxResults"))
	first, _ := strconv.Atoi(r.FormValue("NextToken"))
	if e.state != "SUCCEEDED" || size < 1 || size > 1000 {
		return nil, fmt.Errorf("the query is %s, and MaxResults is %d", e.state, size)
	}
	var columns, rows []object
	var header []*string
	for _, column := range e.result.Columns {
		columns, header = append(columns, object{"Name": column.Name, "Type": coarseType(column.Type)}), append(header, &column.Name)
	}
	all := append([][]*string{header}, e.result.Rows...)
	for _, row := range all[first:min(first+size, len(all))] {
		data := make([]map[string]string, len(row))
		for i, cell := range row {
			data[i] = map[string]string{}
			if cell != nil {
				data[i]["VarCharValue"] = *cell
			}
		}
		rows = append(rows, object{"Data": data})
	}
	reply := object{"ResultSet": object{"ResultSetMetadata": object{"ColumnInfo": columns}, "Rows": rows}}
	if first+size <= len(all) { // so the last page may be empty
		reply["NextToken"] = strconv.Itoa(first + size)
	}
	return reply, nil
}

// coarseType drops all that a result's metadata does not tell of a type.
func coarseType(name string) string {
	word, _, _ := strings.Cut(name, "(")
	if word == "real" {
		return "float"
	}
	return word
}
