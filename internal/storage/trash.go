package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

const (
	// TrashInterval is the property that turns the trash on, for so many minutes.
	TrashInterval = "fs.trash.interval"
	// CurrentTrash is the folder of the trash that takes what is deleted.
	CurrentTrash = "Current"

	trashName = ".Trash"
)

// TrashKeeper is a remote that may have a trash.
type TrashKeeper interface {
	// TrashMinutes is the server's TrashInterval, and that of the site files.
	TrashMinutes() (server int64, client string, err error)
}

// TrashFor is the user's trash folder on the file system that holds name.
func (n *Namespace) TrashFor(name string) (string, error) {
	uri, err := n.Resolve(name)
	if !IsLocal(uri) {
		return RootOf(uri) + Join(PathOf(n.UserDir()), trashName), err
	} else if n.settings.LoginDir == "" {
		return "", diag.Errorf("local files have no trash, since the home folder is unknown")
	}
	return Join(LocalURI(n.settings.LoginDir), trashName), nil
}

// TrashMinutes is how long the trash for a qualified URI keeps things, or 0 for no trash. A namenode's interval wins,
// unless it is 0. Then come the job's, that of the cluster's site files, and a fallback. Those may be "".
func (n *Namespace) TrashMinutes(uri, job, fallback string) (float64, error) {
	if IsRemote(uri) {
		if keeper, _, ok := Ability[TrashKeeper](n, uri); ok {
			server, client, err := keeper.TrashMinutes()
			if server > 0 || err != nil {
				return float64(server), err
			}
			fallback = cmp.Or(client, fallback)
		}
	}
	text := cmp.Or(job, fallback, "0")
	minutes, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(minutes) {
		return 0, diag.Errorf("%s must be a number of minutes, not %q", TrashInterval, text)
	}
	return max(minutes, 0), nil
}

// activeTrash is the URI of the trash for a qualified URI if that is on, and else "". A shadow deletes nothing that a trash could keep.
func (n *Namespace) activeTrash(uri, interval string) (string, error) {
	if n.IsShadowed(uri) || n.IsRehearsal() {
		return "", nil
	}
	if minutes, err := n.TrashMinutes(uri, interval, ""); minutes == 0 {
		return "", err
	}
	return n.TrashFor(uri)
}

// MoveToTrash returns where a path has gone. That is "" for one that is in the trash already, which stays.
func (n *Namespace) MoveToTrash(name string) (string, error) {
	entry, err := n.Stat(name)
	if err != nil {
		return "", err
	}
	trash, err := n.TrashFor(entry.URI)
	if err == nil && Contains(entry.URI, trash) && entry.URI != trash {
		return "", diag.Errorf("Cannot move %q to the trash, as it contains the trash", entry.URI)
	} else if err := cmp.Or(err, n.MayDelete(entry.URI)); err != nil {
		return "", err
	}
	var target string
	err = n.tell(entry.URI, func(store FileSystem, path string) (err error) {
		target, err = moveToTrash(store, PathOf(trash), path)
		return err
	})
	if err != nil {
		return "", diag.Errorf("Failed to move to trash: %w", err)
	} else if target == "" {
		return "", nil
	}
	return strings.TrimSuffix(trash, PathOf(trash)) + target, nil
}

// RemoveByTrash is Remove, but the trash takes the path if it is on. Interval is the job's TrashInterval, or "".
// What the trash refuses stays, unless the caller insists, as Hive does: it is then deleted with a warning.
func (n *Namespace) RemoveByTrash(name, interval string, insist bool) error {
	uri, err := n.Resolve(name)
	if err != nil {
		return err
	}
	trash, err := n.activeTrash(uri, interval)
	if err != nil {
		return err
	} else if trash == "" {
		return n.Remove(uri)
	}
	if _, err := n.Stat(uri); err != nil {
		return err
	}
	target, refusal := n.MoveToTrash(uri)
	if target != "" || refusal != nil && !insist {
		return refusal
	}
	if err = n.Remove(uri); err == nil && refusal != nil {
		diag.Print(n.notices, untrashed(uri, refusal))
	}
	return err
}

func untrashed(uri string, refusal error) error {
	return diag.New(diag.Warning, "the old data of %s is deleted for good: %s", uri, diag.From(refusal).Message)
}

// TrashOld makes an overwrite treat the old files as RemoveByTrash would. Call it once nothing more is being written.
func (c *Commit) TrashOld(interval string) error {
	if c.mode != Overwrite {
		return nil
	}
	trash, err := c.namespace.activeTrash(c.target, interval)
	if trash == "" || err != nil {
		return err
	}
	s, isRemote := c.staging.(*remoteStaging)
	if !isRemote || IsS3(c.target) {
		return c.namespace.copyToTrash(c.target, trash)
	}
	// The staging of a file system that can rename has no state but its Stage.
	s.stage.Trash = PathOf(trash)
	s.remote, err = c.namespace.resume(s.stage)
	return err
}

// copyToTrash is for a folder whose files must stay in place until a commit replaces them all at once.
func (n *Namespace) copyToTrash(folder, trash string) error {
	if old, err := n.List(folder); errors.Is(err, fs.ErrNotExist) || err == nil && len(old) == 0 || Contains(trash, folder) {
		return nil
	}
	target := Join(Join(trash, CurrentTrash), strings.TrimPrefix(PathOf(folder), "/"))
	if _, err := n.Stat(target); err == nil {
		target = fmt.Sprint(target, time.Now().UnixNano())
	}
	commit, err := n.Begin(target, CreateNew)
	if err != nil {
		return err
	}
	if err := n.copyTree(commit, folder, ""); err != nil {
		return errors.Join(err, commit.Abort())
	}
	return commit.Commit()
}

func (n *Namespace) copyTree(commit *Commit, folder, below string) error {
	entries, err := n.List(folder)
	for _, entry := range entries {
		switch name := path.Join(below, path.Base(entry.URI)); {
		case err != nil:
		case entry.IsDir:
			err = n.copyTree(commit, entry.URI, name)
		default:
			err = commit.Copy(entry.URI, name)
		}
	}
	return err
}

// moveToTrash follows TrashPolicyDefault, and returns the new path, or "" for what is in a trash already.
func moveToTrash(files Files, trash, name string) (string, error) {
	if Contains(trash, name) {
		return "", nil
	}
	target, err := moveUnder(files, trash, name)
	// Nothing can leave an encryption zone, so each has a trash of its own.
	for dir := path.Dir(name); err != nil && dir != "/"; dir = path.Dir(dir) {
		zone, user := path.Join(dir, trashName), path.Base(path.Dir(trash))
		if Contains(zone, name) {
			return "", nil
		} else if entry, _ := files.Stat(zone); entry.IsDir && zone != trash {
			return moveUnder(files, path.Join(zone, user), name)
		}
	}
	return target, err
}

// moveUnder keeps the whole path. A name that is taken gets the time added.
func moveUnder(files Files, trash, name string) (string, error) {
	target := path.Join(trash, CurrentTrash, name)
	// Of a folder's many files, only the first has to make a place.
	if files.Rename(name, target) == nil {
		return target, nil
	}
	dir, err := makeTrashFolder(files, trash, path.Dir(path.Join(CurrentTrash, name)))
	if err != nil {
		return "", err
	}
	plain := path.Join(dir, path.Base(name))
	target, err = plain, files.Rename(name, plain)
	for now := time.Now().UnixMilli(); errors.Is(err, fs.ErrExist); now++ {
		target = fmt.Sprint(plain, now)
		err = files.Rename(name, target)
	}
	return target, err
}

// makeTrashFolder makes folders that only their owner can enter, and steps round any file that is in their way.
func makeTrashFolder(files Files, trash, below string) (dir string, err error) {
	for _, part := range append([]string{trash}, strings.Split(below, "/")...) {
		plain := path.Join(dir, part)
		dir = plain
		entry, err := files.Stat(dir)
		for now := time.Now().UnixMilli(); err == nil && !entry.IsDir; now++ {
			dir = fmt.Sprint(plain, now)
			entry, err = files.Stat(dir)
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = makePrivate(files, dir)
		}
		if err != nil {
			return "", err
		}
	}
	return dir, nil
}

func makePrivate(files Files, dir string) error {
	if err := files.MkdirAll(dir); err != nil {
		return err
	}
	attributes, err := files.Attributes(dir)
	if attributes.Mode = 0o700; err != nil {
		return err
	}
	return files.SetAttributes(dir, attributes)
}
