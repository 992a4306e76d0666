package syntax

import "github.com/sengi-project/sengi/internal/lang/hive/types"

// Transform pipes a Select's items through a program. Its span is the command.
type Transform struct {
	Span
	// Command is as it was written: Hive removes the quotes, and no escapes.
	Command      string
	Feed, Result Channel
	// Columns is nil without AS.
	Columns []ColumnDefinition
}

// Channel says how rows pass to or from a program.
type Channel struct {
	// Format is nil without ROW FORMAT.
	Format *Format
	// Records names a RECORDWRITER or RECORDREADER class, or is nil.
	Records *Text
}

// transform reads SELECT TRANSFORM, MAP or REDUCE up to FROM, if one of them comes next.
func (p *parser) transform(node *Select) bool {
	inParentheses := p.sees("select transform (")
	if !inParentheses && !p.sees("map") && !p.sees("reduce") {
		return false
	}
	if p.take(); inParentheses {
		p.take()
	}
	item := func() SelectItem { return SelectItem{Expr: p.expression()} }
	if inParentheses || p.seesKeysInParentheses() {
		node.Items = parenthesized(p, item)
	} else {
		node.Items = list(p, item)
	}
	transform := &Transform{Feed: p.channel("recordwriter")}
	p.expect("using")
	if p.peek().kind != stringToken {
		p.unexpected("a command in quotes")
	}
	transform.Span = p.take().Span
	transform.Command = p.command.Text[transform.Start+1 : transform.End-1]
	switch {
	case !p.accept("as"):
	case p.sees("("):
		transform.Columns = parenthesized(p, p.transformColumn)
	default:
		transform.Columns = list(p, p.transformColumn)
	}
	transform.Result = p.channel("recordreader")
	node.Transform = transform
	return true
}

func (p *parser) transformColumn() ColumnDefinition {
	column := ColumnDefinition{Name: p.columnName(), Type: Type{Type: types.Of(types.String)}}
	for _, clause := range []string{"row format", "recordreader", "cluster by", "distribute by", "sort by", "limit"} {
		if p.sees(clause) {
			return column
		}
	}
	if p.seesName() {
		column.Type = p.dataType()
		p.textAfter("comment")
	}
	return column
}

func (p *parser) channel(recordsKeyword string) (channel Channel) {
	if p.sees("row") {
		format := p.format()
		channel.Format = &format
	}
	channel.Records = p.textAfter(recordsKeyword)
	return channel
}

// seesMapOrReduce tells those clauses from an alias: USING and a command come before any SELECT.
func (p *parser) seesMapOrReduce() bool {
	for n := 2; (p.sees("map") || p.sees("reduce")) && p.ahead(n).kind != endToken; n++ {
		if before := p.ahead(n - 1); before.kind == wordToken && (before.text == "using" && p.ahead(n).kind == stringToken || before.text == "select") {
			return before.text == "using"
		}
	}
	return false
}
