package hivesession

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/storage"
)

// The properties in which the metastore keeps what it knows of a table's or a partition's data. No query reads them.
const (
	numFiles      = "numFiles"
	totalSize     = "totalSize"
	numRows       = "numRows"
	rawDataSize   = "rawDataSize"
	numPartitions = "numPartitions"
	statsAccurate = "COLUMN_STATS_ACCURATE"
	sortedPrefix  = "SORTBUCKETCOLSPREFIX"
	lastDDLTime   = "transient_lastDdlTime"
)

func basicStatistics() []string { return []string{numFiles, totalSize, numRows, rawDataSize} }

func touch(properties map[string]string) {
	properties[lastDDLTime] = strconv.FormatInt(time.Now().Unix(), 10)
}

// markModified records an ALTER.
func (s *statement) markModified(properties map[string]string) {
	touch(properties)
	properties["last_modified_by"], properties["last_modified_time"] = s.Settings.User, properties[lastDDLTime]
}

// accuracy is the value of statsAccurate: which statistics agree with the data.
type accuracy struct {
	Basic   string            `json:"BASIC_STATS,omitempty"`
	Columns map[string]string `json:"COLUMN_STATS,omitempty"`
}

// statistics are the properties of a table or a partition, seen as its statistics.
type statistics map[string]string

// wholeNumber is 0 for other text.
func wholeNumber(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}

func (p statistics) number(key string) int64 { return wholeNumber(p[key]) }

func (p statistics) set(key string, number int64) { p[key] = strconv.FormatInt(number, 10) }

// accuracy takes a value that is not JSON, as older releases wrote, to vouch for nothing but what it says.
func (p statistics) accuracy() accuracy {
	a := accuracy{Columns: map[string]string{}}
	if json.Unmarshal([]byte(p[statsAccurate]), &a) != nil && p[statsAccurate] == "true" {
		a.Basic = "true"
	}
	return a
}

func (p statistics) changeAccuracy(change func(*accuracy)) {
	a := p.accuracy()
	change(&a)
	p[statsAccurate] = plainJSON(a)
}

func (p statistics) accurate() bool { return p.accuracy().Basic == "true" }

// vouch marks the basic statistics as accurate, or else nothing at all.
func (p statistics) vouch(accurate bool) {
	if p.changeAccuracy(func(a *accuracy) { a.Basic = "true" }); !accurate {
		delete(p, statsAccurate)
	}
}

func (p statistics) vouchForColumns(names ...string) {
	p.changeAccuracy(func(a *accuracy) {
		for _, name := range names {
			if a.Columns == nil {
				a.Columns = map[string]string{}
			}
			a.Columns[name] = "true"
		}
	})
}

// followColumns stops vouching for those that have gone or changed their type.
func (p statistics) followColumns(before, after []catalog.Column) {
	vouched := p.accuracy().Columns
	for _, c := range before {
		if vouched[c.Name] != "" && !slices.ContainsFunc(after, func(now catalog.Column) bool { return now.Name == c.Name && now.Type == c.Type }) {
			p.changeAccuracy(func(a *accuracy) { delete(a.Columns, c.Name) })
		}
	}
}

// dataFiles lists all that is not hidden under a folder, which may be gone.
func (s *statement) dataFiles(folder string) ([]storage.Entry, error) {
	entries, err := s.Storage.Inputs(folder, storage.InputOptions{Literal: true, Recursive: true})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// countFiles sets the statistics that need no file to be opened.
func (s *statement) countFiles(p statistics, folder string) error {
	entries, err := s.dataFiles(folder)
	size := int64(0)
	for _, entry := range entries {
		size += entry.Size
	}
	p.set(numFiles, int64(len(entries)))
	p.set(totalSize, size)
	return err
}

// unit is what has statistics: a partition, or a table that has no keys. Its maps are its own, and not nil.
type unit struct{ catalog.Partition }

func unitOf(partition catalog.Partition) unit {
	properties, columns := partition.Properties, partition.Statistics
	partition.Properties, partition.Statistics = map[string]string{}, map[string]catalog.ColumnStatistics{}
	maps.Copy(partition.Properties, properties)
	maps.Copy(partition.Statistics, columns)
	return unit{partition}
}

func wholeTable(table *catalog.Table) unit {
	return unitOf(catalog.Partition{Location: table.Storage.Location, Shape: table.Shape(), Created: table.Created, Properties: table.Properties, Statistics: table.Statistics})
}

func (u unit) basic() statistics { return u.Properties }

// of returns a table that has just the unit's files, and no keys.
func (u unit) of(table *catalog.Table) *catalog.Table {
	shaped := table.As(u.Partition)
	shaped.PartitionKeys = nil
	return shaped
}

// save records the statistics of a table's units.
func (s *statement) save(table *catalog.Table, units []unit) error {
	if len(units) == 1 && units[0].Name == "" {
		table.Properties, table.Statistics = units[0].Properties, units[0].Statistics
		return s.catalog.UpdateTable(s.ctx, table)
	}
	partitions := make([]catalog.Partition, len(units))
	for i, u := range units {
		partitions[i] = u.Partition
	}
	return s.catalog.UpdatePartitions(s.ctx, table, partitions)
}
