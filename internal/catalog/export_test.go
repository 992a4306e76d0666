package catalog

import (
	"bytes"
	"reflect"
	"testing"
)

func exported() (*Table, []Partition) {
	table := &Table{
		Name: "t", Columns: []Column{{"a", "map<int,string>", `a "b" \ é`}}, PartitionKeys: []Column{{Name: "p", Type: "string"}},
		Buckets: &Buckets{[]string{"a"}, []SortColumn{{"a", true}}, 3}, Skew: &Skew{Columns: []string{"a"}, Values: [][]string{{"1"}, {"2"}}, Directories: true},
		Storage:    Storage{InputFormat: "I", OutputFormat: "O", SerDe: "S", SerDeProperties: map[string]string{"serialization.format": "\x01"}},
		Properties: map[string]string{"k": "v"},
	}
	shape := table.Shape()
	shape.Storage.SerDe, shape.Buckets = "older", nil
	return table, []Partition{{Name: "p=a%2Fb", Shape: shape, Created: 7, Properties: map[string]string{"numRows": "1"}}}
}

func TestAnExportIsReadBack(t *testing.T) {
	table, partitions := exported()
	gotTable, gotPartitions, err := DecodeExport(EncodeExport(table, partitions))
	if err != nil || !reflect.DeepEqual(gotTable, table) || !reflect.DeepEqual(gotPartitions, partitions) {
		t.Errorf("got %+v, %+v, %v", gotTable, gotPartitions, err)
	}
}

// FuzzDecodeExport demands that what is read can be written, and that a second round changes nothing.
func FuzzDecodeExport(f *testing.F) {
	f.Add(EncodeExport(exported()))
	f.Fuzz(func(t *testing.T, text []byte) {
		table, partitions, err := DecodeExport(text)
		if err != nil {
			return
		}
		once := EncodeExport(table, partitions)
		if table, partitions, err = DecodeExport(once); err != nil || !bytes.Equal(EncodeExport(table, partitions), once) {
			t.Fatalf("%s: %v", once, err)
		}
	})
}
