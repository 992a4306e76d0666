package pigfn

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// kindOrder is that of DataType's numbers, by which values of different types compare.
var kindOrder = []vector.Kind{
	vector.Null, vector.Bool, vector.Int32, vector.Int64, vector.Float32, vector.Float64, vector.DateTime,
	vector.Bytes, vector.String, vector.BigDecimal, vector.Map, vector.Struct, vector.List,
}

// orderedBits compares as Double.compareTo does: NaN is largest, and -0.0 is below 0.0.
func orderedBits(value float64) int64 {
	bits := javalike.DoubleBits(value)
	return bits ^ int64(uint64(bits>>63)>>1)
}

// Compare is DataType.compare on boxed values.
func Compare(a, b any) int {
	if x, y := vector.KindOf(a), vector.KindOf(b); x != y {
		return slices.Index(kindOrder, x) - slices.Index(kindOrder, y)
	}
	bySize := func(a, b []any) int { return cmp.Or(len(a)-len(b), slices.CompareFunc(a, b, Compare)) }
	switch a := a.(type) {
	case bool:
		return cmp.Compare(Print(a), Print(b))
	case int32:
		return cmp.Compare(a, b.(int32))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float32:
		return Compare(float64(a), float64(b.(float32)))
	case float64:
		return cmp.Compare(orderedBits(a), orderedBits(b.(float64)))
	case vector.Zoned:
		return cmp.Compare(a.Millis, b.(vector.Zoned).Millis)
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case string:
		return cmp.Compare(a, b.(string))
	case vector.BigNumber:
		return javalike.BigDecimal(a).Compare(javalike.BigDecimal(b.(vector.BigNumber)))
	case Tuple:
		return bySize(a, b.(Tuple))
	case Bag:
		return bySize(slices.SortedFunc(slices.Values(a), Compare), slices.SortedFunc(slices.Values(b.(Bag)), Compare))
	case Map:
		pair := func(entry vector.Entry) any { return Tuple{entry.Key, entry.Value} }
		return Compare(moreslices.Map(a, pair), moreslices.Map(b.(Map), pair))
	}
	return 0
}

// Print is String.valueOf of a boxed value.
func Print(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string((&printer{toString: true}).object(nil, vector.FromValues(vector.Of(vector.Tagged), value), 0))
}

// HashCode is hashCode of a boxed value.
func HashCode(value any) int32 {
	return hashCode(vector.FromValues(vector.Of(vector.Tagged), value), 0)
}

// Set is the distinct ones among some boxed values.
type Set struct {
	// Values are in the order in which they first came, and Places lists where each came.
	Values []any
	Places [][]int

	keys    []string
	hashes  []int32
	indexes map[string]int
}

// Gather finds the distinct values.
func Gather(values []any) *Set {
	set, column := &Set{Values: []any{}, indexes: map[string]int{}}, vector.FromValues(vector.Of(vector.Tagged), values...)
	var keys vector.Vector
	new(vector.KeyEncoder).Encode([]*vector.Vector{column}, []vector.KeyOrder{{}}, &keys)
	for row, value := range values {
		index, seen := set.indexes[string(keys.Bytes(row))]
		if !seen {
			key := string(keys.Bytes(row))
			index, set.indexes[key] = len(set.Values), len(set.Values)
			set.Values, set.Places = append(set.Values, value), append(set.Places, nil)
			set.keys, set.hashes = append(set.keys, key), append(set.hashes, hashCode(column, row))
		}
		set.Places[index] = append(set.Places[index], row)
	}
	return set
}

// Find is the index in s of another set's value, or -1.
func (s *Set) Find(other *Set, index int) int {
	if found, ok := s.indexes[other.keys[index]]; ok {
		return found
	}
	return -1
}

// Order lists the values' indexes as a HashSet of that initial capacity would yield them.
func (s *Set) Order(capacity int) []int {
	order := make([]javalike.Hashed, len(s.hashes))
	for i, hash := range s.hashes {
		order[i] = javalike.Hashed{Index: int32(i), Hash: hash}
	}
	javalike.HashMapOrder(order, capacity)
	return moreslices.Map(order, func(place javalike.Hashed) int { return int(place.Index) })
}

// SortedSet gives the distinct values in order, as a DistinctDataBag does. It overwrites values.
func SortedSet(values []any) []any {
	slices.SortFunc(values, Compare)
	return slices.CompactFunc(values, func(a, b any) bool { return Compare(a, b) == 0 })
}

// InJavaOrder returns a map's entries as a HashMap yields them.
func InJavaOrder(entries Map) Map {
	keys := Gather(moreslices.Map(entries, func(entry vector.Entry) any { return entry.Key }))
	return moreslices.Map(keys.Order(javalike.DefaultHashMapCapacity), func(i int) vector.Entry { return entries[keys.Places[i][0]] })
}
