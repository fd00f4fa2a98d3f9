package snowflake

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// execution is one statement on its way through the server.
type execution struct {
	*Server
	ctx  context.Context
	conn *sql.Conn
	user *session

	describeOnly bool
	volatile     bool          // the result cache must not keep the answer
	wait         time.Duration // asked for by SYSTEM$WAIT
	logarithms   []string      // the calls of LN
	err          error         // the first that the translation met
}

var (
	missingTable  = regexp.MustCompile(`(?:Table|Catalog|Schema) (?:with name )?(.*?) does not exist`)
	notANumber    = regexp.MustCompile(`Could not convert string "(.*)" to DECIMAL`)
	missingColumn = regexp.MustCompile(`(?:Referenced column|does not have a column named) "([^"]*)"`)
)

// constantAnswers is the result cache of queries that read no table. All servers
// share it, since DuckDB takes a second to compile the proof that starts each run.
var constantAnswers sync.Map

func (s *Server) execute(ctx context.Context, user *session, statement string, describeOnly bool) (*result, error) {
	b := s.behaves()
	key := fmt.Sprint(b.ChunkRows, b.JSON, b.FullScale, b.LocalZone, b.NoRetention, b.Misprint, user.database, user.schema, user.parameters, describeOnly, statement)
	cache := &constantAnswers
	if strings.Contains(strings.ToUpper(statement), "FROM") {
		s.locked(func() { cache = s.cache }) // a write replaces it, so an answer that the write overtakes is not kept
	}
	if answer, ok := cache.Load(key); ok {
		return answer.(*result), nil
	}
	tokens, err := lexer.Parse(strings.TrimRight(statement, "; \n"))
	if err != nil {
		return nil, err
	}
	if count := len(duckstand.Split(tokens, ";")); count != 1 {
		return nil, refuse(8, "Actual statement count %d did not match the desired statement count 1.", count)
	}
	conn, err := s.connect(ctx, user)
	if err != nil {
		return nil, err
	}
	e := &execution{Server: s, ctx: ctx, conn: conn, user: user, describeOnly: describeOnly}
	answer, err := e.dispatch(tokens)
	if err = errors.Join(err, conn.Close()); err != nil {
		return nil, inSnowflakeWords(err)
	}
	if !e.volatile {
		cache.Store(key, answer)
	}
	return answer, nil
}

func inSnowflakeWords(err error) error {
	if table := missingTable.FindStringSubmatch(err.Error()); table != nil && !errors.As(err, new(refusal)) {
		return refuse(2003, "SQL compilation error:\nObject '%s' does not exist or not authorized.", snowflakeName(table[1]))
	}
	if column := missingColumn.FindStringSubmatch(err.Error()); column != nil {
		return refuse(904, "SQL compilation error: invalid identifier '%s'", snowflakeName(column[1]))
	}
	if failure, ok := errors.AsType[*duckdb.Error](err); ok && failure.Type == duckdb.ErrorTypeOutOfRange {
		return refuse(100046, "Number out of representable range")
	}
	if text := notANumber.FindStringSubmatch(err.Error()); text != nil {
		return refuse(100038, "Numeric value '%s' is not recognized", text[1])
	}
	return err
}

func (e *execution) dispatch(tokens []duckstand.Token) (*result, error) {
	if slices.ContainsFunc([]string{"SELECT", "WITH", "("}, tokens[0].Is) {
		return e.query(tokens)
	}
	e.volatile = true
	for words, run := range map[string]func([]duckstand.Token) (*result, error){
		"SHOW OBJECTS":          e.showObjects,
		"SHOW PRIMARY KEYS IN":  e.showPrimaryKeys,
		"SHOW IMPORTED KEYS IN": e.showImportedKeys,
		"EXPLAIN USING JSON":    e.explain,
		"PUT":                   e.put,
		"COPY INTO":             e.copyInto,
	} {
		if rest, found := duckstand.Cut(tokens, words); found && len(rest) > 0 {
			return run(rest)
		}
	}
	if err := e.change(tokens); err != nil {
		return nil, err
	}
	return e.commandResult("SELECT 'Statement executed successfully.' AS status")
}

func (e *execution) query(tokens []duckstand.Token) (*result, error) {
	query := informationSchema.Replace(e.translate(tokens))
	// Snowflake may evaluate a branch that no row takes. This does so for LN, in a query of constants.
	if len(e.logarithms) > 0 && !slices.ContainsFunc(tokens, func(t duckstand.Token) bool { return t.Is("FROM") || t.Is("UNION") }) {
		if _, err := e.texts("SELECT concat(" + strings.Join(e.logarithms, ", ") + ")"); err != nil {
			return nil, err
		}
	}
	if e.wait > 0 && !e.describeOnly {
		select {
		case <-time.After(e.wait):
		case <-e.ctx.Done():
		}
	}
	asJSON := e.behaves().JSON || strings.EqualFold(e.user.parameters["GO_QUERY_RESULT_FORMAT"], "JSON")
	return e.collect(query, asJSON, snowflakeName)
}

// commandResult answers a command from DuckDB's SQL: in JSON, with names as they are.
func (e *execution) commandResult(query string) (*result, error) {
	return e.collect(query, true, strings.Clone)
}

func (e *execution) exec(statement string) error {
	if e.err != nil || e.describeOnly {
		return e.err
	}
	defer e.clearCache()
	_, err := e.conn.ExecContext(e.ctx, statement)
	return err
}

func (e *execution) texts(query string) ([][]*string, error) {
	if e.err != nil {
		return nil, e.err
	}
	return duckstand.Texts(e.ctx, e.conn, query)
}

func (e *execution) change(tokens []duckstand.Token) error {
	for _, words := range []string{"INSERT INTO", "UPDATE", "DELETE FROM", "TRUNCATE TABLE"} {
		if rest, found := duckstand.Cut(tokens, words); found {
			table, _ := e.table(rest)
			return e.remembering(table, func() error { return e.exec(e.translate(tokens)) })
		}
	}
	rest, creates := duckstand.Cut(tokens, "CREATE")
	if !creates && !tokens[0].Is("DROP") {
		return fmt.Errorf("the stand-in does not know the statement %s", tokens[0].Text)
	}
	rest, _ = duckstand.Cut(rest, "OR REPLACE")
	verb := e.translate(tokens[:len(tokens)-len(rest)])
	rest, temporary := duckstand.Cut(rest, "TEMPORARY")
	rest, isTable := duckstand.Cut(rest, "TABLE")
	if !isTable {
		return e.exec(e.translate(tokens))
	}
	table, rest := e.table(rest)
	definition := ""
	if len(rest) > 0 && rest[0].Is("(") {
		definition, rest = e.columnDefinitions(rest[0].Inside), rest[1:]
	}
	if err := e.exec(verb + " TABLE " + table + definition + " " + e.translate(rest)); err != nil {
		return err
	}
	e.locked(func() {
		e.history[table] = []version{{until: time.Now()}}
		if temporary {
			e.user.temporary = append(e.user.temporary, table)
		}
	})
	return nil
}

func (e *execution) columnDefinitions(tokens []duckstand.Token) string {
	var columns []string
	for _, column := range duckstand.Split(tokens, ",") {
		if len(column) < 2 || column[0].Is("PRIMARY") || column[0].Is("FOREIGN") {
			columns = append(columns, e.translate(column))
			continue
		}
		typeName, rest := e.typeName(column[1:])
		columns = append(columns, e.translate(column[:1])+" "+typeName+" "+e.translate(rest))
	}
	return " (" + strings.Join(columns, ", ") + ")"
}

// path reads a dotted name.
func (e *execution) path(tokens []duckstand.Token) (parts []string, rest []duckstand.Token) {
	for more := true; more && len(tokens) > 0; tokens, more = duckstand.Cut(tokens[1:], ".") {
		parts = append(parts, e.identifier(tokens[0]))
	}
	return parts, tokens
}

// table reads a table's name and writes it in full for DuckDB.
func (e *execution) table(tokens []duckstand.Token) (name string, rest []duckstand.Token) {
	parts, rest := e.path(tokens)
	parts = append([]string{e.user.database, e.user.schema}[:max(0, min(2, 3-len(parts)))], parts...)
	for i, part := range parts {
		parts[i] = duckName(part)
	}
	return strings.Join(parts, "."), rest
}
