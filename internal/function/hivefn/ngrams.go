package hivefn

import (
	"bytes"
	"cmp"
	"encoding/binary"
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
	key   string
	count float64
	hash  int32
}

// grams stands for a Java HashMap, whose order settles which of equally frequent n-grams stay.
type grams struct {
	list     []gram
	places   map[string]int32
	capacity int
}

type gramCounter struct {
	context      []any
	wanted, kept int
	groups       []grams
	bytes        int
	key          []byte
	partial      vector.Vector
}

// gramBytes is about what an n-gram takes beside its key.
const gramBytes = 80

func (c *gramCounter) Resize(groups int) {
	if groups == 0 {
		c.groups, c.bytes = nil, 0
	}
	c.groups = append(c.groups, make([]grams, groups-len(c.groups))...)
}

func (c *gramCounter) Footprint() int { return 40*cap(c.groups) + c.bytes }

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

func wordsOf(key string) func(yield func([]byte) bool) {
	return func(yield func([]byte) bool) {
		for rest := []byte(key); len(rest) > 0; {
			length, width := binary.Uvarint(rest)
			if rest = rest[width:]; !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

func (c *gramCounter) add(g *grams, key []byte, count float64) {
	if place, ok := g.places[string(key)]; ok {
		g.list[place].count += count
		return
	}
	if g.places == nil {
		g.places, g.capacity = map[string]int32{}, javalike.DefaultHashMapCapacity
	}
	added := gram{string(key), count, 1}
	for word := range wordsOf(added.key) {
		added.hash = 31*added.hash + javalike.HashString(word)
	}
	g.places[added.key], g.list, c.bytes = int32(len(g.list)), append(g.list, added), c.bytes+gramBytes+len(key)
	if len(g.list) > g.capacity*3/4 {
		g.capacity *= 2
	}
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
	counts := make([]float64, len(g.list))
	for i, own := range g.list {
		counts[i] = own.count
	}
	slices.Sort(counts)
	least := counts[excess-1]
	rarer, _ := slices.BinarySearch(counts, least)
	tied := excess - rarer
	for _, place := range g.inMapOrder() {
		own := &g.list[place.Index]
		if own.count == least && tied > 0 {
			own.count, tied = 0, tied-1
		}
		if own.count < least {
			own.count, c.bytes = 0, c.bytes-gramBytes-len(own.key)
		}
	}
	g.list = slices.DeleteFunc(g.list, func(own gram) bool { return own.count == 0 })
	clear(g.places)
	for i, own := range g.list {
		g.places[own.key] = int32(i)
	}
}

func (c *gramCounter) Partial(from, to int) []*vector.Vector {
	c.partial.Reset(vector.ListOf(vector.StructOf(vector.Field{Type: vector.Of(vector.Bytes)}, vector.Field{Type: vector.Of(vector.Float64)})), 0)
	for i := from; i < to; i++ {
		g, entries := &c.groups[i], []any{}
		for _, place := range g.inMapOrder() {
			entries = append(entries, vector.Tuple{[]byte(g.list[place.Index].key), g.list[place.Index].count})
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
		for _, own := range slices.SortedFunc(slices.Values(g.list), compareGrams) {
			var words []any
			for word := range wordsOf(own.key) {
				words = append(words, string(word))
			}
			results = append(results, vector.Tuple{words, own.count})
		}
		out.AppendValue(results)
	}
}

func compareGrams(a, b gram) int {
	if a.count != b.count {
		return cmp.Compare(b.count, a.count)
	}
	return slices.CompareFunc(slices.Collect(wordsOf(a.key)), slices.Collect(wordsOf(b.key)), bytes.Compare)
}
