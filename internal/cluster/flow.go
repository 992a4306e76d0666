package cluster

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
)

// flow is the rows of a node, as work that has yet to be done: by the coordinator, or in shares by tasks.
// The rows of all shares of all branches, one after another, are in the order that one machine would give them.
type flow struct {
	// here, if set, is a plan for the coordinator, and there is nothing else.
	here     plan.Node
	branches []branch
	portions int
}

// branch is a plan that several tasks run, each on its own splits or its own partition. A union has several.
type branch struct {
	root   plan.Node
	shares []share
}

func (f flow) shares() (all []share) {
	for _, b := range f.branches {
		all = append(all, b.shares...)
	}
	return all
}

// undivided reports whether one engine sees all the rows.
func (f flow) undivided() bool { return len(f.shares()) <= 1 }

// hasWholePortions reports whether each portion is in one share.
func (f flow) hasWholePortions() bool {
	shares := f.shares()
	for i := 1; i < len(shares); i++ {
		if shares[i].continues(shares[i-1]) {
			return false
		}
	}
	return true
}

func (s share) continues(before share) bool { return s.First < before.First+before.portions }

// through puts more work on top of each share.
func (f flow) through(operator func(plan.Node) plan.Node) flow {
	if f.here != nil {
		return flow{here: operator(f.here)}
	}
	f.branches = slices.Clone(f.branches)
	for i := range f.branches {
		f.branches[i].root = operator(f.branches[i].root)
	}
	return f
}

// apply has each share do what a node with one input does.
func (f flow) apply(n plan.Node) flow {
	f = f.through(func(input plan.Node) plan.Node { return plan.WithInputs(n, input) })
	switch n := n.(type) {
	case *plan.Aggregate, *plan.Sort, *plan.Limit:
		f.portions = 1
		return f.eachShare(func(s *share) { s.First, s.portions = 0, 1 })
	case *plan.Exchange:
		// With a count, the flow is undivided.
		if n.Count > 0 {
			f.portions = n.Count
			return f.eachShare(func(s *share) { s.First, s.portions = 0, n.Count })
		}
	}
	return f
}

func (f flow) eachShare(change func(*share)) flow {
	f.branches = slices.Clone(f.branches)
	for i := range f.branches {
		shares := slices.Clone(f.branches[i].shares)
		for k := range shares {
			change(&shares[k])
		}
		f.branches[i].shares = shares
	}
	return f
}

// computing gives a column for each expression. It adds to the flow those that it lacks.
func (f flow) computing(ids *plan.IDs, exprs ...*expr.Expr) (flow, []expr.Column) {
	var added []plan.Definition
	columns := make([]expr.Column, len(exprs))
	for i, e := range exprs {
		if columns[i] = (expr.Column{ID: e.Column, Type: e.Type}); e.Op != expr.OpColumn {
			added = append(added, ids.Define(e))
			columns[i] = added[len(added)-1].Column()
		}
	}
	if added == nil {
		return f, columns
	}
	return f.through(func(input plan.Node) plan.Node { return adding(input, added...) }), columns
}

func adding(input plan.Node, added ...plan.Definition) plan.Node {
	project := &plan.Project{Input: input, Outputs: slices.Clone(added)}
	for _, column := range input.Columns() {
		project.Outputs = append(project.Outputs, plan.Keep(column))
	}
	return project
}

func references(columns []expr.Column) []*expr.Expr {
	exprs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column.Ref()
	}
	return exprs
}

// joinColumns lists each column once.
func joinColumns(lists ...[]expr.Column) (all []expr.Column) {
	seen := map[expr.ColumnID]bool{}
	for _, column := range slices.Concat(lists...) {
		if !seen[column.ID] {
			all, seen[column.ID] = append(all, column), true
		}
	}
	return all
}

// walkBelow visits a node and all that it reads.
func walkBelow(root plan.Node, visit func(plan.Node)) {
	plan.Walk(&plan.Plan{Sinks: []*plan.Write{{Input: root}}}, visit)
}
