package hivesession

import (
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// trace takes the place of run under Config.Trace. A statement with a query goes as far as under EXPLAIN.
func (s *statement) trace(node syntax.Statement) error {
	var outputs []dataflow.Step
	var inserts []*syntax.Insert
	switch node := node.(type) {
	case *syntax.Use, *syntax.CreateMacro:
		return s.run(node)
	case *syntax.CreateFunction:
		if node.Temporary {
			return s.run(node)
		}
	case *syntax.Query:
		outputs = []dataflow.Step{}
	case *syntax.Insert:
		inserts = []*syntax.Insert{node}
	case *syntax.MultiInsert:
		inserts = node.Inserts
	case *syntax.CreateTable:
		if node.As != nil {
			outputs = []dataflow.Step{{Name: node.Name.Table, Kind: "CREATE TABLE"}}
		}
	}
	for _, insert := range inserts {
		output := dataflow.Step{Name: insert.Table.Table, Kind: "INSERT"}
		if insert.Directory != nil {
			output.Name = insert.Directory.Value
		}
		outputs = append(outputs, output)
	}
	if outputs == nil {
		s.Trace.Skip(s.command.Whole())
		return nil
	}
	s.explaining, s.result.explained = newExplanation(new(syntax.Explain)), true
	s.explaining.outputs = outputs
	if err := s.run(node); !s.explaining.shown {
		return err
	}
	return nil
}

// watch is hive.Environment.Watch.
func (s *statement) watch() func([]dataflow.Step) {
	if s.Trace == nil || s.explaining == nil {
		return nil
	}
	return func(steps []dataflow.Step) { s.explaining.steps = steps }
}

func (s *statement) tracePlan(p *plan.Plan) error {
	steps := s.explaining.steps
	for i, output := range s.explaining.outputs[:min(len(s.explaining.outputs), len(p.Sinks))] {
		output.Position, output.Sink = s.command.Whole(), &plan.Write{Input: p.Sinks[i].Input}
		steps = append(steps, output)
	}
	if err := s.java.Finish(s.engine.Trace(s.ctx, s.Trace, steps, nil)); err != nil {
		return hive.Failed(hive.JobFailed, s.command.Whole(), err)
	}
	s.explaining.shown = true
	return errExplained
}
