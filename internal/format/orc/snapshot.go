package orc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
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

const (
	sideFileSuffix = "_flush_length"
	// noStatement marks a folder that a compaction wrote, and sorts before every statement.
	noStatement = -1
)

// transactionFolder is a base, delta or delete_delta folder.
type transactionFolder struct {
	base, deletes bool
	// first and last bound its write ids. Visibility tells apart two compactions of the same ones.
	first, last, statement, visibility int64
	files                              []format.Input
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
		if !nested || !slices.ContainsFunc([]string{"base_", "delta_", "delete_delta_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			originals.files = append(originals.files, file)
			continue
		}
		if name != currentName {
			if current, currentName = parseFolder(name), name; current == nil {
				return nil, nil, diag.New(diag.BadData, "%s%s is not named as a transactional table's folders are", snapshot.Folder, name).
					WithHint("Expected base_N, delta_N_N or delete_delta_N_N. Move the folder out of the table.")
			}
			folders = append(folders, current)
		}
		current.files = append(current.files, file)
	}
	for i, live := range liveFolders(originals, folders) {
		for _, file := range live.files {
			snapshot.Files = append(snapshot.Files, SnapshotFile{file, sideFiles[file.URI], i > 0, live.last, max(live.statement, 0)})
			if !live.deletes {
				inputs = append(inputs, file)
			}
		}
	}
	return inputs, snapshot, nil
}

// parseFolder reads base_N[_vN] or [delete_]delta_N_N[_N][_vN], and returns nil for anything else.
func parseFolder(name string) *transactionFolder {
	folder := new(transactionFolder)
	name, folder.deletes = strings.CutPrefix(name, "delete_")
	name, visibility, _ := strings.Cut(name, "_v")
	parts := strings.Split(name, "_")
	numbers := []int64{}
	for _, part := range append(parts[1:], cmp.Or(visibility, "0")) {
		number, err := strconv.ParseInt(part, 10, 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	folder.base, folder.statement, folder.visibility = parts[0] == "base", noStatement, numbers[len(numbers)-1]
	switch {
	case folder.base && len(parts) == 2:
		folder.last = numbers[0]
	case !folder.base && len(parts) == 3:
		folder.first, folder.last = numbers[0], numbers[1]
	case !folder.base && len(parts) == 4:
		folder.first, folder.last, folder.statement = numbers[0], numbers[1], numbers[2]
	default:
		return nil
	}
	return folder
}

// liveFolders returns the newest base, or else the originals, and then the deltas that no compaction has replaced.
func liveFolders(originals *transactionFolder, folders []*transactionFolder) []*transactionFolder {
	slices.SortStableFunc(folders, func(a, b *transactionFolder) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.last, a.last), cmp.Compare(a.statement, b.statement), cmp.Compare(b.visibility, a.visibility))
	})
	live := []*transactionFolder{originals}
	if newest := slices.IndexFunc(folders, func(f *transactionFolder) bool { return f.base }); newest >= 0 {
		live[0] = folders[newest]
	}
	for _, next := range folders {
		previous := live[len(live)-1]
		sameWrite := len(live) > 1 && next.last == previous.last
		// A compacted delta has no statements, and is kept together with its delete_delta alone.
		twin := next.first == previous.first && next.statement == previous.statement && next.visibility == previous.visibility
		if !next.base && (next.last > previous.last || sameWrite && (previous.statement != noStatement || twin)) {
			live = append(live, next)
		}
	}
	return live
}
