package hivesession

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

func (s *statement) alterConstraints(node *syntax.AlterConstraints) error {
	table, err := s.tableForChange(node.Table)
	if err != nil {
		return err
	}
	if node.Add != nil {
		err = s.environment().Constrain(s.command, table, []syntax.Constraint{*node.Add}, s.database)
	} else if place := slices.IndexFunc(table.Constraints, func(c catalog.Constraint) bool { return c.Name == node.Drop.Text }); place >= 0 {
		table.Constraints = slices.Delete(slices.Clone(table.Constraints), place, place+1)
	} else {
		err = s.failed(hive.TaskFailed, node.Drop, diag.Errorf("%s has no constraint %s", table.FullName(), node.Drop.Text).WithHint("DESCRIBE FORMATTED lists them."))
	}
	if err != nil {
		return err
	}
	return s.catalog.UpdateTable(s.ctx, table)
}

// followConstraints keeps a table's constraints with their columns through an ALTER, and adds any that it gives.
func (s *statement) followConstraints(node *syntax.AlterTable, table *catalog.Table) error {
	var added []syntax.Constraint
	renamed := map[string]string{}
	switch change := node.Change.(type) {
	case *syntax.ChangeColumn:
		added, renamed[change.Old.Text] = change.New.Constraints, change.New.Name.Text
	case *syntax.AddColumns:
		for _, c := range change.Columns {
			added = append(added, c.Constraints...)
		}
	}
	if node.Partition.Keys != nil {
		if added != nil {
			return s.failed(hive.BadConstraint, added[0], diag.Errorf("a constraint belongs to the whole table, not to a partition"))
		}
		return nil
	}
	var kept []catalog.Constraint
	for _, c := range table.Constraints {
		c.Columns = slices.Clone(c.Columns)
		for i, name := range c.Columns {
			c.Columns[i] = cmp.Or(renamed[name], name)
		}
		if !slices.ContainsFunc(c.Columns, func(name string) bool {
			return !catalog.HasColumn(slices.Concat(table.Columns, table.PartitionKeys), name)
		}) {
			kept = append(kept, c)
		}
	}
	table.Constraints = kept
	return s.environment().Constrain(s.command, table, added, s.database)
}

// constraintGroup is a table's constraints of one kind, in the order of their names.
type constraintGroup struct {
	title   string
	members []catalog.Constraint
}

func constraintGroups(table *catalog.Table) (groups []constraintGroup) {
	titles := []string{"Primary Key", "Foreign Keys", "Unique Constraints", "Not Null Constraints", "Default Constraints", "Check Constraints"}
	for i, kind := range []catalog.ConstraintKind{catalog.PrimaryKey, catalog.ForeignKey, catalog.Unique, catalog.NotNull, catalog.Default, catalog.Check} {
		members := slices.DeleteFunc(slices.Clone(table.Constraints), func(c catalog.Constraint) bool { return c.Kind != kind })
		if slices.SortFunc(members, func(x, y catalog.Constraint) int { return cmp.Compare(x.Name, y.Name) }); len(members) > 0 {
			groups = append(groups, constraintGroup{titles[i], members})
		}
	}
	return groups
}

// constraintCells has a row for each column of a constraint, of names and values.
func constraintCells(c catalog.Constraint, checkTitle string) (rows [][][2]string) {
	if c.Columns == nil {
		c.Columns = []string{"null"}
	}
	for i, name := range c.Columns {
		row := [][2]string{{"Column Name", name}, {"Key Sequence", strconv.Itoa(i + 1)}}
		switch c.Kind {
		case catalog.ForeignKey:
			row = append([][2]string{{"Parent Column Name", c.Parent + "." + c.ParentColumns[i]}}, row...)
		case catalog.Default:
			row[1] = [2]string{"Default Value", c.Expression}
		case catalog.Check:
			row[1] = [2]string{checkTitle, c.Expression}
		default:
		}
		rows = append(rows, row)
	}
	return rows
}

func joinCells(row [][2]string, between string) (cells []string) {
	for _, cell := range row {
		cells = append(cells, cell[0]+between+cell[1])
	}
	return cells
}

// constraints is the last part of DESCRIBE FORMATTED.
func (t *sheet) constraints(table *catalog.Table) {
	if len(table.Constraints) > 0 {
		t.heading("Constraints")
	}
	for _, group := range constraintGroups(table) {
		t.heading(group.title)
		t.field("Table:", table.FullName())
		for _, c := range group.members {
			switch t.field("Constraint Name:", c.Name); c.Kind {
			case catalog.PrimaryKey:
				t.row(append([]string{"Column Names:"}, c.Columns...)...)
				continue
			case catalog.NotNull:
				t.field("Column Name:", c.Columns[0])
			default:
				for _, row := range constraintCells(c, "Check Value") {
					t.row(joinCells(row, ":")...)
				}
			}
			t.add("\n")
		}
	}
}

// constraintsInBrief is the last part of DESCRIBE EXTENDED.
func (t *sheet) constraintsInBrief(table *catalog.Table) {
	if len(table.Constraints) > 0 {
		t.add("Constraints\t")
	}
	for _, group := range constraintGroups(table) {
		var items []string
		for _, c := range group.members {
			var columns []string
			for _, row := range constraintCells(c, "Check Expression ") {
				columns = append(columns, " ("+strings.Join(joinCells(row, ": "), ", ")+")")
			}
			if c.Kind == catalog.NotNull {
				columns = []string{" Column Name: " + c.Columns[0]}
			}
			items = append(items, fmt.Sprintf(" {Constraint Name: %s,%s}", c.Name, strings.Join(columns, ",")))
		}
		listed := "[" + strings.Join(items, ",") + "]"
		if key := group.members[0]; key.Kind == catalog.PrimaryKey {
			listed = "[" + strings.Join(key.Columns, ",") + "], Constraint Name: " + key.Name
		}
		t.add(group.title, " for ", table.FullName(), ":", listed, "\n")
	}
}
