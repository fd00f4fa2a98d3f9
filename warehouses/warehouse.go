// Package warehouses is what Parity asks of an engine: a connection, a type
// mapping and a [Dialect]. Each engine is a folder below this one that calls
// [Register] when imported and passes the suite in warehousetest.
package warehouses

import (
	"context"
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
)

// Warehouse is a configured engine. It is safe for concurrent use.
type Warehouse interface {
	Dialect() *Dialect
	// Begin opens a read-only session. Its error says why a sign-in failed.
	Begin(ctx context.Context, purpose Purpose) (Session, error)
	Close() error
}

// Purpose says what a session is for.
type Purpose struct {
	Label string // the scenario, for the engine's query history
	Dir   string // the folder that relative paths in queries start from
}

// Session is one side's view of a warehouse. It runs one statement at a time,
// works in UTC, and stays usable after a statement fails. Cancelling a context
// stops the statement on the server.
type Session interface {
	// Table resolves a name. It wraps [ErrNoTable] if there is no such table.
	Table(ctx context.Context, name Name) (Relation, error)
	// Describe gives the columns of a query without reading rows.
	Describe(ctx context.Context, query string) ([]Column, error)
	// Query streams a result in the query's order and in bounded memory. A
	// result that ends early is an error of the reader, never a short result.
	//
	// Each column is a flat Arrow array of booleans, integers, floats, decimals,
	// strings, bytes, dates, times or timestamps. A value of any kind may
	// instead be a string: numbers in full, times in ISO 8601 (UTC unless they
	// carry an offset), bytes as \x and hex digits, nested values as [Dialect.Print]
	// defines them. An infinite date or timestamp is its type's largest integer, or
	// that negated. All batches of one result share a schema.
	Query(ctx context.Context, query string) (array.RecordReader, error)
	Close() error
}

// ColumnLimit is the most columns of a relation that Parity compares.
const ColumnLimit = 10_000

// Relation is something to select from.
type Relation struct {
	From       string // a quoted name or a parenthesised query, with no alias
	Columns    []Column
	PrimaryKey []string
	// Identity is equal for two relations exactly when they are one stored table, by
	// whatever URL and name it was reached. It is empty where the engine cannot tell.
	Identity string
	// Writable is the name by which a user's own statements can change the table. It is
	// empty for what is known to be no table, such as a view or a file.
	Writable string
	// Notes tell the user what was left out of the files behind the relation,
	// such as a title or empty rows. They quote no cell.
	Notes []string
	// Unchanged, if set, fails once the files behind the relation have changed.
	Unchanged func(ctx context.Context) error
	// Size, if set, measures the stored bytes.
	Size func(ctx context.Context) (int64, error)
	// Composite says that From is a union or a join, whose first rows the engine numbers only after reading all.
	Composite bool
	// Versions, if set, lists the stored parts that make up the relation, such as
	// files or partitions, from metadata alone. It bounds each part's values of a
	// column, if one is named and the metadata tells. It gives nil where there is
	// no sound evidence of change, as for a view.
	Versions func(ctx context.Context, column string) ([]Version, error)
}

// Version is the state of one stored part of a relation.
type Version struct {
	// Mark names the part and its state. Equal marks prove equal rows.
	Mark string
	// Bounded says that the part's values of the column lie from Least to Greatest, as
	// [Dialect.Constant] takes them, or are NULL if Nulls is set. If OnlyNulls is
	// set, all are NULL. A part that is not bounded may hold any value.
	Bounded          bool
	Least, Greatest  string
	Nulls, OnlyNulls bool
}

// ErrNoTable marks a name that resolves to no table.
var ErrNoTable = errors.New("no such table")

// ErrTransient marks a failure that a fresh session may not meet, such as a
// lost connection or throttling that outlasted the driver's own retries.
var ErrTransient = errors.New("temporary failure")

// ErrOverflow marks a statement that failed because a number outgrew its type.
var ErrOverflow = errors.New("a number is out of range")

// TimeTraveler is a session that can read a table as it was.
type TimeTraveler interface {
	// Now reads the server's clock.
	Now(ctx context.Context) (time.Time, error)
	// AsOf rewrites the From of a table's relation. It gives "" for one that has no history.
	AsOf(from string, at time.Time) string
}

// VersionReader is a session whose tables' earlier versions are other files.
type VersionReader interface {
	// TableAsOf is [Session.Table] for the version that was current at a time, or the latest if that is zero.
	TableAsOf(ctx context.Context, name Name, at time.Time) (Relation, error)
}

// Estimator is a session that can price a query without running it.
type Estimator interface {
	// Estimate returns a short phrase, such as "1.2 GB scanned".
	Estimate(ctx context.Context, query string) (string, error)
}

// Meter is a session that knows how many bytes its queries have scanned.
type Meter interface {
	BytesScanned() int64
}

// Stager is a session that can copy rows into the scratch place named by
// [Config.Scratch]. Closing the session drops them, even after cancellation.
type Stager interface {
	// Stage stores rows of these Arrow types without loss: bool, int64, float64,
	// decimal128, string, binary, date32 and timestamp[us] with no zone. The
	// fields' names are plain lower-case words; the relation's columns keep their order.
	Stage(ctx context.Context, rows array.RecordReader) (Relation, error)
}

// FileReader is a session that can read files as a table.
type FileReader interface {
	// Files reads a file, a glob or a partitioned folder.
	Files(ctx context.Context, location string, format FileFormat) (Relation, error)
}

// FileFormat holds what a feature says about a file.
type FileFormat struct {
	Separator string   // empty: found from the file
	Columns   []string // set: the file has no header
	// KeepEmptyRows makes a line of bare separators a row of NULLs in a single
	// file, as it always is among several.
	KeepEmptyRows bool
	// AsOf, unless zero, asks for a Delta or Iceberg table as it was.
	AsOf     time.Time
	Exporter string // the warehouse that wrote it; empty if it is plain CSV or JSON
	Encoding string // an IANA name; empty for UTF-8
	Sheet    string // of a workbook; empty for the only one
	// HasNullMarker says that the feature names a text that means NULL. An export's empty cell is then empty text.
	HasNullMarker bool
}

// Workspace is a session of the embedded engine, where fetched rows meet.
// Tables that it creates are visible to all workspaces until it closes.
type Workspace interface {
	Session
	Dialect() *Dialect
	// Keep stores the result of a query and returns the table's name.
	Keep(ctx context.Context, query string) (string, error)
	// View lets this workspace's later queries select from a query by name.
	View(ctx context.Context, name, query string) error
	// Load stores a stream and returns something to select it from.
	Load(ctx context.Context, rows array.RecordReader) (string, error)
	// Define makes a Go function of two texts callable from SQL. It may
	// run concurrently. A NULL argument gives NULL without a call.
	Define(function func(first, second string) string) Template
	// Export writes the result of a query to a .parquet or .csv file.
	Export(ctx context.Context, query, path string) error
	// TempDir creates a private folder that is removed when the workspace closes.
	TempDir() (string, error)
}

// Embedded is the engine that runs inside the process.
type Embedded interface {
	Warehouse
	Workspace(ctx context.Context, purpose Purpose) (Workspace, error)
}
