package catalog

// The kinds of table that a query defines.
const (
	// VirtualView has no files.
	VirtualView TableKind = "VIRTUAL_VIEW"
	// MaterializedView owns its files, which only a rebuild changes.
	MaterializedView TableKind = "MATERIALIZED_VIEW"
)

// View is the query of a view, with what its names meant when it was defined.
type View struct {
	// Query is as it was written. Expanded has every name in full, and is only shown.
	Query    string `json:"query"`
	Expanded string `json:"expanded"`
	// Database holds the tables that Query names without one.
	Database string `json:"database"`
	// Seen has the columns that each table or view in Query had, by its full name.
	Seen map[string][]string `json:"seen,omitempty"`
	// RunsExpanded is set for a view that Hive defined, which has no Seen.
	RunsExpanded bool `json:"runsExpanded,omitempty"`
	// Rewrite is ENABLE REWRITE, and is only shown.
	Rewrite bool `json:"rewrite,omitempty"`
}

// ColumnStatistics has each number as DESCRIBE prints it, or "" if the type has no such number.
type ColumnStatistics struct {
	// Type is the one that the column had when it was measured.
	Type          string `json:"type"`
	Min           string `json:"min,omitempty"`
	Max           string `json:"max,omitempty"`
	Nulls         string `json:"nulls,omitempty"`
	Distinct      string `json:"distinct,omitempty"`
	AverageLength string `json:"averageLength,omitempty"`
	MaxLength     string `json:"maxLength,omitempty"`
	Trues         string `json:"trues,omitempty"`
	Falses        string `json:"falses,omitempty"`
	// Sketch names the way that Distinct was estimated.
	Sketch string `json:"sketch,omitempty"`
}

// ConstraintKind is spelt as in a statement.
type ConstraintKind string

// The kinds of constraint.
const (
	PrimaryKey ConstraintKind = "primary key"
	ForeignKey ConstraintKind = "foreign key"
	Unique     ConstraintKind = "unique"
	NotNull    ConstraintKind = "not null"
	Default    ConstraintKind = "default"
	Check      ConstraintKind = "check"
)

// Constraint is a rule for a table's rows.
type Constraint struct {
	Name    string         `json:"name"`
	Kind    ConstraintKind `json:"kind"`
	Columns []string       `json:"columns,omitempty"`
	// Enforced is ENABLE.
	Enforced bool `json:"enforced,omitempty"`
	// Expression is the text of a default or a check.
	Expression string `json:"expression,omitempty"`
	// Parent is the full name of the table that a foreign key refers to.
	Parent        string   `json:"parent,omitempty"`
	ParentColumns []string `json:"parentColumns,omitempty"`
}

// Index is the record of a CREATE INDEX. Nothing is built for it.
type Index struct {
	Name       string            `json:"name"`
	Columns    []string          `json:"columns"`
	Type       string            `json:"type"`
	Table      string            `json:"table"`
	Properties map[string]string `json:"properties,omitempty"`
}
