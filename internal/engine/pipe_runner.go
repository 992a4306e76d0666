package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/progress"
)

// Runner does one task of a Pipe in place of a command. It starts as the task's
// input begins to be written, also if that has no rows, and runs beside other tasks.
type Runner func(context.Context, Task) error

// Task is one share of a Pipe's work.
type Task struct {
	Number int
	// Input reads the task's rows from their start, each time that it is called.
	Input func() *Feed
	// Output is an empty file.
	Output *os.File
	// Furnish gives a working directory that holds just the program's files.
	Furnish func() (dir string, err error)
}

// startRunner returns the stream that feeds it.
func (p *programs) startRunner(task int) io.WriteCloser {
	input := &growingFile{path: p.path(task, "in"), meter: p.Meter, ctx: p.ctx, grown: make(chan struct{})}
	p.group.Go(func() error {
		output, err := os.Create(p.path(task, "out"))
		if err == nil {
			var folder *taskFolder
			select {
			case folder = <-p.spareFolders:
			default:
				folder = &taskFolder{path: p.path(task, "dir")}
			}
			err = p.Runners[p.Runner](p.ctx, Task{p.firstTask + task, input.reader, output, func() (string, error) {
				return folder.path, folder.prepare(func(dir string) error { return p.furnish(dir, "") })
			}})
			p.spareFolders <- folder
			err = errors.Join(err, output.Close())
		}
		return errors.Join(err, input.discard())
	})
	return input
}

// growingFile is written by one goroutine while others read it, and never makes its writer wait.
// Its head stays in memory, so that each of thousands of small tasks needs no file.
type growingFile struct {
	path  string
	ctx   context.Context
	meter *progress.Meter

	mutex sync.Mutex
	head  []byte
	// file has all that follows the head, which no longer grows once there is one.
	file              *os.File
	size              int64
	closed, discarded bool
	// grown is closed, and replaced, at each change.
	grown chan struct{}
}

// headBytes is what a pipe holds, and so no more than a program may be behind what has been sent.
const headBytes = 64 << 10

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
		written, err := g.store(data)
		g.size += int64(written)
		g.meter.Keep(int64(written))
		return err
	})
}

func (g *growingFile) store(data []byte) (written int, err error) {
	if g.file == nil && len(g.head)+len(data) <= headBytes {
		g.head = append(g.head, data...)
		return len(data), nil
	}
	if g.file == nil {
		if g.file, err = os.Create(g.path); err != nil {
			return 0, err
		}
	}
	return g.file.Write(data)
}

func (g *growingFile) Close() error { return g.change(func() error { g.closed = true; return nil }) }

// discard drops the file, and whatever is still written to it.
func (g *growingFile) discard() error {
	return g.change(func() error {
		if g.discarded = true; g.file == nil {
			return nil
		}
		return errors.Join(g.file.Close(), os.Remove(g.path))
	})
}

func (g *growingFile) reader() *Feed { return &Feed{from: g} }

// Feed reads a task's input as it is written.
type Feed struct {
	from    *growingFile
	offset  atomic.Int64
	waiting atomic.Bool
}

// Progress gives how much has been read, and whether the reader is waiting for more. Any goroutine may ask.
func (f *Feed) Progress() (bytes int64, waiting bool) { return f.offset.Load(), f.waiting.Load() }

// unread is a Feed's next bytes: some of the head, or else a part of the file.
type unread struct {
	head         []byte
	file         *os.File
	offset, size int64
}

// ready waits for bytes that have not been read.
func (f *Feed) ready() (unread, error) {
	defer f.waiting.Store(false)
	for g, at := f.from, f.offset.Load(); ; {
		g.mutex.Lock()
		head, file, size, ended, grown := g.head, g.file, g.size, g.closed || g.discarded, g.grown
		g.mutex.Unlock()
		switch {
		case at < int64(len(head)):
			return unread{head: head[at:]}, nil
		case at < size:
			return unread{file: file, offset: at - int64(len(head)), size: size - at}, nil
		case ended:
			return unread{}, io.EOF
		}
		f.waiting.Store(true)
		select {
		case <-grown:
		case <-g.ctx.Done():
			return unread{}, g.ctx.Err()
		}
	}
}

func (f *Feed) advance(bytes int64) {
	f.offset.Add(bytes)
	f.from.meter.Take(bytes)
}

func (f *Feed) Read(data []byte) (count int, err error) {
	next, err := f.ready()
	if count = copy(data, next.head); next.file != nil {
		count, err = next.file.ReadAt(data[:min(int64(len(data)), next.size)], next.offset)
	}
	f.advance(int64(count))
	return count, err
}

// WriteTo gives a program the file's own pages, where the system can.
func (f *Feed) WriteTo(to io.Writer) (int64, error) {
	start, sender := f.offset.Load(), process.NewSender(to)
	for {
		next, err := f.ready()
		var sent int64
		if next.file != nil {
			sent, err = sender.Send(next.file, next.offset, next.size)
		} else if err == nil {
			sent, err = bytes.NewReader(next.head).WriteTo(to)
		}
		f.advance(sent)
		if errors.Is(err, io.EOF) {
			return f.offset.Load() - start, nil
		} else if err != nil {
			return f.offset.Load() - start, err
		}
	}
}
