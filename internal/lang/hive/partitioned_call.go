package hive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

func (b *binder) bindPartitionedCall(names with, node *syntax.PartitionedCall) relation {
	result, _ := b.partitionedCall(names, node)
	return result
}

// partitionedCall also returns the partition keys. A call without its own works on those of the call that it reads.
func (b *binder) partitionedCall(names with, node *syntax.PartitionedCall) (input relation, partition []*expr.Expr) {
	known := []string{"matchpath", "noop", "noopstreaming", "noopwithmap", "noopwithmapstreaming"}
	if !slices.Contains(known, node.Name.Text) {
		b.check(UnknownFunction, node.Name, diag.Errorf("there is no partitioned table function %s", node.Name.Text).WithHint("%s", Suggest(node.Name.Text, "functions", known)))
	}
	b.skipsPlanner = true
	inner, chained := node.Input.(*syntax.PartitionedCall)
	if chained {
		input, partition = b.partitionedCall(names, inner)
	} else {
		input = b.bindFrom(names, node.Input)
	}
	s := &scope{clause: node.Name.Text, columns: input.columns}
	if !chained || node.PartitionBy != nil || node.OrderBy != nil {
		keys := b.bindArrangement(s, node.Partitioning)
		partition, _ = b.sortForWindow(&input, &keys, func(e *expr.Expr) *expr.Expr { return e })
	}
	if node.Name.Text == "matchpath" {
		b.matchPath(&input, s, node, partition)
	}
	if node.Alias.Text != "" {
		input = aliased(input, node.Alias.Text)
	}
	return input, partition
}

// matchPath takes a pattern, the name and the condition of each of its symbols, and a select list, which may read the array tpath.
func (b *binder) matchPath(input *relation, s *scope, node *syntax.PartitionedCall, partition []*expr.Expr) {
	if len(node.Args) < 4 || len(node.Args)%2 == 1 {
		b.fail(WrongArgumentCount, node, "matchpath takes a pattern, a name and a condition for each symbol, and a select list")
	}
	textAt := func(i int) string {
		written, ok := b.constant(b.bind(s, node.Args[i])).(string)
		if !ok {
			b.fail(WrongArgumentType, node.Args[i], "this must be a constant string")
		}
		return written
	}
	symbols := map[string]value{}
	for i := 1; i < len(node.Args)-1; i += 2 {
		symbols[strings.ToLower(textAt(i))] = b.bindCondition(s, node.Args[i+1])
	}
	columns := b.expandStar(input.columns, &syntax.Star{Span: node.Span})
	fields := make([]value, len(columns))
	for i, c := range columns {
		fields[i] = c.value
	}
	args, repeats := []value{makeStruct(fields, func(i int) string { return columns[i].name }), {}}, ""
	for step := range strings.SplitSeq(strings.ToLower(textAt(0)), ".") {
		if last := len(step) - 1; strings.HasSuffix(step, "+") || strings.HasSuffix(step, "*") {
			step, repeats = step[:last], repeats+step[last:]
		} else {
			repeats += "1"
		}
		holds, ok := symbols[step]
		if !ok {
			b.fail(WrongArguments, node.Args[0], "the pattern uses the symbol '%s', which no argument names", step)
		}
		args = append(args, holds)
	}
	args[1] = literal(types.String, repeats)
	path := value{typ: types.ArrayOf(args[0].typ)}
	matched := plan.AggregateCall{Column: b.ids.New(path.typ.Vector()), Function: hivefn.MatchPath, Args: exprs(args)}
	path.Expr = matched.Column.Ref()
	input.node = &plan.Window{Input: input.node, Partition: partition, Calls: []plan.WindowCall{{AggregateCall: matched}}}
	input.filter(isNotNull(path))
	last := len(node.Args) - 1
	input.columns = b.pathResults(node.Args[last], textAt(last), append(columns, column{name: "tpath", value: path}))
	// The partition keys stay, for a function that reads this one.
	projected := b.project(*input)
	for _, id := range expr.Columns(partition...) {
		key := partition[slices.IndexFunc(partition, func(e *expr.Expr) bool { return e.Column == id })]
		project := projected.node.(*plan.Project)
		project.Outputs = append(project.Outputs, plan.Definition{ID: id, Expr: key})
	}
	*input = projected
}

func (b *binder) pathResults(at syntax.Node, written string, columns []column) []column {
	command, nodes, err := syntax.ParseSelectList("the select list of matchpath", written)
	b.check(RejectedAtCompiling, at, err)
	defer func(outer *syntax.Command) { b.command = outer }(b.command)
	b.command = command
	items := b.bindItems(&scope{clause: "matchpath", columns: columns}, nodes)
	for i := range items {
		if items[i].table = ""; items[i].name == "_c"+strconv.Itoa(i) {
			items[i].name = "matchpath_col_" + strconv.Itoa(i)
		}
	}
	return items
}
