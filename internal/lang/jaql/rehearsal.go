package jaql

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// Audience hears what a rehearsal finds.
type Audience interface {
	// Problem takes a diag.Warning for what only a run can decide.
	Problem(err error)
	// Path is a location on Hadoop's file systems that a statement reads or writes.
	Path(location string, at diag.Position)
}

// rehearsal binds statements as a run does, but starts no job and has no effect. What those would give is guessed to be
// empty or null. So once a statement has guessed, a failure proves nothing, and a condition goes both ways.
type rehearsal struct {
	Audience
	// guessed has the variables whose values come of a guess.
	guessed map[*syntax.Global]bool
	// bound has the functions whose bodies have been, and probed counts those of Interpreter.numbered that have been looked at.
	bound  map[*syntax.Function]bool
	probed int
}

const (
	// rehearsedEffects are those that change only the session's memory.
	rehearsedEffects = `HadoopTemp getOptions readAdapterRegistry registerAdapter registerRNG setOptions unregisterAdapter`
	// rehearsedSteps bounds a statement's calls of function values and guessed conditions, and rehearsedRange the arguments of range.
	rehearsedSteps, rehearsedRange = 1000, 100
)

// Rehearse binds a source and the modules that it imports. The Stores must be over a storage.NewRehearsal, and the interpreter can run no script afterwards.
func (i *Interpreter) Rehearse(ctx context.Context, source *diag.Source, audience Audience) (quit bool) {
	if i.rehearsal == nil {
		i.rehearsal = &rehearsal{guessed: map[*syntax.Global]bool{}, bound: map[*syntax.Function]bool{}}
	}
	i.rehearsal.Audience = audience
	quit = i.Open(source).rehearseAll(ctx)
	i.probeFunctions(ctx)
	return quit
}

func (s *Script) rehearseAll(ctx context.Context) (quit bool) {
	m := s.module
	for before := -1; s.Offset() > before && ctx.Err() == nil; {
		before = s.Offset()
		statement, err := s.Next(ctx)
		if err != nil {
			m.rehearsal.Problem(err)
			continue
		} else if statement.Kind == syntax.End || statement.Kind == syntax.Quit {
			return statement.Kind == syntax.Quit
		}
		guessed := m.rehearse(ctx, statement.Place, func(b *binder) { b.statement(m, statement) })
		if variable := m.variables[statement.Name]; variable != nil && statement.Kind != syntax.Import && variable.Global.Definition == nil {
			if m.rehearsal.guessed[variable.Global] = guessed; guessed {
				variable.Global.Unset = false
			}
		}
	}
	return false
}

// rehearse binds something, and reports whether that has guessed or failed.
func (i *Interpreter) rehearse(ctx context.Context, at syntax.Node, bind func(*binder)) bool {
	var used *binder
	err := i.begin(ctx, at, func(b *binder) {
		used = b
		bind(b)
	})
	if err != nil && used.guessing && diag.From(err).Kind == diag.UserError {
		err = undecided("with empty inputs", err)
	}
	if err != nil {
		i.rehearsal.Problem(diag.Locate(err, at.Position()))
	}
	return used.guessing || err != nil
}

func undecided(when string, err error) error {
	problem := diag.From(err)
	return diag.New(diag.Warning, "only a run can tell whether this fails. It does %s: %s", when, problem.Message).At(problem.Position)
}

// probeFunctions binds those that were left for rows to call.
func (i *Interpreter) probeFunctions(ctx context.Context) {
	for r := i.rehearsal; r.probed < len(i.numbered) && ctx.Err() == nil; r.probed++ {
		if f := i.numbered[r.probed]; !r.bound[f] {
			i.rehearse(ctx, f, func(b *binder) {
				callee, err := b.calleeOf(calleeKey{text: textOf(f), code: i.numbers[f], captured: len(f.Free), args: len(f.Parameters)})
				if b.check(err); callee.body == nil {
					b.fail(diag.New(diag.Warning, "this function is bound anew for each call, so only a run can check it"))
				}
			})
		}
	}
}

// guesses reports whether a call of a builtin is one that a rehearsal leaves out.
func (b *binder) guesses(name string, args []value) bool {
	isLong := func(v value) bool {
		given, ok := v.(*constant)
		if !ok {
			return true
		}
		size, err := jaqlfn.ExactLong(given.value)
		return given.value != nil && err == nil && (size > rehearsedRange || size < -rehearsedRange)
	}
	if b.rehearsal == nil {
		return false
	}
	builtin := b.builtins[name]
	if builtin != nil && builtin.Effect && !slices.Contains(strings.Fields(rehearsedEffects), name) {
		b.beginEffect()
	} else if name != "range" || !slices.ContainsFunc(args, isLong) {
		return false
	}
	b.guessing = true
	return true
}

// spendStep keeps a rehearsal out of long loops.
func (b *binder) spendStep() error {
	if b.rehearsal == nil {
		return nil
	}
	if b.spent++; b.spent > rehearsedSteps {
		return diag.New(diag.Warning, "this takes more than %d steps, and the rest was not checked", rehearsedSteps)
	}
	return nil
}

// tryOther binds the branch that a condition has not chosen, if that may come of a guess.
func (b *binder) tryOther(branch func() value) {
	if !b.guessing {
		return
	}
	b.check(b.spendStep())
	if v := branch(); b.depth == 0 {
		b.discard(v)
	}
}

// noteLocation tells a rehearsal of a descriptor.
func (b *binder) noteLocation(described jaqlfn.Value) {
	location, _ := fieldOf(described, "location").(string)
	if kind, _ := fieldOf(described, "type").(string); b.rehearsal != nil && !slices.Contains([]string{"uri", "jdbc", "hbase", "local"}, kind) {
		b.rehearsal.Path(location, b.position())
	}
}

// unlessRehearsed drops the failure with which a rehearsal's write ends.
func unlessRehearsed(err error) error {
	if errors.Is(err, storage.ErrRehearsal) {
		return nil
	}
	return err
}

// tryPattern compiles one that is a constant. A run does so at the first row, and a rehearsal has none.
func (b *binder) tryPattern(v value) {
	if given, ok := v.(*constant); ok {
		if pattern, ok := given.value.(string); ok {
			if _, err := javalike.CompileRegex(pattern); err != nil {
				b.rehearsal.Problem(diag.Locate(err, b.position()))
			}
		}
	}
}
