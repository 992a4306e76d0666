package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// skew follows ValidationUtility.validateSkewedInformation. Nil stays nil.
func (b *binder) skew(node *syntax.Skew, table *serde.Table) *catalog.Skew {
	if node == nil {
		return nil
	}
	skew := &catalog.Skew{Values: node.Values, Directories: node.Directories}
	for _, name := range node.Columns {
		if slices.Contains(skew.Columns, name.Text) {
			b.fail(RejectedAtCompiling, name, "the column %s is listed twice", name.Text)
		}
		skew.Columns = append(skew.Columns, b.existingColumn(table, name))
	}
	for _, values := range node.Values {
		if len(values) != len(skew.Columns) {
			b.fail(RejectedAtCompiling, node, "SKEWED BY has %d columns, but (%s) has %d values", len(skew.Columns), strings.Join(values, ", "), len(values))
		}
	}
	return skew
}

// skewFolder names the folder, inside its partition's, that STORED AS DIRECTORIES puts a row in. It reports whether there is one.
func skewFolder(table *serde.Table, row []column) (value, bool) {
	skew := table.Skew
	if skew == nil || !skew.Directories || table.Buckets != nil || table.Transactional() {
		return value{}, false
	}
	var cases []value
	for _, values := range skew.Values {
		var equal []*expr.Expr
		for i, name := range skew.Columns {
			place := slices.Index(columnNames(table.Data), name)
			if place < 0 || !row[place].typ.IsPrimitive() {
				return value{}, false
			}
			equal = append(equal, test(function.Equal, convert(row[place].value, types.Of(types.String)), literal(types.String, values[i])).Expr)
		}
		cases = append(cases, condition(expr.And(equal...)), literal(types.String, skew.Folder(values)))
	}
	return choice(append(cases, literal(types.String, skew.Folder(nil)))...), true
}
