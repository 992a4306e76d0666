package hivefn

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// AssertTrue takes a Bool, and stops the job unless it is true. It gives a null of any type.
	AssertTrue = "hive.assert_true"
	// InFile takes a string and a literal list of strings.
	InFile = "hive.in_file"
)

func conditionFunctions() []function.Scalar {
	return []function.Scalar{
		internal("hive.greatest", extremeOf(1)), internal("hive.least", extremeOf(-1)), internal(InFile, newInFile),
		volatile(seeingNulls(fallible(AssertTrue, function.Always(assertTrue)))),
	}
}

func assertTrue(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		out.SetNull(row)
	}
	if slices.Contains(vector.Cells[bool](args[0]), false) || slices.Contains(args[0].Nulls(), true) {
		return diag.New(diag.BadData, "assert_true met a row for which its condition is not true")
	}
	return nil
}

// extremeOf takes values of one type, and gives the first that none exceeds in the direction of sign.
func extremeOf(sign int) maker {
	return func(call function.Call) (function.Kernel, error) {
		if kind := call.Result.Kind; !kind.IsInteger() && !kind.IsFloat() {
			return extremeByKey(sign), nil
		}
		return function.ByNumber(call.Result, extremeNumber[int8](sign), extremeNumber[int16](sign), extremeNumber[int32](sign),
			extremeNumber[int64](sign), extremeNumber[float32](sign), extremeNumber[float64](sign))
	}
}

// extremeNumber takes NaN for the largest number. Negating makes cmp, which takes it for the smallest, agree.
func extremeNumber[T function.Number](sign int) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		best, float := vector.Cells[T](out), out.Type.Kind.IsFloat()
		copy(best, vector.Cells[T](args[0]))
		for _, arg := range args[1:] {
			for row, value := range vector.Cells[T](arg) {
				switch {
				case !float && sign > 0:
					best[row] = max(best[row], value)
				case !float:
					best[row] = min(best[row], value)
				case cmp.Compare(-best[row], -value) == sign:
					best[row] = value
				}
			}
		}
		return nil
	}
}

func extremeByKey(sign int) function.Kernel {
	var all, encoded vector.Vector
	var encoder vector.KeyEncoder
	var best vector.Selection
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		all.Reset(out.Type, 0)
		for _, arg := range args {
			all.Append(arg)
		}
		keys := &all
		if !out.Type.Kind.IsText() {
			encoder.Encode([]*vector.Vector{&all}, []vector.KeyOrder{{}}, &encoded)
			keys = &encoded
		}
		best = best.Range(0, out.Len())
		for row := range best {
			for at := row + len(best); at < all.Len() && !all.IsNull(int(best[row])); at += len(best) {
				if all.IsNull(at) || bytes.Compare(keys.Bytes(at), keys.Bytes(int(best[row]))) == sign {
					best[row] = int32(at)
				}
			}
		}
		out.Take(&all, best)
		return nil
	}
}

func newInFile(call function.Call) (function.Kernel, error) {
	lines := map[string]bool{}
	for _, line := range call.Literals[1].([]any) {
		lines[line.(string)] = true
	}
	return total(func(text []byte) bool { return lines[string(text)] })(call)
}
