package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

// HiveJob is what a command line gives a session. Variables and Properties are pairs of a name and a value.
type HiveJob struct {
	Variables, Properties [][2]string
	Database              string
	// Scripts run one after another.
	Scripts []Script
	// Beeline takes a line that starts with ! as a command of its own.
	Beeline bool
}

// hiveSurvey is the check of one session.
type hiveSurvey struct {
	*checker
	hivesession.Rehearsal
	// owner is the visit that starts the session, and script names the session in every round.
	owner   *visit
	script  string
	beeline bool
	// place is that of the statement under way. It is vague if it uses something that has a finding of its own.
	place place
	vague bool
	// dropping says that it is a DROP, which needs nothing to be there.
	dropping bool
	// own has what the session has created or dropped, by the names of definitions, and borrowed what it has been lent.
	own      map[string]definition
	borrowed map[string]*catalog.Table
	// refused is the last table that could not be lent, and refusedAs its definition, if it has one.
	refused   string
	refusedAs *definition
	// guessing is set once a table has been borrowed that scripts define in several ways.
	guessing bool
	// later has the programs that the session starts, which may want the catalog for themselves.
	later []func()
	ended bool
}

func (v *visit) newHive(script string) (h *hiveSurvey, err error) {
	if v.tables == nil {
		v.tables, err = catalog.InMemory(v.ctx)
	} else {
		err = v.tables.Clear(v.ctx)
	}
	h = &hiveSurvey{checker: v.checker, owner: v, script: script, place: v.here(), own: map[string]definition{}, borrowed: map[string]*catalog.Table{}}
	config := hivesession.Config{Settings: v.Settings, Storage: v.storageFrom(v.dir), Stdout: io.Discard, Stderr: io.Discard, Silent: true}
	h.Rehearsal = hivesession.NewRehearsal(config, v.tables, h)
	return h, err
}

func (v *visit) hiveAlone(source *diag.Source) { v.hive(HiveJob{Scripts: []Script{{Text: source}}}) }

func (v *visit) hive(job HiveJob) {
	name := fmt.Sprint(v.Path, ":", v.line, job.Variables)
	for _, script := range job.Scripts {
		name += " " + script.Path
	}
	h, err := v.newHive(name)
	if h.beeline = job.Beeline; err != nil {
		v.fail(err)
		return
	}
	for _, pair := range job.Properties {
		v.failUnless(isUnknown(pair[1]), h.Configure(pair[0], pair[1]))
	}
	for _, pair := range job.Variables {
		h.Define(pair[0], pair[1])
	}
	if job.Database != "" {
		h.run(v, diag.NewSource("", "use `"+job.Database+"`"))
	}
	for _, script := range job.Scripts {
		v.withScript(script, hiveScript, h.run)
	}
	v.fail(h.harvest())
	for _, start := range h.later {
		start()
	}
}

func (h *hiveSurvey) run(v *visit, source *diag.Source) {
	if h.beeline {
		source = withoutBeelineCommands(source)
	}
	line := v.line
	defer func() { v.line = line }()
	for command := range syntax.Commands(source) {
		if h.ended || h.ctx.Err() != nil {
			return
		}
		if h.place = v.at(command.Whole()); h.place.visit == v {
			v.line = h.place.number
		}
		v.guard(func() { h.command(v, command) })
	}
}

// withoutBeelineCommands keeps the lines' numbers.
func withoutBeelineCommands(source *diag.Source) *diag.Source {
	var text strings.Builder
	for line := range strings.Lines(source.Text) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case word == "!run":
			line = "source " + strings.TrimSuffix(rest, ";") + ";\n"
		case word == "!sh":
			line = "!" + strings.TrimSuffix(rest, ";") + ";\n"
		case strings.HasPrefix(word, "!") && word != "!=":
			line = "\n"
		}
		text.WriteString(line)
	}
	return withText(source, text.String())
}

// substitute puts a stand-in for each variable that has no value.
func (h *hiveSurvey) substitute(command *syntax.Command, standIn string) (*syntax.Command, error) {
	return h.Substitute(command, func(name, value string, found bool) (string, bool) {
		if found && !isUnknown(value) {
			return value, true
		}
		if given, ok := h.Parameters[name[strings.IndexByte(name, ':')+1:]]; ok {
			return given, true
		}
		// What is set from another variable has had its finding there.
		if h.vague = true; !found || h.owner.Kind != hiveScript.String() {
			h.place.noValue("the variable " + name)
		}
		return strings.ReplaceAll(cmp.Or(value, unknownText), unknownText, standIn), true
	})
}

func (h *hiveSurvey) command(v *visit, written *syntax.Command) {
	h.vague = isUnknown(written.Text)
	command, err := h.substitute(written, unknownText)
	if err != nil {
		v.fail(err)
		return
	}
	switch name, rest := command.ShellWord(h.beeline); name {
	case "":
		h.statement(v, written, command)
	case "set":
		err = h.Set(rest)
	case "reset":
		err = h.Reset(strings.Fields(rest))
	case "dfs":
		var args []string
		if args, err = h.FileArguments(rest); err == nil {
			h.place.command("hadoop", append([]string{"fs"}, args...))
		}
	case "source":
		v.withScript(Script{Path: rest}, hiveScript, h.run)
	case "quit", "exit":
		h.ended = true
	case "!":
		p := h.place
		h.later = append(h.later, func() { p.shellLine(rest) })
	case "add":
		err = h.add(strings.Fields(rest))
	case "compile":
		err = syntax.Refusal("COMPILE")
	}
	v.failUnless(h.vague, diag.Locate(err, command.Whole()))
}

// add passes over jars, which matter only for their classes.
func (h *hiveSurvey) add(words []string) error {
	if len(words) < 2 || !slices.Contains([]string{"jar", "file", "archive"}, strings.TrimSuffix(strings.ToLower(words[0]), "s")) {
		return diag.Errorf("ADD takes FILE, JAR or ARCHIVE, and then paths")
	}
	for _, word := range words[1:] {
		if name, _, _ := strings.Cut(word, "#"); !strings.HasPrefix(strings.ToLower(words[0]), "jar") && h.find(h.place.dir, name) == nil && !isUnknown(name) {
			h.place.unknown("%s", missingFile(name))
		}
	}
	return nil
}

func (h *hiveSurvey) statement(v *visit, written, command *syntax.Command) {
	node, err := syntax.Parse(command)
	if err != nil && h.vague && diag.From(err).Kind != diag.Unsupported {
		if command, err = h.substitute(written, unknownNumber); err == nil {
			node, err = syntax.Parse(command)
		}
	}
	if err != nil {
		v.failUnless(h.vague, err)
		h.noteUnread(written.Text)
		return
	}
	findings, classes := len(h.place.Findings), len(h.place.Classes)
	h.survey(v, command, node)
	switch node.(type) {
	case *syntax.DropTable, *syntax.DropView, *syntax.DropDatabase:
		h.dropping = true
	}
	err, h.dropping = h.Statement(h.ctx, command, node), false
	h.explainRefusal(err)
	failure, _ := errors.AsType[*hive.Failure](err)
	_, loads := node.(*syntax.Load)
	_, repairs := node.(*syntax.CheckPartitions)
	switch {
	case err == nil, (loads || repairs) && isAbsent(err), dependsOnPartitions(failure):
		// Rows and partitions are the data's affair.
		err = nil
	case h.guessing && !h.vague && diag.From(err).Kind == diag.UserError && !isAbsent(err):
		v.at(diag.From(err).Position).unknown("scripts define a table in several ways, and with the nearest: %s", diag.From(err).Message)
	default:
		v.failUnless(h.vague, diag.Locate(err, command.Whole()))
	}
	made := definition{path: h.place.Path, script: h.script}
	if err != nil {
		made.verdict, made.classes = Unknown, slices.Clone(h.place.Classes[classes:])
		if fresh := h.place.Findings[findings:]; len(fresh) > 0 && !slices.ContainsFunc(fresh, func(f Finding) bool { return f.Verdict != Java }) {
			made.verdict = Java
		}
	}
	h.noteDefinition(node, made)
}

func dependsOnPartitions(failure *hive.Failure) bool {
	return failure != nil && (failure.Code == hive.UnknownPartition || strings.Contains(failure.Message.Message, "has no partition "))
}

func (h *hiveSurvey) fullName(name syntax.TableName) string {
	return cmp.Or(name.Database, h.Rehearsal.Database()) + "." + name.Table
}

func (h *hiveSurvey) noteDefinition(node syntax.Statement, made definition) {
	switch node := node.(type) {
	case *syntax.CreateTable:
		h.own[h.fullName(node.Name)] = made
	case *syntax.CreateView:
		h.own[h.fullName(node.Name)] = made
	case *syntax.DropTable:
		h.own[h.fullName(node.Name)] = definition{}
	case *syntax.Import:
		h.own[h.fullName(node.Table)] = made
	case *syntax.RenameTable:
		h.own[h.fullName(node.To)] = made
	case *syntax.CreateDatabase:
		h.own[node.Name.Text+"."] = made
	case *syntax.CreateFunction:
		h.own[node.Name.Table+"()"] = made
	}
}

// noteUnread keeps a table whose CREATE cannot be read from being called missing at each use.
func (h *hiveSurvey) noteUnread(text string) {
	words := strings.FieldsFunc(strings.ToLower(text[:min(len(text), 400)]), func(c rune) bool { return c <= ' ' || c == '(' || c == '`' })
	if at := slices.IndexFunc(words, func(word string) bool { return word == "table" || word == "view" }); at > 0 && words[0] == "create" {
		if words = slices.DeleteFunc(words[at+1:], func(word string) bool { return word == "if" || word == "not" || word == "exists" }); len(words) > 0 {
			name := words[0]
			if !strings.Contains(name, ".") {
				name = h.Rehearsal.Database() + "." + name
			}
			h.own[name] = definition{path: h.place.Path, script: h.script, verdict: Unknown}
		}
	}
}

// survey finds every function, program and path of a statement, though binding would stop at the first table that it lacks.
func (h *hiveSurvey) survey(v *visit, command *syntax.Command, node syntax.Statement) {
	walk(node, func(node any) {
		switch node := node.(type) {
		case *syntax.Call:
			statement := h.place
			h.place = v.at(command.Position(node.Name.Span))
			h.function(node.Name.Text)
			h.place = statement
		case *syntax.Transform:
			v.at(command.Position(node.Span)).program(node.Command)
		case *syntax.CreateTable:
			h.location(node.Location)
		case *syntax.Insert:
			h.location(node.Directory)
		case *syntax.Load:
			h.location(&node.Path)
		}
	})
}

func (h *hiveSurvey) location(path *syntax.Text) {
	if path != nil {
		h.place.path(path.Value)
	}
}

func (h *hiveSurvey) function(name string) {
	key := name[strings.LastIndexByte(name, '.')+1:] + "()"
	if own, seen := h.own[key]; seen {
		h.vague = h.vague || own.verdict != Native
		for _, class := range own.classes {
			h.place.java(class)
		}
		return
	}
	if hive.IsBuiltIn(name) || h.HasMacro(name) {
		return
	}
	h.vague = true
	if found, _ := h.borrow(key); found != nil {
		h.relay("the function "+name, found)
		return
	}
	if problem := hive.UnknownFunctionError(name); problem.Kind == diag.Unsupported {
		h.place.add(Unsupported, problem.Message, problem.Hint)
	} else {
		h.place.add(Unknown, "the function "+name+" is not built in, and the repository does not define it", problem.Hint)
	}
}
