package hive

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// stringToMap gives an empty map for null, and takes a null delimiter for the default, as GenericUDFStringToMap does.
func (b *binder) stringToMap(node *syntax.Call, args []value) value {
	parts := []value{b.passed(node.Args[0], args[0], "text"), literal(types.String, ","), literal(types.String, ":")}
	for i := 1; i < len(args); i++ {
		if delimiter := b.passed(node.Args[i], args[i], "text"); b.constant(delimiter) != nil {
			parts[i] = delimiter
		} else {
			parts[i] = coalesce(delimiter, parts[i])
		}
	}
	t := types.MapOf(parts[1].typ, parts[1].typ)
	pairs := b.checked(node, call(hivefn.SplitPairs, types.ArrayOf(types.FromVector(t.Vector().Element)), parts...))
	return call(hivefn.MakeMap, t, coalesce(pairs, literalOf(pairs.typ, []any{})))
}

// sorted orders an array, or the entries of a map, by keys.
func (b *binder) sorted(array value, descending bool, keys func(element value) []value) value {
	args := []value{{}, literal(types.BigInt, int64(math.MaxInt64))}
	args[0] = b.each(array, func(element value) value {
		fields := []value{element}
		for _, key := range keys(element) {
			fields, args = append(fields, b.elementKey(key)), append(args, literal(types.Boolean, descending))
		}
		return numberedStruct(fields, 0)
	})
	return call(function.SortList, types.ArrayOf(args[0].typ.Element().Members[0].Type), args...)
}

func numberedStruct(fields []value, first int) value {
	return makeStruct(fields, func(i int) string { return "col" + strconv.Itoa(first+i) })
}

// elementKey sorts as ObjectInspectorUtils.compare does, which takes a map by its size, and then by its entries in order.
func (b *binder) elementKey(v value) value {
	if v.typ.Kind != types.Map {
		return orderKey(v, true)
	}
	entries := b.sorted(v, false, func(entry value) []value { return []value{field(entry, 0)} })
	return numberedStruct([]value{call(function.Length, types.Of(types.Int), v), entries}, 0)
}

func (b *binder) sortArray(node *syntax.Call, args []value) value {
	if t := args[0].typ; t.Kind != types.Array || t.Element().Kind == types.Union {
		b.fail(WrongArgumentType, node.Args[0], "sort_array needs an array of anything but unions, but this is %s", t)
	}
	return b.sorted(args[0], false, func(element value) []value { return []value{element} })
}

func (b *binder) sortArrayBy(node *syntax.Call, args []value) value {
	if t := args[0].typ; t.Kind != types.Array || t.Element().Kind != types.Struct {
		b.fail(WrongArgumentType, node.Args[0], "sort_array_by needs an array of structs, but this is %s", t)
	}
	var names []syntax.Name
	for i := 1; i < len(args); i++ {
		names = append(names, syntax.Name{Span: node.Args[i].Place(), Text: strings.ToLower(b.constantText(node.Args[i], args[i], "a field's name"))})
	}
	order := strings.TrimSpace(names[len(names)-1].Text)
	hasOrder := len(names) > 1 && (order == "asc" || order == "desc")
	if hasOrder {
		names = names[:len(names)-1]
	}
	return b.sorted(args[0], hasOrder && order == "desc", func(element value) (keys []value) {
		for _, name := range names {
			keys = append(keys, b.member(element, name))
		}
		return keys
	})
}

func (b *binder) extractUnion(node *syntax.Call, args []value) value {
	v := args[0]
	if !v.typ.Contains(types.Union) || len(args) == 2 && v.typ.Kind != types.Union {
		b.fail(WrongArguments, node.Args[0], "extract_union needs a union, but this is %s", v.typ)
	}
	if len(args) == 1 {
		return b.withoutUnions(v)
	}
	tag, ok := b.constant(args[1]).(int32)
	if !ok || tag < 0 || int(tag) >= len(v.typ.Members) {
		b.fail(WrongArguments, node.Args[1], "the tag must be a constant from 0 to %d", len(v.typ.Members)-1)
	}
	return alternative(v, int(tag))
}

// alternative is null unless the union has the tag.
func alternative(union value, tag int) value {
	return call(function.Field, union.typ.Members[tag].Type, union, literal(types.Int, int32(tag+1)))
}

func (b *binder) withoutUnions(v value) value {
	switch t := v.typ; {
	case !t.Contains(types.Union):
		return v
	case t.Kind == types.Array:
		return b.each(v, b.withoutUnions)
	case t.Kind == types.Map:
		entries := b.each(v, b.withoutUnions)
		return call(function.Retype, types.MapOf(t.Members[0].Type, entries.typ.Element().Members[1].Type), entries)
	}
	fields, part := make([]value, len(v.typ.Members)), field
	if v.typ.Kind == types.Union {
		part = alternative
	}
	for i := range fields {
		fields[i] = b.withoutUnions(part(v, i))
	}
	made := makeStruct(fields, func(i int) string { return cmp.Or(v.typ.Members[i].Name, "tag_"+strconv.Itoa(i)) })
	return choice(test(function.IsNull, v), literalOf(made.typ, nil), made)
}
