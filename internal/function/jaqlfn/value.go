// Package jaqlfn holds Jaql's values, the kernels of its operators, and its builtin functions.
package jaqlfn

import (
	"fmt"

	"github.com/sengi-project/sengi/internal/vector"
)

// Value is a boxed value, which is never changed once it is made. In a plan, a value is a row of a Tagged vector:
//
//	null        nil               the row's null flag, whatever its tag
//	boolean     bool              Bool
//	long        int64             Int64
//	double      float64           Float64
//	decfloat    vector.BigNumber  BigDecimal
//	string      string            String
//	binary      []byte            Bytes
//	date        vector.Zoned      DateTime, in UTC
//	array       []Value           List
//	record      Record            Map, whose keys are tagged Strings, each there once
//	schematype  *Schema           Struct, as are those below: see tuple
//	function    *Function
//	regex       Regex
//	span        Span
type Value = any

// Record keeps its fields in the order in which they were added, which is no part of its value.
type Record []Field

// Field is a member of a Record.
type Field struct {
	Name  string
	Value Value
}

// Get returns a field's value, which is null if it is absent.
func (r Record) Get(name string) (value Value, present bool) {
	for _, field := range r {
		if field.Name == name {
			return field.Value, true
		}
	}
	return nil, false
}

// Function is a function as a value. Only a Host can call it.
type Function struct {
	// Builtin is a builtin's name. If it is empty, Code is the Host's number for a function of a script, and Text its source.
	Builtin string
	Code    int64
	Text    string
	// Captured holds the free variables of a script's function, or a builtin's first arguments.
	Captured []Value
}

// Regex is a Java pattern with Jaql's flags.
type Regex struct{ Pattern, Flags string }

// Span is the range [Begin, End).
type Span struct{ Begin, End int64 }

// Type is that of every column of values.
func Type() *vector.Type { return vector.Of(vector.Tagged) }

// The first member of a tuple says what it stands for.
const (
	schemaTuple int64 = iota
	functionTuple
	regexTuple
	spanTuple
)

// Get boxes one row of a Tagged vector. The result shares no memory with it.
func Get(v *vector.Vector, row int) Value {
	tag := vector.Cells[vector.Tag](v)[row]
	kind := vector.Kind(tag.Kind)
	if v.IsNull(row) || kind == vector.Null {
		return nil
	}
	values, at := v.TaggedValues(kind), int(tag.Row)
	switch kind {
	case vector.List:
		return getElements(values, at)
	case vector.Struct:
		return fromTuple(getElements(values, at))
	case vector.Map:
		span, entries := values.Spans()[at], values.Child(0)
		record := make(Record, span.Length)
		for i := range record {
			entry := int(span.Offset) + i
			record[i] = Field{string(Text(entries.Child(0), entry)), Get(entries.Child(1), entry)}
		}
		return record
	default:
		return values.Value(at)
	}
}

// Text returns the bytes of a row of a Tagged vector that is known to be a string.
func Text(v *vector.Vector, row int) []byte {
	return v.TaggedValues(vector.String).Bytes(int(vector.Cells[vector.Tag](v)[row].Row))
}

// KindAt is the kind of a row of a Tagged vector, which is Null for a null.
func KindAt(v *vector.Vector, row int) vector.Kind {
	if v.IsNull(row) {
		return vector.Null
	}
	return vector.Kind(vector.Cells[vector.Tag](v)[row].Kind)
}

func getElements(lists *vector.Vector, row int) []Value {
	span := lists.Spans()[row]
	elements := make([]Value, span.Length)
	for i := range elements {
		elements[i] = Get(lists.Child(0), int(span.Offset)+i)
	}
	return elements
}

// Set fills a fresh row of a writable Tagged vector.
func Set(v *vector.Vector, row int, value Value) {
	switch value := value.(type) {
	case []Value:
		setElements(v, row, vector.List, value)
	case Record:
		records, at := v.ClaimTagged(row, vector.Map)
		entries := records.Child(0)
		first := entries.Grow(len(value))
		records.Spans()[at] = vector.Span{Offset: uint32(first), Length: uint32(len(value))}
		for i, field := range value {
			names, name := entries.Child(0).ClaimTagged(first+i, vector.String)
			names.SetAppended(name, append(names.Data(), field.Name...))
			Set(entries.Child(1), first+i, field.Value)
		}
	case *Schema, *Function, Regex, Span:
		setElements(v, row, vector.Struct, tuple(value))
	default:
		v.SetValue(row, value)
	}
}

func setElements(v *vector.Vector, row int, kind vector.Kind, elements []Value) {
	lists, at := v.ClaimTagged(row, kind)
	first := lists.Child(0).Grow(len(elements))
	lists.Spans()[at] = vector.Span{Offset: uint32(first), Length: uint32(len(elements))}
	for i, element := range elements {
		Set(lists.Child(0), first+i, element)
	}
}

// tuple restates a value that JSON lacks in values that it has.
func tuple(value Value) []Value {
	switch value := value.(type) {
	case *Schema:
		return []Value{schemaTuple, value.encode()}
	case *Function:
		return []Value{functionTuple, value.Builtin, value.Code, value.Text, value.Captured}
	case Regex:
		return []Value{regexTuple, value.Pattern, value.Flags}
	case Span:
		return []Value{spanTuple, value.Begin, value.End}
	default:
		panic(fmt.Sprintf("jaqlfn: %T is not kept as a tuple", value))
	}
}

func fromTuple(members []Value) Value {
	switch members[0] {
	case schemaTuple:
		return decodeSchema(members[1])
	case functionTuple:
		return &Function{members[1].(string), members[2].(int64), members[3].(string), members[4].([]Value)}
	case regexTuple:
		return Regex{members[1].(string), members[2].(string)}
	default:
		return Span{members[1].(int64), members[2].(int64)}
	}
}
