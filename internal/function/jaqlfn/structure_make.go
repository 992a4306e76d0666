package jaqlfn

import (
	"bytes"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// pile holds columns end to end, and the order in which a result takes their rows.
type pile struct {
	all, first, taken vector.Vector
	order             vector.Selection
}

// piled says that a column's row r is row start + r×stride of its pile.
type piled struct{ start, stride int32 }

func (p *pile) reset() {
	p.all.Reset(Type(), 0)
	p.order = p.order[:0]
}

// add copies only one row of a constant.
func (p *pile) add(column *vector.Vector) piled {
	place := piled{int32(p.all.Len()), 1}
	if column.Const && column.Len() > 1 {
		p.first.Slice(column, 0, 1)
		column, place.stride = &p.first, 0
	}
	p.all.Append(column)
	return place
}

func (p *pile) pick(column piled, row int) {
	p.order = append(p.order, column.start+int32(row)*column.stride)
}

func (p *pile) result() *vector.Vector {
	p.taken.Take(&p.all, p.order)
	return &p.taken
}

type arrayMaker struct {
	elements pile
	columns  []piled
}

func (a *arrayMaker) run(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	a.elements.reset()
	a.columns = a.columns[:0]
	for _, arg := range args {
		a.columns = append(a.columns, a.elements.add(arg))
	}
	for row, lists := 0, out.Spans(); row < len(lists); row++ {
		lists[row] = vector.Span{Offset: uint32(row * len(args)), Length: uint32(len(args))}
		for _, column := range a.columns {
			a.elements.pick(column, row)
		}
	}
	out.BorrowChild(0, a.elements.result())
	return nil
}

type recordMaker struct {
	names, values pile
	fields        []fieldSource
	entries       vector.Selection
	sorted        vector.Selection
}

// fieldSource is one pair of MakeRecord's arguments. One that copies whole records has their entries piled in turn.
type fieldSource struct {
	name, value piled
	whole       bool
}

func (r *recordMaker) run(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
	if out.Len() == 0 {
		return nil
	}
	varies, err := r.pileUp(args)
	if err != nil {
		return err
	}
	records := out.WritableTaggedValues(vector.Map)
	records.Grow(out.Len())
	spans, checked := records.Spans(), false
	var previous vector.Selection
	sameName := func(a, b int32) bool { return bytes.Equal(Text(&r.names.all, int(a)), Text(&r.names.all, int(b))) }
	for row, tags := 0, vector.Cells[vector.Tag](out); row < len(tags); row++ {
		first := len(r.names.order)
		for i := range r.fields {
			if err := r.pickField(&r.fields[i], args[2*i], args[2*i+1], row); err != nil {
				return err
			}
		}
		if names := r.names.order[first:]; !checked && !slices.EqualFunc(names, previous, sameName) {
			if err := r.checkNames(names); err != nil {
				return err
			}
			previous, checked = names, !varies && len(names) == len(r.fields)
		}
		tags[row] = vector.Tag{Row: uint32(row), Kind: uint32(vector.Map)}
		spans[row] = vector.Span{Offset: uint32(first), Length: uint32(len(r.names.order) - first)}
	}
	entries := records.Child(0)
	entries.Grow(len(r.names.order))
	entries.BorrowChild(0, r.names.result())
	entries.BorrowChild(1, r.values.result())
	return nil
}

// pileUp reports whether names may differ from row to row.
func (r *recordMaker) pileUp(args []*vector.Vector) (varies bool, err error) {
	r.names.reset()
	r.values.reset()
	r.fields = r.fields[:0]
	for pair := range slices.Chunk(args, 2) {
		names, values := pair[0], pair[1]
		if markAt(names, 0) == noMark {
			r.fields, varies = append(r.fields, fieldSource{name: r.names.add(names), value: r.values.add(values)}), varies || !names.Const
			continue
		}
		r.fields, varies = append(r.fields, fieldSource{piled{int32(r.names.all.Len()), 1}, piled{int32(r.values.all.Len()), 1}, true}), true
		r.entries = r.entries[:0]
		for row := range values.Len() {
			if kind := KindAt(values, row); kind != vector.Map && kind != vector.Null {
				return false, Needs("a record whose fields to copy", Get(values, row))
			}
			r.entries = r.entries.AppendRange(entriesAt(values, row))
		}
		if len(r.entries) > 0 {
			entries := values.TaggedValues(vector.Map).Child(0)
			r.names.all.AppendRows(entries.Child(0), r.entries)
			r.values.all.AppendRows(entries.Child(1), r.entries)
		}
	}
	return varies, nil
}

// entriesAt takes a row that is a record or null.
func entriesAt(v *vector.Vector, row int) vector.Span {
	if KindAt(v, row) == vector.Null {
		return vector.Span{}
	}
	return v.TaggedValues(vector.Map).Spans()[vector.Cells[vector.Tag](v)[row].Row]
}

func (r *recordMaker) pickField(field *fieldSource, names, values *vector.Vector, row int) error {
	switch {
	case field.whole:
		for range entriesAt(values, row).Length {
			r.names.pick(field.name, 0)
			r.values.pick(field.value, 0)
			field.name.start++
			field.value.start++
		}
	case KindAt(values, row) == vector.Int8:
	case KindAt(names, row) != vector.String:
		return Needs("a string as a field's name", Get(names, row))
	default:
		r.names.pick(field.name, row)
		r.values.pick(field.value, row)
	}
	return nil
}

func (r *recordMaker) checkNames(names vector.Selection) error {
	compare := func(a, b int32) int {
		return bytes.Compare(Text(&r.names.all, int(a)), Text(&r.names.all, int(b)))
	}
	r.sorted = append(r.sorted[:0], names...)
	slices.SortFunc(r.sorted, compare)
	for i := 1; i < len(r.sorted); i++ {
		if compare(r.sorted[i-1], r.sorted[i]) == 0 {
			return RepeatedField(string(Text(&r.names.all, int(r.sorted[i]))))
		}
	}
	return nil
}

// RepeatedField is the error for a record that is given a name twice.
func RepeatedField(name string) *diag.Error {
	return diag.Errorf("this record would have two fields named %q", name).WithHint("Rename one, or leave it out with r{* - .name}.")
}

func makeFunctionValue(_ *Call, args []Value) (Value, error) {
	return &Function{Code: args[0].(int64), Text: args[1].(string), Captured: args[2:]}, nil
}

// Callee is a Function whose captured values are still rows of a vector.
type Callee struct {
	Builtin, Text []byte
	Code          int64
	Captured      vector.Span
}

// CalleeAt reads a row that should be a function. The captured values of all of a vector's functions are in one child.
func CalleeAt(v *vector.Vector, row int) (callee Callee, captured *vector.Vector, ok bool) {
	if KindAt(v, row) != vector.Struct {
		return callee, nil, false
	}
	tuples := v.TaggedValues(vector.Struct)
	members, first := tuples.Child(0), int(tuples.Spans()[vector.Cells[vector.Tag](v)[row].Row].Offset)
	if form, _ := wholeNumberAt(members, first); form != functionTuple {
		return callee, nil, false
	}
	lists := members.TaggedValues(vector.List)
	callee = Callee{Builtin: Text(members, first+1), Text: Text(members, first+3), Captured: lists.Spans()[vector.Cells[vector.Tag](members)[first+4].Row]}
	callee.Code, _ = wholeNumberAt(members, first+2)
	return callee, lists.Child(0), true
}
