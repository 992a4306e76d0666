package check

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
)

// otherTools are the ecosystem's programs that sengi does not replace.
const otherTools = " spark-submit spark2-submit spark3-submit spark-shell spark2-shell spark-sql spark3-sql pyspark sparkR impala-shell presto trino flink storm " +
	"kafka-topics kafka-topics.sh kafka-console-producer kafka-console-producer.sh kafka-console-consumer kafka-console-consumer.sh kafka-server-start.sh " +
	"sqlline.py phoenix-sqlline solrctl kudu accumulo giraph kite-dataset s3-dist-cp dumbo mrjob falcon ambari-server "

// call is a simple command, expanded.
type call struct {
	words []string
	// lines has the line of each word, and origins what makes each unknown.
	lines   map[string]int
	origins map[string][]string
	input   *output
}

func (c *call) from(at int) *call {
	rest := *c
	rest.words = c.words[min(at, len(c.words)):]
	return &rest
}

func (c *call) originOf(word string) string {
	return cmp.Or(strings.Join(c.origins[word], ", "), "an argument")
}

func (s *shell) callExpression(expression *syntax.CallExpr, input *output) output {
	if len(expression.Args) == 0 {
		s.assign(expression.Assigns)
		return output{}
	}
	c := &call{lines: map[string]int{}, origins: map[string][]string{}, input: input}
	for _, word := range expression.Args {
		fields, origins := s.fields(word)
		for _, field := range fields {
			c.words, c.lines[field], c.origins[field] = append(c.words, field), s.lineOf(word.Pos()), origins
		}
	}
	if s.moveTo(expression.Pos()); len(expression.Assigns) > 0 {
		inner := *s
		inner.variables = maps.Clone(s.variables)
		inner.assign(expression.Assigns)
		return inner.simple(c)
	}
	return s.simple(c)
}

func (s *shell) simple(c *call) output {
	if len(c.words) == 0 {
		return output{}
	}
	written, args := c.words[0], c.words[1:]
	name := path.Base(written)
	if f := s.functions[written]; f != nil {
		return s.callFunction(f, c.words)
	}
	if printed, known := s.builtin(name, c); known {
		return printed
	}
	operand := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") }) + 1
	own := s.find(s.dir, written)
	switch rest := strings.Join(args, " "); {
	case strings.Contains(otherTools, " "+name+" "):
		s.here().tool(name)
	case s.Commands.Has(name):
		s.tool(name, c)
	case strings.Contains(written, "/") && own != nil && own.kind == shellScript, s.made[name] != nil && strings.Contains(written, "/"):
		s.run(c, false)
	case isUnknown(name):
		s.here().unknown("which command runs depends on %s", c.originOf(written))
	case slices.Contains(strings.Fields("exec nohup command env time nice xargs timeout stdbuf watch"), name):
		for operand > 0 && operand < len(c.words) && strings.Trim(c.words[operand], "0123456789.smh{}") == "" && c.words[operand] != "sh" {
			operand++
		}
		if operand > 0 {
			return s.simple(c.from(operand))
		}
	case name == "sudo":
		s.sudo(c)
	case name == "bash" || name == "sh" || name == "ksh":
		if at := slices.Index(args, "-c"); at >= 0 && at+1 < len(args) {
			s.evaluate(args[at+1])
		} else if operand > 0 {
			s.run(c.from(operand), false)
		} else if c.input != nil {
			s.evaluate(c.input.text)
		}
	case (name == "source" || written == ".") && len(args) > 0:
		s.run(c.from(1), true)
	case name == "eval":
		s.evaluate(rest)
	case slices.Contains([]string{"ssh", "su", "runuser", "docker", "docker-compose", "kubectl"}, name):
		if name == "ssh" && operand > 0 && strings.ContainsAny(c.words[operand], "@.") && !strings.Contains(c.words[operand], "/") {
			s.addHosts("ssh://", c.words[operand])
		}
		if s.namesTool(rest) && (name == "ssh" || slices.Contains(args, "-c") || slices.Contains(args, "exec")) || c.input != nil && s.namesTool(c.input.text) {
			s.here().add(Unsupported, name+" starts the tool where `sengi run` has not put sengi on the PATH", "Call it directly, or run `sengi link` there.")
		}
	case name == "java":
		s.here().add(Java, "this starts a Java program", "")
	case suffixOf(name) == ".sh" && strings.Contains(written, "/") && own == nil:
		s.here().unknown("%s", missingFile(written))
	}
	return output{text: unknownText, origins: []string{"the output of " + name}}
}

// builtin follows the commands that set variables, or whose output scripts build their paths and queries from.
func (s *shell) builtin(name string, c *call) (printed output, known bool) {
	args, last := c.words[1:], c.words[len(c.words)-1]
	for _, arg := range args {
		printed.origins = append(printed.origins, c.origins[arg]...)
	}
	switch printed.line = c.lines[last]; name {
	case "echo":
		options := ""
		for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0], "-neE") == "" {
			options, args = options+args[0], args[1:]
		}
		if printed.text = strings.Join(args, " ") + "\n"; strings.Contains(options, "e") {
			printed.text = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t").Replace(printed.text)
		}
	case "cat":
		if len(args) == 0 && c.input != nil {
			return *c.input, true
		}
		printed.file = last
		return printed, len(args) == 1
	case "pwd":
		printed.text = s.onHost(s.dir)
	case "whoami":
		printed.text = "user"
	case "dirname":
		if printed.text = path.Dir(last); isUnknown(last) {
			printed.text = unknownText
		}
	case "basename":
		if len(args) == 0 {
			return printed, false
		}
		printed.text = strings.TrimSuffix(path.Base(args[0]), strings.Join(args[1:], ""))
	case "readlink", "realpath", "which":
		printed.text = last
	case "ls", "find":
		// This is how scripts find Hadoop's jars.
		at := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "streaming") || strings.Contains(arg, "examples") })
		if at < 0 || !strings.Contains(args[at], "jar") {
			return printed, false
		}
		return output{text: args[at]}, true
	case "cd", "pushd":
		if folder, ok := s.inside(s.dir, last); ok && s.folders[folder] {
			s.dir = folder
		}
		return output{}, true
	case "read", "getopts", "unset":
		for _, arg := range args {
			s.variables[arg] = unknownVariable("$" + arg)
		}
		return output{}, true
	case "shift":
		if count, err := strconv.Atoi(cmp.Or(strings.Join(args, ""), "1")); err == nil && count > 0 && count < len(s.args) {
			s.args = slices.Concat(s.args[:1], s.args[1+count:])
		}
		return output{}, true
	case "set", "true", ":", "[", "test", "exit", "return", "mkdir", "rm":
		return output{}, true
	default:
		return printed, false
	}
	return printed, true
}

// sudo has a stand-in under `sengi run`, which takes only -u before one of sengi's tools.
func (s *shell) sudo(c *call) {
	at, asUser := 1, false
	for ; at < len(c.words) && (strings.HasPrefix(c.words[at], "-") || strings.Contains(c.words[at], "=")); at++ {
		option := c.words[at]
		asUser = asUser || strings.Contains(option, "u") && strings.HasPrefix(option, "-")
		if option == "--user" || strings.HasPrefix(option, "-") && strings.HasSuffix(option, "u") {
			at++
		}
	}
	rest := c.from(at)
	if len(rest.words) == 0 {
		return
	}
	isTool, isShell := s.Commands.Has(path.Base(rest.words[0])), slices.Contains([]string{"bash", "sh"}, rest.words[0])
	if isTool && !asUser || isShell && s.namesTool(strings.Join(rest.words, " ")) {
		s.here().add(Unsupported, "sudo starts the tool without sengi on the PATH", "Write sudo -u USER straight before the tool, or leave sudo out.")
	}
	s.simple(rest)
}

// run follows a script that is started or, if it is sourced, read by this shell.
func (s *shell) run(c *call, sourced bool) {
	if isUnknown(path.Base(c.words[0])) {
		s.here().unknown("which script runs depends on %s", c.originOf(c.words[0]))
		return
	}
	// What is sourced from elsewhere sets variables, and those that matter are reported where they are used.
	if sourced && s.find(s.dir, c.words[0]) == nil || s.calls >= maxCalls {
		return
	}
	s.withScript(Script{Path: c.words[0]}, shellScript, func(v *visit, source *diag.Source) {
		inner := v.newShell(s.variables)
		if inner.args, inner.calls = c.words, s.calls+1; !sourced {
			inner.script(source)
			return
		}
		if inner.variables, inner.functions = s.variables, s.functions; len(c.words) == 1 {
			inner.args = s.args
		}
		inner.linesBefore = source.LinesBefore
		inner.text(source.Text)
	})
}

func (s *shell) tool(name string, c *call) {
	switch folder := path.Dir(c.words[0]); {
	case folder == "." && !strings.HasPrefix(c.words[0], "./"), strings.HasPrefix(folder, installFolder):
	case isUnknown(folder):
		s.here().unknown("whether this is sengi's %s depends on %s", name, c.originOf(c.words[0]))
	default:
		s.here().add(Unsupported, c.words[0]+" is named by its path, so sengi does not take its place", "Write "+name+" alone, or put a link there with `sengi link`.")
	}
	var origins []string
	for i, word := range c.words[1:] {
		// The rest of a path, or a password, does not change what runs.
		start, _, _ := strings.Cut(word, unknownText)
		if isPath := strings.Contains(start, "/") && !strings.ContainsAny(word, " \n") && !strings.HasSuffix(start, "://"); isUnknown(word) &&
			(!isPath || !isOperand(c.words[i])) && !secret.IsName(c.words[i]) {
			origins = append(origins, c.origins[word]...)
			if c.origins[word] == nil {
				origins = append(origins, "an argument of the script")
			}
		}
	}
	command := &Command{Name: name, Args: c.words[1:], lines: c.lines}
	if c.input != nil && (c.input.text != "" || c.input.file != "") && slices.Contains([]string{"pig", "hive", "beeline", "hbase", "jaql", "jaqlshell"}, name) {
		command.Stdin, origins = s.sourceOf(*c.input), append(origins, c.input.origins...)
	}
	if s.pinned {
		command.lines = nil
	}
	for _, origin := range origins {
		s.here().add(Unknown, "the command depends on "+origin, "Give a variable a value with --param NAME=VALUE.")
	}
	s.here().start(command)
}

// isOperand reports whether the path that follows a word is that of data, and not of something to run.
func isOperand(before string) bool {
	return !slices.Contains([]string{"-f", "-file", "-i", "jar", "pig", "local", "mapreduce", "shell", "-config", "--conf-file", "-mapper", "-reducer"}, before)
}
