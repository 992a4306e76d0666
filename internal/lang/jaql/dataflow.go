package jaql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// This file serves Config.Trace.

// harmless lists the builtins with an Effect that changes nothing outside the session.
const harmless = `expandFD getHdfsPath getOptions hbaseFetch inputSplits ls probeJIndex probeLucene readAdapterRegistry registerAdapter setOptions unregisterAdapter`

// traced has the rows that an operator gives, or that a write would store.
type traced struct {
	name, kind string
	at         diag.Position
	rows       *stream
	isWrite    bool
}

// tracing reports whether the binder is where a step may be: not in a function for rows.
func (b *binder) tracing() bool {
	return b.config.Trace != nil && b.depth == 0 && b.calls == 0 && len(b.steps) <= dataflow.MaxSteps
}

func (b *binder) skipsEffect(builtin string) bool {
	if b.config.Trace == nil || slices.Contains(strings.Fields(harmless), builtin) {
		return false
	}
	b.config.Trace.Skip(b.position())
	return true
}

// note makes a step of new rows that the script's own text gives. A variable only names its step.
func (b *binder) note(node syntax.Node, v value) {
	rows, ok := v.(*stream)
	if !ok || !b.tracing() || b.script == nil || node.Position().File != b.script.Name {
		return
	}
	at := slices.IndexFunc(b.steps, func(s traced) bool { return s.rows.node == rows.node })
	if at < 0 {
		at, b.steps = len(b.steps), append(b.steps, traced{kind: kindOf(node), at: node.Position(), rows: rows})
		if len(rows.inputs) == 1 && strings.HasSuffix(strings.ToLower(b.steps[at].kind), "read") {
			b.steps[at].name, _ = rows.inputs[0].location.(string)
		}
	}
	if variable, ok := node.(*syntax.Reference); ok && variable.Variable.Global != nil {
		b.steps[at].name = variable.Variable.Name
	}
}

func kindOf(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Call:
		if callee, ok := node.Callee.(*syntax.Reference); ok {
			return callee.Variable.Name
		}
	case *syntax.Reference:
		return "array"
	case *syntax.Path:
		if node.Steps[len(node.Steps)-1].Kind == syntax.Head {
			return "top"
		}
	}
	_, name, _ := strings.Cut(fmt.Sprintf("%T", node), ".")
	return strings.ToLower(name)
}

func (b *binder) noteWrite(rows *stream, descriptor jaqlfn.Value) {
	if location, _ := fieldOf(descriptor, "location").(string); b.tracing() {
		b.steps = append(b.steps, traced{name: location, kind: "write", at: b.position(), rows: rows, isWrite: true})
	}
}

// operand binds an operator's input. A trace makes rows of an array, so that it has steps to show.
func (b *binder) operand(node syntax.Node, s *scope) value {
	v := b.bind(node, s)
	if whole, ok := v.(*constant); ok && b.tracing() {
		if _, isArray := whole.value.([]jaqlfn.Value); isArray {
			v = b.asStream(v)
			b.note(node, v)
		}
	}
	return v
}

func (b *binder) operands(nodes []syntax.Node, s *scope) []value {
	return moreslices.Map(nodes, func(node syntax.Node) value { return b.operand(node, s) })
}

// traceSteps measures those of a statement that has been bound.
func (b *binder) traceSteps() {
	if len(b.steps) == 0 {
		return
	}
	blocked := map[plan.Node]string{}
	steps := moreslices.Map(b.steps, func(s traced) dataflow.Step {
		if err := b.prepare(s.rows); err != nil {
			blocked[s.rows.node] = diag.From(err).Message
		}
		sink := &plan.Write{Source: plan.Source{Position: s.at}, Input: s.rows.node, Format: formats.Spec{Text: &format.Text{}}}
		if !s.isWrite {
			sink.Fields = []*expr.Expr{b.asCells(b.expr(s.rows.row), nil)}
		}
		return dataflow.Step{Name: s.name, Kind: s.kind, Position: s.at, Sink: sink, Layout: cells.Layout{Named: true}}
	})
	b.check(b.runner.Trace(b.ctx, b.config.Trace, steps, blocked))
}
