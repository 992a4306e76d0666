package function

import (
	"errors"

	"github.com/sengi-project/sengi/internal/vector"
)

// Subquery and Parameter stand for plans inside expressions, until plan.Subqueries expands them. They have no kernels.
const (
	Subquery  = "subquery"
	Parameter = "parameter"
)

// Copies takes an Int64 that is not negative, and gives a list of that many Bools, for a Flatten to repeat its row by.
const Copies = "copies"

func subqueryFunctions() []Scalar {
	never := func(Call) (Kernel, error) { return nil, errors.New("a subquery cannot stand here") }
	return []Scalar{
		{Declaration: Declaration{Name: Subquery}, SeesNulls: true, New: never},
		{Declaration: Declaration{Name: Parameter}, New: never},
		{Declaration: Declaration{Name: Copies}, New: Always(copies)},
	}
}

// copies lets all the lists start at the same element.
func copies(_ Context, args []*vector.Vector, out *vector.Vector) error {
	longest, spans := int64(0), out.Spans()
	for row, count := range vector.Cells[int64](args[0]) {
		if !out.IsNull(row) {
			spans[row], longest = vector.Span{Length: uint32(count)}, max(longest, count)
		}
	}
	if longest > 1<<31-1 {
		return errors.New("a row cannot be repeated 2^31 times")
	}
	out.Child(0).Grow(int(longest))
	return nil
}
