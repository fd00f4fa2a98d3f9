package googlesql

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
)

func (s *scope) expression(c *cursor) expr { return s.chain(c, logical, s.conjunction, "OR") }

func (s *scope) conjunction(c *cursor) expr { return s.chain(c, logical, s.negation, "AND") }

func (s *scope) sum(c *cursor) expr { return s.chain(c, arithmetic, s.product, "+", "-") }

func (s *scope) product(c *cursor) expr { return s.chain(c, arithmetic, s.signed, "*", "/", "||") }

func (s *scope) condition(c *cursor) string { return s.expression(c).coerced(boolean).sql }

// where reads a condition, and lets it prune the tables that it tests.
func (s *scope) where(c *cursor) string {
	e := s.expression(c)
	for read, filter := range e.filters {
		read.filters = append(read.filters, filter)
	}
	return e.coerced(boolean).sql
}

func (s *scope) chain(c *cursor, combine func(expr, string, expr) expr, operand func(*cursor) expr, operators ...string) expr {
	e := operand(c)
	for operator := c.takeOne(operators...); operator != ""; operator = c.takeOne(operators...) {
		e = combine(e, operator, operand(c))
	}
	return e
}

func logical(left expr, operator string, right expr) expr {
	e := build(boolean, "($1 $2 $3)", left.coerced(boolean), raw(operator), right.coerced(boolean))
	e.filters = joinFilters(left.filters, operator, right.filters)
	return e
}

func (s *scope) negation(c *cursor) expr {
	if c.take("NOT") {
		return build(boolean, "(NOT $1)", s.negation(c).coerced(boolean))
	}
	left := s.sum(c)
	if operator := c.takeOne("=", "<>", "!=", "<=", ">=", "<", ">", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"); operator != "" {
		right := s.sum(c)
		e := compare(left, operator, right)
		if columnReference.MatchString(left.sql) && columnReference.MatchString(right.sql) {
			return e
		}
		return e.testing(left).testing(right)
	}
	if test := c.takeOne("IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE"); test != "" {
		return build(boolean, "($1 $2)", left, raw(test)).testing(left)
	}
	operator := c.takeOne("IN", "BETWEEN", "LIKE", "NOT IN", "NOT BETWEEN", "NOT LIKE")
	switch positive, negated := strings.CutPrefix(operator, "NOT "); {
	case operator == "":
		return left
	case negated:
		return build(boolean, "(NOT $1)", s.membership(c, left, positive))
	default:
		return s.membership(c, left, positive).testing(left)
	}
}

func (s *scope) membership(c *cursor, left expr, operator string) expr {
	switch {
	case operator == "LIKE":
		return build(boolean, `($1 LIKE $2 ESCAPE '\')`, left.coerced(text), s.sum(c).coerced(text))
	case operator == "BETWEEN":
		low := compare(left, ">=", s.sum(c))
		c.expect("AND")
		return logical(low, "AND", compare(left, "<=", s.sum(c)))
	case holdsQuery(c.peek()):
		inner := within(c, s.query)
		return build(boolean, "($1 IN ($2))", left.coerced(inner.only()), raw(inner.sql))
	}
	values := unified(append([]expr{left}, within(c, commas(s.expression))...)...)
	return build(boolean, "($1 IN ($2))", values[0].comparable("Operator IN"), raw(sqlOf(values[1:])))
}

// compare makes NaN unequal to everything, and neither less nor greater.
func compare(left expr, operator string, right expr) expr {
	pair := unified(left, right)
	template := warehouses.Template("($1 $3 $2)")
	switch {
	case !pair[0].comparable("Operator " + operator).is(float), strings.HasPrefix(operator, "IS"):
	case operator == "<>" || operator == "!=":
		template = "($1 <> $2 OR isnan($1) AND isnan($2))"
	case right.literal != nil:
		template = "($1 $3 $2 AND NOT isnan($1))"
	default:
		template = "($1 $3 $2 AND NOT (isnan($1) OR isnan($2)))"
	}
	return build(boolean, template, pair[0], pair[1], raw(operator))
}

func arithmetic(left expr, operator string, right expr) expr {
	pair := unified(left, right)
	switch t := pair[0].Type; {
	case operator == "||":
		return concat(pair)
	case t.isDecimal():
		return build(text, "$3($1, $2)", pair[0].cast(text), pair[1].cast(text), raw(decimalOperators[operator])).cast(t)
	case t.is(integer, float) && operator == "/":
		return build(float, "($1 / bq_divisor($2))", pair[0].cast(float), pair[1].cast(float))
	case t.is(integer) && operator == "%":
		return build(t, "($1 % bq_divisor($2))", pair...)
	case !t.is(integer, float) || operator == "%":
		refuse("No matching signature for operator %s", operator+" for argument type "+t.String())
	}
	return build(pair[0].Type, "($1 $3 $2)", pair[0], pair[1], raw(operator))
}

func (s *scope) signed(c *cursor) expr {
	if !c.take("-") {
		return s.path(c)
	}
	if c.peek().Kind == duckstand.Number {
		return number("-" + c.next().Text)
	}
	return arithmetic(number("-1"), "*", s.signed(c))
}

func number(digits string) expr {
	e := expr{sql: "CAST('" + digits + "' AS DOUBLE)", Type: float, literal: &digits}
	if !strings.ContainsAny(digits, ".eE") {
		if _, err := strconv.ParseInt(digits, 10, 64); err != nil {
			refuse("Invalid integer literal: %s", digits)
		}
		e.sql, e.Type = "CAST("+digits+" AS BIGINT)", integer
	}
	return e
}

func (s *scope) path(c *cursor) expr {
	e := s.primary(c)
	for c.take(".") {
		name := unquote(c.next())
		at := slices.IndexFunc(e.Fields, func(field Column) bool { return strings.EqualFold(field.Name, name) })
		switch {
		case at < 0:
			refuse("Cannot access field %s", name+" on a value with type "+e.String())
		case e.members != nil:
			e = e.members[at]
		default:
			e = e.field(at)
		}
	}
	return e
}

func holdsQuery(group duckstand.Token) bool {
	return len(group.Inside) > 0 && (group.Inside[0].Is("SELECT") || group.Inside[0].Is("WITH"))
}

func (s *scope) primary(c *cursor) expr {
	switch token := c.peek(); {
	case token.Kind == duckstand.Number:
		return number(c.next().Text)
	case token.Kind == duckstand.Text && strings.EqualFold(token.Text[:1], "b"):
		return build(binary, "unhex($1)", textConstant(hex.EncodeToString([]byte(c.text()))))
	case token.Kind == duckstand.Text:
		return textConstant(c.text())
	case token.Is("(") && holdsQuery(token):
		inner := within(c, s.query)
		return build(inner.only(), "($1)", raw(inner.sql))
	case token.Is("("):
		return within(c, s.expression)
	case token.Is("["):
		return s.array(c, nil)
	case c.take("NULL"):
		return raw("NULL")
	case token.Is("TRUE"), token.Is("FALSE"):
		return expr{sql: c.next().Text, Type: boolean}
	case c.take("CASE"):
		return s.cases(c)
	case c.take("ARRAY <"):
		element := readType(c)
		c.expect(">")
		return s.array(c, &element)
	case token.Kind != duckstand.Word || len(c.tokens) < 2:
	case c.tokens[1].Kind == duckstand.Text:
		t := readType(c)
		if t.is(document) {
			return functions["PARSE_JSON"]([]expr{textConstant(c.text())})
		}
		return textConstant(c.text()).cast(t)
	case c.take("SAFE ."):
		e := s.call(c)
		return build(e.Type, "TRY($1)", e)
	case c.tokens[1].Is("("):
		return s.call(c)
	}
	return s.resolve(c.name())
}

func (s *scope) array(c *cursor, element *Type) expr {
	items := whole(c.next().Inside, commas(s.expression))
	switch {
	case element != nil:
		items = mapped(items, func(_ int, item expr) expr { return item.coerced(*element) })
	case len(items) == 0:
		return expr{sql: "[]", Type: arrayOf(integer)}
	default:
		items = unified(items...)
		element = &items[0].Type
	}
	return expr{sql: "CAST([" + sqlOf(items) + "] AS " + element.stored() + "[])", Type: arrayOf(*element)}
}

func (s *scope) cases(c *cursor) expr {
	var subject *expr
	if !c.peek().Is("WHEN") {
		subject = new(s.expression(c))
	}
	var conditions, results []expr
	for c.take("WHEN") {
		condition := s.expression(c)
		if subject != nil {
			condition = compare(*subject, "=", condition)
		}
		c.expect("THEN")
		conditions, results = append(conditions, condition), append(results, s.expression(c))
	}
	otherwise := raw("NULL")
	if c.take("ELSE") {
		otherwise = s.expression(c)
	}
	c.expect("END")
	return choice(conditions, append(results, otherwise))
}

// choice has one result more than conditions.
func choice(conditions, results []expr) expr {
	results = unified(results...)
	branches := mapped(conditions, func(i int, condition expr) string {
		return "WHEN " + condition.coerced(boolean).sql + " THEN " + results[i].sql
	})
	return build(results[0].Type, "CASE $1 ELSE $2 END", raw(strings.Join(branches, " ")), results[len(conditions)])
}
