// Package protobuf writes and reads Protocol Buffers by their field numbers. Generated code
// would have every command pay for its registries at start-up.
package protobuf

import (
	"errors"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded message. The methods called With append a field, and a field that is absent reads as zero.
type Message []byte

// Number is a field's in its .proto file.
type Number = protowire.Number

// WithInt adds an integer or an enum.
func (m Message) WithInt(n Number, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, n, protowire.VarintType), uint64(value))
}

// WithSigned adds an sint32 or an sint64.
func (m Message) WithSigned(n Number, value int64) Message {
	return m.WithInt(n, int64(protowire.EncodeZigZag(value)))
}

// WithBool adds a bool.
func (m Message) WithBool(n Number, value bool) Message {
	return m.WithInt(n, int64(protowire.EncodeBool(value)))
}

// With adds bytes, or a message.
func (m Message) With(n Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, n, protowire.BytesType), value)
}

// WithText adds a string.
func (m Message) WithText(n Number, value string) Message {
	return protowire.AppendString(protowire.AppendTag(m, n, protowire.BytesType), value)
}

// Field holds the bits of a number of any width, or else Bytes, which is then not nil.
type Field struct {
	Number  Number
	Integer uint64
	Bytes   Message
}

// First returns the field that m starts with. Its size is 0 at the end, or at damage.
func (m Message) First() (field Field, size int) {
	n, kind, tag := protowire.ConsumeTag(m)
	switch rest := m[max(tag, 0):]; {
	case tag < 0:
	case kind == protowire.VarintType:
		field.Integer, size = protowire.ConsumeVarint(rest)
	case kind == protowire.Fixed64Type:
		field.Integer, size = protowire.ConsumeFixed64(rest)
	case kind == protowire.Fixed32Type:
		var narrow uint32
		narrow, size = protowire.ConsumeFixed32(rest)
		field.Integer = uint64(narrow)
	case kind == protowire.BytesType:
		field.Bytes, size = protowire.ConsumeBytes(rest)
	}
	if size <= 0 {
		return Field{}, 0
	}
	field.Number, field.Bytes = n, slices.Clip(field.Bytes)
	return field, tag + size
}

// Visit passes on every field, and fails at damage.
func (m Message) Visit(visit func(Field) error) error {
	for len(m) > 0 {
		field, size := m.First()
		if size == 0 {
			return errors.New("a malformed message: a field is cut short or of an unknown form")
		}
		if err := visit(field); err != nil {
			return err
		}
		m = m[size:]
	}
	return nil
}

// WellFormed reports whether m is whole fields. It does not look inside them.
func (m Message) WellFormed() bool { return m.Visit(func(Field) error { return nil }) == nil }

// All gives the values of a repeated field. Like the methods below, it takes damage for the end.
func (m Message) All(n Number) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := m; ; {
			field, size := rest.First()
			if size == 0 || field.Number == n && !yield(field) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (m Message) find(n Number) Field {
	for field := range m.All(n) {
		return field
	}
	return Field{}
}

// Has reports whether a field is present.
func (m Message) Has(n Number) bool { return m.find(n).Number == n }

// Int reads an integer or an enum.
func (m Message) Int(n Number) int64 { return int64(m.find(n).Integer) }

// Signed reads an sint32 or an sint64.
func (m Message) Signed(n Number) int64 { return protowire.DecodeZigZag(m.find(n).Integer) }

// Bool reads a bool.
func (m Message) Bool(n Number) bool { return m.Int(n) != 0 }

// Text reads a string.
func (m Message) Text(n Number) string { return string(m.Child(n)) }

// Child reads bytes, or a message.
func (m Message) Child(n Number) Message { return m.find(n).Bytes }
