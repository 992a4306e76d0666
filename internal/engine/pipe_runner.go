package engine

import (
	"context"
	"errors"
	"io"
	"os"
)

// Runner does one task of a Pipe in place of a command. It is called for tasks with no rows too, side by side.
type Runner func(context.Context, Task) error

// Task is one share of a Pipe's work.
type Task struct {
	Number int
	Input  *io.SectionReader
	// Output is an empty file.
	Output *os.File
	// Furnish makes the task's working directory afresh, with the program's files.
	Furnish func() (dir string, err error)
}

func (p *programs) callRunner(task int, input *io.SectionReader, output *os.File) error {
	dir := p.path(task, "dir")
	err := p.Runners[p.Runner](p.ctx, Task{task, input, output, func() (string, error) {
		return dir, errors.Join(os.RemoveAll(dir), p.furnish(dir, ""))
	}})
	return errors.Join(err, os.RemoveAll(dir))
}
