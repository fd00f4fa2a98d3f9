package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/dustin/go-humanize"
)

// memory is the engine's limit, beyond which it spills. Some work cannot spill,
// such as decoding a row group of a thousand columns. A statement that runs out
// is therefore tried again alone, and then with a higher limit unless the user set it.
type memory struct {
	// alone is held to read by every statement, and to write by one that is tried again.
	alone          sync.RWMutex
	limit, ceiling uint64
}

// start sets the first limit: the user's, else 500MB a core and at least 1GB.
func (m *memory) start(ctx context.Context, db *sql.DB, wanted string) error {
	if wanted != "" {
		_, err := db.ExecContext(ctx, "SET memory_limit = "+dialect.Text(wanted))
		return err
	}
	var machine string // DuckDB's default, which is most of the machine's memory
	err := db.QueryRowContext(ctx, "SELECT current_setting('memory_limit')").Scan(&machine)
	if err == nil {
		m.ceiling, err = humanize.ParseBytes(machine)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, m.raiseTo(500e6*uint64(max(2, runtime.NumCPU()))))
	}
	return err
}

func (m *memory) raiseTo(bytes uint64) (statement string) {
	m.limit = min(bytes, m.ceiling)
	return fmt.Sprintf("SET memory_limit = '%dB'", m.limit)
}

func (m *memory) run(ctx context.Context, conn *sql.Conn, statement func() error) error {
	m.alone.RLock()
	err := statement()
	m.alone.RUnlock()
	if !ranOut(err) {
		return err
	}
	m.alone.Lock()
	defer m.alone.Unlock()
	for err = statement(); ranOut(err) && m.limit < m.ceiling; {
		if _, err = conn.ExecContext(ctx, m.raiseTo(2*m.limit)); err == nil {
			err = statement()
		}
	}
	if ranOut(err) {
		return errors.New("the embedded engine ran out of memory; compare fewer columns at a time, or allow more with --memory")
	}
	return err
}

func ranOut(err error) bool {
	failure, ok := errors.AsType[*duckdb.Error](err)
	return ok && failure.Type == duckdb.ErrorTypeOutOfMemory && !strings.Contains(failure.Msg, "max_temp_directory_size")
}
