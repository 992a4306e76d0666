package metastore

// These are the structs of hive_metastore.thrift, with the fields that sengi reads.

// Database is a name space for tables.
type Database struct {
	Name       string            `thrift:"1"`
	Comment    string            `thrift:"2"`
	Location   string            `thrift:"3"`
	Properties map[string]string `thrift:"4"`
	Owner      string            `thrift:"6"`
	OwnerType  int32             `thrift:"7"`
}

// Role is the OwnerType of what no user owns.
const Role = 2

// Table is a table or a view.
type Table struct {
	Name       string            `thrift:"1"`
	Database   string            `thrift:"2"`
	Owner      string            `thrift:"3"`
	Created    int32             `thrift:"4"`
	Storage    Storage           `thrift:"7"`
	Keys       []Column          `thrift:"8"`
	Properties map[string]string `thrift:"9"`
	Query      string            `thrift:"10"`
	Expanded   string            `thrift:"11"`
	Kind       string            `thrift:"12"`
	Rewrite    bool              `thrift:"15"`
	OwnerType  int32             `thrift:"18"`
}

// Partition is a folder of a table.
type Partition struct {
	Values     []string          `thrift:"1"`
	Created    int32             `thrift:"4"`
	Storage    Storage           `thrift:"6"`
	Properties map[string]string `thrift:"7"`
}

// Storage is StorageDescriptor.
type Storage struct {
	Columns       []Column `thrift:"1"`
	Location      string   `thrift:"2"`
	InputFormat   string   `thrift:"3"`
	OutputFormat  string   `thrift:"4"`
	BucketCount   int32    `thrift:"6"`
	SerDe         SerDe    `thrift:"7"`
	BucketColumns []string `thrift:"8"`
	SortedBy      []Order  `thrift:"9"`
	Skew          Skew     `thrift:"11"`
	Directories   bool     `thrift:"12"`
}

// Column is FieldSchema.
type Column struct {
	Name    string `thrift:"1"`
	Type    string `thrift:"2"`
	Comment string `thrift:"3"`
}

// SerDe is SerDeInfo.
type SerDe struct {
	Class      string            `thrift:"2"`
	Properties map[string]string `thrift:"3"`
}

// Order is one column of SORTED BY.
type Order struct {
	Column    string `thrift:"1"`
	Ascending int32  `thrift:"2"`
}

// Skew is SkewedInfo.
type Skew struct {
	Columns []string   `thrift:"1"`
	Values  [][]string `thrift:"2"`
}

// Function is a permanent one.
type Function struct {
	Class     string     `thrift:"3"`
	Resources []Resource `thrift:"8"`
}

// Resource is a jar, a file or an archive, by a Kind of 1, 2 or 3.
type Resource struct {
	Kind int32  `thrift:"1"`
	URI  string `thrift:"2"`
}

// Statistics is ColumnStatisticsObj.
type Statistics struct {
	Column string `thrift:"1"`
	Type   string `thrift:"2"`
	// Data has one of its fields.
	Data struct {
		Boolean *struct {
			Trues  int64 `thrift:"1"`
			Falses int64 `thrift:"2"`
			Nulls  int64 `thrift:"3"`
		} `thrift:"1"`
		Integer   *Range[int64]   `thrift:"2"`
		Double    *Range[float64] `thrift:"3"`
		Text      *Lengths        `thrift:"4"`
		Binary    *Lengths        `thrift:"5"`
		Decimal   *Range[Decimal] `thrift:"6"`
		Date      *Range[Epoch]   `thrift:"7"`
		Timestamp *Range[Epoch]   `thrift:"8"`
	} `thrift:"3"`
}

// Range is what is known of a column whose values have an order.
type Range[T any] struct {
	Min      *T    `thrift:"1"`
	Max      *T    `thrift:"2"`
	Nulls    int64 `thrift:"3"`
	Distinct int64 `thrift:"4"`
}

// Lengths is what is known of a column of text or bytes. Only text has Distinct.
type Lengths struct {
	Max      int64   `thrift:"1"`
	Average  float64 `thrift:"2"`
	Nulls    int64   `thrift:"3"`
	Distinct int64   `thrift:"4"`
}

// Decimal has its digits in two's complement.
type Decimal struct {
	Unscaled []byte `thrift:"1"`
	Scale    int16  `thrift:"3"`
}

// Epoch counts days for a date, and seconds for a timestamp.
type Epoch struct {
	Since int64 `thrift:"1"`
}

// Constraint is one column of a constraint of any kind.
type Constraint struct {
	// Kind is spelt as in a statement, in lower case.
	Kind, Name, Column string
	Position           int32
	Enforced           bool
	// Expression is that of a default or a check. Parent is the full name of the table that a foreign key refers to.
	Expression, Parent, ParentColumn string
}
