package bigquery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/parity/parity/internal/testkit/standins/bigquery/googlesql"
)

// mostEvaluatedRows bounds a table, since ZetaSQL's evaluator is written to be right and is slow.
const mostEvaluatedRows = 1000

// ZetaSQL holds the stand-in against Google's own implementation of GoogleSQL.
type ZetaSQL struct {
	// Analyzed counts the queries that both accepted, and Evaluated those whose rows were compared too.
	Analyzed, Evaluated atomic.Int64

	server *Server
	url    string
}

// CheckAgainstZetaSQL fails the test whenever the stand-in accepts a query that the server of
// testservers/zetasql.sh refuses, or answers it with other rows. Tables must have scalar columns, and no history may be read.
func (s *Server) CheckAgainstZetaSQL(url string) *ZetaSQL {
	z := &ZetaSQL{server: s, url: url}
	s.zetaSQL.Store(z)
	return z
}

type zetaTable struct {
	Name  string `json:"name"`
	Query string `json:"query"`
}

func (z *ZetaSQL) analyze(sql string) {
	if z == nil {
		return
	}
	z.Analyzed.Add(1)
	tables, _, err := z.tablesOf(sql, 0)
	if err == nil {
		_, err = z.post("/analyze", sql, tables)
	}
	if err != nil {
		z.server.t.Errorf("ZetaSQL: %v\nin %.2000s", err, sql)
	}
}

// unrepeatable finds a query that may rightly give other rows on each run.
var unrepeatable = regexp.MustCompile(`\b(LIMIT|CURRENT_TIMESTAMP|APPROX_QUANTILES)\b`)

func (z *ZetaSQL) evaluate(sql string, columns []googlesql.Column, rows [][]*string) {
	if z == nil || unrepeatable.MatchString(sql) {
		return
	}
	tables, whole, err := z.tablesOf(sql, mostEvaluatedRows)
	if err == nil && !whole {
		return
	}
	z.Evaluated.Add(1)
	var theirs []string
	if err == nil {
		theirs, err = z.post("/evaluate", "SELECT TO_JSON_STRING(parity_row) FROM ("+sql+"\n) AS parity_row", tables)
	}
	if err != nil {
		z.server.t.Errorf("ZetaSQL: %v\nin %.2000s", err, sql)
		return
	}
	var want, got []string
	for _, row := range theirs {
		want = append(want, lineOf(columns, cellsOf(columns, row)))
	}
	for _, row := range rows {
		got = append(got, lineOf(columns, row))
	}
	slices.Sort(want)
	slices.Sort(got)
	if difference := cmp.Diff(want, got); difference != "" {
		z.server.t.Errorf("-ZetaSQL +stand-in:\n%.3000s\nin %.2000s", difference, sql)
	}
}

// cellsOf spells a row from TO_JSON_STRING as the REST API does.
func cellsOf(columns []googlesql.Column, row string) (cells []*string) {
	for _, member := range gjson.Parse(row).ForEach {
		text := member.Raw
		switch typeName := columns[len(cells)].Type.Name; {
		case typeName == "TIMESTAMP" && member.Type == gjson.String:
			at, _ := time.Parse(time.RFC3339Nano, member.Str)
			text = strconv.FormatInt(at.UnixMicro(), 10)
		case typeName != "JSON" && member.Type == gjson.String:
			text = member.Str
		}
		if member.Type == gjson.Null {
			cells = append(cells, nil)
		} else {
			cells = append(cells, &text)
		}
	}
	return cells
}

// lineOf rounds floats, whose sums depend on their order.
func lineOf(columns []googlesql.Column, row []*string) string {
	texts := make([]string, len(row))
	for i, cell := range row {
		switch {
		case cell == nil, columns[i].Type.Name == "JSON" && *cell == "null":
			texts[i] = "NULL"
		case columns[i].Type.Name == "FLOAT64":
			float, _ := strconv.ParseFloat(*cell, 64)
			texts[i] = strconv.FormatFloat(float, 'g', 10, 64)
		default:
			texts[i] = strconv.Quote(*cell)
		}
	}
	return strings.Join(texts, " ")
}

// tablesOf copies the tables that a query names. One of more than so many rows is left empty, and whole is then false.
func (z *ZetaSQL) tablesOf(sql string, mostRows int64) (tables []zetaTable, whole bool, err error) {
	tables, whole = []zetaTable{}, true
	for name, table := range z.server.database.Tables() {
		if !regexp.MustCompile(`\b` + regexp.QuoteMeta(name.Table) + `\b`).MatchString(sql) {
			continue
		}
		var rows [][]*string
		if count, _ := table.Size(); count > mostRows {
			whole = false
		} else if rows, err = z.server.rowsOf(name); err != nil {
			return nil, false, err
		}
		tables = append(tables, zetaTable{name.Table, queryOf(table.Columns, rows)})
	}
	return tables, whole, nil
}

func (s *Server) rowsOf(name googlesql.Name) ([][]*string, error) {
	statement, err := s.database.Prepare("SELECT * FROM `"+name.Table+"`", name.Dataset)
	if err != nil {
		return nil, err
	}
	return statement.Run(context.Background())
}

// cellReaders read the REST API's cells that CAST cannot.
var cellReaders = map[string]string{"BYTES": "FROM_BASE64(%s)", "TIMESTAMP": "TIMESTAMP_MICROS(CAST(%s AS INT64))", "JSON": "PARSE_JSON(%s)"}

// queryOf writes rows as a query that has only one constant, which is quick to analyze.
func queryOf(columns []googlesql.Column, rows [][]*string) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		cell := fmt.Sprintf("JSON_VALUE(parity_row, '$[%d]')", i)
		items[i] = "CAST(" + cell + " AS " + column.Type.Name + ")"
		if reader, special := cellReaders[column.Type.Name]; special {
			items[i] = fmt.Sprintf(reader, cell)
		}
		items[i] += " AS `" + column.Name + "`"
	}
	encoded, _ := json.Marshal(append([][]*string{}, rows...)) // texts always encode
	return "SELECT " + strings.Join(items, ", ") + " FROM UNNEST(JSON_QUERY_ARRAY(" + strconv.QuoteToASCII(string(encoded)) + ")) AS parity_row"
}

var datasetPrefix = regexp.MustCompile("`" + Project + "`\\.`\\w+`\\.")

func (z *ZetaSQL) post(path, sql string, tables []zetaTable) (rows []string, err error) {
	// This build has no COLLATE, which Parity asks only for the empty collation, and evaluates no table within a dataset.
	sql = datasetPrefix.ReplaceAllString(strings.ReplaceAll(sql, "COLLATE(", "CONCAT("), "")
	request, _ := json.Marshal(struct {
		SQL    string      `json:"sql"`
		Tables []zetaTable `json:"tables"`
	}{sql, tables})
	response, err := http.Post(z.url+path, "application/json", bytes.NewReader(request))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(string(body))
	}
	err = json.Unmarshal(body, &rows)
	return rows, err
}
