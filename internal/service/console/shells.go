package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/session/jaqlsession"
	"github.com/sengi-project/sengi/internal/session/pigsession"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// scriptName is the file that positions in the editor's text have.
const scriptName = "script"

// Job is what one script runs with.
type Job struct {
	Context  context.Context
	Settings *settings.Settings
	Storage  *storage.Namespace
	// Messages is both its standard output and its standard error.
	Messages io.Writer

	results cells.Results
	trace   *dataflow.Graph
}

// Shells has what the console's sessions take from the commands of their languages. Its functions may be called concurrently.
type Shells struct {
	// Env and Dir are those of scripts.
	Env process.Env
	Dir string
	// ReadScript reads a file that a script names.
	ReadScript func(job *Job, name string) (*diag.Source, error)
	// OpenPig adds the user's properties to a configuration, and runs the user's first statements.
	OpenPig func(*Job, pigsession.Config) (*pigsession.Shell, error)
	// PrepareHive does the same for a session. It returns an exit code.
	PrepareHive func(*Job, *hivesession.Session) int
	// JaqlPath lists the folders of modules.
	JaqlPath []string
}

func checkLanguage(name string) error {
	if !slices.Contains([]string{"pig", "hive", "jaql"}, name) {
		return diag.Errorf("the language must be pig, hive or jaql")
	}
	return nil
}

func (s Shells) run(job *Job, language string, script *diag.Source) (err error) {
	switch language {
	case "pig":
		shell, err := s.OpenPig(job, s.pigConfig(job))
		if err != nil {
			return err
		}
		defer shell.Close()
		_, err = shell.Run(job.Context, script)
		return err
	case "hive":
		return s.runHive(job, script)
	}
	shell := s.openJaql(job)
	defer func() { err = errors.Join(err, shell.Close()) }()
	_, err = shell.Open(script).RunAll(job.Context)
	return err
}

func (s Shells) reader(job *Job) func(string) (*diag.Source, error) {
	return func(name string) (*diag.Source, error) { return s.ReadScript(job, name) }
}

func (s Shells) pigConfig(job *Job) pigsession.Config {
	return pigsession.Config{ReadScript: s.reader(job), Trace: job.trace, Runner: pigsession.Runner{
		Settings: job.Settings, Storage: job.Storage, Env: s.Env, Dir: s.Dir,
		Stdin: strings.NewReader(""), Stdout: job.Messages, Stderr: job.Messages, Results: job.results, NoTerminal: true,
	}}
}

func (s Shells) openJaql(job *Job) *jaqlsession.Session {
	return jaqlsession.New(jaqlsession.Options{
		Settings: job.Settings, Storage: job.Storage, Env: s.Env, Dir: s.Dir, Stdout: job.Messages, Stderr: job.Messages, Results: job.Messages,
		NoTerminal: true, Tables: job.results, Trace: job.trace, ModulePath: s.JaqlPath, ReadScript: s.reader(job),
	})
}

// openHive gives report each failure.
func (s Shells) openHive(job *Job, report func(error)) *hivesession.Session {
	return hivesession.New(hivesession.Config{
		Settings: job.Settings, Storage: job.Storage, Stdout: job.Messages, Stderr: job.Messages, Silent: true,
		Results: &hiveResults{results: job.results}, Trace: job.trace,
		Host: process.Command{Env: s.Env, Dir: s.Dir, Stderr: job.Messages, Group: true}, ReadScript: s.reader(job),
		Report: func(err error, code int) int { report(err); return code },
	})
}

func (s Shells) runHive(job *Job, script *diag.Source) (err error) {
	var failure error
	shell := s.openHive(job, func(err error) {
		// Under hive.cli.errors.ignore there may be several.
		if failure != nil {
			diag.Print(job.Messages, failure)
		}
		failure = err
	})
	defer func() { err = errors.Join(err, shell.Close()) }()
	code := s.PrepareHive(job, shell)
	if code == 0 {
		code = shell.Run(job.Context, script)
	}
	if code != 0 && failure == nil {
		return cmp.Or(job.Context.Err(), error(diag.Errorf("a command ended with the exit code %d", code).WithHint("Messages has what it printed.")))
	}
	return failure
}

// hiveResults is a hivesession.Receiver.
type hiveResults struct {
	results cells.Results
	cells.Table
}

func (h *hiveResults) Columns(columns []hivesession.Column) error {
	var shown []cells.Column
	for _, column := range columns {
		shown = append(shown, cells.Column{Name: column.Name, Type: column.Type.String()})
	}
	h.Table = h.results("")
	h.SetColumns(shown)
	return nil
}
