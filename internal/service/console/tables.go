package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
)

func (s *server) listTables(r *http.Request) (any, error) {
	tables := catalog.Joined(s.settings, s.files)
	defer tables.Close()
	databases, err := tables.Databases(r.Context())
	if err != nil {
		return nil, err
	}
	names, err := tables.Tables(r.Context(), cmp.Or(r.FormValue("database"), catalog.DefaultDatabase))
	names = slices.DeleteFunc(names, func(name string) bool { return !matches(r, name) })
	return object{"databases": databases, "tables": pageOf(r, names), "total": len(names)}, err
}

// showTable leaves out the properties, which may hold passwords.
func (s *server) showTable(r *http.Request) (any, error) {
	tables := catalog.Joined(s.settings, s.files)
	defer tables.Close()
	table, err := tables.Table(r.Context(), r.PathValue("database"), r.PathValue("table"))
	if err != nil {
		return nil, err
	} else if table == nil {
		return nil, notFound(diag.Errorf("there is no table %s.%s", r.PathValue("database"), r.PathValue("table")))
	}
	shown := object{
		"kind": table.Kind, "comment": table.Properties["comment"], "created": table.Created * 1000, "format": table.Storage.InputFormat,
		"columns": table.Columns, "partitionKeys": table.PartitionKeys,
	}
	if table.Storage.Location != "" {
		shown["location"] = s.spell(table.Storage.Location)
	}
	if table.View != nil {
		shown["query"] = table.View.Query
	}
	if len(table.PartitionKeys) == 0 {
		return shown, nil
	}
	partitions, err := tables.PartitionNames(r.Context(), table)
	page := pageOf(r, partitions)
	if err == nil {
		err = tables.Complete(r.Context(), table, page)
	}
	var listed []object
	for _, partition := range page {
		listed = append(listed, object{"name": partition.Name, "location": s.spell(partition.Location)})
	}
	shown["partitions"], shown["partitionCount"] = listed, len(partitions)
	return shown, err
}
