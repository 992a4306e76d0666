package hivefn

import (
	"bytes"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// BitOperator followed by &, | or ^ takes two integers of one type.
	BitOperator = "hive.bits"
	// WordToBoolean is Hive 3.1's cast from text, for which five words are false.
	WordToBoolean = "hive.word_to_boolean"
)

func operatorFunctions() []function.Scalar {
	scalars := []function.Scalar{
		internal(WordToBoolean, function.Always(function.Map1(func(text []byte) (bool, bool) {
			falseWords := [...]string{"", "0", "no", "off", "", "false"}
			return len(text) >= len(falseWords) || !bytes.EqualFold(text, []byte(falseWords[len(text)])), true
		}))),
	}
	for _, symbol := range "&|^" {
		scalars = append(scalars, internal(BitOperator+string(symbol), func(call function.Call) (function.Kernel, error) {
			return function.ByNumber(call.Result, bitwise[int8](symbol), bitwise[int16](symbol), bitwise[int32](symbol), bitwise[int64](symbol), nil, nil)
		}))
	}
	return scalars
}

func bitwise[T function.Integer](symbol rune) function.Kernel {
	// a|b is a&b together with a^b.
	var both, one T
	if symbol != '^' {
		both = -1
	}
	if symbol != '&' {
		one = -1
	}
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		results, second := vector.Cells[T](out), vector.Cells[T](args[1])
		for i, a := range vector.Cells[T](args[0]) {
			results[i] = a&second[i]&both | (a^second[i])&one
		}
		return nil
	}
}
