package jaql

import (
	"context"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/descriptor"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// fieldOf gives null for what is not a record.
func fieldOf(v jaqlfn.Value, name string) jaqlfn.Value {
	record, _ := v.(jaqlfn.Record)
	field, _ := record.Get(name)
	return field
}

func (b *binder) read(from value) value {
	b.checkNotPeeking()
	described := b.constant(from)
	if parts, ok := partsOf(described, "inoptions", "CompositeInputAdapter"); ok {
		return b.readParts(parts)
	}
	b.noteLocation(described)
	source, err := b.stores.Read(b.ctx, described, &b.ids)
	if b.check(err); source.Node == nil {
		rows := b.asStream(known(source.Values))
		rows.shuffled = source.Shuffled
		return rows
	}
	in := &input{Source: source, location: fieldOf(described, "location"), at: b.position()}
	b.inputs = append(b.inputs, in)
	rows := &stream{node: source.Node, inputs: []*input{in}, shuffled: source.Shuffled}
	if source.Path == nil {
		return b.withRow(rows, computed{source.Row})
	}
	rows.row = &scanned{source: source, made: source.Row, members: map[string]*scanned{}}
	return rows
}

func (b *binder) write(data, to value) value { return b.writeWith(b.stores.Write, data, to) }

func (b *binder) writeWith(store func(context.Context, jaqlfn.Value, plan.Node, *expr.Expr, *plan.IDs, descriptor.Execute) error, data, to value) value {
	b.beginEffect()
	rows, described := b.asStream(data), b.constant(to)
	if b.config.Trace != nil {
		b.noteWrite(rows, described)
		return known(described)
	}
	if parts, ok := partsOf(described, "outoptions", "CompositeOutputAdapter"); ok && !b.explaining {
		b.writeParts(rows, parts)
		return known(described)
	}
	row := b.expr(rows.row)
	if b.explaining {
		b.send(rows, b.printed(row, nil), io.Discard)
		return known(described)
	}
	b.check(b.prepare(rows))
	b.noteLocation(described)
	b.check(unlessRehearsed(store(b.ctx, described, rows.node, row, &b.ids, func(job *plan.Plan, outputs map[string]descriptor.Output) error {
		return b.runner.Execute(b.ctx, job, outputs)
	})))
	b.beginEffect()
	if location, ok := fieldOf(described, "location").(string); ok {
		for _, in := range b.inputs {
			in.replaced = in.replaced || in.location == location
		}
	}
	return known(described)
}

func (b *binder) printed(row *expr.Expr, schema *jaqlfn.Schema) *expr.Expr {
	order := known(nil)
	if schema != nil {
		order = known(schema)
	}
	return expr.Call(printRow, vector.Of(vector.Bytes), row, b.expr(order))
}

const mrAggregate = `fn(job) mapReduce({job.input, job.output, job.map, reduce: fn(key, values) (job."final")(key, (job."aggregate")(key, values))})`

// mapReduce calls each map function once, on its whole input, and each combine function once for each key.
func (b *binder) mapReduce(args []value) value {
	b.beginEffect()
	option := func(name string) value { return b.settle(b.step(args[0], jaqlfn.MemberStep, known(name))) }
	given := func(v value) bool { _, ok := v.(*closure); return ok || b.constant(v) != nil }
	inputs, maps, combine, reduce := option("input"), option("map"), option("combine"), option("reduce")
	if !given(inputs) || !given(maps) || !given(option("output")) || given(combine) && !given(reduce) {
		b.fail(diag.Errorf("mapReduce needs input, output and map, and reduce if it has combine"))
	}
	_, several := b.constant(inputs).([]jaqlfn.Value)
	each := func(v value) []value {
		if !several {
			return []value{v}
		}
		if elements := b.elementsOf(v); len(elements) == len(b.elementsOf(inputs)) && len(elements) > 0 {
			return elements
		}
		panic(diag.Errorf("mapReduce needs a map function, and any combine function, for each input").At(b.position()))
	}
	var pairs []*stream
	var keys, combiners []value
	for i, input := range each(inputs) {
		rows := *b.asStream(b.apply(each(maps)[i], []value{b.read(input)}, nil))
		rows.shuffled = true
		pairs, keys = append(pairs, &rows), append(keys, b.picker(0))
	}
	if !given(reduce) {
		return b.write(b.transform(b.union(pairs), b.picker(1)), option("output"))
	}
	if given(combine) {
		combiners = each(combine)
	}
	reducer := native{apply: func(args ...value) value {
		for i := 1; i < len(args); i++ {
			if args[i] = b.transform(args[i], b.picker(1)); combiners != nil {
				values := args[i]
				args[i] = computed{expr.Case(b.truth(b.builtin("exists", values)), b.expr(b.perRow(combiners[i-1], args[0], values)), b.expr(arrayOf()))}
			}
		}
		return b.perRow(reduce, args...)
	}}
	return b.write(b.group(moreslices.Map(pairs, func(s *stream) value { return s }), keys, reducer), option("output"))
}
