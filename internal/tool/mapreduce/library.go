package mapreduce

import (
	"strings"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file has the mappers and reducers of org.apache.hadoop.mapred.lib.

// Identity is IdentityMapper and IdentityReducer.
func Identity(r Records) Records { return r }

// Inverse is InverseMapper.
func Inverse(r Records) Records { return Records{r.Node, r.Value, r.Key} }

// Words is TokenCountMapper: each word of a value, with the LongWritable 1.
func (j *Job) Words(r Records) Records { return j.eachOnce(r, mapredfn.Words) }

// Matches is RegexMapper.
func (j *Job) Matches(r Records, pattern string, group int) Records {
	_, err := javalike.CompileRegex(pattern)
	j.Fail(err)
	return j.eachOnce(r, mapredfn.Matches, Text(pattern), Int(group))
}

func (j *Job) eachOnce(r Records, lister string, options ...*expr.Expr) Records {
	text := vector.Of(vector.String)
	list := expr.Call(lister, vector.ListOf(text), append([]*expr.Expr{decoded(r.Value)}, options...)...)
	flatten := &plan.Flatten{Input: r.Node, List: list, Element: j.Column(text)}
	return Records{flatten, Field{Expr: flatten.Element.Ref()}, Field{Expr: expr.Literal(vector.Of(vector.Int64), int64(1))}}
}

// decoded is toString as Java holds it, with U+FFFD for bytes that are not UTF-8.
func decoded(f Field) *expr.Expr {
	return Call(function.DecodeUTF8, vector.String, f.AsText().Expr).Expr
}

// Sum is LongSumReducer as a combiner over all of the mappers' output. A shuffle of its result needs no reducer.
func (j *Job) Sum(r Records) Records {
	key, total := j.ids.Define(r.Key.Expr), j.Column(vector.Of(vector.Int64))
	aggregate := &plan.Aggregate{Input: r.Node, Keys: []plan.Definition{key}, Calls: []plan.AggregateCall{{Column: total, Function: function.Sum, Args: []*expr.Expr{r.Value.Expr}}}}
	return Records{aggregate, Field{key.Column().Ref(), r.Key.Typed}, Field{Expr: total.Ref()}}
}

// SelectFields is FieldSelectionMapReduce, as the mapper or the reducer.
func (j *Job) SelectFields(r Records, isMapper, ignoreKey bool) Records {
	separator := j.Separator("mapreduce.fieldsel.data.field.separator")
	line, side := decoded(r.Value), "map"
	if !isMapper {
		line, side = Call(function.Concat, vector.String, decoded(r.Key), separator, line).Expr, "reduce"
	} else if !ignoreKey {
		line = Call(function.Concat, vector.String, decoded(r.Key), line).Expr
	}
	keyList, valueList, _ := strings.Cut(j.Get("mapreduce.fieldsel."+side+".output.key.value.fields.spec", "0-:"), ":")
	// An open range counts only among the values.
	var closed []string
	for item := range strings.SplitSeq(keyList, ",") {
		if item != "" && !strings.HasSuffix(item, "-") {
			closed = append(closed, item)
		}
	}
	selected := func(list string) Field {
		if list == "" {
			return Nothing()
		}
		return Call(mapredfn.SelectFields, vector.String, line, separator, Text(list))
	}
	if r.Key, r.Value = selected(strings.Join(closed, ",")), selected(valueList); isMapper && closed == nil {
		r.Key, r.Value = r.Value, Nothing()
	}
	if isMapper {
		for _, field := range []*Field{&r.Key, &r.Value} {
			if field.Type.Kind == vector.Null {
				field.Expr = Text("")
			}
		}
	}
	return r
}
