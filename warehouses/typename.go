package warehouses

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// MaxNesting is the deepest nesting of a type or a value that Parity reads.
const MaxNesting = 200

var commonTypes = func() map[string]Type {
	types := map[string]Type{}
	for names, meaning := range map[string]Type{
		"null|void":                              {Kind: Null},
		"boolean|bool":                           {Kind: Boolean},
		"integer|int":                            {Kind: Integer},
		"tinyint|byteint":                        {Kind: Integer, Bits: 8},
		"smallint|int2":                          {Kind: Integer, Bits: 16},
		"int4|int32":                             {Kind: Integer, Bits: 32},
		"bigint|int8|int64|long":                 {Kind: Integer, Bits: 64},
		"decimal|numeric|number|bignumeric":      {Kind: Decimal},
		"float":                                  {Kind: Float},
		"double|double precision|float8|float64": {Kind: Float, Bits: 64},
		"real|float4|float32":                    {Kind: Float, Bits: 32},
		"text|string|varchar|character varying|nvarchar": {Kind: Text},
		"uuid":                        {Kind: Text, Only: UUID},
		"ipaddress":                   {Kind: Text, Only: IPAddress},
		"enum":                        {Kind: Text, Only: Enum},
		"unsigned":                    {Kind: Integer, Bits: 65, Unsigned: true},
		"char|character|bpchar|nchar": {Kind: Text, Padded: true},
		"binary|varbinary|bytes|bytea|blob|varbyte": {Kind: Binary},
		"date":                            {Kind: Date},
		"time|time without time zone":     {Kind: Time, Scale: 6},
		"json|jsonb|variant|super|object": {Kind: JSON},
		"timestamp|datetime|timestamp_ntz|timestamp without time zone":                                   {Kind: Timestamp, Scale: 6},
		"timestamptz|timestamp_tz|timestamp_ltz|timestamp with time zone|timestamp with local time zone": {Kind: TimestampTZ, Scale: 6},
	} {
		for name := range strings.SplitSeq(names, "|") {
			types[name] = meaning
		}
	}
	return types
}()

// ParseType reads a type name in any of the usual spellings: decimal(10,2),
// text[], array<int>, map(text, date), struct<a:int>, row(a integer). own adds
// or overrides the meaning of lower-case names, such as an engine's 32-bit
// "float". A name that is not known has the kind Other.
func ParseType(text string, own map[string]Type) (Type, error) {
	parser := typeParser{rest: text, own: own}
	parsed, ok := parser.parse(0)
	if !ok || strings.TrimSpace(parser.rest) != "" {
		return Type{}, fmt.Errorf("%.200q is not a type name", text)
	}
	return parsed, nil
}

type typeParser struct {
	rest string
	own  map[string]Type
}

var (
	typeWords     = regexp.MustCompile(`^\s*"?([\pL_][\w. ]*)"?`)
	typeArguments = regexp.MustCompile(`^\s*\(((?:[^()']|'[^']*')*)\)([A-Za-z ]*)`)
	typeWidths    = regexp.MustCompile(`^\s*(\d{1,9})\s*(?:,\s*(-?\d{1,4})|(bits|bytes))?\s*$`)
	enumLabel     = regexp.MustCompile(`'((?:[^']|'')*)'`)
	typeNotNull   = regexp.MustCompile(`(?i)\s*\bnot null\s*$`)
	nestedOpen    = regexp.MustCompile(`(?i)^\s*(array|list|map|struct|row|object)\s*[<(]`)
	nestedClose   = regexp.MustCompile(`^\s*[>)]`)
	nestedComma   = regexp.MustCompile(`^\s*,`)
	arraySuffix   = regexp.MustCompile(`^\s*\[(\d{0,9})\]`)
	fieldName     = regexp.MustCompile("^\\s*(?:\"((?:[^\"]|\"\")*)\"|`((?:[^`]|``)*)`|([^\\s:,<>()]+))\\s*:?")
)

func (p *typeParser) take(pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(p.rest)
	if match != nil {
		p.rest = p.rest[len(match[0]):]
	}
	return match
}

func (p *typeParser) parse(depth int) (parsed Type, ok bool) {
	start := p.rest
	if depth > MaxNesting {
		return Type{}, false
	}
	if open := p.take(nestedOpen); open != nil {
		parsed, ok = p.nested(strings.ToLower(open[1]), depth+1)
	} else {
		parsed, ok = p.scalar()
	}
	for ; ok && depth <= MaxNesting; depth++ {
		parsed.Name = strings.TrimSpace(start[:len(start)-len(p.rest)])
		suffix := p.take(arraySuffix)
		if suffix == nil {
			return parsed, true
		}
		length, _ := strconv.Atoi(suffix[1]) // zero if none is written
		parsed = Type{Kind: Array, Element: new(parsed), Length: length}
	}
	return Type{}, false
}

func (p *typeParser) nested(word string, depth int) (Type, bool) {
	named := word == "struct" || word == "row" || word == "object"
	var parts []Column
	for more := true; more; more = p.take(nestedComma) != nil {
		var part Column
		if named {
			name := p.take(fieldName)
			if name == nil {
				return Type{}, false
			}
			part.Name = strings.ReplaceAll(name[1], `""`, `"`) + strings.ReplaceAll(name[2], "``", "`") + name[3]
		}
		var ok bool
		if part.Type, ok = p.parse(depth); !ok {
			return Type{}, false
		}
		parts = append(parts, part)
	}
	switch closed := p.take(nestedClose) != nil; {
	case named:
		return Type{Kind: Struct, Fields: parts}, closed
	case word == "map":
		return Type{Kind: Map, Key: &parts[0].Type, Element: &parts[len(parts)-1].Type}, closed && len(parts) == 2
	default:
		return Type{Kind: Array, Element: &parts[0].Type}, closed && len(parts) == 1
	}
}

func (p *typeParser) scalar() (Type, bool) {
	words := p.take(typeWords)
	if words == nil {
		return Type{}, false
	}
	name, arguments := words[1], ""
	if match := p.take(typeArguments); match != nil {
		name, arguments = name+" "+match[2], match[1]
	}
	name = strings.ToLower(strings.Join(strings.Fields(typeNotNull.ReplaceAllString(name, "")), " "))
	parsed, known := p.own[name]
	if !known {
		parsed = commonTypes[name]
	}
	if parsed.Only == Enum {
		for _, label := range enumLabel.FindAllStringSubmatch(arguments, -1) {
			parsed.Labels = append(parsed.Labels, strings.ReplaceAll(label[1], "''", "'"))
		}
	}
	widths := typeWidths.FindStringSubmatch(arguments)
	if widths == nil {
		return parsed, true
	}
	first, _ := strconv.Atoi(widths[1])
	switch {
	case widths[3] == "bits" && parsed.Unsigned:
		parsed.Bits = first + 1
	case widths[3] == "bits":
		parsed.Bits = first
	case parsed.Kind == Decimal:
		scale, _ := strconv.Atoi(widths[2])
		parsed = DecimalType(first, scale)
	case parsed.Kind == Text:
		parsed.Length, parsed.LengthInBytes = first, widths[3] == "bytes"
	case parsed.Kind == Binary:
		parsed.Length = first
	case parsed.Kind == Time || parsed.Kind == Timestamp || parsed.Kind == TimestampTZ:
		parsed.Scale = first
	}
	return parsed, true
}
