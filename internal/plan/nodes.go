package plan

import (
	"github.com/sengi-project/sengi/internal/connector"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/formats"
	"github.com/sengi-project/sengi/internal/vector"
)

// Scan reads files. Text gives Bytes columns, which the binder casts; a
// container gives the types of the format's Schema.
type Scan struct {
	Source
	Format formats.Spec
	// Table, if set, is read in place of files. Whoever runs the plan gives it one split, which has its size.
	Table *connector.Table `json:",omitempty"`
	// Splits are read in order. See format.Splits.
	Splits []format.Split
	Fields []ScanField
	// Constants are columns that files do not hold. All of a split's records have the row that its Partition names.
	Constants []*vector.Vector `json:",omitempty"`
	// Rows, if above 0, is how many records the catalog believes there are. It is only used for estimates.
	Rows int64 `json:",omitempty"`
}

// ScanField reads field Index of each record, or format.AllFields, into a column.
type ScanField struct {
	Column expr.Column
	Index  int
	// Constant makes Index count the scan's Constants.
	Constant bool `json:",omitempty"`
}

// Values gives literal rows. With no columns, it gives Rows empty rows.
type Values struct {
	Outputs []expr.Column
	Vectors []*vector.Vector
	Rows    int
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Input     Node `json:"-"`
	Condition *expr.Expr
}

// Project computes its output from its input. Only Keep may reuse an id.
type Project struct {
	Input   Node `json:"-"`
	Outputs []Definition
}

// Flatten repeats each input row for each element of List (a list or a map),
// and adds the element as a column. A null or empty list gives no row, or with
// Outer one row whose added columns are null.
type Flatten struct {
	Input   Node `json:"-"`
	List    *expr.Expr
	Element expr.Column
	// Index, if its id is not zero, is the element's place from 0, as Int32.
	Index expr.Column
	Outer bool
}

// Aggregate gives one row for each distinct key: the keys, then the calls.
// Nulls are equal to each other. With no keys there is always one row, and
// with no calls it is DISTINCT.
type Aggregate struct {
	Source
	Input Node `json:"-"`
	Keys  []Definition
	Calls []AggregateCall
}

// AggregateCall applies an aggregate function to each group.
type AggregateCall struct {
	Column   expr.Column
	Function string
	Args     []*expr.Expr
	// Distinct passes each distinct Args once.
	Distinct bool `json:",omitempty"`
	// Filter, if set, passes only the rows for which it is true.
	Filter *expr.Expr `json:",omitempty"`
	// Half, which only the optimizer sets, makes the call give or take states.
	Half *Half `json:",omitempty"`
}

// JoinKind says which rows a join keeps.
type JoinKind uint8

// Semi and Anti give only left columns, for rows with and without a match.
// FirstMatch is LeftOuter with only the first of each left row's partners.
const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi
	Anti
	FirstMatch
)

// KeepsUnmatchedLeft reports whether left rows with no partner are in the result.
func (k JoinKind) KeepsUnmatchedLeft() bool {
	return k == LeftOuter || k == FullOuter || k == Anti || k == FirstMatch
}

// NeedsOnePartner reports whether a left row's partners after the first change nothing. Such a join always keeps left order.
func (k JoinKind) NeedsOnePartner() bool { return k == Semi || k == Anti || k == FirstMatch }

// KeepsUnmatchedRight reports whether right rows with no partner are in the result.
func (k JoinKind) KeepsUnmatchedRight() bool { return k == RightOuter || k == FullOuter }

// Join pairs rows whose keys are equal and that pass Condition. With no keys it
// is a cross product. It gives the left columns, then the right; the two sides
// must not share ids. While the right input is small, pairs come in left order
// and then right order, followed by unmatched right rows.
type Join struct {
	Left, Right Node `json:"-"`
	Kind        JoinKind
	Keys        []JoinKey
	Condition   *expr.Expr `json:",omitempty"`
	// Movable lets the optimizer infer conditions for the two sides, and change the
	// order of inner joins where that avoids a cross product or the input is large.
	Movable bool `json:",omitempty"`
	// Shuffled gives rows as a join in one reducer does: in key order, with unmatched left rows
	// before right ones and ties in reverse. Prepare adds that order, as an Incidental sort.
	Shuffled bool `json:",omitempty"`
	// Order, which the optimizer sets, is how much of the order of the result can show.
	Order JoinOrder `json:",omitempty"`
	// HoldsLeft, which Prepare sets, puts the left side in the table, and streams the right past it.
	HoldsLeft bool `json:",omitempty"`
	// sidesChosen says that the optimizer made the join, with the side to hold on the right.
	sidesChosen bool
}

// JoinKey is a pair of expressions of one type. A null matches nothing unless NullsMatch is set.
type JoinKey struct {
	Left, Right *expr.Expr
	NullsMatch  bool `json:",omitempty"`
}

// SortKey is one column of an order.
type SortKey struct {
	Expr *expr.Expr
	vector.KeyOrder
}

// Sort orders all rows into one task. Ties keep their input order.
type Sort struct {
	Input Node `json:"-"`
	Keys  []SortKey
	// ReverseTies puts ties in the reverse of their input order.
	ReverseTies bool `json:",omitempty"`
	// Shuffled lets a small job leave ties where Hadoop's sort of one map task's output
	// would, given the rows in the order that ties otherwise take.
	Shuffled bool `json:",omitempty"`
	// Incidental marks the side effect of a shuffle: the optimizer drops the
	// sort where its order cannot show.
	Incidental bool `json:",omitempty"`
	// Limit, which the optimizer sets, keeps only the first rows if it is above 0.
	Limit int64 `json:",omitempty"`
}

// Exchange deals rows to Count tasks as Hadoop's HashPartitioner does, by
// (Hash & MaxInt32) % Count with Hash an Int32, and orders each task by Keys.
type Exchange struct {
	Input Node `json:"-"`
	Hash  *expr.Expr
	Count int
	Keys  []SortKey
	// ReverseTies is as for Sort.
	ReverseTies bool `json:",omitempty"`
}

// Limit skips Offset rows and keeps the next Count, in one task.
type Limit struct {
	Input         Node `json:"-"`
	Offset, Count int64
}

// Union gives the rows of each input in turn, and keeps their tasks apart.
// Output i is column Sources[k][i] of input k, which has the same type.
type Union struct {
	Inputs  []Node `json:"-"`
	Sources [][]expr.ColumnID
	Outputs []expr.Column
}

// renames gives the column of input k that stands for each output.
func (n *Union) renames(k int) map[expr.ColumnID]*expr.Expr {
	renames := map[expr.ColumnID]*expr.Expr{}
	for i, output := range n.Outputs {
		renames[output.ID] = expr.Column{ID: n.Sources[k][i], Type: output.Type}.Ref()
	}
	return renames
}

// Pipe runs a program for each task of its input that has rows. It writes
// Fields to the program as a Write would, and reads its output as a Scan would.
type Pipe struct {
	Source
	Input   Node `json:"-"`
	Fields  []*expr.Expr
	Feed    formats.Spec
	Program Program
	Result  formats.Spec
	Outputs []ScanField
}

// Program is a command with the files that it needs.
type Program struct {
	// Command is run by bash, with the working directory last on its PATH.
	Command string
	// Words, if set, are run in its place, with no shell: see process.Command.Resolve.
	// The program's standard error is then shown only if it fails.
	Words []string `json:",omitempty"`
	Env   []string `json:",omitempty"`
	// Input and Output, if set, name files that stand in for the standard streams.
	Input, Output string `json:",omitempty"`
	// Kept names further files that the program must write. Each task's go to NAME/part-NNNNN in the local folder KeptIn, if that is set.
	Kept   []string     `json:",omitempty"`
	KeptIn string       `json:",omitempty"`
	Files  []PlacedFile `json:",omitempty"`
	// Runner, if set, names the function that the engine calls for each task. Only Files goes with it.
	Runner string `json:",omitempty"`
}

// PlacedFile is a file that a program finds in its working directory, and may execute.
type PlacedFile struct {
	Path, Name string
	// Local marks a path on this machine, and not in storage.
	Local bool `json:",omitempty"`
}

// Shared computes its input once for several consumers. Prepare inserts it;
// binders just use a node twice.
type Shared struct {
	Input Node `json:"-"`
	// Early starts it with the job, so that its scans can share a pass with those of other such nodes.
	Early bool `json:",omitempty"`
}

// Write ends a plan. It encodes Fields in order and gives the bytes to the
// output named Target, one part for each task. Text takes Bytes or String
// fields, which the binder renders; a container takes those of the format's Schema.
type Write struct {
	Source
	Input  Node `json:"-"`
	Fields []*expr.Expr
	// FolderKeys, if above 0, is how many of the last Fields are not written, but are
	// text that chooses a row's folder. A task has a part in each folder that it has rows for.
	FolderKeys int `json:",omitempty"`
	// Pieces says that rows are pieces of lines. Fields[0] is written as it is. Fields[1] is
	// a separator or null, and goes before it if the row before has a separator too.
	Pieces bool `json:",omitempty"`
	Format formats.Spec
	// Table, if set, takes the place of Format: its driver encodes the rows.
	Table  *connector.Table `json:",omitempty"`
	Target string
}
