package jvm

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"sync"

	"github.com/sengi-project/sengi/internal/storage"
)

// remoteFiles serves the files of a cluster or bucket, which Java cannot open. It reads them through the bridge, and
// writes to a local file that is sent when it is closed.
type remoteFiles struct {
	// dir is for those local files.
	dir string

	mutex   sync.Mutex
	reading map[string]storage.File
	opened  int
	// writing has what sends each local file.
	writing map[string]func(io.Reader) error
}

// maxReadBytes bounds one reply.
const maxReadBytes = 1 << 20

// open gives an empty name, a handle and the size.
func (r *remoteFiles) open(file storage.File) []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.opened++
	handle := strconv.Itoa(r.opened)
	r.reading[handle] = file
	return []string{"", handle, strconv.FormatInt(file.Size(), 10)}
}

// read takes a handle, an offset and a length.
func (r *remoteFiles) read(args []string) ([]string, error) {
	r.mutex.Lock()
	file := r.reading[args[0]]
	r.mutex.Unlock()
	offset, offsetErr := strconv.ParseInt(args[1], 10, 64)
	length, lengthErr := strconv.ParseUint(args[2], 10, 31)
	if err := cmp.Or(offsetErr, lengthErr); err != nil || file == nil {
		return nil, cmp.Or(err, fs.ErrClosed)
	}
	data := make([]byte, min(length, maxReadBytes))
	count, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return []string{string(data[:count])}, err
}

func (r *remoteFiles) release(args []string) ([]string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	file := r.reading[args[0]]
	if delete(r.reading, args[0]); file == nil {
		return nil, nil
	}
	return nil, file.Close()
}

// spool gives the name of a new local file, and a word that tells Java to call send for it.
func (r *remoteFiles) spool(send func(io.Reader) error) ([]string, error) {
	file, err := os.CreateTemp(r.dir, "remote")
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.writing[file.Name()] = send
	return []string{file.Name(), "send"}, file.Close()
}

func (r *remoteFiles) send(args []string) ([]string, error) {
	r.mutex.Lock()
	send := r.writing[args[0]]
	delete(r.writing, args[0])
	r.mutex.Unlock()
	if send == nil {
		return nil, fs.ErrClosed
	}
	file, err := os.Open(args[0])
	if err != nil {
		return nil, err
	}
	return nil, errors.Join(send(file), file.Close(), os.Remove(args[0]))
}

// close follows the last call.
func (r *remoteFiles) close() {
	for _, file := range r.reading {
		file.Close()
	}
}
