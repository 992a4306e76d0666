package hive

import (
	"strings"

	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func stringBuiltins() []*Builtin {
	return []*Builtin{
		declare("length", "string -> int", "The number of characters, or of a binary's bytes.", "length('año') => 3", (*binder).length),
		declare("char_length character_length", "string -> int", "The number of characters, also in a binary.", "char_length('año') => 3",
			func(b *binder, node *syntax.Call, args []value) value {
				return call(hivefn.Length, types.Of(types.Int), b.passed(node.Args[0], args[0], "string or binary"))
			}),
		declare("octet_length", "string or binary -> int", "The number of bytes.", "octet_length('año') => 4", withKernel(hivefn.ByteLength)),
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
		declare("locate", "string, string, int? -> int", "Where the first string occurs in the second, from a position on, or 0.", "locate('a', 'banana', 3) => 4", (*binder).locate),
		declare("find_in_set", "string, string -> int", "The place of a string in a list apart by commas, from 1, or 0.", "find_in_set('b', 'a,b,c') => 2", nil),
		declare("substring_index", "text, text, int -> string", "What precedes that occurrence of a delimiter or, for a negative count, follows it.", "substring_index('a.b.c', '.', -2) => b.c", nil),
		declare("lpad", "string, int, string -> string", "The string padded on the left, or cut, to a length.", "lpad('7', 3, '0') => 007", nil),
		declare("rpad", "string, int, string -> string", "The string padded on the right, or cut, to a length.", "rpad('a', 4, '.-') => a.-.", nil),
		declare("repeat", "string, int -> string", "The string so many times.", "repeat('ab', 2) => abab", nil),
		declare("space", "int -> string", "So many spaces.", "length(space(3)) => 3",
			func(b *binder, node *syntax.Call, args []value) value {
				return b.checked(node, text("hive.repeat", literal(types.String, " "), b.passed(node.Args[0], args[0], "int")))
			}),
		declare("initcap", "text -> string", "The string in lower case, with a capital after each white space.", "initcap('mAry o-neil') => Mary O-neil", nil),
		declare("translate", "text, text, text -> string", "The string with each character of the second replaced by that of the third, or dropped if there is none.", "translate('abcd', 'abd', 'xy') => xyc", nil),
		declare("ascii", "string -> int", "The first byte, with its sign, or 0.", "ascii('A') => 65", nil),
		declare("chr", "number -> string", "The Latin-1 character of a number, modulo 256.", "chr(65) => A", (*binder).character),
		declare("levenshtein", "text, text -> int", "How many edits make one string the other.", "levenshtein('cart', 'chat') => 2", nil),
		declare("soundex", "text -> string", "The Soundex code, or null for letters outside A to Z.", "soundex('Robert') => R163", nil),
		declare("sentences", "string, string?, string? -> array<array<string>>", "The words of each sentence. A language and a country may follow; Thai is refused.",
			`sentences('Go on. It is 2.5 km!') => [["Go","on"],["It","is","2.5","km"]]`, (*binder).sentences),
		declare("printf", "text, any...? -> string", "The values as Java's Formatter prints them. %t is refused.", "printf('%03d %.1f %s', 7, 2.25, 'a') => 007 2.3 a", (*binder).printf),
		declare("format_number", "number, int or string -> string", "The number with commas and so many places, or by a constant pattern of Java's DecimalFormat.",
			"format_number(1234.565, 2) => 1,234.56", (*binder).formatNumber),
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

// withKernel is plain, for a builtin whose kernel has another name.
func withKernel(name string) rule {
	return func(b *binder, node *syntax.Call, args []value) value { return b.plainAs(name, node, args) }
}

// locate finds nothing from a null position, as in GenericUDFLocate.
func (b *binder) locate(node *syntax.Call, args []value) value {
	start := literal(types.Int, int32(1))
	if len(args) == 3 {
		start = coalesce(b.forced(node.Args[2], args[2], types.Int), literal(types.Int, int32(0)))
	}
	return call(hivefn.Locate, start.typ, append(b.asStrings(node, args[:2]), start)...)
}

func (b *binder) character(node *syntax.Call, args []value) value {
	code := b.numberArgument(node, args, 0)
	if !code.typ.IsInteger() {
		// UDFChr tests the sign before it drops the fraction.
		code = convert(call(hivefn.Floor, types.Of(types.BigInt), convert(code, types.Of(types.Double))), types.Of(types.BigInt))
	}
	return text("hive.chr", convert(code, types.Of(types.BigInt)))
}

func (b *binder) sentences(node *syntax.Call, args []value) value {
	if args = b.asStrings(node, args); len(args) > 1 {
		if language, _ := b.constant(args[1]).(string); strings.EqualFold(language, "th") {
			b.refuse(node.Args[1], "sentences in Thai")
		}
	}
	return b.plain(node, args[:1])
}

// printf passes what GenericUDFPrintf does: a decimal as a double, and what has no Java primitive as its toString.
func (b *binder) printf(node *syntax.Call, args []value) value {
	args[0] = b.passed(node.Args[0], args[0], "text")
	for i, arg := range args[1:] {
		switch t := arg.typ; {
		case t.Kind == types.Decimal:
			arg = convert(arg, types.Of(types.Double))
		case t.Kind == types.Char:
			arg = padded(arg)
		case t.Kind == types.Binary:
			arg = text(hivefn.Trim, text("hive.regexp_replace", text(hivefn.Lower, text("hive.hex", arg)), literal(types.String, ".."), literal(types.String, "$0 ")))
		case !t.IsNumber() && t.Kind != types.Boolean:
			arg = b.passed(node.Args[i+1], arg, "string")
		}
		args[i+1] = arg
	}
	return b.checked(node, text(hivefn.Printf, args...))
}

func (b *binder) formatNumber(node *syntax.Call, args []value) value {
	number, form := args[0], args[1]
	switch t := number.typ; {
	case t.IsFloat(), t.Kind == types.Void:
		number = convert(number, types.Of(types.Double))
	case t.IsNumber():
		number = convert(number, t.AsDecimal())
	default:
		b.fail(WrongArgumentType, node.Args[0], "this must be a number, but is %s", t)
	}
	if form.typ.Kind == types.String {
		form = literal(types.String, b.constantText(node.Args[1], form, "a pattern"))
	} else {
		form = convert(b.passed(node.Args[1], form, "bigint"), types.Of(types.Int))
	}
	return b.checked(node, text(hivefn.FormatNumber, number, form))
}
