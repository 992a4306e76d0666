// Package dataflow describes a script as its author sees it: steps, such as aliases and clauses, with the rows that flow
// between them. Binders say which nodes of a plan the steps are, and a session measures those.
package dataflow

import (
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/cells"
	"github.com/sengi-project/sengi/internal/plan"
)

const (
	// MaxSteps is the most that a graph has.
	MaxSteps = 300
	// SampleRows is how many of a step's rows are kept.
	SampleRows = 20
)

// Step is a part of a script that gives rows, or that would store or print them.
type Step struct {
	// Name is an alias, a table or a path, if it has one. Kind is its keyword.
	Name, Kind string
	Position   diag.Position
	// Sink reads the step's node. Its lines are cells with that Layout. It has no Fields if the step only takes rows.
	Sink   *plan.Write
	Layout cells.Layout
	// PassesOn, if set, is the node that later steps read, where Sink needs more above it.
	PassesOn plan.Node
}

// Measured is a step that has been traced.
type Measured struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Place
	// Inputs are places in Graph.Steps, all before its own.
	Inputs []int `json:"inputs"`
	// Problem says why the step did not run.
	Problem string `json:"problem,omitempty"`
	// IsOutput marks one that would store or print its input.
	IsOutput bool `json:"isOutput"`

	Rows int64 `json:"rows"`
	// Partial says that the limit on rows was met, here or in an earlier step.
	Partial bool `json:"partial"`
	// Time is the step's own, without that of its inputs.
	Time   time.Duration `json:"nanoseconds"`
	Sample cells.Sample  `json:"sample"`
}

// Place is a line of a script.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// PlaceOf shortens a long line.
func PlaceOf(position diag.Position) Place {
	return Place{position.File, position.Line, cells.Shorten([]byte(strings.TrimSpace(position.Text)), cells.ShownBytes)}
}

// Graph takes what a session finds when it traces a script in place of running it.
type Graph struct {
	// RowLimit is the most rows that a step passes on.
	RowLimit int64       `json:"rowLimit"`
	Steps    []*Measured `json:"steps"`
	// Skipped are the statements that were left out, because they may change something.
	Skipped []Place `json:"skipped"`
}

// Skip notes such a statement.
func (g *Graph) Skip(position diag.Position) {
	if place := PlaceOf(position); len(g.Skipped) < MaxSteps && (len(g.Skipped) == 0 || g.Skipped[len(g.Skipped)-1] != place) {
		g.Skipped = append(g.Skipped, place)
	}
}
