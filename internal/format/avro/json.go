package avro

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/textfile"
)

// maxDepth limits how deeply a schema or a value may nest.
const maxDepth = 500

// Object is a JSON object that keeps its order, as Java's Avro does when it prints
// a schema. A value is nil, a bool, a json.Number, a string, an []any or an Object.
type Object []Member

// Member is one entry of an Object.
type Member struct {
	Key   string
	Value any
}

// Get returns the last value with a key.
func (o Object) Get(key string) (any, bool) {
	for _, member := range slices.Backward(o) {
		if member.Key == key {
			return member.Value, true
		}
	}
	return nil, false
}

func (o Object) text(key string) string {
	value, _ := o.Get(key)
	text, _ := value.(string)
	return text
}

// number also accepts digits in quotes, which early Hive wrote.
func (o Object) number(key string) (int, bool) {
	value, _ := o.Get(key)
	number, err := strconv.ParseInt(fmt.Sprint(value), 10, 32)
	return int(number), err == nil
}

func (o Object) without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(keys, m.Key) })
}

// ParseJSON reads one value. Like Java's schema parser, it allows comments.
func ParseJSON(text []byte) (any, error) {
	plain, err := textfile.Decode("", text)
	if err != nil {
		return nil, errors.New("the JSON is saved as UTF-16, and must be UTF-8")
	}
	value, err := readJSON(newJSONDecoder(bytes.NewReader(withoutComments([]byte(plain)))), 0)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("there is no JSON")
	}
	return value, err
}

func newJSONDecoder(from io.Reader) *json.Decoder {
	decoder := json.NewDecoder(from)
	decoder.UseNumber()
	return decoder
}

func withoutComments(text []byte) []byte {
	kept, quoted := make([]byte, 0, len(text)), false
	for len(text) > 0 {
		size := 1
		switch {
		case quoted && text[0] == '\\':
			size = min(2, len(text))
		case text[0] == '"':
			quoted = !quoted
		case !quoted && bytes.HasPrefix(text, []byte("/*")):
			_, text, _ = bytes.Cut(text[2:], []byte("*/"))
			continue
		case !quoted && bytes.HasPrefix(text, []byte("//")):
			_, text, _ = bytes.Cut(text, []byte("\n"))
			continue
		}
		kept, text = append(kept, text[:size]...), text[size:]
	}
	return kept
}

// readJSON returns io.EOF only if the input ends before a value starts.
func readJSON(decoder *json.Decoder, depth int) (any, error) {
	token, err := nextToken(decoder, depth)
	if _, nested := token.(json.Delim); !nested || err != nil {
		return token, err
	}
	if depth > 2*maxDepth {
		return nil, fmt.Errorf("the JSON nests more than %d deep", 2*maxDepth)
	}
	items := []any{}
	for decoder.More() {
		item, err := readJSON(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := nextToken(decoder, depth+1); err != nil || token == json.Delim('[') {
		return items, err
	}
	object := Object{}
	for pair := range slices.Chunk(items, 2) {
		key, _ := pair[0].(string)
		object = append(object, Member{key, pair[len(pair)-1]})
	}
	return object, nil
}

func nextToken(decoder *json.Decoder, depth int) (any, error) {
	token, err := decoder.Token()
	if depth > 0 && errors.Is(err, io.EOF) {
		err = errors.New("the JSON ends too soon")
	}
	return token, err
}

// AppendJSON prints a value as Jackson does, on one line or with its DefaultPrettyPrinter.
func AppendJSON(dst []byte, value any, pretty bool) []byte {
	if pretty {
		return appendJSON(dst, value, "\n")
	}
	return appendJSON(dst, value, "")
}

// appendJSON starts each line of an object with margin, unless that is empty.
func appendJSON(dst []byte, value any, margin string) []byte {
	space, inner := "", ""
	if margin != "" {
		space, inner = " ", margin+"  "
	}
	switch value := value.(type) {
	case nil:
		return append(dst, "null"...)
	case string:
		return javalike.QuoteAsJackson(dst, []byte(value))
	case []any:
		dst = append(dst, '[')
		for i, item := range value {
			dst = appendJSON(append(append(dst, ","[:min(i, 1)]...), space...), item, margin)
		}
		return append(append(dst, space...), ']')
	case Object:
		dst = append(dst, '{')
		for i, member := range value {
			dst = javalike.QuoteAsJackson(append(append(dst, ","[:min(i, 1)]...), inner...), []byte(member.Key))
			dst = appendJSON(append(append(append(dst, space...), ':'), space...), member.Value, inner)
		}
		if len(value) == 0 {
			margin = space
		}
		return append(append(dst, margin...), '}')
	case json.Number:
		return append(dst, value...)
	default:
		return fmt.Append(dst, value)
	}
}
