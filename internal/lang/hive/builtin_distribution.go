package hive

import (
	"math"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func distributionBuiltins() []*Builtin {
	return []*Builtin{
		declareAggregate("percentile", "integer, fraction -> double", "The exact percentile, between two values if need be. An array of fractions gives an array.",
			"percentile(age, 0.25) => 3.5", (*aggregateSite).percentile),
		declareAggregate("percentile_approx", "number, fraction, int? -> double", "An estimate of the same, from a histogram of 10,000 bins or so many.",
			"percentile_approx(age, array(0.5, 0.75)) => [3.0,4.0]", (*aggregateSite).approximatePercentile),
		declareAggregate("histogram_numeric", "number, int -> array", "The centres and heights of so many bins of uneven width.",
			`histogram_numeric(age, 2) => [{"x":3.0,"y":1.0},{"x":5.0,"y":1.0}]`, (*aggregateSite).histogram),
		declareAggregate("ngrams", "array, int, int, int? -> array", "Estimates the k most frequent runs of n words, in an array of words or of such arrays. A larger last argument is more exact.",
			`ngrams(array('a', 'b'), 2, 1) => [{"ngram":["a","b"],"estfrequency":2.0}]`, (*aggregateSite).ngrams),
		declareAggregate("context_ngrams", "array, array, int, int? -> array", "The same for the words that fill the nulls in a context.",
			`context_ngrams(array('a', 'b'), array('a', NULL), 1) => [{"ngram":["b"],"estfrequency":2.0}]`, (*aggregateSite).ngrams),
		declareAggregate("compute_stats", "any, any, int? -> struct", "What `ANALYZE TABLE` finds for a column, with a sketch of its values: `'hll'`, or `'fm'` and a number of bit vectors, or that number alone.",
			`compute_stats(age > 3, 16) => {"columntype":"Boolean","counttrues":1,"countfalses":1,"countnulls":0}`, (*aggregateSite).computeStats),
	}
}

// setting reads an argument that must be a constant integer. One that is left out has the usual value.
func (a *aggregateSite) setting(i int, least, usual int64) int64 {
	if i >= len(a.args) {
		return usual
	}
	var boxed any
	if a.args[i].typ.IsInteger() {
		boxed = a.constant(convert(a.args[i], types.Of(types.BigInt)))
	}
	number, ok := boxed.(int64)
	if !ok || number < least || number > math.MaxInt32 {
		a.fail(WrongArgumentType, a.node.Args[i], "this must be a constant int of at least %d", least)
	}
	return number
}

// measured is an argument that must be a number or a timestamp, as a double.
func (a *aggregateSite) measured(i int) value {
	if t := a.args[i].typ; !t.IsNumber() && t.Kind != types.Timestamp {
		a.fail(WrongArgumentType, a.node.Args[i], "%s needs a number, but this is %s", a.node.Name.Text, t)
	}
	return a.double(i)
}

// fractions makes a literal of the second argument: a double, or an array of them.
func (a *aggregateSite) fractions(withEnds bool) value {
	arg, t := a.args[1], double()
	if arg.typ.Kind == types.Array {
		t = types.ArrayOf(t)
	}
	boxed := a.constant(arg)
	toDouble := func(from types.Type, one any) any {
		return a.constant(a.argument(a.node.Args[1], literalOf(from, one), double()))
	}
	switch list, isList := boxed.([]any); {
	case len(expr.Columns(arg.Expr)) > 0:
		a.refuse(a.node.Args[1], "percentiles whose fraction is not a constant")
	case isList:
		for i, one := range list {
			list[i] = toDouble(arg.typ.Element(), one)
		}
	case t.Kind == types.Array:
		boxed = []any{}
	default:
		boxed = toDouble(arg.typ, boxed)
	}
	all, isList := boxed.([]any)
	if !isList {
		all = []any{boxed}
	}
	for _, one := range all {
		if fraction, ok := one.(float64); !ok || !(fraction > 0 && fraction < 1 || withEnds && (fraction == 0 || fraction == 1)) {
			a.fail(WrongArguments, a.node.Args[1], "a fraction must be between 0 and 1")
		}
	}
	return literalOf(t, boxed)
}

func (a *aggregateSite) percentile() value {
	if t := a.args[0].typ; !t.IsInteger() && t.Kind != types.Void {
		a.check(WrongArguments, a.node.Args[0], diag.Errorf("percentile needs integers, but this is %s", t).WithHint("percentile_approx takes any number."))
	}
	fractions := a.fractions(true)
	return a.of(hivefn.Percentile, fractions.typ, a.double(0), literal(types.BigInt, int64(math.MaxInt)), fractions)
}

func (a *aggregateSite) approximatePercentile() value {
	const usualBins = 10_000
	fractions := a.fractions(false)
	return a.of(hivefn.ApproximatePercentile, fractions.typ, a.measured(0), literal(types.BigInt, a.setting(2, 1, usualBins)), fractions)
}

func structArray(members ...types.Member) types.Type {
	return types.ArrayOf(types.Type{Kind: types.Struct, Members: members})
}

func (a *aggregateSite) histogram() value {
	result := structArray(types.Member{Name: "x", Type: double()}, types.Member{Name: "y", Type: double()})
	return a.of(hivefn.Histogram, result, a.measured(0), literal(types.BigInt, a.setting(1, 2, 0)))
}

func (a *aggregateSite) ngrams() value {
	const longest, fewestKept = 1 << 16, 1000
	words, sentences := types.ArrayOf(types.Of(types.String)), a.args[0]
	if sentences.typ.Equal(words) {
		sentences = call(function.MakeList, types.ArrayOf(words), sentences)
	} else if !sentences.typ.Equal(types.ArrayOf(words)) {
		a.fail(WrongArgumentType, a.node.Args[0], "this must be an array of strings, or an array of such arrays, but is %s", sentences.typ)
	}
	var context []any
	if a.node.Name.Text == "ngrams" {
		context = make([]any, min(a.setting(1, 1, 0), longest+1))
	} else if context, _ = a.constant(a.args[1]).([]any); !a.args[1].typ.Equal(words) || !slices.Contains(context, nil) {
		a.fail(WrongArgumentType, a.node.Args[1], "the context must be a constant array of strings, with at least one null")
	}
	if len(context) > longest {
		a.refuse(a.node.Args[1], "n-grams of more than %d words", longest)
	}
	wanted := a.setting(2, 1, 0)
	kept := wanted * a.setting(3, 1, 1)
	if kept < fewestKept {
		kept = fewestKept / wanted * wanted
	}
	result := structArray(types.Member{Name: "ngram", Type: words}, types.Member{Name: "estfrequency", Type: double()})
	return a.of(hivefn.NGrams, result, sentences, literalOf(words, context), literal(types.BigInt, wanted), literal(types.BigInt, kept))
}
