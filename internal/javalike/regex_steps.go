package javalike

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
)

// stepMatcher runs the common kind of pattern over text that has a byte for each character, such as a log's
// lines. It backtracks in Java's order, but takes a whole run of a class in one
// step, and leaves no way back into a run that what follows cannot start in.
type stepMatcher struct {
	alphabet *alphabet
	// groups gives Java's number for each capture of the tree.
	groups []int
	steps  []step
	// A match starts with a byte of starts and with prefix, and has needed somewhere in it.
	starts         byteSet
	prefix, needed []byte
	// opening is the first step that is not a mark.
	opening *step
	// words is what \b takes for part of a word.
	words *byteSet
	// hasDot says that some run stops only at line ends, and isOneLine that the text has none.
	hasDot, isOneLine bool
	trail             []choice
	retreats          int
}

// byteSet flags the bytes of an alphabet.
type byteSet [256]bool

type stepKind uint8

const (
	literalStep stepKind = iota
	runStep
	lazyRunStep
	markStep
	branchStep
	jumpStep
	startStep
	endStep
	boundaryStep
	aheadStep
	matchStep
)

type step struct {
	kind    stepKind
	literal string
	// A run is from least to most bytes of set. Stop is the only byte outside set, or else noStop, lineStops or manyStops.
	set               *byteSet
	least, most, stop int
	// follow holds what can come after a run or start a branch's first way. Overlaps says that some of it is in set.
	follow   *byteSet
	overlaps bool
	// A mark sets groups[first]. A jump goes to first, and a branch to first and then to second. A look ahead ends before first.
	first, second int
	// optional says that a match may pass this step and then take a way without it, so a mark must keep its old value.
	optional bool
	// negated turns round a boundary or a look ahead.
	negated bool
}

const (
	noStop    = -1
	manyStops = -2
	lineStops = -3
	maxSteps  = 2000
	// maxRetreats is how often a match may go back before it is left to the general engine.
	maxRetreats = 1 << 16
)

// choice is a way back: to a step and a place, or for a mark to its old value. Bound is the other end of a run's choices.
type choice struct{ step, at, bound int32 }

// Go's parser has no look ahead, so captures with these names stand for the two kinds.
const aheadName, notAheadName = "ahead", "not"

// parseSteps returns nil for a translated pattern that needs the general engine. It takes $ for the very end, which
// holds unless the text ends in a line end.
func parseSteps(source string) (tree *syntax.Regexp, hasDollar bool) {
	dollar := new(regexTranslator).dollar(false)
	tree, _ = syntax.Parse(strings.NewReplacer(dollar, `(?:\z)`, wordBoundary, `(?:\b)`, notWordBoundary, `(?:\B)`,
		"(?=", "(?P<"+aheadName+">", "(?!", "(?P<"+notAheadName+">").Replace(source), syntax.Perl)
	return tree, strings.Contains(source, dollar)
}

// compileSteps returns nil for a pattern that needs the general engine.
func compileSteps(tree *syntax.Regexp, letters *alphabet) *stepMatcher {
	if tree == nil || letters == nil {
		return nil
	}
	m := &stepMatcher{alphabet: letters, words: letters.setWhere(isWordCharacter)}
	group := 0
	for _, name := range tree.CapNames() {
		if m.groups = append(m.groups, group); name == "" {
			group++
		}
	}
	if !m.add(tree) {
		return nil
	}
	m.steps = append(m.steps, step{kind: matchStep})
	for i := range m.steps {
		if s := &m.steps[i]; s.kind == branchStep {
			s.follow = new(byteSet)
			m.addStarts(s.first, s.follow, map[int]bool{})
			m.makeOptional(i, max(s.first, s.second))
		} else if s.kind == jumpStep || s.kind == aheadStep {
			m.makeOptional(i, s.first)
		} else if s.set != nil {
			s.follow = new(byteSet)
			m.addStarts(i+1, s.follow, map[int]bool{})
			for b := range letters.members {
				s.overlaps = s.overlaps || s.set[b] && s.follow[b]
			}
		}
	}
	m.addStarts(0, &m.starts, map[int]bool{})
	m.opening = &m.steps[slices.IndexFunc(m.steps, func(s step) bool { return s.kind != markStep })]
	m.prefix = []byte(m.opening.literal)
	for _, s := range m.steps {
		// A shorter piece would rule out little.
		if !s.optional && len(s.literal) > max(len(m.needed), len(m.prefix), 2) {
			m.needed = []byte(s.literal)
		}
	}
	return m
}

// makeOptional flags the steps that going from one index to another leaves out.
func (m *stepMatcher) makeOptional(from, to int) {
	for i := from; i < to; i++ {
		m.steps[i].optional = true
	}
}

// setOf returns the set of a node that is one character, or nil.
func (m *stepMatcher) setOf(node *syntax.Regexp) *byteSet {
	if ranges, ok := rangesOf(node); ok {
		return m.alphabet.setWhere(ranges.has)
	}
	return nil
}

func (m *stepMatcher) emit(s step) int {
	m.steps = append(m.steps, s)
	return len(m.steps) - 1
}

func (m *stepMatcher) addRun(set *byteSet, least, most int, lazy bool) {
	s := step{kind: runStep, set: set, least: least, most: most, stop: manyStops}
	var stops []byte
	for b := range m.alphabet.members {
		if !set[b] {
			stops = append(stops, byte(b))
		}
	}
	switch {
	case most == 1:
	case len(stops) == 0:
		s.stop = noStop
	case len(stops) == 1:
		s.stop = int(stops[0])
	case string(stops) == "\n\r":
		s.stop, m.hasDot = lineStops, true
	}
	if lazy {
		s.kind = lazyRunStep
	}
	m.emit(s)
}

func (m *stepMatcher) add(node *syntax.Regexp) (ok bool) {
	if len(m.steps) > maxSteps {
		return false
	}
	switch node.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		if node.Flags&syntax.FoldCase == 0 {
			m.emit(step{kind: literalStep, literal: m.alphabet.spell(node.Rune)})
			break
		}
		for i := range node.Rune {
			m.addRun(m.setOf(&syntax.Regexp{Op: node.Op, Flags: node.Flags, Rune: node.Rune[i : i+1]}), 1, 1, false)
		}
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		m.addRun(m.setOf(node), 1, 1, false)
	case syntax.OpBeginText:
		m.emit(step{kind: startStep})
	case syntax.OpEndText:
		m.emit(step{kind: endStep})
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		m.emit(step{kind: boundaryStep, negated: node.Op == syntax.OpNoWordBoundary})
	case syntax.OpCapture:
		if node.Name != "" {
			return m.addAhead(node)
		}
		m.emit(step{kind: markStep, first: 2 * m.groups[node.Cap]})
		defer m.emit(step{kind: markStep, first: 2*m.groups[node.Cap] + 1})
		return m.add(node.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(node.Sub, func(sub *syntax.Regexp) bool { return !m.add(sub) })
	case syntax.OpAlternate:
		return m.addAlternatives(node.Sub)
	case syntax.OpStar:
		return m.addRepeat(node, 0, -1)
	case syntax.OpPlus:
		return m.addRepeat(node, 1, -1)
	case syntax.OpQuest:
		return m.addRepeat(node, 0, 1)
	case syntax.OpRepeat:
		return m.addRepeat(node, node.Min, node.Max)
	default:
		return false
	}
	return true
}

// addAhead gives a look ahead a match step of its own.
func (m *stepMatcher) addAhead(node *syntax.Regexp) (ok bool) {
	ahead := m.emit(step{kind: aheadStep, negated: node.Name == notAheadName})
	ok = m.add(node.Sub[0])
	after := m.emit(step{kind: matchStep}) + 1
	m.steps[ahead].first = after
	// No way back is kept into a look ahead, so the marks in one could not be undone.
	return ok && !slices.ContainsFunc(m.steps[ahead:], func(s step) bool { return s.kind == markStep })
}

func (m *stepMatcher) addAlternatives(nodes []*syntax.Regexp) (ok bool) {
	if len(nodes) == 1 {
		return m.add(nodes[0])
	}
	branch := m.emit(step{kind: branchStep, first: len(m.steps) + 1})
	ok = m.add(nodes[0])
	jump := m.emit(step{kind: jumpStep})
	ok = ok && m.addAlternatives(nodes[1:])
	m.steps[branch].second, m.steps[jump].first = jump+1, len(m.steps)
	return ok
}

// addRepeat takes a most of -1 for no limit.
func (m *stepMatcher) addRepeat(node *syntax.Regexp, least, most int) (ok bool) {
	body, lazy := node.Sub[0], node.Flags&syntax.NonGreedy != 0
	if set := m.setOf(body); set != nil {
		if most < 0 {
			most = math.MaxInt32
		}
		m.addRun(set, least, most, lazy)
		return true
	}
	// Engines differ on how a loop ends that takes no text.
	if most != 1 && canBeEmpty(body) {
		return false
	}
	var branches []int
	for i := 0; i < most || most < 0 && i <= least; i++ {
		if i >= least {
			branches = append(branches, m.emit(step{kind: branchStep}))
		}
		if !m.add(body) {
			return false
		}
	}
	if most < 0 {
		m.emit(step{kind: jumpStep, first: branches[0]})
	}
	for _, at := range branches {
		s := &m.steps[at]
		if s.first, s.second = at+1, len(m.steps); lazy {
			s.first, s.second = s.second, s.first
		}
	}
	return true
}

func canBeEmpty(node *syntax.Regexp) bool {
	switch node.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(node.Sub, canBeEmpty)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		return node.Name != "" || node.Op == syntax.OpRepeat && node.Min == 0 || !slices.ContainsFunc(node.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	default:
		return true
	}
}

// addStarts adds to set whatever the steps from an index on can start with.
func (m *stepMatcher) addStarts(index int, set *byteSet, seen map[int]bool) {
	for ; !seen[index]; index++ {
		seen[index] = true
		switch s := &m.steps[index]; s.kind {
		case literalStep:
			set[s.literal[0]] = true
			return
		case runStep, lazyRunStep:
			for b := range m.alphabet.members {
				set[b] = set[b] || s.set[b]
			}
			if s.least > 0 {
				return
			}
		case branchStep:
			m.addStarts(s.second, set, seen)
			index = s.first - 1
		case jumpStep, aheadStep:
			index = s.first - 1
		case endStep:
			return
		case matchStep:
			for b := range set {
				set[b] = true
			}
			return
		default:
		}
	}
}
