package storage

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/internal/diag"
)

// Renamer is a file system whose Rename is one step, as HDFS's is.
type Renamer interface {
	Files
	io.Closer
	// Create starts a new file, in a folder that must exist. It is durable once Close succeeds, which it never does after a failed Write.
	Create(path string) (io.WriteCloser, error)
	// Replace renames a file onto another, if there is one, in one step.
	Replace(from, to string) error
}

// ByRename adds Put and commits to a file system. Both write under a reserved name, and then rename.
func ByRename(site Site, files Renamer) Remote { return &renaming{files, site} }

type renaming struct {
	Renamer
	site Site
}

func (r *renaming) Server() string { return ServerOf(r.Renamer) }

func (r *renaming) Put(target string, content io.Reader, replace bool) error {
	if entry, err := r.Stat(target); err == nil && (!replace || entry.IsDir) {
		return &PathError{Verb: "create", URI: entry.URI, Err: syscall.EEXIST}
	}
	dir, err := nearestFolder(r, path.Dir(target))
	if err != nil {
		return err
	}
	stage, err := r.site.Reserve(Stage{Dir: dir, Target: target, Server: r.Server()})
	if err != nil {
		return err
	}
	file, err := r.Create(stage.Dir)
	if err == nil {
		_, err = io.Copy(file, content)
		err = cmp.Or(err, file.Close())
	}
	if err == nil && dir != path.Dir(target) {
		err = r.MkdirAll(path.Dir(target))
	}
	if err == nil && replace {
		err = r.Replace(stage.Dir, target)
	} else if err == nil {
		err = r.Rename(stage.Dir, target)
	}
	// The Namespace tries again when it closes, and reports a failure.
	if err != nil {
		_ = r.site.Release(stage, r.Staging(stage))
	} else {
		_ = r.site.run.note(journalEntry{Closed: stage.Dir})
	}
	return err
}

func (r *renaming) Staging(stage Stage) RemoteStaging {
	return renameStaging{r.Renamer, r.site.Notices, stage}
}

// renameStaging is a hidden folder. A target that exists is kept, with its owner, ACL, quota and encryption zone,
// and only what it holds changes. The hidden folder has:
//
//	part-...  attempts
//	new       the content, from Prepare on
//	moving    the content, once the target is ready to take it
//	old       what an overwrite has taken out of the target, and no trash has taken
type renameStaging struct {
	files   Renamer
	notices io.Writer
	Stage
}

const partPrefix = "part-"

func (s renameStaging) Start() error { return s.files.MkdirAll(s.Dir) }

type namedPart struct {
	io.WriteCloser
	token string
}

func (p namedPart) Token() string                  { return p.token }
func (p namedPart) Claim(data []byte) func() error { return Claim(p.WriteCloser, data) }

func (s renameStaging) Write(string) (PartWriter, error) {
	token := partPrefix + rand.Text()
	file, err := s.files.Create(s.Dir + "/" + token)
	return namedPart{file, token}, err
}

func (s renameStaging) Link(string, string) (string, error) { return "", errors.ErrUnsupported }

func (s renameStaging) exists(name string) (bool, error) {
	_, err := s.files.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (s renameStaging) Prepare(parts []Part) ([]byte, error) {
	switch entry, err := s.files.Stat(s.Target); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case s.Mode == CreateNew:
		return nil, &PathError{Verb: "create", URI: entry.URI, Err: syscall.EEXIST}
	case !entry.IsDir:
		return nil, &PathError{Verb: "write to", URI: entry.URI, Err: errNotFolder}
	}
	content := s.Dir + "/new"
	if err := s.files.MkdirAll(content); err != nil {
		return nil, err
	}
	made := map[string]bool{".": true}
	for _, part := range parts {
		if dir := path.Dir(part.Name); !made[dir] {
			if err := s.files.MkdirAll(content + "/" + dir); err != nil {
				return nil, err
			}
			made[dir] = true
		}
	}
	return nil, inParallel(parts, func(part Part) error { return s.files.Rename(s.Dir+"/"+path.Base(part.Token), content+"/"+part.Name) })
}

func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(remotesAtOnce)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

func (s renameStaging) Finish([]byte) error {
	content, moving := s.Dir+"/new", s.Dir+"/moving"
	unmoved, err := s.exists(content)
	if err != nil {
		return err
	}
	if !unmoved {
		if begun, err := s.exists(moving); !begun {
			return err
		}
		return s.merge(moving, s.Target)
	}
	if path.Dir(s.Dir) != s.Target {
		if err := s.files.MkdirAll(path.Dir(s.Target)); err != nil {
			return err
		}
		if err := s.files.Rename(content, s.Target); !errors.Is(err, fs.ErrExist) || s.Mode == CreateNew {
			return err
		}
	}
	if s.Mode == Overwrite {
		if err := s.clearTarget(); err != nil {
			return err
		}
	}
	if err := s.files.Rename(content, moving); err != nil {
		return err
	}
	return s.merge(moving, s.Target)
}

// takeMark parts SuccessFile, which must leave first and arrive last, from a folder's other entries.
func takeMark(entries []Entry) (others []Entry, marked bool) {
	others = slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Name() == SuccessFile && !entry.IsDir })
	return others, len(others) < len(entries)
}

func (s renameStaging) clearTarget() error {
	entries, err := s.files.List(s.Target)
	if err != nil || len(entries) == 0 {
		return err
	}
	// A name of its own for each try, since other programs may have written to the target since the last.
	old := s.Dir + "/old/" + rand.Text()
	if err := s.files.MkdirAll(old); err != nil {
		return err
	}
	var warning sync.Once
	remove := func(name string) error {
		var refusal error
		if s.Trash != "" {
			var trashed string
			if trashed, refusal = moveToTrash(s.files, s.Trash, path.Join(s.Target, name)); refusal == nil && trashed != "" {
				return nil
			}
		}
		err := s.files.Rename(path.Join(s.Target, name), old+"/"+name)
		if err == nil && refusal != nil {
			warning.Do(func() { diag.Print(s.notices, untrashed(s.Root+s.Target, refusal)) })
		}
		return err
	}
	entries, marked := takeMark(entries)
	if marked {
		if err := remove(SuccessFile); err != nil {
			return err
		}
	}
	return inParallel(entries, func(entry Entry) error { return remove(entry.Name()) })
}

// merge moves what from holds into the folder to.
func (s renameStaging) merge(from, to string) error {
	entries, err := s.files.List(from)
	if err != nil {
		return err
	}
	entries, marked := takeMark(entries)
	for _, entry := range entries {
		source, target := from+"/"+entry.Name(), path.Join(to, entry.Name())
		err := s.files.Rename(source, target)
		if entry.IsDir && errors.Is(err, fs.ErrExist) {
			err = s.merge(source, target)
		}
		for n := 1; !entry.IsDir && errors.Is(err, fs.ErrExist); n++ {
			err = s.files.Rename(source, path.Join(to, CopyName(entry.Name(), n)))
		}
		if err != nil {
			return err
		}
	}
	if !marked {
		return nil
	}
	return s.files.Replace(from+"/"+SuccessFile, path.Join(to, SuccessFile))
}

func (s renameStaging) Discard() error {
	if err := s.files.Remove(s.Dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
