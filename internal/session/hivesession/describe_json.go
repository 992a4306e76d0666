package hivesession

import (
	"encoding/json"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
)

// This file has the forms that JsonMetaDataFormatter gives.

func (s *statement) inJSON() bool { return s.Property("hive.ddl.output.format") == "json" }

// printJSON prints one line in the first cell.
func (s *statement) printJSON(value any, names ...string) error {
	var t sheet
	t.add(plainJSON(value))
	return s.printSheet(&t, names...)
}

// plainJSON cannot fail: its values hold only text and collections of it.
func plainJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

type jsonColumn struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Comment string `json:"comment,omitempty"`
}

func columnsInJSON(columns []serde.Column) []jsonColumn {
	listed := make([]jsonColumn, len(columns))
	for i, c := range columns {
		listed[i] = jsonColumn{c.Name, c.Type.Spelt().String(), c.Comment}
	}
	return listed
}

func databaseInJSON(database *catalog.Database, extended bool) any {
	return struct {
		Name       string            `json:"database"`
		Comment    string            `json:"comment,omitempty"`
		Location   string            `json:"location"`
		Owner      string            `json:"owner"`
		OwnerType  string            `json:"ownerType"`
		Properties map[string]string `json:"params,omitempty"`
	}{database.Name, database.Comment, database.Location, database.Owner, database.OwnerType, map[bool]map[string]string{true: database.Properties}[extended]}
}

func partitionsInJSON(table *catalog.Table, partitions []catalog.Partition) any {
	type value struct {
		Name  string `json:"columnName"`
		Value string `json:"columnValue"`
	}
	type partition struct {
		Name   string  `json:"name"`
		Values []value `json:"values"`
	}
	listed := make([]partition, len(partitions))
	for i := range partitions {
		var names []string
		for key, text := range partitions[i].Values() {
			name := table.PartitionKeys[key].Name
			names, listed[i].Values = append(names, name+"='"+text+"'"), append(listed[i].Values, value{name, text})
		}
		listed[i].Name = strings.Join(names, ",")
	}
	return map[string]any{"partitions": listed}
}
