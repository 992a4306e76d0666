// Package orc reads and writes ORC.
package orc

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/container"
)

// Format is a container.Format. Its zero value has Hive's defaults.
type Format struct {
	// Zone is the session's time zone, by Java's name; empty means UTC. Instants are shown
	// in it, and files that do not name their writer's zone are taken to be written in it.
	Zone string `json:",omitempty"`
	// AssumeProleptic reads old days as Gregorian in a file that does not name its calendar, as Hive 3.1 does.
	AssumeProleptic bool `json:",omitempty"`
	// Snapshots has an entry from LiveFiles for each folder of a transactional table that is read.
	Snapshots []*Snapshot `json:",omitempty"`
	// RowIDs must be set if a scan may ask for format.RowID.
	RowIDs bool `json:",omitempty"`

	// Compression is orc.compress, in any letter case: NONE, ZLIB (the default), SNAPPY, LZ4 or ZSTD.
	Compression string `json:",omitempty"`
	// BlockBytes is orc.compress.size, StripeBytes is orc.stripe.size and
	// IndexStride is orc.row.index.stride. Zero picks the default.
	BlockBytes, StripeBytes, IndexStride int `json:",omitempty"`
	// Proleptic is orc.proleptic.gregorian: write days before 1582-10-15 in the Gregorian calendar, not the Julian.
	Proleptic bool `json:",omitempty"`
}

// softwareName is how the footers that sengi writes name it.
const softwareName = "sengi"

// Open reads a file's footer.
func (f *Format) Open(file container.File) (_ container.Table, err error) {
	defer diag.Recover(&err)
	for _, snapshot := range f.Snapshots {
		if !strings.HasPrefix(file.URI, snapshot.Folder) {
			continue
		}
		if index := slices.IndexFunc(snapshot.Files, func(listed SnapshotFile) bool { return listed.URI == file.URI }); index >= 0 {
			return snapshot.open(file, index, f)
		}
	}
	return openTable(file, f), nil
}
