package hivesession

import (
	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// runMetadata runs the statements about views, statistics and the like.
func (s *statement) runMetadata(node syntax.Statement) error {
	switch node := node.(type) {
	case *syntax.CreateView:
		return s.createView(node)
	case *syntax.AlterView:
		return s.alterView(node)
	case *syntax.DropView:
		return s.dropKind(node.Name, map[bool]catalog.TableKind{false: catalog.VirtualView, true: catalog.MaterializedView}[node.Materialized], node.IfExists)
	case *syntax.Analyze:
		return s.analyze(node)
	case *syntax.UpdateStatistics:
		return s.updateStatistics(node)
	case *syntax.CreateMaterializedView, *syntax.AlterMaterializedView:
		return syntax.Refusal("materialized views")
	default:
		return diag.New(diag.Bug, "no way to run %T", node)
	}
}
