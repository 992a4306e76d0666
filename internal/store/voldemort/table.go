package voldemort

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/diag"
)

// A table is one version of a read-only store, in one file. Numbers are little-endian.
//
//	records  each a CRC of the rest (4), the sizes of its key and value (4 each), the key and the value
//	index    for each record the hash of its key and its offset (8 each), by hash
//	summary  the store's definition, then for each page of the index its first hash (8) and its CRC (4)
//	footer   the offsets of the index and the summary (8 each), the size of the definition and the summary's CRC (4 each), tableMagic
const (
	tableMagic   = "sengiRO1"
	recordHeader = 12
	indexEntry   = 16
	pageBytes    = 256 * indexEntry
	pageSummary  = 12
	footerBytes  = 24 + len(tableMagic)
)

// MaxRecordBytes bounds a key with its value.
const MaxRecordBytes = 64 << 20

var order = binary.LittleEndian

type slot struct{ hash, offset uint64 }

// DuplicateError is for a key that a read-only store is given twice.
type DuplicateError struct{ Key []byte }

func (e *DuplicateError) Error() string { return fmt.Sprintf("the key %q comes more than once", e.Key) }

// writeTable keeps 16 bytes for each key in memory.
func writeTable(file *os.File, definition []byte, fill func(add func(key, value []byte) error) error) (keys int, err error) {
	out, records := bufio.NewWriterSize(file, 1<<20), &Table{file: file}
	var slots []slot
	var record []byte
	err = fill(func(key, value []byte) error {
		if len(key)+len(value) > MaxRecordBytes {
			return diag.New(diag.BadData, "a key and its value may take at most %d MB", MaxRecordBytes>>20)
		}
		record = order.AppendUint32(order.AppendUint32(append(record[:0], 0, 0, 0, 0), uint32(len(key))), uint32(len(value)))
		record = append(append(record, key...), value...)
		order.PutUint32(record, crc32.ChecksumIEEE(record[4:]))
		slots = append(slots, slot{xxh3.Hash(key), uint64(records.index)})
		records.index += int64(len(record))
		_, err := out.Write(record)
		return err
	})
	if err = cmp.Or(err, out.Flush()); err != nil {
		return 0, err
	}
	slices.SortFunc(slots, func(a, b slot) int { return cmp.Compare(a.hash, b.hash) })
	if err := records.checkUnique(slots); err != nil {
		return 0, err
	}
	summary := slices.Clone(definition)
	for page := range slices.Chunk(slots, pageBytes/indexEntry) {
		record = record[:0]
		for _, s := range page {
			record = order.AppendUint64(order.AppendUint64(record, s.hash), s.offset)
		}
		summary = order.AppendUint32(order.AppendUint64(summary, page[0].hash), crc32.ChecksumIEEE(record))
		// Flush reports a failure.
		_, _ = out.Write(record)
	}
	footer := order.AppendUint64(order.AppendUint64(nil, uint64(records.index)), uint64(records.index)+uint64(len(slots))*indexEntry)
	footer = order.AppendUint32(order.AppendUint32(footer, uint32(len(definition))), crc32.ChecksumIEEE(summary))
	_, _ = out.Write(slices.Concat(summary, footer, []byte(tableMagic)))
	return len(slots), out.Flush()
}

func (t *Table) checkUnique(slots []slot) error {
	for i, s := range slots {
		for j := i + 1; j < len(slots) && slots[j].hash == s.hash; j++ {
			first, _, err := t.recordAt(s.offset)
			second, _, secondErr := t.recordAt(slots[j].offset)
			if err = cmp.Or(err, secondErr); err != nil {
				return err
			} else if bytes.Equal(first, second) {
				return &DuplicateError{Key: first}
			}
		}
	}
	return nil
}

// Table is an open version of a read-only store. Its methods may be called concurrently.
type Table struct {
	// Definition is what the table was built with.
	Definition []byte

	file            *os.File
	index, indexEnd int64
	pages           []byte
}

func (t *Table) damaged() error {
	return diag.New(diag.BadData, "%s is damaged", t.file.Name()).WithHint("Push the store again, or roll it back.")
}

// OpenTable reads a table's summary, which takes 12 bytes for each 256 keys.
func OpenTable(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &Table{file: file}
	if !t.readSummary() {
		defer file.Close()
		if t.hasOtherFormat() {
			return nil, diag.New(diag.Unsupported, "%s has a format that this sengi does not read", path).WithHint("Use the newer sengi that wrote it.")
		}
		return nil, t.damaged()
	}
	return t, nil
}

// hasOtherFormat goes by the magic's last byte, which is the version.
func (t *Table) hasOtherFormat() bool {
	const last = len(tableMagic) - 1
	var magic [len(tableMagic)]byte
	_, err := t.file.Seek(-int64(len(magic)), io.SeekEnd)
	if err == nil {
		_, err = io.ReadFull(t.file, magic[:])
	}
	return err == nil && string(magic[:last]) == tableMagic[:last] && magic[last] != tableMagic[last]
}

func (t *Table) readSummary() bool {
	size, err := t.file.Seek(0, io.SeekEnd)
	footer, end := make([]byte, footerBytes), size-int64(footerBytes)
	if _, readErr := t.file.ReadAt(footer, end); err != nil || readErr != nil || !bytes.HasSuffix(footer, []byte(tableMagic)) {
		return false
	}
	t.index, t.indexEnd = int64(order.Uint64(footer)), int64(order.Uint64(footer[8:]))
	definition, pages := int64(order.Uint32(footer[16:])), (t.indexEnd-t.index+pageBytes-1)/pageBytes
	if t.index < 0 || t.indexEnd < t.index || t.indexEnd > end || (t.indexEnd-t.index)%indexEntry != 0 || t.indexEnd+definition+pages*pageSummary != end {
		return false
	}
	summary := make([]byte, end-t.indexEnd)
	_, err = t.file.ReadAt(summary, t.indexEnd)
	t.Definition, t.pages = summary[:definition], summary[definition:]
	return err == nil && crc32.ChecksumIEEE(summary) == order.Uint32(footer[20:])
}

// Close must come after all other calls.
func (t *Table) Close() error { return t.file.Close() }

// Len is the number of keys.
func (t *Table) Len() int64 { return (t.indexEnd - t.index) / indexEntry }

// Get looks a key up.
func (t *Table) Get(key []byte) (value []byte, found bool, err error) {
	hash, pages := xxh3.Hash(key), len(t.pages)/pageSummary
	firstHash := func(page int) uint64 { return order.Uint64(t.pages[page*pageSummary:]) }
	var buffer [pageBytes]byte
	for page := max(0, sort.Search(pages, func(i int) bool { return firstHash(i) >= hash })-1); page < pages && firstHash(page) <= hash; page++ {
		start := t.index + int64(page)*pageBytes
		entries := buffer[:min(pageBytes, t.indexEnd-start)]
		if _, err := t.file.ReadAt(entries, start); err != nil {
			return nil, false, err
		} else if crc32.ChecksumIEEE(entries) != order.Uint32(t.pages[page*pageSummary+8:]) {
			return nil, false, t.damaged()
		}
		for entry := range slices.Chunk(entries, indexEntry) {
			if order.Uint64(entry) == hash {
				if stored, value, err := t.recordAt(order.Uint64(entry[8:])); err != nil || bytes.Equal(stored, key) {
					return value, err == nil, err
				}
			}
		}
	}
	return nil, false, nil
}

func (t *Table) recordAt(offset uint64) (key, value []byte, err error) {
	return t.nextRecord(bufio.NewReaderSize(io.NewSectionReader(t.file, int64(offset), t.index-int64(offset)), 512))
}

func (t *Table) nextRecord(from *bufio.Reader) (key, value []byte, err error) {
	header, err := from.Peek(recordHeader)
	if err != nil {
		return nil, nil, t.damaged()
	}
	keyEnd := recordHeader + int64(order.Uint32(header[4:]))
	size := keyEnd + int64(order.Uint32(header[8:]))
	if size > recordHeader+MaxRecordBytes {
		return nil, nil, t.damaged()
	}
	record := make([]byte, size)
	if _, err := io.ReadFull(from, record); err != nil || crc32.ChecksumIEEE(record[4:]) != order.Uint32(record) {
		return nil, nil, t.damaged()
	}
	return record[recordHeader:keyEnd], record[keyEnd:], nil
}

// Each visits the records in the order of their input.
func (t *Table) Each(visit func(key, value []byte) error) error {
	from := bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.index), 64<<10)
	for range t.Len() {
		key, value, err := t.nextRecord(from)
		if err == nil {
			err = visit(key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
