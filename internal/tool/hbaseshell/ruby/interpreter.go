// Package ruby runs the part of Ruby that scripts for HBase's shell use: literals, variables,
// interpolation, operators, conditions, loops, and common methods of the built-in types.
// All else is refused by name.
//
// The parser turns text straight into closures. Failures unwind as panics, which Parse and Run catch.
package ruby

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Host provides the commands and constants that are not Ruby's own. Its methods report whether they know the name.
type Host interface {
	Call(ctx context.Context, name string, args []Value) (Value, bool)
	Constant(name string) (Value, bool)
}

// Object is a value that the host has made.
type Object interface {
	fmt.Stringer
	// Call also gives nested constants, with no arguments.
	Call(ctx context.Context, method string, args []Value) (Value, bool)
}

// Interpreter keeps variables from one statement to the next.
type Interpreter struct {
	host      Host
	out       io.Writer
	variables map[string]*Value
	// ctx and at are those of the call being made.
	ctx context.Context
	at  place
	// rounds, if it is not nil, counts down those that Hurry leaves to loops.
	rounds *int
}

// ErrHurried ends a statement whose loops have had their rounds.
var ErrHurried = errors.New("the loop was cut short")

// Hurry makes sleep return at once. Loops get so many rounds in all, and after those a few for each statement.
func (in *Interpreter) Hurry(rounds int) { in.rounds = &rounds }

// New returns an interpreter whose puts writes to out.
func New(host Host, out io.Writer) *Interpreter {
	return &Interpreter{host: host, out: out, variables: map[string]*Value{}}
}

// place is a stretch of a script.
type place struct {
	source     *diag.Source
	start, end int
}

func (p place) position() diag.Position { return p.source.Position(p.start, p.end) }

// node evaluates part of a script.
type node func() Value

// Statement is one top-level statement of the interpreter that parsed it.
type Statement struct {
	run node
	at  place
}

// ErrIncomplete is in the error for a text that more lines could complete.
var ErrIncomplete = errors.New("the script ends too soon")

// Exception is what Ruby would raise.
type Exception struct{ Class, Message string }

func (e *Exception) Error() string { return e.Class + " (" + e.Message + ")" }

// Exit is the error of a statement that calls exit.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit %d", int(e)) }

type failure struct{ err error }

// Fail ends the statement that is running, with any error.
func Fail(err error) { panic(failure{err}) }

// Raise fails with an Exception.
func Raise(class, format string, args ...any) { Fail(&Exception{class, fmt.Sprintf(format, args...)}) }

// Refuse fails because sengi lacks something.
func Refuse(format string, args ...any) { Fail(unsupported(format, args...)) }

func unsupported(format string, args ...any) *diag.Error {
	return diag.New(diag.Unsupported, "sengi's hbase shell does not have "+format, args...).WithHint("`help 'ruby'` lists the Ruby that it runs, and `help` its commands.")
}

// Try returns the error that do fails with, if any.
func Try(do func()) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			err = problem.err
		default:
			panic(problem)
		}
	}()
	do()
	return nil
}

// Parse reads a whole text, and runs none of it.
func (in *Interpreter) Parse(source *diag.Source) (statements []Statement, err error) {
	p := &parser{in: in, scanner: scanner{source: source, text: source.Text}, scopes: []map[string]*Value{in.variables}}
	err = Try(func() {
		if strings.Contains(strings.TrimSpace(p.text), "\r") && !strings.Contains(p.text, "\n") {
			Fail(diag.Errorf("the lines end in CR alone").WithHint("Save the script with LF or CRLF line ends.").At(diag.Position{File: source.Name}))
		}
		if statements = p.statements(); !p.atEnd() {
			p.expected("a statement")
		}
	})
	return statements, err
}

// Run runs a statement. Its error is an *Exception, an Exit, the context's, or a placed message.
func (in *Interpreter) Run(ctx context.Context, statement Statement) (result Value, err error) {
	if in.ctx, in.at = ctx, statement.at; in.rounds != nil {
		*in.rounds = max(*in.rounds, 10)
	}
	err = Try(func() { result = statement.run() })
	return result, in.Locate(err)
}

// Locate places a message at the call that was made last. It returns other errors as they are.
func (in *Interpreter) Locate(err error) error {
	if message, ok := errors.AsType[*diag.Error](err); ok && in.at.source != nil {
		return diag.Locate(message, in.at.position())
	}
	return err
}

// jump unwinds for break and next.
type jump struct {
	leave bool
	value Value
}

// catch returns the value of do, or of a jump of that kind within it.
func catch(leave bool, do node) (result Value) {
	defer func() {
		problem := recover()
		if j, ok := problem.(jump); ok && j.leave == leave {
			result = j.value
		} else if problem != nil {
			panic(problem)
		}
	}()
	return do()
}

// iterate runs a loop's body once.
func (in *Interpreter) iterate(body node) Value {
	if err := in.ctx.Err(); err != nil {
		Fail(err)
	}
	if in.rounds != nil {
		if *in.rounds--; *in.rounds < 0 {
			Fail(ErrHurried)
		}
	}
	return catch(false, body)
}
