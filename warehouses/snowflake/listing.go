package snowflake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// Identify implements [warehouses.Identifier].
func (s *session) Identify(ctx context.Context) (warehouses.Server, error) {
	at, err := s.place(ctx)
	secure := s.account.config.Protocol == "https"
	return warehouses.Server{Engine: "Snowflake", Version: at.version, Host: s.account.config.Host, Database: at.database, User: at.user,
		Encrypted: secure, Verified: secure}, err
}

// informationSchema names the views that describe the session's database. Unlike
// SHOW, they need a running warehouse, and do not stop at 10,000 rows.
func (at place) informationSchema() (string, error) {
	if at.database == "" {
		return "", errors.New("the session has no database: put /DATABASE in the URL, and grant the role USAGE on it")
	}
	return dialect.Name(at.database) + ".INFORMATION_SCHEMA", nil
}

// selectAll selects these columns, and gives them as text.
func (s *session) selectAll(ctx context.Context, columns, from string) ([][]string, error) {
	return warehouses.ReadStrings(s.stream(ctx, "SELECT "+columns+" FROM "+from))
}

// Schemas implements [warehouses.Catalog], for the session's database.
func (s *session) Schemas(ctx context.Context) ([]warehouses.Schema, error) {
	at, err := s.place(ctx)
	views, noDatabase := at.informationSchema()
	if err = cmp.Or(err, noDatabase); err != nil {
		return nil, err
	}
	rows, err := s.selectAll(ctx, "SCHEMA_NAME", views+".SCHEMATA WHERE SCHEMA_NAME <> 'INFORMATION_SCHEMA' ORDER BY 1")
	if err != nil {
		return nil, err
	}
	named := s.account.config.Schema
	if named != "" && at.schema == "" {
		return nil, fmt.Errorf("the URL names the schema %q, which does not exist or which the role may not use", named)
	}
	schemas := make([]warehouses.Schema, len(rows))
	for i, row := range rows {
		isDefault := row[0] == at.schema
		schemas[i] = warehouses.Schema{Name: row[0], Default: isDefault, Named: isDefault && named != ""}
	}
	return schemas, nil
}

// TablesIn implements [warehouses.Catalog], in four statements for each schema.
// It gives a structured column as JSON, since the information schema omits its parts.
func (s *session) TablesIn(ctx context.Context, schemas []string) ([]warehouses.Table, error) {
	at, err := s.place(ctx)
	views, noDatabase := at.informationSchema()
	if err = cmp.Or(err, noDatabase); err != nil {
		return nil, err
	}
	var all []warehouses.Table
	for _, schema := range schemas {
		tables, err := s.tablesOf(ctx, views, schema)
		if err == nil && len(tables) > 0 {
			err = s.addKeys(ctx, path{at.database, schema}, tables)
		}
		if err != nil {
			return nil, fmt.Errorf("listing the schema %s: %w", schema, err)
		}
		for _, table := range tables {
			all = append(all, *table)
		}
	}
	slices.SortFunc(all, func(a, b warehouses.Table) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
	return all, nil
}

func (s *session) tablesOf(ctx context.Context, views, schema string) (map[string]*warehouses.Table, error) {
	inSchema := " WHERE TABLE_SCHEMA = " + dialect.Text(schema)
	rows, err := s.selectAll(ctx, "TABLE_NAME, TABLE_TYPE, ROW_COUNT", views+".TABLES"+inSchema+" AND TABLE_TYPE <> 'TEMPORARY TABLE'")
	if err != nil {
		return nil, err
	}
	tables := map[string]*warehouses.Table{}
	for _, row := range rows {
		tables[row[0]] = &warehouses.Table{Schema: schema, Name: row[0], View: strings.HasSuffix(row[1], "VIEW"), MayBeEmpty: row[2] == "0"}
	}
	rows, err = s.selectAll(ctx, "TABLE_NAME, COLUMN_NAME, DATA_TYPE, IS_NULLABLE, NUMERIC_PRECISION, COALESCE(NUMERIC_SCALE, DATETIME_PRECISION, 9),"+
		" CHARACTER_MAXIMUM_LENGTH", views+".COLUMNS"+inSchema+" ORDER BY TABLE_NAME, ORDINAL_POSITION")
	for _, row := range rows {
		if table := tables[row[0]]; table != nil {
			f := field{Name: row[1], Type: cmp.Or(announcedNames[row[2]], row[2]), Nullable: row[3] != "NO",
				Precision: numberOf(row[4]), Scale: numberOf(row[5]), Length: cmp.Or(numberOf(row[6]), defaultTextLength)}
			table.Columns = append(table.Columns, f.column())
		}
	}
	return tables, err
}

// announcedNames are what an answer calls the types that the information schema names otherwise.
var announcedNames = map[string]string{"NUMBER": "FIXED", "FLOAT": "REAL"}

// numberOf reads a catalog's number. NULL is zero.
func numberOf(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// keyColumns runs a SHOW of keys, and gives its rows in the order of each key's columns.
func (s *session) keyColumns(ctx context.Context, statement string, names ...string) ([][]string, error) {
	rows, err := s.command(ctx, statement, append(names, "key_sequence")...)
	slices.SortStableFunc(rows, func(a, b []string) int { return numberOf(a[len(names)]) - numberOf(b[len(names)]) })
	return rows, err
}

func (s *session) addKeys(ctx context.Context, schema path, tables map[string]*warehouses.Table) error {
	rows, err := s.keyColumns(ctx, "SHOW PRIMARY KEYS IN SCHEMA "+schema.String(), "table_name", "column_name")
	if err != nil {
		return err
	}
	for _, row := range rows {
		if table := tables[row[0]]; table != nil {
			table.PrimaryKey = append(table.PrimaryKey, row[1])
		}
	}
	rows, err = s.keyColumns(ctx, "SHOW IMPORTED KEYS IN SCHEMA "+schema.String(),
		"fk_table_name", "fk_name", "fk_column_name", "pk_database_name", "pk_schema_name", "pk_table_name", "pk_column_name")
	positions := map[[2]string]int{} // of each table's constraints in its ForeignKeys
	for _, row := range rows {
		table, constraint := tables[row[0]], [2]string(row[:2])
		if table == nil || row[3] != schema[0] {
			continue
		}
		if _, seen := positions[constraint]; !seen {
			positions[constraint] = len(table.ForeignKeys)
			table.ForeignKeys = append(table.ForeignKeys, warehouses.ForeignKey{Schema: row[4], Table: row[5]})
		}
		key := &table.ForeignKeys[positions[constraint]]
		key.Columns, key.References = append(key.Columns, row[2]), append(key.References, row[6])
	}
	return err
}
