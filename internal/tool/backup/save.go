package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
)

// Save writes a new backup at the absolute path target, or nothing. The caller has stopped the home's services.
// No lock covers every program that can write to a home, so Save looks again at the end, and fails if anything has changed.
func Save(ctx context.Context, home settings.Home, target string) (summary Summary, err error) {
	if _, err := os.Lstat(target); err == nil {
		return summary, diag.Errorf("%s exists, and a backup replaces nothing", target).WithHint("Choose another name, or remove that file.")
	}
	members, err := survey(home)
	if err != nil {
		return summary, unreadable(err)
	}
	if len(members) == 0 {
		return summary, diag.Errorf("%s holds none of sengi's data", home).WithHint("Check SENGI_HOME: `sengi doctor` shows where it comes from.")
	}
	// Machines may share the folder. Without a name, only the home tells them apart.
	host, _ := os.Hostname()
	// A home's backups take turns, so each clears away what a killed one left in the folder.
	scratch := filepath.Join(filepath.Dir(target), fmt.Sprintf(".sengi-backup-%016x.part", xxh3.HashString(host+":"+string(home))))
	return summary, storage.ReplaceFile(target, scratch, func(file *os.File) error {
		if summary, err = write(ctx, file, home, members); err != nil {
			return err
		}
		return checkUnchanged(home, members)
	})
}

func write(ctx context.Context, to io.Writer, home settings.Home, members []member) (summary Summary, err error) {
	compressed, err := zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return summary, err
	}
	defer func() { err = cmp.Or(err, compressed.Close()) }()
	archive := tar.NewWriter(compressed)
	if err := archive.WriteHeader(&tar.Header{Name: markName, Mode: 0o600, Size: int64(len(markText)), ModTime: time.Now()}); err != nil {
		return summary, err
	}
	if _, err := io.WriteString(archive, markText); err != nil {
		return summary, err
	}
	buffer := make([]byte, copyBuffer)
	for _, m := range members {
		if err := cmp.Or(ctx.Err(), writeMember(ctx, archive, onDisk(home, m.name), m, buffer)); err != nil {
			return summary, err
		}
		if m.info.Mode().IsRegular() {
			summary.add(m.info.Size())
		}
	}
	return summary, archive.Close()
}

func writeMember(ctx context.Context, archive *tar.Writer, path string, m member, buffer []byte) (err error) {
	// Only this format keeps times finer than a second.
	header := &tar.Header{Name: m.name, Mode: int64(m.info.Mode().Perm()), ModTime: m.info.ModTime(), Format: tar.FormatPAX}
	switch m.info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
		return archive.WriteHeader(header)
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(path); err != nil {
			return unreadable(err)
		}
		return archive.WriteHeader(header)
	}
	file, err := os.Open(path)
	if err != nil {
		return unreadable(err)
	}
	defer file.Close()
	header.Typeflag, header.Size = tar.TypeReg, m.info.Size()
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	copied, err := copyUntilDone(ctx, archive, io.LimitReader(file, header.Size), buffer)
	if err == nil && copied < header.Size {
		return changed(path)
	}
	return err
}

func checkUnchanged(home settings.Home, before []member) error {
	after, err := survey(home)
	if err != nil {
		return unreadable(err)
	}
	for i, m := range before {
		if i == len(after) || !m.isUnchangedIn(after[i]) {
			return changed(onDisk(home, m.name))
		}
	}
	if len(after) > len(before) {
		return changed(onDisk(home, after[len(before)].name))
	}
	return nil
}

func unreadable(err error) error {
	if problem, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		return changed(problem.Path)
	}
	return diag.Errorf("no backup was made: %w", err).WithHint("Run it as the user who owns SENGI_HOME.")
}

func changed(path string) error {
	return diag.Errorf("%s changed during the backup, so none was made", path).
		WithHint("Stop the jobs and Flume agents that write there, and try again. The backup itself must go outside the sandbox.")
}

const copyBuffer = 256 << 10

// copyUntilDone is io.CopyBuffer, for a file so large that Ctrl-C must not wait for its end.
func copyUntilDone(ctx context.Context, to io.Writer, from io.Reader, buffer []byte) (int64, error) {
	// With its other methods hidden, neither side copies through a smaller buffer of its own.
	return io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{stoppable.Reader(ctx, from)}, buffer)
}
