package hive

import (
	"strings"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// operatorBuiltins lets a script call an operator as a function, with a symbol in backticks, and a cast by its type's name.
func operatorBuiltins() []*Builtin {
	const numbers, integers, values = "number, number -> number", "integer, integer -> integer", "any, any -> boolean"
	var all []*Builtin
	for _, row := range [...]struct{ names, symbol, signature, help, example string }{
		{"+", "+", numbers, "The sum. It also adds an interval to a time.", "1 + 2 => 3"},
		{"-", "-", "number, number? -> number", "The difference, or the negative. Two times differ by an interval.", "1 - 2 => -1"},
		{"*", "*", numbers, "The product.", "2 * 3 => 6"},
		{"/", "/", numbers, "The quotient, as a double unless a decimal takes part.", "7 / 2 => 3.5"},
		{"div", "div", "integer, integer -> bigint", "The whole part of the quotient.", "7 DIV 2 => 3"},
		{"%", "%", numbers, "The remainder, with the sign of the first number.", "-7 % 2 => -1"},
		{"&", "&", integers, "The bits that both have.", "6 & 3 => 2"},
		{"|", "|", integers, "The bits that either has.", "6 | 3 => 7"},
		{"^", "^", integers, "The bits that just one has.", "6 ^ 3 => 5"},
		{"~", "~", "integer -> integer", "Every bit turned over.", "~6 => -7"},
		{"= ==", "=", values, "Whether the values are equal.", "1 = '1.0' => true"},
		{"<=>", "<=>", values, "Whether the values are equal or both null: IS NOT DISTINCT FROM.", "NULL <=> NULL => true"},
		{"<> !=", "<>", values, "Whether the values differ.", "1 <> 2 => true"},
		{"<", "<", values, "Whether the first is less.", "'10' < '9' => true"},
		{"<=", "<=", values, "Whether the first is less or equal.", "1 <= 1 => true"},
		{">", ">", values, "Whether the first is greater.", "'10' > 9 => true"},
		{">=", ">=", values, "Whether the first is greater or equal.", "1 >= 2 => false"},
		{"and", "and", "boolean, boolean... -> boolean", "Whether all are true.", "NULL AND false => false"},
		{"or", "or", "boolean, boolean... -> boolean", "Whether any is true.", "NULL OR true => true"},
		{"not !", "not", "boolean -> boolean", "The opposite.", "NOT true => false"},
		{"in", "in", "any, any... -> boolean", "Whether the first equals one of the others.", "(1, 'a') IN ((1, 'b'), (1, 'a')) => true"},
		{"like", "like", "string, string -> boolean", "Whether the string fits a pattern, in which % is any text and _ any character.", "'abc' LIKE 'a_%' => true"},
		{"likeany", "like any", "string, string... -> boolean", "Whether the string fits one of the patterns.", "'abc' LIKE ANY ('x%', '%c') => true"},
		{"likeall", "like all", "string, string... -> boolean", "Whether the string fits every pattern.", "'abc' LIKE ALL ('x%', '%c') => false"},
		{"rlike regexp", "rlike", "string, string -> boolean", "Whether a Java regular expression matches part of the string.", "'abc' RLIKE 'b+' => true"},
		{"istrue", "is true", "boolean -> boolean", "Whether the value is true. Never null.", "NULL IS TRUE => false"},
		{"isfalse", "is false", "boolean -> boolean", "Whether the value is false. Never null.", "false IS FALSE => true"},
		{"isnottrue", "not is true", "boolean -> boolean", "Whether the value is false or null.", "NULL IS NOT TRUE => true"},
		{"isnotfalse", "not is false", "boolean -> boolean", "Whether the value is true or null.", "NULL IS NOT FALSE => true"},
	} {
		all = append(all, declare(row.names, row.signature, row.help, row.example, func(b *binder, node *syntax.Call, args []value) value {
			symbol, negated := strings.CutPrefix(row.symbol, "not ")
			v := b.bindOperator(&syntax.Operator{Span: node.Span, Symbol: symbol, Args: node.Args}, args)
			if negated {
				return test(function.Not, v)
			}
			return v
		}))
	}
	for _, row := range [...]struct {
		kind    types.Kind
		example string
	}{
		{types.Boolean, "(2) => true"}, {types.TinyInt, "('7') => 7"}, {types.SmallInt, "('7') => 7"}, {types.Int, "(2.9) => 2"}, {types.BigInt, "(2.9) => 2"},
		{types.Float, "(1) => 1.0"}, {types.Double, "(1) => 1.0"}, {types.String, "(true) => TRUE"}, {types.Binary, "('a') => a"},
		{types.Date, "('2024-2-9') => 2024-02-09"}, {types.Timestamp, "('2024-2-9') => 2024-02-09 00:00:00"},
	} {
		name := row.kind.String()
		all = append(all, declare(name, "any -> "+name, "CAST(x AS "+name+").", name+row.example, castTo(row.kind)))
	}
	return all
}

func castTo(kind types.Kind) rule {
	return func(b *binder, node *syntax.Call, args []value) value { return b.cast(node, args[0], types.Of(kind)) }
}
