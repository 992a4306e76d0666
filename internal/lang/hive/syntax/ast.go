package syntax

import "github.com/sengi-project/sengi/internal/lang/hive/types"

// Node is any part of a tree.
type Node interface{ Place() Span }

// Name is an identifier, in lower case. One that was left out has no Text.
type Name struct {
	Span
	Text string
}

// Text is a string literal that names a path or sets an option.
type Text struct {
	Span
	Value string
}

// TableName is a table, with its database if the script gives one.
type TableName struct {
	Span
	Database, Table string
}

// Statement is *Query, *Insert, *Load, *CreateTable, *DropTable, *CreateDatabase,
// *DropDatabase, *Use, *ShowDatabases, *Describe, *AddPartitions, *DropPartitions, *ShowPartitions or *CheckPartitions.
type Statement interface{ statement() }

// Query is a body with the clauses that apply to all of it.
type Query struct {
	With    []NamedQuery
	Body    Body
	OrderBy []OrderKey
	Limit   *Limit
}

// NamedQuery is a common table expression.
type NamedQuery struct {
	Name    Name
	Columns []Name
	Query   *Query
}

// OrderKey is one item of ORDER BY, SORT BY or DISTRIBUTE BY, with the default for nulls filled in.
type OrderKey struct {
	Expr                  Expr
	Descending, NullsLast bool
	Role                  KeyRole
}

// Limit is LIMIT [offset,] count.
type Limit struct{ Offset, Count int64 }

// Body is *Select, *Union, *Values or a *Query in parentheses.
type Body interface{ body() }

// Select is one SELECT block. From, Where and Having may be nil.
type Select struct {
	Span
	Distinct bool
	Items    []SelectItem
	From     Relation
	Where    Expr
	GroupBy  []Expr
	Sets     *GroupingSets
	Having   Expr
	Windows  []NamedWindow
	// Transform, if set, takes the Items and gives the result.
	Transform *Transform
}

// SelectItem has several aliases only for a table function.
type SelectItem struct {
	Expr    Expr
	Aliases []Name
}

// Union combines two or more inputs, from left to right. Its span is its first operator.
type Union struct {
	Span
	Operator SetOperator
	Inputs   []*Query
	Distinct bool
}

// Values is the rows of INSERT ... VALUES.
type Values struct{ Rows []Row }

// Row is one parenthesized row of Values.
type Row struct {
	Span
	Exprs []Expr
}

// Relation is *TableRef, *Subquery, *Join or *LateralView.
type Relation interface{ relation() }

// TableRef reads a table or a common table expression.
type TableRef struct {
	Name  TableName
	Alias Name
	// Properties stand in for the SerDe's. Sample may be nil.
	Properties []Property
	Sample     *Sample
}

// Subquery is a query in FROM.
type Subquery struct {
	Query *Query
	Alias Name
}

// JoinKind says which rows a join keeps. A cross join is Inner without a condition.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	LeftSemi
)

// Join has On or Using, or neither if it is a cross join. Its span is its keywords.
type Join struct {
	Span
	Kind        JoinKind
	Left, Right Relation
	On          Expr
	Using       []Name
}

// LateralView adds a table function's rows to each row of Input.
type LateralView struct {
	Input   Relation
	Outer   bool
	Call    *Call
	Alias   Name
	Columns []Name
}

// Expr is *Literal, *Column, *Member, *Star, *Operator, *Call, *Cast or *Case.
type Expr interface {
	Node
	expr()
}

// LiteralKind says how a Literal was written.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral LiteralKind = iota
	BooleanLiteral
	NumberLiteral
	StringLiteral
	DateLiteral
	TimestampLiteral
	LocalTimestampLiteral
)

// Literal holds a number as written, the value of a quoted text, or "true" or "false".
type Literal struct {
	Span
	Kind LiteralKind
	Text string
}

// Column is a bare name.
type Column struct{ Name }

// Member is Of.Name: a table's column or a struct's field.
type Member struct {
	Span
	Of   Expr
	Name Name
}

// Star is * or Table.*.
type Star struct {
	Span
	Table Name
}

// Operator is a symbol or a lower-case keyword with its operands: "+", "and",
// "in", "between", "is null", "[]" and so on. Synonyms have one spelling.
type Operator struct {
	Span
	Symbol string
	Args   []Expr
}

// Call applies a scalar, aggregate or table function.
type Call struct {
	Span
	Name     Name
	Distinct bool
	Args     []Expr
	// Over is nil unless the call has a window.
	Over *Window
}

// Cast converts a value.
type Cast struct {
	Span
	Value Expr
	Type  Type
}

// Case has an Operand only in its short form. Else may be nil.
type Case struct {
	Span
	Operand    Expr
	When, Then []Expr
	Else       Expr
}

// Type is a type where it was written.
type Type struct {
	Span
	types.Type
}

// Insert writes a query's rows to a table, or if Directory is set, to a folder.
type Insert struct {
	Overwrite bool
	Table     TableName
	Partition PartitionSpec
	// IfNotExists leaves a partition that is there alone.
	IfNotExists bool
	// Implied marks the INSERT that a MERGE or a LOAD DATA amounts to, which strict mode does not concern.
	Implied   bool
	Columns   []Name
	Directory *Text
	Local     bool
	Format    Format
	Query     *Query
}

// Load is LOAD DATA.
type Load struct {
	Local, Overwrite bool
	Path             Text
	// InputFormat and SerDe, if set, say how to read the files.
	InputFormat, SerDe *Text
	Table              TableName
	Partition          PartitionSpec
}

// PartitionSpec is PARTITION (...). One that was left out has no Keys.
type PartitionSpec struct {
	Span
	Keys []PartitionKey
}

// PartitionKey is a name with a constant, or in an INSERT without one. Only DROP has a Symbol other than "=".
type PartitionKey struct {
	Name   Name
	Symbol string
	Value  *Text
	// Number is set if the value is a number with no quotes and no sign.
	Number *Literal
}

// AddPartitions is ALTER TABLE ... ADD PARTITION. Each partition has a Location, or nil.
type AddPartitions struct {
	Table       TableName
	IfNotExists bool
	Partitions  []PartitionSpec
	Locations   []*Text
}

// DropPartitions is ALTER TABLE ... DROP PARTITION.
type DropPartitions struct {
	Table      TableName
	IfExists   bool
	Partitions []PartitionSpec
	// IgnoreProtection drops those that NO_DROP or OFFLINE would keep.
	IgnoreProtection bool
	Purge            bool
}

// ShowPartitions lists those that agree with Partition.
type ShowPartitions struct {
	Table     TableName
	Partition PartitionSpec
}

// CheckPartitions is MSCK. With Add it records the folders that it finds, and with Drop it forgets those that are gone.
type CheckPartitions struct {
	// Table has no name if all of a database is checked. Partitions, if there are any, narrow the check.
	Table      TableName
	Partitions []PartitionSpec
	Add, Drop  bool
}

// Format is ROW FORMAT and STORED AS. The clauses of ROW FORMAT DELIMITED are
// given as the SerDe properties that they stand for.
type Format struct {
	SerDe           *Text
	SerDeProperties []Property
	StoredAs        Name
	// InputFormat and OutputFormat are both set, or neither.
	InputFormat, OutputFormat *Text
}

// Property is 'key'='value'.
type Property struct {
	Span
	Key, Value string
}

// CreateTable has at most one of Columns, As and Like. With none, the SerDe knows the columns.
type CreateTable struct {
	Name                  TableName
	External, IfNotExists bool
	Columns               []ColumnDefinition
	Like                  *TableName
	Comment               *Text
	PartitionKeys         []ColumnDefinition
	Buckets               *Buckets
	Skew                  *Skew
	Temporary             bool
	Format                Format
	Location              *Text
	Properties            []Property
	As                    *Query
	// Constraints are those that follow no column.
	Constraints []Constraint
	// Materialized is set for CREATE MATERIALIZED VIEW.
	Materialized *Materialized
	// Handler is the class after STORED BY.
	Handler *Text
}

// Buckets is CLUSTERED BY. The Exprs of SortedBy are Columns.
type Buckets struct {
	Span
	Columns  []Name
	SortedBy []OrderKey
	Count    int
}

// ColumnDefinition is one column of CREATE TABLE.
type ColumnDefinition struct {
	Name        Name
	Type        Type
	Comment     string
	Constraints []Constraint
}

// DropTable is DROP TABLE.
type DropTable struct {
	Name            TableName
	IfExists, Purge bool
}

// CreateDatabase is CREATE DATABASE or SCHEMA.
type CreateDatabase struct {
	Name              Name
	IfNotExists       bool
	Comment, Location *Text
	Properties        []Property
}

// DropDatabase is DROP DATABASE or SCHEMA.
type DropDatabase struct {
	Name              Name
	IfExists, Cascade bool
}

// Use picks the current database.
type Use struct{ Name Name }

// ShowDatabases has a Pattern of * and |, or nil.
type ShowDatabases struct{ Pattern *Text }

func (*Query) statement()           {}
func (*Insert) statement()          {}
func (*Load) statement()            {}
func (*CreateTable) statement()     {}
func (*DropTable) statement()       {}
func (*CreateDatabase) statement()  {}
func (*DropDatabase) statement()    {}
func (*Use) statement()             {}
func (*ShowDatabases) statement()   {}
func (*AddPartitions) statement()   {}
func (*DropPartitions) statement()  {}
func (*ShowPartitions) statement()  {}
func (*CheckPartitions) statement() {}

func (*Query) body()  {}
func (*Select) body() {}
func (*Union) body()  {}
func (*Values) body() {}

func (*TableRef) relation()    {}
func (*Subquery) relation()    {}
func (*Join) relation()        {}
func (*LateralView) relation() {}

func (*Literal) expr()  {}
func (*Column) expr()   {}
func (*Member) expr()   {}
func (*Star) expr()     {}
func (*Operator) expr() {}
func (*Call) expr()     {}
func (*Cast) expr()     {}
func (*Case) expr()     {}
