package syntax

// Definition is a query with the text that it was read from.
type Definition struct {
	Span
	Query *Query
}

// CreateView is CREATE [OR REPLACE] VIEW, or with MustExist, ALTER VIEW ... AS. Its Columns have no types.
type CreateView struct {
	Name                            TableName
	IfNotExists, Replace, MustExist bool
	Columns                         []ColumnDefinition
	Comment                         *Text
	PartitionKeys                   []Name
	Properties                      []Property
	As                              Definition
}

// CreateMaterializedView is a CREATE TABLE ... AS that remembers its query.
type CreateMaterializedView struct {
	Table *CreateTable
	As    Definition
	// Rewrite is "enable", "disable", or "" for the default.
	Rewrite string
}

// DropView is DROP [MATERIALIZED] VIEW.
type DropView struct {
	Name                   TableName
	Materialized, IfExists bool
}

// AlterView makes the one change whose field is set.
type AlterView struct {
	Name     TableName
	RenameTo *TableName
	Set      []Property
	Unset    []*Text
	// Lenient is IF EXISTS or IF NOT EXISTS.
	Lenient   bool
	Add, Drop []PartitionSpec
}

// AlterMaterializedView is REBUILD, or else ENABLE or DISABLE REWRITE.
type AlterMaterializedView struct {
	Name             TableName
	Rebuild, Rewrite bool
}

// Analyze is ANALYZE TABLE ... COMPUTE STATISTICS. ForColumns without Columns means all of them.
type Analyze struct {
	Table              TableName
	Partition          PartitionSpec
	NoScan, ForColumns bool
	Columns            []Name
}

// UpdateStatistics is ALTER TABLE ... UPDATE STATISTICS, for a Column if one is named.
type UpdateStatistics struct {
	Table     TableName
	Partition PartitionSpec
	Column    Name
	Values    []Property
}

func (*CreateView) statement()             {}
func (*CreateMaterializedView) statement() {}
func (*DropView) statement()               {}
func (*AlterView) statement()              {}
func (*AlterMaterializedView) statement()  {}
func (*Analyze) statement()                {}
func (*UpdateStatistics) statement()       {}
