package snowflake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// The credentials that the server accepts.
const (
	Account     = "STANDIN"
	User        = "READER"
	Password    = "stand-in-password"
	AccessToken = "stand-in-access-token"
	OAuthToken  = "stand-in-oauth-token"
)

// Login is a sign-in that succeeded.
type Login struct {
	Authenticator   string // empty for a password
	Warehouse, Role string
	Platforms       []string          // what the driver says that it runs on
	Parameters      map[string]string // the session's, defaults included
}

type session struct {
	token            string
	database, schema string
	parameters       map[string]string
	temporary        []string // tables, in DuckDB's spelling
	queries          []*query
}

func adminSession() *session {
	return &session{database: "DB", schema: "PUBLIC", parameters: map[string]string{"TIMEZONE": "UTC"}}
}

// refusal is an error with one of Snowflake's codes.
type refusal struct {
	code    int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(code int, format string, arguments ...any) error {
	return refusal{code, fmt.Sprintf(format, arguments...)}
}

type object = map[string]any

func succeed(w http.ResponseWriter, data object) {
	_ = json.NewEncoder(w).Encode(object{"success": true, "data": data})
}

func fail(w http.ResponseWriter, err error) {
	const syntaxError = 1003
	coded := refusal{syntaxError, "SQL compilation error:\n" + err.Error()}
	errors.As(err, &coded)
	_ = json.NewEncoder(w).Encode(object{"success": false, "code": fmt.Sprintf("%06d", coded.code), "message": coded.message,
		"data": object{"sqlState": "42000"}})
}

// Trust registers the user's public key, in PKIX form.
func (s *Server) Trust(publicKey []byte) { s.locked(func() { s.publicKey = publicKey }) }

type credentials struct {
	Account       string `json:"ACCOUNT_NAME"`
	User          string `json:"LOGIN_NAME"`
	Password      string
	Authenticator string
	Token         string
	Parameters    object                      `json:"SESSION_PARAMETERS"`
	Environment   struct{ Platform []string } `json:"CLIENT_ENVIRONMENT"`
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	var request struct{ Data credentials }
	err := json.NewDecoder(r.Body).Decode(&request)
	if err == nil {
		err = s.authenticate(request.Data)
	}
	if err != nil {
		fail(w, err)
		return
	}
	parameters := map[string]string{"TIMEZONE": "America/Los_Angeles", "CLIENT_TELEMETRY_ENABLED": "true"}
	maps.Copy(parameters, s.behaves().Parameters)
	for name, value := range request.Data.Parameters {
		parameters[name] = fmt.Sprint(value)
	}
	place := r.URL.Query()
	opened := &session{token: s.unique("session-"), parameters: parameters}
	if strings.EqualFold(place.Get("databaseName"), "DB") { // an unknown database is silently left unset
		opened.database, opened.schema = "DB", cmp.Or(strings.ToUpper(place.Get("schemaName")), "PUBLIC")
	}
	s.locked(func() {
		s.sessions[opened.token] = opened
		s.activity.Sessions++
		s.activity.Logins = append(s.activity.Logins,
			Login{request.Data.Authenticator, place.Get("warehouse"), place.Get("roleName"), request.Data.Environment.Platform, parameters})
	})
	var announced []object
	for name, value := range parameters {
		announced = append(announced, object{"name": name, "value": value})
	}
	succeed(w, object{"token": opened.token, "masterToken": "master", "sessionId": 1, "parameters": announced})
}

func (s *Server) authenticate(c credentials) error {
	switch method := c.Authenticator; {
	case method == "SNOWFLAKE_JWT":
		return s.verify(c.Token)
	case method == "OAUTH" && c.Token != OAuthToken:
		return refuse(390303, "Invalid OAuth access token.")
	case method == "PROGRAMMATIC_ACCESS_TOKEN" && c.Token != AccessToken:
		return refuse(394400, "Programmatic access token is invalid.")
	case method == "OAUTH", method == "PROGRAMMATIC_ACCESS_TOKEN":
		return nil
	case !strings.EqualFold(c.Account+"."+c.User, Account+"."+User) || c.Password != Password:
		return refuse(390100, "Incorrect username or password was specified.")
	}
	return nil
}

func (s *Server) verify(token string) error {
	var key []byte
	s.locked(func() { key = s.publicKey })
	digest, subject := sha256.Sum256(key), Account+"."+User
	_, err := jwt.Parse(token, func(*jwt.Token) (any, error) { return x509.ParsePKIXPublicKey(key) },
		jwt.WithSubject(subject), jwt.WithIssuer(subject+".SHA256:"+base64.StdEncoding.EncodeToString(digest[:])))
	if err != nil {
		return refuse(390144, "JWT token is invalid.")
	}
	return nil
}

var errSessionGone = refuse(390111, "Session no longer exists.  New login required to access the service.")

func (s *Server) signedIn(handle func(http.ResponseWriter, *http.Request, *session)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, token, _ := strings.Cut(strings.TrimSuffix(r.Header.Get("Authorization"), `"`), `"`)
		var found *session
		s.locked(func() { found = s.sessions[token] })
		switch asking := strings.HasPrefix(r.URL.Path, "/queries"); {
		case found == nil:
			fail(w, errSessionGone)
		case asking && s.strikes(SessionGone):
			fail(w, errors.Join(errSessionGone, s.end(found)))
		case asking && s.strikes(TokenExpired):
			fail(w, refuse(390112, "Your session has expired. Please login again."))
		default:
			handle(w, r, found)
		}
	}
}

func (s *Server) renew(w http.ResponseWriter, r *http.Request) {
	var request struct{ OldSessionToken string }
	_ = json.NewDecoder(r.Body).Decode(&request) // no token finds no session
	token := s.unique("session-")
	var found *session
	s.locked(func() {
		if found = s.sessions[request.OldSessionToken]; found != nil {
			delete(s.sessions, found.token)
			found.token, s.sessions[token] = token, found
		}
	})
	if found == nil {
		fail(w, errSessionGone)
		return
	}
	succeed(w, object{"sessionToken": token, "masterToken": "master", "sessionId": 1})
}

func (s *Server) logout(w http.ResponseWriter, _ *http.Request, ended *session) {
	if err := s.end(ended); err != nil {
		fail(w, err)
		return
	}
	succeed(w, nil)
}

// end aborts a session's statements and drops its temporary tables.
func (s *Server) end(ended *session) (err error) {
	var queries []*query
	s.locked(func() {
		delete(s.sessions, ended.token)
		queries = ended.queries
	})
	for _, q := range queries {
		q.abort()
	}
	for _, table := range ended.temporary {
		err = errors.Join(err, s.ExecDuckDB(s.ctx, "DROP TABLE IF EXISTS "+table))
	}
	s.locked(func() { s.activity.Sessions-- })
	return err
}

func (s *Server) countTelemetry(w http.ResponseWriter, _ *http.Request, _ *session) {
	s.locked(func() { s.activity.Telemetry++ })
	succeed(w, nil)
}

// connect opens a connection to DuckDB with a session's schema and zone.
func (s *Server) connect(ctx context.Context, user *session) (*sql.Conn, error) {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if user.schema != "" {
		_, _ = conn.ExecContext(ctx, "USE DB."+duckName(user.schema)) // an unknown schema is silently left unset
	}
	setup := "SET SESSION TimeZone = " + duckText(user.parameters["TIMEZONE"])
	if _, err := conn.ExecContext(ctx, setup); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
