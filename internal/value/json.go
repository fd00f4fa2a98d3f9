package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/parity/parity/warehouses"
)

func readJSON(text string) (Value, bool) {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	v, ok := decodeJSON(decoder, 0)
	if v.IsNull() {
		v.Class = JSONNull
	}
	_, err := decoder.ReadToken()
	return v, ok && errors.Is(err, io.EOF)
}

func decodeJSON(decoder *jsontext.Decoder, depth int) (Value, bool) {
	if kind := decoder.PeekKind(); kind == '[' || kind == '{' {
		return decodeItems(decoder, depth)
	}
	raw, err := decoder.ReadValue()
	switch kind := raw.Kind(); {
	case err != nil:
		return Value{}, false
	case kind == 'n':
		return Value{}, true
	case kind == 't' || kind == 'f':
		return OfBool(kind == 't'), true
	case kind == '0':
		return Reading{}.readNumber(string(raw), warehouses.Type{Kind: warehouses.Decimal})
	}
	// A string with half a surrogate pair or an invalid byte keeps its spelling, since decoding would make all such alike.
	text, err := jsontext.AppendUnquote(nil, raw)
	if err != nil {
		text = raw
	}
	return Value{Class: Text, text: string(text), inJSON: true}, true
}

func decodeItems(decoder *jsontext.Decoder, depth int) (Value, bool) {
	opening, err := decoder.ReadToken()
	if err != nil || depth >= warehouses.MaxNesting {
		return Value{}, false
	}
	v, isObject := Value{Class: List}, opening.Kind() == '{'
	for kind := decoder.PeekKind(); kind != ']' && kind != '}'; kind = decoder.PeekKind() {
		item, ok := decodeJSON(decoder, depth+1)
		switch {
		case !ok:
			return Value{}, false
		case isObject && len(v.names) == len(v.items):
			v.names = append(v.names, item.text)
		default:
			v.items = append(v.items, item)
		}
	}
	if _, err := decoder.ReadToken(); err != nil || !isObject {
		return v, err == nil
	}
	return v.sortMembers(), true
}

// JSON writes the value as compact JSON in canonical order.
func (v Value) JSON() string {
	var out strings.Builder
	v.writeJSON(&out)
	return out.String()
}

func (v Value) writeJSON(out *strings.Builder) {
	switch {
	case v.Class == Null, v.Class == JSONNull:
		out.WriteString("null")
	case v.Class == Boolean, v.Class == Number && v.extreme == finite:
		out.WriteString(v.String())
	case v.Class == List, v.Class == Object:
		brackets := "[]"
		if v.Class == Object {
			brackets = "{}"
		}
		out.WriteByte(brackets[0])
		for i, item := range v.items {
			if i > 0 {
				out.WriteByte(',')
			}
			if v.Class == Object {
				writeJSONString(out, v.names[i])
				out.WriteByte(':')
			}
			item.writeJSON(out)
		}
		out.WriteByte(brackets[1])
	default:
		writeJSONString(out, v.String())
	}
}

// writeJSONString escapes only what JSON requires, as warehouses do.
func writeJSONString(out *strings.Builder, text string) {
	out.WriteByte('"')
	for _, c := range []byte(text) {
		if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			out.WriteString(`\` + `"\bfnrt`[short:short+1])
		} else if c < ' ' {
			fmt.Fprintf(out, `\u%04x`, c)
		} else {
			out.WriteByte(c)
		}
	}
	out.WriteByte('"')
}

// Member follows names into nested objects. An absent member is NULL, and one
// that several names could mean is Unreadable.
func (v Value) Member(path []string) Value {
	for _, name := range path {
		if v.Class == Text {
			v = Reading{}.Read(v.text, warehouses.Type{Kind: warehouses.JSON})
		}
		if v.Class == Unreadable {
			return v
		}
		at, err := warehouses.Resolve(name, v.names)
		if err != nil {
			return Value{Class: Unreadable, text: v.JSON()}
		}
		if at < 0 {
			return Value{}
		}
		v = v.items[at]
	}
	return v
}

// Without drops the member at a path of names, where there is one.
func (v Value) Without(path []string) Value {
	return v.edited(path, func(object Value, at int) Value {
		object.names, object.items = slices.Delete(object.names, at, at+1), slices.Delete(object.items, at, at+1)
		return object
	})
}

// Blanked makes NULL of the member at a path of names, where there is one.
func (v Value) Blanked(path []string) Value {
	return v.edited(path, func(object Value, at int) Value {
		object.items[at] = Value{}
		return object
	})
}

// edited applies edit to a copy of the object that holds the member at a path.
func (v Value) edited(path []string, edit func(object Value, at int) Value) Value {
	at, _ := warehouses.Resolve(path[0], v.names)
	if at < 0 {
		return v
	}
	v.names, v.items = slices.Clone(v.names), slices.Clone(v.items)
	if len(path) == 1 {
		return edit(v, at)
	}
	v.items[at] = v.items[at].edited(path[1:], edit)
	return v
}
