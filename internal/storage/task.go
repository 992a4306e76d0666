package storage

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
)

// This file lets tasks in other processes write the files of a commit. The job shares its commit. Each attempt at a task
// joins it, writes, and hands its parts over. The job adopts the parts of one attempt at each task, and commits.
// What is not adopted never shows, and goes with the commit's other traces.

// Share describes the commit for Join.
func (c *Commit) Share() (Stage, error) {
	switch s := c.staging.(type) {
	case *remoteStaging:
		return s.stage, nil
	case *diskStaging:
		return Stage{Root: s.disk.root, Dir: s.dir, Target: s.target, Mode: s.mode}, nil
	}
	return Stage{}, diag.New(diag.Bug, "a task cannot share %s", c.target)
}

// Join starts one attempt at a task. It ends with HandOver or Abort, never with Commit. It writes nothing under the home.
func (n *Namespace) Join(stage Stage) (*Commit, error) {
	task := &taskStaging{tokens: map[string]string{}}
	if IsRemote(stage.Root) {
		remote, err := n.resume(stage)
		if err != nil {
			return nil, err
		}
		task.write = remote.Write
	} else {
		d, err := n.diskOf(stage.Root)
		if err != nil {
			return nil, err
		}
		if !isStagingDir(stage.Dir) || !d.exists(stage.Dir) {
			return nil, diag.Errorf("this task cannot reach %s%s", stage.Root, stage.Target).
				WithHint("Either its job has ended, or it runs on another machine. There, output must go to HDFS, S3 or a shared disk.")
		}
		task.write = (&diskStaging{disk: d, dir: stage.Dir, target: stage.Target}).writePart
	}
	return &Commit{namespace: n, staging: task, target: stage.Root + stage.Target, mode: stage.Mode, finished: map[string]bool{}}, nil
}

// HandOver ends a joined commit, and lists its files for Adopt.
func (c *Commit) HandOver() ([]Part, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	task, joined := c.staging.(*taskStaging)
	if !joined || c.ended || len(c.moved) > 0 {
		return nil, diag.New(diag.Bug, "there is nothing to hand over for %s", c.target)
	}
	c.ended = true
	if _, err := c.check(); err != nil {
		return nil, err
	}
	return sortedParts(task.tokens), nil
}

// Adopt makes a task's parts count, each in place of any earlier file of its name. Adopt each part once at most.
func (c *Commit) Adopt(parts []Part) error {
	adopter, ok := c.staging.(interface{ adopt(Part) error })
	if !ok {
		return diag.New(diag.Bug, "a task cannot adopt files for %s", c.target)
	}
	for _, part := range parts {
		if err := c.note(part.Name, false); err != nil {
			return err
		}
		if err := adopter.adopt(part); err != nil {
			return err
		}
		if err := c.note(part.Name, true); err != nil {
			return err
		}
	}
	return nil
}

type taskStaging struct {
	write  func(name string) (PartWriter, error)
	mutex  sync.Mutex
	tokens map[string]string
}

func (s *taskStaging) Create(name string) (io.WriteCloser, error) {
	file, err := s.write(name)
	if err != nil {
		return nil, err
	}
	return &partFile{PartWriter: file, done: func(token string) error {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.tokens[name] = token
		return nil
	}}, nil
}

func (s *taskStaging) Link(string, string) error { return errors.ErrUnsupported }
func (s *taskStaging) Discard() error            { return nil }

func (s *taskStaging) Publish(bool) (bool, error) {
	return false, diag.New(diag.Bug, "a task cannot publish its job's output")
}

func (s *diskStaging) writePart(name string) (PartWriter, error) {
	token := partPrefix + rand.Text()
	file, err := s.disk.tree.OpenFile(s.dir+"/"+token, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, s.disk.failed("create", path.Join(s.target, name), err)
	}
	return namedPart{&attempt{staging: s, file: file, name: name}, token}, nil
}

func (s *diskStaging) adopt(part Part) error {
	staged, err := s.place(part.Name)
	if err == nil {
		err = s.disk.tree.Rename(s.dir+"/"+path.Base(part.Token), staged)
	}
	return s.disk.failed("write", path.Join(s.target, part.Name), err)
}
