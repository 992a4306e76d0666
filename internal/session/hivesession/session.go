// Package hivesession runs HiveQL: it ties the binder to the catalog, to the
// files of tables and to the engine, and keeps a shell's variables.
package hivesession

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/fsshell"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Config is what a session runs with.
type Config struct {
	Settings       *settings.Settings
	Storage        *storage.Namespace
	Stdout, Stderr io.Writer
	LookupEnv      func(name string) (string, bool)
	// ReadScript reads the file that a source command names.
	ReadScript func(name string) (*diag.Source, error)
	// Report prints a command's failure, and returns the exit code to use for it.
	Report func(err error, code int) int
	// Silent drops the OK and the time after each statement. Verbose prints each before it runs.
	Silent, Verbose bool
}

// Session is one shell. It is not safe for concurrent use.
type Session struct {
	Config
	catalog *catalog.Catalog
	engine  *session.Session
	variables
	database string
	macros   map[string]*hive.Macro
	// sourcing counts the source commands under way.
	sourcing int
	quit     bool
}

// New touches nothing on disk. The caller must Close the result.
func New(config Config) *Session {
	return &Session{
		Config: config, catalog: catalog.New(config.Settings.Home),
		engine:    session.New(config.Settings, config.Storage, config.Stderr, hivefn.Set()),
		variables: newVariables(config), database: catalog.DefaultDatabase,
	}
}

// Close releases the catalog.
func (s *Session) Close() error { return errors.Join(s.dropTemporaryTables(), s.catalog.Close()) }

// Done reports whether quit or exit has run.
func (s *Session) Done() bool { return s.quit }

// Prompt is what a terminal shows before a command.
func (s *Session) Prompt() string {
	if s.flag(printCurrentDB) {
		return "hive (" + s.database + ")> "
	}
	return "hive> "
}

// Run runs a script's commands until one fails, or under hive.cli.errors.ignore
// to the end, and returns the exit code of the last.
func (s *Session) Run(ctx context.Context, script *diag.Source) (code int) {
	for command := range syntax.Commands(script) {
		code = s.runCommand(ctx, command)
		if s.quit || code != 0 && (!s.flag(ignoreErrors) || ctx.Err() != nil) {
			break
		}
	}
	return code
}

func (s *Session) runCommand(ctx context.Context, command *syntax.Command) int {
	code, err := 0, ctx.Err()
	whole := command.Whole()
	if err == nil && s.flag(substituteVariables) {
		command, err = command.Substitute(s.lookUp)
	}
	if err == nil {
		code, err = s.dispatch(ctx, command)
	}
	if failure, ok := errors.AsType[*hive.Failure](hive.Failed(hive.TaskFailed, whole, err)); ok {
		return s.Report(failure, int(failure.Code)&0xff)
	}
	return code
}

// dispatch returns an exit code for a command that has printed its own failure.
func (s *Session) dispatch(ctx context.Context, command *syntax.Command) (int, error) {
	if s.Verbose {
		fmt.Fprintln(s.Stdout, command.Text)
	}
	switch name, rest := command.ShellWord(); name {
	case "":
		return 0, s.runStatement(ctx, command)
	case "set":
		return 0, s.set(rest)
	case "reset":
		s.reset(strings.Fields(rest))
	case "dfs":
		return fsshell.Shell{Storage: s.Storage, Stdout: s.Stdout, Stderr: s.Stderr}.Run(ctx, strings.Fields(rest)) & 0xff, nil
	case "source":
		return s.source(ctx, rest)
	case "quit", "exit":
		s.quit = true
	case "!":
		return 0, syntax.Refusal("shell commands that start with !")
	default:
		object, _, _ := strings.Cut(strings.Join(strings.Fields(rest), " "), " ")
		if name == "add" && (strings.EqualFold(object, "jar") || strings.EqualFold(object, "jars")) {
			// No jar is opened: the classes that sengi has need none, and others are refused where they are named.
			return 0, nil
		}
		return 0, syntax.Refusal(strings.ToUpper(name + " " + object))
	}
	return 0, nil
}

// maxSourceDepth stops a script that sources itself.
const maxSourceDepth = 32

func (s *Session) source(ctx context.Context, name string) (int, error) {
	if s.sourcing == maxSourceDepth {
		return 0, diag.Errorf("source commands are nested more than %d deep", maxSourceDepth).WithHint("Look for a script that sources itself.")
	}
	script, err := s.ReadScript(name)
	if err != nil {
		return 0, err
	}
	s.sourcing++
	defer func() { s.sourcing-- }()
	return s.Run(ctx, script), nil
}

func (s *Session) runStatement(ctx context.Context, command *syntax.Command) error {
	started := time.Now()
	node, err := syntax.Parse(command)
	if err != nil {
		return hive.Failed(hive.RejectedAtCompiling, command.Whole(), err)
	}
	running := &statement{Session: s, ctx: ctx, command: command, listings: map[listing][]format.Input{}}
	defer running.locks.release()
	defer running.readLocks.release()
	if err := running.run(node); err != nil {
		return err
	}
	if !s.Silent {
		fmt.Fprintf(s.Stderr, "OK\nTime taken: %.3f seconds\n", time.Since(started).Seconds())
	}
	return nil
}
