package javalike

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
)

// Random is java.util.Random, so that a seed gives Java's numbers.
type Random struct{ state int64 }

const (
	randomMultiplier = 0x5DEECE66D
	randomBits       = 48
)

// NewRandom is new Random(seed).
func NewRandom(seed int64) *Random { return &Random{seed ^ randomMultiplier} }

func (r *Random) next(bits int) int64 {
	r.state = (r.state*randomMultiplier + 11) & (1<<randomBits - 1)
	return r.state >> (randomBits - bits)
}

// Int32 is nextInt.
func (r *Random) Int32() int32 { return int32(r.next(32)) }

// Double is nextDouble.
func (r *Random) Double() float64 { return float64(r.next(26)<<27+r.next(27)) / (1 << 53) }

// AppendRandomUUID prints a UUID of version 4. Its bits come from the runtime's ChaCha8 generator.
func AppendRandomUUID(dst []byte) []byte {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64()&^0xf000|0x4000)
	binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)
	dst = hex.AppendEncode(dst, id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return dst
}
