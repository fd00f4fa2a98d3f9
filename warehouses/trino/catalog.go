package trino

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/trinosql"
)

// table is a full name, in lower case as Trino keeps all names.
type table struct{ catalog, schema, name string }

func (t table) String() string {
	return dialect.Name(t.catalog) + "." + dialect.Name(t.schema) + "." + dialect.Name(t.name)
}

func (s *session) resolve(name warehouses.Name) (table, error) {
	if len(name) > 3 {
		return table{}, fmt.Errorf("%w: a name has at most a catalog, a schema and a table", warehouses.ErrNoTable)
	}
	parts := []string{s.warehouse.catalog, s.warehouse.schema, ""}
	for i, part := range name {
		parts[3-len(name)+i] = part.Text
	}
	if slices.Contains(parts, "") {
		return table{}, fmt.Errorf("write %q as CATALOG.SCHEMA.TABLE, or end the URL with /CATALOG/SCHEMA", name)
	}
	return table{strings.ToLower(parts[0]), strings.ToLower(parts[1]), strings.ToLower(parts[2])}, nil
}

func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	found, err := s.resolve(name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	columns, err := s.Describe(ctx, "SELECT * FROM "+found.String())
	if isNamed(err, "TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "CATALOG_NOT_FOUND") {
		err = fmt.Errorf("%w: %w", warehouses.ErrNoTable, err)
	}
	if err != nil {
		return warehouses.Relation{}, err
	}
	required, err := s.texts(ctx, fmt.Sprintf(
		"SELECT column_name FROM %s.information_schema.columns WHERE table_schema = %s AND table_name = %s AND is_nullable = 'NO'",
		dialect.Name(found.catalog), dialect.Text(found.schema), dialect.Text(found.name)))
	for i, column := range columns {
		columns[i].NotNull = slices.ContainsFunc(required, func(row []string) bool { return strings.EqualFold(row[0], column.Name) })
	}
	size := func(ctx context.Context) (int64, error) { return s.size(ctx, found) }
	identity := "trino/" + *s.coordinator.Load() + "/" + found.String()
	return warehouses.Relation{From: found.String(), Writable: found.String(), Identity: identity, Columns: columns, Size: size}, err
}

// size adds up the files of an Iceberg table's current snapshot, or else those
// that a Hive or Delta Lake table's rows come from.
func (s *session) size(ctx context.Context, of table) (int64, error) {
	files := table{of.catalog, of.schema, of.name + "$files"}
	bytes, err := s.text(ctx, "SELECT COALESCE(SUM(file_size_in_bytes), 0) FROM "+files.String())
	if isNamed(err, "TABLE_NOT_FOUND", "NOT_SUPPORTED") {
		bytes, err = s.text(ctx, `SELECT COALESCE(SUM("$file_size"), 0) FROM (SELECT DISTINCT "$path", "$file_size" FROM `+of.String()+")")
	}
	if isNamed(err, "COLUMN_NOT_FOUND") {
		return 0, errors.New("the stored size is known only for tables kept in files, such as Iceberg's and Hive's")
	}
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(bytes, 10, 64)
}

func (s *session) Now(ctx context.Context) (time.Time, error) {
	now, err := s.text(ctx, trinosql.Now)
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, now)
}

// AsOf works on Iceberg tables. The server refuses it for tables with no history.
func (s *session) AsOf(from string, at time.Time) string {
	return trinosql.AsOf(from, at)
}

func (s *session) Estimate(ctx context.Context, query string) (string, error) {
	plan, err := s.text(ctx, "EXPLAIN (TYPE IO, FORMAT JSON) "+query)
	if err != nil {
		return "", err
	}
	var rows, bytes float64
	for _, scan := range gjson.Get(plan, "inputTableColumnInfos.#.estimate").Array() {
		count, size := scan.Get("outputRowCount"), scan.Get("outputSizeInBytes")
		if count.Type != gjson.Number || size.Type != gjson.Number {
			return "unknown, for lack of table statistics", nil
		}
		rows, bytes = rows+count.Num, bytes+size.Num
	}
	return fmt.Sprintf("%s rows read, %s uncompressed", humanize.Comma(int64(rows)), humanize.Bytes(uint64(bytes))), nil
}
