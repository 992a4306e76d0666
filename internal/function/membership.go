package function

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/vector"
)

// InSet takes a value that is no float, and a literal list of values of its type, none of them null.
const InSet = "in_set"

// memberTable finds a set's members by their hashes. It is at most an eighth full, so that a search rarely takes a second step.
type memberTable struct {
	// slots hold a member's index, from 1.
	slots []uint32
	shift int
}

func newMemberTable(count int, hash func(member int) uint64) memberTable {
	size := bits.Len(uint(8 * count))
	table := memberTable{make([]uint32, 1<<size), 64 - size}
	for member := range count {
		at := table.start(hash(member))
		for table.slots[at] != 0 {
			at = table.next(at)
		}
		table.slots[at] = uint32(member + 1)
	}
	return table
}

func (t memberTable) start(hash uint64) int { return int(hash * 0x9e3779b97f4a7c15 >> (t.shift & 63)) }

func (t memberTable) next(at int) int { return (at + 1) & (len(t.slots) - 1) }

func newInSet(call Call) (Kernel, error) {
	members := vector.FromValues(call.Args[0], call.Literals[1].([]any)...)
	switch kind := call.Args[0].Kind; {
	case kind.IsText():
		return inTexts(members), nil
	case kind.IsWord():
		return [...]func(*vector.Vector) Kernel{1: inWords[int8], 2: inWords[int16], 4: inWords[int32], 8: inWords[int64]}[kind.Width()](members), nil
	}
	var encoder vector.KeyEncoder
	memberKeys, keys := new(vector.Vector), []*vector.Vector{{}}
	order := []vector.KeyOrder{{}}
	encoder.Encode([]*vector.Vector{members}, order, memberKeys)
	find := inTexts(memberKeys)
	return func(ctx Context, args []*vector.Vector, out *vector.Vector) error {
		encoder.Encode(args[:1], order, keys[0])
		return find(ctx, keys, out)
	}, nil
}

func inWords[T Integer](set *vector.Vector) Kernel {
	members := slices.Compact(slices.Sorted(slices.Values(vector.Cells[T](set))))
	table := newMemberTable(len(members), func(member int) uint64 { return uint64(members[member]) })
	return func(_ Context, args []*vector.Vector, out *vector.Vector) error {
		results := vector.Cells[bool](out)
		for row, value := range vector.Cells[T](args[0]) {
			for at := table.start(uint64(value)); table.slots[at] != 0 && !results[row]; at = table.next(at) {
				results[row] = members[table.slots[at]-1] == value
			}
		}
		return nil
	}
}

func inTexts(set *vector.Vector) Kernel {
	var members []string
	// lengths has a bit for each member's length, which turns most other text away unread.
	var lengths uint64
	for row := range set.Len() {
		members = append(members, string(set.Bytes(row)))
		lengths |= 1 << (len(members[row]) & 63)
	}
	slices.Sort(members)
	members = slices.Compact(members)
	table := newMemberTable(len(members), func(member int) uint64 { return xxh3.HashString(members[member]) })
	return func(_ Context, args []*vector.Vector, out *vector.Vector) error {
		results, data := vector.Cells[bool](out), args[0].Data()
		for row, span := range args[0].Spans() {
			if lengths>>(span.Length&63)&1 == 0 {
				continue
			}
			text := data[span.Offset:span.End()]
			for at := table.start(xxh3.Hash(text)); table.slots[at] != 0 && !results[row]; at = table.next(at) {
				results[row] = members[table.slots[at]-1] == string(text)
			}
		}
		return nil
	}
}
