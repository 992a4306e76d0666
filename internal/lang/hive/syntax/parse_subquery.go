package syntax

// seesSubquery tells a query in parentheses from a join or an expression in parentheses.
func (p *parser) seesSubquery() bool {
	open := 0
	for p.isSymbol(open, "(") && open <= MaxNesting {
		open++
	}
	if open == 0 || !p.startsQuery(open) {
		return false
	}
	// What follows each inner parenthesis must go on with the query.
	for n, depth := open, open; open > 1 && p.ahead(n).kind != endToken; n++ {
		if p.isSymbol(n, "(") {
			depth++
		} else if p.isSymbol(n, ")") {
			if depth--; depth < open {
				if open--; !p.continuesQuery(n + 1) {
					return false
				}
			}
		}
	}
	return true
}

func (p *parser) isSymbol(n int, symbol string) bool {
	return p.ahead(n).kind == symbolToken && p.ahead(n).text == symbol
}

func (p *parser) startsQuery(n int) bool {
	switch first := p.ahead(n); {
	case first.kind != wordToken:
		return false
	case first.text == "map" || first.text == "reduce":
		// These also name a function, or a column.
		for depth := 0; depth >= 0 && p.ahead(n).kind != endToken; n++ {
			switch {
			case p.isSymbol(n, "("):
				depth++
			case p.isSymbol(n, ")"):
				depth--
			case depth == 0 && p.ahead(n).text == "using" && p.ahead(n+1).kind == stringToken:
				return true
			}
		}
		return false
	default:
		return first.text == "select" || first.text == "from" || first.text == "with"
	}
}

func (p *parser) continuesQuery(n int) bool {
	switch next := p.ahead(n); next.text {
	case ")", "union", "intersect", "except", "minus":
		return next.kind != quotedToken
	case "limit":
		return p.ahead(n+1).kind == numberToken
	default:
		return p.ahead(n+1).text == "by"
	}
}

// nestedQuery reads a subquery that stands as an expression, or returns nil.
func (p *parser) nestedQuery() Expr {
	start := p.peek().Span
	exists := p.sees("exists (") && p.accept("exists")
	if !exists && !p.seesSubquery() {
		return nil
	}
	query := p.queryInParentheses()
	return &NestedQuery{Span: p.since(start), Exists: exists, Query: query}
}

// inList reads what follows IN.
func (p *parser) inList(start Span, operand Expr) Expr {
	if !p.seesSubquery() {
		return p.operator(start, "in", append([]Expr{operand}, parenthesized(p, p.expression)...)...)
	}
	query := p.queryInParentheses()
	return &NestedQuery{Span: p.since(start), Operand: operand, Query: query}
}

// setOperator reads UNION, INTERSECT or EXCEPT with ALL or DISTINCT, and returns a node without inputs, or nil.
func (p *parser) setOperator() *Union {
	start, node := p.peek().Span, new(Union)
	switch {
	case p.accept("union"):
		node.Operator = UnionOf
	case p.accept("intersect"):
		node.Operator = IntersectOf
	case p.accept("except"), p.accept("minus"):
		node.Operator = ExceptOf
	default:
		return nil
	}
	if node.Distinct = !p.accept("all"); node.Distinct {
		p.accept("distinct")
	}
	node.Span = p.since(start)
	return node
}

func (p *parser) seesSetOperator() bool {
	return p.sees("union") || p.sees("intersect") || p.sees("except") || p.sees("minus")
}

// uniqueJoin reads the sources after UNIQUEJOIN.
func (p *parser) uniqueJoin() Relation {
	join := &UniqueJoin{Span: p.take().Span}
	join.Sources = list(p, func() UniqueSource {
		p.deepen()
		preserve := p.accept("preserve")
		table := &TableRef{Name: p.tableName()}
		table.Alias = p.alias()
		return UniqueSource{preserve, table, p.row()}
	})
	return join
}

// inlineValues reads (VALUES ...) and the names after it. As in Hive's grammar, it stands for inline(array(struct(...), ...)).
func (p *parser) inlineValues() (call *Call, alias Name, columns []Name) {
	start := p.peek().Span
	p.expect("( values")
	rows := list(p, func() Expr {
		row := p.row()
		return &Call{Span: row.Span, Name: Name{row.Span, "struct"}, Args: row.Exprs}
	})
	p.expect(")")
	whole := p.since(start)
	call = &Call{Span: whole, Name: Name{whole, "inline"}, Args: []Expr{&Call{Span: whole, Name: Name{whole, "array"}, Args: rows}}}
	p.accept("as")
	if alias = p.name("an alias"); p.sees("(") {
		columns = parenthesized(p, p.columnName)
	} else if p.depth == 1 {
		// Hive 3's grammar wants this parenthesis even where none was opened.
		p.accept(")")
	}
	return call, alias, columns
}

func (p *parser) valuesSource() Relation {
	p.accept("table")
	call, alias, columns := p.inlineValues()
	return &Subquery{Query: &Query{Body: &Select{Span: call.Span, Items: []SelectItem{{Expr: call, Aliases: columns}}}}, Alias: alias}
}
