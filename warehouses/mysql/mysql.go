// Package mysql serves mysql:// and mariadb://, for MySQL 8 and 9 and for MariaDB. Import it for that effect.
package mysql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/liveness"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"mysql", "mariadb"}, Open: open})
}

// silence is a variable so that tests can shorten it.
var silence = liveness.Silence

type warehouse struct {
	settings
	db      *sql.DB
	timeout time.Duration
}

func open(_ context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	parsed, err := parseURL(config)
	if err != nil {
		return nil, err
	}
	probe, err := mysql.NewConnector(parsed.driver)
	if err != nil {
		return nil, err
	}
	parsed.driver.DialFunc = liveness.Dialer{Probe: probe, Silence: silence}.DialContext
	connector, err := mysql.NewConnector(parsed.driver)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(0) // closing a session then ends its transaction
	return &warehouse{settings: parsed, db: db, timeout: config.Timeout}, nil
}

func (w *warehouse) Dialect() *warehouses.Dialect { return dialect }
func (w *warehouse) Close() error                 { return w.db.Close() }

// onMySQL and onMariaDB write SQL in a comment that only that server runs.
func onMySQL(sql string) string   { return "/*!80017 " + sql + " */" }
func onMariaDB(sql string) string { return "/*M! " + sql + " */" }

// variables are what a session sets, since a server's own choice could change or hide values.
func (w *warehouse) variables() string {
	var timeout time.Duration
	if w.timeout > 0 {
		timeout = w.timeout + time.Second // the client's deadline has the better message
	}
	return strings.Join([]string{
		"time_zone = '+00:00'",
		// Without the strict modes, a cast keeps a zero or impossible date instead of making it NULL.
		"sql_mode = 'ALLOW_INVALID_DATES,NO_UNSIGNED_SUBTRACTION'",
		"sql_select_limit = 18446744073709551615",
		"sql_big_selects = 1",
		"sql_auto_is_null = 0",
		"group_concat_max_len = 1073741824",
		"max_sort_length = " + strconv.Itoa(sortedBytes),
		"sort_buffer_size = " + strconv.Itoa(128*sortedBytes), // room for the fifteen rows that a sort needs, of several such values
		// A session waits while the other side works, even in the middle of a result.
		"wait_timeout = 86400",
		"net_write_timeout = 86400",
		"lock_wait_timeout = " + strconv.Itoa(w.lockWait),
	}, ", ") +
		onMySQL(fmt.Sprintf(", information_schema_stats_expiry = 0, max_execution_time = %d", timeout.Milliseconds())) +
		onMariaDB(fmt.Sprintf(", max_error_count = 1024, max_statement_time = %.3f", timeout.Seconds()))
}

func (w *warehouse) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	signingIn, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := w.db.Conn(signingIn)
	if err != nil {
		return nil, w.explain(ctx, err)
	}
	for _, statement := range []string{
		"SET NAMES utf8mb4",
		"SET SESSION " + w.variables(),
		"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
		"START TRANSACTION WITH CONSISTENT SNAPSHOT",
	} {
		if _, err := conn.ExecContext(signingIn, statement); err != nil {
			_ = conn.Close()
			return nil, w.explain(ctx, err)
		}
	}
	return &session{warehouse: w, conn: conn, id: rand.Text(), label: purpose.Label}, nil
}
