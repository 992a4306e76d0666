package session

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/vector"
)

// Trace adds steps, which come after their inputs, to a graph, and runs them for their first rows. It keeps no output
// and starts no program. Steps that read from a program, or from a node in blocked, get that reason and do not run.
func (s *Session) Trace(ctx context.Context, graph *dataflow.Graph, steps []dataflow.Step, blocked map[plan.Node]string) (err error) {
	if len(graph.Steps)+len(steps) > dataflow.MaxSteps {
		return diag.New(diag.Unsupported, "a dataflow of more than %d steps", dataflow.MaxSteps).WithHint("Select a part of the script.")
	}
	t := &tracer{graph: graph, outputs: map[string]Output{}, limits: map[plan.Node]plan.Node{}, latest: map[plan.Node]int{}}
	for _, step := range steps {
		t.add(step, blocked)
	}
	if len(t.plan.Sinks) == 0 {
		return nil
	}
	serial, config := *s, *s.settings
	config.Threads, serial.settings = 1, &config
	drivers := s.newDrivers()
	defer func() {
		for _, step := range t.running {
			if err != nil {
				step.Problem = "It did not finish."
			}
		}
		err = cmp.Or(err, drivers.Close())
	}()
	if err := measureTables(ctx, &t.plan, drivers); err != nil {
		return err
	}
	prepared, err := s.prepare(&t.plan, drivers)
	if err != nil {
		return err
	}
	profile := new(engine.Profile)
	if err := serial.run(ctx, prepared, t.outputs, drivers, profile); err != nil {
		return err
	}
	t.settle(prepared, profile)
	return nil
}

// tracer builds a plan in which each step ends in a limit. That has a sink to count its rows and
// another for the first few, so the optimizer moves no work from one step to another.
type tracer struct {
	graph   *dataflow.Graph
	plan    plan.Plan
	outputs map[string]Output
	// limits has what stands for each step's node in the plan, and latest the last step of each.
	limits map[plan.Node]plan.Node
	latest map[plan.Node]int
	// running has the steps that are in the plan. The target of the sink that counts one is its place here.
	running []*dataflow.Measured
}

func (t *tracer) add(step dataflow.Step, blocked map[plan.Node]string) {
	node, alone := step.Sink.Input, &plan.Plan{Sinks: []*plan.Write{{Input: step.Sink.Input}}}
	measured := &dataflow.Measured{Name: step.Name, Kind: step.Kind, Place: dataflow.PlaceOf(step.Position), IsOutput: step.Sink.Fields == nil}
	t.findInputs(node, measured, map[plan.Node]bool{})
	if !measured.IsOutput {
		t.latest[node], t.latest[step.PassesOn] = len(t.graph.Steps), len(t.graph.Steps)
	}
	t.graph.Steps = append(t.graph.Steps, measured)
	plan.Walk(alone, func(below plan.Node) {
		if _, isProgram := below.(*plan.Pipe); isProgram {
			measured.Problem = cmp.Or(measured.Problem, "Its rows come from a program, and a dataflow starts none.")
		}
		measured.Problem = cmp.Or(measured.Problem, blocked[below])
	})
	if measured.Problem != "" {
		return
	}
	if t.limits[node] == nil {
		t.limits[node] = &plan.Limit{Input: plan.Replace(alone, t.limits).Sinks[0].Input, Count: t.graph.RowLimit}
	}
	target := strconv.Itoa(len(t.running))
	t.running, t.outputs[target] = append(t.running, measured), Stream(lineCounter{&measured.Rows})
	t.plan.Sinks = append(t.plan.Sinks, &plan.Write{
		Input: t.limits[node], Fields: []*expr.Expr{expr.Literal(vector.Of(vector.Bytes), []byte{})}, Format: formats.Spec{Text: &format.Text{}}, Target: target,
	})
	if !measured.IsOutput {
		sample := *step.Sink
		sample.Input, sample.Target = &plan.Limit{Input: t.limits[node], Count: dataflow.SampleRows}, "sample "+target
		t.plan.Sinks, t.outputs[sample.Target] = append(t.plan.Sinks, &sample), Stream(cells.NewWriter(&measured.Sample, step.Layout))
	}
}

// findInputs looks for the nearest steps at or below a node.
func (t *tracer) findInputs(node plan.Node, of *dataflow.Measured, seen map[plan.Node]bool) {
	if seen[node] {
		return
	}
	seen[node] = true
	if step, ok := t.latest[node]; ok {
		of.Inputs = append(of.Inputs, step)
		return
	}
	for _, input := range plan.Inputs(node) {
		t.findInputs(input, of, seen)
	}
}

// settle charges each node to the first step that needs it.
func (t *tracer) settle(prepared *plan.Plan, profile *engine.Profile) {
	charged := map[plan.Node]bool{}
	var charge func(node plan.Node, to *dataflow.Measured)
	charge = func(node plan.Node, to *dataflow.Measured) {
		if charged[node] {
			return
		}
		// Keeping the rows for their several readers is the trace's own work.
		if _, keeps := node.(*plan.Shared); !keeps {
			to.Time += profile.Cost(node).Time
		}
		charged[node] = true
		for _, input := range plan.Inputs(node) {
			charge(input, to)
		}
	}
	for _, sink := range prepared.Sinks {
		if place, err := strconv.Atoi(sink.Target); err == nil {
			step := t.running[place]
			charge(sink.Input, step)
			step.Partial = step.Rows == t.graph.RowLimit || slices.ContainsFunc(step.Inputs, func(input int) bool { return t.graph.Steps[input].Partial })
		}
	}
}

// lineCounter takes empty lines.
type lineCounter struct{ lines *int64 }

func (c lineCounter) Write(ends []byte) (int, error) {
	*c.lines += int64(len(ends))
	return len(ends), nil
}
