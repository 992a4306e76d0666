package jaqlfn

import (
	"context"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// Builtin declares a function that scripts call by name. Exactly one of Body, Kernel and Aggregate is set.
type Builtin struct {
	Name string
	// Parameters reads as in a script, such as "input, size, step=1, options=null". A default is any constant expression.
	// The last may be "name...", which takes any number of arguments. The binder puts arguments in order and adds the defaults.
	Parameters string
	// Signature is Parameters with types, Help says what the function does, and Example is "expression => answer".
	// They are the library's row in the manual.
	Signature, Help, Example string

	// Body computes one row from boxed arguments, nulls included. It may not keep the slice.
	Body func(call *Call, args []Value) (Value, error)
	// Kernel computes a batch without boxing. Its arguments and its result are Tagged, and it sees nulls.
	Kernel func(function.Call) (function.Kernel, error)
	// Aggregate folds the elements of the only argument, as Tagged rows, to a Tagged value. It serves groups and arrays
	// alike, and a null array gives null. For a bad value it panics with a *diag.Error.
	Aggregate func(function.Call) (function.Accumulator, error)

	// Volatile functions may give other results for the same arguments.
	Volatile bool
	// Effect marks one that reads or changes files or the session. Such calls run one at a time, in the script's order.
	Effect bool
	// Calls marks one that uses Host.Call. Its job runs on one worker.
	Calls bool
	// Sequential marks one that carries state from row to row. Its job runs on one worker.
	Sequential bool
	// Piecewise promises that joining the results for the pieces of the first argument, an array, gives the result
	// for the whole. Rows that are read from files then stream through it.
	Piecewise bool
}

// PlanName is the builtin's name in a plan.
func (b *Builtin) PlanName() string { return "jaql." + b.Name }

// Host is what builtins need of the interpreter.
type Host interface {
	// Call applies a function value to positional arguments.
	Call(function *Function, args ...Value) (Value, error)
	// CallNamed passes those of the named values that the function has parameters for.
	CallNamed(function *Function, names []string, values []Value) (Value, error)
	// Context is that of the running statement.
	Context() context.Context
}

// Call is one worker's view of one call site.
type Call struct {
	Host
	// State is the body's own, and lasts from row to row.
	State any

	literals []any
}

// Constant reports whether an argument is known to be the same, and not null, for every row. What is derived from it may be kept in State.
func (c *Call) Constant(argument int) bool { return c.literals[argument] != nil }

// Functions returns the kernels of the operators and of the given builtins.
func Functions(host Host, builtins []Builtin) function.Set {
	set := function.Set{Scalars: operatorKernels()}
	for i := range builtins {
		b := &builtins[i]
		declaration := function.Declaration{Name: b.PlanName()}
		if b.Aggregate != nil {
			set.Aggregates = append(set.Aggregates, function.Aggregate{Declaration: declaration, New: b.Aggregate})
			continue
		}
		scalar := function.Scalar{
			Declaration: declaration, SeesNulls: true, Fallible: true, New: b.Kernel,
			Volatile: b.Volatile || b.Effect || b.Calls || b.Sequential, Sequential: b.Effect || b.Calls || b.Sequential,
		}
		if b.Kernel == nil {
			scalar.New = Boxed(host, b.Body)
		}
		set.Scalars = append(set.Scalars, scalar)
	}
	return set
}

// Boxed makes a kernel over Tagged vectors from a body for one row. It boxes a constant argument once.
func Boxed(host Host, body func(*Call, []Value) (Value, error)) func(function.Call) (function.Kernel, error) {
	return func(site function.Call) (function.Kernel, error) {
		call, values := &Call{Host: host, literals: site.Literals}, make([]Value, len(site.Args))
		return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
			for row := range out.Len() {
				for i, arg := range args {
					if values[i] == nil || !call.Constant(i) {
						values[i] = Get(arg, row)
					}
				}
				result, err := body(call, values)
				if err != nil {
					return err
				}
				Set(out, row, result)
			}
			return nil
		}, nil
	}
}
