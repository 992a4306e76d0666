package pigfn

import (
	"strconv"

	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Cells prints each field of a tuple as Dumped does, in a line of package cells.
const Cells = "pig.cells"

func printFunctions() []function.Scalar {
	printing := func(name string, style printer) function.Scalar {
		return function.Scalar{Declaration: internal(name), Punctuation: punctuation, New: func(function.Call) (function.Kernel, error) {
			p := style
			return appending(p.append), nil
		}}
	}
	return []function.Scalar{
		printing(Text, printer{}),
		printing(ShuffledText, printer{reread: true}),
		printing(Dumped, printer{reread: true, toString: true}),
		{Declaration: internal(JavaText), New: func(call function.Call) (function.Kernel, error) {
			p := printer{reread: call.Literals[1].(bool), toString: true}
			return appending(func(dst []byte, v *vector.Vector, row int) []byte {
				if kept, at, kind := untagged(v, row); kind == vector.Map {
					return append(p.pairs(append(dst, '{'), kept, at, "=", ", ", "null"), '}')
				}
				return p.append(dst, v, row)
			}), nil
		}},
		{Declaration: internal(Cells), New: func(function.Call) (function.Kernel, error) {
			p, field := printer{reread: true, toString: true}, []byte{}
			return appending(func(dst []byte, v *vector.Vector, row int) []byte {
				v, row, _ = untagged(v, row)
				for i := range memberCount(v, row) {
					if kept, at := member(v, row, i); kept.IsNull(at) {
						dst = cells.Append(dst, i, nil)
					} else {
						field = p.append(field[:0], kept, at)
						dst = cells.Append(dst, i, field)
					}
				}
				return dst
			}), nil
		}},
		{Declaration: internal(Line), New: func(call function.Call) (function.Kernel, error) {
			delimiter, p := call.Literals[1].([]byte)[0], new(printer)
			return appending(func(dst []byte, v *vector.Vector, row int) []byte { return p.members(dst, v, row, delimiter) }), nil
		}},
	}
}

// punctuation knows the tuples that have a schema, and bags.
func punctuation(t *vector.Type) (function.Marks, bool) {
	if t.Kind == vector.List {
		return function.Marks{Open: "{", Separator: ",", Close: "}"}, t.Element.Kind == vector.Struct || t.Element.Kind == vector.List
	}
	return function.Marks{Open: "(", Separator: ",", Close: ")"}, t.Kind == vector.Struct
}

// Show prints a boxed value as STORE does.
func Show(value any) string {
	return string(new(printer).append(nil, vector.FromValues(vector.Of(vector.Tagged), value), 0))
}

// printer prints values as StorageUtil.putField does.
type printer struct {
	// reread is that of orderEntries.
	reread bool
	// toString prints as Tuple.toString does, which leaves a map that is a map's value to HashMap.toString.
	toString bool
	// entries is a stack of the entries of the maps that are being printed.
	entries []javalike.Hashed
}

func (p *printer) append(dst []byte, v *vector.Vector, row int) []byte {
	switch v, row, kind := untagged(v, row); kind {
	case vector.Bool:
		return strconv.AppendBool(dst, vector.Cells[bool](v)[row])
	case vector.Int32:
		return javalike.AppendLong(dst, int64(vector.Cells[int32](v)[row]))
	case vector.Int64:
		return javalike.AppendLong(dst, vector.Cells[int64](v)[row])
	case vector.Float32:
		return javalike.AppendFloat(dst, vector.Cells[float32](v)[row])
	case vector.Float64:
		return javalike.AppendDouble(dst, vector.Cells[float64](v)[row])
	case vector.BigDecimal:
		return bigAt(v, row).Append(dst)
	case vector.DateTime:
		t := vector.Cells[vector.Zoned](v)[row]
		if p.reread {
			// BinInterSedes keeps an offset's whole minutes.
			t.Offset -= t.Offset % 60
		}
		return javalike.AppendISO(dst, t.Millis, t.Offset)
	case vector.Bytes, vector.String:
		return append(dst, v.Bytes(row)...)
	case vector.Struct:
		return append(p.members(append(dst, '('), v, row, ','), ')')
	case vector.List:
		return append(p.members(append(dst, '{'), v, row, ','), '}')
	case vector.Map:
		return append(p.pairs(append(dst, '['), v, row, "#", ",", ""), ']')
	default:
		return dst
	}
}

// object is String.valueOf, which prints a null and a map in Java's way.
func (p *printer) object(dst []byte, v *vector.Vector, row int) []byte {
	switch kept, at, kind := untagged(v, row); kind {
	case vector.Null:
		return append(dst, "null"...)
	case vector.Map:
		return append(p.pairs(append(dst, '{'), kept, at, "=", ", ", "null"), '}')
	default:
		return p.append(dst, v, row)
	}
}

func (p *printer) members(dst []byte, v *vector.Vector, row int, separator byte) []byte {
	for i := range memberCount(v, row) {
		if i > 0 {
			dst = append(dst, separator)
		}
		kept, at := member(v, row, i)
		dst = p.append(dst, kept, at)
	}
	return dst
}

func (p *printer) pairs(dst []byte, v *vector.Vector, row int, between, separator, null string) []byte {
	first, pairs := len(p.entries), v.Child(0)
	p.entries = orderEntries(p.entries, v, row, p.reread)
	for i, entry := range p.entries[first:] {
		if i > 0 {
			dst = append(dst, separator...)
		}
		if pairs.Child(0).IsNull(int(entry.Index)) && p.toString {
			dst = append(dst, "null"...)
		}
		dst = append(p.append(dst, pairs.Child(0), int(entry.Index)), between...)
		switch _, _, kind := untagged(pairs.Child(1), int(entry.Index)); {
		case kind == vector.Null:
			dst = append(dst, null...)
		case p.toString:
			dst = p.object(dst, pairs.Child(1), int(entry.Index))
		default:
			dst = p.append(dst, pairs.Child(1), int(entry.Index))
		}
	}
	p.entries = p.entries[:first]
	return dst
}
