package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// This file shows a metastore's definitions behind the catalog's own. What was dropped or copied from there stays hidden.

// Joined is New for a catalog that also has the definitions in the metastore that the settings name, if any. It never changes those.
func Joined(config *settings.Settings, files *storage.Namespace) *Catalog {
	c := New(config.Home)
	if c.settings, c.files = config, files; config.Metastore != nil {
		c.cluster = NewCluster(config.Metastore, config)
	}
	return c
}

// Cluster is the metastore behind the catalog, or nil.
func (c *Catalog) Cluster() *Cluster { return c.cluster }

// The kinds of name that can be hidden. A database has an empty name of its own.
const (
	hiddenDatabase = "database"
	hiddenTable    = "table"
	hiddenFunction = "function"

	insertHidden = "REPLACE INTO catalog_hidden (kind, database, name, shadows) VALUES (?, ?, ?, ?)"
)

// shows reports whether the metastore is to be asked about a name.
func (c *Catalog) shows(ctx context.Context, kind, database, name string) (bool, error) {
	if c.cluster == nil {
		return false, nil
	}
	found, err := c.column(ctx, "SELECT name FROM catalog_hidden WHERE database = ? AND (kind = ? OR kind = ? AND name = ?)", database, hiddenDatabase, kind, name)
	return len(found) == 0 && err == nil, err
}

// withListed adds to some names those that the metastore lists and that are not hidden, and sorts them.
func (c *Catalog) withListed(ctx context.Context, names []string, kind, database string, list func() ([]string, error)) ([]string, error) {
	shows, err := c.shows(ctx, hiddenDatabase, database, "")
	if shows {
		var listed, hidden []string
		if listed, err = list(); err == nil && kind == hiddenDatabase {
			hidden, err = c.column(ctx, "SELECT database FROM catalog_hidden WHERE kind = ? ORDER BY 1", kind)
		} else if err == nil {
			hidden, err = c.column(ctx, "SELECT name FROM catalog_hidden WHERE database = ? AND kind = ? ORDER BY 1", database, kind)
		}
		names = append(names, slices.DeleteFunc(listed, func(name string) bool { _, found := slices.BinarySearch(hidden, name); return found })...)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Reach returns the qualified URI of a location in a metastore. Unlike a path in a script, that never means the sandbox unless a mount says so.
func Reach(config *settings.Settings, files interface{ Resolve(string) (string, error) }, location string) (string, error) {
	root, _ := storage.Split(location)
	if root == storage.SandboxRoot {
		return location, nil
	}
	unnamed := diag.Errorf("sengi's settings do not say how to reach %s", location).
		WithHint("To read the cluster and keep every write in the sandbox, set SENGI_SHADOW=%s. Or map it under [mounts] in %s.", root, config.Home.Config())
	if strings.HasPrefix(root, "hdfs:") && len(config.Mounts)+len(config.Remotes) == 0 {
		return "", unnamed
	}
	uri, err := files.Resolve(location)
	if namesHost := strings.Contains(root, "//"); storage.IsSandbox(uri) && (len(config.Mounts) == 0 || !namesHost && root != storage.LocalRoot) {
		return "", unnamed
	}
	return uri, err
}

// qualify leaves a location that cannot be reached as it is, since that matters only to a statement that reads there.
func (c *Catalog) qualify(location *string) {
	if uri, err := Reach(c.settings, c.files, *location); err == nil {
		*location = uri
	}
}

func (c *Catalog) clusterDatabase(ctx context.Context, name string) (*Database, error) {
	if shows, err := c.shows(ctx, hiddenDatabase, name, ""); !shows {
		return nil, err
	}
	database, err := c.cluster.Database(ctx, name)
	if database != nil {
		database.Location, database.ClusterLocation = "", database.Location
	}
	return database, err
}

func (c *Catalog) clusterTable(ctx context.Context, database, name string) (*Table, error) {
	if shows, err := c.shows(ctx, hiddenTable, database, name); !shows {
		return nil, err
	}
	table, err := c.cluster.Table(ctx, database, name)
	if table == nil {
		return nil, err
	}
	if c.qualify(&table.Storage.Location); table.Properties["storage_handler"] == hbaseHandler && c.settings.HBaseCluster == "" {
		table.Unreadable = "its rows are in the cluster's HBase, which the setting hbase_cluster does not name"
	}
	return table, nil
}

// PartitionNames is Partitions, but those of a metastore's table have only their names until Complete is called.
func (c *Catalog) PartitionNames(ctx context.Context, table *Table) ([]Partition, error) {
	if table.InMetastore() {
		return c.cluster.PartitionNames(ctx, table)
	}
	return c.partitions(ctx, table, "ORDER BY name")
}

// Complete fills in some of what PartitionNames has listed.
func (c *Catalog) Complete(ctx context.Context, table *Table, partitions []Partition) error {
	if !table.InMetastore() {
		return nil
	}
	err := c.cluster.Complete(ctx, table, partitions)
	for i := range partitions {
		c.qualify(&partitions[i].Location)
	}
	return err
}

func (c *Catalog) clusterPartition(ctx context.Context, table *Table, name string) (*Partition, error) {
	found := []Partition{{Name: name}}
	if err := c.cluster.fill(ctx, table, found); err != nil || found[0].Shape == nil {
		return nil, err
	}
	c.qualify(&found[0].Location)
	return &found[0], nil
}

// Copy puts a metastore's table in the catalog, with its partitions, if allow accepts each of its locations. The original is hidden from then on.
func (c *Catalog) Copy(ctx context.Context, table *Table, allow func(location string) error) (*Table, error) {
	table = table.Clone()
	if err := allow(table.Storage.Location); err != nil {
		return nil, err
	}
	partitions, err := c.cluster.Whole(ctx, table)
	folders := []string{table.Storage.Location}
	for i := 0; err == nil && i < len(partitions); i++ {
		c.qualify(&partitions[i].Location)
		folders, err = append(folders, partitions[i].Location), allow(partitions[i].Location)
	}
	if err != nil {
		return nil, err
	}
	table.Origin = &Origin{Copied: true, Commits: table.Commits(), Shadows: c.shadowsOf(folders...)}
	return table, c.Apply(ctx, Change{Table: table, Create: true, Hide: true, Add: partitions})
}

// Function returns nil if there is none of that name.
func (c *Catalog) Function(ctx context.Context, database, name string) (*Function, error) {
	own, err := c.ownDatabase(ctx, database)
	if err != nil {
		return nil, err
	} else if own != nil && own.Functions[name] != nil {
		return own.Functions[name], nil
	}
	if shows, err := c.shows(ctx, hiddenFunction, database, name); !shows {
		return nil, err
	}
	return c.cluster.Function(ctx, database, name)
}

// Functions lists the names in a database, in order.
func (c *Catalog) Functions(ctx context.Context, database string) ([]string, error) {
	own, err := c.ownDatabase(ctx, database)
	if err != nil {
		return nil, err
	}
	var names []string
	if own != nil {
		names = slices.Collect(maps.Keys(own.Functions))
	}
	return c.withListed(ctx, names, hiddenFunction, database, func() ([]string, error) { return c.cluster.Functions(ctx, database) })
}

// HideFunction keeps the metastore's function of a name from showing.
func (c *Catalog) HideFunction(ctx context.Context, database, name string) error {
	if c.cluster == nil {
		return nil
	}
	return c.change(ctx, insertHidden, hiddenFunction, database, name, c.shadowsOf())
}
