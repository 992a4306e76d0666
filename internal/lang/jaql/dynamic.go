package jaql

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// The kernels that come back to the interpreter.
const (
	// callNode takes a function, the names of its last arguments joined by commas, and the arguments.
	callNode = "jaql:call"
	// callByRow is callNode in batches of one row.
	callByRow = "jaql:call_by_row"
	// tryCall takes the number of a tolerance, a function and arguments. It gives an array of the result, or of nothing after a failure.
	tryCall = "jaql:try"
	// loop takes the parts of a syntax.While.
	loop = "jaql:while"
	// handOver gives its one row to the binder, and printRow gives the text of an array's element.
	handOver = "jaql:hand_over"
	printRow = "jaql:print"
)

// MaxCallDepth bounds recursion.
const MaxCallDepth = 5000

func (i *Interpreter) kernels() function.Set {
	calling := func(name string, kernel func(function.Call) (function.Kernel, error)) function.Scalar {
		return function.Scalar{Declaration: function.Declaration{Name: name}, Volatile: true, Sequential: true, Fallible: true, SeesNulls: true, New: kernel}
	}
	keep := func(_ function.Context, args []*vector.Vector, _ *vector.Vector) error {
		for row := range args[0].Len() {
			i.running.gathered = jaqlfn.Get(args[0], row)
		}
		return nil
	}
	return function.Set{Scalars: []function.Scalar{
		calling(callNode, i.newDispatcher(math.MaxInt32)),
		calling(callByRow, i.newDispatcher(1)),
		calling(tryCall, jaqlfn.Boxed(i, i.tryCall)),
		calling(loop, jaqlfn.Boxed(i, i.loop)),
		{Declaration: function.Declaration{Name: handOver}, Volatile: true, SeesNulls: true, New: function.Always(keep)},
		{Declaration: function.Declaration{Name: printRow}, SeesNulls: true, New: newPrinter},
		{Declaration: function.Declaration{Name: cellsRow}, SeesNulls: true, New: newCellPrinter},
	}}
}

// callKernel binds a call of one that runs function values, which may do anything.
func (b *binder) callKernel(name string, args ...value) value {
	b.volatiles++
	b.hidden++
	return b.compute(name, args...)
}

func (b *binder) dynamic(callee value, args []value, names []string) value {
	return b.callKernel(callNode, append([]value{callee, known(strings.Join(names, ","))}, args...)...)
}

// calleeKey tells apart the ways in which a function is compiled.
type calleeKey struct {
	builtin, text, names string
	code                 int64
	captured, args       int
}

// callee is a function that is bound for columns: those of its captured values, and then of its arguments.
type callee struct {
	layout []expr.ColumnID
	// body is nil if the function must be bound for each row.
	body *expr.Expr
	// idle has programs that no call is running. A recursive function needs one for each level.
	idle []*expr.Program
}

func (b *binder) applyKey(key calleeKey, values []value) value {
	var names []string
	if key.names != "" {
		names = strings.Split(key.names, ",")
	}
	if key.builtin != "" {
		return b.applyBuiltin(key.builtin, values, names)
	}
	return b.inline(b.closureOf(key.code, key.text, values[:key.captured]), values[key.captured:], names)
}

func (b *binder) calleeOf(key calleeKey) (c *callee, err error) {
	if c = b.compiled[key]; c != nil {
		return c, nil
	}
	c = new(callee)
	var columns []value
	for range key.captured + key.args {
		column := b.ids.New(jaqlfn.Type())
		c.layout, columns = append(c.layout, column.ID), append(columns, computed{column.Ref()})
	}
	err = b.try(func() {
		b.inlined, b.nesting = nil, 0
		b.attempt(func() { c.body = b.expr(b.applyKey(key, columns)) })
		b.compiled[key] = c
	})
	return c, err
}

// invoke appends a function's result for each row to out.
func (b *binder) invoke(key calleeKey, in *vector.Batch, out *vector.Vector) error {
	if err := cmp.Or(b.ctx.Err(), b.spendStep()); err != nil {
		return err
	}
	if b.calls >= MaxCallDepth {
		return diag.New(diag.Unsupported, "functions call one another more than %d deep", MaxCallDepth).WithHint("Check that the recursion ends, or use while.")
	}
	b.calls++
	defer func() { b.calls-- }()
	c, err := b.calleeOf(key)
	switch {
	case err != nil:
		return err
	case c.body == nil:
		return b.try(func() { b.invokeByRow(key, in, out) })
	}
	var program *expr.Program
	if last := len(c.idle) - 1; last >= 0 {
		program, c.idle = c.idle[last], c.idle[:last]
	} else if program, err = b.compile(c.layout, c.body); err != nil {
		return err
	}
	result, err := program.Run(in)
	if c.idle = append(c.idle, program); err != nil {
		return err
	}
	if out.Append(result.Columns[0]); nestsPast(out, jaqlfn.MaxDepth) {
		return diag.New(diag.Unsupported, "a function's result nests more than %d arrays and records", jaqlfn.MaxDepth)
	}
	return nil
}

// nestsPast takes values that Append has copied, so that their children hold nothing else.
func nestsPast(values *vector.Vector, depth int) bool {
	arrays, records := values.TaggedValues(vector.List), values.TaggedValues(vector.Map)
	if depth == 0 {
		return arrays != nil || records != nil
	}
	return arrays != nil && nestsPast(arrays.Child(0), depth-1) || records != nil && nestsPast(records.Child(0).Child(1), depth-1)
}

func (b *binder) invokeByRow(key calleeKey, in *vector.Batch, out *vector.Vector) {
	for row := range in.Rows {
		b.inlined, b.nesting = nil, 0
		result := b.constant(b.applyKey(key, moreslices.Map(in.Columns, func(column *vector.Vector) value { return known(jaqlfn.Get(column, row)) })))
		jaqlfn.Set(out, out.Grow(1), result)
	}
}

// dispatcher is the call node. It runs each function once, on the rows that call it.
type dispatcher struct {
	*binder
	// batchRows bounds the rows of one run of a function.
	batchRows      int
	piece          vector.Batch
	parties        []party
	places, spare  vector.Selection
	results        vector.Vector
	columns        []*vector.Vector
	capturedValues *vector.Vector
}

func (i *Interpreter) newDispatcher(batchRows int) func(function.Call) (function.Kernel, error) {
	return func(function.Call) (function.Kernel, error) {
		return (&dispatcher{binder: i.running, batchRows: batchRows}).run, nil
	}
}

// party is the rows that call one function, and where the captured values of each begin.
type party struct {
	key            calleeKey
	rows, captures vector.Selection
}

func (d *dispatcher) run(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	if err := d.sortRows(args); err != nil {
		return err
	}
	d.results.Reset(jaqlfn.Type(), 0)
	for _, p := range d.parties {
		for len(d.columns) < p.key.captured+p.key.args {
			d.columns = append(d.columns, new(vector.Vector))
		}
		for i, row := range p.rows {
			d.places[row] = int32(d.results.Len() + i)
		}
		for _, column := range d.columns[:p.key.captured] {
			column.Take(d.capturedValues, p.captures)
			for i := range p.captures {
				p.captures[i]++
			}
		}
		for i, arg := range args[2:] {
			d.columns[p.key.captured+i].Take(arg, p.rows)
		}
		whole := vector.Batch{Columns: d.columns[:p.key.captured+p.key.args], Rows: len(p.rows)}
		for from := 0; from < whole.Rows; from += d.batchRows {
			d.piece.Slice(&whole, from, min(from+d.batchRows, whole.Rows))
			if err := d.invoke(p.key, &d.piece, &d.results); err != nil {
				return err
			}
		}
	}
	d.spare = out.TakeOrNull(&d.results, d.places, d.spare)
	return nil
}

// sortRows leaves out the rows whose function is null, as their result is.
func (d *dispatcher) sortRows(args []*vector.Vector) error {
	d.parties, d.places = d.parties[:0], d.places.Resize(args[0].Len())
	for row := range d.places {
		if d.places[row] = vector.NoRow; args[0].IsNull(row) {
			continue
		}
		f, captured, ok := jaqlfn.CalleeAt(args[0], row)
		if !ok {
			return jaqlfn.Needs("a function to call", jaqlfn.Get(args[0], row))
		}
		at := slices.IndexFunc(d.parties, func(p party) bool {
			return p.key.code == f.Code && p.key.builtin == string(f.Builtin) && p.key.text == string(f.Text) && p.key.captured == int(f.Captured.Length)
		})
		if at < 0 {
			key := calleeKey{string(f.Builtin), string(f.Text), string(jaqlfn.Text(args[1], row)), f.Code, int(f.Captured.Length), len(args) - 2}
			at, d.parties = len(d.parties), append(d.parties, party{key: key})
		}
		p := &d.parties[at]
		p.rows, p.captures, d.capturedValues = append(p.rows, int32(row)), append(p.captures, int32(f.Captured.Offset)), captured
	}
	return nil
}

// Context implements jaqlfn.Host.
func (i *Interpreter) Context() context.Context { return i.running.ctx }

// Call implements jaqlfn.Host.
func (i *Interpreter) Call(f *jaqlfn.Function, args ...jaqlfn.Value) (jaqlfn.Value, error) {
	return i.running.callBoxed(f, args, nil)
}

// CallNamed implements jaqlfn.Host.
func (i *Interpreter) CallNamed(f *jaqlfn.Function, names []string, values []jaqlfn.Value) (jaqlfn.Value, error) {
	b := i.running
	var parameters []*syntax.Variable
	if err := b.try(func() {
		if script, _ := b.resolve(known(f)); script != nil {
			parameters = script.Parameters
		}
	}); err != nil {
		return nil, err
	}
	var args []jaqlfn.Value
	var declared []string
	for _, parameter := range parameters {
		if at := slices.Index(names, parameter.Name); at >= 0 {
			args, declared = append(args, values[at]), append(declared, parameter.Name)
		}
	}
	return b.callBoxed(f, args, declared)
}

func (b *binder) callBoxed(f *jaqlfn.Function, args []jaqlfn.Value, names []string) (_ jaqlfn.Value, err error) {
	defer diag.Recover(&err)
	// A batch is kept for each level of recursion.
	for len(b.batches) <= b.calls {
		b.batches = append(b.batches, []*vector.Vector{new(vector.Vector)})
	}
	vectors := b.batches[b.calls]
	for len(vectors) <= len(f.Captured)+len(args) {
		vectors = append(vectors, new(vector.Vector))
	}
	b.batches[b.calls] = vectors
	out, in := vectors[0], vector.Batch{Columns: vectors[1 : 1+len(f.Captured)+len(args)], Rows: 1}
	for i, value := range slices.Concat(f.Captured, args) {
		in.Columns[i].Reset(jaqlfn.Type(), 1)
		jaqlfn.Set(in.Columns[i], 0, value)
	}
	out.Reset(jaqlfn.Type(), 0)
	if err := b.invoke(calleeKey{f.Builtin, f.Text, strings.Join(names, ","), f.Code, len(f.Captured), len(args)}, &in, out); err != nil {
		return nil, err
	}
	return jaqlfn.Get(out, 0), nil
}

func (i *Interpreter) loop(_ *jaqlfn.Call, args []jaqlfn.Value) (jaqlfn.Value, error) {
	for state := args[0]; ; {
		goesOn, err := i.Call(args[1].(*jaqlfn.Function), state)
		switch {
		case err != nil:
			return nil, err
		case goesOn == nil, goesOn == false:
			return state, nil
		case goesOn != true:
			return nil, jaqlfn.Needs("true, false or null", goesOn)
		}
		if state, err = i.Call(args[2].(*jaqlfn.Function), state); err != nil {
			return nil, err
		}
	}
}

// tolerance is the original's ThresholdExceptionHandler.
type tolerance struct{ limit, failures int64 }

// bear returns nil for a failure that the script has asked to go on after. That is never a refusal, a bug or Ctrl-C.
func (b *binder) bear(t *tolerance, failure error) error {
	problem := diag.From(failure)
	if problem.Kind == diag.Unsupported || problem.Kind == diag.Bug || b.ctx.Err() != nil {
		return failure
	}
	if t.failures++; t.failures > t.limit {
		return failure
	}
	diag.Print(b.warnings, diag.New(diag.Warning, "failure %d of the %d allowed: %s", t.failures, t.limit, problem.Message).At(problem.Position))
	return nil
}

// tolerant is the function that gives an array of another's result, or of nothing if that fails.
func (b *binder) tolerant(f value, t *tolerance) native {
	b.tolerances = append(b.tolerances, t)
	number := known(int64(len(b.tolerances) - 1))
	return native{func(args ...value) value { return b.callKernel(tryCall, append([]value{number, f}, args...)...) }, []value{f}}
}

// orNull gives null for a failure.
func (b *binder) orNull(f value, t *tolerance) native {
	tolerant := b.tolerant(f, t)
	return native{func(args ...value) value { return b.element(tolerant.apply(args...), 0) }, []value{f}}
}

func (i *Interpreter) tryCall(_ *jaqlfn.Call, args []jaqlfn.Value) (jaqlfn.Value, error) {
	result, err := i.Call(args[1].(*jaqlfn.Function), args[2:]...)
	if err != nil {
		return []jaqlfn.Value{}, i.running.bear(i.running.tolerances[args[0].(int64)], err)
	}
	return []jaqlfn.Value{result}, nil
}
