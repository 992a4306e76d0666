package javalike

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// runeSet is a character class as ordered, separate, inclusive ranges. Classes
// are worked out here because Java's \w, \s, case folding and class operators
// all differ from the engine's.
type runeSet [][2]rune

// ranges reads pairs of first and last characters.
func ranges(pairs string) runeSet {
	var set runeSet
	for pair := range slices.Chunk([]rune(pairs), 2) {
		set = append(set, [2]rune(pair))
	}
	return set.union(nil)
}

func fromTables(tables ...*unicode.RangeTable) runeSet {
	var set runeSet
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, [2]rune{low, high})
			return
		}
		for c := low; c <= high; c += stride {
			set = append(set, [2]rune{c, c})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.union(nil)
}

func (s runeSet) union(other runeSet) runeSet {
	all := slices.Concat(s, other)
	slices.SortFunc(all, func(a, b [2]rune) int { return cmp.Compare(a[0], b[0]) })
	var merged runeSet
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && r[0] <= merged[last][1]+1 {
			merged[last][1] = max(merged[last][1], r[1])
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s runeSet) has(c rune) bool {
	at, _ := slices.BinarySearchFunc(s, c, func(r [2]rune, c rune) int { return cmp.Compare(r[1], c) })
	return at < len(s) && s[at][0] <= c
}

func (s runeSet) complement() runeSet {
	var gaps runeSet
	next := rune(0)
	for _, r := range s {
		if r[0] > next {
			gaps = append(gaps, [2]rune{next, r[0] - 1})
		}
		next = r[1] + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, [2]rune{next, unicode.MaxRune})
	}
	return gaps
}

func (s runeSet) intersection(other runeSet) runeSet {
	return s.complement().union(other.complement()).complement()
}

// lastCased is above every character that has another case.
const lastCased = 0x1e943

// folded adds the other case of each ASCII letter, or with all, of every letter.
func (s runeSet) folded(all bool) runeSet {
	var others runeSet
	for _, r := range s {
		for c := r[0]; c <= min(r[1], lastCased) && (all || c <= 'z'); c++ {
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				if all || other <= 'z' {
					others = append(others, [2]rune{other, other})
				}
			}
		}
	}
	return s.union(others)
}

// ascii lists the members if all are ASCII.
func (s runeSet) ascii() string {
	var members []byte
	for _, r := range s {
		if r[1] > unicode.MaxASCII {
			return ""
		}
		for c := r[0]; c <= r[1]; c++ {
			members = append(members, byte(c))
		}
	}
	return string(members)
}

// String writes the class for the engine.
func (s runeSet) String() string {
	switch {
	case len(s) == 0:
		return "(?!)"
	case len(s) == 1 && s[0][0] == s[0][1]:
		return fmt.Sprintf(`\x{%x}`, s[0][0])
	}
	var class strings.Builder
	for _, r := range s {
		fmt.Fprintf(&class, `\x{%x}-\x{%x}`, r[0], r[1])
	}
	return "[" + class.String() + "]"
}

// shorthandClass is \d, \w, \s, \h or \v, or its upper-case complement.
func shorthandClass(letter rune) (runeSet, bool) {
	var set runeSet
	switch letter {
	case 'd', 'D':
		set = ranges("09")
	case 'w', 'W':
		set = ranges("azAZ09__")
	case 's', 'S':
		set = ranges("\t\r  ")
	case 'h', 'H':
		set = ranges("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")
	case 'v', 'V':
		set = ranges("\n\r\u0085\u0085\u2028\u2029")
	default:
		return nil, false
	}
	if unicode.IsUpper(letter) {
		set = set.complement()
	}
	return set, true
}

// propertyClass is \p{name}, for POSIX classes, general categories and scripts.
func propertyClass(name string) (runeSet, bool) {
	posix := map[string]string{
		"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09",
		"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "  \t\t", "Cntrl": "\x00\x1f\x7f\x7f",
		"XDigit": "09afAF", "Space": "\t\r  ",
	}
	if pairs, ok := posix[name]; ok {
		return ranges(pairs), true
	}
	bare, prefixed := strings.CutPrefix(name, "Is")
	switch {
	case unicode.Categories[bare] != nil:
		return fromTables(unicode.Categories[bare]), true
	case prefixed && unicode.Scripts[bare] != nil:
		return fromTables(unicode.Scripts[bare]), true
	case name == "IsLetter" || name == "javaLetter":
		return fromTables(unicode.L), true
	case name == "IsAlphabetic":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic), true
	case name == "IsPunctuation":
		return fromTables(unicode.P), true
	}
	return nil, false
}
