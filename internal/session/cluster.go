package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/cluster/spark"
	"github.com/sengi-project/sengi/internal/cluster/yarn"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file is the coordinator's side of a job on a cluster, and task.go the other.

// Entrusted is a part that one of a cluster's tasks writes for itself.
type Entrusted = cluster.Entrusted

// newRunner returns the cluster that the settings name, or nil. It starts nothing.
func newRunner(config *settings.Settings, files *storage.Namespace, host process.Command) cluster.Runner {
	switch config.Engine {
	case "spark":
		return spark.New(config, files, host)
	case "yarn":
		return yarn.New(config, files, host)
	default:
		return nil
	}
}

// DiagnoseEngine starts nothing. It says how jobs would reach the cluster, or why they could not. The local engine has nothing to say.
func DiagnoseEngine(config *settings.Settings, files *storage.Namespace, host process.Command) (string, error) {
	if runner, ok := newRunner(config, files, host).(interface{ Diagnose() (string, error) }); ok {
		return runner.Diagnose()
	}
	return "", nil
}

type runnerKey struct{}

// WithCluster returns a context whose jobs share one runner, so that a cluster starts once for a whole command.
// Host is for the programs that reach the cluster. The caller must call end.
func WithCluster(ctx context.Context, config *settings.Settings, files *storage.Namespace, host process.Command) (_ context.Context, end func() error) {
	runner := newRunner(config, files, host)
	if runner == nil {
		return ctx, func() error { return nil }
	}
	return context.WithValue(ctx, runnerKey{}, runner), runner.Close
}

// cuts reports whether plans run in stages. A job that a running one starts stays where that is.
func (s *Session) cuts() bool {
	return !s.isNested && (s.hasCluster() || s.settings.Debug.Cut > 0)
}

func (s *Session) hasCluster() bool { return cmp.Or(s.settings.Engine, "local") != "local" }

// onCluster calls use with the job of a prepared plan, which lacks only its secrets.
func (s *Session) onCluster(ctx context.Context, config engine.Config, prepared *plan.Plan, use func(cluster.Job) error) (err error) {
	kit, packed, err := s.packKit()
	if err != nil {
		return err
	}
	job := cluster.Job{
		Config: config, Small: s.small(prepared), Cut: int64(s.settings.Debug.Cut),
		Travels: function.NewRegistry(append(travellingFunctions(), kit.Functions)...).Has, RunnersTravel: kit.HasRunners, Stateless: kit.Stateless,
		Kit: packed, Collect: kit.Collect, Stays: s.explainStaying,
	}
	if job.Collect == nil {
		job.Collect = func([]byte) error { return nil }
	}
	if !s.hasCluster() {
		job.Runner, job.Stays = cluster.InProcess{Work: s.workInProcess}, func([]string) {}
		return use(job)
	}
	if ctx.Value(runnerKey{}) == nil {
		var end func() error
		ctx, end = WithCluster(ctx, s.settings, s.storage, s.Host)
		defer func() { err = errors.Join(err, end()) }()
	}
	job.Runner = ctx.Value(runnerKey{}).(cluster.Runner)
	return use(job)
}

func (s *Session) explainStaying(parts []string) {
	diag.Print(s.warnings, diag.New(diag.Warning, "the cluster's tasks cannot do %s", strings.Join(parts, ", or ")).
		WithHint("That, and what follows it, runs on this machine. EXPLAIN shows the stages."))
}

// runPrepared gives a plan to the engine that the settings name. A profile is of this machine alone.
func (s *Session) runPrepared(ctx context.Context, config engine.Config, prepared *plan.Plan) (warnings []error, err error) {
	if !s.cuts() || config.Profile != nil {
		return engine.Run(ctx, config, prepared)
	}
	err = s.onCluster(ctx, config, prepared, func(job cluster.Job) error {
		access, err := s.storage.Access()
		if err == nil {
			job.Secrets, err = json.Marshal(access)
		}
		if err == nil {
			warnings, err = cluster.Run(ctx, job, prepared)
		}
		return err
	})
	return warnings, err
}

// packKit returns the session's kit or, if that would not arrive as it is, an empty one.
func (s *Session) packKit() (kit Kit, packed []byte, err error) {
	var state []byte
	if kit = s.Kit; kit.Pack != nil {
		if state, err = kit.Pack(); err != nil {
			return kit, nil, err
		} else if cluster.LosesText(state) {
			kit, state = Kit{}, nil
		}
	}
	packed, err = json.Marshal(packedKit{Name: kit.Name, State: state, Dir: s.Host.Dir, Zone: javalike.DefaultZoneID()})
	return kit, packed, err
}

// explainStages describes a plan's stages, if it has any.
func (s *Session) explainStages(ctx context.Context, prepared *plan.Plan) (lines []string, err error) {
	if !s.hasCluster() {
		return nil, nil
	}
	config := engine.Config{Functions: s.functions, Open: s.open, Folder: s.folder, ScratchDir: s.storage.ScratchDir, Host: s.Host}
	err = s.onCluster(ctx, config, prepared, func(job cluster.Job) (err error) {
		lines, err = cluster.Explain(ctx, job, prepared)
		return err
	})
	return lines, err
}

// workInProcess is a task that has only what it would have in another process.
func (s *Session) workInProcess(ctx context.Context, number int, lost bool, in io.Reader, out io.Writer) error {
	scratch, err := s.storage.ScratchDir()
	if err != nil {
		return err
	}
	options := TaskOptions{Number: number, Scratch: scratch, Settings: s.settings, Host: s.Host, Kits: map[string]Unpacker{s.Kit.Name: s.Kit.Unpack}}
	if lost {
		options.Host.Stderr = io.Discard
	}
	_, err = RunTask(ctx, options, in, out)
	return err
}
