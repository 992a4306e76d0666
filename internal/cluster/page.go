package cluster

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/vector"
)

// A page is a batch in a payload:
//
//	pagePayload; a checksum of the rest in 4 bytes; the header's numbers as varints; the serialized columns, compressed by S2
type pageHeader struct {
	// set names the rows that the page is among. They are in the order of sender, and then of sequence.
	set, sender, sequence int
	portion, rows         int
	// ascii has a bit for each of the first columns that is known to be ASCII.
	ascii int
}

const checksumEnd = 5

func (h *pageHeader) numbers() [6]*int {
	return [...]*int{&h.set, &h.sender, &h.sequence, &h.portion, &h.rows, &h.ascii}
}

// asciiColumns is how many bits of pageHeader.ascii are used.
const asciiColumns = 31

// pageCoder holds the buffers of one goroutine.
type pageCoder struct{ plain, packed []byte }

// encode fills in the header from a writable batch. The payload is valid until the next call.
func (c *pageCoder) encode(header pageHeader, batch *vector.Batch) []byte {
	c.plain, header.rows = c.plain[:0], batch.Rows
	for i, column := range batch.Columns {
		if c.plain = column.Serialize(c.plain); column.ASCII && i < asciiColumns {
			header.ascii |= 1 << i
		}
	}
	c.packed = append(c.packed[:0], pagePayload, 0, 0, 0, 0)
	for _, number := range header.numbers() {
		c.packed = binary.AppendVarint(c.packed, int64(*number))
	}
	start := len(c.packed)
	c.packed = slices.Grow(c.packed, s2.MaxEncodedLen(len(c.plain)))
	c.packed = c.packed[:start+len(s2.Encode(c.packed[start:cap(c.packed)], c.plain))]
	binary.LittleEndian.PutUint32(c.packed[1:], crc32.ChecksumIEEE(c.packed[checksumEnd:]))
	return c.packed
}

func parsePage(payload []byte) (header pageHeader, body []byte, err error) {
	if len(payload) < checksumEnd || binary.LittleEndian.Uint32(payload[1:]) != crc32.ChecksumIEEE(payload[checksumEnd:]) {
		return header, nil, errDamaged()
	}
	body = payload[checksumEnd:]
	for _, number := range header.numbers() {
		value, size := binary.Varint(body)
		if size <= 0 || value < 0 {
			return header, nil, errDamaged()
		}
		*number, body = int(value), body[size:]
	}
	return header, body, nil
}

// decode makes into, a writable batch of the right types, a copy of a page.
func (c *pageCoder) decode(payload []byte, into *vector.Batch) error {
	header, body, err := parsePage(payload)
	if err != nil {
		return err
	}
	c.plain, err = s2.Decode(c.plain[:cap(c.plain)], body)
	rest := c.plain
	for i := 0; i < len(into.Columns) && err == nil; i++ {
		column := into.Columns[i]
		if rest, err = column.Deserialize(column.Type, rest); column.Len() != header.rows {
			return errDamaged()
		}
		column.ASCII = header.ascii>>i&1 != 0
	}
	if into.Rows = header.rows; err != nil || len(rest) > 0 {
		return errDamaged()
	}
	return nil
}

// pageStore keeps the pages that a process has received, in memory and then in spill files.
type pageStore struct {
	pager memory.Pager
	sets  map[int][]storedPage
}

type storedPage struct {
	pageHeader
	memory.Page
}

// The store has one part in storeShare of a process's memory.
const storeShare = 4

func newPageStore(budget int64, scratchDir func() (string, error)) *pageStore {
	return &pageStore{pager: memory.Pager{Budget: memory.NewBudget(budget / storeShare), ScratchDir: scratchDir}, sets: map[int][]storedPage{}}
}

func (s *pageStore) add(payload []byte) error {
	header, _, err := parsePage(payload)
	if err != nil {
		return err
	}
	page, err := s.pager.Put(len(payload), func(dst []byte) []byte { return append(dst, payload...) })
	if err == nil {
		s.sets[header.set] = append(s.sets[header.set], storedPage{header, page})
	}
	return err
}

// settle puts a set in order, once all its pages have come.
func (s *pageStore) settle(set int, expected int64) error {
	slices.SortFunc(s.sets[set], func(a, b storedPage) int { return cmp.Or(a.sender-b.sender, a.sequence-b.sequence) })
	var rows int64
	for _, page := range s.sets[set] {
		rows += int64(page.rows)
	}
	if rows != expected {
		return diag.New(diag.BadData, "%d rows were sent from one stage to the next, but %d arrived", expected, rows).
			WithHint("The cluster ran a task twice, and a program or function of the job gave other rows the second time.\nNothing was written. Run the job again.")
	}
	return nil
}

func (s *pageStore) drop(set int) {
	for _, page := range s.sets[set] {
		page.Release()
	}
	delete(s.sets, set)
}

func (s *pageStore) close() error { return memory.Close(&s.pager) }
