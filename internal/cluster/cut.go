package cluster

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
)

// cut runs the stages that must come before a node's own work, and returns what is left. That has at least the node's wanted columns.
func (t *thread) cut(n plan.Node) (flow, error) {
	switch n := n.(type) {
	case *plan.Scan:
		return t.scan(n), nil
	case *plan.Values:
		return flow{here: n}, nil
	case *plan.Shared:
		return t.shared(n)
	case *plan.Union:
		return t.union(n)
	case *plan.Join:
		return t.join(n)
	}
	f, columns, err := t.cutInput(n)
	if err != nil || f.here != nil {
		return f.apply(n), err
	}
	switch n := n.(type) {
	case *plan.Filter, *plan.Project, *plan.Flatten, *plan.Contenders:
		return f.apply(n), nil
	case *plan.Window:
		if !t.facts[n].closed {
			f, err = t.unite(f, columns)
		}
		return f.apply(n), err
	case *plan.Pipe:
		if f, err = t.mend(f, columns); f.here == nil {
			n = t.withShippedFiles(n)
		}
		return f.apply(n), err
	case *plan.Aggregate:
		return t.aggregate(f, n, columns)
	case *plan.Sort:
		return t.sort(f, n, columns, *t.facts[n])
	case *plan.Exchange:
		return t.exchange(f, n, columns, *t.facts[n])
	case *plan.Limit:
		if !f.undivided() {
			most := n.Offset + min(n.Count, math.MaxInt64-n.Offset)
			f, err = t.resultOf(t.fewRows(f.apply(&plan.Limit{Count: most}), columns, most))
		}
		return f.apply(n), err
	default:
		return flow{}, diag.New(diag.Bug, "a cluster cannot run a %T", n)
	}
}

// cutInput cuts the one input of a node, and brings its rows to where the node's functions can see them.
func (t *thread) cutInput(n plan.Node) (f flow, columns []expr.Column, err error) {
	input := plan.Inputs(n)[0]
	columns = t.facts[input].wanted
	switch f, err = t.cut(input); {
	case err != nil:
	case t.facts[n].stays:
		f, err = t.gather(f, columns)
	case t.seesAllRows(n) && len(f.branches) == 1:
		// The inputs of a union start afresh on one machine too.
		f, err = t.unite(f, columns)
	}
	return f, columns, err
}

// fewRows unites a flow whose shares each have at most so many rows.
func (c *coordinator) fewRows(f flow, columns []expr.Column, most int64) *delivery {
	const surelyFew = 10_000
	if c.Cut == 0 && most <= surelyFew {
		return &delivery{from: f, columns: columns, copyBytes: anySize}
	}
	return c.regrouping(f, columns, always)
}

// shareBytes is the least input that is worth a task.
const shareBytes = 32 << 20

// scan deals a run of splits to each task, of about the same size.
func (c *coordinator) scan(n *plan.Scan) flow {
	own := c.facts[n]
	if own.stays {
		return flow{here: n}
	}
	count := int64(c.width)
	if own.need == oneShare {
		count = 1
	} else if own.need == anyShares && c.Cut == 0 {
		count = max(1, min(count, own.bytes/shareBytes))
	}
	size, cuttable := own.bytes/count+1, own.need == anyShares && n.CanCutAnywhere()
	var shares []share
	// The last share is to end at the byte end of all splits.
	var passed, end int64
	last := -1
	for _, rest := range n.Splits {
		for more := true; more; {
			piece := rest
			if cuttable {
				piece.Length = min(rest.Length, size-passed%size)
			}
			if middle := passed + piece.Length/2; last < 0 || middle >= end && (own.need == anyShares || piece.Task != last) {
				end, shares = (middle/size+1)*size, append(shares, share{First: min(last+1, piece.Task)})
			}
			s := &shares[len(shares)-1]
			last, passed = piece.Task, passed+piece.Length
			piece.Task -= s.First
			s.Splits, s.portions = append(s.Splits, piece), piece.Task+1
			rest.Offset, rest.Length = rest.Offset+piece.Length, rest.Length-piece.Length
			more = rest.Length > 0
		}
	}
	template := *n
	template.Splits = nil
	return flow{branches: []branch{{&template, shares}}, portions: last + 1}
}

// shared lets each task compute the rows for all its consumers in a stage. It stores them only if computing them again could be noticed.
func (t *thread) shared(n *plan.Shared) (flow, error) {
	if t.facts[n].consumers == 1 {
		return t.cut(n.Input)
	}
	if _, started := t.sharing[n]; started {
		if err := t.waitUntil(func() bool { return t.sharing[n] != nil }); err != nil {
			return flow{}, err
		}
		return t.sharing[n](), nil
	}
	t.sharing[n] = nil
	f, err := t.cut(n.Input)
	if err != nil {
		return flow{}, err
	}
	again := func() flow { return f }
	if f.here == nil && t.repeatable(f) {
		f = f.apply(&plan.Shared{})
	} else {
		d := t.regrouping(f, t.facts[n].wanted, never)
		again = d.result
		if err := t.deliver(d); err != nil {
			return flow{}, err
		}
	}
	t.sharing[n], t.moved = again, true
	return again(), nil
}

func (c *coordinator) repeatable(f flow) bool {
	harmless := true
	for _, b := range f.branches {
		walkBelow(b.root, func(n plan.Node) {
			_, pipes := n.(*plan.Pipe)
			harmless = harmless && !pipes && !c.volatile(plan.Expressions(n)...)
		})
	}
	return harmless
}

func (t *thread) union(n *plan.Union) (all flow, err error) {
	flows := make([]flow, len(n.Inputs))
	err = t.together(len(flows), func(t *thread, i int) (err error) {
		flows[i], err = t.cut(n.Inputs[i])
		return err
	})
	if err != nil {
		return flow{}, err
	}
	if !slices.ContainsFunc(flows, func(f flow) bool { return f.here == nil }) {
		inputs := make([]plan.Node, len(flows))
		for i, f := range flows {
			inputs[i] = f.here
		}
		return flow{here: plan.WithInputs(n, inputs...)}, nil
	}
	for i, f := range flows {
		if f, err = t.ship(f, t.facts[n.Inputs[i]].wanted); err != nil {
			return flow{}, err
		}
		f = f.apply(&plan.Union{Inputs: make([]plan.Node, 1), Sources: n.Sources[i : i+1], Outputs: n.Outputs}).eachShare(func(s *share) { s.First += all.portions })
		all.branches, all.portions = append(all.branches, f.branches...), all.portions+f.portions
	}
	return all, nil
}

// aggregate merges the states of each share's groups or, for calls that need their rows, deals those by their keys.
func (t *thread) aggregate(f flow, n *plan.Aggregate, columns []expr.Column) (flow, error) {
	if f.undivided() || n.GivesStates() {
		return f.apply(n), nil
	}
	var keys []expr.Column
	lower, upper, splits := n.Halves(&t.ids, plan.Options{Functions: t.Config.Functions, KeepSumOrder: t.Small})
	isEarliest := func(call plan.AggregateCall) bool { return call.Function == function.Earliest }
	if splits {
		f, columns, keys = f.apply(lower), lower.Columns(), lower.Columns()[:len(n.Keys)]
		// Groups then go in the order of their first rows, as those would have.
		if at := slices.IndexFunc(lower.Calls, isEarliest); at >= 0 {
			f = f.apply(&plan.Sort{Keys: []plan.SortKey{{Expr: lower.Calls[at].Column.Ref()}}})
		}
	} else {
		upper = plan.WithInputs(n, nil).(*plan.Aggregate)
		f, keys = f.computing(&t.ids, plan.Expressions(n)[:len(n.Keys)]...)
		for i, key := range keys {
			upper.Keys[i].Expr = key.Ref()
		}
		read := expr.Columns(plan.Expressions(upper)...)
		columns = slices.DeleteFunc(joinColumns(columns, keys), func(column expr.Column) bool { return !slices.Contains(read, column.ID) })
	}
	d := t.hashing(f, columns, keys, t.limit(finishBytes))
	if splits && len(keys) == 0 {
		d = t.fewRows(f, columns, 1)
	}
	// The places that one task gives its rows mean nothing beside another's.
	for i, call := range upper.Calls {
		if !isEarliest(call) {
			continue
		} else if !d.route.Numbers {
			t.numbered(d)
		}
		upper.Calls[i].Function, upper.Calls[i].Args = function.Min, []*expr.Expr{d.number.Ref()}
	}
	f, err := t.resultOf(d)
	return f.apply(upper), err
}
