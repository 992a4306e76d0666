package action

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// script is the name of the action's script in the working directory.
func (l *launch) script() (string, error) {
	if query := l.Element.Child("query"); query != nil {
		return l.writePrivate("query.hql", query.Value()+"\n")
	}
	return l.shipped[0].name, nil
}

func (l *launch) pig() error {
	script, err := l.script()
	if err != nil {
		return err
	}
	conf := l.toolConf()
	// The launcher has no .pigbootup.
	conf.AddDefaults(appfile.Conf{"pig.load.default.statements": os.DevNull})
	l.addJars(conf, "pig.additional.jars")
	return l.tool("pig", slices.Concat(asOptions("-D", conf), []string{"-file", script}, flagged("-param", l.Element.Values("param")), l.Element.Values("argument"))...)
}

func (l *launch) addJars(conf appfile.Conf, property string) {
	if jars := l.jars(); len(jars) > 0 {
		conf[property] = strings.Join(append(workflow.List(conf[property]), jars...), ",")
	}
}

// hiveArgs are those that hive and beeline share.
func (l *launch) hiveArgs() ([]string, error) {
	for _, param := range l.Element.All("param") {
		if strings.Index(param.Value(), "=") < 1 {
			return nil, param.Errorf(codeFailed, "a <param> must be NAME=value")
		}
	}
	script, err := l.script()
	return slices.Concat([]string{"-f", script}, flagged("--hivevar", l.Element.Values("param")), l.Element.Values("argument")), err
}

func (l *launch) hive() error {
	args, err := l.hiveArgs()
	if err != nil {
		return err
	}
	if l.has("hive-site.xml") {
		l.setVariable("HIVE_CONF_DIR=" + l.Host.Dir)
	}
	conf := l.toolConf()
	l.addJars(conf, "hive.aux.jars.path")
	// The launcher has no .hiverc, and any -i keeps the user's own from running.
	return l.tool("hive", slices.Concat([]string{"-i", os.DevNull}, asOptions("--hiveconf", conf), args)...)
}

// hive2 leaves out the configuration, which Oozie never passes to the server.
func (l *launch) hive2() error {
	args, err := l.hiveArgs()
	if err != nil {
		return err
	}
	const scheme = "jdbc:hive2://"
	rest, ok := strings.CutPrefix(l.text("jdbc-url"), scheme)
	if !ok {
		return l.Element.Child("jdbc-url").Errorf(codeFailed, "<jdbc-url> must start with %s", scheme)
	}
	// Of HOSTS/DATABASE;LOGIN?PROPERTIES#VARIABLES, the hosts and the login go.
	end := strings.IndexAny(rest+"?", "?#")
	place, _, _ := strings.Cut(rest[:end], ";")
	hosts, database, _ := strings.Cut(place, "/")
	server := url.URL{Host: hosts}
	if port, _ := strconv.ParseUint(cmp.Or(server.Port(), "10000"), 10, 16); l.Settings != nil && l.Settings.HiveServer.IsRemote(server.Hostname(), uint16(port)) {
		return coded(codeFailed, diag.New(diag.Unsupported, "a hive2 action for %s, which the setting hiveserver_remote lists", hosts).
			WithHint("This action runs only on sengi's own tables. Name localhost for those, or call beeline from a shell action."))
	}
	return l.tool("beeline", append([]string{"-u", scheme + "/" + database + rest[end:]}, args...)...)
}

func (l *launch) sqoop() error {
	args := l.Element.Values("arg")
	if command := l.text("command"); workflow.IsTrue(l.conf["oozie.action.sqoop.shellsplitter"]) && command != "" {
		args = splitQuoted(command)
	} else if command != "" {
		// Quotes are ordinary characters here, and a tab may be a delimiter.
		args = strings.FieldsFunc(command, func(r rune) bool { return r == ' ' || r == '\n' })
	}
	if len(args) > 1 && strings.EqualFold(args[0], "sqoop") && !strings.HasPrefix(args[1], "-") {
		args = args[1:]
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = slices.Insert(args, 1, asOptions("-D", l.toolConf())...)
	}
	return l.tool("sqoop", args...)
}

func (l *launch) distcp() error {
	return l.tool("hadoop", slices.Concat([]string{"distcp"}, asOptions("-D", l.toolConf()), l.Element.Values("arg"))...)
}

func (l *launch) shell() error {
	for _, variable := range l.Element.All("env-var") {
		if name, _, isPair := strings.Cut(variable.Value(), "="); !isPair || name == "" {
			return variable.Errorf(codeInvalid, "an <env-var> must be NAME=value")
		}
		pair := variable.Value()
		if strings.HasPrefix(pair, "PATH=") {
			// Oozie's manual gives PATH=$PATH:folder as the way to add to it.
			pair = strings.ReplaceAll(pair, "$PATH", l.Host.Env.Get("PATH"))
		}
		l.setVariable(pair)
	}
	confFile, err := l.writeConf(l.conf)
	if err != nil {
		return err
	}
	command := l.Host
	command.Env = command.Env.With("PATH="+jvm.JoinPath([]string{command.Dir, command.Env.Get("PATH")}), "PWD="+command.Dir, "OOZIE_ACTION_CONF_XML="+confFile)
	// Oozie keeps only the last part of the path. A program that is not shipped or on the PATH is also looked for where it is said to be.
	written := l.text("exec")
	program := path.Base(written)
	if filepath.IsAbs(written) && command.Env.Find(program) == "" {
		program = written
	}
	if command.Args, err = command.Resolve(l.Context, append([]string{program}, l.Element.Values("argument")...)); err != nil {
		return coded(codeFailed, diag.From(err).WithHint("A script needs a <file> element or a place in lib/, and LF line ends."))
	}
	code, err := l.runProgram(command)
	if err != nil {
		return err
	}
	return l.exited(program, code)
}

// splitQuoted cuts text at the blanks outside quotes, and drops the quotes.
func splitQuoted(text string) (words []string) {
	var word strings.Builder
	quote, inWord := rune(0), false
	for _, r := range text {
		switch {
		case quote == 0 && r <= ' ':
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case r == quote:
			quote = 0
		default:
			word.WriteRune(r)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}
