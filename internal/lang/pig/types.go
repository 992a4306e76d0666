package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// kind is a Pig type without its members. The numbers are in order of width.
type kind uint8

const (
	bytearray kind = iota
	boolean
	integer
	long
	float
	double
	biginteger
	bigdecimal
	datetime
	chararray
	tuple
	bag
	mapping
)

var (
	kindNames = [...]string{
		"bytearray", "boolean", "int", "long", "float", "double", "biginteger", "bigdecimal", "datetime", "chararray", "tuple", "bag", "map",
	}
	kindLayouts = [...]vector.Kind{
		vector.Bytes, vector.Bool, vector.Int32, vector.Int64, vector.Float32, vector.Float64, vector.BigDecimal, vector.BigDecimal,
		vector.DateTime, vector.String, vector.Struct, vector.List, vector.Map,
	}
)

func (k kind) String() string { return kindNames[k] }
func (k kind) isNumber() bool { return k >= integer && k <= bigdecimal }
func (k kind) isNested() bool { return k >= tuple }

// layout is that of a kind that is not nested.
func (k kind) layout() *vector.Type {
	if k == biginteger {
		return pigfn.BigIntegerLayout
	}
	return vector.Of(kindLayouts[k])
}

// dataType is a type as a script sees it. A bytearray is laid out as Bytes or,
// where typed values have lost their schema, as Tagged.
type dataType struct {
	kind kind
	// fields are a tuple's members, a bag's one tuple, or the value of a map that has a schema.
	fields []field
	// open marks a tuple with no schema, which is laid out as a list of bytearrays.
	open bool
	// built marks a map that the script made. One that was loaded may have been through a shuffle since.
	built bool
	// shown, for an open tuple, are the fields that Pig declares although it may have more.
	shown []field
	// bare marks a bag for which Pig declares not even a tuple.
	bare bool
}

// field is a member of a schema. Its name may be empty.
type field struct {
	name string
	dataType
}

func bagOf(element dataType) dataType {
	return dataType{kind: bag, fields: []field{{dataType: element}}}
}

// mapOf has no schema if its values are bytearrays.
func mapOf(content dataType) dataType {
	if content.kind == bytearray {
		return dataType{kind: mapping}
	}
	return dataType{kind: mapping, fields: []field{{dataType: content}}}
}

// bareType is a kind with no schema.
func bareType(k kind) dataType {
	if k == bag {
		return bagOf(bareType(tuple))
	}
	return dataType{kind: k, open: k == tuple}
}

// layout lays out a type, with its bytearrays as given: Bytes or Tagged.
func (t dataType) layout(bytearrays *vector.Type) *vector.Type {
	switch {
	case t.kind == bytearray:
		return bytearrays
	case !t.kind.isNested():
		return t.kind.layout()
	case t.open:
		return vector.ListOf(bytearrays)
	case t.kind == mapping && len(t.fields) == 0:
		return nestedLayout(mapping, bytearrays)
	}
	return nestedLayout(t.kind, moreslices.Map(t.fields, func(f field) *vector.Type { return f.layout(bytearrays) })...)
}

// nestedLayout lays out a tuple's fields, a bag's tuple or a map's value, and memberLayout takes them out.
func nestedLayout(k kind, members ...*vector.Type) *vector.Type {
	switch k {
	case bag:
		return vector.ListOf(members[0])
	case mapping:
		return vector.MapOf(vector.Of(vector.String), members[0])
	}
	return vector.StructOf(moreslices.Map(members, func(member *vector.Type) vector.Field { return vector.Field{Type: member} })...)
}

func memberLayout(layout *vector.Type, index int) *vector.Type {
	switch layout.Kind {
	case vector.List:
		return layout.Element
	case vector.Map:
		return layout.Element.Fields[1].Type
	}
	return layout.Fields[index].Type
}

// contains reports whether t or any type inside it passes the test.
func (t dataType) contains(test func(dataType) bool) bool {
	return test(t) || slices.ContainsFunc(t.fields, func(f field) bool { return f.contains(test) })
}

func (t dataType) holdsOpenTuple() bool { return t.contains(func(t dataType) bool { return t.open }) }

// typeOfLayout is the type of a Pig value's layout, or of a scalar in a file.
func typeOfLayout(layout *vector.Type) dataType {
	switch k := layout.Kind; {
	case k == vector.List && (layout.Element.Kind == vector.Bytes || layout.Element.Kind == vector.Tagged):
		return bareType(tuple)
	case k == vector.List:
		return bagOf(typeOfLayout(layout.Element))
	case k == vector.Map:
		return mapOf(typeOfLayout(memberLayout(layout, 0)))
	case k == vector.Int8, k == vector.Int16:
		return bareType(integer)
	case k == vector.Decimal, k == vector.BigDecimal && layout.Form != vector.Integral:
		return bareType(bigdecimal)
	case k == vector.Date, k == vector.Timestamp:
		return bareType(datetime)
	}
	t := dataType{kind: kind(max(slices.Index(kindLayouts[:], layout.Kind), 0))}
	for _, member := range layout.Fields {
		t.fields = append(t.fields, field{member.Name, typeOfLayout(member.Type)})
	}
	return t
}

// declaredType reads a type that a script spells out. Nil is a bytearray.
func (b *binder) declaredType(declared *syntax.Type) dataType {
	if declared == nil {
		return dataType{}
	}
	t := dataType{kind: kind(slices.Index(kindNames[:], declared.Text))}
	for _, member := range declared.Fields {
		t.fields = append(t.fields, field{member.Name.Text, b.declaredType(member.Type)})
	}
	switch {
	case t.kind == tuple:
		t.open = len(t.fields) == 0
	case t.kind == bag && len(t.fields) == 0:
		return bareType(bag)
	case t.kind == mapping && len(t.fields) > 1:
		b.fail(declared, diag.Errorf("a map declares one type, that of its values").WithHint("Its keys are always chararrays: write map[int]."))
	case t.kind == bag && (len(t.fields) > 1 || t.fields[0].kind != tuple):
		b.fail(declared, diag.Errorf("a bag holds tuples").WithHint("Write its fields in parentheses: {(name: type, ...)}."))
	}
	return t
}

// describeFields prints a schema as DESCRIBE does.
func describeFields(fields []field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		switch f.kind {
		case tuple:
			parts[i] = "(" + describeFields(slices.Concat(f.fields, f.shown)) + ")"
		case bag:
			if parts[i] = "{}"; !f.bare {
				parts[i] = "{" + describeFields(f.fields) + "}"
			}
		case mapping:
			parts[i] = "map[" + describeFields(f.fields) + "]"
		default:
			parts[i] = f.kind.String()
		}
		if f.name != "" {
			parts[i] = f.name + ": " + parts[i]
		}
	}
	return strings.Join(parts, ",")
}
