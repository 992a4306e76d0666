package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/session/pigsession"
	"github.com/sengi-project/sengi/internal/storage"
)

func runPig(inv *Invocation) int {
	options, err := parsePigOptions(inv)
	switch {
	case err != nil:
		return inv.Fail(err, pigsession.ExitUsage)
	case options.reply != "":
		fmt.Fprintln(inv.Stdout, options.reply)
		return 0
	case (options.check || options.dryRun) && (options.file == "" || options.statements != nil):
		return inv.Fail(diag.Errorf("-check and -dryrun need a script file"), pigsession.ExitUsage)
	}
	code, err := options.run(inv)
	if err != nil {
		return options.fail(inv, err, code)
	}
	return code
}

func (o *pigOptions) run(inv *Invocation) (code int, err error) {
	config := pigsession.Config{
		Runner:     pigsession.Runner{Settings: inv.Settings, Storage: inv.Storage, Env: inv.Env, Dir: inv.Dir, Stdin: inv.Stdin, Stdout: inv.Stdout, Stderr: inv.Stderr},
		Properties: o.properties, Parameters: append(o.fileParameters, o.parameters...),
		ReadScript:  func(name string) (*diag.Source, error) { return readPigScript(inv, name) },
		Interactive: o.statements == nil && o.file == "", CheckOnly: o.check || o.dryRun,
	}
	if err := o.place(inv, &config); err != nil {
		return pigsession.ExitUsage, err
	}
	source := o.statements
	if source == nil && o.file != "" {
		if source, err = readPigScript(inv, o.file); err != nil {
			return pigsession.ExitIO, err
		}
		if language := cmp.Or(o.language, embeddingLanguage(source)); language != "" {
			return o.runProgram(inv, config, language, source)
		}
		if len(o.args) > 1 {
			diag.Print(inv.Stderr, diag.New(diag.Warning, "what follows the script's name is ignored, as in Pig: %s", strings.Join(o.args[1:], " ")).
				WithHint("Options go before it."))
		}
	}
	shell, err := pigsession.NewShell(inv.Context, config)
	if err != nil {
		return pigsession.ExitIO, err
	}
	defer shell.Close()
	if o.statements == nil {
		if code, err := o.bootUp(inv, shell); err != nil {
			return code, err
		}
	}
	switch {
	case source == nil:
		return o.grunt(inv, shell)
	case o.dryRun:
		written, code, err := shell.DryRun(source, inv.Path(o.file))
		if err != nil {
			return code, err
		}
		fmt.Fprintln(inv.Stderr, "The dry run wrote", strings.Join(written, " and "))
		return 0, nil
	}
	if code, err = shell.Run(inv.Context, source); err == nil && o.check {
		fmt.Fprintln(inv.Stderr, source.Name, "syntax OK")
	}
	return code, err
}

// place gives a script its file system, and the jars that it runs there.
func (o *pigOptions) place(inv *Invocation, config *pigsession.Config) (err error) {
	if o.local {
		config.Storage = inv.Storage.Local()
	} else if o.defaultFS != "" {
		config.Storage, err = inv.Storage.WithDefault(o.defaultFS)
	}
	config.RunJar = func(files *storage.Namespace, args []string) int {
		within := *inv
		within.Storage = files
		return within.jar(args)
	}
	return err
}

// embeddingLanguage follows ScriptEngine.getSupportedScriptLang. It gives "" for Pig Latin.
func embeddingLanguage(source *diag.Source) string {
	if line, _, _ := strings.Cut(source.Text, "\n"); strings.HasPrefix(line, "#!") {
		for word, language := range map[string]string{"ython": "jython", "ruby": "jruby"} {
			if strings.Contains(line[strings.LastIndexByte(line, '/')+1:], word) {
				return language
			}
		}
	}
	return map[string]string{".py": "jython", ".rb": "jruby", ".js": "javascript", ".groovy": "groovy"}[filepath.Ext(source.Name)]
}

func (o *pigOptions) runProgram(inv *Invocation, config pigsession.Config, language string, source *diag.Source) (int, error) {
	switch language, err := pig.ScriptLanguage(language); {
	case err != nil:
		return pigsession.ExitScript, err
	case language != scriptfn.Jython:
		return pigsession.ExitScript, diag.New(diag.Unsupported, "sengi does not run Pig embedded in %s", language).WithHint("It runs Pig embedded in Python.")
	case config.CheckOnly:
		// Pig would run the program.
		return pigsession.ExitUsage, diag.Errorf("-check and -dryrun take Pig Latin, not Python")
	}
	if len(o.args) == 0 || o.args[0] != o.file {
		o.args = append([]string{o.file}, o.args...)
	}
	program := &pigsession.Program{Config: config, Source: source, Args: o.args, ReadProperties: func(name string, to *pig.Properties) error {
		read := pigOptions{properties: *to}
		err := read.readProperties(inv, name)
		*to = read.properties
		return err
	}}
	return program.Run(inv.Context)
}

// bootUp runs the user's first statements, if there are any.
func (o *pigOptions) bootUp(inv *Invocation, shell *pigsession.Shell) (int, error) {
	name := o.properties.Get("pig.load.default.statements")
	if name == "" && inv.Settings.LoginDir == "" {
		return 0, nil
	}
	source, err := inv.ReadScript(cmp.Or(name, filepath.Join(inv.Settings.LoginDir, ".pigbootup")))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, nil
	case err != nil:
		return pigsession.ExitIO, err
	}
	return shell.Run(inv.Context, source)
}

// grunt runs statements as they come. Like Pig's shell, it goes on after a failure and ends with 0.
func (o *pigOptions) grunt(inv *Invocation, shell *pigsession.Shell) (int, error) {
	err := prompter{
		history: "pig", prompt: func() string { return "grunt> " }, continuation: func() string { return ">> " },
		complete: syntax.Complete, oneLine: syntax.OneLine, suggest: shell.Complete,
	}.loop(inv, func(ctx context.Context, source *diag.Source) (done bool) {
		_, err := shell.Run(ctx, source)
		if err != nil && ctx.Err() == nil {
			return o.fail(inv, err, 0) != 0
		}
		return shell.Quit()
	})
	if err != nil {
		return pigsession.ExitIO, err
	}
	return 0, nil
}

// fail is Invocation.Fail that also writes to the log file, if -l names one.
func (o *pigOptions) fail(inv *Invocation, err error, code int) int {
	if o.logFile != "" {
		if info, err := os.Stat(inv.Path(o.logFile)); err == nil && info.IsDir() {
			o.logFile = filepath.Join(o.logFile, fmt.Sprintf("pig_%d.log", time.Now().UnixMilli()))
		}
		inv.appendToLog(o.logFile, err)
	}
	return inv.Fail(err, code)
}

// readPigScript reads a local file, or one on the file system that its URI names.
func readPigScript(inv *Invocation, name string) (*diag.Source, error) {
	if !strings.Contains(name, ":/") {
		return inv.ReadScript(name)
	}
	file, err := inv.Storage.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return inv.readScriptFrom(name, io.NewSectionReader(file, 0, file.Size()))
}
