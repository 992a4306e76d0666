package syntax

import "strings"

// partitionSpec reads PARTITION (...), if that comes next. Its keys may have the given symbols.
func (p *parser) partitionSpec(symbols ...string) (spec PartitionSpec) {
	start := p.peek().Span
	if p.sees("partition column") || !p.accept("partition") {
		return spec
	}
	spec.Keys = parenthesized(p, func() PartitionKey {
		key, hasValue := PartitionKey{Name: p.columnName()}, false
		if key.Symbol, hasValue = p.acceptSymbol(append(symbols, "==")...); hasValue {
			key.Value, key.Number = p.partitionValue()
		}
		return key
	})
	spec.Span = p.since(start)
	return spec
}

func (p *parser) partitionValue() (value *Text, number *Literal) {
	start, sign := p.peek().Span, ""
	if p.accept("-") {
		sign = "-"
	}
	literal, ok := p.atom().(*Literal)
	if !ok || literal.Kind == NullLiteral || sign != "" && literal.Kind != NumberLiteral {
		p.failWithHint(p.since(start), "Put text in quotes.", "a partition's value must be a literal")
	}
	value = &Text{p.since(start), sign + literal.Text}
	if literal.Kind == NumberLiteral {
		if value.Value = strings.TrimRight(value.Value, "LSYBDlsybd"); sign == "" {
			number = literal
		}
	}
	return value, number
}

func (p *parser) requiredPartitionSpec(symbols ...string) PartitionSpec {
	if !p.sees("partition") {
		p.unexpected("PARTITION")
	}
	return p.partitionSpec(symbols...)
}

func (p *parser) alterTable() Statement {
	table := p.tableName()
	switch {
	case p.accept("recover partitions"):
		return &CheckPartitions{Table: table, Add: true}
	case p.sees("add partition"), p.sees("add if"):
		p.take()
		node := &AddPartitions{Table: table, IfNotExists: p.accept("if not exists")}
		for more := true; more; more = p.sees("partition") {
			node.Partitions, node.Locations = append(node.Partitions, p.requiredPartitionSpec("=")), append(node.Locations, p.textAfter("location"))
		}
		return node
	case p.sees("drop partition"), p.sees("drop if"):
		p.take()
		node := &DropPartitions{Table: table, IfExists: p.accept("if exists")}
		node.Partitions = list(p, func() PartitionSpec { return p.requiredPartitionSpec("=", "<", "<=", ">", ">=", "<>", "!=") })
		node.IgnoreProtection = p.accept("ignore protection")
		node.Purge = p.accept("purge")
		return node
	}
	return p.alterations(table)
}

func (p *parser) checkPartitions() Statement {
	repair := p.accept("repair")
	if !repair && p.peek().kind == endToken {
		return &CheckPartitions{}
	}
	p.expect("table")
	node := &CheckPartitions{Table: p.tableName(), Add: repair}
	if p.sees("partition") {
		node.Partitions = list(p, func() PartitionSpec { return p.requiredPartitionSpec("=") })
	}
	switch {
	case p.accept("add partitions"):
	case p.accept("drop partitions"):
		node.Add, node.Drop = false, repair
	case p.accept("sync partitions"):
		node.Drop = repair
	}
	return node
}
