package syntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// maxSubstitution bounds what parameters may add to a script, since they can double each other.
const maxSubstitution = 64 << 20

// Parameter is a name and a value as written: bare, in quotes or in backticks.
type Parameter struct{ Name, Value string }

// ParseParameter reads name=value.
func ParseParameter(text string) (Parameter, error) {
	name, value, found := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if !found || name == "" || skip(name, 0, isNamePart) < len(name) {
		return Parameter{}, diag.Errorf("a parameter is written name=value, not %s", text)
	}
	return Parameter{name, strings.TrimSpace(value)}, nil
}

// ParseParameterFile reads one parameter from each line that is not blank or a # comment.
func ParseParameterFile(source *diag.Source) ([]Parameter, error) {
	var parameters []Parameter
	for at := 0; at < len(source.Text); at = lineEnd(source.Text, at) + 1 {
		line := strings.TrimSpace(source.Text[at:lineEnd(source.Text, at)])
		if line == "" || line[0] == '#' {
			continue
		}
		parameter, err := ParseParameter(line)
		if err != nil {
			return nil, diag.Locate(err, source.Position(at, len(source.Text)))
		}
		parameter.Value = withoutComment(parameter.Value)
		parameters = append(parameters, parameter)
	}
	return parameters, nil
}

// withoutComment follows ParamLoader, in which a # comment may follow a name or a quoted value, and is part of any other.
func withoutComment(value string) string {
	end := 0
	switch {
	case value == "":
	case isQuote(value[0]):
		end = quoteEnd(value, 0)
	case isLetter(value[0]):
		end = skip(value, 0, isNamePart)
	}
	if end > 0 && strings.HasPrefix(strings.TrimSpace(value[end:]), "#") {
		return value[:end]
	}
	return value
}

// Parameters holds the values of $names, as Pig's PreprocessorContext does.
type Parameters struct {
	values map[string]string
	// shell gives the output of a command in backticks.
	shell func(command string) (string, error)
	// added counts the bytes substituted, in all scopes.
	added *int
	// Missing, if set, gives a value to a name that has none.
	Missing func(name string) string
}

// NewParameters returns a scope with no values.
func NewParameters(shell func(command string) (string, error)) *Parameters {
	return &Parameters{values: map[string]string{}, shell: shell, added: new(int)}
}

// Inner returns a scope that starts with these values, and keeps its changes to itself.
func (s *Parameters) Inner() *Parameters {
	return &Parameters{values: maps.Clone(s.values), shell: s.shell, added: s.added, Missing: s.Missing}
}

// Bind gives a name a value in which nothing is substituted.
func (s *Parameters) Bind(name, value string) { s.values[name] = value }

// Define sets parameters in order. Later ones may use, or replace, earlier ones.
func (s *Parameters) Define(parameters ...Parameter) error {
	for _, parameter := range parameters {
		text, quote := parameter.Value, byte(0)
		if len(text) > 1 && isQuote(text[0]) && text[len(text)-1] == text[0] {
			text, quote = text[1:len(text)-1], text[0]
		}
		value, err := s.expand(text)
		if err == nil && quote == '`' {
			value, err = s.shell(value)
			value = strings.TrimFunc(value, func(char rune) bool { return char <= ' ' })
		}
		if err != nil {
			return err
		}
		s.values[parameter.Name] = value
	}
	return nil
}

func (s *Parameters) expand(text string) (string, error) {
	var value strings.Builder
	for at := 0; at < len(text); {
		end, piece := at+1, text[at:at+1]
		if piece == "$" || strings.HasPrefix(text[at:], `\$`) {
			var err error
			if end, piece, err = s.reference(text, at); err != nil {
				return "", err
			}
		}
		value.WriteString(piece)
		at = end
	}
	return value.String(), nil
}

// reference reads the $ or \$ at an offset, and returns its end and what it stands for.
func (s *Parameters) reference(text string, at int) (end int, value string, err error) {
	if text[at] == '\\' {
		return at + 2, "$", nil
	}
	start := at + 1
	braced := strings.HasPrefix(text[start:], "{")
	if braced {
		start++
	}
	end = skip(text, start, isNamePart)
	name := text[start:end]
	if bare := strings.TrimLeft(name, "_"); bare == "" || !isLetter(bare[0]) || braced && !strings.HasPrefix(text[end:], "}") {
		return at + 1, "$", nil
	}
	if braced {
		end++
	}
	value, ok := s.values[name]
	if !ok && s.Missing != nil {
		value = s.Missing(name)
	} else if !ok {
		problem := diag.Errorf("the parameter %s has no value", name)
		if nearest := diag.Nearest(name, slices.Sorted(maps.Keys(s.values))); nearest != "" {
			return end, "", problem.WithHint("Did you mean $%s?", nearest)
		}
		return end, "", problem.WithHint(`Pass -param %s=VALUE, or add %%default %[1]s VALUE. A dollar sign that is only text is written \$.`, name)
	}
	if *s.added += len(value); *s.added > maxSubstitution {
		return end, "", diag.Errorf("parameters add more than %d MB to the script", maxSubstitution>>20)
	}
	return end, dropBackslashes(value), nil
}

// dropBackslashes undoes one level of escapes, since PreprocessorContext hands a value to Matcher.appendReplacement.
func dropBackslashes(value string) string {
	return strings.NewReplacer(`\\`, `\`, `\`, "").Replace(value)
}

func isDirective(text string, at int) bool {
	return text[at] == '%' && slices.Contains([]string{"declare", "default"}, strings.ToLower(text[at+1:skip(text, at+1, isNamePart)]))
}

// directive obeys the %declare or %default at an offset, and returns its end.
func (s *Parameters) directive(text string, at int) (int, error) {
	keywordEnd := skip(text, at+1, isNamePart)
	nameStart := skip(text, keywordEnd, isBlank)
	nameEnd := skip(text, nameStart, isNamePart)
	start := skip(text, nameEnd, isBlank)
	end := skip(text, start, func(c byte) bool { return c > ' ' })
	if nameStart == nameEnd || start == nameEnd || start == end {
		return end, diag.Errorf("%s needs a name and a value", text[at:keywordEnd])
	}
	if isQuote(text[start]) {
		if end = quoteEnd(text, start); end < 0 {
			return len(text), diag.Errorf("this value's quote is never closed")
		}
	}
	name := text[nameStart:nameEnd]
	if _, given := s.values[name]; given && strings.EqualFold(text[at:keywordEnd], "%default") {
		return end, nil
	}
	return end, s.Define(Parameter{name, text[start:end]})
}
