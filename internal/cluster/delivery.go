package cluster

import (
	"slices"

	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// delivery is a flow's way to the shuffle, to the coordinator or to files. Once a stage has done it, new flows start from it.
type delivery struct {
	from  flow
	route route
	// columns are sent, and keys only steer them. With route.Numbers, two more columns arrive.
	columns, keys   []expr.Column
	number, portion expr.Column
	// copyBytes is the size of the largest copy of all shares, 0 or anySize.
	copyBytes int64
	// backwards puts the last share first.
	backwards bool
	// partitions, for a fixed route, has that of each share.
	partitions []int
	// write, if set, takes the place of the route. parts has those of each share.
	write *plan.Write
	parts [][]partSpec

	done bool
	// stage is the number of the one whose shuffle has the rows.
	stage   int
	shuffle Shuffle
	// reports has one for each share.
	reports []*sinkReport
	// copied says that the coordinator has all the rows, which take so many bytes.
	copied   bool
	bytes    int64
	portions int
}

// finishBytes is the size of rows up to which the coordinator goes on with them itself, sooner than start another stage.
const finishBytes = 32 << 20

// limit replaces one of the bounds on what counts as small, in a job that is cut for a test.
func (c *coordinator) limit(usual int64) int64 {
	if c.Cut > 0 {
		return c.Cut
	}
	return usual
}

// numbered has each row arrive with its place in the flow's order, and its portion.
func (c *coordinator) numbered(d *delivery) {
	d.route.Numbers, d.number, d.portion = true, c.ids.New(vector.Of(vector.Int64)), c.ids.New(vector.Of(vector.Int32))
}

func (d *delivery) arriving() []expr.Column {
	if d.route.Numbers {
		return append(slices.Clip(d.columns), d.number, d.portion)
	}
	return d.columns
}

func (d *delivery) sink(root plan.Node) *plan.Write {
	if d.write != nil {
		return plan.WithInputs(d.write, root).(*plan.Write)
	}
	return &plan.Write{Input: root, Fields: references(slices.Concat(d.columns, d.keys))}
}

// deliver returns once the delivery is done. A flow of the coordinator's own is only copied.
func (t *thread) deliver(d *delivery) error {
	r := &d.route
	r.Shuffled, r.Copied, r.Columns = len(t.sets), len(t.sets)+1, len(d.columns)
	t.sets, d.portions = append(t.sets, d, d), d.from.portions
	for len(r.Orders) < len(d.keys) {
		r.Orders = append(r.Orders, vector.EqualityOrder)
	}
	if d.from.here != nil {
		return t.deliverHere(d)
	}
	// One share may have several times the average.
	const skew = 4
	if r.CopyBytes = d.copyBytes; d.copyBytes > 0 {
		r.CopyBytes = max(1, min(d.copyBytes, skew*d.copyBytes/int64(len(d.from.shares()))))
	}
	t.pending = append(t.pending, d)
	return t.waitUntil(func() bool { return d.done })
}

func (c *coordinator) deliverHere(d *delivery) error {
	own := d.route
	own.Way, own.Partitions, own.CopyBytes = unshuffled, 0, anySize
	output := newSender(&own, sinkShare{}, c.Config.Memory, func(_ int, payload []byte) error { return c.store.add(payload) })
	err := c.runHere([]*plan.Write{d.sink(d.from.here)}, map[string]engine.Output{"": output})
	d.done, d.copied, d.reports, d.bytes, d.portions = true, true, []*sinkReport{&output.report}, output.report.Bytes, max(output.report.Portions, 1)
	return err
}

// settle follows the stage.
func (c *coordinator) settle(d *delivery) error {
	d.done, d.copied = true, d.copyBytes != 0
	for _, report := range d.reports {
		d.copied, d.bytes = d.copied && report.Copied, d.bytes+report.Bytes
	}
	if d.copied = d.copied && (d.copyBytes == anySize || d.bytes <= d.copyBytes); !d.copied {
		c.store.drop(d.route.Copied)
		return nil
	}
	return c.store.settle(d.route.Copied, d.rows())
}

func (d *delivery) rows() (rows int64) {
	for _, report := range d.reports {
		rows += report.Rows
	}
	return rows
}

// copy reads the coordinator's copy. In a task, that is a broadcast.
func (d *delivery) copy() plan.Node {
	return scanOfSet(d.route.Copied, d.arriving(), d.bytes, d.portions)
}

// shipped hands the copy to one task.
func (d *delivery) shipped() flow {
	return flow{branches: []branch{{d.copy(), []share{{portions: d.portions}}}}, portions: d.portions}
}

// partition reads a task's partition of the shuffle.
func (d *delivery) partition() plan.Node {
	// The size only tells the engine whether the scan is tiny.
	return scanOfSet(d.route.Shuffled, d.arriving(), d.rows()*int64(8*len(d.columns))/int64(d.route.Partitions), 1)
}

// shuffled has a share for each partition.
func (d *delivery) shuffled() flow {
	f := flow{branches: []branch{{root: d.partition()}}, portions: 1}
	shares := slices.Repeat([]share{{Count: 1, portions: 1}}, d.route.Partitions)
	switch d.route.Way {
	case fixed:
		f.portions = d.portions
		for i, sent := range d.from.shares() {
			s := &shares[d.partitions[i]]
			if i == 0 || d.partitions[i-1] != d.partitions[i] {
				s.Base, s.First = sent.First, sent.First
			}
			s.Count = sent.First + sent.portions - s.Base
			s.portions = s.Count
		}
	case byReducer:
		f.portions = d.route.Reducers
		for i := range shares {
			first := i * d.route.RunLength
			count := min(d.route.RunLength, d.route.Reducers-first)
			shares[i] = share{Count: 1, Reducers: count, First: first, portions: count}
		}
	default:
	}
	f.branches[0].shares = shares
	return f
}

// result goes on in the coordinator if it can.
func (d *delivery) result() flow {
	if d.copied {
		return flow{here: d.copy()}
	}
	return d.shuffled()
}

// hashing takes equal keys to one share. With no keys, there is one share.
func (c *coordinator) hashing(f flow, columns, keys []expr.Column, copyBytes int64) *delivery {
	d := &delivery{from: f, columns: columns, keys: keys, copyBytes: copyBytes, route: route{Way: byHash, Partitions: c.width}}
	if len(keys) == 0 {
		d.route.Partitions = 1
	}
	return d
}

// regrouping keeps order and portions. A share goes to the partition of the one before if it must, or if partitions are too few.
func (c *coordinator) regrouping(f flow, columns []expr.Column, mustJoin func(next, before share) bool) *delivery {
	shares := f.shares()
	d := &delivery{from: f, columns: columns, copyBytes: c.limit(finishBytes), route: route{Way: fixed}, partitions: make([]int, len(shares))}
	groups := 1
	for i := 1; i < len(shares); i++ {
		if !mustJoin(shares[i], shares[i-1]) {
			groups++
		}
		d.partitions[i] = groups - 1
	}
	d.route.Partitions = min(groups, c.width)
	for i := range d.partitions {
		d.partitions[i] = d.partitions[i] * d.route.Partitions / groups
	}
	return d
}

func always(share, share) bool { return true }
func never(share, share) bool  { return false }

func (t *thread) resultOf(d *delivery) (flow, error) {
	if err := t.deliver(d); err != nil {
		return flow{}, err
	}
	return d.result(), nil
}

// gather brings a flow to the coordinator, whatever its size.
func (t *thread) gather(f flow, columns []expr.Column) (flow, error) {
	if f.here != nil {
		return f, nil
	}
	return t.resultOf(&delivery{from: f, columns: columns, copyBytes: anySize})
}

// unite makes a flow undivided.
func (t *thread) unite(f flow, columns []expr.Column) (flow, error) {
	if f.undivided() {
		return f, nil
	}
	return t.resultOf(t.regrouping(f, columns, always))
}

// mend makes each portion whole.
func (t *thread) mend(f flow, columns []expr.Column) (flow, error) {
	if f.hasWholePortions() {
		return f, nil
	}
	return t.resultOf(t.regrouping(f, columns, share.continues))
}

// ship moves a flow of the coordinator's to a task.
func (t *thread) ship(f flow, columns []expr.Column) (flow, error) {
	if f.here == nil {
		return f, nil
	}
	d := &delivery{from: f, columns: columns}
	err := t.deliver(d)
	return d.shipped(), err
}
