// Package function declares scalar and aggregate functions. It holds those
// whose meaning every dialect shares; pigfn and hivefn hold the rest. The
// engine finds a function by Name and knows nothing else about dialects.
package function

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/sengi-project/sengi/internal/vector"
)

// Declaration is what scalar and aggregate functions have in common. What scripts know of them is in pigfn.Builtin and hive.Builtin.
type Declaration struct {
	// Name identifies the function in a plan, such as "add" or "pig.tokenize".
	Name string
}

// Call describes one call site.
type Call struct {
	Args []*vector.Type
	// Literals holds the boxed value of each argument that is a literal, else nil.
	Literals []any
	Result   *vector.Type
	// Portable turns assembly off.
	Portable bool
}

// Scalar is a function from rows to rows.
type Scalar struct {
	Declaration
	// Volatile functions are never folded, repeated or moved.
	Volatile bool
	// Sequential functions carry state from row to row, so their job runs on one worker. They are also Volatile.
	Sequential bool
	// Fallible functions can stop a job on some values, so they are never
	// moved to where they would see rows that the script has filtered out.
	Fallible bool
	// SeesNulls is set when a null argument need not give a null result.
	SeesNulls bool
	// Lookup, for a function that gives a map, may name one that takes the same arguments
	// and then a literal key, and gives that key's scalar value without building the map.
	Lookup string
	// Punctuation, for a function that prints its one argument, may tell how it prints a list or a struct
	// of some type: each member as it would alone, and a null as nothing, between these marks.
	Punctuation func(*vector.Type) (marks Marks, known bool)
	// New picks the kernel for a call site. Each worker gets its own, so a
	// kernel may keep scratch space.
	New func(Call) (Kernel, error)
}

// Marks are the text before, between and after the members of a value.
type Marks struct{ Open, Separator, Close string }

// Kernel computes one batch. On entry out has been Reset to the call's result
// type and the batch's row count and, unless SeesNulls is set, is null wherever
// an argument is. The kernel fills out, or makes it a view of an argument.
// It never changes args.
type Kernel func(ctx Context, args []*vector.Vector, out *vector.Vector) error

// Context is what a kernel may ask of the job that runs it.
type Context interface {
	// Dirty counts a value that the language turns into null, such as a failed
	// cast. Problem is a plural noun phrase, the same for all rows of a call,
	// such as "values that are not an int became null".
	Dirty(problem string, input *vector.Vector, row int)
}

// Placed is a Context that knows where its rows come from: the number of their task, and of the worker that has them.
type Placed interface{ Place() (task, worker int) }

// Entropy is a seed for a kernel that was given none. A task that a cluster runs again gets the same ones.
func Entropy(ctx Context) int64 {
	if source, ok := ctx.(interface{ Entropy() int64 }); ok {
		return source.Entropy()
	}
	return rand.Int64()
}

// Always is a Scalar's New for a kernel that has no state and fits every call.
func Always(kernel Kernel) func(Call) (Kernel, error) {
	return func(Call) (Kernel, error) { return kernel, nil }
}

// Aggregate is a function from a group of rows to one value.
type Aggregate struct {
	Declaration
	// Ordered functions depend on the order of their rows. They get one more
	// argument, last: each row's input position, as Int64.
	Ordered bool
	// Holistic functions keep every row, so a partial result saves nothing.
	Holistic bool
	// New returns an accumulator with no groups.
	New func(Call) (Accumulator, error)
}

// Accumulator holds one aggregate's state for groups numbered from 0.
type Accumulator interface {
	// Resize adds empty groups up to the count, or with 0 drops them all.
	Resize(groups int)
	// Update adds row i of args to group groups[i].
	Update(groups vector.Selection, args []*vector.Vector)
	// Partial returns the state of the groups [from, to) as columns that Merge
	// accepts, valid until the next call. With no groups it gives their types.
	Partial(from, to int) []*vector.Vector
	// Merge adds row i of another accumulator's Partial to group groups[i].
	Merge(groups vector.Selection, partial []*vector.Vector)
	// Final fills out, which has been Reset to to-from rows of the result type.
	Final(from, to int, out *vector.Vector)
	// Footprint is the memory held, in bytes.
	Footprint() int
}

// Set is the declarations of one package.
type Set struct {
	Scalars    []Scalar
	Aggregates []Aggregate
	// Windows, if set, is called only by a job that has a window.
	Windows func() []Window
	// Rare, if set, finds scalars that are too many to declare at the start of every job. It returns nil for another name.
	Rare func(name string) *Scalar
}

// Lazily is a Set's Rare. It declares the families, in order, only as far as the names asked for require.
func Lazily(families ...func() []Scalar) func(name string) *Scalar {
	var lock sync.Mutex
	declared := map[string]*Scalar{}
	return func(name string) *Scalar {
		lock.Lock()
		defer lock.Unlock()
		for ; declared[name] == nil && len(families) > 0; families = families[1:] {
			scalars := families[0]()
			for i := range scalars {
				declared[scalars[i].Name] = &scalars[i]
			}
		}
		return declared[name]
	}
}

// Registry finds functions by their names in a plan. It is immutable.
type Registry struct {
	scalars    map[string]*Scalar
	aggregates map[string]*Aggregate
	rare       []func(name string) *Scalar
	windows    func() []Window
}

// NewRegistry holds the core functions and those of the given sets.
func NewRegistry(sets ...Set) *Registry {
	registry := &Registry{scalars: map[string]*Scalar{}, aggregates: map[string]*Aggregate{}}
	registry.windows = sync.OnceValue(func() []Window {
		all := coreWindows()
		for _, set := range sets {
			if set.Windows != nil {
				all = append(all, set.Windows()...)
			}
		}
		return all
	})
	for _, set := range append([]Set{Core()}, sets...) {
		if set.Rare != nil {
			registry.rare = append(registry.rare, set.Rare)
		}
		for i := range set.Scalars {
			registry.scalars[set.Scalars[i].Name] = &set.Scalars[i]
		}
		for i := range set.Aggregates {
			registry.aggregates[set.Aggregates[i].Name] = &set.Aggregates[i]
		}
	}
	return registry
}

// Scalar returns the function of that name. Plans name only functions that exist.
func (r *Registry) Scalar(name string) *Scalar {
	for i := 0; i < len(r.rare) && r.scalars[name] == nil; i++ {
		if found := r.rare[i](name); found != nil {
			return found
		}
	}
	return lookUp(r.scalars, name)
}

// Has reports whether there is a function of that name, of any kind.
func (r *Registry) Has(name string) bool {
	return r.scalars[name] != nil || r.aggregates[name] != nil ||
		slices.ContainsFunc(r.rare, func(find func(string) *Scalar) bool { return find(name) != nil }) || r.Window(name) != nil
}

// Aggregate returns the function of that name. Plans name only functions that exist.
func (r *Registry) Aggregate(name string) *Aggregate { return lookUp(r.aggregates, name) }

// Window returns the window function of that name, or nil if the name is an aggregate's.
func (r *Registry) Window(name string) *Window {
	for i, declared := range r.windows() {
		if declared.Name == name {
			return &r.windows()[i]
		}
	}
	return nil
}

func lookUp[T any](functions map[string]*T, name string) *T {
	found, ok := functions[name]
	if !ok {
		panic(fmt.Sprintf("the plan calls %q, which is not registered", name))
	}
	return found
}
