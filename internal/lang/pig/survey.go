package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// Surveyor hears of all that is wrong with a script, where a compiler would stop at the first thing.
type Surveyor interface {
	// Admit sees each statement before it is bound, and keeps back one that cannot be.
	Admit(statement syntax.Parsed) bool
	// Problem is told of each failure, with the statement's text. A consequent one may come only of a statement that was not bound.
	Problem(err error, text string, consequent bool)
	// Functions lists those of a file that REGISTER names, which is not run.
	Functions(library *scriptfn.Library) []scriptfn.Function
}

// survey is the state of a compiler that has a Surveyor.
type survey struct {
	// vague holds the relations whose schemas are not known. They are given none.
	vague map[*relation]bool
	// unread is set once some text could not be made into statements, so that any name may have been defined there.
	unread bool
}

// Position places a part of a statement.
func (c *Compiler) Position(at syntax.Node) diag.Position { return c.script.Position(at) }

// JavaClass gives the class that only Java could run for a function, a loader or a storer, or else "".
func (c *Compiler) JavaClass(used *syntax.Function) string {
	name, args := c.resolve(used)
	if _, isScripted := c.scripted[name]; isScripted {
		return ""
	}
	classes := storageClasses()
	inGo := func(name string) bool {
		return library.Find(name) != nil || name == "PigStreaming" || classes[name].load != nil || classes[name].store != nil
	}
	switch class, _ := c.findClass(used.Name, name, inGo); {
	case slices.Contains(strings.Fields(javaBuiltins), class), invokesInJava(class, moreslices.Map(args, func(word syntax.Word) string { return word.Text })):
		return builtinPackage + class
	case inGo(class):
		return ""
	default:
		return class
	}
}

// tolerate tells the surveyor of a failure, and reports whether there was none.
func (c *Compiler) tolerate(statement syntax.Expanded, consequent bool, do func()) bool {
	err := statement.Explain(c.script, guard(do))
	if err != nil {
		c.host.Surveyor.Problem(err, c.Text(statement.Text), consequent || c.unread)
	}
	return err == nil
}

// parseLeniently leaves out the statements that cannot be read.
func (c *Compiler) parseLeniently(script syntax.Span) (statements []syntax.Parsed) {
	for statement, err := range syntax.ParseEach(c.script, script) {
		if err == nil {
			statements = append(statements, statement)
			continue
		}
		c.host.Surveyor.Problem(err, c.Text(statement.Text), false)
		c.unread = true
	}
	return statements
}

// surveyScript is compile for a Surveyor. No step runs, so the script is one batch.
func (c *Compiler) surveyScript(script syntax.Span) {
	var declared []syntax.Parsed
	for _, statement := range c.parse(script) {
		alone := []syntax.Parsed{statement}
		c.tolerate(syntax.Expanded{Parsed: statement}, false, func() { c.applySets(alone) })
		if !c.tolerate(syntax.Expanded{Parsed: statement}, false, func() { declared = append(declared, c.declare(alone)...) }) {
			c.unread = true
		}
	}
	for _, statement := range declared {
		var expanded []syntax.Expanded
		if !c.tolerate(syntax.Expanded{Parsed: statement}, false, func() { expanded = c.expand(statement) }) {
			c.unread = true
		}
		for _, each := range expanded {
			c.surveyStatement(each)
		}
	}
}

func (c *Compiler) surveyStatement(statement syntax.Expanded) {
	used, assigned := syntax.Aliases(statement.Statement)
	command, isCommand := statement.Statement.(*syntax.Command)
	if isCommand {
		// EXPLAIN and ILLUSTRATE name an alias.
		used = moreslices.Map(command.Args, func(arg syntax.Word) string { return arg.Text })
	}
	vague := slices.ContainsFunc(used, func(alias string) bool {
		return c.vague[c.relations[alias]] || c.unread && c.relations[alias] == nil && !isCommand
	})
	bound := c.host.Surveyor.Admit(statement.Parsed) && c.tolerate(statement, vague, func() { c.bind(statement.Statement) })
	if !bound && isCommand && (command.Name == "run" || command.Name == "exec") {
		c.unread = true
	}
	for _, alias := range assigned {
		if !bound {
			// Nothing that takes no file, schema or function can fail.
			_ = guard(func() {
				c.assign(alias, func() *relation {
					return c.load(&syntax.Load{Span: statement.Text, Path: syntax.Word{Span: statement.Text, Text: "unknown"}})
				})
			})
		}
		if made := c.relations[alias]; made != nil && (vague || !bound) {
			c.vague[made] = true
		}
	}
}
