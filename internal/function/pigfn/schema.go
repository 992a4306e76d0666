package pigfn

import (
	"strings"

	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// Field is a part of a schema, as a function sees its arguments and declares its result.
type Field struct {
	// Name may be empty. In a result, Generated stands for the name that Pig makes up.
	Name   string `json:",omitempty"`
	Layout *vector.Type
	// Fields are a tuple's members if it has a schema, a bag's one tuple, or a map's value.
	Fields []Field `json:",omitempty"`
}

// Generated stands for a name such as org.apache.pig.builtin.upper_s_1.
const Generated = "@"

// Named returns f under another name.
func (f Field) Named(name string) Field {
	f.Name = name
	return f
}

// Type is Pig's name for the field's type, without its members.
func (f Field) Type() string { return typeName(f.Layout) }

// TupleOf is an unnamed tuple. With no fields it has no schema.
func TupleOf(fields ...Field) Field {
	if len(fields) == 0 {
		return Field{Layout: vector.ListOf(vector.Of(vector.Tagged))}
	}
	return Field{Layout: vector.StructOf(moreslices.Map(fields, func(f Field) vector.Field { return vector.Field{Type: f.Layout} })...), Fields: fields}
}

// BagOf is an unnamed bag of the given tuple.
func BagOf(tuple Field) Field {
	return Field{Layout: vector.ListOf(tuple.Layout), Fields: []Field{tuple}}
}

// Columns are the fields of a bag's tuples, or none if those have no schema.
func (f Field) Columns() []Field { return f.Fields[0].Fields }

// ParseField reads a field as DESCRIBE prints it, from a declaration. The type "any" is a bytearray that holds
// a value of any type, () a tuple of those with no schema, and (...) one of Bytes.
func ParseField(text string) Field {
	field, _ := cutField(strings.ReplaceAll(text, " ", ""))
	return field
}

func cutField(text string) (Field, string) {
	end := strings.IndexAny(text+",", ":,(){}[]")
	word, rest := text[:end], text[end:]
	switch {
	case strings.HasPrefix(rest, ":"):
		field, rest := cutField(rest[1:])
		return field.Named(word), rest
	case strings.HasPrefix(rest, "(...)"):
		return Field{Layout: vector.ListOf(vector.Of(vector.Bytes))}, rest[len("(...)"):]
	case strings.HasPrefix(rest, "("):
		var fields []Field
		for rest = rest[1:]; rest[0] != ')'; rest = strings.TrimPrefix(rest, ",") {
			var field Field
			field, rest = cutField(rest)
			fields = append(fields, field)
		}
		return TupleOf(fields...), rest[1:]
	case strings.HasPrefix(rest, "{"):
		tuple, rest := cutField(rest[1:])
		return BagOf(tuple), rest[1:]
	case word == "map":
		value, rest := cutField(rest[1:])
		return Field{Layout: vector.MapOf(vector.Of(vector.String), value.Layout), Fields: []Field{value}}, rest[1:]
	case word == "any":
		return Field{Layout: vector.Of(vector.Tagged)}, rest
	case word == "biginteger":
		return Field{Layout: BigIntegerLayout}, rest
	}
	for kind := range vector.List {
		if kindName(kind) == word {
			return Field{Layout: vector.Of(kind)}, rest
		}
	}
	panic("pigfn: a declaration names the type " + word)
}
