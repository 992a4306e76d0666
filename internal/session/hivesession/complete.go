package hivesession

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/lang/hive"
)

const keywords = `add all alter analyze and archive array as asc between bigint binary boolean buckets by cascade case cast change char cluster
clustered collection column columns comment create cross cube current data database databases date decimal delete delimited desc describe dfs directory
distinct distribute double drop else end escaped except exists exit explain export extended external false fields file first float following format
formatted from full function functions group grouping having if import in inner inpath insert int intersect interval into is items jar join keys
lateral left like limit lines list load local location map merge msck not null nulls on or orc order outer over overwrite parquet partition partitioned
partitions preceding quit range reduce rename repair replace reset right rlike rollup row rows select semi sequencefile serde serdeproperties set sets
show smallint sort sorted source stored string struct table tables tablesample tblproperties temporary terminated textfile then timestamp tinyint
transform true truncate unbounded union update use using values varchar view views when where window with`

// Keywords lists the usual ones, in lower case.
func Keywords() []string { return strings.Fields(keywords) }

// Suggest completes the word that some typed text ends with: a keyword, a function, a table, a column
// of a table that the text names, or after SET a property. Length is that of the word so far.
func (s *Session) Suggest(ctx context.Context, typed string) (length int, choices []string) {
	typed = typed[strings.LastIndexByte(typed, ';')+1:]
	isBreak := func(c rune) bool {
		return c != '_' && c != '.' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
	}
	words := strings.FieldsFunc(strings.ToLower(typed), isBreak)
	word := typed[len(strings.TrimRightFunc(typed, func(c rune) bool { return !isBreak(c) })):]
	if word != "" {
		words = words[:len(words)-1]
	}
	var names []string
	if len(words) == 1 && (words[0] == "set" || words[0] == "reset") {
		names = slices.Collect(maps.Keys(s.allProperties()))
	} else {
		dot := strings.LastIndexByte(word, '.')
		names = s.namesFor(ctx, words, strings.ToLower(word[:max(dot, 0)]), word != strings.ToLower(word))
		word = word[dot+1:]
	}
	for _, name := range names {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(word)) {
			choices = append(choices, name)
		}
	}
	slices.Sort(choices)
	return len(word), slices.Compact(choices)
}

// namesFor lists what may follow some words, and a qualifier that may be "". A catalog that cannot be read offers nothing.
func (s *Session) namesFor(ctx context.Context, words []string, qualifier string, upperCase bool) (names []string) {
	databases, _ := s.catalog.Databases(ctx)
	if slices.Contains(databases, qualifier) {
		names, _ = s.catalog.Tables(ctx, qualifier)
		return names
	}
	tables, _ := s.catalog.Tables(ctx, s.database)
	if len(words) > 0 && qualifier == "" {
		switch words[len(words)-1] {
		case "use", "database":
			return databases
		case "from", "join", "table", "update":
			return tables
		}
	}
	for _, word := range append(words, qualifier) {
		database, name, qualified := strings.Cut(word, ".")
		if !qualified {
			database, name = s.database, word
		}
		if table, _ := s.catalog.Table(ctx, database, name); table != nil {
			for _, c := range slices.Concat(table.Columns, table.PartitionKeys) {
				names = append(names, c.Name)
			}
		}
	}
	if qualifier != "" {
		return names
	}
	for _, name := range hive.BuiltinNames() {
		names = append(names, name+"(")
	}
	if upperCase {
		return slices.Concat(names, tables, strings.Fields(strings.ToUpper(keywords)))
	}
	return slices.Concat(names, tables, Keywords())
}
