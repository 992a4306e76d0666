package pig

import (
	"fmt"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
)

// relation is a node with the schema that a script sees.
type relation struct {
	node plan.Node
	// row holds columns of node, which may have others too.
	row []value
	// name is the alias that GROUP calls its bag by, and that JOIN puts before its fields.
	name string
	// reduced is set if Pig would write these rows from reducers.
	reduced bool
	// order is that of the ORDER which these rows come straight from.
	order []plan.SortKey
	// ragged, if set, is the open row that DUMP and STORE write, whose length the schema only guesses.
	ragged []value
	// groupClauses is set, to its PARALLEL and its partitioner, if these rows come from a GROUP through filters at most.
	groupClauses *syntax.Shuffle
	// locals are the aliases in the block of the FOREACH that made these rows.
	locals map[string]local
	// err is a type error in the relation, which then has nothing else.
	err error
}

// written is the row that DUMP and STORE write.
func (r *relation) written() []value {
	if r.ragged != nil {
		return r.ragged
	}
	return r.row
}

// through returns the rows of r as they leave a node that keeps its columns.
func (r *relation) through(node plan.Node) *relation {
	return &relation{node: node, row: r.row, reduced: r.reduced, order: r.order, ragged: r.ragged}
}

func (r *relation) where(condition *expr.Expr) *relation {
	kept := r.through(&plan.Filter{Input: r.node, Condition: condition})
	kept.groupClauses = r.groupClauses
	return kept
}

// scope binds expressions over an input's rows. It changes r.node if they read another relation.
func (r *relation) scope() scope { return scope{row: r.row, from: r} }

// input returns a copy of a relation for one operator to bind its expressions over.
func (b *binder) input(node syntax.Relation) *relation {
	copied := *b.relation(node)
	return &copied
}

// relation binds an operator's input. Pig numbers one that stands in parentheses, for want of an alias.
func (b *binder) relation(node syntax.Relation) *relation {
	if alias, ok := node.(*syntax.Alias); ok {
		return b.alias(alias)
	}
	result := b.operator(node)
	b.generatedNames++
	result.name = fmt.Sprint("1-", b.generatedNames)
	return result
}

func (b *binder) operator(node syntax.Relation) *relation {
	switch r := node.(type) {
	case *syntax.Load:
		return b.load(r)
	case *syntax.Foreach:
		return b.foreach(r)
	case *syntax.Filter:
		input := b.input(r.Input)
		return input.where(b.condition(input.scope(), r.Condition))
	case *syntax.Assert:
		return b.assert(r)
	case *syntax.Rank:
		return b.rank(r)
	case *syntax.Cube:
		return b.cube(r)
	case *syntax.MapReduce:
		return b.mapReduce(r)
	case *syntax.Stream:
		return b.stream(r)
	case *syntax.Group:
		return b.group(r)
	case *syntax.Join:
		return b.join(r)
	case *syntax.Cross:
		return b.cross(r)
	case *syntax.Distinct:
		return b.distinct(r)
	case *syntax.Order:
		return b.order(r)
	case *syntax.Limit:
		return b.limit(r)
	case *syntax.Union:
		return b.union(r)
	default:
		return b.alias(node.(*syntax.Alias))
	}
}

// define gives each value a new column, and returns the values as they are read from there.
func (b *binder) define(definitions *[]plan.Definition, values ...value) []value {
	return moreslices.Map(values, func(v value) value {
		definition := b.ids.Define(v.expr)
		*definitions = append(*definitions, definition)
		return v.with(definition.Column().Ref())
	})
}

// keep passes on the columns of the input that the expressions read.
func keep(project *plan.Project, exprs ...*expr.Expr) {
	wanted := expr.Columns(exprs...)
	for _, column := range project.Input.Columns() {
		if slices.Contains(wanted, column.ID) {
			project.Outputs = append(project.Outputs, plan.Keep(column))
		}
	}
}

// project computes a relation's row from another's columns.
func (b *binder) project(at syntax.Node, input *relation, row []value) *relation {
	if isOpen(row) {
		row = b.pack(at, row).members()
	}
	b.checkSize(at, row...)
	seen := map[string]bool{}
	for _, v := range row {
		if v.name != "" && seen[v.name] {
			b.mistyped(at, diag.Errorf("two fields are called %s", v.name).WithHint("Rename one with AS. To join a relation with itself, LOAD or FOREACH it under a second alias."))
		}
		seen[v.name] = true
	}
	project := &plan.Project{Input: input.node}
	output := &relation{node: project, row: b.define(&project.Outputs, row...), reduced: input.reduced, order: input.order}
	keep(project, moreslices.Map(input.order, func(key plan.SortKey) *expr.Expr { return key.Expr })...)
	return output
}
