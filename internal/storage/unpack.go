package storage

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/sengi-project/sengi/internal/diag"
)

// maxUnpackedBytes bounds all that one archive holds.
const maxUnpackedBytes = 16 << 30

// UnpackToScratch extracts an archive into a scratch folder, which lasts as long as the process.
func (n *Namespace) UnpackToScratch(uri string) (folder string, err error) {
	if folder, err = n.ScratchDir(); err == nil {
		folder, err = os.MkdirTemp(folder, "archive")
	}
	if err != nil {
		return "", err
	}
	file, err := n.Open(uri)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return folder, Unpack(io.NewSectionReader(file, 0, file.Size()), folder)
}

// Unpack extracts a zip, tar or gzipped tar archive into a local folder. No entry is written outside it.
func Unpack(archive *io.SectionReader, folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	u := &unpacker{root: root, room: maxUnpackedBytes}
	var magic [2]byte
	if _, err := archive.ReadAt(magic[:], 0); err != nil {
		return diag.Errorf("it is not a zip or tar archive")
	}
	switch string(magic[:]) {
	case "PK":
		return u.zip(archive)
	case "\x1f\x8b":
		plain, err := gzip.NewReader(archive)
		if err != nil {
			return err
		}
		return u.tar(plain)
	}
	return u.tar(archive)
}

type unpacker struct {
	root *os.Root
	room int64
}

func (u *unpacker) zip(archive *io.SectionReader) error {
	reader, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return err
	}
	for _, entry := range reader.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		var link []byte
		if entry.Mode()&fs.ModeSymlink != 0 {
			link, err = io.ReadAll(io.LimitReader(content, 4096))
		}
		if err := errors.Join(err, u.add(entry.Name, entry.Mode(), string(link), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(archive io.Reader) error {
	for reader := tar.NewReader(archive); ; {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case header.Typeflag == tar.TypeLink:
			err = u.root.Link(header.Linkname, header.Name)
		default:
			err = u.add(header.Name, header.FileInfo().Mode(), header.Linkname, reader)
		}
		if err != nil {
			return err
		}
	}
}

// add makes files executable, as a cluster does with what it unpacks.
func (u *unpacker) add(name string, mode fs.FileMode, link string, content io.Reader) error {
	if name = path.Clean(name); mode.IsDir() {
		return u.root.MkdirAll(name, 0o700)
	}
	if err := u.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if link != "" {
		return u.root.Symlink(link, name)
	}
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, u.room+1))
	if u.room -= size; u.room < 0 {
		err = diag.Errorf("it holds more than %d GiB", maxUnpackedBytes>>30)
	}
	return errors.Join(err, file.Close())
}
