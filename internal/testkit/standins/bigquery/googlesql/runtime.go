package googlesql

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/parity/parity/internal/value"
)

// macros and runtime are what translated SQL calls. A macro fails by a bad cast where
// TRY must catch it, and by error() where DuckDB must not evaluate a constant early.
const macros = `
	SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';
	CREATE MACRO bq_divisor(x) AS CASE WHEN x = 0 THEN ('division by zero: ' || x)::BIGINT ELSE x END;
	CREATE MACRO bq_positive(x) AS CASE WHEN x <= 0 THEN error('Floating point error in function: ' || x) ELSE x END;
	CREATE MACRO bq_dated(x) AS CASE WHEN year(x) NOT BETWEEN 1 AND 9999 THEN ('Out of range: ' || x)::DATE ELSE x END;
	CREATE MACRO bq_grouped_fraction(x) AS regexp_replace(x, '(\.000)?000$', '');
	CREATE MACRO bq_wall_clock(x, zone) AS timezone(zone, x::TIMESTAMPTZ)`

var runtime = map[string]func(first, second string) (string, error){
	"bq_spelled":      spelled,
	"bq_decimal":      decimalUnits,
	"bq_decimal_text": decimalText,
	"bq_add":          onDecimals(decimal.Decimal.Add),
	"bq_subtract":     onDecimals(decimal.Decimal.Sub),
	"bq_multiply":     onDecimals(decimal.Decimal.Mul),
	"bq_divide":       dividing(func(a, b decimal.Decimal) decimal.Decimal { return a.DivRound(b, unitDigits) }),
	"bq_mod":          dividing(decimal.Decimal.Mod),
	"bq_abs":          onDecimals(func(a, _ decimal.Decimal) decimal.Decimal { return a.Abs() }),
	"bq_floor":        onDecimals(func(a, _ decimal.Decimal) decimal.Decimal { return a.Floor() }),
	"bq_round":        onDecimals(func(a, digits decimal.Decimal) decimal.Decimal { return a.Round(int32(digits.IntPart())) }),
	"bq_format_time":  formatTime,
	"bq_in_zone":      inZone,
	"bq_json_number":  jsonNumber,
	"bq_parse_json":   parseJSON,
}

var decimalOperators = map[string]string{"+": "bq_add", "-": "bq_subtract", "*": "bq_multiply", "/": "bq_divide", "%": "bq_mod"}

const dayPattern, timePattern = `\d{4}-\d\d?-\d\d?`, `([01]?\d|2[0-3]):\d\d?:\d\d?(\.\d{1,6})?`

// spellings are narrower than what DuckDB's casts would take.
var spellings = map[string]*regexp.Regexp{
	"BOOL":      regexp.MustCompile(`^(?i:true|false)$`),
	"INT64":     regexp.MustCompile(`^\s*[-+]?(\d+|0[xX][0-9a-fA-F]+)\s*$`),
	"DATE":      regexp.MustCompile(`^` + dayPattern + `$`),
	"TIME":      regexp.MustCompile(`^` + timePattern + `$`),
	"DATETIME":  regexp.MustCompile(`^` + dayPattern + `([ T]` + timePattern + `)?$`),
	"TIMESTAMP": regexp.MustCompile(`^` + dayPattern + `([ T]` + timePattern + `(Z| UTC|[-+]\d\d(:\d\d)?)?)?$`),
}

func spelled(text, typeName string) (string, error) {
	if !spellings[typeName].MatchString(text) {
		return "", fmt.Errorf("bad %s value: %s", typeName, text)
	}
	return text, nil
}

const unitDigits = 38

var (
	numericBound    = decimal.New(1, 29)
	bigNumericBound = decimal.NewFromBigInt(new(big.Int).Lsh(big.NewInt(1), 255), -unitDigits)
)

// decimalUnits rounds to the type's scale, and fails beyond its range.
func decimalUnits(text, typeName string) (string, error) {
	scale, bound := int32(unitDigits), bigNumericBound
	if typeName == numeric.Name {
		scale, bound = 9, numericBound
	}
	d, err := decimal.NewFromString(strings.TrimSpace(text))
	if d = d.Round(scale); err != nil || d.Abs().Cmp(bound) >= 0 {
		return "", fmt.Errorf("invalid %s value: %s", typeName, text)
	}
	return d.Shift(unitDigits).String(), nil
}

func decimalText(units, _ string) (string, error) {
	d, err := decimal.NewFromString(units)
	return d.Shift(-unitDigits).String(), err
}

func onDecimals(operation func(a, b decimal.Decimal) decimal.Decimal) func(a, b string) (string, error) {
	return func(a, b string) (string, error) {
		return operation(decimal.RequireFromString(a), decimal.RequireFromString(b)).String(), nil
	}
}

func dividing(operation func(a, b decimal.Decimal) decimal.Decimal) func(a, b string) (string, error) {
	return func(a, b string) (string, error) {
		if b == "0" {
			return "", errors.New("division by zero")
		}
		return onDecimals(operation)(a, b)
	}
}

var formatElement = regexp.MustCompile(`%(E\d|E\*)?.`)

func formatTime(format, microseconds string) (string, error) {
	count, err := strconv.ParseInt(microseconds, 10, 64)
	at := time.UnixMicro(count).UTC()
	layouts := map[string]string{"%E4Y": "2006", "%m": "01", "%d": "02", "%H": "15", "%M": "04", "%S": "05", "%E6S": "05.000000"}
	formatted := formatElement.ReplaceAllStringFunc(format, func(element string) string {
		if layouts[element] == "" {
			err = fmt.Errorf("the stand-in lacks the format element %s", element)
		}
		return at.Format(layouts[element])
	})
	return formatted, err
}

// inZone takes the earlier of a time that occurs twice, and moves a skipped time forward.
func inZone(microseconds, zoneName string) (string, error) {
	count, countErr := strconv.ParseInt(microseconds, 10, 64)
	zone, zoneErr := value.LoadZone(zoneName)
	if err := errors.Join(countErr, zoneErr); err != nil {
		return "", err
	}
	wall := time.UnixMicro(count)
	offsetAt := func(shift time.Duration) time.Duration {
		_, seconds := wall.Add(shift).In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	offset, after := offsetAt(-24*time.Hour), offsetAt(24*time.Hour)
	if offsetAt(-offset) != offset && offsetAt(-after) == after {
		offset = after
	}
	return strconv.FormatInt(wall.Add(-offset).UnixMicro(), 10), nil
}

// jsonNumber quotes what a reader of doubles might not keep.
func jsonNumber(text, typeName string) (string, error) {
	d, err := decimal.NewFromString(text)
	if err != nil || typeName != float.Name && (!d.IsInteger() || d.Abs().Cmp(decimal.NewFromInt(1<<53)) > 0) {
		text = `"` + text + `"`
	}
	return text, nil
}

func parseJSON(text, _ string) (string, error) {
	if !gjson.Valid(text) {
		return "", errors.New("invalid input to PARSE_JSON")
	}
	return storedJSON(gjson.Parse(text))
}

// storedJSON sorts members, keeps the first of two with one name, and refuses
// a number that fits neither 64-bit integers nor a double.
func storedJSON(node gjson.Result) (stored string, err error) {
	child := func(_ int, node gjson.Result) string {
		text, childErr := storedJSON(node)
		err = errors.Join(err, childErr)
		return text
	}
	switch {
	case node.IsArray():
		stored = "[" + strings.Join(mapped(node.Array(), child), ",") + "]"
	case node.IsObject():
		members := node.Map()
		stored = "{" + strings.Join(mapped(slices.Sorted(maps.Keys(members)), func(i int, name string) string {
			return value.OfText(name).JSON() + ":" + child(i, members[name])
		}), ",") + "}"
	case node.Type == gjson.String:
		stored = value.OfText(node.Str).JSON()
	case node.Type == gjson.Number:
		if n, whole := new(big.Int).SetString(node.Raw, 10); whole && (n.IsInt64() || n.IsUint64()) {
			return n.String(), nil
		}
		stored = strconv.FormatFloat(node.Num, 'g', -1, 64)
		if kept, _ := decimal.NewFromString(stored); !kept.Equal(decimal.RequireFromString(node.Raw)) {
			err = fmt.Errorf("input number: %s cannot round-trip through string representation", node.Raw)
		}
	default:
		stored = node.Raw
	}
	return stored, err
}
