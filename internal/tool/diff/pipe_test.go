//go:build unix

package diff

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAPipeIsNotTakenForAnEmptyFile(t *testing.T) {
	w := newWorkshop(t, "")
	w.write("empty", "")
	if err := syscall.Mkfifo(filepath.Join(w.dir, "pipe"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Compare(t.Context(), w.Host, [2]Side{plain("empty"), plain("pipe")}, Options{}); err == nil || !strings.Contains(err.Error(), "is a pipe") {
		t.Errorf("got %v", err)
	}
}
