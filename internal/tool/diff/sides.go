package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// group is a table, or those of a side's files that one scan reads.
type group struct {
	side  int
	table string
	spec  formats.Spec
	files []format.Input
	// columns are those that the files declare, and then one with no Type for each level of subfolders.
	columns []vector.Field
	// folders has, for each of those levels, its value for each file.
	folders [][]any
	// order lists the columns as they are compared.
	order []int
}

func (g *group) isText() bool { return g.spec.Text != nil }

// splitBytes is only the size of a task. The engine cuts smaller chunks for its workers.
const splitBytes = 1 << 30

// scan gives a value for each column. In text, a line or a list of fields comes first.
func (g *group) scan(ids *plan.IDs) (scan *plan.Scan, values []*expr.Expr) {
	scan = &plan.Scan{Format: g.spec, Splits: format.Splits(g.files, splitBytes, true)}
	add := func(t *vector.Type, index int, constant bool) {
		column := ids.New(t)
		scan.Fields, values = append(scan.Fields, plan.ScanField{Column: column, Index: index, Constant: constant}), append(values, column.Ref())
	}
	text := vector.Of(vector.Bytes)
	if g.isText() && g.spec.Text.CSV != nil {
		add(vector.ListOf(text), format.AllFields, false)
	} else if g.isText() {
		add(text, 0, false)
	}
	for i, column := range g.columns[:len(g.columns)-len(g.folders)] {
		add(column.Type, i, false)
	}
	for level, names := range g.folders {
		scan.Constants = append(scan.Constants, vector.FromValues(vector.Of(vector.String), names...))
		add(vector.Of(vector.String), level, true)
	}
	return scan, values
}

// open finds the files and columns of both sides, and settles how their rows are read.
func (c *comparison) open(result *Result) error {
	for side := range c.sides {
		if err := c.openSide(side); err != nil {
			return err
		}
	}
	for _, g := range c.groups {
		first := c.groups[slices.IndexFunc(c.groups, func(other *group) bool { return other.isText() == g.isText() })]
		g.order = alignment(first.columns, g.columns)
		if !c.ValuesOnly {
			result.Columns = append(result.Columns, c.compareColumns(first, g)...)
		}
		if g == first && !g.isText() {
			result.columnNames = namesOf(g.columns)
		}
	}
	result.Columns = slices.Compact(result.Columns)
	a, b := c.sides[0], c.sides[1]
	c.whole = c.Key == nil && c.Tolerance == nil && !c.Unordered && a.Delimiter == b.Delimiter && a.Null == b.Null && !a.CSV && !b.CSV &&
		!slices.ContainsFunc(c.groups, func(g *group) bool { return !g.isText() || len(g.folders) > 0 })
	if err := c.chooseDelimiters(len(result.columnNames)); err != nil {
		return err
	}
	for _, name := range c.Key {
		place := slices.Index(result.columnNames, strings.ToLower(name))
		if number, err := strconv.Atoi(name); err == nil {
			place = number - 1
		}
		if place < 0 || result.columnNames != nil && place >= len(result.columnNames) {
			return diag.Errorf("there is no column %s for the key", name).
				WithHint("%s", strings.TrimSpace("Columns count from 1, and those of text have no names. "+strings.Join(result.columnNames, ", ")))
		}
		c.key = append(c.key, place)
	}
	return nil
}

func (c *comparison) openSide(side int) error {
	name := c.sides[side].Name
	if table, isTable := strings.CutPrefix(name, TablePrefix); isTable {
		columns, err := c.hive.Columns(c.ctx, table)
		c.groups = append(c.groups, &group{side: side, table: table, columns: columns})
		return err
	}
	roots, levels, err := c.find(name)
	if err != nil {
		return err
	}
	byShape := map[string]*group{}
	for _, root := range roots {
		files, err := c.Storage.Inputs(root.URI, storage.InputOptions{Recursive: true, Literal: true})
		if err != nil {
			return err
		}
		top := root.URI
		for range levels {
			top = storage.Parent(top)
		}
		for _, file := range files {
			var folders []string
			if file.URI != top && !c.NoFolders {
				folders = strings.Split(strings.TrimPrefix(file.URI, strings.TrimSuffix(top, "/")+"/"), "/")
				folders = folders[:len(folders)-1]
			}
			if err := cmp.Or(c.ctx.Err(), c.addFile(byShape, side, file, folders)); err != nil {
				return err
			}
		}
	}
	return nil
}

// find looks among local files, and then in the default file system. The levels are a glob's, from its first wildcard on.
func (c *comparison) find(name string) (_ []storage.Entry, levels int, _ error) {
	for _, where := range []*storage.Namespace{c.Storage.Local(), c.Storage} {
		if entry, err := where.Stat(name); !errors.Is(err, fs.ErrNotExist) {
			return []storage.Entry{entry}, 0, err
		}
		matches, err := where.Glob(name)
		if matches = slices.DeleteFunc(matches, func(entry storage.Entry) bool { return storage.IsHidden(entry.Name()) }); len(matches) > 0 || err != nil {
			parts := strings.Split(path.Clean(name), "/")
			return matches, len(parts) - max(slices.IndexFunc(parts, storage.HasGlob), 0), err
		}
	}
	return nil, 0, diag.Errorf("there is no %s, among local files or in the sandbox", name).WithHint("A Hive table is written %sNAME.", TablePrefix)
}

// checkEmpty refuses a local file that only seems to be empty, since it has no size.
func checkEmpty(entry storage.Entry) error {
	if !storage.IsLocal(entry.URI) {
		return nil
	}
	name := storage.HostPath(entry.URI)
	info, err := os.Stat(name)
	if err == nil && !info.Mode().IsRegular() && name != os.DevNull {
		return diag.Errorf("%s is a pipe or a device, and a side is read more than once", name).WithHint("Save its rows in a file.")
	}
	return err
}

// addFile puts a file in the group of those that have its format and columns.
func (c *comparison) addFile(byShape map[string]*group, side int, entry storage.Entry, folders []string) error {
	if entry.Size == 0 {
		return checkEmpty(entry)
	}
	input, g := format.Input{URI: entry.URI, Size: entry.Size}, &group{side: side, folders: make([][]any, len(folders))}
	err := c.withFile(input, func(file container.File) error {
		spec, binary, err := show.Container(file)
		if !binary || err != nil {
			g.spec.Text = &format.Text{Whole: true, SkipHeader: c.sides[side].Header}
			return err
		}
		table, err := spec.Container().Open(file)
		if err == nil {
			spec.Schema = table.Schema()
			g.spec, g.columns = spec, slices.Clone(spec.Schema.Fields)
		}
		return err
	})
	if err != nil {
		return err
	}
	values := make([]any, len(folders))
	for level, folder := range folders {
		key, value, isPartition := strings.Cut(folder, "=")
		if !isPartition {
			key, values[level] = "", folder
		} else if value != "__HIVE_DEFAULT_PARTITION__" {
			values[level] = catalog.Unescape(value)
		}
		g.columns = append(g.columns, vector.Field{Name: key})
	}
	shape := fmt.Sprintf("%s %q", g.spec.Name(), namesOf(g.columns))
	if !g.isText() {
		shape += format.TypeName(g.spec.Schema)
	}
	if byShape[shape] == nil {
		byShape[shape], c.groups = g, append(c.groups, g)
	}
	g = byShape[shape]
	input.Partition = len(g.files)
	g.files = append(g.files, input)
	for level, value := range values {
		g.folders[level] = append(g.folders[level], value)
	}
	return nil
}

func (c *comparison) withFile(input format.Input, use func(container.File) error) (err error) {
	defer diag.Recover(&err)
	return container.WithInput(c.Storage.Open, input, use)
}

// chooseDelimiters guesses at most once, so that two texts that differ in their delimiters never pass for equal.
func (c *comparison) chooseDelimiters(columns int) (err error) {
	guess := ""
	for _, g := range c.groups {
		side := &c.sides[g.side]
		if !g.isText() || c.whole {
			continue
		}
		if side.CSV {
			if side.Delimiter = cmp.Or(side.Delimiter, ","); len(side.Delimiter) > 1 {
				return diag.Errorf("the delimiter of CSV must be one byte")
			}
			g.spec.Text = &format.Text{CSV: &format.CSV{Dialect: format.CSVExcel, Multiline: true}, Delimiter: side.Delimiter[0], SkipHeader: side.Header}
		}
		if side.Delimiter == "" && guess == "" {
			if guess, err = c.guessDelimiter(g.files[0], columns-len(g.folders)); err != nil {
				return err
			}
		}
		side.Delimiter = cmp.Or(side.Delimiter, guess)
	}
	return nil
}

// guessDelimiter takes the first of the usual ones that a file's first line holds, and that gives it the columns, if those are known.
func (c *comparison) guessDelimiter(input format.Input, columns int) (string, error) {
	var line []byte
	err := c.withFile(input, func(file container.File) error {
		return show.Read(c.ctx, file, nil, func(text io.Reader) (err error) {
			line, err = io.ReadAll(io.LimitReader(text, 64<<10))
			return err
		})
	})
	line, _, _ = bytes.Cut(line, []byte("\n"))
	delimiters := []string{"\x01", "\t", ",", "|", ";"}
	if line = bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("\ufeff")), []byte("\r")); isNested(line) {
		// The commas of one bag or JSON value part no fields.
		if _, end := sortedAt(line, 0, 0); end == len(line) {
			delimiters = delimiters[:2]
		}
	}
	for _, delimiter := range delimiters {
		if count := bytes.Count(line, []byte(delimiter)); count > 0 && (columns <= 0 || count == columns-1) {
			return delimiter, err
		}
	}
	return "\t", err
}

func namesOf(columns []vector.Field) (names []string) {
	for _, column := range columns {
		names = append(names, strings.ToLower(column.Name))
	}
	return names
}

// alignment matches columns by name if both lists have the same distinct names, and else by place.
func alignment(first, columns []vector.Field) []int {
	wanted, names := namesOf(first), namesOf(columns)
	sorted := slices.Sorted(slices.Values(names))
	byName := slices.Equal(slices.Sorted(slices.Values(wanted)), sorted) && len(slices.Compact(sorted)) == len(names)
	order := make([]int, len(columns))
	for i := range order {
		if order[i] = i; byName {
			order[i] = slices.Index(names, wanted[i])
		}
	}
	return order
}

func (c *comparison) compareColumns(first, g *group) (differences []string) {
	differ := func(what string, a, b any) {
		differences = append(differences, fmt.Sprintf("%s %v in %s, and %v in %s", what, a, c.sides[first.side].Name, b, c.sides[g.side].Name))
	}
	if len(first.columns) != len(g.columns) {
		what := "the number of columns is"
		if g.isText() {
			what = "the depth of subfolders is"
		}
		differ(what, len(first.columns), len(g.columns))
		return differences
	}
	// Hive makes up such names for ORC and RCFile, and a SequenceFile has none of its own.
	isNamed := func(in *group, name string) bool {
		return name != "" && !strings.HasPrefix(name, "_c") && in.spec.Sequence == nil
	}
	for i, a := range first.columns {
		b, what := g.columns[g.order[i]], fmt.Sprint("column ", i+1)
		if g.isText() {
			what = fmt.Sprint("the key of subfolder ", i+1)
		}
		if isNamed(first, a.Name) && isNamed(g, b.Name) && !strings.EqualFold(a.Name, b.Name) {
			differ(what+" is called", a.Name, b.Name)
		}
		if a.Type != nil && b.Type != nil && !isAlike(a.Type, b.Type) {
			differ(what+" is", format.TypeName(a.Type), format.TypeName(b.Type))
		}
	}
	return differences
}

// isAlike reports whether equal text means equal values in two types. So widths, lengths and scales do not count.
func isAlike(a, b *vector.Type) bool {
	switch {
	case a.Kind.IsText() && b.Kind.IsText():
		return true
	case a.Form != b.Form:
		return false
	case a.Kind != b.Kind:
		return a.Kind.IsInteger() && b.Kind.IsInteger()
	case a.Element != nil:
		return isAlike(a.Element, b.Element)
	}
	return slices.EqualFunc(a.Fields, b.Fields, func(a, b vector.Field) bool { return isAlike(a.Type, b.Type) })
}
