package javalike

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/simd"
)

// Charset returns the character set that has a Java name, or nil for UTF-8. It knows only those that extend ASCII.
// The library's own index of names is not used, because it is built at start-up.
func Charset(name string) (encoding.Encoding, bool) {
	if name == "" {
		return nil, true
	}
	plain := strings.NewReplacer("-", "", "_", "", "codepage", "", "windows", "", "ibm", "", "cp", "", "ms", "")
	key := plain.Replace(strings.ReplaceAll(strings.ToLower(name), " ", ""))
	switch key {
	case "utf8":
		return nil, true
	case "latin1", "88591", "l1":
		return charmap.ISO8859_1, true
	case "latin2":
		return charmap.ISO8859_2, true
	case "latin9":
		return charmap.ISO8859_15, true
	case "gbk", "gb2312", "936":
		return simplifiedchinese.GBK, true
	case "gb18030":
		return simplifiedchinese.GB18030, true
	case "big5", "950":
		return traditionalchinese.Big5, true
	case "sjis", "shiftjis", "932", "31j":
		return japanese.ShiftJIS, true
	case "eucjp":
		return japanese.EUCJP, true
	case "euckr", "949":
		return korean.EUCKR, true
	}
	for _, charset := range charmap.All {
		letter, _ := charset.NewDecoder().String("A")
		if letter == "A" && plain.Replace(strings.ReplaceAll(strings.ToLower(fmt.Sprint(charset)), " ", "")) == key {
			return charset, true
		}
	}
	return nil, false
}

// Coder converts between UTF-8 and another character set. Each goroutine needs its own.
type Coder struct {
	// encoder is nil for the forms of Unicode.
	encoder *encoding.Encoder
	decoder *encoding.Decoder
	// order is set for UTF-16, and marked if that has a byte order mark.
	order         binary.AppendByteOrder
	marked, ascii bool
	units         []uint16
}

// NewCoder is Charset.forName.
func NewCoder(name string) (*Coder, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(name)) {
	case "UTF16", "UNICODE":
		return &Coder{order: binary.BigEndian, marked: true, decoder: utf.UTF16(utf.BigEndian, utf.UseBOM).NewDecoder()}, nil
	case "UTF16BE":
		return &Coder{order: binary.BigEndian, decoder: utf.UTF16(utf.BigEndian, utf.IgnoreBOM).NewDecoder()}, nil
	case "UTF16LE":
		return &Coder{order: binary.LittleEndian, decoder: utf.UTF16(utf.LittleEndian, utf.IgnoreBOM).NewDecoder()}, nil
	case "USASCII", "ASCII":
		return &Coder{ascii: true}, nil
	}
	switch charset, ok := Charset(name); {
	case !ok || name == "":
		return nil, diag.New(diag.Unsupported, "sengi does not have the character set '%s'", name)
	case charset == nil:
		return &Coder{decoder: utf.UTF8.NewDecoder()}, nil
	default:
		return &Coder{encoder: charset.NewEncoder(), decoder: charset.NewDecoder()}, nil
	}
}

// Encode is String.getBytes. It reports false if it wrote '?' for a character that the set lacks.
func (c *Coder) Encode(dst, text []byte) (_ []byte, whole bool) {
	if c.order != nil {
		if c.units = c.units[:0]; c.marked && len(text) > 0 {
			c.units = append(c.units, 0xfeff)
		}
		c.units = AppendUnits(c.units, text)
		for _, unit := range c.units {
			dst = c.order.AppendUint16(dst, unit)
		}
		return dst, true
	}
	if c.encoder == nil && !c.ascii || simd.IsASCII(text) {
		return append(dst, text...), true
	}
	for whole = true; ; whole = false {
		read := 0
		if c.ascii {
			for ; read < len(text) && text[read] < utf8.RuneSelf; read++ {
				dst = append(dst, text[read])
			}
		} else {
			// What is left unread tells of the failure.
			dst, read, _ = transform.Append(c.encoder, slices.Grow(dst, 2*len(text)), text)
		}
		if read == len(text) {
			return dst, whole
		}
		_, size := utf8.DecodeRune(text[read:])
		dst, text = append(dst, '?'), text[read+size:]
	}
}

// Decode is new String(bytes, charset). It reports false if it wrote U+FFFD for bytes that are malformed.
func (c *Coder) Decode(dst, data []byte) (_ []byte, whole bool) {
	start := len(dst)
	switch {
	case c.order == nil && simd.IsASCII(data), c.order == nil && c.encoder == nil && !c.ascii && utf8.Valid(data):
		return append(dst, data...), true
	case c.ascii:
		for _, b := range data {
			if b < utf8.RuneSelf {
				dst = append(dst, b)
			} else {
				dst = utf8.AppendRune(dst, utf8.RuneError)
			}
		}
		return dst, false
	}
	// A decoder replaces what it cannot read, and so does not fail.
	dst, _, _ = transform.Append(c.decoder, slices.Grow(dst, 3*len(data)), data)
	written := bytes.Count(dst[start:], []byte("\ufffd"))
	if written > 0 && c.order != nil {
		written -= bytes.Count(data, c.order.AppendUint16(nil, utf8.RuneError))
	}
	return dst, written <= 0 && (c.order != nil || c.encoder != nil)
}
