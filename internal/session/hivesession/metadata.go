package hivesession

import (
	"errors"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// runMetadata runs the statements about views, statistics and the like.
func (s *statement) runMetadata(node syntax.Statement) error {
	switch node := node.(type) {
	case *syntax.Show:
		return s.showMetadata(node)
	case *syntax.ShowFunctions:
		return s.showFunctions(node)
	case *syntax.DescribeFunction:
		return s.describeFunction(node)
	case *syntax.DescribeDatabase:
		return s.describeDatabase(node)
	case *syntax.CreateView:
		return s.createView(node)
	case *syntax.AlterView:
		return s.alterView(node)
	case *syntax.DropView:
		return s.dropKind(node.Name, map[bool]catalog.TableKind{false: catalog.VirtualView, true: catalog.MaterializedView}[node.Materialized], node.IfExists, false)
	case *syntax.AlterMaterializedView:
		return s.alterMaterializedView(node)
	case *syntax.Analyze:
		return s.analyze(node)
	case *syntax.UpdateStatistics:
		return s.updateStatistics(node)
	case *syntax.AlterConstraints:
		return s.alterConstraints(node)
	case *syntax.AlterIndex:
		return s.alterIndex(node)
	case *syntax.CreateMacro:
		return s.createMacro(node)
	case *syntax.CreateFunction:
		return s.createFunction(node)
	case *syntax.DropFunction:
		return s.dropFunction(node)
	default:
		return diag.New(diag.Bug, "no way to run %T", node)
	}
}

func hasCode(err error, code hive.Code) bool {
	failure, ok := errors.AsType[*hive.Failure](err)
	return ok && failure.Code == code
}

// completeTable gives a new table, whose folder has not been made yet, what its statement says beyond its shape.
func (s *statement) completeTable(node *syntax.CreateTable, table *catalog.Table) (err error) {
	constraints := node.Constraints
	for _, c := range append(node.Columns[:len(node.Columns):len(node.Columns)], node.PartitionKeys...) {
		constraints = append(constraints, c.Constraints...)
	}
	if err := s.environment().Constrain(s.command, table, constraints, s.database); err != nil {
		return err
	}
	if node.Materialized != nil {
		if err := s.materialize(node, table); err != nil {
			return err
		}
	}
	if node.Like == nil && sortedByBuckets(table.Buckets) {
		table.Properties[sortedPrefix] = "TRUE"
	}
	if node.As != nil || len(table.PartitionKeys) > 0 {
		return nil
	}
	owned := node.Location == nil || node.Like == nil && table.Kind == catalog.Managed && s.Has(release.ColumnStatistics)
	return s.startStatistics(table, table.Properties, table.Storage.Location, !owned)
}

func (s *statement) createMacro(node *syntax.CreateMacro) error {
	macro, err := s.environment().DefineMacro(s.command, node)
	if s.macros == nil {
		s.macros = map[string]*hive.Macro{}
	}
	if err == nil {
		s.macros[node.Name.Text] = macro
	}
	return err
}

func (s *statement) dropFunction(node *syntax.DropFunction) error {
	if dropped, err := s.dropDefined(node); dropped || err != nil {
		return err
	}
	switch name := node.Name.Table; {
	case node.Temporary && node.Name.Database == "" && s.macros[name] != nil:
		delete(s.macros, name)
	case node.Name.Database == "" && hive.IsReserved(name):
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("%s is built in, and cannot be dropped", name))
	case !node.IfExists && !s.flag(dropMissing):
		return s.failed(hive.UnknownFunction, node.Name, diag.Errorf("there is no function %s", name))
	}
	return nil
}
