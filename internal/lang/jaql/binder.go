package jaql

import (
	"context"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// binder serves one statement. It reports a failure by a panic with a *diag.Error.
//
// The call node comes back to it from a worker. Such a job has only one, and the binder waits for it, so nothing is locked.
type binder struct {
	*Interpreter
	frame
	ctx context.Context
	ids plan.IDs
	// defined has the value of each global variable that the statement has used.
	defined map[*syntax.Global]value
	// volatiles counts the volatile calls that have been bound, and hidden those of them that may have effects.
	volatiles, hidden int
	inputs            []*input
	// compiled has the functions that the call node has met, and calls is how deeply it is nested.
	compiled map[calleeKey]*callee
	calls    int
	// batches has the result and the arguments of a builtin's call of a function value, for each level of calls.
	batches [][]*vector.Vector
	// tolerances are those of the statement's calls of catch.
	tolerances []*tolerance
	catches    map[*syntax.Function]*tolerance
	// gathered is the last value that a job has handed over.
	gathered jaqlfn.Value
	// explaining shows jobs in place of running them, and explained says that there was one.
	explaining, explained bool
	// peeking forbids jobs and effects, even those of global variables.
	peeking bool
	// guessing says that a rehearsal has used a value that a run would not, and spent counts its steps.
	guessing bool
	spent    int
	// steps are those that a trace has met in script, which holds the statement.
	steps  []traced
	script *diag.Source
}

// frame is what binding a node may change, and restores when it ends.
type frame struct {
	node syntax.Node
	// depth counts the functions around the node that are being bound for rows.
	// At 0 every value is static, and nodes are bound in the order of their effects.
	depth   int
	inlined *inlining
	nesting int
	// mayNeedRoom says that the outermost function for rows can be run a row at a time.
	mayNeedRoom bool
}

// needsRow is the panic that ends the binding of a function for rows, because it has an effect or needs a value that varies.
type needsRow struct{}

// needsRoom ends it because each row would go through a long array, and a whole batch of those would not fit in memory.
type needsRoom struct{}

func (b *binder) position() diag.Position {
	if b.node == nil {
		return diag.Position{}
	}
	return b.node.Position()
}

func (b *binder) fail(problem error) {
	panic(diag.Locate(problem, b.position()))
}

// check takes the result of running something. Within a function for rows, the rows might never have asked for it.
func (b *binder) check(err error) {
	if err != nil && b.depth > 0 && b.ctx.Err() == nil {
		panic(needsRow{})
	}
	if err != nil {
		b.fail(err)
	}
}

// attempt binds for rows. It returns nil, or the needsRow or needsRoom that stopped it.
func (b *binder) attempt(bind func()) (obstacle any) {
	before := b.frame
	defer func() {
		b.frame = before
		if obstacle = recover(); obstacle != nil && obstacle != (needsRow{}) && obstacle != (needsRoom{}) {
			panic(obstacle)
		}
	}()
	b.depth++
	bind()
	return nil
}

// try turns a failure into an error. It runs as if outside any function for rows.
func (b *binder) try(run func()) (err error) {
	before := b.frame
	defer func() { b.frame = before }()
	defer diag.Recover(&err)
	b.depth, b.mayNeedRoom = 0, false
	run()
	return nil
}

// beginEffect must come before anything that changes files or the session, or sees such changes.
func (b *binder) beginEffect() {
	b.checkNotPeeking()
	if b.depth > 0 {
		panic(needsRow{})
	}
	// These may hold what was read.
	clear(b.compiled)
}

func (b *binder) checkNotPeeking() {
	if b.peeking {
		b.fail(diag.New(diag.Unsupported, "a schema may not depend on files"))
	}
}

// noDirt is the context of what runs outside a job. Jaql fails on a bad value, where Pig and Hive count it.
type noDirt struct{}

func (noDirt) Dirty(string, *vector.Vector, int) {}

func (b *binder) compile(layout []expr.ColumnID, e *expr.Expr) (*expr.Program, error) {
	return expr.Compile(&expr.Environment{Functions: b.functions, Context: noDirt{}, Portable: true}, layout, e)
}

// evaluate runs a Tagged expression on a batch of one row.
func (b *binder) evaluate(e *expr.Expr) (_ jaqlfn.Value, err error) {
	defer diag.Recover(&err)
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	program, err := b.compile(nil, e)
	if err != nil {
		return nil, err
	}
	result, err := program.Run(&vector.Batch{Rows: 1})
	if err != nil {
		return nil, err
	}
	return jaqlfn.Get(result.Columns[0], 0), nil
}

// maxNesting bounds the nodes that are being bound at once, those of inlined functions and global variables included.
const maxNesting = 20 * jaqlfn.MaxDepth

func (b *binder) bind(node syntax.Node, s *scope) value {
	before, volatiles := b.frame, b.volatiles
	if b.node, b.nesting = node, b.nesting+1; b.nesting > maxNesting {
		b.fail(diag.New(diag.Unsupported, "functions and variables nest more than %d expressions here", maxNesting))
	}
	v := b.bindNode(node, s)
	if b.volatiles != volatiles {
		v = b.inTurn(v)
	} else if b.depth > 0 {
		v = b.folded(v)
	}
	b.frame = before
	b.note(node, v)
	return v
}

// folded computes once what is the same for all rows. What fails is left for the rows, which may never reach it.
func (b *binder) folded(v value) value {
	if e, ok := v.(computed); ok && static(e) && !b.volatile(e) {
		result, err := b.evaluate(b.expr(e))
		if err == nil {
			return known(result)
		} else if b.rehearsal != nil && !b.peeking {
			b.rehearsal.Problem(undecided("for a row that gets here", diag.Locate(err, b.position())))
		}
	}
	return v
}

// inTurn runs a volatile expression at once if it can, so that it runs once, and in the script's order.
func (b *binder) inTurn(v value) value {
	if b.depth == 0 && b.volatile(v) {
		return known(b.constant(v))
	}
	return v
}

func (b *binder) bindAll(nodes []syntax.Node, s *scope) []value {
	return moreslices.Map(nodes, func(node syntax.Node) value { return b.bind(node, s) })
}

// cheap is the cost of a value that is simply computed at each of its uses.
const cheap = 8

// let binds something that uses a value some number of times, so that the value is computed once.
func (b *binder) let(v value, uses int, body func(value) value) value {
	if rows, ok := v.(*stream); ok && rows.volatile && uses != 1 {
		return body(b.spool(rows))
	}
	switch {
	case b.cost(cheap, v) <= cheap, uses <= 1 && !b.volatile(v):
		return body(v)
	case b.depth == 0 && static(v):
		return body(known(b.constant(v)))
	}
	column := b.ids.New(jaqlfn.Type())
	results := expr.Each(b.kernel(jaqlfn.Single, listType(), b.expr(v)), column, b.expr(body(computed{column.Ref()})))
	return computed{b.kernel(function.Element, jaqlfn.Type(), results, expr.Literal(vector.Of(vector.Int32), int32(0)))}
}

// share is let for several uses.
func (b *binder) share(v value, body func(value) value) value { return b.let(v, 2, body) }

// discard computes a value for its effects and its failures.
func (b *binder) discard(v value) {
	if rows, ok := v.(*stream); ok {
		b.count(rows)
	} else if _, ok := v.(*closure); !ok {
		b.constant(v)
	}
}

// global binds a variable's definition once for the whole statement, as if before it.
func (b *binder) global(variable *syntax.Variable) value {
	global := variable.Global
	if b.rehearsal != nil && b.rehearsal.guessed[global] {
		b.guessing = true
	}
	if global.Unset {
		b.fail(diag.Errorf("%s has no value yet", variable.Name))
	}
	if v, ok := b.defined[global]; ok {
		return v
	}
	var v value = known(global.Value)
	if global.Definition != nil {
		b.check(b.try(func() {
			b.inlined = nil
			if v = b.share(b.bind(global.Definition, nil), func(v value) value { return v }); b.cost(cheap, v) > 0 {
				v = known(b.constant(v))
			}
		}))
	}
	b.defined[global] = v
	return v
}
