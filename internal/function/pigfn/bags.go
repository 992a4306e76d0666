package pigfn

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// typedNames adds the names of a builtin's versions for single types.
func typedNames(name, suffix, types string) string {
	return name + " " + strings.ReplaceAll(types, " ", suffix+" ") + suffix
}

func aggregateBuiltins() []*Builtin {
	const numbers = "Int Long Float Double BigInteger BigDecimal"
	pairwise := func(name, help, answer string, statistic func(n, x, y, xy, xx, yy float64) float64) *Builtin {
		return Declare(name, "bag... -> @:{()}", "The "+help+" of each pair of bags of doubles, with their names.",
			name+"({(1.0),(2.0),(3.0)}, {(2.0),(4.0),(6.0)}) => {(var0,var1,"+answer+")}", newPairwise(statistic)).
			Constructed("[a name for each bag]", "").With(Fallible)
	}
	return []*Builtin{
		Declare("COUNT", "bag -> long", "Counts the tuples whose first field is not null.", "COUNT({(1),(null)}) => 1", nil),
		Declare("COUNT_STAR", "bag -> long", "Counts every tuple.", "COUNT_STAR({(1),(null)}) => 2", nil),
		Declare(typedNames("SUM", "Sum", numbers), "bag -> a number", "Adds a bag of numbers. Ints give a long; floats and bytearrays a double.", "SUM({(1),(2)}) => 3", nil),
		Declare(typedNames("AVG", "Avg", numbers), "bag -> double or bigdecimal", "The mean of the numbers that are not null.", "AVG({(1),(2)}) => 1.5", nil),
		Declare(typedNames("MIN", "Min", numbers+" String DateTime"), "bag -> its field's type", "The least number, chararray or datetime. Bytearrays are read as doubles.", "MIN({('b'),('a')}) => a", nil),
		Declare(typedNames("MAX", "Max", numbers+" String DateTime"), "bag -> its field's type", "The greatest, likewise.", "MAX({(1),(2)}) => 2", nil),
		pairwise("COR", "correlation", "1.0", func(n, x, y, xy, xx, yy float64) float64 {
			return (float64(n*xy) - float64(x*y)) / math.Sqrt((float64(n*xx)-float64(x*x))*(float64(n*yy)-float64(y*y)))
		}),
		pairwise("COV", "covariance", "1.3333333333333333", func(n, x, y, xy, _, _ float64) float64 { return (float64(n*xy) - float64(x*y)) / (n * n) }),
	}
}

func bagBuiltins() []*Builtin {
	dimensions := func(name, help, answer string, combine func(fields Tuple, all any) Bag) *Builtin {
		return Declare(name, "any... -> bag", help, name+"('a', 'b') => "+answer, newDimensions(combine)).
			Constructed("[the text that stands for all, in place of null]", "").With(SeesNulls).
			Shaped(func(s *Site) (Field, error) {
				return BagOf(TupleOf(moreslices.Map(s.Fields, dimensionOf)...)).Named("dimensions"), nil
			})
	}
	return []*Builtin{
		Declare("TOTUPLE", "any... -> tuple", "Makes a tuple, as (a, b) does.", "TOTUPLE(1, 'a') => (1,a)", nil),
		Declare("TOBAG", "any... -> bag", "Makes a bag with a tuple for each argument, as {a, b} does.", "TOBAG(1, 2) => {(1),(2)}", nil),
		Declare("TOMAP", "any... -> map", "Makes a map of keys and values in turn, as [k, v] does, or of a bag of pairs.", "TOMAP('a', 1, 'b', 2) => [a#1,b#2]", nil),
		Declare("SIZE BagSize MapSize TupleSize StringSize ConstantSize", "any -> long",
			"Counts a bag's tuples, a tuple's fields, a map's keys, a chararray's characters or a bytearray's bytes. Anything else is 1.", "SIZE('abc') => 3", nil),
		Declare("ARITY", "any... -> int", "Counts its arguments. ARITY(*) is the number of fields in a row.", "ARITY('a', 'b') => 2", nil),
		Declare("IsEmpty", "any -> boolean", "Tests whether a bag or a map is empty.", "IsEmpty({}) => true", nil),
		Declare("TOP", "int, int, bag -> bag", "The n tuples with the greatest values at a position, in no useful order.", "TOP(2, 0, {(1),(3),(2)}) => {(2),(3)}", newTop).
			Constructed("['ASC' for the least]", "").Shaped(func(s *Site) (Field, error) { return s.Fields[2], nil }).With(Fallible),
		Declare("DIFF", "any, any -> {()}", "The tuples that are in just one of two bags, or both of two other values if they differ.",
			"DIFF({(1),(2)}, {(2),(3)}) => {(1),(3)}", Boxed(difference)).With(Fallible | SeesNulls),
		Declare("SUBTRACT", "bag, bag -> {()}", "The distinct tuples of the first bag that the second lacks.", "SUBTRACT({(1),(2)}, {(2)}) => {(1)}",
			Boxed(func(args []any) (any, error) { return onlyIn(args[0], args[1]), nil })).With(SeesNulls),
		Declare("Distinct", "bag -> {()}", "The distinct tuples of a bag.", "org.apache.pig.builtin.Distinct({(1),(1)}) => {(1)}", Boxed(func(args []any) (any, error) {
			tuples, _ := args[0].(Bag)
			return SortedSet(tuples), nil
		})).With(SeesNulls),
		Declare("BagToString", "bag, chararray? -> chararray", "Joins every field of every tuple, with _ or the given text between them.",
			"BagToString({('a',1),('b',2)}, '-') => a-1-b-2", newBagToString),
		Declare("BagToTuple", "bag -> tuple", "One tuple of every field of every tuple.", "BagToTuple({('a',1),('b',2)}) => (a,1,b,2)", nil),
		Declare("PluckTuple", "any... -> tuple", "A tuple of the arguments whose names start with a prefix, or match it as a regular expression.",
			"PluckTuple(group, pets) => (all)", newPluck).Constructed("the prefix, ['false' for the others]", "'gr'").With(SeesNulls).
			Shaped(func(s *Site) (Field, error) {
				chosen, err := plucked(s)
				return TupleOf(moreslices.Map(chosen, func(i int) Field { return s.Fields[i] })...).Named("plucked"), err
			}),
		dimensions("CubeDimensions", "A bag with every way to replace some arguments by null. A null argument becomes 'unknown'.", "{(a,b),(a,),(,b),(,)}", cube),
		dimensions("RollupDimensions", "Likewise, replacing arguments only from the end.", "{(a,b),(a,),(,)}", rollUp),
		Declare("KEYSET", "map -> {(chararray)}", "A bag of a map's keys.", "KEYSET(['a'#1,'b'#2]) => {(a),(b)}", nil),
		Declare("VALUELIST", "map -> bag", "A bag of a map's values.", "VALUELIST(['a'#1,'b'#1]) => {(1),(1)}", nil),
		Declare("VALUESET", "map -> bag", "A bag of a map's distinct values.", "VALUESET(['a'#1,'b'#1]) => {(1)}", Boxed(func(args []any) (any, error) {
			return Gather(moreslices.Map(InJavaOrder(args[0].(Map)), func(entry vector.Entry) any { return Tuple{entry.Value} })).Values, nil
		})).Shaped(func(s *Site) (Field, error) { return BagOf(TupleOf(s.Fields[0].Fields[0])), nil }),
		Declare("INVERSEMAP", "map -> map[any]", "A map from each value, as text, to a bag of its keys.", "INVERSEMAP(['a'#1,'b'#1]) => [1#{(a),(b)}]", Boxed(invert)).With(Fallible),
	}
}

func newPairwise(statistic func(n, x, y, xy, xx, yy float64) float64) Maker {
	return func(s *Site) (function.Kernel, error) {
		names := s.Options
		for i := range len(s.Args) * (1 - min(len(names), 1)) {
			names = append(names, "var"+strconv.Itoa(i))
		}
		if len(names) < len(s.Args) {
			return nil, diag.Errorf("the DEFINE must name all %d bags, or none", len(s.Args))
		}
		return s.Boxed(func(args []any) (any, error) {
			results := Bag{}
			for i, first := range args {
				for k := i + 1; k < len(args); k++ {
					var x, y, xy, xx, yy float64
					for at, tuple := range first.(Bag) {
						other, _ := At(args[k].(Bag), at).(Tuple)
						a, aOK := At(tuple.(Tuple), 0).(float64)
						b, bOK := At(other, 0).(float64)
						if !aOK || !bOK {
							return nil, nil
						}
						x, y, xy, xx, yy = x+a, y+b, xy+float64(a*b), xx+float64(a*a), yy+float64(b*b)
					}
					results = append(results, Tuple{names[i], names[k], statistic(float64(len(first.(Bag))), x, y, xy, xx, yy)})
				}
			}
			return results, nil
		}), nil
	}
}

type ranked struct {
	row int32
	key any
}

// TopTakesLeast reads the arguments of TOP's constructor.
func TopTakesLeast(options []string) bool {
	return len(options) > 0 && strings.EqualFold(options[0], "ASC")
}

// newTop keeps a heap as java.util.PriorityQueue does, since the heap's order is the result's.
func newTop(s *Site) (function.Kernel, error) {
	sign := 1
	if TopTakesLeast(s.Options) {
		sign = -1
	}
	var heap []ranked
	var rows vector.Selection
	compare := func(a, b ranked) int { return sign * Compare(a.key, b.key) }
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		rows = rows[:0]
		tuples := args[2].Child(0)
		for row, span := range args[2].Spans() {
			count, position := int(vector.Cells[int32](args[0])[row]), int(vector.Cells[int32](args[1])[row])
			heap = heap[:0]
			for at := int(span.Offset); at < int(span.End()) && !out.IsNull(row); at++ {
				if position < 0 || position >= memberCount(tuples, at) {
					return diag.New(diag.BadData, "TOP's tuples have no field $%d", position)
				}
				if heap = siftUp(heap, ranked{int32(at), Box(member(tuples, at, position))}, compare); len(heap) > count {
					heap = siftDown(heap[:len(heap)-1], heap[len(heap)-1], compare)
				}
			}
			out.Spans()[row] = spanOf(len(rows), len(rows)+len(heap))
			for _, item := range heap {
				rows = append(rows, item.row)
			}
		}
		out.Child(0).Take(tuples, rows)
		return nil
	}, nil
}

func siftUp(heap []ranked, item ranked, compare func(a, b ranked) int) []ranked {
	at := len(heap)
	for heap = append(heap, item); at > 0 && compare(item, heap[(at-1)/2]) < 0; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = item
	return heap
}

// siftDown replaces the least item.
func siftDown(heap []ranked, item ranked, compare func(a, b ranked) int) []ranked {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && compare(heap[child], heap[child+1]) > 0 {
			child++
		}
		if compare(item, heap[child]) <= 0 {
			break
		}
		heap[at] = heap[child]
	}
	if len(heap) > 0 {
		heap[at] = item
	}
	return heap
}

// onlyIn gives the tuples of one bag that another lacks, in a HashSet's order. A null bag is empty.
func onlyIn(first, second any) Bag {
	mine, _ := first.(Bag)
	theirs, _ := second.(Bag)
	set, others := Gather(mine), Gather(theirs)
	kept := slices.DeleteFunc(set.Order(javalike.DefaultHashMapCapacity), func(i int) bool { return others.Find(set, i) >= 0 })
	return moreslices.Map(kept, func(i int) any { return set.Values[i] })
}

func difference(args []any) (any, error) {
	if _, isBag := args[0].(Bag); isBag {
		return append(onlyIn(args[0], args[1].(Bag)), onlyIn(args[1], args[0])...), nil
	}
	if len(Gather(args).Values) == 1 {
		return Bag{}, nil
	}
	return Bag{Tuple{args[0]}, Tuple{args[1]}}, nil
}

// newBagToString follows BagToString, which prints null as a word and puts nothing after empty fields at the start.
func newBagToString(*Site) (function.Kernel, error) {
	p, underscore := printer{toString: true}, []byte("_")
	return EachRow(func(_ function.Context, args []*vector.Vector, row int, out *vector.Vector) error {
		separator, text := underscore, out.Data()
		if len(args) > 1 {
			separator = args[1].Bytes(row)
		}
		for i := range memberCount(args[0], row) {
			tuples, at := member(args[0], row, i)
			for k := 0; k < memberCount(tuples, at) && !tuples.IsNull(at); k++ {
				if len(text) > len(out.Data()) {
					text = append(text, separator...)
				}
				kept, place := member(tuples, at, k)
				text = p.object(text, kept, place)
			}
		}
		out.SetAppended(row, text)
		return nil
	}), nil
}

func plucked(s *Site) (chosen []int, err error) {
	regex, err := javalike.CompileRegex(s.Options[0])
	for i := 0; i < len(s.Fields) && err == nil; i++ {
		var found bool
		if found, err = regex.Matches([]byte(s.Fields[i].Name)); (found || strings.HasPrefix(s.Fields[i].Name, s.Options[0])) == s.Flag(1, true) {
			chosen = append(chosen, i)
		}
	}
	return chosen, err
}

func newPluck(s *Site) (function.Kernel, error) {
	chosen, err := plucked(s)
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		for i, arg := range chosen {
			out.BorrowChild(i, args[arg])
		}
		return nil
	}, err
}

// dimensionOf makes room in a field for the word 'unknown'.
func dimensionOf(f Field) Field {
	if !f.Layout.Kind.IsText() {
		return Field{Name: f.Name, Layout: vector.Of(vector.Tagged)}
	}
	return f
}

func newDimensions(combine func(fields Tuple, all any) Bag) Maker {
	const mostDimensions = 16
	return func(s *Site) (function.Kernel, error) {
		if len(s.Args) > mostDimensions {
			return nil, diag.New(diag.Unsupported, "sengi takes at most %d dimensions", mostDimensions)
		}
		all := At(moreslices.Map(s.Options, func(text string) any { return text }), 0)
		return s.Boxed(func(args []any) (any, error) {
			return combine(moreslices.Map(args, func(value any) any {
				if value == nil {
					return "unknown"
				}
				return value
			}), all), nil
		}), nil
	}
}

func cube(fields Tuple, all any) Bag {
	tuples := make(Bag, 1<<len(fields))
	for mask := range tuples {
		tuple := slices.Clone(fields)
		for i := range tuple {
			if mask>>(len(tuple)-1-i)&1 != 0 {
				tuple[i] = all
			}
		}
		tuples[mask] = tuple
	}
	return tuples
}

func rollUp(fields Tuple, all any) (tuples Bag) {
	for kept := len(fields); kept >= 0; kept-- {
		tuples = append(tuples, slices.Concat(fields[:kept], slices.Repeat(Tuple{all}, len(fields)-kept)))
	}
	return tuples
}

func invert(args []any) (any, error) {
	entries := InJavaOrder(args[0].(Map))
	if slices.ContainsFunc(entries, func(entry vector.Entry) bool { return entry.Value == nil }) {
		return nil, diag.New(diag.BadData, "INVERSEMAP cannot take a map that holds a null")
	}
	set := Gather(moreslices.Map(entries, func(entry vector.Entry) any { return Print(entry.Value) }))
	return moreslices.Map(set.Order(len(entries)), func(i int) vector.Entry {
		return vector.Entry{Key: set.Values[i], Value: moreslices.Map(set.Places[i], func(at int) any { return Tuple{entries[at].Key} })}
	}), nil
}
