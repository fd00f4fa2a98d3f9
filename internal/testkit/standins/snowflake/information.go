package snowflake

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/parity/parity/warehouses"
)

// informationSchema puts queries of DuckDB's catalog in place of the views that describe DB.
// A table whose name starts with EXTERNAL_ or ICEBERG_ is listed as of that type.
var informationSchema = strings.NewReplacer(
	`"DB".INFORMATION_SCHEMA.SCHEMATA`, `(SELECT if(schema_name = 'main', 'INFORMATION_SCHEMA', sf_name(schema_name, '')) AS SCHEMA_NAME
		FROM duckdb_schemas() WHERE database_name = 'DB')`,
	`"DB".INFORMATION_SCHEMA.TABLES`, `(SELECT schema_name AS TABLE_SCHEMA, name AS TABLE_NAME, "rows" AS ROW_COUNT, bytes,
		CASE WHEN kind = 'VIEW' THEN kind WHEN starts_with(name, 'EXTERNAL_') THEN 'EXTERNAL TABLE'
			WHEN starts_with(name, 'PARITY_STAGED_') THEN 'TEMPORARY TABLE' ELSE 'BASE TABLE' END AS TABLE_TYPE,
		if(starts_with(name, 'ICEBERG_'), 'YES', 'NO') AS IS_ICEBERG, 'NO' AS IS_HYBRID, 'NO' AS IS_DYNAMIC,
		TIMESTAMPTZ '2024-01-01' AS CREATED, TIMESTAMPTZ '2024-01-01' AS LAST_ALTERED FROM `+objects+`)`,
	`"DB".INFORMATION_SCHEMA.COLUMNS`, `(SELECT sf_name(schema_name, '') AS TABLE_SCHEMA, sf_name(table_name, '') AS TABLE_NAME,
		sf_name(column_name, '') AS COLUMN_NAME, column_index AS ORDINAL_POSITION, if(is_nullable, 'YES', 'NO') AS IS_NULLABLE, t->>'type' AS DATA_TYPE,
		if(t->>'type' = 'NUMBER', (t->>'precision')::INT, NULL) AS NUMERIC_PRECISION, if(t->>'type' = 'NUMBER', (t->>'scale')::INT, NULL) AS NUMERIC_SCALE,
		if(t->>'type' LIKE 'TIME%', (t->>'scale')::INT, NULL) AS DATETIME_PRECISION, nullif((t->>'length')::INT, 0) AS CHARACTER_MAXIMUM_LENGTH
		FROM (SELECT *, sf_column(data_type, '')::JSON AS t FROM duckdb_columns() WHERE database_name = 'DB'))`,
)

// listedType describes a DuckDB type as JSON, under the name that the information schema has for it.
func (s *Server) listedType(duckType, _ string) (string, error) {
	parsed, _ := warehouses.ParseType(duckType, duckTypes) // the rest is text
	listed, _ := s.behaves().announce(parsed)
	listed.Type = cmp.Or(map[string]string{"fixed": "NUMBER", "real": "FLOAT"}[listed.Type], strings.ToUpper(listed.Type))
	if isGeography(duckType) {
		listed = column{Type: "GEOGRAPHY"}
	}
	text, err := json.Marshal(listed)
	return string(text), err
}
