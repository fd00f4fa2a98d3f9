package snowflake

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

// objects lists the tables and views by Snowflake's names. A cell counts as eight bytes.
const objects = `(SELECT sf_name(table_name, '') AS name, upper(database_name) AS database_name,
		sf_name(schema_name, '') AS schema_name, kind, "rows", 8 * "rows" * column_count AS bytes
	FROM (SELECT table_name, database_name, schema_name, 'TABLE' AS kind, estimated_size AS "rows", column_count FROM duckdb_tables()
		UNION ALL SELECT view_name, database_name, schema_name, 'VIEW', NULL, NULL FROM duckdb_views())
	WHERE database_name = 'DB')`

func (e *execution) showObjects(tokens []duckstand.Token) (*result, error) {
	pattern := "'%'"
	if rest, found := duckstand.Cut(tokens, "LIKE"); found && len(rest) > 0 {
		pattern, tokens = e.translate(rest[:1]), rest[1:]
	}
	tokens, found := duckstand.Cut(tokens, "IN SCHEMA")
	schema, rest := e.path(tokens)
	if !found || len(schema) != 2 || len(rest) > 0 {
		return nil, errors.New("the stand-in shows objects only IN SCHEMA database.schema")
	}
	known, err := e.texts("SELECT 1 FROM duckdb_schemas() WHERE database_name = " + duckText(schema[0]) +
		" AND sf_name(schema_name, '') = " + duckText(schema[1]))
	if err != nil || len(known) == 0 {
		return nil, errors.Join(err, refuse(2043, "SQL compilation error:\nObject does not exist, or operation cannot be performed."))
	}
	return e.commandResult("SELECT now() AS created_on, * FROM " + objects + " WHERE schema_name = " + duckText(schema[1]) +
		" AND name ILIKE " + pattern + " ORDER BY name LIMIT 10000")
}

// keysIn makes a condition on duckdb_constraints() of TABLE name or SCHEMA name.
func (e *execution) keysIn(tokens []duckstand.Token) string {
	if rest, found := duckstand.Cut(tokens, "TABLE"); found {
		table, _ := e.table(rest)
		return `upper(format('"{}"."{}"."{}"', database_name, schema_name, table_name)) = upper(` + duckText(table) + ")"
	}
	tokens, found := duckstand.Cut(tokens, "SCHEMA")
	schema, _ := e.path(tokens)
	if !found || len(schema) != 2 {
		return e.unknown("this scope of keys")
	}
	return "database_name = " + duckText(schema[0]) + " AND sf_name(schema_name, '') = " + duckText(schema[1])
}

// showPrimaryKeys lists the last column first, since Snowflake promises no order.
func (e *execution) showPrimaryKeys(tokens []duckstand.Token) (*result, error) {
	return e.commandResult(`SELECT now() AS created_on, sf_name(table_name, '') AS table_name, sf_name(name, '') AS column_name, key_sequence FROM (
		SELECT table_name, unnest(constraint_column_names) AS name, generate_subscripts(constraint_column_names, 1) AS key_sequence
		FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY' AND ` + e.keysIn(tokens) + `) ORDER BY key_sequence DESC`)
}

// showImportedKeys knows only keys within a schema, as DuckDB does.
func (e *execution) showImportedKeys(tokens []duckstand.Token) (*result, error) {
	return e.commandResult(`SELECT database_name AS pk_database_name, sf_name(schema_name, '') AS pk_schema_name,
		sf_name(referenced_table, '') AS pk_table_name, sf_name(referenced, '') AS pk_column_name, sf_name(table_name, '') AS fk_table_name,
		sf_name(name, '') AS fk_column_name, constraint_name AS fk_name, key_sequence FROM (
		SELECT *, unnest(constraint_column_names) AS name, unnest(referenced_column_names) AS referenced,
			generate_subscripts(constraint_column_names, 1) AS key_sequence
		FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY' AND ` + e.keysIn(tokens) + `) ORDER BY key_sequence DESC`)
}

// explain compiles a query, and assigns to it the bytes of each table that it names.
func (e *execution) explain(tokens []duckstand.Token) (*result, error) {
	if _, err := e.texts("DESCRIBE " + e.translate(tokens)); err != nil {
		return nil, err
	}
	names := "''"
	for pending := slices.Clone(tokens); len(pending) > 0; pending = append(pending[1:], pending[0].Inside...) {
		if kind := pending[0].Kind; kind == duckstand.Name || kind == duckstand.Word {
			names += ", " + duckText(e.identifier(pending[0]))
		}
	}
	return e.commandResult(fmt.Sprintf(`SELECT CAST(to_json({'GlobalStats': {'bytesAssigned': coalesce(sum(bytes), 0)::BIGINT}}) AS VARCHAR) AS content
		FROM %s WHERE name IN (%s)`, objects, names))
}
