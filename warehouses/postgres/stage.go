package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/internal/staging"
	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

// stagedName matches a staged table. Its first number is the key of an advisory
// lock that the writer holds, so a table whose lock is free has been left behind.
var stagedName = regexp.MustCompile(`^parity_staged_([0-9]{18})_[0-9]+$`)

const dropTimeout = 15 * time.Second

// stage is a session's tables in the scratch schema, and the connection that writes them.
type stage struct {
	warehouse *warehouse
	writer    *pgwire.Conn
	schema    string
	key       int64
	tables    []string
}

// Stage implements [warehouses.Stager].
func (s *session) Stage(ctx context.Context, rows array.RecordReader) (relation warehouses.Relation, err error) {
	if s.stage == nil {
		if s.stage, err = s.warehouse.openStage(ctx); err != nil {
			return warehouses.Relation{}, err
		}
	}
	if relation.From, err = s.stage.store(ctx, rows); err != nil {
		return warehouses.Relation{}, fmt.Errorf("copying rows into the scratch schema %q: %w", s.stage.schema, err)
	}
	relation.Columns, err = s.Describe(ctx, "SELECT * FROM "+relation.From)
	return relation, err
}

func (w *warehouse) openStage(ctx context.Context) (st *stage, err error) {
	if w.scratch == "" {
		return nil, errors.New("this warehouse has no scratch setting, which names the schema where Parity may write")
	}
	st = &stage{warehouse: w, key: 1e17 + rand.Int64N(9e17)}
	st.writer, err = pgwire.Connect(ctx, w.server, func(ctx context.Context, conn *pgwire.Conn) error {
		schemas, err := conn.Strings(ctx, "SELECT nspname FROM pg_catalog.pg_namespace ORDER BY 1")
		if err != nil {
			return err
		}
		names := slices.Concat(schemas...)
		at, err := warehouses.Resolve(w.scratch, names)
		if at < 0 {
			return cmp.Or(err, fmt.Errorf("the scratch schema %q does not exist", w.scratch))
		}
		st.schema = names[at]
		return conn.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_lock(%d)", st.key))
	})
	if err != nil {
		return nil, err
	}
	st.dropLeftovers(ctx)
	return st, nil
}

// dropLeftovers clears the tables of killed runs. One that it cannot drop now is left for a later run.
func (st *stage) dropLeftovers(ctx context.Context) {
	tables, _ := st.writer.Strings(ctx, `SELECT schemaname, tablename FROM pg_catalog.pg_tables WHERE tableowner = current_user
		AND tablename ~ `+dialect.Text(stagedName.String()))
	for _, row := range tables {
		name := stagedName.FindStringSubmatch(row[1])
		if row[0] != st.schema || name == nil {
			continue
		}
		if free, err := st.writer.Strings(ctx, "SELECT 1 WHERE pg_try_advisory_xact_lock("+name[1]+")"); err == nil && len(free) > 0 {
			_ = st.writer.Exec(ctx, "SET LOCAL lock_timeout = '1s'; DROP TABLE IF EXISTS "+st.qualify(name[0]))
		}
	}
}

func (st *stage) qualify(table string) string {
	return dialect.Name(st.schema) + "." + dialect.Name(table)
}

// store freezes the rows as it copies them, which shows them to the reader's older snapshot.
func (st *stage) store(ctx context.Context, rows array.RecordReader) (table string, err error) {
	columns, err := staging.Definitions(rows.Schema(), dialect)
	if err != nil {
		return "", err
	}
	table = st.qualify(fmt.Sprintf("parity_staged_%d_%d", st.key, len(st.tables)))
	st.tables = append(st.tables, table)
	// The first statement ends the transaction of a copy that failed.
	if err := st.writer.Exec(ctx, "ROLLBACK; BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; SET LOCAL idle_in_transaction_session_timeout = 0;"+
		" CREATE UNLOGGED TABLE "+table+" ("+columns+")"); err != nil {
		return "", err
	}
	if err := st.writer.CopyFrom(ctx, "COPY "+table+" FROM STDIN (FREEZE)", rows); err != nil {
		return "", err
	}
	return table, st.writer.Exec(ctx, "ANALYZE "+table+"; COMMIT")
}

// close drops the tables through a new connection, since the writer may have been lost.
func (st *stage) close() error {
	if st == nil {
		return nil
	}
	tables := strings.Join(st.tables, ", ")
	st.tables = nil
	if err := st.writer.Close(); err != nil || tables == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), dropTimeout)
	defer cancel()
	conn, err := pgwire.Connect(ctx, st.warehouse.server, func(ctx context.Context, conn *pgwire.Conn) error {
		return conn.Exec(ctx, "BEGIN READ WRITE; DROP TABLE IF EXISTS "+tables+"; COMMIT")
	})
	if err != nil {
		return fmt.Errorf("dropping %s, which is left for the next run that stages rows: %w", tables, err)
	}
	return conn.Close()
}
