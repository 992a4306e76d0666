package storage

import (
	"errors"
	"io"
	"os"
	"strings"
)

// This file serves a program that reads and writes files by itself, as a JVM does.

// Start gives the scheme and authority of plain paths, and the folder where relative ones start, before any mount applies.
func (n *Namespace) Start() (root, dir string) {
	// "." is always valid.
	at, _ := n.absolute(".")
	return at.root(), at.path
}

// Direct gives the operating system's name for a regular file that Open would open. For a remote's it gives errors.ErrUnsupported.
func (n *Namespace) Direct(name string) (string, error) {
	store, path, err := n.locate(name)
	if err != nil {
		return "", err
	}
	d, isDisk := store.(*disk)
	if !isDisk {
		return "", errors.ErrUnsupported
	}
	file, err := store.Open(path)
	if err != nil {
		return "", err
	}
	return n.onHost(d.root + path), file.Close()
}

// OnDisk is Direct that first copies a remote's file to the scratch folder. Call release once the name has served.
func (n *Namespace) OnDisk(name string) (direct string, release func(), err error) {
	if direct, err = n.Direct(name); !errors.Is(err, errors.ErrUnsupported) {
		return direct, func() {}, err
	}
	source, err := n.Open(name)
	if err != nil {
		return "", nil, err
	}
	defer source.Close()
	dir, err := n.ScratchDir()
	if err != nil {
		return "", nil, err
	}
	copied, err := os.CreateTemp(dir, "copy")
	if err != nil {
		return "", nil, err
	}
	_, err = io.Copy(copied, Content(source))
	// What stays goes with the scratch folder.
	return copied.Name(), func() { _ = os.Remove(copied.Name()) }, errors.Join(err, copied.Close())
}

// Divert has this Namespace and its views, and nobody else, see a new folder that does not exist yet at the target of a
// CreateNew commit. Whatever they put there is the commit's content. The end of that is finish, which commits if asked to
// and if any folder was made. A remote's folder lies in the sandbox until then.
func (c *Commit) Divert() (finish func(commit bool) error, err error) {
	s, isDisk := c.staging.(*diskStaging)
	if isDisk {
		err = s.disk.failed("write to", s.target, s.disk.tree.Remove(s.content()))
	} else if sandbox, failure := c.namespace.openSandbox(); failure != nil {
		err = failure
	} else {
		s, err = sandbox.stageIn("/", PathOf(c.target), CreateNew)
	}
	if err != nil {
		return nil, err
	}
	c.namespace.diverted.Store(c.target, s.disk.root+s.content())
	return func(commit bool) (err error) {
		c.namespace.diverted.Delete(c.target)
		// Publishing gives the files their records afresh.
		_ = s.disk.records.removed(s.dir)
		commit = commit && !s.disk.lacks(s.content())
		if !isDisk {
			if commit {
				err = c.copyContent(s)
			}
			// Close tries again, and reports a failure.
			_ = s.Discard()
		}
		if err != nil || !commit {
			return err
		}
		return c.Commit()
	}, nil
}

func (c *Commit) copyContent(s *diskStaging) error {
	var names []string
	if err := s.disk.walkBelow(s.content(), func(name string) error {
		entry, err := s.disk.Stat(name)
		if !entry.IsDir {
			names = append(names, name)
		}
		return err
	}); err != nil {
		return err
	}
	return inParallel(names, func(name string) error {
		file, err := s.disk.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return c.copyFile(file, strings.TrimPrefix(name, s.content()+"/"))
	})
}

// afterDiversion gives the place that stands for a qualified URI, which is mostly itself.
func (s *stores) afterDiversion(uri string) string {
	for target, content := range s.diverted.Range {
		if target, _ := target.(string); Contains(target, uri) {
			content, _ := content.(string)
			return content + strings.TrimPrefix(uri, target)
		}
	}
	return uri
}
