// Package pigsession runs the steps of a compiled Pig script against storage.
package pigsession

import (
	"context"
	"fmt"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Pig's exit codes, from PigRunner.ReturnCode.
const (
	// ExitJobFailed is for a failed STORE, and ExitSomeJobsFailed for one after others succeeded.
	ExitJobFailed      = 2
	ExitSomeJobsFailed = 3
	// ExitIO is for an unreadable script, a parameter with no value or a failed file command.
	ExitIO = 5
	// ExitScript is for a mistake in the script, an output that exists or a failed DUMP.
	ExitScript = 6
	// ExitUsage is for a bad command line.
	ExitUsage = 7
)

// Runner is what a script runs with.
type Runner struct {
	Settings *settings.Settings
	// Storage gives plain paths their meaning.
	Storage *storage.Namespace
	// Env and Dir are what other programs start with.
	Env            process.Env
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// NoTerminal has a cancelled program take its children with it, as Ctrl-C would on a terminal.
	NoTerminal bool
	// Results, if set, takes the rows of each DUMP in place of Stdout.
	Results cells.Results
	// RunJar is `hadoop jar`.
	RunJar func(files *storage.Namespace, args []string) int

	scripts *scriptfn.Pool
	java    *javafn.Pool
	// loaded holds the files that LoadFuncs have made for the jobs under way.
	loaded map[*javafn.Site][]format.Input
}

func (r Runner) newPool() *scriptfn.Pool {
	return scriptfn.NewPool(process.Command{Env: r.Env, Dir: r.Dir, Stdin: r.Stdin, Stdout: r.Stdout, Stderr: r.Stderr}, r.Storage.ScratchDir)
}

func (r Runner) newEngine(warnings io.Writer, sets ...function.Set) *session.Session {
	engine := session.New(r.Settings, r.Storage, warnings, append(sets, library.Functions(), r.scripts.Functions(), r.java.Functions())...)
	engine.Host, engine.Kit = process.Command{Env: r.Env, Dir: r.Dir, Stderr: r.Stderr}, r.kit()
	return engine
}

// Run runs steps in order. It stops at the first that fails, with Pig's exit code for it.
func (r Runner) Run(ctx context.Context, steps []pig.Step) (int, error) {
	engine := r.newEngine(r.Stderr)
	checked, stored := false, false
	for i := 0; i < len(steps); i++ {
		var err error
		code := ExitIO
		switch step := steps[i].(type) {
		case *pig.Print:
			_, err = fmt.Fprintln(r.Stdout, step.Line)
		case *pig.Warning:
			diag.Print(r.Stderr, step.Message)
		case *pig.FileCommand:
			err, checked = r.fileCommand(ctx, step), false
		case *pig.Explain:
			err = r.explain(ctx, engine, step)
		case *pig.Illustration:
			err, code = diag.Locate(r.java.Finish(r.illustrate(ctx, step)), step.Position), ExitScript
			r.scripts.Reset()
		case *pig.Job:
			if !checked {
				if code, err := r.checkPaths(steps[i:]); err != nil {
					return code, err
				}
			}
			jobs := r.together(steps[i:])
			err, code, i = r.runJobs(ctx, engine, jobs), failureCode(step, stored), i+len(jobs)-1
			r.scripts.Reset()
			checked, stored = true, stored || step.Output != nil
		}
		if err != nil {
			return code, err
		}
	}
	return 0, nil
}

func failureCode(job *pig.Job, othersStored bool) int {
	switch {
	case job.Output == nil:
		return ExitScript
	case othersStored:
		return ExitSomeJobsFailed
	}
	return ExitJobFailed
}
