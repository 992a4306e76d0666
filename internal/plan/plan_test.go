package plan

import (
	"math"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// These tests pin the shapes that speed depends on. That rules keep results is tested in the engine.

var (
	bytesType = vector.Of(vector.Bytes)
	int64Type = vector.Of(vector.Int64)
)

func scanOf(ids *IDs, indexes ...int) (*Scan, []*expr.Expr) {
	scan, refs := new(Scan), []*expr.Expr{}
	for _, index := range indexes {
		column := ids.New(bytesType)
		if index == format.AllFields {
			column.Type = vector.ListOf(bytesType)
		}
		scan.Fields, refs = append(scan.Fields, ScanField{Column: column, Index: index}), append(refs, column.Ref())
	}
	return scan, refs
}

func equal(a, b *expr.Expr) *expr.Expr {
	return expr.Call(function.Equal, vector.Of(vector.Bool), a, b)
}

func expectPlan(t *testing.T, want string, sinks ...*Write) {
	t.Helper()
	p := &Plan{Sinks: sinks}
	before := p.String()
	if got := Prepare(p, Options{Functions: function.NewRegistry()}).String(); got != strings.TrimLeft(want, "\n") {
		t.Errorf("got\n%swant%s", got, want)
	}
	if p.String() != before {
		t.Errorf("Prepare changed its input to\n%s", p)
	}
}

func TestFiltersMoveBelowAJoinAndEqualitiesBecomeKeys(t *testing.T) {
	ids := new(IDs)
	left, l := scanOf(ids, 0, 1, 2)
	right, r := scanOf(ids, 0, 1)
	filter := &Filter{Input: &Join{Left: left, Right: right}, Condition: expr.And(equal(r[0], l[0]), equal(r[1], expr.Literal(bytesType, "x")))}
	expectPlan(t, `
Write #3
  Join inner, #1=#4
    Scan #1=$0, #3=$2
    Filter equal(#5, "x")
      Scan #4=$0, #5=$1
`, &Write{Input: filter, Fields: l[2:]})
}

func TestACountedBagIsNeverBuiltAndItsSortJoinsTheTopN(t *testing.T) {
	ids := new(IDs)
	scan, record := scanOf(ids, format.AllFields)
	field := func(of *expr.Expr, index int32) *expr.Expr {
		return expr.Call(function.Element, bytesType, of, expr.Literal(vector.Of(vector.Int32), index))
	}
	key, bag, element := ids.Define(field(record[0], 4)), ids.New(vector.ListOf(record[0].Type)), ids.New(record[0].Type)
	group := &Aggregate{Input: scan, Keys: []Definition{key}, Calls: []AggregateCall{{Column: bag, Function: function.Collect, Args: record}}}
	count := ids.Define(expr.Reduce(function.Count, int64Type, bag.Ref(), element, field(element.Ref(), 0)))
	counts := &Project{Input: &Sort{Input: group, Keys: []SortKey{{Expr: key.Column().Ref()}}, Incidental: true}, Outputs: []Definition{count}}
	top := &Limit{Input: &Sort{Input: counts, Keys: []SortKey{{Expr: count.Column().Ref()}}}, Count: 3}
	expectPlan(t, `
Write #5
  Limit 3 after 0
    Sort #5, #9, top 3
      Project #5=#7, #9=#9
        Project #7=#7, #9=#2
          Aggregate #2=#6, #7=count[presence(#8)]
            Scan #6=$4, #8=$0
`, &Write{Input: top, Fields: []*expr.Expr{count.Column().Ref()}})
}

func TestAnAggregateWithTwoConsumersRunsOnce(t *testing.T) {
	ids := new(IDs)
	scan, fields := scanOf(ids, 0, 1)
	key := ids.Define(fields[0])
	distinct := &Aggregate{Input: &Sort{Input: scan, Keys: []SortKey{{Expr: fields[1]}}, Incidental: true}, Keys: []Definition{key}}
	out := []*expr.Expr{key.Column().Ref()}
	expectPlan(t, `
Write #3
  Shared
    Project #3=#3
      Aggregate #3=#1
        Scan #1=$0
Write #3
  Shared
`, &Write{Input: distinct, Fields: out}, &Write{Input: distinct, Fields: out})
}

func TestUnmarshalRefusesAMalformedGraph(t *testing.T) {
	for _, text := range []string{`[{"Kind":"Nonsense"}]`, `[{"Kind":"Filter","Fields":{}}]`, `[{"Kind":"Filter","Inputs":[0],"Fields":{}}]`, `{`} {
		if _, err := Unmarshal([]byte(text)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestAMappingOfASortedListComesBeforeTheSort(t *testing.T) {
	ids := new(IDs)
	scan, fields := scanOf(ids, format.AllFields)
	structOf := func(members ...*expr.Expr) *expr.Expr {
		var all []vector.Field
		for _, member := range members {
			all = append(all, vector.Field{Type: member.Type})
		}
		return expr.Call(function.MakeStruct, vector.StructOf(all...), members...)
	}
	element := ids.New(bytesType)
	wide := structOf(element.Ref(), equal(element.Ref(), element.Ref()))
	sorted := expr.Call(function.SortList, vector.ListOf(wide.Type), expr.Each(fields[0], element, structOf(wide, element.Ref())), expr.Literal(int64Type, int64(math.MaxInt64)), boolean(false))
	row := ids.New(wide.Type)
	expectPlan(t, `
Write sort_list(each(#2 in #1, make_struct(#2, #2)), 9223372036854775807, false)
  Scan #1=$-1
`, &Write{Input: scan, Fields: []*expr.Expr{expr.Each(sorted, row, expr.Field(row.Ref(), 0))}})
}

func TestTiesTurnRoundInPlaceOfAllRows(t *testing.T) {
	ids := new(IDs)
	scan, fields := scanOf(ids, 0)
	least := AggregateCall{Column: ids.New(vector.ListOf(bytesType)), Function: function.Least, Args: []*expr.Expr{fields[0], expr.Literal(int64Type, int64(1)), boolean(false)}}
	reversed := &Sort{Input: scan, Keys: []SortKey{{Expr: boolean(true)}}, ReverseTies: true, Incidental: true}
	expectPlan(t, `
Write #2
  Aggregate #2=least[#1 1 true]
    Scan #1=$0
`, &Write{Input: &Aggregate{Input: reversed, Calls: []AggregateCall{least}}, Fields: []*expr.Expr{least.Column.Ref()}})
}
