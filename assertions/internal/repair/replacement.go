package repair

import (
	"regexp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// replacement gives the value that the target should hold, and its constant. Of the values that the check would
// accept there, it is the nearest to what the source stores. The constant is empty if the target can hold none.
func (c cell) replacement() (v value.Value, constant string) {
	wanted := c.Normalise(value.Source, c.compared.Value)
	for _, text := range c.candidates(wanted) {
		v = asHeld(value.Decode(text, c.own.Type), c.own.Type)
		var read value.Value
		if !slices.Contains(c.markers, v.String()) {
			read = c.Normalise(value.Target, v)
		}
		if !fits(v, c.own.Type) || c.Form.Match(wanted, read) != nil {
			continue
		}
		if c.own.Type.Kind == warehouses.JSON {
			return v, c.dialect.Constant(text, c.own.Type)
		}
		return v, c.constant(v, c.own.Type)
	}
	if wanted.IsNull() && !c.own.NotNull {
		return value.Value{}, "NULL"
	}
	return value.Value{}, ""
}

// candidates gives texts of the source's value: as it is stored, as it reads, and as the rules rewrite it.
func (c cell) candidates(wanted value.Value) (texts []string) {
	t := c.own.Type
	isText := bind.Family(t.Kind) == warehouses.Text || t.Kind == warehouses.JSON
	if !c.source.IsNull() && (isText || c.compared.IsNull()) {
		texts = append(texts, c.source.text)
	}
	zonesOnly := c.InForm(value.Form{Type: c.Form.Type, Rules: value.Rules{Zones: c.Form.Rules.Zones}})
	for _, v := range []value.Value{zonesOnly.Normalise(value.Source, c.compared.Value), wanted} {
		switch {
		case v.IsNull(), v.Class == value.Unreadable:
		case t.Kind == warehouses.JSON:
			texts = append(texts, v.JSON())
		default:
			texts = append(texts, c.onTargetsClock(v).String())
		}
	}
	return texts
}

// onTargetsClock gives the local time of an instant, if the target holds local times.
func (c cell) onTargetsClock(v value.Value) value.Value {
	zone := c.Form.Rules.Zones[value.Target]
	seconds, finite := v.Magnitude()
	if zone == nil || !finite || v.Class != value.Instant || v.IsDate() || c.own.Type.Kind == warehouses.TimestampTZ {
		return v
	}
	_, offset := v.Time().In(zone).Zone()
	return v.WithMagnitude(seconds.Add(decimal.NewFromInt(int64(offset))))
}

// asHeld takes from a value the digits that a column of the type has no room for.
func asHeld(v value.Value, t warehouses.Type) value.Value {
	magnitude, finite := v.Magnitude()
	switch {
	case !finite:
		return v
	case bind.IsFloat32(t):
		return value.OfFloat(float64(float32(v.Float())), 32)
	case t.Kind == warehouses.Float:
		return value.OfFloat(v.Float(), 64)
	case t.Kind == warehouses.Integer, t.Kind == warehouses.Decimal && t.Precision > 0:
		return value.OfDecimal(magnitude.Round(int32(t.Scale)))
	case t.Kind.IsInstant(), t.Kind == warehouses.Time:
		return value.Form{Type: t}.Normalise(v.WithMagnitude(magnitude.RoundFloor(int32(t.Scale))), value.Target, value.Reading{})
	}
	return v
}

// heldUUID is the one spelling that an engine gives back.
var heldUUID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func fits(v value.Value, t warehouses.Type) bool {
	magnitude, finite := v.Magnitude()
	switch {
	case v.IsNull():
		return true
	case t.Kind == warehouses.Array && v.Class == value.List:
		_, items := v.Items()
		return !slices.ContainsFunc(items, func(item value.Value) bool { return !fits(item, elementType(item, t)) })
	case t.Only == warehouses.Enum:
		return slices.Contains(t.Labels, v.String())
	case t.Only == warehouses.UUID:
		return heldUUID.MatchString(v.String())
	case t.Unsigned && magnitude.IsNegative(), t.Kind == warehouses.Integer && !finite, t.LengthInBytes && len(v.String()) > t.Length:
		return false
	}
	return v.Fits(t)
}
