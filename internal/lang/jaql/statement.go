package jaql

import (
	"fmt"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
)

func (b *binder) statement(m *module, s syntax.Statement) {
	old := m.variables[s.Name]
	isExtern := old != nil && old.Global.Extern
	switch {
	case s.Explain:
		b.explain(s)
	case s.Kind == syntax.Import:
		b.check(m.importModule(b.ctx, s))
	case s.Kind == syntax.Query:
		b.query(m, s.Value)
	case s.Kind == syntax.Extern:
		b.extern(m, s)
	case isExtern && (s.Kind != syntax.Assign || s.Schema != nil):
		b.fail(diag.Errorf("%s is extern, so it only takes a new value, with %[1]s := ...", s.Name))
	case isExtern:
		b.assign(old, s.Value)
	case s.Kind == syntax.Define:
		m.declare(s.Name, s.Schema, syntax.Global{Definition: s.Value})
	case s.Value != nil:
		b.assign(m.declare(s.Name, s.Schema, syntax.Global{Unset: true}), s.Value)
	case old == nil:
		b.fail(diag.Errorf("there is no variable named %s", s.Name))
	case old.Global.Definition != nil:
		b.assign(old, old.Global.Definition)
	}
}

// isRegistration reports whether a query is one that the original runs without printing.
func isRegistration(node syntax.Node) bool {
	if call, ok := node.(*syntax.Call); ok {
		callee, ok := call.Callee.(*syntax.Reference)
		return ok && callee.Variable.Name == "registerAdapter"
	}
	return false
}

func (b *binder) query(m *module, node syntax.Node) {
	var schema *jaqlfn.Schema
	if m == b.main && !b.config.SortFields {
		schema = b.infer(node)
	}
	v := b.bind(node, nil)
	switch b.node = node; {
	case m != b.main, isRegistration(node):
		b.discard(v)
	case b.config.Trace != nil:
	case b.config.Tables != nil:
		b.tabulate(v, schema)
	case b.output != nil:
		b.pending = append(b.pending, b.constant(b.asArray(v)).([]jaqlfn.Value)...)
	default:
		b.print(v, schema)
	}
}

func (b *binder) assign(variable *syntax.Variable, node syntax.Node) {
	v := b.constant(b.bind(node, nil))
	b.checkSchema(variable.Name, variable.Schema, v)
	*variable.Global = syntax.Global{Value: v, Extern: variable.Global.Extern}
}

func (b *binder) checkSchema(name string, schema *jaqlfn.Schema, v jaqlfn.Value) {
	if schema != nil && !schema.Matches(v) {
		b.fail(jaqlfn.Needs(fmt.Sprintf("a value for %s that matches %s", name, schema), v))
	}
}

// extern declares a variable that keeps any value that its name already has. So Value is a default.
func (b *binder) extern(m *module, s syntax.Statement) {
	old := m.variables[s.Name]
	if old == nil || !old.Global.Extern {
		if old != nil {
			s.Value = &syntax.Reference{Place: s.Place, Variable: old}
		}
		old = m.declare(s.Name, s.Schema, syntax.Global{Unset: true, Extern: true})
	} else if s.Schema != nil {
		if old.Schema != nil && !old.Schema.IsAny() && !old.Schema.Equal(s.Schema) {
			b.fail(diag.Errorf("%s already has the schema %s", s.Name, old.Schema))
		}
		if !old.Global.Unset {
			b.checkSchema(s.Name, s.Schema, old.Global.Value)
		}
		old.Schema = s.Schema
	}
	if old.Global.Unset && s.Value != nil {
		b.assign(old, s.Value)
	}
}

// explain prints the plan of each job, or else the expression. It runs no job, so what one would give counts as null.
func (b *binder) explain(s syntax.Statement) {
	if s.Value == nil {
		return
	}
	b.explaining = true
	v := b.bind(s.Value, nil)
	if rows, ok := v.(*stream); ok {
		b.send(rows, b.printed(b.expr(rows.row), nil), io.Discard)
	} else if e := b.expr(v); !b.explained {
		_, err := fmt.Fprintln(b.results, e)
		b.check(err)
	}
}
