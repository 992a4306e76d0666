package yarn

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

const (
	// notesDir has a note and a lock for each workspace. A note whose lock is free is that of a sengi that was killed.
	notesDir    = "yarn"
	noteVersion = 1
	folderName  = "sengi-yarn-"
)

// note is what a workspace has on the cluster.
type note struct {
	Version int
	// Folder has the binary and the stages' outputs, and Job is running unless it is "".
	Folder, Job string
}

// workspace is one command's share of the cluster.
type workspace struct {
	note
	files *storage.Namespace
	path  string
	lock  *flock.Flock
}

// temporaryRoot is a folder that both this machine and the cluster's can write in.
func temporaryRoot(config *settings.Settings, files *storage.Namespace) (string, error) {
	roots := []string{config.FS}
	for _, remote := range config.Remotes {
		if strings.HasPrefix(remote.Root, "hdfs:") {
			roots = append(roots, remote.Root)
		}
	}
	for _, root := range roots {
		if uri, err := files.Resolve(storage.RootOf(root) + "/tmp"); err == nil && storage.IsRemote(uri) && !files.IsShadowed(uri) {
			return uri, nil
		}
	}
	if len(config.SharedFolders) > 0 {
		return storage.LocalURI(config.SharedFolders[0]), nil
	}
	return "", diag.Errorf("the engine yarn keeps its temporary files on the cluster, and the settings name none").
		WithHint("Name its HDFS in SENGI_REMOTE, as in hdfs://namenode:8020.")
}

func newWorkspace(config *settings.Settings, files *storage.Namespace) (*workspace, error) {
	root, err := temporaryRoot(config, files)
	if err != nil {
		return nil, err
	}
	notes, err := config.Home.MakeSystem(notesDir)
	if err != nil {
		return nil, err
	}
	name := folderName + strings.ToLower(rand.Text())
	w := &workspace{note: note{Version: noteVersion, Folder: storage.Join(root, name)}, files: files, path: filepath.Join(notes, name+".json")}
	w.lock = flock.New(w.path + ".lock")
	if err := w.lock.Lock(); err != nil {
		return nil, err
	}
	if err = w.record(""); err == nil {
		err = w.makeFolder()
	}
	if err != nil {
		// The first failure is the one to show.
		_ = w.remove()
		return nil, err
	}
	return w, nil
}

// makeFolder keeps other users from the rows between stages. A bucket has no modes.
func (w *workspace) makeFolder() error {
	if err := w.files.MkdirAll(w.Folder); err != nil || storage.IsS3(w.Folder) {
		return err
	}
	attributes, err := w.files.Attributes(w.Folder)
	if err != nil {
		return err
	}
	attributes.Mode = 0o700
	return w.files.SetAttributes(w.Folder, attributes)
}

func (w *workspace) record(job string) error {
	w.Job = job
	text, err := json.Marshal(w.note)
	return cmp.Or(err, os.WriteFile(w.path+".new", text, 0o600), os.Rename(w.path+".new", w.path))
}

// remove keeps the note if the folder stays, so that the next command tries again.
func (w *workspace) remove() error {
	err := removeIfThere(w.files, w.Folder)
	if err == nil {
		err = errors.Join(os.Remove(w.path), os.Remove(w.lock.Path()))
	}
	return errors.Join(err, w.lock.Close())
}

func removeIfThere(files *storage.Namespace, uri string) error {
	if err := files.Remove(uri); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// sweep ends the jobs and removes the folders of killed commands, on the storage that these settings name.
func sweep(config *settings.Settings, files *storage.Namespace, kill func(job string)) (failed error) {
	// A folder that cannot be read has no notes.
	entries, _ := os.ReadDir(config.Home.System(notesDir))
	for _, entry := range entries {
		name, isNote := strings.CutSuffix(entry.Name(), ".json")
		w := &workspace{files: files, path: config.Home.System(notesDir, entry.Name())}
		if w.lock = flock.New(w.path + ".lock"); !isNote {
			continue
		} else if free, err := w.lock.TryLock(); err != nil || !free {
			continue
		}
		text, err := os.ReadFile(w.path)
		isOwn := err == nil && json.Unmarshal(text, &w.note) == nil && w.Version == noteVersion && strings.HasSuffix(w.Folder, "/"+name)
		if uri, err := files.Resolve(w.Folder); !isOwn || err != nil || uri != w.Folder || files.IsShadowed(uri) {
			failed = errors.Join(failed, w.lock.Close())
			continue
		}
		if w.Job != "" {
			kill(w.Job)
		}
		failed = errors.Join(failed, w.remove())
	}
	return failed
}
