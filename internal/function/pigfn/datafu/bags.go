package datafu

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
)

func bagBuiltins() []*pigfn.Builtin {
	same := func(s *site) (field, error) { return s.Fields[0], nil }
	itsTuple := func(s *site) (field, error) { return s.Fields[0].Fields[0], nil }
	ifEmpty := func(replacement func(s *site) any) pigfn.Maker {
		return func(s *site) (function.Kernel, error) {
			return s.Boxed(func(args []any) (any, error) {
				if len(args[0].(bag)) == 0 {
					return replacement(s), nil
				}
				return args[0], nil
			}), nil
		}
	}
	return []*pigfn.Builtin{
		pigfn.Declare("AppendToBag", "bag, tuple -> bag", "Adds a tuple at the end.", "AppendToBag({(1)}, (2)) => {(1),(2)}",
			pigfn.Boxed(func(args []any) (any, error) { return append(args[0].(bag), args[1]), nil })).Shaped(joined),
		pigfn.Declare("PrependToBag", "bag, tuple -> bag", "Adds a tuple at the start.", "PrependToBag({(1)}, (2)) => {(2),(1)}",
			pigfn.Boxed(func(args []any) (any, error) { return append(bag{args[1]}, args[0].(bag)...), nil })).Shaped(joined),
		pigfn.Declare("BagConcat", "bag... -> bag", "Joins some bags, or the bags inside one.", "BagConcat({(1)}, {(1),(2)}) => {(1),(1),(2)}", pigfn.Boxed(concat)).
			Shaped(func(s *site) (field, error) {
				if columns := s.Fields[0].Columns(); len(s.Fields) == 1 && len(columns) == 1 && columns[0].Type() == "bag" {
					return columns[0].Named(pigfn.Generated), nil
				} else if len(s.Fields) == 1 {
					return field{}, diag.Errorf("BagConcat takes several bags, or one bag of bags")
				}
				return joined(s)
			}),
		pigfn.Declare("BagSplit", "int, bag -> bag", "Cuts a bag into bags of at most some size.", "BagSplit(2, {(1),(2),(3)}) => {({(1),(2)}),({(3)})}", newSplit).
			Constructed("['true' to number them]", "").Shaped(func(s *site) (field, error) {
			if s.Flag(0, false) {
				return bagOf(s.Fields[1].Named("data"), pigfn.ParseField("index:int")), nil
			}
			return bagOf(s.Fields[1].Named("data")), nil
		}),
		pigfn.Declare("Enumerate", "bag -> bag", "Adds each tuple's number to it.", "Enumerate({('a'),('b')}) => {(a,1),(b,2)}", enumerate(false)).
			Constructed("[the first number]", "'1'").Shaped(widened("i:long")),
		pigfn.Declare("ReverseEnumerate", "bag -> bag", "Enumerate, from the end.", "ReverseEnumerate({('a'),('b')}) => {(a,1),(b,0)}", enumerate(true)).
			Constructed("[the first number]", "").Shaped(widened("i:long")),
		pigfn.Declare("FirstTupleFromBag", "bag, tuple -> tuple", "The first tuple, or a default.", "FirstTupleFromBag({(1),(2)}, null) => (1)",
			pigfn.Boxed(func(args []any) (any, error) { return tupleOr(args[0], 0, args[1]), nil })).Shaped(itsTuple).With(pigfn.SeesNulls),
		pigfn.Declare("TupleFromBag", "bag, int, tuple? -> tuple", "The tuple at an index, or a default.", "TupleFromBag({(1),(2)}, 1) => (2)",
			pigfn.Boxed(func(args []any) (any, error) { return tupleOr(args[0], int(args[1].(int32)), pigfn.At(args, 2)), nil })).Shaped(itsTuple).With(pigfn.SeesNulls | pigfn.Fallible),
		pigfn.Declare("EmptyBagToNull", "bag -> bag", "Null for an empty bag.", "(EmptyBagToNull({}) is null ? 1 : 0) => 1", ifEmpty(func(*site) any { return nil })).Shaped(same),
		pigfn.Declare("EmptyBagToNullFields", "bag -> bag", "A bag of one tuple of nulls for an empty bag, so that FLATTEN keeps its row.", "EmptyBagToNullFields(TOKENIZE('')) => {()}",
			ifEmpty(func(s *site) any { return bag{make(tuple, len(s.Fields[0].Columns()))} })).Shaped(same),
		pigfn.Declare("NullToEmptyBag", "bag -> bag", "An empty bag for a null.", "NullToEmptyBag(TOKENIZE((chararray)null)) => {}",
			pigfn.Boxed(func(args []any) (any, error) { tuples, _ := args[0].(bag); return tuples, nil })).Shaped(same).With(pigfn.SeesNulls),
		pigfn.Declare("UnorderedPairs", "bag -> bag", "Every pair of tuples.", "UnorderedPairs({(1),(2),(3)}) => {((1),(2)),((1),(3)),((2),(3))}",
			pigfn.Boxed(pairs(mostPairs))).Shaped(pairsResult).With(pigfn.SeesNulls | pigfn.Fallible),
		pigfn.Declare("ZipBags", "bag... -> bag", "Joins the tuples of some bags by their places. The first must not be the longer.", "ZipBags(TOKENIZE('a b'), {(1),(2)}) => {(a,1),(b,2)}",
			pigfn.Boxed(func(args []any) (any, error) {
				if slices.ContainsFunc(args, func(other any) bool { return len(other.(bag)) < len(args[0].(bag)) }) {
					return nil, diag.New(diag.BadData, "ZipBags met a bag that is shorter than its first")
				}
				return pigfn.Zip(args)
			})).Shaped(pigfn.Zipped("zipped")).With(pigfn.Fallible),
	}
}

// joined is likeFirst for a function that adds the tuples of its other arguments. If theirs differ, it has no schema, so that none is cut or cast.
func joined(s *site) (field, error) {
	own := s.Fields[0].Fields[0].Layout
	for _, other := range s.Fields[1:] {
		if other.Type() == "bag" {
			other = other.Fields[0]
		}
		if !other.Layout.Equal(own) {
			return loosened(s.Fields[0], other), nil
		}
	}
	return likeFirst(s)
}

// loosened keeps the names of a bag's columns if the other tuple has as many, and lets those that differ hold any type.
func loosened(first, other field) field {
	columns := slices.Clone(first.Columns())
	if len(columns) != len(other.Fields) {
		return bagOf()
	}
	for i, column := range columns {
		if theirs := other.Fields[i]; !column.Layout.Equal(theirs.Layout) && (column.Type() != "long" || theirs.Type() != "int") {
			columns[i] = pigfn.ParseField("any").Named(column.Name)
		}
	}
	return bagOf(columns...)
}

func concat(args []any) (any, error) {
	if len(args) == 1 {
		args = moreslices.Map(args[0].(bag), func(outer any) any { return pigfn.At(outer.(tuple), 0) })
	}
	return slices.Concat(moreslices.Map(args, func(tuples any) bag { return tuples.(bag) })...), nil
}

func tupleOr(tuples any, index int, otherwise any) any {
	if all, _ := tuples.(bag); pigfn.At(all, index) != nil {
		return all[index]
	}
	return otherwise
}

func newSplit(s *site) (function.Kernel, error) {
	return s.Boxed(func(args []any) (any, error) {
		var results bag
		for part := range slices.Chunk(args[1].(bag), max(int(args[0].(int32)), 1)) {
			// The result's schema cuts off the number if it is not wanted.
			results = append(results, tuple{part, int32(len(results))})
		}
		return results, nil
	}), nil
}

func enumerate(backward bool) pigfn.Maker {
	return func(s *site) (function.Kernel, error) {
		start, err := s.Whole(0, 0)
		return s.Boxed(func(args []any) (any, error) {
			tuples := args[0].(bag)
			for i := range tuples {
				number := i
				if backward {
					number = len(tuples) - 1 - i
				}
				tuples[i] = with(tuples[i], int64(start+number))
			}
			return tuples, nil
		}), err
	}
}

// mostPairs bounds the pairs made from one bag, since they are held in memory.
const mostPairs = 10_000_000

// pairs pairs each tuple with those up to a distance after it.
func pairs(distance int) pigfn.Body {
	return func(args []any) (any, error) {
		var results bag
		tuples, _ := args[0].(bag)
		if len(tuples)*min(distance, len(tuples)/2) > mostPairs {
			return nil, diag.New(diag.Unsupported, "a bag of %d tuples would give more than %d pairs", len(tuples), mostPairs)
		}
		for i, first := range tuples {
			for _, second := range tuples[i+1 : min(i+1+max(distance, 0), len(tuples))] {
				results = append(results, tuple{first, second})
			}
		}
		return results, nil
	}
}

func pairsResult(s *site) (field, error) {
	return bagOf(s.Fields[0].Fields[0].Named("elem1"), s.Fields[0].Fields[0].Named("elem2")), nil
}

func setBuiltins() []*pigfn.Builtin {
	return []*pigfn.Builtin{
		pigfn.Declare("SetUnion", "bag... -> bag", "The distinct tuples of some bags.", "SetUnion({(1),(2)}, {(2),(3)}) => {(1),(2),(3)}", pigfn.Boxed(func(args []any) (any, error) {
			all, err := concat(append(args, bag{}))
			return pigfn.SortedSet(all.(bag)), err
		})).Shaped(joined),
		pigfn.Declare("SetIntersect", "bag... -> bag", "The distinct tuples that are in all of some sorted bags.", "SetIntersect({(1),(2)}, {(2),(3)}) => {(2)}",
			pigfn.Boxed(sortedSets(true))).Shaped(likeFirst).With(pigfn.Fallible),
		pigfn.Declare("SetDifference", "bag, bag... -> bag", "The distinct tuples of the first sorted bag that are in no other.", "SetDifference({(1),(2)}, {(2),(3)}) => {(1)}",
			pigfn.Boxed(sortedSets(false))).Shaped(likeFirst).With(pigfn.SeesNulls | pigfn.Fallible),
	}
}

// sortedSets keeps the tuples of the first bag that each of the others has, or lacks.
func sortedSets(has bool) pigfn.Body {
	return func(args []any) (any, error) {
		bags := moreslices.Map(args, func(arg any) bag { tuples, _ := arg.(bag); return tuples })
		if !has && len(bags) == 2 && len(bags[1]) == 0 {
			// SetDifference then returns its first bag as it is, repeats and all.
			return bags[0], nil
		}
		kept := bags[0]
		for _, tuples := range bags {
			if len(kept) > 0 && !slices.IsSortedFunc(tuples, pigfn.Compare) {
				return nil, diag.New(diag.BadData, "a set function met a bag that is not sorted").WithHint("ORDER each bag by all its fields inside the FOREACH.")
			}
		}
		for _, other := range bags[1:] {
			kept = slices.DeleteFunc(kept, func(mine any) bool {
				_, found := slices.BinarySearchFunc(other, mine, pigfn.Compare)
				return found != has
			})
		}
		return pigfn.SortedSet(kept), nil
	}
}

// defaultCapacity is that of the hash tables whose order shows in results.
const defaultCapacity = javalike.DefaultHashMapCapacity
