package descriptor

import (
	"cmp"
	"math"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/jaqltext"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
)

// decoder reads what binary.go writes. After a failure, it gives harmless values.
type decoder struct {
	writable.Cursor
	// cause is set for a failure that is not simply damage.
	cause error
}

func (d *decoder) fail(cause error) {
	if !d.Failed {
		d.Failed, d.cause = true, cause
	}
}

func (d *decoder) err() error {
	if !d.Failed {
		return nil
	}
	return cmp.Or(d.cause, error(diag.New(diag.BadData, "a value is not in Jaql's binary format").
		WithHint("It is damaged, or was written in another format or with another schema.")))
}

func (d *decoder) word(size int) (number uint64) {
	for _, b := range d.Bytes(size) {
		number = number<<8 | uint64(b)
	}
	return number
}

func (d *decoder) count(short uint64) uint64 {
	first := d.word(1)
	if first <= short {
		return first
	}
	return d.word(int(first-short)) + short + 1
}

func (d *decoder) long() int64 {
	first := d.word(1)
	switch {
	case first > shortLong:
		return int64(d.word(int(first-shortLong))) + 120
	case first < 0xff-shortLong:
		size := int(0xff - shortLong - first)
		return ^(int64(d.word(size)^(math.MaxUint64>>(64-8*size))) + 120)
	}
	return int64(first) - 0x80
}

func (d *decoder) sized() []byte { return d.Bytes(int(d.count(shortInt))) }

// members reads the size of an array or a record, each member of which takes a byte at least.
func (d *decoder) members(code uint64, depth int) int {
	short := uint64(shortInt)
	if code == spilledArrayCode {
		short = shortLong
	}
	count := d.count(short)
	if depth >= jaqlfn.MaxDepth {
		d.fail(diag.New(diag.BadData, "a value nests more than %d deep", jaqlfn.MaxDepth))
	}
	if d.Failed = d.Failed || count > uint64(len(d.Data)-d.At); d.Failed {
		return 0
	}
	return int(count)
}

func (d *decoder) parsed(text string, parse func(string) (value, error)) value {
	if d.Failed {
		return nil
	}
	v, err := parse(text)
	if err != nil {
		d.fail(err)
	}
	return v
}

func (d *decoder) value(depth int) value { return d.content(d.word(1), depth) }

// preallocated bounds the room that a count alone can claim at each level.
const preallocated = 64

// content reads what follows a code.
func (d *decoder) content(code uint64, depth int) value {
	switch code {
	case nullCode:
	case spilledArrayCode, arrayCode:
		count := d.members(code, depth)
		elements := make([]value, 0, min(count, preallocated))
		for len(elements) < count && !d.Failed {
			elements = append(elements, d.value(depth+1))
		}
		return elements
	case recordCode:
		count := d.members(code, depth)
		r := make(record, 0, min(count, preallocated))
		for len(r) < count && !d.Failed {
			r = append(r, jaqlfn.Field{Name: string(d.sized()), Value: d.value(depth + 1)})
		}
		return r
	case booleanCode:
		return d.word(1) != 0
	case stringCode:
		return string(d.sized())
	case binaryCode:
		return append([]byte{}, d.sized()...)
	case longCode:
		return d.long()
	case doubleCode:
		return math.Float64frombits(d.word(8))
	case decfloatCode:
		return d.parsed(d.UTF(), jaqlfn.ParseDecimal)
	case dateCode:
		return jaqlfn.Date(int64(d.word(8)))
	case functionCode:
		text := d.UTF()
		if name, isBuiltin := strings.CutPrefix(text, "system::"); isBuiltin {
			return &jaqlfn.Function{Builtin: name}
		}
		return &jaqlfn.Function{Text: text}
	case schemaCode:
		return d.parsed("schema "+d.UTF(), parseSchema)
	case regexCode:
		regex, flags := jaqlfn.Regex{Pattern: string(d.sized())}, d.word(1)
		for bit, flag := range regexFlags {
			if flags>>bit&1 != 0 {
				regex.Flags += string(flag)
			}
		}
		return regex
	case spanCode:
		begin := int64(d.count(shortLong))
		return jaqlfn.Span{Begin: begin, End: begin + int64(d.count(shortLong))}
	case javaObjectCode, javaRecordCode, javaArrayCode:
		if class := d.UTF(); !d.Failed {
			d.fail(diag.New(diag.Unsupported, "a stored Java object, of the class %.80q", class))
		}
	default:
		d.Failed = true
	}
	return nil
}

// skip passes over what follows a code, and builds none of the common types.
func (d *decoder) skip(code uint64, depth int) {
	switch code {
	case spilledArrayCode, arrayCode, recordCode:
		for count := d.members(code, depth); count > 0 && !d.Failed; count-- {
			if code == recordCode {
				d.sized()
			}
			d.skip(d.word(1), depth+1)
		}
	case stringCode, binaryCode:
		d.sized()
	case longCode:
		d.long()
	case doubleCode, dateCode:
		d.Bytes(8)
	case decfloatCode, functionCode, schemaCode:
		d.Bytes(int(d.word(2)))
	default:
		d.content(code, depth)
	}
}

// find reads what a path leads to, or gives a mark.
func (d *decoder) find(path []string) value {
	code := d.word(1)
	for step, name := range path {
		if code == nullCode {
			return jaqltext.BeyondNull
		} else if code != recordCode {
			d.skip(code, step)
			return jaqltext.BeyondAtom
		}
		count := d.members(code, step)
		for ; count > 0 && !d.Failed && string(d.sized()) != name; count-- {
			d.skip(d.word(1), step+1)
		}
		if count == 0 && step == len(path)-1 {
			return jaqltext.Lacking
		} else if count == 0 {
			return jaqltext.BeyondNull
		}
		code = d.word(1)
	}
	return d.content(code, len(path))
}
