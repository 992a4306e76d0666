package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
)

// readsOneTable reports whether a bound FROM clause is a bare table.
func readsOneTable(from relation) bool {
	project, ok := from.node.(*plan.Project)
	if ok {
		_, ok = project.Input.(*plan.Scan)
	}
	return ok
}

// nameCasts follows SemanticAnalyzer.recommendName: the cast of a table's column, read
// straight from its scan, has that column's name unless another item has it.
func (b *binder) nameCasts(s *scope, node *syntax.Select, items []column) {
	if len(items) != len(node.Items) || node.GroupBy != nil {
		return
	}
	for i, item := range node.Items {
		var operand syntax.Expr
		switch cast := item.Expr.(type) {
		case *syntax.Cast:
			operand = cast.Value
		case *syntax.Call:
			if len(cast.Args) == 1 && cast.Name.Text == items[i].typ.String() && !items[i].typ.IsInterval() {
				operand = cast.Args[0]
			}
		}
		name := ""
		switch named := operand.(type) {
		case *syntax.Column:
			name = named.Text
		case *syntax.Member:
			if s.qualifier(named).Text != "" {
				name = named.Name.Text
			}
		}
		switch taken := slices.IndexFunc(items, func(c column) bool { return c.name == name }); {
		case name == "" || item.Aliases != nil || !strings.HasPrefix(items[i].name, "_c"):
		case taken < 0:
			items[i].name = name
		case taken > i:
			items[i].header = name
		}
	}
}
