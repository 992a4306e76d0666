package function

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/sengi-project/sengi/internal/vector"
)

func extremeAggregates() []Aggregate {
	extreme := func(name string) Aggregate {
		return Aggregate{Declaration: Declaration{Name: name}, New: func(call Call) (Accumulator, error) {
			if call.Result.Kind.IsWord() {
				return &wordExtreme{valueType: call.Result, smallest: name == Min}, nil
			}
			if call.Result.Kind == vector.Decimal || call.Result.Kind == vector.Timestamp {
				return &wideExtreme{valueType: call.Result, smallest: name == Min}, nil
			}
			return newBestRow(name == Max, call.Result), nil
		}}
	}
	return []Aggregate{
		extreme(Min),
		extreme(Max),
		{Declaration: Declaration{Name: Earliest}, Ordered: true, New: func(call Call) (Accumulator, error) {
			return &wordExtreme{valueType: call.Result, smallest: true}, nil
		}},
		{Declaration: Declaration{Name: First}, Ordered: true, New: func(call Call) (Accumulator, error) {
			return newBestRow(false, call.Result, vector.Of(vector.Int64)), nil
		}},
	}
}

// wordExtreme keeps the largest of vector.Words, inverted for the smallest,
// so that a zeroed state loses to every value.
type wordExtreme struct {
	valueType *vector.Type
	smallest  bool
	states    []wordState
	words     []uint64
	partial   vector.Vector
}

type wordState struct {
	best uint64
	seen bool
}

func (w *wordExtreme) Resize(groups int) { w.states = ResizeStates(w.states, groups) }
func (w *wordExtreme) Footprint() int    { return 16 * cap(w.states) }
func (w *wordExtreme) inversion() uint64 { return -uint64(bit(w.smallest)) }

func (w *wordExtreme) Update(groups vector.Selection, args []*vector.Vector) {
	w.words = vector.Words(args[0], w.words)
	states, invert, nulls := w.states, w.inversion(), args[0].Nulls()
	for row, word := range w.words {
		if row >= len(nulls) || !nulls[row] {
			state := &states[groups[row]]
			state.best, state.seen = max(state.best, word^invert), true
		}
	}
}

func (w *wordExtreme) Partial(from, to int) []*vector.Vector {
	w.partial.Reset(w.valueType, to-from)
	w.Final(from, to, &w.partial)
	return []*vector.Vector{&w.partial}
}

func (w *wordExtreme) Merge(groups vector.Selection, partial []*vector.Vector) {
	w.Update(groups, partial)
}

func (w *wordExtreme) Final(from, to int, out *vector.Vector) {
	w.words = w.words[:0]
	for row, state := range w.states[from:to] {
		if w.words = append(w.words, state.best^w.inversion()); !state.seen {
			out.SetNull(row)
		}
	}
	out.SetWords(w.words)
}

// bestRow keeps, for each group, the row of arguments whose last one is
// smallest or largest and not null. Its result is the row's first argument.
type bestRow struct {
	largest bool
	// kept holds the winners' arguments, then their keys, and those since beaten.
	kept *vector.Batch
	// best is 1 + a row of kept, 0 for none, and during Update -1 - a row of the arguments.
	best []int32
	// A lead is a key's first 8 bytes, or all of a number, as a word. Those of the best are inverted if the largest wins.
	bestLeads, leads []uint64
	encoder          vector.KeyEncoder
	keys             vector.Vector
	rows, scratch    vector.Selection
	partial          []*vector.Vector
}

func newBestRow(largest bool, types ...*vector.Type) *bestRow {
	return &bestRow{largest: largest, kept: vector.NewBatch(append(types, vector.Of(vector.Bytes))), partial: vector.NewBatch(types).Columns}
}

func (b *bestRow) Resize(groups int) {
	if b.best, b.bestLeads = ResizeStates(b.best, groups), ResizeStates(b.bestLeads, groups); groups == 0 {
		b.kept.Clear()
	}
}

func (b *bestRow) Footprint() int { return 12*cap(b.best) + b.kept.Footprint() }

// setKeys sets keys and leads. A number's key is empty, since its lead says all.
func (b *bestRow) setKeys(v *vector.Vector) {
	switch {
	case v.Type.Kind.IsWord():
		b.keys.Reset(vector.Of(vector.Bytes), v.Len())
		b.leads = vector.Words(v, b.leads)
		return
	case v.Type.Kind.IsText():
		b.keys.View(vector.Of(vector.Bytes), v)
	default:
		b.encoder.Encode([]*vector.Vector{v}, []vector.KeyOrder{{}}, &b.keys)
	}
	b.leads = b.leads[:0]
	padded := b.keys.PaddedData()
	for _, span := range b.keys.Spans() {
		b.leads = append(b.leads, binary.BigEndian.Uint64(padded[span.Offset:])&^(math.MaxUint64>>(8*min(span.Length, 8))))
	}
}

func (b *bestRow) Update(groups vector.Selection, args []*vector.Vector) {
	last := args[len(args)-1]
	b.setKeys(last)
	keptKeys, better, invert := b.kept.Columns[len(args)], 2*bit(b.largest)-1, -uint64(bit(b.largest))
	for row, group := range groups {
		best, lead := int(b.best[group]), b.leads[row]^invert
		switch {
		case best != 0 && lead > b.bestLeads[group], last.IsNull(row):
		case best == 0, lead < b.bestLeads[group],
			best > 0 && bytes.Compare(b.keys.Bytes(row), keptKeys.Bytes(best-1)) == better,
			best < 0 && bytes.Compare(b.keys.Bytes(row), b.keys.Bytes(-1-best)) == better:
			b.best[group], b.bestLeads[group] = int32(-1-row), lead
		}
	}
	b.rows = b.rows[:0]
	for _, group := range groups {
		if best := b.best[group]; best < 0 {
			b.rows = append(b.rows, -1-best)
			b.best[group] = int32(b.kept.Rows + len(b.rows))
		}
	}
	b.kept.AppendRows(&vector.Batch{Columns: append(args[:len(args):len(args)], &b.keys)}, b.rows)
	if b.kept.Rows > 2*len(b.best)+len(groups) {
		b.dropBeaten()
	}
}

func (b *bestRow) dropBeaten() {
	b.rows = b.rows[:0]
	for group, best := range b.best {
		if best > 0 {
			b.rows = append(b.rows, best-1)
			b.best[group] = int32(len(b.rows))
		}
	}
	winners := vector.NewBatch(b.kept.Types())
	winners.AppendRows(b.kept, b.rows)
	b.kept = winners
}

func (b *bestRow) take(column, from, to int, out *vector.Vector) {
	b.rows = b.rows[:0]
	for _, best := range b.best[from:to] {
		b.rows = append(b.rows, best-1)
	}
	b.scratch = out.TakeOrNull(b.kept.Columns[column], b.rows, b.scratch)
}

func (b *bestRow) Partial(from, to int) []*vector.Vector {
	for column, out := range b.partial {
		b.take(column, from, to, out)
	}
	return b.partial
}

func (b *bestRow) Merge(groups vector.Selection, partial []*vector.Vector) { b.Update(groups, partial) }
func (b *bestRow) Final(from, to int, out *vector.Vector)                  { b.take(0, from, to, out) }
