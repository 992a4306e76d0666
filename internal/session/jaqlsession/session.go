// Package jaqlsession joins Jaql's interpreter to the engine, storage and the file shell.
package jaqlsession

import (
	"context"
	"errors"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/fsshell"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/jaql"
	"github.com/sengi-project/sengi/internal/lang/jaql/descriptor"
	"github.com/sengi-project/sengi/internal/lang/jaql/indexes"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Options are what a session starts with. Those from Tables on are as in jaql.Config.
type Options struct {
	Settings       *settings.Settings
	Storage        *storage.Namespace
	Env            []string
	Dir            string
	Stdout, Stderr io.Writer
	// NoTerminal has a cancelled program take its children with it, as Ctrl-C would on a terminal.
	NoTerminal bool
	// Results takes what statements print, and Stdout what files such as jsonStream and the file shell do.
	Results    io.Writer
	Tables     cells.Results
	Trace      *dataflow.Graph
	ModulePath []string
	ReadScript func(path string) (*diag.Source, error)
	SortFields bool
}

// Session is an interpreter that the caller must Close.
type Session struct {
	*jaql.Interpreter
	stores  *descriptor.Stores
	indexes *indexes.Indexes
}

// New starts a session.
func New(o Options) *Session {
	host := process.Command{Env: o.Env, Dir: o.Dir, Stderr: o.Stderr, Group: o.NoTerminal}
	stores := descriptor.New(descriptor.Options{
		Settings: o.Settings, Storage: o.Storage, Host: host, Stdout: o.Stdout,
		Shell: fsshell.Shell{Storage: o.Storage, Stdout: o.Stdout, Stderr: o.Stderr}.Run,
	})
	indexed := indexes.New(o.Settings, o.Storage)
	return &Session{stores: stores, indexes: indexed, Interpreter: jaql.New(jaql.Config{
		Stores: stores, Builtins: indexed.Builtins(), ModulePath: o.ModulePath, ReadScript: o.ReadScript, Results: o.Results, Warnings: o.Stderr, SortFields: o.SortFields,
		Tables: o.Tables, Trace: o.Trace,
		NewRunner: func(sets ...function.Set) (jaql.Runner, *function.Registry) {
			r := &runner{engine: session.New(o.Settings, o.Storage, o.Stderr, sets...), results: o.Results}
			r.engine.Host = host
			return r, r.engine.Functions()
		},
	})}
}

// Close removes the session's temporary files.
func (s *Session) Close() error { return errors.Join(s.stores.Close(), s.indexes.Close()) }

type runner struct {
	engine  *session.Session
	results io.Writer
	busy    bool
}

func (r *runner) Execute(ctx context.Context, job *plan.Plan, outputs map[string]descriptor.Output) error {
	engine, converted := r.engine, map[string]session.Output{}
	for target, output := range outputs {
		converted[target] = output
		if parts, ok := output.(descriptor.Parts); ok {
			converted[target] = sharedParts{parts}
		}
	}
	if r.busy {
		engine = engine.Nested()
	} else {
		r.busy = true
		defer func() { r.busy = false }()
	}
	return engine.Execute(ctx, job, converted)
}

// sharedParts is a cluster.SharedOutput.
type sharedParts struct{ descriptor.Parts }

func (p sharedParts) Location() string { return p.Commit().Target() }

func (p sharedParts) Entrust(_ string, task int) (session.Entrusted, error) {
	name, compression := p.Part(task)
	return session.Entrusted{Commit: p.Commit(), Name: name, Codec: compression}, nil
}

func (r *runner) Explain(ctx context.Context, job *plan.Plan) error {
	explained, err := r.engine.Explain(ctx, job, false, func(plan.Node) string { return "" })
	if err == nil {
		_, err = io.WriteString(r.results, explained.String())
	}
	return err
}

func (r *runner) Trace(ctx context.Context, graph *dataflow.Graph, steps []dataflow.Step, blocked map[plan.Node]string) error {
	return r.engine.Trace(ctx, graph, steps, blocked)
}

func (*runner) Stream(w io.Writer) descriptor.Output { return session.Stream(w) }
