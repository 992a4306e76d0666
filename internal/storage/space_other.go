//go:build !linux && !darwin && !windows

package storage

import "github.com/sengi-project/sengi/internal/diag"

func diskSpace(string) (total, free int64, err error) {
	return 0, 0, diag.New(diag.Unsupported, "measuring a disk on this operating system")
}
