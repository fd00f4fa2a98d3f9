package value

import (
	"strings"

	"github.com/parity/parity/warehouses"
)

// readNested reads an array, a struct or a map in the spelling of its file.
func (r Reading) readNested(text string, t warehouses.Type) (Value, bool) {
	switch r.Nested {
	case warehouses.QuotedJSON:
		v, ok := readJSON(text)
		return r.unquoteLeaves(v, t), ok
	case warehouses.BareJSON:
		return r.readBare(text, t)
	case warehouses.ControlCharacters:
		return r.readSeparated(text, t, '\x02')
	default:
	}
	if t.Kind == warehouses.Array && strings.HasPrefix(text, "{") && !r.printed {
		if v, rest, ok := r.readArrayLiteral(text, t, 0); ok && rest == "" {
			return v, true
		}
	}
	if t.Kind == warehouses.Struct && strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return r.readRowLiteral(text[1:len(text)-1], t)
	}
	return readJSON(text)
}

// unquoteLeaves reads each string as its type, and adds the fields that a struct leaves out.
func (r Reading) unquoteLeaves(v Value, t warehouses.Type) Value {
	switch {
	case t.Kind == warehouses.JSON, t.Kind == warehouses.Other:
		return v
	case v.Class == Text && !t.Kind.IsNested():
		return r.Read(v.text, t)
	}
	for i := range v.items {
		v.items[i] = r.unquoteLeaves(v.items[i], v.itemType(i, t))
	}
	if v.Class != Object {
		return v
	}
	for _, field := range t.Fields {
		if at, _ := warehouses.Resolve(field.Name, v.names); at < 0 {
			v.names, v.items = append(v.names, field.Name), append(v.items, Value{})
		}
	}
	return v.sortMembers()
}

// readArrayLiteral reads SQL's {1,"a b",NULL} from the start of the text.
func (r Reading) readArrayLiteral(text string, t warehouses.Type, depth int) (v Value, rest string, ok bool) {
	v, rest = Value{Class: List}, text[1:]
	if after, empty := strings.CutPrefix(rest, "}"); empty {
		return v, after, true
	}
	for depth < warehouses.MaxNesting {
		var item Value
		switch {
		case strings.HasPrefix(rest, "{") && t.Element.Kind == warehouses.Array:
			item, rest, ok = r.readArrayLiteral(rest, *t.Element, depth+1)
		case strings.HasPrefix(rest, "{"): // an array may have more dimensions than its type says
			item, rest, ok = r.readArrayLiteral(rest, t, depth+1)
		default:
			item, rest, ok = r.readElement(rest, *t.Element)
		}
		if !ok || rest == "" || rest[0] != ',' && rest[0] != '}' {
			break
		}
		v.items = append(v.items, item)
		if rest[0] == '}' {
			return v, rest[1:], true
		}
		rest = rest[1:]
	}
	return Value{}, "", false
}

// readElement reads one element of an array literal, which is in quotes if it is empty or holds a space or a sign of the syntax.
func (r Reading) readElement(text string, t warehouses.Type) (v Value, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text, "{},\"\\ \t\r\n")
		if end <= 0 {
			return Value{}, "", false
		}
		if text[:end] == "NULL" {
			return Value{}, text[end:], true
		}
		return r.Read(text[:end], t), text[end:], true
	}
	plain, rest, ok := unquote(text)
	return r.Read(plain, t), rest, ok
}

// unquote reads the quoted text at the start. Within it a backslash escapes, and a quote may be doubled.
func unquote(text string) (plain, rest string, ok bool) {
	var read strings.Builder
	for at := 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], `""`) || text[at] == '\\' && at+1 < len(text) {
			at++
		} else if text[at] == '"' {
			return read.String(), text[at+1:], true
		}
		read.WriteByte(text[at])
	}
	return "", "", false
}

// readRowLiteral reads what is within the parentheses of SQL's (1,"a b",), in which an empty field is NULL.
func (r Reading) readRowLiteral(text string, t warehouses.Type) (Value, bool) {
	v, rest := Value{Class: Object, names: warehouses.ColumnNames(t.Fields)}, text+","
	for _, field := range t.Fields {
		var item Value
		if strings.HasPrefix(rest, `"`) {
			plain, after, _ := unquote(rest)
			item, rest = r.Read(plain, field.Type), after
		} else if end := strings.IndexByte(rest, ','); end > 0 {
			item, rest = r.Read(rest[:end], field.Type), rest[end:]
		}
		var parted bool
		if rest, parted = strings.CutPrefix(rest, ","); !parted {
			return Value{}, false
		}
		v.items = append(v.items, item)
	}
	return v.sortMembers(), rest == ""
}

// readBare reads [x, y] and {a=1}. They have no quotes, so a text that holds ", " is read as two.
func (r Reading) readBare(text string, t warehouses.Type) (Value, bool) {
	v, open, end := Value{Class: Object}, "{", "}"
	if t.Kind == warehouses.Array {
		v, open, end = Value{Class: List}, "[", "]"
	}
	inner, opened := strings.CutPrefix(text, open)
	inner, closed := strings.CutSuffix(inner, end)
	if !opened || !closed {
		return Value{}, false
	}
	for i, item := range splitBare(inner, t) {
		if v.Class == Object {
			name, content, named := strings.Cut(item, "=")
			if !named {
				return Value{}, false
			}
			v.names, item = append(v.names, name), content
		}
		v.items = append(v.items, r.readItem(item, "null", v.itemType(i, t)))
	}
	if v.Class == Object {
		return v.sortMembers(), true
	}
	return v, true
}

// splitBare parts items at ", ", but not within the brackets of an inner value, nor before what has no name in an object.
func splitBare(text string, t warehouses.Type) (items []string) {
	if text == "" {
		return nil
	}
	nests := t.Element == nil || t.Element.Kind.IsNested() || t.Element.Kind == warehouses.JSON
	depth := 0
	for piece := range strings.SplitSeq(text, ", ") {
		if items != nil && (depth > 0 || t.Kind != warehouses.Array && !strings.Contains(piece, "=")) {
			items[len(items)-1] += ", " + piece
		} else {
			items = append(items, piece)
		}
		if nests {
			depth += strings.Count(piece, "[") + strings.Count(piece, "{") - strings.Count(piece, "]") - strings.Count(piece, "}")
		}
	}
	return items
}

func (r Reading) readItem(text, null string, t warehouses.Type) Value {
	if text == null {
		return Value{}
	}
	return r.Read(text, t)
}

// readSeparated reads items that a control character parts. Each level of
// nesting takes the next character, and a map takes two.
func (r Reading) readSeparated(text string, t warehouses.Type, separator byte) (Value, bool) {
	var items []string
	if text != "" || t.Kind == warehouses.Struct {
		items = strings.Split(text, string(separator))
	}
	if t.Kind == warehouses.Struct && len(items) != len(t.Fields) {
		return Value{}, false
	}
	v := Value{Class: Object, names: warehouses.ColumnNames(t.Fields)}
	if t.Kind == warehouses.Array {
		v = Value{Class: List}
	}
	for i, item := range items {
		next, ok := separator+1, true
		if t.Kind == warehouses.Map {
			var key string
			key, item, ok = strings.Cut(item, string(next))
			v.names, next = append(v.names, key), next+1
		}
		var read Value
		if inner := v.itemType(i, t); ok && inner.Kind.IsNested() && item != `\N` {
			read, ok = r.readSeparated(item, inner, next)
		} else {
			read = r.readItem(item, `\N`, inner)
		}
		if !ok {
			return Value{}, false
		}
		v.items = append(v.items, read)
	}
	if v.Class == Object {
		return v.sortMembers(), true
	}
	return v, true
}
