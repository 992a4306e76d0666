package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// value is a bound expression with its Hive type.
type value struct {
	*expr.Expr
	typ types.Type
	// rank is above 0 for a column that reaches here unchanged, and rises with its place in FROM.
	rank expr.ColumnID
	// unpadded marks a char that a function made, which Hive pads only when a job has stored it.
	unpadded bool
	// shadowed marks the copy of a column in USING that only its table's name reaches.
	shadowed bool
	// virtual marks a table's column that * leaves out.
	virtual bool
	// partitionKey marks a key that only * has selected so far, and that * among a call's arguments leaves out.
	partitionKey bool
}

// column is a value that a query can name.
type column struct {
	// table is the alias that qualifies the name, or "".
	table, name string
	// header, if set, is what a header shows, which may be the name of another column.
	header string
	value
}

func (c column) qualified() string {
	if c.table == "" {
		return c.name
	}
	return c.table + "." + c.name
}

// relation is a bound query or FROM clause. Its node may give more columns than it names.
type relation struct {
	node    plan.Node
	columns []column
	// bytes estimates the size, to pick the side of a join that is held in memory.
	bytes int64
	// grouped marks the output of a job, whose size Hive does not know when it plans a join.
	grouped bool
}

// scope is what the names in one clause mean.
type scope struct {
	// clause names the place, for messages.
	clause  string
	columns []column
	// aliases are select items, which hide columns of the same name.
	aliases []column
	// items is the select list, for the hint in a clause that cannot use its aliases.
	items []syntax.SelectItem
	// grouping takes the aggregate calls, and is nil where they are not allowed.
	grouping *grouping
	// window is that of the call whose arguments are being bound, inside windowDepth such calls.
	window      *boundWindow
	windowDepth int
}

// qualifier returns the table in table.column, or no name if the node reads a struct's field.
func (s *scope) qualifier(node *syntax.Member) syntax.Name {
	first, ok := node.Of.(*syntax.Column)
	if !ok {
		return syntax.Name{}
	}
	isColumn := func(c column) bool { return c.name == first.Text }
	if slices.ContainsFunc(s.columns, func(c column) bool { return c.table == first.Text && c.name == node.Name.Text }) ||
		!slices.ContainsFunc(s.columns, isColumn) && !slices.ContainsFunc(s.aliases, isColumn) {
		return first.Name
	}
	return syntax.Name{}
}

func (b *binder) lookUp(s *scope, table, name syntax.Name, at syntax.Node) value {
	var found []column
	for _, candidates := range [][]column{s.aliases, s.columns} {
		for _, c := range candidates {
			if c.name == name.Text && (table.Text == "" && !c.shadowed || table.Text != "" && c.table == table.Text) {
				found = append(found, c)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	if len(found) == 0 {
		b.unknownColumn(s, table, name)
	}
	found = s.preferGrouped(found)
	if i := slices.IndexFunc(found, func(c column) bool { return !c.Equal(found[0].Expr) }); i > 0 {
		code, hint := AmbiguousColumn, "Give the two columns different aliases."
		if found[0].table != found[i].table && found[0].table != "" {
			code, hint = RejectedAtCompiling, "Write "+found[0].qualified()+" or "+found[i].qualified()+"."
		}
		b.check(code, at, diag.Errorf("the column name %s is ambiguous", name.Text).WithHint("%s", hint))
	}
	found[0].partitionKey = false
	return b.use(found[0], at)
}

// use places a reference, for the message if it turns out to be outside GROUP BY.
func (b *binder) use(c column, at syntax.Node) value {
	b.expansion.column(c, at)
	if c.shadowed, c.virtual = false, false; c.Op == expr.OpColumn && c.Position.File == "" {
		c.Expr = c.At(b.position(at))
	}
	return c.value
}

func (b *binder) unknownColumn(s *scope, table, name syntax.Name) {
	var names []string
	for _, c := range slices.Concat(s.aliases, s.columns) {
		if (table.Text == "" || c.table == table.Text) && !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	if table.Text != "" {
		b.check(InvalidColumn, name, diag.Errorf("%s has no column %s", table.Text, name.Text).WithHint("%s", Suggest(name.Text, "columns", names)))
	}
	hint := Suggest(name.Text, "columns", names)
	if slices.ContainsFunc(s.items, func(item syntax.SelectItem) bool { return len(item.Aliases) > 0 && item.Aliases[0].Text == name.Text }) {
		hint = s.clause + " cannot use an alias from the select list. Repeat the expression, or use a subquery."
	}
	b.check(UnknownName, name, diag.Errorf("there is no column %s", name.Text).WithHint("%s", hint))
}

func tablesOf(columns []column) []string {
	var tables []string
	for _, c := range columns {
		if c.table != "" && !slices.Contains(tables, c.table) {
			tables = append(tables, c.table)
		}
	}
	return tables
}

func (b *binder) requireTable(code Code, columns []column, table syntax.Name) {
	if tables := tablesOf(columns); !slices.Contains(tables, table.Text) {
		b.check(code, table, diag.Errorf("there is no table or alias %s here", table.Text).WithHint("%s", Suggest(table.Text, "tables", tables)))
	}
}

// maxListed is how many names a hint lists.
const maxListed = 30

// Suggest is the hint for a name that is not among the valid ones: the nearest, or else the list.
func Suggest(name, plural string, valid []string) string {
	if hint := diag.DidYouMean(name, valid); hint != "" {
		return hint
	}
	switch {
	case len(valid) == 0:
		return "There are no " + plural + " here."
	case len(valid) > maxListed:
		valid = append(valid[:maxListed:maxListed], "..")
	}
	return "The " + plural + " are: " + strings.Join(valid, ", ") + "."
}
