package engine_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
	"github.com/sengi-project/sengi/internal/vector/vectortest"
)

var randomPlans = flag.Int("plans", 600, "how many random plans to try")

// Two functions that stand in for a dialect's.
const (
	show = "test.show"
	size = "test.size"
)

var functions = function.NewRegistry(function.Set{Scalars: []function.Scalar{
	{Declaration: function.Declaration{Name: show}, SeesNulls: true, New: function.Always(func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		for row := range out.Len() {
			out.SetValue(row, vectortest.Show(args[0].Value(row)))
		}
		return nil
	})},
	{Declaration: function.Declaration{Name: size}, New: function.Always(function.Map1(func(text []byte) (int64, bool) { return int64(len(text)), true }))},
}})

type file struct{ *strings.Reader }

func (file) Close() error { return nil }

// parts keeps each task's output.
type parts struct {
	texts []string
	text  strings.Builder
	// failure, if set, is what every write returns.
	failure error
}

func (p *parts) Create(int) (io.WriteCloser, error) { p.text.Reset(); return p, nil }
func (p *parts) Close() error                       { p.texts = append(p.texts, p.text.String()); return nil }
func (p *parts) Write(data []byte) (int, error)     { p.text.Write(data); return len(data), p.failure }

func configFor(files map[string]string, out *parts) engine.Config {
	return engine.Config{
		Functions: functions, Outputs: map[string]engine.Output{"": out},
		Open:       func(name string) (format.File, error) { return file{strings.NewReader(files[name])}, nil },
		ScratchDir: func() (string, error) { return scratch, nil },
		Workers:    1, BatchRows: engine.DefaultBatchRows, ChunkBytes: engine.DefaultChunkBytes, Memory: 1 << 30,
	}
}

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "engine-test-"); err != nil {
		panic(err)
	}
	m.Run()
	// Remove fails, as it should, if any job has left a spill file.
	if err := os.Remove(scratch); err != nil {
		panic(err)
	}
}

func writeOf(n plan.Node, fields ...*expr.Expr) *plan.Plan {
	return &plan.Plan{Sinks: []*plan.Write{{Input: n, Fields: fields, Format: formats.Spec{Text: &format.Text{Delimiter: '\t'}}}}}
}

// randomPlan returns a plan, and the text that the reference gives for each of its sinks.
func randomPlan(seed int) (*planMaker, *plan.Plan, map[string]string) {
	m := &planMaker{Rand: vectortest.Seeded(seed), reference: reference{map[string]string{}, map[plan.Node][]row{}}}
	// Later sinks may share nodes and files with earlier ones.
	whole, want := new(plan.Plan), map[string]string{}
	for target := range 1 + m.IntN(3) {
		top := m.node(1 + m.IntN(5))
		fields := []*expr.Expr{expr.Call(show, stringType, m.any(top.Columns(), 1))}
		for _, column := range top.Columns() {
			if m.chance(2) {
				fields = append(fields, expr.Call(show, stringType, column.Ref()))
			}
		}
		sink := writeOf(top, fields...).Sinks[0]
		sink.Target, whole.Sinks = strconv.Itoa(target), append(whole.Sinks, sink)
		for _, r := range m.rows(top) {
			for i, field := range r.all(fields) {
				want[sink.Target] += field.(string) + "\t\n"[(i+1)/len(fields):][:1]
			}
		}
	}
	return m, whole, want
}

func TestRandomPlansAgreeWithTheReferenceUnderEverySetting(t *testing.T) {
	for seed := range *randomPlans {
		m, whole, want := randomPlan(seed)
		for attempt := range 4 {
			config := configFor(m.files, nil)
			for _, sink := range whole.Sinks {
				config.Outputs[sink.Target] = new(parts)
			}
			if attempt > 0 {
				config.Workers, config.BatchRows, config.ChunkBytes = 1+m.IntN(4), vectortest.Pick(m.Rand, 1, 3, 64), vectortest.Pick(m.Rand, 7, 60)
				config.ForceSpill, config.Portable = m.chance(2), m.chance(2)
			}
			prepared := roundTrip(t, plan.Prepare(whole, plan.Options{Functions: functions, NoRewrites: attempt == 1, TrimBags: seed%3 > 0, SpreadBagsFrom: int64(seed+attempt/2) % 2, Open: config.Open, AsIfLarge: attempt >= 2}))
			ctx := t.Context()
			if attempt == 3 {
				ctx = cancelledAfter(ctx, m.IntN(2<<m.IntN(9)))
			}
			_, err := engine.Run(ctx, config, prepared)
			if attempt == 3 && errors.Is(err, context.Canceled) {
				continue
			}
			for _, sink := range whole.Sinks {
				if got := strings.Join(config.Outputs[sink.Target].(*parts).texts, ""); err != nil || got != want[sink.Target] {
					t.Fatalf("seed %d, attempt %d, sink %s: %+v\n%s\nprepared:\n%s\ngot:\n%s\nwant:\n%s", seed, attempt, sink.Target, err, whole, prepared, got, want[sink.Target])
				}
			}
		}
	}
}

// countdown ends while some operator is at work. That must fail the job, and neither hang it nor cut its rows short.
type countdown struct {
	context.Context
	cancel func()
	looks  atomic.Int64
}

func cancelledAfter(parent context.Context, looks int) context.Context {
	c := new(countdown)
	c.Context, c.cancel = context.WithCancel(parent)
	c.looks.Store(int64(looks))
	return c
}

func (c *countdown) Err() error {
	if c.looks.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestSinksShareOnePassOverAFile(t *testing.T) {
	keys, files, scan, key := largeInput(5000, 50)
	group := &plan.Aggregate{Input: scan, Keys: []plan.Definition{plan.Keep(key)}}
	whole, opens := writeOf(scan, key.Ref()), 0
	whole.Sinks = append(whole.Sinks, writeOf(group, key.Ref()).Sinks[0])
	all, distinct := new(parts), new(parts)
	config := configFor(files, all)
	whole.Sinks[1].Target, config.Outputs["distinct"] = "distinct", distinct
	config.Open = func(name string) (format.File, error) { opens++; return file{strings.NewReader(files[name])}, nil }
	if _, err := engine.Run(t.Context(), config, plan.Prepare(whole, plan.Options{Functions: functions})); err != nil {
		t.Fatal(err)
	}
	if rows, groups := strings.Count(all.texts[0], "\n"), strings.Count(distinct.texts[0], "\n"); opens != 1 || rows != len(keys) || groups != 50 {
		t.Errorf("%d opens gave %d rows and %d groups", opens, rows, groups)
	}
}

func TestReadsOfOneFileInAQueryShareAPass(t *testing.T) {
	keys, files, scan, key := largeInput(400_000, 50)
	ids := plan.IDsAfter(writeOf(scan, key.Ref()))
	var all plan.Node = &plan.Values{Rows: 1}
	var fields []*expr.Expr
	var want []string
	for _, wanted := range []string{"7", "8", "7", "9"} {
		count := ids.New(int64Type)
		rows := &plan.Filter{Input: scan, Condition: expr.Call(function.Equal, boolType, key.Ref(), expr.Literal(bytesType, wanted))}
		all = &plan.Join{Left: all, Right: &plan.Aggregate{Input: rows, Calls: []plan.AggregateCall{{Column: count, Function: function.Count}}}}
		found := len(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key != wanted }))
		fields, want = append(fields, expr.Call(show, stringType, count.Ref())), append(want, vectortest.Show(int64(found)))
	}
	out, opens := new(parts), 0
	config := configFor(files, out)
	prepared := plan.Prepare(writeOf(all, fields...), plan.Options{Functions: functions, Open: config.Open})
	config.Open = func(name string) (format.File, error) { opens++; return file{strings.NewReader(files[name])}, nil }
	if _, err := engine.Run(t.Context(), config, prepared); err != nil {
		t.Fatal(err)
	}
	if aggregates := strings.Count(prepared.String(), "Aggregate"); opens != 1 || aggregates != 3 || out.texts[0] != strings.Join(want, "\t")+"\n" {
		t.Errorf("%d opens and %d aggregates gave %q, want %q\n%s", opens, aggregates, out.texts, want, prepared)
	}
}

func roundTrip(t *testing.T, p *plan.Plan) *plan.Plan {
	serialized, err := plan.Marshal(p)
	if err == nil {
		p, err = plan.Unmarshal(serialized)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// largeInput is lines of one key each, from a range of the given size.
func largeInput(lines, distinct int) (keys []string, files map[string]string, scan *plan.Scan, key expr.Column) {
	r := vectortest.Seeded(lines)
	for range lines {
		keys = append(keys, strconv.Itoa(r.IntN(distinct)))
	}
	text := strings.Join(keys, "\n")
	key = new(plan.IDs).New(bytesType)
	return keys, map[string]string{"keys": text}, &plan.Scan{
		Format: formats.Spec{Text: &format.Text{Delimiter: ','}}, Fields: []plan.ScanField{{Column: key}},
		Splits: format.Splits([]format.Input{{URI: "keys", Size: int64(len(text))}}, 1<<30, false),
	}, key
}

func run(ctx context.Context, config engine.Config, p *plan.Plan) error {
	_, err := engine.Run(ctx, config, plan.Prepare(p, plan.Options{Functions: functions}))
	return err
}

func TestSortAndAggregateSpillWhenTheBudgetIsSmall(t *testing.T) {
	keys, files, scan, key := largeInput(900_000, 600_000)
	slices.Sort(keys)
	for name, input := range map[string]plan.Node{"sort": scan, "distinct": &plan.Aggregate{Input: scan, Keys: []plan.Definition{plan.Keep(key)}}} {
		out, spilled, want := new(parts), new(atomic.Bool), keys
		config := configFor(files, out)
		config.Workers, config.Memory = 2, 8<<20
		config.ScratchDir = func() (string, error) { spilled.Store(true); return scratch, nil }
		if name == "distinct" {
			want = slices.Compact(slices.Clone(keys))
		}
		err := run(t.Context(), config, writeOf(&plan.Sort{Input: input, Keys: []plan.SortKey{{Expr: key.Ref()}}}, key.Ref()))
		if err != nil || !spilled.Load() || !slices.Equal(out.texts, []string{strings.Join(want, "\n") + "\n"}) {
			t.Errorf("%s: error %v, spilled %v, or the rows are wrong", name, err, spilled.Load())
		}
	}
}

func TestALargeJoinBuildsOnItsSmallerSide(t *testing.T) {
	keys, files, scan, key := largeInput(400_000, 1000)
	one := expr.Column{ID: 9, Type: bytesType}
	small := &plan.Values{Rows: 2, Outputs: []expr.Column{one}, Vectors: []*vector.Vector{vector.FromValues(bytesType, "7", "none")}}
	join := &plan.Join{Left: small, Right: scan, Kind: plan.LeftOuter, Keys: []plan.JoinKey{{Left: one.Ref(), Right: key.Ref()}}}
	out := new(parts)
	config := configFor(files, out)
	config.Workers, config.Memory = 2, 1<<20
	want := strings.Repeat("7\t7\n", len(slices.DeleteFunc(keys, func(key string) bool { return key != "7" }))) + "none\t\n"
	if err := run(t.Context(), config, writeOf(join, one.Ref(), key.Ref())); err != nil || !slices.Equal(out.texts, []string{want}) {
		t.Errorf("error %v, or the rows are wrong", err)
	}
	isSeven := expr.Call(function.Equal, boolType, key.Ref(), expr.Literal(bytesType, "7"))
	for _, test := range []struct {
		kind      plan.JoinKind
		condition *expr.Expr
		want      string
	}{{plan.Semi, nil, "7\n"}, {plan.Anti, nil, "none\n"}, {plan.Semi, isSeven, "7\n"}, {plan.Anti, expr.Call(function.Not, boolType, expr.Call(function.Equal, boolType, key.Ref(), one.Ref())), "7\nnone\n"}} {
		join.Kind, join.Condition, out.texts = test.kind, test.condition, nil
		if err := run(t.Context(), config, writeOf(join, one.Ref())); err != nil || strings.Join(out.texts, "") != test.want {
			t.Errorf("kind %d gave %q and %v, want %q", test.kind, out.texts, err, test.want)
		}
	}
	join.Kind, join.Condition, out.texts = plan.FirstMatch, nil, nil
	if err := run(t.Context(), config, writeOf(join, one.Ref(), key.Ref())); err != nil || strings.Join(out.texts, "") != "7\t7\nnone\t\n" {
		t.Errorf("a right side larger than the budget gave %q and %v", out.texts, err)
	}
}

func TestEveryTaskGetsAPart(t *testing.T) {
	number := new(plan.IDs).New(int32Type)
	values := &plan.Values{Rows: 4, Outputs: []expr.Column{number}, Vectors: []*vector.Vector{vector.FromValues(int32Type, int32(6), int32(-1), int32(1), nil)}}
	exchange := &plan.Exchange{Input: values, Hash: number.Ref(), Count: 5, Keys: []plan.SortKey{{Expr: number.Ref()}}}
	out := new(parts)
	err := run(t.Context(), configFor(nil, out), writeOf(exchange, expr.Call(show, stringType, number.Ref())))
	// -1 & MaxInt32 is 2147483647, which leaves 2.
	if want := []string{"<nil>(<nil>)\n", "int32(1)\nint32(6)\n", "int32(-1)\n", "", ""}; err != nil || !slices.Equal(out.texts, want) {
		t.Errorf("got %q and %v, want %q", out.texts, err, want)
	}
}

func TestFailureAndCancellationStopAllWorkers(t *testing.T) {
	_, files, scan, key := largeInput(100_000, 1000)
	full := errors.New("the disk is full")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, ctx := range map[error]context.Context{full: t.Context(), context.Canceled: cancelled} {
		config := configFor(files, &parts{failure: full})
		config.Workers, config.ChunkBytes = 4, 1000
		if err := run(ctx, config, writeOf(scan, key.Ref())); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAllocationsDoNotGrowWithRows(t *testing.T) {
	allocations := func(lines int) float64 {
		_, files, scan, key := largeInput(lines, 100)
		count := expr.Column{ID: 9, Type: int64Type}
		filter := &plan.Filter{Input: scan, Condition: expr.Call(function.Less, boolType, key.Ref(), expr.Literal(bytesType, "5"))}
		counts := &plan.Aggregate{Input: filter, Keys: []plan.Definition{plan.Keep(key)}, Calls: []plan.AggregateCall{{Column: count, Function: function.Count}}}
		return testing.AllocsPerRun(1, func() {
			if err := run(t.Context(), configFor(files, new(parts)), writeOf(counts, expr.Call(show, stringType, count.Ref()))); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(100_000), allocations(1_000_000); many > few+200 {
		t.Errorf("ten times the rows took %v allocations against %v", many, few)
	}
}
