package bigquery

import "context"

// Call is a kind of request.
type Call string

// The calls that can be counted and made to fail.
const (
	DryRun      Call = "dry run"
	InsertJob   Call = "insert job"
	RunJob      Call = "run job" // not a request: the work of a job that was accepted
	GetJob      Call = "get job"
	CancelJob   Call = "cancel job"
	FirstPage   Call = "first page"
	NextPage    Call = "next page"
	OpenStream  Call = "open stream"
	ReadRows    Call = "read rows" // not a request: each batch of a stream
	GetTable    Call = "get table"
	List        Call = "list"
	CreateTable Call = "create table"
	DeleteTable Call = "delete table"
	Upload      Call = "upload"
	SignIn      Call = "sign in"
)

// Fault is a way for a call to go wrong. The zero fault lets it pass.
type Fault struct {
	Reason string // refuses the call, with one of BigQuery's reasons such as rateLimitExceeded
	Cut    bool   // does the work, and breaks the connection in the middle of the reply
	Stall  bool   // does nothing until the client gives up
	Short  bool   // ends a result early as if it were whole; a load reports a row less
}

// Inject makes the next calls of a kind meet these faults, one each.
func (s *Server) Inject(call Call, faults ...Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults[call] = faults
}

// Calls counts the calls of a kind so far.
func (s *Server) Calls(call Call) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.calls[call]
}

func (s *Server) nextFault(call Call) (fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.calls[call]++
	if queue := s.faults[call]; len(queue) > 0 {
		fault, s.faults[call] = queue[0], queue[1:]
	}
	return fault
}

func (f Fault) strike(ctx context.Context) error {
	switch {
	case f.Stall:
		<-ctx.Done()
		return ctx.Err()
	case f.Reason != "":
		return refusal(f.Reason, "The stand-in refused with "+f.Reason+".")
	}
	return nil
}
