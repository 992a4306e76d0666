package hivefn

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

const (
	// MurmurHash is Hash for Hive 3's buckets.
	MurmurHash = "hive.murmur_hash"
	// InBucket takes a hash, a bucket from 0 and the number of buckets, all as Int32.
	InBucket = "hive.in_bucket"
	// PlainBucket undoes BucketCodec.
	PlainBucket = "hive.plain_bucket"
)

func inBucket(function.Call) (function.Kernel, error) {
	return function.Map3(func(hash, bucket, count int32) (bool, bool) { return hash&math.MaxInt32%count == bucket, true }), nil
}

func plainBucket(function.Call) (function.Kernel, error) {
	return function.Map1(func(encoded int32) (int32, bool) { return encoded >> 16 & 0xfff, true }), nil
}

// murmur3 is the 32-bit Murmur3 with Hive's seed. Hive's class of that name reads the last bytes as signed.
func murmur3(data []byte) int32 {
	scramble := func(word uint32) uint32 { return bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593 }
	hash, length, tail := uint32(104729), uint32(len(data)), uint32(0)
	for ; len(data) >= 4; data = data[4:] {
		hash = bits.RotateLeft32(hash^scramble(binary.LittleEndian.Uint32(data)), 13)*5 + 0xe6546b64
	}
	for i, b := range data {
		tail ^= uint32(int8(b)) << (8 * i)
	}
	hash ^= scramble(tail) ^ length
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return int32(hash ^ hash>>16)
}

// murmurInteger hashes all of a number's bytes, the highest first.
func murmurInteger(value uint64, size int) int32 {
	var bytes [8]byte
	binary.BigEndian.PutUint64(bytes[:], value)
	return murmur3(bytes[8-size:])
}

// murmurOf follows ObjectInspectorUtils.hashCodeMurmur, which takes a float's bits for a number and hashes that as a float.
func murmurOf(t *vector.Type) hasher {
	switch t.Kind {
	case vector.Null, vector.Bool, vector.Int8:
		return hasherOf(t)
	case vector.Int16:
		return hashCell(func(value int16) int32 { return murmurInteger(uint64(value), 2) })
	case vector.Int32, vector.Date:
		return hashCell(func(value int32) int32 { return murmurInteger(uint64(value), 4) })
	case vector.Int64:
		return hashCell(func(value int64) int32 { return murmurInteger(uint64(value), 8) })
	case vector.Float32:
		return hashCell(func(value float32) int32 {
			return murmurInteger(uint64(math.Float32bits(float32(javalike.HashFloat(value)))), 4)
		})
	case vector.Float64:
		return hashCell(func(value float64) int32 {
			pattern := int64(math.Float64bits(value))
			if math.IsNaN(value) {
				pattern = 0x7ff8 << 48
			}
			return murmurInteger(math.Float64bits(float64(pattern)), 8)
		})
	case vector.Decimal:
		return hashCell(func(value vector.Int128) int32 {
			var bytes [16]byte
			value, _ = javalike.StripTrailingZeros(value, int(t.Scale))
			return murmur3(javalike.Int128ToBytes(&bytes, value))
		})
	case vector.Timestamp:
		var bytes []byte
		return hashCell(func(value vector.Instant) int32 {
			bytes = writable.AppendTimestamp(bytes[:0], value, nil)
			return murmur3(bytes)
		})
	case vector.Bytes, vector.String:
		return func(v *vector.Vector, row int) int32 { return murmur3(v.Bytes(row)) }
	case vector.List, vector.Map, vector.Struct:
		return nestedHasher(t, murmurOf)
	default:
		old := hasherOf(t)
		return func(v *vector.Vector, row int) int32 { return murmurInteger(uint64(old(v, row)), 4) }
	}
}
