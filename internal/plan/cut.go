package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file has what it takes to cut a prepared plan into parts that run apart.

// WithInputs returns a copy of a node that reads other nodes.
func WithInputs(n Node, inputs ...Node) Node {
	copied := n.clone()
	for i, input := range copied.inputs() {
		*input = inputs[i]
	}
	return copied
}

// HasOneForm reports whether equal values of a type are identical.
func HasOneForm(t *vector.Type) bool { return hasOneForm(t) }

// CanCutAnywhere reports whether the scan gives the same records however its splits are cut up.
func (n *Scan) CanCutAnywhere() bool {
	if text := n.Format.Text; text != nil {
		return n.isSeekable() && text.SkipHeader == 0 && text.SkipFooter == 0 && text.Encoding == "" && (text.CSV == nil || !text.CSV.SkipHeader)
	}
	return n.Format.Parquet != nil || n.Format.ORC != nil
}

// GivesStates reports whether the aggregate only folds rows for one above it, which merges a group however often it comes.
func (n *Aggregate) GivesStates() bool {
	return len(n.Calls) > 0 && !slices.ContainsFunc(n.Calls, func(c AggregateCall) bool { return c.Half == nil || c.Half.Merges })
}

// Halves splits an aggregate into a lower one for any share of its rows, and an upper one that merges what those give. Neither has an input.
// A call of function.Earliest is left whole in the lower one, and is as it was in the upper one. Options has Functions and KeepSumOrder.
func (n *Aggregate) Halves(ids *IDs, options Options) (lower, upper *Aggregate, ok bool) {
	o := &optimizer{Options: options}
	lower = &Aggregate{Source: n.Source, Keys: n.Keys}
	upper = &Aggregate{Source: n.Source, Keys: collect(n.Keys, func(key *Definition) Definition { return Keep(key.Column()) })}
	for _, call := range n.Calls {
		part, merger := call, AggregateCall{Column: call.Column, Function: call.Function}
		switch {
		case call.Function == function.Earliest && call.Filter == nil:
			part.Column = ids.New(call.Column.Type)
			lower.Calls, upper.Calls = append(lower.Calls, part), append(upper.Calls, call)
			continue
		case call.Half != nil && call.Half.Merges:
			part.Column, part.Half = ids.New(call.Args[0].Type), &Half{Whole: call.Half.Whole, Merges: true, Relays: true}
		default:
			state := o.anyStateOf(call)
			if state == nil {
				return nil, nil, false
			}
			part.Column, part.Half = ids.New(state), &Half{Whole: expr.Call(call.Function, call.Column.Type, call.Args...)}
		}
		merger.Args, merger.Half = []*expr.Expr{part.Column.Ref()}, &Half{Whole: part.Half.Whole, Merges: true}
		lower.Calls, upper.Calls = append(lower.Calls, part), append(upper.Calls, merger)
	}
	return lower, upper, true
}
