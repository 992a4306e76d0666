package hivesession

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// follow returns the column at the end of the path, or the fields of a struct that is there.
func (d *description) follow() ([]serde.Column, error) {
	choices := slices.Concat(d.table.Data, d.table.Keys)
	var found serde.Column
	for _, step := range d.Column {
		var names []string
		for _, c := range choices {
			names = append(names, c.Name)
		}
		place := slices.Index(names, step.Text)
		if place < 0 {
			return nil, d.failed(hive.TaskFailed, step, diag.Errorf("there is no column or field %s here", step.Text).WithHint("%s", hive.Suggest(step.Text, "names", names)))
		}
		found, choices = choices[place], nil
		for i, member := range found.Type.Members {
			name := map[types.Kind][]string{types.Array: {"$elem$"}, types.Map: {"$key$", "$value$"}}[found.Type.Kind]
			if name != nil {
				member.Name = name[i]
			}
			choices = append(choices, serde.Column{Name: member.Name, Type: member.Type})
		}
	}
	if found.Type.Kind != types.Struct {
		choices = []serde.Column{found}
	}
	for i := 0; i < len(choices) && !d.describesKey(); i++ {
		choices[i].Comment = "from deserializer"
	}
	return choices, nil
}

// nameOf echoes the letter case in which a column was asked for.
func (d *description) nameOf(c serde.Column) string {
	return map[bool]string{true: d.written, false: c.Name}[strings.EqualFold(d.written, c.Name)]
}

func (d *description) describesKey() bool {
	return slices.ContainsFunc(d.table.Keys, func(key serde.Column) bool { return key.Name == d.Column[0].Text })
}

func (d *description) describeColumn() error {
	columns, err := d.follow()
	if err != nil {
		return err
	}
	if last := d.Column[len(d.Column)-1]; len(columns) == 1 && columns[0].Name == last.Text && !d.describesKey() {
		d.written = strings.Trim(d.command.Text[last.Start:last.End], "`")
	}
	if d.inJSON() {
		return d.printJSON(map[string]any{"columns": columnsInJSON(columns)}, columnHeader()...)
	}
	names := columnHeader()
	if d.Style != "formatted" {
		d.columns(columns)
	} else if names, err = d.columnStatistics(columns); err != nil {
		return err
	}
	if state, has := d.table.Properties[statsAccurate]; has {
		d.field(statsAccurate, escapeQuotes(state))
	}
	return d.printSheet(&d.sheet, names...)
}

// columnStatistics lays them out across the page for Hive 2 and down it for Hive 3, and returns their names.
func (d *description) columnStatistics(columns []serde.Column) ([]string, error) {
	rows := [][]string{{"col_name", "data_type", "min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "num_trues", "num_falses", "bitVector", "comment"}}
	for _, c := range columns {
		found, err := d.statisticsOf(c)
		if err != nil {
			return nil, err
		}
		if !d.flag("hive.stats.fetch.bitvector") {
			found.Sketch = ""
		}
		rows = append(rows, []string{
			d.nameOf(c), c.Type.String(), found.Min, found.Max, found.Nulls, found.Distinct, found.AverageLength, found.MaxLength, found.Trues, found.Falses, found.Sketch, c.Comment,
		})
	}
	down := d.Has(release.DescribeLayout)
	for i := 0; !down && i < len(rows); i++ {
		rows[i] = slices.Delete(rows[i], 10, 11)
	}
	switch {
	case d.partition.Name != "" && rows[1][4] == "":
		d.header(columnHeader())
		d.columns(columns)
	case down:
		for i := range rows[0] {
			var cells []string
			for _, row := range rows {
				cells = append(cells, row[i])
			}
			d.row(cells...)
		}
	default:
		d.header(rows[0])
		for _, row := range rows[1:] {
			d.row(row...)
		}
	}
	return strings.Fields(strings.ToLower(strings.Join(rows[0], " "))), nil
}

func (d *description) statisticsOf(c serde.Column) (catalog.ColumnStatistics, error) {
	if len(d.Column) > 1 || c.Name != d.Column[0].Text {
		return catalog.ColumnStatistics{}, nil
	}
	if len(d.table.Keys) == 0 || d.partition.Name != "" {
		return d.unitStatistics(d.Describe.Table, d.table.Table, d.partition, c)
	}
	units, err := d.units(d.table, d.Partition)
	if err != nil {
		return catalog.ColumnStatistics{}, err
	}
	if d.describesKey() {
		statistics(d.table.Properties).vouchForColumns(c.Name)
		return d.keyStatistics(units, c), nil
	}
	var total catalog.ColumnStatistics
	var measured []catalog.Partition
	var mostDistinct int64
	for _, u := range units {
		found, err := d.unitStatistics(d.Describe.Table, d.table.Table, u, c)
		if err != nil {
			return total, err
		}
		if found.Type != "" {
			total, measured = mergeStatistics(total, found, c.Type), append(measured, u.Partition)
			mostDistinct += wholeNumber(found.Distinct)
		}
	}
	if statistics(d.table.Properties).changeAccuracy(func(a *accuracy) { delete(a.Columns, c.Name) }); len(measured) == len(units) {
		statistics(d.table.Properties).vouchForColumns(c.Name)
	}
	if len(measured) > 1 && total.Sketch != "" && d.Has(release.ColumnStatistics) && d.flag("hive.stats.fetch.bitvector") {
		// Sketches are not kept, so their union is made afresh.
		union, err := d.measure(d.Describe.Table, d.table.Table, []serde.Column{c}, measured...)
		if err != nil {
			return total, err
		}
		total.Distinct = union.Columns[c.Name].Distinct
	} else if tuner, err := strconv.ParseFloat(d.Property("hive.metastore.stats.ndv.tuner"), 64); err == nil && total.Distinct != "" {
		least := wholeNumber(total.Distinct)
		total.Distinct = strconv.FormatInt(least+int64(float64(mostDistinct-least)*tuner), 10)
	}
	return total, nil
}

// unitStatistics measures a column now if a write has vouched for it, which spares every write that work.
func (s *statement) unitStatistics(at syntax.TableName, table *catalog.Table, u unit, c serde.Column) (catalog.ColumnStatistics, error) {
	if table.InMetastore() {
		return s.catalog.Cluster().ColumnStatistics(s.ctx, table, u.Name, c.Name)
	}
	if kept, has := u.Statistics[c.Name]; has && kept.Type == c.Type.String() {
		return kept, nil
	}
	if u.basic().accuracy().Columns[c.Name] == "" || !c.Type.IsPrimitive() || u.basic().number(numFiles) == 0 {
		return catalog.ColumnStatistics{}, nil
	}
	found, err := s.measure(at, table, []serde.Column{c}, u.Partition)
	if err != nil {
		return catalog.ColumnStatistics{}, err
	}
	return found.Columns[c.Name], nil
}

// extreme picks the smaller of two statistics for a sign of -1, and the larger for 1. They are numbers or dates.
func extreme(x, y string, sign int) string {
	order := cmp.Compare(x, y)
	first, isNumber := new(big.Rat).SetString(x)
	if second, bothAre := new(big.Rat).SetString(y); isNumber && bothAre {
		order = first.Cmp(second)
	}
	if y == "" || x != "" && order == sign {
		return x
	}
	return y
}

// mergeStatistics follows the metastore's aggregators, which take the largest count of distinct values and the largest average.
func mergeStatistics(total, next catalog.ColumnStatistics, t types.Type) catalog.ColumnStatistics {
	sum := func(x, y string) string {
		if y == "" {
			return x
		}
		return strconv.FormatInt(wholeNumber(x)+wholeNumber(y), 10)
	}
	return catalog.ColumnStatistics{
		Type: t.String(), Min: extreme(total.Min, next.Min, -1), Max: extreme(total.Max, next.Max, 1), Nulls: sum(total.Nulls, next.Nulls),
		Distinct: extreme(total.Distinct, next.Distinct, 1), AverageLength: extreme(total.AverageLength, next.AverageLength, 1),
		MaxLength: extreme(total.MaxLength, next.MaxLength, 1), Trues: sum(total.Trues, next.Trues), Falses: sum(total.Falses, next.Falses), Sketch: next.Sketch,
	}
}

// keyStatistics follows StatsUtils.getColStatsForPartCol, which takes a string to have 100 characters.
func (d *description) keyStatistics(units []unit, key serde.Column) catalog.ColumnStatistics {
	place := slices.IndexFunc(d.table.Keys, func(c serde.Column) bool { return c.Name == key.Name })
	found, values := catalog.ColumnStatistics{Type: key.Type.String()}, map[string]bool{}
	for _, u := range units {
		value := u.Values()[place]
		if values[value] = true; key.Type.IsNumber() && value != d.Property(hive.DefaultPartitionName) {
			found.Min, found.Max = extreme(found.Min, value, -1), extreme(found.Max, value, 1)
		}
	}
	if found.Distinct = strconv.Itoa(len(values)); key.Type.IsText() {
		found.MaxLength = strconv.Itoa(cmp.Or(key.Type.Length, 100))
		found.AverageLength = found.MaxLength
	}
	return hive.CompleteStatistics(found)
}
