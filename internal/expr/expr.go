// Package expr holds expressions and the only evaluator of them.
package expr

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// ColumnID names a column throughout a plan. Zero is no column.
type ColumnID int32

// Column is a column's identity and type.
type Column struct {
	ID   ColumnID
	Type *vector.Type
}

// Op is the form of an expression.
type Op uint8

const (
	// OpColumn reads Column.
	OpColumn Op = iota
	// OpLiteral is the one row of Value.
	OpLiteral
	// OpCall applies the scalar function Function to Args.
	OpCall
	// OpAnd and OpOr use three-valued logic. Each argument sees only the rows
	// that those before it left undecided.
	OpAnd
	OpOr
	// OpCase has Args of condition, value, ..., default. A null condition is
	// false, and each value is computed only for its own rows.
	OpCase
	// OpCoalesce is the first of Args that is not null.
	OpCoalesce
	// OpEach maps a list, Args[0], through Args[1], in which Column is the
	// element. Other columns are those of the list's row.
	OpEach
	// OpWhere keeps the elements of Args[0] for which Args[1] is true, with Column as in OpEach.
	OpWhere
	// OpReduce applies the aggregate Function to Args[1:] over the elements of
	// Args[0], with Column as in OpEach. A null list gives null.
	OpReduce
	// opOnce is Args[1], which is the same for neighbouring rows that agree in Args[0]. It is never part of a plan.
	opOnce
)

// Expr is an immutable, typed expression. The binder has inserted every cast.
type Expr struct {
	Op       Op
	Type     *vector.Type
	Column   ColumnID       `json:",omitempty"`
	Value    *vector.Vector `json:",omitempty"`
	Function string         `json:",omitempty"`
	Args     []*Expr        `json:",omitempty"`
	// Position places errors that the call raises while it runs.
	Position diag.Position `json:",omitzero"`
}

// Ref reads the column.
func (c Column) Ref() *Expr { return &Expr{Op: OpColumn, Type: c.Type, Column: c.ID} }

// Literal is a constant, in the boxed form of vector.Vector.Value. Nil is null.
func Literal(t *vector.Type, value any) *Expr {
	return &Expr{Op: OpLiteral, Type: t, Value: vector.FromValues(t, value)}
}

// Call applies a scalar function.
func Call(name string, result *vector.Type, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: result, Function: name, Args: args}
}

// Field reads one field of a struct.
func Field(of *Expr, index int) *Expr {
	return Call(function.Field, of.Type.Fields[index].Type, of, Literal(vector.Of(vector.Int32), int32(index)))
}

// And is true when all of one or more conditions are.
func And(conditions ...*Expr) *Expr { return logical(OpAnd, conditions) }

// Or is true when any of one or more conditions is.
func Or(conditions ...*Expr) *Expr { return logical(OpOr, conditions) }

func logical(op Op, conditions []*Expr) *Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &Expr{Op: op, Type: vector.Of(vector.Bool), Args: conditions}
}

// Case takes condition, value, ..., default. The values share one type.
func Case(args ...*Expr) *Expr { return &Expr{Op: OpCase, Type: args[len(args)-1].Type, Args: args} }

// Coalesce takes values of one type.
func Coalesce(args ...*Expr) *Expr { return &Expr{Op: OpCoalesce, Type: args[0].Type, Args: args} }

// Each maps a list through body, which reads the element from a column that is used nowhere else.
func Each(list *Expr, element Column, body *Expr) *Expr {
	return &Expr{Op: OpEach, Type: vector.ListOf(body.Type), Column: element.ID, Args: []*Expr{list, body}}
}

// Where filters a list. See Each.
func Where(list *Expr, element Column, condition *Expr) *Expr {
	return &Expr{Op: OpWhere, Type: list.Type, Column: element.ID, Args: []*Expr{list, condition}}
}

// Reduce applies an aggregate function to a list. See Each. Over a group's
// collected rows, the optimizer turns it into an aggregate that builds no list.
func Reduce(name string, result *vector.Type, list *Expr, element Column, args ...*Expr) *Expr {
	return &Expr{Op: OpReduce, Type: result, Function: name, Column: element.ID, Args: append([]*Expr{list}, args...)}
}

// At returns e with a source position.
func (e *Expr) At(position diag.Position) *Expr {
	placed := *e
	placed.Position = position
	return &placed
}

// IsCall reports whether e calls the named scalar function.
func (e *Expr) IsCall(name string) bool { return e.Op == OpCall && e.Function == name }

// BindsElement reports whether e is OpEach, OpWhere or OpReduce.
func (e *Expr) BindsElement() bool { return e.Op >= OpEach && e.Op <= OpReduce }

// Conjuncts splits e at its ANDs. Nil has none.
func (e *Expr) Conjuncts() []*Expr {
	if e == nil {
		return nil
	}
	if e.Op != OpAnd {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Columns returns the columns that the expressions read from their row, each once.
func Columns(exprs ...*Expr) []ColumnID {
	var found, bound []ColumnID
	var visit func(*Expr)
	visit = func(e *Expr) {
		if e.Op == OpColumn && !slices.Contains(bound, e.Column) && !slices.Contains(found, e.Column) {
			found = append(found, e.Column)
		}
		if e.BindsElement() {
			bound = append(bound, e.Column)
		}
		for _, arg := range e.Args {
			visit(arg)
		}
	}
	for _, e := range exprs {
		if e != nil {
			visit(e)
		}
	}
	return found
}

// Rewrite rebuilds e from the leaves up, passing each node through rule.
func (e *Expr) Rewrite(rule func(*Expr) *Expr) *Expr {
	rewritten := e
	for i, arg := range e.Args {
		if changed := arg.Rewrite(rule); changed != arg {
			if rewritten == e {
				copied := *e
				copied.Args = slices.Clone(e.Args)
				rewritten = &copied
			}
			rewritten.Args[i] = changed
		}
	}
	return rule(rewritten)
}

// Substitute replaces the columns that have an entry in definitions.
func (e *Expr) Substitute(definitions map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(e *Expr) *Expr {
		if definition, ok := definitions[e.Column]; ok && e.Op == OpColumn {
			return definition
		}
		return e
	})
}

// Contains reports whether e or anything inside it passes the test.
func (e *Expr) Contains(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Contains(test) })
}

// Equal reports whether two expressions are written the same, but for positions and the ids of elements.
func (e *Expr) Equal(other *Expr) bool {
	if e.Op == other.Op && e.BindsElement() && e.Column != other.Column {
		// The number that an element goes by makes no difference.
		renamed := *other.Substitute(map[ColumnID]*Expr{other.Column: Column{ID: e.Column, Type: other.Args[0].Type.Element}.Ref()})
		renamed.Column, other = e.Column, &renamed
	}
	return e == other || e.Op == other.Op && e.Column == other.Column && e.Function == other.Function &&
		e.Type.Equal(other.Type) && slices.EqualFunc(e.Args, other.Args, (*Expr).Equal) &&
		(e.Op != OpCall || declaredAlike(e, other) && slices.EqualFunc(e.Args, other.Args, declaredAlike)) &&
		(e.Op != OpLiteral || slices.Equal(e.Value.Serialize(nil), other.Value.Serialize(nil)))
}

// declaredAlike also compares the forms and field names of types, which a kernel may read: Hive hashes a varchar unlike a string.
func declaredAlike(a, b *Expr) bool { return a.Type == b.Type || reflect.DeepEqual(a.Type, b.Type) }

func (e *Expr) String() string {
	switch e.Op {
	case OpColumn:
		return fmt.Sprintf("#%d", e.Column)
	case OpLiteral:
		if e.Type.Kind.IsText() && !e.Value.IsNull(0) {
			return fmt.Sprintf("%q", e.Value.Bytes(0))
		}
		return fmt.Sprint(e.Value.Value(0))
	default:
		args := make([]string, len(e.Args))
		for i, arg := range e.Args {
			args[i] = arg.String()
		}
		if e.BindsElement() {
			args[0] = fmt.Sprintf("#%d in %s", e.Column, args[0])
		}
		name := [...]string{OpAnd: "and", OpOr: "or", OpCase: "case", OpCoalesce: "coalesce", OpEach: "each", OpWhere: "where", OpReduce: "reduce "}[e.Op]
		return name + e.Function + "(" + strings.Join(args, ", ") + ")"
	}
}

// IsVolatile reports whether e calls a function that may give another answer for the same arguments.
func (e *Expr) IsVolatile(functions *function.Registry) bool {
	return e.Contains(func(e *Expr) bool { return e.Op == OpCall && functions.Scalar(e.Function).Volatile })
}
