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
	// spare are those that were left empty, as nearly all are.
	spare []string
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

// LendSideFolder is NewSideFolder that uses a folder again if ReturnSideFolder found it empty.
func (j *Job) LendSideFolder() (folder, uri string, err error) {
	j.side.mutex.Lock()
	last := len(j.side.spare) - 1
	if last >= 0 {
		folder, j.side.spare = j.side.spare[last], j.side.spare[:last]
	}
	j.side.mutex.Unlock()
	if last < 0 {
		return j.NewSideFolder()
	}
	uri, err = j.Storage.Local().Resolve(folder)
	return folder, uri, err
}

// ReturnSideFolder is KeepSideFolder for a folder that nothing will write to again.
func (j *Job) ReturnSideFolder(folder string) {
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		j.KeepSideFolder(folder)
		return
	}
	j.side.mutex.Lock()
	defer j.side.mutex.Unlock()
	j.side.spare = append(j.side.spare, folder)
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
