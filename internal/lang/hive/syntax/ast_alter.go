package syntax

// AlterTable changes the definition of a table or, if Partition has keys, of the partitions that it names.
type AlterTable struct {
	Table     TableName
	Partition PartitionSpec
	// Span covers the Change.
	Span
	Change Alteration
	// Cascade gives the table's new columns to all of its partitions.
	Cascade bool
}

// Alteration is one of the types below, down to SetProtection.
type Alteration interface{ alteration() }

// AddColumns is ADD COLUMNS or REPLACE COLUMNS.
type AddColumns struct {
	Replace bool
	Columns []ColumnDefinition
}

// ChangeColumn gives a column a new definition, and may move it.
type ChangeColumn struct {
	Old, After Name
	New        ColumnDefinition
	// KeepsComment is set if the statement gives none.
	KeepsComment, First bool
}

// UpdateColumns records the columns that the SerDe reports.
type UpdateColumns struct{}

// ChangeKey is PARTITION COLUMN, which gives a partition key a new type.
type ChangeKey struct{ Key ColumnDefinition }

// SetProperties is SET TBLPROPERTIES.
type SetProperties struct{ Properties []Property }

// UnsetProperties is UNSET TBLPROPERTIES.
type UnsetProperties struct {
	Properties []Property
	IfExists   bool
}

// SetFormat is SET FILEFORMAT, SET SERDE or SET SERDEPROPERTIES.
type SetFormat struct{ Format Format }

// SetLocation moves no files.
type SetLocation struct{ Location *Text }

// SetOwner names a user, or a role or a group if Kind says so in upper case.
type SetOwner struct{ Name, Kind string }

// SetBuckets is CLUSTERED BY. With no Columns it is INTO n BUCKETS, and if nil, NOT CLUSTERED.
type SetBuckets struct{ Buckets *Buckets }

// NotSorted drops SORTED BY.
type NotSorted struct{}

// SetSkew is SKEWED BY, or if nil, NOT SKEWED.
type SetSkew struct{ Skew *Skew }

// SetSkewLocations has a path for each list of values, which are parted by a comma and a space.
type SetSkewLocations struct{ Locations []Property }

// NotStoredAsDirectories keeps SKEWED BY, without its folders.
type NotStoredAsDirectories struct{}

// Touch changes only the time of the last change.
type Touch struct{}

// SetProtection is Hive 1's ENABLE or DISABLE. Mode is OFFLINE, NO_DROP or NO_DROP_CASCADE.
type SetProtection struct {
	Enable bool
	Mode   string
}

// Skew is SKEWED BY. Each of Values is meant to have an item for each column.
type Skew struct {
	Span
	Columns     []Name
	Values      [][]string
	Directories bool
}

// RenameTable is ALTER TABLE ... RENAME TO.
type RenameTable struct{ From, To TableName }

// RenamePartition is ALTER TABLE ... PARTITION ... RENAME TO PARTITION.
type RenamePartition struct {
	Table    TableName
	From, To PartitionSpec
}

// ExchangePartitions moves partitions from one table to another.
type ExchangePartitions struct {
	From, To  TableName
	Partition PartitionSpec
}

// Archive is ALTER TABLE ... ARCHIVE, or with Undo, UNARCHIVE.
type Archive struct {
	Table     TableName
	Partition PartitionSpec
	Undo      bool
}

// Concatenate merges the files of a table or of one partition.
type Concatenate struct {
	Table     TableName
	Partition PartitionSpec
}

// Truncate deletes rows or, if it has Columns, only their values.
type Truncate struct {
	Table     TableName
	Partition PartitionSpec
	Columns   []Name
}

// AlterDatabase has one of Properties, Owner and Location.
type AlterDatabase struct {
	Name       Name
	Properties []Property
	Owner      *SetOwner
	Location   *Text
}

// Export copies a table's definition and files to a folder.
type Export struct {
	Table     TableName
	Partition PartitionSpec
	To        *Text
}

// Import undoes Export. With no Table, the name is the exported one.
type Import struct {
	Table          TableName
	Partition      PartitionSpec
	External       bool
	From, Location *Text
}

func (*AlterTable) statement()         {}
func (*RenameTable) statement()        {}
func (*RenamePartition) statement()    {}
func (*ExchangePartitions) statement() {}
func (*Archive) statement()            {}
func (*Concatenate) statement()        {}
func (*Truncate) statement()           {}
func (*AlterDatabase) statement()      {}
func (*Export) statement()             {}
func (*Import) statement()             {}

func (*AddColumns) alteration()             {}
func (*ChangeColumn) alteration()           {}
func (*UpdateColumns) alteration()          {}
func (*ChangeKey) alteration()              {}
func (*SetProperties) alteration()          {}
func (*UnsetProperties) alteration()        {}
func (*SetFormat) alteration()              {}
func (*SetLocation) alteration()            {}
func (*SetOwner) alteration()               {}
func (*SetBuckets) alteration()             {}
func (*NotSorted) alteration()              {}
func (*SetSkew) alteration()                {}
func (*NotStoredAsDirectories) alteration() {}
func (*SetSkewLocations) alteration()       {}
func (*Touch) alteration()                  {}
func (*SetProtection) alteration()          {}
