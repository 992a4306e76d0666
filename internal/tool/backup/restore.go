package backup

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Restore fills a home that holds no data from the backup at source. It unpacks and checks all of it in scratch,
// an empty folder on the home's disk, before it moves anything into place. The caller has stopped the home's services.
// A home that has settings keeps them, and those of the backup go to the paths in setAside.
func Restore(ctx context.Context, home settings.Home, source, scratch string) (summary Summary, setAside []string, err error) {
	if err := checkEmpty(home); err != nil {
		return summary, nil, err
	}
	file, err := os.Open(source)
	if err != nil {
		return summary, nil, diag.Errorf("cannot read the backup: %w", err)
	}
	defer file.Close()
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return summary, nil, err
	}
	defer root.Close()
	if summary, err = unpack(ctx, file, root); err != nil {
		return summary, nil, explain(source, err)
	}
	// Unpacking can take long enough for a job to have started.
	if err := checkEmpty(home); err != nil {
		return summary, nil, err
	}
	setAside, err = moveIn(settings.Home(scratch), home)
	return summary, setAside, err
}

func checkEmpty(home settings.Home) error {
	names, err := parts(home)
	if at := slices.IndexFunc(names, func(name string) bool { return !isSetting(name) }); at >= 0 {
		return diag.Errorf("%s exists, and a restore replaces nothing", onDisk(home, names[at])).
			WithHint("Restore into a new folder, with `sengi --home FOLDER restore FILE`, or first erase this one with `sengi reset`.")
	}
	return err
}

var errNotABackup = errors.New("it was not made by `sengi backup`")

func explain(source string, err error) error {
	_, isDiskError := errors.AsType[*fs.PathError](err)
	if _, isMessage := errors.AsType[*diag.Error](err); isMessage || errors.Is(err, context.Canceled) {
		return err
	} else if isDiskError || errors.Is(err, errNotABackup) {
		return diag.Errorf("cannot restore %s: %w", source, err).WithHint("Nothing was restored.")
	}
	return diag.New(diag.BadData, "%s is damaged or cut short: %w", source, err).WithHint("Nothing was restored. Use another copy of it.")
}

func unpack(ctx context.Context, from io.Reader, root *os.Root) (summary Summary, err error) {
	plain, err := zstd.NewReader(from)
	if err != nil {
		return summary, err
	}
	defer plain.Close()
	archive := tar.NewReader(plain)
	if err := checkMark(archive); err != nil {
		return summary, err
	}
	if err := root.Mkdir(top.System(), 0o700); err != nil {
		return summary, err
	}
	var folders []*tar.Header
	buffer := make([]byte, copyBuffer)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return summary, err
		}
		if err := unpackMember(ctx, archive, header, root, buffer); err != nil {
			return summary, err
		}
		switch header.Typeflag {
		case tar.TypeDir:
			folders = append(folders, header)
		case tar.TypeReg:
			summary.add(header.Size)
		}
	}
	// The checksum comes after the archive's own end.
	if _, err := io.Copy(io.Discard, plain); err != nil {
		return summary, err
	}
	for _, folder := range folders {
		if err := cmp.Or(root.Chtimes(folder.Name, folder.ModTime, folder.ModTime), storage.SyncLocal(filepath.Join(root.Name(), folder.Name))); err != nil {
			return summary, err
		}
	}
	return summary, nil
}

func checkMark(archive *tar.Reader) error {
	header, err := archive.Next()
	if errors.Is(err, zstd.ErrMagicMismatch) || errors.Is(err, tar.ErrHeader) || errors.Is(err, io.EOF) || err == nil && header.Name != markName {
		return errNotABackup
	} else if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(archive, 64))
	if err == nil && string(text) != markText {
		return diag.New(diag.Unsupported, "the backup has %q, and this sengi reads %q", strings.TrimSpace(string(text)), strings.TrimSpace(markText)).
			WithHint("Use the newer sengi that made it.")
	}
	return err
}

func unpackMember(ctx context.Context, archive *tar.Reader, header *tar.Header, root *os.Root, buffer []byte) error {
	name, mode := header.Name, fs.FileMode(header.Mode).Perm()
	switch {
	case header.Typeflag == tar.TypeDir:
		return root.Mkdir(name, mode|0o700)
	case header.Typeflag == tar.TypeSymlink && strings.HasPrefix(path.Clean(name), top.Sandbox()+"/"):
		// Only in the sandbox can no link lead sengi out.
		return root.Symlink(header.Linkname, name)
	case header.Typeflag != tar.TypeReg:
		return diag.New(diag.Unsupported, "the backup's %q is neither a file, a folder, nor a link in the sandbox", name).WithHint("Nothing was restored.")
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = copyUntilDone(ctx, file, archive, buffer); err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close(), root.Chtimes(name, header.ModTime, header.ModTime))
}

func moveIn(unpacked, home settings.Home) (setAside []string, err error) {
	names, err := parts(unpacked)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		target := onDisk(home, name)
		if _, err := os.Lstat(target); err == nil && isSetting(name) {
			target += ".restored"
			setAside = append(setAside, target)
		}
		if err := storage.RenameFile(onDisk(unpacked, name), target); err != nil {
			return nil, diag.Errorf("the restore stopped part of the way: %w", err).WithHint("Erase that part with `sengi reset`, and restore again.")
		}
	}
	return setAside, nil
}
