// Package googlesql executes a part of BigQuery's SQL on DuckDB, for the
// BigQuery stand-in. It types every expression by BigQuery's documented rules,
// and refuses whatever it does not know.
package googlesql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// Dataset names a dataset.
type Dataset struct{ Project, ID string }

// Name names a table or a view. Its letter case counts.
type Name struct {
	Dataset
	Table string
}

func (n Name) String() string { return n.Project + ":" + n.ID + "." + n.Table }

// Table is a table or a view.
type Table struct {
	Columns          []Column // of a view, those that it had when it was created
	PrimaryKey       []string
	ForeignKeys      []ForeignKey
	Partitioning     Partitioning
	Created, Expires time.Time
	view             []duckstand.Token
	versions         []version
}

// ForeignKey is a constraint that is not enforced.
type ForeignKey struct {
	Columns    []string
	Table      Name
	References []string
}

// version is a DuckDB table that never changes, so that history can be read.
type version struct {
	since      time.Time
	stored     string
	partitions map[string]partition // by id
}

// IsView reports whether the table is a view.
func (t Table) IsView() bool { return t.view != nil }

// latest is zero for a view, and for a table that is being created.
func (t Table) latest() version {
	if len(t.versions) == 0 {
		return version{}
	}
	return t.versions[len(t.versions)-1]
}

// Modified is the time of the table's last change.
func (t Table) Modified() time.Time { return t.latest().since }

// Size gives the table's rows and logical bytes.
func (t Table) Size() (rows, bytes int64) {
	for _, p := range t.latest().partitions {
		rows, bytes = rows+p.rows, bytes+p.bytes
	}
	return rows, bytes
}

// Database is safe for concurrent use.
type Database struct {
	db      *sql.DB
	writing sync.Mutex // held through each change
	serial  int

	catalog sync.RWMutex
	tables  map[Name]Table
}

// Open starts an empty database that ends with the test.
func Open(t testing.TB) *Database {
	t.Helper()
	d := &Database{db: duckstand.Open(t), tables: map[Name]Table{}}
	var err error
	for name, function := range runtime {
		err = errors.Join(err, duckstand.Define(t.Context(), d.db, name, function))
	}
	if _, macrosErr := d.texts(t.Context(), macros); err != nil || macrosErr != nil {
		t.Fatal(err, macrosErr)
	}
	return d
}

func (d *Database) texts(ctx context.Context, query string) ([][]*string, error) {
	conn, err := d.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return duckstand.Texts(ctx, conn, query)
}

// Tables gives every table as it is now.
func (d *Database) Tables() map[Name]Table {
	d.catalog.RLock()
	defer d.catalog.RUnlock()
	return maps.Clone(d.tables)
}

// Table finds a table.
func (d *Database) Table(name Name) (Table, error) {
	d.catalog.RLock()
	defer d.catalog.RUnlock()
	table, found := d.tables[name]
	if !found {
		return Table{}, &Error{"notFound", "Not found: Table " + name.String()}
	}
	return table, nil
}

func (d *Database) put(name Name, table Table) {
	d.catalog.Lock()
	defer d.catalog.Unlock()
	d.tables[name] = table
}

// Create adds an empty table, or a view.
func (d *Database) Create(ctx context.Context, name Name, table Table) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if _, err := d.Table(name); err == nil {
		return &Error{"duplicate", "Already Exists: Table " + name.String()}
	}
	time.Sleep(time.Millisecond) // which is the unit of a time of creation
	table.Created = time.Now()
	if table.IsView() {
		d.put(name, table)
		return nil
	}
	return d.write(ctx, name, table, "", false)
}

// Drop removes a table.
func (d *Database) Drop(name Name) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	_, err := d.Table(name)
	d.catalog.Lock()
	defer d.catalog.Unlock()
	delete(d.tables, name)
	return err
}

func (d *Database) insert(ctx context.Context, name Name, rows string) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	table, err := d.Table(name)
	if err != nil {
		return err
	}
	return d.write(ctx, name, table, "FROM "+table.latest().stored+" UNION ALL ("+rows+")", false)
}

func (d *Database) write(ctx context.Context, name Name, table Table, rows string, deletion bool) error {
	d.serial++
	next := version{stored: fmt.Sprint("version", d.serial)}
	script := "CREATE TABLE " + next.stored + " (" + listed(table.Columns, storedColumn) + ");"
	if rows != "" {
		script += "INSERT INTO " + next.stored + " " + rows + ";"
	}
	_, err := d.texts(ctx, script)
	if err == nil {
		next.partitions, err = d.measure(ctx, table, next.stored, deletion)
	}
	if err != nil {
		return err
	}
	next.since = time.Now().Truncate(time.Microsecond)
	table.versions = append(slices.Clone(table.versions), next)
	d.put(name, table)
	return err
}

func storedColumn(i int, column Column) string {
	sql := position(i) + " " + column.Type.stored()
	switch {
	case column.IgnoresCase:
		sql += " COLLATE NOCASE"
	case column.Type.Name == "ARRAY":
		sql += fmt.Sprintf(" CHECK (len(%s) = list_count(%[1]s))", position(i))
	}
	if column.Required {
		sql += " NOT NULL"
	}
	return sql
}

// logicalSize follows BigQuery's price list for scalars, and guesses for the rest.
func logicalSize(i int, column Column) string {
	fixed := map[string]int{"BOOL": 1, "INT64": 8, "FLOAT64": 8, "DATE": 8, "TIME": 8, "DATETIME": 8, "TIMESTAMP": 8, "NUMERIC": 16, "BIGNUMERIC": 32}
	if size := fixed[column.Type.Name]; size > 0 {
		return fmt.Sprintf("if(%s IS NULL, 0, %d)", position(i), size)
	}
	return "2 + strlen(" + position(i) + "::VARCHAR)"
}
