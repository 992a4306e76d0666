package pig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/vector"
)

// shown changes the sink of a relation's DUMP, which prints row, to one that gives cells.
func shown(alias string, r *relation, row *expr.Expr, sink plan.Write) *dataflow.Step {
	sink.Fields = []*expr.Expr{call(pigfn.Cells, vector.Bytes, row)}
	step := &dataflow.Step{Name: alias, Position: sink.Position, Sink: &sink}
	if !isOpen(r.row) {
		for i, f := range fieldsOf(r.row) {
			step.Layout.Columns = append(step.Layout.Columns, cells.Column{Name: cmp.Or(f.name, fmt.Sprint("$", i)), Type: f.kind.String()})
		}
	}
	return step
}

// Relations returns a DUMP of each relation so far that has no type error, with its step of the dataflow.
func (c *Compiler) Relations() (dumps []*Job, err error) {
	if len(c.assignments) > dataflow.MaxSteps {
		return nil, diag.New(diag.Unsupported, "a dataflow of more than %d relations", dataflow.MaxSteps)
	}
	err = guard(func() {
		for _, made := range c.assignments {
			if made.relation.err == nil {
				job := c.table(made).Job
				job.Shown.Name, job.Shown.Kind = made.alias, keyword(made.statement)
				dumps = append(dumps, job)
			}
		}
	})
	return dumps, err
}

// keyword relies on operators' nodes being named for theirs.
func keyword(statement syntax.Statement) string {
	var node any = statement
	if assign, ok := statement.(*syntax.Assign); ok {
		node = assign.Relation
	}
	_, name, _ := strings.Cut(fmt.Sprintf("%T", node), ".")
	return strings.ToUpper(name)
}
