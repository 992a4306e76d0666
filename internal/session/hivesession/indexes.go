package hivesession

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// alterIndex keeps the records of Hive 2's indexes. They only ever made queries faster, so none is built.
func (s *statement) alterIndex(node *syntax.AlterIndex) error {
	lenient := node.Verb == "drop" && (node.IfExists || s.flag(dropMissing))
	table, err := s.tableForChange(node.Table)
	if lenient && hasCode(err, hive.TableNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	table.Indexes = slices.Clone(table.Indexes)
	switch place := slices.IndexFunc(table.Indexes, func(index catalog.Index) bool { return index.Name == node.Name.Text }); {
	case node.Verb == "create" && place >= 0:
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("%s already has an index %s", table.FullName(), node.Name.Text))
	case node.Verb == "create":
		index, err := s.newIndex(node, table)
		if table.Indexes = append(table.Indexes, index); err != nil {
			return err
		}
	case place < 0 && lenient:
		return nil
	case place < 0:
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("%s has no index %s", table.FullName(), node.Name.Text))
	case node.Verb == "drop":
		table.Indexes = slices.Delete(table.Indexes, place, place+1)
	default:
		table.Indexes[place].Properties = withProperties(table.Indexes[place].Properties, node.Properties)
	}
	return s.catalog.UpdateTable(s.ctx, table)
}

func withProperties(old map[string]string, added []syntax.Property) map[string]string {
	properties := map[string]string{}
	maps.Copy(properties, old)
	for _, property := range added {
		properties[property.Key] = property.Value
	}
	return properties
}

func (s *statement) newIndex(node *syntax.AlterIndex, definition *catalog.Table) (catalog.Index, error) {
	index := catalog.Index{
		Name: node.Name.Text, Table: cmp.Or(node.In.Table, definition.Database+"__"+definition.Name+"_"+node.Name.Text+"__"), Properties: withProperties(nil, node.Properties),
	}
	handler := strings.ToLower(node.Handler.Value)
	index.Type = strings.TrimSuffix(handler[strings.LastIndex(handler, ".")+1:], "indexhandler")
	if !slices.Contains([]string{"compact", "bitmap", "aggregate"}, index.Type) {
		return index, s.failed(hive.RejectedAtCompiling, node.Handler, syntax.Refusal("the index handler "+node.Handler.Value))
	}
	table, err := s.open(node.Table, definition)
	for i := 0; err == nil && i < len(node.Columns); i++ {
		_, err = s.requireColumn(table, node.Columns[i])
		index.Columns = append(index.Columns, node.Columns[i].Text)
	}
	return index, err
}

func (s *statement) showIndexes(table *catalog.Table, formatted bool) error {
	var t sheet
	names := []string{"idx_name", "tab_name", "col_names", "idx_tab_name", "idx_type", "comment"}
	if formatted {
		t.row(names...)
		t.add("\n\n")
	}
	for _, index := range table.Indexes {
		cells := []string{index.Name, table.Name, strings.Join(index.Columns, ", "), index.Table, index.Type}
		if comment, has := index.Properties["comment"]; has {
			t.row(append(cells, breakLines(escapeQuotes(comment)))...)
			continue
		}
		for _, cell := range cells {
			t.add(pad(cell), "\t")
		}
		t.add("\n")
	}
	return s.printSheet(&t, names...)
}
