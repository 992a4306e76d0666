package jaql

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/descriptor"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// stream is an array whose elements are the rows of a plan. The plan's nodes gain columns as the row is taken apart.
type stream struct {
	node plan.Node
	// row only reads columns, so it may be used any number of times.
	row    value
	inputs []*input
	// shuffled says that the original would run a group or a join of it as a MapReduce job, if the other inputs allow that too.
	shuffled bool
	// volatile says that another run may give other rows, or have effects.
	volatile bool
}

// through returns the stream with another node on top.
func (s *stream) through(node plan.Node, row value) *stream {
	changed := *s
	changed.node, changed.row = node, row
	return &changed
}

// serial returns the rows as the original has them once they have gone through its one client process.
func (s *stream) serial() *stream {
	changed := *s
	changed.shuffled = false
	return &changed
}

// merged is the stream of a node that reads several.
func merged(node plan.Node, row value, from ...*stream) *stream {
	all := &stream{node: node, row: row, shuffled: true}
	for _, s := range from {
		all.inputs, all.volatile, all.shuffled = append(all.inputs, s.inputs...), all.volatile || s.volatile, all.shuffled && s.shuffled
	}
	return all
}

// input is one call of read.
type input struct {
	*descriptor.Source
	location jaqlfn.Value
	at       diag.Position
	// replaced says that the statement has since written to its location.
	replaced bool
}

// lazy is a value that a node gives as a column, once that is asked for.
type lazy interface{ column(*binder) *expr.Expr }

// scanned is a path into the rows of a source that can read just that.
type scanned struct {
	source  *descriptor.Source
	names   []string
	made    *expr.Expr
	members map[string]*scanned
}

func (s *scanned) member(name string) *scanned {
	if s.members[name] == nil {
		s.members[name] = &scanned{source: s.source, names: append(slices.Clip(s.names), name), members: map[string]*scanned{}}
	}
	return s.members[name]
}

func (s *scanned) column(*binder) *expr.Expr {
	if s.made == nil {
		s.made = s.source.Path(s.names)
	}
	return s.made
}

// door makes a node give a column, from one expression over each of its inputs. Stepped says that the column may hold marks.
type door func(from []*expr.Expr, stepped bool) *expr.Expr

// carried is a value above a door. Steps into it are taken below, so that only what is read goes through.
type carried struct {
	door    door
	from    []value
	stepped bool
	// whole takes its steps above the door, because from may be computed only once.
	whole   bool
	made    *expr.Expr
	members map[jaqlfn.Value]*carried
}

func (c *carried) member(b *binder, kernel string, key *constant) value {
	if c.whole {
		return b.compute(kernel, c, key)
	}
	if c.members == nil {
		c.members = map[jaqlfn.Value]*carried{}
	}
	if c.members[key.value] == nil {
		c.members[key.value] = &carried{door: c.door, stepped: true, from: moreslices.Map(c.from, func(v value) value { return b.step(v, kernel, key) })}
	}
	return c.members[key.value]
}

func (c *carried) column(b *binder) *expr.Expr {
	if c.made == nil {
		c.made = c.door(moreslices.Map(c.from, b.expr), c.stepped)
	}
	return c.made
}

// carry takes a value through a door part by part, so that each part is computed once, and only if it is read.
func carry(d door, v value) value {
	switch v := v.(type) {
	case *constant:
		return v
	case found:
		return found{carry(d, v.raw), v.at}
	case *array:
		return &array{moreslices.Map(v.elements, func(element value) value { return carry(d, element) })}
	case *record:
		return &record{moreslices.Map(v.members, func(m member) member { return member{m.name, carry(d, m.value), m.optional} })}
	default:
		_, isLazy := v.(lazy)
		return &carried{door: d, from: []value{v}, whole: !isLazy}
	}
}

// projection returns a node over input that gives no column but those that go through its door.
func (b *binder) projection(input plan.Node) (*plan.Project, door) {
	project := &plan.Project{Input: input}
	return project, func(from []*expr.Expr, _ bool) *expr.Expr {
		definition := b.ids.Define(from[0])
		project.Outputs = append(project.Outputs, definition)
		return definition.Column().Ref()
	}
}

// withRow returns a stream of a value that is computed from each row of another.
func (b *binder) withRow(rows *stream, row value) *stream {
	project, d := b.projection(rows.node)
	return rows.through(project, carry(d, row))
}

// union gives the rows of each stream in turn.
func (b *binder) union(streams []*stream) *stream {
	node := &plan.Union{Sources: make([][]expr.ColumnID, len(streams))}
	doors := make([]door, len(streams))
	for i, rows := range streams {
		var project *plan.Project
		project, doors[i] = b.projection(rows.node)
		node.Inputs = append(node.Inputs, project)
	}
	row := &carried{from: moreslices.Map(streams, func(s *stream) value { return s.row }), door: func(from []*expr.Expr, _ bool) *expr.Expr {
		for i, d := range doors {
			node.Sources[i] = append(node.Sources[i], d(from[i:], false).Column)
		}
		column := b.ids.New(jaqlfn.Type())
		node.Outputs = append(node.Outputs, column)
		return column.Ref()
	}}
	return merged(node, row, streams...)
}

// asStream takes a static value.
func (b *binder) asStream(v value) *stream {
	if rows, ok := v.(*stream); ok {
		return rows
	}
	whole := b.constant(v)
	elements, ok := whole.([]jaqlfn.Value)
	if !ok && whole != nil {
		b.check(jaqlfn.Needs("an array", whole))
	}
	column, values := b.ids.New(jaqlfn.Type()), vector.New(jaqlfn.Type(), len(elements))
	for row, element := range elements {
		jaqlfn.Set(values, row, element)
	}
	return &stream{node: &plan.Values{Outputs: []expr.Column{column}, Vectors: []*vector.Vector{values}, Rows: len(elements)}, row: computed{column.Ref()}}
}

// asStreams reports whether an operator should be a part of a plan, given its inputs and its functions.
func (b *binder) asStreams(inputs []value, functions ...value) ([]*stream, bool) {
	isStream := func(v value) bool { _, ok := v.(*stream); return ok }
	if !slices.ContainsFunc(inputs, isStream) || !static(inputs...) || !static(functions...) {
		return nil, false
	}
	return moreslices.Map(inputs, b.asStream), true
}

// prepare lists the files of a stream that is about to run.
func (b *binder) prepare(rows *stream) error {
	var failures []error
	for _, in := range rows.inputs {
		if in.replaced {
			return diag.Errorf("the statement writes to %s before it has finished with what it read from there", jaqlfn.AppendCompact(nil, in.location)).
				At(in.at).WithHint("Write to another name, or keep the old rows first, with name := read(...);")
		}
		if in.Prepare != nil && b.rehearsal == nil {
			failures = append(failures, diag.Locate(in.Prepare(), in.at))
		}
	}
	return errors.Join(failures...)
}

// send runs a job that writes a line of text for each row.
func (b *binder) send(rows *stream, line *expr.Expr, to io.Writer) {
	sink := &plan.Write{Source: plan.Source{Position: b.position()}, Input: rows.node, Fields: []*expr.Expr{line}, Format: formats.Spec{Text: &format.Text{}}}
	job, err := &plan.Plan{Sinks: []*plan.Write{sink}}, b.prepare(rows)
	if b.explaining {
		// A plan can be shown before its input exists.
		b.explained, err = true, b.runner.Explain(b.ctx, job)
	} else if err == nil {
		err = b.runner.Execute(b.ctx, job, map[string]descriptor.Output{"": b.runner.Stream(to)})
	}
	b.check(unlessRehearsed(err))
}

// total runs a job that folds all rows to one value.
func (b *binder) total(rows *stream, aggregate string, result *vector.Type, args ...*expr.Expr) *constant {
	column := b.ids.New(result)
	node := &plan.Aggregate{Source: plan.Source{Position: b.position()}, Input: rows.node, Calls: []plan.AggregateCall{{Column: column, Function: aggregate, Args: args}}}
	b.gathered, b.guessing = nil, b.rehearsal != nil
	b.send(rows.through(node, nil), expr.Call(handOver, vector.Of(vector.Bytes), tagged(column.Ref())), io.Discard)
	return known(b.gathered)
}

// gather holds a stream in memory.
func (b *binder) gather(rows *stream) *constant {
	row := b.expr(rows.row)
	defer rewordOverflow(b.position())
	all := b.total(rows, function.Collect, listType(), row)
	if all.value == nil {
		return known([]jaqlfn.Value{})
	}
	return all
}

// rewordOverflow is deferred by gather, whose rows the engine knows only as one group. A script's own groups have other positions.
func rewordOverflow(at diag.Position) {
	failure := recover()
	if problem, ok := failure.(*diag.Error); ok && problem.Position == at {
		if size, ok := strings.CutPrefix(problem.Message, "the values of one group take "); ok {
			failure = diag.Errorf("this needs a whole pipe in memory, and its rows take %s", size).At(at).
				WithHint("Filter the rows or drop fields first, or raise SENGI_MEMORY. A pipe that is named with = and not := holds no rows.")
		}
	}
	if failure != nil {
		panic(failure)
	}
}

// spool keeps a stream's rows in a temporary file, so that they are computed once.
func (b *binder) spool(rows *stream) value {
	if b.config.Trace != nil {
		return rows
	}
	kept := b.asStream(b.read(b.write(rows, b.inTurn(b.builtin("HadoopTemp")))))
	kept.shuffled = rows.shuffled
	return kept
}
