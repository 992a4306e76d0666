package javalike

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/simd"
)

// Regex is a java.util.regex pattern with its matcher, over UTF-8 text. It
// keeps scratch space, so each goroutine compiles its own. Offsets count bytes.
type Regex struct {
	pattern    string
	translated translation
	// anywhere finds a match, and whole is anchored at both ends.
	anywhere, whole *regexp2.Regexp
	wildcards       wildcards
	// patience is how long they may search for one match in a short text.
	patience time.Duration
	// ascii and wide run the common patterns, over ASCII and over any other text. Each may give nil.
	ascii     *stepMatcher
	wide      func() *stepMatcher
	hasDollar bool
	// separators is set for a pattern that is just an ASCIISet or an ASCIIRun, as most that split or replace are.
	separators *byteSet

	narrowed narrowText
	runes    []rune
	// offsets maps an index in runes to one in the text. It is empty for ASCII.
	offsets []int
	// groups holds the start and end of each group in the last match, or -1.
	groups []int
}

// Backtracking can take exponential time, and nothing else stops it. A search gets searchTime, and timePerByte for each byte of the text.
const (
	searchTime  = 10 * time.Second
	timePerByte = time.Microsecond
)

// CompileRegex reads a pattern as Java 8's Pattern.compile does. A construct
// whose meaning cannot be kept gives a diag.Unsupported error that names it.
func CompileRegex(pattern string) (*Regex, error) {
	translated, err := translateRegex(pattern)
	if err != nil {
		return nil, err
	}
	r := &Regex{pattern: pattern, translated: translated, wildcards: parseWildcards(pattern), patience: searchTime, groups: make([]int, 2*(translated.groups+1))}
	tree, hasDollar := parseSteps(translated.source)
	r.ascii, r.hasDollar = compileSteps(tree, asciiAlphabet()), hasDollar
	r.wide = sync.OnceValue(func() *stepMatcher { return compileSteps(tree, wideAlphabet(tree)) })
	if translated.asciiSet != "" && translated.groups == 0 {
		r.separators = new(byteSet)
		for _, member := range []byte(translated.asciiSet) {
			r.separators[member] = true
		}
	}
	if r.anywhere, err = regexp2.Compile(translated.source); err == nil {
		r.whole, err = regexp2.Compile(`\A(?:` + translated.source + `)\z`)
	}
	if err != nil {
		return nil, diag.Errorf("invalid regular expression %q: %w", pattern, err)
	}
	return r, nil
}

// Groups is the number of capturing groups.
func (r *Regex) Groups() int { return r.translated.groups }

// ASCIISet reports whether the pattern matches exactly one byte from a set of
// ASCII bytes, such as `,`, `\|` or `[ ;]`, and returns the set in order.
func (r *Regex) ASCIISet() (members string, ok bool) {
	return r.translated.asciiSet, r.translated.asciiSet != "" && !r.translated.repeated
}

// ASCIIRun is ASCIISet for a pattern that matches a whole run of the bytes, such as `\s+`.
func (r *Regex) ASCIIRun() (members string, ok bool) {
	return r.translated.asciiSet, r.translated.asciiSet != "" && r.translated.repeated
}

// Matches reports whether all of text matches, and sets the groups.
func (r *Regex) Matches(text []byte) (bool, error) {
	if matches, decided := r.wildcards.match(text); decided {
		r.groups[0], r.groups[1] = 0, len(text)
		return matches, nil
	}
	return r.first(r.whole, text)
}

// Find reports whether any part of text matches, and sets the groups.
func (r *Regex) Find(text []byte) (bool, error) { return r.first(r.anywhere, text) }

// FindAll sets the groups for each match in turn and calls visit, until that returns false.
func (r *Regex) FindAll(text []byte, visit func() bool) error {
	if r.separators == nil {
		return r.each(r.anywhere, text, visit)
	}
	for at, separators := 0, r.separators; at < len(text); at++ {
		if !separators[text[at]] {
			continue
		}
		for r.groups[0] = at; r.translated.repeated && at+1 < len(text) && r.separators[text[at+1]]; {
			at++
		}
		if r.groups[1] = at + 1; !visit() {
			break
		}
	}
	return nil
}

// Group places group n of the last match. Group 0 is the whole match, and ok
// is false for a group that took no part.
func (r *Regex) Group(n int) (start, end int, ok bool) {
	return r.groups[2*n], r.groups[2*n+1], r.groups[2*n] >= 0
}

func (r *Regex) first(engine *regexp2.Regexp, text []byte) (found bool, err error) {
	err = r.each(engine, text, func() bool { found = true; return false })
	return found, err
}

// eachByStep is each for a stepMatcher. If that gives up, it has visited some of the matches.
func (r *Regex) eachByStep(text []byte, whole bool, visit func() bool) (visited int, finished bool) {
	m := r.ascii
	if m == nil || r.hasDollar && endsLine(text) {
		return 0, false
	}
	if !simd.IsASCII(text) {
		if m = r.wide(); m == nil || !r.narrowed.set(text, m.alphabet) {
			return 0, false
		}
		text = r.narrowed.text
	}
	if !m.begin(text) {
		return 0, true
	}
	for start := 0; ; visited++ {
		if found, decided := m.search(text, start, r.groups, whole); !found {
			return visited, decided
		}
		// The search after an empty match starts a character later.
		if start = max(r.groups[1], r.groups[0]+1); m != r.ascii {
			r.narrowed.widen(r.groups)
		}
		if !visit() || start > len(text) {
			return visited, true
		}
	}
}

func endsLine(text []byte) bool {
	last, _ := utf8.DecodeLastRune(text)
	return last == '\n' || last == '\r' || last == '\u0085' || last == '\u2028' || last == '\u2029'
}

func (r *Regex) each(engine *regexp2.Regexp, text []byte, visit func() bool) error {
	visited, finished := r.eachByStep(text, engine == r.whole, visit)
	if finished {
		return nil
	}
	r.decode(text)
	engine.MatchTimeout = r.patience + time.Duration(len(text))*timePerByte
	visited, err := r.eachAfter(visited, engine, visit)
	// The clock also runs while a process is suspended, so one late search proves nothing.
	if errors.Is(err, regexp2.ErrMatchTimeout) {
		_, err = r.eachAfter(visited, engine, visit)
	}
	switch {
	case errors.Is(err, regexp2.ErrMatchTimeout):
		return diag.New(diag.Unsupported, "the regular expression %q took more than %v on a value of %d bytes", r.pattern, engine.MatchTimeout.Truncate(time.Second), len(text)).
			WithHint("A repeat inside a repeat, as in (a+)+, can take exponential time. Remove one, or make it possessive: (a++)+.")
	case err != nil:
		return diag.New(diag.BadData, "the regular expression %q gave up on a value of %d bytes: %w", r.pattern, len(text), err)
	}
	return nil
}

// eachAfter visits the matches in r.runes but for the first few, and returns how many have now been visited.
func (r *Regex) eachAfter(skipped int, engine *regexp2.Regexp, visit func() bool) (visited int, err error) {
	err = engine.FindRunesMatches(r.runes, 0, func(match regexp2.MatchView) bool {
		if visited++; visited <= skipped {
			return true
		}
		for n := range r.translated.groups + 1 {
			start, length, ok := match.GroupRange(n)
			end := start + length
			switch {
			case !ok:
				start, end = -1, -1
			case len(r.offsets) > 0:
				start, end = r.offsets[start], r.offsets[end]
			}
			r.groups[2*n], r.groups[2*n+1] = start, end
		}
		return visit()
	})
	return max(visited, skipped), err
}

// Filter keeps the names that match as a whole.
func (r *Regex) Filter(names []string) (kept []string, err error) {
	for _, name := range names {
		if matches, err := r.Matches([]byte(name)); err != nil {
			return nil, err
		} else if matches {
			kept = append(kept, name)
		}
	}
	return kept, nil
}

func (r *Regex) decode(text []byte) {
	r.runes, r.offsets = slices.Grow(r.runes[:0], len(text))[:len(text)], r.offsets[:0]
	var bits byte
	for i, c := range text {
		r.runes[i] = rune(c)
		bits |= c
	}
	if bits < utf8.RuneSelf {
		return
	}
	r.runes = r.runes[:0]
	for offset := 0; offset < len(text); {
		c, size := utf8.DecodeRune(text[offset:])
		r.runes, r.offsets = append(r.runes, c), append(r.offsets, offset)
		offset += size
	}
	r.offsets = append(r.offsets, len(text))
}

// Piece is text[Start:End].
type Piece struct{ Start, End int }

// Split appends the pieces of text to dst as Pattern.split does. A positive
// limit caps the number of pieces, and 0 drops empty pieces from the end.
func (r *Regex) Split(dst []Piece, text []byte, limit int) ([]Piece, error) {
	first, next := len(dst), 0
	err := r.FindAll(text, func() bool {
		if limit > 0 && len(dst)-first == limit-1 {
			return false
		}
		// An empty match at the very start gives no piece.
		if start, end, _ := r.Group(0); end > 0 {
			dst, next = append(dst, Piece{next, start}), end
		}
		return true
	})
	dst = append(dst, Piece{next, len(text)})
	for limit == 0 && next > 0 && len(dst) > first && dst[len(dst)-1].Start == dst[len(dst)-1].End {
		dst = dst[:len(dst)-1]
	}
	return dst, err
}

// MaxReplacedGrowth bounds what replacing adds to one text, which can be the product of two lengths.
const MaxReplacedGrowth = 256 << 20

// TooMuchReplaced is the error past MaxReplacedGrowth.
func TooMuchReplaced() error {
	return diag.New(diag.Unsupported, "replacing would add more than %d MiB to one text", MaxReplacedGrowth>>20)
}

// ReplaceAll appends text to dst with each match replaced, as Matcher.replaceAll
// does: $1 and ${name} are groups, and a backslash quotes the next character.
func (r *Regex) ReplaceAll(dst, text, replacement []byte) ([]byte, error) {
	next, most := 0, len(dst)+len(text)+MaxReplacedGrowth
	var invalid error
	err := r.FindAll(text, func() bool {
		start, end, _ := r.Group(0)
		dst, invalid = r.expand(append(dst, text[next:start]...), text, replacement)
		if next = end; len(dst) > most {
			invalid = TooMuchReplaced()
		}
		return invalid == nil
	})
	if err == nil {
		err = invalid
	}
	return append(dst, text[next:]...), err
}

func (r *Regex) expand(dst, text, replacement []byte) ([]byte, error) {
	for rest := replacement; len(rest) > 0; {
		switch {
		case rest[0] == '\\' && len(rest) > 1:
			dst, rest = append(dst, rest[1]), rest[2:]
		case rest[0] == '\\' || rest[0] == '$':
			group, size := r.groupReference(rest)
			if size == 0 {
				return dst, diag.Errorf("the replacement %q has a $ that names no group of %q, or ends in a backslash", replacement, r.pattern).
					WithHint("Put a backslash before a $ or a backslash that stands for itself.")
			}
			if start, end, ok := r.Group(group); ok {
				dst = append(dst, text[start:end]...)
			}
			rest = rest[size:]
		default:
			dst, rest = append(dst, rest[0]), rest[1:]
		}
	}
	return dst, nil
}

// groupReference reads $n or ${name}, and gives size 0 if text starts with neither.
// Digits are taken for as long as they name a group.
func (r *Regex) groupReference(text []byte) (group, size int) {
	if len(text) > 1 && text[1] == '{' {
		name, _, closed := strings.Cut(string(text[2:]), "}")
		if group, ok := r.translated.names[name]; ok && closed {
			return group, len(name) + len("${}")
		}
		return 0, 0
	}
	for i := 1; i < len(text) && text[i] >= '0' && text[i] <= '9'; i++ {
		longer := 10*group + int(text[i]-'0')
		if longer > r.translated.groups {
			break
		}
		group, size = longer, i+1
	}
	return group, size
}
