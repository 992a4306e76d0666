package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file holds HCatLoader and HCatStorer. Their scans and writes have no format: whoever runs the job puts the table's in.

// TableOutput is what HCatStorer adds to a table.
type TableOutput struct {
	// Columns name the write's fields. Partition has the keys that the storer was given.
	Columns   []string
	Partition map[string]string
}

// tableColumns looks a table up. One that is missing may be made by a command that has not run yet.
func (u using) tableColumns() []vector.Field {
	if u.columnsOf == nil {
		u.fail(u.class, diag.Errorf("there are no tables here"))
	}
	columns, err := u.columnsOf(u.written.Text)
	if err != nil {
		u.settle(u.path, needAll)
		columns, err = u.columnsOf(u.written.Text)
	}
	if err != nil {
		u.fail(u.written, err)
	}
	return columns
}

// loadTable follows PigHCatUtil, which declares no type for a map's values.
func loadTable(l *loading) []value {
	l.arguments(0)
	l.path, l.table = l.written, true
	return l.columns(vector.StructOf(l.tableColumns()...), func(e *expr.Expr) value {
		v := l.reshape(l.class, l.fromFile(l.class, e), func(v value) value {
			if v.kind == mapping {
				return l.changed(l.class, v, bareType(mapping), nestedLayout(mapping, vector.Of(vector.Tagged)), false)
			}
			return v
		})
		v.field = withInnerNames(v.field)
		return v
	})
}

// withInnerNames gives what is in each bag the names that HCatalog does.
func withInnerNames(f field) field {
	if f.fields = moreslices.Map(f.fields, withInnerNames); f.kind == bag {
		inner := &f.fields[0]
		if inner.name = "innertuple"; len(inner.fields) == 1 && inner.fields[0].name == "" {
			inner.fields[0].name = "innerfield"
		}
	}
	return f
}

func storeTable(s *storing) {
	args := s.arguments(0, "", "", "")
	if mode := s.options(args[2], "onOutOfRangeValue =")["onOutOfRangeValue"]; mode != "" && mode != "Null" {
		s.refuse(args[2], "HCatStorer's -onOutOfRangeValue "+mode)
	}
	table := &TableOutput{Partition: map[string]string{}}
	for pair := range strings.SplitSeq(args[0].Text, ",") {
		if key, value, ok := strings.Cut(pair, "="); ok {
			table.Partition[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		} else if strings.TrimSpace(pair) != "" {
			s.fail(args[0], diag.Errorf("a partition is written as 'key=value,key=value'"))
		}
	}
	if args[1].Text != "" && isOpen(s.row) {
		s.row = s.declareAll(args[1], s.pack(s.class, s.row).members(), s.parseSchema(args[1]))
	} else if args[1].Text != "" {
		s.row = s.declareAll(args[1], s.row, s.parseSchema(args[1]))
	}
	s.requireSchemas(fieldsOf(s.schema()))
	columns := s.tableColumns()
	for i, v := range s.row {
		place := slices.IndexFunc(columns, func(c vector.Field) bool { return c.Name == v.name })
		switch {
		case v.name == "":
			s.fail(s.class, diag.Errorf("HCatStorer matches fields to columns by name, and $%d has none", i).WithHint("Name it with AS."))
		case place < 0:
			s.fail(s.class, suggest(diag.Errorf("%s has no column %s", s.written.Text, v.name), v.name, "columns", moreslices.Map(columns, func(c vector.Field) string { return c.Name })))
		case slices.Contains(table.Columns, v.name):
			s.fail(s.class, diag.Errorf("two fields are called %s", v.name))
		}
		if wanted := typeOfColumn(columns[place].Type); v.kind != wanted && (v.kind != integer || wanted != long) {
			s.fail(s.class, diag.Errorf("the field %s is %s, but its column takes %s", v.name, v.kind, wanted).WithHint("Cast it: (%s)%s.", wanted, v.name))
		}
		if v.kind == mapping && len(v.fields) == 0 {
			v = s.castTo(s.class, v, s.fromFile(s.class, s.ids.New(columns[place].Type).Ref()).dataType)
		}
		table.Columns, s.write.Fields = append(table.Columns, v.name), append(s.write.Fields, s.reshape(s.class, v, s.forTable).expr)
	}
	s.output.Path, s.output.Table = s.written.Text, table
}

func typeOfColumn(layout *vector.Type) kind {
	if layout.Kind == vector.List {
		return bag
	}
	return typeOfLayout(layout).kind
}

// forTable gives a scalar a layout that Hive has.
func (s *storing) forTable(v value) value {
	switch v.kind {
	case datetime:
		return v.with(call(pigfn.WallClock, vector.Timestamp, v.expr, constant(s.zone()).expr))
	case biginteger, bigdecimal:
		return v.with(call(pigfn.Text, vector.String, v.expr))
	}
	return s.asBytes(v)
}
