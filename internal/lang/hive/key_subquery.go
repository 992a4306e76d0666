package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// bindOperands binds those of an operator. A subquery that a partition key is compared with, as in
// day = (SELECT max(day) ...), is run at once, so that its answer prunes partitions as a constant does.
func (b *binder) bindOperands(s *scope, node *syntax.Operator) []value {
	if !b.mayAsk || s.clause != "WHERE" || len(b.correlations) > 0 || !slices.Contains([]string{"=", "<", "<=", ">", ">="}, node.Symbol) {
		return b.bindAll(s, node.Args)
	}
	args := make([]value, 2)
	for i, arg := range node.Args {
		subquery, ok := node.Args[1-i].(*syntax.NestedQuery)
		if name := columnName(arg); ok && name != "" && !subquery.Exists && subquery.Operand == nil {
			if args[i] = b.bind(s, arg); !b.pruned {
				b.answers = append(b.answers, b.ask(name, args[i].typ, subquery.Query))
			}
			answer := b.answers[b.asked]
			if b.asked++; answer != nil {
				args[1-i], b.needsJob = *answer, true
			} else {
				args[1-i] = b.bind(s, subquery)
			}
			return args
		}
	}
	return b.bindAll(s, node.Args)
}

// columnName is "" for what is not a name, with or without its table's.
func columnName(node syntax.Expr) string {
	switch node := node.(type) {
	case *syntax.Column:
		return node.Text
	case *syntax.Member:
		return node.Name.Text
	}
	return ""
}

// ask returns the value of a subquery that a column is compared with, if that is named as a partition key.
// It gives nil for one that is correlated or that fails, which the statement's own job then meets.
func (b *binder) ask(name string, key types.Type, query *syntax.Query) *value {
	isKey := slices.ContainsFunc(b.partitioned, func(use *partitionedScan) bool {
		return slices.ContainsFunc(use.table.Keys, func(c serde.Column) bool { return c.Name == name })
	})
	// Values of these types survive a trip through text.
	if !isKey || !key.IsInteger() && key.Kind != types.String && key.Kind != types.Date {
		return nil
	}
	var given types.Type
	job, err := b.bindJob(b.command, func(inner *binder) *Job {
		inner.within, inner.commonTables = slices.Clone(b.within), map[*syntax.Query]*commonTable{}
		for named, known := range b.commonTables {
			inner.commonTables[named] = &commonTable{names: known.names, binding: known.binding}
		}
		inner.queryDepth = b.queryDepth
		result := inner.bindQuery(b.names, query)
		// A constant of another type is not always compared as a column of that type is.
		if given = result.columns[0].typ; len(result.columns) != 1 || !given.Equal(key) && (!given.IsInteger() || !key.IsInteger()) {
			inner.fail(RejectedAtCompiling, b.whole(), "the subquery does not give a %s", key)
		}
		only := result.columns[0].value
		result.node, result.columns = &plan.Limit{Input: result.node, Count: 2}, []column{{value: isNotNull(only)}, {value: only}}
		return inner.job(result, formats.Spec{Text: &format.Text{Delimiter: '\t'}}, func(v value) value { return inner.convert(v, types.Of(types.String)) })
	})
	var lines string
	if err == nil {
		lines, err = b.Ask(job.Plan)
	}
	if err != nil || strings.Count(lines, "\n") > 1 {
		return nil
	}
	answer := literalOf(given, nil)
	if known, written, _ := strings.Cut(strings.TrimSuffix(lines, "\n"), "\t"); strings.EqualFold(known, "true") {
		answer = b.convert(literal(types.String, written), given)
	}
	return &answer
}
