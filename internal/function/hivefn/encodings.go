package hivefn

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// HexOfNumber takes an Int64. Hex takes Bytes.
const HexOfNumber = "hive.hex_of_number"

func encodingFunctions() []function.Scalar {
	unsigned := func(base uint64) maker {
		return function.Always(function.Format(func(dst []byte, n int64) []byte { return appendInBase(dst, uint64(n), base) }))
	}
	return []function.Scalar{
		internal("hive.bin", unsigned(2)), internal(HexOfNumber, unsigned(16)), internal("hive.conv", rowwise(convertBase)),
		internal("hive.hex", function.Always(function.Format(appendHex))), internal("hive.unhex", rowwise(unhex)),
		internal("hive.base64", function.Always(function.Format(base64.StdEncoding.AppendEncode))),
		internal("hive.unbase64", function.Always(function.Format(func(dst, text []byte) []byte {
			dst, _ = javalike.AppendBase64Decoded(dst, text)
			return dst
		}))),
		fallible("hive.encode", recoding((*javalike.Coder).Encode)), fallible("hive.decode", recoding((*javalike.Coder).Decode)),
	}
}

const upperDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

func appendInBase(dst []byte, number, base uint64) []byte {
	var digits [64]byte
	at, shift := len(digits), bits.TrailingZeros64(base)
	for ; at == len(digits) || number > 0; at-- {
		if base == 1<<shift {
			digits[at-1], number = upperDigits[number&(base-1)], number>>shift
		} else {
			digits[at-1], number = upperDigits[number%base], number/base
		}
	}
	return append(dst, digits[at:]...)
}

// digitOf is 36 for a byte that is no digit in any base.
func digitOf(c byte) uint64 {
	return uint64(digitValues[c] - '0')
}

// digitValues has '0' plus the value of each byte as a digit.
const digitValues = "TTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTT0123456789TTTTTTT:;<=>?@ABCDEFGHIJKLMNOPQRSTTTTTT:;<=>?@ABCDEFGHIJKLMNOPQRSTTTTT" +
	"TTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTTT"

// convertBase follows UDFConv: it reads up to the first bad digit, saturates at 64 bits, and signs the result only for a negative base.
func convertBase(args []*vector.Vector, row int, out *vector.Vector) error {
	from, to := uint64(intAt(args[1], row)), intAt(args[2], row)
	if size := max(to, -to); from < 2 || from > 36 || size < 2 || size > 36 {
		out.SetNull(row)
		return nil
	}
	digits, negative := bytes.CutPrefix(args[0].Bytes(row), []byte("-"))
	var number uint64
	for ; len(digits) > 0 && digitOf(digits[0]) < from; digits = digits[1:] {
		high, low := bits.Mul64(number, from)
		if number, low = bits.Add64(low, digitOf(digits[0]), 0); high|low != 0 {
			number = math.MaxUint64
		}
	}
	switch large := int64(number) < 0; {
	case negative && to > 0 && large:
		number = math.MaxUint64
	case negative && to > 0, to < 0 && large:
		number, negative = -number, true
	}
	dst := out.Data()
	if negative && to < 0 {
		dst = append(dst, '-')
	}
	out.SetAppended(row, appendInBase(dst, number, uint64(max(to, -to))))
	return nil
}

func appendHex(dst, data []byte) []byte {
	start := len(dst)
	dst = slices.Grow(dst, 2*len(data))[:start+2*len(data)]
	for i, c := range data {
		binary.BigEndian.PutUint16(dst[start+2*i:], uint16(upperDigits[c>>4])<<8|uint16(upperDigits[c&15]))
	}
	return dst
}

// unhex reads each pair with Integer.parseInt, as UDFUnhex does, so that one may have a sign.
func unhex(args []*vector.Vector, row int, out *vector.Vector) error {
	dst, text := out.Data(), args[0].Bytes(row)
	for at := 1 - len(text)%2; at < len(text); at += 2 {
		first := byte('0')
		if at > 0 {
			first = text[at-1]
		}
		switch high, low := digitOf(first), digitOf(text[at]); {
		case high|low < 16:
			dst = append(dst, byte(high<<4|low))
		case low < 16 && (first == '+' || first == '-'):
			dst = append(dst, byte(low)*(','-first))
		default:
			out.SetNull(row)
			return nil
		}
	}
	out.SetAppended(row, dst)
	return nil
}

// recoding stops the job at what a constant character set cannot hold, and for one from a column replaces it, as GenericUDFEncode does.
func recoding(convert func(c *javalike.Coder, dst, text []byte) ([]byte, bool)) maker {
	return func(call function.Call) (function.Kernel, error) {
		return withPattern(call, javalike.NewCoder, func(coder *javalike.Coder, args []*vector.Vector, row int, out *vector.Vector) error {
			converted, whole := convert(coder, out.Data(), args[0].Bytes(row))
			if out.SetAppended(row, converted); !whole && call.Literals[1] != nil {
				return diag.New(diag.BadData, "%.60q is not text in the character set %s", args[0].Bytes(row), call.Literals[1])
			}
			return nil
		})
	}
}
