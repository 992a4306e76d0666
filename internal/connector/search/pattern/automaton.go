// Package pattern matches terms against wildcards, Lucene's regular expressions and misspellings.
//
// Each is an automaton whose states are made as a walk of a dictionary reaches them.
package pattern

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

// MaxLength is the most characters in a pattern.
const MaxLength = 1000

// maxStates bounds the time and memory of a pattern.
const maxStates = 100_000

func tooComplex() *diag.Error {
	return diag.New(diag.Unsupported, "a pattern in the query is too complex").WithHint("Use fewer wildcards, or smaller counts of repeats.")
}

// language is a deterministic automaton over characters. State 0 matches nothing, and state 1 is the start.
type language interface {
	step(state int32, c rune) int32
	// distance is the number of edits in a match, and -1 for a state that is none.
	distance(state int32) int
}

// numbering gives states their numbers.
type numbering[S comparable] struct {
	states  []S
	numbers map[S]int32
}

func (n *numbering[S]) number(state S) int32 {
	number, known := n.numbers[state]
	if !known {
		if n.numbers == nil {
			n.numbers = map[S]int32{}
		}
		number = int32(len(n.states))
		n.states, n.numbers[state] = append(n.states, state), number
	}
	return number
}

// The states that every Automaton has.
const (
	Dead = iota
	Start
)

// Automaton reads a term a byte at a time. The low half of a state is the language's, and the high half holds the bytes
// of an unfinished character. It is not safe for concurrent use, and panics with a *diag.Error if it grows too large.
type Automaton struct {
	language language
	// classes is the same for ASCII characters that the language cannot tell apart, and 0 for other bytes.
	classes [256]uint8
	// steps has a row for each state, of 1<<shift classes. It and wide hold the steps that are known, plus 1.
	steps     []int32
	shift     uint
	wide      map[[2]int32]int32
	distances []int8
}

// newAutomaton takes a key that is equal only for characters that always lead to the same state.
func newAutomaton(of language, key func(c rune) rune) *Automaton {
	a := &Automaton{language: of, wide: map[[2]int32]int32{}}
	var keys []rune
	for c := range rune(utf8.RuneSelf) {
		k := key(c)
		class := slices.Index(keys, k)
		if class < 0 {
			class, keys = len(keys), append(keys, k)
		}
		a.classes[c] = uint8(class + 1)
	}
	a.shift = uint(bits.Len(uint(len(keys))))
	a.addState()
	a.addState()
	return a
}

func (a *Automaton) addState() {
	a.steps = append(a.steps, make([]int32, 1<<a.shift)...)
	a.distances = append(a.distances, int8(a.language.distance(int32(len(a.distances)))))
}

// IsMatch reports whether a term may end in a state.
func (a *Automaton) IsMatch(state int) bool { return a.distance(state) >= 0 }

func (a *Automaton) distance(state int) int {
	if uint(state) >= uint(len(a.distances)) {
		return -1
	}
	return int(a.distances[state])
}

// Known is Accept for a step that was taken before, and may be -1 for any. It is small enough to be inlined.
func (a *Automaton) Known(state int, b byte) int {
	if at := uint(state)<<(a.shift&63) | uint(a.classes[b]); at < uint(len(a.steps)) {
		return int(a.steps[at]) - 1
	}
	return -1
}

// Accept gives the state after one more byte.
func (a *Automaton) Accept(state int, b byte) int {
	if state>>32 != 0 || b >= utf8.RuneSelf {
		return a.acceptWide(state, b)
	}
	next := a.Known(state, b)
	if next < 0 {
		next = int(a.step(int32(state), rune(b)))
		a.steps[state<<a.shift|int(a.classes[b])] = int32(next + 1)
	}
	return next
}

func (a *Automaton) acceptWide(state int, b byte) int {
	var bytes [utf8.UTFMax]byte
	binary.LittleEndian.PutUint32(bytes[:], uint32(state>>32))
	size := 0
	for bytes[size] != 0 {
		size++
	}
	if bytes[size] = b; !utf8.FullRune(bytes[:size+1]) {
		return state | int(b)<<(32+8*size)
	}
	c, _ := utf8.DecodeRune(bytes[:])
	key := [2]int32{int32(state), c}
	if a.wide[key] == 0 {
		a.wide[key] = a.step(int32(state), c) + 1
	}
	return int(a.wide[key] - 1)
}

func (a *Automaton) step(state int32, c rune) int32 {
	next := a.language.step(state, c)
	if int(next) == len(a.distances) {
		if next == maxStates {
			panic(tooComplex())
		}
		a.addState()
	}
	return next
}

// Distance is -1 if a term does not match. Otherwise it counts the edits, which only Fuzzy allows.
func (a *Automaton) Distance(term []byte) int {
	state := Start
	for i := 0; i < len(term) && state != Dead; i++ {
		state = a.Accept(state, term[i])
	}
	return a.distance(state)
}
