package syntax

import "slices"

// seesOldName reports whether a reserved word comes next that Hive up to 1.2 took as a name, and that does not start its clause here.
func (p *parser) seesOldName() bool {
	next, after := p.peek(), p.ahead(1)
	if next.kind != wordToken || after.kind == stringToken || p.isSymbol(1, "(") ||
		after.kind == wordToken && slices.Contains([]string{"by", "join", "outer", "semi", "view", "select", "all", "distinct"}, after.text) {
		return false
	}
	switch next.text {
	case "between", "except", "full", "group", "in", "inner", "insert", "intersect", "is", "lateral", "left", "like", "minus", "order", "outer",
		"over", "regexp", "right", "rlike", "union", "using", "window", "with":
		return true
	}
	return false
}

// seesOldAlias is seesOldName for an alias without AS, which must be followed by something that ends it.
func (p *parser) seesOldAlias() bool {
	after := p.ahead(1)
	return p.seesOldName() && (p.isSymbol(1, ",") || p.isSymbol(1, ")") ||
		after.kind == wordToken && (after.text == "where" || after.text == "on" || after.text == "from" && !p.seesSetOperator()))
}

// isQualified reports whether a node could be database.table.
func isQualified(node Expr) bool {
	member, ok := node.(*Member)
	if ok {
		_, ok = member.Of.(*Column)
	}
	return ok
}
