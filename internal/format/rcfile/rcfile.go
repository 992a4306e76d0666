// Package rcfile reads and writes Hive's RCFile. A row group is a key, which has
// the length of every cell, and then each column's cells, compressed apart.
package rcfile

import (
	"encoding/binary"
	"sort"
	"strconv"

	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/syncfile"
	"github.com/sengi-project/sengi/internal/vector"
)

// Format is a container.Format. Columns have no names or types in the file, and go by position.
type Format struct {
	// Binary selects LazyBinaryColumnarSerDe: columns are read in the declared types and written in
	// the schema's. Otherwise each is Bytes: the text of ColumnarSerDe, which the caller casts or renders.
	Binary bool `json:",omitempty"`
	// Null is the text of a null when Binary is not set. Hive's default is `\N`.
	Null string `json:",omitempty"`
	// Codec, for writing, is a name for codec.ForClass, or empty for no compression.
	Codec string `json:",omitempty"`
	// Zone is the Java name of the time zone that binary timestamps are shown in. Empty means UTC.
	Zone string `json:",omitempty"`
}

const (
	columnCountKey = "hive.io.rcfile.column.number"
	maxColumns     = 1 << 16
	// groupHeadBytes holds three lengths: of the group with its key decompressed, of that key, and of the key as stored.
	groupHeadBytes = 12
	// emptyString stands for one in a binary column, where no bytes mean null. It is not UTF-8.
	emptyString = 0xbf
)

// group is where a row group lies. It belongs to the split that holds the sync before it.
type group struct {
	sync, offset                         int64
	storedKeyBytes, keyBytes, valueBytes int64
}

func (g group) end() int64 { return g.offset + groupHeadBytes + g.storedKeyBytes + g.valueBytes }

type table struct {
	*Format
	header  *syncfile.Header
	columns int
	groups  []group
	// damage, if set, lies after the last group, in the split that holds lastSync.
	damage   error
	lastSync int64
}

// Open is container.Format's. It steps from group to group, which reads far less than a search for syncs would.
func (f *Format) Open(file container.File) (container.Table, error) {
	header, err := syncfile.ReadHeader(file)
	if err != nil {
		return nil, err
	}
	if header.Magic != syncfile.Columnar && (header.Magic != syncfile.Sequence || header.KeyClass != syncfile.ColumnarKeyClass) {
		return nil, container.Damaged(0, "this is a SequenceFile, and not an RCFile")
	}
	t := &table{Format: f, header: header}
	if t.columns, err = strconv.Atoi(header.Metadata[columnCountKey]); err != nil || t.columns < 0 || t.columns > maxColumns {
		return nil, container.Damaged(0, "the header does not give a number of columns up to %d", maxColumns)
	}
	t.damage = t.findGroups(file)
	return t, nil
}

func (t *table) findGroups(file container.File) (err error) {
	var head []byte
	for offset := t.header.Size; offset < file.Size; {
		if head, err = file.Read(head, offset, min(int64(syncfile.SyncBytes+groupHeadBytes), file.Size-offset)); err != nil {
			return err
		}
		lengths := head
		if len(head) >= 4 && t.header.IsSync(binary.BigEndian.Uint32(head)) {
			if err := t.header.CheckSync(head, offset); err != nil {
				return err
			}
			if t.lastSync, offset, lengths = offset, offset+int64(syncfile.SyncBytes), head[syncfile.SyncBytes:]; len(lengths) == 0 {
				break
			}
		}
		if len(lengths) < groupHeadBytes {
			return container.Damaged(offset, "the file ends inside a row group")
		}
		number := func(i int) int64 { return int64(binary.BigEndian.Uint32(lengths[4*i:])) }
		g := group{sync: t.lastSync, offset: offset, storedKeyBytes: number(2), keyBytes: number(1), valueBytes: number(0) - number(1)}
		switch {
		case g.valueBytes < 0 || g.keyBytes > syncfile.MaxBytes:
			return container.Damaged(offset, "the lengths of a row group do not add up")
		case g.end() > file.Size:
			return container.Damaged(offset, "the file ends inside a row group")
		}
		t.groups, offset = append(t.groups, g), g.end()
	}
	return nil
}

func (t *table) Schema() *vector.Type {
	fields := make([]vector.Field, t.columns)
	for i := range fields {
		fields[i] = vector.Field{Name: "_col" + strconv.Itoa(i), Type: vector.Of(vector.Bytes)}
	}
	return vector.StructOf(fields...)
}

func (t *table) Facts() []container.Fact {
	return append([]container.Fact{{Name: "header", Value: t.header.Magic[:3]}, {Name: "row groups", Value: strconv.Itoa(len(t.groups))}}, t.header.Facts()...)
}

func (t *table) Pieces(from, to int64, query container.Query) (pieces []container.Piece, err error) {
	if _, err := t.newCoders(query.Columns); err != nil {
		return nil, err
	}
	first := func(offset int64) int {
		return sort.Search(len(t.groups), func(i int) bool { return t.groups[i].sync >= offset })
	}
	for rest := t.groups[first(from):first(to)]; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].offset-rest[0].offset < int64(query.ChunkBytes) {
			count++
		}
		groups, start := rest[:count], first(to)-len(rest)
		pieces = append(pieces, func(file container.File, visit func(*vector.Batch) error) error {
			if query.Offsets {
				return t.readPlaced(file, start, groups, query.Columns, visit)
			}
			return t.read(file, groups, query.Columns, visit)
		})
		rest = rest[count:]
	}
	if t.damage != nil && from <= t.lastSync && t.lastSync < to {
		pieces = append(pieces, func(container.File, func(*vector.Batch) error) error { return t.damage })
	}
	return pieces, nil
}
