package diag

import (
	"cmp"
	"strings"
)

// Nearest returns the candidate that name is most likely a misspelling of,
// or "" when none is close. Case is ignored.
func Nearest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	best, bestDistance := "", min(len(typed)/3, 3)+1
	for _, candidate := range candidates {
		if distance := editDistance(typed, []rune(strings.ToLower(candidate))); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range old {
		old[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}

// DidYouMean is the hint that names the Nearest candidate, or "".
func DidYouMean(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "Did you mean " + nearest + "?"
	}
	return ""
}

// Suggest replaces the hint by DidYouMean's, if there is one.
func (e *Error) Suggest(name string, candidates []string) *Error {
	return e.WithHint("%s", cmp.Or(DidYouMean(name, candidates), e.Hint))
}
