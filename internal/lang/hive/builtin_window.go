package hive

import (
	"strings"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func declareWindow(name, signature, help, example string, rule func(*aggregateSite) value) *Builtin {
	f := declareSpecial(name, signature, help, strings.Replace(example, " => ", " OVER (ORDER BY age) FROM pets => ", 1), nil)
	f.windows = true
	f.bindSyntax = func(b *binder, s *scope, node *syntax.Call) value {
		least, most := f.arity()
		b.requireArguments(node, least, most)
		return rule(b.windowSite(s, node))
	}
	return f
}

func windowBuiltins() []*Builtin {
	ranking := func(name, core string, result types.Kind, help, answer string) *Builtin {
		takes := "any...?"
		if core == function.RowNumber {
			takes = ""
		}
		return declareWindow(name, takes+" -> "+result.String(), help, name+"() => "+answer, func(a *aggregateSite) value { return a.of(core, types.Of(result)) })
	}
	return []*Builtin{
		ranking("row_number", function.RowNumber, types.Int, "The row's place in its partition, from 1.", "1; 2"),
		ranking("rank", function.Rank, types.Int, "The place of the first row with the same `ORDER BY` keys. Arguments are ignored.", "1; 2"),
		ranking("dense_rank", function.DenseRank, types.Int, "The same without gaps.", "1; 2"),
		ranking("percent_rank", function.PercentRank, types.Double, "The share of the other rows that rank before this one.", "0.0; 1.0"),
		ranking("cume_dist", function.CumulativeShare, types.Double, "The share of the rows that do not rank after this one.", "0.5; 1.0"),
		declareWindow("ntile", "int -> int", "Cuts the partition into so many runs, and gives the number of the row's.", "ntile(2) => 1; 2", (*aggregateSite).tile),
		declareWindow("lag", "any, int?, any? -> any", "The value one row back, or so many. Before the first row it is null, or the third argument.", "lag(age) => NULL; 3",
			func(a *aggregateSite) value { return a.shift(-1) }),
		declareWindow("lead", "any, int?, any? -> any", "The same, looking forward.", "lead(age, 1, 0) => 5; 0", func(a *aggregateSite) value { return a.shift(1) }),
		declareWindow("first_value", "any, boolean? -> any", "The value in the frame's first row, or with `true` the first that is not null.", "first_value(name) => Rex; Rex",
			func(a *aggregateSite) value { return a.frameEnd(function.FrameFirst) }),
		declareWindow("last_value", "any, boolean? -> any", "The same from the frame's end.", "last_value(name) => Rex; Tom",
			func(a *aggregateSite) value { return a.frameEnd(function.FrameLast) }),
	}
}

func (a *aggregateSite) tile() value {
	count := a.args[0]
	if !count.typ.IsNumber() && !count.typ.IsText() {
		a.fail(WrongArgumentType, a.node.Args[0], "the number of tiles must be an int, but is %s", count.typ)
	}
	return a.of(function.Tile, types.Of(types.Int), convert(count, types.Of(types.Int)))
}

func (a *aggregateSite) shift(direction int32) value {
	args := []value{a.args[0], literal(types.Int, direction)}
	if len(a.args) > 1 {
		rows, ok := a.constant(a.args[1]).(int32)
		if !ok || rows < 0 {
			a.fail(WrongArgumentType, a.node.Args[1], "the number of rows must be a constant int, and not negative")
		}
		args[1] = literal(types.Int, direction*rows)
	}
	if len(a.args) > 2 {
		args = append(args, a.cast(a.node.Args[2], a.args[2], args[0].typ))
	}
	return a.of(function.Shift, args[0].typ, args...)
}

func (a *aggregateSite) frameEnd(name string) value {
	var skips, ok bool
	if len(a.args) > 1 {
		if skips, ok = a.constant(a.args[1]).(bool); !ok {
			a.fail(WrongArgumentType, a.node.Args[1], "this must be true, to skip nulls, or false")
		}
	}
	return a.of(name, a.args[0].typ, a.args[0], literal(types.Boolean, skips))
}
