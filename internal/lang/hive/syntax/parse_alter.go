package syntax

import "strings"

// alterations reads what follows ALTER TABLE and a name, other than the adding and dropping of partitions.
func (p *parser) alterations(table TableName) Statement {
	spec := p.partitionSpec("=")
	start, whole := p.peek(), spec.Keys == nil
	switch {
	case p.accept("rename"):
		if p.expect("to"); whole {
			return &RenameTable{From: table, To: p.tableName()}
		}
		// Here alone, Hive takes a number as it is written.
		for i := range spec.Keys {
			spec.Keys[i].Number = nil
		}
		return &RenamePartition{Table: table, From: spec, To: p.requiredPartitionSpec("=")}
	case p.accept("concatenate"):
		return &Concatenate{Table: table, Partition: spec}
	case whole && p.accept("exchange"):
		spec = p.requiredPartitionSpec("=")
		p.expect("with table")
		return &ExchangePartitions{From: p.tableName(), To: table, Partition: spec}
	case whole && (p.accept("archive") || p.accept("unarchive")):
		return &Archive{Table: table, Partition: p.requiredPartitionSpec("="), Undo: start.text == "unarchive"}
	case whole && p.accept("touch"):
		return &AlterTable{Table: table, Partition: p.partitionSpec("="), Span: start.Span, Change: &Touch{}}
	}
	node := &AlterTable{Table: table, Partition: spec, Change: p.columnAlteration()}
	if node.Change != nil {
		node.Cascade = !p.accept("restrict") && p.accept("cascade")
	} else if node.Change = p.storageAlteration(); node.Change == nil && whole {
		node.Change = p.tableAlteration()
	}
	if node.Change == nil {
		p.unexpected("a change, such as ADD COLUMNS, RENAME TO or SET LOCATION")
	}
	node.Span = p.since(start.Span)
	return node
}

// columnAlteration returns nil if none comes next, as the two functions after it do.
func (p *parser) columnAlteration() Alteration {
	switch replace := p.sees("replace"); {
	case p.accept("add"), p.accept("replace"):
		p.expect("columns")
		return &AddColumns{Replace: replace, Columns: parenthesized(p, p.columnDefinition)}
	case p.accept("update columns"):
		return &UpdateColumns{}
	case p.accept("change"):
		p.accept("column")
		change := &ChangeColumn{Old: p.columnName(), New: p.columnDefinition()}
		change.KeepsComment = change.New.Comment == "" && p.tokens[p.at-2].text != "comment"
		if change.First = p.accept("first"); !change.First && p.accept("after") {
			change.After = p.columnName()
		}
		return change
	}
	return nil
}

// storageAlteration reads a change that a partition can have too.
func (p *parser) storageAlteration() Alteration {
	switch start := p.peek(); {
	case p.accept("set fileformat"):
		format := p.fileFormat()
		if format.InputFormat != nil {
			format.SerDe = p.textAfter("serde")
		}
		return &SetFormat{format}
	case p.accept("set serde"):
		return &SetFormat{Format{SerDe: p.text("a class name"), SerDeProperties: p.propertiesAfter("with serdeproperties")}}
	case p.sees("set serdeproperties"):
		return &SetFormat{Format{SerDeProperties: p.propertiesAfter("set serdeproperties")}}
	case p.accept("set location"):
		return &SetLocation{p.text("a path")}
	case p.sees("clustered"):
		return &SetBuckets{p.buckets()}
	case p.accept("into"):
		count := int(p.integer("a number of buckets"))
		p.expect("buckets")
		return &SetBuckets{&Buckets{Span: p.since(start.Span), Count: count}}
	case p.accept("not clustered"):
		return &SetBuckets{}
	case p.accept("not sorted"):
		return &NotSorted{}
	case p.accept("enable"), p.accept("disable"):
		for _, mode := range []string{"offline", "no_drop cascade", "no_drop"} {
			if p.accept(mode) {
				return &SetProtection{Enable: start.text == "enable", Mode: strings.ToUpper(strings.ReplaceAll(mode, " ", "_"))}
			}
		}
		p.unexpected("OFFLINE or NO_DROP")
	case p.accept("set skewed location"):
		return &SetSkewLocations{parenthesized(p, func() Property {
			start, values := p.peek().Span, p.skewedValues()
			p.expect("=")
			return Property{Key: strings.Join(values, ", "), Value: p.text("a path").Value, Span: p.since(start)}
		})}
	}
	return nil
}

func (p *parser) tableAlteration() Alteration {
	switch {
	case p.sees("set tblproperties"):
		return &SetProperties{p.propertiesAfter("set tblproperties")}
	case p.accept("unset tblproperties"):
		return &UnsetProperties{IfExists: p.accept("if exists"), Properties: parenthesized(p, func() Property {
			key := p.text("a property's name")
			p.textAfter("=")
			return Property{Span: key.Span, Key: key.Value}
		})}
	case p.accept("set owner"):
		return p.owner()
	case p.accept("partition column"):
		p.expect("(")
		change := &ChangeKey{p.columnDefinition()}
		p.expect(")")
		return change
	case p.sees("skewed"):
		return &SetSkew{p.skew()}
	case p.accept("not skewed"):
		return &SetSkew{}
	case p.accept("not stored as directories"):
		return &NotStoredAsDirectories{}
	}
	return nil
}

// owner keeps the name's letter case.
func (p *parser) owner() *SetOwner {
	owner := &SetOwner{Kind: strings.ToUpper(p.peek().text)}
	if p.accept("user") {
		owner.Kind = ""
	} else if !p.accept("role") && !p.accept("group") {
		p.unexpected("USER or ROLE")
	}
	name := p.name("a name")
	owner.Name = strings.Trim(p.command.Text[name.Start:name.End], "`")
	return owner
}

// buckets reads CLUSTERED BY, if that comes next.
func (p *parser) buckets() *Buckets {
	start := p.peek().Span
	if !p.accept("clustered") {
		return nil
	}
	p.expect("by")
	buckets := &Buckets{Columns: parenthesized(p, p.columnName)}
	if p.accept("sorted by") {
		buckets.SortedBy = parenthesized(p, func() OrderKey {
			key := OrderKey{Expr: &Column{p.columnName()}, Descending: !p.accept("asc") && p.accept("desc")}
			if p.sees("nulls") {
				// A table records no order for nulls, so only the usual one may be named.
				p.expect(map[bool]string{false: "nulls first", true: "nulls last"}[key.Descending])
			}
			return key
		})
	}
	p.expect("into")
	buckets.Count = int(p.integer("a number of buckets"))
	p.expect("buckets")
	buckets.Span = p.since(start)
	return buckets
}

// skew reads SKEWED BY, if that comes next.
func (p *parser) skew() *Skew {
	start := p.peek().Span
	if !p.accept("skewed") {
		return nil
	}
	p.expect("by")
	skew := &Skew{Columns: parenthesized(p, p.columnName)}
	p.expect("on")
	skew.Values = parenthesized(p, p.skewedValues)
	skew.Directories, skew.Span = p.accept("stored as directories"), p.since(start)
	return skew
}

func (p *parser) skewedValues() []string {
	constant := func() string {
		value, _ := p.partitionValue()
		return value.Value
	}
	if p.sees("(") {
		return parenthesized(p, constant)
	}
	return []string{constant()}
}

// fileFormat reads what follows STORED AS.
func (p *parser) fileFormat() (format Format) {
	if !p.accept("inputformat") {
		return Format{StoredAs: p.name("a file format")}
	}
	format.InputFormat = p.text("a class name")
	p.expect("outputformat")
	if format.OutputFormat = p.text("a class name"); p.textAfter("inputdriver") != nil {
		// Hive too has ignored HCatalog's storage drivers since 0.9.
		p.expect("outputdriver")
		p.text("a class name")
	}
	return format
}

func (p *parser) alterDatabase() Statement {
	node := &AlterDatabase{Name: p.name("a database name")}
	switch p.expect("set"); {
	case p.accept("owner"):
		node.Owner = p.owner()
	case p.accept("location"):
		node.Location = p.text("a path")
	default:
		if node.Properties = p.propertiesAfter("dbproperties"); node.Properties == nil {
			p.unexpected("DBPROPERTIES, OWNER or LOCATION")
		}
	}
	return node
}

func (p *parser) truncate() Statement {
	p.accept("table")
	node := &Truncate{Table: p.tableName(), Partition: p.partitionSpec("=")}
	if p.accept("columns") {
		node.Columns = parenthesized(p, p.columnName)
	}
	return node
}

func (p *parser) export() Statement {
	p.expect("table")
	node := &Export{Table: p.tableName(), Partition: p.partitionSpec("=")}
	p.expect("to")
	node.To = p.text("a path")
	p.refuseAny("for replication", "for metadata replication")
	return node
}

func (p *parser) importTable() Statement {
	node := &Import{External: p.accept("external")}
	if node.External || p.sees("table") {
		p.expect("table")
		node.Table, node.Partition = p.tableName(), p.partitionSpec("=")
	}
	p.expect("from")
	node.From, node.Location = p.text("a path"), p.textAfter("location")
	return node
}

// tableStatement reads a statement of this file that does not start with ALTER TABLE, or returns nil.
func (p *parser) tableStatement() Statement {
	switch {
	case p.accept("alter database"), p.accept("alter schema"):
		return p.alterDatabase()
	case p.accept("truncate"):
		return p.truncate()
	case p.accept("export"):
		return p.export()
	case p.accept("import"):
		return p.importTable()
	}
	p.tried = p.tried[:0]
	return nil
}
