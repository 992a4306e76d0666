package simd

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestChunkSumsAgreeWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		chunk, table := []int{8, 12, 64, 512}[r.IntN(4)], crc32.MakeTable([]uint32{crc32.Castagnoli, crc32.IEEE}[r.IntN(2)])
		data := make([]byte, r.IntN(14*chunk))
		for i := range data {
			data[i] = byte(r.Uint32())
		}
		var want []byte
		for piece := range slices.Chunk(data, chunk) {
			want = binary.BigEndian.AppendUint32(want, crc32.Checksum(piece, table))
		}
		for _, assembly := range []bool{false, HasAssembly()} {
			got := make([]byte, len(want))
			if ChunkSums(got, data, chunk, table, assembly); !bytes.Equal(got, want) {
				t.Fatalf("%d bytes in chunks of %d, assembly %v: got %x, want %x", len(data), chunk, assembly, got, want)
			}
		}
	}
}
