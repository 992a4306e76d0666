package voldemort

import (
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/javalike"
)

// appendPlain prints a key as getall does: a string has no quotes.
func (c *Codec) appendPlain(dst []byte, value any) []byte {
	if text, isText := value.(string); isText {
		return append(dst, text...)
	}
	return c.appendShown(dst, value)
}

// appendShown prints a value as the shell does.
func (c *Codec) appendShown(dst []byte, value any) []byte {
	if c.isAvro() {
		return appendRecord(dst, value)
	}
	switch value := value.(type) {
	case string:
		return append(append(append(dst, '"'), value...), '"')
	case []any:
		dst = append(dst, '[')
		for _, item := range value {
			dst = append(c.appendShown(dst, item), ", "...)
		}
		return append(dst, ']')
	case avro.Object:
		dst = append(dst, '{')
		for _, member := range javalike.InHashMapOrderBy(value, func(member avro.Member) string { return member.Key }, len(value)) {
			dst = append(c.appendShown(append(c.appendShown(dst, member.Key), ':'), member.Value), ", "...)
		}
		return append(dst, '}')
	}
	return avro.AppendJSON(dst, value, false)
}

// appendRecord is GenericData.toString.
func appendRecord(dst []byte, value any) []byte {
	switch value := value.(type) {
	case []any:
		dst = append(dst, '[')
		for i, item := range value {
			dst = appendRecord(append(dst, ", "[:min(2*i, 2)]...), item)
		}
		return append(dst, ']')
	case avro.Object:
		dst = append(dst, '{')
		for i, member := range value {
			dst = appendRecord(append(appendRecord(append(dst, ", "[:min(2*i, 2)]...), member.Key), ": "...), member.Value)
		}
		return append(dst, '}')
	}
	return avro.AppendJSON(dst, value, false)
}
