package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

var systemSchemas = []string{"information_schema", "mysql", "performance_schema", "sys"}

func (s *session) Table(ctx context.Context, name warehouses.Name) (warehouses.Relation, error) {
	schema, table, err := s.resolve(ctx, name)
	if err != nil {
		return warehouses.Relation{}, err
	}
	relation := warehouses.Relation{From: dialect.Name(schema) + "." + dialect.Name(table)}
	// The catalog hides the columns that a user may not read; this fails instead. It also locks the definition.
	if _, err := s.Describe(ctx, "SELECT * FROM "+relation.From); err != nil {
		return warehouses.Relation{}, err
	}
	condition := "table_schema = " + quote(schema) + " AND table_name = " + quote(table)
	found := &warehouses.Table{Schema: schema, Name: table}
	tables := listing{{schema, table}: found}
	if err := s.addColumns(ctx, tables, condition); err != nil {
		return warehouses.Relation{}, err
	}
	if err := s.addKeys(ctx, tables, condition); err != nil {
		return warehouses.Relation{}, err
	}
	relation.Columns, relation.PrimaryKey = found.Columns, found.PrimaryKey
	return s.withStorage(ctx, relation, condition)
}

// resolve gives a schema and a table as the server spells them.
func (s *session) resolve(ctx context.Context, name warehouses.Name) (schema, table string, err error) {
	switch schema = s.warehouse.driver.DBName; {
	case len(name) > 2:
		return "", "", fmt.Errorf("%w: a name has at most a database and a table", warehouses.ErrNoTable)
	case len(name) == 2:
		if schema, err = s.find(ctx, name[0], "SELECT schema_name FROM information_schema.schemata"); err != nil {
			return "", "", err
		}
	case schema == "":
		return "", "", fmt.Errorf("write %q as DATABASE.TABLE, or end the URL with /DATABASE", name)
	}
	table, err = s.find(ctx, name[len(name)-1], tableNames(schema))
	return schema, table, err
}

func tableNames(schema string) string {
	return "SELECT table_name FROM information_schema.tables WHERE table_type <> 'SEQUENCE' AND table_schema = " + quote(schema) + " ORDER BY 1"
}

// find picks a name among those that a query lists.
func (s *session) find(ctx context.Context, wanted warehouses.NamePart, query string) (string, error) {
	rows, err := s.texts(ctx, query)
	if err != nil {
		return "", err
	}
	names := slices.Concat(rows...)
	at, err := warehouses.Resolve(wanted.Text, names)
	if err != nil {
		return "", err
	}
	if at < 0 {
		return "", warehouses.ErrNoTable
	}
	return names[at], nil
}

// storage is where a table's rows are kept.
type storage struct {
	server        string
	view          bool
	transactional bool
	bytes         int64
	// state changes with the rows, where the storage engine has no transactions.
	state string
}

func (s *session) storageOf(ctx context.Context, condition string) (storage, error) {
	rows, err := s.texts(ctx, "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir"+onMySQL(", @@server_uuid")+`), table_type, transactions,
			data_length, CONCAT_WS(' ', table_rows, data_length, create_time, update_time)
		FROM information_schema.tables LEFT JOIN information_schema.engines USING (engine) WHERE `+condition)
	if err != nil {
		return storage{}, err
	}
	if len(rows) == 0 {
		return storage{}, warehouses.ErrNoTable
	}
	row := rows[0]
	return storage{server: row[0], view: isView(row[1]), transactional: row[2] == "YES", bytes: int64(number(row[3])), state: row[4]}, nil
}

func isView(tableType string) bool { return strings.HasSuffix(tableType, "VIEW") }

func (s *session) withStorage(ctx context.Context, relation warehouses.Relation, condition string) (warehouses.Relation, error) {
	stored, err := s.storageOf(ctx, condition)
	relation.Identity = "mysql " + stored.server + " " + relation.From
	if stored.view {
		return relation, err
	}
	relation.Size = func(context.Context) (int64, error) { return stored.bytes, nil }
	if !stored.transactional {
		relation.Unchanged = func(ctx context.Context) error {
			now, err := s.storageOf(ctx, condition)
			if err == nil && now.state != stored.state {
				return fmt.Errorf("%s changed while it was read, and its storage engine keeps no snapshot", relation.From)
			}
			return err
		}
	}
	return relation, err
}

func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	rows, err := s.texts(ctx, "SELECT schema_name, DATABASE() FROM information_schema.schemata ORDER BY 1")
	var schemas []warehouses.Schema
	for _, row := range rows {
		if current := row[0] == row[1]; current || !slices.Contains(systemSchemas, row[0]) {
			schemas = append(schemas, warehouses.Schema{Name: row[0], Default: current, Named: current})
		}
	}
	return schemas, err
}

// listing holds tables by schema and name. The catalog may ignore letter case
// where the tables do not, so its rows are matched to them exactly.
type listing map[[2]string]*warehouses.Table

func (s *session) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	quoted := []string{"NULL"}
	for _, schema := range schemas {
		quoted = append(quoted, quote(schema))
	}
	condition := "table_schema IN (" + strings.Join(quoted, ", ") + ")"
	rows, err := s.texts(ctx, "SELECT table_schema, table_name, table_type, table_rows FROM information_schema.tables"+
		" WHERE table_type <> 'SEQUENCE' AND "+condition+" ORDER BY 1, 2")
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return !slices.Contains(schemas, row[0]) })
	tables, byName := make([]warehouses.Table, len(rows)), listing{}
	for i, row := range rows {
		tables[i] = warehouses.Table{Schema: row[0], Name: row[1], View: isView(row[2]), MayBeEmpty: row[3] == "0"}
		byName[[2]string(row)] = &tables[i]
	}
	for _, add := range []func(context.Context, listing, string) error{s.addColumns, s.addKeys, s.addPartitioning} {
		if err := add(ctx, byName, condition); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// eachOf selects from a view of the catalog, and visits the rows that are about the listed tables.
func (s *session) eachOf(ctx context.Context, tables listing, query string, visit func(table *warehouses.Table, row []string)) error {
	rows, err := s.texts(ctx, "SELECT table_schema, table_name, "+query)
	for _, row := range rows {
		if table, listed := tables[[2]string(row)]; listed {
			visit(table, row[2:])
		}
	}
	return err
}

// addColumns also finds the invisible columns, which SELECT * leaves out.
func (s *session) addColumns(ctx context.Context, tables listing, condition string) error {
	// MySQL types some of the catalog's texts as bytes.
	return s.eachOf(ctx, tables, `column_name, CAST(data_type AS CHAR), CAST(column_type AS CHAR), character_maximum_length,
			numeric_precision, COALESCE(numeric_scale, datetime_precision), is_nullable, character_set_name
		FROM information_schema.columns WHERE `+condition+" ORDER BY ordinal_position", func(table *warehouses.Table, row []string) {
		declared := declaration{name: row[1], full: row[2], charset: row[7], unsigned: strings.Contains(row[2], " unsigned"),
			length: number(row[3]), precision: number(row[4]), scale: number(row[5])}
		table.Columns = append(table.Columns, warehouses.Column{Name: row[0], Type: declared.typeOf(), NotNull: row[6] == "NO"})
	})
}

func (s *session) addKeys(ctx context.Context, tables listing, condition string) error {
	return s.eachOf(ctx, tables, `constraint_name, ordinal_position, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE `+condition+" ORDER BY 1, 2, 3, 4", func(table *warehouses.Table, row []string) {
		constraint, first, column := row[0], row[1] == "1", row[2]
		switch {
		case constraint == "PRIMARY":
			table.PrimaryKey = append(table.PrimaryKey, column)
		case row[4] != "":
			if first || table.ForeignKeys == nil {
				table.ForeignKeys = append(table.ForeignKeys, warehouses.ForeignKey{Schema: row[3], Table: row[4]})
			}
			key := &table.ForeignKeys[len(table.ForeignKeys)-1]
			key.Columns, key.References = append(key.Columns, column), append(key.References, row[5])
		}
	})
}

func (s *session) addPartitioning(ctx context.Context, tables listing, condition string) error {
	return s.eachOf(ctx, tables, "partition_expression FROM information_schema.partitions WHERE partition_ordinal_position = 1"+
		" AND COALESCE(subpartition_ordinal_position, 1) = 1 AND "+condition, func(table *warehouses.Table, row []string) {
		for _, column := range table.Columns {
			if strings.Contains(row[0], dialect.Name(column.Name)) {
				table.PartitionedBy = append(table.PartitionedBy, column.Name)
			}
		}
	})
}
