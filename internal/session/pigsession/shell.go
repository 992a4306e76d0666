package pigsession

import (
	"context"
	"os"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Config is what a shell starts with.
type Config struct {
	Runner
	Properties pig.Properties
	Parameters []syntax.Parameter
	// ReadScript reads a file that a script names.
	ReadScript func(name string) (*diag.Source, error)
	// Interactive runs each statement before it checks the next. CheckOnly runs none.
	Interactive, CheckOnly bool
	// Trace, if set, takes each script's dataflow, and nothing else is run.
	Trace *dataflow.Graph
}

// Shell compiles and runs one source after another. Each sees the aliases and parameters of those before it.
type Shell struct {
	*pig.Compiler
	config     Config
	parameters *syntax.Parameters
	// ctx is that of the call under way, and code the exit code of a step that failed while its script was compiled.
	ctx  context.Context
	code int
}

// NewShell runs the backtick commands among the parameters.
func NewShell(ctx context.Context, config Config) (*Shell, error) {
	if config.scripts == nil {
		config.scripts, config.java = config.newPool(), config.newJava()
	}
	config.scripts.Begin(ctx)
	s := &Shell{config: config, ctx: ctx}
	host := pig.Host{Storage: config.Storage, ReadScript: config.ReadScript, Scripts: config.scripts, Interactive: config.Interactive}
	host.Java, host.ClassPath = config.java, config.classPath()
	host.Columns = func(table string) ([]vector.Field, error) { return config.tableColumns(s.ctx, table) }
	if here, _ := config.Storage.Resolve("."); storage.IsLocal(here) && config.Settings.LoginDir != "" {
		host.Home = storage.LocalURI(config.Settings.LoginDir)
	}
	if !config.CheckOnly && config.Trace == nil {
		host.Run = func(steps []pig.Step) (err error) {
			s.code, err = config.Run(s.ctx, steps)
			return err
		}
	}
	s.parameters = syntax.NewParameters(s.backticks)
	for name, value := range config.Properties.All() {
		config.Storage.Configure(name, value)
	}
	s.Compiler = pig.NewCompiler(host, s.parameters, config.Properties)
	return s, s.parameters.Define(config.Parameters...)
}

// Close ends the JVM, if there is one.
func (s *Shell) Close() { s.config.java.Close() }

// backticks follows PreprocessorContext, whose exec lets only the first of several commands run.
func (s *Shell) backticks(command string) (string, error) {
	if s.config.Trace != nil {
		return "", diag.New(diag.Unsupported, "a dataflow starts no program, and so cannot run `%s`", command).WithHint("Give the parameter a plain value to draw it.")
	}
	var output strings.Builder
	err := s.config.runProgram(s.ctx, &output, "bash", "exec "+command)
	return output.String(), err
}

// Run compiles and runs a source, and returns Pig's exit code for a failure.
func (s *Shell) Run(ctx context.Context, source *diag.Source) (int, error) {
	defer s.config.scripts.Reset()
	steps, code, err := s.compile(ctx, source)
	if err != nil || s.config.CheckOnly {
		return code, err
	}
	if s.config.Trace != nil {
		return ExitScript, s.trace(ctx, steps)
	}
	return s.config.Run(ctx, steps)
}

func (s *Shell) compile(ctx context.Context, source *diag.Source) ([]pig.Step, int, error) {
	s.ctx, s.code = ctx, 0
	s.config.scripts.Begin(ctx)
	s.config.java.Begin(ctx)
	script, err := s.Substitute(source)
	if err != nil {
		return nil, ExitIO, err
	}
	steps, err := s.Compile(script)
	if err != nil && s.code == 0 {
		s.code = ExitScript
	}
	return steps, s.code, err
}

// DryRun writes a source with its parameters filled in to path.substituted and,
// if it has macros, with those written out to path.expanded. It returns the files' names.
func (s *Shell) DryRun(source *diag.Source, path string) (written []string, code int, err error) {
	write := func(suffix, text string) error {
		written = append(written, source.Name+suffix)
		return os.WriteFile(path+suffix, []byte(text), 0o666)
	}
	script, err := s.Substitute(source)
	if err == nil {
		err = write(".substituted", s.Text(script))
	}
	if err != nil {
		return nil, ExitIO, err
	}
	expanded, err := s.Expand(script)
	if err != nil {
		return nil, ExitScript, err
	}
	if expanded != "" {
		err = write(".expanded", expanded)
	}
	return written, ExitIO, err
}
