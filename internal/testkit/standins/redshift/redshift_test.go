package redshift_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/parity/parity/internal/testkit/standins/redshift"
	"github.com/parity/parity/warehouses/warehousetest"
)

func TestStandInHasRedshiftsQuirks(t *testing.T) {
	address := redshift.Start(t, warehousetest.URL(t, "postgres"))
	conn, err := pgconn.Connect(t.Context(), strings.Replace(address, "redshift", "postgres", 1))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for _, c := range []struct{ sql, want string }{
		{`SELECT LENGTH('\\\'')`, "2"},
		{`CREATE TABLE "Words" (w TEXT, n BIGINT); INSERT INTO words VALUES ('a', 1), ('a ', 2); SELECT AVG(n) FROM words`, "1"},
		{`SELECT COUNT(DISTINCT w) FROM words`, "1"},
		{`SELECT COUNT(*) FROM words WHERE w = 'a'`, "2"},
		{`SELECT MAX(CAST(w AS VARBYTE(9))) FROM words`, "6120"},
		{`SELECT STRTOL(SUBSTRING(MD5('abc'), 18), 16)`, "474636617523494770"},
		{`SELECT CAST(0.30000000000000004 AS DOUBLE PRECISION)`, "0.3"},
		{`SELECT SUM(n + 9223372036854775800) FROM words`, "ERROR: bigint out of range"},
		{`INSERT INTO words VALUES (REPEAT('x', 257), 3)`, "ERROR: value too long"},
		{`SELECT CAST(n = 1 AS VARCHAR) FROM words`, "ERROR: cannot cast type boolean"},
		{`SELECT REPEAT('x', 65535) || w FROM words`, "ERROR: Invalid input: the result of a concatenation exceeds"},
		{`SELECT SUBSTR(w, 1) FROM words`, `ERROR: column "Redshift does not support substr("`},
		{`SAVEPOINT s`, `ERROR: column "Redshift does not support savepoint"`},
		{`SET extra_float_digits TO 3`, `ERROR: column "Redshift does not support SET extra_float_digits`},
	} {
		results, err := conn.Exec(t.Context(), c.sql).ReadAll()
		if err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s fails with %v, want %s", c.sql, err, c.want)
		}
		if err == nil {
			if rows := results[len(results)-1].Rows; len(rows) != 1 || string(rows[0][0]) != c.want {
				t.Errorf("%s gives %s, want %s", c.sql, rows, c.want)
			}
		}
	}
}
