package pig

import (
	"fmt"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

func (b *binder) foreach(foreach *syntax.Foreach) *relation {
	input := b.input(foreach.Input)
	s := b.block(input.scope(), foreach.Block)
	terms := moreslices.Map(foreach.Items, func(item syntax.Item) []value { return b.expand(s, item.Value) })
	b.followSecondarySort(foreach, input, slices.Concat(terms...))
	for i, item := range foreach.Items {
		if item.Flatten && terms[i][0].flattensToRows() {
			// Where bags are flattened, every term is computed first, once for each input row.
			computed := &plan.Project{Input: input.node}
			terms = moreslices.Map(terms, func(values []value) []value { return b.define(&computed.Outputs, values...) })
			input = &relation{node: computed, reduced: input.reduced}
			break
		}
	}
	row, ragged, loops := b.generate(foreach.Items, terms, input.reduced)
	for _, loop := range loops {
		loop.Input, input.node = input.node, loop
	}
	output := b.project(foreach, input, row)
	if output.locals = s.locals; ragged != nil {
		output.ragged = b.define(&output.node.(*plan.Project).Outputs, b.pack(foreach, ragged).members()...)
	}
	return output
}

// generate applies FLATTEN and AS to the bound terms of a GENERATE. The row
// reads the elements of the loops, which have no input yet and nest in order.
func (b *binder) generate(items []syntax.Item, terms [][]value, reduced bool) (row, ragged []value, loops []*plan.Flatten) {
	casts := false
	for i, item := range items {
		values := terms[i]
		if item.Flatten {
			values = b.flatten(item.Value, &loops, values[0], reduced)
		}
		if ragged = nil; isOpen(values) {
			ragged = append(slices.Clip(row), values...)
		}
		if item.Flatten && item.As == nil && terms[i][0].expr.Type.Kind == vector.Tagged {
			// The schema says that this is one field, whatever it turns out to hold.
			values = []value{fieldAt(values, 0).named(terms[i][0].name)}
		}
		if shown := terms[i][0].shown; item.Flatten && item.As == nil && shown != nil && i == len(items)-1 {
			// The last term can keep its further fields for DUMP and STORE, so it can have the names that Pig declares.
			values = qualify(orNull(terms[i][0].name), b.declareAll(item.Value, values, shown))
		}
		if item.As != nil {
			declared := b.declareAll(item.As[0].Name, values, b.declaredFields(item.As))
			for k, v := range declared {
				casts = casts || v.kind != fieldAt(values, k).kind
			}
			values = declared
		}
		row = append(row, values...)
	}
	// Only a cast makes Pig cut or pad a tuple to fit its AS. This follows it for the last term, where no later field shifts.
	if casts || isOpen(row) || hasOpenMember(ragged) {
		ragged = nil
	}
	return row, ragged, loops
}

func hasOpenMember(row []value) bool {
	return slices.ContainsFunc(row, func(v value) bool { return !v.spread && v.holdsOpenTuple() })
}

// declaredFields reads an AS clause. Pig numbers the scalar fields that have only a type.
func (b *binder) declaredFields(declared []syntax.Field) []field {
	unnamed := 0
	return moreslices.Map(declared, func(f syntax.Field) field {
		result := field{f.Name.Text, b.declaredType(f.Type)}
		if result.name == "" && !result.kind.isNested() {
			result.name = fmt.Sprint("val_", unnamed)
			unnamed++
		}
		return result
	})
}

// flatten returns the fields of a tuple, or of each tuple in a bag, for which it
// adds a loop. As in POForEach, an empty bag drops its row and a null one does not.
func (b *binder) flatten(at syntax.Node, loops *[]*plan.Flatten, v value, reduced bool) []value {
	name := orNull(v.name)
	if v.flattensToRows() {
		v = b.asBag(at, v, reduced)
		var column expr.Column
		list := transform(function.NullAsElement, v.expr)
		column, v = b.element(v)
		*loops = append(*loops, &plan.Flatten{List: list, Element: column})
	}
	switch {
	case v.kind != tuple:
		return []value{v}
	case v.open:
		v.expr = transform(function.NullAsElement, v.expr)
	}
	return qualify(name, v.members())
}
