package syntax

import "strings"

func (p *parser) describe() Statement {
	if p.ahead(1).kind != endToken && p.ahead(1).text != "." && p.accept("function") {
		return p.describeFunction()
	}
	more := p.ahead(1).kind == wordToken || p.ahead(1).kind == quotedToken
	if more && p.acceptDatabase() {
		return &DescribeDatabase{Extended: p.ahead(1).kind != endToken && p.accept("extended"), Name: p.name("a database name")}
	}
	node := new(Describe)
	if more && (p.sees("extended") || p.sees("formatted") || p.sees("pretty")) {
		node.Style = p.take().text
	}
	// Until Hive 2, a column followed its table after a dot, and came before the partition.
	if node.Table = p.tableName(); p.accept(".") {
		node.Column = p.columnPath()
	}
	for range 2 {
		if p.sees("partition (") {
			node.Partition = p.partitionSpec("=")
		} else if node.Column == nil && p.peek().kind != endToken {
			node.Column = p.columnPath()
		}
	}
	return node
}

func (p *parser) columnPath() (path []Name) {
	for more := true; more; more = p.accept(".") {
		path = append(path, p.columnName())
	}
	return path
}

// showMetadata reads what follows SHOW, if it is one of the forms of Show.
func (p *parser) showMetadata() Statement {
	node := &Show{Span: p.peek().Span}
	for _, what := range []string{
		"tables", "views", "materialized views", "table extended", "columns", "create table", "create database", "create schema", "tblproperties",
		"conf", "index", "indexes", "formatted index", "formatted indexes", "locks", "transactions", "compactions",
	} {
		if node.What == "" && p.accept(what) {
			node.What = what
		}
	}
	switch node.What {
	case "":
		return nil
	case "columns":
		if !p.accept("in") {
			p.expect("from")
		}
		if node.Table, node.Database = p.tableName(), p.inDatabase(); node.Database.Text != "" && node.Table.Database != "" {
			p.fail(node.Database.Span, "the database is named twice")
		}
		node.Pattern = p.pattern()
	case "tables", "views", "materialized views", "table extended":
		node.Database, node.Pattern = p.inDatabase(), p.pattern()
		if node.What == "table extended" {
			node.Partition = p.partitionSpec("=")
		}
	case "create database", "create schema":
		node.What, node.Database = "create database", p.name("a database name")
	case "create table", "tblproperties":
		if node.Table = p.tableName(); node.What == "tblproperties" && p.accept("(") {
			node.Pattern = p.text("a property's name")
			p.expect(")")
		}
	case "conf":
		node.Pattern = p.text("a property's name")
	case "locks":
		p.lockedObject(node)
	case "transactions", "compactions":
	default:
		p.expect("on")
		node.What, node.Table, node.Database = strings.TrimSuffix(node.What, "es"), p.tableName(), p.inDatabase()
	}
	return node
}

func (p *parser) lockedObject(node *Show) {
	if p.acceptDatabase() {
		node.Database = p.name("a database name")
	} else if p.peek().kind != endToken && !p.sees("extended") {
		node.Table, node.Partition = p.tableName(), p.partitionSpec("=")
	}
	p.accept("extended")
}

func (p *parser) inDatabase() Name {
	if p.accept("in") || p.accept("from") {
		return p.name("a database name")
	}
	return Name{}
}

// pattern reads [LIKE] and a string or a name, if that comes next.
func (p *parser) pattern() *Text {
	switch like := p.accept("like"); {
	case p.seesName():
		name := p.name("a pattern")
		return &Text{name.Span, name.Text}
	case like || p.peek().kind == stringToken:
		return p.text("a pattern")
	}
	return nil
}

func (p *parser) createMacro() Statement {
	node := &CreateMacro{Name: p.name("a name for the macro")}
	if !p.accept("( )") {
		node.Params = parenthesized(p, p.columnDefinition)
	}
	node.Body = p.expression()
	return node
}

func (p *parser) index(verb string) Statement {
	node := &AlterIndex{Verb: verb, IfExists: verb == "drop" && p.accept("if exists"), Name: p.name("an index name")}
	if p.expect("on"); verb == "create" {
		p.expect("table")
	}
	switch node.Table = p.tableName(); verb {
	case "alter":
		if p.partitionSpec("="); !p.accept("rebuild") {
			if node.Properties = p.propertiesAfter("set idxproperties"); node.Properties == nil {
				p.unexpected("REBUILD or SET IDXPROPERTIES")
			}
		}
	case "create":
		node.Columns = parenthesized(p, p.columnName)
		p.expect("as")
		node.Handler = p.text("an index type")
		p.accept("with deferred rebuild")
		if node.Properties = p.propertiesAfter("idxproperties"); p.accept("in table") {
			node.In = p.tableName()
		}
		// These describe files that are never made.
		p.format()
		p.textAfter("location")
		p.propertiesAfter("tblproperties")
		if comment := p.textAfter("comment"); comment != nil {
			node.Properties = append(node.Properties, Property{comment.Span, "comment", comment.Value})
		}
	}
	return node
}
