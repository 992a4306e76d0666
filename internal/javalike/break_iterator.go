package javalike

import (
	"strings"
	"sync"
	"unicode"

	"github.com/sengi-project/sengi/internal/vector"
)

// Breaker cuts text into sentences and words, as the instances of java.text.BreakIterator do for every
// language but Thai. The zero value is ready. It keeps scratch space, so each goroutine needs its own.
type Breaker struct {
	// classes has an element for each character that the rules see, and offsets where that starts. One more of each marks the end.
	classes []breakClass
	offsets []int
	ends    []int
}

// breakClass is the set of the rules' classes that a character is in.
type breakClass uint32

const (
	letterClass breakClass = 1 << iota
	lowerClass
	digitClass
	spaceClass
	opening
	closing
	terminator
	period
	danda
	paragraphEnd
	mark
	formatting
	wordLetter
	insideWord
	insideNumber
	beforeNumber
	afterNumber
	kanji
	katakana
	hiragana
	control
	endOfText
)

func classOf(c rune) (class breakClass) {
	set := func(flag breakClass, member bool) {
		if member {
			class |= flag
		}
	}
	among := func(members string) bool { return strings.ContainsRune(members, c) }
	within := func(first, last rune) bool { return c >= first && c <= last }
	set(letterClass, unicode.IsLetter(c))
	set(lowerClass, unicode.IsLower(c))
	set(digitClass, unicode.IsNumber(c))
	set(spaceClass, among("\t\r\f\n\u2028") || unicode.Is(unicode.Zs, c))
	set(opening, among(`"'`) || unicode.In(c, unicode.Ps, unicode.Pi))
	set(closing, among(`"'`) || unicode.In(c, unicode.Pe, unicode.Pf))
	set(terminator, among("!?。！？"))
	set(period, among(".．"))
	set(danda, among("।॥"))
	set(paragraphEnd, c == '\u2029')
	set(mark, unicode.In(c, unicode.Mn, unicode.Me))
	set(formatting, unicode.Is(unicode.Cf, c))
	set(kanji, c == 0x3005 || within(0x4e00, 0x9fa5) || within(0xf900, 0xfa2d))
	set(katakana, within(0x30a1, 0x30fe) || within(0x3099, 0x309c))
	set(hiragana, within(0x3041, 0x3094) || within(0x3099, 0x309e) || within(0x30fb, 0x30fc))
	set(wordLetter, class&(kanji|katakana|hiragana) == 0 && unicode.In(c, unicode.L, unicode.Mc))
	set(insideWord, among("\u00ad\u2027\"'.") || unicode.In(c, unicode.Pd, unicode.Pc))
	set(insideNumber, among("\"',\u066b."))
	set(beforeNumber, among("#.") || c != '¢' && unicode.Is(unicode.Sc, c))
	set(afterNumber, among("%&¢\u066a‰‱"))
	set(control, unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp))
	return class
}

var latinClasses = sync.OnceValue(func() (classes *[0x100]breakClass) {
	classes = new([0x100]breakClass)
	for c := range classes {
		classes[c] = classOf(rune(c))
	}
	return classes
})

// classify leaves out the characters that rules ignore, which so stay with what precedes them.
func (b *Breaker) classify(text []byte, ignored breakClass) {
	latin := latinClasses()
	b.classes, b.offsets = b.classes[:0], b.offsets[:0]
	for at, c := range vector.AsString(text) {
		class := latin[byte(c)]
		if c > 0xff {
			class = classOf(c)
		}
		if class&ignored == 0 || at == 0 {
			b.classes, b.offsets = append(b.classes, class), append(b.offsets, at)
		}
	}
	b.classes, b.offsets = append(b.classes, endOfText), append(b.offsets, len(text))
}

func (b *Breaker) is(at int, class breakClass) bool { return b.classes[at]&class != 0 }

func (b *Breaker) skip(at int, class breakClass) int {
	for b.is(at, class) {
		at++
	}
	return at
}

func (b *Breaker) skipOne(at int, class breakClass) int {
	if b.is(at, class) {
		at++
	}
	return at
}

// Walk calls sentence at the start of each, and then word for each of its words and for what lies between them.
func (b *Breaker) Walk(text []byte, sentence func(), word func([]byte)) {
	b.classify(text, mark|formatting)
	b.ends = b.ends[:0]
	for at := 0; !b.is(at, endOfText); {
		at = b.sentenceEnd(at)
		b.ends = append(b.ends, b.offsets[at])
	}
	start := 0
	for _, end := range b.ends {
		sentence()
		b.classify(text[start:end], formatting)
		for at := 0; !b.is(at, endOfText); {
			next := b.wordEnd(at)
			word(text[start+b.offsets[at] : start+b.offsets[next]])
			at = next
		}
		start = end
	}
}

func (b *Breaker) sentenceEnd(start int) int {
	const inner = letterClass | spaceClass | closing | digitClass | terminator | period | paragraphEnd | endOfText
	// settled is the last place at which the text could have ended the sentence.
	for at, settled := start, start+1; ; {
		switch at++; {
		case b.is(at-1, endOfText):
			return at - 1
		case b.is(at-1, paragraphEnd):
			return at
		case b.is(at-1, danda):
			return b.skip(at, spaceClass)
		case b.is(at-1, terminator):
			return b.skipOne(b.skip(b.skip(at, terminator|period|closing), spaceClass), paragraphEnd)
		case !b.is(at-1, period):
			settled = at
		default:
			closed := b.skip(at, period|closing)
			next := b.skip(closed, spaceClass)
			for at = next; !b.is(at, inner) || b.is(at, opening); {
				at++
			}
			// A second space counts as what is not a lower-case letter.
			if b.is(at, letterClass) && (at > next || b.is(at-1, opening) || next > closed && !b.is(at, lowerClass) || next > closed+1) {
				return next
			}
			if b.is(at, endOfText) && at > next {
				return settled
			}
		}
	}
}

// joined skips runs of a class that single joiners hold together.
func (b *Breaker) joined(at int, class, joiner breakClass) int {
	for b.is(at, class) {
		if at = b.skip(at, class|mark); b.is(at, joiner) && b.is(at+1, class) {
			at++
		}
	}
	return at
}

func (b *Breaker) wordEnd(start int) int {
	at := start
	if b.is(at, beforeNumber) && b.is(at+1, digitClass) {
		at++
	}
	for b.is(at, wordLetter|digitClass) {
		if b.is(at, wordLetter) {
			if at = b.joined(at, wordLetter, insideWord); b.is(at, danda) && !b.is(at+1, digitClass) {
				return at + 1
			}
			at = b.skipOne(at, danda)
		} else if at = b.joined(at, digitClass, insideNumber); b.is(at, afterNumber) {
			return at + 1
		}
	}
	marked := start + 1
	if !b.is(start, control|mark) {
		marked = b.skip(marked, mark)
	}
	return max(at, marked, b.skip(start, kanji), b.skip(start, katakana), b.skip(start, hiragana))
}
