package jaqlfn

import (
	"bytes"
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

func operatorKernels() []function.Scalar {
	named := func(name string) function.Declaration { return function.Declaration{Name: name} }
	arithmetic := func(name string, op operation) function.Scalar {
		return function.Scalar{Declaration: named(name), Fallible: true, New: op.newKernel}
	}
	comparison := func(name string, test relation) function.Scalar {
		return function.Scalar{Declaration: named(name), New: function.Always(test.kernel)}
	}
	return []function.Scalar{
		arithmetic(Add, adding), arithmetic(Subtract, subtracting), arithmetic(Multiply, multiplying), arithmetic(Divide, dividing),
		comparison(IsEqual, relation{false, true, false}), comparison(IsNotEqual, relation{true, false, true}),
		comparison(IsLess, relation{true, false, false}), comparison(IsLessEqual, relation{true, true, false}),
		comparison(IsGreater, relation{false, false, true}), comparison(IsGreaterEqual, relation{false, true, true}),
		{Declaration: named(In), Fallible: true, New: newMembership},
		{Declaration: named(InstanceOf), Fallible: true, SeesNulls: true, New: newInstanceOf},
		{Declaration: named(Key), SeesNulls: true, New: function.Always(keyKernel)},
		{Declaration: named(Bucket), SeesNulls: true, New: function.Always(bucketKernel)},
	}
}

func (op operation) newKernel(function.Call) (function.Kernel, error) {
	var results outputs
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		a, b := operandOf(args[0]), operandOf(args[1])
		results.start(out)
		defer results.finish()
		for row := range out.Len() {
			switch left, right := a.kind(row), b.kind(row); {
			case left == vector.Int64 && right == vector.Int64:
				result, err := op.longs(a.long(row), b.long(row))
				if err != nil {
					return err
				}
				results.setLong(row, result)
			case isPlainNumber(left) && isPlainNumber(right):
				results.setDouble(row, op.doubles(a.double(row), b.double(row)))
			case left == vector.Null || right == vector.Null:
				out.SetNull(row)
			case left == vector.String && right == vector.String && op == adding:
				results.setAppended(row, append(append(results.data, a.text(row)...), b.text(row)...))
			default:
				result, err := op.apply(a.boxed(row), b.boxed(row))
				if err != nil {
					return err
				}
				results.set(row, result)
			}
		}
		return nil
	}, nil
}

// relation is a comparison's result where its left side is less than, equal to and greater than its right.
type relation [3]bool

// kernel gives null for values that do not compare: those of unlike types, and records that differ, unless it tests equality.
func (test relation) kernel(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b, results := operandOf(args[0]), operandOf(args[1]), vector.Cells[bool](out)
	for row := range results {
		order := 0
		switch left, right := a.kind(row), b.kind(row); {
		case left == vector.Int64 && right == vector.Int64:
			x, y := a.long(row), b.long(row)
			order = bit(x > y) - bit(x < y)
		case left == vector.String && right == vector.String:
			order = bytes.Compare(a.text(row), b.text(row))
		case left == vector.Float64 && right == vector.Float64, left == vector.Int64 && right == vector.Float64 && isSmall(a.long(row)):
			order = compareDoubles(a.double(row), b.double(row))
		case left == vector.Float64 && right == vector.Int64 && isSmall(b.long(row)):
			order = -compareDoubles(b.double(row), a.double(row))
		case left == vector.Null || right == vector.Null:
			out.SetNull(row)
		default:
			x, y := a.boxed(row), b.boxed(row)
			if order = Compare(x, y); TypeOf(x).class() != TypeOf(y).class() || left == vector.Map && order != 0 && test[0] != test[2] {
				out.SetNull(row)
			}
		}
		results[row] = test[order+1]
	}
	return nil
}

// isSmall reports whether JsonNumber compares a long with a double as a double.
func isSmall(value int64) bool { return value > -1<<56 && value < 1<<56 }

// compareDoubles follows JsonNumber, for which a NaN on either side makes the left one greater.
func compareDoubles(a, b float64) int { return 1 - bit(a <= b) - bit(a < b) }

// appendKeyAt is AppendKey for a row of a Tagged vector.
func appendKeyAt(dst []byte, v *vector.Vector, row int) []byte {
	return appendRankedKeyAt(dst, v, row, false)
}

// appendRankedKeyAt gives a SortKey if byType is set.
func appendRankedKeyAt(dst []byte, v *vector.Vector, row int, byType bool) []byte {
	kind, at := KindAt(v, row), int(vector.Cells[vector.Tag](v)[row].Row)
	if byType && (kind == vector.Int64 || kind == vector.Float64 || kind == vector.BigDecimal) {
		dst = append(appendKeyStart(dst, LongType), byte(kind))
	}
	switch values := v.TaggedValues(kind); kind {
	case vector.String:
		return appendTextKey(dst, StringType, values.Bytes(at))
	case vector.Int64:
		return appendLongKey(dst, vector.Cells[int64](values)[at])
	case vector.Float64:
		return appendDoubleKey(dst, vector.Cells[float64](values)[at], 0)
	case vector.List:
		dst = appendKeyStart(dst, ArrayType)
		for element, span := uint32(0), values.Spans()[at]; element < span.Length; element++ {
			dst = appendRankedKeyAt(dst, values.Child(0), int(span.Offset+element), byType)
		}
	case vector.Map:
		var buffer [16]int32
		entries, names := vector.Selection(buffer[:0]).AppendRange(values.Spans()[at]), values.Child(0).Child(0)
		slices.SortFunc(entries, func(a, b int32) int { return bytes.Compare(Text(names, int(a)), Text(names, int(b))) })
		dst = appendKeyStart(dst, RecordType)
		for _, entry := range entries {
			dst = appendRankedKeyAt(appendKeyAt(dst, names, int(entry)), values.Child(0).Child(1), int(entry), byType)
		}
	default:
		return appendAtomKey(dst, Get(v, row))
	}
	return append(dst, keyEnd)
}

func keyKernel(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	values := operandOf(args[0])
	out.AppendEach(nil, func(dst []byte, row int) []byte {
		if values.kind(row) == vector.String {
			return appendTextKey(dst, StringType, values.text(row))
		}
		return appendKeyAt(dst, args[0], row)
	})
	return nil
}

func bucketKernel(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		vector.Cells[int32](out)[row] = int32(BucketOf(Get(args[0], row)))
	}
	return nil
}

// newMembership gives null, and not false, if the array holds a null.
func newMembership(site function.Call) (function.Kernel, error) {
	var key, other []byte
	// members has the keys of a literal, or of an array that several rows in a row share.
	var members map[string]bool
	const worthASet = 8
	nullKey := string(AppendKey(nil, nil))
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results := vector.Cells[bool](out)
		var last vector.Span
		repeats := 0
		for row := range results {
			if out.IsNull(row) {
				continue
			}
			if KindAt(args[1], row) != vector.List {
				return mismatch("the right side of in", "an array", Get(args[1], row))
			}
			lists := args[1].TaggedValues(vector.List)
			span, elements := lists.Spans()[vector.Cells[vector.Tag](args[1])[row].Row], lists.Child(0)
			if site.Literals[1] == nil && (repeats == 0 || span != last) {
				members, last, repeats = nil, span, 0
			}
			if repeats++; members == nil && (site.Literals[1] != nil || repeats > worthASet && span.Length > worthASet) {
				members = make(map[string]bool, span.Length)
				for at := span.Offset; at < span.End(); at++ {
					members[string(appendKeyAt(other[:0], elements, int(at)))] = true
				}
			}
			key = appendKeyAt(key[:0], args[0], row)
			found := members[string(key)]
			hasNull := !found && members[nullKey]
			for at := span.Offset; at < span.End() && !found && members == nil; at++ {
				other = appendKeyAt(other[:0], elements, int(at))
				found, hasNull = bytes.Equal(key, other), hasNull || string(other) == nullKey
			}
			if results[row] = found; hasNull && !found {
				out.SetNull(row)
			}
		}
		return nil
	}, nil
}

func newInstanceOf(site function.Call) (function.Kernel, error) {
	var right Value
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		for row := range out.Len() {
			if right == nil || site.Literals[1] == nil {
				right = Get(args[1], row)
			}
			switch schema := right.(type) {
			case nil:
				out.SetNull(row)
			case *Schema:
				vector.Cells[bool](out)[row] = schema.Matches(Get(args[0], row))
			default:
				return mismatch("the right side of instanceof", "a schema", right)
			}
		}
		return nil
	}, nil
}
