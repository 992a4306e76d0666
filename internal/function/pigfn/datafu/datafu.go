// Package datafu holds Go versions of the common functions of Apache DataFu 1.6, under their class names.
package datafu

import (
	"slices"

	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/moreslices"
)

const root = "datafu.pig."

// Chapters returns the functions.
func Chapters() []pigfn.Chapter {
	return []pigfn.Chapter{
		{Title: "DataFu: bags and sets", Builtins: slices.Concat(pigfn.InPackage(root+"bags.", append(bagBuiltins(), keyedBuiltins()...)...), pigfn.InPackage(root+"sets.", setBuiltins()...))},
		{Title: "DataFu: statistics and sessions", Builtins: slices.Concat(pigfn.InPackage(root+"stats.", statisticsBuiltins()...), pigfn.InPackage(root+"sessions.", sessionBuiltins()...))},
		{Title: "DataFu: other functions", Builtins: pigfn.InPackage(root, otherBuiltins()...)},
	}
}

type (
	bag   = pigfn.Bag
	tuple = pigfn.Tuple
	field = pigfn.Field
	site  = pigfn.Site
)

// likeFirst is the result of a function that gives tuples like those of its first argument.
func likeFirst(s *site) (field, error) { return s.Fields[0].Named(pigfn.Generated), nil }

// bagOf is the result of a function that gives a bag of these columns.
func bagOf(columns ...field) field {
	return pigfn.BagOf(pigfn.TupleOf(columns...)).Named(pigfn.Generated)
}

// widened is the result of a function that adds a column to its first argument.
func widened(column string) func(*site) (field, error) {
	return func(s *site) (field, error) {
		if len(s.Fields[0].Columns()) == 0 {
			return bagOf(), nil
		}
		return bagOf(append(slices.Clip(s.Fields[0].Columns()), pigfn.ParseField(column))...), nil
	}
}

func with(fields, more any) any { return append(slices.Clip(fields.(tuple)), more) }

// keysOf picks some positions from each tuple.
func keysOf(tuples bag, positions []int) []any {
	return moreslices.Map(tuples, func(fields any) any {
		return tuple(moreslices.Map(positions, func(position int) any { return pigfn.At(fields.(tuple), position) }))
	})
}

func pick(tuples bag, places []int) bag {
	return moreslices.Map(places, func(place int) any { return tuples[place] })
}
