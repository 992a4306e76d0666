package hivefn

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// Printf takes a format, and values that are booleans, integers, floats or strings.
	Printf = "hive.printf"
	// FormatNumber takes a decimal or a Float64, and an Int32 count of places or a literal pattern.
	FormatNumber = "hive.format_number"
)

func printingFunctions() []function.Scalar {
	return []function.Scalar{seeingNulls(fallible(Printf, newPrintf)), fallible(FormatNumber, newFormatNumber)}
}

func newPrintf(call function.Call) (function.Kernel, error) {
	formats, err := function.NewCompiler(call.Literals[0], javalike.CompileFormatter)
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		if args[0].IsNull(row) {
			out.SetNull(row)
			return nil
		}
		format, err := formats.Of(args[0].Bytes(row))
		if err != nil {
			return err
		}
		printed, err := format.AppendRow(out.Data(), args[1:], row)
		out.SetAppended(row, printed)
		return err
	}), err
}

func newFormatNumber(call function.Call) (_ function.Kernel, err error) {
	format, places := new(javalike.DecimalFormat), -1
	pattern, hasPattern := call.Literals[1].(string)
	if hasPattern {
		format, err = javalike.CompileDecimalFormat(pattern)
	}
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		if !hasPattern && (intAt(args[1], row) != places || places < 0) {
			if places = intAt(args[1], row); places < 0 {
				return diag.Errorf("format_number cannot print %d places", places)
			}
			*format = javalike.GroupedFormat(places)
		}
		if t := args[0].Type; t.Kind == vector.Decimal {
			out.SetAppended(row, format.AppendDecimal(out.Data(), vector.Cells[vector.Int128](args[0])[row], int(t.Scale)))
		} else {
			out.SetAppended(row, format.AppendDouble(out.Data(), vector.Cells[float64](args[0])[row]))
		}
		return nil
	}), err
}
