package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parity/parity/warehouses"
)

// listed leaves out partitions, whose rows their parent has, and what belongs to an extension or to Parity.
var listed = readable + ` AND NOT c.relispartition AND c.relname !~ '` + stagedName.String() + `'
	AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e'))`

// Schemas implements [warehouses.Catalog]. It also lists those that the role may
// not use, so that their tables are known to be unchecked.
func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	rows, err := s.conn.Strings(ctx, `SELECT nspname, nspname = current_schema(), nspname = ANY (current_schemas(false))
			AND (SELECT source = 'client' FROM pg_catalog.pg_settings WHERE name = 'search_path')
		FROM pg_catalog.pg_namespace n WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND (NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE (classid, objid, deptype) = (n.tableoid, n.oid, 'e'))
				OR n.oid IN (SELECT c.relnamespace`+listed+`)) ORDER BY 1`)
	schemas := make([]warehouses.Schema, len(rows))
	for i, row := range rows {
		schemas[i] = warehouses.Schema{Name: row[0], Default: row[1] == "true", Named: row[2] == "true"}
	}
	return schemas, err
}

// namesOf is SQL for the names of the table $1's columns whose numbers are in the array $2, in its order.
const namesOf warehouses.Template = `(SELECT json_agg(attname ORDER BY place) FROM unnest($2) WITH ORDINALITY numbers (number, place)
	JOIN pg_catalog.pg_attribute ON (attrelid, attnum) = ($1, number))`

// entry is SQL for a [listedTable], in JSON. A foreign key to a partitioned table has a child for each partition.
var entry = `json_build_object('Schema', n.nspname, 'Name', c.relname, 'View', c.relkind IN ('v', 'm'),
	'MayBeEmpty', c.relkind IN ('r', 'p') AND c.reltuples <= 0,
	'Attributes', (SELECT json_agg(json_build_object('Name', attname, 'OID', CAST(atttypid AS bigint), 'Modifier', atttypmod, 'NotNull', attnotnull) ORDER BY attnum)
		FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
	'PrimaryKey', (SELECT ` + namesOf.Of("c.oid", "conkey") + ` FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
	'PartitionedBy', (SELECT ` + namesOf.Of("c.oid", "CAST(partattrs AS smallint[])") + ` FROM pg_catalog.pg_partitioned_table WHERE partrelid = c.oid),
	'ForeignKeys', (SELECT json_agg(json_build_object('Columns', ` + namesOf.Of("c.oid", "conkey") + `,
			'Schema', fn.nspname, 'Table', f.relname, 'References', ` + namesOf.Of("f.oid", "confkey") + `) ORDER BY conname)
		FROM pg_catalog.pg_constraint JOIN pg_catalog.pg_class f ON f.oid = confrelid JOIN pg_catalog.pg_namespace fn ON fn.oid = f.relnamespace
		WHERE conrelid = c.oid AND contype = 'f' AND conparentid = 0))`

// listedTable is a table whose columns' types are still numbers.
type listedTable struct {
	warehouses.Table
	Attributes []struct {
		Name     string
		OID      uint32
		Modifier int32
		NotNull  bool
	}
}

// TablesIn implements [warehouses.Catalog] in one query, and a few for each type that is not built in. It locks no table.
func (s *session) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	names := []string{"NULL"}
	for _, schema := range schemas {
		names = append(names, dialect.Text(schema))
	}
	rows, err := s.conn.Strings(ctx, "SELECT "+asText(entry)+listed+" AND n.nspname IN ("+strings.Join(names, ", ")+") ORDER BY n.nspname, c.relname")
	if err != nil {
		return nil, err
	}
	tables := make([]warehouses.Table, len(rows))
	for i, row := range rows {
		var table listedTable
		if err := json.Unmarshal([]byte(row[0]), &table); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
		for _, attribute := range table.Attributes {
			t, err := s.typeOf(ctx, typeID{attribute.OID, attribute.Modifier})
			if err != nil {
				return nil, err
			}
			table.Columns = append(table.Columns, warehouses.Column{Name: attribute.Name, Type: t, NotNull: attribute.NotNull})
		}
		tables[i] = table.Table
	}
	return tables, nil
}
