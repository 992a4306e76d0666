package pigsession

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/session"
)

// Complete returns what may follow some typed text: the length of its last, unfinished word, and the words to put there.
func (s *Shell) Complete(typed string) (length int, choices []string) {
	statement := typed[strings.LastIndexByte(typed, ';')+1:]
	line := statement[strings.LastIndexByte(statement, '\n')+1:]
	words := strings.Fields(strings.ToLower(statement))
	fileCommands := strings.Fields("cat cd copyfromlocal copytolocal cp exec fs ls mkdir mv register rm rmf run sh import")
	quoted := strings.Count(line, "'")%2 == 1
	if quoted || len(words) > 0 && slices.Contains(fileCommands, words[0]) && strings.Contains(strings.TrimLeft(statement, " "), " ") {
		path, files := line[strings.LastIndexAny(line, "' ,")+1:], s.config.Storage.WithDir(s.Dir())
		isFirstPath := len(strings.Fields(strings.TrimSuffix(statement, path))) == 1
		if slices.Contains([]string{"exec", "import", "register", "run", "sh"}, words[0]) ||
			words[0] == "copyfromlocal" && isFirstPath || words[0] == "copytolocal" && !isFirstPath {
			files = files.Local()
		}
		return len(path), session.CompletePath(files, path)
	}
	isSeparator := func(char rune) bool { return strings.ContainsRune(" \t\n=,.(){}+-*/<>?!#$", char) }
	word := line[strings.LastIndexFunc(line, isSeparator)+1:]
	names, keywords := s.Aliases(), syntax.Keywords()
	switch before := strings.Fields(strings.TrimSuffix(statement, word)); {
	case len(before) == 0:
		keywords = syntax.Commands()
	case strings.Count(typed, "=") == 1 && strings.HasSuffix(before[len(before)-1], "="):
		names, keywords = nil, syntax.Operators()
	case slices.Contains(strings.Fields(`dump describe explain illustrate store \d \de \e \i`), strings.ToLower(before[len(before)-1])):
		keywords = nil
	default:
		// The statements of a block use the fields of the relation that was named before it.
		for _, mentioned := range strings.FieldsFunc(typed, isSeparator) {
			names = append(names, s.Fields(mentioned)...)
		}
		names = append(names, s.Functions()...)
	}
	for _, keyword := range keywords {
		if word == strings.ToUpper(word) {
			keyword = strings.ToUpper(keyword)
		}
		names = append(names, keyword)
	}
	slices.Sort(names)
	return len(word), slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !strings.HasPrefix(name, word) })
}
