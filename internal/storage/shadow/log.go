package shadow

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

const version = 1

// header is a log's first line. Each later one is a step.
type header struct {
	Version int
	Root    string
	Tree    *node
}

// log keeps one shadow's tree, for all the processes of a home. A step counts once its line is whole.
type log struct {
	home settings.Home
	// dir is a host's path.
	dir string

	mutex sync.Mutex
	header
	// file is nil while nothing is stored.
	file *os.File
	// The tree has the file's first read bytes, and headerSize of those are the header.
	read, headerSize int64
}

func (l *log) name() string { return filepath.Join(l.dir, "log") }

func (l *log) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
	l.file, l.read, l.Tree = nil, 0, &node{Origin: "/", IsDir: true}
}

// refresh catches up with other processes, which may also have rewritten the log or dropped it.
func (l *log) refresh() error {
	named, err := os.Stat(l.name())
	if errors.Is(err, fs.ErrNotExist) {
		l.close()
		return nil
	} else if err != nil {
		return err
	}
	if open, _ := l.file.Stat(); !os.SameFile(open, named) {
		l.close()
		l.file, err = os.OpenFile(l.name(), os.O_RDWR, 0)
	}
	if err != nil || named.Size() == l.read && l.read > 0 {
		return err
	}
	for lines := bufio.NewReader(io.NewSectionReader(l.file, l.read, math.MaxInt64-l.read)); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && l.read > 0 {
			return nil
		} else if err = cmp.Or(err, l.replay(line)); err != nil {
			l.close()
			return diag.Errorf("cannot read the shadow's record, %s: %w", l.name(), err).WithHint("To start afresh, run: sengi shadow drop")
		}
		l.read += int64(len(line))
	}
}

func (l *log) replay(line []byte) error {
	if l.read > 0 {
		var s step
		err := json.Unmarshal(line, &s)
		if err == nil {
			l.Tree.apply(s)
		}
		return err
	}
	var first header
	if err := json.Unmarshal(line, &first); err != nil {
		return err
	} else if first.Version != version || !first.Tree.sound() {
		return errors.New("it is damaged, or another version of sengi wrote it")
	}
	l.header, l.headerSize = first, int64(len(line))
	return nil
}

func (n *node) sound() bool {
	if n == nil {
		return false
	}
	for _, child := range n.Children {
		if !child.sound() {
			return false
		}
	}
	return true
}

// view lends out the current tree.
func (l *log) view(use func(tree *node)) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	err := l.refresh()
	if err == nil {
		use(l.Tree)
	}
	return err
}

func lock(home settings.Home) (unlock func(), err error) {
	if err := os.MkdirAll(home.System(), 0o700); err != nil {
		return nil, home.Unusable(err)
	}
	file := flock.New(home.System("shadow.lock"))
	return func() { _ = file.Unlock() }, file.Lock()
}

// change takes the steps that plan finds, while nobody else takes any, and returns the blobs that they leave unused.
func (l *log) change(durable bool, plan func(tree *node) ([]step, error)) (unused []string, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	unlock, err := lock(l.home)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := l.refresh(); err != nil {
		return nil, err
	}
	steps, err := plan(l.Tree)
	if err == nil && (l.file == nil || l.read > 2*l.headerSize+256<<10) {
		err = l.rewrite()
	}
	var lines []byte
	for _, s := range steps {
		line, _ := json.Marshal(s)
		lines = append(append(lines, line...), '\n')
	}
	if err == nil {
		// This writes over any half line that a killed process left.
		_, err = l.file.WriteAt(lines, l.read)
	}
	if err == nil && durable {
		err = l.file.Sync()
	}
	if err != nil {
		return nil, err
	}
	l.read += int64(len(lines))
	for _, s := range steps {
		if dropped := l.Tree.apply(s); dropped != nil {
			dropped.eachBlob(func(blob string) { unused = append(unused, blob) })
		}
	}
	return unused, nil
}

// rewrite folds the steps into the header.
func (l *log) rewrite() error {
	line, err := json.Marshal(header{version, l.Root, l.Tree})
	if err := cmp.Or(err, os.MkdirAll(l.dir, 0o777)); err != nil {
		return err
	}
	fresh, err := os.Create(l.name() + ".new")
	if err != nil {
		return err
	}
	_, err = fresh.Write(append(line, '\n'))
	if err := cmp.Or(err, fresh.Sync(), fresh.Close()); err != nil {
		return err
	}
	l.close()
	return cmp.Or(os.Rename(fresh.Name(), l.name()), l.refresh())
}
