package hivefn

import (
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// maker is a function.Scalar's New.
type maker = func(function.Call) (function.Kernel, error)

// total makes a kernel of a body that has no state, and a result for every value.
func total[A, R any](body func(A) R) maker {
	return function.Always(function.Map1(func(a A) (R, bool) { return body(a), true }))
}

// rowwise makes a kernel of a body for eachRow that has no state.
func rowwise(body func(args []*vector.Vector, row int, out *vector.Vector) error) maker {
	return function.Always(eachRow(body))
}

// fallible declares a function that can stop a job.
func fallible(name string, kernel maker) function.Scalar {
	return function.Scalar{Declaration: function.Declaration{Name: name}, Fallible: true, New: kernel}
}

func seeingNulls(scalar function.Scalar) function.Scalar {
	scalar.SeesNulls = true
	return scalar
}

func volatile(scalar function.Scalar) function.Scalar {
	scalar.Volatile = true
	return scalar
}

func intAt(v *vector.Vector, row int) int { return int(vector.Cells[int32](v)[row]) }

// listBuilder fills a result of lists, one row after another.
type listBuilder struct{ *vector.Vector }

// add makes one more element at the end of a row's list, and returns its place in the child.
func (l listBuilder) add(row int) int {
	at, list := l.Child(0).Grow(1), &l.Spans()[row]
	list.Offset, list.Length = uint32(at)-list.Length, list.Length+1
	return at
}
