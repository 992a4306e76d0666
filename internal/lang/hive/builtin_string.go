package hive

import (
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func stringBuiltins() []*Builtin {
	return []*Builtin{
		declare("length char_length character_length", "string -> int", "The number of characters, or of a binary's bytes.", "length('año') => 3", (*binder).length),
		declare("lower lcase", "string -> string", "The string in lower case.", "lower('Año') => año", (*binder).keepingType),
		declare("upper ucase", "string -> string", "The string in upper case.", "upper('Maß') => MASS", (*binder).keepingType),
		declare("concat", "string... -> string", "The strings, or binaries, joined.", "concat('a', 1) => a1",
			func(b *binder, node *syntax.Call, args []value) value { return b.concat(node, args) }),
		declare("concat_ws", "string, string or array... -> string", "The strings that are not null, joined by the first.", "concat_ws('-', 'a', array('b', 'c')) => a-b-c", (*binder).concatWS),
		declare("substr substring", "string, int, int? -> string", "The part from a position, counted from 1 or back from the end, up to a length.", "substr('sengi', -3, 2) => ng", (*binder).substring),
		declare("trim", "string -> string", "The string without spaces at either end. Tabs stay.", "length(trim(' a ')) => 1", nil),
		declare("ltrim", "string -> string", "The string without leading spaces.", "ltrim('  a') => a", nil),
		declare("rtrim", "string -> string", "The string without trailing spaces.", "rtrim('a  ') => a", nil),
		declare("instr", "string, string -> int", "Where the second string first occurs in the first, from 1, or 0.", "instr('año', 'o') => 3", nil),
		declare("reverse", "string -> string", "The characters in reverse order.", "reverse('año') => oña", nil),
		declare("replace", "string, string, string -> string", "The first string with each occurrence of the second replaced by the third.", "replace('a.b', '.', '-') => a-b", nil),
		declare("split", "string, string -> array<string>", "The pieces between matches of a regular expression, empty ones included.", `split('a,,b', ',') => ["a","","b"]`, nil),
		declare("regexp_extract", "string, string, int? -> string", "A group of the first match, by default group 1, or '' if nothing matches.", "regexp_extract('abc', '(a)(b)(c)') => a", nil),
		declare("regexp_replace", "string, string, string -> string", "The string with each match replaced. $1 stands for a group.", "regexp_replace('abc', '(b)', '$1$1') => abbc", nil),
	}
}

func (b *binder) length(node *syntax.Call, args []value) value {
	if args[0].typ.Kind == types.Binary {
		return call(hivefn.ByteLength, types.Of(types.Int), args[0])
	}
	return b.plain(node, args)
}

// keepingType gives a char or a varchar for one.
func (b *binder) keepingType(node *syntax.Call, args []value) value {
	if t := args[0].typ; t.Length > 0 {
		return asMade(b.plain(node, args), t)
	}
	return b.plain(node, args)
}

func (b *binder) substring(node *syntax.Call, args []value) value {
	if args[0].typ.Kind != types.Binary {
		return b.plain(node, args)
	}
	for i := 1; i < len(args); i++ {
		args[i] = b.argument(node.Args[i], args[i], types.Of(types.Int))
	}
	return call(hivefn.Substring, args[0].typ, args...)
}
