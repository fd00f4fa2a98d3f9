package snowflake

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// patience is how long a request waits before it answers "still running".
const patience = 300 * time.Millisecond

// chunkKey is the header without which storage refuses a chunk.
const chunkKey = "X-Chunk-Key"

type query struct {
	id     string
	cancel context.CancelCauseFunc
	done   chan struct{}
	result *result
	err    error
}

func (q *query) abort() {
	q.cancel(refuse(604, "SQL execution canceled"))
	<-q.done
}

func (s *Server) submit(w http.ResponseWriter, r *http.Request, user *session) {
	var request struct {
		SQLText      string
		DescribeOnly bool
		Parameters   struct {
			Tag string `json:"QUERY_TAG"`
		}
	}
	switch err := json.NewDecoder(r.Body).Decode(&request); {
	case err != nil:
		fail(w, err)
	case s.strikes(Throttled):
		w.WriteHeader(http.StatusTooManyRequests)
	case s.strikes(Unavailable):
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		statement := Statement{request.SQLText, request.Parameters.Tag}
		s.answer(w, s.begin(r.URL.Query().Get("requestId"), user, statement, request.DescribeOnly))
	}
}

// begin runs a statement once, however often its request is repeated.
func (s *Server) begin(id string, user *session, statement Statement, describeOnly bool) *query {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if repeated := s.queries[id]; repeated != nil {
		return repeated
	}
	ctx, cancel := context.WithCancelCause(s.ctx)
	q := &query{id: id, cancel: cancel, done: make(chan struct{})}
	s.queries[id], user.queries = q, append(user.queries, q)
	s.activity.Statements = append(s.activity.Statements, statement)
	s.activity.Running++
	before, queued := s.behaviour.Before, s.behaviour.Queued
	s.work.Go(func() {
		defer close(q.done)
		defer s.locked(func() { s.activity.Running-- })
		if seconds, _ := strconv.Atoi(user.parameters["STATEMENT_TIMEOUT_IN_SECONDS"]); seconds > 0 {
			late := refuse(630, "Statement reached its statement or warehouse timeout of %d second(s) and was canceled.", seconds)
			defer time.AfterFunc(time.Duration(seconds)*time.Second, func() { cancel(late) }).Stop()
		}
		if queued {
			if seconds, _ := strconv.Atoi(user.parameters["STATEMENT_QUEUED_TIMEOUT_IN_SECONDS"]); seconds > 0 {
				late := refuse(630, "Statement reached its queued timeout of %d second(s) and was canceled.", seconds)
				defer time.AfterFunc(time.Duration(seconds)*time.Second, func() { cancel(late) }).Stop()
			}
			<-ctx.Done()
		}
		if before != nil {
			before(statement.SQL)
		}
		if q.result, q.err = s.execute(ctx, user, statement.SQL, describeOnly); ctx.Err() != nil {
			q.err = context.Cause(ctx)
		}
	})
	return q
}

func (s *Server) find(id string) (q *query) {
	s.locked(func() { q = s.queries[id] })
	return q
}

func (s *Server) poll(w http.ResponseWriter, r *http.Request, _ *session) {
	if s.strikes(PollCut) {
		cut(w, []byte(`{"success": true}`))
	}
	s.answer(w, s.find(r.PathValue("id")))
}

func (s *Server) abort(w http.ResponseWriter, r *http.Request, _ *session) {
	var request struct{ RequestID string }
	_ = json.NewDecoder(r.Body).Decode(&request) // no id finds no query
	q := s.find(request.RequestID)
	if q == nil {
		fail(w, refuse(605, "Identified SQL statement is not currently executing."))
		return
	}
	q.abort()
	s.locked(func() { s.activity.Aborts++ })
	succeed(w, nil)
}

func (s *Server) answer(w http.ResponseWriter, q *query) {
	select {
	case <-q.done:
	case <-time.After(patience):
		_ = json.NewEncoder(w).Encode(object{"success": true, "code": "333334",
			"data": object{"queryId": q.id, "getResultUrl": "/queries/" + q.id + "/result"}})
		return
	}
	if q.err != nil {
		fail(w, q.err)
		return
	}
	var chunks []object
	for i, c := range q.result.chunks {
		link := fmt.Sprintf("%s/chunks/%s/%d?signature=stand-in-signature", s.http.URL, q.id, i)
		chunks = append(chunks, object{"url": link, "rowCount": len(c.rows), "compressedSize": len(c.gzipped)})
	}
	if len(chunks) > 0 && s.strikes(ChunkUnlisted) {
		chunks = chunks[:len(chunks)-1]
	}
	data := object{"queryId": q.id, "chunks": chunks, "chunkHeaders": object{chunkKey: q.id}}
	maps.Copy(data, q.result.members)
	if !s.strikes(AnswerCut) {
		succeed(w, data)
		return
	}
	whole := httptest.NewRecorder()
	succeed(whole, data)
	cut(w, whole.Body.Bytes())
}

// cut sends half of a body and breaks the connection.
func cut(w http.ResponseWriter, body []byte) {
	_, _ = w.Write(body[:len(body)/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.activity.Downloads++ })
	q := s.find(r.PathValue("id"))
	if q == nil || r.Header.Get(chunkKey) != q.id || s.strikes(ChunkForbidden) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	index, _ := strconv.Atoi(r.PathValue("index"))
	switch c := q.result.chunks[index]; {
	case s.strikes(ChunkCut):
		cut(w, c.gzipped)
	case s.strikes(ChunkShort):
		_, _ = w.Write(q.result.encode(c.rows[:len(c.rows)-1]))
	case s.strikes(ChunkStalled):
		select {
		case <-r.Context().Done():
		case <-s.ctx.Done():
		}
	default:
		_, _ = w.Write(c.gzipped)
	}
}
