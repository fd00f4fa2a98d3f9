package value

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/parity/parity/warehouses"
)

func readJSON(text string) (Value, bool) {
	if !json.Valid([]byte(text)) {
		return Value{}, false
	}
	v, ok := fromJSON(gjson.Parse(text), 0)
	if v.IsNull() {
		v.Class = JSONNull
	}
	return v, ok
}

func fromJSON(node gjson.Result, depth int) (v Value, ok bool) {
	switch node.Type {
	case gjson.Null:
		return Value{}, true
	case gjson.True, gjson.False:
		return OfBool(node.Bool()), true
	case gjson.Number:
		return Reading{}.readNumber(strings.TrimSpace(node.Raw), warehouses.Type{Kind: warehouses.Decimal})
	case gjson.String:
		return Value{Class: Text, text: jsonString(node), inJSON: true}, true
	default:
	}
	v, ok = Value{Class: List}, depth < warehouses.MaxNesting
	isObject := node.IsObject()
	node.ForEach(func(name, member gjson.Result) bool {
		var item Value
		if ok {
			item, ok = fromJSON(member, depth+1)
		}
		if v.items = append(v.items, item); isObject {
			v.names = append(v.names, jsonString(name))
		}
		return ok
	})
	if isObject {
		return v.sortMembers(), ok
	}
	return v, ok
}

// jsonString keeps the spelling of a string with half a surrogate pair, since
// decoding would make all such halves alike.
func jsonString(node gjson.Result) string {
	if strings.ContainsRune(node.Str, utf8.RuneError) && strings.Contains(strings.ToLower(node.Raw), `\ud`) {
		return node.Raw
	}
	return node.Str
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
		brackets := map[bool]string{true: "[]", false: "{}"}[v.Class == List]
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
	at, _ := warehouses.Resolve(path[0], v.names)
	if at < 0 {
		return v
	}
	v.names, v.items = slices.Clone(v.names), slices.Clone(v.items)
	if len(path) > 1 {
		v.items[at] = v.items[at].Without(path[1:])
		return v
	}
	v.names, v.items = slices.Delete(v.names, at, at+1), slices.Delete(v.items, at, at+1)
	return v
}
