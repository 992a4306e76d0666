package hivesession

import (
	"errors"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// originalsFolder is hidden from readers.
const originalsFolder = "_originals"

// keepOriginals carries a folder's files through its rewriting if they may hold more than is written back, and with them
// those that were kept before. A definition that reads files wrongly, or only in part, writes nulls in place of their values.
func (c *change) keepOriginals(table *serde.Table, partition string) error {
	folder, err := c.folder(table.Table, partition, true)
	if err != nil {
		return err
	}
	uri, kept := folder.Location, storage.Join(folder.Location, originalsFolder)
	files, errFiles := c.dataFiles(uri)
	earlier, errEarlier := c.dataFiles(kept)
	if err := errors.Join(errFiles, errEarlier); err != nil {
		return err
	}
	at := syntax.Span{End: len(c.command.Text)}
	switch {
	case len(files) > 0 && folder.keepsOriginals:
		c.warn(at, diag.New(diag.Warning, "the old rows in %s are being written again, so that they can be read with the new ones", uri).
			WithHint("Their files are kept in %s. Delete that once you have checked the rows.", kept))
	case table.HasEvents() && slices.ContainsFunc(files, func(file storage.Entry) bool { return c.holdsUndeclared(table, file) }):
		c.warn(at, diag.New(diag.Warning, "the files in %s have columns that %s leaves out or declares as other types, and their rows are being written again", uri, table.FullName()).
			WithHint("The old files are kept in %s, with any rows that are being deleted. Delete that if you do not need those values.", kept))
	default:
		files = nil
	}
	for _, file := range slices.Concat(earlier, files) {
		commit, err := c.commitTo(uri, true)
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(strings.TrimPrefix(file.URI, uri+"/"), originalsFolder+"/")
		if err := commit.Move(file.URI, originalsFolder+"/"+name); err != nil {
			return err
		}
	}
	return nil
}

// holdsUndeclared is also true of an ORC file whose columns cannot be told, such as one that was being streamed to.
func (s *statement) holdsUndeclared(table *serde.Table, file storage.Entry) bool {
	if strings.HasSuffix(file.URI, "_flush_length") {
		return false
	}
	stored, err := s.verbatim(table, format.Input{URI: file.URI, Size: file.Size})
	return err != nil || stored.Schema != nil && !table.ReadsAllOf(stored.Schema)
}
