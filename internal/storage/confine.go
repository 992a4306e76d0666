package storage

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
)

// Confine makes a Namespace, and all its views, read-only for good. It must come before any other use.
// Nothing can then be changed or locked exclusively, and local files cannot be read, but for those that a mount leads to.
// It still has scratch files, and repairs what a killed job has left.
func (n *Namespace) Confine() { n.confined = true }

func errReadOnly() error { return diag.Errorf("this account is read-only, and cannot change data") }

// mayRead takes a qualified URI.
func (s *stores) mayRead(uri string) error {
	if !s.confined || !IsLocal(uri) {
		return nil
	}
	var mounted []string
	for _, mount := range s.settings.Mounts {
		if target := parseLocation(Join(mount.Target)); target.scheme == "file" {
			mounted = append(mounted, LocalRoot+target.path)
		}
	}
	if Contains(LocalURI(string(s.settings.Home)), uri) || !slices.ContainsFunc(mounted, func(dir string) bool { return Contains(dir, uri) }) {
		return diag.Errorf("this account is read-only, and cannot read the server's local files").
			WithHint("The server's owner can share a folder by making it the target of a mount.")
	}
	return nil
}
