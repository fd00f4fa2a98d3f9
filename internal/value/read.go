package value

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/warehouses"
)

// Reading says how to read text that a person or an export wrote.
type Reading struct {
	warehouses.Spelling
	// Declared says that the feature named the kind: 007 is then 7, and 7.4 is no integer.
	Declared bool
	// printed says that an engine printed the text for a value of its own type.
	printed bool
}

// Read reads text as a type, losing nothing. What cannot be read so is Unreadable.
func (r Reading) Read(text string, t warehouses.Type) Value {
	v, ok := OfText(text), true
	trimmed := strings.Trim(text, " ")
	switch kind := t.Kind; {
	case kind == warehouses.Boolean:
		v, ok = readBoolean(trimmed)
	case kind.IsNumber() && strings.Contains(trimmed, "$") && dollars.MatchString(trimmed):
		v, ok = Reading{Spelling: warehouses.Spelling{Grouped: true}, Declared: r.Declared}.readNumber(strings.Replace(trimmed, "$", "", 1), t)
	case kind.IsNumber():
		v, ok = r.readNumber(trimmed, t)
		ok = ok && (r.Declared || r.printed || !looksLikeCode(trimmed))
	case kind.IsInstant() && r.Declared && len(trimmed) == len("20190321") && isDigits(trimmed):
		v, ok = readInstant(trimmed[:4]+"-"+trimmed[4:6]+"-"+trimmed[6:], r.Spelling)
	case kind.IsInstant():
		v, ok = readInstant(trimmed, r.Spelling)
	case kind == warehouses.Time:
		v, ok = readClock(trimmed)
	case kind == warehouses.Binary:
		v, ok = r.readBytes(text)
	case kind == warehouses.JSON:
		v, ok = readJSON(text)
	case kind.IsNested():
		v, ok = r.readNested(text, t)
	}
	if !ok {
		return Value{Class: Unreadable, text: text}
	}
	return v
}

// Decode reads the text that an engine sent for a value of its own type.
func Decode(text string, t warehouses.Type) Value {
	v := Reading{printed: true}.Read(text, t)
	switch {
	case v.Class == Unreadable && (t.Kind.IsInstant() || t.Kind == warehouses.Time):
		v = impossibleTime(text)
	case t.Padded:
		v.text = strings.TrimRight(v.text, " ")
	case t.Kind == warehouses.TimestampTZ:
		v.zoned = true
	case t.Kind.IsNested():
		v = decodeLeaves(v, t)
	}
	return v
}

// impossibleTime is a date or a time that an engine stores and no calendar or clock has,
// such as 0000-00-00 or 25:00:00. It matches only its like, at any number of decimals.
func impossibleTime(text string) Value {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return Value{Class: Unreadable, text: strings.TrimSuffix(text, " 00:00:00"), stored: true}
}

func decodeLeaves(v Value, t warehouses.Type) Value {
	switch {
	case v.Class == Text:
		return Decode(v.text, t)
	case v.Class == Number && t.Kind == warehouses.Float:
		return v.asFloat(t.Bits)
	case v.Class == JSONNull:
		return Value{}
	}
	for i := range v.items {
		if t.Kind == warehouses.Map && v.Class == Object {
			v.names[i] = Decode(v.names[i], *t.Key).String()
		}
		v.items[i] = decodeLeaves(v.items[i], v.itemType(i, t))
	}
	if v.Class == Object {
		return v.sortMembers()
	}
	return v
}

// itemType finds the declared type of an item. An array may have more
// dimensions than its type says, and an unknown member is any JSON.
func (v Value) itemType(i int, t warehouses.Type) warehouses.Type {
	if t.Kind == warehouses.Struct && v.Class == Object {
		if field, _ := warehouses.Resolve(v.names[i], warehouses.ColumnNames(t.Fields)); field >= 0 {
			return t.Fields[field].Type
		}
	}
	if t.Element != nil {
		return *t.Element
	}
	if t.Kind == warehouses.Struct && v.Class != List || t.Kind == warehouses.JSON {
		return warehouses.Type{Kind: warehouses.Other}
	}
	return t
}

func readBoolean(text string) (Value, bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return OfBool(true), true
	case "false", "f", "no", "n", "0":
		return OfBool(false), true
	}
	return Value{}, false
}

func (r Reading) readBytes(text string) (Value, bool) {
	digits, marked := strings.CutPrefix(text, `\x`)
	decoded, err := hex.DecodeString(digits)
	switch {
	case marked && err == nil:
	case r.Bytes == warehouses.HexBytes:
		decoded, err = hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	case r.Bytes == warehouses.Base64Bytes:
		decoded, err = base64.StdEncoding.Strict().DecodeString(text)
	default:
		return Value{Class: Bytes, text: text}, true
	}
	return Value{Class: Bytes, text: string(decoded)}, err == nil
}

// programsExponent matches the numbers with an exponent that programs write. They
// have one digit before the point, and a point or a signed exponent, except that
// Rust leaves both out from 1e16 on.
var programsExponent = regexp.MustCompile(`^-?\d(([.,]\d*[eE][-+]?|[eE][-+])\d+|e(1[6-9]|[2-9]\d|[1-9]\d\d+))$`)

// looksLikeCode reports whether a number is written as no program writes one,
// like the telephone number +15550100 and the product code 12E3.
func looksLikeCode(number string) bool {
	if strings.ContainsAny(number, "eE") {
		return !programsExponent.MatchString(strings.Replace(number, "\u2212", "-", 1))
	}
	return strings.HasPrefix(number, "+") && !strings.ContainsAny(number, "iI") // Go writes +Inf
}

// maxDigits bounds a number's digits and exponent, above what any engine stores.
const maxDigits = 200_000

func (r Reading) readNumber(text string, t warehouses.Type) (Value, bool) {
	text = strings.Replace(text, "\u2212", "-", 1) // the minus sign of Nordic spreadsheets
	unsigned := text
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		unsigned = text[1:]
	}
	if unsigned != "" && unsigned[0] > '9' {
		special, err := strconv.ParseFloat(strings.Replace(strings.ToLower(text), "-nan", "nan", 1), 64)
		v := OfFloat(special, 64)
		v.float = t.Kind == warehouses.Float
		return v, err == nil && t.Kind != warehouses.Integer
	}
	plain, ok := r.withoutSeparators(unsigned)
	if leadingZero := len(plain) > 1 && plain[0] == '0' && isDigits(plain[1:2]); !ok || leadingZero && !r.Declared {
		return Value{}, false
	}
	v, ok := parseNumber(plain)
	if strings.HasPrefix(text, "-") {
		v.number = v.number.Neg()
	}
	if ok && t.Kind == warehouses.Float {
		v = v.asFloat(t.Bits)
	}
	return v, ok && (t.Kind != warehouses.Integer || !r.Declared || v.number.IsInteger())
}

// withoutSeparators rewrites 1.234,5 or 1,234.5 as 1234.5.
func (r Reading) withoutSeparators(text string) (string, bool) {
	point, group := ".", ","
	if r.DecimalComma {
		point, group = group, point
	}
	whole, fraction, pointed := strings.Cut(text, point)
	if groups := strings.FieldsFunc(whole, func(c rune) bool { return strings.ContainsRune(group+" '\u00a0\u202f", c) }); r.Grouped && len(groups) > 1 {
		for i, digits := range groups {
			if len(digits) > 3 || i > 0 && len(digits) < 3 || i == 0 && (digits[0] == '0' || !strings.HasPrefix(whole, digits)) {
				return "", false
			}
		}
		whole = strings.Join(groups, "")
	}
	if strings.Contains(whole, group) {
		return "", false
	}
	if pointed {
		return whole + "." + fraction, true
	}
	return whole, true
}

// parseNumber reads unsigned digits with an optional point and exponent.
func parseNumber(text string) (Value, bool) {
	mantissa := text
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		mantissa = text[:at]
	}
	if len(text) > maxDigits || !isDigits(strings.Replace(mantissa, ".", "", 1)) {
		return Value{}, false
	}
	d, err := decimal.NewFromString(text)
	return OfDecimal(d), err == nil && math.Abs(float64(d.Exponent())) <= maxDigits
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// asFloat takes written digits for the float that they print, at however many
// digits. Digits that no float prints stay as they are, so nothing is lost.
func (v Value) asFloat(bits int) Value {
	if v.extreme == finite && !v.number.IsZero() {
		digits, _ := significant(v.number)
		f := v.Float()
		for _, candidate := range []float64{float64(float32(f)), f} {
			if bits != 32 && candidate != f || math.IsInf(candidate, 0) {
				continue
			}
			if decimal.RequireFromString(strconv.FormatFloat(candidate, 'e', len(digits)-1, 64)).Equal(v.number) {
				v = OfFloat(candidate, 64)
				break
			}
		}
	}
	if v.float = true; bits == 32 {
		return v.narrowed()
	}
	return v
}

// narrowed gives the shortest decimal of the 32-bit float that v is the exact widening of, or else v.
func (v Value) narrowed() Value {
	f := v.Float()
	if v.extreme != finite || math.IsInf(f, 0) || float64(float32(f)) != f {
		return v
	}
	const allDigits = 120 // a 32-bit float has at most 112
	if OfFloat(f, 64).number.Equal(v.number) || decimal.RequireFromString(strconv.FormatFloat(f, 'e', allDigits, 64)).Equal(v.number) {
		v.number = OfFloat(f, 32).number
	}
	return v
}

// Widened gives the 64-bit float of the 32-bit one whose shortest decimal v is, or else v.
func (v Value) Widened() Value {
	if f, err := strconv.ParseFloat(v.String(), 32); err == nil && Compare(v, OfFloat(f, 32)) == 0 {
		return OfFloat(f, 64)
	}
	return v
}
