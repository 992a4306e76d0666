package hivesession

import (
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file keeps statistics up to date as Hive's StatsTask and its metastore do.

const (
	autogather       = "hive.stats.autogather"
	columnAutogather = "hive.stats.column.autogather"
)

func (s *statement) gathers() bool { return !strings.EqualFold(s.Property(autogather), "false") }

// tally counts what jobs write to a folder.
type tally struct {
	// byJob is false for a folder that only gets files as they are.
	byJob bool
	// emptied is set by TRUNCATE.
	emptied     bool
	rows, bytes atomic.Int64
}

// talliedPart is an engine.Tallier.
type talliedPart struct {
	io.WriteCloser
	*tally
}

func (p talliedPart) Claim(data []byte) func() error { return storage.Claim(p.WriteCloser, data) }

func (p talliedPart) Tally(rows, bytes int) {
	p.rows.Add(int64(rows))
	p.bytes.Add(int64(bytes))
}

func (s *statement) dataColumns(table *catalog.Table) (names []string, primitive bool) {
	opened, err := serde.Open(table, s)
	if err != nil {
		// The statement has reported that.
		return nil, false
	}
	for _, c := range opened.Data {
		names = append(names, c.Name)
	}
	return names, !slices.ContainsFunc(opened.Data, func(c serde.Column) bool { return !c.Type.IsPrimitive() })
}

// startStatistics is for a new table or partition that no job fills. Only a folder that is Hive's own is known to be empty.
func (s *statement) startStatistics(table *catalog.Table, p statistics, folder string, foreign bool) error {
	if !s.gathers() {
		return nil
	}
	if _, missing := s.Storage.Stat(folder); folder != "" && missing == nil {
		if err := s.countFiles(p, folder); err != nil {
			return err
		}
	}
	if p.number(numFiles) > 0 || foreign {
		p.vouch(false)
		return nil
	}
	for _, key := range basicStatistics() {
		p[key] = "0"
	}
	if p.vouch(true); s.Has(release.ColumnStatistics) {
		names, _ := s.dataColumns(table)
		p.vouchForColumns(names...)
	}
	return nil
}

// gatheredColumns lists those whose statistics follow an INSERT: all of a table's, or none.
func (s *statement) gatheredColumns(table *catalog.Table) []string {
	setting := s.Property(columnAutogather)
	if !strings.EqualFold(setting, "true") && (setting != "" || !s.Has(release.ColumnStatistics)) {
		return nil
	}
	if names, primitive := s.dataColumns(table); primitive {
		return names
	}
	return nil
}

// noteWrite changes all statistics but those of files. Afresh says that the unit has only the rows that were counted.
func (s *statement) noteWrite(table *catalog.Table, u unit, counted *tally, afresh bool, columns []string) {
	p, transactional := u.basic(), table.Transactional()
	touch(p)
	before := p.accuracy()
	if !s.gathers() || !counted.byJob {
		p.vouch(false)
		return
	}
	switch events := transactional && !counted.emptied && !strings.EqualFold(table.Properties["transactional_properties"], "insert_only"); {
	case events && s.Has(release.ColumnStatistics):
		// Hive's writer of events counts nothing.
		delete(p, numRows)
		delete(p, rawDataSize)
	case events:
	case afresh || before.Basic == "true" || transactional && p[numRows] != "":
		rows, bytes := counted.rows.Load(), counted.bytes.Load()
		if !afresh {
			rows, bytes = rows+p.number(numRows), bytes+p.number(rawDataSize)
		}
		p.set(numRows, rows)
		p.set(rawDataSize, bytes)
	}
	p.changeAccuracy(func(a *accuracy) { a.Columns = nil })
	if afresh {
		p.vouch(true)
	}
	for _, name := range columns {
		if !counted.emptied && (afresh || before.Columns[name] != "" || !s.Has(release.ColumnStatistics)) {
			// DESCRIBE measures a column that is vouched for and has no record.
			delete(u.Statistics, name)
			p.vouchForColumns(name)
		}
	}
	if transactional && !counted.emptied || !p.accurate() && len(p.accuracy().Columns) == 0 {
		if p.vouch(false); columns == nil && s.Has(release.ColumnStatistics) {
			p[statsAccurate] = "{}"
		}
	}
}

// noteFiles follows noteWrite, once the files are in place.
func (s *statement) noteFiles(table *catalog.Table, p statistics, folder string) error {
	if err := s.countFiles(p, folder); err != nil {
		return err
	}
	// The engine counts the bytes only of text.
	if p.accurate() && p.number(numRows) > 0 && !strings.HasSuffix(table.Storage.InputFormat, "TextInputFormat") {
		p[rawDataSize] = p[totalSize]
	}
	return nil
}

// noteCreatedAs gives a table the statistics of the job that has filled its folder.
func (s *statement) noteCreatedAs(table *catalog.Table, counted *tally) error {
	u := wholeTable(table)
	// Hive 2 counts only the files of a materialized view.
	counted.byJob = table.View == nil || s.Has(release.ColumnStatistics)
	s.noteWrite(table, u, counted, true, nil)
	table.Properties = u.Properties
	return s.noteFiles(table, table.Properties, u.Location)
}

// noteWrites changes the statistics of a table's folders, and returns the table if its own have changed.
func (c *change) noteWrites(table *changedTable) (altered *catalog.Table) {
	columns := c.gatheredColumns(table.Table)
	for name, folder := range table.folders {
		u := unitOf(folder.Partition)
		if name == "" {
			u, altered = wholeTable(table.Table), table.Clone()
			altered.Properties, altered.Statistics = u.Properties, u.Statistics
		}
		if folder.isNew && c.gathers() {
			u.basic().set(numRows, 0)
			u.basic().set(rawDataSize, 0)
		}
		c.noteWrite(table.Table, u, &folder.tally, folder.isNew || folder.replaced, columns)
		folder.Properties, folder.Statistics = u.Properties, u.Statistics
	}
	return altered
}

// noteAllFiles fills in the properties that noteWrites made.
func (c *change) noteAllFiles() error {
	for _, table := range c.tables {
		for _, folder := range table.folders {
			if err := c.noteFiles(table.Table, folder.Properties, folder.Location); err != nil {
				return err
			}
		}
	}
	return nil
}

// followStatistics withdraws what an ALTER of a table, or of a partition in the shape of one, has made untrue.
func (s *statement) followStatistics(node *syntax.AlterTable, before, after *catalog.Table) error {
	p := statistics(after.Properties)
	p.followColumns(before.Columns, after.Columns)
	_, moves := node.Change.(*syntax.SetLocation)
	// A partition's file counts are only taken afresh if it has none.
	recounts := len(after.PartitionKeys) == 0 || node.Partition.Keys != nil && p[numFiles] == ""
	if p[numRows] == before.Properties[numRows] && p[rawDataSize] == before.Properties[rawDataSize] && (!moves || !recounts) {
		return nil
	}
	if p.vouch(false); !recounts {
		return nil
	}
	return s.countFiles(p, after.Storage.Location)
}
