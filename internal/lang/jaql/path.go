package jaql

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
)

// step is a syntax.Step whose arguments are bound, and pick a syntax.Pick.
type step struct {
	at    syntax.Place
	kind  syntax.StepKind
	args  []value
	picks []pick
}

type pick struct {
	name   value
	except []value
	steps  []step
}

func (b *binder) bindSteps(steps []syntax.Step, s *scope) []step {
	return moreslices.Map(steps, func(n syntax.Step) step {
		return step{n.Place, n.Kind, b.bindAll(n.Args, s), moreslices.Map(n.Picks, func(n syntax.Pick) pick {
			p := pick{except: b.bindAll(n.Except, s), steps: b.bindSteps(n.Steps, s)}
			if n.Name != nil {
				p.name = b.bind(n.Name, s)
			}
			return p
		})}
	})
}

func argumentsOf(steps []step) (args []value) {
	for _, s := range steps {
		args = append(args, s.args...)
		for _, p := range s.picks {
			if args = slices.Concat(args, p.except, argumentsOf(p.steps)); p.name != nil {
				args = append(args, p.name)
			}
		}
	}
	return args
}

// stepper is the function that takes some steps from its argument.
func (b *binder) stepper(steps []step) native {
	return native{func(args ...value) value { return b.path(args[0], steps) }, argumentsOf(steps)}
}

func (b *binder) path(v value, steps []step) value {
	if len(steps) == 0 {
		return v
	}
	first, rest := steps[0], steps[1:]
	defer b.within(first.at)()
	each := func(elements value) value {
		if len(rest) == 0 {
			return b.asArray(elements)
		}
		return b.transform(elements, b.stepper(rest))
	}
	switch first.kind {
	case syntax.Member:
		return b.path(b.settle(b.step(v, jaqlfn.MemberStep, first.args[0])), rest)
	case syntax.Index:
		return b.path(b.index(v, first.args[0]), rest)
	case syntax.Projection:
		return b.project(v, first.picks, rest)
	case syntax.All:
		return each(v)
	case syntax.Head:
		return each(b.part(v, known(int64(0)), first.args[0]))
	case syntax.Tail:
		return each(b.part(v, first.args[0], known(int64(math.MaxInt64))))
	case syntax.Slice:
		return each(b.part(v, first.args[0], first.args[1]))
	case syntax.Wrap:
		return b.share(b.builtin("toArray", v), func(v value) value {
			if _, ok := v.(*stream); ok {
				return each(v)
			}
			return computed{expr.Case(b.truth(b.isNull(v)), b.expr(known(nil)), b.expr(each(v)))}
		})
	default:
		return b.expand(b.builtin("toArray", v), native{func(args ...value) value { return b.builtin("toArray", b.path(args[0], rest)) }, argumentsOf(rest)})
	}
}

func (b *binder) index(v, index value) value {
	if group, ok := v.(*bag); ok {
		if index, ok := index.(*constant); ok && index.value == int64(0) {
			return computed{b.foldBag(group, function.First, jaqlfn.Type())}
		}
	}
	if rows, ok := v.(*stream); ok && static(index) {
		if index = known(b.constant(index)); index.(*constant).value == nil {
			return index
		}
		v, index = b.part(rows, index, index), b.compute(jaqlfn.Subtract, index, b.builtin("abs", index))
	}
	return b.settle(b.step(v, jaqlfn.IndexStep, index))
}

func (b *binder) element(v value, index int) value { return b.index(v, known(int64(index))) }

// part binds v[first:last]. A null leaves that end open.
func (b *binder) part(v, first, last value) value {
	rows, ok := v.(*stream)
	if !ok || !static(first, last) {
		return computed{b.kernel(jaqlfn.Part, listType(), b.list(v), b.expr(first), b.expr(last))}
	}
	bounds := [2]int64{0, math.MaxInt64}
	for i, bound := range []jaqlfn.Value{b.constant(first), b.constant(last)} {
		if bound == nil {
			continue
		}
		var err error
		bounds[i], err = jaqlfn.ExactLong(bound)
		b.check(err)
	}
	skip, count := jaqlfn.PartOf(bounds[0], bounds[1])
	if count == 0 {
		return arrayOf()
	}
	return rows.through(&plan.Limit{Input: rows.node, Offset: skip, Count: count}, rows.row).serial()
}

// step gives a value that may hold marks. Kernel is MemberStep or IndexStep.
func (b *binder) step(v value, kernel string, key value) value {
	if end, ok := v.(found); ok {
		v = end.raw
	}
	name, isName := knownName(key)
	isName = isName && kernel == jaqlfn.MemberStep
	index, isIndex := int64(0), false
	if key, ok := key.(*constant); ok && kernel == jaqlfn.IndexStep {
		index, isIndex = key.value.(int64)
	}
	// A part that is dropped must have no effect.
	switch v := v.(type) {
	case *record:
		if at := slices.IndexFunc(v.members, func(m member) bool { return m.name == name }); isName && at >= 0 && !b.volatile(v) {
			return v.members[at].value
		}
	case *array:
		if isIndex && index >= 0 && index < int64(len(v.elements)) && !b.volatile(v) {
			return v.elements[index]
		}
	case *constant:
		if r, ok := v.value.(jaqlfn.Record); ok && isName {
			if member, present := r.Get(name); present {
				return known(member)
			}
		} else if elements, ok := v.value.([]jaqlfn.Value); ok && isIndex && index >= 0 && index < int64(len(elements)) {
			return known(elements[index])
		}
	case *scanned:
		if isName {
			return v.member(name)
		}
	case *carried:
		if isName || isIndex {
			return v.member(b, kernel, key.(*constant))
		}
	}
	return b.compute(kernel, v, key)
}

// settle ends a path.
func (b *binder) settle(raw value) value {
	switch v := raw.(type) {
	case *constant:
		if _, isMark := v.value.(int8); !isMark {
			return v
		}
	case computed, lazy:
	default:
		return raw
	}
	return found{raw, b.position()}
}
