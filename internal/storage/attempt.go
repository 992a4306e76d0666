package storage

import (
	"os"
	"path"
	"sync"
)

// attempt is one try at writing a file.
type attempt struct {
	staging *diskStaging
	file    *os.File
	// temporary is empty for a task's attempt, which stays where it is until it is adopted.
	temporary, name string
	// Of the bytes claimed, the disk has been told of those before flushing.
	written, flushing int64
	// err is the first failure, after which the file can never count.
	err      error
	errMutex sync.Mutex
}

// writebackBytes is how much of a file gathers before the disk is told of it.
const writebackBytes = 16 << 20

func (a *attempt) fail(err error) error {
	a.errMutex.Lock()
	defer a.errMutex.Unlock()
	if a.err == nil && err != nil {
		a.err = a.staging.disk.failed("write", path.Join(a.staging.target, a.name), err)
	}
	return a.err
}

func (a *attempt) Write(data []byte) (int, error) {
	if err := a.Claim(data)(); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (a *attempt) Claim(data []byte) func() error {
	offset, unflushed := a.written, a.flushing
	if a.written += int64(len(data)); a.written-a.flushing >= writebackBytes {
		a.flushing = a.written
	}
	flushing := a.flushing
	return func() error {
		_, err := a.file.WriteAt(data, offset)
		if flushing > unflushed {
			startWriteback(a.file, unflushed, flushing-unflushed)
		}
		return a.fail(err)
	}
}

func (a *attempt) Close() error {
	if err := a.fail(a.file.Close()); err != nil || a.temporary == "" {
		return err
	}
	staged, err := a.staging.place(a.name)
	if err != nil {
		return a.fail(err)
	}
	return a.fail(a.staging.disk.tree.Rename(a.temporary, staged))
}
