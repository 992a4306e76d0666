package plan

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
)

// orderJoins returns n with each run of inner joins in the order that keeps their results small.
// A run over small inputs stays as it is written, unless it makes a cross product that it need not.
func (o *optimizer) orderJoins(n Node, sizes estimates) Node {
	if _, isRoot := n.(*Shared); isRoot {
		return n
	}
	defer delete(sizes, n)
	join, isJoin := n.(*Join)
	if isJoin && sizes.of(join).whole > SmallInput {
		if lowered := o.lowerSemiJoin(join); lowered != nil {
			return o.orderJoins(lowered, estimates{})
		}
	}
	if !isJoin || !o.reorderable(n) {
		for _, input := range n.inputs() {
			*input = o.orderJoins(*input, sizes)
		}
		return n
	}
	graph := &joinGraph{sizes: sizes, shuffled: join.Shuffled}
	o.gather(graph, &n)
	graph.connect()
	large := sizes.of(n).whole > SmallInput
	ordered, crosses := graph.build()
	if len(graph.inputs) > 2 && large || crosses < graph.crosses {
		return ordered
	}
	if large {
		join.Size = ordered.(*Join).Size
	}
	return n
}

func (o *optimizer) reorderable(n Node) bool {
	join, ok := n.(*Join)
	return ok && join.Movable && join.Kind == Inner && !slices.ContainsFunc(Expressions(join), func(e *expr.Expr) bool { return !o.movable(e) })
}

// lowerSemiJoin moves a semi join on keys alone to the side of an inner join that has those keys, or returns nil.
func (o *optimizer) lowerSemiJoin(semi *Join) Node {
	if semi.Kind != Semi || semi.Condition != nil || !o.reorderable(semi.Left) {
		return nil
	}
	inner := semi.Left
	for _, side := range inner.inputs() {
		ids := ColumnIDs(*side)
		if !slices.ContainsFunc(semi.Keys, func(key JoinKey) bool { return !readsOnly(key.Left, ids) || !o.movable(key.Left) }) {
			semi.Left, *side = *side, semi
			if lowered := o.lowerSemiJoin(semi); lowered != nil {
				*side = lowered
			}
			return inner
		}
	}
	return nil
}

// joinGraph is a run of inner joins.
type joinGraph struct {
	sizes      estimates
	inputs     []Node
	conditions []*expr.Expr
	shuffled   bool
	// crosses counts the joins that, as written, have no key.
	crosses int
	// owners gives the input that has each column.
	owners map[expr.ColumnID]int
	edges  []joinEdge
}

// joinEdge stands for all the equalities between two inputs.
type joinEdge struct {
	from, to int
	// values guesses how many different keys there are.
	values float64
}

func (o *optimizer) gather(g *joinGraph, link *Node) {
	if !o.reorderable(*link) {
		*link = o.orderJoins(*link, g.sizes)
		g.inputs = append(g.inputs, *link)
		return
	}
	join := (*link).(*Join)
	o.gather(g, &join.Left)
	o.gather(g, &join.Right)
	if len(join.Keys) == 0 {
		g.crosses++
	}
	g.conditions = slices.Concat(g.conditions, collect(join.Keys, (*JoinKey).condition), join.Condition.Conjuncts())
}

// owner returns the one input that e reads, or -1.
func (g *joinGraph) owner(e *expr.Expr) int {
	read := expr.Columns(e)
	if len(read) == 0 || slices.ContainsFunc(read, func(id expr.ColumnID) bool { return g.owners[id] != g.owners[read[0]] }) {
		return -1
	}
	return g.owners[read[0]]
}

// connect finds the edges. Of all the columns that are equated with each other, that of the smallest
// table is taken for its primary key, so that they have as many values as it has rows.
func (g *joinGraph) connect() {
	g.owners = map[expr.ColumnID]int{}
	for i, input := range g.inputs {
		for _, id := range ColumnIDs(input) {
			g.owners[id] = i
		}
	}
	var keys []JoinKey
	isOwned := func(e *expr.Expr) bool { return g.owner(e) >= 0 }
	for _, condition := range g.conditions {
		if key, ok := equated(condition, isOwned, isOwned); ok && g.owner(key.Left) != g.owner(key.Right) {
			keys = append(keys, key)
		}
	}
	rows := func(e *expr.Expr) float64 { return max(1, g.sizes.of(g.inputs[g.owner(e)]).whole/rowBytes) }
	values := map[expr.ColumnID]float64{}
	for changed := true; changed; {
		changed = false
		for _, key := range keys {
			left, right := expr.Columns(key.Left)[0], expr.Columns(key.Right)[0]
			least := min(cmp.Or(values[left], rows(key.Left)), cmp.Or(values[right], rows(key.Right)))
			changed = changed || values[left] != least || values[right] != least
			values[left], values[right] = least, least
		}
	}
	for _, key := range keys {
		from, to := min(g.owner(key.Left), g.owner(key.Right)), max(g.owner(key.Left), g.owner(key.Right))
		i := slices.IndexFunc(g.edges, func(edge joinEdge) bool { return edge.from == from && edge.to == to })
		if i < 0 {
			i, g.edges = len(g.edges), append(g.edges, joinEdge{from, to, 1})
		}
		g.edges[i].values = min(g.edges[i].values*values[expr.Columns(key.Left)[0]], rows(key.Left), rows(key.Right))
	}
}

// joinPart is some of a graph's inputs, joined.
type joinPart struct {
	node Node
	rows float64
}

// build joins, again and again, the two parts whose result is smallest, with the larger
// on the left. It also returns how many of its joins have no key.
func (g *joinGraph) build() (top Node, crosses int) {
	partOf := collect(g.inputs, func(input *Node) *joinPart { return &joinPart{*input, max(1, g.sizes.of(*input).bytes/rowBytes)} })
	waiting := g.conditions
	for range len(g.inputs) - 1 {
		left, right, rows := g.cheapestPair(partOf)
		if left.rows < right.rows {
			left, right = right, left
		}
		join := &Join{Left: left.node, Right: right.node, Movable: true, Shuffled: g.shuffled, Size: rows * rowBytes}
		ids := ColumnIDs(join)
		var ready []*expr.Expr
		ready, waiting = partition(waiting, func(e *expr.Expr) bool { return readsOnly(e, ids) })
		if join.Match(ready); len(join.Keys) == 0 {
			crosses++
		}
		joined := &joinPart{join, max(1, rows)}
		for i, part := range partOf {
			if part == left || part == right {
				partOf[i] = joined
			}
		}
	}
	return partOf[0].node, crosses
}

func (g *joinGraph) cheapestPair(partOf []*joinPart) (left, right *joinPart, rows float64) {
	results := map[[2]*joinPart]float64{}
	for _, edge := range g.edges {
		x, y := partOf[edge.from], partOf[edge.to]
		if x == y {
			continue
		}
		result := cmp.Or(results[[2]*joinPart{x, y}], x.rows*y.rows) / edge.values
		if results[[2]*joinPart{x, y}], results[[2]*joinPart{y, x}] = result, result; left == nil || result < rows {
			left, right, rows = x, y, result
		}
	}
	if left != nil {
		return left, right, rows
	}
	byRows := slices.SortedStableFunc(slices.Values(partOf), func(x, y *joinPart) int { return cmp.Compare(x.rows, y.rows) })
	left = byRows[0]
	right = byRows[slices.IndexFunc(byRows, func(part *joinPart) bool { return part != left })]
	return left, right, left.rows * right.rows
}
