package snowflake

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
)

// alike are the functions that mean the same in DuckDB.
var alike = strings.Fields(`ABS AVG CEIL COALESCE CONTAINS COUNT FLOOR LEFT LENGTH LOWER LPAD LTRIM MAX MD5 MIN MOD NULLIF
	POWER REPEAT REPLACE RIGHT ROUND ROW_NUMBER RTRIM SIGN SQRT STDDEV_SAMP SUBSTR SUM TRIM UPPER CHR`)

const asText warehouses.Template = "memory.main.sf_to_varchar($1)"

const asVariant warehouses.Template = "CAST(sf_parse_json($1, '') AS JSON)"

// templates are by name and number of arguments.
var templates = map[string]warehouses.Template{
	"ARRAY_SIZE/1":         "json_array_length(to_json($1))",
	"BITAND/2":             "(CAST($1 AS HUGEINT) & CAST($2 AS HUGEINT))",
	"CONVERT_TIMEZONE/2":   "memory.main.sf_wall_clock($1, $2)",
	"CONVERT_TIMEZONE/3":   "timezone($2, timezone($1, $3))",
	"DATE_TRUNC/2":         "date_trunc($1, CAST(left(CAST($2 AS VARCHAR), 26) AS TIMESTAMP))",
	"GET/2":                "($1)[$2]",
	"GREATEST/2":           "list_sort([$1, $2], 'DESC', 'NULLS FIRST')[1]",
	"HEX_ENCODE/1":         "hex($1)",
	"HEX_ENCODE/2":         "if(($2) = 0, lower(hex($1)), hex($1))",
	"IFF/3":                "if($1, $2, $3)",
	"LEAST/2":              "list_sort([$1, $2], 'ASC', 'NULLS FIRST')[1]",
	"MD5_NUMBER_LOWER64/1": "CAST('0x' || substr(md5($1), 17) AS UBIGINT)",
	"PARSE_JSON/1":         asVariant,
	"TRY_PARSE_JSON/1":     asVariant,
	"EQUAL_NULL/2":         "(sf_exact_json(CAST($1 AS VARCHAR), '') IS NOT DISTINCT FROM sf_exact_json(CAST($2 AS VARCHAR), ''))",
	"REGEXP_COUNT/2":       "len(regexp_extract_all($1, $2))",
	"SHA2/2":               "if(($2) = 256, sha256($1), error('the stand-in has only SHA-256'))",
	"ST_ASEWKB/1":          "($1).ewkb",
	"SYSTEM$TYPEOF/1":      "if(typeof($1) = '" + geographyType + "', 'GEOGRAPHY', typeof($1)) || '[LOB]'",
	"TO_GEOGRAPHY/1":       "{'ewkb': unhex($1)}",
	"TO_NUMBER/2":          "if(($2) = repeat('X', length($1)), CAST('0x' || $1 AS UBIGINT), error('the stand-in reads only X formats'))",
	"TO_VARIANT/1":         "memory.main.sf_to_variant($1)",
	"REGEXP_REPLACE/3":     "regexp_replace($1, $2, $3, 'g')",
	"SEQ8/0":               "generated",
	"TO_BINARY/2":          "if(($2) = 'HEX', unhex($1), error('the stand-in reads only HEX'))",
	"TO_CHAR/1":            asText,
	"TO_CHAR/2":            "sf_format(CAST($1 AS VARCHAR), $2)",
	"TO_JSON/1":            "memory.main.sf_to_json($1)",
	"TO_VARCHAR/1":         asText,
	"YEAR/1":               "CAST(sf_format(CAST($1 AS VARCHAR), 'UUUU') AS INTEGER)",
}

// call translates a call. Any function that is not listed here is refused, even if DuckDB has it.
func (e *execution) call(name string, inside []duckstand.Token) string {
	parts := duckstand.Split(inside, ",")
	switch {
	case slices.Contains(alike, name):
		return name + "(" + e.translate(inside) + ")"
	case name == "LN":
		e.logarithms = append(e.logarithms, "memory.main.sf_ln("+e.translate(inside)+")")
		return e.logarithms[len(e.logarithms)-1]
	case name == "CAST":
		if sides := duckstand.Split(inside, "AS"); len(sides) == 2 {
			typeName, _ := e.typeName(sides[1])
			return e.cast(e.translate(sides[0]), typeName)
		}
	case name == "COLLATE" && len(parts) == 2 && len(parts[1]) == 1 && parts[1][0].Kind == duckstand.Text:
		return "((" + e.translate(parts[0]) + ") " + collation(unquoteText(parts[1][0].Text)) + ")"
	case name == "TRANSFORM" && len(parts) == 2 && len(parts[1]) > 2 && parts[1][1].Is("->"):
		return "list_transform(" + e.translate(parts[0]) + ", lambda " + e.translate(parts[1][:1]) + ": " + e.translate(parts[1][2:]) + ")"
	case name == "SYSTEM$LAST_CHANGE_COMMIT_TIME" && len(inside) == 1 && inside[0].Kind == duckstand.Text:
		return e.lastChange(unquoteText(inside[0].Text))
	case name == "TABLE" && len(inside) == 2 && inside[0].Is("GENERATOR"):
		count, _ := duckstand.Cut(inside[1].Inside, "ROWCOUNT =>")
		return "(SELECT range AS generated FROM range(" + e.translate(count) + "))"
	}
	arguments := make([]string, len(parts))
	for i, part := range parts {
		arguments[i] = e.translate(part)
	}
	if template, ok := templates[name+"/"+strconv.Itoa(len(arguments))]; ok {
		return template.Of(arguments...)
	}
	return e.special(name, arguments)
}

// special translates the functions of any number of arguments, and those of the session.
func (e *execution) special(name string, arguments []string) string {
	switch list := strings.Join(arguments, ", "); name {
	case "ARRAY_CONSTRUCT":
		return "json_array(" + list + ")"
	case "OBJECT_CONSTRUCT":
		return "json_merge_patch('{}', json_object(" + list + "))" // drops the NULL members
	case "OBJECT_CONSTRUCT_KEEP_NULL":
		return "json_object(" + list + ")"
	case "CONCAT":
		return "((" + strings.Join(arguments, ") || (") + "))"
	case "CONCAT_WS":
		return "CASE WHEN (" + strings.Join(arguments, ") IS NOT NULL AND (") + ") IS NOT NULL THEN concat_ws(" + list + ") END"
	case "CURRENT_TIMESTAMP":
		e.volatile = true
		return "now()"
	case "CURRENT_ACCOUNT":
		e.volatile = true
		return duckText(e.locator)
	case "CURRENT_REGION":
		return "'AWS_EU_NORTH_1'"
	case "CURRENT_VERSION":
		return duckText(Version)
	case "CURRENT_USER":
		return duckText(User)
	case "CURRENT_DATABASE":
		return "nullif(" + duckText(e.user.database) + ", '')"
	case "CURRENT_SCHEMA":
		return "(SELECT sf_name(schema_name, '') AS name FROM duckdb_schemas() WHERE name = " + duckText(e.user.schema) + ")"
	case "SYSTEM$WAIT":
		seconds, _ := strconv.Atoi(list)
		e.volatile, e.wait = true, time.Duration(seconds)*time.Second
		return "'waited " + strconv.Itoa(seconds) + " seconds'"
	}
	return e.fail(refuse(2140, "SQL compilation error:\nUnknown function %s", name))
}
