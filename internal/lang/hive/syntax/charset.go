package syntax

import (
	"encoding/hex"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// charsetLiteral reads a string whose bytes are in a named character set, such as _UTF-8 0xC3A9 or _latin1 'text'.
func (p *parser) charsetLiteral(text string, start int) (literal token, found bool) {
	nameEnd := wordEnd(text, start)
	for nameEnd < len(text) && strings.IndexByte("-.:", text[nameEnd]) >= 0 {
		nameEnd = wordEnd(text, nameEnd+1)
	}
	at := skipBlank(text, nameEnd)
	rest, name := text[at:], text[start+1:nameEnd]
	isHex := len(rest) > 2 && strings.EqualFold(rest[:2], "0x")
	if !isHex && !strings.HasPrefix(rest, "'") || at == nameEnd && isHex {
		return literal, false
	}
	charset := charsetNamed(name)
	if charset == nil {
		if isHex {
			p.refuse(Span{start, nameEnd}, "literals in the character set "+name)
		}
		return literal, false
	}
	literal = p.scan(text, at)
	encoded := []byte(literal.text)
	if isHex {
		var err error
		if encoded, err = hex.DecodeString(literal.text[2:]); err != nil {
			p.fail(literal.Span, "each byte needs two hexadecimal digits")
		}
	}
	decoded, _ := charset.NewDecoder().Bytes(encoded) // What cannot be decoded becomes U+FFFD.
	return token{Span{start, literal.End}, stringToken, string(decoded)}, true
}

func charsetNamed(name string) encoding.Encoding {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf8", "usascii", "ascii":
		return unicode.UTF8
	case "iso88591", "latin1":
		return charmap.ISO8859_1
	case "utf16":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}
