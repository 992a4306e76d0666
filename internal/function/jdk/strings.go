package jdk

import (
	"bytes"
	"crypto/md5"  //nolint:gosec // Scripts ask for it by name.
	"crypto/sha1" //nolint:gosec // Scripts ask for it by name.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

func addStrings(all map[string]Method) {
	_, object := classOf(all, "String")
	of1(object, "hashCode", func(s string) int32 { return javalike.HashString([]byte(s)) })
	of1(object, "length", length)
	of1(object, "isEmpty", func(s string) bool { return s == "" })
	of1(object, "toString intern", func(s string) string { return s })
	of1(object, "getBytes", func(s string) []byte { return []byte(s) })
	of1(object, "trim", func(s string) string { return string(javalike.Trim([]byte(s))) })
	of1(object, "toUpperCase", func(s string) string { return cases.Upper(language.Und).String(s) })
	of1(object, "toLowerCase", func(s string) string { return cases.Lower(language.Und).String(s) })
	of2(object, "concat", func(s, more string) string { return s + more })
	of2(object, "contains", strings.Contains)
	of2(object, "startsWith", strings.HasPrefix)
	of2(object, "endsWith", strings.HasSuffix)
	of2(object, "equals contentEquals", func(s, other string) bool { return s == other })
	of2(object, "equalsIgnoreCase", strings.EqualFold)
	of2(object, "compareTo", compareStrings)
	of2(object, "indexOf", func(s, part string) int32 { return unitAt(s, strings.Index(s, part)) })
	of2(object, "lastIndexOf", func(s, part string) int32 { return unitAt(s, strings.LastIndex(s, part)) })
	throwing2(object, "substring", func(s string, from int32) (string, error) { return substring(s, from, length(s)) })
	throwing3(object, "substring", substring)
	throwing3(object, "replace", func(s, old, with string) (string, error) { return strings.ReplaceAll(s, old, with), nil })
	throwing2(object, "getBytes", encodeIn)
	throwing2(object, "matches", func(s, pattern string) (bool, error) {
		regex, err := javalike.CompileRegex(pattern)
		if err != nil {
			return false, err
		}
		return regex.Matches([]byte(s))
	})
	throwing3(object, "replaceAll", func(s, pattern, with string) (string, error) {
		regex, err := javalike.CompileRegex(pattern)
		if err != nil {
			return "", err
		}
		replaced, err := regex.ReplaceAll(nil, []byte(s), []byte(with))
		return string(replaced), err
	})

	for _, name := range []string{"org.apache.commons.lang.StringUtils", "org.apache.commons.lang3.StringUtils"} {
		utilities, _ := classOf(all, name)
		isBlank := func(s string) bool { return strings.TrimFunc(s, javalike.IsWhitespace) == "" }
		of1(utilities, "isBlank", isBlank)
		of1(utilities, "isNotBlank", func(s string) bool { return !isBlank(s) })
		of1(utilities, "isEmpty", func(s string) bool { return s == "" })
		of1(utilities, "isNotEmpty", func(s string) bool { return s != "" })
		of2(utilities, "countMatches", func(s, part string) int32 { return int32(strings.Count(s, part) * min(len(part), 1)) })
	}
}

func length(s string) int32 { return int32(javalike.Length([]byte(s))) }

func unitAt(s string, offset int) int32 {
	if offset < 0 {
		return -1
	}
	return length(s[:offset])
}

func substring(s string, from, to int32) (string, error) {
	if from < 0 || to < from || to > length(s) {
		return "", thrown("'%s' has no substring from %d to %d", s, from, to)
	}
	return string(javalike.AppendSubstring(nil, []byte(s), int(from), int(to-from))), nil
}

func compareStrings(s, other string) int32 {
	a, b := javalike.AppendUnits(nil, []byte(s)), javalike.AppendUnits(nil, []byte(other))
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int32(a[i]) - int32(b[i])
		}
	}
	return int32(len(a) - len(b))
}

func encodeIn(s, charset string) ([]byte, error) {
	coder, err := coderFor(charset)
	if coder == nil {
		return []byte(s), err
	}
	encoded, _ := coder.Encode([]byte{}, []byte(s))
	return encoded, nil
}

// coderFor gives nil for UTF-8, which is usual and needs none.
func coderFor(charset string) (*javalike.Coder, error) {
	if strings.EqualFold(charset, "UTF-8") {
		return nil, nil
	}
	return javalike.NewCoder(charset)
}

func addCodecs(all map[string]Method) {
	decoder, _ := classOf(all, "java.net.URLDecoder")
	throwing1(decoder, "decode", func(s string) (string, error) { return decodeURL(s, "UTF-8") })
	throwing2(decoder, "decode", decodeURL)
	encoder, _ := classOf(all, "java.net.URLEncoder")
	throwing1(encoder, "encode", func(s string) (string, error) { return encodeURL(s, "UTF-8") })
	throwing2(encoder, "encode", encodeURL)
	ids, _ := classOf(all, "java.util.UUID")
	of0(ids, "randomUUID", func() string { return string(javalike.AppendRandomUUID(nil)) })
	of1(ids, "nameUUIDFromBytes", func(name []byte) string {
		sum := md5.Sum(name) //nolint:gosec // See the import.
		sum[6], sum[8] = sum[6]&0x0f|0x30, sum[8]&0x3f|0x80
		return uuid.UUID(sum).String()
	})
	digests, _ := classOf(all, "org.apache.commons.codec.digest.DigestUtils")
	for names, start := range map[string]func() hash.Hash{
		"md5Hex": md5.New, "shaHex sha1Hex": sha1.New, "sha256Hex": sha256.New, "sha384Hex": sha512.New384, "sha512Hex": sha512.New,
	} {
		digest := func(data []byte) string {
			state := start()
			state.Write(data)
			return hex.EncodeToString(state.Sum(nil))
		}
		of1(digests, names, digest)
		of1(digests, names, func(s string) string { return digest([]byte(s)) })
	}
	hexadecimal, _ := classOf(all, "org.apache.commons.codec.binary.Hex")
	of1(hexadecimal, "encodeHexString", hex.EncodeToString)
}

// decodeURL is URLDecoder.decode, which applies the character set to escapes alone.
func decodeURL(text, charset string) (string, error) {
	coder, err := coderFor(charset)
	if err != nil {
		return "", err
	}
	result := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		if c := text[at]; c != '%' {
			if c == '+' {
				c = ' '
			}
			result, at = append(result, c), at+1
			continue
		}
		start := len(result)
		for ; at < len(text) && text[at] == '%'; at += len("%00") {
			if at+2 < len(text) {
				result, err = hex.AppendDecode(result, []byte(text[at+1:at+3]))
			}
			if at+2 >= len(text) || err != nil {
				return "", thrown("URLDecoder cannot decode '%s': a %% must have two hexadecimal digits after it", text)
			}
		}
		if coder == nil && !utf8.Valid(result[start:]) {
			// UTF-8 is known.
			coder, _ = javalike.NewCoder(charset)
		}
		if coder != nil {
			result, _ = coder.Decode(result[:start], bytes.Clone(result[start:]))
		}
	}
	return vector.AsString(result), nil
}

// encodeURL is URLEncoder.encode, which applies the character set to each run of what it must escape.
func encodeURL(text, charset string) (string, error) {
	coder, err := coderFor(charset)
	isSafe := func(c byte) bool {
		return c|0x20-'a' < 26 || c-'0' <= 9 || c == '-' || c == '_' || c == '.' || c == '*' || c == ' '
	}
	result := make([]byte, 0, 2*len(text))
	for at := 0; at < len(text); {
		if c := text[at]; isSafe(c) {
			if c == ' ' {
				c = '+'
			}
			result, at = append(result, c), at+1
			continue
		}
		start := at
		for at < len(text) && !isSafe(text[at]) {
			at++
		}
		run := text[start:at]
		if coder != nil {
			encoded, _ := coder.Encode(nil, []byte(run))
			run = string(encoded)
		}
		for i := range len(run) {
			const digits = "0123456789ABCDEF"
			result = append(result, '%', digits[run[i]>>4], digits[run[i]&15])
		}
	}
	return vector.AsString(result), err
}
