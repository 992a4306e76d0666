package process

import (
	"io"
	"os"
	"sync/atomic"
)

// Output is a standard output that remembers a write that failed, so that no caller can lose one.
// A program that is given it gets the file itself, and answers for its own writes.
type Output struct {
	file    *os.File
	failure atomic.Pointer[error]
}

// Watch returns the Output of a file.
func Watch(file *os.File) *Output { return &Output{file: file} }

func (o *Output) Write(data []byte) (int, error) {
	count, err := o.file.Write(data)
	if err != nil {
		failure := err
		o.failure.CompareAndSwap(nil, &failure)
	}
	return count, err
}

// ReadFrom lets the system copy where it can. A failure may be the source's, and is left to the caller.
func (o *Output) ReadFrom(from io.Reader) (int64, error) { return o.file.ReadFrom(from) }

// Failure is the first failure of a Write, if any.
func (o *Output) Failure() error {
	if failure := o.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Unwatched undoes Watch.
func Unwatched(to io.Writer) io.Writer {
	if o, ok := to.(*Output); ok {
		return o.file
	}
	return to
}
