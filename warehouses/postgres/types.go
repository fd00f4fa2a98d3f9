package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/pgwire"
)

// typeID is a type's number in the catalog and its modifier, which holds its widths.
type typeID struct {
	oid      uint32
	modifier int32
}

func parseTypeID(oid, modifier string) typeID {
	o, _ := strconv.ParseUint(oid, 10, 32)
	m, _ := strconv.ParseInt(modifier, 10, 32)
	return typeID{uint32(o), int32(m)}
}

func (s *session) Describe(ctx context.Context, query string) ([]warehouses.Column, error) {
	fields, err := s.conn.Fields(ctx, query)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	columns := make([]warehouses.Column, len(fields))
	for i, field := range fields {
		columns[i].Name = field.Name
		if columns[i].Type, err = s.typeOf(ctx, typeID{field.DataTypeOID, field.TypeModifier}); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (s *session) typeOf(ctx context.Context, id typeID) (t warehouses.Type, err error) {
	t, known := pgwire.BuiltInType(id.oid, id.modifier)
	if !known {
		t, known = s.types[id]
	}
	if !known {
		if t, err = s.lookUpType(ctx, id); err == nil {
			s.types[id] = t
		}
	}
	return t, err
}

// lookUpType sees through a domain to the type beneath it.
func (s *session) lookUpType(ctx context.Context, id typeID) (warehouses.Type, error) {
	found, err := s.conn.Strings(ctx, fmt.Sprintf(`SELECT format_type(oid, %d),
			CASE WHEN typtype <> 'b' THEN CAST(typtype AS text) WHEN typinput = CAST('array_in' AS regproc) THEN 'array' ELSE CAST(typname AS text) END,
			GREATEST(typbasetype, typrelid, CASE WHEN typtype = 'b' THEN typelem END), typtypmod, scale(CAST(CAST(0 AS money) AS numeric))
		FROM pg_catalog.pg_type WHERE oid = %d`, id.modifier, id.oid))
	if err != nil {
		return warehouses.Type{}, err
	}
	if len(found) == 0 {
		return warehouses.Type{}, fmt.Errorf("%w: a column's type was created after the session began", warehouses.ErrTransient)
	}
	t := warehouses.Type{Name: found[0][0]}
	class, inner := found[0][1], parseTypeID(found[0][2], found[0][3])
	switch class {
	case "d":
		return s.typeOf(ctx, inner)
	case "c":
		t.Kind = warehouses.Struct
		t.Fields, err = s.fieldsOf(ctx, inner.oid)
	case "array":
		t.Kind, t.Element = warehouses.Array, new(warehouses.Type)
		*t.Element, err = s.typeOf(ctx, typeID{inner.oid, id.modifier})
	case "e":
		t.Kind, t.Only = warehouses.Text, warehouses.Enum
		t.Labels, err = s.labelsOf(ctx, id.oid)
	case "uuid":
		t.Kind, t.Only = warehouses.Text, warehouses.UUID
	case "name":
		t.Kind, t.Length, t.LengthInBytes = warehouses.Text, 63, true
	case "char":
		t.Kind, t.Length, t.LengthInBytes = warehouses.Text, 1, true
	case "citext":
		t.Kind = warehouses.Text
	case "json", "jsonb":
		t.Kind = warehouses.JSON
	case money:
		t.Kind, t.Precision, t.In64Bits = warehouses.Decimal, 19, true
		t.Scale, err = strconv.Atoi(found[0][4]) // it follows the server's currency
	}
	return t, err
}

func (s *session) labelsOf(ctx context.Context, enum uint32) ([]string, error) {
	labels, err := s.conn.Strings(ctx, fmt.Sprintf("SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = %d ORDER BY enumsortorder", enum))
	return slices.Concat(labels...), err
}

func (s *session) fieldsOf(ctx context.Context, composite uint32) ([]warehouses.Column, error) {
	rows, err := s.conn.Strings(ctx, fmt.Sprintf(`SELECT attname, atttypid, atttypmod FROM pg_catalog.pg_attribute
		WHERE attrelid = %d AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, composite))
	fields := make([]warehouses.Column, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		fields[i].Name = rows[i][0]
		fields[i].Type, err = s.typeOf(ctx, parseTypeID(rows[i][1], rows[i][2]))
	}
	return fields, err
}
