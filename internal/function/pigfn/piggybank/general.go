package piggybank

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func generalBuiltins() []*pigfn.Builtin {
	test := func(name, help, example string, holds func(text []byte) bool) *pigfn.Builtin {
		return pigfn.Declare(name, "chararray -> boolean", help, example, pigfn.Rowwise(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
			vector.Cells[bool](out)[row] = !args[0].IsNull(row) && holds(args[0].Bytes(row))
			return nil
		})).With(pigfn.SeesNulls)
	}
	isWhole := func(size int) func([]byte) bool {
		return func(text []byte) bool { _, err := strconv.ParseInt(vector.AsString(text), 10, size); return err == nil }
	}
	tupleOfBag := func(s *pigfn.Site) (pigfn.Field, error) { return s.Fields[0].Fields[0].Named(s.Fields[0].Name), nil }
	choice := func(name, help, example string, parity int, body pigfn.Body) *pigfn.Builtin {
		return pigfn.Declare("decode."+name, "any, any, any... -> @:chararray", help, example, func(s *pigfn.Site) (function.Kernel, error) {
			if len(s.Args)%2 != parity {
				return nil, diag.Errorf("%s needs a last argument for all other cases", name)
			}
			return s.Boxed(func(args []any) (any, error) {
				if args[0] == nil {
					return nil, nil
				}
				result, err := body(args)
				if _, isText := result.(string); !isText {
					return nil, err
				}
				return result, err
			}), nil
		}).With(pigfn.SeesNulls | pigfn.Fallible)
	}
	return []*pigfn.Builtin{
		pigfn.Declare("Over", "bag, chararray, any?... -> bag",
			"A window function of the first field, for each tuple of an ordered bag. After its name come the rows before and after (-1 for all), and its own arguments. "+
				"The names are "+strings.Join(windowNames, ", ")+", and sum, avg, min or max with a type.",
			"Over({(1),(2),(3)}, 'sum(int)') => {(1),(3),(6)}", newOver).
			Constructed("[the result's type, name:type, or 'true' for that of the field]", "").Shaped(overResult).With(pigfn.SeesNulls | pigfn.Fallible),
		pigfn.Declare("Stitch", "bag... -> bag", "Joins the tuples of some bags by their places.", "Stitch({(1),(2)}, {('a'),('b')}) => {(1,a),(2,b)}", pigfn.NewZip).
			Shaped(pigfn.Zipped("stitched")),
		pigfn.Declare("MaxTupleBy1stField", "bag -> tuple", "The tuple with the greatest first field.", "MaxTupleBy1stField({(1L,'a'),(2L,'b')}) => (2,b)", pigfn.Boxed(extremal(0, 1))).Shaped(tupleOfBag),
		pigfn.Declare("ExtremalTupleByNthField", "bag -> tuple", "The tuple with the greatest or least value in a field.", "ExtremalTupleByNthField({(1,'b'),(2,'a')}) => (2,a)", newExtremal).
			Constructed("[the field, from 1], ['max' or 'min']", "'2', 'min'").Shaped(tupleOfBag),
		pigfn.Declare("util.ToBag", "any... -> {()}", "A bag of the arguments that are not null.", "ToBag(1, null, 2) => {(1),(2)}", pigfn.Boxed(func(args []any) (any, error) {
			return moreslices.Map(slices.DeleteFunc(args, func(value any) bool { return value == nil }), func(value any) any { return pigfn.Tuple{value} }), nil
		})).With(pigfn.SeesNulls),
		test("IsInt", "Tests whether text is an int.", "IsInt('1.5') => false", isWhole(32)),
		test("IsLong", "Tests whether text is a long.", "IsLong('5000000000') => true", isWhole(64)),
		test("IsDouble IsFloat", "Tests whether text is a floating-point number.", "IsDouble('1e3') => true", func(text []byte) bool { _, ok := javalike.ParseDouble(text); return ok }),
		test("IsNumeric", "Tests for digits, with an optional minus and fraction.", "IsNumeric('-1.5') => true", func(text []byte) bool {
			isDigits := func(text []byte) bool { return len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 }
			whole, fraction, hasPoint := bytes.Cut(bytes.TrimPrefix(text, []byte("-")), []byte("."))
			return isDigits(whole) && (!hasPoint || isDigits(fraction))
		}),
		choice("Decode", "Takes a value, pairs of a value and its text, and a text for all others.", "Decode(2, 1, 'a', 2, 'b', 'c') => b", 0, func(args []any) (any, error) {
			return firstHolding(args[1:], 0, func(test any) bool { return pigfn.Compare(test, args[0]) == 0 }), nil
		}),
		choice("Bin", "Takes a number, pairs of a text and its upper bound, and a text for all above.", "Bin(5, 'low', 3, 'mid', 7, 'high') => mid", 0, func(args []any) (any, error) {
			value, numbers := pigfn.Double(args[0])
			result := firstHolding(args[1:], 1, func(test any) bool {
				bound, ok := pigfn.Double(test)
				numbers = numbers && ok
				return !ok || value <= bound
			})
			if !numbers {
				return nil, nil
			}
			return result, nil
		}),
		choice("BinCond", "Takes pairs of a condition and its text, and a text for when none holds.", "BinCond(false, 'a', true, 'b', 'c') => b", 1, func(args []any) (any, error) {
			return firstHolding(args, 0, func(test any) bool { return test.(bool) }), nil
		}),
	}
}

// firstHolding takes pairs, whose test is at index 0 or 1, and a last value. It gives the other half of the first pair that holds.
func firstHolding(args []any, test int, holds func(any) bool) any {
	for ; len(args) > 1; args = args[2:] {
		if holds(args[test]) {
			return args[1-test]
		}
	}
	return args[0]
}

func newExtremal(s *pigfn.Site) (function.Kernel, error) {
	field, err := s.Whole(0, 1)
	if err == nil && field < 1 {
		err = diag.Errorf("ExtremalTupleByNthField counts fields from 1")
	}
	startsOrder := func(prefix string) bool {
		return len(s.Options) > 1 && strings.HasPrefix(strings.ToLower(strings.TrimSpace(s.Options[1])), prefix)
	}
	if slices.ContainsFunc([]string{"min", "desc", "-", "small", "least"}, startsOrder) {
		return s.Boxed(extremal(field-1, -1)), err
	}
	return s.Boxed(extremal(field-1, 1)), err
}

func extremal(field, sign int) pigfn.Body {
	return func(args []any) (best any, _ error) {
		var bestValue any
		for _, tuple := range args[0].(pigfn.Bag) {
			if value := pigfn.At(tuple.(pigfn.Tuple), field); value != nil && (best == nil || sign*pigfn.Compare(value, bestValue) > 0) {
				best, bestValue = tuple, value
			}
		}
		return best, nil
	}
}
