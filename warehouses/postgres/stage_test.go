package postgres_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/internal/testkit/faultproxy"
	"github.com/parity/parity/warehouses"
)

const stagedTables = "SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'scratch'"

// stage copies the result of a query, run in a session of its own, into a session's scratch schema.
func (s *server) stage(ctx context.Context, session warehouses.Session, query string) (warehouses.Relation, error) {
	source := s.begin()
	defer source.Close()
	rows, err := source.Query(s.t.Context(), query)
	must(s.t, err)
	defer rows.Release()
	return session.(warehouses.Stager).Stage(ctx, rows)
}

func TestStagedRowsAreWholeAndVisibleToAnOlderSnapshot(t *testing.T) {
	s := newServer(t, `CREATE TABLE hard (a boolean, b bigint, c float8, d text, e bytea, f date, g timestamp); INSERT INTO hard VALUES
		(true, -9223372036854775808, 5e-324, E'\\N\t\n\r\\.é', '\x005c', '0044-03-15 BC', '0001-12-31 23:59:59.999999 BC'),
		(false, 0, '-Infinity', '', '', 'infinity', '-infinity'), (NULL, NULL, 'NaN', '\.', NULL, '20000-01-01', '1969-12-31 23:59:59.5'),
		(NULL, NULL, 'Infinity', NULL, NULL, NULL, NULL)`)
	s.config.Scratch = "SCRATCH"
	session := s.begin()
	staged, err := s.stage(t.Context(), session, "SELECT * FROM hard")
	must(t, err)
	wantEqual(t, warehouses.ColumnNames(staged.Columns), []string{"a", "b", "c", "d", "e", "f", "g"})
	wantEqual(t, read(t, session, "SELECT CAST(r AS text) FROM "+staged.From+" r"), read(t, session, "SELECT CAST(r AS text) FROM hard r"))

	const digits = "-1234567890123456789012345678.0000000001"
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: &arrow.Decimal128Type{Precision: 38, Scale: 10}}}, nil)
	sent := false
	rows := warehouses.StreamRows(schema, func(batch *array.RecordBuilder) (int, error) {
		if sent {
			return 0, io.EOF
		}
		sent = true
		return 1, batch.Field(0).AppendValueFromString(digits)
	}, func() {})
	defer rows.Release()
	staged, err = session.(warehouses.Stager).Stage(t.Context(), rows)
	must(t, err)
	wantEqual(t, read(t, session, "SELECT a FROM "+staged.From), [][]string{{digits}})

	wantEqual(t, s.ask(stagedTables), "2")
	must(t, session.Close())
	wantEqual(t, s.ask(stagedTables), "0")
}

func TestFailedStagingLeavesNothing(t *testing.T) {
	s := newServer(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	cancelling, _ := s.through(faultproxy.Fault{Request: "54321\n", Action: faultproxy.Pass, Do: cancel})
	session := begin(t, cancelling)
	_, err := s.stage(ctx, session, "SELECT 1 AS a")
	must(t, err)
	_, err = s.stage(ctx, session, "SELECT 1 / (50000 - generate_series(1, 50000)) AS a")
	wantError(t, err, "division by zero")
	if _, err = s.stage(ctx, session, "SELECT 54321 AS a"); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want the cancellation", err)
	}
	must(t, session.Close())

	cutting, _ := s.through(faultproxy.Fault{Request: "FROM STDIN"})
	session = begin(t, cutting)
	_, err = s.stage(t.Context(), session, endless)
	wantTransient(t, err)
	must(t, session.Close())
	wantEqual(t, s.ask(stagedTables), "0")
}

func TestStagingClearsOnlyTheLeftoversOfDeadRuns(t *testing.T) {
	s := newServer(t, "CREATE TABLE scratch.parity_staged_123456789012345678_0 (a int); CREATE TABLE scratch.parity_staged_by_hand (a int)")
	first := s.begin()
	staged, err := s.stage(t.Context(), first, "SELECT 7 AS a")
	must(t, err)
	_, err = s.stage(t.Context(), s.begin(), "SELECT 8 AS a")
	must(t, err)
	wantEqual(t, s.ask(stagedTables+" AND tablename NOT LIKE '%123456789012345678%'"), "3")
	wantEqual(t, s.ask(stagedTables), "3")
	wantEqual(t, read(t, first, "SELECT a FROM "+staged.From), [][]string{{"7"}})
}

func TestStagingNeedsAScratchSchema(t *testing.T) {
	s := newServer(t, "")
	for scratch, want := range map[string]string{"": "no scratch setting", "absent": `"absent" does not exist`} {
		s.config.Scratch = scratch
		_, err := s.stage(t.Context(), s.begin(), "SELECT 1 AS a")
		wantError(t, err, want)
	}
}
