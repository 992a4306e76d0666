package scriptfn

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// The opcodes of Python's pickle format, which the interpreter reads in C.
const (
	pickleMark, pickleStop, picklePop             = '(', '.', '0'
	pickleNone, pickleTrue, pickleFalse           = 'N', 0x88, 0x89
	pickleInt, pickleLong, pickleDecimalLong      = 'J', 0x8a, 'L'
	pickleFloat, pickleText                       = 'G', 'X'
	pickleBytes2, pickleBytes3                    = 'T', 'B'
	pickleTuple, pickleList, pickleDict           = 't', 'l', 'd'
	pickleGlobal, picklePut, pickleGet, pickleRun = 'c', 'q', 'h', 'R'
)

// The functions in sengi_values.py that make the values that pickle has no opcode for, by their places in its memo.
const (
	makeBytes = iota
	makeDecimal
	makeTime
)

// raw is sent as Python's own bytes, and not as a bytearray of Pig's.
type raw string

// pickler writes boxed values.
type pickler struct {
	python2 bool
	// streaming picks the forms of Pig's streaming controller over Jython's.
	streaming bool
}

func (p pickler) message(dst []byte, values vector.Tuple) []byte {
	family := "java"
	if p.streaming {
		family = "plain"
	}
	for place, name := range []string{makeBytes: "bytes", makeDecimal: "decimal", makeTime: "time"} {
		dst = append(fmt.Appendf(append(dst, pickleGlobal), "sengi_values\n%s_%s\n", family, name), picklePut, byte(place), picklePop)
	}
	return append(p.append(dst, values), pickleStop)
}

func (p pickler) append(dst []byte, value any) []byte {
	switch value := value.(type) {
	case bool:
		if value {
			return append(dst, pickleTrue)
		}
		return append(dst, pickleFalse)
	case int32:
		return appendInt(dst, value)
	case int64:
		return appendLong(dst, value)
	case float32:
		wide := float64(value)
		if p.streaming {
			// The controller reads the float's text, which always parses.
			wide, _ = strconv.ParseFloat(strconv.FormatFloat(wide, 'g', -1, 32), 64)
		}
		return p.append(dst, wide)
	case float64:
		return appendFloat(dst, value)
	case string:
		return appendCounted(dst, pickleText, value)
	case raw:
		if p.python2 {
			return appendCounted(dst, pickleBytes2, string(value))
		}
		return appendCounted(dst, pickleBytes3, string(value))
	case []byte:
		return p.make(dst, makeBytes, raw(value))
	case vector.BigNumber:
		if value.Scale == 0 {
			return append(value.Unscaled.Append(append(dst, pickleDecimalLong), 10), "L\n"...)
		}
		return p.make(dst, makeDecimal, string(javalike.BigDecimal(value).Append(nil)))
	case vector.Zoned:
		return p.make(dst, makeTime, string(javalike.AppendISO(nil, value.Millis, value.Offset)), value.Millis)
	case vector.Tuple:
		return p.sequence(dst, value, pickleTuple)
	case []any:
		return p.sequence(dst, value, pickleList)
	case []vector.Entry:
		dst = append(dst, pickleMark)
		for _, entry := range value {
			dst = p.append(p.append(dst, entry.Key), entry.Value)
		}
		return append(dst, pickleDict)
	case arguments:
		return p.rows(dst, value)
	case nil:
		return append(dst, pickleNone)
	}
	panic(fmt.Sprintf("%T is not one of Pig's values", value))
}

// rows writes a list of tuples.
func (p pickler) rows(dst []byte, rows arguments) []byte {
	dst = append(dst, pickleMark)
	for row := range rows.count {
		if rows.tuples.Type.Kind != vector.Struct || rows.tuples.IsNull(row) {
			dst = p.append(dst, rows.boxed(row))
			continue
		}
		dst = append(dst, pickleMark)
		for i := range rows.tuples.Type.Fields {
			dst = p.cell(dst, rows.tuples.Child(i), row)
		}
		dst = append(dst, pickleTuple)
	}
	return append(dst, pickleList)
}

// cell boxes none of the commonest kinds.
func (p pickler) cell(dst []byte, v *vector.Vector, row int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		return append(dst, pickleNone)
	case kind == vector.String:
		return appendCounted(dst, pickleText, v.Bytes(row))
	case kind == vector.Int32:
		return appendInt(dst, vector.Cells[int32](v)[row])
	case kind == vector.Int64:
		return appendLong(dst, vector.Cells[int64](v)[row])
	case kind == vector.Float64:
		return appendFloat(dst, vector.Cells[float64](v)[row])
	}
	return p.append(dst, pigfn.Box(v, row))
}

func appendInt(dst []byte, value int32) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, pickleInt), uint32(value))
}

func appendLong(dst []byte, value int64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, pickleLong, 8), uint64(value))
}

func appendFloat(dst []byte, value float64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, pickleFloat), math.Float64bits(value))
}

func appendCounted[T string | []byte](dst []byte, opcode byte, text T) []byte {
	return append(binary.LittleEndian.AppendUint32(append(dst, opcode), uint32(len(text))), text...)
}

func (p pickler) sequence(dst []byte, items []any, opcode byte) []byte {
	dst = append(dst, pickleMark)
	for _, item := range items {
		dst = p.append(dst, item)
	}
	return append(dst, opcode)
}

func (p pickler) make(dst []byte, maker byte, args ...any) []byte {
	return append(p.sequence(append(dst, pickleGet, maker), args, pickleTuple), pickleRun)
}
