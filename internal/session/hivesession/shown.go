package hivesession

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// This file adds to the catalog's records what Hive's metastore also keeps, and what follows from them.

// shownTable locks and opens a table, and gives it the properties that Hive would show.
func (s *statement) shownTable(name syntax.TableName) (*serde.Table, error) {
	definition, err := s.lookUpTable(name)
	if err == nil && definition.InMetastore() {
		err = s.catalog.Cluster().AddConstraints(s.ctx, definition)
	}
	if err != nil {
		return nil, err
	}
	table, err := s.open(name, definition.Clone())
	if err != nil {
		return nil, err
	}
	properties := table.Properties
	if completeProperties(properties, table.Created); table.Temporary {
		delete(properties, lastDDLTime)
	}
	if table.Kind == catalog.External {
		properties["EXTERNAL"] = cmp.Or(properties["EXTERNAL"], "TRUE")
	}
	return table, nil
}

func completeProperties(properties map[string]string, created int64) {
	properties[lastDDLTime] = cmp.Or(properties[lastDDLTime], strconv.FormatInt(created, 10))
}

// sortedByBuckets is the condition for SORTBUCKETCOLSPREFIX, which a table gets when it is created.
func sortedByBuckets(buckets *catalog.Buckets) bool {
	return buckets != nil && len(buckets.SortedBy) >= len(buckets.Columns) && !slices.ContainsFunc(buckets.Columns, func(name string) bool {
		return !slices.ContainsFunc(buckets.SortedBy[:len(buckets.Columns)], func(key catalog.SortColumn) bool { return key.Name == name })
	})
}

// shownStorage is a StorageDescriptor, with each part spelt as Java prints it.
type shownStorage struct {
	catalog.Storage
	buckets                     int
	bucketColumns, sortColumns  []string
	skewedColumns, skewedValues []string
	skewedFolders               bool
}

func (s *statement) shownStorage(table *catalog.Table) shownStorage {
	shown := shownStorage{Storage: table.Storage, buckets: -1}
	properties := map[string]string{"serialization.format": cmp.Or(table.Storage.SerDeProperties["field.delim"], "1")}
	maps.Copy(properties, table.Storage.SerDeProperties)
	if delimiter, has := properties["collection.delim"]; has && !s.Has(release.DescribeLayout) {
		properties["colelction.delim"] = delimiter // Hive 2 spells it so.
		delete(properties, "collection.delim")
	}
	if shown.SerDeProperties = properties; table.View != nil && table.Storage.SerDeProperties["field.delim"] == "" {
		delete(properties, "serialization.format")
	}
	if table.Kind == catalog.VirtualView {
		shown.SerDe, shown.Location = "null", "null"
	}
	if table.Buckets != nil {
		shown.buckets, shown.bucketColumns = table.Buckets.Count, table.Buckets.Columns
		for _, key := range table.Buckets.SortedBy {
			shown.sortColumns = append(shown.sortColumns, fmt.Sprintf("Order(col:%s, order:%d)", key.Name, map[bool]int{false: 1}[key.Descending]))
		}
	}
	if table.Skew != nil {
		shown.skewedColumns, shown.skewedFolders = slices.Sorted(slices.Values(table.Skew.Columns)), table.Skew.Directories
		for _, values := range slices.SortedFunc(slices.Values(table.Skew.Values), slices.Compare) {
			shown.skewedValues = append(shown.skewedValues, javaList(values))
		}
	}
	return shown
}

// sumPartitions gives a partitioned table the totals of its partitions, as DDLTask.describeTable does.
func (s *statement) sumPartitions(table *catalog.Table) error {
	partitions, err := s.allPartitions(table)
	totals := statistics(table.Properties)
	for _, key := range basicStatistics() {
		sum := int64(0)
		for _, partition := range partitions {
			sum += statistics(partition.Properties).number(key)
		}
		totals.set(key, sum)
	}
	totals.set(numPartitions, int64(len(partitions)))
	totals.vouch(!slices.ContainsFunc(partitions, func(partition catalog.Partition) bool { return !statistics(partition.Properties).accurate() }))
	return err
}

// javaDate is Date.toString.
func javaDate(seconds int64) string {
	if seconds == 0 {
		return "UNKNOWN"
	}
	zone := javalike.DefaultZone()
	wall := time.Unix(zone.ToWall(seconds), 0).UTC()
	return wall.Format("Mon Jan 02 15:04:05 ") + zone.Abbreviation(seconds) + wall.Format(" 2006")
}
