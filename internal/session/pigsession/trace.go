package pigsession

import (
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// trace measures every relation of a compiled script, and runs none of its steps.
func (s *Shell) trace(ctx context.Context, unrun []pig.Step) error {
	r := s.config.Runner
	r.loaded = map[*javafn.Site][]format.Input{}
	defer r.removeLoaded()
	jobs, err := s.Relations()
	if err != nil {
		return err
	}
	// Those of earlier scripts are among them.
	s.config.Trace.Steps = nil
	var steps []dataflow.Step
	for _, job := range jobs {
		steps = append(steps, *job.Shown)
	}
	for _, step := range unrun {
		switch step := step.(type) {
		case *pig.Warning:
			diag.Print(r.Stderr, step.Message)
		case *pig.FileCommand:
			s.config.Trace.Skip(step.Position)
		case *pig.Job:
			output := dataflow.Step{Kind: "DUMP", Position: step.Write.Position, Sink: &plan.Write{Input: step.Write.Input}}
			if step.Output != nil {
				output.Name, output.Kind = step.Output.Path, "STORE"
			}
			jobs, steps = append(jobs, step), append(steps, output)
		}
	}
	blocked := map[plan.Node]string{}
	for _, job := range jobs {
		for _, input := range job.Inputs {
			if _, listed := blocked[input.Scan]; listed {
				continue
			}
			if blocked[input.Scan] = ""; input.Table {
				blocked[input.Scan] = "A dataflow does not read through HCatLoader."
			} else if err := r.listSplits(&pig.Job{Inputs: []pig.Input{input}, Properties: job.Properties}); err != nil {
				blocked[input.Scan] = diag.From(err).Message
			}
		}
	}
	return r.java.Finish(r.newEngine(r.Stderr).Trace(ctx, s.config.Trace, steps, blocked))
}

// Suggest is Shell.Complete for an editor, where typed is all of a script that comes before the cursor.
// It binds what it can of the statements there, and runs nothing: not even the files that they register.
func Suggest(ctx context.Context, config Config, typed string) (length int, choices []string, err error) {
	config.Stdout, config.Stderr, config.CheckOnly, config.Trace = io.Discard, io.Discard, true, new(dataflow.Graph)
	// With no class path, no JVM is started.
	config.Env = nil
	config.ReadScript = func(name string) (*diag.Source, error) {
		return nil, diag.Errorf("%s is not read for a suggestion", name)
	}
	shell, err := NewShell(ctx, config)
	if err != nil {
		return 0, nil, err
	}
	defer shell.Close()
	registers, statement := regexp.MustCompile(`(?i)\bregister\s`), ""
	for line := range strings.Lines(typed) {
		if err := ctx.Err(); err != nil {
			return 0, nil, err
		}
		if statement += line; strings.HasSuffix(line, "\n") && syntax.Complete(statement) {
			if !registers.MatchString(statement) {
				// A statement with a mistake has no fields to offer.
				_, _ = shell.Run(ctx, diag.NewSource("", statement))
			}
			statement = ""
		}
	}
	length, choices = shell.Complete(statement)
	return length, choices, nil
}
