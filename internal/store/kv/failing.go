package kv

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// retryDelay spaces the tries of a flush or a compaction that fails.
const retryDelay = time.Second

// failingFS keeps order when the disk is full or failing. Left to itself, Pebble panics if it
// cannot end or begin a log, and repeats a failed flush without pause or end.
type failingFS struct {
	vfs.FS
	log logger
	// opened is set once Pebble no longer returns a log's errors, and closing once no work is worth waiting for.
	opened, closing atomic.Bool
	retrying        atomic.Bool
	// failures has the error of some background work, until that is taken.
	failures chan error
}

func (fs *failingFS) Unwrap() vfs.FS { return fs.FS }

func (fs *failingFS) listener() *pebble.EventListener {
	return &pebble.EventListener{
		WALCreated: func(info pebble.WALCreateInfo) { _ = fs.checkLog(info.Err) },
		BackgroundError: func(err error) {
			fs.log.Errorf("background error: %v", err)
			fs.retrying.Store(true)
			select {
			case fs.failures <- err:
			default:
			}
		},
	}
}

func (fs *failingFS) checkLog(err error) error {
	if err != nil && fs.opened.Load() {
		fs.log.Fatalf("%v", err)
	}
	return err
}

func (fs *failingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	// Pebble holds no lock while it makes a table.
	if strings.HasSuffix(name, ".sst") && fs.retrying.Swap(false) && !fs.closing.Load() {
		time.Sleep(retryDelay)
	}
	file, err := fs.FS.Create(name, category)
	return fs.wrap(name, file, err)
}

func (fs *failingFS) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.ReuseForWrite(old, name, category)
	return fs.wrap(name, file, err)
}

func (fs *failingFS) wrap(name string, file vfs.File, err error) (vfs.File, error) {
	if err != nil || !strings.HasSuffix(name, ".log") {
		return file, err
	}
	return failingLog{file, fs}, nil
}

type failingLog struct {
	vfs.File
	fs *failingFS
}

func (l failingLog) Write(data []byte) (int, error) {
	count, err := l.File.Write(data)
	return count, l.fs.checkLog(err)
}

func (l failingLog) Sync() error     { return l.fs.checkLog(l.File.Sync()) }
func (l failingLog) SyncData() error { return l.fs.checkLog(l.File.SyncData()) }
func (l failingLog) Close() error    { return l.fs.checkLog(l.File.Close()) }
