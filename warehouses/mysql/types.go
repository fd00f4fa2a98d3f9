package mysql

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/parity/parity/warehouses"
)

// types gives the meaning of each name that the catalog or the driver has for a type.
// A TINYINT(1) is an integer, since it can hold 2.
var types = func() map[string]warehouses.Type {
	types := map[string]warehouses.Type{}
	for names, meaning := range map[string]warehouses.Type{
		"null":          {Kind: warehouses.Null},
		"tinyint":       {Kind: warehouses.Integer, Bits: 8},
		"smallint year": {Kind: warehouses.Integer, Bits: 16},
		"mediumint":     {Kind: warehouses.Integer, Bits: 24},
		"int":           {Kind: warehouses.Integer, Bits: 32},
		"bigint":        {Kind: warehouses.Integer, Bits: 64},
		"bit":           {Kind: warehouses.Integer, Bits: 65, Unsigned: true},
		"decimal":       {Kind: warehouses.Decimal},
		"float":         {Kind: warehouses.Float, Bits: 32},
		"double":        {Kind: warehouses.Float, Bits: 64},
		"char":          {Kind: warehouses.Text, Padded: true},
		"date":          {Kind: warehouses.Date},
		"time":          {Kind: warehouses.Time},
		"datetime":      {Kind: warehouses.Timestamp},
		"timestamp":     {Kind: warehouses.TimestampTZ},
		"uuid":          {Kind: warehouses.Text, Only: warehouses.UUID},
		"inet4 inet6":   {Kind: warehouses.Text, Only: warehouses.IPAddress},
		"enum":          {Kind: warehouses.Text, Only: warehouses.Enum},
		"json":          {Kind: warehouses.JSON},

		"varchar tinytext text mediumtext longtext set":                                                               {Kind: warehouses.Text},
		"binary varbinary tinyblob blob mediumblob longblob vector":                                                   {Kind: warehouses.Binary},
		"geometry point linestring polygon multipoint multilinestring multipolygon geometrycollection geomcollection": {Kind: warehouses.Binary},
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = meaning
		}
	}
	return types
}()

// characterSet, in a type's name, precedes a character set that may not convert to Unicode.
const characterSet = " character set "

var convertible = []string{"utf8mb4", "utf8mb3", "utf8", "utf16", "utf16le", "utf32", "latin1"}

// declaration is what the server says of a type.
type declaration struct {
	name, full               string // such as int, and int(5) unsigned
	charset                  string
	unsigned                 bool
	length, precision, scale int
}

func (d declaration) typeOf() warehouses.Type {
	t := types[d.name]
	t.Name = d.name
	switch {
	case d.name == "bit" && d.precision > 0:
		t.Bits = d.precision + 1
	case t.Kind == warehouses.Integer && d.unsigned:
		t.Bits, t.Unsigned, t.Name = t.Bits+1, true, d.name+" unsigned"
	case t.Kind == warehouses.Decimal:
		t.Precision, t.Scale = d.precision, d.scale
	case t.Kind == warehouses.Time, t.Kind == warehouses.Timestamp, t.Kind == warehouses.TimestampTZ:
		t.Scale = min(d.scale, maxTimeScale) // an expression may claim more
	case t.Only == warehouses.Enum:
		labelled, _ := warehouses.ParseType(d.full, nil) // a result does not tell the labels
		t.Labels = labelled.Labels
	case t.Only != "", strings.HasPrefix(d.name, "long"): // their lengths bound nothing that a user chose
	case t.Kind == warehouses.Text, t.Kind == warehouses.Binary:
		t.Length, t.LengthInBytes = d.length, strings.HasSuffix(d.name, "text")
	}
	if t.Kind == warehouses.Text && d.charset != "" && !slices.Contains(convertible, d.charset) {
		t.Name += characterSet + d.charset
	}
	return t
}

func resultColumns(rows *sql.Rows) ([]warehouses.Column, error) {
	described, err := rows.ColumnTypes()
	columns := make([]warehouses.Column, len(described))
	for i, column := range described {
		d := declaration{charset: "unknown"}
		d.name, d.unsigned = strings.CutPrefix(strings.ToLower(column.DatabaseTypeName()), "unsigned ")
		if d.name == "text" || d.name == "blob" { // a result gives these names to all four sizes
			d.name = "long" + d.name
		}
		precision, scale, _ := column.DecimalSize()
		d.precision, d.scale = int(precision), int(scale)
		columns[i] = warehouses.Column{Name: column.Name(), Type: d.typeOf()}
	}
	return columns, err
}

// number reads a catalog's number; NULL is zero.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
