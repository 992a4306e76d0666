package hive

import (
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// Macro is a named expression. Each call binds its body afresh.
type Macro struct {
	*syntax.CreateMacro
	command *syntax.Command
	// earlier holds the macros that there were before it, so none can call itself.
	earlier map[string]*Macro
	// uses counts the places where the body has each parameter.
	uses []int
}

// DefineMacro checks a macro's body against its parameters.
func (env *Environment) DefineMacro(command *syntax.Command, node *syntax.CreateMacro) (macro *Macro, err error) {
	defer catch(&err)
	b, s := &binder{Environment: env, command: command}, &scope{clause: "a macro"}
	for _, param := range node.Params {
		if slices.ContainsFunc(s.columns, func(c column) bool { return c.name == param.Name.Text }) {
			b.fail(RejectedAtCompiling, param.Name, "there are two parameters called %s", param.Name.Text)
		}
		s.columns = append(s.columns, column{name: param.Name.Text, value: value{Expr: b.ids.New(param.Type.Vector()).Ref(), typ: param.Type.Type}})
	}
	macro = &Macro{node, command, maps.Clone(env.Macros), make([]int, len(node.Params))}
	b.expansion = newExpansion()
	body := b.bind(s, node.Body)
	named := slices.Concat(slices.Collect(maps.Values(b.expansion.spelt))...)
	for _, param := range node.Params {
		if !slices.Contains(named, Quote(param.Name.Text)) {
			b.fail(RejectedAtCompiling, param.Name, "the macro does not use its parameter %s", param.Name.Text)
		}
	}
	body.Contains(func(e *expr.Expr) bool {
		if i := slices.IndexFunc(s.columns, func(c column) bool { return e.Op == expr.OpColumn && e.Column == c.Column }); i >= 0 {
			macro.uses[i]++
		}
		return false
	})
	return macro, nil
}

func (b *binder) bindMacro(s *scope, node *syntax.Call, macro *Macro) value {
	b.requireArguments(node, len(macro.Params), len(macro.Params))
	inner := &scope{clause: "a macro"}
	for i, arg := range b.bindAll(s, node.Args) {
		param := macro.Params[i]
		if _, fits := types.ForUnion(arg.typ, param.Type.Type); !fits && (!arg.typ.IsPrimitive() || !param.Type.IsPrimitive()) {
			b.fail(WrongArgumentType, node.Args[i], "this must be %s, but is %s", param.Type.Type, arg.typ)
		}
		if macro.uses[i] > 1 && arg.IsVolatile(b.Functions) {
			b.refuse(node.Args[i], "random arguments for a parameter that a macro uses twice")
		}
		inner.columns = append(inner.columns, column{name: param.Name.Text, value: b.cast(node.Args[i], arg, param.Type.Type)})
	}
	env, command, outer := b.Environment, b.command, b.views
	earlier := *env
	earlier.Macros = macro.earlier
	b.Environment, b.command, b.expansion = &earlier, macro.command, nil
	result := b.bind(inner, macro.Body)
	b.Environment, b.command, b.views = env, command, outer
	return result
}
