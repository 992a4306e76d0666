package syntax

import (
	"math"
	"slices"
)

// Partitioning is PARTITION BY and ORDER BY, or their synonyms.
type Partitioning struct {
	PartitionBy []Expr
	OrderBy     []OrderKey
}

// Window is what follows OVER. It takes the parts that it lacks from the window named Base, if there is one.
type Window struct {
	Span
	Base Name
	Partitioning
	Frame *Frame
}

// NamedWindow is an item of a WINDOW clause.
type NamedWindow struct {
	Name   Name
	Window *Window
}

// Frame is ROWS or RANGE. Its ends are below 0 for PRECEDING, 0 for CURRENT ROW, and above 0 for FOLLOWING.
type Frame struct {
	Span
	Range      bool
	Start, End int64
}

// Unbounded is the amount of UNBOUNDED FOLLOWING.
const Unbounded = math.MaxInt32

// PartitionedCall is a partitioned table function, such as noop(ON t PARTITION BY k).
type PartitionedCall struct {
	Span
	Name  Name
	Input Relation
	Partitioning
	Args  []Expr
	Alias Name
}

func (*PartitionedCall) relation() {}

// over reads what may follow a call's arguments. IGNORE NULLS becomes the argument that stands for it.
func (p *parser) over(call *Call) {
	if start := p.peek().Span; p.sees("ignore nulls over") && (call.Name.Text == "first_value" || call.Name.Text == "last_value") {
		p.expect("ignore nulls")
		call.Args = append(call.Args, &Literal{Span: p.since(start), Kind: BooleanLiteral, Text: "true"})
	}
	if p.accept("over") {
		call.Over = p.window()
		call.Span = p.since(call.Span)
	}
}

func (p *parser) windowClause() []NamedWindow {
	if !p.accept("window") {
		return nil
	}
	var names []string
	return list(p, func() NamedWindow {
		name := p.name("a name for the window")
		if slices.Contains(names, name.Text) {
			p.fail(name.Span, "the window %s is defined twice", name.Text)
		}
		names = append(names, name.Text)
		p.expect("as")
		return NamedWindow{name, p.window()}
	})
}

func (p *parser) window() *Window {
	start, window := p.peek().Span, new(Window)
	if !p.accept("(") {
		window.Base = p.name("a window's name or (")
		window.Span = window.Base.Span
		return window
	}
	if p.seesName() && p.ahead(1).text != "by" && !p.sees("rows") && !p.sees("range") {
		window.Base = p.name("a window's name")
	}
	window.Partitioning = p.partitioning()
	if at := p.peek().Span; p.sees("rows") || p.sees("range") {
		window.Frame = &Frame{Range: p.take().text == "range"}
		p.frameEnds(at, window.Frame)
	}
	p.expect(")")
	window.Span = p.since(start)
	return window
}

func (p *parser) partitioning() (spec Partitioning) {
	order := "order by"
	switch {
	case p.accept("cluster by"):
		spec.PartitionBy = p.groupKeys()
		for _, key := range spec.PartitionBy {
			spec.OrderBy = append(spec.OrderBy, OrderKey{Expr: key})
		}
		return spec
	case p.accept("partition by"):
		spec.PartitionBy = p.groupKeys()
	case p.accept("distribute by"):
		spec.PartitionBy, order = p.groupKeys(), "sort by"
	case p.sees("sort by"):
		order = "sort by"
	}
	if p.accept(order) {
		spec.OrderBy = list(p, p.orderKey)
	}
	return spec
}

func (p *parser) frameEnds(start Span, frame *Frame) {
	between := p.accept("between")
	if frame.Start = p.frameEnd(); between {
		p.expect("and")
		frame.End = p.frameEnd()
	}
	if frame.Span = p.since(start); frame.Start > frame.End || frame.Start == Unbounded || frame.End == -Unbounded {
		p.fail(frame.Span, "this frame starts after it ends")
	}
}

func (p *parser) frameEnd() int64 {
	if p.accept("current row") {
		return 0
	}
	amount := int64(Unbounded)
	if at := p.peek().Span; !p.accept("unbounded") {
		if amount = p.integer("a whole number, UNBOUNDED or CURRENT ROW"); amount > Unbounded {
			p.fail(at, "a frame reaches at most %d away", Unbounded)
		}
	}
	if p.accept("preceding") {
		return -amount
	}
	if !p.accept("following") {
		p.unexpected("PRECEDING or FOLLOWING")
	}
	return amount
}

func (p *parser) seesPartitionedCall() bool {
	return p.seesName() && p.ahead(1).kind == symbolToken && p.ahead(1).text == "(" && p.ahead(2).kind == wordToken && p.ahead(2).text == "on"
}

func (p *parser) partitionedCall() *PartitionedCall {
	defer p.restore(p.depth)
	p.deepen()
	call := &PartitionedCall{Name: p.name("a function name")}
	p.expect("( on")
	call.Input, call.Partitioning = p.source(), p.partitioning()
	if !p.sees(")") {
		call.Args = list(p, func() Expr {
			p.name("an argument such as arg1(...)")
			p.expect("(")
			value := p.expression()
			p.expect(")")
			return value
		})
	}
	p.expect(")")
	call.Span, call.Alias = p.since(call.Name.Span), p.alias()
	return call
}

// seesFunctionClause tells what may follow the input of a partitioned table function from an alias.
func (p *parser) seesFunctionClause() bool {
	return p.sees("partition by") || p.sees("arg1 (")
}

// ParseSelectList reads the items of a select list that a script holds in a string.
func ParseSelectList(what, text string) (*Command, []SelectItem, error) {
	command := Stored(what, text)
	items, err := run(command, func(p *parser) []SelectItem {
		p.accept("select")
		return list(p, p.selectItem)
	})
	return command, items, err
}
