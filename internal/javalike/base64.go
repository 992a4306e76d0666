package javalike

import (
	"encoding/base64"
)

// AppendBase64Decoded follows commons-codec, which takes both alphabets, skips every other byte and stops at the first =.
// It also reports whether all that it skipped was white space.
func AppendBase64Decoded(dst, text []byte) (_ []byte, clean bool) {
	if decoded, err := base64.StdEncoding.AppendDecode(dst, text); err == nil {
		return decoded, true
	}
	pending, count, ended, clean := uint(0), 0, false, true
	for _, c := range text {
		var digit byte
		switch {
		case c-'A' < 26:
			digit = c - 'A'
		case c-'a' < 26:
			digit = c - 'a' + 26
		case c-'0' < 10:
			digit = c - '0' + 52
		case c == '+' || c == '-':
			digit = 62
		case c == '/' || c == '_':
			digit = 63
		default:
			ended, clean = ended || c == '=', clean && (c == '=' || c == ' ' || c == '\t' || c == '\r' || c == '\n')
			continue
		}
		if pending, count = pending<<6|uint(digit), count+6; count >= 8 && !ended {
			count -= 8
			dst = append(dst, byte(pending>>count))
		}
	}
	return dst, clean
}
