package storage

import (
	"strconv"
	"sync/atomic"
)

// Shelves lets the many overwrites of one transaction share staging folders. Making and deleting
// a folder for each would cost more than all the rest. The zero value is ready, for one goroutine at a time.
type Shelves struct {
	// filling is by the URI of the folder that a shelf is in.
	filling map[string]*shelf
}

// shelf is a staging folder in which each commit has a slot: a prefix to the usual names.
type shelf struct {
	folder *diskStaging
	slots  int
	users  atomic.Int32
}

// slotsOnShelf is small enough that shelves can be deleted side by side, which the entries of one folder cannot.
const slotsOnShelf = 64

// BeginOnShelf is Begin with Overwrite, for a commit that only CommitAll may publish.
func (n *Namespace) BeginOnShelf(target string, shelves *Shelves) (*Commit, error) {
	return n.begin(target, Overwrite, func(d *disk, path string) (Staging, error) {
		return d.begin(path, Overwrite, func(target string, _ Mode) (*diskStaging, error) { return shelves.stage(d, target) })
	})
}

func (all *Shelves) stage(d *disk, target string) (*diskStaging, error) {
	parent, err := d.stagingParent(target, Overwrite)
	if err != nil {
		return nil, err
	}
	s := all.filling[d.root+parent]
	if s == nil || s.slots == slotsOnShelf || s.users.Load() == 0 {
		s = new(shelf)
		if s.folder, err = d.stageIn(parent, target, Overwrite); err != nil {
			return nil, err
		}
		if all.filling == nil {
			all.filling = map[string]*shelf{}
		}
		all.filling[d.root+parent] = s
	}
	s.slots++
	s.users.Add(1)
	return &diskStaging{disk: d, dir: s.folder.dir, slot: strconv.Itoa(s.slots) + ".", shelf: s, target: target, mode: Overwrite}, nil
}

// leave deletes the shelf once no commit uses it.
func (s *shelf) leave() error {
	if s.users.Add(-1) > 0 {
		return nil
	}
	return s.folder.Discard()
}
