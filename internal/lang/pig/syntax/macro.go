package syntax

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

type (
	// Macro is `DEFINE Name(Inputs) RETURNS Outputs { Body }`. The body is only text until a call fills it in.
	Macro struct {
		Word
		Inputs, Outputs []Word
		Body            Span
	}
	// MacroCall is `Outputs = Name(Args)`. An argument keeps its escapes, and loses its quotes.
	MacroCall struct {
		Word
		Args, Outputs []Word
	}
	// Import is `IMPORT 'file'`.
	Import struct{ Word }
)

func (p *parser) macroDefinition() *Macro {
	p.expect("define")
	macro := &Macro{Word: p.name("a macro's name")}
	parameter := func() Word {
		// These names stand only after a $, so even a keyword will do.
		if p.next.kind != nameToken {
			p.unexpected("a name")
		}
		return p.take().Word
	}
	p.expect("(")
	macro.Inputs = enclosed(p, parameter, ")")
	if p.expect("returns"); !p.accept("void") {
		macro.Outputs = list(p, parameter)
	}
	if !p.next.is("{") {
		p.unexpected("{")
	}
	end := statementEnd(p.script.Text, p.next.Start)
	if end < 0 {
		p.fail(p.next, diag.Errorf("this macro never ends").WithHint("Close it with }."))
	}
	macro.Body = Span{p.next.End, end - 1}
	for _, output := range macro.Outputs {
		if body := p.script.Text[macro.Body.Start:macro.Body.End]; !strings.Contains(body, "$"+output.Text) && !strings.Contains(body, "${"+output.Text+"}") {
			p.fail(output, diag.Errorf("the macro %s never assigns its result %s", macro.Text, output.Text).WithHint("Write $%s = ... in its body.", output.Text))
		}
	}
	p.last, p.next = Span{end - 1, end}, p.scan(end)
	return macro
}

func (p *parser) macroCall(outputs []Word) *MacroCall {
	call := &MacroCall{Word: p.name("a macro's name"), Outputs: outputs}
	p.expect("(")
	call.Args = enclosed(p, func() Word {
		first := p.next
		if p.accept("-"); p.next.kind == symbolToken || p.next.kind == endToken {
			p.unexpected("a name, a number or a string")
		}
		p.take()
		span := p.since(first)
		if first.kind == stringToken {
			return Word{span, p.script.Text[span.Start+1 : span.End-1]}
		}
		return Word{span, p.script.Text[span.Start:span.End]}
	}, ")")
	return call
}

// maxExpansions stops macros that each call the next several times.
const maxExpansions = 20_000

// Macros holds the definitions that a script has made. The zero value has none.
type Macros struct {
	defined map[string]*Macro
	// calls counts each macro's expansions, which numbers its aliases.
	calls map[string]int
	total int
}

// Define adds a macro. Only with replace may its name be in use.
func (m *Macros) Define(script *Script, macro *Macro, replace bool) error {
	if m.defined == nil {
		m.defined, m.calls = map[string]*Macro{}, map[string]int{}
	}
	if earlier, ok := m.defined[macro.Text]; ok && !replace {
		return diag.Errorf("the macro %s is already defined, at %s", macro.Text, script.Position(earlier)).At(script.Position(macro))
	}
	m.defined[macro.Text] = macro
	return nil
}

// Names lists the macros.
func (m *Macros) Names() []string { return slices.Sorted(maps.Keys(m.defined)) }

// Expanded is a statement from a macro's body.
type Expanded struct {
	Parsed
	// Calls led to the statement, outermost first.
	Calls []*MacroCall
}

// Explain adds the calls that led to a statement to its error.
func (e Expanded) Explain(script *Script, err error) error {
	if err == nil || len(e.Calls) == 0 {
		return err
	}
	message := diag.From(err)
	hint := message.Hint
	for _, call := range slices.Backward(e.Calls) {
		hint += fmt.Sprintf("\nIn the macro %s, called at %s.", call.Text, script.Position(call))
	}
	return message.WithHint("%s", strings.TrimPrefix(hint, "\n"))
}

// Expand returns the statements that one stands for, which is itself unless it calls a macro.
func (m *Macros) Expand(script *Script, statement Expanded, parameters *Parameters) ([]Expanded, error) {
	call, ok := statement.Statement.(*MacroCall)
	if !ok {
		return []Expanded{statement}, nil
	}
	macro, problem := m.find(call, statement.Calls)
	if problem != nil {
		return nil, statement.Explain(script, problem.At(script.Position(call)))
	}
	scope, shared := parameters.Inner(), []string{}
	for i, name := range slices.Concat(macro.Inputs, macro.Outputs) {
		value := slices.Concat(call.Args, call.Outputs)[i].Text
		scope.Bind(name.Text, value)
		shared = append(shared, value)
	}
	inside := Expanded{Calls: append(slices.Clip(statement.Calls), call)}
	body, err := parseBody(script, macro, scope)
	if err != nil {
		return nil, inside.Explain(script, err)
	}
	var statements []Expanded
	for _, inside.Parsed = range body {
		inner, err := m.Expand(script, inside, parameters)
		if err != nil {
			return nil, err
		}
		statements = append(statements, inner...)
	}
	masker := masker{macro: macro.Text, index: m.calls[macro.Text], shared: shared, seen: map[string]bool{}}
	m.calls[macro.Text]++
	for _, statement := range statements {
		visitNames(statement.Statement, masker.mask)
	}
	return statements, nil
}

func (m *Macros) find(call *MacroCall, callers []*MacroCall) (*Macro, *diag.Error) {
	macro := m.defined[call.Text]
	m.total++
	switch {
	case macro == nil:
		problem := diag.Errorf("there is no macro called %s", call.Text)
		return nil, problem.WithHint("DEFINE it, or IMPORT its file. A function is called inside FOREACH ... GENERATE.").Suggest(call.Text, m.Names())
	case slices.ContainsFunc(callers, func(caller *MacroCall) bool { return caller.Text == call.Text }):
		return nil, diag.Errorf("the macro %s calls itself", call.Text)
	case len(call.Args) != len(macro.Inputs):
		return nil, diag.Errorf("the macro %s takes %d arguments, not %d", call.Text, len(macro.Inputs), len(call.Args))
	case len(call.Outputs) != len(macro.Outputs):
		return nil, diag.Errorf("the macro %s returns %d relations, not %d", call.Text, len(macro.Outputs), len(call.Outputs))
	case m.total > maxExpansions, len(callers) >= MaxDepth:
		return nil, diag.Errorf("macros are called more than %d times, or %d deep", maxExpansions, MaxDepth)
	}
	return macro, nil
}

func parseBody(script *Script, macro *Macro, scope *Parameters) ([]Parsed, error) {
	if *scope.added += macro.Body.End - macro.Body.Start; *scope.added > maxSubstitution {
		return nil, diag.Errorf("macros add more than %d MB to the script", maxSubstitution>>20).At(script.Position(macro))
	}
	text, err := script.substitute(script.Text[macro.Body.Start:macro.Body.End], origin{Span: macro.Body}, scope)
	if err != nil {
		return nil, err
	}
	statements, err := Parse(script, text)
	for _, parsed := range statements {
		switch parsed.Statement.(type) {
		case *Macro, *Import:
			return nil, diag.Errorf("a macro cannot define or import macros").At(script.Position(parsed.Text)).WithHint("Move this before the macro.")
		}
		if IsGruntOnly(parsed.Statement) {
			return nil, diag.Errorf("a macro cannot hold Grunt's commands").At(script.Position(parsed.Text)).WithHint("Move this to after the macro's call.")
		}
	}
	return statements, err
}

// IsGruntOnly reports whether a statement is a command that is not also Pig Latin.
func IsGruntOnly(statement Statement) bool {
	switch s := statement.(type) {
	case *Dump, *Describe:
		return true
	case *Command:
		return s.Name != "register"
	}
	return false
}
