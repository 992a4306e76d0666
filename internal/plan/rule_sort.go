package plan

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// dropHiddenSorts returns n without the shuffles whose order nobody can see.
// Shows says whether the order of n's own rows can be seen.
func (o *optimizer) dropHiddenSorts(n Node, shows bool) Node {
	switch n := n.(type) {
	case *Shared:
		return n
	case *Exchange:
		if !shows {
			return o.dropHiddenSorts(n.Input, false)
		}
	case *Sort:
		if n.Incidental && !shows {
			return o.dropHiddenSorts(n.Input, false)
		}
		for !n.Shuffled && o.absorbSort(n) {
		}
	case *Join:
		if !shows {
			n.Order = AnyOrder
		}
	case *Aggregate:
		o.absorbReversal(n)
	case *Window:
		if join := o.windowAsJoin(n, shows); join != nil {
			return join
		}
	}
	for i, input := range n.inputs() {
		*input = o.dropHiddenSorts(*input, o.inputShows(n, i, shows))
	}
	return n
}

// inputShows reports whether the order of one of n's inputs can be seen, given whether that of n can.
func (o *optimizer) inputShows(n Node, input int, shows bool) bool {
	switch n := n.(type) {
	case *Join:
		if n.Kind == Semi || n.Kind == Anti {
			return shows && input == 0
		}
		// The order of the right side picks the partner.
		shows = shows || n.Kind == FirstMatch && input == 1 && !isUnique(n.Right, n.rightKeys())
	case *Aggregate:
		shows = slices.ContainsFunc(n.Calls, o.dependsOnOrder)
	case *Window, *Limit, *Pipe:
		shows = true
	}
	return shows || slices.ContainsFunc(Expressions(n), o.volatile)
}

// absorbSort removes an incidental sort from below upper, where it only
// settles ties, by adding its keys to upper's. It reports whether it found one.
func (o *optimizer) absorbSort(upper *Sort) bool {
	var between []*Project
	for link := &upper.Input; ; link = (*link).inputs()[0] {
		if slices.ContainsFunc(Expressions(*link), o.volatile) {
			return false
		}
		switch n := (*link).(type) {
		case *Project:
			between = append(between, n)
		case *Filter:
		case *Sort:
			if n.Shuffled {
				return false
			}
			if n.Incidental {
				*link = o.handKeysUp(n, between, upper)
			}
			return n.Incidental
		default:
			return false
		}
	}
}

// absorbReversal removes from below an aggregate a shuffle by a constant, which only turns its rows round, if the calls can turn their ties round instead.
func (o *optimizer) absorbReversal(aggregate *Aggregate) {
	link := &aggregate.Input
	for ; ; link = (*link).inputs()[0] {
		_, projects := (*link).(*Project)
		if _, filters := (*link).(*Filter); !projects && !filters || slices.ContainsFunc(Expressions(*link), o.volatile) {
			break
		}
	}
	sort, ok := (*link).(*Sort)
	if !ok || !sort.Incidental || !sort.ReverseTies || sort.Shuffled || slices.ContainsFunc(Expressions(aggregate), o.volatile) ||
		slices.ContainsFunc(sort.Keys, func(key SortKey) bool { return key.Expr.Op != expr.OpLiteral }) ||
		slices.ContainsFunc(aggregate.Calls, func(call AggregateCall) bool { return call.Function != function.Least && o.dependsOnOrder(call) }) {
		return
	}
	*link = sort.Input
	for i, call := range aggregate.Calls {
		if ties := len(call.Args) - 1; call.Function == function.Least {
			aggregate.Calls[i].Args = append(slices.Clone(call.Args[:ties]), boolean(call.Args[ties].Value.Value(0) == false))
		}
	}
}

// handKeysUp returns the node that takes lower's place. It passes up the columns
// that the keys read, not the keys, which a top-N computes for few rows.
func (o *optimizer) handKeysUp(lower *Sort, between []*Project, upper *Sort) Node {
	carrier := &Project{Input: lower.Input, Outputs: keepAll(lower.Input)}
	columns, renames := Definitions(carrier.Outputs), map[expr.ColumnID]*expr.Expr{}
	for _, id := range expr.Columns(Expressions(lower)...) {
		definition := o.ids.Define(columns[id])
		carrier.Outputs, renames[id] = append(carrier.Outputs, definition), definition.Column().Ref()
		for _, project := range between {
			project.Outputs = append(project.Outputs, Keep(definition.Column()))
		}
	}
	for _, key := range lower.Keys {
		if key.Expr = key.Expr.Substitute(renames); upper.ReverseTies {
			key.Descending, key.NullsLast = !key.Descending, !key.NullsLast
		}
		upper.Keys = append(upper.Keys, key)
	}
	upper.ReverseTies = upper.ReverseTies != lower.ReverseTies
	return carrier
}

// limitSort tells a sort that feeds a limit how many rows are wanted.
func limitSort(n Node) {
	limit, ok := n.(*Limit)
	if !ok || limit.Count > math.MaxInt64-limit.Offset {
		return
	}
	for below := limit.Input; ; below = Inputs(below)[0] {
		if sort, ok := below.(*Sort); ok && !sort.Shuffled {
			sort.Limit = limit.Offset + limit.Count
		}
		if _, ok := below.(*Project); !ok {
			return
		}
	}
}

// dependsOnOrder reports whether a call's result shows the order of its rows.
func (o *optimizer) dependsOnOrder(call AggregateCall) bool {
	sumsFloats := call.Column.Type.Kind == vector.Float64 && call.Function != function.Min && call.Function != function.Max &&
		slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return arg.Type.Kind.IsFloat() })
	return o.Functions.Aggregate(call.Function).Ordered || o.KeepSumOrder && sumsFloats
}

// printBeforeSort has a sort carry the text that will be written of tagged values, which is much cheaper to move than they are.
func (o *optimizer) printBeforeSort(n Node) {
	write, ok := n.(*Write)
	if !ok || write.Pieces || slices.ContainsFunc(write.Fields, o.volatile) {
		return
	}
	sort, ok := write.Input.(*Sort)
	if !ok || sort.Shuffled {
		return
	}
	isTagged := func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Type.Kind == vector.Tagged }
	printed := &Project{Input: sort.Input, Outputs: keepAll(sort.Input)}
	write.Fields = slices.Clone(write.Fields)
	for i, field := range write.Fields {
		if field.Type.Kind.IsText() && field.Contains(isTagged) {
			text := o.ids.Define(field)
			printed.Outputs, write.Fields[i], sort.Input = append(printed.Outputs, text), text.Column().Ref(), printed
		}
	}
}
