package component

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/sengi-project/sengi/internal/javalike"
)

// MaxEventBytes bounds a line, a request and a batch from the network.
const MaxEventBytes = 64 << 20

// Event is one record.
type Event struct {
	Headers Headers
	Body    []byte
}

// Header is one of an event's attributes.
type Header struct{ Key, Value string }

// Headers have distinct keys. They are never changed, so that a run of events can share one slice.
type Headers []Header

// Get returns a key's value.
func (h Headers) Get(key string) (string, bool) {
	for _, header := range h {
		if header.Key == key {
			return header.Value, true
		}
	}
	return "", false
}

// With returns a copy in which a key has a value.
func (h Headers) With(key, value string) Headers {
	changed := append(make(Headers, 0, len(h)+1), h...)
	for i := range changed {
		if changed[i].Key == key {
			changed[i].Value = value
			return changed
		}
	}
	return append(changed, Header{key, value})
}

// Same reports whether two events share their headers, so that what follows from one's holds for the other.
func (h Headers) Same(other Headers) bool {
	return len(h) == len(other) && (len(h) == 0 || &h[0] == &other[0])
}

// InJavaOrder returns the headers as a HashMap yields them.
func (h Headers) InJavaOrder() Headers {
	if len(h) < 2 {
		return h
	}
	return javalike.InHashMapOrderBy(h, func(header Header) string { return header.Key }, javalike.DefaultHashMapCapacity)
}

// AppendText prints as HashMap.toString does.
func (h Headers) AppendText(dst []byte) []byte {
	dst = append(dst, '{')
	for i, header := range h.InJavaOrder() {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(append(append(dst, header.Key...), '='), header.Value...)
	}
	return append(dst, '}')
}

// AppendAvro encodes a record of a map of strings and bytes. Flume sends events in this form, and channels store them in it.
func (e *Event) AppendAvro(dst []byte) []byte {
	if len(e.Headers) > 0 {
		dst = binary.AppendVarint(dst, int64(len(e.Headers)))
		for _, header := range e.Headers {
			dst = AppendBytes(AppendBytes(dst, header.Key), header.Value)
		}
	}
	return AppendBytes(append(dst, 0), e.Body)
}

// AppendBytes encodes Avro's bytes or string.
func AppendBytes[Text string | []byte](dst []byte, text Text) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

// MaxHeaders bounds those of an event from the network.
const MaxHeaders = 1024

// ErrEncoding is the only error of a Decoder.
var ErrEncoding = errors.New("the data is not an event in Avro's encoding, with at most 1024 headers")

// Decoder reads Avro's encoding. After a failure it gives zeros.
type Decoder struct {
	Rest []byte
	Err  error
	// Trusted lifts MaxHeaders, which interceptors may have passed.
	Trusted bool

	// The last event's headers, and their encoding.
	headers Headers
	encoded []byte
}

// Long reads a number.
func (d *Decoder) Long() int64 {
	value, size := binary.Varint(d.Rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.Rest = d.Rest[size:]
	return value
}

func (d *Decoder) fail() { d.Rest, d.Err = nil, ErrEncoding }

// Fixed returns a part of the data.
func (d *Decoder) Fixed(size int64) []byte {
	if size < 0 || size > int64(len(d.Rest)) {
		d.fail()
		return nil
	}
	taken := d.Rest[:size:size]
	d.Rest = d.Rest[size:]
	return taken
}

// Bytes reads a length and as many bytes.
func (d *Decoder) Bytes() []byte { return d.Fixed(d.Long()) }

// Items calls read for each item of an array or a map.
func (d *Decoder) Items(read func()) {
	for count := d.Long(); count != 0; count = d.Long() {
		if count < 0 {
			count = -count
			d.Long()
		}
		for ; count > 0 && d.Err == nil; count-- {
			read()
		}
	}
}

// Event is the inverse of AppendAvro. The body is a part of the data.
func (d *Decoder) Event() Event {
	if size := len(d.encoded); size > 0 && size <= len(d.Rest) && string(d.Rest[:size]) == string(d.encoded) {
		d.Rest = d.Rest[size:]
	} else {
		d.readHeaders()
	}
	return Event{d.headers, d.Bytes()}
}

func (d *Decoder) readHeaders() {
	start := d.Rest
	d.headers = nil
	d.Items(func() {
		header := Header{string(d.Bytes()), string(d.Bytes())}
		switch at := slices.IndexFunc(d.headers, func(h Header) bool { return h.Key == header.Key }); {
		case at >= 0:
			d.headers[at] = header
		case len(d.headers) == MaxHeaders && !d.Trusted:
			d.fail()
		default:
			d.headers = append(d.headers, header)
		}
	})
	d.encoded = start[:len(start)-len(d.Rest)]
}
