package postgres

import (
	"context"
	"fmt"
	"strconv"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

// readable selects tables, partitioned tables, views, materialised views and foreign tables.
const readable = ` FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')`

// identity tells servers apart by the microsecond of their start, since a replica
// or a restored backup has the system identifier and the object numbers of its origin.
const identity = `concat_ws('/', 'postgres', pg_postmaster_start_time(), current_database(), c.oid)`

func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	// The server's idea of letter case follows its locale, so it narrows the names only by their length.
	candidates, err := s.conn.Strings(ctx, fmt.Sprintf(`SELECT current_database(), n.nspname, c.relname, c.oid, c.relkind, `+identity+readable+`
		AND length(btrim(c.relname)) = length(btrim(%s)) AND (%t OR pg_table_is_visible(c.oid)) ORDER BY 2, 3`,
		dialect.Text(name[len(name)-1].Text), len(name) > 1))
	if err != nil {
		return warehouses.Relation{}, err
	}
	found, err := pgwire.ResolveTable(name, candidates)
	if err != nil {
		return warehouses.Relation{}, err
	}
	schema, table, oid, kind := found[1], found[2], found[3], found[4]
	relation := warehouses.Relation{From: dialect.Name(schema) + "." + dialect.Name(table), Identity: found[5]}
	if kind == "r" || kind == "p" {
		relation.Writable = relation.From
	}
	if kind != "v" && kind != "f" {
		relation.Size = func(ctx context.Context) (int64, error) { return s.size(ctx, oid) }
	}
	if relation.Columns, err = s.Describe(ctx, "SELECT * FROM "+relation.From); err != nil {
		return warehouses.Relation{}, err
	}
	return s.conn.WithConstraints(ctx, relation, dialect.Text(schema), dialect.Text(table))
}

// size adds up a table and its partitions or heirs, with their long values and without indexes.
func (s *session) size(ctx context.Context, oid string) (int64, error) {
	total, err := s.conn.Strings(ctx, `WITH RECURSIVE family (member) AS (SELECT CAST(`+oid+` AS oid)
			UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = member)
		SELECT COALESCE(SUM(pg_table_size(member)), 0) FROM family`)
	if err != nil {
		return 0, s.explain(ctx, err)
	}
	return strconv.ParseInt(total[0][0], 10, 64)
}
