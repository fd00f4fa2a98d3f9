package streamed

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/selectonly"
)

// habits are the ways in which databases differ that a plain SELECT depends on.
// They are asked, since a wrong guess could pass: MySQL reads "total" as a text, not a column.
type habits struct {
	quote       string // of names
	backslashes bool   // a backslash escapes within a text
	schema      string // the default one, if the database tells
	// wholeFloats says that a FLOAT arrives with all its digits, where MySQL sends six.
	wholeFloats bool
}

// oneRowTables are what databases make a query of constants select from: none, Oracle's, Db2's, Firebird's and HANA's.
var oneRowTables = []string{"", " FROM DUAL", " FROM SYSIBM.SYSDUMMY1", " FROM RDB$DATABASE", " FROM DUMMY"}

// asker runs queries that the database may refuse. It keeps the first error that was no refusal.
type asker struct {
	session selectonly.Session
	err     error
}

// ask gives a query's one value, or "" if the database refuses the query.
func (a *asker) ask(ctx context.Context, query string) string {
	if a.err != nil {
		return ""
	}
	rows, err := a.session.Texts(ctx, query)
	if selectonly.MayPass(ctx, err) {
		a.err = err
	}
	if len(rows) != 1 {
		return ""
	}
	return rows[0][0]
}

// quoting finds the quote that makes a name, and what constants are selected from.
func (a *asker) quoting(ctx context.Context) (quote, oneRow string) {
	for _, oneRow := range oneRowTables {
		for _, quote := range []string{`"`, "`"} {
			name := quote + "a b" + quote
			if a.ask(ctx, "SELECT "+name+" FROM (SELECT 'found' AS "+name+oneRow+") parity_asked") == "found" {
				return quote, oneRow
			}
		}
	}
	return "", ""
}

func askHabits(ctx context.Context, session selectonly.Session) (habits, error) {
	a := asker{session: session}
	quote, oneRow := a.quoting(ctx)
	if quote == "" && a.err == nil {
		return habits{}, errors.New(`the database takes neither "double quotes" nor backticks around a name in a SELECT of constants`)
	}
	h := habits{quote: quote, backslashes: a.ask(ctx, `SELECT '\\'`+oneRow) == `\`}
	const eightDigits = 16777215
	float, _ := strconv.ParseFloat(a.ask(ctx, "SELECT CAST("+strconv.Itoa(eightDigits)+" AS FLOAT)"+oneRow), 64)
	h.wholeFloats = float == eightDigits
	for _, function := range []string{"CURRENT_SCHEMA", "DATABASE()", "SCHEMA_NAME()"} {
		if h.schema == "" {
			h.schema = a.ask(ctx, "SELECT "+function+oneRow)
		}
	}
	return h, a.err
}

func (h habits) dialect() *warehouses.Dialect {
	d := selectonly.Dialect(scheme)
	d.Name = warehouses.QuoteWith(h.quote)
	d.Syntax = warehouses.Syntax{Backticks: true, Backslashes: h.backslashes}
	if h.quote == "`" {
		d.Syntax.QuotedText, d.Syntax.SpacedDashes = true, true
		d.Syntax.LineComments, d.Syntax.Forbidden = []string{"#"}, []string{"/*!", "/*M!"}
	}
	if h.backslashes {
		standard := d.Text
		d.Text = func(text string) string { return standard(strings.ReplaceAll(text, `\`, `\\`)) }
	}
	return d
}
