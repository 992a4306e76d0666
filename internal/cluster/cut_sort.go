package cluster

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
)

// sort relies on each task getting its rows in the flow's order, so ties end up where they would on one machine.
func (t *thread) sort(f flow, n *plan.Sort, columns []expr.Column, own facts) (_ flow, err error) {
	switch {
	case f.undivided():
	case n.Limit > 0:
		return t.top(f, n, columns)
	case n.Shuffled || len(n.Keys) == 0 || own.need >= wholeParts || t.width == 1:
		if t.volatile(plan.Expressions(n)...) {
			f, n, columns = t.withKeys(f, n, columns)
		}
		f, err = t.unite(f, columns)
	default:
		f, n, columns = t.withKeys(f, n, columns)
		f, err = t.dealRanges(f, n.Keys[:cmp.Or(own.leading, len(n.Keys))], columns)
	}
	return f.apply(n), err
}

// withKeys computes a sort's keys where its rows are, and returns a sort that only reads them.
func (c *coordinator) withKeys(f flow, n *plan.Sort, columns []expr.Column) (flow, *plan.Sort, []expr.Column) {
	f, keys := f.computing(&c.ids, plan.Expressions(n)...)
	sort := plan.WithInputs(n, nil).(*plan.Sort)
	for i, key := range keys {
		sort.Keys[i].Expr = key.Ref()
	}
	return f, sort, joinColumns(columns, keys)
}

// top sorts the first rows of each share.
func (t *thread) top(f flow, n *plan.Sort, columns []expr.Column) (flow, error) {
	if t.volatile(plan.Expressions(n)...) {
		f, n, columns = t.withKeys(f, n, columns)
	}
	d := t.fewRows(f.apply(n).apply(&plan.Limit{Count: n.Limit}), columns, n.Limit)
	last := *n
	d.backwards, last.ReverseTies = n.ReverseTies, false
	f, err := t.resultOf(d)
	return f.apply(&last), err
}

// dealRanges gives each task a range of some keys, which are columns. One stage stores and samples the rows, and a second deals them.
func (t *thread) dealRanges(f flow, keys []plan.SortKey, columns []expr.Column) (flow, error) {
	stored := t.regrouping(f, columns, never)
	for _, key := range keys {
		stored.keys, stored.route.Orders = append(stored.keys, expr.Column{ID: key.Expr.Column, Type: key.Expr.Type}), append(stored.route.Orders, key.KeyOrder)
	}
	stored.route.Samples = true
	f, err := t.resultOf(stored)
	if err != nil || f.undivided() {
		return f, err
	}
	bounds := boundsOf(stored.reports, t.width)
	return t.resultOf(&delivery{from: f, columns: columns, keys: stored.keys, route: route{Way: byRange, Partitions: len(bounds) + 1, Orders: stored.route.Orders, Bounds: bounds}})
}

// boundsOf cuts the sampled keys into at most so many ranges with about as many rows each.
func boundsOf(reports []*sinkReport, ranges int) (bounds [][]byte) {
	type sample struct {
		key  []byte
		rows int64
	}
	var samples []sample
	var total, passed int64
	for _, report := range reports {
		for _, key := range report.Samples {
			samples, total = append(samples, sample{key, report.Stride}), total+report.Stride
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return bytes.Compare(a.key, b.key) })
	for _, s := range samples {
		if passed*int64(ranges) >= total*int64(len(bounds)+1) {
			bounds = append(bounds, s.key)
		}
		passed += s.rows
	}
	return slices.CompactFunc(bounds, bytes.Equal)
}

// exchange gives each task a run of whole reducers.
func (t *thread) exchange(f flow, n *plan.Exchange, columns []expr.Column, own facts) (_ flow, err error) {
	if f.here != nil || f.undivided() && (n.Count == 1 || own.need == oneShare) {
		return f.apply(n), nil
	}
	exchange := plan.WithInputs(n, nil).(*plan.Exchange)
	if t.volatile(plan.Expressions(n)...) {
		var sort *plan.Sort
		f, sort, columns = t.withKeys(f, &plan.Sort{Keys: n.Keys}, columns)
		exchange.Keys = sort.Keys
	}
	// The shuffle changes this column, so it must be no other's.
	hash := t.ids.Define(n.Hash)
	f = f.through(func(input plan.Node) plan.Node { return adding(input, hash) })
	length := (n.Count + t.width - 1) / t.width
	if own.need == oneShare {
		length = n.Count
	}
	d := &delivery{from: f, columns: append(slices.Clip(columns), hash.Column()), copyBytes: t.limit(finishBytes)}
	d.route = route{Way: byReducer, Reducers: n.Count, RunLength: length, Partitions: (n.Count + length - 1) / length}
	if f, err = t.resultOf(d); f.here == nil {
		exchange.Count = 0
	}
	exchange.Hash = hash.Column().Ref()
	return f.apply(exchange), err
}
