package redshift

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

// The numbers of Redshift's own types, as its drivers list them.
const (
	superOID   = 4000
	varbyteOID = 6551
)

var otherTypes = map[uint32]warehouses.Type{
	superOID:           {Name: "super", Kind: warehouses.JSON},
	varbyteOID:         {Name: "varbyte", Kind: warehouses.Binary},
	pgtype.NameOID:     {Name: "name", Kind: warehouses.Text},
	pgtype.UnknownOID:  {Name: "unknown", Kind: warehouses.Text}, // a bare literal
	pgtype.TimetzOID:   {Name: "timetz"},
	pgtype.IntervalOID: {Name: "interval"},
	1188:               {Name: "interval year to month"},
	1190:               {Name: "interval day to second"},
	3000:               {Name: "geometry"},
	3001:               {Name: "geography"},
	3999:               {Name: "geometry"},
}

func typeOf(field pgconn.FieldDescription) warehouses.Type {
	if t, known := pgwire.BuiltInType(field.DataTypeOID, field.TypeModifier); known {
		t.LengthInBytes = t.Length > 0
		return t
	}
	if t, known := otherTypes[field.DataTypeOID]; known {
		return t
	}
	return warehouses.Type{Name: fmt.Sprintf("type %d", field.DataTypeOID)}
}

// find gives a table's database, schema, name and type. Of tables spelt alike, the first on the search path wins.
func (s *session) find(ctx context.Context, name warehouses.Name) ([]string, error) {
	catalog := "SELECT table_catalog, table_schema, table_name, table_type FROM svv_tables"
	if len(name) > 2 {
		catalog = "SELECT database_name, schema_name, table_name, table_type FROM svv_all_tables"
	}
	rows, err := s.conn.Strings(ctx, catalog+" WHERE LOWER(TRIM(table_name)) = LOWER(TRIM("+dialect.Text(name[len(name)-1].Text)+"))")
	if err != nil {
		return nil, err
	}
	if len(name) == 1 {
		rank := func(row []string) int { return slices.Index(s.searchPath, row[1]) }
		rows = slices.DeleteFunc(rows, func(row []string) bool { return rank(row) < 0 })
		slices.SortFunc(rows, func(a, b []string) int { return rank(a) - rank(b) })
	}
	return pgwire.ResolveTable(name, rows)
}

func (s *session) Table(ctx context.Context, name warehouses.Name) (relation warehouses.Relation, err error) {
	found, err := s.find(ctx, name)
	if err != nil {
		return relation, err
	}
	schema, table, local := found[1], found[2], found[0] == s.database
	relation.Identity = fmt.Sprintf("redshift %s %q", s.namespace, found[:3])
	if relation.From = dialect.Name(schema) + "." + dialect.Name(table); !local {
		relation.From = dialect.Name(found[0]) + "." + relation.From
	}
	if relation.Columns, err = s.Describe(ctx, "SELECT * FROM "+relation.From); err != nil || !local {
		return relation, err
	}
	if found[3] == "BASE TABLE" || found[3] == "TABLE" {
		relation.Writable = relation.From
		relation.Size = func(ctx context.Context) (int64, error) { return s.size(ctx, relation.From, schema, table) }
	}
	return s.conn.WithConstraints(ctx, relation, dialect.Text(schema), dialect.Text(table))
}

// size reads a view that leaves out both empty tables and those that the user may not see.
func (s *session) size(ctx context.Context, from, schema, table string) (int64, error) {
	const blockBytes = 1 << 20
	rows, err := s.conn.Strings(ctx, `SELECT size FROM svv_table_info WHERE "schema" = `+dialect.Text(schema)+` AND "table" = `+dialect.Text(table))
	if err != nil {
		return 0, err
	}
	if len(rows) > 0 {
		blocks, err := strconv.ParseInt(rows[0][0], 10, 64)
		return blocks * blockBytes, err
	}
	if rows, err = s.conn.Strings(ctx, "SELECT 1 FROM "+from+" LIMIT 1"); len(rows) > 0 {
		return 0, errors.New("svv_table_info does not show this table to this user")
	}
	return 0, err
}
