package jaql

import (
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
)

// A composite descriptor lists others. Its elements are [the number of one of those, an element of it].

// partsOf returns that list, if a descriptor's options name the adapter.
func partsOf(described jaqlfn.Value, options, adapter string) (_ []jaqlfn.Value, ok bool) {
	parts, ok := fieldOf(described, "descriptors").([]jaqlfn.Value)
	return parts, ok && fieldOf(fieldOf(described, options), "adapter") == "com.ibm.jaql.io.hadoop."+adapter
}

func (b *binder) readParts(parts []jaqlfn.Value) value {
	if len(parts) == 0 {
		return arrayOf()
	}
	streams := make([]*stream, len(parts))
	for i, part := range parts {
		rows := b.asStream(b.read(known(part)))
		streams[i] = rows.through(rows.node, &array{[]value{known(int64(i)), rows.row}})
	}
	return b.union(streams)
}

// writeParts keeps the rows aside first, since they may come from one of the parts.
func (b *binder) writeParts(rows *stream, parts []jaqlfn.Value) {
	kept := b.spool(rows)
	chosen, written := make([]value, len(parts)), int64(0)
	for i := range parts {
		chosen[i] = b.withNumber(kept, i)
		count, _ := b.constant(b.count(chosen[i])).(int64)
		written += count
	}
	if count, _ := b.constant(b.count(kept)).(int64); count != written {
		b.fail(diag.Errorf("each element must be [n, value], where n counts the %d descriptors from 0", len(parts)))
	}
	for i, part := range parts {
		b.write(chosen[i], known(part))
	}
}
