// Package thriftrpc is Thrift's binary protocol and SASL transport for clients and servers, with no generated code.
//
// A message is a Go struct whose fields have tags such as `thrift:"1"`. They may be bool, int8, int16, int32, int64, float64,
// string, []byte, slices, maps, structs and pointers. A nil pointer, slice or map is left out, unless its tag adds ",required".
// A slice is a list, or with ",set" a set. A field of the type Rest keeps the fields that the struct does not name.
package thriftrpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
)

// Rest holds fields as they came, so that a struct is written back whole.
type Rest struct{ encoded []byte }

// Raw is a struct that is already encoded, with its closing byte, in pieces. It can only be written.
type Raw [][]byte

type field struct {
	id            int16
	index         int
	required, set bool
}

type layout struct {
	fields []field
	// rest is the index of a field of the type Rest, or -1.
	rest int
}

// layouts remembers each struct type's layout.
var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{rest: -1}
	for i := range t.NumField() {
		options := strings.Split(t.Field(i).Tag.Get("thrift"), ",")
		if id, err := strconv.ParseInt(options[0], 10, 16); err == nil {
			l.fields = append(l.fields, field{int16(id), i, slices.Contains(options, "required"), slices.Contains(options, "set")})
		} else if t.Field(i).Type == reflect.TypeFor[Rest]() {
			l.rest = i
		}
	}
	layouts.Store(t, l)
	return l
}

func kindOf(t reflect.Type, set bool) thrift.TType {
	switch t.Kind() {
	case reflect.Pointer:
		return kindOf(t.Elem(), set)
	case reflect.Bool:
		return thrift.BOOL
	case reflect.Int8:
		return thrift.BYTE
	case reflect.Int16:
		return thrift.I16
	case reflect.Int32:
		return thrift.I32
	case reflect.Int64:
		return thrift.I64
	case reflect.Float64:
		return thrift.DOUBLE
	case reflect.String:
		return thrift.STRING
	case reflect.Map:
		return thrift.MAP
	case reflect.Struct, reflect.Interface:
		return thrift.STRUCT
	case reflect.Slice:
		switch {
		case t == reflect.TypeFor[Raw]():
			return thrift.STRUCT
		case t.Elem().Kind() == reflect.Uint8:
			return thrift.STRING
		case set:
			return thrift.SET
		}
		return thrift.LIST
	}
	panic(fmt.Sprintf("%s is no Thrift type", t))
}

// Write encodes a struct, or a pointer to one, in the binary protocol. A field of an interface type may hold any struct.
func Write(ctx context.Context, p thrift.TProtocol, message any) error {
	return write(ctx, p, reflect.ValueOf(message))
}

// write relies on the binary protocol, which marks neither the start of a struct nor the end of a field, a list or a map.
func write(ctx context.Context, p thrift.TProtocol, v reflect.Value) (err error) {
	switch kind := kindOf(v.Type(), false); {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return write(ctx, p, reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Interface:
		return write(ctx, p, v.Elem())
	case v.Kind() == reflect.String:
		return p.WriteString(ctx, v.String())
	case v.Kind() == reflect.Struct:
		return writeStruct(ctx, p, v)
	case kind == thrift.BOOL:
		return p.WriteBool(ctx, v.Bool())
	case kind == thrift.BYTE:
		return p.WriteByte(ctx, int8(v.Int()))
	case kind == thrift.I16:
		return p.WriteI16(ctx, int16(v.Int()))
	case kind == thrift.I32:
		return p.WriteI32(ctx, int32(v.Int()))
	case kind == thrift.I64:
		return p.WriteI64(ctx, v.Int())
	case kind == thrift.DOUBLE:
		return p.WriteDouble(ctx, v.Float())
	case kind == thrift.STRING:
		return p.WriteBinary(ctx, v.Bytes())
	case kind == thrift.STRUCT:
		for i := 0; err == nil && i < v.Len(); i++ {
			_, err = p.Transport().Write(v.Index(i).Bytes())
		}
	case kind == thrift.MAP:
		err = p.WriteMapBegin(ctx, kindOf(v.Type().Key(), false), kindOf(v.Type().Elem(), false), v.Len())
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			err = cmp.Or(err, write(ctx, p, key), write(ctx, p, v.MapIndex(key)))
		}
	default:
		// A set starts as a list does.
		err = p.WriteListBegin(ctx, kindOf(v.Type().Elem(), false), v.Len())
		for i := 0; err == nil && i < v.Len(); i++ {
			err = write(ctx, p, v.Index(i))
		}
	}
	return err
}

func writeStruct(ctx context.Context, p thrift.TProtocol, v reflect.Value) error {
	l := layoutOf(v.Type())
	for _, f := range l.fields {
		value := v.Field(f.index)
		if k := value.Kind(); !f.required && (k == reflect.Pointer || k == reflect.Slice || k == reflect.Map || k == reflect.Interface) && value.IsNil() {
			continue
		}
		if err := cmp.Or(p.WriteFieldBegin(ctx, "", kindOf(value.Type(), f.set), f.id), write(ctx, p, value)); err != nil {
			return err
		}
	}
	if l.rest >= 0 {
		if _, err := p.Transport().Write(v.Field(l.rest).Interface().(Rest).encoded); err != nil {
			return err
		}
	}
	return p.WriteFieldStop(ctx)
}

// Read decodes a struct in the binary protocol into what message points at. Like generated code, it skips a field
// of an unexpected type. An empty list, map or binary is read as one that is not nil.
func Read(ctx context.Context, p thrift.TProtocol, message any) error {
	return read(ctx, p, reflect.ValueOf(message).Elem(), thrift.DEFAULT_RECURSION_DEPTH)
}

func malformed(problem string) error {
	return thrift.NewTProtocolExceptionWithType(thrift.INVALID_DATA, errors.New(problem))
}

func readInto[T, U int8 | int16 | int32 | int64 | float64](ctx context.Context, read func(context.Context) (T, error), set func(U)) error {
	value, err := read(ctx)
	set(U(value))
	return err
}

func read(ctx context.Context, p thrift.TProtocol, v reflect.Value, depth int) error {
	switch kind := kindOf(v.Type(), false); {
	case depth == 0:
		return malformed("a message is nested too deeply")
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return read(ctx, p, v.Elem(), depth)
	case v.Kind() == reflect.Interface:
		return read(ctx, p, v.Elem(), depth)
	case v.Kind() == reflect.String:
		text, err := p.ReadString(ctx)
		v.SetString(text)
		return err
	case kind == thrift.BOOL:
		flag, err := p.ReadBool(ctx)
		v.SetBool(flag)
		return err
	case kind == thrift.BYTE:
		return readInto(ctx, p.ReadByte, v.SetInt)
	case kind == thrift.I16:
		return readInto(ctx, p.ReadI16, v.SetInt)
	case kind == thrift.I32:
		return readInto(ctx, p.ReadI32, v.SetInt)
	case kind == thrift.I64:
		return readInto(ctx, p.ReadI64, v.SetInt)
	case kind == thrift.DOUBLE:
		return readInto(ctx, p.ReadDouble, v.SetFloat)
	case kind == thrift.STRING:
		text, err := p.ReadString(ctx)
		v.SetBytes([]byte(text))
		return err
	case kind == thrift.STRUCT:
		return readStruct(ctx, p, v, depth-1)
	case kind == thrift.MAP:
		return readMap(ctx, p, v, depth-1)
	}
	kind, size, err := p.ReadListBegin(ctx)
	if err == nil && size > 0 && kind != kindOf(v.Type().Elem(), false) {
		return malformed("a list has members of another type")
	}
	// It grows as members come, since the size may be a lie.
	v.Set(reflect.MakeSlice(v.Type(), 0, min(max(size, 0), 1024)))
	for i := 0; err == nil && i < size; i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		err = read(ctx, p, v.Index(i), depth-1)
	}
	return err
}

func readMap(ctx context.Context, p thrift.TProtocol, v reflect.Value, depth int) error {
	t := v.Type()
	keyKind, valueKind, size, err := p.ReadMapBegin(ctx)
	if err == nil && size > 0 && (keyKind != kindOf(t.Key(), false) || valueKind != kindOf(t.Elem(), false)) {
		return malformed("a map has members of another type")
	}
	for v.Set(reflect.MakeMap(t)); err == nil && size > 0; size-- {
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err = read(ctx, p, key, depth); err == nil {
			err = read(ctx, p, value, depth)
			v.SetMapIndex(key, value)
		}
	}
	return err
}

func readStruct(ctx context.Context, p thrift.TProtocol, v reflect.Value, depth int) error {
	l := layoutOf(v.Type())
	for {
		_, kind, id, err := p.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return err
		}
		switch at := slices.IndexFunc(l.fields, func(f field) bool { return f.id == id }); {
		case at >= 0 && kind == kindOf(v.Field(l.fields[at].index).Type(), l.fields[at].set):
			err = read(ctx, p, v.Field(l.fields[at].index), depth)
		case at < 0 && l.rest >= 0:
			err = v.Field(l.rest).Addr().Interface().(*Rest).keep(ctx, p, kind, id, depth)
		default:
			err = thrift.Skip(ctx, p, kind, depth)
		}
		if err != nil {
			return err
		}
	}
}

// keep skips a field's value, and copies it on the way.
func (r *Rest) keep(ctx context.Context, p thrift.TProtocol, kind thrift.TType, id int16, depth int) error {
	buffer := thrift.NewTMemoryBuffer()
	copied := thrift.NewTBinaryProtocolConf(buffer, nil)
	err := cmp.Or(copied.WriteFieldBegin(ctx, "", kind, id), thrift.Skip(ctx, &thrift.TDuplicateToProtocol{Delegate: p, DuplicateTo: copied}, kind, depth))
	r.encoded = append(r.encoded, buffer.Bytes()...)
	return err
}
