package cluster

import (
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/vector"
)

// A held side is broadcast up to a size between these: while all tasks' copies together are far less than the streamed side's input.
const leastBroadcast, mostBroadcast = 16 << 20, 128 << 20

// joinSide is one input of a join on its way there.
type joinSide struct {
	flow
	columns []expr.Column
	keys    []*expr.Expr
	sent    *delivery
}

// joining is a join as the engine sees it: a table of the held side, and the streamed side passing it.
type joining struct {
	*plan.Join
	streamed, held joinSide
	// keepsStreamed and keepsHeld say which side's rows may be given without a partner. With onlyHeld, all are.
	keepsStreamed, keepsHeld, onlyHeld bool
}

// join measures the held side first. If that is small, each share of the streamed side meets all of it. Otherwise both are dealt by their keys.
func (t *thread) join(n *plan.Join) (flow, error) {
	image := plan.SmallerSideRight(n)
	j := &joining{Join: n, keepsStreamed: image.Kind.KeepsUnmatchedLeft(), keepsHeld: image.Kind.KeepsUnmatchedRight(), onlyHeld: n.HoldsLeft && n.Kind.NeedsOnePartner()}
	j.streamed.columns, j.held.columns = t.facts[image.Left].wanted, t.facts[image.Right].wanted
	for _, key := range image.Keys {
		j.streamed.keys, j.held.keys = append(j.streamed.keys, key.Left), append(j.held.keys, key.Right)
	}
	most := t.limit(min(max(t.facts[image.Left].bytes/int64(4*t.width), leastBroadcast), mostBroadcast))
	sides, inputs := []*joinSide{&j.streamed, &j.held}, plan.Inputs(image)
	err := t.together(len(sides), func(t *thread, i int) (err error) {
		switch sides[i].flow, err = t.cut(inputs[i]); {
		case err != nil:
		case t.facts[n].stays || t.seesAllRows(n):
			sides[i].flow, err = t.gather(sides[i].flow, sides[i].columns)
		case sides[i] == &j.held && j.held.here == nil:
			err = t.sendSide(&j.held, j.numbersHeld(), most)
		}
		return err
	})
	if err != nil {
		return flow{}, err
	}
	if j.held.here != nil && j.streamed.here != nil {
		return flow{here: j.over(j.streamed.here, j.held.here)}, nil
	} else if j.held.here != nil {
		if err := t.sendSide(&j.held, false, anySize); err != nil {
			return flow{}, err
		}
	}
	held := j.held.sent
	small := held.copied && held.bytes <= most
	if small && (j.streamed.undivided() || !j.keepsHeld) {
		return j.streamed.through(func(streamed plan.Node) plan.Node { return j.over(streamed, held.copy()) }), nil
	}
	return t.partitionedJoin(j, small)
}

func (j *joining) numbersHeld() bool { return j.Order == plan.WholeOrder && j.keepsHeld }

// over returns the join of two nodes that stand for its sides.
func (j *joining) over(streamed, held plan.Node) plan.Node {
	left, right, leftKeys, rightKeys := streamed, held, j.streamed.keys, j.held.keys
	if j.HoldsLeft {
		left, right, leftKeys, rightKeys = right, left, rightKeys, leftKeys
	}
	join := plan.WithInputs(j.Join, left, right).(*plan.Join)
	for i := range join.Keys {
		join.Keys[i].Left, join.Keys[i].Right = leftKeys[i], rightKeys[i]
	}
	return join
}

// computeKeys makes a side's keys columns.
func (c *coordinator) computeKeys(side *joinSide) (keys []expr.Column) {
	side.flow, keys = side.computing(&c.ids, side.keys...)
	side.keys, side.columns = references(keys), joinColumns(side.columns, keys)
	return keys
}

func (t *thread) sendSide(side *joinSide, numbers bool, copyBytes int64) error {
	keys := t.computeKeys(side)
	if side.sent = t.hashing(side.flow, side.columns, keys, copyBytes); numbers {
		t.numbered(side.sent)
	}
	return t.deliver(side.sent)
}

// partitionedJoin follows the held side's delivery. If that is small, its rows without partners are wanted, which no share can tell alone.
func (t *thread) partitionedJoin(j *joining, small bool) (flow, error) {
	held, copyBytes := j.held.sent, int64(0)
	if small {
		copyBytes = t.limit(finishBytes)
	}
	if small && !j.keepsStreamed && len(j.Keys) > 0 {
		// The held keys still spare the scans, and the shuffle, the rows that meet none.
		t.computeKeys(&j.streamed)
		keys := slices.Clone(j.Keys)
		for i := range keys {
			keys[i].Left, keys[i].Right = j.streamed.keys[i], j.held.keys[i]
		}
		j.streamed.flow = j.streamed.through(func(streamed plan.Node) plan.Node {
			return &plan.Join{Left: streamed, Right: held.copy(), Kind: plan.Semi, Keys: keys, Order: j.Order}
		})
	}
	dealStreamed := func(t *thread) (err error) {
		if j.streamed.flow, err = t.ship(j.streamed.flow, j.streamed.columns); err != nil {
			return err
		}
		return t.sendSide(&j.streamed, j.Order == plan.WholeOrder && !j.onlyHeld, copyBytes)
	}
	dealHeld := func(t *thread) error {
		if held.from.here == nil {
			return nil
		}
		j.held.flow = held.shipped()
		return t.sendSide(&j.held, j.numbersHeld(), 0)
	}
	var err error
	if !small {
		err = t.together(2, func(t *thread, i int) error { return []func(*thread) error{dealStreamed, dealHeld}[i](t) })
	} else if err = dealStreamed(t); err == nil && j.streamed.sent.copied {
		return flow{here: j.over(j.streamed.sent.copy(), held.copy())}, nil
	} else if err == nil {
		err = dealHeld(t)
	}
	if err != nil {
		return flow{}, err
	}
	f := j.streamed.sent.shuffled().through(func(streamed plan.Node) plan.Node { return j.over(streamed, j.held.sent.partition()) })
	if j.Order != plan.WholeOrder {
		return f, nil
	}
	return t.restoreOrder(f, j)
}

// restoreOrder puts the rows of a partitioned join in the order, and the portions, that one table would have given them.
func (t *thread) restoreOrder(f flow, j *joining) (flow, error) {
	streamed, held, own := j.streamed.sent, j.held.sent, *t.facts[j.Join]
	columns, portion := slices.Clip(own.wanted), expr.Literal(vector.Of(vector.Int32), int32(streamed.portions-1))
	var keys []plan.SortKey
	if !j.onlyHeld {
		columns, portion = append(columns, streamed.number, streamed.portion), expr.Coalesce(streamed.portion.Ref(), portion)
		keys = append(keys, plan.SortKey{Expr: streamed.number.Ref(), KeyOrder: vector.KeyOrder{NullsLast: true}})
	}
	if j.keepsHeld {
		columns, keys = append(columns, held.number), append(keys, plan.SortKey{Expr: held.number.Ref()})
	}
	if streamed.portions == 1 {
		return t.sort(f, &plan.Sort{Keys: keys}, columns, own)
	}
	return t.exchange(f, &plan.Exchange{Hash: portion, Count: streamed.portions, Keys: keys}, columns, own)
}
