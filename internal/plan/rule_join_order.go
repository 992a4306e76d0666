package plan

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// orderJoins returns n with each run of inner joins in the order that keeps their results small.
// A run over small inputs stays as it is written, unless it makes a cross product that it need not.
func (o *optimizer) orderJoins(n Node) Node {
	if _, isRoot := n.(*Shared); isRoot {
		return n
	}
	join, isJoin := n.(*Join)
	large := isJoin && (join.Kind == Semi || o.reorderable(n)) && newEstimator(nil).of(n).bytes > SmallInput
	if large {
		if lowered := o.lowerSemiJoin(join); lowered != nil {
			return o.orderJoins(lowered)
		}
	}
	if !o.reorderable(n) {
		for _, input := range n.inputs() {
			*input = o.orderJoins(*input)
		}
		return n
	}
	graph := &joinGraph{sizes: newEstimator(nil), shuffled: join.Shuffled}
	// Where the order shows, it follows from the sizes of files alone.
	if o.gather(graph, &n); large && join.Order == AnyOrder {
		graph.sizes = newEstimator(o.sampler)
	}
	if len(graph.inputs) == 2 {
		return n
	}
	graph.connect()
	if ordered, crosses := graph.build(); large || crosses < graph.crosses {
		return ordered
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
	sizes      *estimator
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
	keys     []JoinKey
}

func (o *optimizer) gather(g *joinGraph, link *Node) {
	if !o.reorderable(*link) {
		*link = o.orderJoins(*link)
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

// connect finds the edges.
func (g *joinGraph) connect() {
	g.owners = map[expr.ColumnID]int{}
	for i, input := range g.inputs {
		for _, id := range ColumnIDs(input) {
			g.owners[id] = i
		}
	}
	isOwned := func(e *expr.Expr) bool { return g.owner(e) >= 0 }
	for _, condition := range g.conditions {
		key, ok := equated(condition, isOwned, isOwned)
		if !ok || g.owner(key.Left) == g.owner(key.Right) {
			g.connectSingleRow(condition)
			continue
		}
		if g.owner(key.Left) > g.owner(key.Right) {
			key.Left, key.Right = key.Right, key.Left
		}
		from, to := g.owner(key.Left), g.owner(key.Right)
		i := slices.IndexFunc(g.edges, func(edge joinEdge) bool { return edge.from == from && edge.to == to })
		if i < 0 {
			i, g.edges = len(g.edges), append(g.edges, joinEdge{from: from, to: to})
		}
		g.edges[i].keys = append(g.edges[i].keys, key)
	}
	g.findDomains()
}

// findDomains takes, of all the columns that are equated with each other, that of the smallest table for its primary key.
func (g *joinGraph) findDomains() {
	for changed := true; changed; {
		changed = false
		for _, edge := range g.edges {
			for _, key := range edge.keys {
				left, right, domains := expr.Columns(key.Left)[0], expr.Columns(key.Right)[0], g.sizes.domains
				least := min(g.sizes.domain(g.inputs[edge.from], key.Left), g.sizes.domain(g.inputs[edge.to], key.Right))
				changed = changed || domains[left] != least || domains[right] != least
				domains[left], domains[right] = least, least
			}
		}
	}
}

// connectSingleRow adds an edge without keys for a condition between two inputs of which one
// has a single row, as a subquery for one value does. Their join is a filter.
func (g *joinGraph) connectSingleRow(condition *expr.Expr) {
	ends := collect(expr.Columns(condition), func(id *expr.ColumnID) int { return g.owners[*id] })
	slices.Sort(ends)
	if ends = slices.Compact(ends); g.sizes.sampler != nil && len(ends) == 2 && (isUnique(g.inputs[ends[0]], nil) || isUnique(g.inputs[ends[1]], nil)) {
		g.edges = append(g.edges, joinEdge{from: ends[0], to: ends[1]})
	}
}

// joinPart is some of a graph's inputs, joined.
type joinPart struct {
	node Node
	estimate
}

// build joins, again and again, the two parts whose result is smallest, with the larger
// on the left. It also returns how many of its joins have no key.
func (g *joinGraph) build() (top Node, crosses int) {
	partOf := collect(g.inputs, func(input *Node) *joinPart { return &joinPart{*input, g.sizes.of(*input)} })
	waiting := g.conditions
	for range len(g.inputs) - 1 {
		left, right, rows := g.cheapestPair(partOf)
		if left.rows < right.rows {
			left, right = right, left
		}
		// If either would make a small table, its keys are of more use to the one that reads more.
		if g.sizes.sampler != nil && left.rows <= fewRows && left.bytes < right.bytes {
			left, right = right, left
		}
		join := &Join{Left: left.node, Right: right.node, Movable: true, Shuffled: g.shuffled, sidesChosen: g.sizes.sampler != nil}
		ids := ColumnIDs(join)
		var ready []*expr.Expr
		ready, waiting = moreslices.Partition(waiting, func(e *expr.Expr) bool { return readsOnly(e, ids) })
		if join.Match(ready); len(join.Keys) == 0 {
			crosses++
		}
		joined := &joinPart{join, estimate{max(1, rows), max(left.whole, right.whole), left.bytes + right.bytes}}
		g.sizes.sizes[join] = joined.estimate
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
		from, to := x.node, y.node
		if g.sizes.sampler == nil {
			from, to = g.inputs[edge.from], g.inputs[edge.to]
		}
		result := cmp.Or(results[[2]*joinPart{x, y}], x.rows*y.rows) / g.sizes.keyValues(from, to, edge.keys)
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
