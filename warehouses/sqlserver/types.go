package sqlserver

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/parity/parity/warehouses"
	"github.com/parity/parity/warehouses/internal/selectonly"
)

const guid = "UNIQUEIDENTIFIER"

// types gives the meaning of the driver's names. It lacks SQL_VARIANT and the CLR types, such as HIERARCHYID.
var types = map[string]warehouses.Type{
	"BIT":        {Kind: warehouses.Boolean},
	"TINYINT":    {Kind: warehouses.Integer, Bits: 9, Unsigned: true},
	"SMALLINT":   {Kind: warehouses.Integer, Bits: 16},
	"INT":        {Kind: warehouses.Integer, Bits: 32},
	"BIGINT":     {Kind: warehouses.Integer, Bits: 64},
	"DECIMAL":    {Kind: warehouses.Decimal},
	"SMALLMONEY": {Kind: warehouses.Decimal, Precision: 10, Scale: 4},
	"MONEY":      {Kind: warehouses.Decimal, Precision: 19, Scale: 4, In64Bits: true},
	"REAL":       {Kind: warehouses.Float, Bits: 32},
	"FLOAT":      {Kind: warehouses.Float, Bits: 64},

	"CHAR": {Kind: warehouses.Text, Padded: true}, "NCHAR": {Kind: warehouses.Text, Padded: true},
	"VARCHAR": {Kind: warehouses.Text}, "NVARCHAR": {Kind: warehouses.Text},
	"TEXT": {Kind: warehouses.Text}, "NTEXT": {Kind: warehouses.Text},
	"XML": {Kind: warehouses.Text}, guid: {Kind: warehouses.Text, Only: warehouses.UUID},
	"BINARY": {Kind: warehouses.Binary}, "VARBINARY": {Kind: warehouses.Binary}, "IMAGE": {Kind: warehouses.Binary},

	"DATE":          {Kind: warehouses.Date},
	"TIME":          {Kind: warehouses.Time},
	"SMALLDATETIME": {Kind: warehouses.Timestamp},
	// It counts three-hundredths of a second, which the driver rounds to .000, .003 and .007 as the server prints them.
	"DATETIME":       {Kind: warehouses.Timestamp, Scale: 3},
	"DATETIME2":      {Kind: warehouses.Timestamp},
	"DATETIMEOFFSET": {Kind: warehouses.TimestampTZ},
}

func (r refuted) typeOf(column *sql.ColumnType) (warehouses.Type, error) {
	name := column.DatabaseTypeName()
	t, known := types[name]
	if !known {
		return t, selectonly.ErrUnknownType
	}
	t.Name = name
	return selectonly.WithWidths(t, column), r.doubt(t)
}

var dialect = newDialect()

func newDialect() *warehouses.Dialect {
	d := selectonly.Dialect("sqlserver")
	d.Syntax = warehouses.Syntax{Brackets: true, NestedComments: true}
	d.MaxColumns = 4096
	d.Name = func(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }
	d.Text = func(text string) string { return "N" + warehouses.QuoteWith("'")(text) }
	d.Fetch = fetch
	return d
}

// The driver gives U+FFFD for half a surrogate pair, which NVARCHAR can hold. So that such a loss
// shows, the server escapes each U+FFFD that is really stored, with U+FFFF. Only a binary collation finds either.
const escaped warehouses.Template = "REPLACE(REPLACE($1 COLLATE Latin1_General_100_BIN2," +
	" NCHAR(65535), NCHAR(65535) + N'f'), NCHAR(65533), NCHAR(65535) + N'd')"

var unescape = strings.NewReplacer("\ufffff", "\uffff", "\uffffd", "\ufffd")

func isText(t warehouses.Type) bool { return t.Kind == warehouses.Text && t.Name != guid }

// fetch has the server turn a text into Unicode. The driver guesses a code page
// from the collation's language, and takes UTF-8 for Windows-1252.
func fetch(e warehouses.Expr) string {
	if !isText(e.Type) {
		return e.SQL
	}
	unicode := "CAST(" + e.SQL + " AS NVARCHAR(MAX))"
	if e.Type.Padded {
		unicode = "RTRIM(" + unicode + ")"
	}
	return escaped.Of(unicode)
}

// convert takes the values that fetch selects.
func convert(t warehouses.Type, scanned driver.Value) (driver.Value, error) {
	if t.Name == guid {
		var id mssql.UniqueIdentifier // which turns the first three groups, sent with their lowest byte first
		err := id.Scan(scanned)
		return strings.ToLower(id.String()), err
	}
	text, ok := scanned.(string)
	if !ok {
		return scanned, nil
	}
	if strings.Contains(text, "\ufffd") {
		return nil, errors.New("a text holds half of a surrogate pair, and can be compared only as VARBINARY(MAX)")
	}
	return unescape.Replace(text), nil
}
