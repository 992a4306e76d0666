package hbaseshell

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/store/hbase/filter"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell/ruby"
)

// hints are the options of reads that only tune them, or that only coprocessors see.
const hints = "CACHE CACHE_BLOCKS ATTRIBUTES CONSISTENCY REGION_REPLICA_ID ISOLATION_LEVEL READ_TYPE ALLOW_PARTIAL_RESULTS MAX_RESULT_SIZE"

func tableName(v ruby.Value) hbase.TableName {
	name := hbase.TableName(typed[string](v, "Table name must be of type String"))
	check(name.Check())
	return name.Short()
}

// typed converts an argument, or fails with the given message.
func typed[T any](v ruby.Value, message string) T {
	converted, ok := v.(T)
	if !ok {
		reject("%s", message)
	}
	return converted
}

// optionsOf returns a hash that the caller may take keys from.
func optionsOf(v ruby.Value) *ruby.Hash {
	if v == nil {
		return new(ruby.Hash)
	}
	return typed[*ruby.Hash](v, "Args should be a Hash").Clone()
}

func integerOr(v ruby.Value, otherwise int64) int64 {
	if v == nil {
		return otherwise
	}
	return ruby.As[int64](v)
}

func bytesOr(v ruby.Value) []byte {
	if v == nil {
		return nil
	}
	return []byte(ruby.As[string](v))
}

// leftOver warns of the options that nothing took. The original ignores them without a word.
func (s *Shell) leftOver(options *ruby.Hash) {
	for _, key := range options.Keys {
		switch name, _ := key.(string); {
		case name == "AUTHORIZATIONS" || name == "VISIBILITY" || name == "METRICS" || name == "ALL_METRICS":
			ruby.Refuse("the option %s", name)
		case !hasWord(hints, name):
			s.warn("the option %s is ignored here, as it is by HBase", ruby.Inspect(key))
		}
	}
}

// takeQuery takes the options that gets and scans share, but for the columns.
func takeQuery(options *ruby.Hash) (query hbase.Query) {
	query.Versions = int(min(integerOr(options.Take("VERSIONS"), 1), hbase.AllVersions))
	if timestamp := options.Take("TIMESTAMP"); timestamp != nil {
		query.Time = hbase.At(ruby.As[int64](timestamp))
	}
	if span := options.Take("TIMERANGE"); span != nil {
		ends := ruby.Arity(slices.Clone(ruby.As[*ruby.Array](span).Items), 2, 2)
		query.Time = &hbase.TimeRange{Min: ruby.As[int64](ends[0]), Max: ruby.As[int64](ends[1])}
	}
	switch given := options.Take("FILTER").(type) {
	case nil:
	case *javaFilter:
		query.Filter = given.build()
	default:
		query.Filter = must(filter.Parse([]byte(ruby.As[string](given))))
	}
	return query
}

// takeColumns prefers one of the two spellings, and reports whether the value is a string, an array or absent.
func takeColumns(options *ruby.Hash, v *view, preferred, other string) (columns []hbase.Column, ok bool) {
	given := options.Take(preferred)
	if given == nil {
		given = options.Take(other)
	}
	switch given.(type) {
	case nil:
	case string, *ruby.Array:
		for _, name := range ruby.Flatten(given) {
			columns = addColumn(columns, v.column(ruby.Text(name)))
		}
	default:
		return nil, false
	}
	return columns, true
}

// addColumn follows Java's client, where a family and a column of it replace each other.
func addColumn(columns []hbase.Column, column hbase.Column) []hbase.Column {
	return append(slices.DeleteFunc(columns, func(earlier hbase.Column) bool {
		return earlier.Family == column.Family && (earlier.WholeFamily || column.WholeFamily)
	}), column)
}

func (s *Shell) get(args []ruby.Value) ruby.Value {
	table, rest := tableName(args[0]), args[2:]
	s.heading("COLUMN", "CELL")
	options := new(ruby.Hash)
	if len(rest) > 0 && ruby.Class(rest[0]) == "Hash" {
		options = optionsOf(rest[0])
	} else {
		options.Set("COLUMNS", &ruby.Array{Items: rest})
	}
	v := newView(options)
	given := options.Clone()
	given.Take("FILTER")
	get := hbase.Get{Row: []byte(ruby.Text(args[1])), Query: takeQuery(options)}
	var ok bool
	if get.Columns, ok = takeColumns(options, v, "COLUMN", "COLUMNS"); !ok {
		reject("Failed parse column argument type %s, Hash", ruby.Inspect(given))
	}
	selects := func(key string) bool { return given.Has(key) }
	if len(given.Keys) > 0 && !slices.ContainsFunc(strings.Fields("COLUMN COLUMNS TIMESTAMP TIMERANGE ATTRIBUTES AUTHORIZATIONS CONSISTENCY"), selects) {
		reject("Failed parse of %s, Hash", ruby.Inspect(given))
	}
	s.leftOver(options)
	cells := must(s.client().Get(s.ctx, table, get))[0].Cells
	for i := range cells {
		s.pair(v.appendName(nil, &cells[i]), v.appendCell(nil, &cells[i]))
	}
	s.footer(min(len(cells), 1))
	return nil
}

func (s *Shell) takeScan(options *ruby.Hash, v *view) hbase.Scan {
	scan := hbase.Scan{
		Query: takeQuery(options), Start: bytesOr(options.Take("STARTROW")), Stop: bytesOr(options.Take("STOPROW")),
		Reversed: flag(options.Take("REVERSED")), Raw: flag(options.Take("RAW")),
		Limit: int(integerOr(options.Take("LIMIT"), 0)), Batch: int(integerOr(options.Take("BATCH"), 0)),
	}
	scan.IncludeStop = len(scan.Start) > 0 && bytes.Equal(scan.Start, scan.Stop)
	if prefix := options.Take("ROWPREFIXFILTER"); prefix != nil {
		scan.Start, scan.IncludeStop = bytesOr(prefix), false
		scan.Stop = hbase.PrefixEnd(scan.Start)
	}
	var ok bool
	if scan.Columns, ok = takeColumns(options, v, "COLUMNS", "COLUMN"); !ok {
		reject("COLUMNS must be specified as a String or an Array")
	}
	s.leftOver(options)
	return scan
}

func flag(v ruby.Value) bool {
	return v != nil && typed[bool](v, ruby.Inspect(v)+" is neither true nor false")
}

func (s *Shell) scan(args []ruby.Value) ruby.Value {
	table := tableName(args[0])
	s.heading("ROW", "COLUMN+CELL")
	options := optionsOf(args[1])
	v, count := newView(options), 0
	var key, text []byte
	scan := s.takeScan(options, v)
	for row, err := range hbase.Rows(s.ctx, s.client(), table, scan) {
		check(err)
		key, count = v.all(key[:0], row.Key), count+1
		for i := range row.Cells {
			text = append(v.appendName(append(text[:0], "column="...), &row.Cells[i]), ", "...)
			text = v.appendCell(text, &row.Cells[i])
			s.pair(key, text)
		}
	}
	s.footer(count)
	return nil
}

// keysOnly adds filters that leave one empty cell of each row that passes.
func keysOnly(given *hbase.Filter) *hbase.Filter {
	list := &hbase.Filter{Kind: hbase.FilterList}
	if given != nil {
		list.Filters = append(list.Filters, *given)
	}
	list.Filters = append(list.Filters, hbase.Filter{Kind: hbase.FirstKeyOnlyFilter}, hbase.Filter{Kind: hbase.KeyOnlyFilter})
	return list
}

func (s *Shell) count(args []ruby.Value) ruby.Value {
	table, options := tableName(args[0]), new(ruby.Hash)
	if _, isInterval := args[1].(int64); isInterval {
		options.Set("INTERVAL", args[1])
	} else {
		options = optionsOf(args[1])
	}
	interval, count := int64(1000), int64(0)
	if given := options.Take("INTERVAL"); given != nil {
		if interval = wholeNumber(given, 64); interval == 0 {
			ruby.Raise("ZeroDivisionError", "divided by 0")
		}
	}
	scan := s.takeScan(options, newView(options))
	scan.Filter = keysOnly(scan.Filter)
	for row, err := range hbase.Rows(s.ctx, s.client(), table, scan) {
		check(err)
		if count++; count%interval == 0 {
			s.printf("Current count: %d, row: %s\n", count, hbase.Printable(row.Key))
			s.flush()
		}
	}
	s.footer(int(count))
	return count
}

func (s *Shell) getCounter(args []ruby.Value) ruby.Value {
	cell := cellAt(args[2])
	get := hbase.Get{Row: []byte(ruby.Text(args[1])), Query: hbase.Query{Columns: []hbase.Column{{Family: cell.Family, Qualifier: cell.Qualifier}}}}
	return s.printCounter(must(s.client().Get(s.ctx, tableName(args[0]), get))[0])
}

func (s *Shell) printCounter(row hbase.Row) ruby.Value {
	switch {
	case len(row.Cells) == 0:
		s.line("No counter found at specified coordinates")
	case len(row.Cells[0].Value) != 8:
		check(hbase.IllegalArgument.Errorf("Wrong length: %d, expected 8", len(row.Cells[0].Value)))
	default:
		s.printf("COUNTER VALUE = %d\n", leadingNumber(row.Cells[0].Value, 8))
	}
	return nil
}
