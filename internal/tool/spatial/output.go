package spatial

import (
	"errors"
	"io"
	"io/fs"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// target is where a result goes. Nothing there changes until the whole result is written.
type target struct {
	storage *storage.Namespace
	uri     string
	// old is what -overwrite will replace, if anything.
	old *storage.Entry
}

// target checks the last path as an output. It also reports any problem with the options read so far.
func (j *job) target(inputs ...*dataset) (*target, error) {
	path, overwrite := j.paths[len(j.paths)-1], j.flag("overwrite", false)
	if j.problem != nil {
		return nil, j.problem
	}
	uri, err := j.Storage.Resolve(path)
	if err != nil {
		return nil, err
	}
	old, err := j.Storage.Stat(uri)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &target{storage: j.Storage, uri: uri}, nil
	case err != nil:
		return nil, err
	case !overwrite:
		return nil, diag.Errorf("Output file '%s' exists and overwrite flag is not set", path).WithHint("Add -overwrite, or choose another name.")
	}
	for _, input := range inputs {
		for _, p := range input.partitions {
			if j.Storage.SameFile(uri, p.file.URI) || j.Storage.Holds(uri, p.file.URI) {
				return nil, diag.Errorf("overwriting %s would delete the input %s", path, p.file.URI).WithHint("Choose another name.")
			}
		}
	}
	return &target{j.Storage, uri, &old}, j.Storage.MayDelete(uri)
}

// optionalTarget gives nil if the paths are all inputs, or with -no-output.
func (j *job) optionalTarget(inputs ...*dataset) (*target, error) {
	if wanted := j.flag("output", true) && !j.flag("no-output", false); !wanted || len(j.paths) == len(inputs) {
		return nil, j.problem
	}
	return j.target(inputs...)
}

// replacing has write make a file or a folder. The old output may be the other of the two.
func (t *target) replacing(isFolder bool, write func(uri string, replace bool) error) error {
	if t.old == nil || t.old.IsDir == isFolder {
		return write(t.uri, t.old != nil)
	}
	return t.storage.Supplant(t.uri, func(uri string) error { return write(uri, false) })
}

// file makes the target one file. A nil target has write run with no writer.
func (t *target) file(write func(io.Writer) error) error {
	if t == nil {
		return write(nil)
	}
	return t.replacing(false, func(uri string, replace bool) error {
		from, to := io.Pipe()
		stored := make(chan error)
		go func() {
			err := t.storage.Put(uri, from, replace)
			from.CloseWithError(err)
			stored <- err
		}()
		err := write(to)
		to.CloseWithError(err)
		if failed := <-stored; err == nil {
			return failed
		}
		return err
	})
}

// folder makes the target a folder.
func (t *target) folder(write func(*storage.Commit) error) error {
	return t.replacing(true, func(uri string, replace bool) error {
		mode := storage.CreateNew
		if replace {
			mode = storage.Overwrite
		}
		commit, err := t.storage.Begin(uri, mode)
		if err != nil {
			return err
		}
		if err := write(commit); err != nil {
			_ = commit.Abort()
			return err
		}
		return commit.Commit()
	})
}

// part makes the target the folder of a MapReduce job with one task. It takes nil as file does.
func (t *target) part(name string, write func(io.Writer) error) error {
	if t == nil {
		return write(nil)
	}
	return t.folder(func(commit *storage.Commit) error {
		if err := create(commit, name, write); err != nil {
			return err
		}
		return commit.MarkSuccess()
	})
}

func create(commit *storage.Commit, name string, write func(io.Writer) error) error {
	file, err := commit.Create(name)
	if err != nil {
		return err
	}
	err = write(file)
	if failed := file.Close(); err == nil {
		return failed
	}
	return err
}

func createWith(commit *storage.Commit, name string, content []byte) error {
	return create(commit, name, func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	})
}

// isLocal follows OperationsParams.isLocal, which decides whether a job is run without MapReduce, and so what its output is called.
func (j *job) isLocal(d *dataset) bool { return j.flag("local", d.size <= 200<<20) }
