package jaql

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// inlining lists the functions whose bodies are being bound, innermost first.
type inlining struct {
	function *syntax.Function
	outer    *inlining
}

func (i *inlining) count(function *syntax.Function) (count int) {
	for ; i != nil; i = i.outer {
		if i.function == function {
			count++
		}
	}
	return count
}

func (b *binder) call(n *syntax.Call, s *scope) value {
	callee := b.bind(n.Callee, s)
	if _, builtin := b.resolve(callee); builtin == nil || !b.forms[builtin.Builtin].lazy {
		return b.apply(callee, b.bindAll(n.Arguments, s), n.Names)
	}
	return b.apply(callee, moreslices.Map(n.Arguments, func(argument syntax.Node) value {
		if b.thunks[argument] == nil {
			b.thunks[argument] = syntax.NewFunction(n.Place, nil, nil, argument)
		}
		return unbound{&closure{b.thunks[argument], s}}
	}), n.Names)
}

// unbound is an argument of a lazy form, as a function without parameters.
type unbound struct{ *closure }

// force binds an argument of a lazy form. One that was called as a function value gets ordinary values.
func (b *binder) force(argument value) value {
	if argument, ok := argument.(unbound); ok {
		return b.bind(argument.Body, argument.scope)
	}
	return argument
}

// resolve returns a script's function or a builtin, if a value is known to be one.
func (b *binder) resolve(v value) (*closure, *jaqlfn.Function) {
	switch v := v.(type) {
	case *closure:
		return v, nil
	case *constant:
		f, ok := v.value.(*jaqlfn.Function)
		if !ok || f.Builtin != "" {
			return nil, f
		}
		return b.closureOf(f.Code, f.Text, moreslices.Map(f.Captured, func(v jaqlfn.Value) value { return known(v) })), nil
	default:
		return nil, nil
	}
}

// functionValue numbers a function, which has yet to capture its variables.
func (b *binder) functionValue(f *syntax.Function) *jaqlfn.Function {
	if b.numbers[f] == 0 {
		b.numbered = append(b.numbered, f)
		b.numbers[f] = int64(len(b.numbered))
	}
	return &jaqlfn.Function{Code: b.numbers[f], Text: textOf(f)}
}

func textOf(f *syntax.Function) string { return f.Source.Text[f.Start:max(f.Start, f.End)] }

// closureOf is the inverse of functionValue. A function that was read from a file has only its text.
func (b *binder) closureOf(code int64, text string, captured []value) *closure {
	var f *syntax.Function
	if code > 0 && code <= int64(len(b.numbered)) && textOf(b.numbered[code-1]) == text {
		f = b.numbered[code-1]
	} else if node, err := syntax.ParseExpression("a stored function", text, b.system); err != nil {
		b.fail(err)
	} else {
		f, _ = node.(*syntax.Function)
	}
	if f == nil || len(f.Free) != len(captured) {
		b.fail(diag.Errorf("this stored function cannot be called: %.60s", text))
	}
	var s *scope
	for i, variable := range f.Free {
		s = &scope{variable, captured[i], s}
	}
	return &closure{f, s}
}

// apply calls any value. The last len(names) arguments are named.
func (b *binder) apply(callee value, args []value, names []string) value {
	f, builtin := b.resolve(callee)
	if f == nil && builtin == nil && (b.depth == 0 || static(callee) && !b.volatile(callee)) {
		whole := b.constant(callee)
		if f, builtin = b.resolve(known(whole)); whole == nil {
			return known(nil)
		} else if f == nil && builtin == nil {
			b.check(jaqlfn.Needs("a function to call", whole))
		}
	}
	holdsStream := b.depth == 0 && slices.ContainsFunc(args, func(v value) bool { _, ok := v.(*stream); return ok })
	switch {
	case builtin != nil:
		return b.applyBuiltin(builtin.Builtin, append(moreslices.Map(builtin.Captured, func(v jaqlfn.Value) value { return known(v) }), args...), names)
	case f != nil && (holdsStream || b.inlined.count(f.Function) < 2):
		return b.inline(f, args, names)
	default:
		return b.dynamic(callee, args, names)
	}
}

func (b *binder) inline(f *closure, args []value, names []string) value {
	args = b.arrange("this function", f, false, args, names)
	before := b.inlined
	b.inlined = &inlining{f.Function, before}
	var bindFrom func(next int, s *scope) value
	bindFrom = func(next int, s *scope) value {
		if next == len(args) {
			return b.bind(f.Body, s)
		}
		parameter := f.Parameters[next]
		return b.let(args[next], parameter.Uses, func(v value) value { return bindFrom(next+1, &scope{parameter, v, s}) })
	}
	result := bindFrom(0, f.scope)
	if b.inlined = before; b.rehearsal != nil {
		b.rehearsal.bound[f.Function] = true
	}
	return result
}

// arrange gives an argument for each parameter, in order. A variadic function's last takes any number.
func (b *binder) arrange(name string, f *closure, variadic bool, args []value, names []string) []value {
	parameters := moreslices.Map(f.Parameters, func(v *syntax.Variable) string { return v.Name })
	fail := func(format string, details ...any) {
		b.fail(diag.Errorf(format, details...).WithHint("Its parameters are (%s).", strings.Join(parameters, ", ")))
	}
	fixed, positional := len(parameters), len(args)-len(names)
	if variadic {
		fixed--
	} else if positional > fixed {
		fail("%s takes at most %d arguments, not %d", name, fixed, positional)
	}
	arranged := make([]value, max(fixed, positional))
	copy(arranged, args[:positional])
	for i, given := range names {
		switch at := slices.Index(parameters[:fixed], given); {
		case at < 0:
			fail("%s has no parameter named %s", name, given)
		case arranged[at] != nil:
			fail("%s is given %s twice", name, given)
		default:
			arranged[at] = args[positional+i]
		}
	}
	for i, arg := range arranged {
		switch {
		case arg != nil:
		case len(f.Defaults) == 0 || f.Defaults[i] == nil:
			fail("%s needs an argument for %s", name, parameters[i])
		default:
			arranged[i] = b.bind(f.Defaults[i], f.scope)
		}
	}
	return arranged
}

// signature parses a builtin's parameters, when it is first called.
func (b *binder) signature(name, parameters string) (f *closure, variadic bool) {
	list, variadic := strings.CutSuffix(parameters, "...")
	if variadic && strings.Contains(list, "=") {
		list += "=null"
	}
	return b.parsed(name, "fn("+list+") null"), variadic
}

// parsed returns a function that sengi itself has written in Jaql.
func (b *binder) parsed(name, text string) *closure {
	if b.written[text] == nil {
		node, err := syntax.ParseExpression("", text, b.system)
		if err != nil {
			panic(diag.New(diag.Bug, "the definition of %s is wrong: %w", name, err))
		}
		b.written[text] = node.(*syntax.Function)
	}
	return &closure{Function: b.written[text]}
}

// builtin calls one with positional arguments.
func (b *binder) builtin(name string, args ...value) value { return b.applyBuiltin(name, args, nil) }

func (b *binder) applyBuiltin(name string, args []value, names []string) value {
	form, declared := b.forms[name], b.builtins[name]
	switch {
	case form.text != "":
		f := b.parsed(name, form.text)
		return b.inline(f, b.arrange(name, f, false, args, names), nil)
	case declared != nil:
		form.parameters = declared.Parameters
	case form.bind == nil:
		b.fail(diag.Errorf("there is no builtin named %s", name))
	}
	f, variadic := b.signature(name, form.parameters)
	if args = b.arrange(name, f, variadic, args, names); b.guesses(name, args) {
		return known(nil)
	} else if form.bind != nil {
		if result := form.bind(b, args); result != nil {
			return result
		}
	}
	if args = moreslices.Map(args, b.force); b.rehearsal != nil && name == "regex" {
		b.tryPattern(args[0])
	}
	return b.declared(declared, args)
}

// declared calls a builtin's kernel.
func (b *binder) declared(builtin *jaqlfn.Builtin, args []value) value {
	if builtin.Aggregate != nil {
		return b.fold(args[0], builtin.PlanName())
	}
	if builtin.Piecewise && static(args...) {
		if rows, ok := args[0].(*stream); ok {
			others := moreslices.Map(args[1:], func(v value) value { return known(b.constant(v)) })
			return b.expand(rows, native{apply: func(row ...value) value { return b.declared(builtin, append([]value{&array{row}}, others...)) }})
		}
	}
	if builtin.Effect {
		if b.beginEffect(); b.explaining || b.skipsEffect(builtin.Name) {
			return known(nil)
		}
	}
	if builtin.Calls {
		return b.callKernel(builtin.PlanName(), args...)
	}
	if builtin.Volatile || builtin.Effect || builtin.Sequential {
		b.volatiles++
	}
	return b.compute(builtin.PlanName(), args...)
}
