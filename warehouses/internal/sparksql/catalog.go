package sparksql

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/hiveql"
)

var ownTypes = map[string]warehouses.Type{
	"int":       {Kind: warehouses.Integer, Bits: 32},
	"float":     {Kind: warehouses.Float, Bits: 32},
	"timestamp": {Kind: warehouses.TimestampTZ, Scale: 6},
}

// collation is dropped from types, since the dialect strips it from every text.
var collation = regexp.MustCompile(`(?i) collate [\w.]+`)

func parseType(name string) warehouses.Type {
	return hiveql.ParseType(collation.ReplaceAllString(name, ""), ownTypes)
}

// Catalog implements [hiveql.Catalog].
type Catalog struct{ Connection hiveql.Connection }

// Describe implements [hiveql.Catalog]. It gives a CHAR or VARCHAR as STRING.
func (c Catalog) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	columns, _, err := c.describe(ctx, "DESCRIBE QUERY "+query, query)
	return columns, err
}

// TableColumns implements [hiveql.Catalog].
func (c Catalog) TableColumns(ctx context.Context, from string) ([]warehouses.Column, []string, error) {
	return c.describe(ctx, "DESCRIBE TABLE "+from, "SELECT * FROM "+from)
}

// abridged is how DESCRIBE ends a struct of more than 25 fields; typeof gives them all.
var abridged = regexp.MustCompile(`\.\.\. \d+ more field`)

func (c Catalog) describe(ctx context.Context, statement, query string) ([]warehouses.Column, []string, error) {
	columns, partitionedBy, err := hiveql.ReadColumns(ctx, c.Connection, statement, parseType)
	if err != nil {
		return nil, nil, err
	}
	for i, column := range columns {
		if !abridged.MatchString(column.Type.Name) {
			continue
		}
		name, err := hiveql.ReadValue(ctx, c.Connection, fmt.Sprintf("SELECT typeof(first(c%d)) FROM (SELECT * FROM %s LIMIT 0) r", i, Numbered(query, len(columns))))
		if err != nil {
			return nil, nil, err
		}
		columns[i].Type = parseType(name)
	}
	return columns, partitionedBy, nil
}

// Numbered makes a relation of a query, with its columns named c0, c1 and so on.
func Numbered(query string, columns int) string {
	names := make([]string, columns)
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return "(" + query + ") q(" + strings.Join(names, ", ") + ")"
}

// Size implements [hiveql.Catalog]. It adds up the files that hold rows, since stored statistics may be stale.
func (c Catalog) Size(ctx context.Context, table warehouses.Name) (int64, error) {
	bytes, err := hiveql.ReadValue(ctx, c.Connection, "SELECT coalesce(sum(file_size), 0) FROM (SELECT DISTINCT _metadata.file_path, _metadata.file_size FROM "+
		hiveql.From(table)+") files")
	if err != nil {
		return 0, fmt.Errorf("measuring the files of %s: %w", table, err)
	}
	return strconv.ParseInt(bytes, 10, 64)
}
