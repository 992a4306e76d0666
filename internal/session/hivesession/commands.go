package hivesession

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/fsshell"
)

// This file has the shell's commands that run something else. Each returns an exit code if it has printed its own failure.

// maxSourceDepth stops a script that sources itself.
const maxSourceDepth = 32

func (s *Session) source(ctx context.Context, name string) (int, error) {
	if s.sourcing == maxSourceDepth {
		return 0, diag.Errorf("source commands are nested more than %d deep", maxSourceDepth).WithHint("Look for a script that sources itself.")
	}
	script, err := s.ReadScript(name)
	if err != nil {
		return 0, err
	}
	s.sourcing++
	defer func() { s.sourcing-- }()
	return s.Run(ctx, script), nil
}

func (s *Session) dfs(ctx context.Context, line string) (int, error) {
	args, err := dfsArguments(line)
	if err != nil {
		return 0, err
	}
	shell := fsshell.Shell{Storage: s.Storage, Stdout: s.Stdout, Stderr: s.Stderr}
	if s.Results == nil {
		return shell.Run(ctx, args) & 0xff, nil
	}
	var output bytes.Buffer
	shell.Stdout = &output
	if code := shell.Run(ctx, args) & 0xff; code != 0 {
		return code, nil
	}
	var lines []string
	if output.Len() > 0 {
		lines = []string{strings.TrimSuffix(output.String(), "\n")}
	}
	return 0, s.printCommandLines("DFS Output", lines)
}

// dfsArguments cuts at white space outside quotes.
func dfsArguments(line string) (args []string, err error) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		var arg string
		if quote := line[:1]; quote == "'" || quote == `"` {
			var closed bool
			if arg, line, closed = strings.Cut(line[1:], quote); !closed {
				return nil, diag.Errorf("a %s is never closed", quote)
			}
		} else {
			arg = strings.Fields(line)[0]
			line = line[len(arg):]
		}
		args = append(args, arg)
	}
	return args, nil
}

// RunProgram runs what follows a !. As with Java's Runtime.exec, the line is cut at white space, and no shell sees it.
func (c Config) RunProgram(ctx context.Context, line string) (int, error) {
	program := c.Host
	program.Args, program.Stdout, program.Stderr = strings.Fields(line), c.Stdout, c.Stderr
	if len(program.Args) == 0 {
		return 0, diag.Errorf("a command must follow the !")
	}
	name := program.Args[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		program.Args[0] = filepath.Join(program.Dir, name)
	}
	if program.Args[0] = program.Env.Find(program.Args[0]); program.Args[0] == "" {
		return 0, diag.Errorf("there is no program %s", name).WithHint("No shell runs the command, so there are no pipes, quotes or built-in commands.")
	}
	code, err := program.Run(ctx)
	if err == nil {
		err = ctx.Err()
	}
	if code != 0 && err == nil {
		diag.Print(c.Stderr, diag.Errorf("%s failed with exit status %d", name, code))
	}
	return code, err
}
