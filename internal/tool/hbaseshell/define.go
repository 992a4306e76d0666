package hbaseshell

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell/ruby"
)

// specification reads an argument of create or alter, where a string names a family.
func specification(arg ruby.Value) *ruby.Hash {
	if name, isName := arg.(string); isName {
		options := new(ruby.Hash)
		options.Set("NAME", name)
		return options
	}
	return typed[*ruby.Hash](arg, ruby.Class(arg)+" of "+ruby.Inspect(arg)+" is not of Hash or String type").Clone()
}

// defineFamily adds a family, or changes the attributes that are given.
func (s *Shell) defineFamily(table *hbase.Table, options *ruby.Hash) {
	name := ruby.As[string](options.Take("NAME"))
	if table.Family(name) == nil {
		table.Families = append(table.Families, hbase.Family{Name: name, Attributes: hbase.FamilyDefaults(), Configuration: map[string]string{}})
	}
	family := table.Family(name)
	takeAttributes(options, familyAttributes(), family.Attributes, family.Configuration)
	check(family.Check())
	s.ignored(options, "Unknown argument ignored for column family "+name)
}

func (s *Shell) ignored(options *ruby.Hash, message string) {
	for _, key := range options.Keys {
		s.printf("%s: %s\n", message, ruby.Text(key))
	}
}

func removeFamily(table *hbase.Table, name string) {
	table.Families = slices.DeleteFunc(table.Families, func(f hbase.Family) bool { return f.Name == name })
}

func (s *Shell) create(args []ruby.Value) ruby.Value {
	table := hbase.Table{Name: tableName(args[0])}.Clone()
	var splits [][]byte
	for _, arg := range ruby.Flatten(args[1:]...) {
		if arg == nil {
			continue
		}
		options := specification(arg)
		if name, isFamily := options.Get("NAME").(string); isFamily {
			if table.Family(name) != nil {
				s.printf("Family '%s' already exists, the old one will be replaced\n", name)
			}
			if arg == name {
				removeFamily(&table, name)
			}
			s.defineFamily(&table, options)
			continue
		}
		if method := options.Take("METHOD"); method != nil && method != "table_att" {
			reject("table_att is currently the only supported method")
		}
		splits = append(splits, s.takeSplits(options)...)
		// Since HBase 2, a table's configuration is kept among its attributes.
		takeAttributes(options, tableAttributes(), table.Attributes, table.Attributes)
		s.ignored(options, "An argument ignored (unknown or overridden)")
	}
	if len(table.Families) == 0 {
		reject("Table must have at least one column family")
	}
	check(s.client().CreateTable(s.ctx, table, splits))
	s.printf("Created table %s\n", args[0])
	return tableReference{s, table.Name}
}

// maxRegions keeps a slip from making a huge list of keys.
const maxRegions = 1 << 20

func (s *Shell) takeSplits(options *ruby.Hash) (splits [][]byte) {
	if file := options.Take("SPLITS_FILE"); file != nil {
		text, err := s.readFile(ruby.As[string](file))
		if _, isMessage := errors.AsType[*diag.Error](err); isMessage || err != nil && s.rehearsed != nil {
			ruby.Fail(err)
		} else if err != nil {
			reject("Splits file %s doesn't exist", file)
		}
		options.Set("SPLITS", ruby.Strings(textfile.Lines(text)))
	}
	switch counted, named := options.Has("NUMREGIONS"), options.Has("SPLITALGO"); {
	case options.Has("SPLITS"):
		for _, key := range ruby.As[*ruby.Array](options.Take("SPLITS")).Items {
			splits = append(splits, hbase.FromPrintable(ruby.As[string](key)))
		}
		return splits
	case counted && named:
		return evenSplits(ruby.As[int64](options.Take("NUMREGIONS")), ruby.As[string](options.Take("SPLITALGO")))
	case named:
		reject("Number of regions must be specified")
	case counted:
		reject("Split algorithm must be specified")
	}
	return nil
}

func (o Options) readFile(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.Dir, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return textfile.Read(path, file, 64)
}

func evenSplits(regions int64, algorithm string) (splits [][]byte) {
	if regions <= 1 || regions > maxRegions {
		reject("Number of regions must be greater than 1, and at most %d", maxRegions)
	}
	n := uint64(regions)
	for i := uint64(1); i < n; i++ {
		switch algorithm {
		case "HexStringSplit":
			splits = append(splits, fmt.Appendf(nil, "%08x", 1<<32/n*i))
		case "DecimalStringSplit":
			splits = append(splits, fmt.Appendf(nil, "%08d", 1e8/n*i))
		case "UniformSplit":
			step, _ := bits.Div64(1, 0, n)
			splits = append(splits, binary.BigEndian.AppendUint64(nil, step*i))
		default:
			ruby.Refuse("the split algorithm %s", algorithm)
		}
	}
	return splits
}

func (s *Shell) alter(args []ruby.Value) ruby.Value {
	s.alterQuietly(args)
	s.line("Updating all regions with the new schema...")
	return s.alterStatus(args)
}

func (s *Shell) alterQuietly(args []ruby.Value) ruby.Value {
	table := hbase.Table{Name: tableName(args[0])}.Clone()
	if s.rehearsed == nil || s.connection.(*outline).knows(table.Name) {
		table = s.existing(args[0], "Can't find a table: %s")
	}
	if len(args) == 1 {
		reject("There should be at least one argument but the table name")
	}
	for _, arg := range args[1:] {
		options := specification(arg)
		if name := options.Take("delete"); name != nil {
			options = specification(ruby.As[string](name))
			options.Set("METHOD", "delete")
		}
		switch method := options.Take("METHOD"); {
		case method == nil && options.Has("NAME"):
			s.defineFamily(&table, options)
			continue
		case method == nil || method == "table_att":
			options.Take("NAME")
			takeAttributes(options, tableAttributes(), table.Attributes, table.Attributes)
			if slices.ContainsFunc(options.Keys, func(key ruby.Value) bool { return strings.Contains(strings.ToLower(ruby.Text(key)), "coprocessor") }) {
				ruby.Refuse("coprocessors")
			}
		default:
			remove(&table, ruby.Text(method), options.Take("NAME"))
		}
		s.ignored(options, "Unknown argument ignored")
	}
	check(s.client().ModifyTable(s.ctx, table))
	return nil
}

// remove applies a METHOD of alter that takes something away.
func remove(table *hbase.Table, method string, names ruby.Value) {
	what, known := map[string]string{"delete": "", "table_att_unset": "attribute", "table_conf_unset": "configuration"}[method]
	switch {
	case !known:
		reject("Unknown method: %s", method)
	case names == nil:
		reject("NAME parameter missing for %s method", method)
	case method == "delete":
		removeFamily(table, ruby.As[string](names))
		return
	}
	for _, item := range ruby.Flatten(names) {
		name := ruby.As[string](item)
		if table.Attributes[name] == "" && table.Configuration[name] == "" {
			reject("Could not find %s: %s", what, name)
		}
		delete(table.Attributes, name)
		delete(table.Configuration, name)
	}
}

func (s *Shell) alterStatus(args []ruby.Value) ruby.Value {
	if table := s.existing(args[0], "Can't find a table: %s"); table.Disabled {
		s.line("All regions updated.")
	} else {
		s.printf("%d/%[1]d regions updated.\n", len(table.Splits)+1)
	}
	s.line("Done.")
	return nil
}

func (s *Shell) cloneSchema(args []ruby.Value) ruby.Value {
	table := s.table(args[0])
	if table.Name = tableName(args[1]); args[2] == false {
		table.Splits = nil
	}
	check(s.client().CreateTable(s.ctx, table, table.Splits))
	return nil
}

func (s *Shell) getSplits(args []ruby.Value) ruby.Value {
	if s.options.Cluster {
		ruby.Refuse("get_splits for a cluster")
	}
	keys := new(ruby.Array)
	for _, key := range s.table(args[0]).Splits {
		keys.Items = append(keys.Items, hbase.Printable(key))
	}
	s.printf("Total number of splits = %d\n", len(keys.Items)+1)
	ruby.Puts(s.out, keys)
	return keys
}
