package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/vector"
)

// Under a text key, the rows of the default partition hold its name, and so does the metastore. But a condition that
// the metastore cannot answer goes to PartitionPruner, which takes the name for null. Rows must then pass both ways.

// comparesKeys reports whether a condition on partition keys is one that the metastore's Filter.g reads.
func comparesKeys(e *expr.Expr) bool {
	switch {
	case e.Op == expr.OpAnd, e.Op == expr.OpOr:
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !comparesKeys(arg) })
	case e.IsCall(function.Not):
		// The planner turns a comparison round, but not IN or BETWEEN.
		return isPlainComparison(e.Args[0])
	default:
		return e.Op == expr.OpLiteral || isPlainComparison(e) || e.IsCall(function.InSet) && isPlainOperand(e.Args[0])
	}
}

func isPlainComparison(e *expr.Expr) bool {
	comparisons := []string{function.Equal, function.NotEqual, function.Less, function.LessEqual, function.Greater, function.GreaterEqual}
	return slices.ContainsFunc(comparisons, e.IsCall) && isPlainOperand(e.Args[0]) && isPlainOperand(e.Args[1])
}

func isPlainOperand(e *expr.Expr) bool {
	return e.Op == expr.OpColumn || e.Op == expr.OpLiteral || e.IsCall(function.Convert) && isPlainOperand(e.Args[0])
}

// passingAsNull keeps those of the wanted rows of keys that also meet a condition with null for the default partition's name.
func (b *binder) passingAsNull(condition *expr.Expr, ids []expr.ColumnID, keys *vector.Batch, wanted vector.Selection) vector.Selection {
	name, nulled := b.Settings.Property(DefaultPartitionName), &vector.Batch{Columns: slices.Clone(keys.Columns), Rows: keys.Rows}
	for i, key := range keys.Columns {
		for _, row := range wanted {
			if key.Value(int(row)) != name {
				continue
			}
			if nulled.Columns[i] == key {
				nulled.Columns[i] = vector.New(key.Type, 0)
				nulled.Columns[i].Append(key)
			}
			nulled.Columns[i].SetNull(int(row))
		}
	}
	if slices.Equal(nulled.Columns, keys.Columns) {
		return wanted
	}
	if b.has(release.NamedDefault) {
		condition = nameAsNull(condition, name)
	}
	passes, err := b.evaluate(condition, ids, nulled)
	if err != nil {
		return wanted
	}
	return slices.DeleteFunc(wanted, func(row int32) bool { return passes.Value(int(row)) != true })
}

// nameAsNull makes tests for null of the comparisons with a name, as ExprNodeDescUtils.replaceEqualDefaultPartition does.
func nameAsNull(e *expr.Expr, name string) *expr.Expr {
	if e.IsCall(function.Equal) || e.IsCall(function.NotEqual) {
		if i := slices.IndexFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op == expr.OpLiteral && arg.Value.Value(0) == name }); i >= 0 {
			isNull := expr.Call(function.IsNull, e.Type, e.Args[1-i])
			if e.IsCall(function.Equal) {
				return isNull
			}
			return expr.Call(function.Not, e.Type, isNull)
		}
	}
	changed := *e
	changed.Args = make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		changed.Args[i] = nameAsNull(arg, name)
	}
	return &changed
}
