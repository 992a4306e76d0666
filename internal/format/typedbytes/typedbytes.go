// Package typedbytes reads and writes the values of Hadoop Streaming's typed bytes: a type code, and then the value, big-endian.
package typedbytes

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/javalike"
)

// The type codes. Those from writable to lastCustom are all followed by a length and bytes.
const (
	rawBytes = iota
	tiny
	boolean
	integer
	long
	float
	double
	text
	vectorOf
	list
	mapOf
	writable   = 50
	lastCustom = 200
	listEnd    = 255
)

// The limits on one value.
const (
	MaxBytes = 256 << 20
	maxDepth = 1000
)

// Append adds a string, a []byte, a bool or a number. Nil is a NullWritable.
func Append(dst []byte, value any) []byte {
	sized := func(code byte, content []byte) []byte {
		return append(binary.BigEndian.AppendUint32(append(dst, code), uint32(len(content))), content...)
	}
	code := byte(integer)
	switch typed := value.(type) {
	case string:
		return sized(text, []byte(typed))
	case []byte:
		return sized(rawBytes, typed)
	case int8:
		code = tiny
	case bool:
		code = boolean
	case int16:
		value = int32(typed)
	case int32:
	case int64:
		code = long
	case float32:
		code = float
	case float64:
		code = double
	default:
		const class = "org.apache.hadoop.io.NullWritable"
		return sized(writable, append([]byte{byte(len(class))}, class...))
	}
	// The value has a fixed size.
	dst, _ = binary.Append(append(dst, code), binary.BigEndian, value)
	return dst
}

var errListEnd = errors.New("typed bytes have the end of a list where a value should be")

// Read appends the next value as it is spelled. It returns io.EOF only if nothing is left.
func Read(dst []byte, from *bufio.Reader) ([]byte, error) {
	if _, err := from.Peek(1); err != nil {
		return dst, err
	}
	dst, err := read(dst, from, 0)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return dst, err
}

// ReadSized appends the bytes that follow a four-byte length.
func ReadSized(dst []byte, from *bufio.Reader) ([]byte, error) {
	var length [4]byte
	if _, err := io.ReadFull(from, length[:]); err != nil {
		return dst, err
	}
	return readBytes(dst, from, int64(binary.BigEndian.Uint32(length[:])))
}

// readBytes grows dst only as bytes arrive, so that a wrong length allocates little.
func readBytes(dst []byte, from *bufio.Reader, count int64) ([]byte, error) {
	if int64(len(dst))+count > MaxBytes {
		return dst, fmt.Errorf("a value claims %d bytes, and the most is %d", count, MaxBytes)
	}
	for count > 0 {
		piece, err := from.Peek(int(min(count, int64(from.Size()))))
		if err != nil {
			return dst, io.ErrUnexpectedEOF
		}
		dst, count = append(dst, piece...), count-int64(len(piece))
		// The bytes are in the buffer.
		_, _ = from.Discard(len(piece))
	}
	return dst, nil
}

func isSized(code byte) bool {
	return code == rawBytes || code == text || code >= writable && code <= lastCustom
}

// headBytes is how many bytes always follow a code, or -1 for an unknown one.
func headBytes(code byte) int {
	switch {
	case isSized(code):
		return 4
	case code <= mapOf:
		return [...]int{tiny: 1, boolean: 1, integer: 4, long: 8, float: 4, double: 8, vectorOf: 4, list: 0, mapOf: 4}[code]
	default:
		return -1
	}
}

func read(dst []byte, from *bufio.Reader, depth int) ([]byte, error) {
	code, err := from.ReadByte()
	switch dst = append(dst, code); {
	case err != nil:
		return dst, err
	case code == listEnd:
		return dst, errListEnd
	case headBytes(code) < 0:
		return dst, fmt.Errorf("typed bytes have the unknown type code %d", code)
	case depth > maxDepth:
		return dst, fmt.Errorf("typed bytes are nested more than %d deep", maxDepth)
	}
	if dst, err = readBytes(dst, from, int64(headBytes(code))); err != nil || code > rawBytes && code < text {
		return dst, err
	}
	count := int64(math.MaxInt64)
	if code != list {
		count = int64(binary.BigEndian.Uint32(dst[len(dst)-4:]))
	}
	if isSized(code) {
		return readBytes(dst, from, count)
	} else if code == mapOf {
		count *= 2
	}
	for ; count > 0 && err == nil; count-- {
		if next, _ := from.Peek(1); code == list && len(next) == 1 && next[0] == listEnd {
			return readBytes(dst, from, 1)
		}
		dst, err = read(dst, from, depth+1)
	}
	return dst, err
}

// AppendString is TypedBytesWritable.toString, which is that of the Java object.
func AppendString(dst, value []byte) ([]byte, error) {
	p := printer{rest: value}
	dst, _ = p.print(dst, 0)
	if p.damaged {
		return dst, errors.New("a value is not whole typed bytes")
	}
	return dst, nil
}

type printer struct {
	rest    []byte
	damaged bool
}

// take gives zeros once the value has run out.
func (p *printer) take(count int) []byte {
	if count < 0 || count > len(p.rest) {
		p.damaged, p.rest = true, nil
		return make([]byte, 8)
	}
	taken := p.rest[:count]
	p.rest = p.rest[count:]
	return taken
}

// rank orders the keys of a map, which Java holds in a TreeMap.
type rank struct {
	whole    int64
	fraction float64
	text     []byte
}

func (p *printer) print(dst []byte, depth int) ([]byte, rank) {
	code := p.take(1)[0]
	var word uint64
	for _, b := range p.take(headBytes(code)) {
		word = word<<8 | uint64(b)
	}
	if p.damaged = p.damaged || depth > maxDepth; p.damaged {
		return dst, rank{}
	}
	switch code {
	case tiny, integer, long:
		unused := 64 - 8*headBytes(code)
		number := int64(word) << unused >> unused
		return strconv.AppendInt(dst, number, 10), rank{whole: number}
	case boolean:
		return strconv.AppendBool(dst, word != 0), rank{whole: int64(word)}
	case float:
		number := math.Float32frombits(uint32(word))
		return javalike.AppendFloat(dst, number), rank{fraction: float64(number)}
	case double:
		return javalike.AppendDouble(dst, math.Float64frombits(word)), rank{fraction: math.Float64frombits(word)}
	case text:
		content := p.take(int(word))
		return append(dst, content...), rank{text: content}
	case vectorOf, list:
		return p.printList(dst, code == list, word, depth+1), rank{}
	case mapOf:
		return p.printMap(dst, word, depth+1), rank{}
	default:
		start := len(dst)
		dst = hex.AppendEncode(dst, p.take(int(word)))
		return dst, rank{text: dst[start:]}
	}
}

func (p *printer) printList(dst []byte, marked bool, count uint64, depth int) []byte {
	dst = append(dst, '[')
	for i := uint64(0); !p.damaged && (marked || i < count); i++ {
		if marked && len(p.rest) > 0 && p.rest[0] == listEnd {
			p.take(1)
			break
		} else if i > 0 {
			dst = append(dst, ", "...)
		}
		dst, _ = p.print(dst, depth)
	}
	return append(dst, ']')
}

func (p *printer) printMap(dst []byte, count uint64, depth int) []byte {
	type entry struct {
		rank
		printed []byte
	}
	var entries []entry
	for ; count > 0 && !p.damaged; count-- {
		key, place := p.print(nil, depth)
		printed, _ := p.print(append(key, '='), depth)
		entries = append(entries, entry{place, printed})
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.whole, b.whole), cmp.Compare(a.fraction, b.fraction), javalike.CompareStrings(a.text, b.text))
	})
	dst = append(dst, '{')
	for i, e := range entries {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(dst, e.printed...)
	}
	return append(dst, '}')
}
