package hivesession

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/session"
)

// explanation is an EXPLAIN under way. Its statement goes as far as its first job, which fails with errExplained.
type explanation struct {
	*syntax.Explain
	// tables lists those that the binder looked up, and names has each by its place in the script.
	tables []*catalog.Table
	names  map[diag.Position]string
	// folders holds those whose files the binder listed.
	folders map[string]bool
	shown   bool
	// A trace has the steps that the binder found, and an output for each sink that stores.
	steps, outputs []dataflow.Step
}

func newExplanation(node *syntax.Explain) *explanation {
	return &explanation{Explain: node, names: map[diag.Position]string{}, folders: map[string]bool{}}
}

var errExplained = errors.New("the plan has been shown")

// canBind reports whether a statement, under EXPLAIN, changes nothing before it runs a job or ends.
func canBind(node syntax.Statement) bool {
	switch node.(type) {
	case *syntax.Query, *syntax.Insert, *syntax.MultiInsert, *syntax.Update, *syntax.Merge, *syntax.CreateTable, *syntax.Analyze:
		return true
	}
	return false
}

func (s *statement) explain(node *syntax.Explain) error {
	s.explaining = newExplanation(node)
	if s.result.explained = true; canBind(node.Statement) {
		if err := s.run(node.Statement); s.explaining.shown {
			return nil
		} else if err != nil {
			return err
		}
	}
	return s.printExplanation(session.Explanation{Sinks: []*plan.Operator{{ID: 1, Name: "No job", Details: []string{"The statement reads no rows."}}}})
}

// noteTable and noteFolder do nothing outside EXPLAIN.
func (e *explanation) noteTable(at diag.Position, table *catalog.Table) {
	if e == nil || table == nil {
		return
	}
	if e.names[at] = table.FullName(); !slices.ContainsFunc(e.tables, func(t *catalog.Table) bool { return t.FullName() == table.FullName() }) {
		e.tables = append(e.tables, table)
	}
}

func (e *explanation) noteFolder(folder string) {
	if e != nil {
		e.folders[folder] = true
	}
}

// runPlan runs a job or, under EXPLAIN, shows it.
func (s *statement) runPlan(p *plan.Plan, outputs map[string]session.Output) error {
	if err := s.mayRun(p); err != nil {
		return err
	} else if s.explaining == nil {
		return s.java.Finish(s.engine.Execute(s.ctx, p, outputs))
	}
	if s.Trace != nil {
		return s.tracePlan(p)
	}
	explained, err := s.engine.Explain(s.ctx, p, s.explaining.Analyze, func(node plan.Node) string {
		if scan, ok := node.(*plan.Scan); ok {
			return s.explaining.names[scan.Position]
		}
		return ""
	})
	if err = s.java.Finish(err); err != nil {
		return hive.Failed(hive.JobFailed, s.command.Whole(), err)
	}
	if err := s.printExplanation(explained); err != nil {
		return err
	}
	s.explaining.shown = true
	return errExplained
}

func (s *statement) printExplanation(explained session.Explanation) error {
	var shown any = explained
	s.result.explained = false
	err := s.printHeader("Explain")
	switch {
	case err != nil:
	case s.explaining.Dependency:
		shown, err = s.dependencies()
	case !s.explaining.Formatted:
		return s.printLines(strings.Split(strings.TrimSuffix(explained.String(), "\n"), "\n"))
	}
	if err != nil {
		return err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	if encoder.SetEscapeHTML(false); encoder.Encode(shown) != nil {
		return diag.New(diag.Bug, "the plan has no JSON form")
	}
	return s.printLines([]string{strings.TrimSpace(text.String())})
}

// dependencies follows ExplainTask.getJSONDependencies.
func (s *statement) dependencies() (any, error) {
	type table struct {
		Name string `json:"tablename"`
		Type string `json:"tabletype"`
	}
	type partition struct {
		Name string `json:"partitionName"`
	}
	inputs := struct {
		Tables     []table     `json:"input_tables"`
		Partitions []partition `json:"input_partitions"`
	}{[]table{}, []partition{}}
	for _, read := range s.explaining.tables {
		name := read.Database + "@" + read.Name
		inputs.Tables = append(inputs.Tables, table{name, string(read.Kind)})
		partitions, err := s.allPartitions(read)
		if err != nil {
			return nil, err
		}
		for _, p := range partitions {
			if s.explaining.folders[p.Location] {
				inputs.Partitions = append(inputs.Partitions, partition{name + "@" + p.Name})
			}
		}
	}
	return inputs, nil
}
