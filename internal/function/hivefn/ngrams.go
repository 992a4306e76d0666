package hivefn

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// NGrams is an aggregate that follows Hive's NGramEstimator. It takes a list of lists of strings, and then
// literals: a list of the words to match, with nulls for those to count; how many n-grams to give, and how
// many to keep track of, as Int64s. It gives a list of structs of n-gram and frequency.
const NGrams = "hive.ngrams"

func ngramAggregate() function.Aggregate {
	declared := aggregate(NGrams, func(call function.Call) function.Accumulator {
		return &gramCounter{context: call.Literals[1].([]any), wanted: int(call.Literals[2].(int64)), kept: int(call.Literals[3].(int64))}
	})
	declared.Ordered = true
	return declared
}

// gram's key is its words, each after its length.
type gram struct {
	key   vector.Span
	count float64
	hash  int32
}

// grams stands for a Java HashMap of some capacity, whose order settles which of equally frequent n-grams stay.
type grams struct {
	list     []gram
	keys     []byte
	capacity int
	// slots is an open table of 1 + a place in list.
	slots []int32
}

func (g *grams) keyOf(own gram) []byte { return g.keys[own.key.Offset:own.key.End()] }
func (g *grams) footprint() int        { return 24*cap(g.list) + cap(g.keys) + 4*cap(g.slots) }

func (g *grams) bucket(own gram) int {
	return int(uint32(own.hash)^uint32(own.hash)>>16) & (g.capacity - 1)
}

// slot is where a key is, or belongs.
func (g *grams) slot(key []byte, hash int32) *int32 {
	for at := uint32(hash) * 0x9e3779b1 >> bits.LeadingZeros32(uint32(len(g.slots)-1)); ; at = (at + 1) & uint32(len(g.slots)-1) {
		if place := g.slots[at]; place == 0 || g.list[place-1].hash == hash && bytes.Equal(g.keyOf(g.list[place-1]), key) {
			return &g.slots[at]
		}
	}
}

func (g *grams) index() {
	g.slots = function.ResizeStates(g.slots[:0], 2*g.capacity)
	for i, own := range g.list {
		*g.slot(g.keyOf(own), own.hash) = int32(i + 1)
	}
}

type gramCounter struct {
	context      []any
	wanted, kept int
	groups       []grams
	bytes        int
	key          []byte
	counts       []float64
	tiedIn       []int32
	partial      vector.Vector
}

func (c *gramCounter) Resize(groups int) {
	if groups == 0 {
		c.groups, c.bytes = nil, 0
	}
	c.groups = append(c.groups, make([]grams, groups-len(c.groups))...)
}

func (c *gramCounter) Footprint() int { return 80*cap(c.groups) + c.bytes }

func (c *gramCounter) Update(groups vector.Selection, args []*vector.Vector) {
	sentences := args[0].Child(0)
	for row, span := range args[0].Spans() {
		for i := int(span.Offset); i < int(span.End()) && !args[0].IsNull(row); i++ {
			if !sentences.IsNull(i) {
				c.addSentence(&c.groups[groups[row]], sentences.Child(0), sentences.Spans()[i])
			}
		}
	}
}

func (c *gramCounter) addSentence(g *grams, words *vector.Vector, sentence vector.Span) {
	for first := int(sentence.End()) - len(c.context); first >= int(sentence.Offset); first-- {
		matches := true
		c.key = c.key[:0]
		for i := 0; i < len(c.context) && matches; i++ {
			word := words.Bytes(first + i)
			if fixed, isFixed := c.context[i].(string); isFixed {
				matches = fixed == string(word)
			} else {
				c.key = append(binary.AppendUvarint(c.key, uint64(len(word))), word...)
			}
			matches = matches && !words.IsNull(first+i)
		}
		if matches {
			if c.add(g, c.key, 1); len(g.list) > 2*c.kept {
				c.trim(g, c.kept)
			}
		}
	}
}

func wordsOf(key []byte) func(yield func([]byte) bool) {
	return func(yield func([]byte) bool) {
		for rest := key; len(rest) > 0; {
			length, width := binary.Uvarint(rest)
			if rest = rest[width:]; !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

func (c *gramCounter) add(g *grams, key []byte, count float64) {
	if g.capacity == 0 {
		g.capacity = javalike.DefaultHashMapCapacity
		g.index()
		c.bytes += g.footprint()
	}
	hash := int32(1)
	for word := range wordsOf(key) {
		hash = 31*hash + javalike.HashString(word)
	}
	slot := g.slot(key, hash)
	if *slot > 0 {
		g.list[*slot-1].count += count
		return
	}
	c.bytes -= g.footprint()
	g.list, g.keys = append(g.list, gram{vector.Span{Offset: uint32(len(g.keys)), Length: uint32(len(key))}, count, hash}), append(g.keys, key...)
	if *slot = int32(len(g.list)); len(g.list) > g.capacity*3/4 {
		g.capacity *= 2
		g.index()
	}
	c.bytes += g.footprint()
}

// inMapOrder lists places in g.list.
func (g *grams) inMapOrder() []javalike.Hashed {
	order := make([]javalike.Hashed, len(g.list))
	for i, own := range g.list {
		order[i] = javalike.Hashed{Index: int32(i), Hash: own.hash}
	}
	javalike.HashMapOrder(order, g.capacity)
	return order
}

// trim keeps the most frequent n-grams, and of equally frequent ones the last in the map's order.
func (c *gramCounter) trim(g *grams, kept int) {
	excess := len(g.list) - kept
	if excess <= 0 {
		return
	}
	// Most n-grams are seen once, and those need no sorting.
	c.counts = c.counts[:0]
	for _, own := range g.list {
		if own.count > 1 {
			c.counts = append(c.counts, own.count)
		}
	}
	least, tied := 1.0, excess
	if more := excess - (len(g.list) - len(c.counts)); more > 0 {
		placeRank(c.counts, more-1)
		least = c.counts[more-1]
		tied = more - gatherBelow(c.counts[:more], least)
	}
	// Of the n-grams with the least count, those in the first buckets go.
	c.tiedIn = function.ResizeStates(c.tiedIn[:0], g.capacity)
	for _, own := range g.list {
		if own.count == least {
			c.tiedIn[g.bucket(own)]++
		}
	}
	for bucket, count := range c.tiedIn {
		c.tiedIn[bucket] = min(count, int32(tied))
		tied -= int(c.tiedIn[bucket])
	}
	left, keys := g.list[:0], g.keys[:0]
	for _, own := range g.list {
		if going := &c.tiedIn[g.bucket(own)]; own.count == least && *going > 0 {
			*going--
		} else if own.count >= least {
			keys = append(keys, g.keyOf(own)...)
			own.key.Offset = uint32(len(keys)) - own.key.Length
			left = append(left, own)
		}
	}
	g.list, g.keys = left, keys
	g.index()
}

func (c *gramCounter) Partial(from, to int) []*vector.Vector {
	c.partial.Reset(vector.ListOf(vector.StructOf(vector.Field{Type: vector.Of(vector.Bytes)}, vector.Field{Type: vector.Of(vector.Float64)})), 0)
	for i := from; i < to; i++ {
		g, entries := &c.groups[i], []any{}
		for _, place := range g.inMapOrder() {
			entries = append(entries, vector.Tuple{g.keyOf(g.list[place.Index]), g.list[place.Index].count})
		}
		c.partial.AppendValue(entries)
	}
	return []*vector.Vector{&c.partial}
}

func (c *gramCounter) Merge(groups vector.Selection, partial []*vector.Vector) {
	keys, counts := partial[0].Child(0).Child(0), vector.Cells[float64](partial[0].Child(0).Child(1))
	for row, span := range partial[0].Spans() {
		g := &c.groups[groups[row]]
		for i := span.Offset; i < span.End(); i++ {
			c.add(g, keys.Bytes(int(i)), counts[i])
		}
		c.trim(g, c.kept)
	}
}

func (c *gramCounter) Final(from, to int, out *vector.Vector) {
	out.Truncate(0)
	for i := from; i < to; i++ {
		g := &c.groups[i]
		if c.trim(g, c.wanted); len(g.list) == 0 {
			out.AppendValue(nil)
			continue
		}
		var results []any
		for _, own := range slices.SortedFunc(slices.Values(g.list), g.compare) {
			var words []any
			for word := range wordsOf(g.keyOf(own)) {
				words = append(words, string(word))
			}
			results = append(results, vector.Tuple{words, own.count})
		}
		out.AppendValue(results)
	}
}

func (g *grams) compare(a, b gram) int {
	if a.count != b.count {
		return cmp.Compare(b.count, a.count)
	}
	return slices.CompareFunc(slices.Collect(wordsOf(g.keyOf(a))), slices.Collect(wordsOf(g.keyOf(b))), bytes.Compare)
}
