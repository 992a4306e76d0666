package pig

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/function/pigfn/pigeon"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Host is what a compiler needs from outside the script.
type Host struct {
	// Storage gives paths their meaning, and Home is the URI that a bare cd goes to.
	Storage *storage.Namespace
	Home    string
	// ReadScript reads a file for IMPORT, run, exec and -param_file.
	ReadScript func(name string) (*diag.Source, error)
	// Columns lists those of a Hive table, and then its partition keys.
	Columns func(table string) ([]vector.Field, error)
	// Scripts runs the files that REGISTER names.
	Scripts *scriptfn.Pool
	// Java, if set, runs the classes of jars. ClassPath names those that need no REGISTER.
	Java      *javafn.Pool
	ClassPath []string
	// Run, if set, runs steps before their script is fully compiled. That happens only when a statement needs
	// a file that does not exist yet, and after each statement if Interactive is set.
	Run         func([]Step) error
	Interactive bool
	// Surveyor, if set, makes compiling go on after a failure. Run and Java must then be nil.
	Surveyor Surveyor
}

// Compiler turns scripts into steps. Aliases, macros, parameters and properties last from one to the next.
type Compiler struct {
	*binder
	host       Host
	parameters *syntax.Parameters
	*graph
	survey
	// twins holds what withOwnTypes made of a relation.
	twins map[*relation]*relation
	// batchStores counts the STOREs of the batch that is being bound.
	batchStores int
	// batched counts the steps that Pig would have run by now.
	batched int
	// depth counts the run, exec and IMPORT statements that are under way.
	depth int
	// quit is set by that command, and loadOnly while EXPLAIN or ILLUSTRATE reads a script.
	quit, loadOnly bool
}

// graph is what exec hides from its script, along with the relations.
type graph struct {
	macros      syntax.Macros
	imported    map[string]bool
	history     []string
	assignments []assignment
	stores      []Stored
}

// NewCompiler starts with no aliases.
func NewCompiler(host Host, parameters *syntax.Parameters, properties Properties) *Compiler {
	c := &Compiler{
		binder: newBinder(new(syntax.Script), properties), host: host, parameters: parameters,
		graph: &graph{imported: map[string]bool{}}, twins: map[*relation]*relation{}, survey: survey{vague: map[*relation]bool{}},
	}
	c.java = java{pool: host.Java, registered: host.ClassPath}
	c.files, c.settle, c.columnsOf = host.Storage, c.runStepsFor, host.Columns
	return c
}

// Substitute fills in a source's parameters. The result is for the next call of Compile or Expand.
func (c *Compiler) Substitute(source *diag.Source) (syntax.Span, error) {
	return c.script.Add(source, c.parameters)
}

// Text returns a script with its parameters filled in.
func (c *Compiler) Text(script syntax.Span) string { return c.script.Text[script.Start:script.End] }

// Compile parses and checks a script, and returns the steps that the host has not run.
func (c *Compiler) Compile(script syntax.Span) ([]Step, error) {
	c.steps, c.batched, c.batchStores, c.quit = nil, 0, 0, false
	err := guard(func() { c.compile(script) })
	return c.steps, err
}

// Quit reports whether the latest script ended with that command.
func (c *Compiler) Quit() bool { return c.quit }

// Expand returns a script with its imports and macro calls written out, or "" if it has no macros.
func (c *Compiler) Expand(script syntax.Span) (text string, err error) {
	var lines strings.Builder
	err = guard(func() {
		statements := c.parse(script)
		c.applySets(statements)
		for _, statement := range c.declare(statements) {
			for _, expanded := range c.expand(statement) {
				lines.WriteString(c.script.Render(expanded.Parsed) + "\n")
			}
		}
	})
	if len(c.macros.Names()) == 0 {
		return "", err
	}
	return lines.String(), err
}

// check fails with an error that already has its place.
func check(err error) {
	if err != nil {
		panic(failure{err: err})
	}
}

func (c *Compiler) parse(script syntax.Span) []syntax.Parsed {
	if c.host.Surveyor != nil {
		return c.parseLeniently(script)
	}
	statements, err := syntax.Parse(c.script, script)
	check(err)
	return statements
}

func (c *Compiler) compile(script syntax.Span) {
	if c.host.Surveyor != nil {
		c.surveyScript(script)
		return
	}
	for statements := c.parse(script); len(statements) > 0; {
		// Pig launches nothing before a batch ends, so a SET or a macro holds for the whole of its batch.
		batch := statements
		if c.host.Interactive {
			batch = statements[:1]
		} else if end := slices.IndexFunc(statements, endsBatch); end >= 0 {
			batch = statements[:end+1]
		}
		statements = statements[len(batch):]
		c.applySets(batch)
		var expanded []syntax.Expanded
		for _, statement := range c.declare(batch) {
			expanded = append(expanded, c.expand(statement)...)
		}
		for _, statement := range expanded {
			if _, ok := statement.Statement.(*syntax.Store); ok {
				c.batchStores++
			}
		}
		for _, statement := range expanded {
			check(statement.Explain(c.script, guard(func() { c.retry(func() { c.bind(statement.Statement) }) })))
		}
		c.batchStores = 0
		for _, statement := range batch {
			if _, isCommand := statement.Statement.(*syntax.Command); !isCommand && !syntax.IsGruntOnly(statement.Statement) {
				c.history = append(c.history, c.Text(statement.Text)+";")
			}
		}
		if c.batched = len(c.steps); c.host.Interactive {
			c.runBatched()
		}
	}
}

func endsBatch(statement syntax.Parsed) bool {
	if command, ok := statement.Statement.(*syntax.Command); ok {
		return !slices.Contains([]string{"set", "register", "aliases", "history", "explain", "illustrate"}, command.Name)
	}
	_, isDump := statement.Statement.(*syntax.Dump)
	return isDump
}

func (c *Compiler) applySets(statements []syntax.Parsed) {
	for _, statement := range statements {
		if command, ok := statement.Statement.(*syntax.Command); ok && command.Name == "set" && len(command.Args) > 1 {
			c.set(command)
		}
	}
}

func (c *Compiler) runBatched() {
	if c.host.Run != nil && !c.loadOnly {
		due := c.steps[:c.batched]
		c.steps, c.batched = slices.Clone(c.steps[c.batched:]), 0
		check(c.host.Run(due))
	}
}

// retry tries again, after the earlier batches have run, if a file is missing that they may write.
func (c *Compiler) retry(bind func()) {
	// After a run or an exec has begun, a missing file is not this statement's.
	text := len(c.script.Text)
	err := guard(bind)
	if !errors.Is(err, fs.ErrNotExist) || len(c.script.Text) > text || !slices.ContainsFunc(c.steps[:min(c.batched, len(c.steps))], writesFiles) {
		check(err)
		return
	}
	c.runBatched()
	bind()
}

func writesFiles(step Step) bool {
	job, isJob := step.(*Job)
	_, isCommand := step.(*FileCommand)
	return isCommand || isJob && job.Output != nil
}

// declare takes the macro definitions out of a batch, and puts each imported file's statements in its place.
func (c *Compiler) declare(batch []syntax.Parsed) (rest []syntax.Parsed) {
	for _, statement := range batch {
		switch s := statement.Statement.(type) {
		case *syntax.Macro:
			check(c.macros.Define(c.script, s, c.host.Interactive))
		case *syntax.Import:
			if !c.imported[s.Text] {
				rest = append(rest, c.importFile(s.Word)...)
			}
		default:
			rest = append(rest, statement)
		}
	}
	return rest
}

func (c *Compiler) importFile(name syntax.Word) []syntax.Parsed {
	var source *diag.Source
	c.retry(func() { source = c.findImport(name) })
	script, err := c.Substitute(source)
	check(err)
	statements := c.parse(script)
	for _, statement := range statements {
		if syntax.IsGruntOnly(statement.Statement) {
			c.fail(statement.Text, diag.Errorf("an imported file cannot hold Grunt's commands").WithHint("Move this to the main script, or use run in place of IMPORT."))
		}
	}
	c.imported[name.Text] = true
	return c.declare(statements)
}

// findImport follows QueryParserUtils.getFileFromImportSearchPath.
func (c *Compiler) findImport(name syntax.Word) *diag.Source {
	source, err := c.host.ReadScript(name.Text)
	searched := !filepath.IsAbs(name.Text) && !strings.HasPrefix(name.Text, "./") && !strings.HasPrefix(name.Text, "../")
	if errors.Is(err, fs.ErrNotExist) && searched {
		err = diag.From(err).WithHint("IMPORT looks in the working directory, then in the folders of pig.import.search.path.")
		for folder := range strings.SplitSeq(c.properties.Get("pig.import.search.path"), ",") {
			if found, failed := c.host.ReadScript(folder + "/" + name.Text); folder != "" && !errors.Is(failed, fs.ErrNotExist) {
				source, err = found, failed
				break
			}
		}
	}
	// Pig looks in registered jars last.
	if errors.Is(err, fs.ErrNotExist) && name.Text == pigeon.ImportFile {
		return diag.NewSource(pigeon.ImportFile, pigeon.ImportScript())
	}
	if err != nil {
		c.fail(name, err)
	}
	return source
}

func (c *Compiler) expand(statement syntax.Parsed) []syntax.Expanded {
	statements, err := c.macros.Expand(c.script, syntax.Expanded{Parsed: statement}, c.parameters)
	check(err)
	return statements
}

func (c *Compiler) bind(statement syntax.Statement) {
	if command, ok := statement.(*syntax.Command); ok {
		c.command(command)
		return
	}
	if !c.host.Interactive {
		c.statementKeepingResults(statement)
		c.record(statement)
		return
	}
	// A shell reports a type error at once, and keeps the alias's earlier value.
	before := maps.Clone(c.relations)
	c.statementKeepingResults(statement)
	if latest := c.relations["@"]; latest != nil && latest.err != nil {
		c.relations = before
		check(latest.err)
	}
	c.record(statement)
}
