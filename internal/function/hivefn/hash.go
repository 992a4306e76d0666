package hivefn

import (
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func hashFunctions() []function.Scalar {
	return []function.Scalar{hashFunction(Hash, hasherOf), hashFunction(MurmurHash, murmurOf),
		internal(InBucket, inBucket), internal(PlainBucket, plainBucket)}
}

func hashFunction(name string, hasherOf func(*vector.Type) hasher) function.Scalar {
	return function.Scalar{Declaration: function.Declaration{Name: name}, SeesNulls: true, New: func(call function.Call) (function.Kernel, error) {
		hashers := make([]hasher, len(call.Args))
		for i, t := range call.Args {
			hashers[i] = hasherOf(t)
		}
		return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
			hashes := vector.Cells[int32](out)
			for i, arg := range args {
				for row := range hashes {
					hashes[row] = 31*hashes[row] + hashers[i].of(arg, row)
				}
			}
			return nil
		}, nil
	}}
}

// hasher is ObjectInspectorUtils.hashCode for a value that is not null.
type hasher func(v *vector.Vector, row int) int32

func (h hasher) of(v *vector.Vector, row int) int32 {
	if v.IsNull(row) {
		return 0
	}
	return h(v, row)
}

func hashCell[T any](hash func(T) int32) hasher {
	return func(v *vector.Vector, row int) int32 { return hash(vector.Cells[T](v)[row]) }
}

func narrow[T int8 | int16 | int32](value T) int32 { return int32(value) }

func hasherOf(t *vector.Type) hasher {
	switch t.Kind {
	case vector.Null, vector.Bool, vector.Int8:
		return hashCell(narrow[int8])
	case vector.Int16:
		return hashCell(narrow[int16])
	case vector.Int32, vector.Date:
		return hashCell(narrow[int32])
	case vector.Int64:
		return hashCell(javalike.HashLong)
	case vector.Float32:
		return hashCell(javalike.HashFloat)
	case vector.Float64:
		return hashCell(javalike.HashDouble)
	case vector.Decimal:
		return hashCell(func(value vector.Int128) int32 { return hashDecimal(value, int(t.Scale)) })
	case vector.Timestamp:
		zone := javalike.DefaultZone()
		return hashCell(func(instant vector.Instant) int32 {
			return javalike.HashLong(zone.FromWall(instant.Seconds)<<30 | instant.Nanos)
		})
	case vector.Bytes, vector.String:
		if t.Kind == vector.Bytes || t.Form != 0 {
			return func(v *vector.Vector, row int) int32 { return javalike.HashBytes(v.Bytes(row)) }
		}
		return func(v *vector.Vector, row int) int32 { return javalike.HashUTF8(v.Bytes(row)) }
	default:
		return nestedHasher(t, hasherOf)
	}
}

// hashDecimal is BigDecimal.hashCode of the value without its trailing zeros.
func hashDecimal(value vector.Int128, scale int) (hash int32) {
	value, scale = javalike.StripTrailingZeros(value, scale)
	magnitude := value.Abs()
	for _, word := range [...]int32{int32(magnitude.High >> 32), int32(magnitude.High), int32(magnitude.Low >> 32), int32(magnitude.Low)} {
		hash = 31*hash + word
	}
	return 31*hash*int32(value.High>>63|1) + int32(scale)
}

// nestedHasher hashes the values of a map in Hive 2's way, whatever it does with other members.
func nestedHasher(t *vector.Type, memberOf func(*vector.Type) hasher) hasher {
	var fields []vector.Field
	switch t.Kind {
	case vector.Map:
		fields = t.Element.Fields
	case vector.List:
		fields = []vector.Field{{Type: t.Element}}
	default:
		fields = t.Fields
	}
	members := make([]hasher, len(fields))
	for i, field := range fields {
		members[i] = memberOf(field.Type)
	}
	if t.Kind == vector.Map {
		members[1] = hasherOf(fields[1].Type)
	}
	return func(v *vector.Vector, row int) (hash int32) {
		switch {
		case t.Form == vector.Union:
			chosen := 1 + int(vector.Cells[int8](v.Child(0))[row])
			return members[chosen].of(v.Child(chosen), row)
		case t.Kind == vector.Struct:
			for i, field := range members {
				hash = 31*hash + field.of(v.Child(i), row)
			}
			return hash
		}
		span, elements := v.Spans()[row], v.Child(0)
		for i := int(span.Offset); i < int(span.End()); i++ {
			if t.Kind == vector.List {
				hash = 31*hash + members[0].of(elements, i)
			} else {
				hash += members[0].of(elements.Child(0), i) ^ members[1].of(elements.Child(1), i)
			}
		}
		return hash
	}
}
