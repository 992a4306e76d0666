//go:build !unix

package storage

import (
	"errors"
	"io/fs"
)

func (*accounts) of(fs.FileInfo) (owner, group string) { return "-", "-" }

func setHostOwner(_, _, _ string) error { return errors.ErrUnsupported }
