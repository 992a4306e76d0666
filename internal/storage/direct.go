package storage

import (
	"errors"
	"strings"
)

// This file serves a program that reads and writes files by itself, as a JVM does.

// Start gives the scheme and authority of plain paths, and the folder where relative ones start, before any mount applies.
func (n *Namespace) Start() (root, dir string) {
	// "." is always valid.
	at, _ := n.absolute(".")
	return at.root(), at.path
}

// Direct gives the operating system's name for a regular file that Open would open.
func (n *Namespace) Direct(name string) (string, error) {
	store, path, err := n.locate(name)
	if err != nil {
		return "", err
	}
	file, err := store.Open(path)
	if err != nil {
		return "", err
	}
	d, isDisk := store.(*disk)
	if !isDisk {
		return "", errors.Join(errors.ErrUnsupported, file.Close())
	}
	return n.onHost(d.root + path), file.Close()
}

// Divert has this Namespace and its views, and nobody else, see a new folder that does not exist yet at the target of a
// CreateNew commit. Whatever they put there is the commit's content. After undo, made says whether there is any folder to commit.
func (c *Commit) Divert() (undo func() (made bool), err error) {
	s, isDisk := c.staging.(*diskStaging)
	if !isDisk {
		return nil, errors.ErrUnsupported
	}
	if err := s.disk.tree.Remove(s.content()); err != nil {
		return nil, s.disk.failed("write to", s.target, err)
	}
	c.namespace.diverted.Store(c.target, s.content())
	return func() bool {
		c.namespace.diverted.Delete(c.target)
		// Publishing gives the files their records afresh.
		_ = s.disk.records.removed(s.dir)
		return s.disk.exists(s.content())
	}, nil
}

// pathOf gives the path of a qualified URI on its file system.
func (s *stores) pathOf(uri string) string {
	for target, content := range s.diverted.Range {
		if target, _ := target.(string); Contains(target, uri) {
			content, _ := content.(string)
			return content + strings.TrimPrefix(uri, target)
		}
	}
	return PathOf(uri)
}
