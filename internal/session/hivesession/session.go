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
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Config is what a session runs with.
type Config struct {
	Settings       *settings.Settings
	Storage        *storage.Namespace
	Stdout, Stderr io.Writer
	// Results, if set, takes what would go to Stdout, but for the output of a ! command.
	Results Receiver
	// Trace, if set, takes the dataflow of each query. Nothing is then changed outside the session.
	Trace *dataflow.Graph
	// Host has the environment and the working directory.
	Host process.Command
	// ReadScript reads the file that a source command names.
	ReadScript func(name string) (*diag.Source, error)
	// Report prints a command's failure, and returns the exit code to use for it.
	Report func(err error, code int) int
	// Silent drops the OK and the time after each statement. Verbose prints each before it runs.
	Silent, Verbose bool
	// ReadOnly allows no writes, local files, programs or Java. It confines Storage, which must not have been used.
	ReadOnly bool
}

// Session is one shell. It is not safe for concurrent use.
type Session struct {
	Config
	catalog *catalog.Catalog
	engine  *session.Session
	variables
	database string
	macros   map[string]*hive.Macro
	// functions are the temporary ones.
	functions map[string]*catalog.Function
	java      *javafn.Pool
	userLocks userLocks
	// noted lists what the user has been told is a copy of a metastore's.
	noted []string
	// lender is set in a Rehearsal.
	lender Lender
	// sourcing counts the source commands under way.
	sourcing int
	// isForeign is set if the engine is another tool's, and cannot call this session's Java.
	isForeign bool
	quit      bool
	resources []resource
	result    result
}

// New touches nothing on disk. The caller must Close the result.
func New(config Config) *Session {
	if config.ReadOnly {
		config = config.confined()
	}
	host := config.Host
	host.Stderr = config.Stderr
	java := javafn.NewPool(jvm.Hive, config.Settings, config.Storage, host)
	if config.ReadOnly {
		java.Forbid(errReadOnly("run Java"))
	}
	s := &Session{
		java:   java,
		Config: config, catalog: catalog.Joined(config.Settings, config.Storage),
		engine:    session.New(config.Settings, config.Storage, config.Stderr, hivefn.Set(), java.Functions()),
		variables: newVariables(config), database: catalog.DefaultDatabase,
	}
	s.engine.Host = config.Host
	return s
}

// Close releases the catalog.
func (s *Session) Close() error {
	s.userLocks.release()
	defer s.java.Close()
	return errors.Join(s.dropTemporaryTables(), s.catalog.Close())
}

// Done reports whether quit or exit has run.
func (s *Session) Done() bool { return s.quit }

// Prompt is what a terminal shows before a command.
func (s *Session) Prompt() string {
	prompt, _ := s.shown("hive.cli.prompt")
	if s.flag(printCurrentDB) {
		prompt += " (" + s.database + ")"
	}
	return prompt + "> "
}

// Database is the current one.
func (s *Session) Database() string { return s.database }

// Run runs a script's commands until one fails, or under hive.cli.errors.ignore
// to the end, and returns the exit code of the last.
func (s *Session) Run(ctx context.Context, script *diag.Source) (code int) {
	for command := range syntax.Commands(script) {
		code = s.RunCommand(ctx, command)
		if s.quit || code != 0 && (!s.flag(ignoreErrors) || ctx.Err() != nil) {
			break
		}
	}
	return code
}

// RunCommand reports a failure, and returns the exit code.
func (s *Session) RunCommand(ctx context.Context, command *syntax.Command) int {
	s.result, ctx = result{}, s.restrain(ctx)
	code, err := 0, ctx.Err()
	whole := command.Whole()
	if err == nil {
		command, err = s.Substitute(command)
	}
	if err == nil {
		code, err = s.dispatch(ctx, command)
	}
	if failure, ok := errors.AsType[*hive.Failure](hive.Failed(hive.TaskFailed, whole, err)); ok {
		return s.Report(failure, int(failure.Code)&0xff)
	}
	return code
}

// Substitute puts in the values of variables.
func (s *Session) Substitute(command *syntax.Command) (*syntax.Command, error) {
	if !s.flag(substituteVariables) {
		return command, nil
	}
	return command.Substitute(s.lookUp)
}

// dispatch returns an exit code for a command that has printed its own failure.
func (s *Session) dispatch(ctx context.Context, command *syntax.Command) (int, error) {
	if s.Verbose {
		fmt.Fprintln(s.Stdout, command.Text)
	}
	name, rest := command.ShellWord(s.Has(release.ShellComments) || s.Results != nil)
	if s.Trace != nil && (name == "dfs" || name == "!") {
		s.Trace.Skip(command.Whole())
		return 0, nil
	}
	if s.ReadOnly && name != "" && name != "set" && name != "reset" {
		return 0, hive.Failed(hive.RejectedAtCompiling, command.Whole(), errReadOnly("run "+strings.ToUpper(name)))
	}
	switch name {
	case "":
		return 0, s.runStatement(ctx, command)
	case "set":
		return 0, s.set(rest)
	case "reset":
		return 0, s.reset(strings.Fields(rest))
	case "dfs":
		return s.dfs(ctx, rest)
	case "source":
		return s.source(ctx, rest)
	case "quit", "exit":
		s.quit = true
	case "!":
		return s.RunProgram(ctx, rest)
	case "add", "list", "delete":
		return 0, s.resourceCommand(name, strings.Fields(rest))
	case "reload":
		// Nothing is cached.
	default:
		return 0, syntax.Refusal(strings.ToUpper(name))
	}
	return 0, nil
}

func (s *Session) runStatement(ctx context.Context, command *syntax.Command) error {
	started := time.Now()
	node, err := syntax.Parse(command)
	if err == nil && s.ReadOnly && !onlyReads(node) {
		err = errReadOnly("run this statement")
	}
	if err != nil {
		return hive.Failed(hive.RejectedAtCompiling, command.Whole(), err)
	}
	running := s.newStatement(ctx, command)
	defer running.end()
	if s.Trace != nil {
		return running.trace(node)
	}
	s.result.unannounced = true
	if err := running.run(node); err != nil {
		return err
	}
	fetched := ""
	if s.announce(); s.result.rows > 0 {
		fetched = fmt.Sprintf(", Fetched: %d row(s)", s.result.rows)
	}
	s.inform("Time taken: %.3f seconds%s", time.Since(started).Seconds(), fetched)
	return nil
}

// newStatement returns one that the caller must end.
func (s *Session) newStatement(ctx context.Context, command *syntax.Command) *statement {
	ctx = s.restrain(ctx)
	s.java.Begin(ctx)
	return &statement{Session: s, ctx: ctx, command: command, started: time.Now(), listings: map[listing][]format.Input{}}
}

func (s *statement) end() {
	s.readLocks.release()
	s.locks.release()
	for key, files := range s.listings {
		if key.reader != "" {
			javafn.RemoveLoaded(files)
		}
	}
}
