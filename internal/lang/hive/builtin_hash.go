package hive

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

func encodingBuiltins() []*Builtin {
	return []*Builtin{
		declare("hex", "integer or string or binary -> string", "An integer, or each byte, in hexadecimal.", "hex(255), hex('Az') => FF | 417A",
			func(b *binder, node *syntax.Call, args []value) value {
				if args[0].typ.IsInteger() {
					return text(hivefn.HexOfNumber, convert(args[0], types.Of(types.BigInt)))
				}
				return text(kernelOf(node), b.passed(node.Args[0], args[0], "string or binary"))
			}),
		declare("unhex", "string -> binary", "The bytes that hexadecimal digits stand for, or null.", "unhex('417A') => Az", nil),
		declare("bin", "bigint -> string", "The integer in base 2.", "bin(5) => 101", nil),
		declare("conv", "string, int, int -> string", "A number in one base, written in another. It is unsigned unless the second base is negative.", "conv('ff', 16, 10) => 255", nil),
		declare("base64", "binary -> string", "The bytes in Base64.", "base64(binary('ab')) => YWI=", nil),
		declare("unbase64", "string -> binary", "The bytes that Base64 stands for. Other characters are skipped.", "unbase64('YWI=') => ab", nil),
		declare("encode", "text, text -> binary", "The string's bytes in a character set.", "hex(encode('ñ', 'UTF-16BE')) => 00F1", nil),
		declare("decode", "binary, text -> string", "The string that bytes stand for in a character set.", "decode(unhex('F1'), 'ISO-8859-1') => ñ", nil),
		declare("ewah_bitmap_and", "array<bigint>, array<bigint> -> array<bigint>", "The bits that two bitmaps of Hive 2's indexes both have.",
			"ewah_bitmap_and(array(128, 1, 4, 5, 0), array(200, 4, 8, 25769803778, 1, 2, 3, 0)) => [200,3,4,8589934594,1,4,2]", (*binder).bitmaps),
		declare("ewah_bitmap_or", "array<bigint>, array<bigint> -> array<bigint>", "The bits that either has.",
			"ewah_bitmap_or(array(128, 1, 4, 5, 0), array(200, 4, 8, 25769803778, 1, 2, 3, 0)) => [200,3,5,17179869189,2,3,0]", (*binder).bitmaps),
		declare("ewah_bitmap_empty", "array<bigint> -> boolean", "Whether such a bitmap has no bit set.", "ewah_bitmap_empty(array(0, 1, 4, 0, 0)) => true", (*binder).bitmaps),
	}
}

func (b *binder) bitmaps(node *syntax.Call, args []value) value {
	for i, arg := range args {
		if arg.typ.Kind == types.Array && arg.typ.Element().IsInteger() {
			args[i] = b.each(arg, func(word value) value { return convert(word, types.Of(types.BigInt)) })
		}
	}
	return b.plain(node, args)
}

func hashBuiltins() []*Builtin {
	const masks = "int?, any...? -> the same type"
	return []*Builtin{
		declare("hash", "any...? -> int", "The hash by which Hive 2 puts rows in buckets.", "hash('a', 1) => 3008",
			func(_ *binder, _ *syntax.Call, args []value) value { return hashOf(args) }),
		declare("murmur_hash", "any...? -> int", "The hash by which Hive 3 puts rows in buckets.", "murmur_hash(NULL) => 0",
			func(_ *binder, _ *syntax.Call, args []value) value {
				hash := hashOf(args)
				hash.Function = hivefn.MurmurHash
				return hash
			}),
		declare("crc32", "string or binary -> bigint", "The CRC-32 checksum.", "crc32('a') => 3904355907", nil),
		declare("md5", "string or binary -> string", "The MD5 digest, in hexadecimal.", "md5('a') => 0cc175b9c0f1b6a831c399e269772661", nil),
		declare("sha1 sha", "string or binary -> string", "The SHA-1 digest.", "sha1('a') => 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8", nil),
		declare("sha2", "string or binary, int -> string", "The SHA-2 digest of a constant size: 224, 256 (or 0), 384 or 512.", "substr(sha2('a', 256), 1, 8) => ca978112",
			func(b *binder, node *syntax.Call, args []value) value {
				if len(expr.Columns(args[1].Expr)) > 0 {
					b.fail(WrongArgumentType, node.Args[1], "the size must be a constant")
				}
				args[1] = literal(types.Int, b.constant(b.passed(node.Args[1], args[1], "int")))
				return b.plain(node, args)
			}),
		declare("aes_encrypt", "string or binary, string or binary -> binary", "The value under AES in ECB mode, or null unless the key has 16, 24 or 32 bytes.",
			"hex(aes_encrypt('a', '0123456789abcdef')) => 0950013D77ED2905CE50637ECA5442EE", nil),
		declare("aes_decrypt", "binary, string or binary -> binary", "What aes_encrypt was given, or null.", "aes_decrypt(aes_encrypt('a', '0123456789abcdef'), '0123456789abcdef') => a", nil),
		declare("mask", "any, any...? -> the same type", "Hides a string, an integer or a date; other types give null. Constants may follow, to replace capitals, small letters, digits, "+
			"other characters, an integer's digits, and the day, month (from 0) and year. -1 keeps the original.", "mask('Ab-12'), mask(345) => Xx-nn | 111", (*binder).mask),
		declare("mask_first_n", "any, "+masks, "Hides the first characters or digits, by default 4. The constants of mask may follow.", "mask_first_n('Ab-12', 2) => Xx-12", (*binder).mask),
		declare("mask_last_n", "any, "+masks, "Hides the last ones.", "mask_last_n('Ab-12', 2) => Ab-nn", (*binder).mask),
		declare("mask_show_first_n", "any, "+masks, "Hides all but the first ones.", "mask_show_first_n('Ab-12', 1) => Ax-nn", (*binder).mask),
		declare("mask_show_last_n", "any, "+masks, "Hides all but the last ones.", "mask_show_last_n('Ab-12', 1) => Xx-n2", (*binder).mask),
		declare("mask_hash", "any -> the same type", "A digest of a string. Other types give null.", "mask_hash('a') => 0cc175b9c0f1b6a831c399e269772661", (*binder).maskHash),
	}
}

// masked follows BaseMaskUDF, whose result has the widest type of its kind, and is null for a kind that body does not take.
func (b *binder) masked(node *syntax.Call, v value, takes bool, body func(value) value) value {
	result := v.typ
	switch result.Kind {
	case types.Char, types.Varchar:
		result.Length = types.MaxLength(result.Kind)
	case types.Decimal:
		result = types.DecimalOf(types.MaxPrecision, 18)
	default:
	}
	switch {
	case !result.IsPrimitive():
		b.fail(WrongArgumentType, node.Args[0], "%s cannot take %s", node.Name.Text, v.typ)
	case result.IsText():
		return convert(body(b.passed(node.Args[0], padded(v), "string")), result)
	case takes:
		return body(v)
	}
	return literalOf(result, nil)
}

func (b *binder) maskHash(node *syntax.Call, args []value) value {
	return b.masked(node, args[0], false, func(v value) value {
		if b.has(release.MaskWithSHA) {
			return text("hive.sha2", v, literal(types.Int, int32(256)))
		}
		return text("hive.md5", v)
	})
}

// mask follows MaskTransformer, which takes the default in the place of an option that is no constant or out of range.
func (b *binder) mask(node *syntax.Call, args []value) value {
	m := hivefn.Masking{Count: 4, Upper: 'X', Lower: 'x', Digit: 'n', Other: hivefn.Unmasked, Number: 1, Day: 1}
	name, options := node.Name.Text, []*int32{&m.Count, &m.Upper, &m.Lower, &m.Digit, &m.Other, &m.Number, &m.Day, &m.Month, &m.Year}
	if name == "mask" {
		m.Count, options = math.MaxInt32, options[1:]
	}
	m.Last, m.Shown = int32(strings.Count(name, "last")), int32(strings.Count(name, "show"))
	for i, option := range options[:min(len(options), len(args)-1)] {
		arg := args[i+1]
		printed, _ := b.constant(b.passed(node.Args[i+1], arg, "string")).(string)
		number, err := strconv.ParseInt(printed, 10, 64)
		switch isCharacter := slices.Contains([]*int32{&m.Upper, &m.Lower, &m.Digit, &m.Other}, option); {
		case printed == "":
		case isCharacter && (!arg.typ.IsInteger() || arg.typ.Kind == types.TinyInt):
			*option, _ = utf8.DecodeRuneInString(printed)
		case err != nil:
			b.fail(WrongArgumentType, node.Args[i+1], "this must be an integer")
		default:
			*option = int32(number)
		}
	}
	if m.Number < 0 || m.Number > 9 {
		m.Number = 1
	}
	if m.Day != hivefn.Unmasked && (m.Day < 1 || m.Day > 31) {
		m.Day = 1
	}
	if m.Month < hivefn.Unmasked || m.Month > 11 {
		m.Month = 0
	}
	if m.Year != hivefn.Unmasked && !b.has(release.MaskedYears) {
		m.Year += 1900
	}
	return b.masked(node, args[0], args[0].typ.IsInteger() || args[0].typ.Kind == types.Date, func(v value) value {
		all := []value{v}
		for _, field := range m.Fields() {
			all = append(all, literal(types.Int, *field))
		}
		return call(hivefn.Mask, v.typ, all...)
	})
}
