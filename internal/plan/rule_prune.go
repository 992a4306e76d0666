package plan

import (
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
)

type columnSet map[expr.ColumnID]bool

// prune drops the columns that nothing reads.
func prune(p *Plan) {
	needs := sharedNeeds{}
	for _, root := range roots(p) {
		if shared, ok := root.(*Shared); ok {
			// Only a projection can shed every column that is not needed.
			if _, projects := shared.Input.(*Project); !projects {
				shared.Input = &Project{Input: shared.Input, Outputs: keepAll(shared.Input)}
			}
			needs.prune(shared.Input, needs[shared])
		} else {
			needs.prune(root, columnSet{})
		}
	}
}

// sharedNeeds gathers what all the consumers of each Shared node read.
type sharedNeeds map[*Shared]columnSet

func (needs sharedNeeds) prune(n Node, needed columnSet) {
	below := columnSet{}
	switch n := n.(type) {
	case *Shared:
		maps.Copy(below, needs[n])
		maps.Copy(below, needed)
		needs[n] = below
		return
	case *Union:
		needs.pruneUnion(n, needed)
		return
	case *Scan:
		n.Fields = slices.DeleteFunc(n.Fields, func(f ScanField) bool { return !needed[f.Column.ID] })
	case *Project:
		n.Outputs = slices.DeleteFunc(n.Outputs, func(d Definition) bool { return !needed[d.ID] })
	case *Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(c AggregateCall) bool { return !needed[c.Column.ID] })
	case *Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(c WindowCall) bool { return !needed[c.Column.ID] })
		maps.Copy(below, needed)
	default:
		maps.Copy(below, needed)
	}
	for _, id := range expr.Columns(Expressions(n)...) {
		below[id] = true
	}
	for _, input := range Inputs(n) {
		needs.prune(input, below)
	}
}

func (needs sharedNeeds) pruneUnion(union *Union, needed columnSet) {
	for k, input := range union.Inputs {
		var kept []expr.ColumnID
		below := columnSet{}
		for i, id := range union.Sources[k] {
			if needed[union.Outputs[i].ID] {
				kept, below[id] = append(kept, id), true
			}
		}
		union.Sources[k] = kept
		needs.prune(input, below)
	}
	union.Outputs = slices.DeleteFunc(union.Outputs, func(c expr.Column) bool { return !needed[c.ID] })
}
