package syntax

import "strings"

// ParseExpression reads a default or a check as the catalog stores it.
func ParseExpression(command *Command) (Expr, error) { return run(command, (*parser).expression) }

// tableItems reads a table's columns and the constraints among them.
func (p *parser) tableItems(node *CreateTable) {
	parenthesized(p, func() bool {
		if p.seesTableConstraint() {
			node.Constraints = append(node.Constraints, *p.constraint(nil))
		} else {
			node.Columns = append(node.Columns, p.columnDefinition())
		}
		return true
	})
}

// seesTableConstraint tells one from a column that has a keyword for its name.
func (p *parser) seesTableConstraint() bool {
	start := p.at
	defer func() { p.at = start }()
	if p.sees("constraint") {
		p.at = min(p.at+2, len(p.tokens)-1)
	}
	return p.sees("primary key") || p.sees("foreign key") || p.sees("unique (") || p.sees("check (") || p.at > start && p.sees("check")
}

func (p *parser) columnConstraints(column Name) (constraints []Constraint) {
	for {
		next := p.constraint([]Name{column})
		if next == nil {
			return constraints
		}
		constraints = append(constraints, *next)
	}
}

// constraint reads one that names its columns, or else that of a column, if one comes next.
func (p *parser) constraint(columns []Name) *Constraint {
	node, alone := &Constraint{Span: p.peek().Span, Columns: columns}, columns == nil
	if p.accept("constraint") {
		node.Name = p.name("a name for the constraint")
	}
	kinds := []string{"primary key", "unique", "check", "foreign key"}
	if !alone {
		kinds = append(kinds[:3], "not null", "default")
	}
	for _, kind := range kinds {
		if node.Kind == "" && p.accept(kind) {
			node.Kind = kind
		}
	}
	switch {
	case node.Kind == "" && !alone && p.sees("references"):
		node.Kind = "foreign key"
	case node.Kind == "" && (alone || node.Name.Text != ""):
		p.unexpected("a kind of constraint")
	case node.Kind == "":
		return nil
	case node.Kind == "check" || node.Kind == "default":
		p.constraintExpression(node)
	case alone:
		node.Columns = parenthesized(p, p.columnName)
	}
	if node.Kind == "foreign key" {
		p.expect("references")
		node.Parent, node.ParentColumns = p.tableName(), parenthesized(p, p.columnName)
	}
	p.constraintOptions(node)
	node.Span = p.since(node.Span)
	return node
}

func (p *parser) constraintExpression(node *Constraint) {
	start := p.peek().Span
	if node.Kind == "default" {
		// A whole expression would take a NOT NULL that follows for its own.
		if p.accept("-"); p.sees("(") {
			p.unexpected("a literal or a function")
		}
		node.Expression, node.Written = p.atom(), p.since(start)
		return
	}
	first := p.at
	if p.accept("(") {
		inside := p.peek().Span
		node.Expression, node.Written = p.expression(), p.since(inside)
		if p.expect(")"); p.peek().kind == endToken || p.sees(",") || p.sees(")") || p.peek().kind == wordToken && !isReserved(p.peek().text) || p.sees("not enforced") {
			return
		}
	}
	p.at = first
	node.Expression, node.Written = p.expression(), p.since(start)
}

// constraintOptions rejects what would promise a check that Hive never makes.
func (p *parser) constraintOptions(node *Constraint) {
	if node.Enforced = !p.accept("disable") && !p.accept("not enforced"); node.Enforced && !p.accept("enable") {
		p.accept("enforced")
	}
	if node.Enforced && node.Kind != "not null" && node.Kind != "default" && node.Kind != "check" {
		p.failWithHint(p.since(node.Span), "Put DISABLE after it, and it is recorded.", "Hive cannot enforce %s", strings.ToUpper(node.Kind))
	}
	if p.sees("validate") {
		p.failWithHint(p.peek().Span, "Write NOVALIDATE.", "Hive cannot check a constraint against the rows that a table has")
	}
	if p.accept("novalidate"); !p.accept("rely") {
		p.accept("norely")
	}
}
