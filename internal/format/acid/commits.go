package acid

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// Commits says which writes to a table had been committed at one moment. If nil, all have. Its JSON form is stored.
type Commits struct {
	Transactions IDs `json:"transactions"`
	// Writes is nil before Hive 3, where folders are named for the transactions themselves.
	Writes *IDs `json:"writes,omitempty"`
}

// IDs are the numbers up to Last. Those that neither sorted list has are committed.
type IDs struct {
	Last    int64   `json:"last"`
	Open    []int64 `json:"open,omitempty"`
	Aborted []int64 `json:"aborted,omitempty"`
}

// count sorts the numbers from first to last. Those that had not been given out are open.
func (ids *IDs) count(first, last int64) (open, aborted int64) {
	among := func(sorted []int64) int64 {
		from, _ := slices.BinarySearch(sorted, first)
		to, found := slices.BinarySearch(sorted, min(last, ids.Last))
		if found {
			to++
		}
		return int64(max(to-from, 0))
	}
	return among(ids.Open) + max(last-max(first-1, ids.Last), 0), among(ids.Aborted)
}

// Opener opens qualified URIs.
type Opener interface {
	Open(uri string) (storage.File, error)
}

// Live takes what lies directly in the folder of a table or a partition, and leaves out the writes that are not committed and
// what the newest base replaces. It sees folders and not their files, since a base that holds no file also replaces.
func (c *Commits) Live(files Opener, entries []storage.Entry) (live []storage.Entry, _ error) {
	var base *Folder
	folders := make([]*Folder, len(entries))
	for i, entry := range entries {
		folder, ok := ParseFolder(entry.Name())
		if !ok || !entry.IsDir {
			continue
		}
		if folders[i] = &folder; !folder.Base || base != nil && (base.Last > folder.Last || base.Last == folder.Last && base.Visibility > folder.Visibility) {
			continue
		}
		if counts, err := c.counts(files, entry.URI, folder); err != nil {
			return nil, err
		} else if counts {
			base = &folder
		}
	}
	for i, entry := range entries {
		var keep bool
		switch folder := folders[i]; {
		case folder == nil:
			// A folder with a damaged name stays, for the reader to refuse.
			keep = base == nil || storage.IsHidden(entry.Name()) || entry.IsDir && HasPrefix(entry.Name())
		case folder.Base:
			keep = folder == base
		case base == nil || folder.Last > base.Last:
			var err error
			if keep, err = c.counts(files, entry.URI, *folder); err != nil {
				return nil, err
			}
		}
		if keep {
			live = append(live, entry)
		}
	}
	return live, nil
}

// counts reports whether all of a folder's rows are committed, and fails unless all or none are.
func (c *Commits) counts(files Opener, uri string, folder Folder) (bool, error) {
	if c == nil {
		return true, nil
	}
	writes := c.Writes
	if writes == nil {
		writes = &c.Transactions
	}
	// What such a folder replaces may be gone already, so it cannot be passed over.
	tooNew := diag.Errorf("%s is newer than the transactions that were read from the metastore", uri).
		WithHint("The table was compacted or overwritten meanwhile. Try again.")
	if folder.Visibility > c.Transactions.Last || folder.Base && folder.Last > writes.Last {
		return false, tooNew
	}
	compacted := folder.Visibility > 0 || folder.Base && c.Writes == nil
	if open, aborted := c.Transactions.count(folder.Visibility, folder.Visibility); folder.Visibility > 0 && open+aborted > 0 {
		return false, nil
	}
	open, aborted := writes.count(folder.First, folder.Last)
	if folder.Base && !compacted && open+aborted > 0 {
		var err error
		if compacted, err = isCompacted(files, uri); err != nil {
			return false, err
		} else if !compacted {
			// INSERT OVERWRITE wrote it, with one write id.
			open, aborted = writes.count(folder.Last, folder.Last)
			return open+aborted == 0, nil
		}
	}
	switch {
	case compacted && open > 0:
		return false, tooNew
	case compacted, open+aborted == 0:
		// A compaction leaves out aborted rows.
		return true, nil
	case open+aborted > folder.Last-folder.First:
		return false, nil
	}
	return false, diag.New(diag.Unsupported, "reading %s, which may mix committed rows with those of open or aborted transactions", uri).
		WithHint("Stop any stream into the table, and have Hive run ALTER TABLE ... COMPACT 'major'.")
}

// isCompacted reads the note that Hive 3 leaves in a base.
func isCompacted(files Opener, base string) (bool, error) {
	file, err := files.Open(storage.Join(base, "_metadata_acid"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	note, err := io.ReadAll(io.NewSectionReader(file, 0, min(file.Size(), 4096)))
	return bytes.Contains(note, []byte(`"compacted"`)), err
}
