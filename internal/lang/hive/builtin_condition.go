package hive

import (
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func conditionBuiltins() []*Builtin {
	return []*Builtin{
		declare("if", "boolean, any, any -> any", "The second argument if the first is true, and otherwise the third.", "if(1 < 2, 'y', 'n') => y",
			func(b *binder, node *syntax.Call, args []value) value {
				b.unify(node, "the results of if", args[1:])
				return choice(b.boolean(node.Args[0], args[0]), args[1], args[2])
			}),
		declare("coalesce", "any... -> any", "The first argument that is not null.", "coalesce(NULL, 2, 3) => 2", (*binder).firstNotNull),
		declare("nvl", "any, any -> any", "The first argument, or the second if that is null.", "nvl(NULL, 2) => 2", (*binder).firstNotNull),
		declare("isnull", "any -> boolean", "Whether the value is null.", "isnull(NULL) => true",
			func(_ *binder, _ *syntax.Call, args []value) value { return test(function.IsNull, args[0]) }),
		declare("isnotnull", "any -> boolean", "Whether the value is not null.", "isnotnull(NULL) => false",
			func(_ *binder, _ *syntax.Call, args []value) value { return isNotNull(args[0]) }),
		declare("nullif", "any, any -> any", "The first argument, or null if it equals the second.", "nullif(1, 1), nullif(1, 2) => NULL | 1", (*binder).nullIf),
		declare("greatest", "any, any... -> any", "The largest argument, or null if any is.", "greatest(1, 3, 2) => 3", (*binder).extremeArgument),
		declare("least", "any, any... -> any", "The smallest argument, or null if any is.", "least('b', 'a') => a", (*binder).extremeArgument),
		declare("elt", "int, string... -> string", "The argument at a position, from 1, among those that follow.", "elt(2, 'a', 'b') => b", (*binder).elt),
		declare("field", "any, any... -> int", "The position of the first argument among the others that have its type, or 0. Never null.", "field('b', 'a', 'b') => 2", (*binder).positionAmong),
		declare("assert_true", "boolean -> void", "Null, but stops the job unless the condition is true.", "assert_true(1 < 2) => NULL",
			func(b *binder, node *syntax.Call, args []value) value {
				return b.checked(node, call(hivefn.AssertTrue, types.Of(types.Void), b.forced(node.Args[0], args[0], types.Boolean)))
			}),
	}
}

// nullIf converts the second value to the first one's type, as GenericUDFNullif does.
func (b *binder) nullIf(node *syntax.Call, args []value) value {
	v, other := args[0], args[1]
	switch t, o := v.typ, other.typ; {
	case !t.IsPrimitive() && t.Equal(o):
		return choice(test(function.Equal, v, other), literalOf(t, nil), v)
	case t.Kind == types.Void:
		b.fail(WrongArgumentType, node.Args[0], "the first argument of nullif cannot be a bare NULL")
	case o.Kind == types.Void:
		return v
	case t.Equal(o), t.IsNumber() && o.IsNumber(), t.IsText() && o.IsText(), t.IsTime() && o.IsTime():
	default:
		b.fail(WrongArgumentType, node, "nullif needs values of like types, but has %s and %s", t, o)
	}
	return choice(test(function.Equal, v, b.convert(other, v.typ)), literalOf(v.typ, nil), v)
}

// extremeArgument compares a date and a number as strings, and as doubles what has no common type,
// as GenericUDFBaseNwayCompare does.
func (b *binder) extremeArgument(node *syntax.Call, args []value) value {
	common := types.Of(types.Void)
	for i, arg := range args {
		if !arg.typ.IsPrimitive() {
			b.fail(WrongArgumentType, node.Args[i], "%s cannot compare %s", node.Name.Text, arg.typ)
		}
		switch wider, ok := types.ForComparison(common, arg.typ); {
		case ok:
			common = wider
		case common.IsNumber() && arg.typ.IsTime() || common.IsTime() && arg.typ.IsNumber():
			common = types.Of(types.String)
		default:
			common = types.Of(types.Double)
		}
	}
	first := args[0]
	for i, arg := range args {
		if arg.typ.Kind == types.Void {
			return literalOf(common, nil)
		}
		if !types.Castable(arg.typ, common) {
			b.fail(WrongArgumentType, node.Args[i], "%s cannot compare %s with the other values", node.Name.Text, arg.typ)
		}
		args[i] = b.convert(arg, common)
	}
	if first.typ.IsText() && !common.IsText() {
		// Only the first value is skipped if its conversion fails.
		args[0] = choice(test(function.IsNull, first), literalOf(common, nil), coalesce(args[0], args[1]))
	}
	return call(kernelOf(node), common, args...)
}

func (b *binder) elt(node *syntax.Call, args []value) value {
	t := types.Of(types.String)
	position := b.forced(node.Args[0], args[0], types.Int)
	args[0] = literalOf(t, nil)
	return call(function.Element, t, call(function.MakeList, types.ArrayOf(t), b.asStrings(node, args)...), position)
}

// positionAmong follows ObjectInspectorUtils.compare, for which values of different kinds are never equal.
// Hive's planner makes an int of a small bigint literal first.
func (b *binder) positionAmong(node *syntax.Call, args []value) value {
	var cases []value
	for i, arg := range args {
		if !arg.typ.IsPrimitive() {
			b.fail(WrongArgumentType, node.Args[i], "field cannot compare %s", arg.typ)
		}
		isAlike := arg.typ.Kind == args[0].typ.Kind || arg.Op == expr.OpLiteral && arg.typ.Kind == types.BigInt && args[0].typ.Kind == types.Int
		if i > 0 && isAlike && arg.typ.Kind != types.Void {
			cases = append(cases, b.compare(node, "=", args[0], arg), literal(types.Int, int32(i)))
		}
	}
	if len(cases) == 0 {
		return literal(types.Int, int32(0))
	}
	return choice(append(cases, literal(types.Int, int32(0)))...)
}
