package pigsession

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/fsshell"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Program is a Python script that drives Pig through org.apache.pig.scripting.
type Program struct {
	Config
	Source *diag.Source
	// Args is its sys.argv.
	Args []string
	// ReadProperties adds a file's properties.
	ReadProperties func(name string, to *pig.Properties) error

	// preamble holds the statements that come before each script.
	preamble strings.Builder
	outputs  []programOutput
	// runs counts the scripts that it ran, and failures those that failed.
	runs, failures int
}

// programOutput is a STORE, with the shell that knows its function.
type programOutput struct {
	pig.Stored
	shell *Shell
}

// Run returns Pig's exit code, which also tells whether any of the program's scripts failed.
func (p *Program) Run(ctx context.Context) (int, error) {
	p.scripts, p.java = p.newPool(), p.newJava()
	defer p.java.Close()
	p.scripts.Begin(ctx)
	defer p.scripts.Reset()
	status, err := p.scripts.RunMain(&scriptfn.Library{Language: scriptfn.Jython, Source: p.Source}, p.Args, func(request string, args []any) (any, error) {
		return p.serve(ctx, request, args)
	})
	switch {
	case err != nil:
		return ExitScript, err
	case status != 0:
		return ExitScript, diag.Errorf("%s ended with sys.exit(%d)", p.Source.Name, status)
	case p.failures == 0:
		return 0, nil
	case p.failures == p.runs:
		return ExitJobFailed, nil
	}
	return ExitSomeJobsFailed, nil
}

// serve answers a request of sengi_embedded.py.
func (p *Program) serve(ctx context.Context, request string, args []any) (any, error) {
	first := fmt.Sprint(args[0])
	switch request {
	case "run":
		return p.runScript(ctx, args[0] == true, args[1:])
	case "inspect":
		return nil, p.inspect(ctx, first, args[1:])
	case "rows", "count", "bytes":
		return p.outputs[args[0].(int32)].read(ctx, request)
	case "read":
		source, err := p.ReadScript(first)
		if err != nil {
			return nil, err
		}
		return strings.ToValidUTF8(source.Text, "\ufffd"), nil
	case "fs":
		words := strings.Fields("-" + strings.TrimPrefix(strings.TrimSpace(first), "-"))
		return int32(int8(fsshell.Shell{Storage: p.Storage, Stdout: p.Stdout, Stderr: p.Stderr}.Run(ctx, words))), nil
	case "set":
		return nil, p.Properties.Set(first, fmt.Sprint(args[1]))
	case "properties":
		return nil, p.ReadProperties(first, &p.Properties)
	case "prepend":
		p.preamble.WriteString(first + "\n")
		return nil, nil
	}
	return nil, diag.New(diag.Unsupported, "sengi does not run Pig.%s", request)
}

// prepare takes a script's text, the file and line that compiled it, and its parameters.
func (p *Program) prepare(ctx context.Context, query []any) (*Shell, *diag.Source, error) {
	config, text, file := p.Config, fmt.Sprint(query[0]), fmt.Sprint(query[1])
	config.Parameters = nil
	shell, err := NewShell(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range query[3].([]vector.Entry) {
		if name, value := fmt.Sprint(entry.Key), fmt.Sprint(entry.Value); strings.HasPrefix(value, "'") {
			shell.parameters.Bind(name, strings.TrimSuffix(value[1:], "'"))
		} else {
			shell.parameters.Bind(name, value)
		}
	}
	// As in Pig.replaceParameters, the command line wins.
	if err := shell.parameters.Define(p.Parameters...); err != nil {
		return nil, nil, err
	}
	if p.definesFunctionsFor(text) {
		if err := shell.Register(scriptfn.Jython, p.Source, ""); err != nil {
			return nil, nil, err
		}
	}
	if _, _, err := shell.compile(ctx, diag.NewSource(p.Source.Name+" (Pig.define and Pig.register)", p.preamble.String())); err != nil {
		return nil, nil, err
	}
	source := diag.NewSource(file, text)
	if before, _, found := strings.Cut(p.Source.Text, text); found && query[2] != int32(0) {
		source.LinesBefore = strings.Count(before, "\n")
	} else if query[2] != int32(0) {
		source.Name = fmt.Sprintf("%s (the script compiled at line %d)", file, query[2])
	}
	return shell, source, nil
}

// definesFunctionsFor reports whether a script names one of the program's own functions, and the program can be loaded without running it.
func (p *Program) definesFunctionsFor(script string) bool {
	script += p.preamble.String()
	return regexp.MustCompile(`if\s+__name__\s*==\s*["']__main__["']`).MatchString(p.Source.Text) &&
		slices.ContainsFunc(regexp.MustCompile(`(?m)^def\s+(\w+)`).FindAllStringSubmatch(p.Source.Text, -1), func(definition []string) bool {
			return strings.Contains(script, definition[1])
		})
}

// runScript returns the arguments of PigStats. A mistake in the script is an error, unless it is one of several.
func (p *Program) runScript(ctx context.Context, oneOfSeveral bool, query []any) (any, error) {
	shell, source, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	started, message := time.Now(), ""
	code, err := shell.Run(ctx, source)
	if err != nil && (ctx.Err() != nil || !oneOfSeveral && code != ExitJobFailed && code != ExitSomeJobsFailed) {
		return nil, err
	}
	if p.runs++; err != nil {
		diag.Print(p.Stderr, err)
		p.failures, message = p.failures+1, strings.ToValidUTF8(err.Error(), "\ufffd")
	}
	outputs := []any{}
	for _, stored := range shell.Stores() {
		entry, missing := p.Storage.Stat(stored.Path)
		outputs = append(outputs, vector.Tuple{
			int32(len(p.outputs)), stored.Alias, cmp.Or(entry.URI, stored.Path), cmp.Or(stored.Function, "org.apache.pig.builtin.PigStorage"), missing == nil,
		})
		p.outputs = append(p.outputs, programOutput{stored, shell})
	}
	return vector.Tuple{int32(code), message, time.Since(started).Milliseconds(), outputs}, nil
}

// inspect runs a command such as DESCRIBE after a script that it does not run.
func (p *Program) inspect(ctx context.Context, command string, query []any) error {
	shell, source, err := p.prepare(ctx, query)
	if err != nil {
		return err
	}
	if _, _, err := shell.compile(ctx, source); err != nil {
		return err
	}
	_, err = shell.Run(ctx, diag.NewSource(p.Source.Name+" (BoundScript)", command))
	return err
}

// read loads an output with the function that stored it, as OutputStats does, and gives its rows, their count or its size.
func (o programOutput) read(ctx context.Context, what string) (any, error) {
	runner := o.shell.config.Runner
	if what == "bytes" {
		files, err := runner.Storage.Inputs(o.Path, storage.InputOptions{Recursive: true})
		var size int64
		for _, file := range files {
			size += file.Size
		}
		return size, err
	}
	load := fmt.Sprintf("stored = LOAD %s USING %s(%s);", syntax.Quote(o.Path), cmp.Or(o.Function, "PigStorage"), o.Arguments)
	if _, _, err := o.shell.compile(ctx, diag.NewSource("OutputStats", load)); err != nil {
		return nil, err
	}
	table, err := o.shell.LatestTable()
	if err == nil {
		err = runner.listSplits(table.Job)
	}
	if err != nil {
		return nil, err
	}
	all := &collection{node: table.Job.Write.Input, value: table.Row}
	if what == "rows" {
		all.keep = math.MaxInt32
	}
	if err := runner.collect(ctx, []*collection{all}, nil); err != nil || what == "count" {
		return int64(all.count), err
	}
	rows := make([]any, all.count)
	for row := range rows {
		fields, _ := pigfn.Box(all.values, row).(vector.Tuple)
		rows[row] = moreslices.Map(fields, func(field any) any {
			if field == nil {
				return nil
			}
			return strings.ToValidUTF8(pigfn.Show(field), "\ufffd")
		})
	}
	return rows, nil
}
