package hivefn

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// EstimateDistinct is the aggregate behind a column's distinct_count. It takes an Int64, a date, a Float64 or text,
// and an Int32 that is 0 for Hive 3's HyperLogLog, or else the number of bit vectors in Hive 2's FM sketch.
const EstimateDistinct = "hive.estimate_distinct"

const (
	// MaxSketchVectors is the most that hive.stats.ndv.error can ask for.
	MaxSketchVectors = 1024
	registerBits     = 10
	// sparseRows is how many values HyperLogLog lists before it goes over to registers.
	sparseRows = 153

	// A sketch is words: registers or bit vectors, then the number of rows, the number of vectors, and the listed hashes.
	rowsWord    = 1 << registerBits
	vectorsWord = rowsWord + 1
	listWord    = rowsWord + 2
)

type sketch [listWord + sparseRows]uint32

func distinctEstimate() function.Aggregate {
	return function.Aggregate{Declaration: function.Declaration{Name: EstimateDistinct}, New: func(function.Call) (function.Accumulator, error) {
		return new(distinctEstimator), nil
	}}
}

type distinctEstimator struct {
	sketches []sketch
	// factors and addends define the FM sketch's hash functions.
	factors, addends []int64
	partial          vector.Vector
}

func (d *distinctEstimator) Resize(groups int) {
	kept := min(groups, len(d.sketches))
	d.sketches = slices.Grow(d.sketches[:kept], groups-kept)[:groups]
	clear(d.sketches[kept:])
}

func (d *distinctEstimator) Footprint() int { return 4 * len(sketch{}) * cap(d.sketches) }

func (d *distinctEstimator) Update(groups vector.Selection, args []*vector.Vector) {
	if len(groups) == 0 {
		return
	}
	in, vectors := args[0], int(vector.Cells[int32](args[1])[0])
	if len(d.factors) != vectors {
		d.factors, d.addends = oddNumbers(99397, vectors), oddNumbers(9876413, vectors)
	}
	var word [8]byte
	for row, group := range groups {
		if in.IsNull(row) {
			continue
		}
		var number int64
		text := word[:]
		switch in.Type.Kind {
		case vector.Int64:
			number = vector.Cells[int64](in)[row]
		case vector.Date:
			number = int64(vector.Cells[int32](in)[row])
		case vector.Float64:
			if number = javalike.DoubleBits(vector.Cells[float64](in)[row]); vectors > 0 {
				number = int64(javalike.HashLong(number))
			}
		default:
			if text = in.Bytes(row); vectors > 0 {
				number = int64(javalike.HashString(text))
			}
		}
		if binary.BigEndian.PutUint64(word[:], uint64(number)); vectors == 0 {
			d.sketches[group].addHash(murmur64(text))
		} else {
			d.addToVectors(&d.sketches[group], number)
		}
	}
}

// oddNumbers draws as NumDistinctValueEstimator does.
func oddNumbers(seed int64, count int) (numbers []int64) {
	for random := javalike.NewRandom(seed); len(numbers) < count; {
		if number := int64(random.Int32()); number%2 != 0 && number < 0 {
			numbers = append(numbers, number+1<<30)
		} else if number%2 != 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (d *distinctEstimator) addToVectors(s *sketch, number int64) {
	s[rowsWord], s[vectorsWord] = sparseRows+1, uint32(len(d.factors))
	for i, factor := range d.factors {
		hash := (factor*number + d.addends[i]) % math.MaxInt32
		if hash < 0 {
			hash += math.MaxInt32
		}
		s[i] |= 1 << min(bits.TrailingZeros32(uint32(hash)), 31)
	}
}

// addHash keeps a register as one bit for each rank seen, so that merging is OR for both kinds of sketch.
func (s *sketch) addHash(hash uint64) {
	s[hash%rowsWord] |= 1 << min(bits.TrailingZeros64(hash>>registerBits), 31)
	s.list(uint32(hash))
}

func (s *sketch) list(hash uint32) {
	if rows := s[rowsWord]; rows < sparseRows {
		s[listWord+rows] = hash
	}
	s[rowsWord] = min(s[rowsWord], sparseRows) + 1
}

// murmur64 is Murmur3.hash64 in Hive, which is one lane of the 128-bit function.
func murmur64(data []byte) uint64 {
	mix := func(k uint64) uint64 { return bits.RotateLeft64(k*0x87c37b91114253d5, 31) * 0x4cf5ad432745937f }
	hash, rest := uint64(104729), data
	for ; len(rest) >= 8; rest = rest[8:] {
		hash = bits.RotateLeft64(hash^mix(binary.LittleEndian.Uint64(rest)), 27)*5 + 0x52dce729
	}
	var tail [8]byte
	copy(tail[:], rest)
	hash ^= mix(binary.LittleEndian.Uint64(tail[:])) ^ uint64(len(data))
	hash = (hash ^ hash>>33) * 0xff51afd7ed558ccd
	hash = (hash ^ hash>>33) * 0xc4ceb9fe1a85ec53
	return hash ^ hash>>33
}

func (d *distinctEstimator) Partial(from, to int) []*vector.Vector {
	d.partial.Reset(vector.Of(vector.Bytes), 0)
	for i := range d.sketches[from:to] {
		encoded, _ := binary.Append(nil, binary.LittleEndian, d.sketches[from+i][:])
		d.partial.AppendValue(encoded)
	}
	return []*vector.Vector{&d.partial}
}

func (d *distinctEstimator) Merge(groups vector.Selection, partial []*vector.Vector) {
	var other sketch
	for row, group := range groups {
		_, _ = binary.Decode(partial[0].Bytes(row), binary.LittleEndian, other[:])
		s := &d.sketches[group]
		for i, word := range other[:rowsWord] {
			s[i] |= word
		}
		s[vectorsWord] |= other[vectorsWord]
		for i := range other[rowsWord] {
			s.list(other[listWord+min(i, sparseRows-1)])
		}
	}
}

func (d *distinctEstimator) Final(from, to int, out *vector.Vector) {
	for row := range to - from {
		vector.Cells[int64](out)[row] = d.sketches[from+row].estimate()
	}
}

func (s *sketch) estimate() int64 {
	if rows := s[rowsWord]; rows <= sparseRows {
		return int64(len(slices.Compact(slices.Sorted(slices.Values(s[listWord : listWord+rows])))))
	}
	if vectors := s[vectorsWord]; vectors > 0 {
		total := 0
		for _, word := range s[:vectors] {
			total += bits.TrailingZeros32(^word)
		}
		return int64(math.Pow(2, float64(total)/float64(vectors)-math.Log2(0.77351)))
	}
	const registers = rowsWord
	sum, empty := 0.0, 0.0
	for _, word := range s[:registers] {
		if sum += math.Ldexp(1, -bits.Len32(word)); word == 0 {
			empty++
		}
	}
	// From 900 to 5,120 values Hive corrects the raw estimate from a table, which this does not.
	raw := float64(float32(0.7213)/(1+float32(1.079)/registers)*registers*registers) / sum
	if raw <= 2.5*registers && empty > 0 {
		return int64(math.Round(registers * math.Log(registers/empty)))
	}
	return int64(raw)
}
