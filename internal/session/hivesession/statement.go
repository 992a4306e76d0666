package hivesession

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// statement is one statement under way.
//
// It takes locks in this order, so that no two statements wait for each other:
// the database that it changes; the right to change one table, which keeps
// writers apart but lets readers in; a shared lock on each table that it reads;
// and, having let go of those, the changed table exclusively, for the swap.
type statement struct {
	*Session
	ctx              context.Context
	command          *syntax.Command
	locks, readLocks held
	changing         []string
	listings         map[listing][]format.Input
	fetched          map[string]*fetched
	started          time.Time
	// explaining is set under EXPLAIN.
	explaining *explanation
}

type held []func()

func (h *held) release() {
	for _, unlock := range slices.Backward(*h) {
		unlock()
	}
	*h = nil
}

func (s *statement) lock(into *held, name string, mode storage.LockMode) error {
	if err := s.userLocks.check(name, mode); err != nil {
		return err
	}
	unlock, err := s.Storage.Lock(s.ctx, name, mode)
	if err != nil {
		return err
	}
	*into = append(*into, unlock)
	return s.settle()
}

// lockForChange lasts until the statement ends.
// A statement that changes several tables must lock them in the order of their names.
func (s *statement) lockForChange(name syntax.TableName) error {
	full := name.Database + "." + name.Table
	if slices.Contains(s.changing, full) {
		return nil
	}
	s.changing = append(s.changing, full)
	if err := s.lock(&s.locks, "the database "+name.Database, storage.Shared); err != nil {
		return err
	}
	return s.lock(&s.locks, "the table "+name.Database+"."+name.Table+" for a change", storage.Exclusive)
}

// exclusively runs swap while nobody reads the table.
func (s *statement) exclusively(table *catalog.Table, swap func() error) error {
	return s.exclusivelyAll([]*catalog.Table{table}, swap)
}

func (s *statement) exclusivelyAll(tables []*catalog.Table, swap func() error) error {
	s.readLocks.release()
	names := make([]string, len(tables))
	for i, table := range tables {
		if table.InMetastore() {
			return diag.New(diag.Bug, "%s was about to be changed, though only the metastore has it", table.FullName())
		}
		names[i] = "the table " + table.FullName()
		if err := s.userLocks.check(names[i], storage.Exclusive); err != nil {
			return err
		}
	}
	unlock, err := s.Storage.LockAll(s.ctx, names)
	if err != nil {
		return err
	}
	defer unlock()
	// From here on, stopping half way would do more harm than finishing.
	s.ctx = context.WithoutCancel(s.ctx)
	return swap()
}

func (s *statement) run(node syntax.Statement) error {
	s.prefixTargets(node)
	switch node := node.(type) {
	case *syntax.Query:
		return s.query(node)
	case *syntax.Insert:
		return s.insert(node)
	case *syntax.Explain:
		return s.explain(node)
	case *syntax.MultiInsert:
		return s.insert(node.Inserts...)
	case *syntax.Update:
		return s.update(node)
	case *syntax.Merge:
		return s.merge(node)
	case *syntax.Compact:
		return s.compact(node)
	case *syntax.Lock:
		return s.lockOrUnlock(node)
	case *syntax.Load:
		return s.load(node)
	case *syntax.CreateTable:
		return s.createTable(node)
	case *syntax.DropTable:
		return s.dropTable(node)
	case *syntax.CreateDatabase:
		return s.createDatabase(node)
	case *syntax.DropDatabase:
		return s.dropDatabase(node)
	case *syntax.Use:
		return s.use(node)
	case *syntax.ShowDatabases:
		return s.showDatabases(node)
	case *syntax.Describe:
		return s.describe(node)
	case *syntax.AddPartitions:
		return s.addPartitions(node)
	case *syntax.DropPartitions:
		return s.dropPartitions(node)
	case *syntax.ShowPartitions:
		return s.showPartitions(node)
	case *syntax.CheckPartitions:
		return s.checkPartitions(node)
	default:
		if ran, err := s.runTableChange(node); ran {
			return err
		}
		return s.runMetadata(node)
	}
}

func (s *statement) failed(code hive.Code, at syntax.Node, err error) error {
	return hive.Failed(code, s.command.Position(at.Place()), err)
}

func (s *statement) qualify(name syntax.TableName) syntax.TableName {
	name.Database = cmp.Or(name.Database, s.database)
	return name
}

func (s *statement) requireDatabase(name syntax.Name) (*catalog.Database, error) {
	if s.lender != nil {
		if err := s.borrowDatabase(name.Text); err != nil {
			return nil, err
		}
	}
	database, err := s.catalog.Database(s.ctx, name.Text)
	if database != nil || err != nil {
		return database, err
	}
	names, err := s.catalog.Databases(s.ctx)
	if err != nil {
		return nil, err
	}
	return nil, s.failed(hive.DatabaseNotFound, name,
		diag.Errorf("there is no database %s", name.Text).WithHint("%s", hive.Suggest(name.Text, "databases", names)))
}

// requireTable takes a qualified name.
func (s *statement) requireTable(name syntax.TableName) (*catalog.Table, error) {
	if s.lender != nil {
		if err := s.borrowTable(name); err != nil {
			return nil, err
		}
	}
	if err := s.undoDeadMoves(); err != nil {
		return nil, err
	}
	table, err := s.catalog.Table(s.ctx, name.Database, name.Table)
	if table != nil || err != nil {
		return table, err
	}
	hint, err := s.missingTableHint(name)
	if err != nil {
		return nil, err
	}
	return nil, s.failed(hive.TableNotFound, name, diag.Errorf("there is no table %s.%s", name.Database, name.Table).WithHint("%s", hint))
}

func (s *statement) missingTableHint(name syntax.TableName) (string, error) {
	databases, err := s.catalog.Databases(s.ctx)
	if err != nil {
		return "", err
	}
	if !slices.Contains(databases, name.Database) {
		return "There is no database " + name.Database + ". " + hive.Suggest(name.Database, "databases", databases), nil
	}
	for _, database := range databases {
		if table, _ := s.catalog.Table(s.ctx, database, name.Table); table != nil {
			return "Did you mean " + table.FullName() + "? Each run starts in the database default, until USE " + database + ".", nil
		}
	}
	tables, err := s.catalog.Tables(s.ctx, name.Database)
	return hive.Suggest(name.Table, "tables", tables), err
}

func (s *statement) environment() *hive.Environment {
	ask := s.answer
	if s.explaining != nil || s.lender != nil {
		ask = nil
	}
	return &hive.Environment{
		Functions: s.engine.Functions(), Warehouse: s, Settings: s, Script: s.script, Macros: s.macros, Java: s, Ask: ask, Watch: s.watch(),
		Started:          s.started,
		Surroundings:     s.surroundings(),
		GroupByPosition:  s.flag(groupByPosition) || s.flag(bothByPosition),
		OrderByPosition:  s.flag(orderByPosition) || s.flag(bothByPosition),
		QualifiedHeaders: s.flag(qualifiedHeaders),
	}
}

func (s *statement) warn(at syntax.Node, warning *diag.Error) {
	diag.Print(s.Stderr, warning.At(s.command.Position(at.Place())))
}

func (s *statement) execute(job *hive.Job, output session.Output) error {
	if err := s.printHeader(job.Header...); err != nil {
		return err
	}
	return hive.Failed(hive.JobFailed, s.command.Whole(), s.runPlan(job.Plan, map[string]session.Output{hive.Target: output}))
}

// answer runs a job whose output is small, and returns that.
func (s *statement) answer(p *plan.Plan) (string, error) {
	var lines strings.Builder
	err := s.java.Finish(s.engine.Execute(s.ctx, p, map[string]session.Output{hive.Target: session.Stream(&lines)}))
	return lines.String(), hive.Failed(hive.JobFailed, s.command.Whole(), err)
}

func (s *statement) query(node *syntax.Query) error {
	bind := s.environment().Print
	if s.Results != nil {
		bind = s.environment().Fetch
	}
	job, err := bind(s.command, node)
	if err != nil {
		return err
	}
	output, err := s.rowsOutput(job)
	if err != nil {
		return err
	}
	return s.execute(job, output)
}
