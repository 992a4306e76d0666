package syntax

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// inserts reads what follows the first INSERT of a statement.
func (p *parser) inserts(with []NamedQuery, from Relation) Statement {
	if from != nil && p.countAhead("insert") > 0 && !hasCrossJoin(from) {
		from = &SharedFrom{from}
	}
	node := &MultiInsert{[]*Insert{p.insert(with, from)}}
	for from != nil && p.accept("insert") {
		node.Inserts = append(node.Inserts, p.insert(with, from))
	}
	if len(node.Inserts) == 1 {
		return node.Inserts[0]
	}
	return node
}

func (p *parser) countAhead(word string) (count int) {
	for _, next := range p.tokens[p.at:] {
		if next.kind == wordToken && next.text == word {
			count++
		}
	}
	return count
}

// hasCrossJoin finds a join whose keys must come from the WHERE of each query that reads it.
func hasCrossJoin(from Relation) bool {
	join, ok := from.(*Join)
	return ok && (join.On == nil || hasCrossJoin(join.Left) || hasCrossJoin(join.Right))
}

func (p *parser) insert(with []NamedQuery, from Relation) *Insert {
	insert := p.insertTarget()
	if insert.Directory == nil && from == nil && p.accept("values") {
		insert.Query = &Query{Body: &Values{list(p, p.row)}}
		return insert
	}
	if with == nil {
		with = p.with()
	}
	insert.Query = p.queryAfter(with, from)
	return insert
}

// writeStatement returns nil if the statement is of another kind.
func (p *parser) writeStatement() Statement {
	switch {
	case p.accept("update"):
		node := &Update{Table: p.tableName(), Set: p.assignments()}
		node.Where = p.expressionAfter("where")
		return node
	case p.accept("delete"):
		p.expect("from")
		return &Update{Table: p.tableName(), Where: p.expressionAfter("where")}
	case p.accept("merge"):
		return p.merge()
	case p.sees("lock"), p.sees("unlock"):
		return p.lock()
	case p.sees("alter table") && p.seesCompact():
		return p.compact()
	}
	for _, phrase := range []string{"start transaction", "commit", "rollback", "abort transactions"} {
		if length := p.match(phrase); length > 0 {
			panic(parseFailure{Refusal(strings.ToUpper(phrase)).At(p.command.Position(Span{p.peek().Start, p.ahead(length - 1).End})).
				WithHint("Each statement is a transaction of its own.")})
		}
	}
	return nil
}

func (p *parser) expressionAfter(keyword string) Expr {
	if !p.accept(keyword) {
		return nil
	}
	return p.expression()
}

func (p *parser) assignments() []Assignment {
	p.expect("set")
	return list(p, func() Assignment {
		column := p.columnName()
		if p.sees(".") {
			p.failWithHint(column.Span, "Leave out the table.", "SET takes the bare name of a column")
		}
		if !p.accept("==") {
			p.expect("=")
		}
		return Assignment{column, p.expression()}
	})
}

func (p *parser) merge() Statement {
	p.expect("into")
	node := &Merge{Table: p.tableName(), Alias: p.alias()}
	p.expect("using")
	start := p.peek().Span
	switch source := p.source().(type) {
	case *TableRef:
		node.Source, node.SourceAlias = source, Name{source.Name.Span, cmp.Or(source.Alias.Text, source.Name.Table)}
	case *Subquery:
		node.Source, node.SourceAlias = source, source.Alias
	default:
		p.failWithHint(p.since(start), "Wrap it in a subquery.", "USING takes a table or a subquery")
	}
	p.expect("on")
	node.On = p.expression()
	for start := p.peek().Span; p.accept("when matched"); start = p.peek().Span {
		clause := MergeClause{Span: p.since(start), Condition: p.expressionAfter("and")}
		if p.expect("then"); !p.accept("delete") {
			p.expect("update")
			clause.Set = p.assignments()
		}
		for _, earlier := range node.Matched {
			if (earlier.Set == nil) == (clause.Set == nil) {
				p.fail(clause.Span, "MERGE takes at most one UPDATE and one DELETE")
			} else if earlier.Condition == nil {
				p.failWithHint(earlier.Span, "Add AND and a condition.", "the first WHEN MATCHED leaves no rows for the second")
			}
		}
		node.Matched = append(node.Matched, clause)
	}
	if start := p.peek().Span; p.sees("when") || node.Matched == nil {
		p.expect("when not matched")
		node.NotMatched = &MergeClause{Span: p.since(start), Condition: p.expressionAfter("and")}
		if p.expect("then insert"); p.sees("(") {
			node.NotMatched.Columns = parenthesized(p, p.columnName)
		}
		p.expect("values")
		node.NotMatched.Values = p.row().Exprs
	}
	return node
}

func (p *parser) lock() Statement {
	node := &Lock{Unlock: p.take().text == "unlock"}
	if p.acceptDatabase() {
		name := p.name("a database name")
		node.Table = TableName{Span: name.Span, Database: name.Text}
	} else {
		p.expect("table")
		node.Table, node.Partition = p.tableName(), p.partitionSpec("=")
	}
	if node.Exclusive = !node.Unlock && !p.accept("shared"); node.Exclusive {
		p.expect("exclusive")
	}
	return node
}

func (p *parser) seesCompact() bool {
	for n := 3; p.ahead(n).kind != endToken; n++ {
		if next := p.ahead(n); next.kind == wordToken && next.text == "compact" && p.ahead(n+1).kind == stringToken {
			return true
		}
	}
	return false
}

// compact passes over the properties, which only tune Hive's job.
func (p *parser) compact() Statement {
	p.expect("alter table")
	node := &Compact{Table: p.tableName(), Partition: p.partitionSpec("=")}
	p.expect("compact")
	if kind := p.text("the kind of compaction"); !strings.EqualFold(kind.Value, "major") && !strings.EqualFold(kind.Value, "minor") {
		p.fail(kind.Span, "a compaction is 'major' or 'minor'")
	}
	p.accept("and wait")
	p.propertiesAfter("with overwrite tblproperties")
	return node
}

// tableOptions reads the properties and the sample that may follow a table's name in FROM.
func (p *parser) tableOptions(table *TableRef) {
	if p.sees("(") && p.ahead(1).kind == stringToken {
		table.Properties = p.properties()
	}
	start := p.peek().Span
	if !p.accept("tablesample") {
		return
	}
	p.expect("(")
	if table.Sample = new(Sample); p.accept("bucket") {
		p.bucketSample(table.Sample)
	} else {
		p.splitSample(table.Sample)
	}
	p.expect(")")
	table.Sample.Span = p.since(start)
}

func (p *parser) bucketSample(sample *Sample) {
	start := p.peek().Span
	sample.Bucket = p.integer("a bucket's number")
	p.expect("out of")
	if sample.OutOf = p.integer("a number of buckets"); sample.Bucket < 1 || sample.Bucket > sample.OutOf || sample.OutOf > math.MaxInt32 {
		p.fail(p.since(start), "buckets are numbered from 1 to the number after OUT OF")
	}
	if p.accept("on") {
		if sample.On = list(p, p.expression); len(sample.On) > 2 {
			p.fail(sample.On[2].Place(), "a sample takes at most two expressions")
		}
	}
}

func (p *parser) splitSample(sample *Sample) {
	amount := p.peek()
	digits := strings.TrimRight(amount.text, "bkmg")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || amount.kind != numberToken && (amount.kind != wordToken || len(digits) != len(amount.text)-1 || digitsEnd(digits, 0) < len(digits)) {
		p.unexpected("BUCKET, or a size such as 10 PERCENT, 100 ROWS or 5M")
	}
	switch p.take(); {
	case amount.kind == wordToken:
		sample.Unit, sample.Amount = SampleBytes, math.Ldexp(number, 10*strings.Index("bkmg", amount.text[len(digits):]))
	case p.accept("percent"):
		if sample.Unit, sample.Amount = SamplePercent, number; number > 100 {
			p.fail(amount.Span, "a percentage is at most 100")
		}
	default:
		p.expect("rows")
		if sample.Unit, sample.Amount = SampleRows, number; number != math.Trunc(number) || number > math.MaxInt32 {
			p.fail(amount.Span, "a number of rows is a whole number, of at most %d", math.MaxInt32)
		}
	}
}
