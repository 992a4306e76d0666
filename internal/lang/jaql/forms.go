package jaql

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/infer"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// form is a builtin that is written in Jaql, or that the binder knows. One that has a
// kernel too takes its parameters from that, and bind gives nil to leave a call to it.
type form struct {
	text       string
	parameters string
	bind       func(b *binder, args []value) value
	// lazy ones get their arguments unbound.
	lazy bool
}

func forms() map[string]form {
	same := form{text: "fn(value) value"}
	sameArray := form{bind: func(b *binder, args []value) value {
		if _, ok := args[0].(*stream); ok {
			return args[0]
		}
		return nil
	}}
	asArray := form{bind: func(b *binder, args []value) value {
		if _, ok := args[0].(*bag); ok {
			return b.asArray(args[0])
		}
		return sameArray.bind(b, args)
	}}
	return map[string]form{
		"inline": same, "const": same, "unrollLoop": same,
		"index":        {text: "fn(array, index) array[index]"},
		"topN":         {text: "fn(array, n, comparator) array -> denull() -> sort using comparator -> top n"},
		"perPartition": {text: "fn(input, f) f(input)"},
		"fence":        {text: "fn(input, f) input -> transform f($)"},
		"fencePush":    {text: "fn(value, f) if (not isnull value) f(value)"},

		"count":      {parameters: "array", bind: func(b *binder, args []value) value { return b.count(args[0]) }},
		"tee":        {parameters: "input, functions...", bind: (*binder).tee},
		"daisyChain": {parameters: "input, functions", bind: (*binder).daisyChain},

		"toArray": sameArray, "asArray": asArray, "emptyOnNull": asArray,
		"union": {bind: (*binder).concatenate}, "merge": {bind: (*binder).concatenate},
		"append":       {bind: func(b *binder, args []value) value { return serial(b.concatenate(args)) }},
		"any":          {bind: (*binder).anyElement},
		"slice":        {bind: (*binder).slice},
		"exists":       {bind: (*binder).exists},
		"range":        {bind: (*binder).longRange},
		"firstNonNull": {bind: (*binder).firstNonNull, lazy: true},
		"distinct": {bind: func(b *binder, args []value) value {
			if rows, ok := args[0].(*stream); ok {
				return b.distinct(rows)
			}
			return nil
		}},

		"jump":                     {parameters: "index, choices...", bind: (*binder).jump, lazy: true},
		"schemaof":                 {parameters: "value", bind: (*binder).schemaOf, lazy: true},
		"catch":                    {parameters: "value, options=null, context=null", bind: (*binder).catch, lazy: true},
		"timeout":                  {parameters: "value, millis=10000", bind: (*binder).timeout, lazy: true},
		"expectException":          {parameters: "value, classes...", bind: (*binder).expectFailure, lazy: true},
		"registerExceptionHandler": {parameters: "options", bind: (*binder).registerTolerance},

		"read":        {parameters: "descriptor", bind: func(b *binder, args []value) value { return b.read(args[0]) }},
		"write":       {parameters: "input, descriptor", bind: func(b *binder, args []value) value { return b.write(args[0], args[1]) }},
		"localRead":   {parameters: "descriptor", bind: func(b *binder, args []value) value { return serial(b.read(args[0])) }},
		"localWrite":  {parameters: "input, descriptor", bind: func(b *binder, args []value) value { return b.writeWith(b.stores.LocalWrite, args[0], args[1]) }},
		"mapReduce":   {parameters: "job", bind: (*binder).mapReduce},
		"mrAggregate": {text: mrAggregate},
	}
}

// refusal explains a builtin of the original that sengi lacks. It returns nil for any other name.
func refusal(name string) *diag.Error {
	switch name {
	case "javaudf", "javauda", "javaudacall", "addClassPath", "addRelativeClassPath", "nativeMR":
		return syntax.NeedsJava(name)
	case "xslt", "R", "buildModel", "chainedMap", "exprtree", "perf", "groupCombine",
		"streamSwitch", "tag", "retag", "tagFlatten", "tagSplit", "diamondTag", "listVariables",
		"catalogInsert", "catalogLookup", "hbaseShell", "catalogUpdate", "updateComment", "loadJobConf":
		return diag.New(diag.Unsupported, "sengi does not have Jaql's function %s", name)
	default:
		return nil
	}
}

func (b *binder) tee(args []value) value {
	b.beginEffect()
	return b.share(args[0], func(input value) value {
		for _, f := range args[1:] {
			b.discard(b.apply(f, []value{input}, nil))
		}
		return input
	})
}

// elementsOf takes apart an array whose length must be known.
func (b *binder) elementsOf(v value) []value {
	if literal, ok := v.(*array); ok {
		return literal.elements
	}
	return moreslices.Map(b.constant(b.asArray(v)).([]jaqlfn.Value), func(v jaqlfn.Value) value { return known(v) })
}

func (b *binder) daisyChain(args []value) value {
	result := args[0]
	for _, f := range b.elementsOf(args[1]) {
		result = b.apply(f, []value{result}, nil)
	}
	return result
}

func (b *binder) concatenate(args []value) value {
	if streams, ok := b.asStreams(args); ok {
		return b.union(streams)
	}
	return nil
}

func serial(v value) value {
	if rows, ok := v.(*stream); ok {
		return rows.serial()
	}
	return v
}

func (b *binder) anyElement(args []value) value {
	switch args[0].(type) {
	case *stream, *bag:
		return b.element(b.filter(args[0], native{apply: func(row ...value) value { return computed{not(b.truth(b.isNull(row[0])))} }}), 0)
	default:
		return nil
	}
}

func (b *binder) slice(args []value) value {
	if _, ok := args[0].(*stream); ok {
		return b.part(args[0], args[1], args[2])
	}
	return nil
}

func (b *binder) exists(args []value) value {
	switch v := args[0].(type) {
	case *stream:
		return known(b.constant(b.count(b.part(v, known(int64(0)), known(int64(0))))) == int64(1))
	case *bag:
		return computed{expr.Case(b.isNullBag(v), expr.Literal(boolType(), nil), not(b.isEmptyBag(v)))}
	default:
		return nil
	}
}

// longRange makes a stream of a range that is too long to be worth holding.
func (b *binder) longRange(args []value) value {
	const piece, long = 1024, 64 << 10
	if b.depth > 0 || !static(args...) || len(args) != 3 {
		return nil
	}
	bounds := moreslices.Map(args, b.constant)
	first, isLong := bounds[0].(int64)
	last, hasLast := bounds[1].(int64)
	if bounds[1] == nil {
		first, last, hasLast = 0, first-1, true
	}
	if !isLong || !hasLast || bounds[2] != int64(1) || last < first || last-first < long || last-first > 1<<34 || last > 1<<62 {
		return nil
	}
	var pieces []jaqlfn.Value
	for start := first; start <= last; start += piece {
		pieces = append(pieces, []jaqlfn.Value{start, min(start+piece-1, last)})
	}
	return b.expand(b.asStream(known(pieces)), native{apply: func(row ...value) value {
		return b.builtin("range", b.element(row[0], 0), b.element(row[0], 1))
	}})
}

func (b *binder) firstNonNull(args []value) value {
	if len(args) == 0 {
		return known(nil)
	}
	if b.depth > 0 {
		return computed{expr.Coalesce(moreslices.Map(args, func(arg value) *expr.Expr { return b.expr(b.force(arg)) })...)}
	}
	return b.share(b.force(args[0]), func(first value) value {
		return b.choose(b.isNull(first), func() value { return b.firstNonNull(args[1:]) }, func() value { return first })
	})
}

func (b *binder) jump(args []value) value {
	index := b.constant(b.force(args[0]))
	if index == nil {
		return known(nil)
	}
	at, err := jaqlfn.ExactLong(index)
	if b.check(err); at < 0 || at >= int64(len(args)-1) {
		b.check(diag.Errorf("jump has no choice numbered %d", at))
	}
	return b.force(args[at+1])
}

func (b *binder) schemaOf(args []value) value {
	if argument, ok := args[0].(unbound); ok {
		return known(b.infer(argument.Body))
	}
	return known(jaqlfn.SchemaOf(b.constant(args[0])))
}

// infer lets the analysis compute what is closed, has no effect and runs no job.
func (b *binder) infer(node syntax.Node) *jaqlfn.Schema {
	return infer.Schema(node, func(node syntax.Node) (result jaqlfn.Value, ok bool) {
		if len(syntax.NewFunction(syntax.Place{}, nil, nil, node).Free) > 0 {
			return nil, false
		}
		before := b.peeking
		b.peeking = true
		err := b.try(func() { ok = b.attempt(func() { result = b.constant(b.bind(node, nil)) }) == nil })
		b.peeking = before
		return result, ok && err == nil
	})
}

// toleranceIn reads errThresh. It returns nil if there is none.
func (b *binder) toleranceIn(options value) *tolerance {
	threshold := fieldOf(b.constant(options), "errThresh")
	if threshold == nil {
		return nil
	}
	limit, err := jaqlfn.ExactLong(threshold)
	b.check(err)
	return &tolerance{limit: limit}
}

func (b *binder) registerTolerance(args []value) value {
	b.beginEffect()
	if t := b.toleranceIn(args[0]); t != nil && !b.explaining {
		b.tolerance = t
	}
	return known(true)
}

func (b *binder) catch(args []value) value {
	body, ok := args[0].(unbound)
	if !ok {
		return args[0]
	}
	// Each call in the script counts its own failures, however often it is bound.
	if b.catches[body.Function] == nil {
		b.catches[body.Function] = b.toleranceIn(b.force(args[1]))
	}
	t := b.catches[body.Function]
	if t == nil {
		t = b.tolerance
	}
	if b.depth > 0 {
		return b.orNull(body.closure, t).apply()
	}
	var result jaqlfn.Value
	if err := b.try(func() { result = b.constant(b.force(body)) }); err != nil {
		b.check(b.bear(t, err))
	}
	return known(result)
}

func (b *binder) timeout(args []value) value {
	b.beginEffect()
	millis, err := jaqlfn.ExactLong(b.constant(b.force(args[1])))
	b.check(err)
	outer := b.ctx
	ctx, cancel := context.WithTimeout(outer, time.Duration(min(millis, 1<<40))*time.Millisecond)
	defer cancel()
	var result jaqlfn.Value
	b.ctx = ctx
	err = b.try(func() { result = b.constant(b.force(args[0])) })
	if b.ctx = outer; outer.Err() == nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = diag.Errorf("this took longer than its %d milliseconds", millis)
	}
	b.check(err)
	return known(result)
}

// expectFailure takes any failure for any of Java's classes.
func (b *binder) expectFailure(args []value) value {
	b.beginEffect()
	err := b.try(func() { b.constant(b.force(args[0])) })
	if err == nil {
		b.fail(diag.Errorf("expectException's argument did not fail"))
	}
	if slices.Contains([]diag.Kind{diag.Unsupported, diag.Bug}, diag.From(err).Kind) || b.ctx.Err() != nil {
		b.fail(err)
	}
	return known("Expected exception occured") //nolint:misspell // The original's.
}
