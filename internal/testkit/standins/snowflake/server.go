// Package snowflake is a stand-in for Snowflake: a loopback server that the real
// driver talks to. It translates the SQL that it receives and executes it on
// DuckDB, with the quirks that Snowflake documents and with faults on request.
//
// It holds the database DB, with the schemas PUBLIC and SCRATCH. Unlike
// Snowflake, it keeps nanoseconds only from 1678 to 2261, and forgets the
// lengths of texts and the offsets of timestamps.
package snowflake

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
)

// Version is the release that the server claims to be.
const Version = "9.0.0"

// Behaviour is how the server differs from a plain account.
type Behaviour struct {
	// ChunkRows is the most rows in a chunk; zero is 2000. The first tenth of
	// that many come with the answer.
	ChunkRows int
	// Parameters are the account's defaults, which a sign-in may override.
	Parameters map[string]string
	// JSON answers in JSON whatever the session asks for.
	JSON bool
	// FullScale announces times with nine digits, and LocalZone announces instants as TIMESTAMP_LTZ.
	FullScale, LocalZone bool
	// NoRetention refuses time travel.
	NoRetention bool
	// Misprint loses digits of Float, Decimal or Timestamp values in conversions.
	Misprint warehouses.Kind
	// Queued keeps every statement waiting for the warehouse.
	Queued bool
	// Before is called with each statement of a client, before it runs.
	Before func(statement string)
}

// Fault is something that goes wrong on request.
type Fault int

// The faults.
const (
	Throttled      Fault = iota // a statement is answered with HTTP 429
	Unavailable                 // a statement is answered with HTTP 503
	AnswerCut                   // the connection breaks within an answer
	PollCut                     // the connection breaks while a client asks after a running statement
	TokenExpired                // the session's token must be renewed
	SessionGone                 // the session has ended for good
	ChunkCut                    // the connection breaks within a chunk
	ChunkShort                  // a chunk is well formed but lacks its last row
	ChunkForbidden              // the link to a chunk has expired
	ChunkStalled                // a chunk never arrives
	ChunkUnlisted               // an answer does not mention its last chunk
	LoadShort                   // COPY INTO loses a row
)

// Always is a number of times that no test uses up.
const Always = 1 << 30

// Activity is what clients have done.
type Activity struct {
	Logins     []Login
	Statements []Statement
	Sessions   int // still open
	Running    int // statements
	Aborts     int
	Downloads  int // of chunks
	Telemetry  int // reports received
}

// Statement is one statement of a client.
type Statement struct{ SQL, Tag string }

// Server is a running stand-in.
type Server struct {
	http    *httptest.Server
	db      *sql.DB
	locator string // of the account
	stages  string // a folder with a folder for each table's stage
	ctx     context.Context
	work    sync.WaitGroup

	mutex     sync.Mutex
	serial    int
	behaviour Behaviour
	faults    map[Fault]int
	activity  Activity
	publicKey []byte
	sessions  map[string]*session // by token
	queries   map[string]*query   // by the id of the request
	cache     *sync.Map           // of results
	history   map[string][]version
	// lastUntracked is the time of the latest change that history does not hold.
	lastUntracked time.Time
}

// Start starts a server that ends with the test. It also sets the process's
// environment so that the driver probes no cloud and accepts a stage on disk.
func Start(t testing.TB) *Server {
	t.Helper()
	for _, name := range []string{"SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "AWS_EC2_METADATA_DISABLED", "SNOWFLAKE_ENABLE_LOCAL_FS_STAGE"} {
		if err := os.Setenv(name, "true"); err != nil { // t.Setenv would forbid parallel tests
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{db: duckstand.Open(t), locator: rand.Text(), stages: t.TempDir(), ctx: ctx, faults: map[Fault]int{}, sessions: map[string]*session{},
		queries: map[string]*query{}, cache: new(sync.Map), history: map[string][]version{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /session/v1/login-request", s.login)
	routes.HandleFunc("POST /session/token-request", s.renew)
	routes.HandleFunc("POST /session", s.signedIn(s.logout))
	routes.HandleFunc("POST /telemetry/send", s.signedIn(s.countTelemetry))
	routes.HandleFunc("POST /queries/v1/query-request", s.signedIn(s.submit))
	routes.HandleFunc("POST /queries/v1/abort-request", s.signedIn(s.abort))
	routes.HandleFunc("GET /queries/{id}/result", s.signedIn(s.poll))
	routes.HandleFunc("GET /chunks/{id}/{index}", s.download)
	s.http = httptest.NewServer(routes)
	t.Cleanup(func() {
		cancel()
		s.http.Close()
		s.work.Wait()
	})
	_, err := s.db.ExecContext(ctx, "ATTACH ':memory:' AS DB; CREATE SCHEMA DB.PUBLIC; CREATE SCHEMA DB.SCRATCH")
	if err := errors.Join(err, s.defineFunctions(ctx)); err != nil {
		t.Fatal(err)
	}
	return s
}

// Address is the host and port that the server listens on.
func (s *Server) Address() string { return s.http.Listener.Addr().String() }

// URL signs in with a password and starts in DB.PUBLIC. More parameters may be appended with &.
func (s *Server) URL() string {
	return "snowflake://" + User + ":" + Password + "@" + s.Address() + "/DB/PUBLIC?account=" + Account + "&protocol=http&warehouse=CHECKS"
}

// Exec runs one statement of Snowflake's SQL in DB.PUBLIC, in UTC.
func (s *Server) Exec(ctx context.Context, statement string) error {
	_, err := s.execute(ctx, adminSession(), statement, false)
	return err
}

// ExecDuckDB runs DuckDB's SQL in DB.PUBLIC, in UTC. Clients see the names that it
// creates in upper case, and lists, structs and maps as structured types. Time
// travel does not know what it changes.
func (s *Server) ExecDuckDB(ctx context.Context, statements string) error {
	conn, err := s.connect(ctx, adminSession())
	if err != nil {
		return err
	}
	defer s.clearCache()
	defer s.locked(func() { s.lastUntracked = time.Now() })
	_, err = conn.ExecContext(ctx, statements)
	return errors.Join(err, conn.Close())
}

// Tables lists the tables of a schema, the temporary ones of every session too.
func (s *Server) Tables(t testing.TB, schema string) (names []string) {
	t.Helper()
	conn, err := s.db.Conn(s.ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	rows, err := duckstand.Texts(s.ctx, conn, "SELECT table_name FROM duckdb_tables() WHERE schema_name = "+duckText(schema))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		names = append(names, snowflakeName(*row[0]))
	}
	return names
}

// Behave replaces the server's behaviour.
func (s *Server) Behave(behaviour Behaviour) { s.locked(func() { s.behaviour = behaviour }) }

// Inject makes a fault happen at its next opportunities. Zero times ends it.
func (s *Server) Inject(fault Fault, times int) { s.locked(func() { s.faults[fault] = times }) }

// Activity reports what clients have done so far.
func (s *Server) Activity() (activity Activity) {
	s.locked(func() { activity = s.activity })
	activity.Logins, activity.Statements = slices.Clone(activity.Logins), slices.Clone(activity.Statements)
	return activity
}

func (s *Server) locked(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

func (s *Server) clearCache() { s.locked(func() { s.cache = new(sync.Map) }) }

func (s *Server) behaves() (behaviour Behaviour) {
	s.locked(func() { behaviour = s.behaviour })
	return behaviour
}

func (s *Server) strikes(fault Fault) (struck bool) {
	s.locked(func() {
		if struck = s.faults[fault] > 0; struck {
			s.faults[fault]--
		}
	})
	return struck
}

func (s *Server) unique(prefix string) (name string) {
	s.locked(func() {
		s.serial++
		name = prefix + strconv.Itoa(s.serial)
	})
	return name
}
