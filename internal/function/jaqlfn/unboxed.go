package jaqlfn

import (
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// operand reads the longs, doubles and strings of a Tagged vector in place.
type operand struct {
	values  *vector.Vector
	tags    []vector.Tag
	nulls   []bool
	longs   []int64
	doubles []float64
	spans   []vector.Span
	data    []byte
}

func operandOf(v *vector.Vector) operand {
	o := operand{values: v, tags: vector.Cells[vector.Tag](v), nulls: v.Nulls()}
	if longs := v.TaggedValues(vector.Int64); longs != nil {
		o.longs = vector.Cells[int64](longs)
	}
	if doubles := v.TaggedValues(vector.Float64); doubles != nil {
		o.doubles = vector.Cells[float64](doubles)
	}
	if texts := v.TaggedValues(vector.String); texts != nil {
		o.spans, o.data = texts.Spans(), texts.Data()
	}
	return o
}

func (o *operand) kind(row int) vector.Kind {
	if row < len(o.nulls) && o.nulls[row] {
		return vector.Null
	}
	return vector.Kind(o.tags[row].Kind)
}

func (o *operand) long(row int) int64 { return o.longs[o.tags[row].Row] }

// double takes a long too.
func (o *operand) double(row int) float64 {
	tag := o.tags[row]
	if vector.Kind(tag.Kind) == vector.Int64 {
		return float64(o.longs[tag.Row])
	}
	return o.doubles[tag.Row]
}

func (o *operand) text(row int) []byte {
	span := o.spans[o.tags[row].Row]
	return o.data[span.Offset:span.End():span.End()]
}

func (o *operand) boxed(row int) Value { return Get(o.values, row) }

func isPlainNumber(kind vector.Kind) bool { return kind == vector.Int64 || kind == vector.Float64 }

// outputs fills a Tagged vector. It gathers the values of the common kinds, and hands them over when the batch is done.
type outputs struct {
	out      *vector.Vector
	tags     []vector.Tag
	booleans []bool
	longs    []int64
	doubles  []float64
	spans    []vector.Span
	// data may be appended to before a call of setAppended.
	data []byte
}

func (o *outputs) start(out *vector.Vector) {
	*o = outputs{out, vector.Cells[vector.Tag](out), o.booleans[:0], o.longs[:0], o.doubles[:0], o.spans[:0], o.data[:0]}
}

func (o *outputs) setBoolean(row int, value bool) {
	o.tags[row], o.booleans = vector.Tag{Row: uint32(len(o.booleans)), Kind: uint32(vector.Bool)}, append(o.booleans, value)
}

func (o *outputs) setLong(row int, value int64) {
	o.tags[row], o.longs = vector.Tag{Row: uint32(len(o.longs)), Kind: uint32(vector.Int64)}, append(o.longs, value)
}

func (o *outputs) setDouble(row int, value float64) {
	o.tags[row], o.doubles = vector.Tag{Row: uint32(len(o.doubles)), Kind: uint32(vector.Float64)}, append(o.doubles, value)
}

// setAppended makes a string of what was appended to data.
func (o *outputs) setAppended(row int, grown []byte) {
	o.tags[row] = vector.Tag{Row: uint32(len(o.spans)), Kind: uint32(vector.String)}
	o.spans, o.data = append(o.spans, vector.Span{Offset: uint32(len(o.data)), Length: uint32(len(grown) - len(o.data))}), grown
}

func (o *outputs) set(row int, value Value) {
	switch value := value.(type) {
	case bool:
		o.setBoolean(row, value)
	case int64:
		o.setLong(row, value)
	case float64:
		o.setDouble(row, value)
	case string:
		o.setAppended(row, append(o.data, value...))
	default:
		Set(o.out, row, value)
	}
}

// setArray makes a row an array of values of one kind. It returns the rows, from first on, that the caller fills.
func (o *outputs) setArray(row int, kind vector.Kind, count int) (values *vector.Vector, first int) {
	lists, at := o.out.ClaimTagged(row, vector.List)
	elements := lists.Child(0)
	start, values := elements.Grow(count), elements.WritableTaggedValues(kind)
	lists.Spans()[at], first = vector.Span{Offset: uint32(start), Length: uint32(count)}, values.Grow(count)
	for i, tags := 0, vector.Cells[vector.Tag](elements)[start:]; i < count; i++ {
		tags[i] = vector.Tag{Row: uint32(first + i), Kind: uint32(kind)}
	}
	return values, first
}

func (o *outputs) finish() {
	handOver(o.out, vector.Bool, o.booleans, nil)
	handOver(o.out, vector.Int64, o.longs, nil)
	handOver(o.out, vector.Float64, o.doubles, nil)
	handOver(o.out, vector.String, o.spans, o.data)
}

func handOver[T any](out *vector.Vector, kind vector.Kind, cells []T, data []byte) {
	if len(cells) == 0 {
		return
	}
	values := out.WritableTaggedValues(kind)
	if values.Grow(len(cells)); kind == vector.String {
		values.SetBytes(0, data)
	}
	copy(vector.Cells[T](values), cells)
}

// cursor is the row that an unboxed builtin computes. Its arguments have their declared types.
type cursor struct {
	outputs
	row  int
	args []operand
	// constants holds each argument that is the same for all rows, once it has been boxed.
	constants, literals []Value
}

func (c *cursor) isNull(arg int) bool { return c.args[arg].kind(c.row) == vector.Null }
func (c *cursor) text(arg int) []byte { return c.args[arg].text(c.row) }

func (c *cursor) typeOf(arg int) ValueType {
	byKind := [vector.Tagged]ValueType{
		vector.List: ArrayType, vector.Map: RecordType, vector.Bool: BooleanType, vector.String: StringType, vector.Int64: LongType,
		vector.Float64: DoubleType, vector.BigDecimal: DecfloatType, vector.Bytes: BinaryType, vector.DateTime: DateType,
	}
	if kind := c.args[arg].kind(c.row); kind != vector.Struct {
		return byKind[kind]
	}
	return TypeOf(c.boxed(arg))
}

// long gives any number as Java's cast does.
func (c *cursor) long(arg int) int64 {
	if c.args[arg].kind(c.row) == vector.Int64 {
		return c.args[arg].long(c.row)
	}
	return longOf(c.boxed(arg))
}

// longOr stands in for a null.
func (c *cursor) longOr(arg int, otherwise int64) int64 {
	if c.isNull(arg) {
		return otherwise
	}
	return c.long(arg)
}

func (c *cursor) boxed(arg int) Value {
	if c.constants[arg] == nil || c.literals[arg] == nil {
		c.constants[arg] = c.args[arg].boxed(c.row)
	}
	return c.constants[arg]
}

// rowBody sets the cursor's row.
type rowBody func(*cursor) error

// stateless is a maker for a body that keeps nothing.
func stateless(body rowBody) func() rowBody { return func() rowBody { return body } }

func unboxedKernel(name string, parameters []parameter, maker func() rowBody) func(function.Call) (function.Kernel, error) {
	return func(site function.Call) (function.Kernel, error) {
		body, c := maker(), &cursor{args: make([]operand, len(site.Args)), constants: make([]Value, len(site.Args)), literals: site.Literals}
		return func(_ function.Context, args []*vector.Vector, out *vector.Vector) (err error) {
			for i, arg := range args {
				c.args[i] = operandOf(arg)
			}
			c.start(out)
			defer c.finish()
			for c.row = 0; c.row < out.Len() && err == nil; c.row++ {
				proceed := true
				for i := 0; i < len(args) && proceed; i++ {
					p, kind := &parameters[min(i, len(parameters)-1)], c.args[i].kind(c.row)
					if p.usual>>kind&1 == 0 {
						_, proceed, err = p.admit(name, c.boxed(i))
					}
				}
				if proceed {
					err = body(c)
				} else {
					out.SetNull(c.row)
				}
			}
			return err
		}, nil
	}
}
