package hbaseshell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/store/hbase"
	"github.com/sengi-project/sengi/internal/tool/hbaseshell/ruby"
)

func (s *Shell) table(name ruby.Value) hbase.Table {
	return must(s.client().Table(s.ctx, tableName(name))).Clone()
}

func (s *Shell) lookUp(name ruby.Value) (table hbase.Table, exists bool) {
	table, err := s.client().Table(s.ctx, tableName(name))
	if errors.Is(err, hbase.TableNotFound) {
		return table, false
	}
	return must(table, err).Clone(), true
}

// existing takes the message for a table that is missing.
func (s *Shell) existing(name ruby.Value, missing string) hbase.Table {
	table, exists := s.lookUp(name)
	if !exists {
		reject(missing, name)
	}
	return table
}

func (s *Shell) exists(args []ruby.Value) ruby.Value {
	_, exists := s.lookUp(ruby.Text(args[0]))
	s.printf("Table %s %s\n", ruby.Text(args[0]), map[bool]string{true: "does exist", false: "does not exist"}[exists])
	return exists
}

// matcher compiles a Java pattern, where nil matches everything.
func matcher(pattern ruby.Value, whole bool) func(name string) bool {
	if pattern == nil {
		return func(string) bool { return true }
	}
	regex, err := javalike.CompileRegex(ruby.Text(pattern))
	if err != nil {
		ruby.Raise("Java::JavaUtilRegex::PatternSyntaxException", "%s", diag.From(err).Message)
	}
	return func(name string) bool {
		if whole {
			return must(regex.Matches([]byte(name)))
		}
		return must(regex.Find([]byte(name)))
	}
}

// tablesMatching tries a pattern on both spellings of a name in the default namespace.
func (s *Shell) tablesMatching(pattern ruby.Value) (names []string) {
	matches := matcher(pattern, true)
	for _, table := range must(s.client().Tables(s.ctx)) {
		namespace, qualifier := table.Name.Split()
		if matches(string(table.Name)) || matches(namespace+":"+qualifier) {
			names = append(names, string(table.Name))
		}
	}
	return names
}

func (s *Shell) list(args []ruby.Value) ruby.Value {
	names := s.tablesMatching(args[0])
	s.listing("TABLE", names)
	return ruby.Strings(names)
}

// stateQuery returns is_disabled or is_enabled.
func stateQuery(disabled bool) func(*Shell, []ruby.Value) ruby.Value {
	return func(s *Shell, args []ruby.Value) ruby.Value {
		answer := s.table(args[0]).Disabled == disabled
		s.printf("%t\n", answer)
		return answer
	}
}

func (s *Shell) enable(args []ruby.Value) ruby.Value {
	if table := s.existing(args[0], "Table %s does not exist."); table.Disabled {
		check(s.client().EnableTable(s.ctx, table.Name))
	}
	return nil
}

func (s *Shell) disable(args []ruby.Value) ruby.Value {
	if table := s.existing(args[0], "Table %s does not exist."); !table.Disabled {
		check(s.client().DisableTable(s.ctx, table.Name))
	}
	return nil
}

func (s *Shell) drop(args []ruby.Value) ruby.Value {
	table := s.existing(args[0], "Table %s does not exist.")
	if !table.Disabled {
		reject("Table %s is enabled. Disable it first.", args[0])
	}
	check(s.client().DeleteTable(s.ctx, table.Name))
	return nil
}

// forAll returns a command that asks, and then acts on the tables that it has listed.
func forAll(verb, done string, act func(hbase.Client, context.Context, hbase.TableName) error) func(*Shell, []ruby.Value) ruby.Value {
	return func(s *Shell, args []ruby.Value) ruby.Value {
		names := s.tablesMatching(ruby.Text(args[0]))
		if len(names) == 0 {
			s.printf("No tables matched the regex %s\n", ruby.Text(args[0]))
			return nil
		}
		if s.line(strings.Join(names, "\n")); !s.confirm(fmt.Sprintf("%s the above %d tables", verb, len(names))) {
			return nil
		}
		var failed []string
		for _, name := range names {
			if err := act(s.client(), s.ctx, hbase.TableName(name)); err != nil {
				check(s.ctx.Err())
				s.printf("table:%s, error:%v\n", name, err)
				failed = append(failed, name)
			}
		}
		if s.printf("%d tables successfully %s\n", len(names)-len(failed), done); len(failed) > 0 {
			s.printf("%d tables not %s due to an exception: %s\n", len(failed), done, strings.Join(failed, ","))
		}
		return nil
	}
}

func truncater(keepSplits bool) func(*Shell, []ruby.Value) ruby.Value {
	return func(s *Shell, args []ruby.Value) ruby.Value {
		s.printf("Truncating '%s' table (it may take a while):\n", ruby.Text(args[0]))
		table := s.table(args[0])
		if !table.Disabled {
			s.line("Disabling table...")
			check(s.client().DisableTable(s.ctx, table.Name))
		}
		s.line("Truncating table...")
		check(s.client().TruncateTable(s.ctx, table.Name, keepSplits))
		return nil
	}
}

// compacter returns a command that works on all families, whichever is named.
func compacter(major bool) func(*Shell, []ruby.Value) ruby.Value {
	return func(s *Shell, args []ruby.Value) ruby.Value {
		check(s.client().Compact(s.ctx, tableName(args[0]), major))
		return nil
	}
}

// tableReference is what create and get_table return.
type tableReference struct {
	shell *Shell
	name  hbase.TableName
}

func (s *Shell) getTable(args []ruby.Value) ruby.Value { return tableReference{s, tableName(args[0])} }

func (t tableReference) String() string { return "Hbase::Table - " + string(t.name) }

const tableMethods = "put get scan count delete deleteall incr get_counter get_splits append enable disable flush drop describe snapshot"

func (t tableReference) Call(ctx context.Context, method string, args []ruby.Value) (ruby.Value, bool) {
	switch s := t.shell; {
	case hasWord(tableMethods, method):
		return s.perform(ctx, s.find(method), append([]ruby.Value{string(t.name)}, args...)), true
	case method == "help":
		return s.help(append(args, "table_help")[0]), true
	case method == "get_all_columns":
		s.ctx = ctx
		columns := new(ruby.Array)
		for _, family := range s.table(string(t.name)).Families {
			columns.Items = append(columns.Items, family.Name+":")
		}
		return columns, true
	case method == "close":
		return nil, true
	}
	return string(t.name), method == "name"
}
