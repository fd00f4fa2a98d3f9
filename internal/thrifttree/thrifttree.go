// Package thrifttree reads and writes messages of Thrift's binary protocol as
// trees, for a service whose generated bindings are private to its driver.
package thrifttree

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

// Value is a node of a message. The zero value stands for an absent field, so
// a path through absent fields gives zeros.
type Value struct {
	Type   thrift.TType
	Int    int64 // of an integer or a boolean
	Text   string
	Fields Fields
	Items  []Value // of a list; of a map, keys and values in turn
}

// Fields are the parts of a struct, by number.
type Fields map[int16]Value

// Struct makes a struct.
func Struct(fields Fields) Value { return Value{Type: thrift.STRUCT, Fields: fields} }

// List makes a list of structs.
func List(structs ...Value) Value { return Value{Type: thrift.LIST, Items: structs} }

// Text makes a string or a binary.
func Text(text string) Value { return Value{Type: thrift.STRING, Text: text} }

// I32 makes a 32-bit integer or an enumeration.
func I32(n int) Value { return Value{Type: thrift.I32, Int: int64(n)} }

// I64 makes a 64-bit integer.
func I64(n int64) Value { return Value{Type: thrift.I64, Int: n} }

// Bool makes a boolean.
func Bool(b bool) Value {
	if b {
		return Value{Type: thrift.BOOL, Int: 1}
	}
	return Value{Type: thrift.BOOL}
}

// At follows a path of field numbers.
func (v Value) At(path ...int16) Value {
	for _, field := range path {
		v = v.Fields[field]
	}
	return v
}

// Present reports whether the field was in the message.
func (v Value) Present() bool { return v.Type != thrift.STOP }

// Message is a call, whose Body has the request in field 1, or a reply, whose
// Body has the response in field 0.
type Message struct {
	Method   string
	Sequence int32
	Body     Value
}

// Decode reads a message. It drops the types that a [Value] has no room for.
func Decode(encoded []byte) (message Message, err error) {
	ctx := context.Background()
	in := thrift.NewTBinaryProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(encoded)}, nil)
	if message.Method, _, message.Sequence, err = in.ReadMessageBegin(ctx); err == nil {
		message.Body, err = read(ctx, in, thrift.STRUCT, thrift.DEFAULT_RECURSION_DEPTH)
	}
	return message, err
}

func read(ctx context.Context, in thrift.TProtocol, t thrift.TType, depth int) (v Value, err error) {
	if depth == 0 {
		return v, errors.New("the message is nested too deeply")
	}
	switch v.Type = t; t {
	case thrift.BOOL:
		b, err := in.ReadBool(ctx)
		return Bool(b), err
	case thrift.I32:
		n, err := in.ReadI32(ctx)
		return I32(int(n)), err
	case thrift.I64:
		v.Int, err = in.ReadI64(ctx)
	case thrift.STRING:
		v.Text, err = in.ReadString(ctx)
	case thrift.STRUCT:
		v.Fields, err = readFields(ctx, in, depth-1)
	case thrift.LIST:
		item, size, err := in.ReadListBegin(ctx)
		if err == nil {
			v.Items, err = readItems(ctx, in, size, depth-1, item)
		}
		return v, err
	case thrift.MAP:
		key, item, size, err := in.ReadMapBegin(ctx)
		if err == nil {
			v.Items, err = readItems(ctx, in, size, depth-1, key, item)
		}
		return v, err
	default:
		return Value{}, in.Skip(ctx, t)
	}
	return v, err
}

func readFields(ctx context.Context, in thrift.TProtocol, depth int) (Fields, error) {
	for fields := (Fields{}); ; {
		_, t, number, err := in.ReadFieldBegin(ctx)
		if err != nil || t == thrift.STOP {
			return fields, err
		}
		if fields[number], err = read(ctx, in, t, depth); err != nil {
			return nil, err
		}
	}
}

func readItems(ctx context.Context, in thrift.TProtocol, size, depth int, types ...thrift.TType) (items []Value, err error) {
	for i := 0; i < size*len(types) && err == nil; i++ {
		var item Value
		item, err = read(ctx, in, types[i%len(types)], depth)
		items = append(items, item)
	}
	return items, err
}

// EncodeReply writes a message made with this package's constructors.
func EncodeReply(message Message) ([]byte, error) {
	ctx, buffer := context.Background(), thrift.NewTMemoryBuffer()
	out := thrift.NewTBinaryProtocolConf(buffer, nil)
	err := errors.Join(out.WriteMessageBegin(ctx, message.Method, thrift.REPLY, message.Sequence), write(ctx, out, message.Body))
	return buffer.Bytes(), err
}

func write(ctx context.Context, out thrift.TProtocol, v Value) (err error) {
	switch v.Type {
	case thrift.BOOL:
		return out.WriteBool(ctx, v.Int != 0)
	case thrift.I32:
		return out.WriteI32(ctx, int32(v.Int))
	case thrift.I64:
		return out.WriteI64(ctx, v.Int)
	case thrift.STRING:
		return out.WriteString(ctx, v.Text)
	case thrift.STRUCT:
		for number, field := range v.Fields {
			if field.Present() {
				err = errors.Join(err, out.WriteFieldBegin(ctx, "", field.Type, number), write(ctx, out, field))
			}
		}
		return errors.Join(err, out.WriteFieldStop(ctx))
	case thrift.LIST:
		err = out.WriteListBegin(ctx, thrift.STRUCT, len(v.Items))
		for _, item := range v.Items {
			err = errors.Join(err, write(ctx, out, item))
		}
		return err
	}
	return fmt.Errorf("cannot write a %s", v.Type)
}
