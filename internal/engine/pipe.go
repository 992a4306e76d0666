package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/textfile"
)

// pipe writes each task's rows to a scratch file, runs the programs side by
// side as those files are finished, and scans the files that they leave. So a
// program may read and write at any pace, or stop early, and nothing blocks.
func (j *job) pipe(n *plan.Pipe, want layout, p pipeline) error {
	scratch, err := j.ScratchDir()
	if err == nil {
		scratch, err = os.MkdirTemp(scratch, "pipe")
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithCancel(j.ctx)
	defer cancel()
	programs := &programs{execution: j.execution, Program: n.Program, scratch: scratch, firstTask: j.firstTask, spareFolders: make(chan *taskFolder, j.Workers)}
	programs.group, programs.ctx = errgroup.WithContext(ctx)
	programs.group.SetLimit(j.Workers)
	if err = j.write(&plan.Write{Source: n.Source, Input: n.Input, Fields: n.Fields, Format: n.Feed}, programs); err != nil {
		cancel()
	}
	if failure := programs.group.Wait(); err != nil || failure != nil {
		return diag.Locate(firstCause(err, failure), n.Position)
	}
	scan := &plan.Scan{Source: n.Source, Format: n.Result, Fields: n.Outputs}
	for task := range programs.tasks {
		info, err := os.Stat(programs.path(task, "out"))
		if err != nil {
			return err
		}
		uri := scratchScheme + programs.path(task, "out")
		scan.Splits = append(scan.Splits, format.Split{File: uri, Size: info.Size(), Length: info.Size(), Task: task})
	}
	return j.scan(scan, nil, nil, want, p)
}

// firstCause prefers the writer's failure, unless that only followed from a program's.
func firstCause(writing, running error) error {
	if writing == nil || running != nil && errors.Is(writing, context.Canceled) {
		return running
	}
	return writing
}

// scratchScheme marks the paths of the engine's own files among URIs.
const scratchScheme = "scratch:"

// programs is the Output that starts a program for each part.
type programs struct {
	*execution
	plan.Program
	scratch string
	tasks   int
	group   *errgroup.Group
	ctx     context.Context
	// firstTask is the job's.
	firstTask int
	// spareFolders has room for those of all tasks that can run at once.
	spareFolders chan *taskFolder
	// The first task finds the command's args for all.
	resolving  sync.Once
	args       []string
	unresolved error
}

func (p *programs) path(task int, suffix string) string {
	return filepath.Join(p.scratch, strconv.Itoa(task)+"."+suffix)
}

func (p *programs) Create(task int) (io.WriteCloser, error) {
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	p.tasks++
	if p.Runner != "" {
		return p.startRunner(task), nil
	}
	file, err := os.Create(p.path(task, "in"))
	return taskInput{file, p, task}, err
}

type taskInput struct {
	*os.File
	programs *programs
	task     int
}

func (t taskInput) Close() error {
	t.programs.group.Go(func() error {
		return errors.Join(t.programs.runTask(t.task, t.File), t.File.Close(), os.Remove(t.Name()))
	})
	return nil
}

func (p *programs) runTask(task int, input *os.File) error {
	output, err := os.Create(p.path(task, "out"))
	if err != nil {
		return err
	}
	defer output.Close()
	size, err := input.Seek(0, io.SeekCurrent)
	if err != nil || size == 0 {
		return err
	}
	command := p.Host
	p.Meter.Keep(size)
	// A pipe, as Hadoop gives: a program that opens /dev/stdin twice must not start again.
	command.Stdin, command.Stdout = (&growingFile{file: input, ctx: p.ctx, meter: p.Meter, size: size, closed: true}).reader(), output
	if p.Input != "" || p.Output != "" || len(p.Files) > 0 || len(p.Kept) > 0 {
		command.Dir = p.path(task, "dir")
		if err := p.furnish(command.Dir, input.Name()); err != nil {
			return err
		}
	}
	if p.Input != "" {
		command.Stdin = nil
	}
	if p.Output != "" {
		command.Stdout = nil
	}
	command.Env = command.Env.With(p.Env...).With("PATH=" + command.Env.Get("PATH") + string(os.PathListSeparator) + command.Dir)
	if p.resolving.Do(func() { p.args, p.unresolved = p.resolve(command) }); p.unresolved != nil {
		return p.unresolved
	}
	var tail process.Tail
	if command.Args = p.args; p.Words != nil {
		command.Stderr = &tail
	} else if p.Unwatched {
		command.Stderr = io.MultiWriter(&tail, cmp.Or(command.Stderr, io.Discard))
	}
	switch code, err := command.Run(p.ctx); {
	case err != nil || p.ctx.Err() != nil:
		return errors.Join(p.ctx.Err(), err)
	case code != 0:
		hint := "What it wrote to standard error is above."
		if p.Words != nil || p.Unwatched {
			hint = tail.String()
		}
		return diag.Errorf("`%s` failed with exit status %d", p.Command, code).WithHint("%s", hint)
	}
	return p.collect(task, command.Dir)
}

// collect takes the output files from a task's working directory.
func (p *programs) collect(task int, dir string) error {
	for _, name := range append([]string{p.Output}, p.Kept...) {
		from, to := filepath.Join(dir, name), p.path(task, "out")
		if name == "" {
			continue
		} else if _, err := os.Stat(from); err != nil {
			return diag.Errorf("`%s` did not write its output file %s", p.Command, name)
		}
		if name != p.Output {
			if p.KeptIn == "" {
				continue
			}
			to = filepath.Join(p.KeptIn, name, fmt.Sprintf("part-%05d", task))
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(from, to)); err != nil {
			return err
		}
	}
	return nil
}

func (p *programs) resolve(command process.Command) ([]string, error) {
	if p.Words != nil {
		args, err := command.Resolve(p.ctx, p.Words)
		if err != nil {
			err = diag.Errorf("cannot run `%s`: %s", p.Command, diag.From(err).Message).WithHint("%s", diag.From(err).Hint)
		}
		return args, err
	}
	shell := p.Host.Env.Find("bash")
	if shell == "" {
		return nil, diag.Errorf("bash is not on the PATH, and `%s` needs it", p.Command)
	}
	return []string{shell, "-c", p.Command}, nil
}

// furnish makes a task's own working directory: the files that it was promised,
// and but for a runner, links to all else in the job's, so that its own files overwrite none of those.
func (p *programs) furnish(dir, input string) error {
	err := os.Mkdir(dir, 0o700)
	for _, file := range p.Files {
		if err == nil {
			err = p.place(file, filepath.Join(dir, file.Name))
		}
	}
	if err == nil && p.Input != "" {
		err = os.Link(input, filepath.Join(dir, p.Input))
	}
	if p.Runner != "" {
		return err
	}
	entries, listErr := os.ReadDir(p.Host.Dir)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name != p.Output && !slices.Contains(p.Kept, name) {
			if err = os.Symlink(filepath.Join(p.Host.Dir, name), filepath.Join(dir, name)); errors.Is(err, fs.ErrExist) {
				err = nil
			}
		}
	}
	return errors.Join(err, listErr)
}

// place copies a file or a folder, since a cluster makes what it ships executable.
func (p *programs) place(file plan.PlacedFile, to string) error {
	var from format.File
	var err error
	if file.Local {
		if !filepath.IsAbs(file.Path) {
			file.Path = filepath.Join(p.Host.Dir, file.Path)
		}
		if info, err := os.Stat(file.Path); err == nil && info.IsDir() {
			return os.Symlink(file.Path, to)
		}
		from, err = os.Open(file.Path)
	} else if children, isFolder, listErr := p.Folder(file.Path); isFolder {
		err = errors.Join(listErr, os.Mkdir(to, 0o700))
		for _, child := range children {
			if name := path.Base(child); err == nil {
				err = p.place(plan.PlacedFile{Path: child, Name: path.Join(file.Name, name)}, filepath.Join(to, name))
			}
		}
		return err
	} else {
		from, err = p.Open(file.Path)
	}
	if err != nil {
		return diag.Errorf("`%s` needs the file %s: %w", p.Command, file.Name, err)
	}
	defer from.Close()
	// A child that another task forked meanwhile would hold the copy open for writing, and so keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	return errors.Join(copyProgram(file.Name, copied, io.NewSectionReader(from, 0, math.MaxInt64)), copied.Close())
}

// maxScriptBytes is the size of the largest script whose line ends are mended.
const maxScriptBytes = 1 << 20

// copyProgram drops the byte-order mark and the CRs that an editor left in a script, since a shell misreads them.
// A script has a #! line, or is called *.sh.
func copyProgram(name string, to io.Writer, from io.Reader) error {
	start, err := io.ReadAll(io.LimitReader(from, maxScriptBytes))
	mark, _ := textfile.ByteOrderMark(start) // UTF-16 is refused if the file is run.
	isScript := bytes.HasPrefix(start[mark:], []byte("#!")) || path.Ext(name) == ".sh"
	// What has a zero byte may be a script with an archive at its end.
	if isScript && len(start) < maxScriptBytes && bytes.IndexByte(start, 0) < 0 {
		if text, err := textfile.Decode(name, start); err == nil {
			start = []byte(text)
		}
	}
	if err == nil {
		_, err = io.Copy(to, io.MultiReader(bytes.NewReader(start), from))
	}
	return err
}

// open is Config.Open, for the engine's own files too.
func (r *execution) open(uri string) (format.File, error) {
	if path, own := strings.CutPrefix(uri, scratchScheme); own {
		return os.Open(path)
	}
	return r.Open(uri)
}
