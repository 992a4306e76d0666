package orc

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/protobuf"
)

// fail reports damage from deep inside a decoder, so that no inner loop returns
// an error. Every way into the package defers diag.Recover.
func fail(offset int64, problem string, args ...any) {
	panic(container.Damaged(offset, problem, args...))
}

// message is a Protocol Buffers message, or one of its fields, which knows where in the file to report damage.
type message struct {
	// bytes is nil for a field that is a number.
	bytes  []byte
	number uint64
	// offset is where the outermost message starts in the file.
	offset int64
}

// The wire types.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
)

// fields gives each field with its number in orc_proto.proto.
func (m message) fields() iter.Seq2[int, message] {
	return func(yield func(int, message) bool) {
		for rest := protobuf.Message(m.bytes); len(rest) > 0; {
			field, size := rest.First()
			if size == 0 {
				fail(m.offset, "the ORC metadata has a field that is cut short or of an unknown form")
			}
			if rest = rest[size:]; !yield(int(field.Number), message{field.Bytes, field.Integer, m.offset}) {
				return
			}
		}
	}
}

// field returns the first field with a number.
func (m message) field(number int) (message, bool) {
	for n, field := range m.fields() {
		if n == number {
			return field, true
		}
	}
	return message{}, false
}

// repeated returns every field with a number.
func (m message) repeated(number int) (fields []message) {
	for n, field := range m.fields() {
		if n == number {
			fields = append(fields, field)
		}
	}
	return fields
}

// numbers returns the values of a repeated field, packed or not.
func (m message) numbers(number int) (values []int64) {
	for _, field := range m.repeated(number) {
		if field.bytes == nil {
			values = append(values, field.size())
		}
		for len(field.bytes) > 0 {
			field.number = field.cutVarint()
			values = append(values, field.size())
		}
	}
	return values
}

func (m *message) cutVarint() uint64 {
	value, size := binary.Uvarint(m.bytes)
	if size <= 0 {
		fail(m.offset, "the ORC metadata ends inside a number")
	}
	m.bytes = m.bytes[size:]
	return value
}

// size returns a count, a length or an offset, small enough that sums of them cannot overflow.
func (m message) size() int64 {
	if m.number >= 1<<48 {
		fail(m.offset, "the ORC metadata gives a size of %d", m.number)
	}
	return int64(m.number)
}

func (m message) signed() int64  { return unzigzag(m.number) }
func (m message) float() float64 { return math.Float64frombits(m.number) }

func zigzag(value int64) uint64   { return uint64(value<<1 ^ value>>63) }
func unzigzag(value uint64) int64 { return int64(value>>1) ^ -int64(value&1) }

// builder is a message being written. Its methods append a field.
type builder []byte

func (b builder) key(field, wire int) builder { return binary.AppendUvarint(b, uint64(field<<3|wire)) }

func (b builder) size(field, value int) builder {
	return binary.AppendUvarint(b.key(field, wireVarint), uint64(value))
}

func (b builder) signed(field int, value int64) builder {
	return binary.AppendVarint(b.key(field, wireVarint), value)
}

func (b builder) float(field int, value float64) builder {
	return binary.LittleEndian.AppendUint64(b.key(field, wireFixed64), math.Float64bits(value))
}

func (b builder) bytes(field int, value []byte) builder {
	return append(binary.AppendUvarint(b.key(field, wireBytes), uint64(len(value))), value...)
}

func (b builder) packed(field int, values ...int) builder {
	if len(values) == 0 {
		return b
	}
	var body []byte
	for _, value := range values {
		body = binary.AppendUvarint(body, uint64(value))
	}
	return b.bytes(field, body)
}
