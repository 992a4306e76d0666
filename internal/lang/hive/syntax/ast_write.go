package syntax

// MultiInsert is FROM ... followed by several INSERTs, whose queries have one From.
type MultiInsert struct{ Inserts []*Insert }

// SharedFrom is a FROM clause whose rows are computed once, however many queries hold it.
type SharedFrom struct{ Input Relation }

// Assignment is column = value in SET.
type Assignment struct {
	Column Name
	Value  Expr
}

// Update is UPDATE or, with no Set, DELETE. Where may be nil.
type Update struct {
	Table TableName
	Set   []Assignment
	Where Expr
}

// Merge is MERGE INTO.
type Merge struct {
	Table TableName
	// Alias may be missing. SourceAlias is the name by which the statement knows Source.
	Alias, SourceAlias Name
	Source             Relation
	On                 Expr
	// Matched are tried in order.
	Matched    []MergeClause
	NotMatched *MergeClause
}

// MergeClause is WHEN [NOT] MATCHED [AND Condition] THEN. It updates if it has Set, inserts if it has Values, and else deletes.
type MergeClause struct {
	Span
	Condition Expr
	Set       []Assignment
	Columns   []Name
	Values    []Expr
}

// Compact is ALTER TABLE ... COMPACT.
type Compact struct {
	Table     TableName
	Partition PartitionSpec
}

// Lock is LOCK or UNLOCK, of a table or, if Table.Table is "", of a database.
type Lock struct {
	Table             TableName
	Partition         PartitionSpec
	Unlock, Exclusive bool
}

// Sample is TABLESAMPLE. It picks a bucket if OutOf is above 0, and else an Amount of its Unit.
type Sample struct {
	Span
	Bucket, OutOf int64
	On            []Expr
	Amount        float64
	Unit          SampleUnit
}

// SampleUnit is what a Sample's Amount counts.
type SampleUnit uint8

// The units of a sample.
const (
	SamplePercent SampleUnit = iota + 1
	SampleRows
	SampleBytes
)

func (*MultiInsert) statement() {}
func (*Update) statement()      {}
func (*Merge) statement()       {}
func (*Compact) statement()     {}
func (*Lock) statement()        {}

func (*SharedFrom) relation() {}
