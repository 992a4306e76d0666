package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// note makes a clause a step, if there is a Watch. One with no place of its own gets that of the step before.
// The clauses of a subquery in an expression may read values from outside, and so have no rows of their own.
func (b *binder) note(kind, name string, at syntax.Node, node plan.Node, columns []column) {
	if b.Watch == nil || len(b.correlations) > 0 {
		return
	}
	step := dataflow.Step{Name: name, Kind: kind, Position: b.command.Whole(), Sink: &plan.Write{Input: node, Format: fetchFormat()}}
	if at != nil {
		step.Position = b.command.Position(at.Place())
	} else if len(b.steps) > 0 {
		step.Position = b.steps[len(b.steps)-1].Position
	}
	for _, c := range columns {
		if c.virtual || c.shadowed {
			continue
		}
		heading := c.name
		if kind == "JOIN" {
			heading = c.qualified()
		}
		step.Sink.Fields = append(step.Sink.Fields, b.printed(c.value).Expr)
		step.Layout.Columns = append(step.Layout.Columns, cells.Column{Name: heading, Type: c.typ.String()})
	}
	b.steps = append(b.steps, step)
}

// watching has finish change a plan together with the sinks of its steps, and then hands those over.
func (b *binder) watching(p *plan.Plan, finish func()) {
	if b.Watch == nil {
		finish()
		return
	}
	used, own := map[plan.Node]bool{}, slices.Clip(p.Sinks)
	plan.Walk(p, func(node plan.Node) { used[node] = true })
	steps := slices.DeleteFunc(b.steps, func(step dataflow.Step) bool { return !used[step.Sink.Input] })
	p.Sinks = own
	for _, step := range steps {
		// A subquery in a select list becomes a join under the first of these alone.
		p.Sinks = append(p.Sinks, step.Sink, &plan.Write{Input: step.Sink.Input})
	}
	finish()
	for i := range steps {
		steps[i].PassesOn = p.Sinks[len(own)+2*i+1].Input
	}
	p.Sinks = own
	b.Watch(steps)
}
