package streaming

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/format/typedbytes"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
	"github.com/sengi-project/sengi/internal/vector"
)

// wire is how records are spelled on a program's standard input or output. The engine
// deals in lines, so it gives and takes binary records as lines of hexadecimal digits.
type wire string

// The forms of IdentifierResolver. Any other word means text.
const (
	keyOnlyText wire = "keyonlytext"
	rawBytes    wire = "rawbytes"
	typedBytes  wire = "typedbytes"
)

func (j *job) wire(s stage, direction string) wire {
	return wire(strings.ToLower(j.Get("stream."+s.side+"."+direction, "text")))
}

func (w wire) isBinary() bool { return w == rawBytes || w == typedBytes }

// spell gives the fields of the lines that a program is fed.
func (j *job) spell(s stage, r mapreduce.Records) []*expr.Expr {
	fields := []*expr.Expr{nil, nil}
	form := j.wire(s, "input")
	for i, field := range []mapreduce.Field{r.Key, r.Value} {
		switch {
		case form == rawBytes:
			field = mapreduce.Call(mapredfn.ToRaw, vector.Bytes, field.Expr)
		case form == typedBytes && !field.Typed:
			field = mapreduce.Call(mapredfn.ToTyped, vector.Bytes, field.Expr)
		case !field.Type.Kind.IsText():
			field = field.AsText()
		}
		fields[i] = field.Expr
	}
	switch {
	case form.isBinary():
		return []*expr.Expr{mapreduce.Call(mapredfn.ToHex, vector.String, mapreduce.Call(function.Concat, vector.Bytes, fields...).Expr).Expr}
	case form == keyOnlyText:
		return fields[:1]
	case s.ignoresKey:
		return fields[1:]
	}
	return mapreduce.Joined(fields, j.Get("stream."+s.side+".input.field.separator", "\t"))
}

// understand gives the records in the lines that a program leaves.
func (j *job) understand(s stage, node plan.Node, line *expr.Expr) mapreduce.Records {
	switch form := j.wire(s, "output"); {
	case form.isBinary():
		records := mapreduce.Cut(node, line, mapreduce.Text("\t"), 1)
		for _, field := range []*mapreduce.Field{&records.Key, &records.Value} {
			*field = mapreduce.Field{Expr: mapreduce.Call(mapredfn.FromHex, vector.Bytes, field.Expr).Expr, Typed: form == typedBytes}
		}
		return records
	case form == keyOnlyText:
		return mapreduce.Records{Node: node, Key: mapreduce.Field{Expr: line}, Value: mapreduce.Nothing()}
	}
	return mapreduce.Cut(node, line, j.Separator("stream."+s.side+".output.field.separator"), j.Number("stream.num."+s.side+".output.key.fields", 1, 0))
}

// fromLines turns what the engine gives into what the program reads.
func (w wire) fromLines(lines io.Reader) io.Reader {
	if !w.isBinary() {
		return lines
	}
	return hex.NewDecoder(joinedLines{lines})
}

type joinedLines struct{ io.Reader }

func (r joinedLines) Read(data []byte) (int, error) {
	count, err := r.Reader.Read(data)
	return copy(data, bytes.ReplaceAll(data[:count], []byte("\n"), nil)), err
}

// toLines copies a program's binary records as lines of a key, a tab and a value.
func (w wire) toLines(to io.Writer, from io.Reader) error {
	read := typedbytes.Read
	if w == rawBytes {
		read = typedbytes.ReadSized
	}
	in, out := bufio.NewReader(from), bufio.NewWriter(to)
	var value []byte
	for field := 0; ; field++ {
		var err error
		switch value, err = read(value[:0], in); {
		case errors.Is(err, io.EOF) && field%2 == 0:
			return out.Flush()
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return diag.New(diag.BadData, "its %s end in the middle of record %d", w, field/2+1)
		case err != nil:
			return diag.New(diag.BadData, "record %d of its output is not %s: %w", field/2+1, w, err)
		}
		if _, err := out.Write(append(hex.AppendEncode(out.AvailableBuffer(), value), "\t\n"[field%2])); err != nil {
			return err
		}
	}
}
