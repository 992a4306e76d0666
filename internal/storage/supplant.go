package storage

import (
	"crypto/rand"
	"errors"
	"path"
	"strings"
)

// Supplant puts a folder in the place of a file, or a file in that of a folder, which no commit does. Build makes the new
// one at the URI that it is given. A failure or a kill leaves the old or the new. On a remote, a kill between two renames
// leaves both under hidden names.
func (n *Namespace) Supplant(name string, build func(uri string) error) error {
	uri, err := n.Resolve(name)
	if err == nil {
		err = n.MayDelete(uri)
	}
	if err != nil {
		return err
	}
	store, target, err := n.locate(uri)
	if err != nil {
		return err
	}
	hidden := Join(Parent(uri), "."+path.Base(target)+"."+strings.ToLower(rand.Text()[:8]))
	d, isDisk := store.(*disk)
	if !isDisk {
		return n.supplantByRenames(uri, hidden+".new", hidden+".old", build)
	}
	s, err := d.stage(target, Overwrite)
	if err != nil {
		return d.failed("write", target, err)
	}
	// It puts the old data back after half a swap. Close tries again, and reports a failure.
	defer s.Discard() //nolint:errcheck // See above.
	n.diverted.Store(hidden, d.root+s.content())
	err = build(hidden)
	n.diverted.Delete(hidden)
	// What is published gets its records afresh.
	if _ = d.records.removed(s.dir); err != nil {
		return err
	}
	if err = s.flushContent(); err == nil {
		err = s.swapInTwoSteps()
	}
	if err != nil {
		return d.failed("write", target, err)
	}
	if err := errors.Join(d.createdTree(target), s.flushTarget()); err != nil {
		n.warnInPlace(err)
	}
	return nil
}

func (n *Namespace) supplantByRenames(uri, fresh, retired string, build func(uri string) error) error {
	if err := build(fresh); err != nil {
		return err
	}
	if err := n.Rename(uri, retired); err != nil {
		return errors.Join(err, n.Remove(fresh))
	}
	if err := n.Rename(fresh, uri); err != nil {
		return errors.Join(err, n.Rename(retired, uri), n.Remove(fresh))
	}
	return n.Remove(retired)
}
