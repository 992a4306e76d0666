package hdfs

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. A client only writes requests and only reads replies, so each message is
// described once, where it is used, by the field numbers of Hadoop's .proto files. A field that is absent reads as zero.
type message []byte

type field = protowire.Number

// maxMessage is twice Hadoop's default for ipc.maximum.response.length.
const maxMessage = 256 << 20

var errMalformed = errors.New("the server's reply is not in Hadoop's protocol")

func (m message) withInt(n field, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, n, protowire.VarintType), uint64(value))
}

func (m message) withSigned(n field, value int64) message {
	return m.withInt(n, int64(protowire.EncodeZigZag(value)))
}

func (m message) withBool(n field, value bool) message {
	return m.withInt(n, int64(protowire.EncodeBool(value)))
}

// with adds bytes, or a message.
func (m message) with(n field, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, n, protowire.BytesType), value)
}

func (m message) withText(n field, value string) message {
	return protowire.AppendString(protowire.AppendTag(m, n, protowire.BytesType), value)
}

// about starts a request with the path that it concerns.
func about(path string) message { return message{}.withText(1, path) }

// value is a field's content: a number of any width, or else bytes.
type value struct {
	number uint64
	bytes  message
}

// next cuts off the first field. Its size is 0 at the end, or at damage.
func (m message) next() (n field, found value, size int) {
	n, kind, tag := protowire.ConsumeTag(m)
	switch rest := m[max(tag, 0):]; {
	case tag < 0:
	case kind == protowire.VarintType:
		found.number, size = protowire.ConsumeVarint(rest)
	case kind == protowire.Fixed64Type:
		found.number, size = protowire.ConsumeFixed64(rest)
	case kind == protowire.Fixed32Type:
		var narrow uint32
		narrow, size = protowire.ConsumeFixed32(rest)
		found.number = uint64(narrow)
	case kind == protowire.BytesType:
		found.bytes, size = protowire.ConsumeBytes(rest)
	}
	if size <= 0 {
		return 0, value{}, 0
	}
	found.bytes = slices.Clip(found.bytes)
	return n, found, tag + size
}

func (m message) wellFormed() bool {
	for size := 1; size > 0; m = m[size:] {
		_, _, size = m.next()
	}
	return len(m) == 0
}

// each visits a repeated field.
func (m message) each(wanted field) iter.Seq[value] {
	return func(yield func(value) bool) {
		for rest := m; ; {
			n, found, size := rest.next()
			if size == 0 || n == wanted && !yield(found) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (m message) find(n field) (value, bool) {
	for found := range m.each(n) {
		return found, true
	}
	return value{}, false
}

func (m message) has(n field) bool {
	_, found := m.find(n)
	return found
}

func (m message) int(n field) int64 {
	found, _ := m.find(n)
	return int64(found.number)
}

func (m message) signed(n field) int64 { return protowire.DecodeZigZag(uint64(m.int(n))) }
func (m message) bool(n field) bool    { return m.int(n) != 0 }
func (m message) text(n field) string  { return string(m.child(n)) }

// child gives bytes, or a message.
func (m message) child(n field) message {
	found, _ := m.find(n)
	return found.bytes
}

// delimited appends messages, each after its length.
func delimited(to []byte, messages ...message) []byte {
	for _, m := range messages {
		to = protowire.AppendBytes(to, m)
	}
	return to
}

// cutDelimited undoes delimited for one message.
func cutDelimited(data []byte) (first message, rest []byte, err error) {
	first, size := protowire.ConsumeBytes(data)
	if size < 0 || !first.wellFormed() {
		return nil, nil, errMalformed
	}
	return first, data[size:], nil
}

func readDelimited(from *bufio.Reader) (message, error) {
	size, err := binary.ReadUvarint(from)
	if err != nil {
		return nil, err
	}
	m, err := readSized(from, size)
	if err == nil && !message(m).wellFormed() {
		err = errMalformed
	}
	return m, err
}

// framed puts four bytes of length before data.
func framed(data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(data)), uint32(len(data))), data...)
}

func readFrame(from io.Reader) ([]byte, error) {
	var size [4]byte
	if _, err := io.ReadFull(from, size[:]); err != nil {
		return nil, err
	}
	return readSized(from, uint64(binary.BigEndian.Uint32(size[:])))
}

func readSized(from io.Reader, size uint64) ([]byte, error) {
	if size > maxMessage {
		return nil, errMalformed
	}
	data := make([]byte, size)
	_, err := io.ReadFull(from, data)
	return data, err
}
