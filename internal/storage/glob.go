package storage

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

const (
	// maxGlobAlternatives bounds how many patterns a glob's {a/b,c} groups may stand for.
	maxGlobAlternatives = 10000
	maxGlobGroups       = 1000
)

// HasGlob reports whether a path holds a character that globs treat specially.
func HasGlob(name string) bool { return strings.ContainsAny(name, `*?[{\`) }

// Glob returns what a Hadoop glob matches, sorted by Compare, with hidden files.
// No match is not an error.
func (n *Namespace) Glob(pattern string) ([]Entry, error) {
	root, rest := Split(pattern)
	alternatives, err := expandGroups(rest)
	if err != nil {
		return nil, illegalGlob(pattern, err)
	}
	var matches []Entry
	for _, alternative := range alternatives {
		uri, err := n.Resolve(root + alternative)
		if err != nil {
			return nil, err
		}
		found, err := n.globURI(uri)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	// Like Globber, this keeps a path once for each alternative that matches it.
	slices.SortStableFunc(matches, func(a, b Entry) int { return Compare(a.URI, b.URI) })
	return matches, nil
}

func illegalGlob(pattern string, reason error) error {
	return diag.Errorf("Illegal file pattern %s: %w", pattern, reason).
		WithHint(`To use one of * ? [ { as itself, put \ before it.`)
}

// literalBase is the longest start of uri that the user did not type, such as
// the working directory. Special characters in it are plain.
func (n *Namespace) literalBase(uri string) string {
	root, _ := Split(uri)
	base := root + "/"
	known := []string{n.UserDir(), LocalURI(n.workingDir)}
	for _, mount := range n.settings.Mounts {
		known = append(known, Join(mount.Target))
	}
	for _, dir := range known {
		for ; len(dir) > len(base); dir = Parent(dir) {
			if Contains(dir, uri) {
				base = dir
			} else if dir == Parent(dir) {
				break
			}
		}
	}
	return base
}

func (n *Namespace) globURI(uri string) ([]Entry, error) {
	base := n.literalBase(uri)
	candidates := []string{base}
	// matches describes the candidates, if a listing has just done so.
	var matches []Entry
	for part := range strings.SplitSeq(strings.TrimPrefix(uri, base), "/") {
		matcher, literal, err := compileGlob(part)
		if err != nil {
			return nil, illegalGlob(part, err)
		}
		if matcher == nil {
			for i, dir := range candidates {
				candidates[i] = Join(dir, literal)
			}
			matches = nil
			continue
		}
		listings, err := present(askEach(n, candidates, n.List))
		if err != nil {
			return nil, err
		}
		matches = slices.DeleteFunc(slices.Concat(listings...), func(entry Entry) bool { return !matcher.MatchString(entry.Name()) })
		candidates = candidates[:0]
		for _, entry := range matches {
			candidates = append(candidates, entry.URI)
		}
	}
	if matches != nil {
		return matches, nil
	}
	return present(askEach(n, candidates, n.Stat))
}

// expandGroups rewrites each {} group that holds a "/" as separate patterns, as
// GlobExpander does, so that the rest can be matched one name at a time.
func expandGroups(pattern string) ([]string, error) {
	if strings.Count(pattern, "{") > maxGlobGroups {
		return nil, errors.New("it has more than 1,000 groups")
	}
	var done []string
	for pending := []string{pattern}; len(pending) > 0; {
		pattern, pending = pending[len(pending)-1], pending[:len(pending)-1]
		cuts := groupWithSlash(pattern)
		if cuts == nil {
			done = append(done, pattern)
			continue
		}
		before, after := pattern[:cuts[0]], pattern[cuts[len(cuts)-1]+1:]
		for i := len(cuts) - 1; i > 0; i-- {
			pending = append(pending, before+pattern[cuts[i-1]+1:cuts[i]]+after)
		}
		if len(done)+len(pending) > maxGlobAlternatives {
			return nil, errors.New("it has more than 10,000 alternatives")
		}
	}
	return done, nil
}

// groupWithSlash finds the first outermost group that holds a "/", and returns
// the offsets of its braces and of the commas between them.
func groupWithSlash(pattern string) []int {
	var cuts []int
	depth, slash := 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				cuts, slash = []int{i}, false
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '/':
			slash = true
		case c == '}' && depth > 0:
			if depth--; depth == 0 && slash {
				return append(cuts, i)
			}
		}
	}
	return nil
}

// compileGlob translates the glob for one name, following GlobPattern. A glob
// with no wildcard gives no matcher, only the name without its escapes.
func compileGlob(glob string) (matcher *regexp.Regexp, literal string, err error) {
	if !HasGlob(glob) {
		return nil, glob, nil
	}
	var expression, plain strings.Builder
	runes := []rune(glob)
	groups, classStart, wild := 0, -1, false
	for i := 0; i < len(runes); i++ {
		r, inClass := runes[i], classStart >= 0
		special := ""
		switch {
		case r == '\\':
			if i++; i == len(runes) {
				return nil, "", errors.New("missing escaped character")
			}
			r = runes[i]
		case inClass && r == '[':
			return nil, "", errors.New("unclosed character class")
		case inClass && r == ']':
			special, classStart = "]", -1
		case inClass && (r == '^' || r == '!') && i == classStart+1:
			special = "^"
		case inClass && r == '-':
			special = "-"
		case inClass:
		case r == '[':
			special, classStart = "[", i
		case r == '*':
			special = ".*"
		case r == '?':
			special = "."
		case r == '{':
			special = "(?:"
			groups++
		case r == ',' && groups > 0:
			special = "|"
		case r == '}' && groups > 0:
			special = ")"
			groups--
		}
		switch {
		case special != "":
			wild = true
			expression.WriteString(special)
		case r == '-':
			expression.WriteString(`\-`)
		default:
			expression.WriteString(regexp.QuoteMeta(string(r)))
		}
		plain.WriteRune(r)
	}
	switch {
	case classStart >= 0:
		return nil, "", errors.New("unclosed character class")
	case groups > 0:
		return nil, "", errors.New("unclosed group")
	case !wild && (plain.String() == "." || plain.String() == ".."):
		return nil, "", errors.New("dots cannot be escaped")
	case !wild:
		return nil, plain.String(), nil
	}
	if matcher, err = regexp.Compile("^(?s:" + expression.String() + ")$"); err != nil {
		return nil, "", errors.New("bad character class, or too deeply nested")
	}
	return matcher, "", nil
}

// Unescape returns the one path that a glob without wildcards stands for.
func Unescape(pattern string) (name string, ok bool) {
	matcher, literal, err := compileGlob(pattern)
	return literal, matcher == nil && err == nil
}

// NameMatcher tests single names against a glob.
func NameMatcher(glob string) (func(name string) bool, error) {
	matcher, literal, err := compileGlob(glob)
	switch {
	case err != nil:
		return nil, illegalGlob(glob, err)
	case matcher == nil:
		return func(name string) bool { return name == literal }, nil
	}
	return matcher.MatchString, nil
}
