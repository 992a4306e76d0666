package pigfn

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func bloomBuiltins() []*Builtin {
	return []*Builtin{
		Declare("BuildBloom", "bag -> bytearray", "A Hadoop Bloom filter of a bag's tuples.", "SIZE(BuildBloom(pets.age)) => 29", newBuildBloom).
			Constructed("'jenkins' or 'murmur', then 'fixed', bits and hashes, or elements and a rate of false positives", "'jenkins', 'fixed', '128', '3'"),
		Declare("Bloom", "bytearray, any... -> boolean", "Tests whether a filter from BuildBloom may hold the other arguments. With the path of a stored filter in its DEFINE, it takes only those.",
			"Bloom(BuildBloom(pets.age), 3) => true", newBloom).With(Fallible),
	}
}

// bloomFilter is Hadoop's BloomFilter as it is written: a version, the number of hashes, their kind, the number of bits, and the bits.
type bloomFilter []byte

const (
	bloomHeader   = 13
	mostBloomBits = 1 << 30
)

func (f bloomFilter) size() int32 { return int32(binary.BigEndian.Uint32(f[9:])) }

// visit calls see with the byte and the mask of each of a key's bits.
func (f bloomFilter) visit(key []byte, see func(at *byte, mask byte)) {
	hash, seed := jenkinsHash, uint32(0)
	if f[8] == 1 {
		hash = murmurHash
	}
	for range binary.BigEndian.Uint32(f[4:]) {
		seed = hash(key, seed)
		bit := max(int32(seed)%f.size(), -(int32(seed) % f.size()))
		see(&f[bloomHeader+bit/8], 1<<(bit%8))
	}
}

func bloomKey(fields []any) []byte {
	if len(fields) == 1 {
		return []byte(Print(fields[0]))
	}
	return []byte(Print(Tuple(fields)))
}

func newBuildBloom(s *Site) (function.Kernel, error) {
	invalid := diag.Errorf("BuildBloom's arguments do not describe a filter").WithHint("Write ('jenkins', 'fixed', '128', '3') or ('jenkins', '1000', '0.01').")
	numbers := moreslices.Map(s.Options, func(text string) float64 { number, _ := strconv.ParseFloat(text, 32); return number })
	var size, hashes float64
	switch len(numbers) {
	case 3:
		size = math.Trunc(-numbers[1] * math.Log(numbers[2]) / (math.Ln2 * math.Ln2))
		hashes = math.Trunc(0.7 * size / numbers[1])
	case 4:
		size, hashes = numbers[2], numbers[3]
	}
	kind := strings.ToLower(s.Options[0])
	if !(size >= 1 && size <= mostBloomBits && hashes >= 1 && hashes <= math.MaxUint8) || !strings.Contains(kind, "jenkins") && !strings.Contains(kind, "murmur") {
		return nil, invalid
	}
	header := append(binary.BigEndian.AppendUint32([]byte{0xff, 0xff, 0xff, 0xff}, uint32(hashes)), 0)
	if !strings.Contains(kind, "jenkins") {
		header[8] = 1
	}
	header = binary.BigEndian.AppendUint32(header, uint32(size))
	return s.Boxed(func(args []any) (any, error) {
		filter := make(bloomFilter, bloomHeader+(int(size)+7)/8)
		copy(filter, header)
		for _, tuple := range args[0].(Bag) {
			filter.visit(bloomKey(tuple.(Tuple)), func(at *byte, mask byte) { *at |= mask })
		}
		return []byte(filter), nil
	}), nil
}

func newBloom(*Site) (function.Kernel, error) {
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		kept, at, kind := untagged(args[0], row)
		var filter bloomFilter
		if kind == vector.Bytes {
			filter = kept.Bytes(at)
		}
		if len(filter) <= bloomHeader || filter.size() < 1 || (int(filter.size())+7)/8 > len(filter)-bloomHeader || binary.BigEndian.Uint32(filter[4:]) > math.MaxUint8 {
			return diag.New(diag.BadData, "Bloom's first argument is not a filter from BuildBloom")
		}
		found := true
		filter.visit(bloomKey(moreslices.Map(args[1:], func(v *vector.Vector) any { return Box(v, row) })), func(at *byte, mask byte) { found = found && *at&mask != 0 })
		vector.Cells[bool](out)[row] = found
		return nil
	}), nil
}

// jenkinsHash is lookup3's hashlittle.
func jenkinsHash(key []byte, seed uint32) uint32 {
	start := 0xdeadbeef + uint32(len(key)) + seed
	v := [3]uint32{start, start, start}
	for len(key) > 0 {
		var block [12]byte
		key = key[copy(block[:], key):]
		for i := range v {
			v[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
		if len(key) == 0 {
			for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
				v[(i+2)%3] = v[(i+2)%3] ^ v[(i+1)%3] - bits.RotateLeft32(v[(i+1)%3], turn)
			}
			break
		}
		for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			v[i%3] = (v[i%3] - v[(i+2)%3]) ^ bits.RotateLeft32(v[(i+2)%3], turn)
			v[(i+2)%3] += v[(i+1)%3]
		}
	}
	return v[2]
}

// murmurHash is MurmurHash2, except that Hadoop reads the last bytes as signed.
func murmurHash(key []byte, seed uint32) uint32 {
	const m = 0x5bd1e995
	hash := seed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		word := binary.LittleEndian.Uint32(key) * m
		hash = hash*m ^ (word^word>>24)*m
	}
	for i, b := range key {
		hash ^= uint32(int8(b)) << (8 * (len(key) - 1 - i))
	}
	if len(key) > 0 {
		hash *= m
	}
	hash = (hash ^ hash>>13) * m
	return hash ^ hash>>15
}
