package rest

import (
	"errors"

	"github.com/sengi-project/sengi/internal/protobuf"
)

// message is a protocol buffer that is being written.
type message = protobuf.Message

func withPair(m message, number protobuf.Number, name, value string) message {
	return m.With(number, message{}.WithText(1, name).WithText(2, value))
}

// protoField is one that was read. It has data or an integer.
type protoField struct {
	number  protobuf.Number
	data    []byte
	integer whole
	// budget counts the fields of the whole request.
	budget *int
}

// into reads the data as a message.
func (f protoField) into(visit func(protoField) error) error {
	return message(f.data).Visit(func(inner protobuf.Field) error {
		if *f.budget++; *f.budget > 3*maxElements {
			return errors.New("it has too many elements")
		}
		return visit(protoField{inner.Number, inner.Bytes, whole(inner.Integer), f.budget})
	})
}

// pairInto adds a message of a name and a value to a map.
func (f protoField) pairInto(pairs *map[string]string) error {
	var texts [3]string
	err := f.into(func(part protoField) error {
		if part.number <= 2 {
			texts[part.number] = string(part.data)
		}
		return nil
	})
	setIn(pairs, texts[1], texts[2])
	return err
}

func setIn(pairs *map[string]string, name, value string) {
	if *pairs == nil {
		*pairs = map[string]string{}
	}
	(*pairs)[name] = value
}
