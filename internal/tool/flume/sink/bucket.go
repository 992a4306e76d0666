package sink

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// An object in S3 cannot grow. So a file for a bucket is in use on the local disk, where each batch is as safe as in
// the sandbox, and is sent when it rolls.

// spoolName is the local URI of such a file.
func spoolName(c *component.Config) string {
	return storage.LocalURI(c.Settings.Home.System("flume", rand.Text()+".spool"))
}

// send puts a finished file in its bucket. It can be cut short and run again.
func send(files *storage.Namespace, spooled, final string) error {
	source, err := files.Open(spooled)
	if err != nil {
		return err
	}
	defer source.Close()
	for n, name := 1, final; ; n++ {
		err := files.Put(name, io.NewSectionReader(source, 0, source.Size()), false)
		if errors.Is(err, fs.ErrExist) {
			// Either an earlier try got this far, or another agent has taken the name.
			var same bool
			if same, err = holdsSame(files, name, source); err == nil && !same {
				name = storage.Join(storage.Parent(final), storage.CopyName(path.Base(final), n))
				continue
			}
		}
		if err != nil {
			return err
		}
		return files.Remove(spooled)
	}
}

func holdsSame(files *storage.Namespace, name string, source storage.File) (bool, error) {
	other, err := files.Open(name)
	if err != nil {
		return false, err
	}
	defer other.Close()
	var sums [2]xxh3.Uint128
	for i, file := range []storage.File{source, other} {
		hash := xxh3.New()
		if _, err := io.Copy(hash, io.NewSectionReader(file, 0, file.Size())); err != nil {
			return false, err
		}
		sums[i] = hash.Sum128()
	}
	return sums[0] == sums[1], nil
}
