package hive

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// Hive's codes for faults in grouping sets.
const (
	emptyGroupingSets   Code = 10211
	setNotInGroupBy     Code = 10213
	testNotInGroupBy    Code = 10409
	tooManyGroupingKeys Code = 10411
)

const (
	groupingID = "grouping__id"
	// maxSetKeys is the number of bits in GROUPING__ID.
	maxSetKeys = 64
	// maxCubeKeys bounds the copies that are made of each row.
	maxCubeKeys = 16
)

// groupingSet has a bit for each key that it leaves out. The last key has the lowest.
type groupingSet uint64

func (s groupingSet) omits(key, keys int) bool { return s>>(keys-1-key)&1 == 1 }

// setTest is a call of grouping, or with no args GROUPING__ID. It is settled once the keys are bound.
type setTest struct {
	node   *syntax.Call
	args   []value
	column expr.Column
}

func (b *binder) bindSetTest(s *scope, node *syntax.Call) value {
	isID := func(c column) bool { return c.name == groupingID }
	if node.Name.Text == groupingID && (s.grouping == nil || !s.grouping.hasSets) && slices.ContainsFunc(s.columns, isID) {
		return b.lookUp(s, syntax.Name{}, node.Name, node)
	}
	if s.grouping == nil {
		b.fail(RejectedAtCompiling, node, "%s cannot stand in %s", node.Name.Text, s.clause)
	}
	result := types.Of(types.Int)
	if node.Name.Text == "grouping" {
		if b.requireArguments(node, 1, maxSetKeys); len(node.Args) == 1 {
			result = types.Of(types.TinyInt)
		}
	}
	if b.has(release.WideGroupingID) {
		result = types.Of(types.BigInt)
	}
	test := setTest{node, b.bindAll(s, node.Args), b.ids.New(result.Vector())}
	for _, other := range s.grouping.tests {
		if slices.EqualFunc(exprs(other.args), exprs(test.args), (*expr.Expr).Equal) {
			return value{Expr: other.column.Ref(), typ: result}
		}
	}
	s.grouping.tests = append(s.grouping.tests, test)
	return value{Expr: test.column.Ref(), typ: result}
}

func (g *grouping) keyIndex(e *expr.Expr) int {
	return slices.IndexFunc(g.keys, func(key value) bool { return key.Equal(e) })
}

// bindSets follows the binding of the keys. bind gives the value of a set's members.
func (b *binder) bindSets(g *grouping, node *syntax.GroupingSets, bind func([]syntax.Expr) []value) {
	if node == nil {
		return
	}
	if node.Kind == syntax.ListedSets {
		all := g.keys
		g.keys = nil
		for _, key := range all {
			if g.keyIndex(key.Expr) < 0 {
				g.keys = append(g.keys, key)
			}
		}
	}
	count := len(g.keys)
	if count > maxSetKeys {
		b.fail(tooManyGroupingKeys, node, "grouping sets take at most %d keys", maxSetKeys)
	}
	none := groupingSet(1)<<count - 1
	switch node.Kind {
	case syntax.Rollup:
		for omitted := range count + 1 {
			g.sets = append(g.sets, 1<<omitted-1)
		}
	case syntax.Cube:
		if count > maxCubeKeys {
			b.refuse(node, "cubes of more than %d keys", maxCubeKeys)
		}
		for set := range none + 1 {
			g.sets = append(g.sets, set)
		}
	case syntax.ListedSets:
		for _, members := range node.Sets {
			set := none
			for i, member := range bind(members) {
				key := g.keyIndex(member.Expr)
				if key < 0 {
					b.check(setNotInGroupBy, members[i], diag.Errorf("a grouping set can use only the keys before GROUPING SETS").WithHint("Add this to GROUP BY."))
				}
				set &^= 1 << (count - 1 - key)
			}
			g.sets = append(g.sets, set)
		}
		if slices.Min(g.sets) == none {
			b.fail(emptyGroupingSets, node, "GROUPING SETS needs a set that is not empty")
		}
	}
	slices.SortFunc(g.sets, func(x, y groupingSet) int { return cmp.Compare(int64(x), int64(y)) })
	g.sets = slices.Compact(g.sets)
}

// bySet looks up a constant for each set.
func (g *grouping) bySet(place *expr.Expr, t *vector.Type, of func(groupingSet) any) *expr.Expr {
	values := make([]any, len(g.sets))
	for i, set := range g.sets {
		values[i] = of(set)
	}
	return expr.Call(function.Element, t, expr.Literal(vector.ListOf(t), values), place)
}

// repeatForSets gives each input row once for each set. It returns the keys to group by:
// the written ones, null where the set leaves them out, and then the set's place.
func (b *binder) repeatForSets(input *relation, g *grouping) []value {
	keys := b.foldBeforeSets(input, g)
	once := &plan.Project{Input: input.node}
	compute := func(e *expr.Expr) *expr.Expr { return b.defineOnce(once, e) }
	for i := range keys {
		keys[i].Expr = compute(keys[i].Expr)
	}
	total := slices.Index(g.sets, 1<<len(keys)-1)
	padded := total >= 0 && b.has(release.TotalOfNoRows)
	for i := range g.calls {
		call := &g.calls[i]
		if call.Args = slices.Clone(call.Args); len(call.Args) == 0 && padded {
			call.Args = append(call.Args, literal(types.Boolean, true).Expr)
		}
		for i, arg := range call.Args {
			if i == 0 || arg.Op != expr.OpLiteral {
				call.Args[i] = compute(arg)
			}
		}
		if call.Filter != nil {
			call.Filter = compute(call.Filter)
		}
	}
	places := make([]any, len(g.sets))
	for i := range places {
		places[i] = int32(i)
	}
	place := b.ids.New(vector.Of(vector.Int32))
	input.node = &plan.Flatten{Input: once, List: expr.Literal(vector.ListOf(place.Type), places), Element: place}
	for i, key := range keys {
		if slices.ContainsFunc(g.sets, func(set groupingSet) bool { return set.omits(i, len(keys)) }) {
			kept := g.bySet(place.Ref(), vector.Of(vector.Bool), func(set groupingSet) any { return !set.omits(i, len(keys)) })
			keys[i] = choice(condition(kept), key, literalOf(key.typ, nil))
		}
	}
	keys = append(keys, value{Expr: place.Ref(), typ: types.Of(types.Int)})
	if padded {
		renames := b.addRowOfNulls(input, place, int32(total))
		for i := range keys {
			keys[i].Expr = keys[i].Substitute(renames)
		}
		for i, call := range g.calls {
			for i, arg := range call.Args {
				call.Args[i] = arg.Substitute(renames)
			}
			if call.Filter != nil {
				g.calls[i].Filter = call.Filter.Substitute(renames)
			}
		}
	}
	return keys
}

// addRowOfNulls makes the group of the empty set exist. Aggregates skip the row.
// It returns the columns that replace the input's.
func (b *binder) addRowOfNulls(input *relation, place expr.Column, total int32) map[expr.ColumnID]*expr.Expr {
	row, union, renames := &plan.Values{Rows: 1}, new(plan.Union), map[expr.ColumnID]*expr.Expr{}
	for _, column := range input.node.Columns() {
		var boxed any
		if column.ID == place.ID {
			boxed = total
		}
		output := b.ids.New(column.Type)
		row.Outputs, row.Vectors = append(row.Outputs, b.ids.New(column.Type)), append(row.Vectors, vector.FromValues(column.Type, boxed))
		union.Outputs, renames[column.ID] = append(union.Outputs, output), output.Ref()
	}
	union.Inputs, union.Sources = []plan.Node{input.node, row}, [][]expr.ColumnID{plan.ColumnIDs(input.node), plan.ColumnIDs(row)}
	input.node = union
	return renames
}

// settleTests defines each grouping call by the column that holds a group's set.
func (b *binder) settleTests(g *grouping) {
	count := len(g.keys)
	for _, test := range g.tests {
		var asked []int
		for i, arg := range test.args {
			if asked = append(asked, g.keyIndex(arg.Expr)); asked[i] < 0 {
				b.fail(testNotInGroupBy, test.node.Args[i], "grouping takes only keys of GROUP BY")
			}
		}
		bits := expr.Literal(vector.Of(vector.Int64), int64(0))
		if g.sets != nil {
			bits = g.bySet(g.outputs[count], bits.Type, func(set groupingSet) any {
				if asked == nil {
					return int64(set)
				}
				var picked int64
				for _, key := range asked {
					if picked <<= 1; set.omits(key, count) {
						picked++
					}
				}
				return picked
			})
		} else if asked == nil {
			b.fail(NotInGroupBy, test.node, "GROUPING__ID needs ROLLUP, CUBE or GROUPING SETS")
		}
		g.pass(test.column.ID, convert(value{Expr: bits, typ: types.Of(types.BigInt)}, types.FromVector(test.column.Type)).Expr)
	}
}
