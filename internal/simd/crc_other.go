//go:build !amd64

package simd

func castagnoliAssembly(*byte, *byte, int, int) { panic("simd: no assembly for this processor") }
