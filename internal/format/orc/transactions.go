package orc

import (
	"cmp"
	"encoding/binary"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/vector"
)

// The columns of an event, which is a row of a file that a transaction wrote.
const (
	eventOperation = iota
	eventOriginalWrite
	eventBucket
	eventRowID
	eventWrite
	eventRow
)

const operationInsert, operationDelete = 0, 2

// holdsEvents reports whether a file has the schema of OrcRecordUpdater.
func holdsEvents(root *column) bool {
	want := []struct {
		name string
		kind kind
	}{{"operation", kindInt}, {"originalTransaction", kindLong}, {"bucket", kindInt}, {"rowId", kindLong}, {"currentTransaction", kindLong}, {"row", kindStruct}}
	matches := root.kind == kindStruct && len(root.children) == len(want)
	for i := 0; matches && i < len(want); i++ {
		matches = strings.EqualFold(root.Type.Fields[i].Name, want[i].name) && root.children[i].kind == want[i].kind
	}
	return matches
}

// rowKey is Hive's ROW__ID.
type rowKey struct{ write, bucket, row int64 }

// keyOf gives the bucket in the newer form of BucketCodec, which has a version, a bucket and a statement.
func keyOf(write int64, bucket int32, row int64) rowKey {
	if bucket>>29 == 0 {
		bucket = 1<<29 | bucket<<16
	}
	return rowKey{write, int64(bucket), row}
}

func (a rowKey) less(b rowKey) bool {
	return a.write < b.write || a.write == b.write && (a.bucket < b.bucket || a.bucket == b.bucket && a.row < b.row)
}

// change is an event that updates or deletes a row.
type change struct {
	key              rowKey
	write, statement int64
	deletes          bool
}

func compareChanges(a, b change) int {
	return cmp.Or(cmp.Compare(a.key.write, b.key.write), cmp.Compare(a.key.bucket, b.key.bucket), cmp.Compare(a.key.row, b.key.row),
		cmp.Compare(b.write, a.write), cmp.Compare(b.statement, a.statement), cmp.Compare(countTrue([]bool{b.deletes}), countTrue([]bool{a.deletes})))
}

// transactions is what it takes to tell the live rows of one file.
type transactions struct {
	SnapshotFile
	// changes holds the last one for each row that has any, in the order of their keys.
	changes []change
	// base is the last write that the snapshot's base holds.
	base int64
	// events is false for a file of plain rows, whose keys count up from first.
	events bool
	first  rowKey
}

// open opens one of a snapshot's files.
func (s *Snapshot) open(file container.File, index int, format *Format) (container.Table, error) {
	s.once.Do(func() { s.failure = s.readChanges(file.Open) })
	if s.failure != nil {
		return nil, s.failure
	}
	listed := s.Files[index]
	t := listed.open(file, format)
	t.transactions = &transactions{SnapshotFile: listed, changes: s.changes, events: holdsEvents(t.root)}
	if first := s.Files[0]; !first.Delta {
		t.transactions.base = first.Write
	}
	if t.transactions.events {
		t.row = t.root.children[eventRow]
		return t, nil
	}
	// The plain files of a bucket that were written together are numbered as one, in the order of their names.
	first := keyOf(listed.Write, bucketOf(listed.URI), 0)
	first.bucket |= listed.Statement
	for i := 0; i < index && (format.RowIDs || len(s.changes) > 0); i++ {
		if earlier := s.Files[i]; earlier.Write == listed.Write && earlier.Statement == listed.Statement && bucketOf(earlier.URI) == bucketOf(listed.URI) {
			rows, err := s.rowsOf(i, file.Open)
			if err != nil {
				return nil, err
			}
			first.row += rows
		}
	}
	t.transactions.first = first
	return t, nil
}

// rowsOf counts the rows of one of the files, once.
func (s *Snapshot) rowsOf(index int, open format.Opener) (rows int64, err error) {
	if known, ok := s.rows.Load(index); ok {
		return known.(int64), nil
	}
	err = withFile(s.Files[index].Input, open, func(file container.File) error {
		rows = s.Files[index].open(file, new(Format)).rows
		s.rows.Store(index, rows)
		return nil
	})
	return rows, err
}

// bucketOf reads a name such as 000002_0_copy_1.
func bucketOf(uri string) int32 {
	digits, _, _ := strings.Cut(path.Base(uri), "_")
	bucket, _ := strconv.ParseUint(digits, 10, 12)
	return int32(bucket)
}

// withFile opens a file for the length of a call, and names it in any error.
func withFile(input format.Input, open format.Opener, use func(container.File) error) (err error) {
	defer func() { err = diag.Locate(err, diag.Position{File: input.URI}) }()
	defer diag.Recover(&err)
	opened, err := open(input.URI)
	if err != nil {
		return err
	}
	defer opened.Close()
	return use(container.File{Input: input, ReaderAt: opened, Open: open})
}

// open reads the last footer that is known to be complete.
func (f SnapshotFile) open(file container.File, format *Format) *table {
	if f.Lengths != nil {
		file.Size = 0
		if whole := f.Lengths.Size / 8 * 8; whole > 0 {
			if err := withFile(*f.Lengths, file.Open, func(lengths container.File) error {
				file.Size = int64(binary.BigEndian.Uint64((&input{File: lengths}).read(nil, whole-8, 8)))
				return nil
			}); err != nil {
				panic(diag.From(err))
			}
		}
	}
	if file.Size <= 0 {
		nothing := &column{id: rootless, kind: kindStruct, Type: vector.StructOf()}
		return &table{tail: &tail{root: nothing}, row: nothing}
	}
	return openTable(file, format)
}

// readChanges collects the updates and deletes of every delta.
func (s *Snapshot) readChanges(open format.Opener) error {
	query := container.Query{Filter: &format.Predicate{Test: format.Greater, Field: eventOperation, Value: int32(operationInsert)}}
	for index := range eventRow {
		query.Columns = append(query.Columns, container.Column{Index: index})
	}
	for _, delta := range s.Files {
		if !delta.Delta {
			continue
		}
		if err := withFile(delta.Input, open, func(file container.File) error {
			t := delta.open(file, new(Format))
			if !holdsEvents(t.root) {
				return nil
			}
			pieces, err := t.Pieces(0, math.MaxInt64, query)
			for i := 0; err == nil && i < len(pieces); i++ {
				err = pieces[i](file, func(batch *vector.Batch) error {
					s.addChanges(batch.Columns, delta.Statement)
					return nil
				})
			}
			return err
		}); err != nil {
			return err
		}
	}
	slices.SortFunc(s.changes, compareChanges)
	s.changes = slices.CompactFunc(s.changes, func(a, b change) bool { return a.key == b.key })
	return nil
}

func (s *Snapshot) addChanges(columns []*vector.Vector, statement int64) {
	e := eventsOf(func(i int) *vector.Vector { return columns[i] })
	for row, operation := range e.operations {
		if operation != operationInsert {
			s.changes = append(s.changes, change{e.key(row), e.writes[row], statement, operation == operationDelete})
		}
	}
}

// events is the columns of a batch of events, but for the rows themselves.
type events struct {
	operations, buckets          []int32
	originalWrites, rows, writes []int64
}

func eventsOf(column func(int) *vector.Vector) events {
	return events{vector.Cells[int32](column(eventOperation)), vector.Cells[int32](column(eventBucket)),
		vector.Cells[int64](column(eventOriginalWrite)), vector.Cells[int64](column(eventRowID)), vector.Cells[int64](column(eventWrite))}
}

func (e *events) key(row int) rowKey {
	return keyOf(e.originalWrites[row], e.buckets[row], e.rows[row])
}

// wrap puts the wanted columns of a row back into the event that holds them.
func (t *transactions) wrap(root, row *column) *column {
	if !t.events {
		return row
	}
	return root.withChildren(append(slices.Clone(root.children[:eventRow]), row))
}

// liveRows drops the rows that a later event has replaced or deleted.
type liveRows struct {
	kept vector.Selection
	out  vector.Vector
	// keys are those of the rows that were kept, if they were asked for.
	keys     []rowKey
	keysRead vector.Vector
}

// ids returns the keys as a format.RowID.
func (l *liveRows) ids() *vector.Vector {
	out := &l.keysRead
	out.Reset(format.RowIDType(), len(l.keys))
	writes, buckets, rows := vector.Cells[int64](out.Child(0)), vector.Cells[int32](out.Child(1)), vector.Cells[int64](out.Child(2))
	for i, key := range l.keys {
		writes[i], buckets[i], rows[i] = key.write, int32(key.bucket), key.row
	}
	return out
}

// keep returns the live rows of a batch that starts at a row of its file.
func (l *liveRows) keep(t *transactions, decoded *vector.Vector, firstRow int64, withKeys bool) *vector.Vector {
	var e events
	if t.events {
		e, decoded = eventsOf(decoded.Child), decoded.Child(eventRow)
	}
	if !t.events && len(t.changes) == 0 && !withKeys {
		return decoded
	}
	l.kept, l.keys = l.kept[:0], l.keys[:0]
	// Files are sorted by key, so the place among the changes seldom moves.
	next := 0
	for row := range decoded.Len() {
		key, write := rowKey{t.first.write, t.first.bucket, t.first.row + firstRow + int64(row)}, t.Write
		if t.events {
			key, write = e.key(row), e.writes[row]
			// A streaming delta can begin with writes that the base already holds.
			if e.operations[row] == operationDelete || t.Delta && t.base > 0 && write <= t.base {
				continue
			}
		}
		if next < len(t.changes) && t.changes[next].key.less(key) || next > 0 && !t.changes[next-1].key.less(key) {
			next, _ = slices.BinarySearchFunc(t.changes, change{key: key, write: math.MaxInt64}, compareChanges)
		}
		if next == len(t.changes) || t.changes[next].key != key ||
			compareChanges(t.changes[next], change{key, write, t.Statement, false}) >= 0 {
			if l.kept = append(l.kept, int32(row)); withKeys {
				l.keys = append(l.keys, key)
			}
		}
	}
	if len(l.kept) == decoded.Len() {
		return decoded
	}
	l.out.Take(decoded, l.kept)
	return &l.out
}
