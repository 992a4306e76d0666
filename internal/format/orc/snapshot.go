package orc

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/acid"
)

// Snapshot is the state of one folder of a transactional table: the table's own, or a partition's.
type Snapshot struct {
	// Folder is a qualified URI that ends in a slash.
	Folder string
	// Files are those of the newest base, or the original files if there is none, and then those of the later deltas.
	Files []SnapshotFile

	// The changes that the deltas make are read when the first file is opened.
	once    sync.Once
	changes []change
	failure error
	// rows has the row counts of the files by their indexes, as far as they were needed.
	rows sync.Map
}

// SnapshotFile is one file of a Snapshot.
type SnapshotFile struct {
	format.Input
	// Lengths is the side file in which streaming ingest notes how much of the file is complete.
	Lengths *format.Input `json:",omitempty"`
	// Delta is set for a file that can change or delete the rows of others.
	Delta bool `json:",omitempty"`
	// Write and Statement come from the name of the file's folder.
	Write, Statement int64 `json:",omitempty"`
}

const sideFileSuffix = "_flush_length"

// transactionFolder is a base, delta or delete_delta folder.
type transactionFolder struct {
	acid.Folder
	files []format.Input
}

// LiveFiles picks, as Hive's AcidUtils does, the files that hold the rows of a
// transactional table or partition. Listing is every file below folder, at any
// depth and with hidden ones or without. Every transaction counts as committed.
//
// With the snapshot in Format.Snapshots, a scan of the inputs gives the live rows in the table's
// own columns. An insert-only table, which may have any format, needs the inputs alone.
func LiveFiles(folder string, listing []format.Input) (inputs []format.Input, _ *Snapshot, _ error) {
	snapshot := &Snapshot{Folder: strings.TrimSuffix(folder, "/") + "/"}
	originals, sideFiles := new(transactionFolder), map[string]*format.Input{}
	var folders []*transactionFolder
	current, currentName := originals, ""
	for _, file := range slices.SortedFunc(slices.Values(listing), func(a, b format.Input) int { return strings.Compare(a.URI, b.URI) }) {
		path := "/" + strings.TrimPrefix(file.URI, snapshot.Folder)
		if strings.Contains(path, "/_") || strings.Contains(path, "/.") {
			continue
		}
		if name, isSide := strings.CutSuffix(file.URI, sideFileSuffix); isSide {
			sideFiles[name] = &file
			continue
		}
		name, _, nested := strings.Cut(path[1:], "/")
		if !nested || !acid.HasPrefix(name) {
			originals.files = append(originals.files, file)
			continue
		}
		if name != currentName {
			parsed, ok := acid.ParseFolder(name)
			if current, currentName = (&transactionFolder{Folder: parsed}), name; !ok {
				return nil, nil, diag.New(diag.BadData, "%s%s is not named as a transactional table's folders are", snapshot.Folder, name).
					WithHint("Expected base_N, delta_N_N or delete_delta_N_N. Move the folder out of the table.")
			}
			folders = append(folders, current)
		}
		current.files = append(current.files, file)
	}
	for i, live := range liveFolders(originals, folders) {
		for _, file := range live.files {
			snapshot.Files = append(snapshot.Files, SnapshotFile{file, sideFiles[file.URI], i > 0, live.Last, max(live.Statement, 0)})
			if !live.Deletes {
				inputs = append(inputs, file)
			}
		}
	}
	return inputs, snapshot, nil
}

// liveFolders returns the newest base, or else the originals, and then the deltas that no compaction has replaced.
func liveFolders(originals *transactionFolder, folders []*transactionFolder) []*transactionFolder {
	slices.SortStableFunc(folders, func(a, b *transactionFolder) int {
		return cmp.Or(cmp.Compare(a.First, b.First), cmp.Compare(b.Last, a.Last), cmp.Compare(a.Statement, b.Statement), cmp.Compare(b.Visibility, a.Visibility))
	})
	live := []*transactionFolder{originals}
	if newest := slices.IndexFunc(folders, func(f *transactionFolder) bool { return f.Base }); newest >= 0 {
		live[0] = folders[newest]
	}
	for _, next := range folders {
		previous := live[len(live)-1]
		sameWrite := len(live) > 1 && next.Last == previous.Last
		// A compacted delta has no statements, and is kept together with its delete_delta alone.
		twin := next.First == previous.First && next.Statement == previous.Statement && next.Visibility == previous.Visibility
		if !next.Base && (next.Last > previous.Last || sameWrite && (previous.Statement != acid.NoStatement || twin)) {
			live = append(live, next)
		}
	}
	return live
}
