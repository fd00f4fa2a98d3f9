package trino

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

const (
	// pageTimeout ends a stall. A coordinator answers every request within
	// seconds, with an empty page if the statement is still running.
	pageTimeout   = 2 * time.Minute
	cancelTimeout = 5 * time.Second
)

// statement follows the pages of one statement on their way to the driver,
// which alone would take any reply without an id for the end of the rows, give
// up on a page that is cut short, leave some abandoned statements running, and
// report neither whole type names nor the bytes scanned.
type statement struct {
	label      string
	properties []string // of the session, beside the driver's
	maxBytes   int64

	mutex   sync.Mutex
	id      string
	types   []string
	scanned int64
	// cancellation is the request that stops the statement, until that has ended.
	cancellation *http.Request
}

type statementKey struct{}

// watcher shows each reply to the statement in its request's context.
type watcher struct{ next http.RoundTripper }

func (w watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	watched, ok := request.Context().Value(statementKey{}).(*statement)
	switch {
	case ok && request.Method == http.MethodDelete:
		return nil, context.Canceled // statement.end does this, without half a minute of retries
	case !ok || !strings.Contains(request.URL.Path, "/v1/statement"):
		return w.next.RoundTrip(request)
	}
	ctx, cancel := context.WithTimeout(request.Context(), pageTimeout)
	defer cancel()
	request = request.Clone(ctx)
	request.Header.Set("X-Trino-Client-Info", strings.Trim(strconv.QuoteToASCII(watched.label), `"`))
	for _, property := range watched.properties {
		request.Header.Add("X-Trino-Session", property)
	}
	// Spooled results would go from storage to the driver, unwatched.
	request.Header.Del("X-Trino-Query-Data-Encoding")
	response, page, err := w.readPage(request)
	if err != nil && request.Method == http.MethodPost {
		return nil, unreachable{err}
	}
	if err == nil && response.StatusCode == http.StatusOK {
		err = watched.note(request, page)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

// readPage reads a whole reply, so that the driver asks again for one that is cut short.
func (w watcher) readPage(request *http.Request) (*http.Response, []byte, error) {
	response, err := w.next.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(page))
	return response, page, err
}

// unreachable hides its cause from the driver, which would retry a wrong address for long.
type unreachable struct{ cause error }

func (u unreachable) Error() string { return u.cause.Error() }

// refusal is a reason of ours to stop a statement.
type refusal struct{ error }

func (s *statement) note(request *http.Request, page []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	reply := gjson.ParseBytes(page).Map()
	next, failed := reply["nextUri"].Str, reply["error"].Get("errorName").Str != ""
	if reply["id"].Str == "" || next == "" && !failed && reply["stats"].Get("state").Str != "FINISHED" {
		return errors.New("a reply from the server is not a whole page of a Trino result")
	}
	s.id = reply["id"].Str
	if s.types == nil {
		for _, column := range reply["columns"].Array() {
			s.types = append(s.types, column.Get("type").Str)
		}
	}
	s.scanned = max(s.scanned, reply["stats"].Get("physicalInputBytes").Int())
	if s.cancellation = nil; next != "" {
		if !strings.HasPrefix(next, request.URL.Scheme+"://") && !strings.HasPrefix(next, "https://") {
			return refusal{errors.New("the server asks to go on without TLS; behind a proxy it needs http-server.process-forwarded=true")}
		}
		cancellation, err := http.NewRequest(http.MethodDelete, next, nil)
		if err != nil {
			return err
		}
		s.cancellation, cancellation.Header = cancellation, request.Header
	}
	// The server checks its limit only once a second.
	if s.maxBytes > 0 && s.scanned > s.maxBytes {
		return refusal{fmt.Errorf("the query scanned %d bytes, over max_bytes_billed (%d)", s.scanned, s.maxBytes)}
	}
	return nil
}

func (s *statement) columns(names []string) ([]warehouses.Column, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(names) == 0 || len(names) != len(s.types) {
		return nil, errors.New("the server did not describe the result's columns")
	}
	columns := make([]warehouses.Column, len(names))
	for i, name := range names {
		columns[i] = warehouses.Column{Name: name, Type: trinosql.ParseType(s.types[i])}
	}
	return columns, nil
}

// coordinator gives the last part of an id such as 20240301_100000_00042_k7x2m.
func (s *statement) coordinator() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.id[strings.LastIndex(s.id, "_")+1:]
}

// end stops the statement if it still runs, and gives the bytes that it scanned.
// Where the request is lost, the server drops the statement once nobody polls it.
func (s *statement) end(transport http.RoundTripper) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.cancellation != nil {
		ctx, cancel := context.WithTimeout(context.Background(), cancelTimeout)
		defer cancel()
		if response, err := transport.RoundTrip(s.cancellation.WithContext(ctx)); err == nil {
			response.Body.Close()
		}
	}
	return s.scanned
}
