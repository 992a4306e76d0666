package hivefn

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// SketchBits takes the arguments of EstimateDistinct, and gives the sketch itself: as Bytes in Hive 3's form, or as a String in Hive 2's.
const SketchBits = "hive.sketch_bits"

func sketchBits() function.Aggregate {
	return aggregate(SketchBits, func(function.Call) function.Accumulator { return new(sketchWriter) })
}

type sketchWriter struct{ distinctEstimator }

func (w *sketchWriter) Final(from, to int, out *vector.Vector) {
	for row := range to - from {
		switch s := &w.sketches[from+row]; {
		case s[rowsWord] == 0:
		case out.Type.Kind == vector.String:
			out.SetAppended(row, s.appendSets(out.Data()))
		case s[vectorsWord] > 0:
			out.SetAppended(row, s.appendVectors(out.Data()))
		default:
			out.SetAppended(row, s.appendRegisters(out.Data()))
		}
	}
}

// appendSets prints each bit vector as a Java BitSet.
func (s *sketch) appendSets(dst []byte) []byte {
	for _, word := range s[:s[vectorsWord]] {
		for dst = append(dst, '{'); word != 0; word &= word - 1 {
			if dst[len(dst)-1] != '{' {
				dst = append(dst, ", "...)
			}
			dst = strconv.AppendInt(dst, int64(bits.TrailingZeros32(word)), 10)
		}
		dst = append(dst, '}')
	}
	return dst
}

// appendVectors is FMSketchUtils.serializeFM.
func (s *sketch) appendVectors(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint16(append(dst, "FM"...), uint16(s[vectorsWord]))
	for _, word := range s[:s[vectorsWord]] {
		dst = binary.LittleEndian.AppendUint32(dst, word&^(1<<31))
	}
	return dst
}

// appendRegisters is HyperLogLogUtils.serializeHLL.
func (s *sketch) appendRegisters(dst []byte) []byte {
	const keyBits, rankBits = 25, 6
	header := func(width int) []byte {
		return binary.AppendUvarint(append(dst, 'H', 'L', 'L', registerBits<<4|byte(width)), uint64(s.estimate()))
	}
	if s[rowsWord] <= sparseRows {
		ranks := map[uint32]uint32{}
		for _, hash := range s[listWord : listWord+s[rowsWord]] {
			ranks[hash%(1<<keyBits)] = uint32(bits.TrailingZeros32(hash>>registerBits) + 1)
		}
		dst = binary.AppendUvarint(header(0), uint64(len(ranks)))
		var last uint32
		for _, key := range slices.Sorted(maps.Keys(ranks)) {
			entry := key<<rankBits | ranks[key]
			dst, last = binary.AppendUvarint(dst, uint64(entry-last)), entry
		}
		return dst
	}
	width := bits.Len(uint(bits.Len32(slices.Max(s[:rowsWord]))))
	pending, count := 0, 0
	dst = header(width)
	for _, word := range s[:rowsWord] {
		if pending, count = pending<<width|bits.Len32(word), count+width; count >= 8 {
			count -= 8
			dst = append(dst, byte(pending>>count))
		}
	}
	return dst
}
