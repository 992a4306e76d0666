package pigsession

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/fsshell"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/storage"
)

// fileCommand follows GruntParser.
func (r Runner) fileCommand(ctx context.Context, command *pig.FileCommand) (err error) {
	defer func() { err = diag.Locate(err, command.Position) }()
	args := command.Args
	r.Storage = r.Storage.WithDir(command.Dir)
	switch command.Name {
	case "fs":
		return r.fileShell(ctx, "fs "+strings.Join(args, " "), args...)
	case "mapreduce":
		return r.mapReduce(command)
	case "sh":
		return r.runProgram(ctx, r.Stdout, "sh", strings.Join(args, " "))
	case "cp", "mv", "copyfromlocal", "copytolocal":
		return r.transfer(ctx, command.Name, args[0], args[1])
	}
	act := map[string]func(string) error{
		"rm": r.Storage.Remove, "rmf": r.Storage.Remove, "mkdir": r.Storage.MkdirAll,
		"cat": r.cat, "ls": r.list, "cd": r.checkFolder, "pwd": r.printURI,
	}[command.Name]
	if len(args) == 0 && command.Name != "cd" {
		args = []string{"."}
	}
	for _, path := range args {
		if err := act(path); err != nil && (command.Name != "rmf" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func (r Runner) fileShell(ctx context.Context, what string, args ...string) error {
	if (fsshell.Shell{Storage: r.Storage, Stdout: r.Stdout, Stderr: r.Stderr}).Run(ctx, args) != 0 {
		return cmp.Or(ctx.Err(), error(diag.Errorf("%s failed", what)))
	}
	return nil
}

// runProgram gives a command to the first of a shell and sh that is on the PATH.
func (r Runner) runProgram(ctx context.Context, stdout io.Writer, shell, command string) error {
	program := r.Env.Find(shell, "sh", "/bin/sh")
	if program == "" {
		return diag.Errorf("there is no %s on the PATH to run the command with", shell)
	}
	code, err := process.Command{Args: []string{program, "-c", command}, Env: r.Env, Dir: r.Dir, Stdout: stdout, Stderr: r.Stderr, Group: r.NoTerminal}.Run(ctx)
	if code != 0 && ctx.Err() == nil {
		return diag.Errorf("the command `%s` ended with exit code %d", strings.TrimPrefix(command, "exec "), code)
	}
	return cmp.Or(ctx.Err(), err)
}

// transfer moves or copies. Like FileUtil.copy, it makes missing parents, and a copy replaces a file.
func (r Runner) transfer(ctx context.Context, command, from, to string) (err error) {
	source, target, local := r.Storage, r.Storage, r.Storage.Local()
	if here, _ := r.Storage.Resolve("."); storage.IsLocal(here) {
		local = r.Storage
	}
	flags := []string{"-cp", "-f"}
	switch command {
	case "mv":
		flags = []string{"-mv"}
	case "copyfromlocal":
		source = local
	case "copytolocal":
		target = local
	}
	if _, err := source.Stat(from); err != nil && !storage.HasGlob(from) {
		return source.Missing(from)
	}
	if from, err = source.Resolve(from); err != nil {
		return err
	}
	if to, err = target.Resolve(to); err != nil {
		return err
	}
	if err := target.MkdirAll(storage.Parent(to)); err != nil {
		return err
	}
	return r.fileShell(ctx, command, append(flags, from, to)...)
}

func (r Runner) checkFolder(path string) error {
	entry, err := r.Storage.Stat(path)
	if err == nil && !entry.IsDir {
		return diag.Errorf("%s is a file, not a folder", path)
	}
	return err
}

func (r Runner) printURI(path string) error {
	uri, err := r.Storage.Resolve(path)
	if err == nil {
		_, err = fmt.Fprintln(r.Stdout, uri)
	}
	return err
}

// contents lists a folder, or else the one file.
func (r Runner) contents(path string) ([]storage.Entry, error) {
	entry, err := r.Storage.Stat(path)
	if err == nil && entry.IsDir {
		return r.Storage.List(path)
	}
	return []storage.Entry{entry}, err
}

func (r Runner) list(path string) error {
	entries, err := r.contents(path)
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, entry := range entries {
		if entry.IsDir {
			fmt.Fprintf(&lines, "%s\t<dir>\n", entry.URI)
			continue
		}
		attributes, err := r.Storage.AttributesOf(entry)
		if err != nil {
			return err
		}
		fmt.Fprintf(&lines, "%s<r %d>\t%d\n", entry.URI, attributes.Replication, entry.Size)
	}
	_, err = io.WriteString(r.Stdout, lines.String())
	return err
}

// cat prints a file, or each file in a folder.
func (r Runner) cat(path string) error {
	entries, err := r.contents(path)
	for _, entry := range entries {
		if err == nil && !entry.IsDir {
			err = r.printFile(entry.URI)
		}
	}
	return err
}

func (r Runner) printFile(uri string) error {
	file, err := r.Storage.Open(uri)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(r.Stdout, io.NewSectionReader(file, 0, file.Size()))
	return err
}
