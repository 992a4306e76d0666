package hdfs

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/sengi-project/sengi/internal/protobuf"
)

// message is an encoded protocol buffer. A client only writes requests and only reads replies, so each message is
// described once, where it is used, by the field numbers of Hadoop's .proto files.
type message = protobuf.Message

type field = protobuf.Number

// maxMessage is twice Hadoop's default for ipc.maximum.response.length.
const maxMessage = 256 << 20

var errMalformed = errors.New("the server's reply is not in Hadoop's protocol")

// about starts a request with the path that it concerns.
func about(path string) message { return message{}.WithText(1, path) }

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
	if size < 0 || !first.WellFormed() {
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
	if err == nil && !message(m).WellFormed() {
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
