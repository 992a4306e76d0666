package console

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	hivesyntax "github.com/sengi-project/sengi/internal/lang/hive/syntax"
	jaqlsyntax "github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	pigsyntax "github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/session/pigsession"
)

const maxChoices = 100

func keywords(*http.Request) (any, error) {
	return object{"pig": pigsyntax.Keywords(), "hive": hivesession.Keywords(), "jaql": jaqlsyntax.Keywords()}, nil
}

// complete gives the unfinished word before the cursor, and what may replace it. It runs nothing.
func (s *server) complete(r *http.Request) (any, error) {
	asked, err := body[struct{ Language, Before, After string }](r)
	if err == nil {
		err = checkLanguage(asked.Language)
	}
	if err != nil {
		return nil, err
	}
	job := &Job{Context: r.Context(), Settings: s.settings, Storage: s.files, Messages: io.Discard}
	length, choices := 0, []string(nil)
	switch line := asked.Before[strings.LastIndexByte(asked.Before, '\n')+1:]; {
	case asked.Language == "pig":
		length, choices, err = pigsession.Suggest(job.Context, s.shells.pigConfig(job), asked.Before)
	case strings.Count(line, "'")%2 == 1 || strings.Count(line, `"`)%2 == 1:
		path := line[strings.LastIndexAny(line, `'"`)+1:]
		length, choices = len(path), session.CompletePath(s.files, path)
	case asked.Language == "hive":
		length, choices = s.completeHive(job, asked.Before, asked.After)
	default:
		length, choices = s.completeJaql(job, asked.Before)
	}
	return object{"word": asked.Before[len(asked.Before)-length:], "choices": choices[:min(len(choices), maxChoices)]}, err
}

func (s *server) completeHive(job *Job, before, after string) (int, []string) {
	shell := s.shells.openHive(job, func(error) {})
	defer shell.Close()
	start := strings.LastIndexByte(before, ';') + 1
	for command := range hivesyntax.Commands(diag.NewSource(scriptName, before[:start])) {
		if words := strings.Fields(command.Text); len(words) == 2 && strings.EqualFold(words[0], "use") {
			shell.RunCommand(job.Context, command)
		}
	}
	// The tables whose columns are wanted are mostly named after the cursor.
	rest, _, _ := strings.Cut(after, ";")
	return shell.Suggest(job.Context, rest+" "+before[start:])
}

// completeJaql offers the script's own words for the fields of a record, which no schema knows.
func (s *server) completeJaql(job *Job, before string) (int, []string) {
	earlier := strings.TrimRightFunc(before, func(c rune) bool { return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' })
	word, names := before[len(earlier):], regexp.MustCompile(`[A-Za-z_]\w+`).FindAllString(earlier, -1)
	shell := s.shells.openJaql(job)
	defer shell.Close()
	if known := slices.Concat(shell.Names(), jaqlsyntax.Keywords()); strings.HasSuffix(earlier, ".") {
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(jaqlsyntax.Keywords(), name) })
	} else {
		names = append(names, known...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, word) || strings.ContainsAny(name, ": #") })
	slices.Sort(names)
	return len(word), slices.Compact(names)
}
