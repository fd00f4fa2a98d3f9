package redshift

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// isStorage finds the table in which a materialized view keeps its rows.
func isStorage(table string) bool { return strings.HasPrefix(table, "mv_tbl__") }

// Schemas implements [warehouses.Catalog]. Redshift reserves the names that start with pg_.
func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	rows, err := s.conn.Strings(ctx, "SELECT nspname FROM pg_catalog.pg_namespace ORDER BY 1")
	_, chosen := s.server.RuntimeParams["search_path"]
	var schemas []warehouses.Schema
	for _, name := range slices.Concat(rows...) {
		if !strings.HasPrefix(name, "pg_") && name != "information_schema" && name != "catalog_history" {
			schemas = append(schemas, warehouses.Schema{Name: name, Default: name == s.searchPath[0], Named: chosen && slices.Contains(s.searchPath, name)})
		}
	}
	return schemas, err
}

// tableName is a schema and a table.
type tableName [2]string

// TablesIn implements [warehouses.Catalog], in four queries. Redshift shows a user only the tables that it may use.
func (s *session) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	if len(schemas) == 0 {
		return nil, nil
	}
	constants := make([]string, len(schemas))
	for i, schema := range schemas {
		constants[i] = dialect.Text(schema)
	}
	wanted := " IN (" + strings.Join(constants, ", ") + ")"
	rows, err := s.conn.Strings(ctx, "SELECT table_schema, table_name, table_type FROM svv_tables WHERE table_schema"+wanted+" ORDER BY 1, 2")
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return isStorage(row[1]) })
	tables, byName := make([]warehouses.Table, len(rows)), map[tableName]*warehouses.Table{}
	for i, row := range rows {
		tables[i] = warehouses.Table{Schema: row[0], Name: row[1], View: strings.HasSuffix(row[2], "VIEW")}
		byName[tableName(row)] = &tables[i]
	}
	if err := s.addColumns(ctx, wanted, byName); err != nil {
		return nil, err
	}
	return tables, s.addKeys(ctx, wanted, byName)
}

// listedTypes holds the names that mean something else elsewhere. External tables use Hive's.
var listedTypes = map[string]warehouses.Type{
	"integer": {Kind: warehouses.Integer, Bits: 32}, "int": {Kind: warehouses.Integer, Bits: 32}, "binary varying": {Kind: warehouses.Binary},
}

// addColumns reads the one view that also covers external tables and late-binding views.
func (s *session) addColumns(ctx context.Context, wanted string, tables map[tableName]*warehouses.Table) error {
	rows, err := s.conn.Strings(ctx, "SELECT table_schema, table_name, column_name, data_type, is_nullable, character_maximum_length, numeric_precision, numeric_scale"+
		" FROM svv_columns WHERE table_schema"+wanted+" ORDER BY table_schema, table_name, ordinal_position")
	for _, row := range rows {
		table := tables[tableName(row)]
		if table == nil {
			continue
		}
		t, unread := warehouses.ParseType(row[3], listedTypes)
		switch {
		case unread != nil:
			t = warehouses.Type{Name: row[3]}
		case t.Kind == warehouses.Text:
			t.Length = cmp.Or(t.Length, numberOf(row[5]))
			t.LengthInBytes = t.Length > 0
		case t.Kind == warehouses.Decimal && t.Precision == 0:
			t.Precision, t.Scale = numberOf(row[6]), numberOf(row[7])
		}
		table.Columns = append(table.Columns, warehouses.Column{Name: row[2], Type: t, NotNull: row[4] == "NO"})
	}
	return err
}

// numberOf reads a catalog's number. NULL is zero.
func numberOf(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (s *session) addKeys(ctx context.Context, wanted string, tables map[tableName]*warehouses.Table) error {
	attributes, err := s.conn.Strings(ctx, `SELECT attrelid, attnum, attname FROM pg_catalog.pg_attribute
		WHERE attnum > 0 AND attrelid IN (SELECT conrelid FROM pg_catalog.pg_constraint)`)
	if err != nil {
		return err
	}
	names := map[[2]string]string{} // by the numbers of the table and the column
	for _, row := range attributes {
		names[[2]string(row)] = row[2]
	}
	columns := func(table, numbers string) (found []string) {
		for number := range strings.FieldsSeq(numbers) {
			found = append(found, names[[2]string{table, number}])
		}
		return found
	}
	keys, err := s.conn.Strings(ctx, fmt.Sprintf(`SELECT n.nspname, c.relname, k.conrelid, array_to_string(k.conkey, ' '),
			rn.nspname, r.relname, k.confrelid, array_to_string(k.confkey, ' ')
		FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class c ON c.oid = k.conrelid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_catalog.pg_class r ON r.oid = k.confrelid LEFT JOIN pg_catalog.pg_namespace rn ON rn.oid = r.relnamespace
		WHERE k.contype IN ('p', 'f') AND n.nspname%s ORDER BY k.conname`, wanted))
	for _, row := range keys {
		switch table := tables[tableName(row)]; {
		case table == nil:
		case row[5] == "":
			table.PrimaryKey = columns(row[2], row[3])
		default:
			table.ForeignKeys = append(table.ForeignKeys,
				warehouses.ForeignKey{Columns: columns(row[2], row[3]), Schema: row[4], Table: row[5], References: columns(row[6], row[7])})
		}
	}
	return err
}
