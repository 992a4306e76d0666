package hive

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/plan/dataflow"
)

// Code is Hive's number for a failure (ErrorMsg). Its low byte is the exit code.
type Code int

// The codes that scripts may see.
const (
	TaskFailed          Code = 1
	JobFailed           Code = 2
	TableNotFound       Code = 10001
	InvalidColumn       Code = 10002
	UnknownName         Code = 10004
	AmbiguousColumn     Code = 10007
	AmbiguousTable      Code = 10008
	UnknownTableAlias   Code = 10009
	UnknownFunction     Code = 10011
	WrongArguments      Code = 10014
	WrongArgumentCount  Code = 10015
	WrongArgumentType   Code = 10016
	NotInGroupBy        Code = 10025
	UnknownPartition    Code = 10006
	PartitionKeyTaken   Code = 10035
	PartitionNeeded     Code = 10062
	DynamicBeforeStatic Code = 10094
	BadPartitionValue   Code = 10248
	DuplicateColumn     Code = 10036
	NotAStruct          Code = 10042
	TargetMismatch      Code = 10044
	DatabaseNotFound    Code = 10072
	MisplacedAggregate  Code = 10128
	MisplacedTableCall  Code = 10081
	VoidColumn          Code = 10305
	ExternalTableAs     Code = 10070
	RejectedAtCompiling Code = 40000
)

// Failure is a message with Hive's code for it.
type Failure struct {
	Code    Code
	Message *diag.Error
}

func (f *Failure) Error() string { return f.Message.Error() }
func (f *Failure) Unwrap() error { return f.Message }

// Failed places err and gives it a code, unless it already has them. Nil stays nil.
func Failed(code Code, position diag.Position, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		code = failure.Code
	}
	return &Failure{code, diag.From(diag.Locate(err, position))}
}

// Warehouse finds tables. What it returns must stay as it is until the plan has run.
type Warehouse interface {
	Table(syntax.TableName) (*catalog.Table, error)
	// Partitions may give those of a metastore's table only their names. Complete then fills in some of them.
	Partitions(*catalog.Table) ([]catalog.Partition, error)
	Complete(*catalog.Table, []catalog.Partition) error
	// NoteNoPartitions is told of a scan of a partitioned table that has none.
	NoteNoPartitions(at syntax.Node, table *catalog.Table)
	// Files lists the data in each of some folders: a table's, or those of its partitions.
	Files(at syntax.Node, table *serde.Table, folders []string) ([][]format.Input, error)
}

// Environment is what a statement is bound in.
type Environment struct {
	Functions *function.Registry
	// Macros are the session's, by name.
	Macros map[string]*Macro
	// Java is nil where only builtins may be called.
	Java Java
	Warehouse
	Settings     serde.Settings
	Surroundings Surroundings
	// Script, if set, gives the files and the environment of a TRANSFORM's program.
	Script func() plan.Program
	// Ask, if set, runs a small job for the binder, and returns what it wrote to Target.
	Ask func(*plan.Plan) (string, error)
	// GroupByPosition and OrderByPosition make a number in that clause mean a column.
	GroupByPosition, OrderByPosition bool
	// QualifiedHeaders puts the table before the names of columns that were selected through it.
	QualifiedHeaders bool
	// Started is the statement's current_timestamp.
	Started time.Time
	// Watch, if set, is given the clauses of a job once it is bound, and again if it is bound again.
	Watch func([]dataflow.Step)
	// needsRowIDs gives scans ROW__ID, though the statement does not name it.
	needsRowIDs bool
}

// binder binds one statement. A failure panics with a *Failure, which the
// package's entry points turn back into an error.
type binder struct {
	*Environment
	command *syntax.Command
	ids     plan.IDs
	views
	// needsJob is set once the statement is more than Hive's fetch task can do
	// without MapReduce. Some values print differently after a job.
	needsJob bool
	// skipsPlanner is set by a construct that keeps Hive from using its cost-based planner.
	skipsPlanner bool
	// callsVolatile is set once a function such as rand has been bound.
	callsVolatile bool
	// names are the common table expressions that a subquery in an expression sees.
	names        with
	commonTables map[*syntax.Query]*commonTable
	// correlations lists the subqueries in expressions that are being bound, the innermost last.
	correlations []*correlation
	subqueries   plan.Subqueries
	// sums tells, for the column of each sum so far, whether the script asked for it before an average did.
	sums map[expr.ColumnID]bool
	// javaCalls holds the first call of each class with each kind of arguments.
	javaCalls map[string]value
	// definesCheck is set while a new CHECK constraint is bound.
	definesCheck bool
	// relations, unions and rowSamples count those bound so far.
	relations, unions, rowSamples int
	// steps are the clauses so far, if there is a Watch.
	steps []dataflow.Step
	// queryDepth counts the queries that are being bound.
	queryDepth int
	// partitioned lists the scans of partitioned tables: those bound so far or, once they are pruned, those still to come.
	partitioned []*partitionedScan
	pruned      bool
	// mayAsk lets subqueries run while the statement is first bound. answers has their values, or nil, and asked counts those used.
	mayAsk  bool
	answers []*value
	asked   int
	// rewrites says that the stand-in's partitions are replaced, so that each row left unread is lost.
	rewrites bool
	// shared is the FROM clause of a multi-insert, once sharedNode has been bound.
	shared     relation
	sharedNode *syntax.SharedFrom
	// samplesBytes asks for a second binding, in which fetched tells whether Hive would run no job.
	samplesBytes, fetched bool
}

// has reports whether one of Hive 3's changes is in force.
func (b *binder) has(change release.Change) bool { return b.Settings.Has(change) }

// flag reads a boolean property of the session.
func (b *binder) flag(key string) bool { return strings.EqualFold(b.Settings.Property(key), "true") }

func catch(err *error) {
	if problem := recover(); problem != nil {
		failure, ok := problem.(*Failure)
		if !ok {
			panic(problem)
		}
		*err = failure
	}
}

func (b *binder) position(at syntax.Node) diag.Position { return b.command.Position(at.Place()) }

// check stops binding if err is not nil.
func (b *binder) check(code Code, at syntax.Node, err error) {
	if err != nil {
		panic(Failed(code, b.position(at), err))
	}
}

func (b *binder) fail(code Code, at syntax.Node, format string, args ...any) {
	b.check(code, at, diag.Errorf(format, args...))
}

func (b *binder) refuse(at syntax.Node, format string, args ...any) {
	b.check(RejectedAtCompiling, at, syntax.Refusal(fmt.Sprintf(format, args...)))
}
