package check

import (
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sengi-project/sengi/internal/secret"
)

// installFolder stands for the one that `sengi run` gives as HADOOP_HOME and the like.
const installFolder = "/sengi-install"

// maxValueBytes bounds a variable, and all that one word takes from variables. Past it, the value is unknown.
const maxValueBytes = 256 << 10

type variable struct {
	expand.Variable
	// origins name what makes it unknown, if anything.
	origins []string
}

func textVariable(text string) variable {
	return variable{Variable: expand.Variable{Set: true, Kind: expand.String, Str: text}}
}

func unknownVariable(origin string) variable {
	unknown := textVariable(unknownText)
	unknown.origins = []string{origin}
	return unknown
}

func (s *shell) set(name, value string, origins []string) {
	set := textVariable(value)
	if secret.IsName(name) {
		s.noteSecret(value)
	}
	if given, ok := s.Parameters[name]; ok && isUnknown(value) {
		set = textVariable(given)
	} else if len(value) > maxValueBytes {
		set = unknownVariable("$" + name)
	} else if isUnknown(value) {
		set.origins = slices.Compact(slices.Sorted(slices.Values(origins)))
	}
	s.variables[name] = set
}

// expansion is that of one word. It is an expand.WriteEnviron.
type expansion struct {
	*shell
	// optional has the variables for which the word has a default.
	optional []string
	// left counts down the bytes that variables may give.
	left    int
	origins []string
}

func (e *expansion) Each(func(string, expand.Variable) bool) {}

func (e *expansion) Set(name string, value expand.Variable) error {
	e.set(name, value.String(), e.origins)
	return nil
}

func (e *expansion) Get(name string) expand.Variable {
	found := e.lookUp(name)
	if e.left -= len(found.Str) + len(strings.Join(found.List, " ")); e.left < 0 {
		found = unknownVariable("$" + name)
	}
	if isUnknown(found.Str) || slices.ContainsFunc(found.List, isUnknown) {
		e.origins = append(e.origins, found.origins...)
		if found.origins == nil {
			e.origins = append(e.origins, "$"+name)
		}
	}
	return found.Variable
}

func (e *expansion) lookUp(name string) variable {
	number, err := strconv.Atoi(name)
	if found, ok := e.variables[name]; ok {
		return found
	} else if given, ok := e.Parameters[name]; ok {
		return textVariable(given)
	}
	switch home, isHome := strings.CutSuffix(name, "_HOME"); {
	case name == "IFS":
		return variable{}
	case name == "0" || name == "BASH_SOURCE":
		return textVariable(e.onHost(e.Path))
	case name == "PWD":
		return textVariable(e.onHost(e.dir))
	case name == "HOME" || strings.HasPrefix(name, "HOME "):
		return textVariable("/home/user")
	case name == "USER" || name == "LOGNAME":
		return textVariable("user")
	case name == "?" || name == "$" || name == "RANDOM":
		return textVariable("0")
	case isHome && slices.Contains(strings.Fields("HADOOP HADOOP_COMMON HADOOP_HDFS HADOOP_MAPRED HADOOP_YARN PIG HIVE HCAT SQOOP FLUME HBASE OOZIE MAHOUT JAQL"), home),
		name == "HADOOP_PREFIX", name == "HADOOP_INSTALL":
		return textVariable(installFolder)
	case e.args != nil && (name == "@" || name == "*"):
		return variable{Variable: expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, e.args[1:]...)}}
	case e.args != nil && err == nil && number > 0 && number < len(e.args):
		return textVariable(e.args[number])
	case e.args != nil && err == nil, slices.Contains(e.optional, name):
		return variable{}
	}
	return unknownVariable("$" + name)
}

// expansionOf prepares the expansion of a word.
func (s *shell) expansionOf(word *syntax.Word) (*expansion, *expand.Config) {
	e, replacements := &expansion{shell: s, left: maxValueBytes}, 0
	syntax.Walk(word, func(node syntax.Node) bool {
		if parameter, ok := node.(*syntax.ParamExp); ok && parameter.Repl != nil {
			// Each replacement may multiply the size.
			replacements++
			e.left = []int{4096, 256, 0}[min(replacements-1, 2)]
		} else if ok && parameter.Exp != nil && parameter.Param != nil && strings.ContainsAny(parameter.Exp.Op.String(), "-=+") {
			e.optional = append(e.optional, parameter.Param.Value)
		}
		_, isCommand := node.(*syntax.CmdSubst)
		return !isCommand
	})
	return e, &expand.Config{
		Env: e,
		CmdSubst: func(to io.Writer, substitution *syntax.CmdSubst) error {
			line := s.line
			printed := s.subshell(substitution.Stmts)
			if printed.file != "" {
				printed.text, printed.origins = unknownText, []string{"the content of " + printed.file}
				if source, err := s.include(printed.file, unlisted); err == nil {
					printed.text, printed.origins = source.Text, nil
				}
			}
			if e.left -= len(printed.text); e.left < 0 {
				printed = output{text: unknownText, origins: []string{"the output of a command"}}
			}
			s.line, e.origins = line, append(e.origins, printed.origins...)
			_, err := io.WriteString(to, printed.text)
			return err
		},
		ProcSubst: func(substitution *syntax.ProcSubst) (string, error) {
			name := "/dev/fd/63"
			s.made["63"] = s.sourceOf(s.subshell(substitution.Stmts))
			return name, nil
		},
		ReadDir2: func(folder string) ([]fs.DirEntry, error) {
			if name, ok := s.inside(s.dir, folder); ok && s.folders[name] {
				return fs.ReadDir(s.root.FS(), name)
			}
			return nil, fs.ErrNotExist
		},
	}
}

// settle marks a text as unknown if an operator has cut the stand-in out of it.
func (e *expansion) settle(text string, err error) (string, []string) {
	if err != nil {
		return unknownText, append(e.origins, "a word that cannot be expanded here")
	} else if len(e.origins) > 0 && !isUnknown(text) {
		return unknownText, e.origins
	}
	return text, e.origins
}

// literal expands a word as an assignment does. The word may be nil.
func (s *shell) literal(word *syntax.Word) (text string, origins []string) {
	if word == nil {
		return "", nil
	}
	e, config := s.expansionOf(word)
	return e.settle(expand.Literal(config, word))
}

// fields expands a word as an argument.
func (s *shell) fields(word *syntax.Word) (fields, origins []string) {
	if word == nil {
		return nil, nil
	}
	e, config := s.expansionOf(word)
	var err error
	size := 0
	for field, failure := range expand.FieldsSeq(config, word) {
		if size += len(field) + 1; size > 2*maxValueBytes {
			failure = fs.ErrInvalid
		}
		if err = failure; err != nil {
			break
		}
		fields = append(fields, field)
	}
	whole := strings.Join(fields, " ")
	text, origins := e.settle(whole, err)
	if text != whole {
		fields = []string{text}
	}
	return fields, origins
}

func (s *shell) document(redirect *syntax.Redirect) output {
	printed := output{line: s.lineOf(redirect.Hdoc.Pos())}
	if marker := redirect.Word.Lit(); marker == "" || strings.Contains(marker, `\`) {
		// Quotes around the marker keep the text as it is.
		printed.text = cmp.Or(redirect.Hdoc.Lit(), "\n")
		return printed
	}
	e, config := s.expansionOf(redirect.Hdoc)
	printed.text, printed.origins = e.settle(expand.Document(config, redirect.Hdoc))
	return printed
}

// substitutionsIn checks the commands inside a node, and forgets the variables that its arithmetic may change.
func (s *shell) substitutionsIn(node syntax.Node) {
	_, isTest := node.(*syntax.TestClause)
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			s.subshell(node.Stmts)
			return false
		case *syntax.Lit:
			if _, isSet := s.variables[node.Value]; isSet && !isTest {
				s.variables[node.Value] = unknownVariable("$" + node.Value)
			}
		}
		return true
	})
}
