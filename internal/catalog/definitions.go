package catalog

import (
	"maps"
	"slices"
	"strings"
)

// The JSON form of these types is stored. Add fields; never rename or reuse one.

// DefaultDatabase always exists.
const DefaultDatabase = "default"

// Database is a name space for tables.
type Database struct {
	Name    string `json:"-"`
	Comment string `json:"comment,omitempty"`
	// Location is the qualified URI under which managed tables go. The default
	// database has none: its tables go directly under the warehouse.
	Location string `json:"location,omitempty"`
	// ClusterLocation is the one that a metastore gives the database, which then needs no Location. It is only shown.
	ClusterLocation string `json:"clusterLocation,omitempty"`
	Owner           string `json:"owner,omitempty"`
	// OwnerType is "ROLE", or "" for a user.
	OwnerType  string            `json:"ownerType,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	// Functions are the permanent ones, by name.
	Functions map[string]*Function `json:"functions,omitempty"`
}

// Function is what CREATE FUNCTION defines.
type Function struct {
	Class string `json:"class"`
	// Role is how Java runs the class, or is empty if sengi has it in Go, or has not loaded the class yet.
	Role      string     `json:"role,omitempty"`
	Resources []Resource `json:"resources,omitempty"`
	// Help and Details are the class's Description.
	Help    string `json:"help,omitempty"`
	Details string `json:"details,omitempty"`
}

// Resource is a "jar", a "file" or an "archive" that a function needs.
type Resource struct {
	Kind string `json:"kind"`
	URI  string `json:"uri"`
}

// TableKind has the values of the metastore's TableType.
type TableKind string

const (
	// Managed tables own their data, which is deleted with them.
	Managed TableKind = "MANAGED_TABLE"
	// External tables only point at theirs.
	External TableKind = "EXTERNAL_TABLE"
)

// Table has the shape of the Hive metastore's record.
type Table struct {
	Database string    `json:"-"`
	Name     string    `json:"-"`
	Kind     TableKind `json:"kind"`
	Owner    string    `json:"owner,omitempty"`
	// OwnerType is "ROLE", or "" for a user.
	OwnerType string `json:"ownerType,omitempty"`
	// Created is in seconds since 1970.
	Created       int64    `json:"created,omitempty"`
	Columns       []Column `json:"columns"`
	PartitionKeys []Column `json:"partitionKeys,omitempty"`
	Buckets       *Buckets `json:"buckets,omitempty"`
	Skew          *Skew    `json:"skew,omitempty"`
	Storage       Storage  `json:"storage"`
	// Temporary tables are known only to the Catalog that created them, and hide others of their name.
	Temporary bool `json:"-"`
	// Properties are TBLPROPERTIES, with the table's comment under "comment".
	Properties map[string]string `json:"properties,omitempty"`
	// View is set for both kinds of view.
	View        *View        `json:"view,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	Indexes     []Index      `json:"indexes,omitempty"`
	// Statistics are by column.
	Statistics map[string]ColumnStatistics `json:"statistics,omitempty"`
	// Origin is nil for a table of sengi's own.
	Origin *Origin `json:"origin,omitempty"`
	// Unreadable, if set, says why the files must not be taken for the table's rows.
	Unreadable string `json:"unreadable,omitempty"`
	// Migrated is a digest of the table and its partitions as a migration left them.
	Migrated string `json:"migrated,omitempty"`
}

// Column is one column of a table.
type Column struct {
	Name string `json:"name"`
	// Type is as DESCRIBE prints it, such as "array<decimal(5,2)>".
	Type    string `json:"type"`
	Comment string `json:"comment,omitempty"`
}

// Buckets is CLUSTERED BY.
type Buckets struct {
	Columns  []string     `json:"columns"`
	SortedBy []SortColumn `json:"sortedBy,omitempty"`
	Count    int          `json:"count"`
}

// Names lists the columns that the rows are dealt or sorted by.
func (b *Buckets) Names() []string {
	names := slices.Clone(b.Columns)
	for _, key := range b.SortedBy {
		names = append(names, key.Name)
	}
	return names
}

// Renamed returns a copy that knows a column by another name.
func (b *Buckets) Renamed(from, to string) *Buckets {
	renamed := &Buckets{Columns: slices.Clone(b.Columns), SortedBy: slices.Clone(b.SortedBy), Count: b.Count}
	if i := slices.Index(b.Columns, from); i >= 0 {
		renamed.Columns[i] = to
	}
	if i := slices.IndexFunc(b.SortedBy, func(key SortColumn) bool { return key.Name == from }); i >= 0 {
		renamed.SortedBy[i].Name = to
	}
	return renamed
}

// HasColumn reports whether one of the columns has the name.
func HasColumn(columns []Column, name string) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name })
}

// SortColumn is one column of SORTED BY.
type SortColumn struct {
	Name       string `json:"name"`
	Descending bool   `json:"descending,omitempty"`
}

// Skew is SKEWED BY.
type Skew struct {
	Columns []string `json:"columns"`
	// Values has a value for each column in each item.
	Values [][]string `json:"values"`
	// Directories is STORED AS DIRECTORIES.
	Directories bool `json:"directories,omitempty"`
	// Locations are those of SET SKEWED LOCATION, by values that are parted by a comma and a space. They are only shown.
	Locations map[string]string `json:"locations,omitempty"`
}

// Folder is the path that holds the rows with some of Values or, for nil, all other rows.
func (s *Skew) Folder(values []string) string {
	parts := slices.Repeat([]string{"HIVE_DEFAULT_LIST_BUCKETING_DIR_NAME"}, len(s.Columns))
	for i, value := range values {
		parts[i] = Escape(s.Columns[i]) + "=" + Escape(value)
	}
	return strings.Join(parts, "/")
}

// Shape is what a partition copies from its table when it is made, and keeps when the table is altered.
// Partitions share one, so it is replaced and never changed.
type Shape struct {
	Columns []Column `json:"columns"`
	Buckets *Buckets `json:"buckets,omitempty"`
	Skew    *Skew    `json:"skew,omitempty"`
	// Storage has no Location.
	Storage Storage `json:"storage"`
}

// Partition is a folder of a table's rows that share the values of its partition keys.
type Partition struct {
	// Name is the path that Hive gives it, such as year=2020/city=a%2Fb.
	Name string `json:"-"`
	// Location is a qualified URI.
	Location string `json:"-"`
	// Shape is set in every partition that the catalog returns. In a new one, nil means the table's.
	*Shape `json:"-"`
	// Created is in seconds since 1970.
	Created    int64             `json:"created,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	// Statistics are by column.
	Statistics map[string]ColumnStatistics `json:"statistics,omitempty"`
}

// Storage says where and how the rows of a table or a partition are kept.
// Formats and SerDes are named by their Java classes, as scripts may name any.
type Storage struct {
	// Location is a qualified URI.
	Location        string            `json:"location"`
	InputFormat     string            `json:"inputFormat"`
	OutputFormat    string            `json:"outputFormat"`
	SerDe           string            `json:"serde"`
	SerDeProperties map[string]string `json:"serdeProperties,omitempty"`
}

// FullName is database.table.
func (t *Table) FullName() string { return t.Database + "." + t.Name }

// Shape is what a partition that was made now would have.
func (t *Table) Shape() *Shape {
	shape := &Shape{Columns: t.Columns, Buckets: t.Buckets, Skew: t.Skew, Storage: t.Storage}
	shape.Storage.Location = ""
	return shape
}

// Clone returns a copy whose columns, keys and both sets of properties can be changed. Neither set is nil.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns, clone.PartitionKeys = slices.Clone(t.Columns), slices.Clone(t.PartitionKeys)
	clone.Properties, clone.Storage.SerDeProperties = map[string]string{}, map[string]string{}
	maps.Copy(clone.Properties, t.Properties)
	maps.Copy(clone.Storage.SerDeProperties, t.Storage.SerDeProperties)
	return &clone
}

// As returns a Clone with the shape and the location of one of the table's partitions.
func (t *Table) As(partition Partition) *Table {
	shaped := *t
	if shape := partition.Shape; shape != nil {
		shaped.Columns, shaped.Buckets, shaped.Skew, shaped.Storage = shape.Columns, shape.Buckets, shape.Skew, shape.Storage
	}
	shaped.Storage.Location = partition.Location
	return shaped.Clone()
}
