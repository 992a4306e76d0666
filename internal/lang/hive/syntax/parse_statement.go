package syntax

import "slices"

func (p *parser) statement() Statement {
	if node := p.metadataStatement(); node != nil {
		return node
	}
	if node := p.writeStatement(); node != nil {
		return node
	}
	if node := p.tableStatement(); node != nil {
		return node
	}
	if p.accept("alter table") {
		return p.alterTable()
	}
	p.refuseAny("alter", "grant", "revoke")
	switch {
	case p.sees("select"), p.sees("map"), p.sees("reduce"), p.sees("with"), p.sees("from"), p.sees("insert"), p.sees("("):
		return p.queryStatement()
	case p.accept("create"):
		return p.create()
	case p.accept("drop"):
		return p.drop()
	case p.accept("load"):
		return p.load()
	case p.accept("explain"):
		return p.explain()
	case p.accept("msck"):
		return p.checkPartitions()
	case p.accept("use"):
		return &Use{p.name("a database name")}
	case p.accept("show"):
		return p.show()
	case p.accept("describe"), p.accept("desc"):
		return p.describe()
	}
	p.tried = append(p.tried, "select", "insert")
	p.unexpected("a statement")
	return nil
}

// refuseObjects refuses a verb applied to one of the given kinds of object.
func (p *parser) refuseObjects(verb string, objects ...string) {
	p.at--
	for _, object := range objects {
		p.refuseAny(verb + " " + object)
	}
	p.at++
}

func (p *parser) acceptDatabase() bool { return p.accept("database") || p.accept("schema") }

func (p *parser) create() Statement {
	p.refuseObjects("create", "role", "transactional")
	if p.acceptDatabase() {
		node := &CreateDatabase{IfNotExists: p.accept("if not exists"), Name: p.name("a database name")}
		node.Comment, node.Location = p.textAfter("comment"), p.textAfter("location")
		node.Properties = p.propertiesAfter("with dbproperties")
		return node
	}
	node := &CreateTable{Temporary: p.accept("temporary"), External: p.accept("external")}
	p.expect("table")
	node.IfNotExists, node.Name = p.accept("if not exists"), p.tableName()
	if p.accept("like") {
		like := p.tableName()
		node.Like = &like
	} else {
		p.tableShape(node)
	}
	node.Format, node.Handler = p.formatOrHandler()
	node.Location = p.textAfter("location")
	node.Properties = p.propertiesAfter("tblproperties")
	switch start := p.peek().Span; {
	case node.Like != nil:
	case slices.ContainsFunc([]string{"comment", "partitioned by", "clustered by", "skewed by", "row format", "stored as", "location"}, p.sees):
		p.failWithHint(start, "The order is COMMENT, PARTITIONED BY, CLUSTERED BY, SKEWED BY, ROW FORMAT, STORED AS, LOCATION, TBLPROPERTIES.",
			"this clause of CREATE TABLE comes too late")
	case node.Columns != nil && p.sees("as"):
		p.failWithHint(start, "Name the columns in the query, with AS.", "CREATE TABLE ... AS takes no list of columns")
	case (node.PartitionKeys != nil || node.Buckets != nil) && p.sees("as"):
		p.failWithHint(start, "Create the table first, and then INSERT into it.", "CREATE TABLE ... AS cannot make partitions or buckets")
	case p.accept("as"):
		node.As = p.query()
	case node.Columns == nil && node.Handler == nil && node.Format.SerDe == nil && node.Format.StoredAs.Text == "":
		p.unexpected("a list of columns, or AS and a query")
	}
	return node
}

func (p *parser) tableShape(node *CreateTable) {
	if p.sees("(") {
		p.tableItems(node)
	}
	node.Comment = p.textAfter("comment")
	if p.accept("partitioned") {
		p.expect("by")
		node.PartitionKeys = parenthesized(p, p.columnDefinition)
	}
	node.Buckets, node.Skew = p.buckets(), p.skew()
}

func (p *parser) columnDefinition() ColumnDefinition {
	column := ColumnDefinition{Name: p.columnName(), Type: p.dataType()}
	column.Constraints = p.columnConstraints(column.Name)
	if comment := p.textAfter("comment"); comment != nil {
		column.Comment = comment.Value
	}
	return column
}

func (p *parser) propertiesAfter(keywords string) []Property {
	if !p.accept(keywords) {
		return nil
	}
	return p.properties()
}

func (p *parser) properties() []Property {
	return parenthesized(p, func() Property {
		key := p.text("a property's name")
		p.expect("=")
		value := p.text("a property's value")
		return Property{p.since(key.Span), key.Value, value.Value}
	})
}

// formatOrHandler is format for CREATE TABLE, which may have STORED BY.
func (p *parser) formatOrHandler() (Format, *Text) {
	format := p.rowFormat()
	if !p.accept("stored by") {
		return p.storedAs(format), nil
	}
	handler := p.text("a class name")
	format.SerDe, format.SerDeProperties = nil, append(format.SerDeProperties, p.propertiesAfter("with serdeproperties")...)
	return format, handler
}

func (p *parser) format() Format { return p.storedAs(p.rowFormat()) }

func (p *parser) rowFormat() (format Format) {
	if p.accept("row") {
		if p.expect("format"); p.accept("serde") {
			format.SerDe, format.SerDeProperties = p.text("a class name"), p.propertiesAfter("with serdeproperties")
		} else {
			p.expect("delimited")
			format.SerDeProperties = p.delimiters()
		}
	}
	return format
}

func (p *parser) storedAs(format Format) Format {
	p.refuseAny("stored by")
	if !p.accept("stored") {
		return format
	}
	p.expect("as")
	files := p.fileFormat()
	format.StoredAs, format.InputFormat, format.OutputFormat = files.StoredAs, files.InputFormat, files.OutputFormat
	return format
}

func (p *parser) delimiters() (properties []Property) {
	for _, clause := range []struct{ keywords, property string }{
		{"fields terminated by", "field.delim"}, {"escaped by", "escape.delim"}, {"collection items terminated by", "collection.delim"},
		{"map keys terminated by", "mapkey.delim"}, {"lines terminated by", "line.delim"}, {"null defined as", "serialization.null.format"},
	} {
		if start := p.peek(); p.startsPhrase(clause.keywords) {
			p.expect(clause.keywords)
			value := p.text("a delimiter")
			properties = append(properties, Property{p.since(start.Span), clause.property, value.Value})
		}
	}
	return properties
}

func (p *parser) drop() Statement {
	p.refuseObjects("drop", "role")
	if p.acceptDatabase() {
		node := &DropDatabase{IfExists: p.accept("if exists"), Name: p.name("a database name")}
		node.Cascade = !p.accept("restrict") && p.accept("cascade")
		return node
	}
	p.expect("table")
	node := &DropTable{IfExists: p.accept("if exists"), Name: p.tableName()}
	node.Purge = p.accept("purge")
	return node
}

func (p *parser) load() Statement {
	p.expect("data")
	node := &Load{Local: p.accept("local")}
	p.expect("inpath")
	node.Path, node.Overwrite = *p.text("a path"), p.accept("overwrite")
	p.expect("into table")
	node.Table, node.Partition = p.tableName(), p.partitionSpec("=")
	if node.InputFormat = p.textAfter("inputformat"); node.InputFormat != nil {
		p.expect("serde")
		node.SerDe = p.text("a class name")
	}
	return node
}

func (p *parser) show() Statement {
	p.refuseObjects("show", "current", "grant", "principals", "role", "roles")
	if p.accept("functions") {
		like := p.sees("like")
		if !like && p.seesName() {
			name := p.functionName()
			return &ShowFunctions{&Text{name.Span, name.Text}, false}
		}
		return &ShowFunctions{p.pattern(), like}
	}
	if p.accept("databases") || p.accept("schemas") {
		return &ShowDatabases{p.pattern()}
	}
	if p.accept("partitions") {
		return &ShowPartitions{p.tableName(), p.partitionSpec("=")}
	}
	node := p.showMetadata()
	if node == nil {
		p.unexpected("TABLES, or another thing to show")
	}
	return node
}
