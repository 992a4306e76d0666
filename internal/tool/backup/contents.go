// Package backup copies what a SENGI_HOME holds to one file, and back.
//
// The file is a tar archive, compressed with zstd. Its first member, "sengi-backup", holds the format's
// version. The others have their paths under the home.
package backup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/settings"
)

const (
	markName = "sengi-backup"
	markText = "format 1\n"
)

// Summary counts the regular files of a backup.
type Summary struct {
	Files int
	Bytes int64
}

func (s *Summary) add(size int64) { s.Files, s.Bytes = s.Files+1, s.Bytes+size }

// top gives the names at the top of a home, as an archive has them.
const top = settings.Home("")

// isSetting reports whether a part is one that a reset keeps.
func isSetting(name string) bool { return name == top.Config() || name == top.Accounts() }

// isPassing reports whether something in the system folder belongs to running processes or to a login, or is made again
// when it is needed. All else is data, so that a new kind of record is saved without being named here.
func isPassing(name string) bool {
	passing := []string{"flume-status-1", "format", "hbase-conf", "history", "installs", "java", "locks", "runs", "scratch", "secret", "services", "yarn"}
	return slices.Contains(passing, name) || strings.HasSuffix(name, ".lock")
}

// parts lists what a backup takes whole, and a restore moves into place in one step each.
func parts(home settings.Home) ([]string, error) {
	var names []string
	for _, name := range []string{top.Config(), top.Accounts(), top.Sandbox()} {
		if _, err := os.Stat(onDisk(home, name)); err == nil {
			names = append(names, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	records, err := os.ReadDir(home.System())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, record := range records {
		if !isPassing(record.Name()) {
			names = append(names, path.Join(top.System(), record.Name()))
		}
	}
	return names, nil
}

func onDisk(home settings.Home, name string) string {
	return filepath.Join(string(home), filepath.FromSlash(name))
}

type member struct {
	name string
	info fs.FileInfo
}

func (m member) isUnchangedIn(later member) bool {
	return m.name == later.name && m.info.Size() == later.info.Size() && m.info.ModTime().Equal(later.info.ModTime()) && os.SameFile(m.info, later.info)
}

// survey lists a home's members, each folder before its content. A part that is a link, as to a larger disk,
// is followed. A link within a part is a member itself.
func survey(home settings.Home) (members []member, err error) {
	var visit func(name string, stat func(string) (fs.FileInfo, error)) error
	visit = func(name string, stat func(string) (fs.FileInfo, error)) error {
		info, err := stat(onDisk(home, name))
		if err != nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			// Sockets and pipes hold no data.
			return err
		}
		if members = append(members, member{name, info}); !info.IsDir() {
			return nil
		}
		children, err := os.ReadDir(onDisk(home, name))
		for i := 0; i < len(children) && err == nil; i++ {
			err = visit(path.Join(name, children[i].Name()), os.Lstat)
		}
		return err
	}
	names, err := parts(home)
	for i := 0; i < len(names) && err == nil; i++ {
		err = visit(names[i], os.Stat)
	}
	return members, err
}
