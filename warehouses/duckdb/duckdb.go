// Package duckdb is the embedded engine. It reads files and inline rows, holds
// what is fetched from other warehouses, and serves duckdb:PATH.
package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/parity/parity/internal/scratch"
	"github.com/parity/parity/warehouses"
)

func init() {
	warehouses.Register(warehouses.Engine{Schemes: []string{"duckdb"}, Open: attach})
}

// Engine is one in-memory DuckDB, shared by a whole run.
type Engine struct {
	db        *sql.DB
	dir       *scratch.Dir
	serial    atomic.Int64 // numbers tables, files and functions
	functions functions
	memory    memory

	attaching sync.Mutex
	catalogs  map[string]string // by the path of the attached file
}

// Start starts an engine that spills to a private folder beyond memoryLimit,
// such as "2GB". The empty limit is one that suits the machine.
func Start(ctx context.Context, memoryLimit string) (*Engine, error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false", nil)
	if err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	engine := &Engine{db: sql.OpenDB(connector), dir: dir, catalogs: map[string]string{}}
	engine.db.SetMaxIdleConns(0) // a session's settings end with it
	// The threshold lets a SMALLINT be grouped in an array. Reading ahead would cost memory and save no time.
	// The settings are locked since a query could change them, and so write a file: enable_logging() does.
	_, err = engine.db.ExecContext(ctx, fmt.Sprintf(`SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';
		SET temp_directory = %s; SET enable_external_file_cache = false;
		SET preserve_insertion_order = false; SET perfect_ht_threshold = 17; SET async_threads = 0; CREATE SCHEMA %s;
		SET allowed_configs = ['file_search_path', 'search_path', 'schema', 'memory_limit', 'max_memory']; SET lock_configuration = true`,
		dialect.Text(filepath.Join(dir.Path, "spill")), keptSchema))
	if err == nil {
		_, err = engine.db.ExecContext(ctx, createParquetReaders())
	}
	if err == nil {
		err = engine.memory.start(ctx, engine.db, memoryLimit)
	}
	if err == nil {
		err = engine.functions.register(ctx, engine.db)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the embedded engine: %w", err), engine.Close())
	}
	return engine, nil
}

// Dialect implements [warehouses.Warehouse].
func (e *Engine) Dialect() *warehouses.Dialect { return dialect }

// Begin implements [warehouses.Warehouse].
func (e *Engine) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	return e.Workspace(ctx, purpose)
}

// Workspace implements [warehouses.Embedded].
func (e *Engine) Workspace(ctx context.Context, purpose warehouses.Purpose) (warehouses.Workspace, error) {
	return e.workspace(ctx, purpose, "memory")
}

// Close stops the engine and removes its folder.
func (e *Engine) Close() error { return errors.Join(e.db.Close(), e.dir.Remove()) }

// database is a DuckDB file, attached read-only to the run's engine.
type database struct {
	engine  *Engine
	catalog string
}

func attach(ctx context.Context, config warehouses.Config) (warehouses.Warehouse, error) {
	engine, ok := config.Embedded.(*Engine)
	if !ok {
		return nil, errors.New("duckdb: needs the embedded engine")
	}
	_, path, _ := strings.Cut(config.URL, ":")
	if path = strings.TrimPrefix(path, "//"); path == "" || path == ":memory:" {
		return database{engine, "memory"}, nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(config.Dir, path)
	}
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the database file: %w", err)
	}
	catalog, err := engine.attach(ctx, path)
	return database{engine, catalog}, err
}

// attach names the catalog after the file, as DuckDB does, since its views may use that name.
func (e *Engine) attach(ctx context.Context, path string) (string, error) {
	e.attaching.Lock()
	defer e.attaching.Unlock()
	for attached, catalog := range e.catalogs {
		if isSameFile(attached, path) {
			return catalog, nil
		}
	}
	catalog, _, _ := strings.Cut(filepath.Base(path), ".")
	var taken bool
	err := e.db.QueryRowContext(ctx, `SELECT count(*) > 0 OR lower($1) IN ('', 'main') FROM duckdb_databases() WHERE lower(database_name) = lower($1)`, catalog).Scan(&taken)
	if err != nil {
		return "", err
	}
	if taken {
		catalog = fmt.Sprintf("%s_%d", catalog, e.serial.Add(1))
	}
	if _, err := e.db.ExecContext(ctx, "ATTACH "+dialect.Text(path)+" AS "+dialect.Name(catalog)+" (READ_ONLY, TYPE duckdb)"); err != nil {
		return "", fmt.Errorf("opening the database file: %w", err)
	}
	e.catalogs[path] = catalog
	return catalog, nil
}

func isSameFile(path, other string) bool {
	first, err := os.Stat(path)
	second, otherErr := os.Stat(other)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func (d database) Dialect() *warehouses.Dialect { return dialect }
func (d database) Close() error                 { return nil }

func (d database) Begin(ctx context.Context, purpose warehouses.Purpose) (warehouses.Session, error) {
	return d.engine.workspace(ctx, purpose, d.catalog)
}
