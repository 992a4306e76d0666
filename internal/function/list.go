package function

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/sengi-project/sengi/internal/vector"
)

func listFunctions() []Scalar {
	return []Scalar{
		{Declaration: Declaration{Name: JoinLists}, New: newJoinLists},
		{Declaration: Declaration{Name: InSet}, New: newInSet},
		{Declaration: Declaration{Name: Head}, New: Always(head)},
		{Declaration: Declaration{Name: Shortlist}, New: Always(retype)},
		{Declaration: Declaration{Name: NullAsElement}, SeesNulls: true, New: newNullAsElement},
		{Declaration: Declaration{Name: SortList}, New: newSortList},
		{Declaration: Declaration{Name: DistinctList}, New: newDistinctList},
	}
}

func newNullAsElement(Call) (Kernel, error) {
	var elements, scratch vector.Selection
	return func(_ Context, args []*vector.Vector, out *vector.Vector) error {
		lists := args[0]
		if len(lists.Nulls()) == 0 {
			out.View(out.Type, lists)
			return nil
		}
		elements = elements[:0]
		results := out.Spans()
		for row, span := range lists.Spans() {
			first := len(elements)
			if lists.IsNull(row) {
				elements = append(elements, vector.NoRow)
			} else {
				elements = elements.AppendRange(span)
			}
			results[row] = vector.Span{Offset: uint32(first), Length: uint32(len(elements) - first)}
		}
		scratch = out.Child(0).TakeOrNull(lists.Child(0), elements, scratch)
		return nil
	}, nil
}

func newJoinLists(Call) (Kernel, error) {
	var order vector.Selection
	return func(_ Context, args []*vector.Vector, out *vector.Vector) error {
		order = order[:0]
		inner, lists := args[0].Child(0), out.Spans()
		parts := inner.Spans()
		for row, span := range args[0].Spans() {
			first := len(order)
			for i := span.Offset; i < span.End() && !out.IsNull(row); i++ {
				if !inner.IsNull(int(i)) {
					order = order.AppendRange(parts[i])
				}
			}
			lists[row] = vector.Span{Offset: uint32(first), Length: uint32(len(order) - first)}
		}
		out.Child(0).Take(inner.Child(0), order)
		return nil
	}, nil
}

func head(_ Context, args []*vector.Vector, out *vector.Vector) error {
	counts, lists := vector.Cells[int64](args[1]), out.Spans()
	for row, span := range args[0].Spans() {
		lists[row] = vector.Span{Offset: span.Offset, Length: uint32(max(0, min(counts[row], int64(span.Length))))}
	}
	out.BorrowChild(0, args[0].Child(0))
	return nil
}

// keyOrders reads Bools that turn keys round. Nulls are the smallest keys.
func keyOrders(literals []any) (orders []vector.KeyOrder) {
	for _, descending := range literals {
		orders = append(orders, vector.KeyOrder{Descending: descending.(bool), NullsLast: descending.(bool)})
	}
	return orders
}

func newSortList(call Call) (Kernel, error) {
	s := &listSorter{limit: call.Literals[1].(int64), orders: keyOrders(call.Literals[2:])}
	var keys []*vector.Vector
	return func(_ Context, args []*vector.Vector, out *vector.Vector) error {
		elements := s.gather(args[0])
		keys = keys[:0]
		for i := range s.orders {
			keys = append(keys, elements.Child(i+1))
		}
		s.sort(args[0], keys, elements.Child(0), out)
		return nil
	}, nil
}

func newDistinctList(Call) (Kernel, error) {
	s := &listSorter{limit: math.MaxInt64, unique: true, orders: []vector.KeyOrder{{}}}
	return func(_ Context, args []*vector.Vector, out *vector.Vector) error {
		elements := s.gather(args[0])
		s.sort(args[0], []*vector.Vector{elements}, elements, out)
		return nil
	}, nil
}

// listSorter orders each list of a column by its elements' encoded keys.
type listSorter struct {
	orders []vector.KeyOrder
	limit  int64
	unique bool

	encoder        vector.KeyEncoder
	elements, keys vector.Vector
	rows           vector.Selection
	entries, spare []keyedRow
}

// keyedRow holds the first 16 bytes of its key, which settle most comparisons.
type keyedRow struct {
	high, low uint64
	// place settles ties.
	row, place int32
}

func keyed(keys *vector.Vector, row int32) keyedRow {
	key := keys.Bytes(int(row))
	if len(key) < 16 {
		var padded [16]byte
		copy(padded[:], key)
		key = padded[:]
	}
	return keyedRow{binary.BigEndian.Uint64(key), binary.BigEndian.Uint64(key[8:]), row, 0}
}

// byKey orders rows by their encoded keys.
func byKey(keys *vector.Vector) func(a, b keyedRow) int {
	return func(a, b keyedRow) int {
		switch {
		case a.high != b.high:
			return cmp.Compare(a.high, b.high)
		case a.low != b.low:
			return cmp.Compare(a.low, b.low)
		}
		return bytes.Compare(keys.Bytes(int(a.row)), keys.Bytes(int(b.row)))
	}
}

// gather returns the elements of the lists that are not null, one list after another.
func (s *listSorter) gather(lists *vector.Vector) *vector.Vector {
	s.rows = s.rows[:0]
	for row, span := range lists.Spans() {
		if !lists.IsNull(row) {
			s.rows = s.rows.AppendRange(span)
		}
	}
	s.elements.Take(lists.Child(0), s.rows)
	return &s.elements
}

// sort takes keys and values in the order of gather.
func (s *listSorter) sort(lists *vector.Vector, keys []*vector.Vector, values, out *vector.Vector) {
	s.encoder.Encode(keys, s.orders, &s.keys)
	compare := byKey(&s.keys)
	s.rows = s.rows[:0]
	next, results := int32(0), out.Spans()
	for row, span := range lists.Spans() {
		if lists.IsNull(row) {
			continue
		}
		entries := s.entries[:0]
		for end := next + int32(span.Length); next < end; next++ {
			if entries = append(entries, keyed(&s.keys, next)); s.limit < math.MaxInt64 {
				entries = keepSmallest(entries, s.limit, compare)
			}
		}
		if s.sortStably(entries, compare); s.unique {
			entries = slices.CompactFunc(entries, func(a, b keyedRow) bool { return a.high == b.high && a.low == b.low && compare(a, b) == 0 })
		}
		results[row], s.entries = vector.Span{Offset: uint32(len(s.rows)), Length: uint32(len(entries))}, entries
		for _, entry := range entries {
			s.rows = append(s.rows, entry.row)
		}
	}
	out.Child(0).Take(values, s.rows)
}

// sortByPrefix deals entries by the first eight bits in which their prefixes differ, and sorts each share.
func (s *listSorter) sortByPrefix(entries []keyedRow, compare func(a, b keyedRow) int) {
	var high, low uint64
	for _, entry := range entries {
		high, low = high|(entry.high^entries[0].high), low|(entry.low^entries[0].low)
	}
	if high|low == 0 {
		for place := range entries {
			entries[place].place = int32(place)
		}
		slices.SortFunc(entries, func(a, b keyedRow) int { return cmp.Or(compare(a, b), int(a.place-b.place)) })
		return
	}
	shift := max(bits.Len64(cmp.Or(high, low))-8, 0)
	digit := func(entry keyedRow) byte {
		if high == 0 {
			return byte(entry.low >> shift)
		}
		return byte(entry.high >> shift)
	}
	var next [256]int32
	for _, entry := range entries {
		next[digit(entry)]++
	}
	var start int32
	for share, count := range next {
		next[share], start = start, start+count
	}
	s.spare = append(s.spare[:0], entries...)
	for _, entry := range s.spare {
		entries[next[digit(entry)]] = entry
		next[digit(entry)]++
	}
	start = 0
	for _, end := range next {
		if end > start+1 {
			s.sortStably(entries[start:end], compare)
		}
		start = end
	}
}

// sortStably inserts the entries of a short list one by one. It calls compare only where prefixes tie.
func (s *listSorter) sortStably(entries []keyedRow, compare func(a, b keyedRow) int) {
	const short = 24
	if len(entries) > short {
		s.sortByPrefix(entries, compare)
		return
	}
	for at, next := range entries {
		for ; at > 0; at-- {
			before := entries[at-1]
			if before.high < next.high || before.high == next.high && (before.low < next.low || before.low == next.low && compare(before, next) <= 0) {
				break
			}
			entries[at] = before
		}
		entries[at] = next
	}
}

// keepSmallest takes a heap, largest first, with a new entry at its end. It
// sifts that in, and drops the largest if there are too many. Each step is
// java.util.PriorityQueue's, so that the ties which remain are the same.
func keepSmallest(heap []keyedRow, limit int64, compare func(a, b keyedRow) int) []keyedRow {
	for at := len(heap) - 1; at > 0 && compare(heap[at], heap[(at-1)/2]) > 0; at = (at - 1) / 2 {
		heap[at], heap[(at-1)/2] = heap[(at-1)/2], heap[at]
	}
	if int64(len(heap)) <= limit {
		return heap
	}
	heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
	for at, child := 0, 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && compare(heap[child+1], heap[child]) > 0 {
			child++
		}
		if compare(heap[at], heap[child]) >= 0 {
			break
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
	return heap
}
