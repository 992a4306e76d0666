package plan

import (
	"slices"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
)

// Options steer Prepare.
type Options struct {
	Functions *function.Registry
	// NoRewrites leaves out every rule that only makes a job faster.
	NoRewrites bool
	// KeepSumOrder treats sums of floats as depending on the order of their
	// rows, which costs sorts that only a small input is worth. It also lets sorts be Shuffled.
	KeepSumOrder bool
	// TrimBags keeps only the first few elements of a bag of which no more are wanted. Which of several ties
	// those are then follows the bag's order, where the original's heap picks by all that it has seen.
	TrimBags bool
	// SpreadBagsFrom, if above 0, is the size of input from which a bag might not fit in memory.
	SpreadBagsFrom int64
	// Open, if set, lets the rules for large inputs run, and read samples. Without it, every scan stays in the plan.
	Open format.Opener
	// AsIfLarge, for tests, applies those of them that keep the order of rows to inputs of any size.
	AsIfLarge bool
	// Drivers, if set, narrow the scans of their tables.
	Drivers connector.Drivers
}

// Prepare returns an optimized copy of p, in which only Shared nodes have several consumers.
func Prepare(p *Plan, options Options) *Plan {
	o := &optimizer{Options: options, consumers: map[Node]int{}, copies: map[Node]*Shared{}}
	Walk(p, func(n Node) {
		for _, input := range Inputs(n) {
			o.consumers[input]++
		}
		o.reserveIDs(n)
	})
	prepared := &Plan{}
	for _, sink := range p.Sinks {
		prepared.Sinks = append(prepared.Sinks, o.copyInputs(sink).(*Write))
	}
	if options.NoRewrites {
		if slices.ContainsFunc(scansOf(prepared), func(scan *Scan) bool { return scan.Table != nil }) {
			// What such a scan is asked for decides which rows it gives.
			Walk(prepared, func(n Node) { rewriteExpressions(n, o.simplify) })
			o.pushAllFilters(prepared)
			prune(prepared)
		}
		eachTree(prepared, func(top *Node) { *top = o.sortShuffledJoins(*top) })
		o.chooseSides(prepared)
	} else {
		o.rewrite(prepared)
	}
	if Walk(prepared, o.splitDistinct); options.Drivers != nil {
		narrowTables(prepared, options.Drivers)
	}
	return prepared
}

// optimizer changes its copy of the plan in place. Below each root, which is a
// sink or a Shared node, that copy is a tree whose leaves may be other roots.
type optimizer struct {
	Options
	ids       IDs
	consumers map[Node]int
	copies    map[Node]*Shared
	// wanted has the filter, or nil, of each consumer of a Shared node.
	wanted       map[*Shared][]*expr.Expr
	secondPushes int
	// sampler is nil unless the input is large.
	sampler *sampler
}

func (o *optimizer) rewrite(p *Plan) {
	Walk(p, func(n Node) { rewriteExpressions(n, o.simplify) })
	large := o.Open != nil && (o.AsIfLarge || InputBytes(p) > SmallInput)
	if large {
		eachTree(p, func(top *Node) { o.freeHiddenJoins(*top, true) })
	}
	if o.pushAllFilters(p); large {
		o.mergeTwins(p)
		prune(p)
		o.sampler = newSampler(o, p)
	}
	eachTree(p, func(top *Node) { *top = o.sortShuffledJoins(o.orderJoins(*top)) })
	Walk(p, o.deriveColumns)
	prune(p)
	o.spreadAllBags(p)
	o.joinAllCogroups(p)
	eachTree(p, func(top *Node) { *top = o.dropHiddenSorts(*top, true) })
	prune(p)
	Walk(p, narrowCounts)
	if large {
		Walk(p, o.foldEarly)
		Walk(p, o.printBeforeSort)
		prune(p)
	}
	Walk(p, limitSort)
	Walk(p, o.limitRanks)
	Walk(p, o.relaxJoinOrder)
	if o.chooseSides(p); large {
		o.sharePasses(p)
	}
}

// Replace returns a copy of p in which other nodes, with the same columns, stand for some of its own.
func Replace(p *Plan, replacements map[Node]Node) *Plan {
	copies, replaced := map[Node]Node{}, new(Plan)
	Walk(p, func(n Node) {
		if copies[n] = replacements[n]; copies[n] == nil {
			copies[n] = n.clone()
			for _, input := range copies[n].inputs() {
				*input = copies[*input]
			}
		}
	})
	for _, sink := range p.Sinks {
		replaced.Sinks = append(replaced.Sinks, copies[sink].(*Write))
	}
	return replaced
}

// Walk visits each node once, inputs first.
func Walk(p *Plan, visit func(Node)) {
	seen := map[Node]bool{}
	var walk func(Node)
	walk = func(n Node) {
		if !seen[n] {
			seen[n] = true
			for _, input := range Inputs(n) {
				walk(input)
			}
			visit(n)
		}
	}
	for _, sink := range p.Sinks {
		walk(sink)
	}
}

// roots lists the sinks and Shared nodes, each before those that it reads.
func roots(p *Plan) []Node {
	var found []Node
	Walk(p, func(n Node) {
		switch n.(type) {
		case *Write, *Shared:
			found = append(found, n)
		}
	})
	slices.Reverse(found)
	return found
}

func eachTree(p *Plan, rule func(top *Node)) {
	for _, root := range roots(p) {
		rule(root.inputs()[0])
	}
}

func rewriteExpressions(n Node, rule func(*expr.Expr) *expr.Expr) {
	for _, e := range n.expressions() {
		*e = (*e).Rewrite(rule)
	}
}

// IDsAfter returns an allocator of columns that p does not have.
func IDsAfter(p *Plan) IDs {
	o := new(optimizer)
	Walk(p, o.reserveIDs)
	return o.ids
}

// reserveIDs makes sure that new columns differ from those that n defines.
func (o *optimizer) reserveIDs(n Node) {
	for _, column := range n.Columns() {
		o.ids.last = max(o.ids.last, column.ID)
	}
	rewriteExpressions(n.clone(), func(e *expr.Expr) *expr.Expr {
		o.ids.last = max(o.ids.last, e.Column)
		return e
	})
}

func (o *optimizer) copyInputs(n Node) Node {
	copied := n.clone()
	if sort, ok := copied.(*Sort); ok && !o.KeepSumOrder {
		sort.Shuffled = false
	}
	for _, input := range copied.inputs() {
		*input = o.copy(*input)
	}
	return copied
}

func (o *optimizer) copy(n Node) Node {
	if o.consumers[n] == 1 || o.rereadable(n) {
		return o.copyInputs(n)
	}
	if o.copies[n] == nil {
		o.copies[n] = &Shared{Input: o.copyInputs(n)}
	}
	return o.copies[n]
}

// rereadable reports whether each consumer had better compute n for itself,
// with its own filters and columns, than share one copy of all its rows.
func (o *optimizer) rereadable(n Node) bool {
	switch n.(type) {
	case *Scan, *Values:
		return true
	case *Project, *Filter:
		return !o.NoRewrites && !slices.ContainsFunc(Expressions(n), o.volatile) && o.rereadable(Inputs(n)[0])
	default:
		return false
	}
}

func (o *optimizer) volatile(e *expr.Expr) bool {
	return e.IsVolatile(o.Functions)
}

// movable reports whether e may be evaluated on more rows than the script asks for.
func (o *optimizer) movable(e *expr.Expr) bool {
	return !o.volatile(e) &&
		!e.Contains(func(e *expr.Expr) bool { return e.Op == expr.OpCall && o.Functions.Scalar(e.Function).Fallible })
}

// ColumnIDs lists the ids of a node's output.
func ColumnIDs(n Node) []expr.ColumnID {
	return collect(n.Columns(), func(c *expr.Column) expr.ColumnID { return c.ID })
}

// readsOnly reports whether every column of e is one of ids.
func readsOnly(e *expr.Expr, ids []expr.ColumnID) bool {
	return !slices.ContainsFunc(expr.Columns(e), func(id expr.ColumnID) bool { return !slices.Contains(ids, id) })
}

// Definitions indexes definitions by their column.
func Definitions(list []Definition) map[expr.ColumnID]*expr.Expr {
	byID := make(map[expr.ColumnID]*expr.Expr, len(list))
	for _, definition := range list {
		byID[definition.ID] = definition.Expr
	}
	return byID
}

func keepAll(n Node) []Definition {
	return collect(n.Columns(), func(c *expr.Column) Definition { return Keep(*c) })
}
