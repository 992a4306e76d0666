package hipi

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/hib"
	"github.com/sengi-project/sengi/internal/format/images"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/storage"
)

// importFolder is hibImport.
func (inv *invocation) importFolder() error {
	folder, bundle, force := inv.args[0], inv.args[1], inv.has("force")
	from, kind := inv.Storage.Local(), "local FS"
	if inv.has("hdfs-input") {
		from, kind = inv.Storage, "HDFS"
	}
	if err := inv.printf("Input image directory: %s\nInput FS: %s\nOutput HIB: %s\nOverwrite HIB if it exists: %t\n", folder, kind, bundle, force); err != nil {
		return err
	}
	c, err := inv.listFolder(from, folder)
	if err != nil {
		return err
	} else if images.HasSuffix(bundle) {
		return diag.Errorf("%s is the name of an image, and cannot be that of a bundle", bundle).WithHint("End it with .hib.")
	}
	for _, name := range []string{bundle, bundle + hib.DataSuffix} {
		if entry, err := inv.Storage.Stat(name); err == nil && entry.IsDir {
			return diag.Errorf("%s is a folder", entry.URI).WithHint("Name the bundle's file, such as photos.hib.")
		} else if err == nil && !force {
			return diag.Errorf("HIB [%s] already exists", entry.Name()).WithHint("Add -f to replace it.")
		}
	}
	// The data comes first. A reader does without an index that does not match it, so a kill between the two loses nothing.
	var index []byte
	data, writer := io.Pipe()
	written := make(chan error)
	go func() {
		var err error
		index, err = c.writeRecords(writer)
		writer.CloseWithError(err)
		written <- err
	}()
	err = inv.Storage.Put(bundle+hib.DataSuffix, bufio.NewReaderSize(data, 1<<20), force)
	data.CloseWithError(err)
	err = cmp.Or(<-written, err)
	if c.warn(leftOut); err == nil {
		if err = inv.Storage.Put(bundle, bytes.NewReader(index), force); err != nil {
			err = diag.From(err).WithHint("The new data is safe in %s%s, but lacks its index. Import again with -f.", bundle, hib.DataSuffix)
		}
	}
	if err != nil {
		return err
	}
	return inv.printf("Created: %s and %s%s\n", bundle, bundle, hib.DataSuffix)
}

func (inv *invocation) listFolder(from *storage.Namespace, folder string) (*collection, error) {
	entries, err := from.List(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !inv.has("hdfs-input"):
		return nil, diag.Errorf("there is no local folder %s", folder).WithHint("For a folder in HDFS, add -h.")
	case errors.Is(err, fs.ErrNotExist):
		return nil, from.Missing(folder)
	case err != nil:
		return nil, err
	}
	slices.SortFunc(entries, func(a, b storage.Entry) int { return strings.Compare(a.URI, b.URI) })
	c := &collection{invocation: inv, report: new(images.Report)}
	for i, entry := range entries {
		if !entry.IsDir && images.HasSuffix(entry.URI) {
			c.items = append(c.items, images.Item{File: entry.URI, Length: entry.Size, Position: -1, Input: i})
		} else if !storage.IsHidden(entry.Name()) {
			c.report.Pass(entry.URI)
		}
	}
	return c, nil
}

// writeRecords returns the index of what it wrote.
func (c *collection) writeRecords(to io.Writer) (index []byte, err error) {
	// java.io.File tidies slashes, and nothing else.
	prefix := regexp.MustCompile(`/+`).ReplaceAllString(c.args[0]+"/", "/")
	index, end := hib.NewIndex(), int64(0)
	err = each(c, func(image *images.Image) ([]byte, bool) {
		header, name := image.Header(), path.Base(image.File)
		if header == nil {
			return nil, false
		}
		metadata := hib.NewMetadata(hib.Pair{Key: "source", Value: prefix + name}, hib.Pair{Key: "filename", Value: strings.ToLower(name)})
		if c.has("hdfs-input") {
			metadata = hib.Metadata{{Key: "source", Value: image.File}}
		}
		data := image.Data()
		record := hib.Header{Format: int32(header.Kind), Width: int32(header.Width), Height: int32(header.Height), Metadata: metadata.JSON()}
		return append(record.Append(nil, len(data)), data...), true
	}, func(item images.Item, record []byte, bar progress.Bar) error {
		if _, err := to.Write(record); err != nil {
			return err
		}
		end += int64(len(record))
		index = hib.AppendEnd(index, end)
		bar.BeforeResults()
		return c.printf(" ** added: %s\n", strings.ToLower(path.Base(item.File)))
	})
	if err == nil && end == 0 {
		err = diag.Errorf("%s holds no JPEG or PNG that can be read", c.args[0]).WithHint("Folders inside it are not searched.")
	}
	return index, err
}
