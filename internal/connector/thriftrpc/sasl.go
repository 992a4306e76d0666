package thriftrpc

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The first byte of a message of TSaslTransport's negotiation.
const (
	// SASLStart is thus the first byte that a client sends.
	SASLStart = iota + 1
	saslOK
	saslBad
	saslError
	saslComplete
)

// maxNegotiation bounds one message of a negotiation. A Kerberos ticket is the largest.
const maxNegotiation = 128 << 10

// Mechanism is the client's side of a way to log in.
type Mechanism interface {
	Name() string
	// Step answers a challenge, which is nil the first time.
	Step(challenge []byte) (response []byte, done bool, err error)
}

// Wrapper is a Mechanism that may protect each frame. Wraps reports, once it is done, whether it does.
type Wrapper interface {
	Wraps() bool
	Wrap(plain []byte) ([]byte, error)
	Unwrap(wrapped []byte) ([]byte, error)
}

type plain struct{ user, password string }

// Plain is the mechanism of RFC 4616, which sends the password as it is.
func Plain(user, password string) Mechanism { return plain{user, password} }

func (plain) Name() string { return "PLAIN" }
func (p plain) Step([]byte) ([]byte, bool, error) {
	return []byte("\x00" + p.user + "\x00" + p.password), true, nil
}

// Denied is the reason that the other side gave for ending a negotiation.
type Denied string

func (d Denied) Error() string { return string(d) }

func appendStep(to []byte, status byte, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(to, status), uint32(len(payload))), payload...)
}

func readStep(from io.Reader) (status byte, payload []byte, err error) {
	var header [5]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return 0, nil, err
	}
	status, size := header[0], binary.BigEndian.Uint32(header[1:])
	if status < SASLStart || status > saslComplete || size > maxNegotiation {
		return 0, nil, errors.New("the other side does not speak SASL")
	}
	payload = make([]byte, size)
	if _, err = io.ReadFull(from, payload); err == nil && (status == saslBad || status == saslError) {
		err = Denied(payload)
	}
	return status, payload, err
}

// Negotiate logs in as TSaslClientTransport does, and returns the stream for calls.
func Negotiate(conn io.ReadWriter, mechanism Mechanism) (*Frames, error) {
	frames := NewFrames(conn)
	pending, status := appendStep(nil, SASLStart, []byte(mechanism.Name())), byte(saslOK)
	var challenge []byte
	for done := false; status != saslComplete || !done; {
		if done {
			return nil, errors.New("the server went on after the login was complete")
		}
		response, isLast, err := mechanism.Step(challenge)
		if done = isLast; err != nil {
			return nil, err
		} else if status == saslComplete {
			if !done {
				return nil, errors.New("the server ended the login too early")
			}
			break
		}
		if status = saslOK; done {
			status = saslComplete
		}
		if _, err := conn.Write(appendStep(pending, status, response)); err != nil {
			return nil, err
		}
		pending = nil
		if status, challenge, err = readStep(frames.in); err != nil {
			return nil, err
		}
	}
	if wrapper, ok := mechanism.(Wrapper); ok && wrapper.Wraps() {
		frames.wrapper = wrapper
	}
	return frames, nil
}

// AcceptPlain is the server's side of Plain. The text of an error from check goes to the client.
func AcceptPlain(conn io.ReadWriter, check func(user, password string) error) (*Frames, error) {
	frames := NewFrames(conn)
	_, mechanism, err := readStep(frames.in)
	if err != nil {
		return nil, err
	}
	_, response, err := readStep(frames.in)
	switch parts := strings.SplitN(string(response), "\x00", 3); {
	case err != nil:
		return nil, err
	case string(mechanism) != "PLAIN":
		err = fmt.Errorf("this server takes a name and a password (SASL PLAIN), and not %.20q", mechanism)
	case len(parts) < 3:
		err = errors.New("the login lacks a name or a password")
	default:
		err = check(parts[1], parts[2])
	}
	answer := appendStep(nil, saslComplete, nil)
	if err != nil {
		answer = appendStep(nil, saslBad, []byte(err.Error()))
	}
	_, failure := conn.Write(answer)
	return frames, cmp.Or(err, failure)
}

// Frames is a Stream that puts its length before each message, as TFramedTransport does and as SASL does after a login.
// One goroutine may read while another writes.
type Frames struct {
	in      *bufio.Reader
	out     io.Writer
	wrapper Wrapper
	// left is what remains of a frame that is not wrapped, and unwrapped of one that is.
	left      int
	unwrapped []byte
	// frame starts with room for its length.
	frame []byte
}

// NewFrames wraps a connection.
func NewFrames(conn io.ReadWriter) *Frames {
	return &Frames{in: bufio.NewReader(conn), out: conn, frame: make([]byte, 4)}
}

func (f *Frames) Read(into []byte) (int, error) {
	for f.left == 0 && len(f.unwrapped) == 0 {
		if err := f.next(); err != nil {
			return 0, err
		}
	}
	if f.wrapper != nil {
		size := copy(into, f.unwrapped)
		f.unwrapped = f.unwrapped[size:]
		return size, nil
	}
	size, err := f.in.Read(into[:min(len(into), f.left)])
	f.left -= size
	return size, err
}

func (f *Frames) next() error {
	var size int32
	if err := binary.Read(f.in, binary.BigEndian, &size); err != nil {
		return err
	} else if size < 0 || size > maxReply {
		return malformed("a frame has an impossible length")
	} else if f.wrapper == nil {
		f.left = int(size)
		return nil
	}
	wrapped, err := io.ReadAll(io.LimitReader(f.in, int64(size)))
	if err == nil {
		f.unwrapped, err = f.wrapper.Unwrap(wrapped)
	}
	return err
}

func (f *Frames) Write(data []byte) (int, error) {
	f.frame = append(f.frame, data...)
	return len(data), nil
}

// Flush sends what has been written as one frame.
func (f *Frames) Flush() error {
	const mostKept = 1 << 20
	frame := f.frame
	if f.frame = frame[:4]; cap(frame) > mostKept {
		f.frame = make([]byte, 4)
	}
	if f.wrapper != nil {
		wrapped, err := f.wrapper.Wrap(frame[4:])
		if err != nil {
			return err
		}
		frame = append(make([]byte, 4, 4+len(wrapped)), wrapped...)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	_, err := f.out.Write(frame)
	return err
}
