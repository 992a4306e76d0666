package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// sharesMapper reports whether a query is a LIMIT over a UNION ALL of plain projections of one table. One
// mapper then hands each row to every branch in turn, which decides the rows that the LIMIT keeps.
func sharesMapper(query *syntax.Query, union *syntax.Union) bool {
	if query.Limit == nil || len(query.OrderBy) > 0 || union.Operator != syntax.UnionOf || union.Distinct {
		return false
	}
	var tables []syntax.TableName
	for _, input := range union.Inputs {
		body, ok := input.Body.(*syntax.Select)
		if !ok || body.Where != nil || body.GroupBy != nil || body.Distinct || input.Limit != nil || len(input.OrderBy) > 0 {
			return false
		}
		from, ok := body.From.(*syntax.TableRef)
		if !ok {
			return false
		}
		tables = append(tables, syntax.TableName{Database: from.Name.Database, Table: from.Name.Table})
	}
	return len(slices.Compact(tables)) == 1
}

// interleave gives the first rows of each input, one of each in turn.
func (b *binder) interleave(inputs []relation, common []types.Type, rows int64) relation {
	for i := range inputs {
		inputs[i].node = &plan.Limit{Input: inputs[i].node, Count: rows}
		inputs[i].columns = append(slices.Clip(inputs[i].columns), column{value: b.rowNumbers(&inputs[i])})
	}
	result := b.concatenate(inputs, append(common, types.Of(types.BigInt)))
	result.node = &plan.Sort{Input: result.node, Keys: []plan.SortKey{{Expr: result.columns[len(common)].Expr}}}
	result.columns = result.columns[:len(common)]
	return result
}
