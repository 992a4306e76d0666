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
	insert.IfNotExists = insert.Overwrite && p.accept("if not exists") && insert.Partition.Keys != nil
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
		named := NamedQuery{Name: p.name("a name for the query")}
		if p.sees("(") {
			named.Columns = parenthesized(p, p.columnName)
		}
		p.expect("as")
		named.Query = p.queryInParentheses()
		return named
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

// queryAfter reads blocks joined by set operators, which all bind alike. ORDER BY and LIMIT after the last
// one apply to the whole.
func (p *parser) queryAfter(with []NamedQuery, from Relation) *Query {
	defer p.restore(p.depth)
	query := p.block(from)
	var union *Union
	for next := p.setOperator(); next != nil; next = p.setOperator() {
		if union == nil || union.Operator != next.Operator || union.Distinct != next.Distinct {
			p.deepen()
			union, next.Inputs = next, []*Query{query}
			query = &Query{Body: union}
		}
		last := p.block(p.leadingFrom())
		union.Inputs = append(union.Inputs, last)
		if !p.seesSetOperator() {
			query.OrderBy, query.Limit, last.OrderBy, last.Limit = last.OrderBy, last.Limit, nil, nil
		}
	}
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
	node := &Select{Span: p.peek().Span, From: from}
	if !p.transform(node) {
		p.expect("select")
		node.Distinct = !p.accept("all") && p.accept("distinct")
		node.Items = list(p, p.selectItem)
	}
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
	node.Windows = p.windowClause()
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
	if p.sees("uniquejoin") && p.ahead(1).kind != endToken {
		return p.uniqueJoin()
	}
	for left := p.source(); ; p.deepen() {
		start := p.peek().Span
		kind, ok := p.joinKind()
		if !ok {
			return left
		}
		join := &Join{Span: p.since(start), Kind: kind, Left: left}
		if join.Right = p.source(); p.accept("on") {
			join.On = p.expression()
		} else if p.accept("using") {
			join.Using = parenthesized(p, p.columnName)
		}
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
	case p.sees("( values"), p.sees("table ( values"):
		return p.lateralViews(p.valuesSource())
	case p.seesPartitionedCall():
		return p.lateralViews(p.partitionedCall())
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
	case !p.seesName() && !p.sees("order") && !p.sees("group") && !p.seesOldName():
		p.unexpected("a table name")
	}
	table := &TableRef{Name: p.tableName()}
	if p.tableOptions(table); p.sees("(") {
		p.refuse(p.since(start), "table functions in FROM")
	}
	table.Alias = p.alias()
	return p.lateralViews(table)
}

func (p *parser) lateralViews(input Relation) Relation {
	defer p.restore(p.depth)
	for p.accept("lateral") || p.accept(", lateral") {
		if p.deepen(); p.accept("table") {
			view := &LateralView{Input: input}
			view.Call, view.Alias, view.Columns = p.inlineValues()
			input = view
			continue
		}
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
