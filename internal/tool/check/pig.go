package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// PigJob is what a command line gives a script.
type PigJob struct {
	Parameters []syntax.Parameter
	Properties pig.Properties
}

// pigSurvey is the check of a script and of those that it includes.
type pigSurvey struct {
	*visit
	*pig.Compiler
	sources []*diag.Source
	// hasJars says that a name which sengi lacks may be a class with no package.
	hasJars bool
	// libraries has the prefix of each file that REGISTER names, and whether that has been read.
	libraries map[string]bool
	// opaque has the functions and commands whose results are known only once they run.
	opaque []string
	// statements counts those that are no definitions of macros.
	statements int
	// registering is the prefix of the REGISTER that is being bound.
	registering string
}

func (v *visit) pig(source *diag.Source, job PigJob) {
	s := &pigSurvey{visit: v, sources: []*diag.Source{source}, libraries: map[string]bool{}, hasJars: job.Properties.Get("pig.additional.jars") != ""}
	parameters := syntax.NewParameters(func(command string) (string, error) {
		s.placeOf("`").add(Unknown, "a parameter is the output of a command in backticks, which is not run", "")
		return unknownNumber, nil
	})
	parameters.Missing = func(name string) string {
		value, given := v.Parameters[name]
		if !given {
			s.placeOf("$"+name, "${"+name).noValue("the parameter " + name)
			return unknownNumber
		}
		return value
	}
	for _, parameter := range job.Parameters {
		if value, given := v.Parameters[parameter.Name]; isUnknown(parameter.Value) && given {
			parameter.Value = value
		} else if isUnknown(parameter.Value) {
			s.placeOf("$"+parameter.Name, "${"+parameter.Name).noValue("the parameter " + parameter.Name)
		}
		parameter.Value = strings.ReplaceAll(parameter.Value, unknownText, unknownNumber)
		v.fail(parameters.Define(parameter))
	}
	host := pig.Host{
		Storage: v.storageFrom(v.dir), ReadScript: s.readScript, Columns: s.columns, Surveyor: s,
		Scripts: scriptfn.NewPool(process.Command{Stderr: io.Discard}, func() (string, error) { return "", storage.ErrRehearsal }),
	}
	s.Compiler = pig.NewCompiler(host, parameters, job.Properties)
	script, err := s.Substitute(withText(source, strings.ReplaceAll(source.Text, unknownText, unknownNumber)))
	var steps []pig.Step
	if err == nil {
		steps, err = s.Compile(script)
	}
	v.fail(err)
	for _, step := range steps {
		s.step(step)
	}
	if s.statements == 0 && len(v.Findings) == 0 && strings.Contains(strings.ToLower(source.Text), "returns") {
		v.here().unknown("no script imports these macros, and they are checked only where they are called")
	}
}

// withText is a source whose text has changed, but not its lines.
func withText(source *diag.Source, text string) *diag.Source {
	changed := diag.NewSource(source.Name, text)
	changed.LinesBefore = source.LinesBefore
	return changed
}

// placeOf finds the first line that holds one of some texts outside a comment, in the script that was read last if it can.
func (s *pigSurvey) placeOf(texts ...string) place {
	for _, source := range slices.Backward(s.sources) {
		number := source.LinesBefore
		for line := range strings.Lines(source.Text) {
			number++
			line, _, _ = strings.Cut(line, "--")
			if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) }) {
				return s.at(diag.Position{File: source.Name, Line: number})
			}
		}
	}
	return s.here()
}

func (s *pigSurvey) readScript(name string) (*diag.Source, error) {
	as := pigScript
	if suffix := suffixOf(name); suffix == ".py" || suffix == ".js" || strings.HasPrefix(suffix, ".param") || suffix == ".properties" {
		as = unlisted
	}
	line := s.line
	defer func() { s.line = line }()
	if p := s.placeOf(name); p.visit == s.visit {
		s.line = p.number
	}
	source, err := s.include(name, as)
	if err == nil && as == pigScript {
		s.sources = append(s.sources, source)
	}
	return source, err
}

// Problem is for pig.Surveyor.
func (s *pigSurvey) Problem(err error, text string, consequent bool) {
	if errors.Is(err, errExplained) {
		return
	}
	s.statements++
	s.failUnless(consequent || strings.Contains(text, unknownNumber), err)
}

// Admit is for pig.Surveyor. It finds every class and function of a statement, though binding would stop at the first.
func (s *pigSurvey) Admit(statement syntax.Parsed) (admitted bool) {
	s.statements++
	admitted = true
	use := func(function *syntax.Function) { admitted = s.admitFunction(function) && admitted }
	switch statement := statement.Statement.(type) {
	case *syntax.Command:
		if args := statement.Args; statement.Name == "register" && len(args) == 1 {
			s.hasJars = true
		} else if s.registering = ""; statement.Name == "register" && len(args) > 2 {
			if len(args) == 5 {
				s.registering = args[4].Text + "."
			}
			s.libraries[s.registering] = false
		}
		return statement.Name != "set" || len(statement.Args) == 1
	case *syntax.Define:
		if statement.Function != nil {
			return true
		}
	}
	partitioner := func(shuffle syntax.Shuffle) {
		if shuffle.Partitioner.Text != "" {
			use(&syntax.Function{Name: shuffle.Partitioner})
		}
	}
	walk(statement.Statement, func(node any) {
		switch node := node.(type) {
		case *syntax.Function:
			use(node)
		case *syntax.Call:
			use(&syntax.Function{Name: syntax.Word{Span: node.Span, Text: node.Name}})
		case *syntax.Group:
			partitioner(node.Shuffle)
		case *syntax.Join:
			partitioner(node.Shuffle)
		case *syntax.Distinct:
			partitioner(node.Shuffle)
		case *syntax.Stream:
			admitted = admitted && !slices.Contains(s.opaque, node.Name.Text)
		case *syntax.Program:
			s.at(s.Position(node.Command)).program(node.Command.Text)
		}
	})
	definition, isDefinition := statement.Statement.(*syntax.Define)
	if isDefinition && !admitted {
		s.opaque = append(s.opaque, definition.Name)
	}
	return admitted || isDefinition
}

func (s *pigSurvey) admitFunction(function *syntax.Function) bool {
	class, p := s.JavaClass(function), s.at(s.Position(function.Name))
	prefix := class[:strings.IndexByte(class, '.')+1]
	switch read, isScripts := s.libraries[prefix]; {
	case class == "":
		return true
	case slices.Contains(s.opaque, class), strings.Contains(class, unknownNumber), isScripts && !read:
	case isScripts && (prefix != "" || !s.hasJars):
		p.unknown("no definition of %s was seen in the file that REGISTER names", class)
	case strings.HasSuffix(class, ".HiveUDAF"):
		p.add(Unsupported, "sengi does not run HiveUDAF", "")
	case prefix != "" || javafn.IsApaches(class) || s.named[class+".java"] != nil && s.hasJars:
		p.java(class)
	case s.hasJars && diag.Nearest(class, append(library.Names(), "PigStorage")) == "":
		p.java(class)
	default:
		hint := cmp.Or(diag.DidYouMean(class, append(library.Names(), "PigStorage")), "If it is a Java class, REGISTER its jar, and give its package.")
		p.add(Mistake, "there is no function called "+class, hint)
	}
	return false
}

type libraryPatterns struct{ python, javaScript, javaScriptSchema, schema, python2, java *regexp.Regexp }

var libraryMarks = sync.OnceValue(func() libraryPatterns {
	return libraryPatterns{
		python:           regexp.MustCompile(`(?m)^((?:@.*\n(?:[ \t]*(?:#.*)?\r?\n)*)*)def\s+(\w+)`),
		schema:           regexp.MustCompile(`^@outputSchema\(\s*(?:"([^"]*)"|'([^']*)')\s*\)\s*$`),
		javaScript:       regexp.MustCompile(`(?m)^()function\s+(\w+)`),
		javaScriptSchema: regexp.MustCompile(`(\w+)\.outputSchema\s*=\s*(?:"([^"]*)"|'([^']*)')`),
		python2:          regexp.MustCompile(`(?m)^[^#'"\n]*(?:\bprint[ \t]+[^(=\s]|\bexcept\s+[\w.]+\s*,\s*\w+:|\.(?:iteritems|itervalues|iterkeys|has_key)\(|\b(?:xrange|raw_input|unicode)\()`),
		java:             regexp.MustCompile(`(?m)^\s*(?:from|import)\s+(?:java|javax|org)\.`),
	}
})

func isPython2(text string) bool { return libraryMarks().python2.MatchString(text) }

// Functions is for pig.Surveyor. It finds the definitions, and the schemas that are spelt out, by their looks.
func (s *pigSurvey) Functions(file *scriptfn.Library) (functions []scriptfn.Function) {
	marks, text := libraryMarks(), file.Source.Text
	s.libraries[s.registering] = true
	definition, schemas := marks.javaScript, map[string]string{}
	if file.Language != scriptfn.JavaScript {
		definition = marks.python
		s.needPython(text)
	}
	for _, match := range marks.javaScriptSchema.FindAllStringSubmatch(text, -1) {
		schemas[match[1]] = match[2] + match[3]
	}
	for _, match := range definition.FindAllStringSubmatch(text, -1) {
		name, decorators := match[2], strings.TrimSpace(match[1])
		if schema := marks.schema.FindStringSubmatch(decorators); schema != nil {
			schemas[name] = cmp.Or(schema[1], schema[2])
		} else if decorators != "" {
			s.opaque = append(s.opaque, s.registering+name)
			continue
		}
		functions = append(functions, scriptfn.Function{Library: file, Name: name, Schema: schemas[name]})
	}
	return functions
}

func (v *visit) needPython(text string) {
	switch {
	case libraryMarks().java.MatchString(strings.ReplaceAll(text, "org.apache.pig.scripting", "")):
		v.need("Jython")
	case isPython2(text):
		v.need("Python 2")
	default:
		v.need("Python")
	}
}

func (s *pigSurvey) step(step pig.Step) {
	restore := func(text string) string { return strings.ReplaceAll(text, unknownNumber, unknownText) }
	switch step := step.(type) {
	case *pig.Job:
		for _, input := range step.Inputs {
			if !input.Table && input.Scan.Table == nil {
				s.at(input.Scan.Position).path(restore(input.Path))
			}
		}
		if step.Output != nil && step.Output.Table == nil && step.Write.Table == nil {
			s.at(step.Write.Position).path(restore(step.Output.Path))
		}
	case *pig.FileCommand:
		p, args := s.at(step.Position), slices.Clone(step.Args)
		for i := range args {
			args[i] = restore(args[i])
		}
		switch step.Name {
		case "fs":
			p.command("hadoop", append([]string{"fs"}, args...))
		case "mapreduce":
			p.command("hadoop", append([]string{"jar"}, args...))
		case "sh":
			p.shellLine(strings.Join(args, " "))
		default:
			p.path(strings.Join(args, ","))
		}
	}
}

// errExplained stops a statement whose finding has been made.
var errExplained = errors.New("see the finding")

// columns gives those of a table that HCatLoader or HCatStorer names.
func (s *pigSurvey) columns(table string) ([]vector.Field, error) {
	p := s.placeOf(table)
	h, err := p.newHive(fmt.Sprint(p.Path, p.number))
	if err != nil {
		return nil, err
	}
	h.place = p
	fields, err := h.Columns(s.ctx, table)
	if h.explainRefusal(err); h.vague && err != nil {
		return nil, errExplained
	}
	return fields, err
}
