package expr

import (
	"encoding/binary"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// Environment is what a program runs in.
type Environment struct {
	Functions *function.Registry
	Context   function.Context
	// Portable turns assembly off.
	Portable bool
}

// Program evaluates a list of expressions over batches. What they have in common is computed once,
// unless it is volatile or under a condition. It keeps scratch space, so each worker compiles its own.
type Program struct {
	// Each step comes after those that it reads, and leaves its result at its own place in values.
	steps  []step
	values []*vector.Vector
	// results has the place of each expression.
	results []int
	out     vector.Batch
}

// step evaluates one expression. Its result lasts until it runs again, or until its input changes.
type step func(in *vector.Batch) (*vector.Vector, error)

// Compile prepares expressions for batches whose columns are those of layout.
func Compile(env *Environment, layout []ColumnID, exprs ...*Expr) (*Program, error) {
	program := &Program{out: vector.Batch{Columns: make([]*vector.Vector, len(exprs))}}
	c := compiler{env, program, layout, map[likeness][]placed{}}
	var err error
	if program.results, err = c.placeAll(exprs); err != nil {
		return nil, err
	}
	program.values = make([]*vector.Vector, len(program.steps))
	return program, nil
}

// Run returns a column for each expression, valid until the next Run. Equal expressions may give the same vector.
func (p *Program) Run(in *vector.Batch) (*vector.Batch, error) {
	for i, step := range p.steps {
		var err error
		if p.values[i], err = step(in); err != nil {
			return nil, err
		}
	}
	p.fetch(p.out.Columns, p.results)
	p.out.Rows = in.Rows
	return &p.out, nil
}

func (p *Program) fetch(columns []*vector.Vector, places []int) {
	for i, place := range places {
		columns[i] = p.values[place]
	}
}

// compiler adds steps to a program.
type compiler struct {
	env     *Environment
	program *Program
	layout  []ColumnID
	known   map[likeness][]placed
}

// likeness is what equal expressions have in common. With the type, it tells columns, literals and calls apart.
type likeness struct {
	op                 Op
	function, operands string
}

type placed struct {
	*Expr
	place int
}

func (c compiler) placeAll(exprs []*Expr) ([]int, error) {
	places := make([]int, len(exprs))
	for i, e := range exprs {
		var err error
		if places[i], err = c.place(e); err != nil {
			return nil, diag.Locate(err, e.Position)
		}
	}
	return places, nil
}

// place returns the step that computes e, which it adds if there is none.
func (c compiler) place(e *Expr) (_ int, err error) {
	var args []int
	var operands []byte
	same := func(other placed) bool { return declaredAlike(e, other.Expr) }
	switch e.Op {
	case OpColumn:
		operands = binary.AppendVarint(nil, int64(e.Column))
	case OpLiteral:
		operands = e.Value.Serialize(nil)
	case OpCall:
		if args, err = c.placeAll(e.Args); err != nil {
			return 0, err
		}
		for _, arg := range args {
			operands = binary.AppendVarint(operands, int64(arg))
		}
	default:
		same = func(other placed) bool {
			return e.Equal(other.Expr) && declaredAlike(e, other.Expr) && !e.Contains(c.env.isVolatile)
		}
	}
	key := likeness{e.Op, e.Function, string(operands)}
	if at := slices.IndexFunc(c.known[key], same); at >= 0 {
		return c.known[key][at].place, nil
	}
	compiled, err := c.compile(e, args)
	place := len(c.program.steps)
	c.program.steps = append(c.program.steps, compiled)
	if !c.env.isVolatile(e) {
		c.known[key] = append(c.known[key], placed{e, place})
	}
	return place, err
}

func (env *Environment) isVolatile(e *Expr) bool {
	return e.Op == OpCall && env.Functions.Scalar(e.Function).Volatile
}

// compile takes the places of a call's arguments.
func (c compiler) compile(e *Expr, args []int) (step, error) {
	switch e.Op {
	case OpColumn:
		index := slices.Index(c.layout, e.Column)
		if index < 0 {
			return nil, diag.New(diag.Bug, "the plan reads column %s, which its input lacks", e)
		}
		return func(in *vector.Batch) (*vector.Vector, error) { return in.Columns[index], nil }, nil
	case OpLiteral:
		return literalStep(e.Value), nil
	case OpCall:
		return c.compileCall(e, args)
	case OpAnd, OpOr:
		return c.env.compileLogical(c.layout, e)
	case OpCase, OpCoalesce:
		return c.env.compileChoice(c.layout, e)
	case opOnce:
		return c.env.compileOnce(c.layout, e)
	default:
		return c.env.compileOverList(c.layout, e)
	}
}

// literalStep repeats the value once, so that kernels need only one loop.
func literalStep(value *vector.Vector) step {
	var repeated, out vector.Vector
	return func(in *vector.Batch) (*vector.Vector, error) {
		if repeated.Type == nil || repeated.Len() < in.Rows {
			repeated.Repeat(value, max(in.Rows, 2*repeated.Len()))
		}
		out.Slice(&repeated, 0, in.Rows)
		return &out, nil
	}
}

// Signature describes a call of the given arguments.
func (env *Environment) Signature(result *vector.Type, args []*Expr) function.Call {
	call := function.Call{Result: result, Portable: env.Portable, Literals: make([]any, len(args))}
	for i, arg := range args {
		if call.Args = append(call.Args, arg.Type); arg.Op == OpLiteral {
			call.Literals[i] = arg.Value.Value(0)
		}
	}
	return call
}

func (c compiler) compileCall(e *Expr, places []int) (step, error) {
	env, program, scalar := c.env, c.program, c.env.Functions.Scalar(e.Function)
	kernel, err := scalar.New(env.Signature(e.Type, e.Args))
	args, out := make([]*vector.Vector, len(places)), new(vector.Vector)
	return func(in *vector.Batch) (*vector.Vector, error) {
		program.fetch(args, places)
		if out.Reset(e.Type, in.Rows); !scalar.SeesNulls {
			for _, arg := range args {
				out.AddNulls(arg)
			}
		}
		return out, diag.Locate(kernel(env.Context, args, out), e.Position)
	}, err
}

// Subset evaluates expressions on some of a batch's rows, gathering only the columns that they read.
type Subset struct {
	*Program
	indexes       []int
	narrow, taken vector.Batch
}

// CompileSubset is Compile for a Subset.
func CompileSubset(env *Environment, layout []ColumnID, exprs ...*Expr) (*Subset, error) {
	subset, used := &Subset{}, []ColumnID{}
	for _, id := range Columns(exprs...) {
		if index := slices.Index(layout, id); index >= 0 {
			used, subset.indexes = append(used, id), append(subset.indexes, index)
		}
	}
	var err error
	subset.Program, err = Compile(env, used, exprs...)
	return subset, err
}

// Run evaluates the selected rows, which are in order and do not repeat.
func (s *Subset) Run(in *vector.Batch, rows vector.Selection) (*vector.Batch, error) {
	s.narrow.Columns, s.narrow.Rows = s.narrow.Columns[:0], in.Rows
	for _, index := range s.indexes {
		s.narrow.Columns = append(s.narrow.Columns, in.Columns[index])
	}
	if len(rows) == in.Rows {
		return s.Program.Run(&s.narrow)
	}
	s.taken.Take(&s.narrow, rows)
	return s.Program.Run(&s.taken)
}
