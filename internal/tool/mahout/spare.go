package mahout

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// spareInputs refuses an output that would take the place of what the job has read, by whatever name.
func (j *job) spareInputs(target string) error {
	if _, err := j.Storage.Stat(target); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	checked := ""
	for _, read := range j.read {
		uri := j.followLink(read)
		if parent := storage.Parent(uri); uri == target || j.Storage.SameFile(target, uri) || parent != checked && j.Storage.Holds(target, uri) {
			return diag.Errorf("will not replace %s, which holds the input %s", target, read).WithHint("Name another output.")
		}
		checked = storage.Parent(uri)
	}
	return nil
}

// followLink gives the URI of the file that a local link leads to, and any other as it is.
func (j *job) followLink(uri string) string {
	if !storage.IsLocal(uri) {
		return uri
	}
	if info, err := os.Lstat(storage.HostPath(uri)); err != nil || info.Mode()&os.ModeSymlink == 0 {
		return uri
	}
	file, err := filepath.EvalSymlinks(storage.HostPath(uri))
	if err == nil {
		file, err = j.Storage.Local().Resolve(file)
	}
	if err != nil {
		return uri
	}
	return file
}

// replaceOwnFolder is writeFolder for a folder that Mahout deletes unasked. An old one may hold only
// Hadoop's markers, and files that isOwn takes for the work of such a job. It gets their paths inside the folder.
func (j *job) replaceOwnFolder(name string, isOwn func(inside string, file storage.Entry) bool, work func(folder) error) error {
	if root, err := j.Storage.Stat(name); err == nil && root.IsDir && j.problem == nil {
		if err := j.spareInputs(root.URI); err != nil {
			return err
		}
		if other, err := j.findOther(root, "", isOwn); err != nil {
			return err
		} else if other != "" {
			return diag.Errorf("will not replace %s, which holds %s, a file that %s does not write", root.URI, other, j.driver.title()).
				WithHint("Name a new folder, or delete this one first.")
		}
	}
	return j.writeFolderAs(name, true, work)
}

// findOther returns the path of the first file that is not the job's own, or nothing.
func (j *job) findOther(dir storage.Entry, prefix string, isOwn func(string, storage.Entry) bool) (other string, err error) {
	entries, err := j.Storage.List(dir.URI)
	for i := 0; i < len(entries) && other == "" && err == nil; i++ {
		name := entries[i].Name()
		switch inside := path.Join(prefix, name); {
		case name == storage.SuccessFile, name == "_logs", strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc"):
		case entries[i].IsDir:
			other, err = j.findOther(entries[i], inside, isOwn)
		case !isOwn(inside, entries[i]):
			other = inside
		}
	}
	return other, err
}
