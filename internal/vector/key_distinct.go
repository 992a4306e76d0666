package vector

import (
	"bytes"
	"hash/maphash"
)

// DistinctKeys finds the entries of maps that have the same key.
type DistinctKeys struct {
	encoder     KeyEncoder
	encoded     Vector
	first, last Selection
	// hashes has a bit set for each key of the current map, so that few new keys are searched for.
	hashes [8]uint64
	// seen serves maps that are too large to search.
	seen map[string]int
}

// searchedEntries is the size up to which a map's keys are compared in pairs.
const searchedEntries = 128

var distinctSeed = maphash.MakeSeed()

// Choose returns the first and the last entry that has each key of each map, and makes maps count those.
func (d *DistinctKeys) Choose(keys *Vector, maps []Span, keepNulls bool) (first, last Selection) {
	d.encoder.Encode([]*Vector{keys}, []KeyOrder{EqualityOrder}, &d.encoded)
	d.first, d.last = d.first[:0], d.last[:0]
	for row, span := range maps {
		start := len(d.first)
		clear(d.hashes[:])
		if d.seen = nil; span.Length > searchedEntries {
			d.seen = make(map[string]int, span.Length)
		}
		for entry := int32(span.Offset); entry < int32(span.End()); entry++ {
			if keys.IsNull(int(entry)) && !keepNulls {
				continue
			}
			if at := d.place(d.encoded.Bytes(int(entry)), start); at < len(d.first) {
				d.last[at] = entry
			} else {
				d.first, d.last = append(d.first, entry), append(d.last, entry)
			}
		}
		maps[row] = Span{Offset: uint32(start), Length: uint32(len(d.first) - start)}
	}
	return d.first, d.last
}

// place is where a key stands in first, from start on, or where it will stand if it is new.
func (d *DistinctKeys) place(key []byte, start int) int {
	if d.seen != nil {
		at, found := d.seen[string(key)]
		if !found {
			at = len(d.first)
			d.seen[AsString(key)] = at
		}
		return at
	}
	hash := maphash.Bytes(distinctSeed, key)
	word, bit := &d.hashes[hash/64%uint64(len(d.hashes))], uint64(1)<<(hash%64)
	if *word&bit == 0 {
		*word |= bit
		return len(d.first)
	}
	for start < len(d.first) && !bytes.Equal(key, d.encoded.Bytes(int(d.first[start]))) {
		start++
	}
	return start
}
