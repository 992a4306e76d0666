package check

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sengi-project/sengi/internal/diag"
)

const (
	// maxShellBytes and maxBrackets bound how deeply the parser, which has no limit of its own, can be made to recurse.
	maxShellBytes, maxBrackets = 256 << 10, 1000
	// maxRepeats is how many of a loop's values are tried.
	maxRepeats = 100
	maxCalls   = 20
)

// shell follows a script as far as its text shows: every branch, and a loop once for each value that is spelt out.
type shell struct {
	*visit
	variables map[string]variable
	functions map[string]*function
	// args are $0 and those after it. They are nil if nothing starts the script.
	args []string
	// linesBefore places the text under way in its file, unless that is pinned to the line that holds it.
	linesBefore int
	pinned      bool
	calls       int
}

type function struct {
	body *syntax.Stmt
	// owner is the shell that read it.
	owner  *shell
	called bool
}

// newShell starts one that inherits some variables.
func (v *visit) newShell(variables map[string]variable) *shell {
	s := &shell{visit: v, variables: map[string]variable{}, functions: map[string]*function{}}
	if maps.Copy(s.variables, variables); v.made == nil {
		v.made = map[string]*diag.Source{}
	}
	return s
}

// shellLine checks a command that a script of another language starts.
func (p place) shellLine(text string) {
	line := p.line
	defer func() { p.line = line }()
	p.line = p.number
	if isUnknown(text) {
		p.unknown("the command is known only when it runs")
	}
	p.newShell(nil).evaluate(text)
}

// evaluate checks text that has no lines of its own.
func (s *shell) evaluate(text string) {
	inner := *s
	if inner.calls++; inner.calls < maxCalls {
		inner.pinned = true
		inner.text(text)
	}
}

func (s *shell) script(source *diag.Source) {
	s.linesBefore = source.LinesBefore
	s.text(source.Text)
	// A function that nothing is seen to call may be called by a name in a variable, or by another script.
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if f := s.functions[name]; !f.called && f.owner.visit == s.visit {
			s.callFunction(f, nil)
		}
	}
}

func (s *shell) text(text string) {
	depth, deepest := 0, 0
	for _, c := range text {
		switch c {
		case '(', '{':
			depth++
		case ')', '}':
			depth = max(depth-1, 0)
		}
		deepest = max(deepest, depth)
	}
	var file *syntax.File
	err := errors.New("it is too long, or nests too deeply")
	if len(text) <= maxShellBytes && deepest <= maxBrackets {
		file, err = syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(text, "\r\n", "\n")), "")
	}
	if err == nil {
		s.statements(file.Stmts)
		return
	}
	s.listed = s.listed || s.namesTool(text)
	if problem, ok := errors.AsType[syntax.ParseError](err); ok {
		s.moveTo(problem.Pos)
		s.here().unknown("the shell script cannot be read past here: %s", problem.Text)
	} else {
		s.here().unknown("the shell script was not checked: %s", err)
	}
}

// namesTool reports whether any word of a text is one of sengi's commands.
func (s *shell) namesTool(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return s.Commands.Has(path.Base(word)) })
}

func (s *shell) lineOf(at syntax.Pos) int {
	if s.pinned {
		return s.line
	}
	return s.linesBefore + int(at.Line())
}

func (s *shell) moveTo(at syntax.Pos) { s.line = s.lineOf(at) }

// statements returns what they print, as far as that is known.
func (s *shell) statements(list []*syntax.Stmt) (printed output) {
	for _, statement := range list {
		printed = printed.then(s.statement(statement, nil))
	}
	return printed
}

// output is what a command prints. The zero value is nothing.
type output struct {
	text string
	// file, if set, is the path of the one whose content it is. Otherwise line is where the text stands in the script.
	file string
	line int
	// origins name what makes parts of the text unknown.
	origins []string
}

func (o output) then(next output) output {
	switch {
	case o.text == "" && o.file == "":
		return next
	case next.text == "" && next.file == "":
		return o
	case o.file+next.file != "" || len(o.text)+len(next.text) > maxValueBytes:
		return output{text: unknownText, origins: []string{"the output of several commands"}}
	}
	o.text, o.origins = o.text+next.text, slices.Concat(o.origins, next.origins)
	return o
}

func (s *shell) statement(statement *syntax.Stmt, input *output) (printed output) {
	if s.steps--; s.steps < 0 || s.ctx.Err() != nil {
		if !slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Verdict == Unknown }) {
			s.listed = true
			s.here().unknown("the repository's scripts take too many steps, so the rest was not checked")
		}
		return output{}
	}
	s.moveTo(statement.Pos())
	var target *syntax.Redirect
	for _, redirect := range statement.Redirs {
		switch {
		case redirect.Hdoc != nil:
			input = new(s.document(redirect))
		case redirect.Op == syntax.WordHdoc:
			text, origins := s.literal(redirect.Word)
			input = &output{text: text + "\n", line: s.lineOf(redirect.Word.Pos()), origins: origins}
		case redirect.Op == syntax.RdrIn:
			name, origins := s.literal(redirect.Word)
			input = &output{file: name, origins: origins}
		case redirect.N == nil && (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut):
			target = redirect
		}
	}
	if printed = s.compound(statement.Cmd, input); target == nil {
		return printed
	}
	if name, _ := s.literal(target.Word); printed.text != "" && name != "/dev/null" {
		made := s.sourceOf(printed)
		if earlier := s.made[path.Base(name)]; earlier != nil && target.Op == syntax.AppOut && len(earlier.Text) < maxValueBytes {
			made = withText(earlier, earlier.Text+made.Text)
		}
		s.made[path.Base(name)] = made
	}
	return output{}
}

func (s *shell) sourceOf(printed output) *diag.Source {
	if printed.file != "" {
		return diag.NewSource(printed.file, "")
	}
	source := diag.NewSource(s.Path, printed.text)
	if source.LinesBefore = printed.line - 1; printed.line == 0 || s.pinned {
		source.Name = ""
	}
	return source
}

func (s *shell) compound(command syntax.Command, input *output) output {
	switch command := command.(type) {
	case *syntax.CallExpr:
		return s.callExpression(command, input)
	case *syntax.DeclClause:
		s.assign(command.Args)
	case *syntax.BinaryCmd:
		first := s.statement(command.X, input)
		switch command.Op {
		case syntax.Pipe, syntax.PipeAll:
			return s.statement(command.Y, &first)
		case syntax.AndStmt:
			return first.then(s.statement(command.Y, nil))
		}
		s.branches([]*syntax.Stmt{command.Y}, nil)
		return first
	case *syntax.Block:
		return s.statements(command.Stmts)
	case *syntax.Subshell:
		return s.subshell(command.Stmts)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return s.statement(command.Stmt, input)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			s.functions[command.Name.Value] = &function{body: command.Body, owner: s}
		}
	case *syntax.IfClause:
		var ways [][]*syntax.Stmt
		for ; command != nil; command = command.Else {
			s.statements(command.Cond)
			if ways = append(ways, command.Then); command.Else == nil && len(command.Cond) > 0 {
				ways = append(ways, nil)
			}
		}
		return s.branches(ways...)
	case *syntax.CaseClause:
		s.literal(command.Word)
		ways := [][]*syntax.Stmt{nil}
		for _, item := range command.Items {
			ways = append(ways, item.Stmts)
		}
		return s.branches(ways...)
	case *syntax.WhileClause:
		s.statements(command.Cond)
		return s.branches(command.Do, nil)
	case *syntax.ForClause:
		return s.loop(command)
	case nil:
	default:
		// Tests and arithmetic matter only for the commands inside them.
		s.substitutionsIn(command)
	}
	return output{}
}

func (s *shell) subshell(list []*syntax.Stmt) output {
	inner, dir := *s, s.dir
	defer func() { s.dir = dir }()
	inner.variables = maps.Clone(s.variables)
	return inner.statements(list)
}

// branches follows each way from the same start. A variable that they leave with different values is then unknown.
func (s *shell) branches(ways ...[]*syntax.Stmt) (printed output) {
	merged := map[string]variable{}
	for _, way := range ways {
		inner := *s
		inner.variables = maps.Clone(s.variables)
		if inner.statements(way).text != "" {
			printed = output{text: unknownText, origins: []string{"the output of a condition"}}
		}
		if endsScript(way) {
			continue
		}
		for name, value := range inner.variables {
			if other, seen := merged[name]; seen && (other.Str != value.Str || !slices.Equal(other.List, value.List)) {
				value = unknownVariable("$" + name)
			}
			merged[name] = value
		}
	}
	maps.Copy(s.variables, merged)
	return printed
}

func endsScript(list []*syntax.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	last, ok := list[len(list)-1].Cmd.(*syntax.CallExpr)
	return ok && len(last.Args) > 0 && last.Args[0].Lit() == "exit"
}

func (s *shell) loop(clause *syntax.ForClause) (printed output) {
	each, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		s.substitutionsIn(clause.Loop)
		return s.branches(clause.Do)
	}
	var values []string
	var origins []string
	for _, word := range each.Items {
		fields, unknowns := s.fields(word)
		values, origins = append(values, fields...), append(origins, unknowns...)
	}
	if len(values) == 0 || len(values) > maxRepeats {
		values, origins = []string{unknownText}, []string{"$" + each.Name.Value}
	}
	for _, value := range values {
		s.set(each.Name.Value, value, origins)
		printed = printed.then(s.statements(clause.Do))
	}
	return printed
}

func (s *shell) callFunction(f *function, args []string) output {
	inner := *f.owner
	inner.variables, inner.functions, inner.args, inner.calls, f.called = s.variables, s.functions, args, s.calls+1, true
	if inner.calls >= maxCalls {
		return output{}
	}
	// A function is followed once on the way down, however often it would call itself.
	body, line := f.body, s.line
	f.body = &syntax.Stmt{Position: body.Position}
	defer func() { f.body, s.line = body, line }()
	if inner.visit != s.visit {
		// What it starts depends on this script's arguments.
		inner.visit, inner.pinned = s.visit, true
	}
	return inner.statement(body, nil)
}

func (s *shell) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		switch {
		case assignment.Name == nil || assignment.Naked:
		case assignment.Index != nil:
			s.variables[assignment.Name.Value] = unknownVariable("$" + assignment.Name.Value)
		case assignment.Array != nil:
			list := variable{Variable: expand.Variable{Set: true, Kind: expand.Indexed}}
			if assignment.Append {
				list.List = slices.Clone(s.variables[assignment.Name.Value].List)
			}
			for _, element := range assignment.Array.Elems {
				fields, origins := s.fields(element.Value)
				list.List, list.origins = append(list.List, fields...), append(list.origins, origins...)
			}
			if s.variables[assignment.Name.Value] = list; len(strings.Join(list.List, " ")) > maxValueBytes {
				s.variables[assignment.Name.Value] = unknownVariable("$" + assignment.Name.Value)
			}
		default:
			value, origins := s.literal(assignment.Value)
			if old := s.variables[assignment.Name.Value]; assignment.Append {
				value, origins = old.Str+value, slices.Concat(old.origins, origins)
			}
			s.set(assignment.Name.Value, value, origins)
		}
	}
}
