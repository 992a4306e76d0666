package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

func tableBuiltins() []*Builtin {
	return []*Builtin{
		declare("explode", "array or map -> col, or key and value", "A row for each element or entry.", "explode(array(7, 8)) => 7; 8", nil),
		declare("posexplode", "array -> pos, val", "A row for each element, with its position from 0.", "posexplode(array(7, 8)) => 0 | 7; 1 | 8", nil),
		declare("inline", "array of structs -> the fields", "A row for each struct.", "inline(array(struct(1, 'a'))) => 1 | a", nil),
	}
}

func tableFunctionNames() []string { return []string{"explode", "posexplode", "inline"} }

func isTableFunction(name string) bool { return slices.Contains(tableFunctionNames(), name) }

func (b *binder) tableArgument(s *scope, node *syntax.Call) value {
	name := node.Name.Text
	if !isTableFunction(name) {
		b.bindCall(s, node)
		b.fail(RejectedAtCompiling, node.Name, "LATERAL VIEW needs a table function, such as explode")
	}
	b.requireArguments(node, 1, 1)
	list := b.bind(s, node.Args[0])
	switch isArray := list.typ.Kind == types.Array; {
	case name == "inline" && (!isArray || list.typ.Element().Kind != types.Struct):
		b.fail(RejectedAtCompiling, node.Args[0], "inline needs an array of structs, but this is %s", list.typ)
	case !isArray && (name != "explode" || list.typ.Kind != types.Map):
		b.check(RejectedAtCompiling, node.Args[0], diag.Errorf("%s needs an array, but this is %s", name, list.typ).
			WithHint("split(text, ',') makes an array of a string."))
	}
	return list
}

// flatten applies a table function to the input, and returns the columns that it adds.
func (b *binder) flatten(input *relation, node *syntax.Call, list value, outer bool, table string, aliases []syntax.Name) []column {
	flatten := &plan.Flatten{Input: input.node, List: list.Expr, Element: b.ids.New(list.Type.Element), Outer: outer}
	element := value{Expr: flatten.Element.Ref(), typ: types.FromVector(list.typ.Vector().Element)}
	added := []column{{table, "col", element}}
	switch input.node = flatten; {
	case node.Name.Text == "posexplode":
		flatten.Index = b.ids.New(vector.Of(vector.Int32))
		added = []column{{table, "pos", value{Expr: flatten.Index.Ref(), typ: types.Of(types.Int)}}, {table, "val", element}}
	case node.Name.Text == "inline" || list.typ.Kind == types.Map:
		added = b.spread(input, element, table)
	}
	if len(aliases) > 0 && len(aliases) != len(added) {
		b.fail(RejectedAtCompiling, aliases[0], "there are %d aliases, but %s gives %d", len(aliases), node.Name.Text, len(added))
	}
	for i, alias := range aliases {
		added[i].name = alias.Text
	}
	return added
}

// spread adds a column to the input for each field of a struct.
func (b *binder) spread(input *relation, record value, table string) (added []column) {
	project := &plan.Project{Input: input.node}
	for _, kept := range input.node.Columns() {
		project.Outputs = append(project.Outputs, plan.Keep(kept))
	}
	for i, member := range record.typ.Members {
		definition := b.ids.Define(field(record, i).Expr)
		project.Outputs = append(project.Outputs, definition)
		added = append(added, column{table, member.Name, value{Expr: definition.Column().Ref(), typ: member.Type}})
	}
	input.node = project
	return added
}
