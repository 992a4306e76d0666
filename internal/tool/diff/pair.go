package diff

import (
	"bytes"
	"cmp"
	"slices"
)

// Difference is a row that only one side has, or two that share a key. It holds Count times.
type Difference struct {
	// Rows has the fields of each side's row, with nil for a null. It has nil for a side with no row.
	Rows  [2][][]byte
	Count int64
}

// surplus is a row that its side has count times more than the other.
type surplus struct {
	side   int
	count  int64
	fields [][]byte
	skeleton
}

// These bound a pairing's memory and time. Past them it may report rows that a search of all would have paired.
const (
	maxWaiting      = 1 << 17
	maxWaitingBytes = 16 << 20
	maxTries        = 256
)

// pairing takes surplus rows in the order of rankName. Those of one key, or all if there is no key, wait until they are settled.
type pairing struct {
	*comparison
	result *Result
	// waiting[runStart:] have the same rough numbers.
	waiting            []*surplus
	runStart, size     int
	lastKey, lastRough []byte
	// open has the rows of each side that may yet find a partner.
	open [2][]*surplus
}

func (p *pairing) add(row []byte, count int64) {
	next := &surplus{count: count}
	if count < 0 {
		next.side, next.count = 1, -count
	}
	if p.key == nil && p.Tolerance == nil {
		switch {
		case len(p.result.First) >= p.Shown:
		case p.whole:
			next.fields = [][]byte{append([]byte{}, row...)}
		default:
			next.fields = fieldsOf(row)
		}
		p.reportAlone(next)
		return
	}
	next.fields = fieldsOf(row)
	if key := p.appendKey(nil, next.fields); !bytes.Equal(key, p.lastKey) {
		p.settle()
		p.lastKey = key
	} else if len(p.waiting) >= maxWaiting || p.size >= maxWaitingBytes {
		p.result.Crowded = true
		p.settle()
	}
	if p.Tolerance != nil {
		if rough := p.Tolerance.appendRough(nil, next.fields); !bytes.Equal(rough, p.lastRough) {
			p.endRun()
			p.lastRough = rough
		}
		next.skeleton = skeletonOf(next.fields)
		p.match(next)
	}
	p.waiting, p.size = append(p.waiting, next), p.size+sizeOf(next)
}

func sizeOf(row *surplus) (size int) {
	for _, field := range row.fields {
		size += len(field) + 1
	}
	return size
}

func isSpent(row *surplus) bool { return row.count == 0 }

// endRun lets go of the latest rows that have found partners.
func (p *pairing) endRun() {
	run := p.waiting[p.runStart:]
	for _, row := range run {
		if isSpent(row) {
			p.size -= sizeOf(row)
		}
	}
	p.waiting = p.waiting[:p.runStart+len(slices.DeleteFunc(run, isSpent))]
	p.runStart, p.open = len(p.waiting), [2][]*surplus{}
}

// match cancels a row against those of the other side that are within the tolerance, oldest first.
func (p *pairing) match(row *surplus) {
	others := p.open[1-row.side]
	for len(others) > 0 && (isSpent(others[0]) || p.isBehind(others[0], row)) {
		others = others[1:]
	}
	p.open[1-row.side] = others
	for i, other := range others {
		if i == maxTries {
			p.result.Crowded = true
			break
		}
		if !isSpent(other) && p.Tolerance.accepts(row.skeleton, other.skeleton) {
			both := min(row.count, other.count)
			row.count, other.count, p.result.Close = row.count-both, other.count-both, p.result.Close+both
		}
		if isSpent(row) {
			return
		}
	}
	p.open[row.side] = append(p.open[row.side], row)
}

// isBehind reports whether an earlier row can match neither a row nor those that sort after it.
func (p *pairing) isBehind(earlier, row *surplus) bool {
	if !bytes.Equal(earlier.rest, row.rest) {
		return true
	}
	return len(row.numbers) > 0 && earlier.numbers[0].value < row.numbers[0].value && !p.Tolerance.isNear(earlier.numbers[0].value, row.numbers[0].value)
}

// settle reports the rows that wait. First it matches those that rounding kept apart.
func (p *pairing) settle() {
	if p.endRun(); p.Tolerance != nil {
		slices.SortStableFunc(p.waiting, func(a, b *surplus) int {
			return cmp.Or(bytes.Compare(a.rest, b.rest), slices.CompareFunc(a.numbers, b.numbers, func(a, b number) int { return cmp.Compare(a.value, b.value) }))
		})
		for _, row := range p.waiting {
			p.match(row)
		}
	}
	var left [2][]*surplus
	for _, row := range p.waiting {
		if !isSpent(row) {
			left[row.side] = append(left[row.side], row)
		}
	}
	for p.key != nil && len(left[0]) > 0 && len(left[1]) > 0 {
		both := min(left[0][0].count, left[1][0].count)
		p.result.Changed += both
		p.show(Difference{[2][][]byte{left[0][0].fields, left[1][0].fields}, both})
		for side, rows := range left {
			if rows[0].count -= both; isSpent(rows[0]) {
				left[side] = rows[1:]
			}
		}
	}
	for _, row := range p.waiting {
		if !isSpent(row) {
			p.reportAlone(row)
		}
	}
	p.waiting, p.runStart, p.size, p.open = p.waiting[:0], 0, 0, [2][]*surplus{}
}

func (p *pairing) reportAlone(row *surplus) {
	p.result.Only[row.side] += row.count
	alone := Difference{Count: row.count}
	alone.Rows[row.side] = row.fields
	p.show(alone)
}

func (p *pairing) show(difference Difference) {
	if len(p.result.First) < p.Shown {
		p.result.First = append(p.result.First, difference)
	}
}
