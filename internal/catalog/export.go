package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog/metastore"
)

// This file reads and writes the _metadata of EXPORT TABLE: a JSON object whose strings
// hold the metastore's records in Thrift's JSON protocol, which names fields by their numbers.

type exportFile struct {
	Version    string   `json:"version"`
	Table      string   `json:"table"`
	Partitions []string `json:"partitions"`
}

type tableRecord struct {
	Name     thriftText                  `json:"1"`
	Database thriftText                  `json:"2"`
	Owner    thriftText                  `json:"3"`
	Created  thriftNumber                `json:"4"`
	Storage  thriftStruct[storageRecord] `json:"7"`
	Keys     thriftList[columnRecord]    `json:"8"`
	Options  thriftMap                   `json:"9"`
	Kind     thriftText                  `json:"12"`
}

type partitionRecord struct {
	Values   thriftList[string]          `json:"1"`
	Database thriftText                  `json:"2"`
	Table    thriftText                  `json:"3"`
	Created  thriftNumber                `json:"4"`
	Storage  thriftStruct[storageRecord] `json:"6"`
	Options  thriftMap                   `json:"7"`
}

type storageRecord struct {
	Columns       thriftList[columnRecord]  `json:"1"`
	Location      thriftText                `json:"2"`
	InputFormat   thriftText                `json:"3"`
	OutputFormat  thriftText                `json:"4"`
	BucketCount   thriftNumber              `json:"6"`
	SerDe         thriftStruct[serDeRecord] `json:"7"`
	BucketColumns thriftList[string]        `json:"8"`
	SortedBy      thriftList[orderRecord]   `json:"9"`
	Options       thriftMap                 `json:"10"`
	Skew          thriftStruct[skewRecord]  `json:"11"`
	Directories   thriftFlag                `json:"12"`
}

type columnRecord struct {
	Name    thriftText `json:"1"`
	Type    thriftText `json:"2"`
	Comment thriftText `json:"3,omitzero"`
}

type serDeRecord struct {
	Class   thriftText `json:"2"`
	Options thriftMap  `json:"3"`
}

type orderRecord struct {
	Column    thriftText   `json:"1"`
	Ascending thriftNumber `json:"2"`
}

type skewRecord struct {
	Columns thriftList[string]              `json:"1"`
	Values  thriftList[thriftItems[string]] `json:"2"`
	Folders json.RawMessage                 `json:"3"`
}

// The names that Hive 3 and Hive 2 have for the delimiter of arrays. Each reads only its own.
const collectionDelimiter, oldCollectionDelimiter = "collection.delim", "colelction.delim"

// EncodeExport writes the definitions of a table and of some of its partitions.
func EncodeExport(table *Table, partitions []Partition) []byte {
	name, database, properties := thriftText{table.Name}, thriftText{table.Database}, table.Clone().Properties
	if table.Kind == External {
		properties["EXTERNAL"] = "TRUE"
	}
	file := exportFile{Version: "0.2", Partitions: []string{}, Table: encode(tableRecord{
		Name: name, Database: database, Owner: thriftText{table.Owner}, Created: thriftNumber{table.Created},
		Storage: encodeStorage(table), Keys: encodeColumns(table.PartitionKeys), Options: thriftMap{properties}, Kind: thriftText{string(table.Kind)},
	})}
	for _, partition := range partitions {
		file.Partitions = append(file.Partitions, encode(partitionRecord{
			Values: thriftList[string]{partition.Values()}, Database: database, Table: name, Created: thriftNumber{partition.Created},
			Storage: encodeStorage(table.As(partition)), Options: thriftMap{partition.Properties},
		}))
	}
	return []byte(encode(file))
}

func encodeColumns(columns []Column) (list thriftList[columnRecord]) {
	for _, c := range columns {
		list.Items = append(list.Items, columnRecord{thriftText{c.Name}, thriftText{c.Type}, thriftText{c.Comment}})
	}
	return list
}

func encodeStorage(table *Table) thriftStruct[storageRecord] {
	options := map[string]string{"serialization.format": cmp.Or(table.Storage.SerDeProperties["field.delim"], "1")}
	maps.Copy(options, table.Storage.SerDeProperties)
	if delimiter := cmp.Or(options[collectionDelimiter], options[oldCollectionDelimiter]); delimiter != "" {
		options[collectionDelimiter], options[oldCollectionDelimiter] = delimiter, delimiter
	}
	record := storageRecord{
		Columns: encodeColumns(table.Columns), Location: thriftText{table.Storage.Location}, BucketCount: thriftNumber{-1},
		InputFormat: thriftText{table.Storage.InputFormat}, OutputFormat: thriftText{table.Storage.OutputFormat},
		SerDe: thriftStruct[serDeRecord]{serDeRecord{thriftText{table.Storage.SerDe}, thriftMap{options}}},
		Skew:  thriftStruct[skewRecord]{skewRecord{Folders: json.RawMessage(`{"map":["lst","str",0,{}]}`)}},
	}
	if buckets := table.Buckets; buckets != nil {
		record.BucketCount.Value, record.BucketColumns.Items = int64(buckets.Count), buckets.Columns
		for _, key := range buckets.SortedBy {
			record.SortedBy.Items = append(record.SortedBy.Items, orderRecord{thriftText{key.Name}, thriftNumber{map[bool]int64{false: 1}[key.Descending]}})
		}
	}
	if skew := &record.Skew.Value; table.Skew != nil {
		skew.Columns.Items, record.Directories.Value = table.Skew.Columns, map[bool]int{true: 1}[table.Skew.Directories]
		for _, values := range table.Skew.Values {
			skew.Values.Items = append(skew.Values.Items, values)
		}
	}
	return thriftStruct[storageRecord]{record}
}

// DecodeExport undoes EncodeExport, and reads what Hive writes. It gives no locations, and no kind.
func DecodeExport(text []byte) (*Table, []Partition, error) {
	var file exportFile
	var record tableRecord
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, nil, err
	}
	if !strings.HasPrefix(file.Version, "0.") {
		return nil, nil, fmt.Errorf("its version is %q", file.Version)
	}
	if err := json.Unmarshal([]byte(file.Table), &record); err != nil {
		return nil, nil, err
	}
	table := &Table{Name: strings.ToLower(record.Name.Value), PartitionKeys: columnsOf(decodeColumns(record.Keys)), Properties: record.Options.Items}
	shape, err := decodeStorage(record.Storage.Value)
	table = table.As(Partition{Shape: shape})
	delete(table.Properties, "EXTERNAL")
	partitions := make([]Partition, len(file.Partitions))
	for i := 0; err == nil && i < len(partitions); i++ {
		var record partitionRecord
		if err := json.Unmarshal([]byte(file.Partitions[i]), &record); err != nil {
			return nil, nil, err
		}
		if values := record.Values.Items; len(values) != len(table.PartitionKeys) || len(values) == 0 || slices.Contains(values, "") {
			return nil, nil, errors.New("a partition does not have a value for each key")
		}
		partitions[i] = Partition{Name: PartitionName(table.PartitionKeys, record.Values.Items), Created: record.Created.Value, Properties: record.Options.Items}
		partitions[i].Shape, err = decodeStorage(record.Storage.Value)
	}
	return table, partitions, err
}

func decodeColumns(list thriftList[columnRecord]) (columns []metastore.Column) {
	for _, c := range list.Items {
		columns = append(columns, metastore.Column{Name: c.Name.Value, Type: c.Type.Value, Comment: c.Comment.Value})
	}
	return columns
}

func decodeStorage(record storageRecord) (*Shape, error) {
	plain := metastore.Storage{
		Columns: decodeColumns(record.Columns), InputFormat: record.InputFormat.Value, OutputFormat: record.OutputFormat.Value,
		SerDe:       metastore.SerDe{Class: record.SerDe.Value.Class.Value, Properties: record.SerDe.Value.Options.Items},
		BucketCount: int32(max(min(record.BucketCount.Value, MaxBuckets+1), 0)), BucketColumns: record.BucketColumns.Items,
		Skew: metastore.Skew{Columns: record.Skew.Value.Columns.Items}, Directories: record.Directories.Value != 0,
	}
	for _, values := range record.Skew.Value.Values.Items {
		plain.Skew.Values = append(plain.Skew.Values, values)
	}
	for _, key := range record.SortedBy.Items {
		plain.SortedBy = append(plain.SortedBy, metastore.Order{Column: key.Column.Value, Ascending: int32(key.Ascending.Value)})
	}
	return shapeOf(plain)
}
