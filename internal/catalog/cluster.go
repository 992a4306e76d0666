package catalog

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog/metastore"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/acid"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Origin marks a table of a metastore.
type Origin struct {
	// Copied is set once sengi's catalog has the definition, so that a job can change it. Its folders are still the cluster's.
	Copied bool `json:"copied,omitempty"`
	// Shadows marks a copy that ends with a shadow mount. See Rehearsals.
	Shadows string `json:"shadows,omitempty"`
	// Commits is set for a transactional table whose rows are to be read.
	Commits *acid.Commits `json:"commits,omitempty"`
}

// InMetastore reports whether only a metastore has the table.
func (t *Table) InMetastore() bool { return t.Origin != nil && !t.Origin.Copied }

// Commits says which writes to a transactional table count.
func (t *Table) Commits() *acid.Commits {
	if t.Origin == nil {
		return nil
	}
	return t.Origin.Commits
}

// Transactional reports whether the files lie in base and delta folders.
func (t *Table) Transactional() bool { return strings.EqualFold(t.Properties["transactional"], "true") }

// SchemaProperties are those that name a file which a table cannot be read without.
func SchemaProperties() []string { return []string{"avro.schema.url", "schema.url"} }

// Cluster reads the definitions in a metastore. Their locations are as the metastore spells them. It is not safe for concurrent use.
type Cluster struct{ client *metastore.Client }

// NewCluster touches nothing. The caller must Close the result.
func NewCluster(address *settings.Metastore, config *settings.Settings) *Cluster {
	return &Cluster{metastore.New(address, config)}
}

// Close drops the connection.
func (c *Cluster) Close() error { return c.client.Close() }

func sorted(names []string, err error) ([]string, error) {
	slices.Sort(names)
	return names, err
}

// Databases lists the names in order.
func (c *Cluster) Databases(ctx context.Context) ([]string, error) {
	return sorted(c.client.Databases(ctx))
}

// Database returns nil if there is none of that name. It leaves out the functions.
func (c *Cluster) Database(ctx context.Context, name string) (*Database, error) {
	record, err := c.client.Database(ctx, name)
	if record == nil {
		return nil, err
	}
	return &Database{
		Name: name, Comment: record.Comment, Location: record.Location, Owner: record.Owner, OwnerType: ownerType(record.OwnerType), Properties: record.Properties,
	}, nil
}

// Functions lists the names in a database, in order.
func (c *Cluster) Functions(ctx context.Context, database string) ([]string, error) {
	if found, err := c.client.Database(ctx, database); found == nil {
		return nil, err
	}
	return sorted(c.client.Functions(ctx, database))
}

// Function returns nil if there is none of that name. It has no Role.
func (c *Cluster) Function(ctx context.Context, database, name string) (*Function, error) {
	within, err := c.client.Database(ctx, database)
	if within == nil {
		return nil, err
	}
	record, err := c.client.Function(ctx, database, name)
	if record == nil {
		return nil, err
	}
	f := functionOf(record)
	for i := range f.Resources {
		f.Resources[i].URI = beside(within.Location, f.Resources[i].URI)
	}
	return f, nil
}

// beside gives an absolute path that names no host the file system of a location. On the cluster it meant the default one.
func beside(location, path string) string {
	root, _ := storage.Split(location)
	if own, rest := storage.Split(path); strings.HasPrefix(rest, "/") && (own == "" || own == "hdfs:" && strings.HasPrefix(root, own)) {
		return root + rest
	}
	return path
}

func placeSchemas(location string, properties map[string]string) {
	for _, key := range SchemaProperties() {
		if path, has := properties[key]; has {
			properties[key] = beside(location, path)
		}
	}
}

// Tables lists the names in a database, in order.
func (c *Cluster) Tables(ctx context.Context, database string) ([]string, error) {
	if found, err := c.client.Database(ctx, database); found == nil {
		return nil, err
	}
	return sorted(c.client.Tables(ctx, database))
}

// Table returns nil if there is none of that name. It leaves out the constraints, the statistics of columns and the commits.
func (c *Cluster) Table(ctx context.Context, database, name string) (*Table, error) {
	record, err := c.client.Table(ctx, database, name)
	if record == nil {
		return nil, err
	}
	table := tableOf(record)
	placeSchemas(table.Storage.Location, table.Properties)
	placeSchemas(table.Storage.Location, table.Storage.SerDeProperties)
	return table, nil
}

// AddCommits gives a transactional table those of this moment.
func (c *Cluster) AddCommits(ctx context.Context, table *Table) error {
	if !table.Transactional() || table.Kind == VirtualView || table.Commits() != nil {
		return nil
	}
	commits, err := c.client.Commits(ctx, table.Database, table.Name)
	if err != nil {
		return diag.Errorf("%s is transactional, and its transactions cannot be read: %s", table.FullName(), diag.From(err).Message)
	}
	table.Origin = &Origin{Commits: commits}
	return nil
}

// AddConstraints gives a table its own.
func (c *Cluster) AddConstraints(ctx context.Context, table *Table) error {
	columns, err := c.client.Constraints(ctx, table.Database, table.Name)
	table.Constraints = constraintsOf(columns)
	return err
}

// PartitionNames lists a table's partitions in the order of their names, and gives them nothing else.
func (c *Cluster) PartitionNames(ctx context.Context, table *Table) ([]Partition, error) {
	if len(table.PartitionKeys) == 0 {
		return nil, nil
	}
	names, err := sorted(c.client.PartitionNames(ctx, table.Database, table.Name))
	partitions := make([]Partition, len(names))
	for i, name := range names {
		if partitions[i].Name = name; strings.Count(name, "/") != len(table.PartitionKeys)-1 {
			return nil, diag.New(diag.BadData, "the metastore's partition %q does not have a value for each key of %s", name, table.FullName())
		}
	}
	return partitions, err
}

func namesOf(partitions []Partition) []string {
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		names[i] = partition.Name
	}
	return names
}

// fill completes partitions that have only their names, but for the statistics of columns. One that does not exist keeps a nil Shape.
func (c *Cluster) fill(ctx context.Context, table *Table, partitions []Partition) error {
	places := map[string]*Partition{}
	for i, partition := range partitions {
		// Versions differ in what they escape.
		places[strings.Join(partition.Values(), "\x00")] = &partitions[i]
	}
	shapes, last := map[string]*Shape{}, table.Shape()
	shapes[encode(last)] = last
	return c.client.Partitions(ctx, table.Database, table.Name, namesOf(partitions), func(record *metastore.Partition) error {
		partition := places[strings.Join(record.Values, "\x00")]
		if partition == nil {
			return nil
		}
		placeSchemas(table.Storage.Location, record.Properties)
		placeSchemas(table.Storage.Location, record.Storage.SerDe.Properties)
		shape, err := shapeOf(record.Storage)
		if err != nil {
			return diag.New(diag.Unsupported, "the partition %s of %s: %w", partition.Name, table.FullName(), err)
		}
		if table.Kind != VirtualView && !reflect.DeepEqual(shape, last) {
			key := encode(shape)
			if shapes[key] == nil {
				shapes[key] = shape
			}
			last = shapes[key]
		}
		partition.Location, partition.Shape, partition.Created, partition.Properties = record.Storage.Location, last, int64(record.Created), record.Properties
		return nil
	})
}

// Complete fills in partitions that have only their names, but for the statistics of columns.
func (c *Cluster) Complete(ctx context.Context, table *Table, partitions []Partition) error {
	err := c.fill(ctx, table, partitions)
	if gone := slices.IndexFunc(partitions, func(p Partition) bool { return p.Shape == nil }); err == nil && gone >= 0 {
		return diag.Errorf("the metastore listed the partition %s of %s, and then did not have it", partitions[gone].Name, table.FullName()).
			WithHint("It may have been dropped meanwhile. Try again.")
	}
	return err
}

// ColumnStatistics gives those of a column in a partition or, if that is "", in a table that has none.
func (c *Cluster) ColumnStatistics(ctx context.Context, table *Table, partition, column string) (ColumnStatistics, error) {
	var partitions []string
	if partition != "" {
		partitions = []string{partition}
	}
	found, err := c.client.Statistics(ctx, table.Database, table.Name, []string{column}, partitions)
	return statisticsOf(found[partition])[column], err
}

// addStatistics gives some partitions, or with none their table, the statistics of their columns.
func (c *Cluster) addStatistics(ctx context.Context, table *Table, partitions []Partition) error {
	if table.Kind == VirtualView || len(table.Columns) == 0 || len(partitions) == 0 && len(table.PartitionKeys) > 0 {
		return nil
	}
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, column.Name)
	}
	found, err := c.client.Statistics(ctx, table.Database, table.Name, columns, namesOf(partitions))
	if len(partitions) == 0 {
		table.Statistics = statisticsOf(found[""])
	}
	for i, partition := range partitions {
		partitions[i].Statistics = statisticsOf(found[partition.Name])
	}
	return err
}

// Whole gives a table all that Table leaves out, and returns its partitions with all of theirs.
func (c *Cluster) Whole(ctx context.Context, table *Table) ([]Partition, error) {
	// The commits come first, so that every partition that they wrote is listed.
	if err := c.AddCommits(ctx, table); err != nil {
		return nil, err
	}
	partitions, err := c.PartitionNames(ctx, table)
	if err == nil {
		err = c.Complete(ctx, table, partitions)
	}
	if err == nil {
		err = c.addStatistics(ctx, table, partitions)
	}
	if err == nil {
		err = c.AddConstraints(ctx, table)
	}
	for i, partition := range partitions {
		partitions[i].Name = PartitionName(table.PartitionKeys, partition.Values())
	}
	return partitions, err
}
