package scriptfn

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/vector"
)

const callName, inOrderName = "script.call", "script.call_in_order"

// assignsGlobal finds the statement that a Python function needs in order to number or rank rows.
var assignsGlobal = regexp.MustCompile(`(?m)^[ \t]+global[ \t]+\w`)

// Field describes an argument or a result.
type Field struct {
	Name string
	// Code is the constant of Pig's DataType, and Declaration the field as DESCRIBE prints it.
	Code        int32
	Declaration string
	Members     []Field
}

// Site is one call of a function in a script.
type Site struct {
	Function
	Args   []Field
	Result Field
	// Zone is the default one for casts, as for pigfn.Cast.
	Zone     string
	Position diag.Position
}

// Call applies the function to the fields of a tuple, and casts its results to a layout.
func (s *Site) Call(result *vector.Type, args *expr.Expr) *expr.Expr {
	pool := s.Library.pool
	pool.sites = append(pool.sites, s)
	name := callName
	if assignsGlobal.MatchString(s.Library.Source.Text) {
		name = inOrderName
	}
	// The function's name is there for EXPLAIN.
	return expr.Call(name, result, args, expr.Literal(vector.Of(vector.Int32), int32(len(pool.sites)-1)), expr.Literal(vector.Of(vector.String), s.Name)).At(s.Position)
}

// Functions declares what Site.Call needs. A function may keep state or have effects, so it is volatile.
func (p *Pool) Functions() function.Set {
	return function.Set{Scalars: []function.Scalar{
		{Declaration: function.Declaration{Name: callName}, Volatile: true, SeesNulls: true, New: p.newKernel},
		{Declaration: function.Declaration{Name: inOrderName}, Volatile: true, Sequential: true, SeesNulls: true, New: p.newKernel},
	}}
}

// arguments has a tuple for each of a batch's calls.
type arguments struct {
	tuples *vector.Vector
	count  int
}

func (a arguments) boxed(row int) vector.Tuple {
	fields, _ := pigfn.Box(a.tuples, row).(vector.Tuple)
	return fields
}

func (p *Pool) newKernel(call function.Call) (function.Kernel, error) {
	site := p.sites[call.Literals[1].(int32)]
	convert := NewConverter(site.Name, call.Result, site.Zone, " A tuple is a tuple, a list is a bag and a dict is a map.")
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		if out.Len() == 0 {
			return nil
		}
		var results []any
		err := p.borrow(site.Library, func(borrowed interpreter) (err error) {
			results, err = borrowed.call(site, arguments{args[0], out.Len()})
			return err
		})
		if problem, ok := errors.AsType[*diag.Error](err); ok {
			return problem.WithHint("%s", strings.TrimSpace(strings.TrimSpace(problem.Hint)+"\nCalled at "+site.Position.String()+"."))
		} else if err != nil {
			return err
		}
		return convert(ctx, results, out)
	}, nil
}

// Converter makes out a view of a function's boxed results, in the layout that the function declared.
type Converter func(ctx function.Context, results []any, out *vector.Vector) error

// NewConverter fails at a result that would lose its value. Advice ends the hint for that.
func NewConverter(name string, layout *vector.Type, zone, advice string) Converter {
	tagged := vector.Of(vector.Tagged)
	cast := pigfn.NewCaster(tagged, layout, zone)
	var values vector.Vector
	return func(ctx function.Context, results []any, out *vector.Vector) error {
		values.Reset(tagged, len(results))
		for row, result := range results {
			if layout.Kind == vector.String && vector.KindOf(result) >= vector.List {
				result = pigfn.Show(result)
			}
			if !fits(result, layout) {
				return diag.New(diag.BadData, "%s returned %.200s, which does not fit its output schema", name, pigfn.Show(result)).
					WithHint("Return what the schema declares, or declare what is returned.%s", advice)
			}
			values.SetValue(row, result)
		}
		cast, err := cast(ctx, &values)
		if err == nil {
			out.View(out.Type, cast)
		}
		return err
	}
}

// fits reports whether casting a result to a layout keeps its value. Pig casts nothing, and shows a result as it is.
func fits(value any, layout *vector.Type) bool {
	all := func(items []any, layout *vector.Type) bool {
		for _, item := range items {
			if !fits(item, layout) {
				return false
			}
		}
		return true
	}
	kind := layout.Kind
	if value == nil || kind == vector.Tagged {
		return true
	}
	switch value := value.(type) {
	case vector.Tuple:
		for i, field := range layout.Fields {
			if len(value) != len(layout.Fields) || !fits(value[i], field.Type) {
				return false
			}
		}
		return kind == vector.Struct || kind == vector.List && layout.Element.Kind == vector.Tagged
	case []any:
		return kind == vector.List && layout.Element.Kind != vector.Tagged && all(value, layout.Element)
	case []vector.Entry:
		for _, entry := range value {
			if kind != vector.Map || !fits(entry.Key, layout.Element.Fields[0].Type) || !fits(entry.Value, layout.Element.Fields[1].Type) {
				return false
			}
		}
		return kind == vector.Map
	case []byte:
		return fits(string(value), layout)
	case string:
		return textFits(value, kind)
	case bool:
		return kind == vector.Bool || kind == vector.String
	case int32:
		return fits(int64(value), layout)
	case int64:
		return kind == vector.Int32 && value == int64(int32(value)) || kind == vector.Int64 || fits(vector.BigNumber{}, layout)
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<63 && kind.IsInteger() {
			return fits(int64(value), layout)
		}
	}
	return kind.IsFloat() || kind == vector.BigDecimal || kind == vector.String
}

func textFits(text string, kind vector.Kind) bool {
	var err error
	switch {
	case kind.IsInteger():
		_, err = strconv.ParseInt(text, 10, 8*kind.Width())
	case kind.IsFloat(), kind == vector.BigDecimal:
		_, err = strconv.ParseFloat(text, 64)
	case kind == vector.Bool:
		return text == "true" || text == "false"
	default:
		return kind == vector.String || kind == vector.DateTime
	}
	return err == nil
}
