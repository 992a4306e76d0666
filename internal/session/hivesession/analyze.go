package hivesession

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// units returns a table that has no keys, or the partitions that have the values in a spec.
func (s *statement) units(table *serde.Table, spec syntax.PartitionSpec) (units []unit, err error) {
	if len(table.Keys) == 0 && spec.Keys == nil {
		return []unit{wholeTable(table.Table)}, nil
	}
	given := spec
	given.Keys = slices.DeleteFunc(slices.Clone(spec.Keys), func(key syntax.PartitionKey) bool {
		return key.Value == nil && slices.ContainsFunc(table.Keys, func(c serde.Column) bool { return c.Name == key.Name.Text })
	})
	partitions, err := s.allPartitions(table.Table)
	if err == nil {
		partitions, err = s.environment().Matching(s.command, table, given, partitions)
	}
	if err == nil && len(partitions) == 0 && len(given.Keys) == len(table.Keys) {
		err = s.noSuchPartition(spec, table.Table)
	}
	for _, partition := range partitions {
		units = append(units, unitOf(partition))
	}
	return units, err
}

// measured locks a table or a materialized view for a change to its statistics.
func (s *statement) measured(name syntax.TableName, spec syntax.PartitionSpec) (*serde.Table, []unit, error) {
	definition, err := s.lockedObject(name)
	if err == nil && definition.Kind != catalog.VirtualView {
		definition, err = s.forChange(name, definition)
	}
	if err != nil {
		return nil, nil, err
	}
	if definition.Kind == catalog.VirtualView {
		return nil, nil, s.failed(hive.WrongKind, name, diag.Errorf("%s is a view, and has no statistics", definition.FullName()))
	}
	table, err := s.open(name, definition)
	if err != nil {
		return nil, nil, err
	}
	units, err := s.units(table, spec)
	return table, units, err
}

func (s *statement) requireColumn(table *serde.Table, name syntax.Name) (serde.Column, error) {
	var names []string
	for _, c := range table.Data {
		if names = append(names, c.Name); c.Name == name.Text {
			return c, nil
		}
	}
	return serde.Column{}, s.failed(hive.InvalidColumn, name,
		diag.Errorf("the files of %s have no column %s", table.FullName(), name.Text).WithHint("%s", hive.Suggest(name.Text, "columns", names)))
}

func (s *statement) analyze(node *syntax.Analyze) error {
	table, units, err := s.measured(node.Table, node.Partition)
	if err != nil {
		return err
	}
	var columns []serde.Column
	if node.ForColumns && node.Columns == nil {
		columns = slices.Clone(table.Data)
	}
	for _, name := range node.Columns {
		c, err := s.requireColumn(table, name)
		if columns = append(columns, c); err != nil {
			return err
		}
	}
	columns = slices.DeleteFunc(columns, func(c serde.Column) bool {
		if !c.Type.IsPrimitive() {
			s.warn(node.Table, diag.New(diag.Warning, "%s is %s, and gets no statistics", c.Name, c.Type))
		}
		return !c.Type.IsPrimitive()
	})
	if node.Columns != nil && len(columns) == 0 {
		return s.failed(hive.RejectedAtCompiling, node.Columns[0], diag.Errorf("only columns of primitive types have statistics"))
	}
	if s.explaining != nil {
		return nil
	}
	if err := s.printHeader(s.analysisHeader(node, table, len(columns))...); err != nil {
		return err
	}
	for _, u := range units {
		if node.ForColumns {
			err = s.analyzeColumns(node.Table, table.Table, u, columns)
		}
		if err == nil && (!node.ForColumns || s.Has(release.ColumnStatistics) || s.Property("hive.execution.engine") == "tez") {
			err = s.analyzeRows(node, table.Table, u)
		}
		if touch(u.Properties); err != nil {
			return err
		}
	}
	return s.save(table.Table, units)
}

// analysisHeader names the columns of the query that Hive runs for ANALYZE.
func (s *statement) analysisHeader(node *syntax.Analyze, table *serde.Table, measured int) (names []string) {
	if node.ForColumns {
		for i := range measured {
			names = append(names, "_c"+strconv.Itoa(i))
		}
		for _, key := range table.Keys {
			names = append(names, key.Name)
		}
		return names
	}
	for _, c := range slices.Concat(table.Data, table.Keys) {
		if s.flag(qualifiedHeaders) {
			c.Name = table.Name + "." + c.Name
		}
		names = append(names, c.Name)
	}
	return names
}

func (s *statement) analyzeColumns(at syntax.TableName, table *catalog.Table, u unit, columns []serde.Column) error {
	found, err := s.measure(at, table, columns, u.Partition)
	if err != nil {
		return err
	}
	// The metastore cannot keep a limit that is infinite or NaN.
	maps.DeleteFunc(found.Columns, func(_ string, c catalog.ColumnStatistics) bool { return strings.ContainsAny(c.Min+c.Max, "IN") })
	maps.Copy(u.Statistics, found.Columns)
	u.basic().vouchForColumns(slices.Collect(maps.Keys(found.Columns))...)
	return nil
}

// analyzeRows gives rawDataSize the length of the lines for text, as LazySimpleSerDe does, and the size of other files.
func (s *statement) analyzeRows(node *syntax.Analyze, table *catalog.Table, u unit) error {
	p := u.basic()
	if err := s.countFiles(p, u.Location); err != nil {
		return err
	}
	opened, err := s.open(node.Table, u.of(table))
	if err != nil {
		return err
	}
	if node.NoScan && opened.Container != serde.ORC && opened.Container != serde.Parquet {
		p.vouch(true)
		return nil
	}
	lines := opened.Storage.SerDe == serde.LazySimple
	if lines {
		opened.Columns = []catalog.Column{{Name: "line", Type: "string"}}
		opened.Buckets, opened.Skew = nil, nil
		opened.Properties["serialization.last.column.takes.rest"], opened.Properties["serialization.null.format"] = "true", "\n"
		delete(opened.Storage.SerDeProperties, "escape.delim")
	}
	found, err := s.measure(node.Table, opened.Table, nil)
	if err != nil {
		return err
	}
	p.set(numRows, found.Rows)
	if p.set(rawDataSize, found.Bytes); !lines {
		p[rawDataSize] = p[totalSize]
	}
	p.vouch(true)
	return nil
}

// measure reads the given partitions of a table that has keys.
func (s *statement) measure(at syntax.TableName, table *catalog.Table, columns []serde.Column, partitions ...catalog.Partition) (*hive.Measurement, error) {
	found, err := s.environment().Measure(s.command, at, table, partitions, columns, s.sketch())
	if err != nil {
		return nil, err
	}
	line, err := s.answer(found.Plan)
	if err != nil {
		return nil, err
	}
	found.Read(line)
	return found, nil
}

// sketch follows HiveStatsUtils.getNumBitVectorsForNDVEstimation.
func (s *statement) sketch() hive.Sketch {
	if s.Has(release.ColumnStatistics) && !strings.EqualFold(s.Property("hive.stats.ndv.algo"), "fm") {
		return hive.Sketch{}
	}
	percent, err := strconv.ParseFloat(s.Property("hive.stats.ndv.error"), 64)
	if err != nil {
		percent = 20
	}
	vectors := hivefn.MaxSketchVectors
	for _, most := range []float64{3.4, 4.8, 6.8, 9.7, 13.8, 19.6, 28.2, 40.9, 61.0} {
		if percent > most {
			vectors /= 2
		}
	}
	return hive.Sketch{Vectors: vectors}
}

func (s *statement) updateStatistics(node *syntax.UpdateStatistics) error {
	table, units, err := s.measured(node.Table, node.Partition)
	if err != nil {
		return err
	}
	if node.Column.Text != "" && len(node.Partition.Keys) < len(table.Keys) {
		return s.failed(hive.RejectedAtCompiling, node.Table, diag.Errorf("a column's statistics belong to one partition").WithHint("Give every key in PARTITION (...)."))
	}
	if node.Partition.Keys == nil {
		units = []unit{wholeTable(table.Table)}
	}
	for _, u := range units {
		if node.Column.Text != "" {
			err = s.setColumnStatistics(node, table, u)
		} else {
			err = s.setBasicStatistics(node, u, len(table.Keys) == 0 || node.Partition.Keys != nil)
		}
		if err != nil {
			return err
		}
	}
	return s.save(table.Table, units)
}

func (s *statement) setBasicStatistics(node *syntax.UpdateStatistics, u unit, hasFiles bool) error {
	for _, given := range node.Values {
		if _, err := strconv.ParseInt(given.Value, 10, 64); err != nil || given.Key != numRows && given.Key != rawDataSize {
			return s.failed(hive.RejectedAtCompiling, given, diag.Errorf("UPDATE STATISTICS takes whole numbers for %s and %s", numRows, rawDataSize))
		}
		u.Properties[given.Key] = given.Value
	}
	s.markModified(u.Properties)
	if u.basic().vouch(false); !hasFiles {
		return nil
	}
	return s.countFiles(u.basic(), u.Location)
}

func (s *statement) setColumnStatistics(node *syntax.UpdateStatistics, table *serde.Table, u unit) error {
	column, err := s.requireColumn(table, node.Column)
	if err != nil {
		return err
	}
	c, err := s.unitStatistics(node.Table, table.Table, u, column)
	if err != nil {
		return err
	}
	t := column.Type
	c.Type = t.String()
	fields := map[string]*string{"numNulls": &c.Nulls, "numDVs": &c.Distinct, "lowValue": &c.Min, "highValue": &c.Max}
	switch {
	case !t.IsPrimitive():
		return s.failed(hive.TaskFailed, node.Column, diag.Errorf("a column of the type %s has no statistics", t))
	case t.Kind == types.Boolean:
		fields = map[string]*string{"numNulls": &c.Nulls, "numTrues": &c.Trues, "numFalses": &c.Falses}
	case t.Kind == types.Binary:
		fields = map[string]*string{"numNulls": &c.Nulls, "avgColLen": &c.AverageLength, "maxColLen": &c.MaxLength}
	case t.IsText():
		fields = map[string]*string{"numNulls": &c.Nulls, "numDVs": &c.Distinct, "avgColLen": &c.AverageLength, "maxColLen": &c.MaxLength}
	}
	for _, given := range node.Values {
		field := fields[given.Key]
		if field == nil {
			return s.failed(hive.TaskFailed, given, diag.Errorf("%s is %s, which has no %s", column.Name, t, given.Key).
				WithHint("%s", hive.Suggest(given.Key, "statistics", slices.Sorted(maps.Keys(fields)))))
		}
		_, valid := javalike.ParseDouble([]byte(given.Value))
		if *field = given.Value; t.Kind == types.Date && (field == &c.Min || field == &c.Max) {
			*field, valid = statisticDate(given.Value)
		} else if number, err := strconv.ParseInt(given.Value, 10, 64); err == nil {
			*field = strconv.FormatInt(number, 10)
		}
		if !valid {
			return s.failed(hive.TaskFailed, given, diag.Errorf("%q is not a value for %s", given.Value, given.Key))
		}
	}
	u.Statistics[column.Name] = hive.CompleteStatistics(c)
	u.basic().vouchForColumns(column.Name)
	return nil
}

// statisticDate reads a date, or a number of days since 1970.
func statisticDate(text string) (string, bool) {
	if days, err := strconv.ParseInt(text, 10, 32); err == nil {
		return time.Unix(days*24*60*60, 0).UTC().Format(time.DateOnly), true
	}
	_, err := time.Parse(time.DateOnly, text)
	return text, err == nil
}
