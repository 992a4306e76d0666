package descriptor

import (
	"bufio"
	"cmp"
	"io"
	"regexp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/storage"
)

// putFile stores what produce writes, whole or not at all. With isText, a name's suffix may ask for compression.
func putFile(files *storage.Namespace, location string, isText bool, produce func(io.Writer) error) error {
	return replace(files, location, false, func(name string) error {
		from, to := io.Pipe()
		stored := make(chan error, 1)
		go func() {
			err := files.Put(name, from, true)
			from.CloseWithError(err)
			stored <- err
		}()
		var compression *codec.Codec
		if isText {
			compression, _ = codec.ForName(location)
		}
		buffer := bufio.NewWriterSize(to, 256<<10)
		file, err := compression.Wrap(joined{buffer})
		if err == nil {
			err = cmp.Or(produce(file), file.Close(), buffer.Flush())
		}
		to.CloseWithError(err)
		return cmp.Or(err, <-stored)
	})
}

// replace has build make a folder or a file at a location, which may hold the other of the two.
func replace(files *storage.Namespace, location string, asFolder bool, build func(name string) error) error {
	old, missing := files.Stat(location)
	if missing != nil || old.IsDir == asFolder {
		return build(location)
	}
	if err := files.MayDelete(old.URI); err != nil {
		return err
	}
	if old.IsDir {
		// FileOutputConfigurator.setSequential refuses the same.
		entries, err := files.List(old.URI)
		if err != nil {
			return err
		}
		isPart := regexp.MustCompile(`^\.?(part-\d+(\.\w+)*|_SUCCESS(\.crc)?|_logs)$`)
		if other := slices.IndexFunc(entries, func(entry storage.Entry) bool { return !isPart.MatchString(entry.Name()) }); other >= 0 {
			return diag.Errorf("%s is a folder, and not a job's output: it holds %s", old.URI, entries[other].Name()).WithHint("Choose another name, or delete it first.")
		}
	}
	return files.Supplant(old.URI, build)
}
