// Package types holds Hive's data types and the rules that relate them.
package types

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/vector"
)

// Kind is a type without its parameters.
type Kind uint8

// TinyInt to String are in the order in which Hive widens them (TypeInfoUtils.numericTypes).
const (
	Void Kind = iota
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Decimal
	Float
	Double
	String
	Varchar
	Char
	Binary
	Date
	Timestamp
	// LocalTimestamp is an instant, which is shown in the session's zone.
	LocalTimestamp
	// YearMonth and DayTime are intervals.
	YearMonth
	DayTime
	Array
	Map
	Struct
	Union
)

var kindNames = [...]string{
	"void", "boolean", "tinyint", "smallint", "int", "bigint", "decimal", "float", "double", "string",
	"varchar", "char", "binary", "date", "timestamp", "timestamp with local time zone", "interval_year_month", "interval_day_time",
	"array", "map", "struct", "uniontype",
}

func (k Kind) String() string { return kindNames[k] }

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = vector.MaxPrecision

// MaxAlternatives is the most types that a union's tag can tell apart.
const MaxAlternatives = 127

// Type is immutable.
type Type struct {
	Kind Kind
	// Precision and Scale belong to Decimal, and Length to Char and Varchar.
	Precision, Scale, Length int
	// Members are an array's element, a map's key and value, or the fields of a struct or a union.
	Members []Member
}

// Member is part of a complex type. Only a struct's have names.
type Member struct {
	// Name is in lower case. Spelling, if set, is how a definition wrote it, which is only shown.
	Name, Spelling string
	Type           Type
}

// Spelt returns the type with its fields named as they were written.
func (t Type) Spelt() Type {
	return t.renamed(func(member Member) string { return cmp.Or(member.Spelling, member.Name) })
}

// Unspelt returns the type without any Spelling.
func (t Type) Unspelt() Type { return t.renamed(func(member Member) string { return member.Name }) }

func (t Type) renamed(name func(Member) string) Type {
	t.Members = slices.Clone(t.Members)
	for i, member := range t.Members {
		t.Members[i] = Member{Name: name(member), Type: member.Type.renamed(name)}
	}
	return t
}

// Of returns the type of a kind that has no parameters.
func Of(kind Kind) Type { return Type{Kind: kind} }

// DecimalOf returns decimal(precision,scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// ArrayOf returns array<element>.
func ArrayOf(element Type) Type { return Type{Kind: Array, Members: []Member{{Type: element}}} }

// MapOf returns map<key,value>.
func MapOf(key, value Type) Type {
	return Type{Kind: Map, Members: []Member{{Type: key}, {Type: value}}}
}

// MaxLength is the most characters that a char or a varchar holds.
func MaxLength(kind Kind) int {
	if kind == Char {
		return 255
	}
	return 65535
}

// IsText reports whether t is string, varchar or char.
func (t Type) IsText() bool { return t.Kind >= String && t.Kind <= Char }

// IsTime reports whether t is date or a timestamp of either kind.
func (t Type) IsTime() bool { return t.Kind >= Date && t.Kind <= LocalTimestamp }

// IsInterval reports whether t is an interval of either kind.
func (t Type) IsInterval() bool { return t.Kind == YearMonth || t.Kind == DayTime }

// Levels is how many separators a value needs in a text file. A map takes two.
func (t Type) Levels() (levels int) {
	for _, member := range t.Members {
		levels = max(levels, member.Type.Levels()+1)
	}
	if t.Kind == Map {
		levels++
	}
	return levels
}

// Element is an array's element type.
func (t Type) Element() Type { return t.Members[0].Type }

// IsInteger reports whether t is tinyint, smallint, int or bigint.
func (t Type) IsInteger() bool { return t.Kind >= TinyInt && t.Kind <= BigInt }

// IsFloat reports whether t is float or double.
func (t Type) IsFloat() bool { return t.Kind == Float || t.Kind == Double }

// IsNumber reports whether t is an integer, a decimal or a float.
func (t Type) IsNumber() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsPrimitive reports whether t has no members.
func (t Type) IsPrimitive() bool { return t.Kind < Array }

// Contains reports whether t or a type inside it is of the kind.
func (t Type) Contains(kind Kind) bool {
	for _, member := range t.Members {
		if member.Type.Contains(kind) {
			return true
		}
	}
	return t.Kind == kind
}

// Equal reports whether two types are the same.
func (t Type) Equal(other Type) bool { return t.Kind == other.Kind && t.String() == other.String() }

// String spells the type as DESCRIBE and the catalog do.
func (t Type) String() string {
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == Char || t.Kind == Varchar:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	case t.IsPrimitive():
		return t.Kind.String()
	}
	members := make([]string, len(t.Members))
	for i, member := range t.Members {
		if members[i] = member.Type.String(); t.Kind == Struct {
			members[i] = quoted(member.Name) + ":" + members[i]
		}
	}
	return t.Kind.String() + "<" + strings.Join(members, ",") + ">"
}

// quoted puts backticks around a name that could not be read back without them.
func quoted(name string) string {
	if name == "" || name[0] <= '9' || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return name
}

var vectorKinds = [...]vector.Kind{
	Void: vector.Null, Boolean: vector.Bool, TinyInt: vector.Int8, SmallInt: vector.Int16, Int: vector.Int32,
	BigInt: vector.Int64, Decimal: vector.Decimal, Float: vector.Float32, Double: vector.Float64,
	String: vector.String, Varchar: vector.String, Char: vector.String, Binary: vector.Bytes, Date: vector.Date, Timestamp: vector.Timestamp,
	LocalTimestamp: vector.Timestamp, YearMonth: vector.Int32, DayTime: vector.Timestamp,
	Array: vector.List, Map: vector.Map, Struct: vector.Struct, Union: vector.Struct,
}

var vectorForms = [len(vectorKinds)]vector.Form{
	Varchar: vector.Varchar, Char: vector.Char, Union: vector.Union,
	LocalTimestamp: vector.Absolute, YearMonth: vector.YearMonth, DayTime: vector.DayTime,
}

// Vector is how the engine holds values of the type. A char has no trailing spaces there.
func (t Type) Vector() *vector.Type {
	fields, members := make([]vector.Field, len(t.Members)), make([]*vector.Type, len(t.Members))
	for i, member := range t.Members {
		members[i] = member.Type.Vector()
		fields[i] = vector.Field{Name: member.Name, Type: members[i]}
	}
	switch t.Kind {
	case Decimal:
		return vector.DecimalOf(uint8(t.Precision), uint8(t.Scale))
	case Char, Varchar, LocalTimestamp, YearMonth, DayTime:
		return &vector.Type{Kind: vectorKinds[t.Kind], Form: vectorForms[t.Kind], Length: t.Length}
	case Array:
		return vector.ListOf(members[0])
	case Map:
		return vector.MapOf(members[0], members[1])
	case Struct:
		return vector.StructOf(fields...)
	case Union:
		return vector.UnionOf(members...)
	default:
		return vector.Of(vectorKinds[t.Kind])
	}
}

// FromVector undoes Vector, and puts field names in lower case.
func FromVector(t *vector.Type) Type {
	result := Type{Precision: int(t.Precision), Scale: int(t.Scale), Length: t.Length}
	for vectorKinds[result.Kind] != t.Kind || vectorForms[result.Kind] != t.Form {
		if result.Kind++; result.Kind > Union {
			panic("types: no Hive type for " + t.String())
		}
	}
	switch result.Kind {
	case Array:
		return ArrayOf(FromVector(t.Element))
	case Map:
		return MapOf(FromVector(t.Element.Fields[0].Type), FromVector(t.Element.Fields[1].Type))
	case Union:
		for _, field := range t.Fields[1:] {
			result.Members = append(result.Members, Member{Type: FromVector(field.Type)})
		}
	default:
		for _, field := range t.Fields {
			result.Members = append(result.Members, Member{Name: strings.ToLower(field.Name), Type: FromVector(field.Type)})
		}
	}
	return result
}
