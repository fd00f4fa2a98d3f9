package hiveql

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parity/parity/warehouses"
)

// Connection runs any statement, one at a time.
type Connection interface {
	Query(ctx context.Context, statement string) (array.RecordReader, error)
	Close() error
}

// Catalog is what an engine tells of its tables and queries.
type Catalog interface {
	// Describe takes a query that has been checked to only read.
	Describe(ctx context.Context, query string) ([]warehouses.Column, error)
	TableColumns(ctx context.Context, from string) (columns []warehouses.Column, partitionedBy []string, err error)
	Size(ctx context.Context, table warehouses.Name) (int64, error)
}

// Session is a [warehouses.Session]. These engines
// have no read-only mode, so it checks each query itself.
type Session struct {
	Connection
	Catalog Catalog
	Syntax  warehouses.Syntax
	// Label, if set, opens each query as a comment, for the server's history.
	Label string
}

// From quotes a table's name.
func From(table warehouses.Name) string {
	return table.Join(func(part warehouses.NamePart) string { return Name(part.Text) })
}

var unfitForComment = regexp.MustCompile(`[^\pL\pN .,:_-]+`)

// Query implements [warehouses.Session].
func (s Session) Query(ctx context.Context, query string) (array.RecordReader, error) {
	if _, err := s.Syntax.Enclose(query); err != nil {
		return nil, err
	}
	if s.Label != "" {
		query = "-- parity: " + unfitForComment.ReplaceAllString(s.Label, " ") + "\n" + query
	}
	return s.Connection.Query(ctx, query)
}

// Describe implements [warehouses.Session].
func (s Session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	enclosed, err := s.Syntax.Enclose(query)
	if err != nil {
		return nil, err
	}
	return s.Catalog.Describe(ctx, enclosed[1:len(enclosed)-1])
}

// Table implements [warehouses.Session].
func (s Session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	from := From(name)
	if _, err := s.Syntax.Enclose(from); err != nil {
		return warehouses.Relation{}, err
	}
	columns, _, err := s.Catalog.TableColumns(ctx, from)
	size := func(ctx context.Context) (int64, error) { return s.Catalog.Size(ctx, name) }
	return warehouses.Relation{From: from, Writable: from, Columns: columns, Size: size}, err
}

// show gives the names that a SHOW statement lists, in order.
func (s Session) show(ctx context.Context, statement string) ([]string, error) {
	rows, err := warehouses.ReadStrings(s.Connection.Query(ctx, statement))
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[min(1, len(row)-1)] // Spark puts the schema first
	}
	slices.Sort(names)
	return names, err
}

// ReadColumns reads the answer to DESCRIBE, which may go on to repeat the partition columns.
func ReadColumns(ctx context.Context, connection Connection, statement string, parseType func(string) warehouses.Type) (columns []warehouses.Column, partitionedBy []string, err error) {
	rows, err := warehouses.ReadStrings(connection.Query(ctx, statement))
	ended, heading := false, ""
	for _, row := range rows {
		name := strings.TrimSpace(row[0])
		switch {
		case len(row) < 2 || strings.TrimSpace(row[1]) == "":
			ended, heading = true, cmp.Or(name, heading)
		case !ended:
			columns = append(columns, warehouses.Column{Name: row[0], Type: parseType(strings.TrimSpace(row[1]))})
		case heading == "# Partition Information" && name != "# col_name":
			partitionedBy = append(partitionedBy, name)
		}
	}
	return columns, partitionedBy, err
}

// ReadValue runs a query of one value.
func ReadValue(ctx context.Context, connection Connection, query string) (string, error) {
	rows, err := warehouses.ReadStrings(connection.Query(ctx, query))
	if err == nil && len(rows) != 1 {
		err = fmt.Errorf("the server sent %d rows where one was due", len(rows))
	}
	if err != nil {
		return "", err
	}
	return rows[0][0], nil
}
