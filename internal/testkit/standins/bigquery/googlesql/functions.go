package googlesql

import (
	"slices"
	"strings"

	"github.com/parity/parity/warehouses"
)

// call reads a function and its arguments.
func (s *scope) call(c *cursor) expr {
	switch name := strings.ToUpper(c.next().Text); name {
	case "CAST":
		return within(c, s.conversion)
	case "SAFE_CAST":
		e := within(c, s.conversion)
		return build(e.Type, "TRY($1)", e)
	case "STRUCT":
		return structOf(within(c, commas(s.aliased)))
	case "ARRAY":
		inner := within(c, s.query)
		return build(arrayOf(inner.only()), "ARRAY($1)", raw(inner.sql))
	case "EXISTS":
		return build(boolean, "EXISTS($1)", raw(within(c, s.query).sql))
	case "CURRENT_TIMESTAMP":
		c.next()
		return instant(s.now)
	case "TIMESTAMP_TRUNC", "DATETIME_TRUNC":
		return within(c, s.truncation)
	case "TIMESTAMP_ADD", "TIMESTAMP_SUB", "DATETIME_ADD", "DATETIME_SUB", "DATE_ADD", "DATE_SUB":
		return within(c, func(c *cursor) expr { return s.shift(c, name) })
	case "APPROX_QUANTILES":
		return s.quantile(c)
	case "COUNT", "SUM", "MIN", "MAX", "STDDEV_SAMP", "ROW_NUMBER":
		return s.aggregate(c, name)
	default:
		if functions[name] == nil {
			refuse("Function not found: %s", name)
		}
		return functions[name](within(c, commas(s.expression)))
	}
}

func (s *scope) conversion(c *cursor) expr {
	e := s.expression(c)
	c.expect("AS")
	to := readType(c)
	if to.is(date, datetime, timestamp) {
		return e.cast(to).derived(e)
	}
	converted := e.cast(to)
	converted.pruning = pruning{}
	return converted
}

func (s *scope) aliased(c *cursor) expr {
	e := s.expression(c)
	e.alias = c.alias(e.alias)
	return e
}

func timeUnit(c *cursor) expr {
	unit := c.takeOne("MICROSECOND", "MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY")
	if unit == "" {
		c.unexpected()
	}
	return raw(unit)
}

func (s *scope) truncation(c *cursor) expr {
	e := s.expression(c)
	if !e.is(timestamp) {
		e = e.coerced(datetime).derived(e)
	}
	c.expect(",")
	return build(e.Type, "CAST(date_trunc('$2', $1) AS TIMESTAMP)", e, timeUnit(c)).derived(e)
}

func (s *scope) shift(c *cursor, function string) expr {
	typeName, direction, _ := strings.Cut(function, "_")
	e := s.expression(c).coerced(Type{Name: typeName})
	c.expect(", INTERVAL")
	return build(e.Type, "bq_dated(CAST($1 $2 INTERVAL ($3) $4 AS $5))",
		e, raw(map[string]string{"ADD": "+", "SUB": "-"}[direction]), s.expression(c).coerced(integer), timeUnit(c), raw(e.stored()))
}

func (s *scope) aggregate(c *cursor, name string) expr {
	var distinct bool
	argument := within(c, func(c *cursor) expr {
		if name == "ROW_NUMBER" || name == "COUNT" && c.take("*") {
			return raw(" ")
		}
		distinct = c.take("DISTINCT")
		return s.expression(c).typed()
	})
	over := " "
	if c.take("OVER") {
		over = " OVER (" + within(c, s.window) + ")"
	}
	apply := func(t Type, function string, e expr) expr {
		if distinct {
			e.sql = "DISTINCT " + e.comparable("DISTINCT").sql
		}
		return build(t, "($1($2)$3)", raw(function), e, raw(over))
	}
	switch {
	case name == "COUNT" || name == "ROW_NUMBER":
		return apply(integer, name, argument)
	case name == "MIN" && argument.is(float):
		return build(float, "CASE WHEN isnan($1) THEN $1 ELSE $2 END", apply(float, "MAX", argument), apply(float, name, argument))
	case name == "MIN" || name == "MAX":
		return apply(argument.Type, name, argument.comparable(name))
	case name == "SUM" && argument.is(integer):
		return build(integer, "CAST($1 AS BIGINT)", apply(integer, name, argument))
	case name == "SUM" && argument.isDecimal():
		return apply(argument.Type, name, argument).cast(text).cast(argument.Type)
	case name == "SUM":
		return apply(float, name, argument.coerced(float))
	}
	// DuckDB fails on what is not finite; BigQuery gives NaN.
	argument = argument.coerced(float)
	return build(float, "CASE WHEN $1 THEN 'NaN'::DOUBLE ELSE $2 END", apply(boolean, "bool_or", build(boolean, "NOT isfinite($1)", argument)),
		apply(float, name, build(float, "CASE WHEN isfinite($1) THEN $1 END", argument)))
}

// quantile reads APPROX_QUANTILES(value, n)[OFFSET(i)]. Being approximate, it is one rank too low.
func (s *scope) quantile(c *cursor) expr {
	arguments := within(c, commas(s.expression))
	offset := whole(c.next().Inside, func(c *cursor) expr {
		c.expect("OFFSET")
		return within(c, s.expression)
	})
	e := arguments[0].typed()
	return build(e.Type, "list_sort(list($1) FILTER ($1 IS NOT NULL))[if($2 = $3, count($1), greatest(1, (count($1) - 1) * $2 // $3))]", e, offset, arguments[1])
}

func (s *scope) window(c *cursor) (sql string) {
	s.hasWholeWindow = s.hasWholeWindow || !c.peek().Is("PARTITION")
	if c.take("PARTITION BY") {
		sql = "PARTITION BY " + listed(commas(s.expression)(c), func(_ int, e expr) string {
			if e.is(float) {
				refuse("Partitioning by expressions of type %s is not allowed", e.Type)
			}
			return e.comparable("PARTITION BY").sql
		})
	}
	for sql += s.orderBy(c, nil); len(c.tokens) > 0; {
		sql += " " + c.next().Text // the frame, which DuckDB spells alike
	}
	return sql
}

type function func(arguments []expr) expr

type signature struct {
	parameters []Type
	result     Type
	template   warehouses.Template
}

func takes(parameters ...Type) []Type { return parameters }

// overloads calls the first signature that the arguments coerce to.
func overloads(signatures ...signature) function {
	return func(arguments []expr) expr {
		for _, s := range signatures {
			if slices.EqualFunc(arguments, s.parameters, expr.coerces) {
				return build(s.result, s.template, mapped(arguments, func(i int, e expr) expr { return e.cast(s.parameters[i]) })...)
			}
		}
		refuse("No matching signature for a function with argument types: %s", listed(arguments, func(_ int, e expr) string { return e.String() }))
		return expr{}
	}
}

func only(parameters []Type, result Type, template warehouses.Template) function {
	return overloads(signature{parameters, result, template})
}

// counted checks the number of arguments; a most of zero is no bound.
func counted(least, most int, f function) function {
	return func(arguments []expr) expr {
		if len(arguments) < least || most > 0 && len(arguments) > most {
			refuse("No matching signature for a function with %d arguments", len(arguments))
		}
		return f(arguments)
	}
}

var functions = map[string]function{
	"IF":       counted(3, 3, func(a []expr) expr { return choice(a[:1], a[1:]) }),
	"IFNULL":   counted(2, 2, variadic("coalesce")),
	"COALESCE": counted(1, 0, variadic("coalesce")),
	"NULLIF":   counted(2, 2, variadic("nullif")),
	"GREATEST": counted(2, 2, extreme("greatest")),
	"LEAST":    counted(2, 2, extreme("least")),

	"MOD":    counted(2, 2, func(a []expr) expr { return arithmetic(a[0], "%", a[1]) }),
	"ABS":    exactOr("bq_abs", overloads(signature{takes(integer), integer, "abs($1)"}, signature{takes(float), float, "abs($1)"})),
	"FLOOR":  exactOr("bq_floor", only(takes(float), float, "floor($1)")),
	"ROUND":  exactOr("bq_round", overloads(signature{takes(float), float, "round($1)"}, signature{takes(float, integer), float, "round($1, $2::INT)"})),
	"LN":     only(takes(float), float, "ln(bq_positive($1))"),
	"POWER":  only(takes(float, float), float, "pow($1, $2)"),
	"IS_NAN": only(takes(float), boolean, "isnan($1)"),
	"IS_INF": only(takes(float), boolean, "isinf($1)"),

	"CONCAT":   counted(1, 0, concat),
	"LENGTH":   overloads(signature{takes(text), integer, "length($1)"}, signature{takes(binary), integer, "octet_length($1)"}),
	"LOWER":    only(takes(text), text, "lower($1)"),
	"UPPER":    only(takes(text), text, "upper($1)"),
	"TRIM":     only(takes(text, text), text, "trim($1, $2)"),
	"RTRIM":    only(takes(text, text), text, "rtrim($1, $2)"),
	"REPEAT":   only(takes(text, integer), text, "repeat($1, $2)"),
	"REPLACE":  only(takes(text, text, text), text, "replace($1, $2, $3)"),
	"SUBSTR":   overloads(signature{takes(text, integer), text, "substr($1, $2)"}, signature{takes(text, integer, integer), text, "substr($1, $2, $3)"}),
	"MD5":      overloads(signature{takes(text), binary, "unhex(md5($1))"}, signature{takes(binary), binary, "unhex(md5($1))"}),
	"SHA256":   only(takes(text), binary, "unhex(sha256($1))"),
	"TO_HEX":   only(takes(binary), text, "lower(hex($1))"),
	"FROM_HEX": only(takes(text), binary, "unhex($1)"),
	"FORMAT":   only(takes(text, float), text, "printf($1, $2)"),
	"COLLATE":  counted(2, 2, collate),

	"PARSE_JSON":      only(takes(text), document, "bq_parse_json($1, '')"),
	"TO_JSON_STRING":  counted(1, 1, func(a []expr) expr { return a[0].typed().asJSON(0) }),
	"ARRAY_TO_STRING": only(takes(arrayOf(text), text), text, "CASE WHEN $1 IS NOT NULL THEN coalesce(array_to_string($1, $2), '') END"),
	"GENERATE_ARRAY":  only(takes(integer, integer), arrayOf(integer), "generate_series($1, $2)"),
	"ARRAY_LENGTH":    counted(1, 1, func(a []expr) expr { return build(integer, "len($1)", a[0].coerced(arrayOf(a[0].element()))) }),

	"UNIX_MICROS":      only(takes(timestamp), integer, "epoch_us($1)"),
	"FORMAT_DATE":      only(takes(text, date), text, "bq_format_time($1, CAST(epoch_us($2) AS VARCHAR))"),
	"FORMAT_TIME":      only(takes(text, clock), text, "bq_format_time($1, CAST(epoch_us($2) AS VARCHAR))"),
	"FORMAT_DATETIME":  only(takes(text, datetime), text, "bq_format_time($1, CAST(epoch_us($2) AS VARCHAR))"),
	"FORMAT_TIMESTAMP": only(takes(text, timestamp, text), text, "bq_format_time($1, CAST(epoch_us(bq_wall_clock($2, $3)) AS VARCHAR))"),
	"DATETIME":         only(takes(timestamp, text), datetime, "bq_dated(bq_wall_clock($1, $2))"),
	"TIMESTAMP":        only(takes(datetime, text), timestamp, "bq_dated(make_timestamp(CAST(bq_in_zone(CAST(epoch_us($1) AS VARCHAR), $2) AS BIGINT)))"),
}

func (e expr) element() Type {
	if e.Element == nil {
		refuse("No matching signature: %s where an array is expected", e.Type)
	}
	return *e.Element
}

func variadic(name string) function {
	return func(arguments []expr) expr {
		arguments = unified(arguments...)
		return build(arguments[0].Type, "$1($2)", raw(name), raw(sqlOf(arguments)))
	}
}

// extreme gives NULL for any NULL, which DuckDB's functions skip.
func extreme(name string) function {
	return func(arguments []expr) expr {
		pair := unified(arguments...)
		return build(pair[0].Type, "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN $3($1, $2) END", pair[0], pair[1], raw(name))
	}
}

// exactOr uses a function in Go for decimals. Integers go the other way, and so may become floats.
func exactOr(exact string, otherwise function) function {
	return counted(1, 2, func(a []expr) expr {
		if !a[0].isDecimal() {
			return otherwise(a)
		}
		digits := append(a, number("0"))[1].coerced(integer)
		return build(text, "$3($1, $2)", a[0].cast(text), digits.cast(text), raw(exact)).cast(a[0].Type)
	})
}

func concat(parts []expr) expr {
	t := text
	if parts[0].is(binary) {
		t = binary
	}
	return joined(mapped(parts, func(_ int, e expr) expr { return e.coerced(t) }))
}

func collate(a []expr) expr {
	templates := map[string]warehouses.Template{"": "decode(encode($1))", "und:ci": "($1 COLLATE NOCASE)"}
	if a[1].literal == nil || templates[*a[1].literal] == "" {
		refuse("The second argument of COLLATE() must be a literal that names a collation, not %s", a[1].sql)
	}
	return build(text, templates[*a[1].literal], a[0].coerced(text))
}
