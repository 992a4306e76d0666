package descriptor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	connect "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/jobs"
	"github.com/sengi-project/sengi/internal/connector/hbase/mapping"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file follows Jaql's HBaseStore. A row is a record: its field key is the row's key, the field
// family#name is that column, and any other is a column of defaultFamily. Cells hold the binary format.
const defaultFamily, keyField = "DEFAULT_COLUMN_FAMILY", "key"

func columnOf(field string) (family, qualifier string) {
	if family, qualifier, found := strings.Cut(field, "#"); found {
		return family, qualifier
	}
	return defaultFamily, field
}

func fieldOf(family string, qualifier []byte) string {
	if family == defaultFamily {
		return string(qualifier)
	}
	return family + "#" + string(qualifier)
}

// columnsOf reads a list of fields, or of columns as HBase spells them. One with no qualifier stands for its family.
func columnsOf(given value) (columns []hbase.Column, err error) {
	names, err := as[[]value]("the list of columns", given)
	for i := 0; i < len(names) && err == nil; i++ {
		var name string
		if name, err = required[string]("a column's name", names[i]); !strings.Contains(name, "#") {
			name = strings.Replace(name, ":", "#", 1)
		}
		family, qualifier := columnOf(name)
		columns = append(columns, hbase.Column{Family: family, Qualifier: []byte(qualifier), WholeFamily: qualifier == ""})
	}
	return columns, err
}

func cellsType() *vector.Type { return vector.MapOf(vector.Of(vector.Bytes), vector.Of(vector.Bytes)) }

func (s *Stores) decodeCell(key []byte, field string, cell []byte) (value, error) {
	v, err := coder{}.decode(cell, nil)
	if err != nil {
		return nil, diag.New(diag.BadData, "the column %s of the row %s is not in Jaql's binary format", field, hbase.Printable(key)).
			WithHint("Jaql reads only the cells that it has written. Read others with Pig or Hive.")
	}
	return v, nil
}

func (s *Stores) readTable(u *use, ids *plan.IDs) *Source {
	columns, err := columnsOf(get(u.options, "columns"))
	if u.fail(err); columns == nil {
		columns = []hbase.Column{{Family: defaultFamily, WholeFamily: true}}
	}
	scan, table := new(plan.Scan), &mapping.Table{Columns: []mapping.Column{{Role: mapping.Key}}, Keys: mapping.From([]byte(option[string](u, "lowKey")))}
	if high := option[string](u, "highKey"); high != "" {
		table.Keys = table.Keys.And(mapping.Before(mapping.Next([]byte(high))))
	}
	if get(u.options, "timestamp") != nil {
		table.Time = &[2]int64{0, min(option[int64](u, "timestamp"), hbase.Latest-1) + 1}
	}
	args := []*expr.Expr{addField(scan, 0, vector.Of(vector.Bytes), ids)}
	for _, column := range columns {
		covers := func(known mapping.Column) bool {
			return known.Family == column.Family && (known.Role == mapping.Family || !column.WholeFamily && slices.Equal(known.Qualifier, column.Qualifier))
		}
		isWhole := func(other hbase.Column) bool { return other.WholeFamily && other.Family == column.Family }
		mapped, t := mapping.Column{Role: mapping.Cell, Family: column.Family, Qualifier: column.Qualifier}, vector.Of(vector.Bytes)
		if slices.ContainsFunc(columns, isWhole) {
			mapped, t = mapping.Column{Role: mapping.Family, Family: column.Family}, cellsType()
		}
		if !slices.ContainsFunc(table.Columns, covers) {
			args, table.Columns = append(args, addField(scan, len(table.Columns), t, ids)), append(table.Columns, mapped)
		}
	}
	scan.Table = table.Use(u.location())
	return &Source{Node: scan, Row: s.convert(jaqlfn.Type(), func(_ function.Context, args []*vector.Vector, out *vector.Vector, row int) (err error) {
		key := args[0].Bytes(row)
		r := record{{Name: keyField, Value: string(key)}}
		add := func(family string, qualifier, cell []byte) {
			if field := (jaqlfn.Field{Name: fieldOf(family, qualifier)}); err == nil && field.Name != keyField {
				field.Value, err = s.decodeCell(key, field.Name, cell)
				r = append(r, field)
			}
		}
		for i, column := range table.Columns {
			switch cells := args[i]; {
			case column.Role == mapping.Key || cells.IsNull(row):
			case column.Role == mapping.Cell:
				add(column.Family, column.Qualifier, cells.Bytes(row))
			default:
				for span, at := cells.Spans()[row], 0; at < int(span.Length); at++ {
					add(column.Family, cells.Child(0).Child(0).Bytes(int(span.Offset)+at), cells.Child(0).Child(1).Bytes(int(span.Offset)+at))
				}
			}
		}
		jaqlfn.Set(out, row, r)
		return err
	}, args...)}
}

func (s *Stores) withHBase(ctx context.Context, work func(hbase.Client) error) error {
	if s.Storage.IsRehearsal() {
		return storage.ErrRehearsal
	}
	client, err := connect.Connect(ctx, s.Settings)
	if err != nil {
		return err
	}
	return cmp.Or(work(client), client.Close())
}

// writeTable adds rows. It creates a table that is missing, with the default family.
func (j *job) writeTable(ctx context.Context) error {
	j.class("configurator", tableOutputSetup)
	j.class("converter", "")
	name, families := j.location(), []string{}
	if j.err != nil {
		return j.err
	}
	err := j.withHBase(ctx, func(client hbase.Client) error {
		table, err := client.Table(ctx, hbase.TableName(name))
		if errors.Is(err, hbase.TableNotFound) {
			families = append(families, defaultFamily)
			return jobs.Create(ctx, client, hbase.TableName(name), families)
		}
		for _, family := range table.Families {
			families = append(families, family.Name)
		}
		return err
	})
	if err != nil {
		return err
	}
	table, members := &mapping.Table{Columns: []mapping.Column{{Role: mapping.Key}}}, []vector.Field{{Type: vector.Of(vector.Bytes)}}
	for _, family := range families {
		table.Columns, members = append(table.Columns, mapping.Column{Role: mapping.Family, Family: family}), append(members, vector.Field{Type: cellsType()})
	}
	cells := j.ids.Define(j.convert(vector.StructOf(members...), func(ctx function.Context, args []*vector.Vector, out *vector.Vector, row int) error {
		given := jaqlfn.Get(args[0], row)
		tuple, err := cellsOf(given, families)
		if err != nil {
			return err
		}
		if out.SetValue(row, tuple); len(given.(record)) == 1 {
			ctx.Dirty("rows have only a key, which HBase cannot hold, and were left out", out, row)
		}
		return nil
	}, j.row))
	write := &plan.Write{Input: &plan.Project{Input: j.input, Outputs: []plan.Definition{cells}}, Table: table.Use(name), Target: "table"}
	for i := range members {
		write.Fields = append(write.Fields, expr.Field(cells.Column().Ref(), i))
	}
	return j.execute(&plan.Plan{Sinks: []*plan.Write{write}}, nil)
}

// cellsOf gives a row's key, and then a map of its cells in each family.
func cellsOf(row value, families []string) (vector.Tuple, error) {
	r, _ := row.(record)
	key, isString := get(r, keyField).(string)
	if !isString {
		return nil, diag.New(diag.BadData, "a row for HBase must be a record whose field key is a string, and this is %s", brief(row))
	}
	cells := make([][]vector.Entry, len(families))
	for _, field := range without(r, keyField) {
		family, qualifier := columnOf(field.Name)
		place := slices.Index(families, family)
		if place < 0 {
			return nil, diag.Errorf("the HBase table has no column family %q for the field %s", family, field.Name).
				WithHint("It has %s. Name a field family#column.", strings.Join(families, ", "))
		}
		serialized, err := appendBinary(nil, field.Value)
		if err != nil {
			return nil, err
		}
		cells[place] = append(cells[place], vector.Entry{Key: qualifier, Value: serialized})
	}
	tuple := vector.Tuple{key}
	for _, family := range cells {
		tuple = append(tuple, family)
	}
	return tuple, nil
}

// withRows checks the table, the keys and the columns that hbaseFetch and hbaseDelete take. It leaves out null keys.
func (s *Stores) withRows(ctx context.Context, args []value, writes bool, work func(hbase.Client, hbase.TableName, [][]byte, []hbase.Column) error) error {
	name, nameErr := required[string]("the table's name", args[0])
	given, keysErr := as[[]value]("the list of keys", args[1])
	columns, err := columnsOf(args[2])
	var keys [][]byte
	for _, key := range given {
		text, keyErr := as[string]("a row's key", key)
		if err = cmp.Or(err, keyErr); key != nil {
			keys = append(keys, []byte(text))
		}
	}
	if err = cmp.Or(nameErr, keysErr, err); err != nil {
		return err
	}
	return s.withHBase(ctx, func(client hbase.Client) error {
		if err := jobs.Check(ctx, client, hbase.TableName(name), nil, writes); err != nil || len(keys) == 0 {
			return err
		}
		return work(client, hbase.TableName(name), keys, columns)
	})
}

// hbaseFetch gives an array of versions for each field if the option numversions is set.
func (s *Stores) hbaseFetch(call *jaqlfn.Call, args []value) (value, error) {
	if _, isRecord := args[2].(record); isRecord && args[3] == nil {
		args = []value{args[0], args[1], nil, args[2]}
	}
	options, err := as[record]("the options of hbaseFetch", args[3])
	u := &use{options: options, err: err}
	query := hbase.Query{Versions: int(min(max(option[int64](u, "numversions"), 0), hbase.AllVersions))}
	if get(options, "timestamp") != nil {
		query.Time = &hbase.TimeRange{Max: min(option[int64](u, "timestamp"), hbase.Latest-1) + 1}
	}
	if u.err != nil {
		return nil, u.err
	}
	found := []value{}
	err = s.withRows(call.Context(), args, false, func(client hbase.Client, table hbase.TableName, keys [][]byte, columns []hbase.Column) error {
		query.Columns = columns
		gets := make([]hbase.Get, len(keys))
		for i, key := range keys {
			gets[i] = hbase.Get{Row: key, Query: query}
		}
		rows, err := client.Get(call.Context(), table, gets...)
		for i := 0; i < len(rows) && err == nil; i++ {
			var r record
			if r, err = s.recordOf(keys[i], rows[i].Cells, query.Versions > 0); len(r) > 1 {
				found = append(found, r)
			}
		}
		return err
	})
	return found, err
}

func (s *Stores) recordOf(key []byte, cells []hbase.Cell, versions bool) (record, error) {
	r := record{{Name: keyField, Value: string(key)}}
	for _, cell := range cells {
		name, last := fieldOf(cell.Family, cell.Qualifier), &r[len(r)-1]
		v, err := s.decodeCell(key, name, cell.Value)
		switch {
		case name == keyField:
		case err != nil:
			return nil, err
		case !versions:
			r = append(r, jaqlfn.Field{Name: name, Value: v})
		case last.Name == name:
			last.Value = append(last.Value.([]value), v)
		default:
			r = append(r, jaqlfn.Field{Name: name, Value: []value{v}})
		}
	}
	return r, nil
}

// hbaseDelete deletes the newest version of some columns or, with none listed, whole rows.
func (s *Stores) hbaseDelete(call *jaqlfn.Call, args []value) (value, error) {
	if _, err := required[[]value]("the list of columns", args[2]); err != nil {
		return nil, err
	}
	return true, s.withRows(call.Context(), args, true, func(client hbase.Client, table hbase.TableName, keys [][]byte, columns []hbase.Column) error {
		var markers []hbase.Cell
		for _, column := range columns {
			marker := hbase.Cell{Family: column.Family, Qualifier: column.Qualifier, Timestamp: hbase.Latest, Type: hbase.TypeDelete}
			if column.WholeFamily {
				marker.Type = hbase.TypeDeleteFamily
			}
			markers = append(markers, marker)
		}
		mutations := make([]hbase.Mutation, len(keys))
		for i, key := range keys {
			mutations[i] = hbase.Mutation{Kind: hbase.Delete, Row: key, Cells: markers, Timestamp: hbase.Latest}
		}
		_, err := client.Mutate(call.Context(), table, mutations...)
		return err
	})
}
