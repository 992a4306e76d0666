package syntax

// inserts reads what follows the first INSERT of a statement.
func (p *parser) inserts(with []NamedQuery, from Relation) Statement {
	var shared *SharedFrom
	if from != nil && p.countAhead("insert") > 0 && !hasCrossJoin(from) {
		shared = &SharedFrom{from}
		from = shared
	}
	node := &MultiInsert{[]*Insert{p.insert(with, from)}}
	for from != nil && p.accept("insert") {
		node.Inserts = append(node.Inserts, p.insert(with, from))
	}
	if len(node.Inserts) == 1 {
		return node.Inserts[0]
	}
	return node
}

func (p *parser) countAhead(word string) (count int) {
	for _, next := range p.tokens[p.at:] {
		if next.kind == wordToken && next.text == word {
			count++
		}
	}
	return count
}

// hasCrossJoin finds a join whose keys must come from the WHERE of each query that reads it.
func hasCrossJoin(from Relation) bool {
	join, ok := from.(*Join)
	return ok && (join.On == nil || hasCrossJoin(join.Left) || hasCrossJoin(join.Right))
}

func (p *parser) insert(with []NamedQuery, from Relation) *Insert {
	insert := p.insertTarget()
	if insert.Directory == nil && from == nil && p.accept("values") {
		insert.Query = &Query{Body: &Values{list(p, p.row)}}
		return insert
	}
	if with == nil {
		with = p.with()
	}
	insert.Query = p.queryAfter(with, from)
	return insert
}
