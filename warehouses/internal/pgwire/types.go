package pgwire

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/parity/parity/warehouses"
)

var builtInTypes = map[uint32]warehouses.Type{
	pgtype.BoolOID:        {Name: "boolean", Kind: warehouses.Boolean},
	pgtype.Int2OID:        {Name: "smallint", Kind: warehouses.Integer, Bits: 16},
	pgtype.Int4OID:        {Name: "integer", Kind: warehouses.Integer, Bits: 32},
	pgtype.Int8OID:        {Name: "bigint", Kind: warehouses.Integer, Bits: 64},
	pgtype.NumericOID:     {Name: "numeric", Kind: warehouses.Decimal},
	pgtype.Float4OID:      {Name: "real", Kind: warehouses.Float, Bits: 32},
	pgtype.Float8OID:      {Name: "double precision", Kind: warehouses.Float, Bits: 64},
	pgtype.TextOID:        {Name: "text", Kind: warehouses.Text},
	pgtype.VarcharOID:     {Name: "varchar", Kind: warehouses.Text},
	pgtype.BPCharOID:      {Name: "char", Kind: warehouses.Text, Padded: true},
	pgtype.ByteaOID:       {Name: "bytea", Kind: warehouses.Binary},
	pgtype.DateOID:        {Name: "date", Kind: warehouses.Date},
	pgtype.TimeOID:        {Name: "time", Kind: warehouses.Time, Scale: 6},
	pgtype.TimestampOID:   {Name: "timestamp", Kind: warehouses.Timestamp, Scale: 6},
	pgtype.TimestamptzOID: {Name: "timestamptz", Kind: warehouses.TimestampTZ, Scale: 6},
}

// BuiltInType gives the scalar types that have one number on every server of
// this protocol. The modifier holds a type's widths, or is negative.
func BuiltInType(oid uint32, modifier int32) (t warehouses.Type, known bool) {
	const header = 4 // the modifiers of texts and numerics count one
	t, known = builtInTypes[oid]
	switch widths := int(modifier) - header; {
	case t.Kind == warehouses.Decimal && widths > 0:
		// The scale has 11 signed bits: it may be negative, or exceed the precision.
		precision, scale := widths>>16, (widths&0x7ff^0x400)-0x400
		t = warehouses.DecimalType(precision, scale)
		t.Name = fmt.Sprintf("numeric(%d,%d)", precision, scale)
	case t.Kind == warehouses.Text && widths > 0:
		t.Name += fmt.Sprintf("(%d)", widths)
		t.Length = widths
	case t.Scale > 0 && modifier >= 0:
		t.Name += fmt.Sprintf("(%d)", modifier)
		t.Scale = int(modifier)
	}
	return t, known
}

// IsBeforeYearOne reports whether the canonical text of a date or a timestamp
// has a year that these servers write only with BC.
func IsBeforeYearOne(text string) bool {
	return strings.HasPrefix(text, "0000") || strings.HasPrefix(text, "-") && text != "-Infinity"
}
