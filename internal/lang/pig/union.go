package pig

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
)

func (b *binder) union(union *syntax.Union) *relation {
	inputs := moreslices.Map(union.Inputs, b.relation)
	rows := moreslices.Map(inputs, func(input *relation) []value { return input.row })
	if union.OnSchema {
		rows = b.alignByName(union, rows)
	}
	if slices.ContainsFunc(rows, func(row []value) bool { return isOpen(row) || len(row) != len(rows[0]) }) {
		tagged := slices.ContainsFunc(rows, isTyped)
		rows = moreslices.Map(rows, func(row []value) []value { return b.packOpen(union, row, tagged).members() })
	}
	rows = b.unifyColumns(union, "the fields that UNION lines up", rows)
	node, row := b.concatenate(moreslices.Map(inputs, func(input *relation) plan.Node { return input.node }), rows)
	for i := range row {
		for _, other := range rows[1:] {
			row[i].name = mergeNames(row[i].name, other[i].name)
		}
	}
	return b.project(union, &relation{node: node}, row)
}

// alignByName gives every row all the names, as LogicalSchema.mergeSchemasByAlias does. What a row lacks is null.
func (b *binder) alignByName(union *syntax.Union, rows [][]value) [][]value {
	var names []string
	aligned := make([][]value, len(rows))
	for k, row := range rows {
		if isOpen(row) || slices.ContainsFunc(row, func(v value) bool { return v.name == "" }) {
			b.fail(union.Inputs[k], diag.Errorf("UNION ONSCHEMA needs a name for every field of this input").WithHint("Name them with AS."))
		}
		known := len(names)
		aligned[k] = slices.Repeat([]value{constant(nil)}, known)
		for _, v := range row {
			place := slices.Index(names[:known], v.name)
			if place < 0 {
				place = slices.IndexFunc(names[:known], func(name string) bool {
					return isQualified(v.name, name) && !slices.ContainsFunc(row, func(other value) bool { return other.name == name }) ||
						isQualified(name, v.name)
				})
			}
			switch {
			case place < 0:
				names, aligned[k] = append(names, v.name), append(aligned[k], v)
			case aligned[k][place].name != "", names[place] != v.name && countQualified(names[:known], v.name) > 1:
				b.fail(union.Inputs[k], diag.Errorf("UNION ONSCHEMA finds more than one match for %s", v.name).WithHint("Rename the fields with AS."))
			default:
				names[place], aligned[k][place] = mergeNames(names[place], v.name), v
			}
		}
	}
	for k := range aligned {
		aligned[k] = append(aligned[k], slices.Repeat([]value{constant(nil)}, len(names)-len(aligned[k]))...)
		for i, name := range names {
			aligned[k][i].name = name
		}
	}
	return aligned
}

func countQualified(names []string, name string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(full string) bool { return !isQualified(full, name) }))
}

// unifyColumns gives each column of some equally long rows one type.
func (b *binder) unifyColumns(at syntax.Node, what string, rows [][]value) [][]value {
	rows = moreslices.Map(rows, slices.Clone)
	for i := range rows[0] {
		for k, v := range b.unify(at, what, moreslices.Map(rows, func(row []value) value { return row[i] })...) {
			rows[k][i] = v
		}
	}
	return rows
}

// concatenate computes rows[k] from inputs[k], and returns their union and its row.
func (b *binder) concatenate(inputs []plan.Node, rows [][]value) (*plan.Union, []value) {
	union := new(plan.Union)
	for k, input := range inputs {
		project := &plan.Project{Input: input}
		union.Inputs = append(union.Inputs, project)
		union.Sources = append(union.Sources, moreslices.Map(b.define(&project.Outputs, rows[k]...), func(v value) expr.ColumnID { return v.expr.Column }))
	}
	return union, moreslices.Map(rows[0], func(v value) value {
		column := b.ids.New(v.expr.Type)
		union.Outputs = append(union.Outputs, column)
		return v.with(column.Ref())
	})
}

// mergeNames prefers the first name, unless it is the second with a qualifier.
func mergeNames(first, second string) string {
	if first == "" || second != "" && isQualified(first, second) {
		return second
	}
	return first
}
