package settings

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/sengi-project/sengi/internal/diag"
)

// Property is one entry of a Java properties file.
type Property struct {
	Key, Value string
	// At is its first line, without the text, which may hold a password.
	At diag.Position
}

const propertyBlanks = " \t\f"

// ParseProperties reads entries in order, as java.util.Properties.load does. Like Java, it keeps a value's trailing blanks.
// A file that is not UTF-8 is Latin-1, as every file is to Java.
func ParseProperties(source *diag.Source) ([]Property, error) {
	var properties []Property
	text := source.Text
	if !utf8.ValidString(text) {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // Every byte is a character.
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i := 0; i < len(lines); i++ {
		at := diag.Position{File: source.Name, Line: i + 1}
		line := strings.TrimLeft(lines[i], propertyBlanks)
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		var whole strings.Builder
		for (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 {
			whole.WriteString(line[:len(line)-1])
			if i, line = i+1, ""; i < len(lines) {
				line = strings.TrimLeft(lines[i], propertyBlanks)
			}
		}
		key, rest, keyOK := unescapeProperty(whole.String()+line, "=:"+propertyBlanks)
		if rest = strings.TrimLeft(rest, propertyBlanks); rest != "" && (rest[0] == '=' || rest[0] == ':') {
			rest = strings.TrimLeft(rest[1:], propertyBlanks)
		}
		value, _, valueOK := unescapeProperty(rest, "")
		if !keyOK || !valueOK {
			return nil, diag.Errorf(`\u is not followed by four hexadecimal digits`).At(at).WithHint(`Write a backslash as \\.`)
		}
		properties = append(properties, Property{Key: key, Value: value, At: at})
	}
	return properties, nil
}

// unescapeProperty reads up to the first of stops that is not escaped.
func unescapeProperty(text, stops string) (plain, rest string, ok bool) {
	var out []byte
	for text != "" && strings.IndexByte(stops, text[0]) < 0 {
		var units []uint16
		for ; strings.HasPrefix(text, `\u`); text = text[6:] {
			unit, err := strconv.ParseUint(text[2:min(6, len(text))], 16, 16)
			if err != nil || len(text) < 6 {
				return "", "", false
			}
			units = append(units, uint16(unit))
		}
		switch {
		case units != nil:
			for _, c := range utf16.Decode(units) {
				out = utf8.AppendRune(out, c)
			}
		case text[0] != '\\' || len(text) == 1:
			out, text = append(out, text[0]), text[1:]
		default:
			c := text[1]
			if at := strings.IndexByte("tnrf", c); at >= 0 {
				c = "\t\n\r\f"[at]
			}
			out, text = append(out, c), text[2:]
		}
	}
	return string(out), text, true
}
