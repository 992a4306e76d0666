package jobs

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/connector/hbase/mapping"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/vector"
)

// Narrow implements connector.Driver. Pig's own options are all that narrow its scans.
func (*Driver) Narrow(use *connector.Table, query connector.Query) connector.Table {
	table, err := mapping.Of(use)
	if err != nil {
		// The scan reports it.
		return *use
	}
	if table.Hive {
		for field, column := range table.Columns {
			if !slices.Contains(query.Fields, field) {
				table.Unread = append(table.Unread, field)
			}
			switch column.Role {
			case mapping.Key:
				table.Keys = table.Keys.And(keysFor(query.Filter, field, column.Width))
			case mapping.DecimalKey:
				table.Keys = table.Keys.And(decimalKeyFor(testsOf(query.Filter, field)))
			case mapping.Timestamp:
				table.Time = timeFor(testsOf(query.Filter, field), table.LocalTime)
			default:
			}
		}
	}
	narrowed := *table.Use(use.Name)
	narrowed.Notes = describe(use.Name, table)
	return narrowed
}

// keysFor holds every key that may pass a filter. Width is the key's, if it is a binary integer.
func keysFor(filter *format.Predicate, field, width int) mapping.Ranges {
	switch {
	case filter == nil:
	case filter.Test == format.And:
		all := mapping.All()
		for _, arg := range filter.Args {
			all = all.And(keysFor(arg, field, width))
		}
		return all
	case filter.Test == format.Or:
		var each []mapping.Range
		for _, arg := range filter.Args {
			each = append(each, keysFor(arg, field, width)...)
		}
		return mapping.Union(each)
	case filter.Field != field || filter.Test < format.Equal:
	default:
		switch value := filter.Value.(type) {
		case string:
			return textKeys(filter.Test, []byte(value))
		case []byte:
			return textKeys(filter.Test, value)
		}
		if number, ok := integer(filter.Value); ok && width > 0 {
			return integerKeys(filter.Test, number, width)
		}
	}
	return mapping.All()
}

func textKeys(test format.Test, key []byte) mapping.Ranges {
	switch test {
	case format.Less:
		return mapping.Before(key)
	case format.LessEqual:
		return mapping.Before(mapping.Next(key))
	case format.Greater:
		return mapping.From(mapping.Next(key))
	case format.GreaterEqual:
		return mapping.From(key)
	default:
		return mapping.Ranges{{Start: key, Stop: mapping.Next(key)}}
	}
}

// bounds narrows [low, high] to the integers that pass a comparison. None do if low then exceeds high.
func bounds(test format.Test, number, low, high int64) (_, _ int64) {
	switch {
	case test == format.Less && number == math.MinInt64, test == format.Greater && number == math.MaxInt64:
		return 1, 0
	case test == format.Less:
		return low, min(high, number-1)
	case test == format.LessEqual:
		return low, min(high, number)
	case test == format.Greater:
		return max(low, number+1), high
	case test == format.GreaterEqual:
		return max(low, number), high
	}
	return max(low, number), min(high, number)
}

// integerKeys allows for negative numbers, which sort after the others, and for bytes after the number, which are not read.
func integerKeys(test format.Test, number int64, width int) (keys mapping.Ranges) {
	most := int64(math.MaxInt64) >> (64 - 8*width)
	for _, half := range [][2]int64{{0, most}, {-most - 1, -1}} {
		if low, high := bounds(test, number, half[0], half[1]); low <= high {
			keys = append(keys, mapping.Range{Start: hbase.Long(low)[8-width:], Stop: hbase.PrefixEnd(hbase.Long(high)[8-width:])})
		}
	}
	return keys
}

func integer(value any) (int64, bool) {
	switch value := value.(type) {
	case int8:
		return int64(value), true
	case int16:
		return int64(value), true
	case int32:
		return int64(value), true
	case int64:
		return value, true
	}
	return 0, false
}

// testsOf lists the comparisons of a field that every row must pass.
func testsOf(filter *format.Predicate, field int) (tests []*format.Predicate) {
	switch {
	case filter == nil:
	case filter.Test == format.And:
		for _, arg := range filter.Args {
			tests = append(tests, testsOf(arg, field)...)
		}
	case filter.Test >= format.Equal && filter.Field == field:
		tests = append(tests, filter)
	}
	return tests
}

// decimalKeyFor takes an equality to mean the number's usual spelling, as Hive does. Digits do not sort as numbers do.
func decimalKeyFor(tests []*format.Predicate) mapping.Ranges {
	for _, test := range tests {
		if number, ok := integer(test.Value); ok && test.Test == format.Equal {
			return textKeys(format.Equal, strconv.AppendInt(nil, number, 10))
		}
	}
	return mapping.All()
}

// timeFor follows HBaseStorageHandler.decomposePredicate. A range lets older versions show, so it is used only where Hive uses one.
func timeFor(tests []*format.Predicate, local bool) *[2]int64 {
	low, high := int64(0), int64(math.MaxInt64-1)
	var below, above int
	isNumber := false
	for _, test := range tests {
		var millis int64
		if millis, isNumber = integer(test.Value); !isNumber {
			instant, ok := test.Value.(vector.Instant)
			if !ok {
				return nil
			}
			millis = millisOf(instant, local)
		}
		switch low, high = bounds(test.Test, millis, low, high); test.Test {
		case format.Less, format.LessEqual:
			above++
		case format.Greater, format.GreaterEqual:
			below++
		default:
		}
	}
	single, pair := len(tests) == 1, len(tests) == 2 && below+above == 2
	if isNumber {
		single, pair = single && below+above == 0, pair && below == 1
	}
	if !single && !pair {
		return nil
	}
	return &[2]int64{low, max(low, high+1)}
}

func millisOf(instant vector.Instant, local bool) int64 {
	if local {
		instant.Seconds = javalike.DefaultZone().FromWall(instant.Seconds)
	}
	return instant.Millis()
}

// describe gives the lines of EXPLAIN.
func describe(name string, table *mapping.Table) string {
	var columns, ranges []string
	for _, column := range scanOf(table).Columns {
		if columns = append(columns, column.Family); !column.WholeFamily {
			columns[len(columns)-1] += ":" + hbase.Printable(column.Qualifier)
		}
	}
	for _, r := range table.Keys {
		var ends []string
		if len(r.Start) > 0 {
			ends = append(ends, "from '"+hbase.Printable(r.Start)+"'")
		}
		if len(r.Stop) > 0 {
			ends = append(ends, "before '"+hbase.Printable(r.Stop)+"'")
		}
		if bytes.Equal(r.Stop, mapping.Next(r.Start)) {
			ends = []string{"'" + hbase.Printable(r.Start) + "'"}
		}
		ranges = append(ranges, cmp.Or(strings.Join(ends, " "), "all"))
	}
	notes := fmt.Sprintf("HBase table: %s\ncolumns: %s\nkeys: %s", name, cmp.Or(strings.Join(columns, " "), "none"), cmp.Or(strings.Join(ranges, ", "), "none"))
	if table.Time != nil {
		notes += fmt.Sprintf("\ntimestamps: from %d before %d", table.Time[0], table.Time[1])
	}
	return notes
}
