package piggybank

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

var windowNames = []string{"count", "row_number", "first_value", "last_value", "lead", "lag", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"}

func overResult(s *pigfn.Site) (pigfn.Field, error) {
	column := pigfn.ParseField("any")
	switch columns := s.Fields[0].Columns(); {
	case len(s.Options) == 0:
		return pigfn.BagOf(pigfn.TupleOf(column)), nil
	case s.Flag(0, false) && len(columns) == 1:
		column = columns[0].Named(columns[0].Name + "_over")
	default:
		name, declared, named := strings.Cut(s.Options[0], ":")
		if !named {
			name, declared = "result", name
		}
		if declared = strings.ToLower(declared); slices.Contains(strings.Fields("boolean int long float double chararray datetime biginteger bigdecimal"), declared) {
			column = pigfn.ParseField(declared)
		}
		column.Name = name
	}
	return pigfn.BagOf(pigfn.TupleOf(column)).Named(pigfn.Generated), nil
}

// window is one call of Over on one bag.
type window struct {
	tuples        pigfn.Bag
	before, after int
	args          []any
}

// value is the first field of a tuple, or null outside the bag.
func (w *window) value(row int) any {
	tuple, _ := pigfn.At(w.tuples, row).(pigfn.Tuple)
	return pigfn.At(tuple, 0)
}

func (w *window) bounds(row int) (start, end int) {
	if start, end = row-w.before, row+w.after+1; w.before == -1 {
		start = 0
	}
	if w.after == -1 {
		end = len(w.tuples)
	}
	return start, end
}

func wholeOr(value any, otherwise int) int {
	if value == nil {
		return otherwise
	}
	return int(value.(int32))
}

func newOver(s *pigfn.Site) (function.Kernel, error) {
	if name, constant := s.Literals[1].(string); constant {
		if _, err := new(window).function(name); err != nil {
			return nil, err
		}
	}
	declared := s.Result.Element.Fields[0].Type.Kind
	return s.Boxed(func(args []any) (any, error) {
		if args[0] == nil {
			return nil, nil
		}
		w := &window{args[0].(pigfn.Bag), wholeOr(pigfn.At(args, 2), -1), wholeOr(pigfn.At(args, 3), 0), args[min(4, len(args)):]}
		next, err := w.function(args[1].(string))
		results, fields := make(pigfn.Bag, len(w.tuples)), make(pigfn.Tuple, len(w.tuples))
		for row := 0; row < len(results) && err == nil; row++ {
			result := next(row)
			if number, _ := pigfn.Double(result); declared.IsInteger() && vector.KindOf(result).IsFloat() || declared == vector.Int32 && number != float64(int32(number)) {
				err = diag.New(diag.BadData, "Over's result %s does not fit the type in its DEFINE", pigfn.Print(result))
			}
			fields[row], results[row] = result, fields[row:row+1]
		}
		return results, err
	}), nil
}

// function returns what gives each row's result, for rows in order.
func (w *window) function(name string) (func(row int) any, error) {
	name = strings.ToLower(name)
	size := len(w.tuples)
	switch operation, typed, _ := strings.Cut(name, "("); name {
	case "row_number":
		return func(row int) any { return int32(row + 1) }, nil
	case "cume_dist":
		return func(row int) any { return float64(row+1) / float64(size) }, nil
	case "first_value":
		return func(row int) any { start, _ := w.bounds(row); return w.value(start) }, nil
	case "last_value":
		return func(row int) any { _, end := w.bounds(row); return w.value(end - 1) }, nil
	case "lead", "lag":
		step := wholeOr(pigfn.At(w.args, 0), 1)
		if name == "lag" {
			step = -step
		}
		return func(row int) any {
			if row += step; row < 0 || row >= size {
				return pigfn.At(w.args, 1)
			}
			return w.value(row)
		}, nil
	case "ntile":
		return func(row int) any { return int32(row*min(int(pigfn.At(w.args, 0).(int32)), size)/size + 1) }, nil
	case "rank", "dense_rank", "percent_rank":
		return w.ranking(name), nil
	default:
		if name != "count" && (typed == "" || !slices.Contains([]string{"sum", "avg", "min", "max"}, operation)) {
			return nil, diag.Errorf("Over has no function called %s", name).WithHint("It has %s, and ones like sum(int) or max(chararray).", strings.Join(windowNames, ", "))
		}
		return w.folding(operation), nil
	}
}

func (w *window) ranking(name string) func(row int) any {
	key := func(row int) any {
		return pigfn.Tuple(moreslices.Map(w.args, func(field any) any { return pigfn.At(w.tuples[row].(pigfn.Tuple), int(field.(int32))) }))
	}
	var rank, dense int32
	return func(row int) any {
		if _ = pigfn.At(w.args, 0).(int32); row == 0 || pigfn.Compare(key(row), key(row-1)) != 0 {
			rank, dense = int32(row+1), dense+1
		}
		switch name {
		case "rank":
			return rank
		case "dense_rank":
			return dense
		}
		return float64(rank-1) / float64(len(w.tuples)-1)
	}
}

// folding goes on from the last row's total while the window's start stays put.
func (w *window) folding(operation string) func(row int) any {
	var total any
	var count int64
	var from, next int
	return func(row int) any {
		start, end := w.bounds(row)
		if start = max(start, 0); start != from {
			total, count, from, next = nil, 0, start, start
		}
		for ; next < min(end, len(w.tuples)); next++ {
			if value := w.value(next); value != nil {
				if count++; operation != "count" {
					total = fold(operation, total, value)
				}
			}
		}
		switch sum, isBig := total.(vector.BigNumber); {
		case operation == "count":
			return count
		case operation != "avg" || total == nil:
			return total
		case isBig:
			return vector.BigNumber(javalike.BigDecimal(sum).DivideToDigits(javalike.BigFromLong(count), javalike.Decimal128))
		}
		sum, _ := pigfn.Double(total)
		return sum / float64(count)
	}
}

func fold(operation string, total, value any) any {
	if text, untyped := value.([]byte); untyped {
		var ok bool
		if value, ok = javalike.ParseDouble(text); !ok {
			return total
		}
	}
	if operation == "min" || operation == "max" {
		if order := pigfn.Compare(value, total); total == nil || order != 0 && order > 0 == (operation == "max") {
			return value
		}
		return total
	}
	switch number := value.(type) {
	case int32:
		return fold(operation, total, int64(number))
	case float32:
		return fold(operation, total, float64(number))
	case int64:
		sum, _ := total.(int64)
		return sum + number
	case vector.BigNumber:
		if total == nil {
			return number
		}
		return vector.BigNumber(javalike.BigDecimal(number).Add(javalike.BigDecimal(total.(vector.BigNumber))))
	}
	sum, _ := total.(float64)
	return sum + value.(float64)
}
