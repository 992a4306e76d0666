package simd

import (
	"encoding/binary"
	"hash/crc32"
)

// ChunkSums fills sums with a big-endian CRC for each chunk of data, of which the last may be short.
// The assembly is for the Castagnoli table, and keeps four chunks in flight, since one waits on each of its own steps.
func ChunkSums(sums, data []byte, chunk int, table *crc32.Table, assembly bool) {
	if fours := min(len(data)/chunk, len(sums)/4) / 4; assembly && fours > 0 && chunk%8 == 0 && table == crc32.MakeTable(crc32.Castagnoli) {
		castagnoliAssembly(&sums[0], &data[0], chunk, fours)
		sums, data = sums[16*fours:], data[4*chunk*fours:]
	}
	for ; len(sums) > 0; sums, data = sums[4:], data[min(chunk, len(data)):] {
		binary.BigEndian.PutUint32(sums, crc32.Checksum(data[:min(chunk, len(data))], table))
	}
}
