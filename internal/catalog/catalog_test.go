package catalog

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

func withRow(t *testing.T, definition string) *Catalog {
	c := New(settings.Home(t.TempDir()))
	t.Cleanup(func() { c.Close() })
	if err := c.change(t.Context(), "INSERT INTO catalog_tables (database, name, definition) VALUES ('d', 't', ?)", definition); err != nil {
		t.Fatal(err)
	}
	return c
}

// The text here is the stored form, which must stay readable for good.
func TestStoredFormIsRead(t *testing.T) {
	c := withRow(t, `{"kind":"EXTERNAL_TABLE","owner":"ann","created":5,"columns":[{"name":"a","type":"int","comment":"c"}],
		"partitionKeys":[{"name":"p","type":"string"}],"properties":{"k":"v"},
		"storage":{"location":"hdfs://sandbox/a/b","inputFormat":"I","outputFormat":"O","serde":"S","serdeProperties":{"field.delim":"\u0001"}}}`)
	want := &Table{
		Database: "d", Name: "t", Kind: External, Owner: "ann", Created: 5, Properties: map[string]string{"k": "v"},
		Columns: []Column{{"a", "int", "c"}}, PartitionKeys: []Column{{Name: "p", Type: "string"}},
		Storage: Storage{"hdfs://sandbox/a/b", "I", "O", "S", map[string]string{"field.delim": "\x01"}},
	}
	if got, err := c.Table(t.Context(), "d", "t"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for uri, holds := range map[string]bool{"hdfs://sandbox/": true, "hdfs://sandbox/a": true, "hdfs://sandbox/a/b": false, "hdfs://sandbox/a/_": false, "file:/a": false} {
		if got, err := c.TablesUnder(t.Context(), uri); err != nil || slices.Equal(got, []string{"d.t"}) != holds {
			t.Errorf("under %s: got %v, %v", uri, got, err)
		}
	}
}

func TestAttributeFromALaterVersionIsRefused(t *testing.T) {
	_, err := withRow(t, `{"kind":"MANAGED_TABLE","buckets":4}`).Table(t.Context(), "d", "t")
	if err == nil || diag.From(err).Kind != diag.Unsupported {
		t.Errorf("got %v", err)
	}
}

func TestPartitionsKeepTheirShapes(t *testing.T) {
	c, ctx := withRow(t, `{"kind":"MANAGED_TABLE","columns":[{"name":"a","type":"int"}],"storage":{"location":"L","serde":"old"}}`), t.Context()
	// The first format stored only these three columns.
	if err := c.change(ctx, "INSERT INTO catalog_partitions (table_id, name, location) VALUES (1, 'p=1', 'L/p=1')"); err != nil {
		t.Fatal(err)
	}
	table, _ := c.Table(ctx, "d", "t")
	for i, step := range []struct{ serDe, want string }{{"new", "old new "}, {"newer", "old new newer "}, {"old", "old new newer old "}} {
		table.Storage.SerDe = step.serDe
		added := Partition{Name: "p=" + strconv.Itoa(i+2), Properties: map[string]string{"k": "v"}}
		if err := c.Apply(ctx, Change{Table: table, Altered: table, Add: []Partition{added}}); err != nil {
			t.Fatal(err)
		}
		partitions, err := c.Partitions(ctx, table)
		got := ""
		for _, partition := range partitions {
			got += partition.Storage.SerDe + " "
		}
		if err != nil || got != step.want || partitions[i+1].Properties["k"] != "v" {
			t.Errorf("step %d: got %s, %v", i, got, err)
		}
	}
}
