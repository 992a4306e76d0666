package hivefn

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/format/json"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// jsonDocument is a text as Hive's Jackson reads it. Values are indexes of tokens.
type jsonDocument struct {
	json.Scanner
	data []byte
	// These are scratch space.
	mended, text []byte
	values, next []int32
	members      []int32
}

// read ignores what follows the first value, and reports whether there is one.
func (d *jsonDocument) read(text *vector.Vector, row int) bool {
	// The scanner is faster with the capacity that follows the row.
	span := text.Spans()[row]
	d.data, d.Tokens = text.Data()[span.Offset:span.End()], d.Tokens[:0]
	at, ok := d.Scan(d.data, 0)
	if !ok && at < len(d.data) && (d.data[at] < ' ' || d.data[at] == '\\') {
		d.mended = appendStrictJSON(d.mended[:0], d.data)
		d.data, d.Tokens = d.mended, d.Tokens[:0]
		_, ok = d.Scan(d.data, 0)
	}
	return ok
}

// appendStrictJSON rewrites the two things that Hive allows in strings: control characters, and a backslash before anything.
func appendStrictJSON(dst, text []byte) []byte {
	inString := false
	for at := 0; at < len(text); at++ {
		c := text[at]
		if inString && c == '\\' && at+1 < len(text) {
			if at++; strings.IndexByte(`"\bfnrtu`, text[at]) >= 0 {
				dst = append(dst, c, text[at])
				continue
			}
			c = text[at]
		}
		if inString = inString != (c == '"'); inString && c < ' ' {
			dst = append(dst, '\\', 'u', '0', '0', upperDigits[c>>4], upperDigits[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// textOf is valid until the next call.
func (d *jsonDocument) textOf(value int32) []byte {
	token := &d.Tokens[value]
	if !token.Escaped {
		return d.data[token.From:token.To]
	}
	d.text = token.AppendText(d.text[:0], d.data)
	return d.text
}

const noValue = -1

// member returns the last value that an object has for a key, or noValue if that is null or missing, or if this is no object.
func (d *jsonDocument) member(object int32, key []byte) int32 {
	found := int32(noValue)
	for at := object + 1; d.Tokens[object].Kind == json.Object && d.Tokens[at].Kind != json.End; at = d.After(at + 1) {
		if bytes.Equal(d.textOf(at), key) {
			found = at + 1
		}
	}
	if found != noValue && d.Tokens[found].Kind == json.Null {
		return noValue
	}
	return found
}

func (d *jsonDocument) appendElements(dst []int32, array int32) []int32 {
	for at := array + 1; d.Tokens[array].Kind == json.Array && d.Tokens[at].Kind != json.End; at = d.After(at) {
		dst = append(dst, at)
	}
	return dst
}

// set makes a value a row of out. Only a string at the top loses its quotes.
func (d *jsonDocument) set(value int32, out *vector.Vector, row int) {
	switch {
	case value == noValue || d.Tokens[value].Kind == json.Null:
		out.SetNull(row)
	case d.Tokens[value].Kind == json.String:
		out.SetBytes(row, d.textOf(value))
	case d.Tokens[value].Kind == json.Real:
		number, _ := javalike.ParseDouble(d.textOf(value))
		out.SetAppended(row, javalike.AppendDouble(out.Data(), number))
	default:
		out.SetAppended(row, d.appendValue(out.Data(), value))
	}
}

// appendValue prints what Jackson has made of a value: numbers as Java's, and objects as LinkedHashMaps.
func (d *jsonDocument) appendValue(dst []byte, value int32) []byte {
	switch text := d.textOf(value); d.Tokens[value].Kind {
	case json.String, json.Key:
		return javalike.QuoteAsJackson(dst, text)
	case json.Real:
		number, _ := javalike.ParseDouble(text)
		if math.IsInf(number, 0) {
			return append(javalike.AppendDouble(append(dst, '"'), number), '"')
		}
		return javalike.AppendDouble(dst, number)
	case json.Array:
		dst = append(dst, '[')
		for at := value + 1; d.Tokens[at].Kind != json.End; at = d.After(at) {
			dst = append(d.appendValue(dst, at), ',')
		}
		return closeJSON(dst, ']')
	case json.Object:
		first := len(d.members)
		d.collectMembers(value)
		dst = append(dst, '{')
		for i, end := first, len(d.members); i < end; i += 2 {
			dst = append(d.appendValue(append(d.appendValue(dst, d.members[i]), ':'), d.members[i+1]), ',')
		}
		d.members = d.members[:first]
		return closeJSON(dst, '}')
	default:
		if string(text) == "-0" {
			text = text[1:]
		}
		return append(dst, text...)
	}
}

func closeJSON(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// searchedObjectSize is the size up to which an object's keys are compared in pairs.
const searchedObjectSize = 128

// collectMembers appends to members each distinct key of an object, and after it that key's last value.
func (d *jsonDocument) collectMembers(object int32) {
	var places map[string]int
	if d.Tokens[object].Size > searchedObjectSize || bytes.IndexByte(d.textOf(object), '\\') >= 0 {
		places = map[string]int{}
	}
	first := len(d.members)
	for at := object + 1; d.Tokens[at].Kind != json.End; at = d.After(at + 1) {
		key, place := d.textOf(at), first
		if places == nil {
			for place < len(d.members) && !bytes.Equal(key, d.textOf(d.members[place])) {
				place += 2
			}
		} else {
			place = cmp.Or(places[string(key)], len(d.members)+1) - 1
			places[string(key)] = place + 1
		}
		if place == len(d.members) {
			d.members = append(d.members, at, noValue)
		}
		d.members[place+1] = at + 1
	}
}

// jsonPath is a path as UDFJson reads it. The zero value selects nothing.
type jsonPath struct {
	// roots has a bit for each kind that the document may be.
	roots uint
	steps []jsonStep
}

// jsonStep takes a key or, if that is nil, the elements at an index. A negative index stands for all.
type jsonStep struct {
	key   []byte
	index int
}

// compileJSONPath takes from each part between dots its leading name, and every index wherever it stands.
func compileJSONPath(source string) (jsonPath, error) {
	parts := strings.Split(source, ".")
	path := jsonPath{roots: 1 << json.Object}
	switch {
	case source == "$":
		return jsonPath{roots: 1<<json.Object | 1<<json.Array}, nil
	case strings.HasPrefix(source, "$["):
		path.roots = 1 << json.Array
	case strings.HasPrefix(source, "$.["):
		path.roots, parts = 1<<json.Array, parts[1:]
	case strings.HasPrefix(source, "$."):
		parts = parts[1:]
	default:
		return jsonPath{}, nil
	}
	for i, part := range parts {
		if i > 0 || path.roots == 1<<json.Object {
			rest := strings.TrimLeftFunc(part, func(c rune) bool {
				return c < utf8.RuneSelf && digitOf(byte(c)) < 36 || strings.ContainsRune("_-: \t\n\v\f\r", c)
			})
			if rest == part {
				return jsonPath{}, nil
			}
			path.steps = append(path.steps, jsonStep{key: []byte(part[:len(part)-len(rest)])})
		}
		count := len(path.steps)
		for _, bracketed := range strings.Split(part, "[")[1:] {
			inside, _, closed := strings.Cut(bracketed, "]")
			if index, err := strconv.ParseUint(inside, 10, 31); closed && (inside == "*" || err == nil) {
				path.steps = append(path.steps, jsonStep{index: int(index) - strings.Count(inside, "*")})
			} else if closed && errors.Is(err, strconv.ErrRange) {
				return jsonPath{}, nil
			}
		}
		if len(path.steps) > count {
			path.steps = append(path.steps, jsonStep{index: endOfIndexes})
		}
	}
	return path, nil
}

// leadingKeys gives the keys before the first index, if the document must be an object.
func (p jsonPath) leadingKeys() (keys []string) {
	for _, step := range p.steps {
		if step.key == nil || p.roots != 1<<json.Object {
			break
		}
		keys = append(keys, string(step.key))
	}
	return keys
}

// endOfIndexes is the step after which a single element stands for itself, and several make a list.
const endOfIndexes = -2

// follow leaves in values what the steps select, and reports whether those are the elements of a new list.
func (d *jsonDocument) follow(steps []jsonStep) (isList bool) {
	d.values = append(d.values[:0], 0)
	for _, step := range steps {
		d.next = d.next[:0]
		switch {
		case len(d.values) == 0:
			return false
		case step.index == endOfIndexes:
			isList = len(d.values) > 1
			continue
		case step.key == nil && isList:
			d.next, isList = pickIndex(append(d.next, d.values...), 0, step.index), false
		case step.key == nil:
			for _, value := range d.values {
				d.next = pickIndex(d.appendElements(d.next, value), len(d.next), step.index)
			}
		default:
			if !isList && d.Tokens[d.values[0]].Kind == json.Array {
				d.values, isList = d.appendElements(d.values[:0], d.values[0]), true
			}
			for _, value := range d.values {
				if found := d.member(value, step.key); found != noValue && isList && d.Tokens[found].Kind == json.Array {
					d.next = d.appendElements(d.next, found)
				} else if found != noValue {
					d.next = append(d.next, found)
				}
			}
		}
		d.values, d.next = d.next, d.values
	}
	return isList
}

// pickIndex keeps, of the values from first on, the one at an index, or all for a negative one.
func pickIndex(values []int32, first, index int) []int32 {
	switch {
	case index < 0:
		return values
	case first+index < len(values):
		return append(values[:first], values[first+index])
	}
	return values[:first]
}

func newGetJSONObject(call function.Call) (function.Kernel, error) {
	d := new(jsonDocument)
	var finder *jsonFinder
	var keys []string
	if source, isLiteral := call.Literals[1].(string); isLiteral {
		path, _ := compileJSONPath(source)
		if keys = path.leadingKeys(); len(keys) > 0 {
			finder = newJSONFinder([][]string{keys}, call.Portable)
		}
	}
	return withPattern(call, compileJSONPath, func(path jsonPath, args []*vector.Vector, row int, out *vector.Vector) error {
		var ok bool
		if finder.find(args[0].Bytes(row)) {
			ok, path.steps = finder.take(0, d), path.steps[len(keys):]
		} else {
			ok = d.read(args[0], row) && path.roots>>d.Tokens[0].Kind&1 != 0
		}
		if !ok {
			out.SetNull(row)
			return nil
		}
		switch isList := d.follow(path.steps); {
		case len(d.values) == 0:
			out.SetNull(row)
		case isList:
			dst := append(out.Data(), '[')
			for _, value := range d.values {
				dst = append(d.appendValue(dst, value), ',')
			}
			out.SetAppended(row, closeJSON(dst, ']'))
		default:
			d.set(d.values[0], out, row)
		}
		return nil
	})
}

func newJSONTuple(call function.Call) (function.Kernel, error) {
	d := new(jsonDocument)
	var finder *jsonFinder
	var paths [][]string
	for _, literal := range call.Literals[1:] {
		if key, ok := literal.(string); ok {
			paths = append(paths, []string{key})
		}
	}
	if len(paths) == len(call.Args)-1 {
		finder = newJSONFinder(paths, call.Portable)
	}
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		if !args[0].IsNull(row) && finder.find(args[0].Bytes(row)) {
			for i := range paths {
				if finder.take(i, d) {
					d.set(0, out.Child(i), row)
				} else {
					out.Child(i).SetNull(row)
				}
			}
			return nil
		}
		ok := !args[0].IsNull(row) && d.read(args[0], row)
		for i, key := range args[1:] {
			if ok && !key.IsNull(row) {
				d.set(d.member(0, key.Bytes(row)), out.Child(i), row)
			} else {
				out.Child(i).SetNull(row)
			}
		}
		return nil
	}), nil
}
