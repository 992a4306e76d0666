package check

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/tool/oozie/el"
)

// unknownText stands for a value that only a run would have. It is a name in every language, and unknownNumber
// takes its place where a number does better.
const unknownText, unknownNumber = "sengi_unknown", "7919"

func isUnknown(text string) bool { return strings.Contains(text, unknownText) }

// maxVisitDepth stops files that start each other.
const maxVisitDepth = 16

// visit is the check of one file, with one caller's arguments.
type visit struct {
	*checker
	File
	file *file
	// dir is the working directory, from the root. line is where a finding goes that has no place of its own.
	dir  string
	line int
	// caller is nil for a file that is checked alone, and callerLine is the caller's line that starts this.
	caller     *visit
	callerLine int
	callees    []*visit
	// listed is set once the file has shown itself to be a job, or part of one.
	listed bool
	// missing has the names of the tables and functions that no script was known to define.
	missing []lack
	// made holds the files that a shell script writes, by their last names.
	made map[string]*diag.Source
}

func (c *checker) newVisit(f *file, as kind) *visit {
	return &visit{checker: c, file: f, File: File{Path: f.path, Kind: as.String()}, dir: path.Dir(f.path), listed: as != shellScript && as != otherSQL}
}

func (c *checker) visitAlone(f *file) *visit {
	v := c.newVisit(f, f.kind)
	switch f.kind {
	case otherSQL:
	case javaSource:
		v.javaSource()
	case javaArchive:
		v.jar()
	case oozieBundle, oozieCoordinator, oozieWorkflow:
		v.guard(func() { v.oozieDefinition(f.kind, nil) })
	default:
		v.withSource(map[kind]func(*diag.Source){
			shellScript: func(source *diag.Source) { v.newShell(nil).script(source) }, oozieJob: v.oozieProperties,
			pigScript: func(source *diag.Source) { v.pig(source, PigJob{}) }, hiveScript: func(source *diag.Source) { v.hiveAlone(source) },
			jaqlScript: func(source *diag.Source) { v.jaql("", Script{Text: source}) }, hbaseScript: func(source *diag.Source) { v.hbase(source, nil) },
			flumeAgent: func(source *diag.Source) { v.flume("", nil, source) }, sqoopOptions: v.sqoopOptions, siteFile: v.site, pythonProgram: v.python,
		}[f.kind])
	}
	return v
}

// withSource reads the visit's file, and notes its hosts.
func (v *visit) withSource(use func(*diag.Source)) {
	source, err := v.read(v.file)
	if err != nil {
		v.listed = true
		v.fail(err)
		return
	}
	v.hostsInFile(source.Text)
	v.guard(func() { use(source) })
}

// guard keeps a fault that one file meets from ending the check of all.
func (v *visit) guard(check func()) {
	v.fail(func() (err error) {
		defer diag.Recover(&err)
		check()
		return nil
	}())
}

// call starts the visit of a file that this one names. It fails if there is no such file, or the work has no end.
func (v *visit) call(written string, as kind) (*visit, error) {
	f, depth := v.find(v.dir, written), 0
	if f == nil {
		return nil, missingFile(written)
	}
	for above := v; above != nil; above = above.caller {
		if depth++; above.file == f {
			return nil, diag.Errorf("%s starts itself again, where %w", f.path, errUnread)
		}
	}
	if err := v.afford(f.path, depth, 0); err != nil {
		return nil, err
	}
	callee := v.newVisit(f, as)
	callee.caller, callee.callerLine, callee.dir, callee.made = v, v.line, v.dir, v.made
	v.callees = append(v.callees, callee)
	return callee, nil
}

// afford fails if starting one more script would pass a limit.
func (c *checker) afford(name string, depth, size int) error {
	if c.steps -= stepsOfCall + size/bytesInStep; depth > maxVisitDepth || c.steps < 0 || c.ctx.Err() != nil {
		return diag.Errorf("files start each other too deeply or too often to reach %s, so %w", name, errUnread)
	}
	return nil
}

// include reads a file whose text becomes part of this visit's script. Findings that lie in it go to a visit of its own.
func (v *visit) include(written string, as kind) (*diag.Source, error) {
	if made := v.made[path.Base(written)]; made != nil {
		return made, v.afford(written, 0, len(made.Text))
	}
	if f := v.find(v.dir, written); f != nil && as == unlisted {
		return v.read(f)
	}
	callee, err := v.call(written, as)
	if err != nil {
		return nil, err
	}
	source, err := v.read(callee.file)
	if err != nil {
		callee.fail(err)
		return nil, err
	}
	callee.hostsInFile(source.Text)
	return source, nil
}

// each calls do for the visit and all below it.
func (v *visit) each(do func(*visit)) {
	do(v)
	for _, callee := range v.callees {
		callee.each(do)
	}
}

func (v *visit) lacked() (names []lack) {
	v.each(func(v *visit) { names = append(names, v.missing...) })
	return names
}

// place is a line of a visit's file, or with 0 all of it.
type place struct {
	*visit
	number int
}

func (v *visit) here() place { return place{v, v.line} }

// at finds the visit that a position lies in: this one, one that it has included, or one of its callers.
func (v *visit) at(position diag.Position) place {
	name := position.File
	if storage.IsLocal(name) {
		name, _ = v.inside(".", storage.PathOf(name))
	}
	for above := v; above != nil; above = above.caller {
		if name == above.Path {
			return place{above, position.Line}
		}
		for _, callee := range slices.Backward(above.callees) {
			if name == callee.Path {
				return place{callee, position.Line}
			}
		}
	}
	return v.here()
}

func (p place) add(verdict Verdict, message, hint string) {
	p.listed = p.listed || verdict != Unknown && verdict != Java
	p.Findings = append(p.Findings, Finding{Line: p.number, Verdict: verdict, Message: p.clean(message), Hint: p.clean(hint)})
}

func (p place) unknown(format string, args ...any) { p.add(Unknown, fmt.Sprintf(format, args...), "") }

func (p place) noValue(what string) {
	p.add(Unknown, what+" has no value that the repository gives", "Give it one with --param NAME=VALUE.")
}

func (p place) java(class string) {
	if isUnknown(class) {
		return
	}
	p.Classes = append(p.Classes, class)
	p.add(Java, "the class "+class+" runs in Java", p.whereIs(class))
}

func (p place) tool(name string) {
	p.Tools = append(p.Tools, name)
	p.add(OtherTool, "sengi does not replace "+name, "")
}

func (v *visit) need(what string) { v.Needs = append(v.Needs, v.clean(what)) }

// fail records an error, if there is one.
func (v *visit) fail(err error) { v.failUnless(false, err) }

// failUnless leaves out a mistake if that may come only of something that is not known, which has its own finding.
func (v *visit) failUnless(doubtful bool, err error) {
	if err == nil || errors.Is(err, storage.ErrRehearsal) {
		return
	}
	problem := diag.From(err)
	p, message := v.at(problem.Position), problem.Message
	needed, needsJava := errors.AsType[*javafn.Needed](err)
	class, needsClass := errors.AsType[*mapreduce.JavaClass](err)
	unset, isUnset := errors.AsType[*el.UnresolvedError](err)
	missing, isMissing := errors.AsType[missingFile](err)
	switch {
	case needsJava:
		p.java(needed.Class)
	case needsClass:
		p.java(class.Name)
	case isUnset:
		p.noValue("the property " + unset.Name)
	case isMissing:
		p.unknown("%s", missing)
	case isAbsent(err):
		p.unknown("this needs a file that is not in the repository: %s", message)
	case problem.Kind == diag.Warning || errors.Is(err, errUnread) || errors.Is(err, hbaseshell.ErrUndecided):
		p.unknown("%s", message)
	case problem.Kind == diag.Bug:
		p.add(Unsupported, "a fault in sengi: "+message, "Please report it, with this file.")
	case (problem.Kind == diag.Unsupported || strings.Contains(message, ": sengi does not ") || strings.Contains(message, ": unsupported: ")) && !isUnknown(message):
		p.add(Unsupported, message, problem.Hint)
	case !doubtful:
		p.add(Mistake, hideSecretsOf(problem.Position.Text, message), hideSecretsOf(problem.Position.Text, problem.Hint))
	}
}

// isAbsent reports whether an error is about a file that does not exist. One that has been given a place or a code has only its words left.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(diag.From(err).Message, "Input path does not exist")
}

// path notes what a job needs to reach a path or a list of them.
func (p place) path(list string) {
	for _, name := range storage.SplitList(list) {
		p.hostsIn(name)
		if scheme, _, found := strings.Cut(name, ":/"); !found || isUnknown(scheme) {
			continue
		}
		if secretPatterns().cutLogin.MatchString(name) {
			p.add(Mistake, name+" holds a login", "Take it out of the path.")
			continue
		}
		uri, err := p.storageFrom(p.dir).Resolve(name)
		if err == nil && storage.IsRemote(uri) && !isUnknown(storage.RootOf(uri)) {
			p.need("a setting that names " + storage.RootOf(uri))
		}
		p.failUnless(isUnknown(name), diag.Locate(err, diag.Position{File: p.Path, Line: p.number}))
	}
}

// program notes a command line that a job's tasks start, such as a mapper.
func (p place) program(line string) {
	words := strings.Fields(strings.Trim(line, `"'`))
	for i, word := range words[:min(2, len(words))] {
		language := map[string]string{".py": "Python", ".rb": "Ruby", ".pl": "Perl", ".r": "R", ".php": "PHP"}[suffixOf(word)]
		if language == "" {
			continue
		}
		p.need(language)
		if f := p.find(p.dir, word); f == nil && !isUnknown(word) {
			p.unknown("%s", missingFile(word))
		} else if f != nil && language == "Python" && (i == 0 || words[0] != "python3") {
			if source, err := p.read(f); err == nil && isPython2(source.Text) {
				p.need("Python 2")
			}
		}
	}
}
