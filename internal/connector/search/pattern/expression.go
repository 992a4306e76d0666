package pattern

import (
	"slices"
	"unicode"
)

// An expression is a number in a table where equal ones are the same.
type expression = int32

const (
	nothing expression = iota
	empty
	anyCharacter
	anything
)

type operator uint8

const (
	opNothing operator = iota
	opEmpty
	opRange
	opThen
	opOr
	opAnd
	opNot
	opRepeat
)

const (
	unbounded = -1
	// maxWork bounds the expressions that a pattern makes or looks up.
	maxWork = 5_000_000
)

type node struct {
	op operator
	// nullable says that it matches the empty text.
	nullable    bool
	left, right expression
	// low and high are characters, or counts of repeats.
	low, high int32
}

// regular is a language whose states are Brzozowski's derivatives: what remains to be matched. Those
// treat Lucene's intersection and complement, which Go's and bleve's expressions lack, like any other operator.
type regular struct {
	nodes   numbering[node]
	states  numbering[expression]
	derived map[[2]int32]expression
	work    int
}

func newRegular() *regular {
	r := &regular{derived: map[[2]int32]expression{}}
	r.make(node{op: opNothing})
	r.make(node{op: opEmpty, nullable: true})
	r.repeat(r.between(0, unicode.MaxRune), 0, unbounded)
	return r
}

func (r *regular) automaton(start expression) *Automaton {
	if start == nothing {
		// The start needs a state of its own.
		start = r.make(node{op: opRange, low: 1})
	}
	r.states.number(nothing)
	r.states.number(start)
	// Characters are alike if no range starts or ends between them.
	var edges []rune
	for _, n := range r.nodes.states {
		if n.op == opRange {
			edges = append(edges, n.low, n.high+1)
		}
	}
	slices.Sort(edges)
	return newAutomaton(r, func(c rune) rune {
		passed, _ := slices.BinarySearch(edges, c+1)
		return rune(passed)
	})
}

func (r *regular) at(e expression) node { return r.nodes.states[e] }

func (r *regular) make(n node) expression {
	r.spend(1)
	return r.nodes.number(n)
}

func (r *regular) spend(work int) {
	if r.work += work; r.work > maxWork {
		panic(tooComplex())
	}
}

func (r *regular) between(low, high rune) expression {
	return r.make(node{op: opRange, low: low, high: high})
}

func (r *regular) then(a, b expression) expression {
	switch first := r.at(a); {
	case a == nothing || b == nothing:
		return nothing
	case a == empty:
		return b
	case b == empty:
		return a
	case first.op == opThen:
		return r.then(first.left, r.then(first.right, b))
	default:
		return r.make(node{op: opThen, nullable: first.nullable && r.at(b).nullable, left: a, right: b})
	}
}

// sequence is one expression after another.
func (r *regular) sequence(parts []expression) expression {
	whole := empty
	for _, part := range slices.Backward(parts) {
		whole = r.then(part, whole)
	}
	return whole
}

func (r *regular) or(a, b expression) expression  { return r.combine(opOr, a, b, nothing, anything) }
func (r *regular) and(a, b expression) expression { return r.combine(opAnd, a, b, anything, nothing) }

// combine keeps the members of a union or an intersection sorted and distinct, which makes the derivatives finite.
func (r *regular) combine(op operator, a, b, neutral, decisive expression) expression {
	switch {
	case a == decisive || b == decisive:
		return decisive
	case a == neutral || a == b:
		return b
	case b == neutral:
		return a
	}
	var members []expression
	for _, e := range []expression{a, b} {
		for ; r.at(e).op == op; e = r.at(e).left {
			members = append(members, r.at(e).right)
		}
		members = append(members, e)
	}
	slices.Sort(members)
	whole := members[0]
	for _, member := range slices.Compact(members)[1:] {
		left, right := r.at(whole).nullable, r.at(member).nullable
		whole = r.make(node{op: op, nullable: left && right || op == opOr && (left || right), left: whole, right: member})
	}
	return whole
}

func (r *regular) not(e expression) expression {
	switch n := r.at(e); {
	case e == nothing:
		return anything
	case e == anything:
		return nothing
	case n.op == opNot:
		return n.left
	default:
		return r.make(node{op: opNot, nullable: !n.nullable, left: e})
	}
}

func (r *regular) repeat(e expression, low, high int32) expression {
	if high == 0 {
		return empty
	}
	return r.make(node{op: opRepeat, nullable: low == 0 || r.at(e).nullable, left: e, low: low, high: high})
}

func (r *regular) derive(e expression, c rune) (rest expression) {
	n := r.at(e)
	if n.op == opRange && c >= n.low && c <= n.high {
		return empty
	} else if n.op <= opRange {
		return nothing
	}
	key := [2]int32{e, c}
	if rest, known := r.derived[key]; known {
		return rest
	}
	r.spend(1)
	switch left := r.derive(n.left, c); n.op {
	case opThen:
		if rest = r.then(left, n.right); r.at(n.left).nullable {
			rest = r.or(rest, r.derive(n.right, c))
		}
	case opOr:
		rest = r.or(left, r.derive(n.right, c))
	case opAnd:
		rest = r.and(left, r.derive(n.right, c))
	case opNot:
		rest = r.not(left)
	default:
		rest = r.then(left, r.repeat(n.left, max(n.low-1, 0), max(n.high-1, unbounded)))
	}
	r.derived[key] = rest
	return rest
}

func (r *regular) step(state int32, c rune) int32 {
	return r.states.number(r.derive(r.states.states[state], c))
}

func (r *regular) distance(state int32) int {
	if r.nodes.states[r.states.states[state]].nullable {
		return 0
	}
	return -1
}
