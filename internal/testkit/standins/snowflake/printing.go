package snowflake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/parity/parity/internal/testkit/standins/duckstand"
	"github.com/parity/parity/warehouses"
)

// macros keep the SQL short, since DuckDB parses slowly. sf_wall_clock has a form
// for each type, so that DuckDB converts none to a narrower one.
const macros = `CREATE MACRO sf_to_varchar(x) AS sf_text(x::VARCHAR, typeof(x));
CREATE MACRO sf_to_json(x) AS sf_json(x::VARCHAR, typeof(x));
CREATE MACRO sf_to_variant(x) AS CASE typeof(x) WHEN 'JSON' THEN x::VARCHAR::JSON
	WHEN '` + geographyType + `' THEN error('invalid type GEOGRAPHY for TO_VARIANT') ELSE to_json(x) END;
CREATE MACRO sf_ln(x) AS if(x <= 0, error('Invalid floating point operation: log(0)'), ln(x));
CREATE MACRO sf_to_15_digits(x) AS sf_shorten(x::VARCHAR, typeof(x));
CREATE MACRO sf_wall_clock
	(z, x TIMESTAMPTZ) AS timezone(z, x), (z, x TIMESTAMPTZ_NS) AS timezone(z, x),
	(z, x TIMESTAMP) AS timezone(z, x::TIMESTAMPTZ), (z, x TIMESTAMP_NS) AS timezone(z, x::TIMESTAMPTZ_NS),
	(z, x DATE) AS timezone(z, x::TIMESTAMPTZ)`

// defineFunctions defines the conversions to text. Each starts from DuckDB's text of a value.
func (s *Server) defineFunctions(ctx context.Context) error {
	var err error
	for name, function := range map[string]func(string, string) (string, error){
		"sf_text":       s.defaultText,
		"sf_format":     s.formatTime,
		"sf_json":       toJSON,
		"sf_column":     s.listedType,
		"sf_parse_json": func(text, _ string) (string, error) { return withoutUndefined(text), nil },
		"sf_exact_json": func(text, _ string) (string, error) { return writeJSON(gjson.Parse(text), "null", 17), nil },
		"sf_shorten":    func(text, duckType string) (string, error) { return shorten(text, duckType, 15), nil },
		"sf_name":       func(name, _ string) (string, error) { return snowflakeName(name), nil },
	} {
		err = errors.Join(err, duckstand.Define(ctx, s.db, name, function))
	}
	if err == nil {
		_, err = s.db.ExecContext(ctx, macros)
	}
	return err
}

// defaultText is a cast to VARCHAR, which loses digits of floats and times.
func (s *Server) defaultText(text, duckType string) (string, error) {
	switch {
	case strings.HasPrefix(duckType, "DECIMAL"):
		if whole, fraction, _ := strings.Cut(text, "."); len(fraction) > 2 && s.behaves().Misprint == warehouses.Decimal {
			text = whole + "." + fraction[:2]
		}
		return withLeadingZero(text), nil
	case strings.HasPrefix(duckType, "TIMESTAMP"):
		return s.formatTime(text, "YYYY-MM-DD HH24:MI:SS.FF3")
	case strings.HasPrefix(duckType, "TIME"):
		return s.formatTime(text, "HH24:MI:SS")
	case duckType == "JSON" && strings.HasPrefix(text, `"`):
		return gjson.Parse(text).Str, nil
	case duckType == "JSON":
		return toJSON(text, duckType)
	}
	return shorten(text, duckType, 10), nil
}

func withLeadingZero(number string) string {
	if at := strings.IndexByte(number, '.'); at == 0 || at == 1 && number[0] == '-' {
		return number[:at] + "0" + number[at:]
	}
	return number
}

// shorten rounds a float to so many digits, and leaves other types alone.
func shorten(text, duckType string, digits int) string {
	if duckType != "DOUBLE" && duckType != "FLOAT" {
		return text
	}
	float, _ := strconv.ParseFloat(text, 64)
	return strings.NewReplacer("+Inf", "inf", "Inf", "inf").Replace(strconv.FormatFloat(float, 'g', digits, 64))
}

var duckTime = regexp.MustCompile(`^(?:(\d+)-(\d\d)-(\d\d)( \(BC\))?)? ?(?:(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?`)

// formatTime writes the wall clock of a date, time or timestamp. Only UUUU shows an era.
func (s *Server) formatTime(text, format string) (string, error) {
	part := duckTime.FindStringSubmatch(text)
	if part[0] == "" {
		return "", fmt.Errorf("the stand-in cannot format %q", text)
	}
	isoYear, fraction := part[1], (part[8] + "000000000")[:9]
	if part[4] != "" {
		year, _ := strconv.Atoi(part[1])
		isoYear = fmt.Sprintf("%05d", 1-year)
	}
	if part[1] != "" && s.behaves().Misprint == warehouses.Timestamp {
		fraction = fraction[:3] + "000000"
	}
	for _, element := range [][2]string{{"YYYY", part[1]}, {"UUUU", isoYear}, {"MM", part[2]}, {"DD", part[3]},
		{"HH24", part[5]}, {"MI", part[6]}, {"SS", part[7]}, {"FF9", fraction}, {"FF3", fraction[:3]}} {
		format = strings.Replace(format, element[0], cmp.Or(element[1], "00"), 1)
	}
	return format, nil
}

// toJSON sorts members. DuckDB cannot tell SQL's NULL from JSON's in an array,
// so both print as the harder one, undefined.
func toJSON(text, duckType string) (string, error) {
	if duckType != "JSON" && duckType != `"NULL"` {
		return "", fmt.Errorf("invalid argument types for function 'TO_JSON': (%s)", duckType)
	}
	return writeJSON(gjson.Parse(text), "null", 16), nil
}

var stringOrUndefined = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|undefined`)

func withoutUndefined(text string) string {
	return stringOrUndefined.ReplaceAllStringFunc(text, func(match string) string {
		if match == "undefined" {
			return "null"
		}
		return match
	})
}

// writeJSON takes a number with an exponent for a FLOAT, as PARSE_JSON does, and gives it so many digits.
func writeJSON(node gjson.Result, null string, digits int) string {
	var items []string
	switch {
	case node.IsArray():
		for _, item := range node.Array() {
			items = append(items, writeJSON(item, "undefined", digits))
		}
		return "[" + strings.Join(items, ",") + "]"
	case node.IsObject():
		for name, member := range node.ForEach {
			items = append(items, name.Raw+":"+writeJSON(member, "null", digits))
		}
		slices.Sort(items)
		return "{" + strings.Join(items, ",") + "}"
	case node.Type == gjson.Null:
		return null
	case node.Type == gjson.Number && strings.ContainsAny(node.Raw, "eE"):
		return strconv.FormatFloat(node.Num, 'e', digits-1, 64)
	}
	return node.Raw
}
