package index

import (
	"encoding/binary"

	"github.com/sengi-project/sengi/internal/connector/search/pattern"
)

// EachMatch visits the terms that an automaton accepts, in order, until visit returns false. The text is valid during the visit.
func (f *SegmentField) EachMatch(automaton *pattern.Automaton, visit func(text []byte, term Term) bool) {
	w := dictionaryWalk{field: f, nodes: f.data[f.Dictionary:f.Norms], automaton: automaton, visit: visit}
	w.from(f.terms().Start(), pattern.Start, 0, 0)
}

// dictionaryWalk reads vellum's first format in place. Its own iterator makes several calls through
// interfaces for each edge, and is most of the time of a query with a pattern.
//
// A node is read downwards from its address, which is that of its last byte:
//
//	11cccccc [letter]                                     one edge, to the node just below
//	10cccccc [letter] sizes distance output               one edge
//	0fnnnnnn [count] sizes letters distances outputs [final output]
//
// The bits c index commonLetters, f says that a term ends here, and n counts the edges. Where c or n is 0, the next byte says.
// The halves of sizes are the widths of a distance and of an output. The outputs along a term add up to the offset of its postings.
type dictionaryWalk struct {
	field     *SegmentField
	nodes     []byte
	automaton *pattern.Automaton
	visit     func([]byte, Term) bool
	text      []byte
}

const (
	oneEdge, toNodeBelow, endsTerm, smallNumber = 0x80, 0x40, 0x40, 0x3f
	// leaf is the address of the node that ends a term and has nothing else.
	leaf          = 0
	commonLetters = "te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG"
)

// number may load a whole word, since a footer follows the nodes.
func (w *dictionaryWalk) number(at, width int) uint64 {
	return binary.LittleEndian.Uint64(w.nodes[at:at+8]) & (1<<(8*uint(width)) - 1)
}

// target is where an edge of the node that starts at bottom leads. That is always lower, even in a damaged file.
func target(bottom int, distance uint64) int {
	if distance == 0 {
		return leaf
	}
	return bottom - int(min(distance, uint64(bottom)+1))
}

func (w *dictionaryWalk) setLetter(depth int, letter byte) {
	if depth == len(w.text) {
		w.text = append(w.text, 0)
	}
	w.text[depth] = letter
}

func (w *dictionaryWalk) found(depth int, offset uint64) bool {
	term, _ := w.field.termAt(offset)
	return w.visit(w.text[:depth], term)
}

// from visits the matches under a node, which the first depth bytes of the text lead to. It reports whether to go on.
func (w *dictionaryWalk) from(at, state, depth int, offset uint64) bool {
	nodes, a := w.nodes, w.automaton
	for ; at != leaf && nodes[at]&oneEdge != 0; depth++ {
		head, letter := nodes[at], byte(0)
		if common := head & smallNumber; common != 0 {
			letter = commonLetters[common-1]
		} else {
			at--
			letter = nodes[at]
		}
		next := a.Known(state, letter)
		if next < 0 {
			next = a.Accept(state, letter)
		}
		if state = next; state == pattern.Dead {
			return true
		}
		if w.setLetter(depth, letter); head&toNodeBelow != 0 {
			at--
			continue
		}
		distanceSize, outputSize := int(nodes[at-1]>>4), int(nodes[at-1]&15)
		bottom := at - 1 - distanceSize - outputSize
		at, offset = target(bottom, w.number(bottom+outputSize, distanceSize)), offset+w.number(bottom, outputSize)
	}
	if at == leaf {
		return !a.IsMatch(state) || w.found(depth, offset)
	}
	head := nodes[at]
	count := int(head & smallNumber)
	if count == 0 {
		// A count of 1 would have fitted in the first byte, and so stands for 256.
		at--
		if count = int(nodes[at]); count == 1 {
			count = 256
		}
	}
	distanceSize, outputSize := int(nodes[at-1]>>4), int(nodes[at-1]&15)
	letters := nodes[at-1-count : at-1]
	distances := at - 1 - count*(1+distanceSize)
	outputs := distances - count*outputSize
	bottom := outputs
	if head&endsTerm != 0 {
		if bottom -= outputSize; a.IsMatch(state) && !w.found(depth, offset+w.number(bottom, outputSize)) {
			return false
		}
	}
	for i := len(letters) - 1; i >= 0; i-- {
		next := a.Known(state, letters[i])
		if next < 0 {
			next = a.Accept(state, letters[i])
		}
		if next == pattern.Dead {
			continue
		}
		if to := target(bottom, w.number(distances+i*distanceSize, distanceSize)); to != leaf || a.IsMatch(next) {
			if w.setLetter(depth, letters[i]); !w.from(to, next, depth+1, offset+w.number(outputs+i*outputSize, outputSize)) {
				return false
			}
		}
	}
	return true
}
