package storage

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sengi-project/sengi/internal/settings"
)

// sandboxMark is a file that only a sandbox made by sengi holds.
const sandboxMark = reservedPrefix + ".sandbox"

// OwnsSandbox reports whether sengi itself created home's sandbox folder.
func OwnsSandbox(home settings.Home) bool {
	_, err := os.Stat(filepath.Join(home.Sandbox(), sandboxMark))
	return err == nil
}

func createSandbox(home settings.Home) error {
	if err := os.MkdirAll(string(home), 0o700); err != nil {
		return err
	}
	// It never shows without its mark. Processes that start together share the draft.
	draft := filepath.Join(string(home), sandboxMark)
	err := os.MkdirAll(draft, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(draft, sandboxMark), nil, 0o666)
	}
	if err == nil {
		err = os.Rename(draft, home.Sandbox())
	}
	if _, missing := os.Lstat(home.Sandbox()); missing != nil {
		return cmp.Or(err, missing)
	}
	// Another process may be in it, and then removes it itself.
	_ = os.RemoveAll(draft)
	return nil
}

// openSandbox creates the sandbox on first use.
func (s *stores) openSandbox() (*disk, error) {
	s.sandboxMutex.Lock()
	defer s.sandboxMutex.Unlock()
	if s.sandbox != nil {
		return s.sandbox, nil
	}
	home := s.settings.Home
	root, err := os.OpenRoot(home.Sandbox())
	if errors.Is(err, fs.ErrNotExist) {
		if err = createSandbox(home); err == nil {
			root, err = os.OpenRoot(home.Sandbox())
		}
	}
	if err != nil {
		return nil, home.Unusable(err)
	}
	records := sandboxRecords{dir: home.System("attributes"), user: s.settings.User, login: s.settings.Login, tree: confinedTree(root)}
	sandbox := &disk{root: SandboxRoot, tree: records.tree, records: records, run: &s.run}
	for _, dir := range []string{"/tmp", "/user/" + s.settings.User} {
		// If a file is in the way, the command that removes it must still run.
		_ = sandbox.MkdirAll(dir)
	}
	if foldsNames(sandbox.tree) {
		sandbox.tree = &exactTree{tree: sandbox.tree}
	}
	s.sandbox = sandbox
	return sandbox, nil
}
