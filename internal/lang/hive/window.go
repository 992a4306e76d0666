package hive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

const missingOver Code = 10247

// windowing gathers the window calls of one select block. Like aggregate calls,
// they are bound over its input, and lifted if it has a grouping.
type windowing struct {
	named  []syntax.NamedWindow
	stages []*windowStage
	// written lists the text of each different call, whose place is in the name of its column.
	written []string
	unnamed []unnamedCall
	// earlier holds the select items so far, which a window may name where no column has the name.
	earlier []column
}

// arrangement is a bound PARTITION BY and ORDER BY.
type arrangement struct {
	partition, order []value
	directions       []vector.KeyOrder
}

func (a *arrangement) equal(other *arrangement) bool {
	same := func(x, y value) bool { return x.Equal(y.Expr) }
	return slices.EqualFunc(a.partition, other.partition, same) && slices.EqualFunc(a.order, other.order, same) &&
		slices.EqualFunc(a.directions, other.directions, func(x, y vector.KeyOrder) bool { return x.Descending == y.Descending && x.NullsLast == y.NullsLast })
}

// windowStage is the calls that share an arrangement. Those that read other calls are in a stage of greater depth.
type windowStage struct {
	arrangement
	depth int
	calls []plan.WindowCall
	// buffers is set by a call that makes Hive hold each partition, where it would otherwise stream it.
	buffers bool
}

// boundWindow is what one call's OVER means.
type boundWindow struct {
	arrangement
	frame syntax.Frame
	// framed says that the script gave the frame, and looksAround that an argument has lead or lag without OVER.
	framed, looksAround bool
}

func (b *binder) bindArrangement(s *scope, node syntax.Partitioning) arrangement {
	a := arrangement{partition: b.bindAll(s, node.PartitionBy)}
	for _, key := range node.OrderBy {
		a.order = append(a.order, b.bind(s, key.Expr))
		a.directions = append(a.directions, vector.KeyOrder{Descending: key.Descending, NullsLast: key.NullsLast})
	}
	return a
}

// inherited fills in a window from those that it names.
func (b *binder) inherited(named []syntax.NamedWindow, window syntax.Window) syntax.Window {
	var names []string
	for _, other := range named {
		names = append(names, other.Name.Text)
	}
	for steps := 0; window.Base.Text != ""; steps++ {
		i := slices.Index(names, window.Base.Text)
		if i < 0 {
			b.check(RejectedAtCompiling, window.Base, diag.Errorf("there is no window %s", window.Base.Text).WithHint("%s", Suggest(window.Base.Text, "windows", names)))
		} else if steps == len(named) {
			b.fail(RejectedAtCompiling, window.Base, "the window %s is defined by itself", window.Base.Text)
		}
		base := named[i].Window
		if window.PartitionBy == nil {
			window.PartitionBy = base.PartitionBy
		}
		if window.OrderBy == nil {
			window.OrderBy = base.OrderBy
		}
		window.Base, window.Frame = base.Base, cmp.Or(window.Frame, base.Frame)
	}
	return window
}

func (b *binder) bindWindow(s *scope, node *syntax.Call) *boundWindow {
	if s.grouping == nil || s.clause != "SELECT" && s.clause != "ORDER BY" {
		b.check(RejectedAtCompiling, node, misplacedWindow(s.clause))
	}
	if s.windowDepth++; s.windowDepth > maxWindowDepth {
		b.fail(RejectedAtCompiling, node, "windows are nested more than %d deep, or one is defined by itself", maxWindowDepth)
	}
	if written := b.command.Text[node.Start:node.End]; !slices.Contains(s.grouping.windows.written, written) {
		s.grouping.windows.written = append(s.grouping.windows.written, written)
	}
	isColumn := make(map[string]bool, len(s.columns))
	for _, c := range s.columns {
		isColumn[c.name] = true
	}
	s.aliases = slices.Concat(s.aliases, slices.DeleteFunc(asAliases(s.grouping.windows.earlier), func(alias column) bool {
		return isColumn[alias.name] && !s.grouping.hides(alias.name)
	}))
	spec := b.inherited(s.grouping.windows.named, *node.Over)
	w := &boundWindow{arrangement: b.bindArrangement(s, spec.Partitioning), framed: spec.Frame != nil}
	if w.frame = (syntax.Frame{Start: -syntax.Unbounded, End: syntax.Unbounded}); w.framed {
		w.frame = *spec.Frame
	} else if len(w.order) > 0 {
		w.frame.Range, w.frame.End = true, 0
	}
	s.window = w
	return w
}

// callAlias is the name of the select item at a place, if it is GROUPING__ID. A window call may get one later.
func (b *binder) callAlias(s *scope, item syntax.SelectItem, place int) string {
	switch node := item.Expr.(*syntax.Call); {
	case node.Name.Text == groupingID:
		return groupingID
	case node.Over != nil && item.Aliases == nil:
		w := &s.grouping.windows
		w.unnamed = append(w.unnamed, unnamedCall{place, node.Name.Text + "_window_" + strconv.Itoa(slices.Index(w.written, b.command.Text[node.Start:node.End]))})
	}
	return ""
}

type unnamedCall struct {
	place int
	name  string
}

// nameWindows gives the calls of the last stage their inner names, which leak from Hive's
// RowResolver. Its planner hides them in a subquery, and above a grouping.
func (b *binder) nameWindows(g *grouping, items []column) {
	if b.usesPlanner() && (g.done || b.queryDepth > 1) {
		return
	}
	for _, call := range g.windows.unnamed {
		if item := &items[call.place]; item.Op == expr.OpColumn && g.windows.stages[len(g.windows.stages)-1].defines(expr.Columns(item.Expr)) {
			item.name = call.name
		}
	}
}

// maxWindowDepth also ends the binding of a named window whose keys call a function over that window.
const maxWindowDepth = 8

func misplacedWindow(clause string) *diag.Error {
	return diag.Errorf("a window function cannot stand in %s", clause).WithHint("Compute it in a subquery, and use its alias outside.")
}

// windowSite binds a call with OVER, or a lead or lag among the arguments of one.
func (b *binder) windowSite(outer *scope, node *syntax.Call) *aggregateSite {
	s, w := *outer, outer.window
	if node.Over != nil {
		w = b.bindWindow(&s, node)
	} else if name := node.Name.Text; w == nil || s.grouping == nil || name != "lead" && name != "lag" {
		b.check(missingOver, node, diag.Errorf("%s needs a window", name).WithHint("Write OVER (PARTITION BY ... ORDER BY ...) after it."))
	} else {
		w.looksAround = true
	}
	site := &aggregateSite{binder: b, node: node, args: b.aggregated(&s, node), window: w}
	site.add = func(aggregate plan.AggregateCall, result types.Type) value {
		call := plan.WindowCall{AggregateCall: aggregate}
		if declared := b.Functions.Window(call.Function); declared == nil || declared.Framed {
			b.setFrame(&call, w)
		}
		call.Column = b.ids.New(result.Vector())
		return value{Expr: s.grouping.addWindowCall(w, call), typ: result}
	}
	return site
}

// addWindowCall returns the column of a call, which equal calls share.
func (g *grouping) addWindowCall(w *boundWindow, call plan.WindowCall) *expr.Expr {
	depth := 0
	read := expr.Columns(slices.Concat(call.Args, exprs(w.partition), exprs(w.order))...)
	for _, stage := range g.windows.stages {
		if stage.defines(read) {
			depth = max(depth, stage.depth+1)
		}
	}
	i := slices.IndexFunc(g.windows.stages, func(stage *windowStage) bool { return stage.depth == depth && stage.equal(&w.arrangement) })
	if i < 0 {
		i, g.windows.stages = len(g.windows.stages), append(g.windows.stages, &windowStage{arrangement: w.arrangement, depth: depth})
	}
	stage := g.windows.stages[i]
	stage.buffers = stage.buffers || w.looksAround || !streams(call, w.frame)
	sameBound := func(x, y plan.Bound) bool {
		return x.Edge == y.Edge && x.Rows == y.Rows && (x.Distance == nil || x.Distance.Equal(y.Distance))
	}
	for _, other := range stage.calls {
		if sameCall(other.AggregateCall, call.AggregateCall) && sameBound(other.Start, call.Start) && sameBound(other.End, call.End) {
			return other.Column.Ref()
		}
	}
	stage.calls = append(stage.calls, call)
	g.pass(call.Column.ID, call.Column.Ref())
	return call.Column.Ref()
}

func (stage *windowStage) defines(columns []expr.ColumnID) bool {
	return slices.ContainsFunc(stage.calls, func(call plan.WindowCall) bool { return slices.Contains(columns, call.Column.ID) })
}

// streams follows WindowingTableFunction.setCanAcceptInputAsStream.
func streams(call plan.WindowCall, frame syntax.Frame) bool {
	const mostRows = 25_000
	switch call.Function {
	case function.RowNumber, function.Rank, function.DenseRank, function.Shift:
		return true
	case function.PercentRank, function.CumulativeShare, function.Tile:
		return false
	case hivefn.WindowSum, hivefn.WindowAverage, function.Min, function.Max, function.FrameFirst, function.FrameLast:
		if frame.Start == -syntax.Unbounded {
			frame.Start = frame.End
		}
	}
	return !frame.Range && frame.End != syntax.Unbounded && frame.End-frame.Start < mostRows
}

// setFrame follows ValueBoundaryScanner, in which RANGE n PRECEDING is the same place as a start and as an
// end, and so is n FOLLOWING. Rows with a null key get the bounds that they would with nulls in their default place.
func (b *binder) setFrame(call *plan.WindowCall, w *boundWindow) {
	bound := func(amount, side int64) plan.Bound {
		switch {
		case amount == -syntax.Unbounded:
			return plan.Bound{Edge: plan.PartitionStart}
		case amount == syntax.Unbounded:
			return plan.Bound{Edge: plan.PartitionEnd}
		case !w.frame.Range:
			return plan.Bound{Edge: plan.RowsAway, Rows: amount + side}
		case amount != 0 && len(w.order) > 1:
			b.fail(RejectedAtCompiling, w.frame, "RANGE with a distance needs exactly one ORDER BY key")
		case len(w.order) == 1 && w.order[0].typ.Kind == types.Timestamp && !b.has(release.RangesOnTheClock):
			return b.boundAt(call, w, amount, side == 1)
		case amount != 0 && len(w.order) == 1 && !w.order[0].typ.IsText() && w.order[0].typ.Kind != types.Boolean:
			return b.boundAt(call, w, amount, side == 1)
		}
		if amount < 0 || amount == 0 && side == 0 {
			return plan.Bound{Edge: plan.PeersStart}
		}
		return plan.Bound{Edge: plan.PeersEnd}
	}
	call.Start, call.End = bound(w.frame.Start, 0), bound(w.frame.End, 1)
}

func (b *binder) boundAt(call *plan.WindowCall, w *boundWindow, amount int64, isEnd bool) plan.Bound {
	measure, distance := b.measure(w, max(amount, -amount))
	call.Measure, call.Descending = measure.Expr, w.directions[0].Descending
	bound := plan.Bound{Edge: plan.Behind, Distance: distance.Expr, ForNull: plan.PartitionStart}
	switch {
	case amount == 0 && isEnd:
		bound.Edge, bound.ForNull = plan.Beyond, plan.PeersEnd
	case amount == 0:
		bound.ForNull = plan.PeersStart
	case call.Descending && (amount > 0 || isEnd):
		bound.ForNull = plan.PartitionEnd
	case call.Descending:
		bound.ForNull = plan.PeersStart
	case amount > 0:
		bound.ForNull = plan.PeersEnd
	}
	if amount > 0 {
		bound.Edge = plan.Beyond
	}
	return bound
}

// measure gives the order key and a distance in it as one type. A distance counts days for dates, and seconds for timestamps.
func (b *binder) measure(w *boundWindow, amount int64) (measure, distance value) {
	key, long := w.order[0], types.Of(types.BigInt)
	switch {
	case key.typ.IsInteger(), key.typ.Kind == types.Void, key.typ.Kind == types.Timestamp && !b.has(release.RangesOnTheClock):
		return b.convert(key, long), literalOf(long, amount)
	case key.typ.IsFloat():
		return convert(key, double()), literalOf(double(), float64(amount))
	case key.typ.Kind == types.Decimal:
		// HiveDecimalValueBoundaryScanner drops the fraction of a difference.
		widest := types.DecimalOf(types.MaxPrecision, key.typ.Scale)
		limit := b.constant(convert(literal(types.String, strconv.FormatInt(amount, 10)+"."+strings.Repeat("9", key.typ.Scale)), widest))
		if limit == nil {
			b.fail(RejectedAtCompiling, w.frame, "this distance does not fit %s", widest)
		}
		return convert(key, widest), literalOf(widest, limit)
	case key.typ.Kind == types.Date:
		amount *= 24 * 3600
	case key.typ.Kind != types.Timestamp:
		b.fail(RejectedAtCompiling, w.frame, "RANGE with a distance needs a number, a date or a timestamp, but ORDER BY has %s", key.typ)
	}
	return call(hivefn.Millis, long, key, literal(types.Boolean, !b.has(release.RangesOnTheClock))), literalOf(long, 1000*amount)
}

// forbidWindows rejects a clause that reaches a window call through an alias.
func (b *binder) forbidWindows(g *grouping, clause string, at syntax.Node, v value) {
	for _, stage := range g.windows.stages {
		if stage.defines(expr.Columns(v.Expr)) {
			b.check(RejectedAtCompiling, at, misplacedWindow(clause))
		}
	}
}

// computeWindows follows the grouping, if there is one, and HAVING.
func (b *binder) computeWindows(input *relation, g *grouping) {
	lift := func(e *expr.Expr) *expr.Expr {
		if e == nil || !g.done {
			return e
		}
		return g.lifted(e, e.Position)
	}
	stages := g.windows.stages
	slices.SortStableFunc(stages, func(x, y *windowStage) int { return cmp.Compare(x.depth, y.depth) })
	var partition, order []*expr.Expr
	for i, stage := range stages {
		if i == 0 || !stage.equal(&stages[i-1].arrangement) {
			partition, order = b.sortForWindow(input, &stage.arrangement, lift)
		}
		for k := range stage.calls {
			call := &stage.calls[k]
			call.Args, call.Filter, call.Measure = slices.Clone(call.Args), lift(call.Filter), lift(call.Measure)
			for n, arg := range call.Args {
				call.Args[n] = lift(arg)
			}
			if !stage.buffers && (call.Function == hivefn.WindowSum || call.Function == hivefn.WindowAverage) {
				call.Function += hivefn.Streamed
			}
		}
		input.node = &plan.Window{Input: input.node, Partition: partition, Order: order, Calls: stage.calls}
	}
}

// sortForWindow sorts rows as the shuffle before a partitioned function does, and returns the keys as columns.
func (b *binder) sortForWindow(input *relation, a *arrangement, lift func(*expr.Expr) *expr.Expr) (partition, order []*expr.Expr) {
	project := &plan.Project{Input: input.node}
	for _, kept := range input.node.Columns() {
		project.Outputs = append(project.Outputs, plan.Keep(kept))
	}
	sort := b.shuffleSort(project)
	add := func(key value, direction vector.KeyOrder, to *[]*expr.Expr) {
		if key.Expr = lift(key.Expr); key.Op == expr.OpLiteral {
			return
		}
		column := orderKey(key, true).Expr
		if column.Op != expr.OpColumn {
			column = b.defineOnce(project, column)
		}
		*to = append(*to, column)
		if i := slices.IndexFunc(sort.Keys, func(other plan.SortKey) bool { return other.Expr.Equal(column) }); i < 0 {
			sort.Keys = append(sort.Keys, plan.SortKey{Expr: column, KeyOrder: direction})
		} else if i < len(partition) {
			sort.Keys[i].KeyOrder = direction
		}
	}
	for _, key := range a.partition {
		add(key, vector.KeyOrder{}, &partition)
	}
	for i, key := range a.order {
		add(key, a.directions[i], &order)
	}
	input.node, input.grouped, b.needsJob = sort, true, true
	if len(sort.Keys) == 0 && input.bytes > plan.SmallInput {
		// Only a small job leaves ties as Hive does.
		input.node = project
	}
	return partition, order
}

// shuffleSort is a sort, as yet without keys, that leaves ties as the engine in use does. MapReduce's buffer holds the last row first.
func (b *binder) shuffleSort(input plan.Node) *plan.Sort {
	return &plan.Sort{Input: input, Shuffled: true, ReverseTies: !b.onTez()}
}

// defineOnce returns the column of a projection that holds an expression, and adds one if need be.
func (b *binder) defineOnce(project *plan.Project, e *expr.Expr) *expr.Expr {
	i := slices.IndexFunc(project.Outputs, func(d plan.Definition) bool { return d.Expr.Equal(e) })
	if i < 0 {
		i, project.Outputs = len(project.Outputs), append(project.Outputs, b.ids.Define(e))
	}
	return project.Outputs[i].Column().Ref()
}
