package jaql

import (
	"context"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/descriptor"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// Runner runs plans. A kernel of one job may start another.
type Runner interface {
	Execute(ctx context.Context, job *plan.Plan, outputs map[string]descriptor.Output) error
	// Explain prints a plan.
	Explain(ctx context.Context, job *plan.Plan) error
	// Trace adds steps to a graph. It does not run those that read from a node in blocked, which has the reason.
	Trace(ctx context.Context, graph *dataflow.Graph, steps []dataflow.Step, blocked map[plan.Node]string) error
	// Stream is an output that joins all its parts on one writer.
	Stream(io.Writer) descriptor.Output
}

// Config is what an interpreter starts with.
type Config struct {
	Stores *descriptor.Stores
	// Builtins add to those of the library and of Stores.
	Builtins []jaqlfn.Builtin
	// NewRunner is given all the functions that plans will call, and returns them with its own.
	NewRunner func(...function.Set) (Runner, *function.Registry)

	// ModulePath lists the local folders that import searches, and ReadScript reads a file in one.
	ModulePath []string
	ReadScript func(path string) (*diag.Source, error)

	Results, Warnings io.Writer
	// Tables, if set, takes what queries give, in place of Results.
	Tables cells.Results
	// Trace, if set, takes the dataflow of each statement, which then changes nothing outside the session.
	Trace *dataflow.Graph
	// SortFields prints every record's fields by name, as the original's tests do.
	SortFields bool
}

// Interpreter runs one statement after another. Each sees the variables of those before it.
type Interpreter struct {
	config            Config
	stores            *descriptor.Stores
	runner            Runner
	functions         *function.Registry
	results, warnings io.Writer

	builtins     map[string]*jaqlfn.Builtin
	forms        map[string]form
	system, main *module
	// loaded has each module by its file. It is nil while that is being read.
	loaded map[string]*module
	// packages has the folder of each by its qualified name.
	packages map[string]string

	// A function's Code is 1 + its place in numbered.
	numbered []*syntax.Function
	numbers  map[*syntax.Function]int64
	// written has sengi's own functions by their text, and thunks the arguments of lazy forms.
	written map[string]*syntax.Function
	thunks  map[syntax.Node]*syntax.Function

	// tolerance is the one that registerExceptionHandler sets.
	tolerance *tolerance
	running   *binder
	// rehearsal is nil in a run.
	rehearsal *rehearsal
	// output, if set, is the descriptor that Finish writes pending to.
	output  jaqlfn.Value
	pending []jaqlfn.Value
}

// New returns an interpreter with no variables of its own.
func New(config Config) *Interpreter {
	i := &Interpreter{
		config: config, stores: config.Stores, results: config.Results, warnings: config.Warnings,
		builtins: map[string]*jaqlfn.Builtin{}, forms: forms(), loaded: map[string]*module{}, packages: map[string]string{}, tolerance: new(tolerance),
		numbers: map[*syntax.Function]int64{}, written: map[string]*syntax.Function{}, thunks: map[syntax.Node]*syntax.Function{},
	}
	builtins := append(append(jaqlfn.Library(), config.Stores.Builtins()...), config.Builtins...)
	for at := range builtins {
		i.builtins[builtins[at].Name] = &builtins[at]
	}
	for name, text := range config.Stores.Prelude() {
		i.forms[name] = form{text: text}
	}
	i.runner, i.functions = config.NewRunner(jaqlfn.Structure(), jaqlfn.Functions(i, builtins), config.Stores.Functions(), i.kernels())
	i.system = &module{Interpreter: i, variables: map[string]*syntax.Variable{}}
	i.main = i.newModule("", nil)
	return i
}

// Names lists the variables and builtins that a script can use.
func (i *Interpreter) Names() []string { return i.main.Names() }

// Set gives the script a variable.
func (i *Interpreter) Set(name string, value jaqlfn.Value) {
	i.main.declare(name, nil, syntax.Global{Value: value, Extern: true})
}

// begin runs something with a binder of its own.
func (i *Interpreter) begin(ctx context.Context, at syntax.Node, run func(*binder)) error {
	b := &binder{
		Interpreter: i, frame: frame{node: at}, ctx: ctx,
		defined: map[*syntax.Global]value{}, compiled: map[calleeKey]*callee{}, catches: map[*syntax.Function]*tolerance{},
	}
	before := i.running
	i.running = b
	defer func() { i.running = before }()
	return b.try(func() { run(b) })
}

// Script is a source whose statements are run one at a time.
type Script struct {
	module *module
	parser *syntax.Parser
}

// Open starts at the top of a source.
func (i *Interpreter) Open(source *diag.Source) *Script { return i.main.open(source) }

// Next reads a statement. After an error, it goes on from the next semicolon.
func (s *Script) Next(ctx context.Context) (statement syntax.Statement, err error) {
	// The arguments of a schema are computed while it is read.
	err = s.module.begin(ctx, nil, func(b *binder) {
		statement, err = s.parser.Next()
		b.check(err)
	})
	return statement, err
}

// Offset is where the last statement ended.
func (s *Script) Offset() int { return s.parser.Offset() }

// Run runs the statement that Next has just read.
func (s *Script) Run(ctx context.Context, statement syntax.Statement) error {
	return s.module.begin(ctx, statement.Place, func(b *binder) {
		b.script = statement.Source
		b.statement(s.module, statement)
		b.traceSteps()
	})
}

// RunAll stops at the first failure, and reports whether it met quit.
func (s *Script) RunAll(ctx context.Context) (quit bool, err error) {
	for {
		statement, err := s.Next(ctx)
		if err != nil || statement.Kind == syntax.End || statement.Kind == syntax.Quit {
			return statement.Kind == syntax.Quit, err
		}
		if err := s.Run(ctx, statement); err != nil {
			return false, err
		}
	}
}

// Redirect keeps the elements of all results for Finish, which writes them to the descriptor that some Jaql gives.
func (i *Interpreter) Redirect(ctx context.Context, text string) error {
	return i.begin(ctx, nil, func(b *binder) {
		node, err := syntax.ParseExpression("-o", text, i.main)
		b.check(err)
		described := b.constant(b.bind(node, nil))
		if _, ok := described.(jaqlfn.Record); !ok {
			b.fail(jaqlfn.Needs("json, del, xml or a descriptor after -o", described))
		}
		i.output = described
	})
}

// Finish ends a Redirect, if there is one.
func (i *Interpreter) Finish(ctx context.Context) error {
	if i.output == nil {
		return nil
	}
	return i.begin(ctx, nil, func(b *binder) { b.write(known(i.pending), known(i.output)) })
}
