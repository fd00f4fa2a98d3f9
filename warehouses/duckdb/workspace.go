package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// keptSchema holds Parity's own tables, apart from any that a user can list.
const keptSchema = "memory.parity_kept"

type workspace struct {
	engine  *Engine
	conn    *sql.Conn
	catalog string

	// Both sides load their rows into one workspace at once.
	mutex   sync.Mutex
	cleanUp []func() error
}

func (w *workspace) atClose(cleanUp func() error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.cleanUp = append(w.cleanUp, cleanUp)
}

func (e *Engine) workspace(ctx context.Context, purpose warehouses.Purpose, catalog string) (warehouses.Workspace, error) {
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &workspace{engine: e, conn: conn, catalog: catalog}
	setUp := fmt.Sprintf("SET SESSION search_path = %s; SET SESSION file_search_path = %s",
		dialect.Text(dialect.Name(catalog)+".main,"+readersSchema), dialect.Text(purpose.Dir))
	if err := w.exec(ctx, setUp); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *workspace) Dialect() *warehouses.Dialect { return dialect }

func (w *workspace) exec(ctx context.Context, statement string) error {
	return explain(ctx, w.engine.memory.run(ctx, w.conn, func() error {
		_, err := w.conn.ExecContext(ctx, statement)
		return err
	}))
}

func (w *workspace) nextName() string { return "t" + strconv.FormatInt(w.engine.serial.Add(1), 10) }

// nextPath names a file or folder that is removed with the workspace.
func (w *workspace) nextPath(extension string) string {
	path := filepath.Join(w.engine.dir.Path, w.nextName()+extension)
	w.atClose(func() error { return os.RemoveAll(path) })
	return path
}

func (w *workspace) TempDir() (string, error) {
	path := w.nextPath("")
	return path, os.Mkdir(path, 0o700)
}

// Query goes through a Parquet file: the driver's Arrow API needs a build tag,
// and its rows hold the whole result in memory.
func (w *workspace) Query(ctx context.Context, query string) (array.RecordReader, error) {
	path := w.nextPath(".parquet")
	// With no dictionary, the file's size tells how many rows fit a batch.
	options := "(FORMAT parquet, COMPRESSION uncompressed, PRESERVE_ORDER true, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 0)"
	if err := w.exec(ctx, "COPY ("+query+"\n) TO "+dialect.Text(path)+" "+options); err != nil {
		return nil, err
	}
	return warehouses.ReadParquet(ctx, path, func() { _ = os.Remove(path) })
}

func (w *workspace) Keep(ctx context.Context, query string) (string, error) {
	table := keptSchema + "." + w.nextName()
	w.atClose(func() error { return w.exec(context.Background(), "DROP TABLE IF EXISTS "+table) })
	return table, w.exec(ctx, "CREATE TABLE "+table+" AS "+query)
}

func (w *workspace) View(ctx context.Context, name, query string) error {
	return w.exec(ctx, "CREATE TEMPORARY VIEW "+dialect.Name(name)+" AS "+query)
}

func (w *workspace) Load(_ context.Context, rows array.RecordReader) (string, error) {
	path := w.nextPath(".parquet")
	return "system.main.read_parquet(" + dialect.Text(path) + ", hive_partitioning = false)", warehouses.WriteParquet(path, rows)
}

func (w *workspace) Export(ctx context.Context, query, path string) error {
	format := strings.TrimPrefix(filepath.Ext(path), ".")
	return w.exec(ctx, fmt.Sprintf("COPY (%s\n) TO %s (FORMAT %s, PRESERVE_ORDER true, USE_TMP_FILE true)", query, dialect.Text(path), dialect.Name(format)))
}

func (w *workspace) Define(function func(first, second string) string) warehouses.Template {
	id := w.engine.serial.Add(1)
	w.engine.functions.byID.Store(id, function)
	w.atClose(func() error {
		w.engine.functions.byID.Delete(id)
		return nil
	})
	return warehouses.Template(fmt.Sprintf("%s(%d, $1, $2)", functionName, id))
}

func (w *workspace) Close() error {
	var errs []error
	for _, cleanUp := range w.cleanUp {
		errs = append(errs, cleanUp())
	}
	w.cleanUp = nil
	return errors.Join(append(errs, w.conn.Close())...)
}
