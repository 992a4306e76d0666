// Package query reads Lucene's classic syntax, as its QueryParser and MultiFieldQueryParser do.
package query

import (
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/connector/search/pattern"
)

// Op is what a query asks.
type Op uint8

const (
	// Boolean has Clauses. It matches nothing if none of them is a Must or a Should.
	Boolean Op = iota
	All
	// Words has Terms: one, or a phrase with its Slop.
	Words
	// Pattern and Fuzzy have an Automaton. Fuzzy has its word in Terms too.
	Pattern
	Fuzzy
	// Range has the terms from From up to To, or to the end if that is nil.
	Range
	// Numbers has Numbers.
	Numbers
)

// Query is a tree of conditions.
type Query struct {
	Op    Op
	Boost float32
	Field index.Field

	Clauses   []Clause
	Terms     []string
	Slop      int32
	Edits     int
	Automaton *pattern.Automaton
	From, To  []byte
	Numbers   index.NumberRange
}

// Occur is a clause's part in a match.
type Occur uint8

const (
	Should Occur = iota
	Must
	MustNot
)

// Clause is a member of a Boolean.
type Clause struct {
	Occur Occur
	*Query
}

// Options are what a query's meaning depends on.
type Options struct {
	// Fields are the index's.
	Fields []index.Field
	// Default names the fields of a clause that names none. If it is empty, those are all the fields of text, or else of keywords.
	Default []string
	// And makes clauses required unless OR stands beside them.
	And bool
	// AnalyzeKeywords cuts up and lower-cases what is asked of a keyword field, as if it were text.
	AnalyzeKeywords bool
}

// The limits of a query.
const (
	// MaxTerms is Lucene's limit of clauses. Each word counts once for each field that it is looked for in.
	MaxTerms = 1024
	MaxDepth = 100
	MaxBytes = 1 << 20
	// maxBoost keeps scores finite.
	maxBoost = 1e30
)
