package expr

import (
	"slices"

	"github.com/sengi-project/sengi/internal/vector"
)

// listBody evaluates expressions once for each element of a column of lists.
// The elements form one batch, in which the lists' own columns are repeated.
type listBody struct {
	list, body *Program
	// outer computes, once for each list, what the body reads besides its element.
	outer *Program
	// For each element: its row in the list's child, and its list's row.
	elements, parents vector.Selection
	// batch has the element, its parent, and then the columns of outer.
	batch vector.Batch
	// readsParent says that the body has an opOnce.
	readsParent bool
	// skipsRepeats leaves out a long list that is the one before it, as after a join with one row. Those rows are in repeats.
	skipsRepeats bool
	repeats      vector.Selection
}

// longList is the length from which a list is worth sharing.
const longList = 32

func (env *Environment) compileListBody(layout []ColumnID, e *Expr) (*listBody, error) {
	list, err := Compile(env, layout, e.Args[0])
	if err != nil {
		return nil, err
	}
	parent := Column{min(0, slices.Min(append([]ColumnID{e.Column}, layout...))) - 1, vector.Of(vector.Int32)}
	l, inner := &listBody{list: list}, []ColumnID{e.Column, parent.ID}
	var outer []*Expr
	// lift replaces what is the same for all of a list's elements by a column, numbered below any of the layout's.
	var lift func(part *Expr, bound []ColumnID) *Expr
	lift = func(part *Expr, bound []ColumnID) *Expr {
		isOuter := (part.Op == OpColumn || part.Contains((*Expr).BindsElement)) &&
			!slices.ContainsFunc(Columns(part), func(id ColumnID) bool { return slices.Contains(bound, id) })
		if isOuter && (part.Op == OpColumn || part.BindsElement() && !part.Contains(env.mustStay)) {
			index := slices.IndexFunc(outer, part.Equal)
			if index < 0 {
				index, outer, inner = len(outer), append(outer, part), append(inner, min(0, slices.Min(slices.Concat(layout, inner)))-1)
			}
			return Column{inner[index+2], part.Type}.Ref()
		}
		lifted := *part
		lifted.Args = slices.Clone(part.Args)
		for i, arg := range part.Args {
			if i == 1 && part.BindsElement() {
				bound = append(slices.Clip(bound), part.Column)
			}
			lifted.Args[i] = lift(arg, bound)
		}
		// What may fail runs only for the elements that reach it, but still once for a list.
		if isOuter && part.Op != opOnce && !part.Contains(env.isVolatile) && lifted.Contains((*Expr).BindsElement) {
			l.readsParent = true
			for i, arg := range lifted.Args {
				if arg.Op == opOnce && arg.Args[0].Column == parent.ID && (i == 0 || !part.BindsElement()) {
					lifted.Args[i] = arg.Args[1]
				}
			}
			return &Expr{Op: opOnce, Type: part.Type, Args: []*Expr{parent.Ref(), &lifted}}
		}
		return &lifted
	}
	var body []*Expr
	for _, arg := range e.Args[1:] {
		body = append(body, lift(arg, []ColumnID{e.Column}))
	}
	l.skipsRepeats = e.Op != OpReduce && len(outer) == 0 && !e.Args[1].Contains(env.isVolatile)
	for range inner {
		l.batch.Columns = append(l.batch.Columns, new(vector.Vector))
	}
	if l.outer, err = Compile(env, layout, outer...); err != nil {
		return nil, err
	}
	l.body, err = Compile(env, inner, body...)
	return l, err
}

// mustStay reports whether a call has to run exactly where the script put it.
func (env *Environment) mustStay(e *Expr) bool {
	return env.isVolatile(e) || e.Op == OpCall && env.Functions.Scalar(e.Function).Fallible
}

// run returns the body's columns, and Resets out with the lists' nulls.
func (l *listBody) run(in *vector.Batch, t *vector.Type, out *vector.Vector) ([]*vector.Vector, error) {
	listed, err := l.list.Run(in)
	if err != nil {
		return nil, err
	}
	lists := listed.Columns[0]
	out.Reset(t, in.Rows)
	out.AddNulls(lists)
	l.elements, l.parents, l.repeats = l.elements[:0], l.parents[:0], l.repeats[:0]
	spans := lists.Spans()
	for row, span := range spans {
		switch {
		case lists.IsNull(row):
		case span.Length >= longList && l.skipsRepeats && row > 0 && span == spans[row-1] && !lists.IsNull(row-1):
			l.repeats = append(l.repeats, int32(row))
		default:
			l.elements = l.elements.AppendRange(span)
			for range span.Length {
				l.parents = append(l.parents, int32(row))
			}
		}
	}
	l.batch.Rows = len(l.elements)
	l.batch.Columns[0].Take(lists.Child(0), l.elements)
	if parents := l.batch.Columns[1]; l.readsParent {
		parents.Reset(vector.Of(vector.Int32), len(l.parents))
		copy(vector.Cells[int32](parents), l.parents)
	}
	outer, err := l.outer.Run(in)
	if err != nil {
		return nil, err
	}
	for i, column := range outer.Columns {
		l.batch.Columns[i+2].Take(column, l.parents)
	}
	results, err := l.body.Run(&l.batch)
	if err != nil {
		return nil, err
	}
	return results.Columns, nil
}

// setLists gives each list of out the run of elements that name it as their parent.
func (l *listBody) setLists(out *vector.Vector, parents vector.Selection, elements *vector.Vector) {
	lists := out.Spans()
	for i, parent := range slices.Backward(parents) {
		lists[parent] = vector.Span{Offset: uint32(i), Length: lists[parent].Length + 1}
	}
	for _, row := range l.repeats {
		lists[row] = lists[row-1]
	}
	out.BorrowChild(0, elements)
}

func (env *Environment) compileOnce(layout []ColumnID, e *Expr) (step, error) {
	parent := slices.Index(layout, e.Args[0].Column)
	value, err := CompileSubset(env, layout, e.Args[1])
	var firsts, places vector.Selection
	var out vector.Vector
	return func(in *vector.Batch) (*vector.Vector, error) {
		firsts, places = firsts[:0], places[:0]
		parents := vector.Cells[int32](in.Columns[parent])
		for row := range in.Rows {
			if row == 0 || parents[row] != parents[row-1] {
				firsts = append(firsts, int32(row))
			}
			places = append(places, int32(len(firsts)-1))
		}
		values, err := value.Run(in, firsts)
		if err != nil {
			return nil, err
		}
		out.Take(values.Columns[0], places)
		return &out, nil
	}, err
}

func (env *Environment) compileOverList(layout []ColumnID, e *Expr) (step, error) {
	l, err := env.compileListBody(layout, e)
	if err != nil {
		return nil, err
	}
	if e.Op == OpReduce {
		return env.compileReduce(l, e)
	}
	var kept vector.Selection
	var out, keptElements vector.Vector
	return func(in *vector.Batch) (*vector.Vector, error) {
		results, err := l.run(in, e.Type, &out)
		if err != nil {
			return nil, err
		}
		if e.Op == OpEach {
			l.setLists(&out, l.parents, results[0])
			return &out, nil
		}
		kept = kept.WhereTrue(results[0])
		keptElements.Take(l.batch.Columns[0], kept)
		kept.Compose(l.parents)
		l.setLists(&out, kept, &keptElements)
		return &out, nil
	}, nil
}

func (env *Environment) compileReduce(l *listBody, e *Expr) (step, error) {
	aggregate := env.Functions.Aggregate(e.Function)
	accumulator, err := aggregate.New(env.Signature(e.Type, e.Args[1:]))
	var all vector.Selection
	var nulls, positions, totals, out vector.Vector
	return func(in *vector.Batch) (*vector.Vector, error) {
		args, err := l.run(in, vector.Of(vector.Bool), &nulls)
		if err != nil {
			return nil, err
		}
		if aggregate.Ordered {
			positions.Sequence(0, len(l.parents))
			args = append(slices.Clip(args), &positions)
		}
		accumulator.Resize(0)
		accumulator.Resize(in.Rows)
		accumulator.Update(l.parents, args)
		totals.Reset(e.Type, in.Rows)
		accumulator.Final(0, in.Rows, &totals)
		all = all.Range(0, in.Rows)
		out.Take(&totals, all)
		out.AddNulls(&nulls)
		return &out, nil
	}, err
}
