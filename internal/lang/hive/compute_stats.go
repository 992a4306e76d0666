package hive

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// computeStats gives, as one struct, what ANALYZE TABLE finds out about a column.
func (a *aggregateSite) computeStats() value {
	v, long := a.args[0], types.Of(types.BigInt)
	kind := map[types.Kind]string{types.Boolean: "Boolean", types.Binary: "Binary", types.Decimal: "Decimal", types.Date: "Date", types.Timestamp: "Long"}[v.typ.Kind]
	switch {
	case v.typ.IsInteger():
		kind = "Long"
	case v.typ.IsFloat():
		kind = "Double"
	case v.typ.IsText():
		kind, v = "String", convert(v, types.Of(types.String))
	case kind == "":
		a.fail(WrongArgumentType, a.node.Args[0], "there are no statistics for %s", v.typ)
	}
	var stats catalog.ColumnStatistics
	sketch, found, bits := a.sketchWanted(), map[*string]value{}, new(string)
	a.measureColumn(v, &stats, sketch, func(into *string, name string, result types.Type, args ...*expr.Expr) {
		found[into] = a.add(plan.AggregateCall{Function: name, Args: args}, result)
		if into == &stats.Distinct {
			form := types.Of(types.String)
			if sketch.Vectors == 0 || a.has(release.BinarySketches) {
				form = types.Of(types.Binary)
			}
			found[bits] = a.add(plan.AggregateCall{Function: hivefn.SketchBits, Args: args}, form)
		}
	})
	if longest, ok := found[&stats.MaxLength]; ok {
		found[&stats.MaxLength] = coalesce(longest, literalOf(long, int64(0)))
		found[&stats.AverageLength] = coalesce(found[&stats.AverageLength], literalOf(double(), 0.0))
	}
	names, fields := []string{"columntype"}, []value{literal(types.String, kind)}
	parts := []*string{&stats.Min, &stats.Max, &stats.MaxLength, &stats.AverageLength, &stats.Trues, &stats.Falses, &stats.Nulls, &stats.Distinct, bits}
	for i, name := range strings.Fields("min max maxlength avglength counttrues countfalses countnulls numdistinctvalues ndvbitvector") {
		if part, ok := found[parts[i]]; ok {
			names, fields = append(names, name), append(fields, part)
		}
	}
	return makeStruct(fields, func(i int) string { return names[i] })
}

// sketchWanted reads a number of bit vectors, which Hive 3 wants after 'fm', or else 'hll'.
func (a *aggregateSite) sketchWanted() Sketch {
	at := 1
	if name, ok := a.constant(a.args[1]).(string); ok {
		if at++; !slices.Contains([]string{"fm", "hll"}, strings.ToLower(name)) {
			a.fail(WrongArguments, a.node.Args[1], "the sketch must be 'fm' or 'hll'")
		} else if strings.EqualFold(name, "hll") {
			return Sketch{}
		}
	}
	vectors := a.setting(at, 1, 0)
	if vectors == 0 || vectors > hivefn.MaxSketchVectors {
		a.fail(WrongArguments, a.node, "an FM sketch needs a number of bit vectors, up to %d", hivefn.MaxSketchVectors)
	}
	return Sketch{Vectors: int(vectors)}
}
