package syntax

// SetOperator says how a Union combines its inputs.
type SetOperator string

// The set operators. MINUS is another name for EXCEPT.
const (
	UnionOf     SetOperator = "UNION"
	IntersectOf SetOperator = "INTERSECT"
	ExceptOf    SetOperator = "EXCEPT"
)

// NestedQuery is a subquery in an expression: EXISTS (Query), Operand IN (Query), or else one that stands for its value.
type NestedQuery struct {
	Span
	Exists  bool
	Operand Expr
	Query   *Query
}

// UniqueJoin matches the rows of all its sources by their keys.
type UniqueJoin struct {
	Span
	Sources []UniqueSource
}

// UniqueSource is one table of a UniqueJoin. With Preserve, its keys are kept even where others lack them.
type UniqueSource struct {
	Preserve bool
	Table    Relation
	Keys     Row
}

func (*NestedQuery) expr()    {}
func (*UniqueJoin) relation() {}
