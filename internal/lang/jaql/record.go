package jaql

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// field is a member whose name may vary. A nil name copies all of a record's fields.
type field struct {
	name, value value
	optional    bool
}

func (b *binder) record(n *syntax.Record, s *scope) value {
	return b.recordOf(moreslices.Map(n.Fields, func(f syntax.Field) field {
		if f.Name == nil {
			return field{value: b.bind(f.Value, s)}
		}
		name, v := b.bind(f.Name, s), b.bind(f.Value, s)
		if f.Copied {
			defer b.within(f.Name)()
			v = b.step(v, jaqlfn.MemberStep, name)
		}
		switch {
		case f.Optional:
			v = b.compute(jaqlfn.CopyUnlessNull, v)
		case f.Copied:
			v = b.compute(jaqlfn.Copy, v)
		}
		return field{name, v, f.Copied || f.Optional}
	}))
}

// within places what is bound at a node, until the function that it returns is called.
func (b *binder) within(node syntax.Node) (restore func()) {
	before := b.node
	b.node = node
	return func() { b.node = before }
}

func knownName(v value) (name string, ok bool) {
	if v, isKnown := v.(*constant); isKnown {
		name, ok = v.value.(string)
	}
	return name, ok
}

func (b *binder) recordOf(fields []field) value {
	made, names := new(record), map[string]bool{}
	for _, f := range fields {
		name, ok := knownName(f.name)
		if !ok || names[name] {
			return b.varyingRecord(fields)
		}
		made.members, names[name] = append(made.members, member{name, f.value, f.optional}), true
	}
	values, ok := constants(made.values())
	if !ok {
		return made
	}
	whole := make(jaqlfn.Record, len(values))
	for i, m := range made.members {
		whole[i] = jaqlfn.Field{Name: m.name, Value: values[i]}
	}
	return known(whole)
}

func (b *binder) varyingRecord(fields []field) value {
	var args []value
	for _, f := range fields {
		if f.name == nil {
			f.name = known(jaqlfn.MarkAbsent)
		}
		args = append(args, f.name, f.value)
	}
	return b.compute(jaqlfn.MakeRecord, args...)
}

// project binds r{.a, * - .b}. As in PathRecord, the steps after it apply to each field's value, and not to the new record.
func (b *binder) project(input value, picks []pick, after []step) value {
	return b.share(input, func(input value) value {
		var fields []field
		var named []value
		var isMissing *expr.Expr
		for _, p := range picks {
			rest := slices.Concat(p.steps, after)
			if p.name == nil {
				others := b.compute(jaqlfn.Without, slices.Concat([]value{input}, named, p.except)...)
				if len(picks) == 1 {
					return b.mapValues(others, rest)
				}
				fields = append(fields, field{value: b.mapValues(others, rest)})
				continue
			}
			raw := b.step(input, jaqlfn.MemberStep, p.name)
			defined, v := b.kernel(jaqlfn.IsDefined, boolType(), b.expr(raw)), b.compute(jaqlfn.Copy, raw)
			if len(rest) > 0 {
				v = computed{expr.Case(defined, b.expr(b.path(b.settle(raw), rest)), b.expr(known(jaqlfn.MarkAbsent)))}
			}
			fields, named = append(fields, field{p.name, v, true}), append(named, p.name)
			if _, ok := knownName(p.name); ok {
				// This asks a scan for no more than the field.
				isMissing = isNull(defined)
			}
		}
		if isMissing == nil {
			isMissing = isNull(b.expr(input))
		}
		return computed{expr.Case(isMissing, b.expr(known(nil)), b.expr(b.recordOf(fields)))}
	})
}

func (b *binder) mapValues(r value, steps []step) value {
	if len(steps) == 0 {
		return r
	}
	return b.share(r, func(r value) value {
		mapped := b.builtin("arrayToRecord", b.builtin("names", r), b.transform(b.builtin("values", r), b.stepper(steps)))
		return computed{expr.Case(isNull(b.expr(r)), b.expr(r), b.expr(mapped))}
	})
}
