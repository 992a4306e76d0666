package descriptor

import (
	"bytes"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/vector"
)

// The conversions of Hadoop's files need nothing of a session, so a cluster's tasks can do them. The first
// argument of each is a literal: the options of the descriptor that matter.
const (
	// decodeRow takes a literal path, a serialized value and the name of its file. It passes over the bytes of all other fields.
	decodeRow = "jaql:decode"
	// encodeRow takes a row, for a SequenceFile. encodeLine is for text.
	encodeRow  = "jaql:encode"
	encodeLine = "jaql:encode_line"
)

// Conversions returns those functions.
func Conversions() function.Set {
	declare := func(name string, prepare func(u *use, args []*vector.Vector) rowConversion) function.Scalar {
		return function.Scalar{Declaration: function.Declaration{Name: name}, SeesNulls: true, Fallible: true, New: func(function.Call) (function.Kernel, error) {
			var each rowConversion
			return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
				if each == nil && out.Len() > 0 {
					options, _ := jaqlfn.Get(args[0], 0).(record)
					each = prepare(&use{options: options}, args)
				}
				return each.all(ctx, args[1:], out)
			}, nil
		}}
	}
	return function.Set{Scalars: []function.Scalar{
		declare(decodeRow, newDecoder),
		declare(encodeRow, func(u *use, _ []*vector.Vector) rowConversion { return u.renderer(true).conversion(false) }),
		declare(encodeLine, func(u *use, _ []*vector.Vector) rowConversion { return u.renderer(false).conversion(true) }),
	}}
}

// rowConversion fills one row of its result.
type rowConversion func(ctx function.Context, args []*vector.Vector, out *vector.Vector, row int) error

func (each rowConversion) all(ctx function.Context, args []*vector.Vector, out *vector.Vector) (err error) {
	for row := 0; row < out.Len() && err == nil; row++ {
		err = each(ctx, args, out, row)
	}
	return err
}

func literal(v value) *expr.Expr {
	constant := vector.New(jaqlfn.Type(), 1)
	jaqlfn.Set(constant, 0, v)
	return &expr.Expr{Op: expr.OpLiteral, Type: constant.Type, Value: constant}
}

// described calls one of Conversions.
func (u *use) described(name string, result *vector.Type, args ...*expr.Expr) *expr.Expr {
	options := record{}
	for _, name := range []string{"adapter", "converter", "ddquote", "delimiter", "escape", "quoted", "schema"} {
		if given, present := u.options.Get(name); present {
			options = append(options, jaqlfn.Field{Name: name, Value: given})
		}
	}
	return expr.Call(name, result, append([]*expr.Expr{literal(options)}, args...)...)
}

func newDecoder(u *use, args []*vector.Vector) rowConversion {
	var path []string
	for _, name := range jaqlfn.Get(args[1], 0).([]value) {
		path = append(path, name.(string))
	}
	c := u.coder()
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector, row int) error {
		found, err := c.decode(args[1].Bytes(row), path)
		if err != nil {
			return diag.Locate(err, diag.Position{File: string(args[2].Bytes(row))})
		}
		jaqlfn.Set(out, row, found)
		return nil
	}
}

// renderer is that of the descriptor's converter. With none, a SequenceFile takes Jaql's binary form.
func (u *use) renderer(inSequence bool) rowRenderer {
	switch converter := get(u.options, "converter"); {
	case converter == toLines:
		return renderer(renderLine).ofRows()
	case converter == toDel:
		return renderer(u.delOptions().render).ofRows()
	case converter == toJSON || !inSequence:
		return renderJSONLine
	}
	if c := u.coder(); c.shape != nil {
		return renderer(c.shape.encode).ofRows()
	}
	return appendBinaryRow
}

// conversion gives each row's bytes. With asLine, it warns of those that will not be read back as one line.
func (render rowRenderer) conversion(asLine bool) rowConversion {
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector, row int) error {
		grown, err := render(out.Data(), args[0], row)
		if err != nil {
			return err
		}
		if out.SetAppended(row, grown); asLine && (bytes.IndexByte(out.Bytes(row), '\n') >= 0 || bytes.IndexByte(out.Bytes(row), '\r') >= 0) {
			ctx.Dirty("rows hold a line break, and will be read back as several", out, row)
		}
		return nil
	}
}
