// Package session runs plans: it joins the optimizer and the engine to the
// settings and storage. Its sub-packages run each language's statements.
package session

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Output takes the parts of one plan.Write.
type Output = engine.Output

// Runner does a Task of a plan.Pipe.
type (
	Runner = engine.Runner
	Task   = engine.Task
)

// Session runs one command's plans, one at a time.
type Session struct {
	// Host is the environment, working directory and error stream of the programs that plans run.
	Host process.Command
	// Runners has those that plans name.
	Runners map[string]Runner
	// Kit may be left empty.
	Kit Kit

	settings  *settings.Settings
	storage   *storage.Namespace
	functions *function.Registry
	warnings  io.Writer
	isNested  bool
}

// New returns a session whose plans may call the core functions and those of the given sets.
func New(config *settings.Settings, files *storage.Namespace, warnings io.Writer, sets ...function.Set) *Session {
	return &Session{settings: config, storage: files, functions: function.NewRegistry(sets...), warnings: warnings}
}

// Nested returns a session for a job that a kernel of the running one starts. It draws no progress bar of its own.
func (s *Session) Nested() *Session {
	nested := *s
	nested.warnings = struct{ io.Writer }{s.warnings}
	nested.isNested = true
	return &nested
}

// Functions returns the functions that plans may call, for a binder that evaluates constants.
func (s *Session) Functions() *function.Registry { return s.functions }

// prepare returns the plan to run, once its tables have been measured.
func (s *Session) prepare(p *plan.Plan, drivers connector.Drivers) (*plan.Plan, error) {
	debug := s.settings.Debug
	prepared := plan.Prepare(p, plan.Options{
		Functions: s.functions, NoRewrites: debug.NoOptimizer, KeepSumOrder: s.small(p),
		TrimBags: plan.InputBytes(p) > plan.SmallInput, SpreadBagsFrom: s.spreadBagsFrom(),
		Open: s.open, AsIfLarge: debug.AlwaysParallel, Drivers: drivers,
	})
	if !debug.SerializePlan {
		return prepared, nil
	}
	serialized, err := plan.Marshal(prepared)
	if err != nil {
		return nil, err
	}
	return plan.Unmarshal(serialized)
}

func (s *Session) open(uri string) (format.File, error) { return s.storage.Open(uri) }

// spreadBagsFrom allows for a bag that takes several times the room of its text, and for 32-bit offsets.
func (s *Session) spreadBagsFrom() int64 {
	if s.settings.Debug.ForceSpill {
		return 1
	}
	return min(s.settings.Memory/8, 1<<30)
}

// small reports whether a plan runs on one worker, so that it adds floats in the original's order.
func (s *Session) small(p *plan.Plan) bool {
	return !s.settings.Debug.AlwaysParallel && plan.InputBytes(p) <= plan.SmallInput
}

// sequential reports whether a plan has a call that must see all its rows, in order.
func (s *Session) sequential(p *plan.Plan) (found bool) {
	isSequential := func(e *expr.Expr) bool { return e.Op == expr.OpCall && s.functions.Scalar(e.Function).Sequential }
	plan.Walk(p, func(n plan.Node) {
		found = found || slices.ContainsFunc(plan.Expressions(n), func(e *expr.Expr) bool { return e.Contains(isSequential) })
	})
	return found
}

// Execute optimizes and runs a plan, then prints what it found wrong with the
// data. Outputs has an entry for each sink's target. The caller commits them.
// A sink that has a Table needs none: its rows are sent once the whole plan has run.
func (s *Session) Execute(ctx context.Context, p *plan.Plan, outputs map[string]Output) (err error) {
	if s.storage.IsRehearsal() {
		return storage.ErrRehearsal
	}
	drivers := s.newDrivers()
	defer func() { err = cmp.Or(err, drivers.Close()) }()
	if err := measureTables(ctx, p, drivers); err != nil {
		return err
	}
	prepared, err := s.prepare(p, drivers)
	if err != nil {
		return err
	}
	return s.runAndSend(ctx, prepared, outputs, drivers)
}

// run gives a prepared plan to the engine. Profile may be nil.
func (s *Session) run(ctx context.Context, prepared *plan.Plan, outputs map[string]Output, drivers connector.Drivers, profile *engine.Profile) error {
	budget, release, err := memory.Lease(ctx, s.settings.Memory, plan.InputBytes(prepared) <= plan.SmallInput, s.isNested)
	if err != nil {
		return err
	}
	defer release()
	bar := progress.Start(s.warnings)
	defer bar.Close()
	debug := s.settings.Debug
	config := engine.Config{
		Functions:  s.functions,
		Open:       s.open,
		Folder:     s.folder,
		Outputs:    announcing(outputs, bar.BeforeResults),
		ScratchDir: s.storage.ScratchDir,
		Host:       s.Host,
		Drivers:    drivers,
		Runners:    s.Runners,
		Workers:    s.settings.Threads,
		BatchRows:  cmp.Or(debug.BatchRows, engine.DefaultBatchRows),
		ChunkBytes: cmp.Or(debug.ChunkBytes, engine.DefaultChunkBytes),
		Memory:     budget,
		ForceSpill: debug.ForceSpill,
		Portable:   debug.NoAssembly,
		Profile:    profile,
		Meter:      bar.Meter,
	}
	if s.small(prepared) || s.sequential(prepared) {
		config.Workers = 1
	}
	defer s.explainSlowStop(ctx)()
	warnings, err := s.runPrepared(ctx, config, prepared)
	for _, warning := range warnings {
		diag.Print(s.warnings, warning)
	}
	return err
}

// slowStop is how long a cancelled job may go on before the user is told why.
const slowStop = 2 * time.Second

// explainSlowStop watches a job until ended is called. Operators look for Ctrl-C between batches, but nothing can stop a function within one.
func (s *Session) explainSlowStop(ctx context.Context) (ended func()) {
	end, done := make(chan struct{}), make(chan struct{})
	unused := context.AfterFunc(ctx, func() {
		defer close(done)
		select {
		case <-end:
		case <-time.After(slowStop):
			diag.Print(s.warnings, diag.New(diag.Warning, "the job will stop when a function has finished with its current rows").
				WithHint("To end sengi at once, press Ctrl-C again (twice in a shell). No data is harmed, and the next command cleans up."))
		}
	})
	return func() {
		if close(end); !unused() {
			<-done
		}
	}
}

// Stream is an output that joins all its parts on one writer.
func Stream(w io.Writer) Output { return stream{w, func() {}} }

type stream struct {
	to          io.Writer
	beforeWrite func()
}

// announcing returns outputs whose streams, which may reach the screen, call a function before each write.
func announcing(outputs map[string]Output, beforeWrite func()) map[string]Output {
	outputs = maps.Clone(outputs)
	for target, output := range outputs {
		if s, ok := output.(stream); ok && s.to != io.Discard {
			outputs[target] = stream{s.to, beforeWrite}
		}
	}
	return outputs
}

func (s stream) Write(data []byte) (int, error) {
	s.beforeWrite()
	return s.to.Write(data)
}

func (s stream) Create(int) (io.WriteCloser, error) { return s, nil }
func (s stream) Close() error                       { return nil }

// folder is the engine's Folder. Open reports a path that is missing.
func (s *Session) folder(uri string) (children []string, isFolder bool, err error) {
	if entry, missing := s.storage.Stat(uri); missing == nil && entry.IsDir {
		entries, err := s.storage.List(uri)
		for _, entry := range entries {
			children = append(children, entry.URI)
		}
		return children, true, err
	}
	return nil, false, nil
}
