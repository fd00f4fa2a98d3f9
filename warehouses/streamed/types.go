package streamed

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/selectonly"
)

// ownTypes amends the usual names of types with those that drivers report.
var ownTypes = func() map[string]warehouses.Type {
	types := map[string]warehouses.Type{}
	for names, meaning := range map[string]warehouses.Type{
		"utinyint|unsigned tinyint|uint8":    {Kind: warehouses.Integer, Bits: 9, Unsigned: true},
		"int16|year":                         {Kind: warehouses.Integer, Bits: 16},
		"usmallint|unsigned smallint|uint16": {Kind: warehouses.Integer, Bits: 17, Unsigned: true},
		"mediumint":                          {Kind: warehouses.Integer, Bits: 24},
		"unsigned mediumint":                 {Kind: warehouses.Integer, Bits: 25, Unsigned: true},
		"int|integer":                        {Kind: warehouses.Integer, Bits: 32},
		"uinteger|unsigned int|uint32":       {Kind: warehouses.Integer, Bits: 33, Unsigned: true},
		"ubigint|unsigned bigint|uint64":     {Kind: warehouses.Integer, Bits: 65, Unsigned: true},
		"hugeint|int128":                     {Kind: warehouses.Integer, Bits: 128},
		"decfloat":                           {Kind: warehouses.Decimal},
		// FLOAT and REAL have 64 bits in some databases, and narrowing those would lose digits.
		"float|real|binary_double": {Kind: warehouses.Float, Bits: 64},
		"binary_float":             {Kind: warehouses.Float, Bits: 32},
		// One of Oracle's drivers calls every text NCHAR, so its trailing blanks have to count.
		"varchar2|nvarchar2|nchar|vargraphic|tinytext|mediumtext|longtext|clob|nclob|name|enum8|enum16|set": {Kind: warehouses.Text},
		"raw|tinyblob|mediumblob|longblob":   {Kind: warehouses.Binary},
		"date32":                             {Kind: warehouses.Date},
		"timestamp_s|timestamp_ms|datetime2": {Kind: warehouses.Timestamp, Scale: 6},
		"timestamp_ns":                       {Kind: warehouses.Timestamp, Scale: 9},
		"datetime64|datetimeoffset":          {Kind: warehouses.TimestampTZ, Scale: 6},
		// These usual names mean too many things.
		"long|variant|super|object": {},
	} {
		for name := range strings.SplitSeq(names, "|") {
			types[name] = meaning
		}
	}
	return types
}()

// wrapped matches ClickHouse's ways of storing a type, which do not change its values.
var wrapped = regexp.MustCompile(`^(?:Nullable|LowCardinality)\((.*)\)$`)

func (h habits) typeOf(column *sql.ColumnType) (warehouses.Type, error) {
	name := column.DatabaseTypeName()
	for wrapped.MatchString(name) {
		name = wrapped.FindStringSubmatch(name)[1]
	}
	if name == "" { // as for an expression in SQLite; a value that is neither text nor an integer is then refused
		return warehouses.TextType, nil
	}
	t, err := warehouses.ParseType(name, ownTypes)
	switch {
	case err != nil, t.Kind == warehouses.Other, t.Kind.IsNested():
		return t, selectonly.ErrUnknownType
	case strings.EqualFold(name, "float") && !h.wholeFloats:
		return t, errors.New("which this database sends with too few digits")
	case t.Kind == warehouses.Float && column.ScanType() == reflect.TypeFor[float32]():
		t.Bits = 32
	case name == "Int8": // ClickHouse counts bits where PostgreSQL counts bytes
		t.Bits = 8
	case name == "DateTime", strings.HasPrefix(name, "DateTime("): // which ClickHouse keeps as an instant
		t.Kind, t.Scale = warehouses.TimestampTZ, 0
	}
	return selectonly.WithWidths(t, column), nil
}

// convert turns a driver's own types for numbers and UUIDs into text.
func convert(t warehouses.Type, scanned driver.Value) (driver.Value, error) {
	switch v := scanned.(type) {
	case string, float64, bool:
		return v, nil
	case int64:
		if t.Name == "" {
			return strconv.FormatInt(v, 10), nil
		}
	case []byte:
		if len(v) == 16 && t.Only == warehouses.UUID {
			return fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:]), nil
		}
	case fmt.Stringer:
		if t.Kind.IsExact() || t.Only == warehouses.UUID {
			return v.String(), nil
		}
	}
	return scanned, nil
}
