package pattern

import "slices"

// MaxEdits is the most that Fuzzy allows.
const MaxEdits = 2

// band is how many prefixes of the word can be within MaxEdits of one text.
const band = 2*MaxEdits + 1

// edits is one row of the table of edit distances, with all that is too far off made equal.
type edits struct {
	// read counts the term's characters so far. Cell j is about the first read+j-MaxEdits characters of the word.
	read  int32
	cells [band]uint8
	// swaps holds what the next row's cells would be, if the next character ended a swap.
	swaps [band]uint8
}

type fuzzy struct {
	numbering[edits]
	word   []rune
	tooFar uint8
}

// Fuzzy matches the terms within some edits of a word. An edit adds, drops or changes a character, or swaps two neighbours.
func Fuzzy(word string, most int) *Automaton {
	f := &fuzzy{word: []rune(word), tooFar: uint8(most + 1)}
	start := f.nowhere()
	f.number(start)
	for size := 0; size <= min(most, len(f.word)); size++ {
		start.cells[MaxEdits+size] = uint8(size)
	}
	f.number(start)
	return newAutomaton(f, func(c rune) rune { return rune(slices.Index(f.word, c)) })
}

func (f *fuzzy) nowhere() (e edits) {
	for j := range band {
		e.cells[j], e.swaps[j] = f.tooFar, f.tooFar
	}
	return e
}

func (f *fuzzy) step(state int32, c rune) int32 {
	old, next, least := f.states[state], f.nowhere(), f.tooFar
	next.read = old.read + 1
	isAt := func(i int) bool { return i >= 0 && i < len(f.word) && f.word[i] == c }
	for j := range band {
		size := int(next.read) + j - MaxEdits
		if size < 0 || size > len(f.word) {
			continue
		}
		best := min(old.cells[j]+1, f.tooFar)
		if isAt(size) {
			next.swaps[j] = best
		}
		if isAt(size - 1) {
			best = old.cells[j]
		}
		if isAt(size - 2) {
			best = min(best, old.swaps[j])
		}
		if j+1 < band {
			best = min(best, old.cells[j+1]+1)
		}
		if j > 0 {
			best = min(best, next.cells[j-1]+1)
		}
		next.cells[j], least = best, min(least, best)
	}
	if least == f.tooFar {
		return 0
	}
	return f.number(next)
}

func (f *fuzzy) distance(state int32) int {
	e := &f.states[state]
	if j := len(f.word) - int(e.read) + MaxEdits; j >= 0 && j < band && e.cells[j] < f.tooFar {
		return int(e.cells[j])
	}
	return -1
}
