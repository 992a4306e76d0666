package hive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// isDefault reports whether an expression is the keyword DEFAULT.
func (b *binder) isDefault(node syntax.Expr) bool {
	c, ok := node.(*syntax.Column)
	return ok && c.Text == "default" && !strings.HasPrefix(b.command.Text[c.Start:], "`")
}

// isPlain reports whether Hive 2 takes an expression in VALUES.
func isPlain(node syntax.Expr) bool {
	minus, negated := node.(*syntax.Operator)
	if negated = negated && minus.Symbol == "-" && len(minus.Args) == 1; negated {
		node = minus.Args[0]
	}
	item, ok := node.(*syntax.Literal)
	if ok && item.Kind == syntax.NumberLiteral {
		return item.Text[len(item.Text)-1] <= '9'
	}
	return ok && !negated && item.Kind <= syntax.StringLiteral
}

// plainText follows SemanticAnalyzer.unparseExprForValuesClause: a number stays
// as it was written, and FALSE is the empty string, which casts to false.
func plainText(node syntax.Expr) any {
	if minus, ok := node.(*syntax.Operator); ok {
		return "-" + minus.Args[0].(*syntax.Literal).Text
	}
	switch item := node.(*syntax.Literal); {
	case item.Kind == syntax.BooleanLiteral:
		return map[string]string{"true": "TRUE", "false": ""}[item.Text]
	case item.Kind == syntax.NullLiteral || item.Text == serde.DefaultNull:
		return nil
	default:
		return item.Text
	}
}

// insertValues binds the rows of INSERT ... VALUES, whose columns go to the given ones.
// Hive 2 passes them through a text file. What it would reject is read as Hive 3 reads it.
func (b *binder) insertValues(node *syntax.Values, table *serde.Table, targets []serde.Column) relation {
	asText := !b.has(release.TypedValues)
	for _, row := range node.Rows {
		if len(row.Exprs) != len(targets) {
			b.fail(TargetMismatch, row, "this row has %d values, but the first has %d", len(row.Exprs), len(targets))
		}
		asText = asText && !slices.ContainsFunc(row.Exprs, func(e syntax.Expr) bool { return !isPlain(e) })
	}
	values := &plan.Values{Rows: len(node.Rows)}
	result, converted := relation{node: values}, !b.has(release.TypedValues)
	for i, target := range targets {
		isKey, t := slices.Contains(columnNames(table.Keys), target.Name), target.Type
		if asText || isKey {
			t = types.Of(types.String)
		}
		output, cells := b.ids.New(t.Vector()), vector.New(t.Vector(), 0)
		if asText {
			for _, row := range node.Rows {
				cells.AppendValue(plainText(row.Exprs[i]))
			}
		} else {
			for r, cell := range b.valuesOf(node.Rows, i, table, target) {
				if converted = converted || !isKey && !cell.typ.Equal(t); isKey && cell.typ.IsPrimitive() {
					cell = b.keyText(cell)
				}
				b.appendConstant(node.Rows[r].Exprs[i], cells, b.assigned(node.Rows[r].Exprs[i], cell, serde.Column{Name: target.Name, Type: t}))
			}
		}
		values.Outputs, values.Vectors = append(values.Outputs, output), append(values.Vectors, cells)
		result.columns = append(result.columns, column{name: "_col" + strconv.Itoa(i), value: value{Expr: output.Ref(), typ: t}})
	}
	for i := 0; !converted && i < len(targets); i++ {
		// These are the names that inline gives.
		result.columns[i].name = "col" + strconv.Itoa(i+1)
	}
	return result
}

// valuesOf binds one column of VALUES. Hive makes an array of the rows, which gives each column a common type.
func (b *binder) valuesOf(rows []syntax.Row, place int, table *serde.Table, target serde.Column) []value {
	cells, common, agree := make([]value, len(rows)), types.Of(types.Void), true
	for i, row := range rows {
		if node := row.Exprs[place]; b.isDefault(node) {
			cells[i] = b.defaultOf(table.Table, target.Name)
		} else {
			cells[i] = b.bind(&scope{clause: "VALUES"}, node)
		}
		if agree {
			common, agree = types.Common(common, cells[i].typ)
		}
	}
	for i := 0; agree && i < len(cells); i++ {
		cells[i] = b.convert(cells[i], common)
	}
	return cells
}

func (b *binder) appendConstant(at syntax.Node, to *vector.Vector, v value) {
	cell, err := b.evaluate(v.Expr, nil, &vector.Batch{Rows: 1})
	b.check(JobFailed, at, err)
	to.Append(cell)
}

// assigned converts a value to the type of the column that it is stored in.
func (b *binder) assigned(at syntax.Node, v value, target serde.Column) value {
	fitted, ok := b.tryCast(v, target.Type)
	if !ok {
		b.fail(TargetMismatch, at, "the column %s is %s, but the query gives %s", target.Name, target.Type, v.typ)
	}
	return fitted
}

// withoutDefaults replaces each DEFAULT in a query's select list by NULL, and returns their places.
func (b *binder) withoutDefaults(query *syntax.Query) (_ *syntax.Query, places []int) {
	body, ok := query.Body.(*syntax.Select)
	if !ok {
		return query, nil
	}
	copied, changed := *query, *body
	copied.Body, changed.Items = &changed, slices.Clone(body.Items)
	for i, item := range body.Items {
		if _, star := item.Expr.(*syntax.Star); star {
			break
		}
		if b.isDefault(item.Expr) {
			changed.Items[i].Expr, places = &syntax.Literal{Span: item.Expr.Place(), Kind: syntax.NullLiteral}, append(places, i)
		}
	}
	return &copied, places
}
