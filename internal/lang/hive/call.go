package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func isNotNull(v value) value { return test(function.Not, test(function.IsNull, v)) }

func (b *binder) bindCall(s *scope, node *syntax.Call) value {
	name := node.Name.Text
	if b.Macros[name] != nil {
		return b.bindMacro(s, node, b.Macros[name])
	}
	node, f := b.resolveCall(node)
	switch {
	case name == groupingID:
		return b.bindSetTest(s, node)
	case node.Over != nil && (f == nil || !f.aggregates && !f.windows):
		b.fail(UnknownFunction, node.Name, "%s is not an aggregate or window function, so it takes no OVER", name)
	case f.isTableFunction():
		b.check(MisplacedTableCall, node, diag.Errorf("%s must be the only item of a select list", name).
			WithHint("To keep other columns beside it, write: FROM t LATERAL VIEW %s(...) v AS item.", name))
	}
	if f != nil {
		return b.bindBuiltin(s, node, f)
	}
	b.unknownFunction(node.Name)
	return value{}
}

func (b *binder) bindBuiltin(s *scope, node *syntax.Call, f *Builtin) value {
	if f.bindSyntax != nil {
		return f.bindSyntax(b, s, node)
	}
	least, most := f.arity()
	b.requireArguments(node, least, most)
	if f.bind == nil {
		return b.plain(node, b.bindAll(s, node.Args))
	}
	return f.bind(b, node, b.bindAll(s, node.Args))
}

// plain is the rule of a builtin whose declaration says it all. Other rules may end with it.
func (b *binder) plain(node *syntax.Call, args []value) value {
	return b.plainAs(kernelOf(node), node, args)
}

// plainAs is plain with another kernel.
func (b *binder) plainAs(kernel string, node *syntax.Call, args []value) value {
	f := FindBuiltin(node.Name.Text)
	params := f.params()
	for i, arg := range args {
		args[i] = b.passed(node.Args[i], arg, strings.TrimRight(params[min(i, len(params)-1)], ".?"))
	}
	return b.checked(node, call(kernel, namedType(f.Gives), args...))
}

// passed converts an argument for a parameter in a plain builtin's signature.
func (b *binder) passed(at syntax.Node, v value, param string) value {
	switch param {
	case "text":
		if !v.typ.IsText() && v.typ.Kind != types.Void {
			b.fail(WrongArgumentType, at, "this must be a string, but is %s", v.typ)
		}
		param = "string"
	case "string or binary":
		if v.typ.Kind != types.Binary {
			v = convert(b.argument(at, v, types.Of(types.String)), types.Of(types.Binary))
		}
		return v
	}
	return b.argument(at, v, namedType(param))
}

// forced converts any primitive value as one of Hive's ObjectInspectorConverters does.
func (b *binder) forced(at syntax.Node, v value, kind types.Kind) value {
	if !types.Castable(v.typ, types.Of(kind)) {
		b.fail(WrongArgumentType, at, "this must be %s, but is %s", kind, v.typ)
	}
	return b.convert(v, types.Of(kind))
}

// constantText is the value of an argument that must be a constant string.
func (b *binder) constantText(at syntax.Node, v value, what string) string {
	constant, ok := b.constant(v).(string)
	if !ok {
		b.fail(WrongArgumentType, at, "%s must be a constant string", what)
	}
	return constant
}

// namedType reads a type in a plain builtin's signature.
func namedType(name string) types.Type {
	if element, ok := strings.CutPrefix(name, "array<"); ok {
		return types.ArrayOf(namedType(strings.TrimSuffix(element, ">")))
	}
	kind := types.Void
	for kind.String() != name {
		kind++
	}
	return types.Of(kind)
}

// asMade makes a function's string a value of a text type.
func asMade(v value, t types.Type) value {
	v = convert(v, t)
	v.unpadded = true
	return v
}

// concat follows GenericUDFConcat: binaries give a binary, and chars and varchars one that is long enough.
func (b *binder) concat(at syntax.Node, args []value) value {
	if !slices.ContainsFunc(args, func(arg value) bool { return arg.typ.Kind != types.Binary }) {
		return call(function.Concat, args[0].typ, args...)
	}
	result := types.Of(types.Char)
	for _, arg := range args {
		if result.Kind = min(result.Kind, arg.typ.Kind); arg.typ.Length == 0 {
			result.Kind = types.Void
		}
		result.Length += arg.typ.Length
	}
	if result.Kind == types.Void || result.Length > types.MaxLength(result.Kind) {
		result = types.Of(types.String)
	}
	return asMade(text(function.Concat, b.asStrings(at, args)...), result)
}

func hashOf(values []value) value {
	args := make([]value, len(values))
	for i, v := range values {
		args[i] = exact(v)
	}
	return call(hivefn.Hash, types.Of(types.Int), args...)
}

// checked places a call, and reports now what its function makes of the literal arguments.
func (b *binder) checked(at syntax.Node, v value) value {
	_, err := b.Functions.Scalar(v.Function).New((&expr.Environment{}).Signature(v.Type, v.Args))
	b.check(RejectedAtCompiling, at, err)
	v.Expr = v.At(b.position(at))
	return v
}

func (b *binder) requireArguments(node *syntax.Call, least, most int) {
	switch count, name := len(node.Args), node.Name.Text; {
	case node.Distinct && !isAggregate(name):
		b.fail(RejectedAtCompiling, node, "DISTINCT is only for aggregate functions, and %s is not one", name)
	case count < least:
		b.fail(WrongArgumentCount, node, "%s has too few arguments: it needs %d", name, least)
	case count > most:
		b.fail(WrongArgumentCount, node, "%s has too many arguments: it takes %d", name, most)
	}
}

// argument converts a value to a parameter's type, which must not be narrower.
func (b *binder) argument(at syntax.Node, v value, param types.Type) value {
	common, ok := types.Common(v.typ, param)
	switch {
	case param.Kind == types.String && (v.typ.IsText() || v.typ.Kind == types.Binary):
		return decoded(b.convert(v, param))
	case param.Kind == types.String && v.typ.Kind == types.Boolean:
		return b.cast(at, v, param)
	case param.Kind == types.String && v.typ.IsPrimitive(), param.Kind == types.Double && v.typ.IsText(), ok && common.Equal(param):
	default:
		b.fail(WrongArguments, at, "this must be %s, but is %s", param, v.typ)
	}
	return b.convert(v, param)
}

func (b *binder) asStrings(at syntax.Node, args []value) []value {
	for i, arg := range args {
		if arg.typ.Kind == types.Boolean && !b.has(release.UpperCaseBooleans) {
			arg = convert(arg, types.Of(types.String))
		}
		args[i] = b.argument(at, arg, types.Of(types.String))
	}
	return args
}

func (b *binder) firstNotNull(node *syntax.Call, args []value) value {
	b.unify(node, "the arguments of "+node.Name.Text, args)
	return coalesce(args...)
}

// concatWS joins an array first, and like GenericUDFConcatWS prints its null elements.
func (b *binder) concatWS(node *syntax.Call, args []value) value {
	for i, arg := range args {
		if i > 0 && arg.typ.Kind == types.Array && arg.typ.Element().IsText() {
			arg = text(hivefn.JoinStrings, arg, args[0])
		}
		args[i] = b.passed(node.Args[i], arg, "text")
	}
	return text(hivefn.ConcatWS, args...)
}

func (b *binder) unknownFunction(name syntax.Name) {
	problem, code := UnknownFunctionError(name.Text), UnknownFunction
	if problem.Kind == diag.Unsupported {
		code = RejectedAtCompiling
	}
	b.check(code, name, problem)
}

// IsBuiltIn reports whether a call of a name needs no definition.
func IsBuiltIn(name string) bool { return name == groupingID || FindBuiltin(name) != nil }

// UnknownFunctionError is the one for a name that is not built in, and has no definition.
func UnknownFunctionError(name string) *diag.Error {
	known := strings.Fields(otherBuiltins)
	if slices.Contains(known, name) {
		return syntax.Refusal("the function " + name)
	}
	known = slices.Concat(known, BuiltinNames())
	message := diag.Errorf("there is no function %s", name)
	if own := hiveSpelling(name); own != "" {
		return message.WithHint("In Hive, write %s.", own)
	}
	return message.Suggest(name, known)
}

// hiveSpelling gives Hive's way to write a common function of other databases, or "".
func hiveSpelling(name string) string {
	switch name {
	case "now", "getdate", "sysdate":
		return "current_timestamp"
	case "curdate":
		return "current_date"
	case "ifnull":
		return "nvl(value, fallback)"
	case "len":
		return "length(text)"
	case "to_char":
		return "date_format(time, pattern)"
	case "group_concat", "string_agg", "listagg":
		return "concat_ws(separator, collect_list(text))"
	}
	return ""
}

// otherBuiltins are the functions that Hive has and sengi does not. Nearly all serve Hive's own planner.
const otherBuiltins = `$sum0 assert_true_oom bloom_filter cardinality_violation current_authorizer enforce_constraint ewah_bitmap get_splits
in_bloom_filter internal_interval restrict_information_schema sq_count_check`
