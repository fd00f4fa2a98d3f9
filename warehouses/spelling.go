package warehouses

// BytesSpelling is how an export writes bytes. Each also reads \x and hex digits.
type BytesSpelling uint8

// The spellings of bytes.
const (
	PlainBytes  BytesSpelling = iota // any other text stands for its own UTF-8
	HexBytes                         // 00FF or 00 ff
	Base64Bytes                      // AP8=
)

// NestedSpelling is how an export writes arrays, structs and maps.
type NestedSpelling uint8

// The spellings of nested values.
const (
	PlainNested       NestedSpelling = iota // JSON, or an SQL literal such as {1,2}
	QuotedJSON                              // ["1","2"], where a struct leaves out its NULL fields
	BareJSON                                // [x, y] and {a=1, b=null}
	ControlCharacters                       // items parted by \002, theirs by \003, and so on
)
