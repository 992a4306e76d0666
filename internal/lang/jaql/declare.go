package jaql

import (
	"context"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
)

// Declare reads a source and the modules that it imports, resolves their names, and lists all that fails. It evaluates
// nothing, and so cannot bind: in Jaql that takes the values of descriptors. The interpreter can run no script afterwards.
func (i *Interpreter) Declare(ctx context.Context, source *diag.Source) []error {
	i.declaring = new([]error)
	i.Open(source).declareAll(ctx)
	return *i.declaring
}

func (s *Script) declareAll(ctx context.Context) {
	m := s.module
	for before := -1; s.Offset() > before && ctx.Err() == nil; {
		before = s.Offset()
		statement, err := s.Next(ctx)
		switch kind := statement.Kind; {
		case err != nil:
		case kind == syntax.End, kind == syntax.Quit:
			return
		case kind == syntax.Import:
			err = diag.Locate(m.importModule(ctx, statement), statement.Position())
		case kind != syntax.Query && !statement.Explain:
			m.declare(statement.Name, statement.Schema, syntax.Global{Unset: true})
		}
		if err != nil {
			*m.declaring = append(*m.declaring, err)
		}
	}
}

// isSpelledOut reports whether a node's value can be computed with no call.
func isSpelledOut(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Literal:
		return true
	case *syntax.Operation:
		return node.Operator == "-" && isSpelledOut(node.Operands[0]) && isSpelledOut(node.Operands[1])
	}
	return false
}
