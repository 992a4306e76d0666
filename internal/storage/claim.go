package storage

import "io"

// Claimer is a file whose writes can go on side by side.
type Claimer interface {
	// Claim is a Write that only gives data its place. The function that it returns writes it there.
	// That may run concurrently with any call but Close, and must have returned before Close.
	Claim(data []byte) (write func() error)
}

// Claim uses a Claimer's method, and otherwise writes at once.
func Claim(to io.Writer, data []byte) (write func() error) {
	if claimer, ok := to.(Claimer); ok {
		return claimer.Claim(data)
	}
	_, err := to.Write(data)
	return func() error { return err }
}

// Counted tells count the size of all that is written to a file, or claimed in it.
func Counted(file io.WriteCloser, count func(bytes int64)) io.WriteCloser {
	return counted{file, count}
}

type counted struct {
	io.WriteCloser
	count func(bytes int64)
}

func (f counted) Claim(data []byte) func() error {
	f.count(int64(len(data)))
	return Claim(f.WriteCloser, data)
}

func (f counted) Write(data []byte) (int, error) {
	f.count(int64(len(data)))
	return f.WriteCloser.Write(data)
}
