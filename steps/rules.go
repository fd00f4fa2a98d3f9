package steps

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/suggest"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

type ruleSetter = func(*value.Rules)

func always(set ruleSetter) func([]string) (ruleSetter, error) {
	return func([]string) (ruleSetter, error) { return set, nil }
}

var rules = []struct {
	example, meaning string
	pattern          *regexp.Regexp
	read             func(match []string) (ruleSetter, error)
}{
	{"within 0.01", "Numbers may differ by that much, by a share of the source's value (`within 0.1%`), or times by `within 2 seconds`. Needs a key.",
		rulePattern(`within (.+)`), readWithin},
	{"rounded to 2 decimals", "Numbers are rounded first, half away from zero.", rulePattern(`rounded to (\d\d?) decimals?(?: places?)?`),
		func(match []string) (ruleSetter, error) {
			decimals, err := strconv.ParseInt(match[1], 10, 32)
			return func(r *value.Rules) { r.Decimals = new(int32(decimals)) }, err
		}},
	{"to the millisecond", "Times are cut first: to the microsecond, millisecond, second, minute, hour or day (in UTC).",
		rulePattern(`to the (microsecond|millisecond|second|minute|hour|day)`), func(match []string) (ruleSetter, error) {
			return func(r *value.Rules) { r.Cut = timeUnits[strings.ToLower(match[1])] }, nil
		}},
	{"ignoring case", "Letter case does not count.", rulePattern(`ignoring case`), always(func(r *value.Rules) { r.IgnoreCase = true })},
	{"ignoring surrounding spaces", "Leading and trailing spaces do not count. Tabs and no-break spaces still do.",
		rulePattern(`ignoring surrounding spaces?`), always(func(r *value.Rules) { r.Trim = true })},
	{"ignoring order", "Arrays may hold their elements in any order.", rulePattern(`ignoring order`), always(func(r *value.Rules) { r.IgnoreOrder = true })},
	{"treating empty as null", "Empty text, bytes, arrays and objects equal NULL.", rulePattern(`treating empty as null`),
		always(func(r *value.Rules) { r.EmptyIsNull = true })},
	{"exactly", "Undoes the rules of a wider subject, or of the conventions.", rulePattern(`exactly`), always(func(r *value.Rules) { *r = value.Rules{} })},
	{"as JSON", "Text is compared as JSON. Text that is not JSON is compared as it is.", rulePattern(`as json`), always(func(r *value.Rules) { r.AsJSON = true })},
	{"with source times in Europe/Paris", "That side's times with no zone are in this zone, not UTC. A time that occurs twice is the later one.",
		rulePattern(`with (source|target) times? in "?([^\s"]+)"?`), readZone},
}

func rulePattern(syntax string) *regexp.Regexp { return regexp.MustCompile(`(?i)^` + syntax + `$`) }

func readWithin(match []string) (ruleSetter, error) {
	tolerance, err := ParseTolerance(match[1])
	switch {
	case err == nil && tolerance.Unit == assertions.Rows:
		return nil, fmt.Errorf("a value cannot be within %s", match[1])
	case tolerance.Unit == assertions.Seconds:
		return func(r *value.Rules) { r.WithinTime = &tolerance.Tolerance }, nil
	}
	return func(r *value.Rules) { r.Within = &tolerance.Tolerance }, err
}

func readZone(match []string) (ruleSetter, error) {
	zone, err := value.LoadZone(match[2])
	if err != nil {
		return nil, fmt.Errorf("there is no time zone %q; use a name such as Europe/Paris", match[2])
	}
	side := map[bool]value.Side{true: value.Target}[strings.EqualFold(match[1], "target")]
	return func(r *value.Rules) { r.Zones[side] = zone }, nil
}

var ruleSeparator = regexp.MustCompile(`(?i),? and |, `)

// ParseRules reads one rule, or several joined by commas or "and".
func ParseRules(text string) (func(*value.Rules), error) {
	var setters []ruleSetter
	for _, one := range ruleSeparator.Split(strings.Join(strings.Fields(text), " "), -1) {
		set, err := parseRule(one)
		if err != nil {
			return nil, err
		}
		setters = append(setters, set)
	}
	return func(r *value.Rules) {
		for _, set := range setters {
			set(r)
		}
	}, nil
}

func parseRule(text string) (ruleSetter, error) {
	var examples []string
	for _, rule := range rules {
		if match := rule.pattern.FindStringSubmatch(text); match != nil {
			return rule.read(match)
		}
		examples = append(examples, rule.example)
	}
	return nil, fmt.Errorf("there is no rule %.80q%s", text, suggest.Hint(text, examples))
}

var everyKind = regexp.MustCompile(`(?i)^every (.+?)(?: column)?$`)

func readRules(s *sentence) {
	rows, lines := s.table(2, "column", "rule")
	for i, row := range rows {
		rule := assertions.Rule{Columns: assertions.Columns{Line: lines[i]}, Text: row[1], Precedence: s.precedence(), Apply: must[ruleSetter](s)(ParseRules(row[1]))}
		var kinds []warehouses.Kind
		switch match := everyKind.FindStringSubmatch(row[0]); {
		case row[0] == "*" || strings.EqualFold(row[0], "every column"):
		case match == nil:
			rule.List = row[0]
		case strings.EqualFold(match[1], "number"):
			kinds = []warehouses.Kind{warehouses.Integer, warehouses.Decimal, warehouses.Float}
		case strings.EqualFold(match[1], "array"):
			kinds = []warehouses.Kind{warehouses.Array}
		default:
			kinds = []warehouses.Kind{s.typeNamed(match[1]).Kind}
		}
		if kinds == nil {
			s.comparison().Rules = append(s.comparison().Rules, rule)
		}
		for _, kind := range kinds {
			rule.Kind = &kind
			s.comparison().Rules = append(s.comparison().Rules, rule)
		}
	}
}

var kindNames = []string{"integer", "decimal", "float", "text", "boolean", "date", "time", "timestamp", "timestamptz", "binary", "json", "text[]"}

func (s *sentence) typeNamed(name string) warehouses.Type {
	t, err := warehouses.ParseType(name, nil)
	if err != nil || t.Contains(func(t warehouses.Type) bool { return t.Kind <= warehouses.Null }) {
		s.fail(fmt.Errorf("there is no type %.80q%s", name, suggest.Hint(name, kindNames)))
	}
	return t
}
