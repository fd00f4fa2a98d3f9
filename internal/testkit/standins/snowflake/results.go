package snowflake

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// column is an entry of an answer's rowtype.
type column struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Precision int      `json:"precision"`
	Scale     int      `json:"scale"`
	Length    int      `json:"length"`
	Nullable  bool     `json:"nullable"`
	Fields    []column `json:"fields,omitempty"`
}

// row holds cells as Snowflake's JSON answers spell them, but with floats in full.
type row = []*string

type chunk struct {
	rows    []row
	gzipped []byte
}

type result struct {
	members object // of the answer
	columns []column
	asJSON  bool
	chunks  []chunk
}

var duckTypes = map[string]warehouses.Type{
	"hugeint": {Kind: warehouses.Integer}, "ubigint": {Kind: warehouses.Integer},
	"timestamp_s": {Kind: warehouses.Timestamp}, "timestamp_ms": {Kind: warehouses.Timestamp, Scale: 3},
	"timestamp_ns": {Kind: warehouses.Timestamp, Scale: 9}, "timestamptz_ns": {Kind: warehouses.TimestampTZ, Scale: 9},
	"time_ns": {Kind: warehouses.Time, Scale: 9},
}

// announce gives the Snowflake type that stands for a DuckDB type, and the SQL that makes a cell of a value.
func (b Behaviour) announce(t warehouses.Type) (column, warehouses.Template) {
	part := func(name string, t *warehouses.Type) column {
		inner, _ := b.announce(*t)
		inner.Name = name
		return inner
	}
	switch t.Kind {
	case warehouses.Boolean:
		return column{Type: "boolean"}, "CAST($1 AS INTEGER)"
	case warehouses.Integer, warehouses.Decimal:
		return column{Type: "fixed", Precision: cmp.Or(t.Precision, 38), Scale: t.Scale}, "$1"
	case warehouses.Float:
		return column{Type: "real"}, "CAST($1 AS DOUBLE)"
	case warehouses.Binary:
		return column{Type: "binary", Length: 8 << 20}, "hex($1)"
	case warehouses.Date:
		return column{Type: "date"}, "$1 - DATE '1970-01-01'"
	case warehouses.Time, warehouses.Timestamp, warehouses.TimestampTZ:
		return b.announceTime(t)
	case warehouses.JSON:
		return column{Type: "variant"}, jsonCell
	case warehouses.Array:
		return column{Type: "array", Fields: []column{part("", t.Element)}}, jsonCell
	case warehouses.Map:
		return column{Type: "map", Fields: []column{part("", t.Key), part("", t.Element)}}, jsonCell
	case warehouses.Struct:
		announced := column{Type: "object"}
		for _, field := range t.Fields {
			announced.Fields = append(announced.Fields, part(field.Name, &field.Type))
		}
		return announced, jsonCell
	default:
		return column{Type: "text", Length: 16 << 20}, "$1"
	}
}

const jsonCell = "sf_json(CAST(to_json($1) AS VARCHAR), 'JSON')"

func (b Behaviour) announceTime(t warehouses.Type) (column, warehouses.Template) {
	seconds := "CAST(epoch_us($1) AS DECIMAL(28)) * 0.000001"
	if t.Scale > 6 {
		seconds = "CAST(epoch_ns($1) AS DECIMAL(28)) * 0.000000001"
	}
	announced := column{Type: "timestamp_ntz", Scale: t.Scale}
	if b.FullScale {
		announced.Scale = 9
	}
	cell := fmt.Sprintf("CAST(CAST(%s AS DECIMAL(38, %d)) AS VARCHAR)", seconds, announced.Scale)
	switch {
	case t.Kind == warehouses.Time:
		announced.Type = "time"
	case t.Kind == warehouses.TimestampTZ && b.LocalZone:
		announced.Type = "timestamp_ltz"
	case t.Kind == warehouses.TimestampTZ:
		announced.Type, cell = "timestamp_tz", cell+fmt.Sprintf(" || ' %d'", zone)
	}
	return announced, warehouses.Template(cell)
}

// zone is the offset that every TIMESTAMP_TZ claims: +05:30 in minutes, plus 1440.
const zone = 1770

// collect runs DuckDB's SQL and encodes the answer.
func (e *execution) collect(query string, asJSON bool, rename func(string) string) (*result, error) {
	described, err := e.texts("DESCRIBE " + query)
	if err != nil {
		return nil, err
	}
	behaviour, r := e.behaves(), &result{asJSON: asJSON}
	var cells, aliases []string
	for i, entry := range described {
		parsed, _ := warehouses.ParseType(*entry[1], duckTypes) // the rest is text
		announced, cell := behaviour.announce(parsed)
		if isGeography(*entry[1]) {
			announced, cell = e.user.announceGeography()
		}
		announced.Name, announced.Nullable = rename(*entry[0]), *entry[2] != "NO"
		r.columns, aliases = append(r.columns, announced), append(aliases, "c"+strconv.Itoa(i))
		cells = append(cells, "CAST("+cell.Of(aliases[i])+" AS VARCHAR)")
	}
	var rows []row
	if !e.describeOnly {
		if rows, err = e.texts(fmt.Sprintf("SELECT %s FROM (%s) t(%s)", strings.Join(cells, ", "), query, strings.Join(aliases, ", "))); err != nil {
			return nil, err
		}
	}
	if limit, _ := strconv.Atoi(e.user.parameters["ROWS_PER_RESULTSET"]); limit > 0 {
		rows = rows[:min(limit, len(rows))]
	}
	r.divide(rows, cmp.Or(behaviour.ChunkRows, 2000))
	return r, nil
}

func (r *result) divide(rows []row, chunkRows int) {
	first := rows[:min(len(rows), chunkRows/10)]
	r.members = object{"rowtype": r.columns, "total": len(rows), "statementTypeId": 4096, "queryResultFormat": "arrow"}
	if r.asJSON {
		r.members["queryResultFormat"], r.members["rowset"] = "json", json.RawMessage("["+string(r.encode(first))+"]")
	} else if len(first) > 0 {
		r.members["rowsetbase64"] = base64.StdEncoding.EncodeToString(r.encode(first))
	}
	for part := range slices.Chunk(rows[len(first):], chunkRows) {
		var gzipped bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&gzipped, gzip.BestSpeed) // a valid level, and writes to memory
		_, _ = writer.Write(r.encode(part))
		_ = writer.Close()
		r.chunks = append(r.chunks, chunk{part, gzipped.Bytes()})
	}
}

// encode writes an Arrow stream, or JSON arrays with no brackets around them all.
func (r *result) encode(rows []row) []byte {
	if !r.asJSON {
		return encodeArrow(r.columns, rows)
	}
	lines := make([][]byte, len(rows))
	for i, cells := range rows {
		cells = slices.Clone(cells)
		for c, cell := range cells {
			switch kind := r.columns[c].Type; {
			case cell != nil && kind == "real":
				cells[c] = new(shorten(*cell, "DOUBLE", 10))
			case cell != nil && kind == "fixed":
				cells[c] = new(withLeadingZero(*cell))
			}
		}
		lines[i], _ = json.Marshal(cells)
	}
	return bytes.Join(lines, []byte(",\n"))
}
