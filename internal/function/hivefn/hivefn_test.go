package hivefn

import (
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

type quiet struct{}

func (quiet) Dirty(string, *vector.Vector, int) {}

type failer interface{ Fatal(...any) }

// prepare returns a function that runs a kernel. Arguments marked Const count as literals.
func prepare(t failer, name string, result *vector.Type, args ...*vector.Vector) func() *vector.Vector {
	call := function.Call{Result: result, Literals: make([]any, len(args))}
	for i, arg := range args {
		if call.Args = append(call.Args, arg.Type); arg.Const {
			call.Literals[i] = arg.Value(0)
		}
	}
	kernel, err := function.NewRegistry(Set()).Scalar(name).New(call)
	if err != nil {
		t.Fatal(err)
	}
	out := new(vector.Vector)
	return func() *vector.Vector {
		out.Reset(result, args[0].Len())
		out.AddNulls(args[0])
		if err := kernel(quiet{}, args, out); err != nil {
			t.Fatal(err)
		}
		return out
	}
}

func repeated(t *vector.Type, rows int, value any) *vector.Vector {
	v := vector.FromValues(t, slices.Repeat([]any{value}, rows)...)
	v.Const = true
	return v
}

func drawDecimalType(t *rapid.T) *vector.Type {
	precision := rapid.Uint8Range(1, vector.MaxPrecision).Draw(t, "precision")
	return vector.DecimalOf(precision, rapid.Uint8Range(0, precision).Draw(t, "scale"))
}

// rounded prints an exact number as a decimal of the type, or gives nil if it does not fit.
// FloatString rounds half away from zero, as HiveDecimal does.
func rounded(exact *big.Rat, t *vector.Type) any {
	printed := exact.FloatString(int(t.Scale))
	digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(printed), "0")
	switch {
	case len(digits) > int(t.Precision):
		return nil
	case digits == "":
		return strings.TrimPrefix(printed, "-")
	}
	return printed
}

func TestDecimalsAgreeWithExactFractions(t *testing.T) {
	text := vector.Of(vector.String)
	rapid.Check(t, func(t *rapid.T) {
		check := func(what string, got *vector.Vector, exact *big.Rat) {
			var printed any
			if !got.IsNull(0) {
				printed = prepare(t, FormatPadded, text, got)().Value(0)
			}
			if want := rounded(exact, got.Type); printed != want {
				t.Fatalf("%s as %s: got %v, want %v", what, got.Type, printed, want)
			}
		}
		var operands [2]*vector.Vector
		var exact [2]*big.Rat
		for i := range operands {
			written := rapid.StringMatching(`-?([0-9]{1,24}|9{1,24}|0)\.([0-9]{1,30}|9{1,20})(e-?[0-9])?`).Draw(t, "number")
			exact[i], _ = new(big.Rat).SetString(written)
			operands[i] = prepare(t, Parse, drawDecimalType(t), repeated(text, 1, written))()
			if check(written, operands[i], exact[i]); operands[i].IsNull(0) {
				return
			}
			exact[i].SetString(exact[i].FloatString(int(operands[i].Type.Scale)))
		}
		a, b := operands[0].Type, operands[1].Type
		for symbol, operation := range map[string]func(z, x, y *big.Rat) *big.Rat{
			"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo, "%": remainder,
		} {
			// The scales that need no rounding take the fastest loops.
			for _, scale := range []uint8{a.Scale, max(a.Scale, b.Scale), min(a.Scale+b.Scale, vector.MaxPrecision)} {
				if exact[1].Sign() != 0 || symbol != "/" && symbol != "%" {
					wide := vector.DecimalOf(vector.MaxPrecision, scale)
					check(symbol, prepare(t, DecimalOperator+symbol, wide, operands[:]...)(), operation(new(big.Rat), exact[0], exact[1]))
				}
			}
		}
		check("<=>", prepare(t, DecimalOperator+"<=>", vector.DecimalOf(1, 0), operands[:]...)(), big.NewRat(int64(exact[0].Cmp(exact[1])), 1))
		check("a cast", prepare(t, ConvertDecimal, b, operands[0])(), exact[0])
	})
}

func TestDoublesBecomeTheDecimalsThatTheyPrintAs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := rapid.StringMatching(`-?[0-9]{1,9}\.[0-9]{0,5}5?`).Draw(t, "number")
		exact, _ := new(big.Rat).SetString(written)
		double, _ := exact.Float64()
		to := vector.DecimalOf(rapid.Uint8Range(8, 20).Draw(t, "precision"), rapid.Uint8Range(0, 8).Draw(t, "scale"))
		var got any
		if converted := prepare(t, ConvertDecimal, to, repeated(vector.Of(vector.Float64), 1, double))(); !converted.IsNull(0) {
			got = prepare(t, FormatPadded, vector.Of(vector.String), converted)().Value(0)
		}
		if want := rounded(exact, to); got != want {
			t.Fatalf("%s as %s: got %v, want %v", written, to, got, want)
		}
	})
}

func TestLikePiecesAgreeWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, text := rapid.StringMatching(`[ab%_]{0,7}`).Draw(t, "pattern"), rapid.StringMatching(`[abé]{0,2}[ab]{0,7}`).Draw(t, "text")
		want := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(source) + "$").MatchString(text)
		words := vector.Of(vector.String)
		if got := prepare(t, Like, vector.Of(vector.Bool), repeated(words, 1, text), repeated(words, 1, source))().Value(0); got != want {
			t.Fatalf("%q LIKE %q gave %v", text, source, got)
		}
	})
}

func TestSetsFindTheirMembers(t *testing.T) {
	values := map[vector.Kind]*rapid.Generator[any]{
		vector.Int32:   rapid.Int32Range(-40, 40).AsAny(),
		vector.String:  rapid.StringMatching(`[ab]{0,5}`).AsAny(),
		vector.Decimal: rapid.Map(rapid.Int64Range(-40, 40), vector.Int128Of).AsAny(),
	}
	for kind, value := range values {
		rapid.Check(t, func(t *rapid.T) {
			members, sought := rapid.SliceOfN(value, 1, 40).Draw(t, "members"), rapid.SliceOfN(value, 1, 20).Draw(t, "sought")
			set := repeated(vector.ListOf(vector.Of(kind)), len(sought), members)
			found := prepare(t, function.InSet, vector.Of(vector.Bool), vector.FromValues(vector.Of(kind), sought...), set)()
			for row, one := range sought {
				if found.Value(row) != slices.Contains(members, one) {
					t.Fatalf("%v in %v gave %v", one, members, found.Value(row))
				}
			}
		})
	}
}

func remainder(z, x, y *big.Rat) *big.Rat {
	z.Quo(x, y)
	return z.Sub(x, z.Mul(y, z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))))
}

// A value that is written with escapes and read again must be the same, whatever its strings hold.
func TestFieldsSurviveTheirTextForm(t *testing.T) {
	text, separators := vector.Of(vector.String), []byte("|,:;=!#")
	layout := Layout{Separators: separators, Null: `\N`, Escape: &format.Escape{Byte: '\\', Separators: separators, LineEnds: true}}
	nested := vector.ListOf(vector.StructOf(
		vector.Field{Type: vector.MapOf(text, vector.ListOf(vector.Of(vector.Int32)))}, vector.Field{Type: vector.UnionOf(text, vector.Of(vector.Bytes))}))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringMatching(`[a|,:;=\\N\né]{1,4}`)
		values := vector.New(nested, 0)
		for range rapid.IntRange(1, 3).Draw(t, "rows") {
			var elements []any
			for _, word := range rapid.SliceOfN(words, 0, 3).Draw(t, "elements") {
				entries := []vector.Entry{}
				for i, key := range rapid.SliceOfNDistinct(words, 0, 150, rapid.ID).Draw(t, "keys") {
					entries = append(entries, vector.Entry{Key: key, Value: []any{int32(i), nil}[:i%3]})
				}
				elements = append(elements, vector.Tuple{entries, []any{vector.Tuple{int8(0), word, nil}, vector.Tuple{int8(1), nil, []byte(word)}, nil}[len(word)%3]})
			}
			values.AppendValue(elements)
		}
		literal := repeated(text, values.Len(), layout.String())
		read := prepare(t, ReadField, nested, prepare(t, WriteField, text, values, literal)(), literal)()
		for row := range values.Len() {
			if !reflect.DeepEqual(read.Value(row), values.Value(row)) {
				t.Fatalf("%q came back as %q", values.Value(row), read.Value(row))
			}
		}
	})
}

func FuzzReadField(f *testing.F) {
	f.Add("a:1;YQ==,b|0,2020-01-01", true)
	text := vector.Of(vector.String)
	nested := vector.StructOf(
		vector.Field{Type: vector.MapOf(&vector.Type{Kind: vector.String, Form: vector.Char, Length: 2}, vector.ListOf(vector.Of(vector.Bytes)))},
		vector.Field{Type: vector.UnionOf(vector.Of(vector.Timestamp), vector.DecimalOf(5, 2))})
	f.Fuzz(func(t *testing.T, field string, escaped bool) {
		layout := Layout{Separators: []byte("\t|,:;"), Null: "-"}
		if escaped {
			layout.Escape = &format.Escape{Byte: '\\'}
		}
		read := prepare(t, ReadField, nested, repeated(text, 2, field), repeated(text, 2, layout.String()))()
		if printed := prepare(t, PrintJSON, text, read)(); printed.Value(0) != printed.Value(1) {
			t.Fatalf("equal fields gave %q and %q", printed.Value(0), printed.Value(1))
		}
	})
}

// For patterns that cannot match the empty string, Java's split and Go's agree on text that is not empty.
func TestSplitAgreesWithRegexp(t *testing.T) {
	text := vector.Of(vector.String)
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.SampledFrom([]string{" ", " +", "[ ,]", "[ ,]+", ", ", "é"}).Draw(t, "pattern")
		lines := rapid.SliceOfN(rapid.StringMatching(`[aé ,]{1,40}`), 1, 5).Draw(t, "lines")
		column := vector.New(text, 0)
		for _, line := range lines {
			column.AppendValue(line)
		}
		got := prepare(t, "hive.split", vector.ListOf(text), column, repeated(text, len(lines), pattern))()
		for row, line := range lines {
			want := regexp.MustCompile(pattern).Split(line, -1)
			if !slices.EqualFunc(got.Value(row).([]any), want, func(a any, b string) bool { return a == b }) {
				t.Fatalf("got %q, want %q", got.Value(row), want)
			}
		}
	})
}

func TestKernelsDoNotAllocatePerRow(t *testing.T) {
	const rows = 500
	text, number, double, flag, money := vector.Of(vector.String), vector.Of(vector.Int32), vector.Of(vector.Float64), vector.Of(vector.Bool), vector.DecimalOf(20, 2)
	line, price := repeated(text, rows, "Some wörds,  and more"), repeated(money, rows, vector.Int128{Low: 1999})
	literal := func(value string) *vector.Vector { return repeated(text, rows, value) }
	for name, run := range map[string]func() *vector.Vector{
		"split at a byte":   prepare(t, "hive.split", vector.ListOf(text), line, literal(" ")),
		"split at a regex":  prepare(t, "hive.split", vector.ListOf(text), line, literal(`\W+`)),
		"like":              prepare(t, Like, flag, line, literal("S_me%more")),
		"lower":             prepare(t, "hive.lower", text, line),
		"substr":            prepare(t, "hive.substr", text, line, repeated(number, rows, int32(3))),
		"parse an int":      prepare(t, Parse, number, literal("+1.5")),
		"parse a decimal":   prepare(t, Parse, money, literal("19.99")),
		"divide decimals":   prepare(t, DecimalOperator+"/", money, price, price),
		"print a decimal":   prepare(t, FormatPadded, text, price),
		"read a map":        prepare(t, ReadField, vector.MapOf(text, money), literal("a:1.5,b:2"), literal(Layout{Separators: []byte("|,:")}.String())),
		"parse a timestamp": prepare(t, Parse, vector.Of(vector.Timestamp), literal("2020-01-02 03:04:05.6")),
		"round":             prepare(t, Round, double, repeated(double, rows, 1.005), repeated(number, rows, int32(2))),
	} {
		if allocations := testing.AllocsPerRun(5, func() { run() }); allocations > rows/50 {
			t.Errorf("%s: %v allocations for %d rows", name, allocations, rows)
		}
	}
}
