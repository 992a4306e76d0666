package function

import "github.com/sengi-project/sengi/internal/vector"

// wideExtreme keeps the smallest or largest of decimals or of timestamps, whose cells are two words.
type wideExtreme struct {
	valueType *vector.Type
	smallest  bool
	states    []wideState
	partial   vector.Vector
}

type wideState struct {
	best vector.Int128
	seen bool
}

func (w *wideExtreme) Resize(groups int) { w.states = ResizeStates(w.states, groups) }
func (w *wideExtreme) Footprint() int    { return 24 * cap(w.states) }

// ordered turns a cell into a number that orders as it does, and back. A timestamp has its larger word first.
func (w *wideExtreme) ordered(cell vector.Int128) vector.Int128 {
	if w.valueType.Kind == vector.Timestamp {
		cell = vector.Int128{Low: uint64(cell.High), High: int64(cell.Low)}
	}
	if w.smallest {
		return vector.Int128{Low: ^cell.Low, High: ^cell.High}
	}
	return cell
}

func (w *wideExtreme) Update(groups vector.Selection, args []*vector.Vector) {
	cells, nulls := vector.Cells[vector.Int128](args[0])[:len(groups)], args[0].Nulls()
	for row, group := range groups {
		state, value := &w.states[group], w.ordered(cells[row])
		if (state.best.Less(value) || !state.seen) && (row >= len(nulls) || !nulls[row]) {
			*state = wideState{value, true}
		}
	}
}

func (w *wideExtreme) Partial(from, to int) []*vector.Vector {
	w.partial.Reset(w.valueType, to-from)
	w.Final(from, to, &w.partial)
	return []*vector.Vector{&w.partial}
}

func (w *wideExtreme) Merge(groups vector.Selection, partial []*vector.Vector) {
	w.Update(groups, partial)
}

func (w *wideExtreme) Final(from, to int, out *vector.Vector) {
	cells := vector.Cells[vector.Int128](out)
	for row, state := range w.states[from:to] {
		if cells[row] = w.ordered(state.best); !state.seen {
			cells[row] = vector.Int128{}
			out.SetNull(row)
		}
	}
}
