package syntax

// GroupingKind says which subsets of the keys a GROUP BY makes groups for.
type GroupingKind uint8

// The kinds of GROUP BY.
const (
	Rollup GroupingKind = iota
	Cube
	ListedSets
)

// GroupingSets is ROLLUP, CUBE or GROUPING SETS. Only the last has Sets.
type GroupingSets struct {
	Span
	Kind GroupingKind
	Sets [][]Expr
}

// groupBy reads what follows GROUP BY.
func (p *parser) groupBy(node *Select) {
	start := p.peek().Span
	for kind, word := range []string{Rollup: "rollup", Cube: "cube"} {
		if p.sees(word + " (") {
			p.take()
			node.GroupBy = parenthesized(p, p.expression)
			node.Sets = &GroupingSets{Span: p.since(start), Kind: GroupingKind(kind)}
			return
		}
	}
	if p.accept("( )") {
		return
	}
	listsKeys := !p.sees("grouping sets")
	if listsKeys {
		node.GroupBy = p.groupKeys()
	}
	switch start = p.peek().Span; {
	case p.accept("with rollup"):
		node.Sets = &GroupingSets{Span: p.since(start), Kind: Rollup}
	case p.accept("with cube"):
		node.Sets = &GroupingSets{Span: p.since(start), Kind: Cube}
	case p.accept("grouping sets"):
		node.Sets = &GroupingSets{Span: p.since(start), Kind: ListedSets}
		node.Sets.Sets = parenthesized(p, p.groupingSet)
		for i := 0; !listsKeys && i < len(node.Sets.Sets); i++ {
			node.GroupBy = append(node.GroupBy, node.Sets.Sets[i]...)
		}
	}
}

func (p *parser) groupingSet() []Expr {
	switch {
	case p.accept("( )"):
		return nil
	case p.seesList():
		return parenthesized(p, p.expression)
	default:
		return []Expr{p.expression()}
	}
}

// groupKeys also reads the keys with one pair of parentheses around them all.
func (p *parser) groupKeys() []Expr {
	if p.seesList() {
		return parenthesized(p, p.expression)
	}
	return list(p, p.expression)
}

// seesList reports whether several items in parentheses come next.
func (p *parser) seesList() bool {
	for n, open := 0, 0; p.sees("(") && (n == 0 || open > 0) && p.ahead(n).kind != endToken; n++ {
		switch next := p.ahead(n); {
		case next.kind != symbolToken:
		case next.text == "(":
			open++
		case next.text == ")":
			open--
		case next.text == "," && open == 1:
			return true
		}
	}
	return false
}
