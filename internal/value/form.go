package value

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/cases"

	"github.com/parity/parity/warehouses"
)

// Side is the source or the target.
type Side int

// The sides, which also index pairs.
const (
	Source Side = iota
	Target
)

// Sides lists both sides.
var Sides = [2]Side{Source, Target}

func (s Side) String() string { return [...]string{"source", "target"}[s] }

// Other gives the opposite side.
func (s Side) Other() Side { return 1 - s }

// Rules loosen the comparison of a column. Each acts on the values that it
// suits, nested ones too.
type Rules struct {
	Within      *Tolerance // for numbers
	WithinTime  *Tolerance // for times, in seconds
	Decimals    *int32     // round numbers, half away from zero
	Cut         time.Duration
	IgnoreCase  bool
	Trim        bool
	IgnoreOrder bool
	EmptyIsNull bool
	AsJSON      bool
	Zones       [2]*time.Location // of each side's zoneless times
}

// Month and Year stand for calendar periods where a time is cut.
const (
	Month = 31 * 24 * time.Hour
	Year  = 366 * 24 * time.Hour
)

// PeriodNames names the periods that times can be grouped by.
var PeriodNames = map[time.Duration]string{time.Hour: "hour", 24 * time.Hour: "day", Month: "month", Year: "year"}

// PeriodNamed gives the period of a name, or zero.
func PeriodNamed(name string) time.Duration {
	for period, known := range PeriodNames {
		if known == name {
			return period
		}
	}
	return 0
}

// String lists the rules that rewrite the values of both sides alike. Row snapshots record this text.
func (r Rules) String() string {
	var rules []string
	for name, set := range map[string]bool{"ignoring case": r.IgnoreCase, "ignoring surrounding spaces": r.Trim,
		"ignoring order": r.IgnoreOrder, "treating empty as null": r.EmptyIsNull, "as JSON": r.AsJSON, "cut to " + r.Cut.String(): r.Cut != 0} {
		if set {
			rules = append(rules, name)
		}
	}
	if r.Decimals != nil {
		rules = append(rules, fmt.Sprintf("rounded to %d decimals", *r.Decimals))
	}
	slices.Sort(rules)
	return strings.Join(rules, " and ")
}

// Tolerant reports whether values that are not identical may still match.
func (r Rules) Tolerant() bool { return r.Within != nil || r.WithinTime != nil }

// Normalising reports whether any rule rewrites values.
func (r Rules) Normalising() bool {
	r.Within, r.WithinTime = nil, nil
	return r != Rules{}
}

// Form is how a source column and its target column are compared.
type Form struct {
	Type  warehouses.Type // what both are read as: see [Meet]
	Rules Rules
	// KeepFloatsApart makes an exact number never equal a float.
	KeepFloatsApart bool
}

// Meet gives the type at which two types are compared: text is read as the
// other kind, a 32-bit float makes the comparison a 32-bit one, and a text type
// with several spellings, such as a UUID, makes it one of that type.
func Meet(a, b warehouses.Type) warehouses.Type {
	switch {
	case a.Kind == warehouses.Binary && textTypeOf(b) == uuidText:
		return b
	case b.Kind == warehouses.Binary && textTypeOf(a) == uuidText:
		return a
	case vagueness(a) > vagueness(b), a.Kind == b.Kind && textTypeOf(a) < textTypeOf(b):
		a, b = b, a
	}
	switch {
	case a.Element != nil && b.Element != nil:
		a.Element = new(Meet(*a.Element, *b.Element))
	case a.Kind == warehouses.Struct && b.Kind == warehouses.Struct:
		a.Fields = slices.Clone(a.Fields)
		for i, field := range a.Fields {
			if twin, _ := warehouses.Resolve(field.Name, warehouses.ColumnNames(b.Fields)); twin >= 0 {
				a.Fields[i].Type = Meet(field.Type, b.Fields[twin].Type)
			}
		}
	}
	return a
}

func vagueness(t warehouses.Type) int {
	if t.Kind == warehouses.Float && t.Bits == 32 {
		return -2
	}
	return slices.Index([]warehouses.Kind{warehouses.Float, warehouses.Decimal, warehouses.Integer, warehouses.Date, warehouses.Map,
		warehouses.JSON, warehouses.Other, warehouses.Text, warehouses.Null}, t.Kind)
}

// Normalise brings one side's value to the form. Two values are identical
// under the rules exactly when their normalised keys are equal.
func (f Form) Normalise(v Value, side Side, reading Reading) Value {
	return f.normalise(v, f.Type, side, reading)
}

func (f Form) normalise(v Value, t warehouses.Type, side Side, reading Reading) Value {
	rules := f.Rules
	v = v.ofOtherKind(t)
	if v.Class == Text {
		v = f.readText(v, t, reading)
	}
	switch v.Class {
	case Unreadable:
		if !v.stored {
			v.apart = side.String()[0]
		}
	case Text:
		v.text = textTypeOf(t).respell(v.text)
		if rules.IgnoreCase {
			v.text = FoldCase(v.text)
		}
	case Number:
		v = f.normaliseNumber(v, t)
	case Instant, Clock:
		v = f.normaliseTime(v, t, side)
	case List, Object:
		v = f.normaliseItems(v, t, side)
	default:
	}
	if rules.EmptyIsNull && Text <= v.Class && v.Class <= Object && v.text == "" && len(v.items) == 0 {
		return Value{}
	}
	return v
}

func (f Form) readText(v Value, t warehouses.Type, reading Reading) Value {
	if f.Rules.Trim {
		v.text = strings.Trim(v.text, " ")
	}
	switch kind := t.Kind; {
	case f.Rules.EmptyIsNull && v.text == "":
		return v
	case v.inJSON && (kind == warehouses.JSON || kind.IsNested() || kind == warehouses.Boolean):
		return v
	case v.inJSON && kind.IsNumber() && !reading.Declared:
		// JSON can write NaN and the infinities only as strings.
		if special := reading.Read(v.text, t); special.extreme != finite {
			return special
		}
		return v
	}
	read := reading.Read(v.text, t)
	switch {
	case read.Class == Unreadable && f.Rules.AsJSON:
		v.apart = 't' // text that is no JSON equals the same text, and not the JSON string of it
		return v
	case read.Class == Text && f.Rules.Trim:
		read.text = strings.Trim(read.text, " ")
	}
	return read
}

// FoldCase makes texts that differ only in letter case equal.
func FoldCase(text string) string {
	lower := strings.ToLower(text)
	if strings.ContainsFunc(lower, func(c rune) bool { return c > 0x7f }) {
		return cases.Fold().String(lower)
	}
	return lower
}

func (f Form) normaliseNumber(v Value, t warehouses.Type) Value {
	if t.Kind == warehouses.Float && t.Bits == 32 {
		v = v.narrowed()
	}
	if f.Rules.Decimals != nil && v.extreme == finite && -v.number.Exponent() > *f.Rules.Decimals {
		v.number = v.number.Round(*f.Rules.Decimals)
	}
	if f.KeepFloatsApart && v.float && t.Kind == warehouses.Float {
		v.apart = 'f'
	}
	return v
}

func (f Form) normaliseTime(v Value, t warehouses.Type, side Side) Value {
	v.date = t.Kind == warehouses.Date
	if zone := f.Rules.Zones[side]; zone != nil && v.Class == Instant && !v.IsDate() {
		v = v.inZone(zone)
	}
	switch {
	case f.Rules.Cut == 0 || v.extreme != finite:
	case f.Rules.Cut == Month:
		v.number = OfTime(time.Date(v.Time().Year(), v.Time().Month(), 1, 0, 0, 0, 0, time.UTC)).number
	case f.Rules.Cut == Year:
		v.number = OfTime(time.Date(v.Time().Year(), time.January, 1, 0, 0, 0, 0, time.UTC)).number
	default:
		unit := decimal.New(int64(f.Rules.Cut), -9)
		v.number = v.number.Sub(v.number.Mod(unit).Add(unit).Mod(unit))
	}
	return v
}

func (f Form) normaliseItems(v Value, t warehouses.Type, side Side) Value {
	out := Value{Class: v.Class, names: slices.Clone(v.names), items: make([]Value, len(v.items))}
	for i, item := range v.items {
		out.items[i] = f.normalise(item, v.itemType(i, t), side, Reading{})
		if v.Class != Object {
			continue
		}
		switch t.Kind {
		case warehouses.Struct:
			if field, _ := warehouses.Resolve(v.names[i], warehouses.ColumnNames(t.Fields)); field >= 0 {
				out.names[i] = t.Fields[field].Name
			}
		case warehouses.Map:
			out.names[i] = Reading{}.Read(v.names[i], *t.Key).String()
		default:
		}
	}
	if out.Class == Object {
		return out.sortMembers()
	}
	if f.Rules.IgnoreOrder {
		slices.SortFunc(out.items, Compare)
	}
	return out
}
