package simd

// castagnoliAssembly sums fours groups of four chunks. Both counts are above 0, and chunk is a multiple of 8.
//
//go:noescape
func castagnoliAssembly(sums, data *byte, chunk, fours int)
