package rowdiff

import (
	"time"

	"github.com/parity/parity/assertions/internal/bind"
	"github.com/parity/parity/assertions/internal/query"
	"github.com/parity/parity/internal/value"
	"github.com/parity/parity/warehouses"
)

// encoding is what the two sides hash for a column. Its one duty: values with
// equal encodings match. Values that match may still be encoded differently,
// which costs a fetch, so a rule that an engine cannot apply is left out.
type encoding struct {
	// values are the normalised values, which may be NULL. One is empty where its engine has none.
	values [2]query.Expr
	// texts are their canonical texts; empty where an engine cannot print them.
	texts [2]string
	// free says that a text may hold anything, even a separator.
	free bool
	// complete says that the converse holds too: identical values have equal encodings.
	complete bool
}

func (e encoding) exists() bool {
	return e.values[value.Source].SQL != "" && e.values[value.Target].SQL != ""
}

func encode(c *bind.Column, tables [2]*bind.Table) encoding {
	e := encoding{complete: true}
	for side, table := range tables {
		encoded, complete := encodeSide(c, table, tables)
		if encoded.SQL != "" {
			e.values[side], e.texts[side] = encoded, table.Dialect.Print(encoded)
		}
		e.free = e.free || isNested(c.Form.Type) || bind.Family(encoded.Type.Kind) == warehouses.Text
		e.complete = e.complete && complete
	}
	if bind.AreEmbedded(tables) && (e.texts[value.Source] == "" || e.texts[value.Target] == "") {
		for side, table := range tables {
			e.texts[side] = table.InGo(c, value.Value.Key)
			e.values[side] = query.Text(e.texts[side])
		}
		e.free, e.complete = true, true
	}
	return e
}

func encodeSide(c *bind.Column, table *bind.Table, tables [2]*bind.Table) (encoded query.Expr, complete bool) {
	o, other := table.Operand(c), tables[table.Side.Other()].Operand(c)
	nested, embedded, bothEmbedded := isNested(c.Form.Type), table.Link.IsEmbedded(), bind.AreEmbedded(tables)
	printsAlike := c.Form.Type.Kind == warehouses.JSON || o.Holds.Shape() == other.Holds.Shape()
	switch {
	case c.Form.KeepFloatsApart:
	case o.Type.Kind == warehouses.Null:
		return query.Text(table.Dialect.Cast("NULL", warehouses.TextType)), true
	case !nested && !o.NeedsReading(c):
		return normalised(table, c), table.IsPlain(c) && (c.Form.Type.Kind != warehouses.Float || o.Holds.Bits == c.Form.Type.Bits && o.Type.Kind == warehouses.Float)
	case areStoredAlike(c, o, other) && (!embedded || bothEmbedded && !c.Form.Rules.Normalising()):
		return o.Expr, false
	case embedded && (!nested || !bothEmbedded && printsAlike):
		return query.Text(table.InGo(c, func(normal value.Value) string { return normal.Print(c.Form.Type) })), !nested
	case c.Form.Type.Kind == warehouses.Boolean && o.Type.Kind.IsExact() && o.Path == nil && !embedded:
		return query.Text(integerAsBoolean.Of(o.SQL, "'unreadable in the "+table.Side.String()+"'")), false
	case !embedded && readsAsPrinted(c, table.Side, o, other):
		return o.Expr, false
	}
	return query.Expr{}, false
}

// integerAsBoolean prints the flag $1 of an engine that has no booleans, and gives $2 for any other number.
const integerAsBoolean warehouses.Template = "CASE WHEN $1 = 0 THEN 'false' WHEN $1 = 1 THEN 'true' WHEN $1 IS NOT NULL THEN $2 END"

func isNested(t warehouses.Type) bool { return t.Kind.IsNested() || t.Kind == warehouses.JSON }

// areStoredAlike reports whether two operands match wherever they are identical.
func areStoredAlike(c *bind.Column, a, b bind.Operand) bool {
	kind := c.Form.Type.Kind
	sameStorage := a.Holds.Shape() == b.Holds.Shape() && a.Type.Kind == b.Type.Kind && a.Reading == b.Reading
	asTheyAre := a.Path == nil && b.Path == nil && a.ReadAs == nil && b.ReadAs == nil && c.Form.Rules.Zones == [2]*time.Location{}
	asTheyAre = asTheyAre && !value.IsRespelt(a.Holds, c.Form.Type)
	readable := bind.Family(a.Holds.Kind) == bind.Family(kind) || a.Readable || b.Readable || c.Form.Rules.AsJSON && kind == warehouses.JSON
	return sameStorage && asTheyAre && readable
}

// readsAsPrinted reports whether a stored text that equals the other side's print reads as that value.
func readsAsPrinted(c *bind.Column, side value.Side, o, other bind.Operand) bool {
	kind := c.Form.Type.Kind
	if o.Path != nil || c.Form.Rules.Zones[side] != nil || kind == warehouses.Float || kind.IsNested() || o.ReadAs != nil && o.ReadAs.Kind != kind {
		return false
	}
	if kind == warehouses.JSON {
		return o.Holds.Kind == warehouses.JSON || o.Holds.Kind == warehouses.Text && other.Holds.Kind == warehouses.JSON
	}
	return o.Type.Kind == warehouses.Text && (!other.NeedsReading(c) || other.Readable)
}
