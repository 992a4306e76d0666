package voldemort

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sengi-project/sengi/internal/protobuf"
	store "github.com/sengi-project/sengi/internal/store/voldemort"
	"github.com/sengi-project/sengi/internal/tool/voldemort"
)

// answerProtobuf answers one request of the protocol that the clients for Python, Ruby and C++ speak: a length, and a VoldemortRequest.
func (n *node) answerProtobuf(in *voldemort.Input, out *bufio.Writer) error {
	message := in.Blob()
	if in.Err != nil {
		return in.Err
	}
	r, err := parseRequest(message)
	if err != nil {
		return err
	}
	_, err = out.Write(voldemort.AppendBlob(out.AvailableBuffer(), appendReply(nil, r.op, n.do(r))))
	return err
}

// A request's fields 4 to 7 hold the arguments of a get, a getAll, a put and a delete. Each has its keys in field 1.
func parseRequest(message protobuf.Message) (request, error) {
	var r request
	var kind uint64
	var arguments [8][]byte
	route := -1
	err := message.Visit(func(field protobuf.Field) error {
		switch field.Number {
		case 1:
			kind = field.Integer
		case 2:
			r.routed = field.Integer != 0
		case 3:
			r.store = string(field.Bytes)
		case 4, 5, 6, 7:
			arguments[field.Number] = field.Bytes
		case 8:
			route = int(int32(field.Integer))
		}
		return nil
	})
	kinds := []struct{ op, field int }{{voldemort.OpGet, 4}, {voldemort.OpGetAll, 5}, {voldemort.OpPut, 6}, {voldemort.OpDelete, 7}, {voldemort.OpGetVersion, 4}}
	if err != nil || kind >= uint64(len(kinds)) {
		return r, cmp.Or(err, fmt.Errorf("unknown request type %d", kind))
	}
	if r.op = kinds[kind].op; route >= 0 {
		r.routed = route == routeByServer
	}
	return r, r.parseArguments(arguments[kinds[kind].field])
}

func (r *request) parseArguments(message protobuf.Message) error {
	hasClock := false
	err := message.Visit(func(field protobuf.Field) error {
		switch {
		case field.Number == 1 && len(r.keys) == maxKeys:
			return fmt.Errorf("a getAll may have at most %d keys", maxKeys)
		case field.Number == 1:
			r.keys = append(r.keys, field.Bytes)
		case field.Number == 2 && r.op == voldemort.OpDelete:
			hasClock = true
			return parseClock(field.Bytes, &r.version.Clock)
		case field.Number == 2 && r.op == voldemort.OpPut:
			return field.Bytes.Visit(func(field protobuf.Field) error {
				switch field.Number {
				case 1:
					r.version.Value = field.Bytes
				case 2:
					hasClock = true
					return parseClock(field.Bytes, &r.version.Clock)
				}
				return nil
			})
		}
		return nil
	})
	writes := r.op == voldemort.OpPut || r.op == voldemort.OpDelete
	if err == nil && (r.op != voldemort.OpGetAll && len(r.keys) != 1 || writes && !hasClock) {
		return errors.New("a request lacks its key or its version")
	}
	return err
}

func parseClock(message protobuf.Message, clock *store.Clock) error {
	return message.Visit(func(field protobuf.Field) error {
		if field.Number == 2 {
			clock.Millis = int64(field.Integer)
		}
		if field.Number != 1 {
			return nil
		}
		var entry [3]uint64
		err := field.Bytes.Visit(func(field protobuf.Field) error {
			if field.Number <= 2 {
				entry[field.Number] = field.Integer
			}
			return nil
		})
		if err != nil || entry[1] >= math.MaxInt16 || entry[2] >= math.MaxInt64 {
			return cmp.Or(err, errors.New("a clock's node or version is out of range"))
		}
		clock.Set(int16(entry[1]), int64(entry[2]))
		return nil
	})
}

func clockMessage(clock store.Clock) (message protobuf.Message) {
	for _, entry := range clock.Entries {
		message = message.With(1, protobuf.Message{}.WithInt(1, int64(entry.Node)).WithInt(2, entry.Version))
	}
	return message.WithInt(2, clock.Millis)
}

func appendVersioneds(dst protobuf.Message, field protobuf.Number, versions []store.Versioned) protobuf.Message {
	for _, version := range versions {
		dst = dst.With(field, protobuf.Message{}.With(1, version.Value).With(2, clockMessage(version.Clock)))
	}
	return dst
}

// appendReply puts results in field 1, and an error in field 2, or for a put in field 1.
func appendReply(dst protobuf.Message, op int, answer reply) []byte {
	errorField := protobuf.Number(2)
	switch op {
	case voldemort.OpPut:
		errorField = 1
	case voldemort.OpDelete:
		dst = dst.WithBool(1, answer.deleted)
	}
	for i, versions := range answer.versions {
		switch op {
		case voldemort.OpGet:
			dst = appendVersioneds(dst, 1, versions)
		case voldemort.OpGetAll:
			dst = dst.With(1, appendVersioneds(protobuf.Message{}.With(1, answer.keys[i]), 2, versions))
		case voldemort.OpGetVersion:
			for _, version := range versions {
				dst = dst.With(1, clockMessage(version.Clock))
			}
		}
	}
	if failure := answer.failure; failure != nil {
		dst = dst.With(errorField, protobuf.Message{}.WithInt(1, int64(failure.Code)).WithText(2, failure.Message))
	}
	return dst
}
