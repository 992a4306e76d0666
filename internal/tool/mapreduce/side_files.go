package mapreduce

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/sengi-project/sengi/internal/storage"
)

// WorkOutput names the folder whose files join the job's output if the attempt succeeds.
const WorkOutput = "mapreduce.task.output.dir"

// sideFolders are those of the attempts that have succeeded.
type sideFolders struct {
	// parent, if set, holds them in place of the storage's scratch folder.
	parent string
	mutex  sync.Mutex
	kept   []string
}

// NewSideFolder makes an attempt's WorkOutput, and gives its local path and its URI.
func (j *Job) NewSideFolder() (folder, uri string, err error) {
	if folder = j.side.parent; folder == "" {
		folder, err = j.Storage.ScratchDir()
	}
	if err == nil {
		folder, err = os.MkdirTemp(folder, "side")
	}
	if err == nil {
		uri, err = j.Storage.Local().Resolve(folder)
	}
	return folder, uri, err
}

// KeepSideFolder has the folder's files committed with the job.
func (j *Job) KeepSideFolder(folder string) {
	j.side.mutex.Lock()
	defer j.side.mutex.Unlock()
	j.side.kept = append(j.side.kept, folder)
}

// addSideFiles comes after the parts, so that a file with a part's name replaces nothing.
func (j *Job) addSideFiles(commit *storage.Commit) error {
	for _, folder := range j.side.kept {
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return fmt.Errorf("cannot list %s: %w", folder, err)
			} else if entry.IsDir() {
				return nil
			}
			uri, err := j.Storage.Local().Resolve(filepath.Join(folder, name))
			if err != nil {
				return err
			}
			return commit.Copy(uri, name)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
