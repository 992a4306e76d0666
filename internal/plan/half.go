package plan

import (
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// Half says that a call does only a part of the work of another.
type Half struct {
	// Whole stands for that call. It gives the function its types and literals, and is not evaluated.
	Whole *expr.Expr
	// Merges is set for the half that takes states, and not for the one that gives them.
	Merges bool `json:",omitempty"`
	// Relays, beside Merges, gives the merged states in place of a result.
	Relays bool `json:",omitempty"`
}

// Declaration returns the function that computes a call.
func (c AggregateCall) Declaration(functions *function.Registry) *function.Aggregate {
	whole := functions.Aggregate(c.Function)
	if c.Half == nil {
		return whole
	}
	return &function.Aggregate{Declaration: whole.Declaration, New: func(site function.Call) (function.Accumulator, error) {
		accumulator, err := whole.New((&expr.Environment{Portable: site.Portable}).Signature(c.Half.Whole.Type, c.Half.Whole.Args))
		if c.Half.Merges {
			if accumulator = (&stateTaker{Accumulator: accumulator}); !c.Half.Relays {
				return accumulator, err
			}
		}
		return stateGiver{accumulator}, err
	}}
}

// stateGiver's result is its Partial, as a struct.
type stateGiver struct{ function.Accumulator }

func (s stateGiver) Final(from, to int, out *vector.Vector) {
	for i, column := range s.Partial(from, to) {
		out.BorrowChild(i, column)
	}
}

// stateTaker's one argument is a stateGiver's result, which is never null.
type stateTaker struct {
	function.Accumulator
	columns []*vector.Vector
}

func (s *stateTaker) Update(groups vector.Selection, args []*vector.Vector) {
	s.columns = s.columns[:0]
	for i := range args[0].Type.Fields {
		s.columns = append(s.columns, args[0].Child(i))
	}
	s.Merge(groups, s.columns)
}
