package googlesql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
)

var lexer = duckstand.NewLexer(`(?:--|#)[^\n]*`,
	`[rRbB]?(?:'''(?:[^\\]|\\.)*?'''|"""(?:[^\\]|\\.)*?"""|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")`, "`(?:[^`\\\\\\n]|\\\\.)+`")

var reserved = strings.Fields(`ALL AND ANY ARRAY AS ASC ASSERT_ROWS_MODIFIED AT BETWEEN BY CASE CAST COLLATE CONTAINS CREATE
	CROSS CUBE CURRENT DEFAULT DEFINE DESC DISTINCT ELSE END ENUM ESCAPE EXCEPT EXCLUDE EXISTS EXTRACT FALSE FETCH FOLLOWING FOR
	FROM FULL GRAPH_TABLE GROUP GROUPING GROUPS HASH HAVING IF IGNORE IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE
	LIMIT LOOKUP MERGE NATURAL NEW NO NOT NULL NULLS OF ON OR ORDER OUTER OVER PARTITION PRECEDING PROTO QUALIFY RANGE RECURSIVE
	RESPECT RIGHT ROLLUP ROWS SELECT SET SOME STRUCT TABLESAMPLE THEN TO TREAT TRUE UNBOUNDED UNION UNNEST USING WHEN WHERE
	WINDOW WITH WITHIN`)

// Error is a refusal, with the reason that BigQuery's API gives for its like.
type Error struct{ Reason, Message string }

func (e *Error) Error() string { return e.Message }

// refuse ends a translation; [Database.Prepare] recovers.
func refuse[Detail any](format string, detail Detail) {
	panic(&Error{"invalidQuery", fmt.Sprintf(format, detail)})
}

// cursor reads the tokens of one level of brackets.
type cursor struct{ tokens []duckstand.Token }

func (c *cursor) peek() duckstand.Token {
	if len(c.tokens) == 0 {
		return duckstand.Token{Kind: duckstand.Symbol}
	}
	return c.tokens[0]
}

func (c *cursor) next() duckstand.Token {
	if len(c.tokens) == 0 {
		c.unexpected()
	}
	token := c.tokens[0]
	c.tokens = c.tokens[1:]
	return token
}

func (c *cursor) unexpected() {
	if len(c.tokens) == 0 {
		refuse("Syntax error: Unexpected %s", "end of input")
	}
	refuse("Syntax error: Unexpected %.40q", c.peek().Text)
}

func (c *cursor) take(words string) (found bool) {
	c.tokens, found = duckstand.Cut(c.tokens, words)
	return found
}

// takeOne takes the first of the choices that comes next, or returns "".
func (c *cursor) takeOne(choices ...string) string {
	if at := slices.IndexFunc(choices, c.take); at >= 0 {
		return choices[at]
	}
	return ""
}

func (c *cursor) expect(words string) {
	if !c.take(words) {
		c.unexpected()
	}
}

func (c *cursor) end() {
	if len(c.tokens) > 0 {
		c.unexpected()
	}
}

// within reads all of the parentheses that come next.
func within[Result any](c *cursor, read func(*cursor) Result) Result {
	if !c.peek().Is("(") {
		c.unexpected()
	}
	return whole(c.next().Inside, read)
}

func whole[Result any](tokens []duckstand.Token, read func(*cursor) Result) Result {
	c := &cursor{tokens}
	result := read(c)
	c.end()
	return result
}

// commas makes a reader of one item into a reader of a list.
func commas[Item any](read func(*cursor) Item) func(*cursor) []Item {
	return func(c *cursor) (items []Item) {
		for more := len(c.tokens) > 0; more; more = c.take(",") {
			items = append(items, read(c))
		}
		return items
	}
}

func (c *cursor) atName() bool {
	token := c.peek()
	return token.Kind == duckstand.Name || token.Kind == duckstand.Word && !slices.Contains(reserved, strings.ToUpper(token.Text))
}

func (c *cursor) name() string {
	if !c.atName() {
		c.unexpected()
	}
	return unquote(c.next())
}

func (c *cursor) alias(implicit string) string {
	if c.take("AS") || c.atName() {
		return c.name()
	}
	return implicit
}

func (c *cursor) text() string {
	if c.peek().Kind != duckstand.Text {
		c.unexpected()
	}
	return unquote(c.next())
}

func (c *cursor) integer() int64 {
	n, err := strconv.ParseInt(c.peek().Text, 10, 64)
	if err != nil {
		c.unexpected()
	}
	c.next()
	return n
}

var escape = regexp.MustCompile(`(?s)\\(?:x..|u.{4}|U.{8}|[0-7]{3}|.)`)

func unquote(token duckstand.Token) string {
	if token.Kind == duckstand.Word {
		return token.Text
	}
	quoted := strings.TrimLeft(token.Text, "rRbB")
	prefix, marks := strings.ToLower(strings.TrimSuffix(token.Text, quoted)), 1
	if strings.HasPrefix(quoted, strings.Repeat(quoted[:1], 3)) {
		marks = 3
	}
	body := quoted[marks : len(quoted)-marks]
	if prefix == "r" {
		return body
	}
	return escape.ReplaceAllStringFunc(body, func(sequence string) string {
		if strings.Contains("'\"`?", sequence[1:]) {
			return sequence[1:]
		}
		c, _, _, err := strconv.UnquoteChar(sequence, 0)
		if err != nil {
			refuse("Syntax error: Illegal escape sequence: %s", sequence)
		}
		if prefix == "b" {
			return string([]byte{byte(c)})
		}
		return string(c)
	})
}

func mapped[From, To any](items []From, convert func(int, From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(i, item)
	}
	return converted
}

func listed[Item any](items []Item, write func(int, Item) string) string {
	return strings.Join(mapped(items, write), ", ")
}
