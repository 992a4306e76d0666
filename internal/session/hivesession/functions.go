package hivesession

import (
	"errors"
	"maps"
	"slices"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// describeFunction succeeds for a name that is unknown, as Hive does.
func (s *statement) describeFunction(node *syntax.DescribeFunction) error {
	lines := []string{"Function '" + node.Name + "' does not exist."}
	if defined, err := s.describeDefined(node); err != nil {
		return err
	} else if s.macros[node.Name] != nil {
		lines = []string{"There is no documentation for function '" + node.Name + "'"}
	} else if defined != nil {
		lines = defined
	} else if f := hive.FindBuiltin(node.Name); f != nil {
		lines = f.Describe(node.Name, node.Extended)
	}
	return errors.Join(s.printHeader("tab_name"), s.printLines(lines))
}

// showFunctions lists nothing for a regular expression that is not valid, as Registry.getFunctionNames does.
func (s *statement) showFunctions(node *syntax.ShowFunctions) error {
	names, err := s.definedNames()
	if err != nil {
		return err
	}
	names = slices.AppendSeq(append(names, hive.BuiltinNames()...), maps.Keys(s.macros))
	slices.Sort(names)
	if names = slices.Compact(names); node.Like || node.Pattern == nil {
		names, err := s.matching(names, wildcards(node.Pattern))
		return errors.Join(err, s.printHeader("tab_name"), s.printLines(names))
	}
	if regex, invalid := javalike.CompileRegex(node.Pattern.Value); invalid != nil {
		names = nil
	} else if names, err = regex.Filter(names); err != nil {
		return err
	}
	return errors.Join(s.printHeader("tab_name"), s.printLines(names))
}
