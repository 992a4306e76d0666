package engine

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
)

// Runner does one task of a Pipe in place of a command. It starts as the task's
// input begins to be written, also if that has no rows, and runs beside other tasks.
type Runner func(context.Context, Task) error

// Task is one share of a Pipe's work.
type Task struct {
	Number int
	// Input reads the task's rows from their start, each time that it is called.
	Input func() io.Reader
	// Output is an empty file.
	Output *os.File
	// Furnish makes the task's working directory afresh, with the program's files.
	Furnish func() (dir string, err error)
}

// startRunner returns the stream that feeds it.
func (p *programs) startRunner(task int, file *os.File) io.WriteCloser {
	input := &growingFile{file: file, ctx: p.ctx, grown: make(chan struct{})}
	p.group.Go(func() error {
		output, err := os.Create(p.path(task, "out"))
		if err == nil {
			dir := p.path(task, "dir")
			err = p.Runners[p.Runner](p.ctx, Task{task, input.reader, output, func() (string, error) {
				return dir, errors.Join(os.RemoveAll(dir), p.furnish(dir, ""))
			}})
			err = errors.Join(err, output.Close(), os.RemoveAll(dir))
		}
		return errors.Join(err, input.discard())
	})
	return input
}

// growingFile is written by one goroutine while others read it, and never makes its writer wait.
type growingFile struct {
	file *os.File
	ctx  context.Context

	mutex             sync.Mutex
	size              int64
	closed, discarded bool
	// grown is closed, and replaced, at each change.
	grown chan struct{}
}

func (g *growingFile) change(update func() error) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	close(g.grown)
	g.grown = make(chan struct{})
	return update()
}

func (g *growingFile) Write(data []byte) (int, error) {
	return len(data), g.change(func() error {
		if g.discarded {
			return g.ctx.Err()
		}
		written, err := g.file.Write(data)
		g.size += int64(written)
		return err
	})
}

func (g *growingFile) Close() error { return g.change(func() error { g.closed = true; return nil }) }

// discard drops the file, and whatever is still written to it.
func (g *growingFile) discard() error {
	return g.change(func() error {
		g.discarded = true
		return errors.Join(g.file.Close(), os.Remove(g.file.Name()))
	})
}

func (g *growingFile) reader() io.Reader { return &follower{growingFile: g} }

type follower struct {
	*growingFile
	offset, known int64
}

func (f *follower) Read(data []byte) (int, error) {
	for f.offset == f.known {
		f.mutex.Lock()
		size, ended, grown := f.size, f.closed || f.discarded, f.grown
		f.mutex.Unlock()
		if f.known = size; f.offset < size {
			break
		} else if ended {
			return 0, io.EOF
		}
		select {
		case <-grown:
		case <-f.ctx.Done():
			return 0, f.ctx.Err()
		}
	}
	count, err := f.file.ReadAt(data[:min(int64(len(data)), f.known-f.offset)], f.offset)
	f.offset += int64(count)
	return count, err
}
