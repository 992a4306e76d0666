package engine

import (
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
func (p *programs) startRunner(task int, file *os.File) io.WriteCloser {
	input := &growingFile{file: file, meter: p.Meter, ctx: p.ctx, grown: make(chan struct{})}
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
type growingFile struct {
	file  *os.File
	ctx   context.Context
	meter *progress.Meter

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
		g.meter.Keep(int64(written))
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

func (g *growingFile) reader() *Feed { return &Feed{from: g} }

// Feed reads a task's input as it is written.
type Feed struct {
	from    *growingFile
	offset  atomic.Int64
	waiting atomic.Bool
}

// Progress gives how much has been read, and whether the reader is waiting for more. Any goroutine may ask.
func (f *Feed) Progress() (bytes int64, waiting bool) { return f.offset.Load(), f.waiting.Load() }

// ready waits for bytes that have not been read, and says how many there are.
func (f *Feed) ready() (int64, error) {
	defer f.waiting.Store(false)
	for g := f.from; ; {
		g.mutex.Lock()
		unread, ended, grown := g.size-f.offset.Load(), g.closed || g.discarded, g.grown
		g.mutex.Unlock()
		if unread > 0 {
			return unread, nil
		} else if ended {
			return 0, io.EOF
		}
		f.waiting.Store(true)
		select {
		case <-grown:
		case <-g.ctx.Done():
			return 0, g.ctx.Err()
		}
	}
}

func (f *Feed) advance(bytes int64) {
	f.offset.Add(bytes)
	f.from.meter.Take(bytes)
}

func (f *Feed) Read(data []byte) (int, error) {
	unread, err := f.ready()
	if err != nil {
		return 0, err
	}
	count, err := f.from.file.ReadAt(data[:min(int64(len(data)), unread)], f.offset.Load())
	f.advance(int64(count))
	return count, err
}

// WriteTo gives a program the file's own pages, where the system can.
func (f *Feed) WriteTo(to io.Writer) (int64, error) {
	start, sender := f.offset.Load(), process.NewSender(to)
	for {
		unread, err := f.ready()
		if err == nil {
			unread, err = sender.Send(f.from.file, f.offset.Load(), unread)
			f.advance(unread)
		}
		if errors.Is(err, io.EOF) {
			return f.offset.Load() - start, nil
		} else if err != nil {
			return f.offset.Load() - start, err
		}
	}
}
