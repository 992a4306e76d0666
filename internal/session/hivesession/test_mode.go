package hivesession

import (
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// prefixTargets renames, under hive.test.mode, the tables that Hive finds through BaseSemanticAnalyzer.TableSpec.
func (s *statement) prefixTargets(node syntax.Statement) {
	if !s.flag(hive.TestMode) {
		return
	}
	switch prefix := s.Property(hive.TestPrefix); node := node.(type) {
	case *syntax.Insert:
		node.Table.Table = prefix + node.Table.Table
	case *syntax.MultiInsert:
		for _, insert := range node.Inserts {
			s.prefixTargets(insert)
		}
	case *syntax.Load:
		node.Table.Table = prefix + node.Table.Table
	case *syntax.Export:
		node.Table.Table = prefix + node.Table.Table
	}
}
