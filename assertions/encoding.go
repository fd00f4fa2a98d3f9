package assertions

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// encoding is what the two sides hash for a column. Its one duty: values with
// equal encodings match. Values that match may still be encoded differently,
// which costs a fetch, so a rule that an engine cannot apply is left out.
type encoding struct {
	// values are the normalised values, which may be NULL.
	values [2]expr
	// texts are their canonical texts; empty where an engine cannot print them.
	texts [2]string
	// free says that a text may hold anything, even a separator.
	free bool
}

// encode gives a column's encoding, or false if the engines have none.
func encode(c *column, views [2]*view) (encoding, bool) {
	source, target := views[value.Source].operands[c], views[value.Target].operands[c]
	kind := c.form.Type.Kind
	// Twins are stored alike, so they match wherever they are identical.
	twins := source.holds.Shape() == target.holds.Shape() && source.Type.Kind == target.Type.Kind && source.reading == target.reading &&
		source.path == nil && target.path == nil && source.readAs == nil && target.readAs == nil && c.form.Rules.Zones == [2]*time.Location{} &&
		(family(source.holds.Kind) == family(kind) || source.readable || target.readable || c.form.Rules.AsJSON && kind == warehouses.JSON)
	embedded := areEmbedded(views)
	nested := kind.IsNested() || kind == warehouses.JSON
	var e encoding
	for side, v := range views {
		o, other := v.operands[c], views[v.side.Other()].operands[c]
		switch {
		case c.form.KeepFloatsApart:
		case o.Type.Kind == warehouses.Null:
			e.values[side] = text(v.sql.Cast("NULL", warehouses.TextType))
		case !nested && !o.needsReading(c):
			e.values[side] = v.normalised(c)
		case twins && (embedded && !c.form.Rules.Normalising() || !v.link.isEmbedded()):
			e.values[side] = o.expr
		case v.link.isEmbedded() && (!nested || !embedded && (kind == warehouses.JSON || o.holds.Shape() == other.holds.Shape())):
			e.values[side] = text(v.inGo(c, func(normal value.Value) string { return canonical(normal, c.form.Type) }))
		case !v.link.isEmbedded() && readsAsPrinted(c, v.side, o, other):
			e.values[side] = o.expr
		}
		if e.values[side].SQL != "" {
			e.texts[side] = v.sql.Print(e.values[side])
		}
		e.free = e.free || nested || family(e.values[side].Type.Kind) == warehouses.Text
	}
	if embedded && (e.texts[value.Source] == "" || e.texts[value.Target] == "") {
		for side, v := range views {
			e.texts[side] = v.inGo(c, value.Value.Key)
			e.values[side], e.free = text(e.texts[side]), true
		}
	}
	return e, e.values[value.Source].SQL != "" && e.values[value.Target].SQL != ""
}

// readsAsPrinted reports whether a stored text that equals the other side's print reads as that value.
func readsAsPrinted(c *column, side value.Side, o, other operand) bool {
	kind := c.form.Type.Kind
	if o.path != nil || c.form.Rules.Zones[side] != nil || kind == warehouses.Float || kind.IsNested() || o.readAs != nil && o.readAs.Kind != kind {
		return false
	}
	if kind == warehouses.JSON {
		return o.holds.Kind == warehouses.JSON || o.holds.Kind == warehouses.Text && other.holds.Kind == warehouses.JSON
	}
	return o.Type.Kind == warehouses.Text && (!other.needsReading(c) || other.readable)
}

// canonical gives a normalised value's text as [warehouses.Dialect.Print]
// defines it. A value that the type cannot hold gets a text that no print has.
func canonical(v value.Value, t warehouses.Type) string {
	switch {
	case t.Kind == warehouses.Float && v.Class == value.Number:
		f, exact := v.Float(), func(f float64, bits int) bool { return value.Compare(v, value.OfFloat(f, bits)) == 0 }
		switch narrow := float64(float32(f)); {
		case math.IsNaN(f):
			return "9221120237041090560"
		case t.Bits == 32 && exact(narrow, 32):
			return strconv.FormatInt(int64(math.Float64bits(narrow)), 10)
		case exact(f, 64):
			return strconv.FormatInt(int64(math.Float64bits(f)), 10)
		}
	case v.Class == value.Unreadable:
	case t.Kind == warehouses.JSON || t.Kind.IsNested():
		return v.JSON()
	case v.Class == classOf[family(t.Kind)]:
		return v.String()
	}
	return "\x01" + v.Key()
}

var classOf = map[warehouses.Kind]value.Class{warehouses.Boolean: value.Boolean, warehouses.Decimal: value.Number, warehouses.Text: value.Text,
	warehouses.Binary: value.Bytes, warehouses.Timestamp: value.Instant, warehouses.Time: value.Clock}

// normalised applies in SQL what it can of the rules to a scalar of the column's kind.
func (v *view) normalised(c *column) expr {
	e, rules := v.operands[c].expr, c.form.Rules
	switch family(e.Type.Kind) {
	case warehouses.Text:
		return v.normalisedText(e, rules)
	case warehouses.Decimal:
		return v.normalisedNumber(e, c.form)
	case warehouses.Timestamp:
		if v.operands[c].holds.Kind == warehouses.TimestampTZ {
			form := c.form // a copy may store an instant without its zone
			form.Rules.Zones[v.side] = nil
			return v.normalisedInstant(e, form)
		}
		return v.normalisedInstant(e, c.form)
	default:
		return e
	}
}

// optionally applies a template where the rule asks for it and the engine has it.
func optionally(wanted bool, template warehouses.Template, e expr, arguments ...string) expr {
	if sql := template.Of(append([]string{e.SQL}, arguments...)...); wanted && sql != "" {
		e.SQL, e.Type.Name = sql, ""
	}
	return e
}

func (v *view) normalisedText(e expr, rules value.Rules) expr {
	if !rules.Trim && !rules.IgnoreCase && !rules.EmptyIsNull {
		return e
	}
	e = optionally(rules.IgnoreCase, v.sql.Lower, optionally(rules.Trim, v.sql.Trim, text(v.sql.Print(e))))
	return optionally(rules.EmptyIsNull, "CASE WHEN $2 > 0 THEN $1 END", e, v.sql.Length.Of(e.SQL))
}

func (v *view) normalisedNumber(e expr, form value.Form) expr {
	decimals := form.Rules.Decimals
	switch {
	case decimals == nil || form.Type.Kind == warehouses.Float && form.Type.Bits == 32:
	case e.Type.Kind == warehouses.Float:
		e = v.roundedFloat(e, int(*decimals))
	case e.Type.Kind == warehouses.Decimal && v.sql.Round != "" && (e.Type.Precision == 0 || e.Type.Scale > int(*decimals)):
		e = optionally(true, v.sql.Round, e, fmt.Sprint(*decimals))
		if e.Type.Precision > 0 {
			// Engines disagree on the type of a rounded number, so it is named.
			e.Type = warehouses.Type{Kind: warehouses.Decimal, Precision: min(38, e.Type.Precision-e.Type.Scale+int(*decimals)+1), Scale: int(*decimals)}
			e.SQL = v.sql.Cast(e.SQL, e.Type)
		}
	}
	if form.Type.Kind != warehouses.Float || e.Type.Kind == warehouses.Float {
		return e
	}
	// Up to 15 digits, a decimal is the shortest print of the float nearest to it.
	digits := v.sql.Print(e)
	asFloat := v.sql.Print(expr{SQL: v.sql.Cast(digits, warehouses.Float64Type), Type: warehouses.Float64Type})
	return text(warehouses.Template("CASE WHEN $1 <= 15 THEN $2 WHEN $1 > 15 THEN $3 END").
		Of(v.sql.Length.Of(digits), asFloat, v.sql.Concat("'x'", digits)))
}

// roundedFloat rounds a float's shortest decimal. That decimal reaches a
// halfway point exactly when the float reaches the float nearest to that point.
func (v *view) roundedFloat(e expr, decimals int) expr {
	const floatDigits = 14
	if decimals > floatDigits {
		return e
	}
	float := func(exponent int) string {
		return v.sql.Constant(fmt.Sprintf("1e%d", exponent), warehouses.Float64Type)
	}
	below := v.sql.Cast(warehouses.Template("FLOOR(ABS($1) * $2)").Of(e.SQL, float(decimals)), warehouses.Float64Type)
	size := warehouses.Template("(CASE WHEN ABS($1) >= (2 * $2 + 1) / (2 * $3) THEN $2 + 1 ELSE $2 END / $3)").Of(e.SQL, below, float(decimals))
	return optionally(true, "CASE WHEN ABS($1) < $3 THEN CASE WHEN $1 < 0 THEN -$2 ELSE $2 END ELSE $1 END", e, size, float(floatDigits-decimals))
}

var cutUnits = map[time.Duration]string{day: "day", time.Hour: "hour", time.Minute: "minute", time.Second: "second", time.Millisecond: "millisecond"}

func (v *view) normalisedInstant(e expr, form value.Form) expr {
	if form.Type.Kind == warehouses.Date && e.Type.Kind == warehouses.Date {
		return e
	}
	if e.Type.Kind == warehouses.Date {
		e = expr{SQL: v.sql.Cast(e.SQL, timestampType), Type: timestampType}
	}
	if zone := form.Rules.Zones[v.side]; zone != nil && e.Type.Kind == warehouses.Timestamp {
		if e.Type.Scale > timestampType.Scale || form.Type.Kind == warehouses.Date {
			return expr{}
		}
		e = expr{SQL: v.sql.InZone.Of(e.SQL, v.sql.Text(zone.String())), Type: warehouses.Type{Kind: warehouses.TimestampTZ, Scale: e.Type.Scale}}
	}
	return optionally(e.Type.Scale <= timestampType.Scale || v.sql.CutsNanoseconds, v.sql.Truncate, e, cutUnits[form.Rules.Cut])
}
