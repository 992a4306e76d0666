package syntax

import "github.com/sengi-project/sengi/internal/diag"

// Stored makes a command of text that the catalog keeps. Messages place it in a file of the given name.
func Stored(name, text string) *Command {
	return &Command{Text: text, source: diag.NewSource(name, text), stretches: []stretch{{}}}
}

// ParseQuery reads the query of a view.
func ParseQuery(command *Command) (*Query, error) { return run(command, (*parser).query) }

// metadataStatement reads a statement about views, statistics and the like, if one comes next.
func (p *parser) metadataStatement() Statement {
	switch {
	case p.accept("create view"):
		return p.createView(false)
	case p.accept("create or replace view"):
		return p.createView(true)
	case p.accept("create materialized view"):
		return p.createMaterializedView()
	case p.accept("drop view"):
		return &DropView{IfExists: p.accept("if exists"), Name: p.tableName()}
	case p.accept("drop materialized view"):
		return &DropView{Materialized: true, IfExists: p.accept("if exists"), Name: p.tableName()}
	case p.accept("alter view"):
		return p.alterView()
	case p.accept("alter materialized view"):
		return p.alterMaterializedView()
	case p.accept("analyze"):
		return p.analyze()
	case p.accept("create temporary macro"):
		return p.createMacro()
	case p.accept("create temporary function"):
		return p.createFunction(true)
	case p.accept("create function"):
		return p.createFunction(false)
	case p.accept("drop temporary macro"), p.accept("drop temporary function"):
		return &DropFunction{Temporary: true, IfExists: p.accept("if exists"), Name: p.tableName()}
	case p.accept("drop function"):
		return &DropFunction{IfExists: p.accept("if exists"), Name: p.tableName()}
	case p.accept("create index"), p.accept("alter index"), p.accept("drop index"):
		return p.index(p.tokens[p.at-2].text)
	case p.sees("alter table"):
		return p.alterMetadata()
	}
	p.tried = p.tried[:0]
	return nil
}

// alterMetadata takes nothing unless the ALTER TABLE is about statistics or constraints.
func (p *parser) alterMetadata() Statement {
	start := p.at
	p.expect("alter table")
	table, partition := p.tableName(), p.partitionSpec("=")
	if p.accept("update statistics") {
		node := &UpdateStatistics{Table: table, Partition: partition}
		if p.accept("for") {
			p.accept("column")
			node.Column = p.columnName()
		}
		if node.Values = p.propertiesAfter("set"); node.Values == nil {
			p.unexpected("SET")
		}
		return node
	}
	if partition.Keys == nil && p.sees("add constraint") {
		p.take()
		return &AlterConstraints{Table: table, Add: p.constraint(nil)}
	}
	if partition.Keys == nil && p.accept("drop constraint") {
		return &AlterConstraints{Table: table, Drop: p.name("a constraint's name")}
	}
	p.at, p.tried = start, p.tried[:0]
	return nil
}

func (p *parser) definition() Definition {
	start := p.peek().Span
	query := p.query()
	return Definition{p.since(start), query}
}

func (p *parser) createView(replace bool) Statement {
	if replace && p.sees("if not exists") {
		p.fail(p.peek().Span, "OR REPLACE and IF NOT EXISTS cannot be combined")
	}
	node := &CreateView{Replace: replace, IfNotExists: p.accept("if not exists"), Name: p.tableName()}
	if p.sees("(") {
		node.Columns = parenthesized(p, func() ColumnDefinition {
			column := ColumnDefinition{Name: p.columnName()}
			if comment := p.textAfter("comment"); comment != nil {
				column.Comment = comment.Value
			}
			return column
		})
	}
	if node.Comment = p.textAfter("comment"); p.accept("partitioned on") {
		node.PartitionKeys = parenthesized(p, p.columnName)
	}
	node.Properties = p.propertiesAfter("tblproperties")
	p.expect("as")
	node.As = p.definition()
	return node
}

func (p *parser) createMaterializedView() Statement {
	table := &CreateTable{IfNotExists: p.accept("if not exists"), Name: p.tableName()}
	node := new(Materialized)
	if p.sees("enable") || p.sees("disable") {
		node.Rewrite = p.take().text
		p.expect("rewrite")
	}
	table.Comment, table.Format, table.Location = p.textAfter("comment"), p.format(), p.textAfter("location")
	if table.Properties = p.propertiesAfter("tblproperties"); table.Format.SerDe == nil {
		// CreateViewDesc has no place for ROW FORMAT DELIMITED.
		table.Format.SerDeProperties = nil
	}
	p.expect("as")
	node.As = p.definition()
	table.As, table.Materialized = node.As.Query, node
	return table
}

func (p *parser) alterView() Statement {
	node := &AlterView{Name: p.tableName()}
	switch as := p.accept("as"); {
	case p.accept("rename to"):
		name := p.tableName()
		node.RenameTo = &name
	case p.sees("set tblproperties"):
		node.Set = p.propertiesAfter("set tblproperties")
	case p.accept("unset tblproperties"):
		node.Lenient, node.Unset = p.accept("if exists"), parenthesized(p, func() *Text { return p.text("a property's name") })
	case p.accept("add"):
		for node.Lenient = p.accept("if not exists"); node.Add == nil || p.sees("partition"); {
			node.Add = append(node.Add, p.requiredPartitionSpec("="))
		}
	case p.accept("drop"):
		node.Lenient = p.accept("if exists")
		node.Drop = list(p, func() PartitionSpec { return p.requiredPartitionSpec("=", "<", "<=", ">", ">=", "<>", "!=") })
	case as || p.sees("select") || p.sees("with"):
		return &CreateView{Name: node.Name, Replace: true, MustExist: true, As: p.definition()}
	default:
		p.unexpected("AS, RENAME TO, SET or UNSET TBLPROPERTIES, or ADD or DROP PARTITION")
	}
	return node
}

func (p *parser) alterMaterializedView() Statement {
	node := &AlterMaterializedView{Name: p.tableName(), Rebuild: p.accept("rebuild")}
	if node.Rewrite = !node.Rebuild && p.accept("enable rewrite"); !node.Rebuild && !node.Rewrite && !p.accept("disable rewrite") {
		p.unexpected("REBUILD, ENABLE REWRITE or DISABLE REWRITE")
	}
	return node
}

func (p *parser) analyze() Statement {
	p.expect("table")
	node := &Analyze{Table: p.tableName(), Partition: p.partitionSpec("=")}
	p.refuseAny("cache metadata")
	p.expect("compute statistics")
	// Hive 2's PARTIALSCAN reads only enough of an RCFile to count it.
	if node.NoScan = p.accept("noscan"); !node.NoScan && !p.accept("partialscan") && p.accept("for columns") {
		if node.ForColumns = true; p.peek().kind != endToken {
			node.Columns = list(p, p.columnName)
		}
	}
	return node
}
