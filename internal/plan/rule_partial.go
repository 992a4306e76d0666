package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file folds rows before they are joined or flattened, where that leaves far fewer. A lower aggregate
// groups them by every column that is read on the way up, and gives its calls' states for the upper one to merge.
// A state that a join repeats is merged as often as its rows would have been added.

// leastGain is the share of an aggregate's work that a lower one must save.
const leastGain = 0.4

func (o *optimizer) foldEarly(n Node) {
	upper, ok := n.(*Aggregate)
	if !ok || len(upper.Keys) == 0 || !repeatsRows(upper.Input) || slices.ContainsFunc(Expressions(upper), o.volatile) ||
		slices.ContainsFunc(upper.Keys, func(key Definition) bool { return !hasOneForm(key.Expr.Type) }) {
		return
	}
	f := folding{optimizer: o, sizes: newEstimator(o.sampler), keys: expr.Columns(dereference(collect(upper.Keys, definitionExpr))...)}
	for _, call := range upper.Calls {
		if call.Half, call.Column.Type = (&Half{Whole: expr.Call(call.Function, call.Column.Type, call.Args...)}), o.stateOf(call); call.Column.Type == nil {
			return
		}
		f.calls = append(f.calls, call)
	}
	f.weight = f.work(upper)
	best := f.best(&upper.Input)
	if best.apply == nil || best.gain <= 0 || !o.AsIfLarge && best.gain < leastGain*f.weight*f.sizes.of(upper.Input).rows {
		return
	}
	for i, state := range best.apply() {
		call := &upper.Calls[i]
		call.Args, call.Filter, call.Half = []*expr.Expr{state.Ref()}, nil, &Half{Whole: f.calls[i].Half.Whole, Merges: true}
	}
}

// repeatsRows reports whether a join, or the Flatten of a rollup's sets, lies below n, with only streaming nodes between.
func repeatsRows(n Node) bool {
	switch n := n.(type) {
	case *Join:
		return true
	case *Flatten:
		return n.List.Op == expr.OpLiteral || repeatsRows(n.Input)
	case *Project, *Filter, *Union:
		return slices.ContainsFunc(Inputs(n), repeatsRows)
	default:
		return false
	}
}

// stateOf returns the type of a call's state, or nil if that cannot be merged early.
func (o *optimizer) stateOf(call AggregateCall) *vector.Type {
	state := o.anyStateOf(call)
	if state == nil || slices.ContainsFunc(state.Fields, func(f vector.Field) bool { return f.Type.Kind >= vector.List || !hasOneForm(f.Type) }) {
		return nil
	}
	return state
}

// anyStateOf returns the type of a call's state, or nil if the call cannot be split.
func (o *optimizer) anyStateOf(call AggregateCall) *vector.Type {
	declared := o.Functions.Aggregate(call.Function)
	if call.Distinct || call.Half != nil || declared.Holistic || o.dependsOnOrder(call) {
		return nil
	}
	accumulator, err := declared.New(new(expr.Environment).Signature(call.Column.Type, call.Args))
	if err != nil {
		return nil
	}
	var fields []vector.Field
	for _, column := range accumulator.Partial(0, 0) {
		fields = append(fields, vector.Field{Type: column.Type})
	}
	return vector.StructOf(fields...)
}

// cachedGroups is about how many groups stay in a processor's cache.
const cachedGroups = 100_000

// work is the cost of adding a row to its group, where a probe of a join costs 1.
func (f folding) work(n *Aggregate) float64 {
	work := 2 + float64(len(n.Calls))/2
	for _, key := range n.Keys {
		if work++; key.Expr.Type.Kind.IsText() {
			work++
		}
	}
	if f.sizes.of(n).rows > cachedGroups {
		work *= 1.5
	}
	return work
}

// folding is what a lower aggregate would be at some place in a plan.
type folding struct {
	*optimizer
	sizes *estimator
	keys  []expr.ColumnID
	calls []AggregateCall
	// weight is the work that each row from there causes above, and depth the joins and Flattens on its way.
	weight, depth float64
}

// placing is a way to add the lower aggregate, or with no apply none. That returns the columns of the states.
type placing struct {
	gain  float64
	apply func() []expr.Column
}

// best finds the place, at a link or below, that saves most.
func (f folding) best(link *Node) placing {
	best := f.here(link)
	if n := *link; repeatsRows(n) && !slices.ContainsFunc(Expressions(n), f.volatile) {
		for _, lower := range f.below(n) {
			if lower.apply != nil && (best.apply == nil || lower.gain > best.gain) {
				best = lower
			}
		}
	}
	return best
}

func (f folding) here(link *Node) placing {
	keys, _ := moreslices.Partition((*link).Columns(), func(c expr.Column) bool { return slices.Contains(f.keys, c.ID) })
	// Without keys, it would give a row even for none.
	if len(keys) == 0 || slices.ContainsFunc(keys, func(c expr.Column) bool {
		return c.Type.Kind >= vector.List || c.Type.Kind.IsFloat() || !hasOneForm(c.Type)
	}) {
		return placing{}
	}
	lower := &Aggregate{Input: *link, Keys: collect(keys, func(c *expr.Column) Definition { return Keep(*c) }), Calls: slices.Clone(f.calls)}
	if slices.ContainsFunc(Expressions(lower), func(e *expr.Expr) bool { return !f.movable(e) }) {
		return placing{}
	}
	gain := f.depth
	if !f.AsIfLarge {
		rows, groups := f.sizes.of(*link).rows, f.sizes.of(lower).rows
		if !f.sizes.combinations(*link, dereference(collect(lower.Keys, definitionExpr))).sampled {
			groups = rows
		}
		gain = (rows-groups)*f.weight - rows*f.work(lower)
	}
	return placing{gain, func() []expr.Column {
		for i, call := range lower.Calls {
			lower.Calls[i].Column, lower.Calls[i].Args = f.ids.New(call.Column.Type), slices.Clone(call.Args)
		}
		*link = lower
		return lower.Columns()[len(keys):]
	}}
}

func (f folding) below(n Node) (places []placing) {
	switch n := n.(type) {
	case *Union:
		return []placing{f.belowUnion(n)}
	case *Project:
		return []placing{f.belowProject(n)}
	case *Join, *Flatten:
		f.depth++
	}
	f.keys = append(slices.Clip(f.keys), expr.Columns(Expressions(n)...)...)
	read := Expressions(&Aggregate{Calls: f.calls})
	for i, input := range n.inputs() {
		join, joins := n.(*Join)
		// A side that is padded would give null states.
		if joins && (i == 0 && join.Kind.KeepsUnmatchedRight() || i == 1 && join.Kind != Inner && join.Kind != RightOuter) {
			continue
		}
		if ids, lower := ColumnIDs(*input), f; !slices.ContainsFunc(read, func(e *expr.Expr) bool { return !readsOnly(e, ids) }) {
			lower.weight = 1 + f.weight*f.sizes.of(n).rows/f.sizes.of(*input).rows
			places = append(places, lower.best(input))
		}
	}
	return places
}

// through restates the folding for the input of a node that defines its columns.
func (f folding) through(definitions map[expr.ColumnID]*expr.Expr) (_ folding, ok bool) {
	f.keys = expr.Columns(collect(f.keys, func(id *expr.ColumnID) *expr.Expr { return definitions[*id] })...)
	restated := Aggregate{Calls: f.calls}.clone().(*Aggregate)
	for _, e := range restated.expressions() {
		inlined, ok := f.inline(definitions, *e)
		if !ok {
			return f, false
		}
		*e = inlined[0]
	}
	f.calls = restated.Calls
	return f, true
}

func (f folding) belowProject(project *Project) placing {
	lower, ok := f.through(Definitions(project.Outputs))
	if !ok {
		return placing{}
	}
	place := lower.best(&project.Input)
	if fold := place.apply; fold != nil {
		place.apply = func() []expr.Column {
			states := fold()
			project.Outputs, _ = moreslices.Partition(project.Outputs, func(d Definition) bool { return slices.Contains(f.keys, d.ID) })
			project.Outputs = append(project.Outputs, collect(states, func(c *expr.Column) Definition { return Keep(*c) })...)
			return states
		}
	}
	return place
}

// belowUnion needs a place in every input. The columns that only the calls read are left for prune to drop.
func (f folding) belowUnion(union *Union) (all placing) {
	places := make([]placing, len(union.Inputs))
	for k := range union.Inputs {
		if lower, ok := f.through(union.renames(k)); ok {
			places[k] = lower.best(&union.Inputs[k])
		}
		if all.gain += places[k].gain; places[k].apply == nil {
			return placing{}
		}
	}
	all.apply = func() []expr.Column {
		for k, place := range places {
			union.Sources[k] = append(union.Sources[k], collect(place.apply(), func(c *expr.Column) expr.ColumnID { return c.ID })...)
		}
		states := collect(f.calls, func(call *AggregateCall) expr.Column { return f.ids.New(call.Column.Type) })
		union.Outputs = append(union.Outputs, states...)
		return states
	}
	return all
}
