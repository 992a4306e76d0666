package javalike

import (
	"regexp/syntax"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// alphabet gives each character a byte. ASCII keeps its own, and others share one if a pattern cannot tell them apart.
type alphabet struct {
	// members has a character for each byte that is in use.
	members []rune
	// The characters from firsts[i] up to the next have the byte spellings[i].
	firsts    []rune
	spellings []byte
	// hasBoundary says that the pattern has a \b or a \B.
	hasBoundary bool
}

// asciiAlphabet spells all other characters with a byte that no text has.
var asciiAlphabet = sync.OnceValue(func() *alphabet {
	a := &alphabet{firsts: []rune{utf8.RuneSelf}, spellings: []byte{utf8.RuneSelf}}
	for c := range rune(utf8.RuneSelf) {
		a.members = append(a.members, c)
	}
	return a
})

// rangesOf returns the characters of a node that is one character.
func rangesOf(node *syntax.Regexp) (set runeSet, ok bool) {
	switch {
	case node.Op == syntax.OpLiteral && len(node.Rune) == 1:
		if set = (runeSet{{node.Rune[0], node.Rune[0]}}); node.Flags&syntax.FoldCase != 0 {
			set = set.folded(true)
		}
	case node.Op == syntax.OpCharClass:
		for pair := range slices.Chunk(node.Rune, 2) {
			set = append(set, [2]rune(pair))
		}
	case node.Op == syntax.OpAnyChar:
		set = set.complement()
	case node.Op == syntax.OpAnyCharNotNL:
		set = ranges("\n\n").complement()
	default:
		return nil, false
	}
	return set, true
}

// wideAlphabet returns nil if a pattern tells more characters apart than there are bytes.
func wideAlphabet(tree *syntax.Regexp) *alphabet {
	a := &alphabet{members: slices.Clone(asciiAlphabet().members), firsts: []rune{utf8.RuneSelf}}
	sets := a.appendWideSets(nil, tree)
	if a.hasBoundary {
		sets = append(sets, fromTables(unicode.L, unicode.Nd))
	}
	for _, r := range slices.Concat(sets...) {
		a.firsts = append(a.firsts, max(r[0], utf8.RuneSelf), max(r[1]+1, utf8.RuneSelf))
	}
	slices.Sort(a.firsts)
	a.firsts = slices.DeleteFunc(slices.Compact(a.firsts), func(c rune) bool { return c > unicode.MaxRune })
	known, signature := map[string]byte{}, make([]byte, len(sets))
	for _, first := range a.firsts {
		for i, set := range sets {
			if signature[i] = 0; set.has(first) {
				signature[i] = 1
			}
		}
		if _, ok := known[string(signature)]; !ok {
			if len(a.members) == len(byteSet{}) {
				return nil
			}
			known[string(signature)], a.members = byte(len(a.members)), append(a.members, first)
		}
		a.spellings = append(a.spellings, known[string(signature)])
	}
	return a
}

// appendWideSets adds the classes and characters of a tree that are not all ASCII.
func (a *alphabet) appendWideSets(sets []runeSet, node *syntax.Regexp) []runeSet {
	a.hasBoundary = a.hasBoundary || node.Op == syntax.OpWordBoundary || node.Op == syntax.OpNoWordBoundary
	if set, ok := rangesOf(node); ok {
		if len(set) > 0 && set[len(set)-1][1] >= utf8.RuneSelf {
			sets = append(sets, set)
		}
		return sets
	}
	for i := range node.Rune {
		sets = a.appendWideSets(sets, &syntax.Regexp{Op: node.Op, Flags: node.Flags, Rune: node.Rune[i : i+1]})
	}
	for _, sub := range node.Sub {
		sets = a.appendWideSets(sets, sub)
	}
	return sets
}

func isWordCharacter(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

func (a *alphabet) setWhere(isMember func(rune) bool) *byteSet {
	set := new(byteSet)
	for b, c := range a.members {
		set[b] = isMember(c)
	}
	return set
}

func (a *alphabet) byteOf(c rune) byte {
	if c < utf8.RuneSelf {
		return byte(c)
	}
	at, _ := slices.BinarySearch(a.firsts, c+1)
	return a.spellings[at-1]
}

func (a *alphabet) spell(word []rune) string {
	spelled := make([]byte, len(word))
	for i, c := range word {
		spelled[i] = a.byteOf(c)
	}
	return string(spelled)
}

// narrowText is a text in the bytes of an alphabet.
type narrowText struct {
	text []byte
	// For each character outside ASCII, its place in text, and how much longer the original is up to its end.
	places, extras []int
}

// set fails if the pattern has a \b and the text a combining mark, which is part of a word only after a letter.
func (n *narrowText) set(text []byte, a *alphabet) (ok bool) {
	n.text, n.places, n.extras = n.text[:0], n.places[:0], n.extras[:0]
	for at := 0; at < len(text); {
		start := at
		for at < len(text) && text[at] < utf8.RuneSelf {
			at++
		}
		if n.text = append(n.text, text[start:at]...); at == len(text) {
			break
		}
		c, size := utf8.DecodeRune(text[at:])
		if at += size; a.hasBoundary && unicode.Is(unicode.Mn, c) {
			return false
		}
		n.places, n.text = append(n.places, len(n.text)), append(n.text, a.byteOf(c))
		n.extras = append(n.extras, at-len(n.text))
	}
	return true
}

// widen turns places in the narrow text into those of the original. It leaves -1 as it is.
func (n *narrowText) widen(places []int) {
	for i, place := range places {
		if before, _ := slices.BinarySearch(n.places, place); before > 0 {
			places[i] += n.extras[before-1]
		}
	}
}
