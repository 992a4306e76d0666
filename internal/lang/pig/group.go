package pig

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// maxParallel bounds the part files of one output.
const maxParallel = 10_000

// shuffle orders and deals rows as Pig's reducers get them: by serialized key,
// null last, then by any further keys. Hadoop's sort reverses the ties of a small input.
func (b *binder) shuffle(at syntax.Node, input plan.Node, key value, clauses syntax.Shuffle, further ...plan.SortKey) plan.Node {
	sorted := key.expr
	switch key.kind {
	case boolean:
	case integer:
		// Adding the lowest value orders integers as their bytes do.
		sorted = transform(function.Add, sorted, constant(int32(math.MinInt32)).expr)
	case long:
		sorted = transform(function.Add, sorted, constant(int64(math.MinInt64)).expr)
	default:
		sorted = call(pigfn.ShuffleKey, vector.Bytes, sorted)
	}
	keys := append([]plan.SortKey{{Expr: sorted, KeyOrder: vector.KeyOrder{NullsLast: true}}}, further...)
	return b.deal(at, input, key, keys, clauses)
}

// deal is shuffle in a given order.
func (b *binder) deal(at syntax.Node, input plan.Node, key value, keys []plan.SortKey, clauses syntax.Shuffle) plan.Node {
	sort := &plan.Sort{Input: input, Keys: keys, ReverseTies: true, Incidental: true}
	parallel := cmp.Or(clauses.Parallel, b.properties.DefaultParallel)
	if parallel > maxParallel {
		b.fail(at, diag.Errorf("a job may have at most %d reducers", maxParallel))
	}
	if parallel <= 1 {
		return sort
	}
	hash := call(pigfn.Hash, vector.Int32, key.expr)
	if clauses.Partitioner.Text != "" {
		hash = b.javaPartition(clauses.Partitioner, key, parallel)
	}
	return &plan.Exchange{Input: sort, Hash: hash, Count: parallel, Keys: keys}
}

// keys binds the keys of every input, cast to the same types.
func (b *binder) keys(at syntax.Node, inputs []*relation, declared []syntax.Keyed) [][]value {
	keys := make([][]value, len(inputs))
	for i, input := range inputs {
		switch keys[i] = b.expand(input.scope(), declared[i].Keys...); {
		case len(keys[i]) == 0:
			keys[i] = []value{constant("all")}
		case isOpen(keys[i]):
			keys[i] = []value{b.pack(at, keys[i])}
		case len(keys[i]) == 1 && keys[i][0].kind >= bag:
			b.fail(declared[i].Keys[0], diag.Errorf("a %s cannot be a key", keys[i][0].kind))
		}
		if len(keys[i]) != len(keys[0]) {
			b.fail(declared[i].Input, diag.Errorf("every input needs the same number of keys: the first has %d, and this has %d", len(keys[0]), len(keys[i])))
		}
	}
	return b.unifyColumns(at, "keys", keys)
}

// wholeKey is the one key, or a tuple of several.
func (b *binder) wholeKey(at syntax.Node, keys []value) value {
	if len(keys) == 1 {
		return keys[0]
	}
	return b.pack(at, keys)
}

// hasNull is true for a key that matches none from another input.
func hasNull(keys []value) *expr.Expr {
	var tests []*expr.Expr
	for _, key := range keys {
		tests = append(tests, isNull(key.expr))
		if len(keys) == 1 && key.kind == tuple && !key.open {
			tests = append(tests, moreslices.Map(exprsOf(key.members()), isNull)...)
		}
	}
	return expr.Or(tests...)
}

// strategy checks a USING clause, and returns it in lower case.
func (b *binder) strategy(using syntax.Word, valid ...string) string {
	name := strings.ToLower(using.Text)
	if name != "" && !slices.Contains(valid, name) {
		b.fail(using, suggest(diag.Errorf("there is no strategy called '%s'", using.Text), name, "strategies", valid))
	}
	return name
}

func (b *binder) group(group *syntax.Group) *relation {
	inputs := moreslices.Map(group.Inputs, func(keyed syntax.Keyed) *relation { return b.input(keyed.Input) })
	return b.gather(group, inputs, b.keys(group, inputs, group.Inputs))
}

// gather groups inputs by keys that are already bound.
func (b *binder) gather(group *syntax.Group, inputs []*relation, allKeys [][]value) *relation {
	strategy := b.strategy(group.Using, "regular", "collected", "merge")
	aggregate := &plan.Aggregate{Input: inputs[0].node}
	aggregate.Position = b.script.Position(group)
	keys, rows := allKeys[0], [][]value{inputs[0].row}
	var side value
	var further []plan.SortKey
	if len(inputs) > 1 {
		aggregate.Input, side, keys, rows = b.interleave(inputs, allKeys)
		// Null keys gather within each input, but not across inputs.
		apart := b.define(&aggregate.Keys, side.with(expr.Case(hasNull(keys), side.expr, constant(int32(0)).expr)))
		further = []plan.SortKey{{Expr: apart[0].expr}}
	}
	clauses, all := group.Shuffle, len(inputs) == 1 && group.Inputs[0].Keys == nil
	if all {
		clauses.Parallel = 1
	} else {
		keys = b.define(&aggregate.Keys, keys...)
	}

	key := b.wholeKey(group, keys).named("group")
	row := []value{key}
	var node plan.Node = aggregate
	for i, input := range inputs {
		element := b.pack(group, rows[i])
		collect := plan.AggregateCall{Column: b.ids.New(vector.ListOf(element.expr.Type)), Function: function.Collect, Args: []*expr.Expr{element.expr}}
		if len(inputs) > 1 {
			collect.Filter = call(function.Equal, vector.Bool, side.expr, constant(int32(i)).expr)
		}
		aggregate.Calls = append(aggregate.Calls, collect)
		collected := value{field: field{input.name, bagOf(element.dataType)}, expr: collect.Column.Ref()}
		// An aggregate without keys always has a row, and GROUP ALL has none for an empty input.
		if all || group.Inputs[i].Required {
			node = &plan.Filter{Input: node, Condition: not(b.aggregate(group, "IsEmpty", collected).expr)}
		}
		row = append(row, collected.with(transform(function.Reverse, collected.expr)))
	}
	grouped := &relation{node: b.shuffle(group, node, key, clauses, further...), reduced: true}
	if strategy == "collected" || strategy == "merge" {
		// These run in map tasks over sorted files, whose order they keep.
		ascending := moreslices.Map(keys, func(key value) plan.SortKey { return plan.SortKey{Expr: key.expr} })
		grouped = &relation{node: &plan.Sort{Input: node, Keys: append(ascending, further...), Incidental: true}}
		for i := range inputs {
			row[i+1].expr = aggregate.Calls[i].Column.Ref()
		}
	}
	output := b.project(group, grouped, row)
	if grouped.reduced && !all {
		output.groupClauses = &clauses
	}
	for _, collected := range output.row[1:] {
		b.groupBags[collected.expr.Column] = true
	}
	return output
}

// followSecondarySort reorders groups whose FOREACH has these terms. If one
// sorts a whole bag, Pig has the shuffle do that (SecondaryKeyOptimizerUtil),
// which then compares the groups' keys by value.
func (b *binder) followSecondarySort(at syntax.Node, groups *relation, terms []value) {
	var isGroupBag func(e *expr.Expr) bool
	isGroupBag = func(e *expr.Expr) bool {
		if e.Op == expr.OpWhere || e.IsCall(function.Head) {
			return isGroupBag(e.Args[0])
		}
		return e.Op == expr.OpColumn && b.groupBags[e.Column]
	}
	// A combiner takes over a DISTINCT that is only aggregated.
	sorts, combined := 0, 0
	for _, term := range terms {
		term.expr.Contains(func(e *expr.Expr) bool {
			switch {
			case e.IsCall(function.SortList) && e.Args[1].Value.Value(0) == noLimit && isGroupBag(e.Args[0].Args[0]),
				e.IsCall(function.DistinctList) && isGroupBag(e.Args[0]):
				sorts++
			case e.Op == expr.OpReduce && e.Args[0].IsCall(function.DistinctList) && isGroupBag(e.Args[0].Args[0]):
				combined++
			}
			return false
		})
	}
	if key := groups.row[0]; groups.groupClauses != nil && sorts > combined {
		groups.node = b.deal(at, groups.node, key, []plan.SortKey{{Expr: key.expr}}, *groups.groupClauses)
	}
}

// interleave unites the inputs of a COGROUP. Each row has its input's number as
// side, its keys, and the fields of every input, which are null but for its own.
func (b *binder) interleave(inputs []*relation, allKeys [][]value) (union plan.Node, side value, keys []value, rows [][]value) {
	wide := make([][]value, len(inputs))
	for i := range inputs {
		wide[i] = append([]value{constant(int32(i))}, allKeys[i]...)
		for k, other := range inputs {
			for _, v := range other.row {
				if k != i {
					v.expr = expr.Literal(v.expr.Type, nil)
				}
				wide[i] = append(wide[i], v)
			}
		}
	}
	union, row := b.concatenate(moreslices.Map(inputs, func(input *relation) plan.Node { return input.node }), wide)
	side, keys, row = row[0], row[1:1+len(allKeys[0])], row[1+len(allKeys[0]):]
	for _, input := range inputs {
		rows, row = append(rows, row[:len(input.row)]), row[len(input.row):]
	}
	return union, side, keys, rows
}

func (b *binder) distinct(distinct *syntax.Distinct) *relation {
	input := b.relation(distinct.Input)
	aggregate := &plan.Aggregate{Input: input.node}
	row := b.define(&aggregate.Keys, input.row...)
	return &relation{node: b.shuffle(distinct, aggregate, b.pack(distinct, row), distinct.Shuffle), row: row, reduced: true}
}
