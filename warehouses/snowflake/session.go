package snowflake

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/dustin/go-humanize"
	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/tidwall/gjson"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

type session struct {
	account *account
	conn    *connection
	tag     string
	staged  []string // tables
	closed  bool
}

func (s *session) run(ctx context.Context, statement string) (gosnowflake.ArrowStreamLoader, error) {
	return s.conn.run(gosnowflake.WithQueryTag(ctx, s.tag), statement)
}

func (s *session) stream(ctx context.Context, statement string) (array.RecordReader, error) {
	answer, err := s.run(ctx, statement)
	if err != nil {
		return nil, err
	}
	return readAnswer(ctx, answer, func(err error) error { return s.conn.explain(ctx, err) })
}

// command runs a statement with a small result, and gives these columns of it as text.
func (s *session) command(ctx context.Context, statement string, names ...string) ([][]string, error) {
	rows, err := s.stream(ctx, statement)
	if err != nil {
		return nil, err
	}
	schema := rows.Schema()
	table, err := warehouses.ReadStrings(rows, nil)
	for i, row := range table {
		table[i] = nil
		for _, name := range names {
			if !schema.HasField(name) {
				return nil, fmt.Errorf("the answer from Snowflake has no column %q", name)
			}
			table[i] = append(table[i], row[schema.FieldIndices(name)[0]])
		}
	}
	return table, err
}

// one runs a command that answers with one row.
func (s *session) one(ctx context.Context, statement string, names ...string) ([]string, error) {
	table, err := s.command(ctx, statement, names...)
	if err != nil {
		return nil, err
	}
	if len(table) != 1 {
		return nil, fmt.Errorf("the answer from Snowflake has %d rows, not one", len(table))
	}
	return table[0], nil
}

// onlyReads stands for the read-only session that Snowflake does not have.
func onlyReads(query string) error {
	_, err := dialect.Syntax.Enclose(query)
	return err
}

func (s *session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	if err := onlyReads(query); err != nil {
		return nil, err
	}
	return s.stream(ctx, query)
}

func (s *session) Now(ctx context.Context) (time.Time, error) {
	now := warehouses.Expr{SQL: "CURRENT_TIMESTAMP()", Type: warehouses.Type{Kind: warehouses.TimestampTZ, Scale: 9}}
	row, err := s.one(ctx, "SELECT "+dialect.Print(now)+" AS NOW", "NOW")
	if err != nil {
		return time.Time{}, err
	}
	instant := value.Decode(row[0], now.Type)
	if instant.Class != value.Instant {
		return time.Time{}, fmt.Errorf("the clock of Snowflake reads %q", row[0])
	}
	return instant.Time(), nil
}

func (s *session) AsOf(from string, at time.Time) string {
	instant := dialect.Constant(at.UTC().Format("2006-01-02 15:04:05.999999999"), warehouses.Type{Kind: warehouses.TimestampTZ, Scale: 9})
	return from + " AT(TIMESTAMP => " + instant + ")"
}

// Estimate reports what is left after pruning at compile time. It needs no running warehouse.
func (s *session) Estimate(ctx context.Context, query string) (string, error) {
	if err := onlyReads(query); err != nil {
		return "", err
	}
	plan, err := s.one(ctx, "EXPLAIN USING JSON "+query, "content")
	if err != nil {
		return "", err
	}
	bytes, err := strconv.ParseUint(gjson.Get(plan[0], "GlobalStats.bytesAssigned").Raw, 10, 64)
	if err != nil {
		return "", errors.New("the plan from Snowflake gives no size")
	}
	return "at most " + humanize.Bytes(bytes) + " scanned", nil
}

// Close signs out if it cannot drop a staged table, which drops it too.
func (s *session) Close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	for _, table := range s.staged {
		if _, err := s.run(ctx, "DROP TABLE IF EXISTS "+table); err != nil {
			s.conn.broken.Store(true)
		}
	}
	s.account.release(s.conn)
	return nil
}
