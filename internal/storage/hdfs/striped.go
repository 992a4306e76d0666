package hdfs

import (
	"crypto/subtle"
	"fmt"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
)

// coding is an erasure-coding policy. A group's cells are dealt in turn to its data blocks, and the parity blocks follow those.
type coding struct {
	codec        string
	data, parity int
	cell         int64
}

// codingFrom reads ErasureCodingPolicyProto. Hadoop's own policies come as a bare number.
func codingFrom(m message) (*coding, error) {
	schema := m.Child(2)
	c := coding{codec: schema.Text(1), data: int(schema.Int(2)), parity: int(schema.Int(3)), cell: m.Int(3)}
	builtIn := []coding{{"rs", 6, 3, 1 << 20}, {"rs", 3, 2, 1 << 20}, {"rs-legacy", 6, 3, 1 << 20}, {"xor", 2, 1, 1 << 20}, {"rs", 10, 4, 1 << 20}}
	if id := m.Int(4); len(schema) == 0 && id >= 1 && id <= int64(len(builtIn)) {
		c = builtIn[id-1]
	}
	if c.data < 1 || c.parity < 0 || max(c.data, c.parity) > 128 || c.cell < 1 || c.cell > 1<<30 {
		return nil, diag.New(diag.Unsupported, "the erasure-coding policy number %d", m.Int(4))
	}
	return &c, nil
}

// member is one block of a group, with the nodes that have it.
func (c *coding) member(group located, index int) (block, []replica) {
	b, stripe := group.block, c.cell*int64(c.data)
	// A parity block is as long as the first.
	place := int64(index)
	if index >= c.data {
		place = 0
	}
	b.id, b.size = b.id+int64(index), b.size/stripe*c.cell+min(max(b.size%stripe-place*c.cell, 0), c.cell)
	return b, slices.DeleteFunc(slices.Clone(group.replicas), func(r replica) bool { return r.index != index })
}

func (n *native) readStriped(c *coding, group located, into []byte, offset int64) error {
	for len(into) > 0 {
		cell, within := offset/c.cell, offset%c.cell
		piece := into[:min(int64(len(into)), c.cell-within)]
		if err := n.readCell(c, group, int(cell%int64(c.data)), piece, cell/int64(c.data)*c.cell+within); err != nil {
			return err
		}
		into, offset = into[len(piece):], offset+int64(len(piece))
	}
	return nil
}

// readCell reads from one data block, or else rebuilds that from the same range of enough others.
func (n *native) readCell(c *coding, group located, wanted int, into []byte, offset int64) (failure error) {
	order := []int{wanted}
	var suspect []int
	for index := range c.data + c.parity {
		if _, replicas := c.member(group, index); slices.ContainsFunc(replicas, n.datanodes.suspects) {
			suspect = append(suspect, index)
		} else if index != wanted {
			order = append(order, index)
		}
	}
	if slices.Contains(suspect, wanted) {
		order = order[1:]
	}
	var have []int
	var contents [][]byte
	for _, index := range append(order, suspect...) {
		b, replicas := c.member(group, index)
		content := into
		if index != wanted {
			// Past its end, a block counts as zeros.
			content = make([]byte, len(into))
		}
		var err error
		if size := min(int64(len(into)), b.size-offset); size > 0 {
			err = n.readAny(b, replicas, content[:size], offset)
		}
		if err != nil {
			failure = err
		} else if index == wanted {
			return nil
		} else if have, contents = append(have, index), append(contents, content); len(have) == c.data {
			if failure = c.rebuild(into, wanted, have, contents); failure == nil {
				return nil
			}
		}
	}
	return fmt.Errorf("too few of its erasure-coded parts are left: %w", failure)
}

// multiply works in GF(256), with the polynomial of ISA-L.
func multiply(a, b byte) (product byte) {
	for ; b != 0; b >>= 1 {
		product ^= a * (b & 1)
		a = a<<1 ^ 0x1d*(a>>7)
	}
	return product
}

// inverse is a to the power of 254.
func inverse(a byte) byte {
	result := byte(1)
	for range 7 {
		a = multiply(a, a)
		result = multiply(result, a)
	}
	return result
}

// weight is the share of a data block in any block of the group. For rs, the parity's are RSUtil.genCauchyMatrix.
func (c *coding) weight(index, data int) byte {
	switch {
	case index == data, index >= c.data && c.codec == "xor":
		return 1
	case index < c.data:
		return 0
	}
	return inverse(byte(index ^ data))
}

// rebuild finds the sum of the blocks in hand that equals the one wanted, by Gauss's elimination.
func (c *coding) rebuild(into []byte, wanted int, have []int, contents [][]byte) error {
	if c.codec != "rs" && c.codec != "xor" {
		return diag.New(diag.Unsupported, "rebuilding a block of the codec %s", c.codec)
	}
	rows := make([][]byte, c.data)
	for data := range rows {
		for _, index := range append(slices.Clip(have), wanted) {
			rows[data] = append(rows[data], c.weight(index, data))
		}
	}
	for column := range rows {
		pivot := slices.IndexFunc(rows[column:], func(row []byte) bool { return row[column] != 0 })
		if pivot < 0 {
			return errMalformed
		}
		rows[column], rows[column+pivot] = rows[column+pivot], rows[column]
		scale(rows[column], inverse(rows[column][column]))
		for i, row := range rows {
			if i != column {
				subtle.XORBytes(row, row, scale(slices.Clone(rows[column]), row[column]))
			}
		}
	}
	clear(into)
	for i, content := range contents {
		subtle.XORBytes(into, into, scale(content, rows[i][c.data]))
	}
	return nil
}

// scale multiplies in place.
func scale(values []byte, factor byte) []byte {
	var products [256]byte
	for i := range products {
		products[i] = multiply(byte(i), factor)
	}
	for i, v := range values {
		values[i] = products[v]
	}
	return values
}
