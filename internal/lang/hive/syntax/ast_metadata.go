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

// Materialized makes a CREATE TABLE ... AS remember its query.
type Materialized struct {
	As Definition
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

func (*CreateView) statement()            {}
func (*DropView) statement()              {}
func (*AlterView) statement()             {}
func (*AlterMaterializedView) statement() {}
func (*Analyze) statement()               {}
func (*UpdateStatistics) statement()      {}

// Describe lists the columns of a table, of a partition, or of what Column leads to.
type Describe struct {
	Table TableName
	// Style is "", "extended", "formatted" or "pretty".
	Style     string
	Partition PartitionSpec
	// Column is a path of fields, in which $elem$, $key$ and $value$ step into collections.
	Column []Name
}

// DescribeDatabase is DESCRIBE DATABASE or SCHEMA.
type DescribeDatabase struct {
	Name     Name
	Extended bool
}

// Show is a SHOW whose first words are What, in lower case. It has the fields that those take.
type Show struct {
	Span
	What      string
	Database  Name
	Table     TableName
	Partition PartitionSpec
	// Pattern is also the key of TBLPROPERTIES and CONF.
	Pattern *Text
}

// Constraint is one that follows a column's type, or stands by itself.
type Constraint struct {
	Span
	Name Name
	// Kind is its keywords, such as "primary key".
	Kind     string
	Columns  []Name
	Enforced bool
	// Expression is that of a DEFAULT or a CHECK. Written is its place, inside any parentheses.
	Expression    Expr
	Written       Span
	Parent        TableName
	ParentColumns []Name
}

// AlterConstraints is ADD CONSTRAINT, or if Add is nil, DROP CONSTRAINT.
type AlterConstraints struct {
	Table TableName
	Add   *Constraint
	Drop  Name
}

// CreateMacro is CREATE TEMPORARY MACRO.
type CreateMacro struct {
	Name   Name
	Params []ColumnDefinition
	Body   Expr
}

// DropFunction is DROP [TEMPORARY] FUNCTION or DROP TEMPORARY MACRO.
type DropFunction struct {
	Name                TableName
	Temporary, IfExists bool
}

// AlterIndex has the Verb "create", "alter" or "drop".
type AlterIndex struct {
	Verb       string
	Name       Name
	Table      TableName
	IfExists   bool
	Columns    []Name
	Handler    *Text
	In         TableName
	Properties []Property
}

func (*Describe) statement()         {}
func (*DescribeDatabase) statement() {}
func (*Show) statement()             {}
func (*AlterConstraints) statement() {}
func (*CreateMacro) statement()      {}
func (*DropFunction) statement()     {}
func (*AlterIndex) statement()       {}
