package datafu

import (
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/moreslices"
)

func keyedBuiltins() []*pigfn.Builtin {
	const joinExample = "(TOKENIZE('a b'), 'token', REGEX_SEARCH('b', '(.)'), 'match') => "
	return []*pigfn.Builtin{
		pigfn.Declare("CountEach", "bag -> bag", "Each distinct tuple with its count.", "CountEach({('a'),('b'),('a')}) => {((a),2),((b),1)}", newCountEach).
			Constructed("['flatten' to put the count beside the fields]", "").Shaped(func(s *site) (field, error) {
			if flattens(s) {
				return widened("count:int")(s)
			}
			return bagOf(s.Fields[0].Fields[0].Named("tuple_schema"), pigfn.ParseField("count:int")), nil
		}),
		pigfn.Declare("CountDistinctUpTo", "bag -> CountDistinctUpTo:int", "Counts distinct tuples, up to a limit.", "CountDistinctUpTo({(1),(2),(3)}) => 2", func(s *site) (function.Kernel, error) {
			limit, err := s.Whole(0, 0)
			return s.Boxed(func(args []any) (any, error) { return int32(min(len(pigfn.Gather(args[0].(bag)).Values), limit)), nil }), err
		}).Constructed("the limit", "'2'"),
		pigfn.Declare("DistinctBy", "bag -> bag", "The first tuple for each value of some fields.", "DistinctBy({('a',1),('a',2),('b',3)}) => {(a,1),(b,3)}", newDistinctBy).
			Constructed("the fields' positions", "'0'").Shaped(likeFirst),
		pigfn.Declare("BagGroup", "bag, bag -> bag", "Groups a bag's tuples by the fields that a projection of it names.", "BagGroup(TOKENIZE('a a'), TOKENIZE('a a').token) => {(a,{(a),(a)})}", newGroup).
			Shaped(func(s *site) (field, error) {
				keys := s.Fields[1].Columns()
				if len(keys) == 1 {
					return bagOf(keys[0].Named("group"), s.Fields[0]), nil
				}
				return bagOf(pigfn.TupleOf(keys...).Named("group"), s.Fields[0]), nil
			}),
		pigfn.Declare("BagJoin", "bag, chararray, any... -> bag", "Joins bags, each followed by the name of its key.", "BagJoin"+joinExample+"{(b,b)}", join("inner")).
			Constructed("['inner', 'left' or 'full']", "").Shaped(joinResult).With(pigfn.Fallible),
		pigfn.Declare("BagLeftOuterJoin", "bag, chararray, any... -> bag", "BagJoin, keeping every tuple of the first bag.", "BagLeftOuterJoin"+joinExample+"{(a,),(b,b)}", join("left")).
			Shaped(joinResult).With(pigfn.Fallible),
	}
}

func flattens(s *site) bool {
	option, _ := s.Option(0, "", "flatten")
	return option != ""
}

func newCountEach(s *site) (function.Kernel, error) {
	flat := flattens(s)
	return s.Boxed(func(args []any) (any, error) {
		set := pigfn.Gather(args[0].(bag))
		return moreslices.Map(set.Order(defaultCapacity), func(i int) any {
			if flat {
				return with(set.Values[i], int32(len(set.Places[i])))
			}
			return tuple{set.Values[i], int32(len(set.Places[i]))}
		}), nil
	}), nil
}

func newDistinctBy(s *site) (function.Kernel, error) {
	positions := make([]int, len(s.Options))
	for i := range positions {
		var err error
		if positions[i], err = s.Whole(i, 0); err != nil {
			return nil, err
		}
	}
	return s.Boxed(func(args []any) (any, error) {
		tuples := args[0].(bag)
		return moreslices.Map(pigfn.Gather(keysOf(tuples, positions)).Places, func(places []int) any { return tuples[places[0]] }), nil
	}), nil
}

func positionOf(of field, name string) (int, error) {
	position := slices.IndexFunc(of.Columns(), func(column field) bool { return column.Name == name })
	if position < 0 || name == "" {
		return 0, diag.Errorf("the bag %s has no field called %q", of.Name, name)
	}
	return position, nil
}

func newGroup(s *site) (function.Kernel, error) {
	var positions []int
	for _, key := range s.Fields[1].Columns() {
		position, err := positionOf(s.Fields[0], key.Name)
		if positions = append(positions, position); err != nil {
			return nil, err
		}
	}
	return s.Boxed(func(args []any) (any, error) {
		tuples := args[0].(bag)
		set := pigfn.Gather(keysOf(tuples, positions))
		return moreslices.Map(set.Order(defaultCapacity), func(i int) any {
			key := set.Values[i]
			if len(positions) == 1 {
				key = key.(tuple)[0]
			}
			return tuple{key, pick(tuples, set.Places[i])}
		}), nil
	}), nil
}

func joinResult(s *site) (field, error) {
	var columns []field
	for pair := range slices.Chunk(s.Fields, 2) {
		if len(pair) < 2 || pair[0].Type() != "bag" {
			return field{}, diag.Errorf("a join of bags takes each bag and then the name of its key")
		}
		for _, column := range pair[0].Columns() {
			columns = append(columns, column.Named(cmp.Or(pair[0].Name, "null")+"::"+cmp.Or(column.Name, "null")))
		}
	}
	return bagOf(columns...), nil
}

// keyedRows are tuples with their keys.
type keyedRows struct {
	keys, tuples []any
	width        int
}

func (r *keyedRows) add(key any, left, right tuple) {
	r.keys, r.tuples = append(r.keys, key), append(r.tuples, slices.Concat(left, right))
}

// join gives the joined rows, and the capacity of the HashMap that DataFu would hold them in.
func (r *keyedRows) join(other *keyedRows, kind string) (*keyedRows, int) {
	result, mine, theirs := &keyedRows{width: r.width + other.width}, pigfn.Gather(r.keys), pigfn.Gather(other.keys)
	for i, key := range theirs.Values {
		match := mine.Find(theirs, i)
		for _, right := range pick(other.tuples, theirs.Places[i]) {
			if match >= 0 {
				for _, left := range pick(r.tuples, mine.Places[match]) {
					result.add(key, left.(tuple), right.(tuple))
				}
			} else if kind == "full" {
				result.add(key, make(tuple, r.width), right.(tuple))
			}
		}
	}
	for _, i := range mine.Order(defaultCapacity) {
		if kind != "inner" && theirs.Find(mine, i) < 0 {
			for _, left := range pick(r.tuples, mine.Places[i]) {
				result.add(mine.Values[i], left.(tuple), make(tuple, other.width))
			}
		}
	}
	return result, len(mine.Values)
}

func join(usual string) pigfn.Maker {
	return func(s *site) (function.Kernel, error) {
		kind, err := s.Option(0, usual, "left", "full")
		return s.Boxed(func(args []any) (any, error) {
			var rows *keyedRows
			capacity := defaultCapacity
			for i := 0; i < len(args); i += 2 {
				position, err := positionOf(s.Fields[i], args[i+1].(string))
				if err != nil {
					return nil, err
				}
				next := &keyedRows{tuples: args[i].(bag), width: len(s.Fields[i].Columns())}
				if next.keys = moreslices.Map(next.tuples, func(fields any) any { return pigfn.At(fields.(tuple), position) }); i > 0 {
					next, capacity = rows.join(next, kind)
				}
				rows = next
			}
			set := pigfn.Gather(rows.keys)
			return slices.Concat(moreslices.Map(set.Order(capacity), func(i int) bag { return pick(rows.tuples, set.Places[i]) })...), nil
		}), err
	}
}
