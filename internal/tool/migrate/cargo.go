package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/storage"
)

// cargo rewrites the locations in a definition, and gathers what lies there.
type cargo struct {
	*run
	routes []route
	seen   map[route]bool
}

func (c *cargo) add(location *string) error {
	if *location == "" {
		return nil
	}
	way, err := c.routeOf(*location)
	if err != nil {
		return err
	}
	if *location = way.to; way.from != way.to && !c.seen[way] {
		if c.seen == nil {
			c.seen = map[route]bool{}
		}
		c.routes, c.seen[way] = append(c.routes, way), true
	}
	return nil
}

// addFile passes over what is fetched from a server, and not from storage.
func (c *cargo) addFile(location *string) error {
	if scheme, _, _ := strings.Cut(*location, ":"); *location == "none" || slices.Contains([]string{"http", "https", "ivy"}, scheme) {
		return nil
	}
	return c.add(location)
}

// rewritten returns properties whose schemas have been added, and in which what lay in one folder lies in another.
func (c *cargo) rewritten(properties map[string]string, from, to string) (map[string]string, error) {
	properties = maps.Clone(properties)
	for key, value := range properties {
		if slices.Contains(catalog.SchemaProperties(), key) {
			if err := c.addFile(&value); err != nil {
				return nil, err
			}
		} else if from = strings.TrimSuffix(from, "/"); from != "" && storage.Contains(from, value) {
			value = to + strings.TrimPrefix(value, from)
		}
		properties[key] = value
	}
	return properties, nil
}

// relocated is a table as the destination is to have it.
type relocated struct {
	table      *catalog.Table
	partitions []catalog.Partition
	// folders hold its rows, and schemas are files that it needs. home is its own folder, which has no rows if it is partitioned.
	folders, schemas []route
	home             []route
}

func (r *run) relocate(original *catalog.Table, partitions []catalog.Partition) (*relocated, error) {
	table, from := original.Clone(), original.Storage.Location
	table.Origin = nil
	home, folders, schemas := &cargo{run: r}, &cargo{run: r}, &cargo{run: r}
	err := home.add(&table.Storage.Location)
	rewrite := func(properties *map[string]string) {
		if err == nil {
			*properties, err = schemas.rewritten(*properties, from, table.Storage.Location)
		}
	}
	rewrite(&table.Properties)
	rewrite(&table.Storage.SerDeProperties)
	if table.Skew != nil {
		skew := *table.Skew
		rewrite(&skew.Locations)
		table.Skew = &skew
	}
	moved, shapes := &relocated{table: table, partitions: slices.Clone(partitions), home: home.routes}, map[*catalog.Shape]*catalog.Shape{}
	for i := 0; err == nil && i < len(partitions); i++ {
		partition := &moved.partitions[i]
		err = folders.add(&partition.Location)
		if rewrite(&partition.Properties); shapes[partition.Shape] == nil {
			shape := *partition.Shape
			rewrite(&shape.Storage.SerDeProperties)
			shapes[partition.Shape] = &shape
		}
		partition.Shape = shapes[partition.Shape]
	}
	if moved.folders = outermost(folders.routes); len(table.PartitionKeys) == 0 {
		moved.folders = home.routes
	}
	all := outermost(slices.Concat(moved.folders, schemas.routes))
	moved.schemas = slices.DeleteFunc(schemas.routes, func(way route) bool { return !slices.Contains(all, way) })
	return moved, err
}

// outermost leaves out each route that another one covers.
func outermost(routes []route) []route {
	all := map[route]bool{}
	for _, way := range routes {
		all[way] = true
	}
	return slices.DeleteFunc(routes, func(way route) bool {
		for storage.Parent(way.to) != way.to {
			if way.from, way.to = storage.Parent(way.from), storage.Parent(way.to); all[way] {
				return true
			}
		}
		return false
	})
}
