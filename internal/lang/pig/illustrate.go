package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// Illustration shows a few rows of a relation, and of each that leads to it.
type Illustration struct {
	// Tables has inputs first.
	Tables   []*Table
	Position diag.Position
}

func (*Illustration) step() {}

// Table is a relation whose rows the session takes as values.
type Table struct {
	Alias string
	// Job is the relation's DUMP, and Row the tuple that it prints.
	Job *Job
	Row *expr.Expr
	// Columns is empty if there is no schema.
	Columns []Heading
	// Narrows, for a FILTER, GROUP or DISTINCT, is its input. A good example has more rows there.
	Narrows *Table
}

// Heading is a field as ILLUSTRATE declares it, with the least width of its column.
type Heading struct {
	Text  string
	Width int
}

// assignment is a statement that made a relation.
type assignment struct {
	alias     string
	statement syntax.Statement
	relation  *relation
}

// record notes the relations that a statement has just made.
func (c *Compiler) record(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.Assign:
		c.assignments = append(c.assignments, assignment{s.Alias, s, c.relations[s.Alias]})
	case *syntax.Split:
		for _, branch := range s.Branches {
			c.assignments = append(c.assignments, assignment{branch.Alias.Text, s, c.relations[branch.Alias.Text]})
		}
	case *syntax.Store:
		stored := Stored{Path: s.Path.Text}
		if alias, ok := s.Input.(*syntax.Alias); ok {
			stored.Alias = alias.Text
		}
		if s.Using != nil {
			stored.Function = s.Using.Name.Text
			stored.Arguments = strings.Join(moreslices.Map(s.Using.Args, func(arg syntax.Word) string { return c.Text(arg.Span) }), ", ")
		}
		c.stores = append(c.stores, stored)
	}
}

// Stored describes a STORE. Function and Arguments are as written after USING.
type Stored struct{ Alias, Path, Function, Arguments string }

// Stores lists the STOREs so far.
func (c *Compiler) Stores() []Stored { return c.stores }

// LatestTable returns the relation that was assigned last.
func (c *Compiler) LatestTable() (table *Table, err error) {
	err = guard(func() { table = c.table(c.assignments[len(c.assignments)-1]) })
	return table, err
}

func (c *Compiler) illustrate(command *syntax.Command) {
	options := c.options(command, "-script", "-out", "-param", "-param_file")
	step := &Illustration{Position: c.script.Position(command)}
	c.inspect(options, func([]Step) {
		tables := map[int]*Table{}
		// add takes the last assignment to an alias that comes before a place in the list.
		var add func(alias string, before int) *Table
		add = func(alias string, before int) *Table {
			at := before - 1
			for at >= 0 && alias != "@" && c.assignments[at].alias != alias {
				at--
			}
			if at < 0 || tables[at] != nil {
				return tables[at]
			}
			made := c.assignments[at]
			first := slices.IndexFunc(c.assignments, func(a assignment) bool { return a.statement == made.statement })
			used, _ := syntax.Aliases(made.statement)
			inputs := moreslices.Map(used, func(input string) *Table { return add(input, first) })
			if tables[at] = c.table(made); len(inputs) == 1 && narrows(made.statement) {
				tables[at].Narrows = inputs[0]
			}
			step.Tables = append(step.Tables, tables[at])
			return tables[at]
		}
		if options.operand == nil && len(c.stores) > 0 && !c.host.Interactive {
			for _, stored := range c.stores {
				add(stored.Alias, len(c.assignments))
			}
		}
		if target := subject(command, options); len(step.Tables) == 0 {
			c.alias(target)
			add(target.Text, len(c.assignments))
		}
	})
	c.steps = append(c.steps, step)
}

func narrows(statement syntax.Statement) bool {
	assign, ok := statement.(*syntax.Assign)
	if !ok {
		return true
	}
	switch assign.Relation.(type) {
	case *syntax.Filter, *syntax.Group, *syntax.Distinct:
		return true
	}
	return false
}

func (c *Compiler) table(made assignment) *Table {
	check(made.relation.err)
	latest := c.relations["@"]
	c.relations["@"] = made.relation
	c.dump(&syntax.Dump{Span: made.statement.Where(), Input: &syntax.Alias{Span: made.statement.Where(), Text: "@"}})
	c.relations["@"] = latest
	table := &Table{Alias: made.alias, Job: c.steps[len(c.steps)-1].(*Job), Row: c.pack(made.statement, made.relation.row).expr}
	if !isOpen(made.relation.row) {
		table.Columns = moreslices.Map(fieldsOf(made.relation.row), heading)
	}
	return table
}

// heading follows LogicalFieldSchema.toString. DisplayExamples leaves room for an id after each name.
func heading(f field) Heading {
	const idWidth = len("#123")
	text, padding := f.name+":"+f.kind.String(), idWidth
	members := moreslices.Map(f.fields, func(member field) string {
		inner := heading(member)
		padding += inner.Width - len(inner.Text)
		return inner.Text
	})
	switch {
	case f.kind == bag:
		text += "{" + strings.Join(members, ",") + "}"
	case f.kind == tuple, len(members) > 0:
		text += "(" + strings.Join(members, ",") + ")"
	}
	return Heading{text, len(text) + padding}
}
