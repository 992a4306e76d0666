package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// This file builds arrays, maps, structs and unions, and takes them apart.

func nestedBuiltins() []*Builtin {
	return []*Builtin{
		declare("array", "any...? -> array", "An array of the arguments, in their common type.", `array(1, 'b') => ["1","b"]`, (*binder).array),
		declare("map", "any...? -> map", "A map of keys and values, given in turn.", `map('a', 1, 'b', 2) => {"a":1,"b":2}`, (*binder).makeMap),
		declare("struct", "any... -> struct", "A struct with the fields col1, col2 and so on.", `struct(1, 'b') => {"col1":1,"col2":"b"}`,
			func(_ *binder, _ *syntax.Call, args []value) value { return numberedStruct(args, 1) }),
		declare("named_struct", "string, any... -> struct", "A struct of constant names and values, given in turn.", `named_struct('x', 1) => {"x":1}`, (*binder).namedStruct),
		declare("create_union", "int, any... -> uniontype", "A union that holds the value at the given position, from 0.", `create_union(1, 2, 'b') => {1:"b"}`, (*binder).createUnion),
		declare("size", "array or map -> int", "The number of elements, or -1 for null.", "size(array(7, 8)) => 2", (*binder).size),
		declare("array_contains", "array, any -> boolean", "Whether the array holds the value. Never null.", "array_contains(array(7, 8), 8) => true", (*binder).arrayContains),
		declare("index", "array or map, any -> any", "The same as a[i] or m[key].", "index(array(7, 8), 1) => 8",
			func(b *binder, node *syntax.Call, args []value) value { return b.index(node, args[0], args[1]) }),
		declare("map_keys", "map -> array", "The keys of a map.", `map_keys(map('a', 1)) => ["a"]`,
			func(b *binder, node *syntax.Call, args []value) value { return b.mapPart(node, args[0], 0) }),
		declare("map_values", "map -> array", "The values of a map.", "map_values(map('a', 1)) => [1]",
			func(b *binder, node *syntax.Call, args []value) value { return b.mapPart(node, args[0], 1) }),
		declare("str_to_map", "text, text?, text? -> map<string,string>", "A map of pairs, cut at one regular expression and then at another: by default ',' and ':'.",
			`str_to_map('a:1,b') => {"a":"1","b":null}`, (*binder).stringToMap),
		declare("sort_array", "array -> array", "The elements in ascending order, nulls first.", "sort_array(array(3, 1, 2)) => [1,2,3]", (*binder).sortArray),
		declare("sort_array_by", "array, string... -> array", "Structs in the order of the named fields. The last argument may be 'ASC' or 'DESC'.",
			`sort_array_by(array(struct(1), struct(2)), 'col1', 'DESC') => [{"col1":2},{"col1":1}]`, (*binder).sortArrayBy),
		declare("extract_union", "any, int? -> any", "The value with each union in it made a struct, or a union's value if it has the constant tag.",
			`extract_union(create_union(1, 2, 'b')) => {"tag_0":null,"tag_1":"b"}`, (*binder).extractUnion),
	}
}

func field(v value, i int) value {
	return call(function.Field, v.typ.Members[i].Type, v, literal(types.Int, int32(i)))
}

// member reads a struct's field, or that of each struct in an array.
func (b *binder) member(v value, name syntax.Name) value {
	if v.typ.Kind == types.Array && v.typ.Element().Kind == types.Struct {
		return b.each(v, func(element value) value { return b.member(element, name) })
	}
	if v.typ.Kind != types.Struct {
		b.fail(NotAStruct, name, "only a struct has fields, but this is %s", v.typ)
	}
	var names []string
	for i, member := range v.typ.Members {
		if names = append(names, member.Name); member.Name == name.Text {
			return field(v, i)
		}
	}
	b.check(RejectedAtCompiling, name, diag.Errorf("the struct has no field %s", name.Text).WithHint("%s", Suggest(name.Text, "fields", names)))
	return value{}
}

func (b *binder) index(at syntax.Node, v, key value) value {
	switch v.typ.Kind {
	case types.Array:
		return call(function.Element, v.typ.Element(), v, b.argument(at, key, types.Of(types.Int)))
	case types.Map:
		keyType := v.typ.Members[0].Type
		if !types.Castable(key.typ, keyType) {
			b.fail(WrongArguments, at, "the map's keys are %s, but this is %s", keyType, key.typ)
		}
		return call(function.Lookup, v.typ.Members[1].Type, v, b.convert(key, keyType))
	default:
		b.fail(WrongArguments, at, "[] needs an array or a map, but this is %s", v.typ)
		return value{}
	}
}

// unifyMembers is unify, but makes strings of values that are all NULL.
func (b *binder) unifyMembers(at syntax.Node, what string, values []value) types.Type {
	if common := b.unify(at, what, values); common.Kind != types.Void {
		return common
	}
	b.asStrings(at, values)
	return types.Of(types.String)
}

func (b *binder) array(node *syntax.Call, args []value) value {
	t := types.ArrayOf(b.unifyMembers(node, "the elements of an array", args))
	if len(args) == 0 {
		return literalOf(t, []any{})
	}
	return call(function.MakeList, t, args...)
}

func (b *binder) pairs(node *syntax.Call, args []value) (keys, values []value) {
	if len(args)%2 != 0 {
		b.fail(WrongArgumentCount, node, "%s takes its arguments in pairs", node.Name.Text)
	}
	for pair := range slices.Chunk(args, 2) {
		keys, values = append(keys, pair[0]), append(values, pair[1])
	}
	return keys, values
}

func (b *binder) makeMap(node *syntax.Call, args []value) value {
	keys, values := b.pairs(node, args)
	t := types.MapOf(b.unifyMembers(node, "the keys of a map", keys), b.unifyMembers(node, "the values of a map", values))
	if key := t.Members[0].Type; !key.IsPrimitive() {
		b.fail(WrongArgumentType, node, "a map's key cannot be %s", key)
	}
	if len(args) == 0 {
		return literalOf(t, []any{})
	}
	entries := make([]value, len(keys))
	for i := range entries {
		entries[i] = call(function.MakeStruct, types.FromVector(t.Vector().Element), keys[i], values[i])
	}
	return call(hivefn.MakeMap, t, call(function.MakeList, types.ArrayOf(entries[0].typ), entries...))
}

// mapPart lists a map's keys, which are part 0, or its values.
func (b *binder) mapPart(node *syntax.Call, v value, part int) value {
	if v.typ.Kind != types.Map {
		b.fail(WrongArgumentType, node.Args[0], "%s needs a map, but this is %s", node.Name.Text, v.typ)
	}
	list := b.each(v, func(entry value) value { return field(entry, part) })
	// GenericUDFMapKeys and GenericUDFMapValues give an empty array for null.
	return coalesce(list, literalOf(list.typ, []any{}))
}

func makeStruct(fields []value, name func(i int) string) value {
	t := types.Of(types.Struct)
	for i, v := range fields {
		t.Members = append(t.Members, types.Member{Name: name(i), Type: v.typ})
	}
	return call(function.MakeStruct, t, fields...)
}

func (b *binder) namedStruct(node *syntax.Call, args []value) value {
	names, fields := b.pairs(node, args)
	return makeStruct(fields, func(i int) string {
		name, _ := b.constant(names[i]).(string)
		if name == "" {
			b.fail(WrongArgumentType, node.Args[2*i], "a field's name must be a constant string")
		}
		return strings.ToLower(name)
	})
}

func (b *binder) createUnion(node *syntax.Call, args []value) value {
	b.requireArguments(node, 2, 1+types.MaxAlternatives)
	t := types.Of(types.Union)
	for _, alternative := range args[1:] {
		t.Members = append(t.Members, types.Member{Type: alternative.typ})
	}
	args[0] = b.argument(node.Args[0], args[0], types.Of(types.Int))
	return b.checked(node, call(hivefn.MakeUnion, t, args...))
}

// size is -1 for null, as GenericUDFSize is.
func (b *binder) size(node *syntax.Call, args []value) value {
	missing := literal(types.Int, int32(-1))
	switch args[0].typ.Kind {
	case types.Void:
		return missing
	case types.Array, types.Map:
	default:
		b.check(WrongArgumentType, node.Args[0], diag.Errorf("size needs an array or a map, but this is %s", args[0].typ).WithHint("length measures a string."))
	}
	return coalesce(call(function.Length, missing.typ, args[0]), missing)
}

// arrayContains is false, and not null, if either argument is null.
func (b *binder) arrayContains(node *syntax.Call, args []value) value {
	array, wanted := args[0], args[1]
	if array.typ.Kind != types.Array || array.typ.Element().Kind != wanted.typ.Kind || wanted.typ.Contains(types.Map) {
		b.fail(WrongArgumentType, node, "array_contains needs an array and a value of its elements' type, but has %s and %s", array.typ, wanted.typ)
	}
	element := b.ids.New(array.Type.Element)
	same := value{Expr: element.Ref(), typ: array.typ.Element()}
	if wanted.typ.IsPrimitive() {
		same = b.compare(node, "=", same, wanted)
	} else {
		same = test(function.Equal, same, b.argument(node, wanted, same.typ))
	}
	matches := call(function.Length, types.Of(types.Int), value{Expr: b.sharing(expr.Where(array.Expr, element, same.Expr), wanted.Expr)})
	return coalesce(test(function.Greater, matches, literal(types.Int, int32(0))), literal(types.Boolean, false))
}
