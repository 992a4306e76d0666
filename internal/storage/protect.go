package storage

import (
	"os"
	"path/filepath"

	"github.com/sengi-project/sengi/internal/diag"
)

// protect refuses to destroy a root, or a local folder that holds the working
// directory, the user's home or sengi's. A script that was harmless on a
// cluster's gateway would otherwise erase the user's own work.
func (n *Namespace) protect(name, verb string) error {
	uri, err := n.Resolve(name)
	if err != nil {
		return err
	}
	refuse := func(reason string) error {
		return diag.Errorf("will not %s %s, which %s", verb, uri, reason).WithHint("Name a folder that holds only the job's data.")
	}
	if PathOf(uri) == "/" {
		return refuse("is the root folder")
	}
	if !IsLocal(uri) {
		return nil
	}
	target, err := os.Stat(HostPath(uri))
	if err != nil || !target.IsDir() {
		return nil
	}
	for _, kept := range []struct{ dir, what string }{
		{n.workingDir, "the working directory"},
		{n.settings.LoginDir, "your home folder"},
		{n.settings.Home.Sandbox(), "sengi's data"},
		{n.settings.Home.System(), "sengi's data"},
		{string(n.settings.Home), "sengi's data"},
	} {
		if kept.dir != "" && isAncestor(target, kept.dir) {
			return refuse("holds " + kept.what)
		}
	}
	return nil
}

// isAncestor compares files, not names, so links and letter case cannot hide a match.
func isAncestor(ancestor os.FileInfo, dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(ancestor, info) {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// IsOwnData reports whether uri is the local folder behind the sandbox, or that
// of sengi's records. Copying either into the sandbox would never end.
func (n *Namespace) IsOwnData(uri string) bool {
	if !IsLocal(uri) {
		return false
	}
	dir, _ := os.Stat(HostPath(uri))
	sandbox, _ := os.Stat(n.settings.Home.Sandbox())
	system, _ := os.Stat(n.settings.Home.System())
	return os.SameFile(dir, sandbox) || os.SameFile(dir, system)
}

// SameFile reports whether two qualified URIs lead to one file or folder, by whatever names.
func (n *Namespace) SameFile(a, b string) bool {
	if IsRemote(a) || IsRemote(b) {
		return a == b
	}
	first, _ := os.Stat(n.onHost(a))
	second, _ := os.Stat(n.onHost(b))
	return os.SameFile(first, second)
}

// Holds reports whether the file at uri lies under dir, by whatever names.
func (n *Namespace) Holds(dir, uri string) bool {
	if IsRemote(dir) || IsRemote(uri) {
		return Contains(dir, uri)
	}
	info, err := os.Stat(n.onHost(dir))
	return Contains(dir, uri) || err == nil && isAncestor(info, n.onHost(Parent(uri)))
}

// onHost gives the operating system's name for a qualified URI. It is only for
// comparing files, since it does not confine links.
func (n *Namespace) onHost(uri string) string {
	if IsLocal(uri) {
		return HostPath(uri)
	}
	return filepath.Join(n.settings.Home.Sandbox(), filepath.FromSlash(PathOf(uri)))
}
