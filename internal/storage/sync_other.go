//go:build !linux

package storage

import "errors"

func syncFileSystem(tree) error { return errors.ErrUnsupported }
