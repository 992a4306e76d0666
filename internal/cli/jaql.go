package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/jaql/descriptor"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
	"github.com/sengi-project/sengi/internal/session/jaqlsession"
)

const jaqlUsage = `Usage: jaql [options] [SCRIPT...]       runs the scripts, or with none reads standard input
       jaqlshell [options] [SCRIPT...]  echoes and runs the scripts, and then reads standard input
  -e, --eval STATEMENTS     run these before any script
  -b, --batch               print only results, stop at the first failure, and read no standard input
  -o, --outoptions FORMAT   in a batch, write results as json, del or xml, or to a descriptor
  -jp, --jaql-path FOLDERS  where import looks for modules, parted by colons
  -l, --log FILE            also write errors to this file
  -j, -c, -n, -d            jars and the original's mini-cluster: accepted, and not used
  -h, --help`

const jaqlPrompt = "jaql> "

type jaqlOptions struct {
	batch, help                       bool
	eval, output, modulePath, logFile string
	files                             []string
}

func parseJaqlOptions(inv *Invocation) (o jaqlOptions, err error) {
	var unused string
	texts := map[string]*string{
		"-e": &o.eval, "--eval": &o.eval, "-o": &o.output, "--outoptions": &o.output, "-jp": &o.modulePath, "--jaql-path": &o.modulePath,
		"-l": &o.logFile, "--log": &o.logFile, "-j": &unused, "--jars": &unused, "-n": &unused, "--no-nodes": &unused, "-d": &unused, "--hdfs-dir": &unused,
	}
	switches := map[string]*bool{"-b": &o.batch, "--batch": &o.batch, "-h": &o.help, "-?": &o.help, "--help": &o.help, "-c": new(bool), "--cluster": new(bool)}
	for args := inv.Args; len(args) > 0; args = args[1:] {
		switch arg := plainOption(args[0], func(option string) bool { return texts[option] != nil || switches[option] != nil }); {
		case switches[arg] != nil:
			*switches[arg] = true
		case texts[arg] != nil && len(args) == 1:
			return o, diag.Errorf("%s needs a value", arg).WithHint("%s", jaqlUsage)
		case texts[arg] != nil:
			args = args[1:]
			*texts[arg] = args[0]
		case strings.HasPrefix(arg, "-"):
			return o, diag.Errorf("%s has no option %s", inv.Name, arg).WithHint("%s", jaqlUsage)
		default:
			o.files = append(o.files, arg)
		}
	}
	return o, nil
}

func isJaqlClass(word string) bool { return word == "JaqlShell" || word == "com.ibm.jaql.lang.Jaql" }

// runJaql serves jaqlshell too. The original's jaql only starts a class, which for a user is the shell.
func runJaql(inv *Invocation) int {
	isShell := inv.Name == "jaqlshell"
	if len(inv.Args) > 0 && isJaqlClass(inv.Args[0]) {
		isShell, inv.Args = isShell || inv.Args[0] == "JaqlShell", inv.Args[1:]
	}
	options, err := parseJaqlOptions(inv)
	if err != nil {
		return inv.Fail(err, 1)
	}
	if options.help {
		fmt.Fprintln(inv.Stdout, jaqlUsage)
		return 0
	}
	shell := jaqlShell{jaqlOptions: options, inv: inv, chatty: isShell && !options.batch}
	if err := shell.run(); err != nil {
		shell.log(err)
		return inv.Fail(err, 1)
	}
	return 0
}

type jaqlShell struct {
	jaqlOptions
	inv     *Invocation
	session *jaqlsession.Session
	// chatty prints the original's greetings, prompts and echo, and goes on after a failure.
	chatty bool
}

// folders follows Package's constructor.
func (s *jaqlShell) folders() (folders []string, err error) {
	home := s.inv.Settings.LoginDir
	for folder := range strings.FieldsFuncSeq(cmp.Or(s.modulePath, s.inv.Getenv("JAQL_PATH")), func(c rune) bool { return strings.ContainsRune(":;,", c) }) {
		if rest, ok := strings.CutPrefix(folder, "~"); ok {
			folder = filepath.Join(home, rest)
		}
		if info, err := os.Stat(s.inv.Path(folder)); s.modulePath != "" && (err != nil || !info.IsDir()) {
			return nil, diag.Errorf("%s, which -jp names, is not a folder", folder)
		}
		folders = append(folders, s.inv.Path(folder))
	}
	if folders == nil && home != "" {
		folders = []string{filepath.Join(home, ".jaql"), filepath.Join(home, "jaql", "modules")}
	}
	return folders, nil
}

func (s *jaqlShell) sources() (sources []*diag.Source, err error) {
	if s.eval != "" {
		sources = append(sources, diag.NewSource("-e", strings.TrimSuffix(s.eval, ";")+";"))
	}
	for _, name := range s.files {
		source, err := s.inv.ReadScript(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (s *jaqlShell) run() (err error) {
	inv := s.inv
	folders, err := s.folders()
	if err != nil {
		return err
	}
	sources, err := s.sources()
	if err != nil {
		return err
	}
	s.session = jaqlsession.New(jaqlsession.Options{
		Settings: inv.Settings, Storage: inv.Storage, Env: inv.Env, Dir: inv.Dir, Results: inv.Stdout, Stdout: inv.Stdout, Stderr: inv.Stderr,
		ModulePath: folders, ReadScript: inv.ReadScript,
	})
	defer func() { err = errors.Join(err, s.session.Close()) }()
	if s.chatty {
		return s.converse(sources)
	}
	if sources == nil && !s.batch {
		if isTerminal(inv.Stdin) {
			return s.prompt()
		}
		source, err := inv.readScriptFrom("<stdin>", inv.Stdin)
		if err != nil {
			return err
		}
		sources = append(sources, source)
	}
	if s.output != "" {
		if err := s.session.Redirect(inv.Context, descriptor.ForOutput(s.output)); err != nil {
			return err
		}
	}
	for _, source := range sources {
		if quit, err := s.session.Open(source).RunAll(inv.Context); err != nil {
			return err
		} else if quit {
			break
		}
	}
	return s.session.Finish(inv.Context)
}

func (s *jaqlShell) converse(sources []*diag.Source) error {
	fmt.Fprint(s.inv.Stdout, "\nInitializing Jaql.\n")
	quit := slices.ContainsFunc(sources, func(source *diag.Source) bool { return s.runEach(s.inv.Context, source, s.inv.Stdout) })
	if !quit {
		if err := s.prompt(); err != nil {
			return err
		}
	}
	fmt.Fprint(s.inv.Stdout, "\nShutting down jaql.\n")
	return s.inv.Context.Err()
}

func (s *jaqlShell) prompt() error {
	prompt, continuation := jaqlPrompt, "      "
	if !isTerminal(s.inv.Stdin) {
		prompt, continuation = "\n"+jaqlPrompt, ""
	}
	return prompter{
		history: "jaql", prompt: func() string { return prompt }, continuation: func() string { return continuation }, echoPrompt: true,
		onlySemicolons: true, complete: syntax.Complete, oneLine: syntax.OneLine,
	}.loop(s.inv, func(ctx context.Context, source *diag.Source) bool { return s.runEach(ctx, source, io.Discard) })
}

// runEach goes on after a failure, and reports whether the session is over.
func (s *jaqlShell) runEach(ctx context.Context, source *diag.Source, echo io.Writer) (over bool) {
	for script := s.session.Open(source); ctx.Err() == nil; {
		start := script.Offset()
		statement, err := script.Next(ctx)
		if err == nil && statement.Kind == syntax.End {
			break
		}
		fmt.Fprint(echo, "\n", jaqlPrompt, source.Text[start:script.Offset()])
		if err == nil && statement.Kind == syntax.Quit {
			return true
		}
		if err == nil {
			err = script.Run(ctx, statement)
		}
		if err != nil && ctx.Err() == nil {
			if s.log(err); s.inv.Fail(err, 0) != 0 {
				return true
			}
		}
	}
	return s.inv.Context.Err() != nil
}

func (s *jaqlShell) log(problem error) {
	if s.logFile != "" {
		s.inv.appendToLog(s.logFile, problem)
	}
}
