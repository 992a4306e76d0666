package hive

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// The properties that decide how a select list is named.
const (
	QuotedIdentifiers = "hive.support.quoted.identifiers"
	AliasPrefix       = "hive.autogen.columnalias.prefix.label"
	AliasFromFunction = "hive.autogen.columnalias.prefix.includefuncname"
)

// knows reports whether a node is a name, or a table's column, that the scope has.
func (s *scope) knows(node syntax.Expr) bool {
	switch node := node.(type) {
	case *syntax.Column:
		isNamed := func(c column) bool { return c.name == node.Text }
		return slices.ContainsFunc(s.columns, isNamed) || slices.ContainsFunc(s.aliases, isNamed)
	case *syntax.Member:
		table, ok := node.Of.(*syntax.Column)
		return ok && (s.knows(table) || slices.ContainsFunc(s.columns, func(c column) bool { return c.table == table.Text && c.name == node.Name.Text }))
	default:
		return false
	}
}

// preferGrouped narrows columns of one name to those in GROUP BY, since Hive sees no others after it.
func (s *scope) preferGrouped(found []column) []column {
	if len(found) == 1 || s.grouping == nil {
		return found
	}
	grouped := slices.DeleteFunc(slices.Clone(found), func(c column) bool {
		return !slices.ContainsFunc(s.grouping.written, func(key syntax.Expr) bool {
			member, ok := key.(*syntax.Member)
			return ok && member.Name.Text == c.name && s.qualifier(member).Text == c.table
		})
	})
	if len(grouped) == 0 {
		return found
	}
	return grouped
}

// hides reports whether a column of FROM is gone after GROUP BY, so that its name is free for an alias.
func (g *grouping) hides(name string) bool {
	return len(g.written) > 0 && !slices.ContainsFunc(g.written, func(key syntax.Expr) bool {
		_, isPosition := key.(*syntax.Literal)
		return isPosition || slices.Contains(treeWords(key), name)
	})
}

// withoutDatabase makes table.column of database.table.column.
func (b *binder) withoutDatabase(s *scope, node *syntax.Member) *syntax.Member {
	table, ok := node.Of.(*syntax.Member)
	if !ok || s.knows(table) {
		return node
	}
	short := &syntax.Member{Span: node.Span, Of: &syntax.Column{Name: table.Name}, Name: node.Name}
	if database, ok := table.Of.(*syntax.Column); ok && s.knows(short) && !slices.Contains(tablesOf(s.columns), database.Text) {
		if _, err := b.Table(syntax.TableName{Span: table.Span, Database: database.Text, Table: table.Name.Text}); err == nil {
			return short
		}
	}
	return node
}

// withStarsExpanded lists the columns that * stands for among a call's arguments.
func (b *binder) withStarsExpanded(s *scope, node *syntax.Call) *syntax.Call {
	isStar := func(arg syntax.Expr) bool { _, ok := arg.(*syntax.Star); return ok }
	if !slices.ContainsFunc(node.Args, isStar) || node.Name.Text == "count" && !node.Distinct {
		return node
	}
	expanded := *node
	expanded.Args = nil
	for _, arg := range node.Args {
		star, ok := arg.(*syntax.Star)
		if !ok {
			expanded.Args = append(expanded.Args, arg)
			continue
		}
		for _, c := range b.expandStar(s.columns, star) {
			if c.partitionKey {
				continue
			}
			name := syntax.Name{Span: star.Span, Text: c.name}
			if arg = (&syntax.Column{Name: name}); c.table != "" {
				arg = &syntax.Member{Span: star.Span, Of: &syntax.Column{Name: syntax.Name{Span: star.Span, Text: c.table}}, Name: name}
			}
			expanded.Args = append(expanded.Args, arg)
		}
	}
	return &expanded
}

// selectedColumns expands a select item that stands for several columns: *, or where
// backquotes hold regular expressions, one of those. It returns nil for any other item.
func (b *binder) selectedColumns(s *scope, item syntax.SelectItem) []column {
	star, name := &syntax.Star{Span: item.Expr.Place()}, syntax.Name{}
	switch node := item.Expr.(type) {
	case *syntax.Star:
		if item.Aliases == nil {
			return b.expandStar(s.columns, node)
		}
	case *syntax.Column:
		name = node.Name
	case *syntax.Member:
		star.Table, name = s.qualifier(node), node.Name
	}
	if b.Settings.Property(QuotedIdentifiers) != "none" || item.Aliases != nil || strings.Trim(name.Text, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return nil
	}
	// The name is in lower case, which \W and its like are not.
	pattern := strings.Trim(b.command.Text[name.Start:name.End], "`")
	matching := slices.DeleteFunc(b.expandStar(s.columns, star), func(c column) bool { return !b.matches(name, "(?i)\\A(?:"+pattern+")\\z", c.name) })
	if len(matching) == 0 {
		b.fail(InvalidColumn, name, "no column's name matches %s", pattern)
	}
	return matching
}

// maxGeneratedAlias is SemanticAnalyzer.AUTOGEN_COLALIAS_PRFX_MAXLENGTH.
const maxGeneratedAlias = 20

// generatedAlias names the select item at a place, which has no name of its own.
func (b *binder) generatedAlias(node syntax.Expr, place int) string {
	switch node.(type) {
	case *syntax.Call, *syntax.Cast:
		if b.flag(AliasFromFunction) {
			name := strings.Join(regexp.MustCompile(`\w+`).FindAllString(strings.Join(treeWords(node), " "), -1), "_")
			return strings.ToLower(name[:min(len(name), maxGeneratedAlias)]) + "_" + strconv.Itoa(place)
		}
	}
	return cmp.Or(strings.ToLower(b.Settings.Property(AliasPrefix)), "_c") + strconv.Itoa(place)
}

// treeWords lists the names and literals of an expression in the order of Hive's syntax tree.
func treeWords(node syntax.Expr) (words []string) {
	var parts []syntax.Expr
	switch node := node.(type) {
	case *syntax.Literal:
		return []string{node.Text}
	case *syntax.Column:
		return []string{node.Text}
	case *syntax.Member:
		return append(treeWords(node.Of), node.Name.Text)
	case *syntax.Cast:
		return treeWords(node.Value)
	case *syntax.Call:
		words, parts = []string{node.Name.Text}, node.Args
	case *syntax.Case:
		parts = slices.Concat([]syntax.Expr{node.Operand}, node.When, node.Then, []syntax.Expr{node.Else})
	case *syntax.Operator:
		words, parts = []string{node.Symbol}, node.Args
	}
	for _, part := range parts {
		words = append(words, treeWords(part)...)
	}
	return words
}

// matches tests text with a Java regular expression.
func (b *binder) matches(at syntax.Node, pattern, text string) bool {
	return b.constant(b.checked(at, test(hivefn.RLike, literal(types.String, text), literal(types.String, pattern)))) == true
}
