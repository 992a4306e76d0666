package syntax

// queryStatement reads a query or an INSERT, either of which may start with WITH or FROM.
func (p *parser) queryStatement() Statement {
	with := p.with()
	from := p.leadingFrom()
	if !p.accept("insert") {
		return p.queryAfter(with, from)
	}
	return p.inserts(with, from)
}

func (p *parser) row() Row {
	start := p.peek().Span
	exprs := parenthesized(p, p.expression)
	return Row{p.since(start), exprs}
}

func (p *parser) insertTarget() *Insert {
	insert := &Insert{Overwrite: p.accept("overwrite")}
	if insert.Overwrite {
		if insert.Local = p.accept("local"); insert.Local || p.sees("directory") {
			p.expect("directory")
			insert.Directory, insert.Format = p.text("a path"), p.format()
			return insert
		}
		p.expect("table")
	} else {
		p.expect("into")
		p.accept("table")
	}
	insert.Table, insert.Partition = p.tableName(), p.partitionSpec("=")
	insert.IfNotExists = insert.Overwrite && insert.Partition.Keys != nil && p.accept("if not exists")
	if p.sees("(") && !p.sees("( select") {
		insert.Columns = parenthesized(p, p.columnName)
	}
	return insert
}

func (p *parser) with() []NamedQuery {
	if !p.accept("with") {
		return nil
	}
	return list(p, func() NamedQuery {
		name := p.name("a name for the query")
		p.expect("as")
		return NamedQuery{name, p.queryInParentheses()}
	})
}

func (p *parser) leadingFrom() Relation {
	if !p.accept("from") {
		return nil
	}
	return p.from()
}

func (p *parser) query() *Query {
	defer p.restore(p.depth)
	p.deepen()
	with := p.with()
	return p.queryAfter(with, p.leadingFrom())
}

func (p *parser) queryInParentheses() *Query {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

// queryAfter reads blocks joined by UNION. ORDER BY and LIMIT after the last
// one apply to the whole.
func (p *parser) queryAfter(with []NamedQuery, from Relation) *Query {
	defer p.restore(p.depth)
	query := p.block(from)
	var union *Union
	for start := p.peek().Span; p.accept("union"); start = p.peek().Span {
		distinct := !p.accept("all")
		if distinct {
			p.accept("distinct")
		}
		if union == nil || union.Distinct != distinct {
			p.deepen()
			union = &Union{p.since(start), []*Query{query}, distinct}
			query = &Query{Body: union}
		}
		last := p.block(p.leadingFrom())
		union.Inputs = append(union.Inputs, last)
		if !p.sees("union") {
			query.OrderBy, query.Limit, last.OrderBy, last.Limit = last.OrderBy, last.Limit, nil, nil
		}
	}
	p.refuseAny("intersect", "except", "minus")
	query.With = with
	return query
}

func (p *parser) block(from Relation) *Query {
	query := new(Query)
	if from == nil && p.sees("(") {
		query.Body = p.queryInParentheses()
	} else {
		query.Body = p.selectBlock(from)
	}
	query.OrderBy = p.ordering()
	p.refuseAny("window")
	if p.accept("limit") {
		query.Limit = &Limit{Count: p.integer("a number of rows")}
		if p.accept(",") {
			query.Limit = &Limit{query.Limit.Count, p.integer("a number of rows")}
		} else if p.accept("offset") {
			query.Limit.Offset = p.integer("a number of rows")
		}
	}
	return query
}

func (p *parser) orderKey() OrderKey {
	key := OrderKey{Expr: p.expression()}
	key.Descending = !p.accept("asc") && p.accept("desc")
	key.NullsLast = !p.accept("nulls first") && (p.accept("nulls last") || key.Descending)
	return key
}

func (p *parser) selectBlock(from Relation) *Select {
	p.refuseAny("map", "reduce")
	node := &Select{Span: p.peek().Span, From: from}
	p.expect("select")
	node.Distinct = !p.accept("all") && p.accept("distinct")
	node.Items = list(p, p.selectItem)
	if from == nil {
		node.From = p.leadingFrom()
	} else {
		node.From = p.lateralViews(from)
	}
	if p.accept("where") {
		node.Where = p.expression()
	}
	if p.accept("group") {
		p.expect("by")
		p.groupBy(node)
	}
	if p.accept("having") {
		node.Having = p.expression()
	}
	return node
}

func (p *parser) selectItem() SelectItem {
	item := SelectItem{Expr: p.expression()}
	if p.sees("as (") {
		p.take()
		item.Aliases = parenthesized(p, p.columnName)
	} else if alias := p.alias(); alias.Text != "" {
		item.Aliases = []Name{alias}
	}
	return item
}

func (p *parser) from() Relation {
	defer p.restore(p.depth)
	p.deepen()
	p.refuseAny("uniquejoin")
	for left := p.source(); ; p.deepen() {
		start := p.peek().Span
		kind, ok := p.joinKind()
		if !ok {
			return left
		}
		join := &Join{Span: p.since(start), Kind: kind, Left: left}
		if join.Right = p.source(); p.accept("on") {
			join.On = p.expression()
		}
		p.refuseAny("using")
		left = p.lateralViews(join)
	}
}

func (p *parser) joinKind() (kind JoinKind, ok bool) {
	switch {
	case p.accept(","), p.accept("join"):
		return Inner, true
	case p.accept("inner"), p.accept("cross"):
	case p.accept("left semi"):
		kind = LeftSemi
	case p.accept("left"):
		kind = LeftOuter
	case p.accept("right"):
		kind = RightOuter
	case p.accept("full"):
		kind = FullOuter
	default:
		return Inner, false
	}
	if kind != Inner && kind != LeftSemi {
		p.accept("outer")
	}
	p.expect("join")
	return kind, true
}

func (p *parser) source() Relation {
	start := p.peek().Span
	switch {
	case p.sees("( values"), p.sees("table ("):
		p.refuse(p.ahead(1).Span, "VALUES in FROM")
	case p.seesSubquery():
		query := p.queryInParentheses()
		alias := p.alias()
		if alias.Text == "" {
			p.failWithHint(p.since(p.tokens[p.at-1].Span), "Put a name after the parenthesis, as in (SELECT ...) t.", "a subquery in FROM needs an alias")
		}
		return p.lateralViews(&Subquery{query, alias})
	case p.accept("("):
		inner := p.from()
		p.expect(")")
		return inner
	case !p.seesName() && !p.sees("order") && !p.sees("group"):
		p.unexpected("a table name")
	}
	table := &TableRef{Name: p.tableName()}
	if p.sees("(") {
		p.refuse(p.since(start), "table functions or properties in FROM")
	}
	p.refuseAny("tablesample")
	table.Alias = p.alias()
	return p.lateralViews(table)
}

// seesSubquery tells a query in parentheses from a join in parentheses.
func (p *parser) seesSubquery() bool {
	open := 0
	for p.ahead(open).text == "(" && open <= MaxNesting {
		open++
	}
	first := p.ahead(open)
	return open > 0 && first.kind == wordToken && (first.text == "select" || first.text == "from" || first.text == "with")
}

func (p *parser) lateralViews(input Relation) Relation {
	defer p.restore(p.depth)
	for p.accept("lateral") {
		p.deepen()
		p.expect("view")
		view := &LateralView{Input: input, Outer: p.accept("outer"), Call: p.call()}
		if !p.seesName() {
			p.failWithHint(p.peek().Span, "Write it as: LATERAL VIEW explode(...) t AS item.", "a lateral view needs a table alias")
		}
		if view.Alias = p.name("an alias"); p.accept("as") {
			view.Columns = list(p, p.columnName)
		}
		input = view
	}
	return input
}
