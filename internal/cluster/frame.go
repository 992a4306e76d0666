package cluster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
)

// A frame is the length of its payload, its destination, and the payload. The first two are signed
// big-endian numbers of four bytes. A payload has at most about a megabyte, unless a few rows are larger.
const frameHeaderBytes = 8

// A destination is a partition, counted from 0, or one of these. A task ignores those of its input.
const (
	// Coordinator takes results, small outputs, and the report that ends each task.
	Coordinator = -1
	// Failure is the last frame of a task that has failed. See ParseFailure.
	Failure = -2
	// everyTask marks a stage's Common and Secrets.
	everyTask = -3
)

// WriteFrame writes one frame, in two calls.
func WriteFrame(to io.Writer, destination int, payload []byte) error {
	var header [frameHeaderBytes]byte
	binary.BigEndian.PutUint32(header[:], uint32(len(payload)))
	binary.BigEndian.PutUint32(header[4:], uint32(destination))
	if _, err := to.Write(header[:]); err != nil {
		return err
	}
	_, err := to.Write(payload)
	return err
}

// ReadFrame reads one frame, into buffer if that has room. The error is io.EOF only between frames.
func ReadFrame(from io.Reader, buffer []byte) (destination int, payload []byte, err error) {
	var header [frameHeaderBytes]byte
	if _, err = io.ReadFull(from, header[:]); err == nil {
		length := int64(int32(binary.BigEndian.Uint32(header[:])))
		if length < 0 {
			return 0, nil, errDamaged()
		}
		// The buffer grows only as bytes arrive, so a false length costs nothing.
		grown := bytes.NewBuffer(buffer[:0])
		if _, err = io.CopyN(grown, from, length); errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		payload = grown.Bytes()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = diag.Errorf("the frames between tasks end in the middle of one")
	}
	return int(int32(binary.BigEndian.Uint32(header[4:]))), payload, err
}

func errDamaged() error { return diag.Errorf("a frame between tasks is damaged") }
