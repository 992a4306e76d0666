package pig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

const builtinPackage = "org.apache.pig.builtin."

// resolve follows DEFINE, and drops the package of a builtin.
func (b *binder) resolve(used *syntax.Function) (name string, args []syntax.Word) {
	if defined, ok := b.defines[used.Name.Text]; ok {
		used = defined
	}
	return strings.TrimPrefix(used.Name.Text, builtinPackage), used.Args
}

func (b *binder) call(s scope, e *syntax.Call) value {
	name, words := b.resolve(&syntax.Function{Name: syntax.Word{Text: e.Name}})
	if registered, ok := b.scripted[name]; ok {
		return b.scriptCall(s, e, registered)
	}
	options := moreslices.Map(words, func(word syntax.Word) string { return word.Text })
	name, inJava := b.javaFunction(e, name, options)
	if inJava {
		return b.javaCall(s, e, name, options)
	}
	builtin := library.Find(name)
	var leading []value
	switch {
	case builtin == nil:
		b.checkScripted(e, name)
		b.unknownFunction(e, name)
	case len(options) > 0 && name == "Bloom":
		leading, options = []value{b.storedBloom(e, words[0])}, nil
	case len(options) > 0 && builtin.Options == "":
		b.fail(e, diag.Errorf("%s takes no arguments in its DEFINE", name))
	case len(options) == 0 && builtin.Options != "" && builtin.Options[0] != '[':
		b.fail(e, diag.Errorf("%s needs a DEFINE with arguments: %s", name, builtin.Options).WithHint("Write DEFINE f %s(%s); and call f.", name, builtin.Using))
	}
	args := slices.Concat(leading, b.expand(s, e.Args...))
	switch own := builtin.Name(); {
	case own == "TOTUPLE":
		return b.toTuple(e, args)
	case own == "TOBAG":
		return b.toBag(e, args)
	case own == "ARITY" && isOpen(args):
		return scalar(call(function.Length, vector.Int32, b.pack(e, args).expr))
	case own == "ARITY":
		return constant(int32(len(args)))
	case isOpen(args):
		b.fail(e, diag.Errorf("%s needs to know its arguments, and these rows have no schema", name))
	case own == "TOMAP":
		return b.toMap(e, args)
	case own == "CONCAT":
		return b.concat(e, args)
	case own == "Distinct":
		return b.distinctCall(e, b.declaredCall(e, name, builtin, options, args))
	case builtin.Forms[0].New != nil:
		return b.declaredCall(e, name, builtin, options, args)
	case builtin.Forms[0].Takes == "bag" && own != "BagToTuple":
		return b.aggregateCall(e, name, own, args)
	}
	_, args = b.overload(e, builtin, args)
	return b.composed(e, builtin.Name(), options, args)
}

// composed binds the rest of the builtins that have no kernel.
func (b *binder) composed(e *syntax.Call, name string, options []string, args []value) value {
	switch name {
	case "CurrentTime":
		if b.started == nil {
			b.started = pigfn.Now(b.properties.TimeZone)
		}
		return constant(b.started)
	case "SIZE":
		return b.size(e, args[0])
	case "IsEmpty":
		return b.aggregate(e, name, args[0])
	case "BagToTuple":
		column, element := b.element(args[0])
		fields := b.packOpen(e, element.members(), isTyped(element.members()))
		fields.shown = element.fields
		return fields.named(b.generatedName(name, args)).with(expr.Call(pigfn.Unnest, fields.expr.Type, expr.Each(args[0].expr, column, fields.expr)))
	case "KEYSET", "VALUELIST":
		pairs := entries(args[0], false)
		column, pair := b.element(pairs)
		half := pair.members()[0]
		if name == "VALUELIST" {
			half = pair.members()[1]
		}
		half = b.pack(e, []value{half.named("")})
		return value{field: field{dataType: bagOf(half.dataType)}, expr: expr.Each(pairs.expr, column, half.expr)}
	}
	return b.coalesce(e, options, args)
}

func (b *binder) unknownFunction(at syntax.Node, name string) {
	known := library.Names()
	if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) }); i >= 0 {
		b.fail(at, diag.Errorf("there is no function called %s", name).WithHint("Function names are case-sensitive: write %s.", known[i]))
	}
	if i := slices.IndexFunc(known, func(other string) bool { return strings.HasSuffix(other, "."+name) }); i >= 0 {
		b.fail(at, diag.Errorf("there is no function called %s", name).WithHint("Write %s, or DEFINE a short name for it.", known[i]))
	}
	problem := diag.New(diag.Unsupported, "sengi does not have the function %s", name)
	hint := diag.DidYouMean(name, known)
	if hint == "" {
		hint = cmp.Or(b.jarHint(at, name), "docs/pig-functions.md lists those that it has.")
	}
	b.fail(at, problem.WithHint("%s", hint))
}

// generatedName has the form of EvalFunc.getSchemaName.
func (b *binder) generatedName(class string, args []value) string {
	name := strings.ToLower(class)
	if !strings.Contains(class, ".") {
		name = builtinPackage + name
	}
	if i := slices.IndexFunc(args, func(v value) bool { return v.name != "" }); i >= 0 {
		name += "_" + args[i].name
	}
	b.generatedNames++
	return fmt.Sprintf("%s_%d", name, b.generatedNames)
}

func (b *binder) toTuple(at syntax.Node, members []value) value {
	packed := b.pack(at, members)
	if _, isCall := at.(*syntax.Call); isCall || !packed.isConstant() {
		packed.name = b.generatedName("TOTUPLE", members)
	}
	return packed
}

func (b *binder) toBag(at syntax.Node, members []value) value {
	if isOpen(members) {
		fields := b.pack(at, members).expr
		column := b.ids.New(fields.Type.Element)
		return value{field: field{dataType: bareType(bag)}, expr: expr.Each(fields, column, listOf(column.Ref()))}
	}
	if len(members) == 0 {
		empty := expr.Literal(vector.ListOf(vector.ListOf(vector.Of(vector.Bytes))), []any{})
		t := bareType(bag)
		t.bare = true
		return value{field: field{dataType: t}, expr: empty}
	}
	tuples := moreslices.Map(members, func(v value) value {
		if v.kind == tuple {
			return v
		}
		return b.pack(at, []value{v.named("")})
	})
	if tuples = b.alignConstants(at, tuples); slices.ContainsFunc(tuples, func(v value) bool { return !v.expr.Type.Equal(tuples[0].expr.Type) }) {
		// Unlike tuples keep their own types, and the bag has no schema.
		tuples = moreslices.Map(tuples, func(v value) value { return b.packOpen(at, v.members(), true) })
	}
	return value{field: field{dataType: bagOf(tuples[0].dataType)}, expr: listOf(exprsOf(tuples)...)}
}

func (b *binder) concat(e *syntax.Call, args []value) value {
	if len(args) < 2 || slices.ContainsFunc(args, func(v value) bool { return v.kind != chararray && v.kind != bytearray }) {
		b.mistyped(e, diag.Errorf("CONCAT takes two or more chararrays or bytearrays").WithHint("Cast anything else, as in (chararray)x."))
	}
	if isTyped(args) {
		args = moreslices.Map(args, func(v value) value { return b.cast(e, v, chararray) })
	}
	return scalar(transform(function.Concat, exprsOf(args)...))
}

func (b *binder) size(e *syntax.Call, of value) value {
	switch layout := of.expr.Type; {
	case of.kind == bag:
		return b.aggregate(e, "COUNT_STAR", of)
	case of.open, of.kind == mapping:
		return scalar(convert(call(function.Length, vector.Int32, of.expr), vector.Int64))
	case layout.Kind.IsText(), layout.Kind == vector.Tagged:
		return scalar(call(pigfn.TextSize, vector.Int64, of.expr))
	}
	size := constant(int64(1)).expr
	if of.kind == tuple {
		size = constant(int64(len(of.fields))).expr
	}
	return scalar(expr.Case(isNull(of.expr), expr.Literal(size.Type, nil), size))
}
